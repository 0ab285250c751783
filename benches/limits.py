"""The limits of docs/commands.md: each just past it, the growth below them, and what a kill leaves."""

import os
import random
import re
import resource
import select
import subprocess
import tempfile
import time
from collections.abc import Callable

import inputs
from harness import BINARY, Bench, main, measure, ringwright, row, table
from inputs import blanks, contest, feature, layer, packed, padded, plan, steiner, topology, write

KILLS = 200
MEMORY_CAP = 4 << 30
DESIGN = "design --iterations 1 --threads 2"
ATTACK = "traffic attack --iterations 1 --threads 2"


def town(towers: int = 9) -> str:
    ringwright("generate", "--towers", towers, "--out", "town.csv", "--streets", "town-streets.geojson")
    return "town.csv --streets town-streets.geojson"


def pair(streets: str, degrees: float = 0.001) -> str:
    return write("pair.csv", f"id,type,lon,lat\na,hub,0,0\nb,tower,{degrees},0\n") + f" --streets {streets}"


def street(degrees: float) -> str:
    return layer("street.geojson", [feature("LineString", [[degrees * n / 100, 0] for n in range(101)], highway="a")])


def far_sites(count: int) -> str:
    return write("far.csv", "id,type,lon,lat\nhub,hub,0,0\n", (f"s{n},tower,1,{1 + n / 1e4}\n" for n in range(count)))


def with_column(kind: str, count: int, cell: int) -> str:
    sites = (f"s{n},{kind},{n / 1e6},0,{cell}\n" for n in range(count))
    path = write("own.csv", "id,type,lon,lat,own\na,hub,0,0,\nb,tower,0.002,0,\n", sites)
    return f"{path} --streets {street(0.002)}"


def own_lines(count: int) -> str:
    lines = (f"line{n} = {{ per_site = 1 }}\n" for n in range(count))
    return write("prices.toml", "[trench]\ndefault = 1\n[bill]\n", lines)


def long_matrix(megabytes: int) -> str:
    city = contest(3)
    padded(f"{city}/distances.csv", megabytes)
    return city


def nested(levels: int, start: str, middle: str, end: str) -> str:
    return start * levels + middle + end * levels


def deep_json(levels: int) -> str:
    return layer("deep.geojson", [feature("Point", [0, 0], a=None).replace("null", nested(levels, "[", "", "]"))])


def deep_wkt(levels: int) -> str:
    return write(
        "deep.csv",
        f"id,type,wkt\na,hub,POINT(0 0)\nb,tower,{nested(levels, 'GEOMETRYCOLLECTION(', 'POINT(0 0)', ')')}\n",
    )


