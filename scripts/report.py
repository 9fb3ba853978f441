#!/usr/bin/env python3
"""Rewrites the tables and plots of REPORT.md and README.md from the logs in results/.

usage: scripts/report.py [--check] [SHEAF]

SHEAF is the program, by default build/sheaf. With --check nothing is written, and the exit status
is 1 if a table is out of date.
"""
from __future__ import annotations

import csv
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any, Callable, Iterable

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "results"
REAL = ["ladybug-49", "trafalgar-21", "dubrovnik-16", "final-93"]
BENCHMARK = [*REAL, "small", "medium", "large"]
PROBLEMS = [*BENCHMARK, "street", "aerial"]
SOLVE, WITH_SETUP = "seconds_0.1pct", "seconds_0.1pct_with_setup"
GPU_SWEEPS = ("sheaf", "gpu-peers", "gpu-peers-5m", "gpu-peers-29m", "ceres-cuda")
CPU_SWEEPS = ("cpu", "ceres", "ceres-iterative", "ceres-sparse")
TWO_CORE_SWEEPS = ("cpu-peers", "cpu-peers-made", "cpu-peers-chain", "cpu-peers-large")
PLOTS = {
    "gap-time-large-txt.svg": ("sheaf", "gpu-peers-29m"),
    "gap-time-street-2000-txt.svg": ("chain",),
    "time.svg": ("methods",),
}
HEADLINE = {
    "ladybug-49": "ladybug-49",
    "final-93": "final-93",
    "large": "a made problem the size of final-13682",
}
# A row's label, its log, and the log that it is compared with.
SCALES = (
    ("large", "scale-1", "scale-1"),
    ("large, ten times the points", "scale-10-points", "scale-1"),
    ("large, ten times the points and cameras", "scale-10", "scale-1"),
    ("an aerial grid of 29 million observations", "scale-aerial-1", "scale-aerial-1"),
    ("that grid, ten times the points and cameras", "scale-aerial-10", "scale-aerial-1"),
)
CAMERAS = {
    "BAL": "bal",
    "a `RADIAL` for each image": "own",
    "an `OPENCV` for each image": "own-opencv",
    "one `SIMPLE_RADIAL` for all": "shared",
    "the same with a Huber loss": "huber",
    "one `OPENCV` for all": "opencv",
    "one `OPENCV_FISHEYE` for all": "fisheye",
}

Cell = dict[str, str]  # a row of a report's results.csv


def read_rows(path: Path, delimiter: str = ",") -> list[dict[str, str]]:
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


class Reports:
    """Runs `sheaf report` once for each set of sweeps."""

    def __init__(self, sheaf: Path, scratch: Path, draws: bool) -> None:
        self.sheaf = sheaf
        self.scratch = scratch
        # Drawing takes nearly all the time, and without gnuplot on its path sheaf leaves it out.
        self.environment = None if draws else {**os.environ, "PATH": str(scratch)}

    def folder(self, *sweeps: str) -> Path:
        out = self.scratch / "+".join(sweeps)
        if not out.exists():
            done = subprocess.run([self.sheaf, "report", *sweeps, "--out", out], cwd=RESULTS,
                                  env=self.environment, capture_output=True, text=True, check=False)
            if done.returncode:
                sys.exit(done.stderr)
            if self.environment is None:
                sys.stderr.write(done.stderr)
        return out

    def cells(self, *sweeps: str) -> list[Cell]:
        return [{**row, "problem": row["problem"].removesuffix(".txt")}
                for row in read_rows(self.folder(*sweeps) / "results.csv") if int(row["samples"])]


def single_log(name: str) -> Any:
    return json.loads((RESULTS / "single" / f"{name}.json").read_text(encoding="utf-8"))


def table(head: list[str], rows: Iterable[list[str]]) -> str:
    lines = [head, ["---"] + ["--:"] * (len(head) - 1), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def rounded(value: float) -> str:
    """Three digits, or all before the point."""
    if not math.isfinite(value):
        return "–"
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def milliseconds(seconds: float) -> str:
    return rounded(1e3 * seconds)


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f}"


def time_of(cell: Cell, measure: str = SOLVE) -> float:
    return float(cell[measure] or "inf")


