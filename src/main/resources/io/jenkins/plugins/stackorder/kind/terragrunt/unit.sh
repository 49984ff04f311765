# Stands on both sides of Terragrunt. UnitDriver sets its variables, and the functions of seal.sh, above.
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

# with_plan_variables COMMAND ARGS...: leaves them in $arguments, with the -var and -var-file options that the plan had.
# Terragrunt gives its extra_arguments to few commands, and none of these to the apply of a saved plan.
with_plan_variables() {
  local options=() option words=1
  arguments=("$@")
  for file in "$job/unit.variables" "$job/sealed/job/unit.variables"; do
    [ -s "$file" ] && [ ${#options[@]} = 0 ] || continue
    while IFS= read -r -d '' option; do
      case $option in -var-file=*) [ -f "${option#*=}" ] || continue ;; esac
      options+=("$option")
    done <"$file"
  done
  if [ "$1" = state ]; then words=2; fi
  if [ ${#options[@]} != 0 ] && takes_variables "$1" "$program"; then
    arguments=("${@:1:words}" "${options[@]}" "${@:words+1}")
  fi
}

# note_plan_options ARGS...: keeps the variables for later commands, and leaves each -out in $outs.
note_plan_options() {
  outs=()
  while [ $# != 0 ]; do
    case ${1/#--/-} in
      -var=* | -var-file=*) printf '%s\0' "${1/#--/-}" ;;
      -var | -var-file) printf '%s\0' "${1/#--/-}=$2" && shift ;;
      -out=*) outs+=("${1#*=}") ;;
      -out) outs+=("$2") && shift ;;
    esac
    shift
  done >"$job/unit.variables"
}

# logged_plan ARGS...: only Terragrunt's debug log says where it used mocks, so that is kept for PlanLog. It holds
# secrets; unit.log gets the levels that were asked for, and whatever else was printed.
logged_plan() {
  local hidden=" stderr stdout error warn info debug trace "
  hidden=" ${hidden#* "$TG_LOG_LEVEL" }"
  [ "$TG_LOG_LEVEL" = trace ] || TG_LOG_LEVEL=debug
  unset TG_LOG_DISABLE TG_LOG_FORMAT TERRAGRUNT_LOG_DISABLE TERRAGRUNT_LOG_FORMAT TERRAGRUNT_LOG_LEVEL
  TG_LOG_CUSTOM_FORMAT=$'\001%level\037%prefix\037%msg\002'
  supervise terragrunt run -- "$@" 2>"$job/plan.terragrunt-log"
  LC_ALL=C awk -v hidden="$hidden" '
    match($0, /\001[a-z]+\037[^\037]*\037/) {
      if (RSTART > 1 && !quiet) print substr($0, 1, RSTART - 1)
      level = substr($0, RSTART + 1)
      $0 = substr($0, RSTART + RLENGTH)
      quiet = index(hidden, " " substr(level, 1, index(level, "\037") - 1) " ")
    }
    { ended = sub(/\002$/, ""); if (!quiet) print; if (ended) quiet = 0 }' "$job/plan.terragrunt-log" >"$job/unit.log"
}

for_job() {
  # Terragrunt initialises the unit as a part of its first command. An init of its own would not get the mock outputs
  # that are allowed for plan only. With an empty cache it is sure to do so, and finds what a fresh clone would.
  cd "$unit" || exit
  if [ "$1" = init ]; then
    rm -rf "$data/terragrunt" || exit
    if [ -d "$job/sealed/source" ]; then
      mkdir -p "$data/terragrunt/$cache_name" && cp -RPp "$job/sealed/source/." "$data/terragrunt/$cache_name" || exit
    fi
    printf '%s' "$TF_REATTACH_PROVIDERS" >"$job/unit.passed-over"
    exit 0
  fi
  if [ -f "$job/unit.refusal" ]; then refuse "$(cat "$job/unit.refusal")"; fi
  # Hooks that call the tool expect its data in the usual place.
  unset TF_DATA_DIR
  # What only looks at the result runs where the tool ran, with the variables that it had.
  if [ "$1" != plan ] && [ "$1" != apply ] && [ -f "$job/unit.env" ]; then
    . "$job/unit.env" 2>/dev/null
    with_plan_variables "$@"
    exec "$program" "${arguments[@]}"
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
  elif [ "$1" = plan ]; then
    logged_plan "$@"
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
  # Where Terragrunt works in the dependency's own code, that one's hooks may call the tool.
  if [ -f "$exchange/planned.json" ] && ! compgen -G 'terragrunt.hcl*' >/dev/null; then exit 0; fi
  rm -f .terraform/terraform.tfstate
  # Several dependencies are initialised at once, which a plugin cache does not stand.
  if command -v flock >/dev/null && mkdir -p "$data/upstream-downloads"; then
    TF_PLUGIN_CACHE_DIR=$data/upstream-downloads flock "$data/upstream-downloads" "$program" "$@"
  else
    env -u TF_PLUGIN_CACHE_DIR "$program" "$@"
  fi || [ -f "$exchange/planned.json" ]
}

keeps_its_state() {
  local record=${TF_DATA_DIR:-.terraform}/terraform.tfstate
  [ -f "$record" ] && { ! grep -q '"type": "local"' "$record" || grep -q '"path": "/' "$record"; }
}

# use_reviewed_code: before init, in Terragrunt's cache. It leaves the top of the unit's copy there in $copy.
use_reviewed_code() {
  local here below
  here=$(pwd -P)
  below=${here#"$data/terragrunt/"*/*/}
  copy=${here%/"$below"}
  case $here in "$data/terragrunt/"*) printf '%s\n%s\n' "$here" "$copy" >"$job/unit.directories" ;; esac
  if [ "$phase" = apply ] && [ -d "$job/sealed/source" ] &&
    { [ "${copy%/*}" != "$data/terragrunt/$cache_name" ] || [ ! -d "$job/sealed/source/${copy##*/}" ]; }; then
    refuse "Terragrunt did not take the source that was reviewed, so nothing was changed. Plan again."
  fi
  go_back_to "$copy" "$job/sealed/source-commit"
  reviewed_modules .terraform env TF_CLI_ARGS= "$program" || refuse "The reviewed modules cannot be put in place."
}

for_unit() {
  local arguments=("$@") outs=() out copy
  if [ "$1" = apply ]; then
    # An attempt uses the plan up, whatever Terragrunt is told to retry.
    if [ -d "$job/unit.applying" ]; then exit 1; fi
  elif [ "$1" = init ]; then
    mkdir -p .terraform "$data/providers"
    rm -rf .terraform/terraform.tfstate .terraform/providers
    ln -s "$data/providers" .terraform/providers
    [ -e "$job/initialised" ] || use_reviewed_code
    if [ -n "$linked_state" ]; then set -- "$@" "-backend-config=path=$linked_state"; fi
  elif [ "$1" = plan ]; then
    note_plan_options "$@"
    if [ "$tool" = tofu ]; then checksum_variables; fi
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
  elif [ "$1" = apply ]; then
    with_plan_variables "$@"
    if [ "$tool" = tofu ]; then set -- apply as_planned; else set -- apply; fi
    supervise "${@:2}" "$program" "${arguments[@]}" 2>"$job/unit.errors"
  else
    supervise "$program" "$@" 2>"$job/unit.errors"
  fi
  if [ "$1 $code" = "init 0" ] && [ -n "$copy" ]; then initialised "$copy"; fi
  # The last -out wins, and the unit's hooks expect the file of its own.
  for out in "${outs[@]}"; do
    if [ "$out" != "$job/plan.tfplan" ] && [ -f "$job/plan.tfplan" ]; then cp "$job/plan.tfplan" "$out"; fi
  done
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
