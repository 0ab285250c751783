"""What the tests of every page share: a scratch folder to run `ringwright` in, and a headless Chromium.

The variable RINGWRIGHT names the binary. Chromium is the one on the PATH.
"""

import csv
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import pypdfium2
from playwright.sync_api import sync_playwright

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
HOSTILE = [
    "</script><script>window.hacked=1</script>",
    'x"><img src=x onerror=window.hacked=1>',
    "<!--<script></textarea></main>&amp;",
    "W" * 200,
]

# The text of whatever sticks out of the window or out of its card.
STICKING_OUT = """() => [...document.querySelectorAll("h1, h2, p, dd, td, th, button, .tip, .chart span")].filter((one) => {
    // A tick's box is as wide as its share of the axis, and only its text shows.
    const text = document.createRange();
    text.selectNodeContents(one);
    const box = (one.matches(".x-ticks span") ? text : one).getBoundingClientRect();
    const card = one.matches(".tip") ? null : one.closest(".card");
    const right = Math.min(card?.getBoundingClientRect().right ?? Infinity, innerWidth);
    return box.width && (box.left < 0 || box.right > right + 0.5 || one.clientWidth && one.scrollWidth > one.clientWidth + 1);
}).map((one) => one.textContent)"""
# The headings of cards that lie on top of another, where no scrolling part cuts them off.
OVERLAPPING = """() => {
    const cards = [...document.querySelectorAll(".card")].filter((card) => getComputedStyle(card.parentNode).overflow === "visible");
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return cards.filter((a) => cards.some((b) => a !== b && meet(a.getBoundingClientRect(), b.getBoundingClientRect())))
        .map((card) => card.querySelector("h2")?.textContent);
}"""


def numbers(text):
    return [float(number.replace(",", "")) for number in re.findall(r"[-+]?\d[\d,]*(?:\.\d+)?", text)]


def whole(number):
    """Rounds halves up, as the pages do."""
    return int(number + 0.5)


class PageTest(unittest.TestCase):
    """The tests of a class share one folder and one browser. A page that throws or uses the network fails its test."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        chromium = cls.enterClassContext(sync_playwright()).chromium
        cls.browser = chromium.launch(executable_path=shutil.which("chromium") or shutil.which("chromium-browser"))
        cls.addClassCleanup(cls.browser.close)

    @classmethod
    def ringwright(cls, arguments):
        command = [os.environ["RINGWRIGHT"], *shlex.split(arguments), "--json"]
        ran = subprocess.run(command, check=False, cwd=cls.folder, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
        return json.loads(ran.stdout)

    @classmethod
    def read_table(cls, name):
        with open(cls.folder / name, encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    @classmethod
    def write_table(cls, name, rows):
        with open(cls.folder / name, "w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)

    def open(self, name, device=DESKTOP, **options):
        context = self.browser.new_context(**device, **options)
        page, faults, address = context.new_page(), [], (self.folder / name).as_uri()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        self.addCleanup(lambda: self.assertEqual(faults, []))
        self.addCleanup(context.close)
        page.goto(address)
        return page

    def figures(self, page):
        """The page's figures by their labels, each as its value and its note."""
        parts = page.locator(".figures > div").evaluate_all(
            "all => all.map(one => [...one.children].map(part => part.textContent))"
        )
        return {label: " ".join(rest) for label, *rest in parts}

    def rows(self, page, section):
        rows = page.locator(f"{section} :is(tbody, tfoot) tr")
        return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.textContent))")

    def assert_fits(self, page):
        self.assertEqual(page.evaluate(STICKING_OUT), [])
        self.assertEqual(page.evaluate(OVERLAPPING), [])
        self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), page.viewport_size["width"])

    def printed(self, page):
        """The sheets of paper, and all their text without its spaces."""
        sheets = pypdfium2.PdfDocument(page.pdf(prefer_css_page_size=True))
        self.addCleanup(sheets.close)
        return sheets, "".join("".join(sheet.get_textpage().get_text_bounded().split()) for sheet in sheets)

    def assert_prints_whole(self, page):
        cells = page.locator("h1, dd, td").all_text_contents()
        sheets, text = self.printed(page)
        self.assertEqual([round(side / 72 * 25.4) for side in sheets[0].get_size()], [210, 297])
        self.assertEqual([cell for cell in cells if "".join(cell.split()) not in text], [])

    def touch(self, page, *moments):
        """Puts fingers down at the first list of places, moves them through the others, and lifts them."""
        session = page.context.new_cdp_session(page)
        kinds = ["touchStart"] + ["touchMove"] * (len(moments) - 1) + ["touchEnd"]
        for kind, places in zip(kinds, [*moments, []], strict=True):
            points = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(places)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
