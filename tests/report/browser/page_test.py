"""What Chromium makes of the pages of sample_reports.cpp, which are in the folder $REPORTS. test.sh runs this."""

import os
import unittest
from pathlib import Path

from chromium import Chromium

REPORTS = Path(os.environ["REPORTS"])
JENKINS = (
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src 'self'; style-src 'self'">"""
)
FOCUSED = "document.activeElement"


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Chromium(REPORTS / "profile")
        cls.addClassCleanup(cls.browser.close)

    def setUp(self) -> None:
        self.value, self.press = self.browser.value, self.browser.press

    def tearDown(self) -> None:
        self.expect_no_error_and_no_request()

    def expect_no_error_and_no_request(self) -> None:
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])
        self.assertEqual([sent["request"]["url"] for sent in self.browser.seen("Network.requestWillBeSent")][1:], [])

    def open(self, name: str, width: int = 1280, under_jenkins: bool = False) -> None:
        self.expect_no_error_and_no_request()
        page = REPORTS / name / "report.html"
        if under_jenkins:
            text = page.read_bytes().replace(b"<head>", b"<head>" + JENKINS.encode(), 1)
            page = page.with_name("jenkins.html")
            page.write_bytes(text)
        self.browser.open(page, width)

    def count(self, selector: str, condition: str = "one.checkVisibility()") -> int:
        return self.value(f"[...document.querySelectorAll(`{selector}`)].filter((one) => {condition}).length")

    def on_screen(self, selector: str) -> int:
        box = "one.getBoundingClientRect()"
        return self.count(selector, f"one.checkVisibility() && {box}.top >= 0 && {box}.bottom <= innerHeight")

    def overflows(self) -> bool:
        return self.value("document.documentElement.scrollWidth > document.documentElement.clientWidth")

    def tab_to(self, selector: str) -> None:
        for _ in range(30):
            self.press("Tab")
            if self.value(f"{FOCUSED}.matches(`{selector}`)"):
                self.assertEqual(self.value(f"getComputedStyle({FOCUSED}).outlineStyle"), "solid")
                return
        self.fail(f"the tab key does not reach {selector}")

    def test_the_first_screen_has_the_verdict_the_changes_the_grid_and_the_curves(self) -> None:
        for name, verdict, change in (("green", "PASSED", "no change"), ("red", "FAILED", "Gen4 x16")):
            self.open(name)
            self.assertIn(f"clgate: {verdict}", self.value("document.querySelector('h1').innerText"))
            self.assertIn(change, self.value("document.querySelector('.news').innerText"))
            self.assertEqual(
                [self.on_screen(part) for part in ("h1", ".news", ".commands", "figure polygon")], [1, 1, 1, 4]
            )

    def test_nothing_overflows_a_phone_even_unfolded(self) -> None:
        for name in ("green", "red", "fleet", "markup"):
            self.open(name, 400)
            self.value("[...document.querySelectorAll('details')].slice(0, 60).forEach((one) => one.open = true)")
            self.assertFalse(self.overflows(), name)

    def test_a_red_cell_leads_to_its_block_by_keyboard(self) -> None:
        self.open("red")
        self.tab_to(".commands a")
        self.press("Enter")
        self.assertIn("byte 4096 is old", self.value("document.querySelector('article:target').innerText"))
        self.assertEqual(self.on_screen("article:target h3"), 1)

    def test_the_filter_takes_text_and_a_verdict_by_keyboard(self) -> None:
        self.open("red")
        self.press("/", *"OLD byte")
        self.assertEqual(self.count("article"), 1)
        self.assertEqual(self.on_screen("article h3"), 1)
        self.press("Escape")
        self.assertEqual(self.count("article"), 2)
        self.press("Tab", "k")
        self.assertEqual(self.count("article"), 0)
        self.assertEqual(self.count("li", "one.checkVisibility() && one.innerText.includes('3D image crashes')"), 1)

    def test_a_fleet_has_every_card_on_the_first_screen(self) -> None:
        self.open("fleet")
        self.assertEqual(self.on_screen(".hosts a"), 1601)
        self.assertEqual([self.count(f".hosts [data-verdict={name}]") for name in ("failed", "outlier")], [2, 1])
        self.assertEqual(
            self.value("new Set([...document.querySelectorAll('.hosts a')].map((one) => one.text)).size"), 3
        )
        self.assertLess((REPORTS / "fleet/report.html").stat().st_size, 1_500_000)

    def test_a_fleet_is_one_tab_stop_and_a_cell_opens_its_card(self) -> None:
        self.open("fleet")
        self.tab_to(".hosts a")
        self.press("ArrowRight", "ArrowRight", "ArrowRight", "Enter")
        self.assertIn("(0000:13:00.0) in node077", self.value("document.querySelector('.card[open]:target').innerText"))
        self.open("fleet")
        self.tab_to(".hosts a")
        top = self.value(f"{FOCUSED}.offsetTop")
        self.press("ArrowDown")
        self.assertGreater(self.value(f"{FOCUSED}.offsetTop"), top)
        self.press("Tab")
        self.assertFalse(self.value(f"{FOCUSED}.matches('.hosts a')"))

    def test_a_fleet_is_filtered_by_host_and_by_verdict(self) -> None:
        self.open("fleet")
        parts = (".host", ".hosts a", "tr[data-verdict]", ".card", "article")
        self.press("/", *"node012")
        self.assertEqual([self.count(part) for part in parts], [1, 8, 1, 8, 0])
        self.press("Escape", "Tab", "o")
        self.assertEqual([self.count(part) for part in parts], [1, 1, 1, 1, 1])

    def test_markup_in_the_results_stays_text(self) -> None:
        self.open("markup")
        self.press("/", *"<img")
        self.assertEqual(self.count("article"), 2)
        self.press("Escape")
        self.assertEqual(self.count("img, [onerror], script", "true"), 1)
        for selector, text in ((".commands a", "title"), (".hosts a", "ariaLabel"), ("figure > svg", "ariaLabel")):
            self.assertIn(
                "<img src=x onerror=alert(1)>&lt;", self.value(f"document.querySelector(`{selector}`).{text}")
            )

    def test_the_report_for_a_tracker_is_copied_as_it_is(self) -> None:
        self.browser.open(REPORTS / "tracker.html")
        self.assertEqual(self.count("textarea"), 0)
        self.value(f"addEventListener('copy', () => window.copied = {FOCUSED}.value.slice({FOCUSED}.selectionStart))")
        self.tab_to("article summary")
        self.press("Enter", "Tab", "Enter")
        self.assertEqual(self.value("window.copied"), "\n# A bug\n</textarea><img src=x> &lt;")

    def test_under_jenkins_all_but_the_style_and_the_filter_is_there(self) -> None:
        self.open("red", under_jenkins=True)
        self.assertEqual(self.value("getComputedStyle(document.querySelector('header')).borderLeftStyle"), "none")
        self.assertIn("clgate: FAILED", self.value("document.body.innerText.trim().split('\\n')[0]"))
        self.assertEqual([self.count(part) for part in ("input", "article", ".commands a")], [0, 2, 2])
        drawn = "one.getBoundingClientRect().height > 50 && getComputedStyle(one).stroke != 'none'"
        self.assertEqual(self.count(".card polyline[stroke-width='2']", drawn), 25)
        self.assertFalse(self.overflows())
        self.open("fleet", under_jenkins=True)
        self.assertEqual(self.count(".hosts a"), 1601)
        self.assertFalse(self.overflows())


if __name__ == "__main__":
    unittest.main()
