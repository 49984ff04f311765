
# The stackorder provider. No registry has it, and no CLI configuration names it: init is told to pass it over, and
# it is then put where init would have put it. It runs from the job's kit, in one JVM for all of its launches.
export STACKORDER_PROVIDER="$job/provider"
provider=stackorder/stackorder
provider_hosts='registry.terraform.io registry.opentofu.org'

# before_init [JSON]: a provider that is said to be running already is not installed. The JVM starts while init runs.
# JSON is the stack's own TF_REATTACH_PROVIDERS. Its entries and the build's stay, for init and after it.
before_init() {
  ! requires_provider || start_provider
  reattach "${1:-}"
  reattached=${TF_REATTACH_PROVIDERS:-}
  for host in $provider_hosts; do
    pass_over "$host/$provider"
  done
}

# pass_over ADDRESS: init neither installs nor reads this provider.
pass_over() {
  reattach "{\"$1\":"'{"Protocol":"grpc","Test":true,"Addr":{"Network":"unix","String":"none"}}}'
}

# reattach JSON: adds its entries. Of two for one provider, the tool takes the later.
reattach() {
  case $1 in *\"*) ;; *) return 0 ;; esac
  case ${TF_REATTACH_PROVIDERS:-} in
    *\"*) export TF_REATTACH_PROVIDERS="${TF_REATTACH_PROVIDERS%\}*},${1#*\{}" ;;
    *) export TF_REATTACH_PROVIDERS="$1" ;;
  esac
}

# after_init HOST FILE: FILE is the lock file of the saved plan, which an apply must match.
after_init() {
  if [ -n "$reattached" ]; then TF_REATTACH_PROVIDERS=$reattached; else unset TF_REATTACH_PROVIDERS; fi
  provide_if_named .terraform.lock.hcl "$2" || ! requires_provider || provide "$1"
}

# requires_provider: whether the stack's own files name it.
requires_provider() {
  grep -qs "\"$provider\"" ./*.tf ./*.tf.json ./*.tofu ./*.tofu.json
}

# start_provider: the JVM ends when the job does, as the job alone holds its input open.
start_provider() {
  [ ! -p "$STACKORDER_PROVIDER/launches" ] || return 0
  for java in "${STACKORDER_JAVA:-}" "$own_java" "${JAVA_HOME:+$JAVA_HOME/bin/java}" "$(command -v java)" ''; do
    [ ! -x "$java" ] || break
  done
  if [ -z "$java" ]; then
    echo "The stackorder provider needs Java 17 or later where the tool runs, and there is none: $own_java is not" \
      "there, as in a container, and neither is java on PATH. Add Java to the image, or name one in STACKORDER_JAVA." \
      >"$job/errors"
    finish init 127
  fi
  await_libraries
  mkfifo "$STACKORDER_PROVIDER/launches" 2>"$job/errors" || finish init 1
  (
    trap '' HUP INT TERM
    cd "$STACKORDER_PROVIDER" || exit
    # Java refuses two collectors, and an agent's variables often name one.
    case "${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${_JAVA_OPTIONS:-}" in
      *+Use*GC*) collector= ;;
      *) collector=-XX:+UseSerialGC ;;
    esac
    LC_ALL=C.UTF-8 "$java" $collector -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xms32m -Xmx512m \
      -cp 'provider.jar:lib/*' io.jenkins.plugins.stackorder.outputs.provider.ProviderMain
    while read -r launch; do
      echo "The stackorder provider needs Java 17 or later, and $java ended: $(tail -n 3 log | tr '\n|' '  ')" >"$launch.out"
    done
  ) <"$STACKORDER_PROVIDER/launches" >"$STACKORDER_PROVIDER/log" 2>&1 9>&- &
  exec 8>"$STACKORDER_PROVIDER/launches"
}

# await_libraries: a job is given them before it starts if it is known to need them. Any other has to ask its worker.
await_libraries() {
  waited=0
  until [ -e "$job/libraries.installed" ]; do
    [ ! -e "$job/stop" ] || finish stopped 1
    if [ "$waited" = 300 ]; then
      echo "The libraries of the stackorder provider did not arrive within 5 minutes. Check that this machine is" \
        "connected and has room on its disk, and run it again." >"$job/errors"
      finish init 1
    fi
    true >"$job/libraries.wanted"
    sleep 1
    waited=$((waited + 1))
  done
}

# provide HOST: installs the launcher, and gives it an entry in the lock file that has no checksum to go out of date.
provide() {
  start_provider
  package=$TF_DATA_DIR/providers/$1/$provider/0.1.0
  mkdir -p "$package/launcher"
  cat >"$package/$$" <<'LAUNCHER'
#!/bin/sh
cd "${STACKORDER_PROVIDER:-/dev/null}" 2>/dev/null && mkfifo "$$.out" ||
  { echo "The stackorder provider runs only in the jobs of Stackorder."; exit 1; }
for name in TF_PLUGIN_MAGIC_COOKIE PLUGIN_PROTOCOL_VERSIONS PLUGIN_CLIENT_CERT STACKORDER_SERVER_URL \
  STACKORDER_REPOSITORY STACKORDER_API_KEY STACKORDER_RUN_ID STACKORDER_STACK; do
  eval "printf '%s=%s\\000' $name \"\${$name:-}\""
done >"$$.env"
echo "$$" >launches
exec cat "$$.out"
LAUNCHER
  chmod +x "$package/$$" && mv -f "$package/$$" "$package/launcher/terraform-provider-stackorder"
  for platform in linux_amd64 linux_arm64 linux_arm linux_386 darwin_amd64 darwin_arm64 freebsd_amd64; do
    if [ ! -L "$package/$platform" ]; then
      rm -rf "${package:?}/$platform" && ln -s launcher "$package/$platform"
    fi
  done
  lock_provider "$1"
}

# Jobs of other instances may be reading the lock file, so it is replaced at once, and only if it has to be.
lock_provider() {
  start="^provider \"$1/$provider\""
  entry=$(sed -n "\\|$start|,/^}/p" .terraform.lock.hcl 2>/dev/null)
  case $entry in *hashes*) ;; *'"0.1.0"'*) return ;; esac
  {
    sed "\\|$start|,/^}/d" .terraform.lock.hcl 2>/dev/null
    printf '\nprovider "%s" {\n  version = "0.1.0"\n}\n' "$1/$provider"
  } >".terraform.lock.hcl.$$" && mv -f ".terraform.lock.hcl.$$" .terraform.lock.hcl
}

# provide_if_named FILE...: provides it for each registry under which a file names it. Fails if none does.
provide_if_named() {
  grep -qs "/$provider" "$@" || return 1
  named=1
  for host in $provider_hosts; do
    if grep -qs "$host/$provider" "$@"; then
      provide "$host"
      named=0
    fi
  done
  return "$named"
}

# provider_was_missing: whether a plan failed for want of it, as when only a module or the state needs it.
provider_was_missing() {
  [ "$code" = 1 ] || return 1
  if [ -p "$STACKORDER_PROVIDER/launches" ] && grep -qs "$provider" .terraform.lock.hcl; then return 1; fi
  provide_if_named "$job/errors"
}
