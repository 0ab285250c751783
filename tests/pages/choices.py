"""Drives the pages of a rollout, of designs that choose their sites and hubs, and of a revision."""

import unittest

from browser import DESKTOP, HOSTILE, PHONE, PageTest, numbers

BUILD = "--streets streets.geojson --max-outage 5 --iterations 1500 --threads 1"
# The towers that the map draws as served, and the metres of trench that it draws as dug.
STANDING = """() => [
    now.towerGroups.flatMap(([, own]) => own).map((site) => network.ids[site]).sort(),
    sum(now.ductGroups.flatMap(([, own]) => own).map((duct) => data.ducts.lengths[duct])),
]"""
PICTURE = "network.painter.canvas.toDataURL()"


class Choices(PageTest):
    @classmethod
    def design(cls, flags):
        return cls.ringwright(f"design {flags} {BUILD}")["instances"][0]

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.ringwright("generate --towers 40 --hubs 5 --seed 2 --out town.csv --streets streets.geojson")
        cls.sites = cls.read_table("town.csv")
        for number, site in enumerate(cls.sites):
            site["name"] = HOSTILE[number % 8] if number % 8 < len(HOSTILE) else ""
            site["worth"] = {10: 1, 11: 2, 20: 900000}.get(number, "")
            site["opening"] = ["", "", 1000, 2000, 10**8][number] if number < 5 else ""
        cls.write_table("town.csv", cls.sites)
        choices = "--value-column worth --hub-cost-column opening --max-loop 6 --max-chain 0 --loops-per-hub 3"
        cls.chosen = cls.design(f"town.csv {choices} --rollout 5 --out chosen")

    def details(self, page, site):
        page.fill("#search", site)
        page.press("#search", "Enter")
        return page.locator("#details").text_content()

    def test_the_slider_shows_each_phase_by_keyboard(self):
        page, order = self.open("chosen/town.html"), self.read_table("chosen/town.rollout.csv")
        pictures, dug = set(), []
        page.press("#phase", "Home")
        for phase, row in zip(self.chosen["rollout"], self.rows(page, "#rollout"), strict=True):
            figures = [phase[key] for key in ["phase", "added", "cost", "sites", "value", "worst_dig"]]
            self.assertEqual(numbers(" ".join(row)), figures)
            said = [phase["phase"], 5, phase["sites"], phase["value"], phase["cost"]]
            self.assertEqual(numbers(page.get_attribute("#phase", "aria-valuetext")), said)
            towers, metres = page.evaluate(STANDING)
            self.assertEqual(towers, sorted(step["id"] for step in order if int(step["phase"]) <= phase["phase"]))
            pictures.add(page.evaluate(PICTURE))
            dug.append(metres)
            page.press("#phase", "ArrowRight")
        self.assertEqual((len(pictures), dug), (5, sorted(dug)))
        self.assertAlmostEqual(dug[-1], self.chosen["quantities"]["trench_metres"], delta=2)
        page.click("tr[data-phase='2']")
        self.assertEqual(page.input_value("#phase"), "2")
        self.assertIn(f"adds {int(order[3]['added']):,}", self.details(page, order[3]["id"]))

    def test_what_is_left_out_and_what_is_opened_is_shown(self):
        page, unserved = self.open("chosen/town.html"), self.chosen["unserved"]
        figures = self.figures(page)
        self.assertEqual(numbers(figures["Towers"])[:2], [40 - len(unserved), 40])
        self.assertEqual(numbers(figures["Value served"]), [self.chosen["value_served"], self.chosen["value_lost"]])
        self.assertEqual(numbers(figures["Loops"])[0], self.chosen["loops"])
        self.assertEqual(len(self.rows(page, "#unserved")), len(unserved) + 1)
        self.assertIn("An unserved tower.Its value is", self.details(page, unserved[0]))
        self.assertIn("not opened.It costs 100,000,000", self.details(page, "hub-4"))
        self.assertIn("fed by Trunk", self.details(page, self.chosen["hubs_opened"][0]))
        page.click("#details button:has-text('Trunk')")
        self.assertIn("It feeds the new hub", page.locator("#details").text_content())
        self.assertEqual(page.locator(".y-title", has_text="Cost plus value left out").count(), 1)
        self.assertIsNone(page.evaluate("window.hacked"))

    def test_the_pages_fit_also_where_nobody_is_served(self):
        self.design("town.csv --budget 1 --rollout --out nobody")
        for folder in ["chosen", "nobody"]:
            for device in [DESKTOP, PHONE]:
                self.assert_fits(self.open(f"{folder}/town.html", device))

    def test_a_revision_keeps_its_names_and_shows_the_words_in_force(self):
        self.design("town.csv --max-loop 6 --out first")
        sites = [row for row in self.read_table("first/town.splices.csv") if row["to"] == "pigtail"]
        loops = {row["tower"]: row["cable"].split("-")[0] for row in sites}
        self.write_table("fewer.csv", [site for site in self.sites if loops.get(site["id"]) != "L1"])
        counts = {name: list(loops.values()).count(name) for name in loops.values() if name not in ["L1", "L2"]}
        a, b = [tower for tower, name in loops.items() if name == max(counts, key=counts.get)][:2]
        ends = [f"{site['lon']},{site['lat']}" for site in self.sites[:2]]
        words = f"--freeze L2 --apart {a},{b} --crossing '{ends[0]} {ends[1]}:9000000'"
        revision = self.design(f"fewer.csv --max-loop 6 --revise first/town.geojson {words} --out revised")["revision"]
        page = self.open("revised/fewer.html")
        cables = {row["cable"].split("-")[0] for row in self.read_table("revised/fewer.splices.csv")}
        listed = [row[0] for row in self.rows(page, "#loops")[:-1]]
        self.assertEqual(sorted(listed), sorted(f"Loop {name[1:]}" for name in cables))
        self.assertNotIn("Loop 1", listed)
        page.click("#loops tbody tr")
        self.assertEqual(page.locator("#details h2").text_content(), "Loop 2")
        changes = dict(self.rows(page, "#revision"))
        self.assertEqual((changes["Loop 1"], numbers(changes["Dropped"])[0]), ("is gone", len(revision["dropped"])))
        review = self.rows(page, "#review")
        self.assertEqual([row[0] for row in review], ["Frozen", "Apart", "New crossing"])
        self.assertIn("not dug", review[2][1])
        self.assertIn("frozen", page.locator("#legend").text_content())
        for row in page.locator("tr[data-remark]").all():
            row.dispatch_event("click")
            self.assertEqual(page.locator("#details h2").text_content(), row.locator("td").first.text_content())
        self.assert_fits(self.open("revised/fewer.html", PHONE))


if __name__ == "__main__":
    unittest.main()
