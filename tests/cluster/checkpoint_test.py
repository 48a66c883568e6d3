"""Stopping, going on, and the checkpoints that must not be used."""

import fcntl
import os
import signal
import subprocess
import time

from runs import TIME_LIMIT, RunTest, needs_mpi

PLAIN = "analyze a.h5 --device cpu --by model --compare model --recalibrate"
JOB = f"{PLAIN} --checkpoint saved --out out"
GOING_ON = "Going on from the checkpoint"


class Stopping(RunTest):
    LONG = "--replicates 50000 --sweep none"
    SHORT_WAVES = "--memory 130M --threads 1 --checkpoint-seconds 0"

    def stop_and_go_on(self, number, first_ranks, then_ranks):
        self.calsweep("simulate --out a.h5 --rows 60000 --continuous")
        command = self.command(f"{JOB} {self.LONG} {self.SHORT_WAVES}", first_ranks)
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True) as run:
            while run.poll() is None and not (self.folder / "saved/slice-0.checkpoint").exists():
                time.sleep(0.002)
            run.send_signal(number)
            errors = run.communicate(timeout=TIME_LIMIT)[1]
        self.assertEqual(run.returncode, 75, errors)
        self.assertEqual(errors.count("Run the same command again"), 1)
        self.assertEqual(sorted(file.name for file in self.folder.iterdir()), ["a.h5", "saved"])

        self.assertIn(GOING_ON, self.calsweep(f"{JOB} {self.LONG}", then_ranks).stderr)
        self.calsweep(f"{PLAIN} {self.LONG} --out whole")
        self.assert_same_tables("whole", "out")

    def test_sigterm(self):
        self.stop_and_go_on(signal.SIGTERM, 0, 0)

    def test_sigusr1(self):
        self.stop_and_go_on(signal.SIGUSR1, 0, 0)

    @needs_mpi
    def test_sigusr1_to_the_launcher_then_other_ranks(self):
        self.stop_and_go_on(signal.SIGUSR1, 2, 3)


class Trust(RunTest):
    def setUp(self):
        super().setUp()
        self.calsweep("simulate --out a.h5 --rows 3000")
        self.saved = self.folder / "saved"

    def saved_bytes(self):
        return {file.name: file.read_bytes() for file in self.saved.iterdir()}

    def finish_once(self):
        self.assertNotIn(GOING_ON, self.calsweep(f"{PLAIN} --checkpoint saved --out first").stderr)
        return self.saved_bytes()

    def test_another_plan_is_refused_and_loses_nothing(self):
        before = self.finish_once()
        for change in ("--seed 1", "--replicates 3000", "--sweep none", "--keep-replicates"):
            self.assert_one_error(self.calsweep(f"{JOB} {change}", status=2), "another plan")
        self.assertEqual(self.saved_bytes(), before)

    def test_changed_input_of_the_same_size_is_refused(self):
        self.finish_once()
        self.calsweep("simulate --out a.h5 --rows 3000 --seed 1 --force")
        self.assert_one_error(self.calsweep(JOB, status=2), "input has changed")

    def test_a_moved_archive_is_the_same_input(self):
        self.finish_once()
        (self.folder / "a.h5").rename(self.folder / "b.h5")
        self.assertIn(GOING_ON, self.calsweep(JOB.replace("a.h5", "b.h5")).stderr)
        self.assert_same_tables("first", "out")

    def test_a_run_that_fails_before_any_progress_does_not_bind_the_folder(self):
        self.calsweep(f"{JOB} --outcomes won,lost", status=2)
        self.finish_once()

    def test_each_kind_of_damage_is_noticed_and_mended(self):
        whole = self.finish_once()
        for stem in ("run", "slice-1", "pairs-0", "recalibration-1"):
            name = f"{stem}.checkpoint"
            good = whole[name]
            middle = len(good) // 2
            for damaged in (
                b"",
                good[:middle],
                good + b"\n",
                good[:middle] + bytes([good[middle] ^ 1]) + good[middle + 1 :],
                good.replace(b"checkpoint ", b"checkpoint 9", 1),
                whole["slice-2.checkpoint"],
            ):
                (self.saved / name).write_bytes(damaged)
                self.assertIn(f"{name} is damaged", self.calsweep(f"{JOB} --force").stderr)
                self.assert_same_tables("first", "out")
                self.assertEqual(self.saved_bytes()[name], good)

    def test_states_of_another_plan_are_kept_without_their_run_file(self):
        self.finish_once()
        (self.saved / "run.checkpoint").unlink()
        before = self.saved_bytes()
        self.assert_one_error(self.calsweep(f"{JOB} --seed 1", status=2), "another run")
        self.assertEqual(self.saved_bytes(), before)

    def test_a_folder_that_another_run_holds_is_refused(self):
        before = self.finish_once()
        held = os.open(self.saved, os.O_RDONLY)
        self.addCleanup(os.close, held)
        fcntl.flock(held, fcntl.LOCK_EX)
        self.assert_one_error(self.calsweep(JOB, status=2), "Another run is using")
        self.assertEqual(self.saved_bytes(), before)

    def test_files_that_swap_their_names_are_other_input_where_names_are_groups(self):
        self.calsweep("simulate --out b.h5 --rows 3000 --seed 1")
        job = "analyze a.h5 b.h5 --by source_file --checkpoint saved --out"
        self.calsweep(f"{job} first")
        for old, new in ("ac", "ba", "cb"):
            (self.folder / f"{old}.h5").rename(self.folder / f"{new}.h5")
        self.assert_one_error(self.calsweep(f"{job} out", status=2), "other input")

    def test_an_earlier_format_is_refused_and_left_as_it_is(self):
        for name, good in self.finish_once().items():
            (self.saved / name).write_bytes(b"calsweep checkpoint 2\n" + good.partition(b"\n")[2])
        (self.saved / "slice-3.checkpoint.unfinished").write_bytes(b"half")
        before = self.saved_bytes()
        self.assert_one_error(self.calsweep(JOB, status=2), "format version 2")
        self.assertEqual(self.saved_bytes(), before)

    def test_folders_that_cannot_serve(self):
        for folder, why in (
            ("a.h5", "as a folder"),
            ("out", "one inside the other"),
            ("out/", "one inside the other"),
            ("out/saved", "one inside the other"),
            (".", "one inside the other"),
        ):
            done = self.calsweep(f"{PLAIN} --out out --checkpoint {folder}", status=2)
            self.assert_one_error(done, why)
        self.saved.mkdir()
        (self.saved / "notes.txt").write_text("mine")
        self.assert_one_error(self.calsweep(JOB, status=2), "notes.txt")
        self.assertEqual(self.saved_bytes(), {"notes.txt": b"mine"})
