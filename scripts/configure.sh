#!/usr/bin/env bash
# Configures a build folder, with Ninja and ccache where it can.
# usage: scripts/configure.sh FOLDER [CMAKE_OPTION...]
set -euo pipefail
root=$(dirname "$0")/..
folder=$1
shift

# A folder keeps the generator that it was first given.
options=()
if [[ ! -e $folder/CMakeCache.txt ]]; then
  if command -v ninja >/dev/null; then options+=(-G Ninja); fi
  if command -v ccache >/dev/null; then
    options+=(-DCMAKE_{C,CXX,CUDA}_COMPILER_LAUNCHER=ccache --no-warn-unused-cli)
  fi
fi
# NVIDIA's installers leave nvcc off the path.
PATH=$PATH:/usr/local/cuda/bin cmake -S "$root" -B "$folder" "${options[@]}" "$@"
