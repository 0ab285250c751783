"""Attacks within limits, and on bin packing and packet scheduling."""

import itertools
import json
import os
import random
import shlex
import subprocess
import sys
from pathlib import Path

from harness import ROOT, Bench, Run, main, ringwright, row, table
from traffic import METAOPT, attack, cuts

# The baselines get this share of their time, for a quick look.
PATIENCE = float(os.environ.get("PATIENCE", "1"))


def other(bench: Bench, seconds: float, seed: int, flags: str) -> Run:
    effort = ["--time", seconds, "--seed", seed, "--threads", 2, "--out", bench.fresh() / "result.json"]
    return ringwright("attack", *flags.split(), *effort)


def baseline(*arguments: object) -> str:
    command = ["cargo", "bench", "--quiet", "--bench", "traffic_limits", "--", *arguments]
    return subprocess.run(list(map(str, command)), cwd=ROOT, check=True, capture_output=True, text=True).stdout


def largest_first(bench: Bench) -> list[str]:
    return [sys.executable, str(bench.shared / "tools/largest_first.py")]


def gravity(bench: Bench, path: Path) -> Path:
    """Each node sends and receives in proportion to a random weight, and all traffic is 40% of all capacity."""
    topology, rng, out = json.loads(path.read_text()), random.Random(1), bench.fresh() / "gravity.csv"
    weights = {node["id"]: 0.3 + rng.expovariate(1) for node in topology["nodes"]}
    demands = {(a, b): weights[a] * weights[b] for a, b in itertools.permutations(weights, 2)}
    capacity = sum(link["capacity"] for link in topology["links"]) * (1 if topology.get("directed") else 2)
    factor = 0.4 * capacity / sum(demands.values())
    out.write_text("source,target,demand\n" + "".join(f"{a},{b},{d * factor:.6g}\n" for (a, b), d in demands.items()))
    return out


def near(bench: Bench) -> None:
    table("`largest_first.py` within 20%", "Least in 10 s", "Most", f"Hill climb in {60 * PATIENCE:g} s")
    for name in METAOPT:
        path = bench.data(f"topologies/{name}.json")
        matrix = gravity(bench, path)
        flags = ["--measured", matrix, "--within", "20%", "--heuristic-command", shlex.join(largest_first(bench))]
        gaps = [attack(bench, path, 10, seed, *flags).result["gap"] for seed in bench.seeds]
        climbed = float(baseline("climb", 60 * PATIENCE, path, matrix, *largest_first(bench)))
        row(name, *(f"{gap:,.0f}" for gap in [min(gaps), max(gaps), climbed]))


def program(bench: Bench) -> None:
    table("`largest_first.py` on B4, demands up to 5,000, 10 s", "Least", "Seeds that reach 115,000")
    flags = ["--paths", 2, "--paths-file", bench.data("topologies/b4-teavar-paths.json"), "--max-demand", 5000]
    flags += ["--heuristic-command", shlex.join(largest_first(bench)), "--target", 114_999.5]
    path = bench.data("topologies/b4-teavar.json")
    gaps = [round(attack(bench, path, 10, seed, *flags).result["gap"]) for seed in bench.seeds]
    row("2 paths", f"{min(gaps):,}", f"{sum(gap >= 115_000 for gap in gaps)} of {len(gaps)}")


def failures(bench: Bench) -> None:
    table("POP", "`--failures 1` in 5 s, least of the seeds", f"Each cut in turn, {2 * PATIENCE:g} s each")
    for name in METAOPT:
        path, flags = bench.data(f"topologies/{name}.json"), ["--heuristic", "pop"]
        ours = min(attack(bench, path, 5, seed, *flags, "--failures", 1).result["gap"] for seed in bench.seeds)
        each = max(attack(bench, cut, 2 * PATIENCE, 0, *flags).result["gap"] for cut in cuts(bench, path))
        row(name, f"{ours:,.0f}", f"{each:,.0f}")


def reached(runs: list[Run], gap: float) -> tuple[str, str]:
    count = sum(run.result["gap"] >= gap for run in runs)
    return f"{count} of {len(runs)}", f"{max(run.seconds for run in runs):.2f} s"


def packing(bench: Bench) -> None:
    table("Dimensions", "Optimum", "Balls", "Known bins", "Seeds that reach it in 1 s", "Slowest")
    for dimensions, bins, balls, used in [(2, 2, 6, 4), (2, 3, 9, 6), (2, 4, 12, 8), (2, 5, 15, 10), (1, 6, 20, 8)]:
        flags = f"packing --dimensions {dimensions} --bins {bins} --balls {balls} --target {used - bins}"
        runs = [other(bench, 1, seed, flags) for seed in bench.seeds]
        row(dimensions, bins, balls, used, *reached(runs, used - bins))


def sp_pifo_gap(ranks: tuple[int, ...], top: int, count: int) -> int:
    bounds = [0] * count
    queues: list[list[int]] = [[] for _ in range(count)]
    for rank in ranks:
        fall = max(bounds[0] - rank, 0)
        bounds = [bound - fall for bound in bounds]
        queue = max(queue for queue in range(count) if bounds[queue] <= rank)
        bounds[queue] = rank
        queues[queue].append(rank)
    sent = zip(itertools.chain(*queues), sorted(ranks), strict=True)
    return sum(place * (best - own) for place, (own, best) in enumerate(sent))


def scheduling(bench: Bench) -> None:
    table("SP-PIFO against PIFO: packets, ranks, queues", "Brute force", "Seeds that reach it in 0.1 s", "Slowest")
    for packets, top, queues in [(5, 4, 2), (6, 6, 3), (8, 3, 2), (8, 4, 3)]:
        worst = max(sp_pifo_gap(ranks, top, queues) for ranks in itertools.product(range(top + 1), repeat=packets))
        flags = f"scheduling --packets {packets} --max-rank {top} --queues {queues} --target {worst}"
        runs = [other(bench, 0.1, seed, flags) for seed in bench.seeds]
        row(f"{packets}, 0 to {top}, {queues}", worst, *reached(runs, worst))


def aifo(bench: Bench) -> None:
    table("At MetaOpt's settings", f"Best in {600 * PATIENCE:g} s", "Seeds that reach it in 5 s", "Slowest")
    for heuristic, against in itertools.permutations(["sp-pifo", "aifo"]):
        flags = "scheduling --packets 18 --max-rank 8 --queues 4 --buffer 12 --window 12 --burst 0.1"
        flags += f" --heuristic {heuristic} --against {against}"
        best = other(bench, 600 * PATIENCE, 0, flags).result["gap"]
        runs = [other(bench, 5, seed, f"{flags} --target {best}") for seed in bench.seeds]
        row(f"{heuristic} against {against}", best, *reached(runs, best))


def limits(bench: Bench) -> None:
    seconds = max(2 * PATIENCE, 0.5)
    table(f"B4, {seconds:g} s each", "Objective", "Limit", "Mean gap", "Hill climb", "")
    print(baseline(seconds, len(bench.seeds), bench.data("topologies/b4-teavar.json")), end="")


if __name__ == "__main__":
    main(near, program, failures, packing, scheduling, aifo, limits)
