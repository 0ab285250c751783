"""Inputs of any size, for the benchmark of limits. Each is written as a stream, so that this process stays small."""

import json
import math
import random
import struct
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path


def write(name: str, *parts: str | Iterable[str]) -> str:
    Path(name).parent.mkdir(exist_ok=True)
    with open(name, "w") as file:
        for part in parts:
            file.writelines([part] if isinstance(part, str) else part)
    return name


def padded(name: str, megabytes: int, start: str = "") -> str:
    """One byte longer than that, and sparse."""
    with open(write(name, start), "a") as file:
        file.truncate((megabytes << 20) + 1)
    return name


def packed(name: str, members: dict[str, Iterable[str]]) -> str:
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for member, parts in members.items():
            with archive.open(member, "w", force_zip64=True) as file:
                file.writelines(part.encode() for part in parts)
    return name


def blanks(megabytes: int) -> Iterator[str]:
    return chain((" " * (1 << 20) for _ in range(megabytes)), " ")


def sites(count: int) -> Iterator[tuple[str, str, float, float]]:
    """One in a hundred is a hub, and they are about 100 m apart."""
    rng, side = random.Random(count), math.sqrt(count) / 1000
    for n in range(count):
        yield f"s{n}", "tower" if n % 100 else "hub", round(rng.uniform(0, side), 6), round(rng.uniform(0, side), 6)


def sites_table(count: int) -> str:
    return write("sites.csv", "id,type,lon,lat\n", (",".join(map(str, site)) + "\n" for site in sites(count)))


def feature(shape: str, coordinates: object, **properties: object) -> str:
    geometry = {"type": shape, "coordinates": coordinates}
    return json.dumps({"type": "Feature", "geometry": geometry, "properties": properties})


def layer(name: str, features: Iterable[str]) -> str:
    listed = ("," * bool(n) + each for n, each in enumerate(features))
    return write(name, '{"type":"FeatureCollection","features":[', listed, "]}")


def sites_layer(count: int) -> str:
    return layer("sites.geojson", (feature("Point", at, id=id, type=kind) for id, kind, *at in sites(count)))


def sites_kml(count: int) -> str:
    mark = (
        '<Placemark><name>{}</name><ExtendedData><Data name="type"><value>{}</value></Data></ExtendedData>'
        "<Point><coordinates>{},{}</coordinates></Point></Placemark>\n"
    )
    return write("sites.kml", "<kml><Document>", (mark.format(*site) for site in sites(count)), "</Document></kml>")


