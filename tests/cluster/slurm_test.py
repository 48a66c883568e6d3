"""The job scripts as they are shipped, but on the CPU. Run it through with-slurm.sh."""

import os
import time
from pathlib import Path
from unittest import mock

from runs import PROGRAM, TIME_LIMIT, RunTest, record

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts/slurm"
PLAN = "a.h5 --by model --sweep none --threads 1"
LONG_PLAN = f"{PLAN} --replicates 150000 --memory 130M"
TWO_RANKS = "--ntasks-per-node=1"


class JobScripts(RunTest):
    def setUp(self):
        super().setUp()
        self.calsweep("simulate --out a.h5 --rows 200000 --continuous")

    def submit(self, script, arguments, options=""):
        path = f"{Path(PROGRAM).parent}:{os.environ['PATH']}"
        command = ["sbatch", "--parsable", *options.split(), SCRIPTS / script, *arguments.split()]
        with mock.patch.dict(os.environ, PATH=path, CALSWEEP_DEVICE="cpu"):
            self.job = self.execute(command).stdout.strip()
        self.saved = self.folder / f"calsweep-{self.job}.checkpoint"

    def shown(self):
        return self.execute(["scontrol", "show", "job", self.job]).stdout

    def log(self):
        return "".join(file.read_text() for file in self.folder.glob("slurm-*.out"))

    def wait_for(self, happened):
        deadline = time.monotonic() + TIME_LIMIT
        while not happened():
            self.assertLess(time.monotonic(), deadline, self.log())
            self.assertTrue(not self.has_ended() or happened(), self.log())
            time.sleep(0.1)

    def has_ended(self):
        return not self.execute(["squeue", "--noheader"]).stdout

    def assert_ends(self, *facts):
        self.wait_for(self.has_ended)
        for fact in facts:
            self.assertIn(fact, self.shown(), self.log())

    def submit_long_job(self):
        self.submit("nodes.sbatch", f"{LONG_PLAN} --out out --checkpoint-seconds 0", TWO_RANKS)
        self.wait_for((self.saved / "slice-0.checkpoint").exists)

    def assert_result(self, plan):
        self.calsweep(f"analyze {plan} --device cpu --out whole")
        self.assert_same_tables("whole", "out")

    def test_one_gpu(self):
        self.submit("one-gpu.sbatch", f"{PLAN} --out out")
        self.assert_ends("JobState=COMPLETED")
        self.assert_result(PLAN)

    def test_a_job_for_the_cpu_asks_for_no_gpu(self):
        path = f"{Path(PROGRAM).parent}:{os.environ['PATH']}"
        for script in "one-gpu.sbatch", "nodes.sbatch":
            with mock.patch.dict(os.environ, PATH=path, CALSWEEP_DEVICE="cpu"):
                said = self.execute([SCRIPTS / script, *PLAN.split(), "--out", script]).stdout
            self.job = said.split()[-1]
            self.assert_ends("JobState=COMPLETED")
            self.assertNotRegex(self.shown(), "gres.gpu")

    def test_two_nodes_of_four_ranks(self):
        self.submit("nodes.sbatch", f"{PLAN} --out out")
        self.assert_ends("JobState=COMPLETED", "NodeList=n[1-2]")
        self.assertEqual(record(self.folder / "out")["ranks"], 8)
        self.assert_result(PLAN)

    def test_requeued_after_a_warning_and_after_preemption(self):
        self.submit_long_job()
        self.execute(["scancel", "--signal=USR1", self.job])
        self.wait_for(lambda: "Going on" in self.log())
        self.execute(["scontrol", "requeue", self.job])
        self.assert_ends("JobState=COMPLETED", "Restarts=2")
        self.assertEqual(self.log().count("Stopped on request"), 2, self.log())
        self.assert_result(LONG_PLAN)

    def test_a_lost_rank_starts_the_ranks_once_more(self):
        self.submit_long_job()
        # The namespace has no ranks but this job's.
        self.execute(["pkill", "--signal=SEGV", "--exact", "calsweep-mpi"])
        self.assert_ends("JobState=COMPLETED", "Restarts=0")
        self.assertIn("Going on", self.log())
        self.assert_result(LONG_PLAN)

    def test_a_cancelled_job_stays_cancelled_and_keeps_its_progress(self):
        self.submit_long_job()
        self.execute(["scancel", self.job])
        self.assert_ends("JobState=CANCELLED", "Restarts=0")
        self.assertTrue((self.saved / "slice-0.checkpoint").exists())

    def test_a_wrong_plan_is_not_requeued(self):
        self.submit("nodes.sbatch", f"{PLAN} --out out --outcome absent", TWO_RANKS)
        self.assert_ends("JobState=FAILED", "ExitCode=2:0", "Restarts=0")
        self.assertEqual(self.log().count("calsweep: error:"), 1, self.log())
