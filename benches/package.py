"""The Python package beside the command, for docs/performance.md. The package must be installed."""

import os
import signal
import statistics
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from harness import Bench, main, ringwright, row, table

import ringwright as package

Search = Callable[..., Any]


def problems(bench: Bench) -> dict[str, tuple[list[object], Search, int]]:
    """Each as the command's words and as a call, with its iterations."""
    paris, sites, streets = map(bench.data, ["kiro/paris", "geo/helsinki.csv", "geo/helsinki-streets.geojson"])
    buildings, roads = bench.data("geo/buildings.csv"), bench.data("geo/streets.geojson")
    network = bench.data("topologies/Cogentco.json")
    build: list[object] = ["design", sites, "--streets", streets, "--max-outage", 5]
    return {
        "Paris": (["design", paris], partial(package.design, paris), 1_000_000),
        "Helsinki, build cost": (build, partial(package.design, sites, streets=streets, max_outage=5), 500_000),
        "buildings.csv on streets": (
            ["design", buildings, "--streets", roads, "--objective", "cable"],
            partial(package.design, buildings, streets=roads, objective="cable"),
            100_000,
        ),
        "Pinning on Cogentco": (["traffic", "attack", network], partial(package.attack, network), 100_000),
    }


def speed(bench: Bench) -> None:
    table("Input", "Command", "Package", "Same result")
    for name, (words, search, iterations) in problems(bench).items():
        theirs, ours, is_same = [], [], True
        for seed in bench.seeds:
            run = ringwright(*words, "--iterations", iterations, "--seed", seed, "--out", bench.fresh() / "out")
            started = time.perf_counter()
            best = search(iterations=iterations, seed=seed, out=bench.fresh() / "out")
            ours.append(time.perf_counter() - started)
            theirs.append(run.seconds)
            is_same &= best.cost == run.result["total"] if "total" in run.result else best.gap == run.result["gap"]
        row(name, f"{statistics.mean(theirs):.2f} s", f"{statistics.mean(ours):.2f} s", "yes" if is_same else "no")


def ctrl_c(bench: Bench) -> None:
    # A job that a shell starts in the background ignores Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    table("Input", "From Ctrl-C to the result, at worst")
    for name, (_, search, _) in problems(bench).items():
        waits = []
        for seconds in (1, 1.5, 2):
            pressed = time.perf_counter() + seconds
            threading.Timer(seconds, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                search(time="1h")
            except package.Interrupted as stop:
                assert stop.result
                waits.append(time.perf_counter() - pressed)
        row(name, f"{max(waits):.2f} s")


if __name__ == "__main__":
    main(speed, ctrl_c)
