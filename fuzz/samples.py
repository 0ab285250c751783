"""Writes a folder of sound samples for each reader: `samples.py RINGWRIGHT FOLDER`."""

import io
import itertools
import json
import sqlite3
import struct
import subprocess
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STORED = ROOT / "tests/stored"
VILLAGE = STORED / "village.csv"

Sample = bytes | str | Path
Samples = dict[str, list[Sample]]

SHAPES = [
    "POINT (3 47)",
    "MULTIPOINT Z (3 47 1)",
    "LINESTRING (2.996 46.998,3 47,3.012 47)",
    "MULTILINESTRING ZM ((2.996 46.998 1 2,3 47 1 2),(3 47 1 2,3.012 47 1 2))",
    "POLYGON ((3 47,3.004 47,3.004 47.004,3 47),(3.002 47.001,3.003 47.001,3.003 47.002,3.002 47.001))",
    "MULTIPOLYGON Z (((3 47 1,3.004 47 1,3.004 47.004 1,3 47 1)))",
    "TIN Z (((3 47 1,3.004 47 1,3.004 47.004 1,3 47 1)))",
]
CURVES = [
    "CURVEPOLYGON (COMPOUNDCURVE (CIRCULARSTRING (3 47,3.001 47.001,3.002 47),(3.002 47,3 47)))",
    "GEOMETRYCOLLECTION (POINT (3 47),MULTICURVE (CIRCULARSTRING (3 47,3.001 47.001,3.002 47)))",
]
GRAPH = (
    "33D32945 STP File\nSECTION Graph\nNodes 3\nEdges 2\nE 1 2 5\nE 2 3 7\nEND\n"
    "SECTION Terminals\nTerminals 2\nT 1\nT 3\nEND\n"
    "SECTION Coordinates\nDD 1 0 0\nDD 2 1 0\nDD 3 1 1\nEND\nEOF\n"
)
SETTINGS = 'sites = "a.csv"\nhub = ["a"]\nports = { a = 2 }\ntime = "1s"\ngap = "1%"\nsweep = true\n'
WORDS = (
    'put = ["clinic=L1"]\napart = ["school,clinic"]\nfreeze = ["L1"]\ndig = ["3.005,47"]\nforbid = ["3.02,47.002"]\n'
    'crossing = ["3,47 3.02,47.005:900"]\naccept = ["school"]\nbudget = 90000\n'
)
TOUR = (
    "TYPE : TSP\nDIMENSION : 3\nEDGE_WEIGHT_TYPE : EXPLICIT\nEDGE_WEIGHT_FORMAT : UPPER_ROW\n"
    "EDGE_WEIGHT_SECTION\n1 2\n3\nEOF\n"
)
DEMANDS = "DEMANDS (\nD ( North South ) 1 4.0 UNLIMITED\n)\n"
SNDLIB_XML = (
    '<network><meta><time>1</time></meta><networkStructure><nodes><node id="North"><coordinates><x>1</x><y>2</y>'
    '</coordinates></node><node id="South"/></nodes><links><link><source>North</source><target>South</target>'
    "<preInstalledModule><capacity>9</capacity></preInstalledModule></link></links></networkStructure><demands>"
    "<demand><source>North</source><target>South</target><demandValue>4</demandValue></demand></demands></network>"
)
TOPOLOGIES = [
    '{"directed":false,"nodes":[{"id":"a","pos":[1,2]},{"id":2}],"links":[{"source":"a","target":2,"capacity":5}]}',
    (
        '<graphml><key id="c" for="edge" attr.name="capacity"><default>3</default></key><graph edgedefault="undirected">'
        '<node id="a"/><node id="b"/><edge source="a" target="b"><data key="c">5</data></edge></graph></graphml>'
    ),
    (
        'graph [ directed 1 node [ id 0 label "a" Longitude 1 Latitude 2 ] node [ id 1 ]\n'
        'edge [ source 0 target 1 capacity 5 LinkLabel "10 Gbps" ] ]'
    ),
    "NODES (\nNorth ( 1 2 )\nSouth ( 2 3 )\n)\nLINKS (\nL ( North South ) 0 0 0 0 ( 40 1 )\n)\n" + DEMANDS,
    "NODES 2\nlabel x y\na 0 0\nb 1 1\n\nEDGES 2\nlabel src dest weight bw delay\ne 0 1 1 5 1\nf 1 0 1 5 1\n",
    SNDLIB_XML,
]


def content(sample: Sample) -> bytes:
    if isinstance(sample, Path):
        return sample.read_bytes()
    return sample.encode() if isinstance(sample, str) else sample


def bundle(members: Iterable[tuple[str, Sample]]) -> bytes:
    """As `src/pack.rs` reads it."""
    return b"".join(f"\n==> {name} <==\n".encode() + content(member) for name, member in members)


