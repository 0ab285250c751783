"""The tables on build cost in docs/performance.md."""

import csv
import json
import statistics
import subprocess
import sys
from pathlib import Path

from harness import BINARY, Bench, Run, first_design, main, ringwright, row, table

Input = list[object]
STREETS = {"sites": "streets", "helsinki": "helsinki-streets", "buildings": "streets"}
SECONDS = {"sites": 3, "helsinki": 10, "buildings": 20}
TERMS: dict[str, list[str]] = {
    "sites": ["5", "5 --survive-hub-loss", "5 --same-hub", "0"],
    "helsinki": ["5", "5 --survive-hub-loss", "5 --same-hub"],
    "buildings": ["5"],
}


def trench_only(bench: Bench) -> Path:
    """Under this book the cost is the metres of trench, with drops."""
    return bench.data("prices/metres.toml")


def real(bench: Bench, name: str) -> Input:
    return [bench.data(f"geo/{name}.csv"), "--streets", bench.data(f"geo/{STREETS[name]}.geojson")]


def solve(bench: Bench, problem: Input, seconds: float, seed: int = 1, command: str = "design") -> Run:
    return ringwright(command, *problem, "--time", seconds, "--seed", seed, "--threads", 2, "--out", bench.fresh())


def judge(bench: Bench, name: str, design: Path, limit: str) -> dict[str, int]:
    """What both independent judges say. They fail on a design that breaks a rule."""
    sites, _, streets = real(bench, name)
    verdict: dict[str, int] = {}
    for tool, more in (("check_build.py", []), ("check_digs.py", [limit])):
        command = [sys.executable, bench.shared / "tools" / tool, sites, streets, design, *more, trench_only(bench)]
        verdict |= json.loads(subprocess.check_output(list(map(str, command))))
    return verdict


def trench(bench: Bench) -> None:
    table("Input", "Limit", "Time", "Median", "Worst", "Bound", "Worst dig", "Memory")
    for name, all_terms in TERMS.items():
        for terms in all_terms:
            seconds = 10 if terms == "0" else SECONDS[name]
            problem = [*real(bench, name), "--prices", trench_only(bench), "--max-outage", *terms.split()]
            # The judges know only the lines as they are drawn, and no link between ends that nearly meet.
            problem += ["--snap", 0]
            runs = [solve(bench, problem, seconds, seed) for seed in bench.seeds[:5]]
            costs, memory = [run.result["total"] for run in runs], max(run.megabytes for run in runs)
            bound = max(run.result["instances"][0]["lower_bound"] or 0 for run in runs)
            verdict = judge(bench, name, runs[0].result["instances"][0]["geojson"], terms.split()[0])
            figures = [
                f"{statistics.median(costs):,}",
                f"{max(costs):,}",
                f"{bound:,}",
                verdict["worst_dig"],
                f"{memory:.0f} MB",
            ]
            row(name, terms, f"{seconds} s", *figures)
    wait = first_design(bench, *real(bench, "buildings"), "--prices", trench_only(bench))
    print(f"\nThe first design of buildings.csv is saved after {wait:.2f} s.")


def typical(bench: Bench, name: str) -> Input:
    return [*real(bench, name), "--prices", bench.data("prices/typical.toml"), "--max-outage", 5]


def priced(bench: Bench) -> None:
    table("Input", "Time", "Median", "Worst", "Stated gap", "Memory")
    for name, seconds in [("sites", 1), ("sites", 10), ("helsinki", 1), ("helsinki", 10), ("buildings", 10)]:
        runs = [solve(bench, typical(bench, name), seconds, seed) for seed in bench.seeds[:5]]
        costs = [run.result["total"] for run in runs]
        gap = statistics.median(run.result["instances"][0]["gap"] or 1 for run in runs)
        memory = f"{max(run.megabytes for run in runs):.0f} MB"
        row(name, f"{seconds} s", f"{statistics.median(costs):,}", f"{max(costs):,}", f"{gap:.1%}", memory)


def merge(bench: Bench) -> None:
    """Four runs on one thread each stand for four machines."""
    table("Seeds", "The best of four runs", "That one continued", "All four merged")
    problem = typical(bench, "helsinki")
    for first in range(1, 13, 4):
        folder, seeds = bench.fresh(), range(first, first + 4)
        words = [BINARY, "design", *problem, "--time", 2, "--threads", 1, "--seed", "{}", "--out", folder / "{}"]
        subprocess.run(list(map(str, ["parallel", *words, ":::", *seeds])), check=True, capture_output=True)
        costs = {folder / str(seed): ringwright("check", folder / str(seed)).result["cost"] for seed in seeds}
        best = min(costs, key=costs.__getitem__)
        starts = [[word for run in runs for word in ("--start", run)] for runs in ([best], list(costs))]
        row(
            f"{first} to {first + 3}",
            f"{costs[best]:,}",
            *(f"{solve(bench, problem + own, 1).result['total']:,}" for own in starts),
        )


def long(bench: Bench) -> None:
    run = solve(bench, [*real(bench, "buildings"), "--prices", trench_only(bench)], 600)
    print(f"\nTen minutes on buildings.csv end at {run.result['total']:,}.")


def steiner(bench: Bench) -> None:
    table("Graph", "Median above the optimum", "Worst", "Memory")
    for known in csv.DictReader(bench.data("steiner/best.csv").read_text().splitlines()):
        name, optimum = known["instance"], known["optimum"]
        graph = bench.data(f"steiner/{name}.gr")
        runs = [solve(bench, [graph, "--max-outage", "none"], 10, seed) for seed in bench.seeds[:5]]
        excess = [run.result["total"] / int(optimum) - 1 for run in runs]
        row(
            name,
            f"{statistics.median(excess):.3%}",
            f"{max(excess):.3%}",
            f"{max(run.megabytes for run in runs):.0f} MB",
        )


def scale(bench: Bench) -> None:
    table("Towers", "First design", "Time", "Cost for each tower", "Memory")
    for towers in (5_000, 50_000):
        sites, streets = bench.fresh() / "town.csv", bench.fresh() / "streets.geojson"
        ringwright("generate", "--towers", towers, "--out", sites, "--streets", streets)
        problem = [sites, "--streets", streets, "--prices", trench_only(bench)]
        wait, run = first_design(bench, *problem), solve(bench, problem, towers * 60 / 50_000)
        cost = f"{run.result['total'] / towers:.1f}"
        row(f"{towers:,}", f"{wait:.1f} s", f"{run.seconds:.1f} s", cost, f"{run.megabytes:.0f} MB")


if __name__ == "__main__":
    main(priced, merge, trench, steiner, scale, long)