def gap(cell: Cell) -> str:
    share = float(cell["final_cost"]) / float(cell["best_cost"]) - 1
    return f"{100 * share:+.4f}%".replace("-", "−")


def best_times(cells: list[Cell], pattern: str, measure: str) -> dict[str, float]:
    """By problem, the least time of the configurations whose label matches."""
    times = dict.fromkeys(PROBLEMS, math.inf)
    for cell in cells:
        if re.match(pattern, cell["configuration"]):
            times[cell["problem"]] = min(times[cell["problem"]], time_of(cell, measure))
    return times


def rival_times(cells: list[Cell], patterns: Iterable[str], measure: str) -> list[dict[str, float]]:
    """The first pattern's medians, then each other's fastest samples."""
    ours, *theirs = patterns
    return [best_times(cells, ours, measure),
            *(best_times(cells, pattern, f"{measure}_low") for pattern in theirs)]


def comparison(reports: Reports, measure: str, labels: dict[str, str],
               sweeps: tuple[str, ...]) -> str:
    """The first label's median, then each other's fastest sample with its ratio to that."""
    own, *peers = rival_times(reports.cells(*sweeps), labels.values(), measure)
    rows = [[problem, milliseconds(own[problem])] for problem in PROBLEMS]
    means = ["geometric mean, benchmark set", ""]
    for peer in peers:
        ratios = {p: peer[p] / own[p] for p in PROBLEMS if math.isfinite(peer[p])}
        for row, p in zip(rows, PROBLEMS):
            row.append(f"{milliseconds(peer[p])} ({rounded(ratios[p])}×)" if p in ratios else "–")
        counted = [ratios[p] for p in BENCHMARK if p in ratios]
        share = "" if len(counted) == len(BENCHMARK) else f" on {len(counted)}"
        means.append(f"**{rounded(geometric_mean(counted))}×**{share}")
    return table(["Problem", *labels], [*rows, means])


GPU_SOLVERS = {
    "Sheaf": "sheaf$",
    "Spike": "spike",
    "Caspar, best tried": "caspar",
    "Caspar's example": "caspar(?!-tuned)",
    "Ceres, CUDA": "ceres-cuda",
}
CPU_SOLVERS = {"Sheaf": "sheaf-cpu", "Ceres": "ceres"}


def headline(reports: Reports) -> str:
    cells = reports.cells(*GPU_SWEEPS)
    observations = {cell["problem"]: int(cell["observations"]) for cell in cells}
    labels = ("Sheaf", "Caspar, best tried", "Ceres, CUDA")
    times = rival_times(cells, (GPU_SOLVERS[label] for label in labels), SOLVE)
    return table(["Problem", "Observations", *labels],
                 ([name, f"{observations[p]:,}", *(milliseconds(own[p]) for own in times)]
                  for p, name in HEADLINE.items()))


def endings(reports: Reports) -> str:
    precisions = {(c["problem"], c["configuration"]): c for c in reports.cells("accuracy")}
    rows = []
    for cell in reports.cells(*GPU_SWEEPS):
        if cell["configuration"] != "sheaf":
            continue
        others = [precisions.get((cell["problem"], f"gpu: {name}")) for name in ("fp32", "fp64")]
        rows.append([cell["problem"], f"{int(cell['observations']):,}", gap(cell),
                     *(gap(other) if other else "–" for other in others),
                     milliseconds(float(cell["setup_seconds"])),
                     milliseconds(float(cell["solve_seconds"])),
                     megabytes(float(cell["peak_device_bytes"]))])
    rows.sort(key=lambda row: PROBLEMS.index(row[0]))
    return table(["Problem", "Observations", "No options", "fp32", "fp64", "Set-up, ms",
                  "Whole solve, ms", "Device, MB"], rows)


def by_configuration(cells: list[Cell]) -> dict[str, dict[str, Cell]]:
    grouped: dict[str, dict[str, Cell]] = {}
    for cell in cells:
        grouped.setdefault(cell["configuration"], {})[cell["problem"]] = cell
    return grouped