def bundled(source: Path) -> bytes:
    """The files of a folder or an archive, but for a workbook's theme and properties, which are long and not read."""
    if source.is_dir():
        return bundle((str(path.relative_to(source)), path) for path in sorted(source.rglob("*")) if path.is_file())
    with zipfile.ZipFile(source) as archive:
        names = [name for name in archive.namelist() if not name.startswith(("xl/theme", "docProps"))]
        return bundle((name, archive.read(name)) for name in names)


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields: tuple[int, int | bytes]) -> bytes:
    """A protocol buffer."""
    return b"".join(
        varint(key << 3) + varint(value)
        if isinstance(value, int)
        else varint(key << 3 | 2) + varint(len(value)) + value
        for key, value in fields
    )


def deltas(*numbers: int) -> bytes:
    steps = (b - a for a, b in itertools.pairwise((0, *numbers)))
    return b"".join(varint(step << 1 ^ step >> 63) for step in steps)


def pbf() -> list[Sample]:
    info = message((1, b"\1\1"), *((key, deltas(1, 1)) for key in range(2, 6)))
    dense = [(1, deltas(1, 2)), (5, info), (8, deltas(469980000, 470000000)), (9, deltas(29960000, 30000000))]
    groups = [
        (2, message(*dense, (10, b"\1\2\0\0"))),
        (1, message((1, 3 << 1), (8, 470000000 << 1), (9, 30120000 << 1))),
        (3, message((1, 7), (2, b"\1"), (3, b"\2"), (8, deltas(1, 2, 3, 4)))),
        (4, message((1, 8), (8, b"\1"), (9, deltas(7)), (10, b"\1"))),
    ]
    strings = message((1, b""), (1, b"highway"), (1, b"residential"))
    data = message((1, strings), *((2, message(group)) for group in groups), (17, 100), (19, 0), (20, 0))
    blocks = [("OSMHeader", message((4, b"OsmSchema-V0.6"), (4, b"DenseNodes"))), ("OSMData", data)]
    whole = b""
    for kind, block in blocks:
        blob = message((2, len(block)), (3, zlib.compress(block)))
        header = message((1, kind.encode()), (3, len(blob)))
        whole += struct.pack(">I", len(header)) + header + blob
    return [bundle(blocks), whole]


def xls() -> list[Sample]:
    """A BIFF8 workbook with a cell of each kind, as a bundle and in a compound file."""

    def record(kind: int, layout: str = "", *values: float, tail: bytes = b"") -> bytes:
        data = struct.pack(f"<{layout}", *values) + tail
        return struct.pack("<HH", kind, len(data)) + data

    def text(value: str) -> bytes:
        return struct.pack("<HB", len(value), 0) + value.encode()

    def start(kind: int) -> bytes:
        return record(0x809, "HH12x", 0x600, kind)

    def book(sheet_offset: int) -> bytes:
        return (
            start(5)
            + record(0x42, "H", 1200)
            + record(0x41E, "H", 164, tail=text("[h]:mm"))
            + b"".join(record(0xE0, "HH16x", 0, style) for style in (0, 14, 164))
            + record(0x85, "IHBB", sheet_offset, 0, 1, 0, tail=b"S")
            + record(0x17, "4H", 1, 0, 0, 0)
            + record(0x18, "HBBH9x", 0, 0, 1, 7, tail=b"N\x3a\0\0\1\0\1\0")
            + record(0xFC, "II", 4, 4, tail=text("id") + text("lon") + text("lat"))
            + record(0x3C, tail=text("type"))
            + record(0x0A)
        )

    sheet = [
        start(16),
        record(0x200, "IIHH2x", 0, 3, 0, 6),
        *(record(0xFD, "3HI", 0, column, 0, column) for column in range(4)),
        record(0x27E, "3HI", 1, 0, 0, 7 << 2 | 2),
        record(0xBD, "HHHIHIH", 1, 1, 0, 3 << 2 | 2, 0, 47 << 2 | 2, 2),
        record(0x204, "3H", 1, 3, 0, tail=text("hub")),
        record(0x06, "3HQ6xH", 2, 0, 0, 0xFFFF << 48, 4, tail=b"\x17\1\0T"),
        record(0x207, tail=text("T")),
        record(0x06, "3Hd6xH", 2, 1, 0, 3.01, 13, tail=b"\x24\1\0\1\0\x1e\1\0\3\x22\1\4\0"),
        record(0x06, "3Hd6xH", 2, 2, 0, 47, 5, tail=b"\1\2\0\2\0"),
        record(0x4BC, "HHBBHH", 2, 2, 2, 2, 0, 5, tail=b"\x4c\xff\xff\0\xc0"),
        *(record(0x203, "3Hd", row, 4, row, 45000.5) for row in (1, 2)),
        record(0x205, "3HBB", 2, 5, 0, 1, 0),
        record(0xE5, "5H", 1, 0, 0, 4, 5),
        record(0x0A),
    ]
    stream = book(len(book(0))) + b"".join(sheet)

    def entry(name: str, kind: int, child: int, sector: int, size: int) -> bytes:
        spelt = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBB3i36xiQ", spelt, len(spelt), kind, 1, -1, -1, child, sector, size)

    # After the header come the table of sectors, the directory, and the stream in eight sectors.
    head = struct.pack("<Q16x5H10x8i", 0xE11AB1A1E011CFD0, 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0)
    table = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    directory = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096) + entry("", 0, -1, 0, 0) * 2
    whole = (head + bytes(4)).ljust(512, b"\xff") + table.ljust(512, b"\xff") + directory + stream.ljust(4096, b"\0")
    return [bundle([("Workbook", stream)]), whole]


