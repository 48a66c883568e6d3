"""Any number of ranks gives the tables, the summary and the notices of one process."""

import csv
import random

from runs import RunTest, needs_mpi, record

STUDY = "--by model --period month --population 'edge@v1: abs(probability - market) > 0.05'"


@needs_mpi
class SameTables(RunTest):
    def check(self, options, files="a.h5", counts=(2, 3, 5)):
        job = f"analyze {files} --device cpu --replicates 700 {options}"
        alone = self.calsweep(f"{job} --out alone")
        for ranks in counts:
            with self.subTest(ranks=ranks):
                team = self.calsweep(f"{job} --out team --force", ranks)
                self.assert_same_tables("alone", "team")
                self.assertEqual(team.stderr.count("note:"), alone.stderr.count("note:"))
                self.assertEqual(team.stdout.count("\n"), alone.stdout.count("\n"))
                ours, theirs = record(self.folder / "team"), record(self.folder / "alone")
                for key in ("inputs", "rounded_values", "resampling", "plan_sha256", "device"):
                    self.assertEqual(ours[key], theirs[key])
                self.assertEqual(ours["ranks"], ranks)
                self.assertEqual(ours["exchanged_bytes"] > 0, ranks > 1)

    def simulate(self, options, name="a.h5"):
        self.calsweep(f"simulate --out {name} --months 3 --unresolved 0.1 {options}")

    def test_discrete_by_cluster(self):
        self.simulate("--rows 20000 --shuffled --uneven")
        self.check(
            "--sweep distinct,isotonic,quantile:7:left --keep-replicates --recalibrate",
            counts=(1, 2, 3, 5),
        )

    def test_discrete_by_row(self):
        self.simulate("--rows 20000 --questions 0")
        self.check("--bins quantile:10")

    def test_continuous_study_by_cluster(self):
        self.simulate("--rows 30000 --continuous --slope 1,0.6 --string-ids --gzip")
        self.check(f"{STUDY} --compare model --bins quantile:8 --sweep isotonic,width:3..6")

    def test_continuous_study_by_row(self):
        self.simulate("--rows 100000 --continuous")
        self.check(f"{STUDY} --cluster none --bins isotonic --sweep isotonic:left,quantile:3..6")

    def test_time_clusters_in_two_files(self):
        self.simulate("--rows 5000")
        self.simulate("--rows 3000 --seed 1 --start 2025-06-01 --models 4", "b.h5")
        self.check("--cluster time:week --compare model --period quarter", files="a.h5 b.h5")

    def test_text_with_line_breaks_inside_fields(self):
        draw = random.Random(1)
        with (self.folder / "a.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["probability", "outcome", "question", "model", "note"])
            for row in range(60000):
                forecast = [draw.randrange(101) / 100, row // 4 % 2, f"q{row // 4}"]
                writer.writerow([*forecast, f"m{row // 9000}", 'not a row:\n0.5,1,q,m,"x"\n'])
        self.check("--by model", files="a.csv")

    def test_deadlines_and_a_failed_condition(self):
        self.calsweep("simulate --out a.h5 --days 20 --questions 300 --slope 1,0.4")
        self.check("--deadline deadline --by model --recalibrate", counts=(3,))
        job = "analyze a.h5 --device cpu --by model --fail-if 'slope_high < 0.6' --out failed"
        self.assertEqual(self.calsweep(job, ranks=2, status=3).stderr.count("model=m2"), 1)
        self.assertEqual(record(self.folder / "failed")["failed_slices"][0], "model=m2")

    def test_weights_a_baseline_a_search_first_rows_and_a_monitor(self):
        self.calsweep("simulate --out a.h5 --days 20 --questions 300 --slope 1,0.4")
        decisions = "--weight market --baseline market --search model,deadline --first --monitor"
        self.check(f"{decisions} --deadline deadline --compare model --recalibrate", counts=(3,))
        self.simulate("--rows 9000 --shuffled --without time", "b.h5")
        (self.folder / "alone").rename(self.folder / "earlier")
        self.check("--weight market --recalibrate --cluster none", files="b.h5", counts=(2,))

    def test_a_join_forecasters_and_derived_columns(self):
        draw = random.Random(2)
        rows = (f"q{row % 5000},{draw.random():.3f},{draw.random():.3f}\n" for row in range(150000))
        (self.folder / "a.csv").write_text("question,p_a,p_b\n" + "".join(rows))
        rows = (f"q{row},{draw.randint(0, 1)},{row % 30}\n" for row in range(4900))
        (self.folder / "q.csv").write_text("question,outcome,days\n" + "".join(rows))
        self.check(
            "--questions q.csv --forecasters 'p_*' --derive 'h: cut(days, 7)' --by h,forecaster",
            files="a.csv",
            counts=(3,),
        )

    def test_more_ranks_than_rows(self):
        self.simulate("--rows 3 --questions 2")
        self.check(f"{STUDY} --compare model", counts=(5,))

    def test_rows_that_do_not_fit_in_memory(self):
        self.simulate("--rows 5e6 --questions 1e5 --continuous --shuffled --without time,market")
        self.check("--by model --memory 200M --threads 2 --sweep none", counts=(2,))
        self.assertGreater(record(self.folder / "team")["spilled_bytes"], 0)
