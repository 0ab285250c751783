"""The tables of docs/traffic.md."""

import csv
import subprocess
from pathlib import Path
from statistics import median

from harness import ROOT, Bench, Run, main, ringwright, row, table

# MetaOpt's gaps for pinning with 2 paths, in percent of all capacity, by threshold in percent.
THRESHOLDS = [2.5, 5, 10, 15]
METAOPT = {
    "swan": [4.27, 8.54, 17.08, 25.63],
    "b4-teavar": [11.32, 22.76, 33.95, 38.29],
    "abilene": [10.96, 21.92, 40.00, 46.73],
}


def attack(bench: Bench, path: Path, seconds: float, seed: int, *flags: object) -> Run:
    effort = ["--time", seconds, "--seed", seed, "--threads", 2]
    return ringwright("traffic", "attack", path, *effort, "--out", bench.fresh() / "result.json", *flags)


def percent(run: Run, key: str = "gap") -> float:
    return float(100 * run.result[key] / run.result["total_capacity"])


def challenges(bench: Bench) -> None:
    table("Instance", "Optimum", "Seeds that reach it in 1 s", "Median", "Slowest", "Proven in")
    with bench.data("traffic/best.csv").open() as file:
        for line in csv.DictReader(file):
            path, best = bench.data(f"traffic/{line['instance']}.json"), float(line["gap"])
            runs = [attack(bench, path, 1, seed, "--target", best) for seed in bench.seeds]
            reached = sum(run.result["gap"] >= best - 1e-6 for run in runs)
            seconds = [run.seconds for run in runs]
            proof = attack(bench, path, 60, 0, "--prove")
            proven = f"{proof.seconds:.1f} s" if proof.result["proven"] else "not in 60 s"
            times = f"{median(seconds):.3f} s", f"{max(seconds):.3f} s"
            row(line["instance"], best, f"{reached} of {len(runs)}", *times, proven)


def metaopt(bench: Bench) -> None:
    table("Pinning, 2 paths, 3 s: ours (MetaOpt's)", *(f"{threshold}%" for threshold in THRESHOLDS))
    for name, figures in METAOPT.items():
        path, own = bench.data(f"topologies/{name}.json"), bench.data(f"topologies/{name}-paths.json")
        flags = ["--paths", 2, *(["--paths-file", own] if own.exists() else [])]
        runs = [attack(bench, path, 3, 0, *flags, "--threshold", f"{threshold}%") for threshold in THRESHOLDS]
        row(name, *(f"{percent(run):.2f} ({figure:.2f})" for run, figure in zip(runs, figures, strict=True)))


def baseline(path: Path, heuristic: str, method: str, seconds: float) -> str:
    command = ["cargo", "bench", "--quiet", "--bench", "traffic_baselines", "--", path, heuristic, method, seconds]
    share = subprocess.run(list(map(str, command)), cwd=ROOT, check=True, capture_output=True).stdout
    return f"{float(share):.1%}"


def compare(bench: Bench, names: list[str], seconds: float) -> None:
    table("Topology", "Heuristic", "Time", "Gap", "On fresh splits", "Memory", "Random search", "Plain annealing")
    for name in names:
        for heuristic in ["pinning", "pop"]:
            path = bench.data(f"topologies/{name}.json")
            run = attack(bench, path, seconds, 0, "--heuristic", heuristic, "--max-demand", "50%")
            fresh = f"{percent(run, 'fresh_splits_gap'):.1f}%" if heuristic == "pop" else ""
            others = [baseline(path, heuristic, method, seconds) for method in ["random", "annealing"]]
            row(name, heuristic, f"{seconds} s", f"{percent(run):.1f}%", fresh, f"{run.megabytes:.0f} MB", *others)


def large(bench: Bench) -> None:
    compare(bench, ["Uninet2010", "Cogentco"], 10)
    compare(bench, ["Kdl"], 30)


def marathon(bench: Bench) -> None:
    compare(bench, ["Uninet2010", "Cogentco", "Kdl"], 600)


if __name__ == "__main__":
    main(challenges, metaopt, large, marathon)
