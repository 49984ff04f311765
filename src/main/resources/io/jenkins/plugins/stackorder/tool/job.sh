# The frame of every job. JobScript sets $job above it and adds the steps below it.

# A job that is launched twice runs once.
mkdir "$job/started" 2>/dev/null || exit 0
exec </dev/null >>"$job/log" 2>&1

# The job outlives whoever launched it. Only the stop file ends it early.
trap : HUP INT TERM

# Beats while the job lives. When asked to stop, it sends one signal to the running step alone:
# a second one makes Terraform give up its state, and providers must not be signalled at all.
(
  trap '' HUP INT TERM
  signalled=
  while kill -0 $$ && [ ! -e "$job/exit" ] && [ -d "$job" ]; do
    true >"$job/heartbeat"
    if [ -z "$signalled" ] && [ -e "$job/stop" ] && read -r pid <"$job/pid" && [ -n "$pid" ]; then
      kill -TERM "$pid" && signalled=yes
    fi
    sleep 1
  done
) >/dev/null 2>&1 &

# at_exit: runs before the result is written. A later part of the script may redefine it.
at_exit() { :; }

# finish STEP CODE
finish() {
  at_exit
  echo "$1 $2" >"$job/exit.new" && mv "$job/exit.new" "$job/exit"
  exit 0
}

# attempt COMMAND...: runs it where the signal can find it, and leaves its exit code in $code.
attempt() {
  "$@" 8>&- 9>&- &
  child=$!
  echo "$child" >"$job/pid"
  wait "$child"
  code=$?
  # A trapped signal ends the wait, not the command.
  while kill -0 "$child" 2>/dev/null; do
    wait "$child"
    code=$?
  done
  : >"$job/pid"
}

# attempt_quickly COMMAND...: the same, with half as many garbage collections in the tool and its providers, for a heap
# that may be half as large again. It is not for an apply, which must not run out of memory.
attempt_quickly() {
  if [ -n "${GOGC+set}" ]; then
    attempt "$@"
  else
    export GOGC=200
    attempt "$@"
    unset GOGC
  fi
}

# begin STEP
begin() {
  step=$1
  [ ! -e "$job/stop" ] || finish stopped 1
}

# require [CODE]: ends the job unless the step gave 0 or CODE.
require() {
  [ "$code" = 0 ] || [ "$code" = "${1:-0}" ] || finish "$step" "$code"
}

# take_turn: waits up to 30 seconds for another job of this stack in this checkout, as init rewrites the data
# directory that they share. A job that takes longer has read that directory by then.
take_turn() {
  command -v flock >/dev/null && { [ -d "$TF_DATA_DIR" ] || mkdir -p "$TF_DATA_DIR"; } &&
    true >>"$TF_DATA_DIR/turn" || return 0
  exec 9>>"$TF_DATA_DIR/turn"
  waited=0
  until flock -n 9 2>/dev/null || [ "$waited" = 30 ]; do
    begin start
    sleep 1
    waited=$((waited + 1))
  done
}

# printed_plan FILE: what "show" would print, out of what "plan" printed: no progress before it, and no warnings or
# advice after it. It fails on anything that it does not know, and where arguments may have changed the text.
printed_plan() {
  [ -z "${TF_CLI_ARGS_plan:-}${TF_CLI_ARGS_show:-}" ] && LC_ALL=C awk '
    !begun && /^((Terraform|OpenTofu) (used the selected providers|will perform the following)|Note: Objects have changed|Changes to Outputs:$|No changes\. )/ {
      begun = 1
      held = "\n"
    }
    !begun {
      if (/^$|^(Acquiring|Releasing) state lock|^[^ ].*: (Refreshing state|Reading|Still reading|Read complete|Preparing import|Opening|Closing)/) next
      exit
    }
    /^(Warnings?:|Saved the plan to: |Releasing state lock)/ { exit }
    /^$|^(─)+$/ { held = held $0 "\n"; next }
    /^(Plan: [0-9]|Changes to Outputs:$|No changes\. )/ { whole = 1 }
    { printf "%s%s\n", held, $0; held = "" }
    END { exit !whole }
  ' "$1" 2>/dev/null
}

# shadowed_code PATH...: checksums of these files, and of the code in these directories that reads a state.
shadowed_code() {
  for path; do
    if [ -f "$path" ]; then cksum "$path"; fi
    for file in "$path"/*.tf "$path"/*.tf.json "$path"/*.tofu "$path"/*.tofu.json; do
      if grep -Eqs 'terraform_remote_state|stackorder_outputs' "$file"; then cksum "$file"; fi
    done
  done
}

# mirror FROM TO: links every entry of FROM that TO does not have yet.
mirror() {
  for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    if [ -e "$entry" ] && [ ! -e "$2/${entry##*/}" ]; then
      printf '%s\0' "$entry"
    fi
  done | xargs -0 sh -c '[ $# = 0 ] || ln -s "$@" "$0"' "$2"
}

