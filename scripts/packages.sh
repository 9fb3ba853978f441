#!/usr/bin/env bash
# Installs the missing Debian or Ubuntu packages of each group named.
#
#   scripts/packages.sh GROUP...
#
#   build   the library and the program
#   plots   the plots of a report
#   test    the tests and the optional parts that they cover
#   ci      the linters, the fuzzers and the outside programs that some tests drive
set -euo pipefail

wanted=()
for group in "$@"; do
  case $group in
  build)
    wanted+=(build-essential ca-certificates cmake ninja-build pkg-config libbz2-dev
      libcurl4-openssl-dev libinih-dev libjansson-dev libopenblas-dev libssl-dev
      libsuitesparse-dev zlib1g-dev)
    ;;
  plots) wanted+=(gnuplot-nox) ;;
  test)
    wanted+=(bzip2 file git libbenchmark-dev libceres-dev libcmocka-dev libopenmpi-dev openmpi-bin)
    ;;
  ci)
    wanted+=(clang clang-format clang-tidy colmap jq libclang-rt-dev libomp-dev
      iproute2 lld munge mypy shellcheck slurm-wlm)
    ;;
  *)
    echo "packages.sh: no group '$group'; the groups are build, plots, test and ci" >&2
    exit 2
    ;;
  esac
done

if ! command -v apt-get >/dev/null; then
  echo "packages.sh: no apt-get here; going on in the hope that you have: ${wanted[*]}" >&2
  exit 0
fi

# A package is also present if the user has its tool from elsewhere, or another flavour of it.
present() {
  case $1 in
  cmake | git | jq) command -v "$1" >/dev/null ;;
  ninja-build) command -v ninja >/dev/null ;;
  pkg-config) command -v pkg-config >/dev/null ;;
  gnuplot-nox) command -v gnuplot >/dev/null ;;
  libcurl4-openssl-dev) pkg-config --exists libcurl 2>/dev/null ;;
  *) [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]] ;;
  esac
}

missing=()
for package in "${wanted[@]}"; do present "$package" || missing+=("$package"); done
((${#missing[@]})) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=600)
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "packages.sh: there is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  apt=(sudo "${apt[@]}")
fi
echo "Installing ${missing[*]}" >&2
# One broken source of packages fails the update, though the others may have all that is needed.
"${apt[@]}" update >&2 || true
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