def time_and_iterations(cell: Cell) -> str:
    if not cell[SOLVE]:
        return "–"
    return f"{milliseconds(time_of(cell))} ({float(cell['linear_iterations_0.1pct']):,.0f})"


def methods(reports: Reports) -> str:
    rows = []
    for label, cells in by_configuration(reports.cells("methods")).items():
        worst = max(cells.values(), key=lambda c: float(c["final_cost"]) / float(c["best_cost"]))
        rows.append([f"`{label}`", *(time_and_iterations(cells[p]) for p in REAL), gap(worst)])
    return table(["Configuration", *REAL, "Worst end"], rows)


def large_methods(reports: Reports) -> str:
    made = PROBLEMS[len(REAL):]
    return table(["Configuration", *made],
                 ([f"`{label}`", *(time_and_iterations(cells[p]) for p in made)]
                  for label, cells in by_configuration(reports.cells("large-methods")).items()))


def chain(reports: Reports) -> str:
    return table(["Preconditioner", "ms (CG iterations)", "With set-up, ms"],
                 ([f"`{cell['configuration'].split()[-1]}`", time_and_iterations(cell),
                   milliseconds(time_of(cell, WITH_SETUP))] for cell in reports.cells("chain")))


def published(reports: Reports) -> str:
    path = reports.folder("ceres-cgnr") / "tables" / "published-ceres-cgnr.md"
    return path.read_text(encoding="utf-8").replace("large.txt another problem", "large")


def kernels(_: Reports) -> str:
    timed = {entry["name"].split("/")[0]: entry for entry in single_log("kernels")["benchmarks"]}
    counters = {(re.sub(r"^scattered_|(_plain)?_cuda.*", "", row["Kernel Name"]),
                 row["Metric Name"].split(".")[0]):
                float(row["Metric Value"].replace(",", ""))
                for row in read_rows(RESULTS / "single" / "counters.csv")}
    peak = timed["copy"]["bytes_per_second"]
    units = ("lts__throughput", "l1tex__throughput", "sm__inst_executed_pipe_fma",
             "sm__inst_executed_pipe_fp64")
    rows = []
    for name in ("evaluate", "damp_points", "sum_blocks", "point_pass", "view_pass"):
        kernel = name.replace("sum_blocks", "sum_run_blocks")
        moved = 1e9 * counters[kernel, "dram__bytes"] / counters[kernel, "gpu__time_duration"]
        shares = [100 * timed[name]["bytes_per_second"] / peak, 100 * moved / peak,
                  *(counters[kernel, unit] for unit in units)]
        rows.append([f"`{name}`", rounded(timed[name]["real_time"] / 1e3),
                     *(f"{share:.0f}%" for share in shares)])
    return table(["Kernel", "ms", "Bytes needed", "Bytes moved", "L2", "L1", "fp32", "fp64"], rows) + (
        f"\nThe measured peaks are {rounded(peak / 1e12)} TB/s and "
        f"{rounded(timed['arithmetic']['flops_per_second'] / 1e12)} TFLOP/s in fp32. One Schur "
        f"product takes {rounded(timed['schur_product']['real_time'] / 1e3)} ms.\n")


def step_seconds(log: Any) -> float:
    """The median step of ten CG iterations. One after a rejection evaluates twice, and is left out."""
    steps = log["iterations"]
    return float(median(step["seconds"] - before["seconds"] for before, step in zip(steps, steps[1:])
                        if before["accepted"] and step["linear_iterations"] == 10))


def step_and_ratio(name: str, base: str) -> str:
    seconds = step_seconds(single_log(name))
    return f"{milliseconds(seconds)} ({rounded(seconds / step_seconds(single_log(base)))}×)"


def scale(_: Reports) -> str:
    rows = []
    for label, name, base_name in SCALES:
        size, base = (single_log(log)["peak_device_bytes"] for log in (name, base_name))
        rows.append([label, step_and_ratio(name, base_name),
                     f"{megabytes(size)} ({rounded(size / base)}×)"])
    return table(["Problem", "Step, ms", "Device, MB"], rows)


def cameras(_: Reports) -> str:
    problems = ("medium", "aerial")
    return table(["Cameras", *problems],
                 ([label, *(step_and_ratio(f"cameras-{p}-{name}", f"cameras-{p}-bal")
                            for p in problems)] for label, name in CAMERAS.items()))


