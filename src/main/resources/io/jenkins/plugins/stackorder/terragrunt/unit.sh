# Stands on both sides of Terragrunt. UnitDriver sets $job, $unit, $data, $program and $state_in_cache above.
#   unit.sh --job ARGS    the job calls it in place of the tool
#   unit.sh --auth        Terragrunt's auth provider, by which each call below knows its unit
#   unit.sh ARGS          Terragrunt calls it in place of the tool
# It needs bash: sh drops variables such as TF_VAR_a-b.

# The job installs the stackorder provider by itself: init passes it over, and it is added to the lock file afterwards.
provider_entry='\|^provider ".*/stackorder/stackorder"|,/^}/p'

# supervise COMMAND...: passes TERM on, and leaves the exit code in $code.
supervise() {
  "$@" &
  child=$!
  trap 'kill -TERM "$child" 2>/dev/null' TERM
  if [ -n "$outer" ]; then echo "$child" >"$job/pid"; fi
  wait "$child"
  code=$?
  while kill -0 "$child" 2>/dev/null; do
    wait "$child"
    code=$?
  done
}

refuse() {
  echo "$1" | tee "$job/unit.errors" >&2
  echo 1 >"$job/unit.code"
  exit 1
}

for_job() {
  # Terragrunt initialises the unit as a part of its first command. An init of its own would not get the mock outputs
  # that are allowed for plan only. Without providers it is sure to do so.
  if [ "$1" = init ]; then
    find "$data/terragrunt" -path '*/.terraform/providers' -prune -exec rm -rf {} + 2>/dev/null
    printf '%s' "$TF_REATTACH_PROVIDERS" >"$job/unit.passed-over"
    exit 0
  fi
  if [ -f "$job/unit.refusal" ]; then refuse "$(cat "$job/unit.refusal")"; fi
  # Hooks that call the tool expect its data in the usual place.
  unset TF_DATA_DIR
  # What only looks at the result runs where the tool ran, with the variables that it had.
  if [ "$1" != plan ] && [ "$1" != apply ] && [ -f "$job/unit.env" ]; then
    . "$job/unit.env" 2>/dev/null
    exec "$program" "$@"
  fi

  rm -f "$job/unit.code" "$job/unit.errors" "$job/unit.out"
  sed -n "$provider_entry" .terraform.lock.hcl >"$job/unit.provider" 2>/dev/null
  export STACKORDER_AUTH_PROVIDER_CMD=${TG_AUTH_PROVIDER_CMD:-${TERRAGRUNT_AUTH_PROVIDER_CMD:-}}
  unset TG_ALL TG_GRAPH TG_CONFIG TG_WORKING_DIR TG_NO_AUTO_INIT TG_DEPENDENCY_FETCH_OUTPUT_FROM_STATE \
    TERRAGRUNT_AUTH_PROVIDER_CMD TERRAGRUNT_TFPATH TERRAGRUNT_DOWNLOAD
  local escaped=${job//\'/\'\"\'\"\'}
  export TG_TF_PATH=$job/unit.sh TG_AUTH_PROVIDER_CMD="bash '$escaped/unit.sh' --auth" TG_DOWNLOAD_DIR=$data/terragrunt \
    TG_NON_INTERACTIVE=true TG_TF_FORWARD_STDOUT=true TG_NO_COLOR=true TG_NO_TIPS=true \
    TG_LOG_LEVEL=${TG_LOG_LEVEL:-warn} TG_LOG_CUSTOM_FORMAT=%msg TG_NO_AUTO_PROVIDER_CACHE_DIR=true \
    TG_NO_DEPENDENCY_FETCH_OUTPUT_FROM_STATE=true
  outer=
  if [ "$1" = show ] || [ "$1" = state ]; then
    supervise terragrunt run -- "$@" >/dev/null 2>"$job/unit.log"
    cat "$job/unit.out" 2>/dev/null
  else
    supervise terragrunt run -- "$@" 2>"$job/unit.log"
  fi

  # The tool's own result counts first: Terragrunt can be told to ignore its errors.
  local own
  own=$(cat "$job/unit.code" 2>/dev/null)
  if [ -n "$own" ] && [ "$own" != 0 ] && [ "$1 $own" != "plan 2" ]; then
    cat "$job/unit.errors" >&2
    exit "$own"
  fi
  if [ -n "$own" ] && { [ "$code" = 0 ] || [ "$code" = "$own" ]; }; then exit "$own"; fi
  cat "$job/unit.log" >&2
  if [ -z "$own" ] && [ "$1" = apply ] && [ -d "$job/unit.applying" ]; then exit 125; fi
  if [ -z "$own" ] && [ "$code" = 0 ]; then echo "Terragrunt did not run $1. Does an exclude block hold?" >&2; fi
  if [ -n "$own" ] && [ "$1" = apply ]; then echo "The unit itself was applied." >&2; fi
  exit 1
}

# The answer of the user's own provider follows ours. Terragrunt merges the two "envs".
for_auth() {
  local here answer={}
  here=$(pwd -P)
  here=${here//\\/\\\\}
  if [ -n "$STACKORDER_AUTH_PROVIDER_CMD" ]; then answer=$(eval "$STACKORDER_AUTH_PROVIDER_CMD") || exit; fi
  answer=${answer#*\{}
  case $answer in *\"*) answer=,$answer ;; esac
  printf '{"envs":{"STACKORDER_UNIT":"%s"}%s\n' "${here//\"/\\\"}" "$answer"
}

# Terragrunt fetches the outputs of a dependency.
for_upstream() {
  local exchange=$job/units$STACKORDER_UNIT
  mkdir -p "$exchange"
  if [ "$1" = output ]; then
    if [ -f "$exchange/planned.json" ]; then cat "$exchange/planned.json"; else "$program" "$@"; fi >"$exchange/fetched.json" || exit
    exec cat "$exchange/fetched.json"
  fi
  if [ -f "$exchange/planned.json" ]; then exit 0; fi
  rm -f .terraform/terraform.tfstate
  # Several dependencies are initialised at once, which a plugin cache does not stand.
  if command -v flock >/dev/null && mkdir -p "$data/upstream-downloads"; then
    TF_PLUGIN_CACHE_DIR=$data/upstream-downloads exec flock "$data/upstream-downloads" "$program" "$@"
  fi
  unset TF_PLUGIN_CACHE_DIR
  exec "$program" "$@"
}

keeps_its_state() {
  local record=${TF_DATA_DIR:-.terraform}/terraform.tfstate
  [ -f "$record" ] && { ! grep -q '"type": "local"' "$record" || grep -q '"path": "/' "$record"; }
}

for_unit() {
  if [ "$1" = apply ]; then
    # An attempt uses the plan up, whatever Terragrunt is told to retry.
    if [ -d "$job/unit.applying" ]; then exit 1; fi
  elif [ "$1" = init ]; then
    mkdir -p .terraform "$data/providers"
    rm -rf .terraform/terraform.tfstate .terraform/providers
    ln -s "$data/providers" .terraform/providers
  fi
  if [ -e "$job/stop" ]; then refuse "The run was interrupted."; fi
  if [ "$1" != init ]; then
    keeps_its_state || refuse "$state_in_cache"
    if [ -s "$job/unit.provider" ] && [ -z "$(sed -n "$provider_entry" .terraform.lock.hcl 2>/dev/null)" ]; then
      cat "$job/unit.provider" >>.terraform.lock.hcl
    fi
    # Shared outputs look for the backend there.
    cp "${TF_DATA_DIR:-.terraform}/terraform.tfstate" "$data/terraform.tfstate"
    { export -p; printf 'cd %q\n' "$PWD"; } >"$job/unit.env"
  fi
  if [ "$1" = apply ]; then mkdir "$job/unit.applying"; fi

  # A request to stop goes to the tool itself. Terragrunt would hold it back for 15 seconds.
  outer=$(cat "$job/pid")
  if [ "$1" = show ] || [ "$1" = state ]; then
    supervise "$program" "$@" >"$job/unit.out" 2>"$job/unit.errors"
  else
    supervise "$program" "$@" 2>"$job/unit.errors"
  fi
  echo "$outer" >"$job/pid"
  if [ "$1" = apply ] && [ -f errored.tfstate ]; then mv errored.tfstate "$job/errored.tfstate"; fi
  cat "$job/unit.errors" >&2
  if [ "$1 $code" = "init 0" ]; then rm -f "$job/unit.code" "$job/unit.errors"; else echo "$code" >"$job/unit.code"; fi
  exit "$code"
}

case $1 in
  --job) shift; for_job "$@" ;;
  --auth) for_auth ;;
  -version | --version | version) exec "$program" "$@" ;;
  *)
    if [ -z "$STACKORDER_UNIT" ]; then refuse "This Terragrunt does not say which unit it runs. Use version 1.0 or later."; fi
    if [ "$1" = init ] && [ -s "$job/unit.passed-over" ]; then
      export TF_REATTACH_PROVIDERS=$(cat "$job/unit.passed-over")
    fi
    if [ "$STACKORDER_UNIT" = "$unit" ]; then for_unit "$@"; else for_upstream "$@"; fi
    ;;
esac