PAST: dict[str, Callable[[], str]] = {
    "Matrix: sites": lambda: f"{DESIGN} {contest(10_001, has_matrix=False)}",
    "Matrix: distance": lambda: f"{DESIGN} {contest(3, 2**31)}",
    "Matrix: bytes": lambda: f"{DESIGN} {long_matrix(1024)}",
    "Plane: sites": lambda: f"{DESIGN} {inputs.plane(1_000_001)}",
    "Plane: span": lambda: f"{DESIGN} {inputs.plane(3, 2**31)}",
    "Sites: rows": lambda: f"{DESIGN} {inputs.sites_table(1_000_001)}",
    "Sites: features": lambda: f"{DESIGN} {inputs.sites_layer(1_000_001)}",
    "Sites: placemarks": lambda: f"{DESIGN} {inputs.sites_kml(1_000_001)}",
    "Sites: bytes of a table": lambda: f"{DESIGN} {padded('sites.csv', 512)}",
    "Sites: bytes of GeoJSON": lambda: f"{DESIGN} {padded('sites.geojson', 1024)}",
    "Sites: beyond the streets": lambda: f"{DESIGN} {far_sites(5_001)} --streets {street(0.001)}",
    "Workbook: bytes": lambda: f"{DESIGN} {padded('sites.xlsx', 512)}",
    "Workbook: unpacked": lambda: f"{DESIGN} {inputs.workbook(2, blanks(512))}",
    "Workbook: cells": lambda: (
        DESIGN + " " + inputs.workbook(2, ['<row r="1000001"><c r="J1000001"><v>1</v></c></row>'])
    ),
    "KML: bytes": lambda: f"{DESIGN} {padded('sites.kml', 1024)}",
    "KMZ: unpacked": lambda: f"{DESIGN} {packed('sites.kmz', {'doc.kml': blanks(1024)})}",
    "Zipped Shapefile: unpacked": lambda: f"{DESIGN} {packed('sites.zip', {'a.shp': blanks(1024)})}",
    "Streets: bytes": lambda: f"{DESIGN} {pair(padded('streets.geojson', 1024))}",
    "Streets: segments": lambda: f"{DESIGN} {pair(inputs.street_shapefile(10_001, 10_000))}",
    "Streets: cost a metre": lambda: f"{DESIGN} {pair(street(0.001))} --cost highway=a:10001",
    "Streets: route length": lambda: f"{DESIGN} {pair(street(48.5), 48.5)}",
    "Streets: route cost": lambda: f"{DESIGN} {pair(street(0.31), 0.31)} --cost highway=a:10000",
    "Snap": lambda: f"{DESIGN} {pair(street(0.001))} --snap 101",
    "Candidate hubs": lambda: f"{DESIGN} {with_column('hub', 1_001, 9)} --hub-cost-column own",
    "Phases": lambda: f"{DESIGN} {town()} --rollout 101",
    "Demand": lambda: f"{DESIGN} {with_column('tower', 1, 10**9 + 1)} --demand-column own",
    "Scenario: bytes": lambda: f"{DESIGN} {padded('scenario.toml', 64)}",
    "Prices: own lines": lambda: f"{DESIGN} {town()} --prices {own_lines(201)}",
    "Prices: bytes": lambda: f"{DESIGN} {town()} --prices {padded('prices.toml', 1)}",
    "Prices: rules": lambda: f"{DESIGN} {town()} --prices {inputs.prices(10_001)}",
    "Prices: money": lambda: f"{DESIGN} {pair(street(2), 2)} --prices {inputs.prices(0, 5e8)}",
    "Steiner: nodes": lambda: DESIGN + " " + write("graph.gr", "SECTION Graph\nNodes 20000001\n"),
    "Steiner: edges": lambda: DESIGN + " " + write("graph.gr", "SECTION Graph\nNodes 9\nEdges 20000001\n"),
    "Steiner: terminals": lambda: f"{DESIGN} {steiner(1001**2, 1_000_001)}",
    "Steiner: bytes": lambda: f"{DESIGN} {padded('graph.gr', 512)}",
    "Steiner: weight": lambda: f"{DESIGN} {steiner(4, 2, 10**10 + 1)}",
    "Steiner: route": lambda: f"{DESIGN} {steiner(9, 2, 10**10)}",
    "Design: bytes": lambda: f"check --example {padded('design.txt', 32)}",
    "Certificate: bytes": lambda: f"check --example {write('design.txt')} --certificate {padded('proof.json', 1024)}",
    "Traffic result: bytes": lambda: f"traffic replay {topology(9)} {padded('result.json', 1024)}",
    "Paths: bytes": lambda: f"{ATTACK} {topology(9)} --paths-file {padded('paths.json', 1024)}",
    "Series: demands": lambda: f"{ATTACK} {topology(99)} --within 9% --measured {inputs.series(99, 20_000_001)}",
    "Topology: nodes": lambda: f"{ATTACK} {topology(3_001)}",
    "Topology: links": lambda: f"{ATTACK} {topology(2_501, 20)}",
    "Topology: bytes": lambda: f"{ATTACK} {padded('network.json', 64)}",
    "Paths a pair": lambda: f"{ATTACK} {topology(9)} --paths 65",
    "Groups": lambda: f"{ATTACK} {topology(9)} --groups 65",
    "Splits": lambda: f"{ATTACK} {topology(9)} --splits 101",
    "Failures": lambda: f"{ATTACK} {topology(9)} --failures 65",
    "Levels": lambda: "traffic generate --example --levels " + ",".join(map(str, range(1001))),
    "Pairs for a program": lambda: f"{ATTACK} {topology(317)} --heuristic-command true",
    "Plan: bytes": lambda: f"bench run {padded('plan.toml', 1)}",
    "Plan: trials": lambda: f"bench run {plan(1_000_001)}",
    "Plan: time": lambda: f"bench run {plan(time='721h')}",
    "Trials: bytes": lambda: f"bench report {padded('trials.csv', 256)}",
    "Trials: rows": lambda: f"bench report {inputs.trials(1_000_001)}",
    "Custom input: bytes": lambda: f"bench run {inputs.custom_plan(padded('large.txt', 1024))}",
    "Custom input: files": lambda: f"bench run {inputs.custom_plan(inputs.folder(100_001))}",
    "Nesting: JSON": lambda: f"{DESIGN} {deep_json(129)}",
    "Nesting: KML": lambda: f"{DESIGN} {write('deep.kml', nested(101, '<Folder>', '', '</Folder>'))}",
    "Nesting: GraphML": lambda: f"{ATTACK} {write('deep.graphml', nested(101, '<graph>', '', '</graph>'))}",
    "Nesting: well-known text": lambda: f"{DESIGN} {deep_wkt(33)}",
}

