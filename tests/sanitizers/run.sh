#!/usr/bin/env bash
# Runs a command and its children under one tool of compute-sanitizer, and fails on any report.
# usage: tests/sanitizers/run.sh memcheck|initcheck|racecheck COMMAND...
set -euo pipefail
options=(--tool "$1" --error-exitcode 99 --target-processes all)
case $1 in
memcheck) options+=(--suppressions "$(dirname "$0")/expected-failures.xml") ;;
racecheck)
  # It looks at shared memory alone. So leave out the libraries' kernels, and those of the KERNEL
  # macro but the scattered pass: their mangled names end with its (int64_t, const int *).
  options+=(--kernel-name kns=_cuda_ --kernel-name-exclude 'regex=^(?!.*scattered).*lPKi$')
  ;;
esac
exec compute-sanitizer "${options[@]}" "${@:2}"
