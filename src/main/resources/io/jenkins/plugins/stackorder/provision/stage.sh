# What the job of a stage has beyond the frame: a time limit for each step, and commands that are stopped as a whole.

# A step that runs too long is stopped like an interrupted one. Terraform is then waited for; anything else is killed.
(
  trap '' HUP INT TERM
  late=0
  while kill -0 $$ && [ ! -e "$job/exit" ] && [ -d "$job" ]; do
    if [ ! -e "$job/stop" ] && read -r deadline what <"$job/limit" && [ "$(date +%s)" -gt "$deadline" ]; then
      echo "$what" >"$job/timeout"
      true >"$job/stop"
    fi
    if [ -e "$job/timeout" ] && [ -e "$job/grouped" ] && read -r pid <"$job/pid" && [ -n "$pid" ]; then
      late=$((late + 1))
      [ "$late" -lt 15 ] || kill -KILL "-$pid" || kill -KILL "$pid"
    fi
    sleep 1
  done
) >/dev/null 2>&1 9>&- &

# limit STEP SECONDS
limit() {
  echo "$(($(date +%s) + $2)) $1 $2" >"$job/limit"
}

# grouped COMMAND...: like attempt. If it is stopped, so is all that it has started.
grouped() {
  : >"$job/grouped"
  if command -v setsid >/dev/null; then attempt setsid "$@"; else attempt "$@"; fi
  rm -f "$job/grouped"
  [ ! -e "$job/stop" ] || kill -KILL "-$child" 2>/dev/null
}