def files(_: Reports) -> str:
    text = (RESULTS / "single" / "files.tsv").read_text(encoding="utf-8")
    lines = [line.split("\t") for line in text.splitlines()]
    return table(["From", "Seconds"],
                 ([label, rounded(median(float(line[2]) for line in lines if line[0] == source))]
                  for source, label in (("text", "the text file"), ("cache", "the binary cache"))))


def transposes(_: Reports) -> str:
    text = (RESULTS / "single" / "transposes.txt").read_text(encoding="utf-8")
    rows: dict[str, list[str]] = {}
    for way, time, bits in re.findall(r"(?:A'x, |(?=refresh))(.+?) +([\d.]+) ms +(\w+) bits", text):
        rows.setdefault(way, [way, "yes" if bits == "same" else "no"]).append(rounded(float(time)))
    return table(["Aᵀx by", "Same bits", "E, fp32", "F, fp32", "E, fp64", "F, fp64"], rows.values())


def starts(_: Reports) -> str:
    best = {row["name"]: float(row["cost"])
            for row in read_rows(ROOT / "datasets" / "best-costs.tsv", "\t")}
    percents: dict[str, list[float]] = {}
    for run in read_rows(RESULTS / "single" / "starts.tsv", "\t"):
        percent = 100 * (float(run["final_cost"]) / best[run["problem"]] - 1)
        percents.setdefault(run["option"], []).append(percent)
    return table(["Options", "Starts that end over 0.1% above f\\*", "Worst", "Second worst"], [
        [f"`{option}`" if option else "none", f"{sum(end > 0.1 for end in ends)} of {len(ends)}",
         *(f"{rounded(end)}%" for end in sorted(ends, reverse=True)[:2])]
        for option, ends in percents.items()])


TABLES: dict[str, Callable[[Reports], str]] = {
    "peers": lambda reports: comparison(reports, SOLVE, GPU_SOLVERS, GPU_SWEEPS),
    "peers-with-setup": lambda reports: comparison(reports, WITH_SETUP, GPU_SOLVERS, GPU_SWEEPS),
    "cpu": lambda reports: comparison(reports, WITH_SETUP, CPU_SOLVERS, CPU_SWEEPS),
    "two-cores": lambda reports: comparison(reports, WITH_SETUP, CPU_SOLVERS, TWO_CORE_SWEEPS),
    "headline": headline,
    "endings": endings,
    "methods": methods,
    "large-methods": large_methods,
    "chain": chain,
    "published": published,
    "transposes": transposes,
    "kernels": kernels,
    "files": files,
    "scale": scale,
    "cameras": cameras,
    "starts": starts,
}


def with_tables(page: str, reports: Reports) -> str:
    return re.sub(r"(<!-- table: (\S+) -->\n).*?(<!-- end -->)",
                  lambda found: f"{found[1]}\n{TABLES[found[2]](reports)}\n{found[3]}", page,
                  flags=re.DOTALL)


def main(words: list[str]) -> int:
    is_check = "--check" in words
    programs = [word for word in words if word != "--check"]
    sheaf = Path(programs[0] if programs else ROOT / "build" / "sheaf").resolve()
    if len(programs) > 1 or not sheaf.is_file():
        print(__doc__, file=sys.stderr)
        return 2
    old = {name: (ROOT / name).read_text(encoding="utf-8") for name in ("REPORT.md", "README.md")}
    with tempfile.TemporaryDirectory() as scratch:
        reports = Reports(sheaf, Path(scratch), draws=not is_check)
        new = {name: with_tables(page, reports) for name, page in old.items()}
        if is_check:
            for name in old:
                if new[name] != old[name]:
                    print(f"{name} is out of date; run scripts/report.py", file=sys.stderr)
            return int(new != old)
        (RESULTS / "plots").mkdir(exist_ok=True)
        for name, sweeps in PLOTS.items():
            shutil.copy(reports.folder(*sweeps) / "plots" / name, RESULTS / "plots")
    for name, page in new.items():
        (ROOT / name).write_text(page, encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
