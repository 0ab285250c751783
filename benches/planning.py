"""The tables on revisions, budgets, new hubs and the rollout in docs/performance.md."""

import csv
import itertools
import json
import math
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from build import Input, real
from harness import Bench, Run, main, ringwright, row, table
from subtree import cheapest_subtrees

Sites = list[dict[str, str]]
SHARES = (0.3, 0.6, 0.9)
FULL_COSTS = {"sites": 3_177_000, "helsinki": 1_790_000}


def design(bench: Bench, problem: Input, seconds: float, *more: object, book: str = "typical", threads: int = 2) -> Run:
    terms = ["--prices", bench.data(f"prices/{book}.toml"), "--time", seconds, "--threads", threads]
    run = ringwright("design", *problem, *terms, *more, "--out", bench.fresh())
    return Run(run.result["instances"][0], run.seconds, run.megabytes)


def read(path: object) -> Sites:
    return list(csv.DictReader(Path(str(path)).read_text().splitlines()))


def with_sites(bench: Bench, problem: Input, sites: Sites) -> Input:
    path = bench.fresh() / Path(str(problem[0])).name
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for site in sites for key in site)))
        writer.writeheader()
        writer.writerows(sites)
    return [path, *problem[1:]]


def generated(bench: Bench, towers: int, hubs: int, seed: int) -> Input:
    sites, streets = (bench.fresh() / name for name in ("city.csv", "streets.geojson"))
    ringwright("generate", "--towers", towers, "--hubs", hubs, "--seed", seed, "--out", sites, "--streets", streets)
    return [sites, "--streets", streets]


def revisions(bench: Bench) -> None:
    """Of 105 towers a first design has 100. Then three go, and the other five come."""
    table("Map", "Seed", "Others that move", "Above a fresh design of 2 s")
    for name, seed in itertools.product(("helsinki", "generated"), bench.seeds[:5]):
        problem = generated(bench, 105, 2, seed) if name == "generated" else real(bench, name)
        sites = read(problem[0])
        hubs = [site for site in sites if site["type"] == "hub"]
        towers = random.Random(seed).sample([site for site in sites if site["type"] != "hub"], 105)
        first = design(bench, with_sites(bench, problem, hubs + towers[:100]), 3).result
        changed = with_sites(bench, problem, hubs + towers[3:])
        revised, fresh = (
            design(bench, changed, 2, "--revise", first["geojson"]).result,
            design(bench, changed, 2).result,
        )
        row(name, seed, len(revised["revision"]["moved"]), f"{revised['cost'] / fresh['cost'] - 1:.1%}")


def one_more(bench: Bench) -> None:
    table("Site", "Wall time", "Other trench", "Of all the trench", "Memory")
    problem = real(bench, "buildings")
    first, sites = design(bench, problem, 10).result, read(problem[0])
    for seed in bench.seeds[:3]:
        near = random.Random(seed).choice(sites)
        new = {"id": "new", "type": "tower", "lon": str(float(near["lon"]) + 0.001), "lat": near["lat"]}
        run = design(bench, with_sites(bench, problem, [*sites, new]), 3, "--revise", first["geojson"])
        metres = run.result["revision"]["new_trench_metres"]
        share = metres / first["quantities"]["trench_metres"]
        row(seed, f"{run.seconds:.2f} s", f"{metres:.0f} m", f"{share:.3%}", f"{run.megabytes:.0f} MB")


def served(result: dict[str, Any]) -> str:
    return f"{result['value_served']:.0f} for {result['cost']:,}"


def subtrees(bench: Bench) -> None:
    """Cable is free, so that the best subtree is exact."""
    table("Map", "Budget", "Towers served in 5 s", "The best subtree")
    for name in ("sites", "helsinki"):
        problem = [*real(bench, name), "--max-outage", "none"]
        full = design(bench, problem, 5, book="metres").result
        costs = cheapest_subtrees(json.loads(Path(full["geojson"]).read_text())["features"], full["cost"])
        for share in SHARES:
            budget = math.floor(share * full["cost"])
            ours = design(bench, problem, 5, "--budget", budget, book="metres").result
            most = max(count for count, cost in enumerate(costs) if cost <= budget)
            row(name, f"{share:.0%}", served(ours), f"{most} for {costs[most]:,.0f}")


def budget_of(name: str, share: float) -> int:
    return int(round(share * FULL_COSTS[name], -3))


def budgets(bench: Bench) -> None:
    table("Map", "Budget", "Towers served in 5 s")
    for name, share in itertools.product(FULL_COSTS, SHARES):
        terms = ["--budget", budget_of(name, share), "--seed"]
        runs = [design(bench, real(bench, name), 5, *terms, seed) for seed in bench.seeds[:3]]
        row(name, f"{share:.0%}", "; ".join(served(run.result) for run in runs))


def long_budgets(bench: Bench) -> None:
    """The two maps run side by side, with one thread each."""

    def long_run(name: str, share: float) -> str:
        return served(design(bench, real(bench, name), 600, "--budget", budget_of(name, share), threads=1).result)

    table("Budget", *FULL_COSTS)
    with ThreadPoolExecutor(2) as cores:
        for share in SHARES:
            row(f"{share:.0%}", *cores.map(long_run, FULL_COSTS, itertools.repeat(share)))


def two_of_eight(bench: Bench, has_trunk: str) -> None:
    """Two hubs exist, and eight more may be opened."""
    problem = generated(bench, 200, 10, 1)
    sites = read(problem[0])
    candidates = [site for site in sites if site["type"] == "hub"][2:]
    others = [site for site in sites if site not in candidates]

    def among(offered: tuple[dict[str, str], ...], seed: int) -> dict[str, Any]:
        priced = [site | {"opening": "20000", "has_trunk": has_trunk} for site in offered]
        terms = ["--hub-cost-column", "opening", "--max-new-hubs", 2, "--max-loop", 10, "--seed", seed]
        return design(bench, with_sites(bench, problem, others + priced), 10, *terms).result

    table("Offered", "Cost", "Opened")
    pairs = [among(pair, 1) for pair in itertools.combinations(candidates, 2)]
    results = {"The best of 28 pairs": min(pairs, key=lambda result: result["cost"])}
    results |= {f"All eight, seed {seed}": among(tuple(candidates), seed) for seed in bench.seeds[:3]}
    for name, result in results.items():
        row(name, f"{result['cost']:,}", ", ".join(result["hubs_opened"]))


def hubs(bench: Bench) -> None:
    two_of_eight(bench, has_trunk="no")


def hubs_with_trunks(bench: Bench) -> None:
    two_of_eight(bench, has_trunk="yes")


def rollout(bench: Bench) -> None:
    run = design(bench, real(bench, "buildings"), 50, "--rollout", 10)
    print(f"\n{len(run.result['rollout'])} phases of buildings.csv: {run.seconds:.1f} s, {run.megabytes:.0f} MB.")


if __name__ == "__main__":
    main(revisions, one_more, subtrees, budgets, hubs, hubs_with_trunks, rollout, long_budgets)
