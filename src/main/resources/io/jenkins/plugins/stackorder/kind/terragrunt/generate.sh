# generate.sh CHECKOUT DIRECTORY NOTE UNIT...: generates the stack files in and below a directory, unless NOTE exists.
# The units are those outside .terragrunt-stack.
checkout=$1 directory=./$2 note=$3
shift 3
[ ! -e "$note" ] || exit 0
(umask 077 && mkdir -p "${note%/*}" && : >"$note.log") || exit
exec >"$note.log" 2>&1
cd "$checkout" || exit

# Terragrunt removes what it copied for an earlier commit, but not these. Nothing else goes: a local state may lie there.
find "$directory" \( -name .terraform -o -name .git \) -prune -o -path '*/.terragrunt-stack/*' -type f \
  \( -name terragrunt.values.hcl -o -name 'terragrunt.autoinclude*.hcl' \) -exec rm -f {} + || exit
for unit; do
  if [ ! -e "./$unit" ]; then mkdir -p "./$unit" && echo '*' >"./$unit/.gitignore"; fi
  for file in "./$unit/terragrunt.values.hcl" "./$unit/terragrunt.autoinclude.hcl"; do
    if [ -f "$file" ] && head -n 1 "$file" | grep -q 'by Terragrunt'; then rm -f "$file"; fi
  done
done

unset TG_WORKING_DIR TG_CONFIG TG_FILTER
(cd "$directory" && TG_NON_INTERACTIVE=true TG_NO_COLOR=true TG_NO_TIPS=true TG_LOG_LEVEL=error TG_LOG_CUSTOM_FORMAT=%msg \
  terragrunt stack generate </dev/null)
code=$?
# Generated files are no changes to the checkout.
find "$directory" \( -name .terraform -o -name .git \) -prune -o -type d -name .terragrunt-stack -prune \
  -exec sh -c 'for each; do [ -e "$each/.gitignore" ] || echo "*" >"$each/.gitignore"; done' sh {} +
[ "$code" = 0 ] && : >"$note"
