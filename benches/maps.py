"""The tables on maps and large planes in docs/performance.md."""

import random
from pathlib import Path

from harness import Bench, Run, first_design, main, ringwright, row, table

Input = list[object]


def liechtenstein(bench: Bench, sites: str, streets: str = "streets.geojson") -> Input:
    return [bench.data(f"geo/{sites}.csv"), "--streets", bench.data(f"geo/{streets}"), "--objective", "cable"]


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


def scattered(bench: Bench, sites: int, depots: int, capacity: int | None) -> Path:
    """Uniform points with demands of 1 to 9 as VRPLIB, or without a capacity as TSPLIB."""
    rng, path = random.Random(sites), bench.fresh() / ("plane.vrp" if capacity else "plane.tsp")
    numbers = range(1, sites + 1)
    lines = [f"TYPE : {'CVRP' if capacity else 'TSP'}", f"DIMENSION : {sites}", "EDGE_WEIGHT_TYPE : EUC_2D"]
    lines += [f"CAPACITY : {capacity}"] if capacity else []
    lines += ["NODE_COORD_SECTION", *(f"{n} {rng.randrange(10**6)} {rng.randrange(10**6)}" for n in numbers)]
    if capacity:
        lines += ["DEMAND_SECTION", *(f"{n} {rng.randint(1, 9) if n > depots else 0}" for n in numbers)]
        lines += ["DEPOT_SECTION", *map(str, numbers[:depots]), "-1"]
    path.write_text("\n".join([*lines, "EOF", ""]))
    return path


def planes(bench: Bench) -> None:
    table("Input", "First design", "Cost after 5 s", "After 30 s", "Memory")
    depots = scattered(bench, 30_000, 20, 150)
    problems: dict[str, Input] = {
        "30,000 sites, 20 depots": [depots],
        "The same with chains": [depots, "--max-chain", 25],
        "The same with 3 loops a depot": [depots, "--max-chain", 25, "--loops-per-hub", 3],
        "One tour of 30,000 sites": [scattered(bench, 30_000, 1, None)],
        "1,000,000 sites, 500 depots": [scattered(bench, 1_000_000, 500, 150)],
    }
    for name, problem in problems.items():
        wait, short, long = first_design(bench, *problem), design(bench, problem, 5), design(bench, problem, 30)
        row(
            name, f"{wait:.2f} s", f"{short.result['total']:,}", f"{long.result['total']:,}", f"{long.megabytes:.0f} MB"
        )


def merged(bench: Bench) -> None:
    table("Input", "Four runs of 5 s", "Merged, before any search")
    problem, folders = liechtenstein(bench, "buildings"), [bench.fresh() for _ in range(4)]
    runs = [
        ringwright("design", *problem, "--time", 5, "--seed", seed, "--out", out) for seed, out in enumerate(folders)
    ]
    starts = [word for folder in folders for word in ("--start", folder)]
    child = ringwright("design", *problem, *starts, "--iterations", 1, "--out", bench.fresh())
    row("buildings.csv", ", ".join(f"{run.result['total']:,}" for run in runs), f"{child.result['total']:,}")


if __name__ == "__main__":
    main(start, buildings, national, planes, merged)
