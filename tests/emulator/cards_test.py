"""The program on emulated cards of each kind, as users run it."""

import re
import unittest
from pathlib import Path

from budgets import Budgets
from on_cards import OnCards
from runs import needs_mpi, record

REAL_ARCHIVE = Path(__file__).resolve().parents[3] / "shared/data/llm_metaculus.h5"
JOB = "analyze a.h5 --by model --compare model --sweep quantile:3,isotonic --replicates 200"
# So many rules and replicates that `auto` would choose a GPU.
LONG_JOB = "analyze a.h5 --sweep width:2..100 --replicates 300000 --threads 1"


class OneProcess(OnCards):
    @unittest.skipUnless(REAL_ARCHIVE.exists(), "../shared is not here")
    def test_a_real_archive_gives_the_cpus_tables(self):
        self.assert_the_cpus_tables("large", f"analyze {REAL_ARCHIVE} --by model --compare stage")

    def test_the_self_check_runs_every_kernel(self):
        self.assertIn("equals the serial", self.on("large", "devices --check").stdout)
        kernels = self.counts()["kernels"]
        self.assertGreater(len(kernels), 20)
        # CUB never launches its empty kernel: it asks which architecture that was compiled for.
        unused = [name for name, launches in kernels.items() if launches == 0]
        self.assertEqual([name for name in unused if "EmptyKernel" not in name], [])

    def test_many_threads_use_the_second_card_alone(self):
        device = self.assert_the_cpus_tables("exclusive,large", f"{JOB} --threads 4")
        self.assertRegex(device, "^cuda:1")

    def test_a_small_card_sorts_crowded_pages_in_pieces(self):
        rows = (
            f"0.300{row * 7919 % 100000:06},{row % 3 // 2},{row % 50}\n" for row in range(90000)
        )
        (self.folder / "b.csv").write_text("probability,outcome,question\n" + "".join(rows))
        job = "analyze b.csv --sweep none --replicates 128 --threads 1"
        self.assert_the_cpus_tables("small:32", job)
        self.assertLess(self.counts()["peak_device_bytes"], 28 << 20)

    def test_weights_of_crowded_pages_are_joined_across_pieces(self):
        rows = (
            f"0.3000{row * 7919 % 30000:05},{row % 7 // 4},{1 + row % 11}.7\n"
            for row in range(60000)
        )
        (self.folder / "b.csv").write_text("probability,outcome,stake\n" + "".join(rows))
        job = "analyze b.csv --weight stake --sweep isotonic,quantile:7 --replicates 128"
        self.assert_the_cpus_tables("small:32", job)

    def test_pinned_memory_is_inside_the_budget(self):
        self.assert_the_cpus_tables("large", f"{JOB} --memory 140M --threads 8")
        self.assertLess(self.counts()["peak_pinned_bytes"], 10 << 20)

    def test_a_card_that_cannot_be_used(self):
        reasons = {
            "full": "failed to start: out of memory",
            "full:8": "has only 8 MiB free",
            "exclusive": "failed to start: the device is busy",
            "no-pools": "has no memory pools",
            "nameless": "failed to describe itself",
            "pins-little": "failed to pin host memory",
            "pins-once": "failed to pin host memory",
            "failing": "uncorrectable ECC error",
            "wrong": "failed its self-check",
        }
        for card, reason in reasons.items():
            with self.subTest(card):
                refused = self.on(card, f"{JOB} --device cuda --out out", status=1)
                self.assert_one_error(refused, reason, "--device cpu")
                done = self.on(card, f"{LONG_JOB} --out auto --force")
                self.assertRegex(done.stderr, f"Using the CPU: the GPU .*{re.escape(reason)}")
                self.assertRegex(record(self.folder / "auto")["device"], "^cpu")

    def test_an_old_driver_is_told_the_version_that_is_needed(self):
        refused = self.on("old-driver", f"{JOB} --device cuda --out out", status=1)
        self.assert_one_error(refused, "serves only CUDA 12", "driver 580", "--device cpu")

    def test_a_check_goes_on_past_a_bad_card(self):
        listed = self.on("exclusive,large", "devices --check", status=1).stdout
        self.assertRegex(listed, r"cuda:0 .*\n  cannot be used.*\ncuda:1 .*\n.*equals the serial")

    def test_a_card_that_fails_late_leaves_nothing(self):
        self.on("large", f"{JOB} --device cuda --out whole")
        last_launch = self.counts()["launches"] - 1
        failed = self.on(f"failing:{last_launch}", f"{JOB} --device cuda --out out", status=1)
        self.assert_one_error(failed, "uncorrectable ECC error", "--device cpu")


class Counts(OnCards, Budgets):
    """The work stays on the card, in few launches. Each count includes the self-check's."""

    def counted(self, archive, job):
        self.calsweep(f"simulate --out b.h5 --shuffled --force {archive}")
        self.assert_the_cpus_tables("large", f"analyze b.h5 --threads 16 --memory 4G --force {job}")
        return self.counts()

    def assert_within_budget(self, archive, job):
        small, large = (self.counted(f"--rows {rows} {archive}", job) for rows in (50000, 200000))
        self.assertLessEqual(large["launches"], 500)
        self.assertLessEqual(large["waits"], 100)
        self.assertLessEqual(large["launches"], small["launches"] + 10)
        self.assertLess(large["downloaded_bytes"], 12e6)

    def test_by_cluster(self):
        self.assert_within_budget("", "--sweep width:2..50,quantile:2..50 --replicates 600")

    def test_by_row(self):
        self.assert_within_budget("--questions 0 --continuous", "--sweep none --replicates 128")

    def test_binning_and_draws_fill_their_warps(self):
        job = "--by model --derive 'stake: 1 + probability' --weight stake --sweep quantile:2..9"
        for replicates in (0, 128):
            with self.subTest(replicates):
                counts = self.counted(
                    "--rows 100000 --questions 0 --continuous", f"{job} --replicates {replicates}"
                )
                self.assert_full_warps(counts)
                self.assert_few_atomics(counts, 100000)

    def test_a_study(self):
        study = "--by model --period month --population 'edge@v1: probability > market'"
        counts = self.counted("--rows 20000", f"{study} --replicates 128")
        results = sum(file.stat().st_size for file in (self.folder / "cuda").iterdir())
        self.assertLessEqual(counts["launches"], 500)
        self.assertLess(counts["downloaded_bytes"], 2 * results)


@needs_mpi
class Ranks(OnCards):
    def test_two_ranks_take_a_card_each(self):
        device = self.assert_the_cpus_tables("large,small", JOB, ranks=2)
        self.assertRegex(device, "^cuda:0 .*; cuda:1 ")

    def test_each_rank_takes_the_freest_of_its_own_cards(self):
        device = self.assert_the_cpus_tables("full:100,large,full:200,large", JOB, ranks=2)
        self.assertRegex(device, "^cuda:1 .*; cuda:2 ")

    def test_ranks_on_one_card_divide_its_memory(self):
        def room(ranks):
            job = "analyze a.h5 --bins width:10000 --device cuda --out out"
            refused = self.on("small:32", job, ranks, status=1)
            return int(re.search(r"has room for (\d+) MiB", refused.stderr)[1])

        self.calsweep("simulate --out a.h5 --rows 9000 --questions 0 --continuous --force")
        self.assertEqual(room(2), room(1) // 2)
