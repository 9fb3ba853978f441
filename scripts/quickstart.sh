#!/usr/bin/env bash
# Installs missing packages, builds build/sheaf, runs a small sweep and writes its report to
# build/quickstart/.
set -euo pipefail
cd "$(dirname "$0")/.."
sheaf=$PWD/build/sheaf
out=$PWD/build/quickstart
plan=$PWD/results/plans/quickstart.ini

build() {
  local cuda=OFF
  if ! nvidia-smi --list-gpus >/dev/null 2>&1; then
    echo "There is no NVIDIA GPU here: building for the CPU."
  elif ! PATH=$PATH:/usr/local/cuda/bin command -v "${CUDACXX:-nvcc}" >/dev/null; then
    echo "There is a GPU here, but no CUDA toolkit (nvcc): building for the CPU."
  else
    echo "Building for the GPU and the CPU."
    cuda=ON
  fi
  scripts/configure.sh build --log-level=WARNING -DSHEAF_CUDA="$cuda"
  cmake --build build --target sheaf_program --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}

# The same plan over scenes of our own making.
generate_problems() {
  local shape
  for shape in orbit aerial; do
    "$sheaf" datasets generate "$shape.txt" --shape "$shape" --cameras 50 --points 8000 --seed 1
  done
  sed 's/^problems *=.*/problems = orbit.txt aerial.txt/' "$plan" >generated.ini
  plan=$PWD/generated.ini
}

scripts/packages.sh build plots
build

# A sweep resumes only with the build that began it, so each quick start begins anew.
rm -rf "$out"
mkdir -p "$out/problems"
cd "$out/problems"
read -ra problems < <(sed -n 's/^problems *=//p' "$plan")
if timeout --foreground 180 "$sheaf" datasets fetch "${problems[@]}" >/dev/null; then
  used="real BAL problems (${problems[*]})"
else
  used="generated problems, because the real BAL problems could not be fetched"
  generate_problems
fi
echo "Using $used."
"$sheaf" sweep "$plan" --out "$out"
"$sheaf" report "$out"
printf '\nThis sweep used %s.\nThe report is %s\n' "$used" "$out/report.html"
