"""Opens reports in headless Chromium. The real redux-tune makes them, over the scripted driver.

page_test.py REDUX_TUNE [unittest's arguments]
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from contextlib import closing
from pathlib import Path
from typing import Any

from browser import DESKTOP, PHONE, Browser
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

OPERATOR = Path(__file__).parents[2] / "examples/operators/plain_sum.cu"
SPACE = ["--effort", "quick", "--dtypes", "f32", "--unrolls", "2", "--block-sizes", "128,256"]
HOSTILE = "</script><!--<script><img src=x onerror=alert(1)> & \"'<!-- data -->" + "W" * 80


def column(panel: str, shape: str) -> str:
    return f'#{panel} [data-shape="{shape}"]'


class PageTest(unittest.TestCase):
    program: str
    folder: Path
    browser: Browser
    tuned: dict[int, Any]  # what the tuner said of each size

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        cls.tuned = {result["size"]: result for result in cls.tune("flat.db", "--sizes=1e3..1e6")}
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.driver.quit)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.complaints(), [])
        self.assertEqual(self.browser.requests(), {(self.folder / "page.html").as_uri()})

    @classmethod
    def run_tuner(cls, *arguments: str, script: str = "") -> Any:
        """`script` is described in fake_cuda/script.hpp."""
        finished = subprocess.run(
            [cls.program, *arguments, "--json"],
            cwd=cls.folder,
            env=os.environ | {"FAKE_CUDA": script},
            capture_output=True,
        )
        assert finished.returncode == 0, finished.stderr
        return json.loads(finished.stdout)

    @classmethod
    def tune(cls, database: str, *arguments: str, script: str = "") -> Any:
        return cls.run_tuner("--db", database, *SPACE, *arguments, script=script)["results"]

    def report(self, *source: str) -> Path:
        self.run_tuner("report", *(source or ["--db=flat.db"]), "-o", "page.html", script="gpus=0")
        return self.folder / "page.html"

    def edited(self, statements: str) -> Path:
        """The report of the flat database after some SQL, in which hostile() is a name."""
        shutil.copy(self.folder / "flat.db", self.folder / "edited.db")
        with closing(sqlite3.connect(self.folder / "edited.db")) as database:
            database.create_function("hostile", 0, lambda: HOSTILE)
            database.executescript(statements)
        return self.report("--db=edited.db")

    def details(self) -> dict[str, str]:
        WebDriverWait(self.browser.driver, 10).until(lambda _: self.browser.text("#details"))
        names, values = (self.browser.find_all(f"#details {tag}") for tag in ("dt", "dd"))
        facts = {name.text: value.text for name, value in zip(names, values, strict=True)}
        return facts | {"title": self.browser.text("#details strong")}

    def assert_fits_the_window(self, width: int) -> None:
        self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), width)

    def assert_time(self, text: str, time_us: float) -> None:
        self.assertAlmostEqual(float(text.split()[0]), time_us, delta=0.0051)

    def test_charts_agree_with_the_tuner(self) -> None:
        self.browser.open(self.report())
        self.assertEqual(len(self.browser.find_all("#bandwidth .rule circle")), len(self.tuned))
        self.assertEqual(len(self.browser.find_all("#strategies circle")), len(self.tuned))
        for size, shape in ((100_000, "1e5"), (1_000_000, "1e6")):
            result = self.tuned[size]
            self.browser.hover(column("bandwidth", shape))
            facts = self.details()
            self.assertEqual(facts["winner"].split()[0], result["config"]["strategy"])
            self.assert_time(facts["time"], result["time_us"])
            self.assert_time(facts["its time"], result["rule_us"])
            self.assertIn(f"{result['share_of_peak']:.0%} of the peak", facts["bandwidth"])
            self.browser.hover(column("atomic", shape))
            facts = self.details()
            self.assert_time(facts["atomic"], result["atomic_us"])
            self.assert_time(facts["multipass"], result["multipass_us"])
            faster = min(("atomic", "multipass"), key=lambda name: result[f"{name}_us"])
            self.assertEqual(facts["faster"].split(",")[0], faster)

    def test_a_dot_is_as_far_below_the_peak_as_its_bandwidth(self) -> None:
        self.browser.open(self.report())
        zero = float(self.browser.find("#bandwidth .grid").get_attribute("y1"))
        peak = float(self.browser.find("#bandwidth line.peak").get_attribute("y1"))
        dots = self.browser.find_all("#bandwidth .winner circle")
        for dot, size in zip(dots, sorted(self.tuned), strict=True):
            share = (zero - float(dot.get_attribute("cy"))) / (zero - peak)
            self.assertAlmostEqual(share, self.tuned[size]["share_of_peak"], places=4)

    def test_leaders_and_heat_map_have_the_winner_and_its_resources(self) -> None:
        page = self.edited("UPDATE trials SET registers = 37, occupancy = 0.75")
        self.browser.open(page, shape="1e6")
        result = self.tuned[1_000_000]
        rows = self.browser.rows("leaders")
        times = [float(row["µs"]) for row in rows]
        self.assertEqual(times, sorted(times))
        (winner,) = (row for row in rows if "winner" in row["config"])
        self.assert_time(winner["µs"], result["time_us"])
        self.assertEqual(winner["noise"], f"±{result['noise_us']:.3f}")
        self.assertEqual((winner["registers"], winner["occupancy"]), ("37", "75%"))

        cells = {row["block"]: row for row in self.browser.rows("heat-map")}
        config = result["config"]
        self.assertEqual(
            cells[str(config["block_size"])][str(config["elements_per_thread"])], "winner"
        )
        self.browser.hover("#heat-map .mark")
        self.assertEqual(self.details()["registers"], "37")

    def test_a_cell_has_its_fastest_trial_even_if_that_was_only_screened(self) -> None:
        time_us = self.tuned[1_000_000]["time_us"]
        page = self.edited(
            f"""UPDATE trials SET screen_us = {1.5 * time_us}, final_us = NULL;
            INSERT INTO configs (id, json)
              SELECT -id, json_set(json, '$.prefetch_tiles', 3, '$.blocks_per_sm', id) FROM configs;
            CREATE TEMP TABLE twins AS SELECT * FROM trials;
            UPDATE twins SET config_id = -config_id, final_us = {3 * time_us};
            INSERT INTO trials SELECT * FROM twins"""
        )
        self.browser.open(page, shape="1e6")
        self.assertIn("3.0×", self.browser.text("#leaders"))
        cells = {cell.text for cell in self.browser.find_all("#heat-map .mark")}
        self.assertEqual(cells, {"winner", "+50%"})

    def test_atomic_wins_only_in_mode_fast(self) -> None:
        self.tune("fast.db", "--sizes=1e6", script="boost=atomic")
        self.browser.open(self.report("--db=fast.db"))
        self.assertRegex(self.browser.rows("leaders")[0]["config"], "^atomic.*fast only")
        self.browser.choose("mode", "fast")
        self.assertRegex(self.browser.rows("leaders")[0]["config"], "^atomic.*winner$")

    def test_details_and_choice_by_keyboard(self) -> None:
        self.browser.open(self.report())
        self.browser.evaluate("document.getElementById('shape').focus()")
        self.browser.press(Keys.TAB, Keys.ARROW_RIGHT, Keys.ENTER)
        self.assertEqual(self.details()["title"], "2e3 elements")
        self.assertEqual(self.browser.text("#leaders h2"), "Leaders at 2e3 elements")
        self.browser.press(Keys.TAB)
        self.assertIn("single", self.details())
        self.browser.press(Keys.ESCAPE)
        self.assertEqual(self.browser.text("#details"), "")

    def test_details_and_choice_by_touch_on_a_phone(self) -> None:
        self.browser.open(self.report(), PHONE)
        self.browser.tap(column("strategies", "1e6"))
        self.assertEqual(self.details()["title"], "1e6 elements")
        self.assertEqual(self.browser.text("#leaders h2"), "Leaders at 1e6 elements")
        self.assert_fits_the_window(PHONE)
        self.browser.tap("#strategies h2")
        self.assertEqual(self.browser.text("#details"), "")

    def test_charts_follow_the_width_of_the_window(self) -> None:
        self.browser.open(self.report(), DESKTOP)
        self.browser.resize(PHONE)
        WebDriverWait(self.browser.driver, 10).until(
            lambda _: self.browser.evaluate("document.querySelector('svg').width.baseVal.value")
            < PHONE
        )
        self.assert_fits_the_window(PHONE)

    def test_theme_follows_the_system_until_one_is_chosen(self) -> None:
        def is_dark() -> bool:
            colour = self.browser.evaluate("getComputedStyle(document.body).backgroundColor")
            return int(colour.removeprefix("rgb(").split(",")[0]) < 128

        page = self.report()
        self.browser.open(page, scheme="light")
        self.assertFalse(is_dark())
        self.browser.open(page, scheme="dark")
        self.assertTrue(is_dark())
        self.browser.choose("theme", "Light")
        self.assertFalse(is_dark())

    def test_filters_offer_what_each_device_has_and_outlast_a_reload(self) -> None:
        shapes = "--shapes=rows 64x256,rows 4096x4,columns 256x64,segments 100:10000"
        self.tune("fleet.db", "--sizes=1e3", script="name=Alpha")
        self.tune("fleet.db", shapes, script="name=Beta")
        self.browser.open(self.report("--db=fleet.db"))
        self.assertEqual(self.browser.options("layout"), ["flat"])
        self.browser.choose("device", "Beta")
        self.assertEqual(self.browser.options("layout"), ["rows", "columns", "segments"])
        self.assertEqual(self.browser.options("shape"), ["rows 4096x4", "rows 64x256"])
        self.assertNotIn("atomic", self.browser.panels())
        for layout in ("columns", "segments"):
            self.browser.choose("layout", layout)
            self.assertIn(f"unroll depth, at {layout}", self.browser.text("#heat-map h2"))
            self.assertIn("winner", self.browser.text("#heat-map table"))
        self.browser.driver.refresh()
        self.assertEqual(self.browser.text("#summary h2"), "sum f32 segments on Beta")
        self.browser.find("#overview button").click()
        self.assertEqual(self.browser.text("#summary h2"), "sum f32 on Alpha")

    def test_failed_trials_have_their_reasons(self) -> None:
        (result,) = self.tune("failing.db", "--sizes=1e5", script="drop=ticket")
        with closing(sqlite3.connect(self.folder / "failing.db")) as database:
            reasons = database.execute("SELECT detail FROM trials WHERE outcome != 'ok'").fetchall()
        self.assertTrue(reasons)
        self.browser.open(self.report("--db=failing.db"))
        self.assertIn(f"{result['failed_trial_count']} failed", self.browser.text("#summary"))
        for (reason,) in reasons:
            self.assertIn(reason, self.browser.text("#failures"))
        self.assertNotIn("ticket", self.browser.text("#leaders"))

    def test_names_stay_text(self) -> None:
        page = self.edited(
            """UPDATE devices SET name = hostile();
            UPDATE toolchains SET method = hostile();
            UPDATE trials SET outcome = hostile(), detail = hostile() || CAST(x'ff' AS TEXT)
            WHERE final_us IS NULL"""
        )
        self.browser.open(page, PHONE)
        self.assertEqual(self.browser.text("#summary h2"), f"sum f32 on {HOSTILE}")
        self.assertIn(HOSTILE, self.browser.text("#summary .note"))
        self.assertEqual(self.browser.text("#failures em"), HOSTILE)
        self.assertEqual(self.browser.text("#failures pre"), HOSTILE + "\N{REPLACEMENT CHARACTER}")
        self.assertEqual(self.browser.find_all("img"), [])
        self.assert_fits_the_window(PHONE)

    def test_an_operator_of_ones_own_shows_its_source(self) -> None:
        source = f"// {HOSTILE}\n{OPERATOR.read_text()}".strip()
        (self.folder / "mine.cu").write_text(source)
        (result,) = self.tune("own.db", "--sizes=1e3", "--op-file=mine.cu")
        self.browser.open(self.report("--db=own.db"))
        self.assertEqual(self.browser.options("op"), [result["op"]])
        self.assertEqual(self.browser.find("#operator pre").get_attribute("textContent"), source)

    def test_winners_alone_make_a_page(self) -> None:
        self.run_tuner("export", "--db=flat.db", "-o", "winners.json")
        for source in ("--db=winners.json", "--shipped"):
            self.browser.open(self.report(source), shape="1e6")
            self.assertEqual(
                self.browser.panels(), ["summary", "bandwidth", "strategies", "leaders", "overview"]
            )
            self.assertIn("only winners", self.browser.text("#summary"))
            self.assertEqual(len(self.browser.rows("leaders")), 1)

    def test_a_ladder_alone_makes_a_page_with_a_bar_for_each_step(self) -> None:
        ladders = self.run_tuner("ladder", "--db=ladder.db", "--sizes=1e3,1e5")["ladders"]
        self.browser.open(self.report("--db=ladder.db"))
        self.assertEqual(self.browser.panels(), ["summary", "ladder"])
        for shape, ladder in zip(("1e3", "1e5"), ladders, strict=True):
            self.browser.choose("shape", shape)
            steps = ladder["steps"]
            widths = [bar.rect["width"] for bar in self.browser.find_all("#ladder .bar")]
            best = max(step["gbs"] for step in steps)
            for step, row, width in zip(steps, self.browser.rows("ladder"), widths, strict=True):
                self.assertEqual((row["step"], row["kernel"]), (step["label"], step["name"]))
                self.assert_time(row["µs"], step["time_us"])
                self.assertEqual(row["speed-up"], f"{step['speedup']:.2f}×")
                self.assertAlmostEqual(width / max(widths), step["gbs"] / best, delta=0.01)
            self.assertIn(steps[-1]["detail"], self.browser.text("#ladder"))

    def test_a_ladder_beside_winners_has_its_own_sizes_and_explains_a_gap(self) -> None:
        shutil.copy(self.folder / "flat.db", self.folder / "both.db")
        self.run_tuner("ladder", "--db=both.db", "--sizes=3e3,3e5")
        with closing(sqlite3.connect(self.folder / "both.db")) as database, database:
            database.execute(
                "UPDATE ladder_steps SET time_us = NULL, outcome = 'wrong', detail = ? "
                "WHERE label = '0'",
                [HOSTILE],
            )
        self.browser.open(self.report("--db=both.db"), PHONE, shape="1e6")
        self.assertEqual(len(self.browser.options("shape")), len(self.tuned))
        self.assertEqual(self.browser.text("#ladder-size :checked"), "3e5 elements")
        before = self.browser.rows("ladder")
        self.assertEqual((before[0]["bandwidth"], before[1]["speed-up"]), ("wrong", "–"))
        self.assertIn(HOSTILE, self.browser.text("#ladder"))
        self.browser.choose("ladder-size", "3e3 elements")
        self.assertNotEqual(self.browser.rows("ladder"), before)
        self.assert_fits_the_window(PHONE)

    def test_gaps_in_a_database_are_explained(self) -> None:
        cases = {
            "DELETE FROM wins; UPDATE trials SET final_us = NULL": "stopped before its final",
            "DELETE FROM wins; UPDATE trials SET outcome = 'hung'": "No trial of this problem",
            "UPDATE wins SET pinned = 1, time_us = NULL": "No winner of this problem has been",
            "UPDATE wins SET disturbed = 1; UPDATE devices SET peak_gbs = 0": "busy or throttled",
            "UPDATE trials SET final_us = 0, screen_us = 9e999": "Winner at",
        }
        for statements, words in cases.items():
            with self.subTest(statements):
                self.browser.open(self.edited(statements))
                self.assertIn(words, self.browser.text("main"))
                self.assertNotRegex(
                    self.browser.find("main").get_attribute("innerHTML"), "NaN|Infinity|undefined"
                )


if __name__ == "__main__":
    PageTest.program = str(Path(sys.argv.pop(1)).resolve())
    unittest.main()
