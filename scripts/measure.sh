#!/usr/bin/env bash
# Takes the measurements behind REPORT.md. All parts but cpu, cpu_peers and starts need a GPU.
# usage: scripts/measure.sh WORK_FOLDER OUT_FOLDER PART...
# The made problems that a part needs are written to WORK_FOLDER (3 GB for all). `sheaf`,
# `sheaf-bench` and `jq` must be on the path. The parts are the functions named measure_PART below.
set -euo pipefail
if (($# < 3)); then
  echo "usage: $0 WORK_FOLDER OUT_FOLDER PART..." >&2
  exit 2
fi
plans=$(realpath "$(dirname "$0")/../results/plans")
mkdir -p "$1" "$2/single"
out=$(realpath "$2")
cd "$1"
shift 2

declare -A recipes=(
  [small]="--like ladybug-49 --cameras 1723 --points 156502 --observations 678718"
  [medium]="--like dubrovnik-16 --cameras 1778 --points 993923 --observations 5001946"
  [large]="--like final-93 --cameras 13682 --points 4456117 --observations 28987644"
  [street]="--shape street --cameras 10000 --points 1000000"
  [street-2000]="--shape street --cameras 2000 --points 200000"
  [aerial]="--shape aerial --cameras 5000 --points 1000000"
)
# Those on which solvers and methods are compared.
compared=(small medium large street aerial)

# make_problems NAME...: writes those that are not there yet.
make_problems() {
  local name recipe
  for name in "$@"; do
    read -ra recipe <<<"${recipes[$name]}"
    [[ -e $name.txt ]] || sheaf datasets generate "$name.txt" "${recipe[@]}" --seed 1
  done
  # Writing them back to the disk would slow the first samples.
  sync "${@/%/.txt}"
}

# sweep PLAN [FLAG...]. One without any result, such as a peer's that only timed out, is kept too.
sweep() {
  local folder=$out/${1##*/}
  echo "$1, at $SECONDS s" >&2
  sheaf sweep "$plans/$1.ini" --out "$folder" --root . --quiet "${@:2}" || (($? == 1))
  rm -r "$folder/.work"
}

# solve NAME INPUT [OPTION...]
solve() { sheaf solve "${@:2}" --quiet --log "$out/single/$1.json"; }

# The same work in every step, whatever the problem. Short steps are seldom rejected.
fixed_work=(--num-iterations 5 --eta 0 --max-linear-solver-iterations 10 --point-iterations 0
  --initial-trust-region-radius 1)

measure_peers() {
  make_problems "${compared[@]}"
  for plan in sheaf accuracy gpu-peers{,-5m,-29m} ceres-cuda; do sweep "report/$plan"; done
}

measure_cpu() {
  make_problems "${compared[@]}"
  for plan in cpu ceres{,-iterative,-sparse}; do sweep "report/$plan"; done
}

# Ceres runs to the end here, which takes over an hour on two cores.
measure_cpu_peers() {
  make_problems "${compared[@]}"
  for plan in cpu-peers{,-made,-chain,-large}; do sweep "report/$plan"; done
}

# The final costs of disturbed starts, with each of three options. Their logs would take megabytes.
measure_starts() {
  local problem sigmas move turn seed option
  {
    printf 'problem\tmove\tturn\tseed\toption\tfinal_cost\n'
    for problem in ladybug-49 trafalgar-21; do
      for sigmas in 0.1:0.001 0.3:0.003 0.5:0.01; do
        IFS=: read -r move turn <<<"$sigmas"
        for seed in {100..159}; do
          for option in "" --point-iterations=0 --preset=ceres; do
            sheaf solve $problem --backend cpu --normalize --point-sigma "$move" \
              --translation-sigma "$move" --rotation-sigma "$turn" --random-seed "$seed" \
              ${option:+"$option"} --quiet --log start.json
            printf '%s\t' $problem "$move" "$turn" "$seed" "$option"
            jq .final_cost start.json
          done
        done
      done
    done
  } >"$out/single/starts.tsv"
}

measure_chain() {
  make_problems street-2000
  sweep report/chain
}

measure_methods() { sweep report/methods; }

measure_large_methods() {
  make_problems "${compared[@]}"
  sweep report/large-methods
}

measure_cgnr() {
  make_problems large
  sweep ceres-cgnr --problems large.txt --repeats 1
}

measure_gate() { sweep calibration; }

# Needs the build target of that name on the path.
measure_transposes() {
  make_problems medium
  time_transposed_products medium.txt >"$out/single/transposes.txt"
}

measure_files() {
  make_problems large
  local TIMEFORMAT=%R cache
  cache=$(mktemp -d)
  for round in 1 2 3; do
    rm -rf "$cache"
    for source in text cache; do
      printf '%s\t%s\t' "$source" "$round"
      { time SHEAF_CACHE=$cache sheaf solve large.txt >"solve-$source.out"; } 2>&1
    done
  done >"$out/single/files.tsv"
  rm -r "$cache"
}

measure_scale() {
  make_problems large
  local grown=generated:like=final-93,points=44561170,observations=289876440,seed=1
  solve scale-1 large.txt "${fixed_work[@]}"
  solve scale-10-points "$grown,cameras=13682" "${fixed_work[@]}"
  solve scale-10 "$grown,cameras=136820" "${fixed_work[@]}"
  solve scale-aerial-1 generated:aerial,cameras=29000,points=5800000,seed=1 "${fixed_work[@]}"
  solve scale-aerial-10 generated:aerial,cameras=290000,points=58000000,seed=1 "${fixed_work[@]}"
}

# write_model PROBLEM NAME SHARED MODEL: PROBLEM-own with other cameras, in the binary format. If
# SHARED is 1, all images have the first camera. The lenses lose their distortion, and the pixels
# move to where the new lens sees them, so that the problem stays one that can be fitted.
write_model() {
  local text=$1-$2-text
  mkdir -p "$text"
  awk -v shared="$3" -v model="$4" -v cameras="$text/cameras.txt" '
    /^#/ { next }
    FNR == NR {
      f[$1] = $5; cx[$1] = $6; cy[$1] = $7
      if (!first) first = $1
      lens = model == "SIMPLE_RADIAL" ? $5 " " $6 " " $7 " 0" : $5 " " $5 " " $6 " " $7 " 0 0 0 0"
      if (!shared || $1 == first) print $1, model, $3, $4, lens >cameras
      next
    }
    ++line % 2 { old = $9; $9 = new = shared ? first : old; print; next }
    {
      for (i = 1; i < NF; i += 3) {
        x = ($i - cx[old]) / f[old]; y = ($(i + 1) - cy[old]) / f[old]; r = sqrt(x * x + y * y)
        scale = f[new] * (model == "OPENCV_FISHEYE" && r > 0 ? atan2(r, 1) / r : 1)
        printf "%.3f %.3f %s ", cx[new] + scale * x, cy[new] + scale * y, $(i + 2)
      }
      print ""
    }' "$1-own/cameras.txt" "$1-own/images.txt" >"$text/images.txt"
  cp "$1-own/points3D.txt" "$text"
  sheaf datasets convert "$text" "$1-$2" --format colmap-binary
  rm -r "$text"
}

measure_cameras() {
  make_problems medium aerial
  for problem in medium aerial; do
    sheaf datasets convert $problem.txt $problem-own --format colmap-text
    local writers=()
    for model in own-opencv:0:OPENCV shared:1:SIMPLE_RADIAL opencv:1:OPENCV fisheye:1:OPENCV_FISHEYE; do
      IFS=: read -ra words <<<"$model"
      write_model $problem "${words[@]}" &
      writers+=($!)
    done
    for writer in "${writers[@]}"; do wait "$writer"; done
    solve cameras-$problem-bal $problem.txt "${fixed_work[@]}"
    for name in own own-opencv shared opencv fisheye; do
      solve cameras-$problem-$name $problem-$name "${fixed_work[@]}"
    done
    solve cameras-$problem-huber $problem-shared "${fixed_work[@]}" --loss huber
  done
}

measure_ranks() {
  make_problems medium
  solve ranks-1 medium.txt --precision fp64
  solve ranks-nccl medium.txt --precision fp64 --transport nccl
  mpirun -n 2 sheaf solve medium.txt --precision fp64 --quiet --log "$out/single/ranks-2.json"
}

measure_kernels() {
  make_problems large
  sheaf-bench large.txt --benchmark_min_time=0.05 --benchmark_out="$out/single/kernels.json"
  local metrics=gpu__time_duration.sum,dram__bytes.sum
  metrics+=,l1tex__throughput.avg.pct_of_peak_sustained_elapsed
  metrics+=,lts__throughput.avg.pct_of_peak_sustained_elapsed
  metrics+=,sm__inst_executed_pipe_fma.avg.pct_of_peak_sustained_elapsed
  metrics+=,sm__inst_executed_pipe_fp64.avg.pct_of_peak_sustained_elapsed
  metrics+=,sm__issue_active.avg.pct_of_peak_sustained_elapsed
  ncu --clock-control none --csv --metrics "$metrics" --launch-count 5 \
    --kernel-name 'regex:^(evaluate|damp_points|sum_run_blocks|(scattered_)?point_pass|view_pass)_' \
    sheaf-bench large.txt --benchmark_filter=view_pass --benchmark_min_time=0.001 |
    grep '^"' >"$out/single/counters.csv"
}

for part in "$@"; do
  if ! declare -F "measure_$part" >/dev/null; then
    parts=$(compgen -A function measure_ | sed 's/^measure_//' | xargs)
    echo "$0: there is no part \"$part\"; the parts are: $parts" >&2
    exit 2
  fi
done

# Without a GPU, `auto` would measure the CPU instead.
for part in "$@"; do
  if [[ $part != @(cpu|cpu_peers|starts) ]]; then
    sheaf solve generated:orbit,cameras=9,points=99 --backend cuda --quiet
    break
  fi
done

for part in "$@"; do
  echo "==== $part, at $SECONDS s" >&2
  "measure_$part"
done
