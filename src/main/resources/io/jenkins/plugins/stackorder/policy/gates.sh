# Read by a job that has made its plan. PolicyCheckRunner adds one line for each policy check below it.

# Where shell commands run. It is set again below if the checkout has other scripts than the default branch.
steps_root=$root

# unswayed COMMAND...: runs it without the variables through which a build could give the checks other settings.
unswayed() {
  for name in $(env | sed -n 's/^\([A-Za-z_][A-Za-z0-9_]*\)=.*/\1/p'); do
    case $name in
      INFRACOST_API_KEY | INFRACOST_PRICING_API_ENDPOINT | INFRACOST_TLS_CA_CERT_FILE | INFRACOST_SELF_HOSTED_TELEMETRY) ;;
      CONFTEST_* | CKV_* | CHECKOV_* | BC_* | PRISMA_* | INFRACOST_*) unset "$name" ;;
    esac
  done
  cd "$job/gates/files" && export STACKORDER_ROOT="$steps_root" && exec "$@"
}

# policy_check NAME COMMAND...: what it prints may quote the plan, so none of it goes to the log.
policy_check() {
  begin gates
  report=$job/gates/$1
  shift
  attempt unswayed "$@" >"$report.out" 2>"$report.errors"
  # A program that was told to stop has given no verdict.
  begin gates
  echo "$code" >"$report.code"
}

# installed NAME: whether the tool of a check that is optional is there. Without this note, it gives no result.
installed() {
  command -v "$1" >/dev/null && : >"$job/gates/$1.installed"
}