# Each with the larger of the sizes that users usually bring.
GROWTH: dict[str, tuple[int, Callable[[int], str]]] = {
    "Distances of a matrix": (10**6, lambda size: f"{DESIGN} {contest(round(size**0.5))}"),
    "Sites on a plane": (20_000, lambda size: f"{DESIGN} {inputs.plane(size)}"),
    "Sites in a table": (20_000, lambda size: f"{DESIGN} {inputs.sites_table(size)}"),
    "Sites in a workbook": (20_000, lambda size: f"{DESIGN} {inputs.workbook(size)}"),
    "Sites in GeoJSON": (20_000, lambda size: f"{DESIGN} {inputs.sites_layer(size)}"),
    "Sites in KML": (20_000, lambda size: f"{DESIGN} {inputs.sites_kml(size)}"),
    "Towers on streets": (5_000, lambda size: f"{DESIGN} {town(size)} --objective cable"),
    "Towers on streets, build cost": (5_000, lambda size: f"{DESIGN} {town(size)} --max-outage 5"),
    "Segments of streets": (10**5, lambda size: f"{DESIGN} {pair(inputs.street_shapefile(size // 100, 100))}"),
    "Rules of a price book": (1_000, lambda size: f"{DESIGN} {town(1_000)} --prices {inputs.prices(size)}"),
    "Nodes of a Steiner graph": (50_000, lambda size: f"{DESIGN} {steiner(size, size // 100)}"),
    "Pairs of a topology": (250_000, lambda size: f"{ATTACK} {topology(round(size**0.5))}"),
    "Measured demands": (
        20_000,
        lambda size: f"{ATTACK} {topology(20)} --within 9% --measured {inputs.series(20, size)}",
    ),
    "Trials of a plan": (10_000, lambda size: f"bench run {plan(size)} --list"),
    "Trials in a table": (10_000, lambda size: f"bench report {inputs.trials(size)}"),
}


def run_apart(bench: Bench, prepare: Callable[..., str], *size: int) -> tuple[int, str, str]:
    """The exit status, the error if any, and what it took."""
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        os.chdir(folder)
        status, run = measure(*prepare(*size).split(), is_kept=not size)
    return status, run.result.get("error", ""), f"{run.seconds:.2f} s, {run.megabytes:.0f} MB"


def past(bench: Bench) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    table("Just past the limit", "Exit status", "Took", "Message")
    for name, prepare in PAST.items():
        status, error, took = run_apart(bench, prepare)
        row(name, status, took, error)


def growth(bench: Bench) -> None:
    table("Input", "Size", "First answer", "At ten times the size")
    for name, (size, prepare) in GROWTH.items():
        runs = [run_apart(bench, prepare, size * factor) for factor in (1, 10)]
        row(name, f"{size:,}", *(f"exit status {status}" if status else took for status, _, took in runs))


def kills(bench: Bench) -> None:
    """Every other run continues in the folder that the kill before it left."""
    os.chdir(bench.fresh())
    problem, rng = f"{town(300)} --max-outage 5".split(), random.Random(1)
    early = reported = faults = 0
    for kill in range(KILLS):
        out = f"out-{kill // 2}"
        words = [str(BINARY), "design", *problem, "--seed", str(kill), "--out", out, "--time", "1.5"]
        log = shown_until_killed(words, rng.uniform(0, 1.6))
        costs = [int(cost) for cost in re.findall(r"(?:best|cost) (\d+)", log)]
        if not costs and not os.path.exists(f"{out}/town.geojson"):
            early += 1
            continue
        status, run = measure("check", *problem, f"{out}/town.geojson")
        reported += bool(costs)
        faults += status != 0 or any(run.result["cost"] > cost for cost in costs) or "warning" in log
    table("Kills", "Before the first design", "After a report", "No valid design as good as reported")
    row(KILLS, early, reported, faults)


def shown_until_killed(words: list[str], seconds: float) -> str:
    """On a terminal, the command reports its best cost twenty times a second."""
    screen, terminal = os.openpty()
    shown, end = b"", time.monotonic() + seconds
    with subprocess.Popen(words, stdout=terminal, stderr=terminal, env={**os.environ, "TERM": "xterm"}) as process:
        while process.poll() is None or select.select([screen], [], [], 0)[0]:
            if time.monotonic() >= end:
                process.kill()
            if select.select([screen], [], [], 0.001)[0]:
                shown += os.read(screen, 1 << 16)
    os.close(screen)
    os.close(terminal)
    return shown.decode(errors="replace")


if __name__ == "__main__":
    main(past, growth, kills)
