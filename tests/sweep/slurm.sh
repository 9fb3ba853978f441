#!/usr/bin/env bash
# A sweep on a real Slurm, with one shard cancelled midway, against the same sweep run here.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
out="a 100% \$(touch ran) 'sweep'"

die() {
  echo "slurm.sh: $1" >&2
  tail "$out"/slurm/*.log >&2
  exit 1
}
await() {
  until "$@"; do
    ((SECONDS < 120)) || die "waited in vain for: $*"
    sleep 0.1
  done
}
no_jobs() { [[ -z $(squeue --noheader) ]]; }
costs() { (cd "$1/runs" && grep -o '"verified_cost":[^,]*' -- *.json); }

# The peer returns its input. While the file "hold" exists, it stops in the second shard.
cat >peer <<'END'
#!/bin/sh
if [ -e hold ] && [ "$SLURM_ARRAY_TASK_ID" = 2 ]; then
  echo $$ >held
  exec sleep 600
fi
cp "$1" "$3"
echo '{"status": "converged", "final_cost": 0, "seconds": {"solve": 1}}' >"$2"
END
chmod +x peer
cat >plan.ini <<'END'
[sweep]
problems = generated:orbit,cameras=5,points=60 generated:orbit,cameras=4,points=40
repeats = 2
warmup = none
backend = cpu
[sheaf]
num_iterations = 3
[idle]
solver = command
command = ./peer {input} {log} {output}
END
submit() { "$SHEAF_PROGRAM" sweep plan.ini --out "$out" --slurm --partition local --time 5; }

"$SHEAF_PROGRAM" sweep plan.ini --out here --quiet 2>/dev/null

touch hold
job=$(submit | sed -n 's/^Job \([0-9]*\) runs shards 1-2 of 2\.$/\1/p')
await test -s held
[[ $(squeue --noheader --jobs="${job}_2" --format='%P %l') == "local 5:00" ]] ||
  die "the partition or the time limit was lost"
scancel "${job}_2"
await no_jobs
[[ ! -d /proc/$(<held) ]] || die "a sample outlived its shard"
[[ $(costs "$out" | wc -l) == 5 ]] || die "the cancelled shard should have kept one sample"
grep -q missing "$out/tables/trouble.md" || die "the report does not say what is missing"

rm hold
[[ $(submit) == *"runs shards 2 of 2"* ]] || die "only the cancelled shard should run again"
await no_jobs
diff <(costs here) <(costs "$out") || die "the runs differ from those of a local sweep"
! grep -q missing "$out/tables/trouble.md" || die "the report still lacks samples"
[[ ! -e ran ]] || die "a name was run as a command"
