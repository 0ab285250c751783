"""Drives the pages of traffic results, and compares what they show with the result files."""

import json
import random
import unittest

from browser import DESKTOP, HOSTILE, PHONE, PageTest, numbers

QUICK = "--iterations 20000 --threads 1"
VIEWS = "maps.map(({ viewer }) => [viewer.x, viewer.y, viewer.scale])"
# How many pixels of a map are dark blue, which is a full link.
FULL = """(side) => {
    const { canvas, pen } = maps[side].painter, { data } = pen.getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, at) => at % 4 === 0 && red < 30 && data[at + 2] > 110 && data[at + 3] > 200).length;
}"""


class Traffic(PageTest):
    def attack(self, name, arguments, device=DESKTOP):
        result = self.ringwright(f"traffic attack {arguments} --out {name}.json")
        return result, self.open(f"{name}.html", device)

    def ring(self, name, labels, capacity, chords=0):
        rng, count = random.Random(1), len(labels)
        ends = [(node, (node + 1) % count) for node in range(count)]
        ends += [(node, (node + rng.randrange(2, 9)) % count) for node in rng.sample(range(count), chords)]
        nodes = [{"id": node, "label": label} for node, label in enumerate(labels)]
        links = [{"source": source, "target": target, "capacity": capacity} for source, target in ends]
        (self.folder / name).write_text(json.dumps({"nodes": nodes, "links": links}))

    def test_the_page_shows_the_results_figures_causes_and_losses(self):
        result, page = self.attack("plain", f"--example --threshold 20% --max-nonzero 12 --paths 2 {QUICK}")
        self.assertAlmostEqual(numbers(self.figures(page)["Gap"])[0], result["gap"], 2)
        self.assertIn("The gap is the flow", page.locator("header").inner_text())
        self.assertEqual([row[0] for row in self.rows(page, "#causes")], [one["sentence"] for one in result["causes"]])
        self.assertAlmostEqual(sum(numbers(row[1])[0] for row in self.rows(page, "#losses")), result["gap"], 1)
        self.assertEqual(len(self.rows(page, "#demands")), len(result["demands"]))
        self.assertEqual(len(self.rows(page, "#overflow")), len(result["overflow"]["demands"]))
        self.assertGreater(page.evaluate(FULL, 0), 100)
        self.assert_fits(page)
        self.assert_prints_whole(page)

    def test_best_of_names_its_winner_and_shows_only_that_routing(self):
        traffic = "source,target,demand\nLondon,Paris,30\nLondon,Bordeaux,30\nLondon,Marseille,30\nParis,Bordeaux,99\n"
        (self.folder / "seen.csv").write_text(traffic)
        flags = "--heuristic best-of --groups 1 --threshold 30 --measured seen.csv --within 0%"
        result, page = self.attack("best", f"--example {flags} {QUICK}")
        self.assertGreaterEqual(result["pop_flow"], result["pinning_flow"])
        winner = "POP" if result["pop_flow"] > result["pinning_flow"] else "Pinning"
        self.assertIn(f"{winner} is the better", page.locator("header").inner_text())
        self.assertEqual("pinned" in page.locator("#demands").inner_text(), winner == "Pinning")

    def test_a_large_network_says_what_it_leaves_out_and_zooms(self):
        self.ring("large-net.json", [f"town {node % 700}" for node in range(1200)], 100, chords=400)
        result, page = self.attack("large", "large-net.json --iterations 3000 --threads 1")
        losing = sum(link["lost"] > 0 for link in result["links"])
        self.assertEqual(numbers(page.locator("#losses .note").first.inner_text())[0], losing - 200)
        self.assertRegex(page.locator("#losses").inner_text(), r"town \d+ \(\d+\)")
        before = page.evaluate(VIEWS)
        page.locator("#losses button").first.click()
        after = page.evaluate(VIEWS)
        self.assertEqual(after[0], after[1])
        self.assertGreater(after[0][2], 5 * before[0][2])
        self.assert_fits(page)

    def test_long_names_and_large_numbers_fit_a_phone(self):
        self.ring("long-net.json", HOSTILE + [f"{node} " + "Llanfairpwllgwyngyll " * 2 for node in range(4)], 4e10)
        _, page = self.attack("long", f"long-net.json --sweep 10%,20% --vary pin-hops=2 {QUICK}", PHONE)
        self.assert_fits(page)
        self.assertIsNone(page.evaluate("window.hacked"))
        self.assertRegex(self.figures(page)["Gap"], r"^[\d.]+G$")
        self.assertEqual([row[1] for row in self.rows(page, "#sweep")], ["5%", "10%", "20%"] * 2)
        self.assertIn("in % of the mean", page.locator("#sweep").inner_text())
        labels, width = page.evaluate("[maps[0].labels, maps[0].viewer.width]")
        self.assertTrue(labels and all(left >= 0 and right <= width for left, _, right, _ in labels))

    def test_ecmp_after_a_failure_says_that_it_is_exact(self):
        result, page = self.attack("ecmp", f"--example --heuristic ecmp --failures 1 {QUICK}")
        self.assertIn("exact", self.figures(page)["Upper bound"])
        for node in (node for link in result["failed_links"] for node in link):
            self.assertIn(node, page.locator("header").inner_text())
        self.assertEqual(page.evaluate("data.failed.length"), 2 * len(result["failed_links"]))
        self.assert_fits(page)

    def test_a_phone_scrolls_folds_and_names_a_tapped_link(self):
        self.ring("hosts-net.json", [f"core-router.dc-{node:02}.backbone.example.net" for node in range(8)], 100)
        _, page = self.attack("hosts", f"hosts-net.json --sweep 10% --vary heuristic=pop {QUICK}", PHONE)
        self.assertEqual(page.evaluate("new Set(shortNames).size"), 8)
        self.assertEqual(page.evaluate("getComputedStyle(maps[0].viewer.area).touchAction"), "pan-y")
        self.assertLess(page.locator("#sweep").bounding_box()["y"], 5000)
        self.assertEqual(self.rows(page, "#sweep")[-1][:2], ["heuristic=pop", ""])
        page.evaluate("maps[0].viewer.page.pick((links.x[0] + links.x[1]) / 2, (links.y[0] + links.y[1]) / 2, 5)")
        self.assertRegex(page.locator(".caption").first.inner_text(), r"dc-00.* of 100")
        page.locator("#demands .unfold").click()
        self.assertTrue(page.locator("#demands tbody tr").last.is_visible())
        self.assert_fits(page)

    def test_upgrades_and_failures_are_listed_on_a_dark_page(self):
        result = self.ringwright(f"traffic attack --example --failures 1 --upgrades 2 --out up.json {QUICK}")
        page = self.open("up.html", DESKTOP, color_scheme="dark")
        self.assertLess(numbers(page.evaluate("getComputedStyle(document.body).backgroundColor"))[0], 40)
        self.assertEqual(len(self.rows(page, "#upgrades")), 2)
        self.assertEqual(len(self.rows(page, "#failures")), len(result["by_failure"]))
        self.assertAlmostEqual(numbers(self.figures(page)["Offered"])[0], result["offered"], 1)

    def test_the_pages_of_other_attacks_fit_a_phone(self):
        result = self.ringwright(f"attack packing --dimensions 2 --bins 3 --balls 9 --out packing.json {QUICK}")
        page = self.open("packing.html", PHONE)
        self.assertEqual(len(self.rows(page, ".card:first-child")), result["heuristic"])
        self.assert_fits(page)


if __name__ == "__main__":
    unittest.main()
