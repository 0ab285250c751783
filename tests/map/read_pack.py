"""Reads the pack that ran.json names with GDAL, openpyxl and the OFDS validator, and compares it with the design."""

import csv
import json
import math
import re
import sqlite3
import subprocess
from decimal import ROUND_HALF_UP, Decimal
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
from libcoveofds.additionalfields import AdditionalFields
from libcoveofds.jsonschemavalidate import JSONSchemaValidator
from libcoveofds.python_validate import PythonValidate
from libcoveofds.schema import OFDSSchema

RAN = json.loads(Path("ran.json").read_text())["instances"][0]
FIGURES = RAN["quantities"]
DESIGN = json.loads(Path(RAN["geojson"]).read_text())
SITES = {one["properties"]["id"]: one for one in DESIGN["features"] if one["geometry"]["type"] == "Point"}
CABLES = [one["properties"] for one in DESIGN["features"] if one["geometry"]["type"] == "LineString"]
DRUM = DESIGN["ringwright"]["settings"]["prices"]["equipment"].get("drum")
TOWERS = [name for name, site in SITES.items() if site["properties"]["served_by"] != "hub"]


def near(found, expected, within=0.5):
    assert abs(found - expected) <= within, (found, expected)


def metres(line):
    total = 0.0
    for (lon_a, lat_a, *_), (lon_b, lat_b, *_) in pairwise(line):
        east = (lon_b - lon_a) * math.cos(math.radians((lat_a + lat_b) / 2))
        total += math.radians(math.hypot(east, lat_b - lat_a)) * 6_371_008.8
    return total


def gdal(path, layer):
    ran = subprocess.run(["ogr2ogr", "-f", "GeoJSON", "/vsistdout/", path, layer], capture_output=True, check=True)
    assert not ran.stderr, ran.stderr
    return json.loads(ran.stdout)["features"]


def check_formulas(book):
    """Works each one out in decimals from the stored values, and returns their cells."""
    found = set()
    for sheet in openpyxl.load_workbook(RAN["workbook"]):
        for cell in (cell for row in sheet.rows for cell in row if cell.data_type == "f"):

            def total(match, sheet=sheet):
                rows = book[match[1] or sheet.title][f"{match[2]}:{match[3] or match[2]}"]
                return repr(sum(Decimal(str(one.value or 0)) for row in rows for one in row))

            def rounded(number, _):
                return number.quantize(Decimal("0.01"), ROUND_HALF_UP)

            text = re.sub(r"(?:(\w+)!)?([A-Z]\d+)(?::([A-Z]\d+))?", total, cell.value[1:])
            result = eval(text, {"Decimal": Decimal, "SUM": Decimal, "ROUND": rounded})
            assert result == Decimal(str(book[sheet.title][cell.coordinate].value)), (sheet.title, cell.value, result)
            assert cell.number_format == "#,##0.00"
            found.add((sheet.title, cell.coordinate))
    return found


def check_works(records):
    routes, (*streets, total) = records("Routes"), records("Streets")
    for rows in (routes, streets):
        near(sum(row["cost"] or 0 for row in rows), total["cost"], 1e-6)
    near(total["cost"], FIGURES["trench_cost"])
    near(total["new_m"] + total["existing_m"] + total["built_m"], FIGURES["trench_metres"])
    near(sum(row["length_m"] for row in routes if row["trench"] != "shared"), FIGURES["trench_metres"])
    ducts = [duct["properties"] for duct in gdal(RAN["geopackage"], "ducts")]
    for status in ("new", "existing", "built"):
        near(sum(duct["length_m"] for duct in ducts if duct["status"] == status), total[f"{status}_m"])
    for key, sheet in [("routes", "Routes"), ("crossings", "Crossings")]:
        with open(RAN[key], encoding="utf-8", newline="") as file:
            assert len(records(sheet)) == len(list(csv.DictReader(file)))
    if DRUM:
        joints = records("Joints")
        assert len(joints) == sum(math.ceil(row["with_slack_m"] / DRUM) - 1 for row in records("Cables")) > 0
        assert len(joints) == len(gdal(RAN["geopackage"], "joints")) == FIGURES["extra_items"][0]["quantity"]
        near(sum(row["cost"] for row in joints), sum(item["cost"] for item in FIGURES["extra_items"][:2]), 1e-6)


def check_styles():
    """Each layer has a default style, which names only columns that it has."""
    database = sqlite3.connect(RAN["geopackage"])
    for layer, shape in database.execute("SELECT table_name, column_name FROM gpkg_geometry_columns").fetchall():
        query = "SELECT styleQML FROM layer_styles WHERE f_table_name = ? AND f_geometry_column = ? AND useAsDefault"
        ((style,),) = database.execute(query, (layer, shape))
        values = " ".join(value for node in ElementTree.fromstring(style).iter() for value in node.attrib.values())
        columns = {row[1] for row in database.execute(f"PRAGMA table_info({layer})")}
        assert set(re.findall(r'"(\w+)"', values)) <= columns


