"""The tables of docs/performance.md."""

import csv
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean, median

from harness import Bench, Run, first_design, main, ringwright, row, table

CITIES = ["grenoble", "nice", "paris"]
# One-thread contestants run in pairs, one on each core, so that both meet the same noise.
PAIR = 2


def design(bench: Bench, inputs: list[Path], seconds: float, seed: int, *flags: object, threads: int = 2) -> Run:
    effort = ["--time", seconds, "--seed", seed, "--threads", threads]
    return ringwright("design", *inputs, *effort, "--out", bench.fresh(), *flags)


def alone(bench: Bench, path: Path, seconds: float, seed: int) -> int:
    return int(design(bench, [path], seconds, seed, threads=1).result["total"])


def summarise(work: str, runs: list[Run]) -> None:
    costs = [run.result["total"] for run in runs]
    memory = max(run.megabytes for run in runs)
    row(work, len(runs), f"{min(costs):,}", f"{mean(costs):,.0f}", f"{max(costs):,}", f"{memory:.0f} MB")


def best_known(bench: Bench) -> dict[str, int]:
    with bench.data("routing/best.csv").open() as file:
        return {line["instance"]: int(line["best"]) for line in csv.DictReader(file)}


def cities(bench: Bench) -> None:
    table("Work", "Seeds", "Best", "Mean", "Worst", "Memory")
    for names, seconds in [*((CITIES, seconds) for seconds in (0.1, 0.15, 1, 3)), (["grenoble"], 0.1), (["nice"], 1)]:
        inputs = [bench.data(f"kiro/{name}") for name in names]
        work = f"{'All three' if len(names) > 1 else names[0].title()}, {seconds} s"
        summarise(work, [design(bench, inputs, seconds, seed) for seed in bench.seeds])


def paris(bench: Bench) -> None:
    table("Work", "Seeds", "Best", "Mean", "Worst", "Memory")
    city = [bench.data("kiro/paris")]
    for seconds in (4, 50):
        summarise(f"Paris, {seconds} s", [design(bench, city, seconds, seed) for seed in bench.seeds])


def marathon(bench: Bench) -> None:
    table("Work", "Seeds", "Best", "Mean", "Worst", "Memory")
    summarise("Paris, 10 min", [design(bench, [bench.data("kiro/paris")], 600, seed) for seed in bench.seeds[:3]])


def first(bench: Bench) -> None:
    waits = [first_design(bench, bench.data("kiro/paris")) for _ in bench.seeds]
    print(f"\nFirst design of Paris on disk: median {median(waits):.3f} s, worst {max(waits):.3f} s")


def baseline(bench: Bench) -> None:
    program = bench.scratch / "baseline"
    subprocess.run(["rustc", "-O", "--edition=2021", bench.shared / "tools/baseline.rs", "-o", program], check=True)

    def theirs(city: Path, seed: int) -> int:
        out = bench.fresh() / "design.txt"
        subprocess.run([program, city, "20", str(seed), out], check=True, capture_output=True)
        return int(ringwright("check", city, out).result["cost"])

    inputs = {"Paris": bench.data("kiro/paris")}
    for towers in [300, 600, 1000]:
        inputs[f"Generated, {towers} towers"] = city = bench.fresh()
        ringwright("generate", "--towers", towers, "--seed", towers, "--out", city)
    table("City, one thread", "Seeds", "Ringwright, 2 s", "Baseline, 20 s")
    with ThreadPoolExecutor(PAIR) as pool:
        for name, city in inputs.items():
            sides = pool.map(partial(alone, bench, city, 2), bench.seeds), pool.map(partial(theirs, city), bench.seeds)
            row(name, len(bench.seeds), *(f"{mean(costs):,.0f}" for costs in sides))


def tours(bench: Bench) -> None:
    table("ATSP, up to 10 s", "Optimum", "Seeds that reach it", "Slowest")
    for name, best in best_known(bench).items():
        if (path := bench.data(f"routing/{name}.atsp")).exists():
            runs = [design(bench, [path], 10, seed, "--target", best) for seed in bench.seeds]
            reached = sum(run.result["total"] == best for run in runs)
            row(name, f"{best:,}", f"{reached} of {len(runs)}", f"{max(run.seconds for run in runs):.2f} s")


def threads(bench: Bench) -> None:
    table("Paris", "Seeds", "Best", "Mean", "Worst", "Memory")
    settings = [(1, 2.0), (2, 1.2), (2, 1.0)]
    city = [bench.data("kiro/paris")]
    # The differences are small beside the spread between seeds, so this takes twice as many.
    seeds = range(2 * len(bench.seeds))
    runs = [[design(bench, city, seconds, seed, threads=count) for count, seconds in settings] for seed in seeds]
    for (count, seconds), side in zip(settings, zip(*runs, strict=True), strict=True):
        summarise(f"Threads: {count}, {seconds} s", list(side))


if __name__ == "__main__":
    main(cities, first, threads, tours, baseline, paris, marathon)
