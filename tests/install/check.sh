#!/usr/bin/env bash
# Uses Sheaf from outside the checkout, as its users do.
# usage: check.sh BUILD_FOLDER program|library|fetch_content|packages
set -euo pipefail
build=$(realpath "$1")
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
prefix=$work/moved
export SHEAF_CACHE=$work/cache SHEAF_MIRROR=file://$work/no-mirror

die() {
  echo "$*" >&2
  exit 1
}

expect() { [[ $1 == *"$2"* ]] || die "expected '$2' in: $1"; }

need() {
  for tool in "$@"; do
    command -v "$tool" >/dev/null || {
      echo "skipped: no $tool"
      exit 77
    }
  done
}

# The installation is moved afterwards, as an unpacked tarball would be.
install_sheaf() {
  cmake --install "$build" --prefix "$work/installed" >/dev/null
  mv "$work/installed" "$prefix"
}

run_example() {
  local printed
  printed=$("$1")
  expect "$printed" "converged; the third pose has tx = -2.0000"
}

build_and_run_example() {
  cmake -S "$1" -B example-build "${@:2}"
  cmake --build example-build --parallel "$(nproc)"
  run_example example-build/example
  run_example example-build/example_static
}

# Prints what Tab offers after these words.
completions() {
  local COMP_WORDS=("$prefix/bin/sheaf" "$@") COMP_CWORD=$# COMPREPLY=()
  set +eu
  # shellcheck source=harness/packaging/completion.bash
  source "$prefix/share/bash-completion/completions/sheaf"
  _sheaf "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  echo "${COMPREPLY[*]}"
}

check_program() {
  need gnuplot
  install_sheaf
  local sheaf=$prefix/bin/sheaf samples=2
  "$sheaf" datasets generate scene.txt --shape orbit --cameras 10 --points 500 --seed 1
  printf '%s\n' '[sweep]' 'problems = scene.txt' 'repeats = 1' '[schur]' \
    'linear_solver = iterative_schur' 'preconditioner = jacobi schur_jacobi' >plan.ini
  if [[ -e $prefix/bin/sheaf-ceres ]]; then
    printf '%s\n' '[ceres]' 'solver = ceres' 'linear_solver = dense_schur' >>plan.ini
    samples=3
  fi
  "$sheaf" sweep plan.ini --out sweep
  "$sheaf" report sweep
  (($(grep -lE '"status": *"converged"' sweep/runs/*.json | wc -l) == samples)) ||
    die "not every sample converged"
  expect "$(cat sweep/report.md)" schur_jacobi
  compgen -G 'sweep/plots/*.svg' >/dev/null || die "the report has no plots"

  diff -r "$root/results/plans" "$prefix/share/sheaf/plans"
  expect "$(cat "$prefix/share/man/man1/sheaf.1")" '\-\-linear\-solver'
  expect "$(completions sw)" sweep
  expect "$(completions datasets gen)" generate
  expect "$(completions solve --precond)" --preconditioner
  expect "$(completions solve --preconditioner schur_j)" schur_jacobi
  expect "$(completions solve --loss = hu)" huber
}

check_library() {
  install_sheaf
  local libraries header=$prefix/include/sheaf/ranks.h flags
  libraries=$(dirname "$(find "$prefix" -name libsheaf.a)")
  cc -std=c99 -Wall -Wextra -pedantic -Werror -fsyntax-only -x c "$header"
  c++ -std=c++11 -Wall -Wextra -pedantic -Werror -fsyntax-only -x c++ "$header"

  # Both libraries export the functions of that header and of sheaf.h, which it includes, only.
  cc -E -P "$header" | grep -oE '\bsheaf_[a-z_]+\(' | tr -d '(' | sort >declared
  nm -D --defined-only "$libraries/libsheaf.so" | awk '{ print $3 }' | sort | diff declared -
  nm -g --defined-only "$libraries/libsheaf.a" | awk 'NF == 3 { print $3 }' | sort | diff declared -

  cp -r "$prefix/share/doc/sheaf/example" .
  build_and_run_example example -DCMAKE_PREFIX_PATH="$prefix"

  export PKG_CONFIG_PATH=$libraries/pkgconfig
  read -ra flags < <(pkg-config --cflags --libs sheaf)
  cc example/example.c -o shared "${flags[@]}"
  LD_LIBRARY_PATH=$libraries run_example ./shared
  read -ra flags < <(pkg-config --static --cflags --libs sheaf)
  cc example/example.c -o static "${flags[@]/#-lsheaf/-l:libsheaf.a}"
  run_example ./static
}

# The repository is made from the files as they are now, committed or not.
check_fetch_content() {
  need git
  git init -q -b main repository
  cp -r "$root"/{CMakeLists.txt,solver,harness,datasets,tests,docs} repository
  git -C repository add .
  git -C repository -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
    commit -qm Snapshot
  build_and_run_example "$root/docs/example" -DSHEAF_GIT_URL="file://$work/repository" \
    -DSHEAF_CUDA=OFF -DSHEAF_AVX2=OFF
}

check_packages() {
  need dpkg-deb dpkg-shlibdeps file
  cpack --config "$build/CPackConfig.cmake" -B .
  tar -xzf sheaf-*.tar.gz --strip-components=1
  expect "$(bin/sheaf --version)" "sheaf "
  dpkg-deb --extract sheaf_*.deb deb
  expect "$(deb/usr/bin/sheaf --version)" "sheaf "
  expect "$(dpkg-deb --field sheaf_*.deb Depends)" libjansson
  expect "$(dpkg-deb --contents sheaf_*.deb)" libsheaf.so.0
}

"check_$2"