def check_workbook():
    book = openpyxl.load_workbook(RAN["workbook"], data_only=True)
    works = ["Streets", "Routes", "Crossings", *(["Joints"] if DRUM else [])]
    assert book.sheetnames == ["Summary", "Bill", *works, "Cables", "Sites", "Cuts", "Splices", "Settings"]
    formulas = check_formulas(book)
    assert {sheet for sheet, _ in formulas} == {"Summary", "Bill", "Streets"}
    assert all(("Bill", f"E{row[0].row}") in formulas for row in list(book["Bill"])[1:] if row[0].value != "rounding")

    def records(name):
        header, *rows = book[name].values
        assert len(set(header)) == len(header)
        return [dict(zip(header, row, strict=True)) for row in rows]

    summary = {row["item"]: row["value"] for row in records("Summary")}
    extras, bill = FIGURES["extra_items"], records("Bill")
    assert (summary["Build cost" if extras else "Total cost"], summary["Towers"]) == (RAN["cost"], len(TOWERS))
    if extras:
        assert summary["Grand total"] == bill[-1]["cost"] == FIGURES["grand_total"]
        assert summary.get("Grand total of this phase") == FIGURES["added_grand_total"]
        assert [row["item"] for row in bill[-len(extras) - 1 : -1]] == [item["item"] for item in extras]
        del bill[-len(extras) - 1 :]
    check_works(records)
    *items, total = bill
    for column, expected in [("cost", RAN["cost"]), *((key, FIGURES[key]) for key in ("built_cost", "added_cost"))]:
        assert total.get(column) == expected
        near(sum(item.get(column, 0) for item in items), expected or 0, 1e-6)
    for item in items[:-1]:
        near(item["quantity"] * item["price"], item["cost"], 1)
    bought = {item["item"]: item["quantity"] for item in items}
    assert (bought["closures"], bought["splices"]) == (len(TOWERS), 4 * len(TOWERS))
    assert bought["ports"] == 2 * sum(cable["kind"] == "loop" for cable in CABLES)

    cables = records("Cables")
    assert [row["cable"] for row in cables] == [cable["cable"] for cable in CABLES]
    near(sum(row["length_m"] for row in cables), FIGURES["cable_metres"])
    near(sum(row["with_slack_m"] for row in cables), sum(bought[item] for item in bought if item.startswith("cable")))

    sites = records("Sites")
    assert [row["id"] for row in sites] == list(SITES)
    for row, own in zip(sites, gdal(RAN["geopackage"], "sites"), strict=True):
        assert [row["longitude"], row["latitude"]] == SITES[row["id"]]["geometry"]["coordinates"]
        near(
            math.dist([row.get("x", row["longitude"]), row.get("y", row["latitude"])], own["geometry"]["coordinates"]),
            0,
            0.01,
        )
    towers = [row for row in sites if row["served_by"] != "hub"]
    assert max(row[f"reach_{way}_m"] for row in towers for way in "ab") == FIGURES["longest_reach_metres"]
    assert max(row[f"loss_{way}_db"] for row in towers for way in "ab") == FIGURES["worst_loss_db"]
    assert max(row["downtime_minutes"] for row in towers) == FIGURES["downtime"]["worst_minutes"]
    over = [row for row in towers if max(row["loss_a_db"], row["loss_b_db"]) > row["budget_db"]]
    assert over == [row for row in towers if row["over_budget"]] and len(over) == FIGURES["towers_over_budget"]

    cuts = records("Cuts")
    assert cuts[0]["towers_cut"] == max(row["towers_cut"] for row in cuts) == FIGURES["worst_dig"]
    with open(RAN["splices"], encoding="utf-8", newline="") as file:
        assert len(records("Splices")) == len(list(csv.DictReader(file)))
    settings = {row["setting"]: row["value"] for row in records("Settings")}
    assert settings["digest.sites"] == DESIGN["ringwright"]["inputs"]["sites"]
    assert settings["prices.trench.default"] == DESIGN["ringwright"]["settings"]["prices"]["trench"]["default"]


def check_kml():
    def length(*folders):
        return sum(metres(one["geometry"]["coordinates"]) for folder in folders for one in gdal(RAN["kml"], folder))

    marks = gdal(RAN["kml"], "Hubs") + gdal(RAN["kml"], "Towers")
    assert sorted(mark["properties"]["Name"] for mark in marks) == sorted(SITES)
    for mark in marks:
        near(metres([one["geometry"]["coordinates"] for one in (mark, SITES[mark["properties"]["Name"]])]), 0, 0.01)
    near(length("Trench"), FIGURES["street_metres"])
    near(length("Drops"), FIGURES["drop_metres"])
    if "<name>Loops" in Path(RAN["kml"]).read_text():
        near(length("Loops", "Chains"), FIGURES["cable_metres"])


def check_ofds():
    package, schema = json.loads(Path(RAN["ofds"]).read_text()), OFDSSchema()
    faults = [fault.json() for fault in JSONSchemaValidator(schema).validate(package)]
    faults += PythonValidate(schema).validate(package) + list(AdditionalFields(schema).process(package))
    assert not faults, faults[:3]
    (network,) = package["networks"]
    nodes = {node["id"]: node for node in network["nodes"]}
    hubs = {cable.get(end) for cable in CABLES for end in ("hub", "end_hub")} - {None}
    for kind, names in [("exchange", hubs), ("addDropSite", set(TOWERS))]:
        assert {name for name, node in nodes.items() if node.get("type") == [kind]} == names
        assert all(nodes[name]["location"] == SITES[name]["geometry"] for name in names)
    for span in network["spans"]:
        for end, vertex in [("start", 0), ("end", -1)]:
            near(metres([nodes[span[end]]["location"]["coordinates"], span["route"]["coordinates"][vertex]]), 0, 0.2)
    lengths = [metres(span["route"]["coordinates"]) for span in network["spans"]]
    by_duct = any("type" not in node for node in nodes.values())
    near(sum(lengths), FIGURES["trench_metres" if by_duct else "cable_metres"])
    fibre = sum(span["fibreCount"] * length for span, length in zip(network["spans"], lengths, strict=True))
    near(fibre / sum(cable["fibres"] * cable["length_m"] for cable in CABLES), 1, 1e-4)
    assert any(span["status"] == "operational" for span in network["spans"]) == (FIGURES["built_cost"] is not None)


if __name__ == "__main__":
    check_workbook()
    check_styles()
    check_kml()
    check_ofds()
