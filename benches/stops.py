"""A ten-minute run that is stopped early, beside a run that is given just that time."""

import json
import signal
import statistics
import subprocess
import time

from build import Input, typical
from harness import BINARY, Bench, main, row, table


def cost(bench: Bench, problem: Input, seed: int, seconds: float, is_stopped: bool) -> int:
    terms = ["--time", 600 if is_stopped else seconds, "--seed", seed, "--threads", 2, "--out", bench.fresh(), "--json"]
    words = list(map(str, [BINARY, "design", *problem, *terms]))
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        if is_stopped:
            time.sleep(seconds)
            process.send_signal(signal.SIGTERM)
        return int(json.loads(process.communicate()[0])["total"])


def stops(bench: Bench) -> None:
    searches: dict[str, tuple[Input, list[float]]] = {
        "Paris": ([bench.data("kiro/paris")], [0.3, 2]),
        "X-n401-k29": ([bench.data("demands/X-n401-k29.vrp")], [0.5, 3]),
        "Leuven1": ([bench.data("demands/Leuven1.vrp")], [1, 5]),
        "`helsinki.csv`, priced": (typical(bench, "helsinki"), [1, 4]),
        "`buildings.csv`, priced": (typical(bench, "buildings"), [8]),
    }
    table("Input", "The stopped run is dearer by")
    for name, (problem, moments) in searches.items():
        cells = []
        for seconds in moments:
            stopped, given = (
                statistics.mean(cost(bench, problem, seed, seconds, is_stopped) for seed in bench.seeds)
                for is_stopped in (True, False)
            )
            cells.append(f"{stopped / given - 1:.2%} at {seconds} s")
        row(name, ", ".join(cells))


if __name__ == "__main__":
    main(stops)
