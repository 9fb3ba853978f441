#!/usr/bin/env bash
# Checks the layout of all code, and runs shellcheck and clang-tidy.
# usage: scripts/lint.sh [BUILD_FOLDER]    (a configured one; build/ by default)
set -euo pipefail
build=$(realpath "${1:-$(dirname "$0")/../build}")
cd "$(dirname "$0")/.."

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

# clang-tidy needs a file's flags, so it reads those that this build compiles.
compiled() {
  files '*.c' '*.cpp' | while IFS= read -rd '' file; do
    if grep -qF "/$file\"" "$build/compile_commands.json"; then printf '%s\0' "$file"; fi
  done
}

failed=0
files '*.c' '*.h' '*.cpp' '*.cc' '*.cu' '*.cuh' | xargs -0 clang-format --dry-run --Werror || failed=1
files '*.sh' '*.bash' .ci/run | xargs -0 shellcheck --external-sources || failed=1
compiled | xargs -0 -n 4 -P "$(nproc)" clang-tidy --quiet -p "$build" 2>&1 |
  { grep -v '^[0-9]* warnings\? generated\.$' || true; } || failed=1
exit "$failed"
