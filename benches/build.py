"""The tables on build cost in docs/performance.md."""

import csv
import json
import statistics
import subprocess
import sys
from pathlib import Path

from harness import Bench, Run, first_design, main, ringwright, row, table

Input = list[object]
STREETS = {"sites": "streets", "helsinki": "helsinki-streets", "buildings": "streets"}
SECONDS = {"sites": 3, "helsinki": 10, "buildings": 20}
LIMITS: dict[str, list[object]] = {"sites": [5, 0, "none"], "helsinki": [5, "none"], "buildings": [5]}


def book(bench: Bench, text: str) -> Path:
    path = bench.fresh() / "prices.toml"
    path.write_text(text)
    return path


def trench_only(bench: Bench) -> Path:
    """Under this book the cost is the metres of trench in streets."""
    return book(bench, "version = 1\n[trench]\ndefault = 1\ndrop = 0\n")


def real(bench: Bench, name: str) -> Input:
    return [bench.data(f"geo/{name}.csv"), "--streets", bench.data(f"geo/{STREETS[name]}.geojson")]


def solve(bench: Bench, problem: Input, seconds: float, seed: int = 1, command: str = "design") -> Run:
    return ringwright(command, *problem, "--time", seconds, "--seed", seed, "--threads", 2, "--out", bench.fresh())


def judge(bench: Bench, name: str, design: Path, prices: Path) -> dict[str, int]:
    sites, _, streets = real(bench, name)
    command = [sys.executable, bench.shared / "tools/check_build.py", sites, streets, design, prices]
    verdict: dict[str, int] = json.loads(subprocess.check_output(list(map(str, command))))
    return verdict


def trench(bench: Bench) -> None:
    table("Input", "Limit", "Time", "Median", "Worst", "Memory")
    for name, limits in LIMITS.items():
        for limit in limits:
            problem = [*real(bench, name), "--prices", trench_only(bench), "--max-outage", limit]
            runs = [solve(bench, problem, SECONDS[name], seed) for seed in bench.seeds[:5]]
            costs, memory = [run.result["total"] for run in runs], max(run.megabytes for run in runs)
            row(
                name,
                limit,
                f"{SECONDS[name]} s",
                f"{statistics.median(costs):,}",
                f"{max(costs):,}",
                f"{memory:.0f} MB",
            )
    wait = first_design(bench, *real(bench, "buildings"), "--prices", trench_only(bench))
    print(f"\nThe first design of buildings.csv is saved after {wait:.2f} s.")


def least_cable(bench: Bench) -> None:
    """What the other objective's design digs and risks, by the independent judge."""
    run = solve(bench, real(bench, "helsinki"), SECONDS["helsinki"])
    verdict = judge(bench, "helsinki", run.result["instances"][0]["geojson"], trench_only(bench))
    metres, towers = verdict["trench_cost"], verdict["worst_avoidable_cut"]
    print(f"\nFor least cable, helsinki.csv digs {metres:,} m, and its worst avoidable cut loses {towers} towers.")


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


def bounds(bench: Bench) -> None:
    table("Input", "Limit", "Design", "Certified bound", "Gap")
    for name in ("sites", "helsinki"):
        for limit in ("none", 5):
            problem = [*real(bench, name), "--prices", trench_only(bench), "--max-outage", limit]
            result = solve(bench, problem, 30, command="prove").result
            result = result.get("instances", [result])[0]
            row(name, limit, f"{result['cost']:,}", f"{result['lower_bound']:,}", f"{result['gap']:.2%}")


if __name__ == "__main__":
    main(trench, least_cable, steiner, scale, bounds, long)
