#!/usr/bin/env bash
# Installs missing packages, builds everything in build/ and runs every test. Tests on outside data
# read the folder $SHEAF_TEST_DATA; without it, or without a GPU, those that need it are skipped.
# usage: scripts/test.sh [CMAKE_OPTION...]
set -euo pipefail
if [[ -n ${SHEAF_TEST_DATA:-} ]]; then SHEAF_TEST_DATA=$(realpath -e "$SHEAF_TEST_DATA"); fi
cd "$(dirname "$0")/.."
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

scripts/packages.sh build plots test
scripts/configure.sh build -DSHEAF_CUDA=ON -DSHEAF_TESTS=ON "$@"
cmake --build build --parallel "$jobs"
ctest --test-dir build --parallel "$jobs" --output-on-failure --no-tests=error
