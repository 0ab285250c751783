"""The tables on maps in docs/performance.md."""

from pathlib import Path

from harness import Bench, Run, first_design, main, ringwright, row, table

Input = list[object]


def liechtenstein(bench: Bench, sites: str, streets: str = "streets.geojson") -> Input:
    return [bench.data(f"geo/{sites}.csv"), "--streets", bench.data(f"geo/{streets}")]


def generated(bench: Bench, towers: int) -> Input:
    path: Path = bench.fresh() / "generated.csv"
    ringwright("generate", "--towers", towers, "--out", path)
    return [path]


def design(bench: Bench, problem: Input, seconds: float, seed: int = 1) -> Run:
    return ringwright("design", *problem, "--time", seconds, "--seed", seed, "--threads", 2, "--out", bench.fresh())


def start(bench: Bench) -> None:
    table("Input", "First design", "Cost after 3 s", "Wall time", "Memory")
    for name, problem in {
        "sites.csv on GeoJSON": liechtenstein(bench, "sites"),
        "sites.csv on PBF": liechtenstein(bench, "sites", "liechtenstein.osm.pbf"),
        "buildings.csv on GeoJSON": liechtenstein(bench, "buildings"),
        "5,000 generated towers": generated(bench, 5_000),
        "50,000 generated towers": generated(bench, 50_000),
    }.items():
        wait, run = max(first_design(bench, *problem) for _ in range(3)), design(bench, problem, 3)
        row(name, f"{wait:.2f} s", f"{run.result['total']:,}", f"{run.seconds:.2f} s", f"{run.megabytes:.0f} MB")


def converge(bench: Bench, name: str, problem: Input, short: float, long: float, seeds: range) -> None:
    table("Input", "Short runs", "Long run", "Short above long", "Memory")
    costs, last = [design(bench, problem, short, seed).result["total"] for seed in seeds], design(bench, problem, long)
    best = last.result["total"]
    excess = ", ".join(f"{cost / best - 1:.2%}" for cost in costs)
    short_runs = f"{short} s: " + ", ".join(f"{cost:,}" for cost in costs)
    row(name, short_runs, f"{long} s: {best:,}", excess, f"{last.megabytes:.0f} MB")


def buildings(bench: Bench) -> None:
    converge(bench, "buildings.csv", liechtenstein(bench, "buildings"), 10, 600, bench.seeds[:5])


def national(bench: Bench) -> None:
    converge(bench, "50,000 generated towers", generated(bench, 50_000), 120, 1200, bench.seeds[:1])


if __name__ == "__main__":
    main(start, buildings, national)
