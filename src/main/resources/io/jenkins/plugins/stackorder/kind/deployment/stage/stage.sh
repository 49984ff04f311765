# What the job of a stage has beyond the frame: a time limit for each step, and commands that are stopped as a whole.

# A step that runs too long is stopped like an interrupted one. Terraform is then waited for; anything else is killed.
(
  trap '' HUP INT TERM
  timed=
  while kill -0 $$ && [ ! -e "$job/exit" ] && [ -d "$job" ]; do
    if [ ! -e "$job/stop" ] && read -r serial name seconds <"$job/limit"; then
      [ "$serial" = "$timed" ] || timed=$serial age=0
      age=$((age + 1))
      if [ "$age" -gt "$seconds" ]; then
        echo "$name $seconds" >"$job/timeout"
        mv "$job/stop.new" "$job/stop"
      fi
    fi
    sleep 1
  done
) >/dev/null 2>&1 9>&- &

# limit STEP SECONDS
limits=0
limit() {
  limits=$((limits + 1))
  echo "$limits $1 $2" >"$job/limit"
}

# grouped COMMAND...: like attempt. If it is stopped, so is all that it has started.
grouped() {
  step_kind=command
  if command -v setsid >/dev/null; then attempt setsid "$@"; else attempt "$@"; fi
  [ ! -e "$job/stop" ] || kill -KILL "-$child" 2>/dev/null
}

# hold_log: what is logged from now on is passed on only when the job has ended.
hold_log() {
  echo 'This stage may have sensitive outputs. Its log follows when it has ended, so that they can be masked.'
  wc -c <"$job/log" >"$job/log.held" || finish start 1
}
