"""Usage: browser_test.py PROGRAM. Uses report.html as a reader would, and checks it by the CSV."""

import csv
import json
import math
import shlex
import statistics
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from chromium import EXECUTABLE, Chromium

DATA = Path(__file__).resolve().parents[2] / "data"
STUDY = DATA / "synthetic_study.h5"
VIRTUAL = DATA.parents[1] / "shared/forms/vds.h5"
WHOLE = ("all", "all", "all")
MODELS = ["model=m1", "model=m2", "model=m3"]
SKIPPED = 77


def numbers_in(text):
    return [float(part.replace(",", "").replace("−", "-")) for part in text.split(" to ")]


class ReportTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.scratch = Path(scratch.name)
        cls.browser = Chromium()
        cls.addClassCleanup(cls.browser.close)

    def analyze(self, archive, options="", name=""):
        self.out = self.scratch / (name or self.id())
        command = [PROGRAM, "analyze", archive, "--out", self.out, *shlex.split(options)]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 0, run.stderr)

    def open(self, archive, options="", unfolded=True, **view):
        self.analyze(archive, options)
        page = self.out / "report.html"
        self.browser.open(page, **view)
        if unfolded and view.get("scripts", True):
            self.each("details", "node.open = true")
            self.browser.evaluate("new Promise((done) => setTimeout(done, 50))")
        self.addCleanup(lambda: self.assertEqual(self.browser.console_messages(), []))
        self.addCleanup(lambda: self.assertEqual(self.browser.requests(), [page.as_uri()]))

    def each(self, selector, expression="node.textContent"):
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.browser.evaluate(f"{nodes}.map((node) => {expression})")

    def choose(self, control, value):
        change = f"(node.value = {json.dumps(value)}, node.dispatchEvent(new Event('change')))"
        self.assertEqual(self.each(f"select#{control}", change), [True])

    def point_at(self, selector, click=False):
        self.each(selector, "node.scrollIntoView({block: 'center'})")
        box = self.each(selector, "node.getBoundingClientRect().toJSON()")[0]
        self.browser.point_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, click)

    def rows(self, table, name, **wanted):
        wanted |= dict(zip(("population", "group", "period"), name, strict=True))
        with (self.out / f"{table}.csv").open(newline="", encoding="utf-8") as file:
            return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]

    def check_figures(self, shown, row, **columns):
        for heading, names in columns.items():
            text = shown[heading.replace("_", " ")]
            if row[names[0]] == "":
                self.assertEqual(text, "–")
                continue
            for number, name in zip(numbers_in(text), names, strict=True):
                self.assertAlmostEqual(number, float(row[name]), delta=0.000501, msg=name)

    def check_bin(self, shown, row):
        figures = {"Mean_forecast": ["mean_probability"], "95%_interval": ["rate_low", "rate_high"]}
        self.check_figures(shown, row, Count=["count"], Event_rate=["event_rate"], **figures)

    def table(self, selector):
        headings = self.each(f"{selector} thead th")
        cells = self.each(
            f"{selector} tbody tr", "[...node.cells].map((c) => c.textContent.trim())"
        )
        return [dict(zip(headings, row, strict=False)) for row in cells]

    def check_bins(self, selector, name, rule):
        rows = self.rows("bins", name, rule=rule)
        self.assertTrue(rows)
        for shown, row in zip(self.table(selector), rows, strict=True):
            self.assertEqual((shown["Bin"], shown["Support"]), (row["interval"], row["support"]))
            self.check_bin(shown, row)
            self.check_figures(shown, row, Gap=["gap"])

    def check_tip(self, row):
        self.assertEqual(self.each("#tip", "node.hidden"), [False])
        self.assertIn(row["interval"], self.each("#tip b")[0])
        shown = dict(zip(self.each("#tip dt"), self.each("#tip dd"), strict=True))
        self.check_bin(shown, row)
        self.check_figures(shown, row, Events=["events"], Band=["band_low", "band_high"])

    def test_gaps_and_log_odds_are_drawn_where_the_table_has_them(self):
        self.open(STUDY, "--bins decades --sweep logit:4..9 --replicates 100")
        self.assertEqual(len(self.each("#sweep svg")), 1)
        self.assertIn("log-odds", self.each("#primary figcaption")[0])
        bins = [row for row in self.rows("bins", WHOLE, rule="decades") if row["count"] != "0"]
        logits = [-math.log(1 / float(row["mean_probability"]) - 1) for row in bins]
        self.choose("kind", "gap")
        for attribute, values in (("cx", logits), ("cy", [-float(row["gap"]) for row in bins])):
            places = self.each("[data-rule=decades] .point", f"+node.getAttribute('{attribute}')")
            self.assertAlmostEqual(statistics.correlation(places, values), 1, delta=1e-6)

    def test_changing_slice_and_rule_shows_their_bins_beside_the_primary(self):
        population = "--population 'edge@v3: abs(probability - market) > 0.05'"
        self.open(STUDY, f"--by model --period quarter {population} --replicates 200")
        for name, rule in [(WHOLE, "quantile:7"), (("edge@v3", "model=m3", "2025-Q2"), "width:20")]:
            for control, label in zip(("population", "group", "period"), name, strict=True):
                self.choose(control, label)
            self.choose("rule", rule)
            self.check_bins("#rule-pair > :first-child", name, "width:10")
            self.check_bins("#rule-pair > :last-child", name, rule)
            self.check_bins("#primary", WHOLE, "width:10")
        titles = ["Full population", "edge@v3", "not edge@v3"]
        self.assertEqual(self.each("#populations figure > b"), titles)
        self.assertEqual(self.each("#groups .multiples figure > b"), MODELS)
        self.assertEqual(self.each("#periods figure > b"), ["2025-Q1", "2025-Q2"])
        self.assertIn(self.rows("findings", WHOLE)[0]["evidence"], self.each("#findings")[0])

    def test_decisions_are_pictures_first_and_then_their_tables(self):
        options = "--by model --compare model --baseline market --search model --recalibrate"
        self.open(STUDY, f"{options} --replicates 100")
        for section in ("baseline", "leaderboard", "subgroups", "recalibration", "power"):
            first = self.each(f"#{section} :is(svg, table)", "node.tagName")[0]
            self.assertEqual(first, "svg", section)
        board = self.rows("leaderboard", WHOLE)
        for shown, row in zip(self.table("#leaderboard"), board, strict=True):
            self.assertEqual(f"model={shown['Side']}", row["side"])
            self.check_figures(shown, row, Behind=["behind_best"])
        possible = [row["side"][6:] for row in board if row["may_be_best"] == "1"]
        self.assertEqual(self.each("#leaderboard .marked text"), possible)
        skill = self.rows("skill", WHOLE)[0]
        self.check_figures(self.table("#baseline")[0], skill, Difference=["difference"])
        lines = "(range => (range.selectNodeContents(node), range.getClientRects().length))"
        wrapped = self.each("table.bins tbody th", f"{lines}(new Range())")
        self.assertEqual(set(wrapped), {1})

    def test_each_answer_is_in_view_with_its_picture_and_the_rest_is_folded(self):
        options = "--by model --compare model --baseline market --search model --recalibrate"
        self.open(STUDY, f"{options} --replicates 100", unfolded=False, width=1280)
        answers = ["Calibration", "Edge", "Baseline", "Best", "Search", "Changed", "Map", "Blend"]
        self.assertEqual(self.each("article:has(svg)", "node.dataset.answer"), answers)
        self.assertLess(self.each("#answers", "node.getBoundingClientRect().bottom")[0], 900)
        self.assertEqual(self.each("details[open]"), [])
        kinds = self.each("#findings summary b")
        self.assertEqual(len(kinds), len(set(kinds)))
        for shown, row in zip(self.table("#edge"), self.rows("edge", WHOLE), strict=True):
            self.check_figures(shown, row, Claimed=["claimed"], Observed=["observed"])
        spans = self.rows("timeline", WHOLE)
        heights = self.each("[data-answer=Changed] .point", "-node.getAttribute('cy')")
        gaps = [float(span["mean_gap"]) for span in spans]
        self.assertAlmostEqual(statistics.correlation(heights, gaps), 1, delta=1e-4)

    def test_an_open_end_and_an_untested_slice_do_not_look_certain(self):
        self.open(DATA / "ten_forecasts.h5")
        lines = (
            "[{label: 'a', value: 0.03, low: 0.02, high: null},"
            "{label: 'b', value: 0, low: null, high: null}]"
        )
        source = (Path(__file__).parents[2] / "src/results/report/page").glob
        scripts = ("elements", "probe", "axes", "diagram", "sweep", "forest")
        code = "".join(next(source(f"{name}.js")).read_text() for name in scripts)
        draw = f"document.body.append(forest('t', {lines}, {{ends: ['', '']}}))"
        self.browser.evaluate(f"(() => {{ {code}; {draw}; }})()")
        box = "node.getBBox().x + node.getBBox().width"
        point = self.each("body > svg .point", box)[0]
        self.assertGreater(self.each("body > svg .line", box)[0], point)
        self.assertEqual(self.each("body > svg .untested text"), ["b"])

    def test_groups_share_a_diagram_whose_caption_fits(self):
        self.open(STUDY, "--by model --replicates 100")
        keys = [text.split(":")[0] for text in self.each("#overlay text") if "=" in text]
        self.assertEqual(keys, MODELS)
        self.browser.evaluate(
            "void (HTMLAnchorElement.prototype.click = function () { window.saved = this.href; })"
        )
        self.each("#overlay button", "node.click()")
        file = "decodeURIComponent(saved.slice(saved.indexOf(',') + 1))"
        self.browser.evaluate(f"document.body.insertAdjacentHTML('beforeend', {file})")
        ends = self.each("body > svg text", "node.getBBox().x + node.getBBox().width")
        self.assertLessEqual(max(ends), 480)

    def test_a_saved_diagram_stands_alone_with_its_caption(self):
        self.open(STUDY, "--population 'high@v1: probability > 0.8' --replicates 100")
        self.browser.evaluate(
            "void (HTMLAnchorElement.prototype.click = function () { window.saved = this.href; })"
        )
        self.each("#populations figure:nth-child(2) button", "node.click()")
        saved = self.browser.evaluate("decodeURIComponent(saved.slice(saved.indexOf(',') + 1))")
        words = " ".join(ElementTree.fromstring(saved).itertext())
        resolved = int(self.rows("slices", ("high@v1", "all", "all"))[0]["resolved"])
        self.assertIn(f"high@v1: {resolved:,} resolved", words)
        self.assertIn("probability > 0.8. The whole archive has 17,202 resolved.", words)

    def test_keyboard_alone(self):
        self.open(STUDY, "--by model --replicates 100")
        self.each("#primary svg", "node.focus()")
        self.browser.press("ArrowRight")
        self.check_tip(self.rows("bins", WHOLE, primary="1")[1])
        self.each("select#group", "node.focus()")
        self.browser.press("ArrowDown")
        self.check_bins("#rule-pair > :first-child", ("all", "model=m1", "all"), "width:10")
        self.each("#rules summary", "node.focus()")
        for key in ("Tab", "End", "Enter"):
            self.browser.press(key)
        self.check_bins("#rule-pair > :last-child", ("all", "model=m1", "all"), "width:20")

    def test_mouse_alone(self):
        self.open(STUDY, "--replicates 100")
        self.point_at("#rules .panels figure:nth-child(2) .point", click=True)
        self.point_at("#rule-pair > :last-child .point:nth-of-type(4)")
        self.check_tip(self.rows("bins", WHOLE, rule="quantile:5")[3])

    def test_comparisons_and_recalibration(self):
        self.open(STUDY, "--compare model --recalibrate --replicates 200", width=380)
        for section, rows in [
            (
                "#comparisons > div:first-of-type",
                self.rows("comparisons", WHOLE, measure="brier"),
            ),
            ("#recalibration", self.rows("recalibration", WHOLE)),
        ]:
            self.assertTrue(rows)
            for shown, row in zip(self.table(section), rows, strict=True):
                interval = {"95%_interval": ["low", "high"]}
                self.check_figures(shown, row, Difference=["difference"], **interval)
        self.assertLessEqual(self.each("html", "node.scrollWidth")[0], 380)

    def test_the_primary_shows_without_scripts(self):
        self.open(DATA / "ten_forecasts.h5", scripts=False)
        self.assertEqual(self.each("#rules"), [])
        self.check_bins("#primary", WHOLE, "width:10")
        self.assertEqual(self.each("#primary .counts text"), ["1", "2", "2", "2", "1", "1", "1"])

    def test_the_verdict_comes_first_and_each_slice_has_its_own(self):
        self.open(STUDY, "--by model --replicates 100", width=1280)
        self.assertRegex(self.each("p.verdict")[0], r"^(Miscalibrated|No gap shown|Unfinished)")
        top = "node.getBoundingClientRect().top"
        self.assertLess(self.each("p.verdict", top)[0], self.each("#primary", top)[0])
        heights = self.each("#primary tbody tr", "node.offsetHeight")
        self.assertLess(max(heights), 1.2 * min(heights))
        self.choose("group", "model=m2")
        row = self.rows("slices", ("all", "model=m2", "all"))[0]
        shown = dict(zip(self.each("#calibration dt"), self.each("#calibration dd"), strict=True))
        self.assertIn(row["verdict"], shown["Verdict"])
        self.assertAlmostEqual(float(shown["Slope"].split()[0]), float(row["slope"]), places=3)

    def test_rare_events_fill_their_axes(self):
        archive = self.scratch / "rare.csv"
        rows = (f"0.000{1 + row % 3},{int(row % 9001 == 0)}\n" for row in range(200_000))
        archive.write_text("probability,outcome\n" + "".join(rows))
        self.open(archive, "--sweep distinct --replicates 100")
        self.assertEqual(self.each("#primary svg", "node.dataset.range"), ["0 0.0005"])
        self.assertEqual(self.table("#primary")[0]["Mean forecast"], "0.00020")
        self.choose("rule", "distinct")
        shown = [row["Mean forecast"] for row in self.table("#rule-pair > :last-child")]
        self.assertEqual(shown, ["0.00010", "0.00020", "0.00030"])
        self.assertIn("Axes cut to 0–0.0005", self.each("#rule-pair .cut")[-1])

    def test_labels_stay_text(self):
        label = "<b>R&D</b></script><img src=x>"
        archive = self.scratch / "<i>labels.csv"
        archive.write_text(f"probability,outcome,<u>,team\n0.2,1,1,{label}\n0.7,0,2,other\n")
        self.open(archive, "--by team --cluster <u>")
        self.assertIn(f"team={label}", self.each("#groups figure > b"))
        self.assertEqual(self.each("h1"), ["Calibration of <i>labels.csv"])
        self.assertEqual(self.each("img, u, h1 i"), [])
        self.assertIn(
            "<u>", "".join(ElementTree.parse(self.out / "diagram.svg").getroot().itertext())
        )

    def test_thousands_of_slices_stay_small(self):
        self.open(STUDY, "--by question --sweep width:2..4 --replicates 0")
        self.assertLess((self.out / "report.html").stat().st_size, 5_000_000)
        self.assertRegex(self.each("#omissions")[0], r"for [\d,]+ of 6,001 slices")

    def repeat_the_run(self):
        """By the page's own plan and command. Returns the new folder."""
        place = self.scratch / f"{self.id()}-again"
        place.mkdir()
        (place / "plan.toml").write_text(self.each("#plan")[0])
        command = [Path(PROGRAM).resolve(), *shlex.split(self.each("#command")[0])[1:]]
        subprocess.run([*command, "--no-report"], cwd=place, capture_output=True, check=True)
        for table in ("bins.csv", "slices.csv"):
            self.assertEqual((place / "again" / table).read_text(), (self.out / table).read_text())
        return place / "again"

    def test_the_record_repeats_the_run(self):
        self.open(STUDY, "--population 'a@1: model != \"m1\"' --seed 18446744073709551615")
        again = self.repeat_the_run()
        left_out = {file.name for file in self.out.iterdir() if not (again / file.name).exists()}
        self.assertEqual(left_out, {"report.html", "diagram.svg", "sweep.svg"})

    def test_the_record_repeats_a_join(self):
        forecasts, questions = self.scratch / "it's a.csv", self.scratch / "q.csv"
        forecasts.write_text("question,logit\na,-1\nb,2\n")
        questions.write_text("question,outcome\na,0\nb,1\n")
        self.open(forecasts, f"--questions {questions} --derive 'probability: expit(logit)'")
        self.repeat_the_run()

    @unittest.skipUnless(VIRTUAL.exists(), f"{VIRTUAL} is absent")
    def test_the_record_repeats_a_virtual_dataset_once(self):
        self.open(VIRTUAL)
        self.repeat_the_run()


if __name__ == "__main__":
    if EXECUTABLE is None:
        print("Skipped: there is no Chromium. scripts/install-packages.sh browser installs it.")
        sys.exit(SKIPPED)
    PROGRAM = sys.argv.pop(1)
    unittest.main(verbosity=2)
