
# What a job does for a move between stacks.

# use_preview_backend CONFIG: goes on with a data directory of the job's own, whose record of the backend names a local
# one. The tool takes a record as it is while its hash is that of the code's backend block. Code without such a block has
# no record; then this fails, and leaves an option for plan in $state_option.
state_option=
use_preview_backend() {
  hash=$(sed -n 's/^ *"hash": *\([0-9][0-9]*\),*$/\1/p' "$TF_DATA_DIR/terraform.tfstate" 2>/dev/null | tail -n 1)
  if [ -z "$hash" ]; then
    state_option=-state=$job/moved.tfstate
    return 1
  fi
  mkdir -p "$job/preview/data" 2>"$job/errors" &&
    printf '{"version": 3, "backend": {"type": "local", "hash": %s, "config": %s}}\n' "$hash" "$1" \
      >"$job/preview/data/terraform.tfstate" &&
    mirror "$PWD/$TF_DATA_DIR" "$job/preview/data" || finish preview 1
  export TF_DATA_DIR="$job/preview/data"
}

# find_lock_of_move: whether the last command met a state lock that a killed move has left. Its id is then in $lock.
find_lock_of_move() {
  grep -Eq '^ +Operation: +state-(push|rm)$' "$job/errors" &&
    lock=$(sed -n 's/^  *ID:  *//p' "$job/errors" | head -n 1) && [ -n "$lock" ]
}
