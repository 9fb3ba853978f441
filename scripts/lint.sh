#!/usr/bin/env bash
# Checks the layout of all code, and runs shellcheck, mypy and clang-tidy. clang-tidy needs a
# file's flags, so it reads the files that the build folders compile.
# usage: scripts/lint.sh BUILD_FOLDER...
set -euo pipefail
if (($# == 0)); then
  echo "usage: $0 BUILD_FOLDER..." >&2
  exit 2
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Kernels are compiled in many variants; one of the host compiler's is enough.
jq --slurp 'add | map(select(.command | test("/nvcc ") | not)) | unique_by(.file)' \
  "${@/%//compile_commands.json}" >"$work/compile_commands.json"
cd "$(dirname "$0")/.."

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

compiled() {
  files '*.c' '*.cpp' | while IFS= read -rd '' file; do
    if grep -qF "/$file\"" "$work/compile_commands.json"; then printf '%s\0' "$file"; fi
  done
}

failed=0
files '*.c' '*.h' '*.cpp' '*.cu' '*.cuh' | xargs -0 clang-format --dry-run --Werror || failed=1
files '*.sh' '*.bash' .ci/run | xargs -0 shellcheck --external-sources || failed=1
files '*.py' | xargs -0 mypy --strict --cache-dir "$work/mypy" || failed=1
compiled | xargs -0 -n 4 -P "$(nproc)" clang-tidy --quiet -p "$work" 2>&1 |
  sed '/^[0-9]* warnings\? .*generated\.$/d' || failed=1
exit "$failed"
