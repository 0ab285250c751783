"""Drives the pages of designs, and compares what they show with the result files."""

import json
import math
import unittest
from pathlib import Path

from browser import DESKTOP, HOSTILE, PHONE, PageTest, numbers, whole

TOWN = "town.csv --streets streets.geojson"
QUICK = "--iterations 300 --threads 1"
SETTLED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
PLACE_OF = """(id) => {
    const { viewer, places, ids } = network, site = ids.indexOf(id), box = viewer.area.getBoundingClientRect();
    const [x, y] = viewer.toScreen(places.x[site], places.y[site]);
    return [box.left + x, box.top + y];
}"""
# How many pixels of the map have the colour of a cut.
ALARM = """() => {
    const { canvas, pen } = network.painter, { data } = pen.getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, at) => at % 4 === 0 && red > 200 && data[at + 1] < 50 && data[at + 3] > 200).length;
}"""

# Whether an element lies on the screen with nothing on top of it.
IS_SEEN = """(one) => {
    const { left, top, width, height } = one.getBoundingClientRect();
    return one.contains(document.elementFromPoint(left + width / 2, top + Math.min(height / 2, 10)));
}"""
EXAMPLES = Path(__file__).parents[2] / "examples" / "town"


def collection(*lines):
    """Streets, each as its properties and its points in thousandths of a degree."""
    features = [
        {
            "type": "Feature",
            "properties": properties,
            "geometry": {"type": "LineString", "coordinates": [[x / 1000, y / 1000] for x, y in points]},
        }
        for properties, points in lines
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


def listed(page):
    return page.locator("#details textarea").input_value().split("\n") if page.locator("textarea").count() else []


def find(page, text):
    page.fill("#search", text)
    page.press("#search", "Enter")


def view(page):
    return page.evaluate("({ x: network.viewer.x, y: network.viewer.y, scale: network.viewer.scale })")


def named(cut):
    return sorted(filter(None, cut["towers"].split("; ")))


class Designs(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.ringwright("generate --towers 40 --hubs 2 --seed 3 --out town.csv --streets streets.geojson")
        # Without their mark, the streets pass for OpenStreetMap's.
        streets = cls.folder / "streets.geojson"
        streets.write_text(streets.read_text().replace("ringwright", "survey"))
        cls.safe = cls.ringwright(f"design {TOWN} --max-outage 5 --out safe {QUICK}")["instances"][0]
        cls.cheap = cls.ringwright(f"design {TOWN} --max-outage none --out cheap {QUICK}")["instances"][0]
        cls.sites = {site["id"]: site for site in cls.read_table("town.csv")}

    def test_figures_are_those_of_the_result(self):
        page, drawn = self.open("safe/town.html"), self.safe["quantities"]
        figures = self.figures(page)
        self.assertEqual(next(iter(figures.items())), ("Build cost", f"{self.safe['cost']:,} USD at example prices"))
        self.assertEqual(numbers(figures["Trench"]), [whole(drawn["trench_metres"]), whole(drawn["cable_metres"])])
        self.assertEqual(numbers(figures["Worst dig"]), [drawn["worst_dig"], 5])
        self.assertEqual(numbers(figures["Longest fibre"])[0], whole(drawn["longest_reach_metres"]))
        self.assertEqual(numbers(figures["Worst loss"])[0], drawn["worst_loss_db"])
        *items, total = self.rows(page, ".bill")
        self.assertEqual([row[0] for row in items], [item["item"] for item in drawn["items"]])
        self.assertEqual([sum(numbers(row[3])[0] for row in items)] * 2, [*numbers(total[3]), self.safe["cost"]])
        find(page, drawn["farthest_tower"])
        self.assertIn(f"{whole(drawn['longest_reach_metres']):,}\xa0m and", page.text_content("#details"))

    def test_every_duct_loses_the_towers_in_the_list_of_cuts(self):
        self.ringwright(f"design {TOWN} --objective cable --out cable {QUICK}")
        lost = "ducts.all.map((duct) => ductChoice(duct).open().sites.map((site) => network.ids[site]).sort())"
        for folder in ["safe", "cheap", "cable"]:
            cuts = self.read_table(f"{folder}/town.cuts.csv")
            self.assertEqual(sorted(self.open(f"{folder}/town.html").evaluate(lost)), sorted(map(named, cuts)))

    def test_the_worst_cut_comes_first_and_stays_lit(self):
        page, worst = self.open("cheap/town.html"), self.read_table("cheap/town.cuts.csv")[0]
        lost = [numbers(row[2])[0] for row in self.rows(page, "#cuts")]
        self.assertEqual((lost[0], lost), (int(worst["towers_cut"]), sorted(lost, reverse=True)))
        pin = page.evaluate(ALARM)
        self.assertGreater(pin, 400)
        box, (x, y) = page.locator(".viewer").bounding_box(), page.evaluate("pins[0].head")
        page.mouse.move(box["x"] + x, box["y"] + y)
        self.assertIn(f"disconnects {worst['towers_cut']} towers", page.text_content(".tip"))
        self.assertGreater(page.evaluate(ALARM), pin + 30 * lost[0])
        page.click("tr[data-pin='1']")
        page.mouse.move(5, 5)
        self.assertEqual(sorted(listed(page)), named(worst))
        self.assertGreater(page.evaluate(ALARM), pin + 30 * lost[0])
        self.assertEqual(page.locator("tr.lit").get_attribute("data-pin"), "1")

    def test_a_click_on_a_duct_lists_who_loses_service(self):
        page = self.open("cheap/town.html")
        cuts = [cut for cut in self.read_table("cheap/town.cuts.csv") if cut["kind"] == "duct"]
        longest = max(cuts, key=lambda cut: float(cut["length_m"]))
        x, y = page.evaluate("""() => {
            const { lengths } = data.ducts, duct = lengths.indexOf(Math.max(...lengths)), at = ducts.starts[duct];
            const middle = [ducts.x, ducts.y].map((axis) => (axis[at] + axis[at + 1]) / 2);
            network.viewer.show([...middle, ...middle], 1);
            const box = network.viewer.area.getBoundingClientRect();
            return [box.left + box.width / 2, box.top + box.height / 2];
        }""")
        page.mouse.click(x, y)
        self.assertEqual(sorted(listed(page)), named(longest))

    def test_a_dig_beyond_help_says_why_and_lights_its_towers(self):
        ring = [[0, 0], [0.005, 0], [0.01, 0], [0.01, 0.00005], [0.005, 0.00005], [0, 0.00005], [0, 0]]
        street = {"type": "Feature", "properties": {}, "geometry": {"type": "LineString", "coordinates": ring}}
        (self.folder / "lane.geojson").write_text(json.dumps(street))
        (self.folder / "lane.csv").write_text(
            "id,type,lon,lat\nH,hub,-0.0001,0\nA,tower,0.0101,0\nB,tower,0.0101,0.00005\n"
        )
        result = self.ringwright(f"design lane.csv --streets lane.geojson --max-outage 0 --out lane {QUICK}")
        worst, page = result["instances"][0]["quantities"]["unavoidable_cuts"][0], self.open("lane/lane.html")
        self.assertRegex(self.rows(page, "#cuts")[0][0], "no way round|every way from|on its drop")
        page.click("#cuts tbody tr")
        self.assertEqual(sorted(listed(page)), sorted(worst["towers"]))
        self.assertEqual(page.locator(".credit").count(), 0)

    def test_the_scale_bar_measures_the_map(self):
        page, (a, b) = self.open("safe/town.html"), (self.sites["hub-0"], self.sites["hub-1"])
        north, east = (float(a[axis]) - float(b[axis]) for axis in ["lat", "lon"])
        metres = 111_195 * math.hypot(north, east * math.cos(math.radians(float(a["lat"]))))
        pixels = math.dist(*(page.evaluate(PLACE_OF, site["id"]) for site in [a, b]))
        text, width = page.text_content(".scale"), page.locator(".scale i").bounding_box()["width"]
        self.assertAlmostEqual(
            numbers(text)[0] * (1000 if "km" in text else 1) / width * pixels / metres, 1, delta=0.01
        )

    def test_zoom_follows_the_distance_scrolled(self):
        page = self.open("safe/town.html")
        start = view(page)["scale"]
        page.hover(".viewer")
        for across, down in [(0, -2)] * 20 + [(60, 0)]:
            page.mouse.wheel(across, down)
        page.evaluate(SETTLED)
        self.assertAlmostEqual(view(page)["scale"] / start, 1.1, delta=0.02)

    def test_the_keyboard_reaches_sites_loops_and_cuts(self):
        page = self.open("safe/town.html")
        find(page, "tower-7")
        page.focus(".viewer")
        start = view(page)
        for key in ["Escape", "+", "+", "+", "ArrowLeft", "ArrowRight", "Enter"]:
            page.keyboard.press(key)
        self.assertGreater(view(page)["scale"], start["scale"])
        self.assertEqual(page.text_content("#details h2"), "tower-7")
        page.press("#details .near button:has-text('Drop') >> nth=0", "Enter")
        self.assertIn("tower-7", listed(page))
        page.press("tr[data-loop='1'] button", "Enter")
        self.assertEqual(len(listed(page)), sum(numbers(" ".join(self.rows(page, "#loops")[0][2:4]))))

    def test_fingers_pinch_and_tap(self):
        page = self.open("safe/town.html", PHONE)
        find(page, "tower-7")
        page.click("#details >> text=Clear")
        page.locator(".viewer").scroll_into_view_if_needed()
        start, (x, y) = view(page), page.evaluate(PLACE_OF, "tower-7")
        self.touch(page, *([(x - apart, y), (x + apart, y)] for apart in [30, 60, 90]))
        self.assertAlmostEqual(view(page)["scale"] / start["scale"], 3, delta=0.05)
        self.assertLess(math.dist(page.evaluate(PLACE_OF, "tower-7"), (x, y)), 2)
        page.touchscreen.tap(x, y)
        self.assertEqual(page.text_content("#details h2"), "tower-7")

    def test_hostile_and_long_names_stay_text_and_in_their_place(self):
        ids = [*HOSTILE, "twin"]
        places = [(0, 0), (1, 0), (1, 1), (0, 1), (0, 1)]
        names = ["Vaduz Central Exchange (Äulestrasse)", *HOSTILE[:3], ""]
        rows = zip(ids, names, ["hub"] + ["tower"] * 4, places, strict=True)
        sites = [
            {"id": id, "name": name, "type": kind, "lon": x / 100, "lat": y / 100} for id, name, kind, (x, y) in rows
        ]
        self.write_table("odd.csv", sites)
        self.ringwright(f"design odd.csv --out odd {QUICK}")
        self.write_table("odd.csv", sites[:3])
        self.ringwright(f"design odd.csv --out fewer {QUICK}")
        self.ringwright("compare odd fewer --out odd/both.html")
        for name, device in [("odd", DESKTOP), ("odd", PHONE), ("both", PHONE)]:
            page = self.open(f"odd/{name}.html", device)
            for text, site in [("aulestr", sites[0]), *((site["id"], site) for site in sites[1:4])]:
                find(page, text)
                self.assertEqual(page.text_content("#details h2"), f"{site['name']} ({site['id']})")
                page.mouse.move(*page.evaluate(PLACE_OF, site["id"]))
                self.assertIn(site["id"], page.text_content(".tip"))
                self.assert_fits(page)
            page.mouse.click(*page.evaluate(PLACE_OF, "twin"))
            page.click("#details .near >> text=twin")
            self.assertEqual(page.text_content("#details h2"), "twin")
            self.assertEqual((page.evaluate("window.hacked"), page.locator("img, .credit").count()), (None, 0))

    def test_a_dark_page_prints_whole_and_light(self):
        self.ringwright(f"design {TOWN} --max-loop 2 --max-chain 0 --sweep none --out swept {QUICK}")
        page = self.open("swept/town.html", color_scheme="dark")
        self.assertLess(max(numbers(page.evaluate("getComputedStyle(document.body).backgroundColor"))), 40)
        self.assertEqual(len(self.rows(page, "#sweep")), 2)
        self.assert_fits(page)
        find(page, "tower-7")
        zoomed = view(page)
        self.assert_prints_whole(page)
        self.assertEqual(view(page), zoomed)
        self.assertIn("©OpenStreetMapcontributors", self.printed(page)[1])

    def test_a_phase_is_shown_apart(self):
        new = {**self.sites["tower-7"], "id": "new", "lat": float(self.sites["tower-7"]["lat"]) + 0.002}
        self.write_table("more.csv", [*self.sites.values(), new])
        flags = f"--streets streets.geojson --max-outage 5 --lock safe/town.geojson {QUICK}"
        drawn = self.ringwright(f"design more.csv {flags} --out phase")["instances"][0]["quantities"]
        page = self.open("phase/more.html", PHONE)
        money = [(label, numbers(value)[0]) for label, value in list(self.figures(page).items())[:2]]
        self.assertEqual(money, [("This phase", drawn["added_cost"]), ("Built before", drawn["built_cost"])])
        built = page.evaluate("sum([...built].map((duct) => data.ducts.lengths[duct]))")
        self.assertAlmostEqual(built, self.safe["quantities"]["trench_metres"], delta=2)
        self.assert_fits(page)

    def test_demands_are_shown(self):
        needs = {site: [1, 3, 0, 7, 2][number % 5] for number, site in enumerate(self.sites) if "tower" in site}
        self.write_table("needs.csv", [{**site, "need": needs.get(site["id"], "")} for site in self.sites.values()])
        self.ringwright(
            f"design needs.csv --streets streets.geojson --demand-column need --max-outage 5 --out n {QUICK}"
        )
        page = self.open("n/needs.html", PHONE)
        self.assertEqual(numbers(self.figures(page)["Towers"])[:2], [40, sum(needs.values())])
        self.assertEqual(sum(numbers(" ".join(self.rows(page, "#loops")[-1][4:6]))), sum(needs.values()))
        find(page, "tower-18")
        self.assertIn("Its demand is 7, which takes 14 fibres.", page.text_content("#details"))
        page.click("tr[data-pin='1']")
        self.assertIn(f"with a demand of {sum(needs[tower] for tower in listed(page))}.", page.text_content("#details"))
        self.assert_fits(page)
        self.assert_prints_whole(page)

    def test_a_comparison_shows_both_designs(self):
        result = self.ringwright("compare safe cheap --out both.html")
        page = self.open("both.html")
        costs = [self.safe["cost"], self.cheap["cost"]]
        self.assertEqual(numbers(" ".join(self.rows(page, "#sides")[0][1:])), [*costs, costs[1] - costs[0]])
        self.assertEqual([row[0] for row in self.rows(page, "#changes")], [one["tower"] for one in result["moved"]])
        drawn = page.evaluate("""() => trenches.map(({ x, y, starts }) => x.reduce((sum, _, at) =>
            sum + (starts.includes(at) || at > starts.at(-1) ? 0 : Math.hypot(x[at] - x[at - 1], y[at] - y[at - 1])), 0)
            * data.backdrop.metres_per_step)""")
        for metres, side in zip(drawn, "ab", strict=True):
            self.assertAlmostEqual(metres / result[side]["trench_metres"], 1, delta=0.01)
        self.assertEqual(page.locator(".credit").count(), 1)
        sides = {row[0]: row[1:3] for row in self.rows(page, "#sides")}
        worst = [str(run["quantities"]["worst_dig"]) for run in [self.safe, self.cheap]]
        self.assertEqual((sides["Worst dig, towers"], [name for name in sides if "cut" in name]), (worst, []))
        self.assertIn("at example prices", self.figures(page)["Cost of B against A"])
        self.assertEqual(self.rows(page, "#alterations")[0], ["max_outage was 5, and is none"])
        lines = [row for row in self.rows(page, "#alterations") if len(row) == 2 and row[0] != "Together"]
        self.assertEqual(sum(sum(numbers(cost)) for _, cost in lines), costs[1] - costs[0])
        self.assertEqual(numbers(page.text_content(".total")), [costs[1] - costs[0]])
        page.click("#alterations tbody tr:has-text('given up') >> nth=0")
        self.assertGreater(page.evaluate("network.chosen.trench.all.length"), 0)
        self.assertIn("given up", page.text_content("#details"))
        self.assert_fits(self.open("both.html", PHONE))
        self.assert_fits(page)
        self.assert_prints_whole(page)

    def test_matrices_and_graphs_have_the_same_page(self):
        edges = "E 1 2 3\nE 2 3 4\nE 2 4 5\nE 3 4 20\n"
        terminals = "SECTION Terminals\nTerminals 3\nT 1\nT 3\nT 4\nEND\nEOF\n"
        (self.folder / "g.gr").write_text(f"SECTION Graph\nNodes 4\nEdges 4\n{edges}END\n{terminals}")
        self.ringwright(f"design g.gr --out g {QUICK}")
        page = self.open("g/g.html", PHONE)
        self.assertEqual(self.figures(page)["Weight of the tree"], "12")
        self.assertTrue(page.locator(".scale").is_hidden())
        result = self.ringwright(f"design --example --out e {QUICK}")
        page = self.open("e/example.html")
        self.assertEqual(numbers(self.figures(page)["Total cable"]), [result["total"]])
        page.click("tr[data-loop='1']")
        lines = (self.folder / "e/example.txt").read_text().split("b")[1].split("c")
        self.assertEqual(sorted(listed(page)), sorted(tower for line in lines for tower in line.split()[1:]))

    def test_sites_on_both_sides_of_longitude_180_make_a_map(self):
        rows = "id,type,lon,lat\nH,hub,179.99,-16.8\nA,tower,-179.99,-16.8\nB,tower,-179.99,-16.79\n"
        (self.folder / "am.csv").write_text(rows)
        self.ringwright(f"design am.csv --out am {QUICK}")
        page = self.open("am/am.html")
        hub, a, b = (page.evaluate(PLACE_OF, site) for site in "HAB")
        self.assertAlmostEqual((a[0] - hub[0]) / (a[1] - b[1]), 2 * math.cos(math.radians(16.8)), delta=0.01)
        cable = json.loads((self.folder / "am/am.geojson").read_text())["features"][0]
        self.assertEqual(cable["geometry"]["type"], "MultiLineString")

    def test_a_cut_across_longitude_180_has_its_pin_and_its_site(self):
        rows = "id,type,lon,lat\nfar,hub,179.9,-16.7\nH,hub,179.99,-16.8\nA,tower,-179.995,-16.8\n"
        (self.folder / "fiji.csv").write_text(rows)
        self.ringwright(f"design fiji.csv --objective cable --out fiji {QUICK}")
        page = self.open("fiji/fiji.html")
        self.assertRegex(self.rows(page, "#cuts")[0][0], r"^1\. Near [HA]$")
        west, east = (page.evaluate(PLACE_OF, site)[0] for site in "HA")
        foot = page.evaluate("pins[0].place && pins[0].foot[0]") + page.locator(".viewer").bounding_box()["x"]
        self.assertAlmostEqual(foot, (west + east) / 2, delta=1)

    def test_a_comparison_says_how_each_design_serves_a_tower(self):
        for name, gone in [("first", "tower-7"), ("second", "tower-8")]:
            self.write_table(f"{name}.csv", [site for site in self.sites.values() if site["id"] != gone])
            self.ringwright(f"design {name}.csv --streets streets.geojson --max-outage 5 --out {name} {QUICK}")
        self.ringwright("compare first second --out grown.html")
        new, gone, *moved = self.rows(self.open("grown.html"), "#changes")
        self.assertEqual(
            (new[:3], gone[::3]), (["tower-7", "Only B serves it", "not served"], ["tower-8", "not served"])
        )
        for service in [new[3], gone[2]]:
            self.assertRegex(service, "hub-[01]")
        for tower, what, *_ in moved:
            self.assertRegex(what, f"^{tower} (left|hangs from|went with its chain|is fed from) ")

    def test_the_places_have_one_ranking_and_each_figure_goes_to_its_place(self):
        # Twelve towers hang off a dead end, so more than ten places rank above any that the limit applies to.
        block = [(0, 0), (5, 0), (5, 5), (0, 5), (0, 0)]
        (self.folder / "spur.geojson").write_text(collection(({}, block), ({"name": "Long Lane"}, [(5, 0), (20, 0)])))
        towers = "".join(f"t{at},tower,{at / 1000},0.0001\n" for at in range(7, 21))
        (self.folder / "spur.csv").write_text(f"id,type,lon,lat\nH,hub,0,0\nn,tower,0.003,0.005\n{towers}")
        run = self.ringwright(f"design spur.csv --streets spur.geojson --max-outage 2 --out spur {QUICK}")
        drawn, page = run["instances"][0]["quantities"], self.open("spur/spur.html")
        rows = self.rows(page, "#cuts")
        ranks, lost = [numbers(row[0])[0] for row in rows], [numbers(row[2])[0] for row in rows]
        self.assertEqual((ranks[:10], lost), (list(range(1, 11)), sorted(lost, reverse=True)))
        self.assertEqual(page.evaluate("pins.map((pin) => pin.rank)"), ranks)
        self.assertEqual(len({row[0].split(" ", 1)[1] for row in rows}), len(rows))
        self.assertNotIn("0", [row[1] for row in rows])
        self.assertTrue(any("Long Lane, " in row[0] for row in rows))
        for label, key in [("Worst dig", "worst_dig"), ("Worst avoidable dig", "worst_avoidable_cut")]:
            if drawn[key]:
                page.click(f"dt:text-is('{label}') + dd button")
                self.assertEqual(len(listed(page)), drawn[key])
        worst = [("Worst loss of a hub", "H"), ("Worst downtime", drawn["downtime"]["worst_site"])]
        for label, site in [*worst, ("Longest fibre", drawn["farthest_tower"])]:
            page.click(f"dt:text-is('{label}') + dd button")
            self.assertEqual(page.text_content("#details h2"), site)

    def test_the_digs_round_one_junction_are_one_place(self):
        page = self.open("cheap/town.html")
        pins = page.evaluate(
            "pins.map(({ at, towers }) => [at.map((axis) => axis * data.backdrop.metres_per_step), towers])"
        )
        for index, ((at, towers), row) in enumerate(zip(pins, self.rows(page, "#cuts"), strict=True)):
            is_in_worse = any(math.dist(at, other) < 29 and set(towers) <= set(lost) for other, lost in pins[:index])
            self.assertFalse(is_in_worse and numbers(row[1])[0] < 60, row)

    def test_on_a_phone_the_answer_comes_into_view(self):
        page = self.open("safe/town.html", PHONE)
        page.locator(".viewer").scroll_into_view_if_needed()
        page.touchscreen.tap(*page.evaluate(PLACE_OF, "hub-0"))
        self.assertTrue(page.locator("#details h2").evaluate(IS_SEEN))
        page.tap("tr[data-pin='4']")
        self.assertTrue(page.text_content("#details h2").startswith("4. "))
        for part in ["#details h2", "#details strong", ".viewer"]:
            self.assertTrue(page.locator(part).evaluate(IS_SEEN), part)
        self.assert_fits(page)

    def test_a_double_click_picks_one_row_and_the_focus_stays_in_view(self):
        page = self.open("safe/town.html")
        for rank in [2, 9]:
            row = page.locator(f"tr[data-pin='{rank}']")
            row.scroll_into_view_if_needed()
            before = row.bounding_box()
            row.dblclick(delay=50)
            self.assertEqual(
                (page.locator("tr.lit").get_attribute("data-pin"), row.bounding_box()), (str(rank), before)
            )
        # The page scrolls to the map between the two clicks.
        page.dblclick("tr[data-loop='1']", delay=50)
        self.assertEqual(page.text_content("#details h2"), "Loop 1")
        for device in [DESKTOP, PHONE]:
            page = self.open("safe/town.html", device)
            for row in ["tr[data-pin='10']", "tr[data-loop='1']"]:
                page.press(f"{row} button", "Enter")
                self.assertTrue(page.locator(":focus").evaluate(IS_SEEN), row)

    def test_a_sweep_says_why_a_limit_has_no_design_and_outlasts_the_next_run(self):
        # Each way round the block is too long for a loop that takes both.
        (self.folder / "block.geojson").write_text(collection(({}, [(0, 0), (9, 0), (9, 9), (0, 9), (0, 0)])))
        (self.folder / "block.csv").write_text("id,type,lon,lat\nH,hub,0,0\nA,tower,0.003,0\n")
        flags = f"block.csv --streets block.geojson --max-outage none --max-loop-length 1000 --out block {QUICK}"
        reason = self.ringwright(f"design {flags} --sweep 0")["sweep"][0]["no_design"]
        self.ringwright(f"design {flags}")
        page = self.open("block/block.html", PHONE)
        self.assertEqual([row[0] for row in self.rows(page, "#sweep")], ["0", "none (this design)"])
        self.assertIn(f"No design for the limit 0: {reason[:30]}", page.text_content("#sweep .note"))
        self.assertNotIn("`", page.text_content("#sweep .note"))
        self.assertEqual(page.locator("#sweep .chart").count(), 1)
        self.assert_fits(page)

    def test_least_cable_has_one_figure_for_its_cable(self):
        result = self.ringwright(f"design {TOWN} --objective cable --out least {QUICK}")
        page = self.open("least/town.html")
        figures = self.figures(page)
        self.assertEqual(
            numbers(f"{figures['Total cable']} {self.rows(page, '#loops')[-1][-1]}"), [result["total"]] * 2
        )
        self.assertEqual(len(numbers(figures["Trench"])), 1)
        self.ringwright("compare least least --out same.html")
        page = self.open("same.html")
        self.assertEqual(numbers(self.figures(page)["Trench"]), [0, *numbers(figures["Trench"])])
        self.assertEqual([row[0] for row in self.rows(page, "#sides")][:2], ["Trench, m", "Cable, m"])

    def test_streets_crossings_joints_downtime_and_own_lines_are_shown(self):
        """H and A are 1,112 m apart, along two streets. A duct is there for the first 334 m."""
        lines = [({"name": "High Street"}, [(0, 0), (6, 0)]), ({"name": HOSTILE[1]}, [(6, 0), (10, 0)])]
        rail = ({"railway": "rail", "name": "Coast Line"}, [(8, -1), (8, 1)])
        lines = [({**tags, "highway": "residential"}, points) for tags, points in lines]
        (self.folder / "w.geojson").write_text(collection(*lines, rail))
        (self.folder / "w-ducts.geojson").write_text(collection(({}, [(0, 0), (3, 0)])))
        (self.folder / "w.csv").write_text("id,type,lon,lat\nH,hub,0,0\nA,tower,0.01,0\n")
        (self.folder / "w.toml").write_text(
            "currency = 'EUR'\n[trench]\ndefault = 10\n[cable]\n12 = 1\n[equipment]\ndrum = 2000\njoint = 600\n"
            "[bill]\nContingency = { percent = 10 }\n[downtime]\ndigs_per_km_year = 0.1\nhours_to_mend = 10\n"
        )
        flags = "--streets w.geojson --ducts w-ducts.geojson --prices w.toml --max-outage none --on-loop A"
        cost = self.ringwright(f"design w.csv {flags} --out w {QUICK}")["total"]
        page = self.open("w/w.html")
        streets = {row[0]: numbers(" ".join(row[1:3])) for row in self.rows(page, "#streets")}
        for street, metres in [("High Street", [334, 334]), (HOSTILE[1], [445, 0]), ("All", [778, 334])]:
            self.assertLess(math.dist(streets[street], metres), 1.5, streets)
        self.assertEqual([row[0] for row in self.rows(page, "#crossings")], ["1. railway, Coast Line"])
        self.assertEqual([row[0::2] for row in self.rows(page, "#joints")], [["Joint 1 of loop 1", "2,000"]])
        *lines, total = self.rows(page, ".bill:has-text('On top')")
        self.assertEqual(lines[-1][:2], ["Contingency", "10%"])
        self.assertEqual(numbers(f"{total[3]} {self.figures(page)['Grand total']}"), [round(1.1 * (cost + 600), 2)] * 2)
        # 1.112 km, at a dig in ten years for each, and 600 minutes a dig.
        self.assertAlmostEqual(numbers(self.rows(page, "#downtime")[0][1])[0], 66.7, delta=0.5)
        page.click("#downtime tbody tr")
        self.assertIn(f"{self.rows(page, '#downtime')[0][1]}\xa0minutes a year", page.text_content("#details"))
        page.click("#crossings tbody tr")
        (west, _), (east, _) = (page.evaluate(PLACE_OF, site) for site in "HA")
        box = page.locator(".viewer").bounding_box()
        self.assertAlmostEqual((box["x"] + box["width"] / 2 - west) / (east - west), 0.8, delta=0.01)
        page.click("#streets >> text=High Street")
        self.assertAlmostEqual(
            page.evaluate("sum([...existing].map((duct) => data.ducts.lengths[duct]))"), 334, delta=1
        )

        page.keyboard.press("Escape")
        page.click("text=Show all")
        (west, y), (east, _), box = (
            *(page.evaluate(PLACE_OF, site) for site in "HA"),
            page.locator(".viewer").bounding_box(),
        )
        beside = "([x, y]) => [...network.painter.pen.getImageData(x, y, 1, 1).data]"
        in_duct, in_trench = (
            page.evaluate(beside, [west + share * (east - west) - box["x"], y + 3 - box["y"]]) for share in [0.2, 0.7]
        )
        self.assertEqual((in_duct, in_trench[3]), ([0xF3, 0xDC, 0x8E, 255], 0))
        self.assertIn("in an existing duct", page.text_content("#legend"))
        self.assertIsNone(page.evaluate("window.hacked"))
        self.assert_prints_whole(page)
        self.assert_fits(self.open("w/w.html", PHONE))

    def test_the_first_sheet_has_the_map_and_paper_has_only_what_is_shown(self):
        (self.folder / "extras.toml").write_text("[trench]\ndefault = 59\n[bill]\nContingency = { percent = 10 }\n")
        flags = f"--streets {EXAMPLES}/streets.geojson --prices extras.toml --max-outage 5 --iterations 0 --threads 1"
        flags += " --crs EPSG:2154 --hub hub-0,hub-1,hub-2"
        self.ringwright(f"design {EXAMPLES}/masts.xlsx {flags} --out phase-1")
        self.ringwright(f"design {EXAMPLES}/grown.xlsx {flags} --lock phase-1/masts.gpkg --out phase-2")
        self.ringwright("compare phase-1 phase-2 --out growth.html")
        for name in ["phase-1/masts.html", "phase-2/grown.html", "growth.html"]:
            sheets, _ = self.printed(self.open(name))
            texts = [sheet.get_textpage().get_text_range() for sheet in sheets]
            self.assertRegex(texts[0], "loop, each in its colour|trench of B")
            self.assertNotRegex("".join(texts), r"(tower|hub)(-\r?\n|[\x02\ufffe]\s*)\d")
        page = self.open("growth.html")
        page.uncheck("#show-a")
        self.assertEqual([part in self.printed(page)[1] for part in ["trenchofA", "trenchofB"]], [False, True])
        # No line ends within an id on a phone either.
        broken = """() => [...document.querySelectorAll("td.text, dd")].flatMap((cell) => {
            const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), range = new Range(), found = [];
            while (walker.nextNode()) {
                for (const id of walker.currentNode.data.matchAll(/(tower|hub)-\\d+/g)) {
                    range.setStart(walker.currentNode, id.index), range.setEnd(walker.currentNode, id.index + id[0].length);
                    if (range.getClientRects().length > 1) found.push(id[0]);
                }
            }
            return found;
        })"""
        for name in ["phase-2/grown.html", "growth.html"]:
            page = self.open(name, PHONE)
            self.assertEqual(page.evaluate(broken), [])
            self.assert_fits(page)

    def test_the_search_takes_plain_letters_and_down_enters_its_list(self):
        names = {"H": "Łódź", "A": "Øresund", "B": "Große Straße", "C": "Øresund Syd"}
        kinds = {"H": "hub"}
        sites = [
            {"id": id, "name": name, "type": kinds.get(id, "tower"), "lon": at / 100, "lat": 0}
            for at, (id, name) in enumerate(names.items())
        ]
        self.write_table("letters.csv", sites)
        self.ringwright(f"design letters.csv --out letters {QUICK}")
        page = self.open("letters/letters.html")
        for typed, site in [("lodz", "H"), ("oresund", "A"), ("grosse strasse", "B"), ("ŁÓDŹ", "H")]:
            find(page, typed)
            self.assertEqual(page.text_content("#details h2"), f"{names[site]} ({site})")
        page.fill("#search", "oresund")
        for key in ["ArrowDown", "ArrowUp", "ArrowDown", "ArrowDown", "ArrowDown", "Enter"]:
            page.keyboard.press(key)
        self.assertEqual(page.text_content("#details h2"), "Øresund Syd (C)")
        self.assertTrue(page.locator(":focus").evaluate(IS_SEEN))

    def test_long_tables_fold_on_a_screen_and_print_whole(self):
        self.ringwright(f"design {TOWN} --max-loop 1 --max-chain 0 --max-outage none --out many {QUICK}")
        page = self.open("many/town.html", PHONE)
        shown = page.locator("#loops tbody tr:visible")
        self.assertEqual(shown.count(), 10)
        self.assert_prints_whole(page)
        page.tap("#loops >> text=Show all 40 rows")
        self.assertEqual(shown.count(), 40)
        self.ringwright("compare safe many --out many.html")
        self.assertEqual(self.open("many.html", PHONE).locator("#changes tbody tr:visible").count(), 10)


if __name__ == "__main__":
    unittest.main()
