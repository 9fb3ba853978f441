#!/usr/bin/env bash
# Writes the man page from the program's own help.
# usage: manual.sh PROGRAM OUTPUT
set -euo pipefail
program=$1

verbatim() {
  echo .nf
  sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/'/\\\\(aq/g" -e 's/^\./\\\&./'
  echo .fi
}

manual() {
  cat <<END
.TH SHEAF 1 "" "$("$program" --version)" "User Commands"
.SH NAME
sheaf \- bundle adjustment on the GPU and the CPU, and its benchmarks
.SH SYNOPSIS
END
  "$program" --help | verbatim
  for command in $("$program" --help | awk '/^  [a-z]/ { print $1 }'); do
    echo ".SH SHEAF ${command^^}"
    "$program" "$command" --help | verbatim
  done
  cat <<'END'
.SH ENVIRONMENT
.TP
.B SHEAF_RANKS
With the value off, each process that mpirun starts solves alone.
.TP
.B SHEAF_CACHE
The folder for downloads and binary copies of problems, in place of the XDG cache folder.
.TP
.B SHEAF_MIRROR
The base URL of the downloads: https://, http:// or file://.
.SH EXIT STATUS
.IP 0
Done, with a usable result.
.IP 1
The work failed: no usable solution, a failed download or write, or a regression.
.IP 2
Bad usage or bad input.
.IP 3
A comparison was inconclusive.
.SH FILES
Under the installation's prefix,
.I share/sheaf/plans
holds plans for sweeps, and
.I share/doc/sheaf
the full manual.
END
}

manual >"$2.tmp"
mv "$2.tmp" "$2"
