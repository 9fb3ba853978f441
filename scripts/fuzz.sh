#!/usr/bin/env bash
# Builds the libFuzzer targets with AddressSanitizer and UBSan, and runs each for SECONDS.
# usage: scripts/fuzz.sh SECONDS [TARGET...]
# FUZZ_SEED (default 1) seeds the mutations. A finding is saved in build-fuzz/findings/.
set -euo pipefail

if [[ ! ${1:-} =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 SECONDS [TARGET...]" >&2
  exit 2
fi
seconds=$1
shift
root=$(cd "$(dirname "$0")/.." && pwd)
build=$root/build-fuzz

cmake -S "$root" -B "$build" --log-level=WARNING -DSHEAF_FUZZ=ON -DSHEAF_CUDA=OFF -DSHEAF_CERES=OFF \
  -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_C_FLAGS="-O1 -gline-tables-only" -DCMAKE_CXX_FLAGS="-O1 -gline-tables-only" >/dev/null
cmake --build "$build" --target fuzzers --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >/dev/null

targets=("$@")
if ((${#targets[@]} == 0)); then
  targets=("$build"/fuzz/fuzz_*)
  targets=("${targets[@]##*/fuzz_}")
fi

# The parsers read files and the writers flush them, so memory is the place to work.
work=$(mktemp -d -p /dev/shm 2>/dev/null || mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$build/findings"

for target in "${targets[@]}"; do
  mkdir -p "$work/$target/corpus"
  cd "$work/$target"
  if ! "$build/fuzz/fuzz_$target" corpus -seed="${FUZZ_SEED:-1}" -max_total_time="$seconds" \
    -timeout=30 -malloc_limit_mb=200 -close_fd_mask=1 -artifact_prefix="$build/findings/$target-" \
    2>log; then
    tail -n 60 log >&2
    exit 1
  fi
  echo "$target: $(tail -n 1 log)"
done
