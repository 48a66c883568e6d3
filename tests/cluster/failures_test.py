"""An error on any rank ends all of them, with one message, its status and no result."""

from pathlib import Path

from runs import MPIEXEC, PROGRAM, RunTest, needs_mpi

JOB = "analyze a.h5 --device cpu --out out"


@needs_mpi
class Failures(RunTest):
    def setUp(self):
        super().setUp()
        self.calsweep("simulate --out a.h5 --rows 9000")

    def with_one_odd_rank(self, rank, preparation, arguments, status):
        """Of three ranks, one first runs a shell command."""
        plain = f"{PROGRAM}-mpi {arguments}"
        command = [MPIEXEC]
        for each in range(3):
            line = f"{preparation}; exec {plain}" if each == rank else f"exec {plain}"
            command += ["-n", "1", "sh", "-c", line, ":"]
        return self.execute(command[:-1], status)

    def test_help_is_printed_once(self):
        self.assertEqual(self.calsweep("analyze --help", 3).stdout.count("--checkpoint DIR"), 1)

    def test_an_mpi_without_threads(self):
        preload = f"LD_PRELOAD={Path(PROGRAM).parent}/libthreadless_mpi.so"
        done = self.execute([MPIEXEC, "-n", "1", "env", preload, f"{PROGRAM}-mpi", *JOB.split()], 1)
        self.assert_one_error(done, "MPI_THREAD_FUNNELED")

    def test_wrong_command_line(self):
        self.assert_one_error(self.calsweep(f"{JOB} --bogus", 3, status=2), "--bogus")

    def test_wrong_plan_on_every_rank(self):
        done = self.calsweep(f"{JOB} --bins width:0", 3, status=2)
        self.assert_one_error(done, "width:0")
        self.assertNotIn("rank", done.stderr.partition("calsweep: error:")[2].partition("---")[0])

    def test_result_folder_that_rank_0_refuses(self):
        done = self.calsweep("analyze a.h5 --out a.h5", 3, status=2)
        self.assert_one_error(done, "is not a folder")

    def test_bad_value_in_the_last_share_reads_as_from_one_process(self):
        rows = ["probability,outcome", *["0.25,1", "0.5,0"] * 100000, "1.5,1"]
        (self.folder / "bad.csv").write_text("\n".join(rows) + "\n")
        job = "analyze bad.csv --cluster none --device cpu --out out"
        alone = self.calsweep(job, status=2)
        self.assert_one_error(self.calsweep(job, 3, status=2), "line 200002", alone.stderr)

    def test_archive_that_one_rank_lacks(self):
        (self.folder / "elsewhere").mkdir()
        done = self.with_one_odd_rank(2, "cd elsewhere", JOB, status=2)
        self.assert_one_error(done, "a.h5", "rank 2")

    def test_archive_that_is_another_file_on_one_rank(self):
        self.calsweep("simulate --out elsewhere/a.h5 --rows 8000")
        done = self.with_one_odd_rank(1, "cd elsewhere", JOB, status=2)
        self.assert_one_error(done, "not the file that rank 0 has", "rank 1")

    def test_one_rank_cannot_spill(self):
        archive = "--rows 1e7 --questions 1e4 --shuffled --without model,time,market"
        self.calsweep(f"simulate --out b.h5 {archive}")
        job = "analyze b.h5 --device cpu --out out --memory 130M --threads 1"
        done = self.with_one_odd_rank(1, "export TMPDIR=$PWD/a.h5", job, status=1)
        self.assert_one_error(done, "temporary file", "rank 1")

    def test_rank_0_cannot_write_its_tables(self):
        job = f"{JOB} --by model --period week --sweep width:2..60 --replicates 100"
        done = self.with_one_odd_rank(0, "ulimit -f 10000", job, status=1)
        self.assert_one_error(done, "File too large")

    def test_launcher_of_another_mpi(self):
        done = self.execute(["env", "PMI_SIZE=4", f"{PROGRAM}-mpi", *JOB.split()], status=1)
        self.assert_one_error(done, "4 processes were started")