def shrunk(package: Path) -> Path:
    """With the smallest pages and no triggers, so that most changes hit something that is read."""
    with closing(sqlite3.connect(package)) as database:
        for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            database.execute(f'DROP TRIGGER "{name}"')
        database.executescript("PRAGMA page_size = 512; VACUUM")
    return package


def deflated(folder: Path) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.iterdir()):
            with archive.open(path.name, "w", force_zip64=path.suffix == ".shp") as member:
                member.write(path.read_bytes())
    return packed.getvalue()


def run(*command: str | Path) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def layers(scratch: Path) -> Samples:
    """What GDAL makes of the village and of each kind of shape."""

    def convert(table: Path, name: str, *options: str) -> Path:
        columns = ["-oo", "X_POSSIBLE_NAMES=lon", "-oo", "Y_POSSIBLE_NAMES=lat", "-oo", "AUTODETECT_TYPE=YES"]
        system = ["-s_srs", "EPSG:4326", "-t_srs", "EPSG:2154" if table == VILLAGE else "EPSG:4326"]
        target = scratch / f"{table.stem}-{name}"
        run("ogr2ogr", target, table, "-nln", "in", *columns, "-oo", "KEEP_GEOM_COLUMNS=NO", *system, *options)
        return target

    tables = [VILLAGE]
    for number, shape in enumerate(SHAPES + CURVES):
        tables.append(scratch / f"{number}.csv")
        tables[-1].write_text(f'id,type,seen,WKT\n1,hub,2020-01-02,"{shape}"\n2,Évry,,"{shape}"\n', "utf-8")
    plain = tables[: -len(CURVES)]
    folders = [convert(table, "shp", "-f", "ESRI Shapefile", "-lco", "ENCODING=UTF-8") for table in plain]
    # Finding the code of Esri's text is slow, and the reader `crs` does that already.
    for folder in folders:
        (folder / "in.prj").unlink()
    placed = bundled(folders[0]) + bundle([("in.prj", 'PROJCS["L93",AUTHORITY["EPSG","2154"]]')])
    packages = [shrunk(convert(table, "in.gpkg", "-lco", "SPATIAL_INDEX=NO")) for table in tables]
    geometries: list[Sample] = []
    for package in packages:
        with closing(sqlite3.connect(package)) as database:
            geometries += database.execute('SELECT geom FROM "in"').fetchone()
    kmz = convert(tables[3], "in.kmz", "-f", "LIBKML")
    return {
        "sites": [*tables, "Masts\nid;type;lon;lat\nH;hub;3°0'1\"E;47,5\nT;;3 0 2 E;47°30'N\n".encode("utf-16")],
        "shapefile": [placed, *map(bundled, folders[1:]), bundled(folders[3]).replace(b"in.shx", b"in.old")],
        "zip": [placed, deflated(folders[1]), deflated(folders[3])],
        "gpkg": [packages[0], packages[3]],
        "geometry": geometries,
        "geojson": [convert(table, "in.geojson") for table in plain[:-1]],
        "kml": [convert(table, "in.kml", "-f", "LIBKML") for table in plain[:-1]],
        "kmz": [kmz, bundled(kmz), bundled(convert(VILLAGE, "in.kmz", "-f", "LIBKML"))],
        "xlsx": [bundled(convert(table, "in.xlsx")) for table in tables[:2]],
        "ods": [bundled(convert(table, "in.ods")) for table in tables[:2]],
        "crs": [
            run("gdalsrsinfo", "--single-line", "-o", dialect, f"EPSG:{code}")
            for code in (2154, 2263, 3035, 3857, 4807, 27700, 28992, 32632)
            for dialect in ("wkt1", "wkt_esri", "wkt2")
        ],
    }


