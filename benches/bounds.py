"""The tables of docs/bounds.md."""

import csv
from pathlib import Path

from harness import Bench, main, ringwright, row, table

RECORD = Path(__file__).parent.parent / "records" / "paris.txt"


def prove(bench: Bench, name: str, city: Path, seconds: float, *rules: object, start: Path | None = None) -> None:
    out = bench.fresh()
    starts = ["--start", start] if start else []
    run = ringwright("prove", city, "--time", seconds, "--threads", 2, "--out", out, *starts, *rules)
    check = ringwright("check", city, run.result["design"], "--certificate", run.result["certificate"], *rules)
    cost, bound = run.result["cost"], check.result["lower_bound"]
    gap = "optimal" if check.result["optimal"] else f"{check.result['gap']:.2%}"
    row(
        name,
        f"{cost:,}",
        f"{bound:,}",
        gap,
        f"{run.seconds:.2f} s",
        f"{check.seconds:.2f} s",
        f"{run.megabytes:.0f} MB",
    )


def begin() -> None:
    table("City", "Design", "Bound", "Gap", "Time", "Check", "Memory")


def cities(bench: Bench) -> None:
    begin()
    prove(bench, "Grenoble", bench.data("kiro/grenoble"), 30)
    prove(bench, "Grenoble, 2018 rules", bench.data("kiro/grenoble"), 30, "--rules", 2018)
    prove(bench, "Nice", bench.data("kiro/nice"), 30)
    for towers in [25, 35, 45]:
        ringwright("generate", "--towers", towers, "--hubs", 2, "--seed", towers, "--out", city := bench.fresh())
        prove(bench, f"Generated, {towers} towers", city, 30)
    prove(bench, "Paris", bench.data("kiro/paris"), 40, start=RECORD)


def marathon(bench: Bench) -> None:
    begin()
    prove(bench, "Paris", bench.data("kiro/paris"), 600, start=RECORD)


def demands(bench: Bench) -> None:
    begin()
    for name in ["X-n200-k36", "X-n303-k21", "Flanders1"]:
        prove(bench, name, bench.data(f"demands/{name}.vrp"), 20)


def build(bench: Bench) -> None:
    table("Map", "Run", "Design", "Bound", "Gap", "Memory")
    for sites, streets in [("sites", "streets"), ("helsinki", "helsinki-streets"), ("buildings", "streets")]:
        problem = [bench.data(f"geo/{sites}.csv"), "--streets", bench.data(f"geo/{streets}.geojson")]
        terms = ["--prices", bench.data("prices/typical.toml"), "--max-outage", 5, "--threads", 2]
        for command, seconds in [("design", 10), ("prove", 30)]:
            run = ringwright(command, *problem, *terms, "--time", seconds, "--out", bench.fresh())
            result = run.result.get("instances", [run.result])[0]
            figures = f"{result['cost']:,}", f"{result['lower_bound']:,}", f"{result['gap']:.1%}"
            row(f"`{sites}.csv`", f"`{command}`, {seconds} s", *figures, f"{run.megabytes:.0f} MB")


def prizes(bench: Bench) -> None:
    table("Graph", "Published optimum", "Design", "Gap", "Time")
    for best in csv.DictReader(bench.data("prizes/best.csv").read_text().splitlines()):
        graph = bench.data(f"prizes/{best['name']}.stp")
        run = ringwright("prove", graph, "--time", 2, "--threads", 2, "--out", bench.fresh())
        gap = "optimal" if run.result["optimal"] else f"{run.result['gap']:.4%}"
        row(best["name"], best["optimum"], run.result["unscaled_cost_with_value_lost"], gap, f"{run.seconds:.2f} s")


if __name__ == "__main__":
    main(cities, marathon, demands, build, prizes)
