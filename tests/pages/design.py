"""Drives the pages of designs, and compares what they show with the result files."""

import json
import math
import unittest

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


if __name__ == "__main__":
    unittest.main()
