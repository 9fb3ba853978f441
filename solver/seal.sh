#!/usr/bin/env bash
# Makes every symbol that an object defines local, but for the public ones.
# usage: seal.sh NM OBJCOPY OBJECT
set -euo pipefail
nm=$1 objcopy=$2 object=$3

# objcopy can make a weak symbol local, but not one of GCC's unique ones.
mapfile -t unique < <("$nm" "$object" | awk '$2 == "u" { print "--weaken-symbol=" $3 }')
"$objcopy" "${unique[@]}" "$object"
"$objcopy" --wildcard --keep-global-symbol='sheaf_*' --localize-hidden "$object"
