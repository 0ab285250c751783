"""What each job takes besides the search, through the command and through Python. The package must be installed."""

import os
import subprocess
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import inputs
from harness import Bench, main, ringwright, row, table

import ringwright as package

SIZES = [int(size) for size in os.environ.get("SIZES", "100,10000,100000").split(",")]
# The search stops at its first design.
TOWN: dict[str, Any] = {"streets": "streets.geojson", "iterations": 1, "threads": 2}


def designs(size: int, cost: int) -> dict[str, dict[str, Any]]:
    a, b, c, d = (f"tower-{size // 2 + n}" for n in range(4))
    return {
        "`design`": {},
        "`--objective cable`": {"objective": "cable"},
        "`--revise`, with one site put on a loop": {"revise": "first/town.gpkg", "on_loop": [a]},
        "`--budget`, at 60%": {"budget": cost * 6 // 10},
        "`--sweep none`": {"sweep": ["none"]},
        "`--lock`": {"lock": "first/town.gpkg"},
        "`--on-loop`, `--two-entries` and `--apart`": {"on_loop": [a], "two_entries": [b], "apart": [(c, d)]},
        "`--ports`": {"ports": 8},
        "`--max-loop-length` and `--max-reach`": {"max_loop_length": 40_000, "max_reach": 40_000},
        "`--same-hub`": {"same_hub": True},
        "`--survive-hub-loss`": {"survive_hub_loss": True},
    }


def flags(options: dict[str, Any]) -> list[object]:
    def words(value: object) -> list[object]:
        if isinstance(value, list | tuple):
            return [",".join(str(word) for part in value for word in words(part))]
        return [] if value is True else [value]

    return [word for key, value in options.items() for word in ["--" + key.replace("_", "-"), *words(value)]]


def timed(call: Callable[[], object]) -> str:
    started = time.perf_counter()
    call()
    return f"{time.perf_counter() - started:.2f}"


def both(words: list[object], call: Callable[[], object]) -> str:
    return f"{ringwright(*words).seconds:.2f} / {timed(call)}"


def at_each_size(bench: Bench, heading: str, measure: Callable[[int], dict[str, str]]) -> None:
    columns = []
    for size in SIZES:
        os.chdir(bench.fresh())
        columns.append(measure(size))
    table(heading, *(f"{size:,}" for size in SIZES))
    for name in columns[0]:
        row(name, *(column[name] for column in columns))


def first_design(size: int) -> package.Design:
    ringwright("generate", "--towers", size, "--out", "town.csv", "--streets", "streets.geojson")
    return package.design("town.csv", out="first", **TOWN)


def jobs(bench: Bench) -> None:
    def measure(size: int) -> dict[str, str]:
        times = {}
        for name, own in designs(size, first_design(size).cost).items():
            options = TOWN | own
            call = partial(package.design, "town.csv", out=bench.fresh(), **options)
            times[name] = both(["design", "town.csv", *flags(options), "--out", bench.fresh()], call)
        ringwright("design", "town.csv", *flags(TOWN), "--seed", 1, "--out", "second")
        cables, streets = "first/town.geojson", "streets.geojson"
        return times | {
            "`check`": both(["check", "first"], lambda: package.check("first")),
            "`compare`": both(["compare", "first", "second"], lambda: package.compare("first", "second").save()),
            "`audit`": both(
                ["audit", "town.csv", "--cables", cables, "--streets", streets],
                lambda: package.audit("town.csv", cables, streets=streets).save(bench.fresh()),
            ),
        }

    at_each_size(bench, "Seconds: command / Python", measure)


def files(bench: Bench) -> None:
    """Both front ends share each reader and writer, and only Python can call one alone."""

    def measure(size: int) -> dict[str, str]:
        sites = [write(size) for write in (inputs.sites_table, inputs.workbook, inputs.sites_layer, inputs.sites_kml)]
        for name in ("sites.gpkg", "sites.shp"):
            subprocess.run(["ogr2ogr", name, "sites.geojson"], check=True)
            sites.append(name)
        times = {f"Read `{name}`": timed(partial(package.Instance.read, name)) for name in sites}
        best = first_design(size)
        times["Read a town with its streets"] = timed(
            lambda: package.Instance.read("town.csv", streets="streets.geojson")
        )
        for ending in ("geojson", "gpkg", "xlsx", "kml", "ofds.json", "html", "splices.csv", "routes.csv"):
            times[f"Assess and write `NAME.{ending}`"] = timed(partial(best.save, f"own.{ending}"))
        return times

    at_each_size(bench, "Seconds", measure)


if __name__ == "__main__":
    main(jobs, files)