def harbor_result(number: int) -> tuple[str, str]:
    rewards = {"score": 9.5 + number, "valid": 1, "lower_is_better": 1, "inputs": 255, "score_a": 9.5, "valid_a": 1}
    result = {
        "task_name": f"task-{number % 2}",
        "agent_info": {"name": "a", "model_info": {"name": "m"}},
        "agent_result": {"n_input_tokens": 5, "n_output_tokens": 6, "cost_usd": 0.5},
        "agent_execution": {"started_at": "2026-01-01T00:00:00Z", "finished_at": "2026-01-01T00:00:09.5Z"},
        "verifier_result": {"rewards": rewards},
        "exception_info": {"exception_type": "AgentTimeoutError"} if number == 0 else None,
        "started_at": f"2026-01-01T00:00:0{number}Z",
    }
    return f"{number}/result.json", json.dumps(result)


def samples(command: str, scratch: Path) -> Samples:
    drawn, parcels, out = STORED / "village.v1.geojson", STORED / "parcels.vrp", scratch / "out"
    effort = ["--iterations", "200", "--threads", "1"]
    run(command, "prove", VILLAGE, "--streets", drawn, "--max-outage", "5", *effort, "--out", out)
    found = layers(scratch)
    found["gpkg"].append(shrunk(out / "village.gpkg"))
    found["kml"].append(out / "village.kml")
    found["crs"].append("urn:ogc:def:crs:EPSG::27700")
    for workbook in (out / "village.xlsx", ROOT / "examples/town/masts.xlsx"):
        found["xlsx"] += [workbook, bundled(workbook)]
    area = {"type": "Polygon", "coordinates": [[[3, 47], [3.004, 47], [3.004, 47.004], [3, 47]]]}
    line = {"type": "LineString", "coordinates": [[2.996, 46.998], [3.002, 47.001], [3.012, 47]]}
    overlay = [{"type": "Feature", "properties": {"duct": "yes"}, "geometry": shape} for shape in (line, area)]
    nodes = ["North", "East", "South", "West"]
    groups = {f"{a}_{b}": len(a) % 2 for a, b in itertools.permutations(nodes, 2)}
    trials = [f"{a},{c},{t},{t * ord(a) + ord(c)},2.5\n" for a in "ab" for c in "xy" for t in (1, 2)]
    return found | {
        "pbf": pbf(),
        "xls": xls(),
        "contest": [bundled(STORED / "hamlet")],
        "tsplib": [parcels, TOUR],
        "solution": [
            content(parcels) + b"%Route #1: 1 2 3 4 5\nRoute #2: 6 7 8\nRoute #3: 9 10 11\nCost 700\n",
            TOUR + "%TYPE : TOUR\nTOUR_SECTION\n1\n2\n3\n-1\nEOF\n",
        ],
        "drawn": [drawn, STORED / "village.label-v1.geojson", out / "village.geojson"],
        "ofds": [out / "village.ofds.json"],
        "overlay": [drawn, json.dumps({"type": "FeatureCollection", "features": overlay})],
        "design": [STORED / "hamlet.txt"],
        "record": [STORED / "hamlet.v1.record.json", out / "village.record.json"],
        "prices": [run(command, "prices"), *STORED.glob("*prices.toml")],
        "scenario": [SETTINGS, WORDS, STORED / "lane.scenario-v1.toml"],
        "choices": [STORED / "ridge.csv"],
        "cables": [STORED / "ridge.v3.geojson", STORED / "ridge.streets.geojson"],
        "graph": [GRAPH, GRAPH.replace("T 1\nT 3", "RootP 1\nTP 3 10.5")],
        "trench": ["VALUE 3\n1 2\n2 3\n"],
        "certificate": [*STORED.glob("*certificate.json"), *out.glob("*certificate.json")],
        "topology": [STORED / "backbone.csv", STORED / "challenge.v1.json", *TOPOLOGIES],
        "result": [
            *STORED.glob("*.traffic.json"),
            json.dumps({"2": {"North_South": [nodes[:3]]}}),
            json.dumps({"num_partitions": 2, "partitions": [groups]}),
        ],
        "series": ["time,source,target,demand\n1,North,South,4\n2,East,West,2.5\n", DEMANDS, SNDLIB_XML],
        "plan": [*(ROOT / "examples/studies").rglob("*.toml")],
        "trials": ["agent,condition,trial,score,wall_seconds\n" + "".join(trials)],
        "harbor": [bundle(map(harbor_result, range(4)))],
        "run": [bundled(STORED / "run.v1")],
    }


def main() -> None:
    command, corpus = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        for reader, own in samples(command, Path(scratch)).items():
            folder = Path(corpus, reader)
            folder.mkdir(parents=True, exist_ok=True)
            for number, sample in enumerate(own):
                (folder / f"sample-{number}").write_bytes(content(sample))


if __name__ == "__main__":
    main()
