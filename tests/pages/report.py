"""Drives the arena's report, and compares what it shows with its JSON."""

import random
import unittest
from pathlib import Path
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree

from browser import DESKTOP, HOSTILE, PHONE, PageTest, numbers

TABLET = {"viewport": {"width": 700, "height": 800}}
UNFOLD = "document.querySelectorAll('details').forEach(one => one.open = true)"
PLAN = """task = "fibre"
time = 20
trials = 2
bound = 1000
generate = { towers = 40, seed = 1 }
agents = { near.preset = "nearest-neighbour", quitter.preset = "early-quitter" }
conditions = { plain = {}, goal.goal = "stored" }
"""


class Reports(PageTest):
    def table(self, name, agents, conditions):
        rng = random.Random(1)
        rows = [
            {
                "agent": agent,
                "condition": condition,
                "trial": trial,
                "score": "" if place == 1 and trial > 1 else 32_000_000 + 40_000 * place + rng.randrange(90_000),
                "cost_usd": 1.5 if trial == 1 and place % 2 == 0 else "",
            }
            for place, agent in enumerate(agents)
            for condition in conditions
            for trial in range(1, 6)
        ]
        self.write_table(f"{name}.csv", rows)
        return self.ringwright(f"bench report {name}.csv --out {name}")

    def test_a_dozen_agents_open_with_a_ranking_and_say_what_cost_is_known(self):
        report = self.table("dozen", [f"agent-{number}" for number in range(12)], ["base"])
        for device in [PHONE, TABLET, DESKTOP]:
            page = self.open("dozen/report.html", device)
            self.assertEqual(page.locator(".card").first.get_attribute("id"), "ranking")
            self.assertLess(page.evaluate("document.documentElement.scrollHeight"), 8000)
            page.evaluate(UNFOLD)
            self.assert_fits(page)
        ranking = self.rows(page, "#ranking")
        self.assertEqual([row[0] for row in ranking], [f"{one['place']}. {one['agent']}" for one in report["ranking"]])
        self.assertIn(["agent-1", "4 of 5"], [[row[0].split()[1], row[2]] for row in ranking[-3:]])
        self.assertEqual([row[2] for row in self.rows(page, "#cost")[:2]], ["1.5 (1 of 5)", "unknown (0 of 5)"])
        self.assertEqual(page.locator("#trials circle").count(), 56)
        self.assert_prints_whole(page)

    def test_long_and_hostile_names_stay_text_and_in_view(self):
        conditions = [f"goal-mode-with-the-evaluator-{number}" for number in range(8)]
        self.table("names", [*HOSTILE, "bell\x07"], conditions)
        for device in [PHONE, TABLET, DESKTOP]:
            page = self.open("names/report.html", device)
            page.evaluate(UNFOLD)
            self.assert_fits(page)
            self.assertIsNone(page.evaluate("window.hacked"))
        self.assertTrue(all(name in page.locator("#differences").inner_text() for name in conditions))
        for name in ["trials", "differences"]:
            texts = ElementTree.parse(self.folder / f"names/{name}.svg").iter("{http://www.w3.org/2000/svg}text")
            self.assertTrue(any(HOSTILE[0] in text.text for text in texts))

    def test_a_run_names_its_study_and_plots_its_progress_against_the_bound(self):
        (self.folder / "spring.toml").write_text(PLAN)
        report = self.ringwright("bench run spring.toml --out spring")
        page = self.open("spring/report.html", PHONE)
        header = page.locator("header").inner_text()
        for phrase in ["spring", "task is fibre", report["trials"][0]["started"][:10], "were confined", "8 of 8"]:
            self.assertIn(phrase, header)
        is_telling = len({f"{cell['primal_integral']:.2f}" for cell in report["cells"]}) > 1
        self.assertEqual("Primal integral is" in page.locator("#standing").inner_text(), is_telling)
        links = page.locator("#transcripts a").evaluate_all("all => all.map(one => one.href)")
        self.assertEqual(["[round 1" in Path(unquote(urlparse(link).path)).read_text() for link in links], [True] * 8)
        self.assertIn("bound", page.locator("#progress-2").inner_text())
        self.assertIn("bound", "".join(ElementTree.parse(self.folder / "spring/progress-2.svg").getroot().itertext()))
        self.assert_fits(page)

    def test_a_suite_has_a_row_for_each_agent_and_follows_a_dark_system(self):
        rows = [
            {"task": task, "agent": agent, "condition": "base", "trial": 1, "score": size * cost}
            for size, task in enumerate(HOSTILE, 1)
            for cost, agent in enumerate(HOSTILE, 1)
        ]
        self.write_table("suite.csv", rows)
        self.ringwright("bench report suite.csv --out suite")
        for device in [PHONE, TABLET, DESKTOP]:
            page = self.open("suite/report.html", device, color_scheme="dark")
            self.assert_fits(page)
            self.assertIsNone(page.evaluate("window.hacked"))
        self.assertEqual([row[1] for row in self.rows(page, "#ranking")], ["1", "0.5", "0.333333", "0.25"])
        self.assertEqual(self.rows(page, "#tasks")[1][:3], [HOSTILE[1], "1.000 (2)", "0.500 (4)"])
        self.assertLess(max(numbers(page.evaluate("getComputedStyle(document.body).backgroundColor"))), 50)


if __name__ == "__main__":
    unittest.main()
