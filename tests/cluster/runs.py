"""Runs the programs as users do. CALSWEEP names the program, and MPIEXEC the launcher."""

import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = os.environ.get("CALSWEEP", "build/calsweep")
MPIEXEC = os.environ.get("MPIEXEC", "")
TIME_LIMIT = 120  # A run that hangs fails its test.

needs_mpi = unittest.skipUnless(MPIEXEC, "calsweep-mpi was not built: there is no MPI")


def tables(folder):
    return {file.name: file.read_bytes() for file in sorted(folder.glob("*.csv"))}


def record(folder):
    return json.loads((folder / "run.json").read_text())


class RunTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def command(self, arguments, ranks=0):
        launch = [MPIEXEC, "-n", str(ranks), f"{PROGRAM}-mpi"] if ranks else [PROGRAM]
        return [*launch, *shlex.split(arguments)]

    def execute(self, command, status=0):
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, timeout=TIME_LIMIT
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def calsweep(self, arguments, ranks=0, status=0):
        return self.execute(self.command(arguments, ranks), status)

    def assert_same_tables(self, first, second):
        ours, theirs = tables(self.folder / first), tables(self.folder / second)
        self.assertIn("bins.csv", ours)
        self.assertEqual(list(ours), list(theirs))
        self.assertEqual([name for name in ours if ours[name] != theirs[name]], [])

    def assert_one_error(self, done, *words):
        """Also that the run, whose --out was `out`, left nothing."""
        self.assertEqual(done.stderr.count("calsweep: error:"), 1, done.stderr)
        for word in words:
            self.assertIn(word, done.stderr)
        self.assertEqual(done.stdout, "")
        self.assertEqual([*self.folder.rglob("out"), *self.folder.rglob(".out*")], [])