def workbook(count: int, last: Iterable[str] = ()) -> str:
    def row(cells: Iterable[object]) -> str:
        return "<row>" + "".join(f'<c t="inlineStr"><is><t>{cell}</t></is></c>' for cell in cells) + "</row>"

    def link(kind: str, target: str) -> list[str]:
        kind = f"http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}"
        return [f'<Relationships><Relationship Id="a" Type="{kind}" Target="{target}"/></Relationships>']

    rows = map(row, chain([("id", "type", "lon", "lat")], sites(count)))
    space = 'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'
    members: dict[str, Iterable[str]] = {
        "_rels/.rels": link("officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": [f'<workbook {space}><sheets><sheet name="a" sheetId="1" r:id="a"/></sheets></workbook>'],
        "xl/_rels/workbook.xml.rels": link("worksheet", "worksheets/a.xml"),
        "xl/worksheets/a.xml": chain(["<worksheet><sheetData>"], rows, last, ["</sheetData></worksheet>"]),
    }
    return packed("sites.xlsx", members)


def street_shapefile(lines: int, segments: int) -> str:
    """Parallel lines that do not meet, each of so many segments."""
    size = 48 + 16 * (segments + 1)
    with open("streets.shp", "wb") as file:
        file.write(struct.pack(">7i", 9994, *[0] * 5, (100 + lines * (8 + size)) // 2))
        file.write(struct.pack("<2i8d", 1000, 3, *[0] * 8))
        for line in range(lines):
            file.write(struct.pack(">2i", line + 1, size // 2) + struct.pack("<i4d3i", 3, *[0] * 4, 1, segments + 1, 0))
            points = chain.from_iterable((step / 1e4, line / 1e4) for step in range(segments + 1))
            file.write(struct.pack(f"<{2 * segments + 2}d", *points))
    column = struct.pack("<11sc4xB15x", b"a", b"C", 1)
    Path("streets.dbf").write_bytes(
        struct.pack("<4BIHH20x", 3, 99, 1, 1, lines, 65, 2) + column + b"\r" + b" a" * lines
    )
    return "streets.shp"


def contest(count: int, distance: int | None = None, has_matrix: bool = True) -> str:
    kinds = (f"{n};{n % 97};{'terminal' if n % 100 else 'distribution'}\n" for n in range(count))
    write("city/nodes.csv", "X;Y;Type\n", kinds)
    rng = random.Random(count)
    cells = (f"{distance or rng.randrange(1, 9999)}\n" for _ in range(count * count if has_matrix else 1))
    write("city/distances.csv", cells)
    return "city"


def plane(count: int, span: int = 10**6) -> str:
    rng = random.Random(count)
    head = f"TYPE : TSP\nDIMENSION : {count}\nEDGE_WEIGHT_TYPE : EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 {span} 0\n"
    return write("plane.tsp", head, (f"{n} {rng.randrange(span)} {rng.randrange(span)}\n" for n in range(3, count + 1)))


def steiner(nodes: int, terminals: int, weight: int = 7) -> str:
    """A square grid."""
    side = math.isqrt(nodes)
    across = (f"E {n} {n + 1} {weight}\n" for n in range(1, nodes) if n % side)
    down = (f"E {n} {n + side} {weight}\n" for n in range(1, nodes - side + 1))
    chosen = (f"T {1 + n * (nodes - 1) // (terminals - 1)}\n" for n in range(terminals))
    head = f"SECTION Graph\nNodes {nodes}\n"
    return write("graph.gr", head, across, down, f"END\nSECTION Terminals\nTerminals {terminals}\n", chosen, "END\nEOF")


def prices(rules: int, default: float = 1) -> str:
    listed = (f'"highway=class{n}" = 2\n' for n in range(rules))
    return write("prices.toml", f"version = 1\n[trench]\ndefault = {default}\n", listed)


def topology(nodes: int, degree: int = 2) -> str:
    links = (f"{n},{(n + step * step) % nodes},100\n" for n in range(nodes) for step in range(1, degree + 1))
    return write("network.csv", "source,target,capacity\n", links)


def series(nodes: int, demands: int) -> str:
    pairs = [f"{a},{b},1," for a in range(nodes) for b in range(nodes) if a != b]
    rows = (f"{pairs[n % len(pairs)]}{n // len(pairs)}\n" for n in range(demands))
    return write("series.csv", "source,target,demand,time\n", rows)


def plan(
    trials: int = 1, time: str = "10s", command: str = "true", task: str = 'task = "fibre"\ninputs = ["city"]'
) -> str:
    contest(3)
    agent = json.dumps(["sh", "-c", command])
    return write("plan.toml", f'time = "{time}"\ntrials = {trials}\nagents.mine.command = {agent}\n{task}\n')


def custom_plan(input: str) -> str:
    write("statement.md", "Do it.")
    custom = '[custom]\nstatement = "statement.md"\nscorer = ["true"]\nbetter = "lower"'
    return plan(task=f'task = "custom"\ninputs = ["{input}"]\n{custom}')


def folder(files: int) -> str:
    for n in range(files):
        write(f"many/{n}")
    return "many"


def trials(count: int) -> str:
    rng = random.Random(count)
    rows = (f"agent{n % 2},condition{n // 2 % 2},{n // 4},{rng.randrange(10**6)}\n" for n in range(count))
    return write("trials.csv", "agent,condition,trial,score\n", rows)
