"""The bundle's script, with the emulated program in the place of the real one."""

import os
import shutil
import subprocess
import tarfile
from pathlib import Path

from runs import PROGRAM, RunTest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/run-bundle.sh"


class Bundle(RunTest):
    def summary(self, sanitizer, seconds=470):
        programs = {
            "calsweep": f'exec {Path(PROGRAM).resolve()} "$@"',
            "compute-sanitizer": sanitizer,
            "kernels_tests": "true",
            "engine_tests": "true",
            "pipeline_tests": "true",
            "kernels_bench": "true",
            "xz": "cat",
            "python3": '[ "$1" = -m ]',  # It runs the benchmark, but has no PyTorch.
        }
        (self.folder / "bin").mkdir(exist_ok=True)
        for name, text in programs.items():
            (self.folder / "bin" / name).write_text(f"#!/bin/sh\n{text}\n")
            (self.folder / "bin" / name).chmod(0o755)
        tarfile.open(self.folder / "programs.tar.xz", "w").close()
        variables = {
            "PATH": f"{self.folder}/bin:{os.environ['PATH']}",
            "ROWS": "1000",
            "REPLICATES": "10",
            "GPU_SECONDS": str(seconds),
        }
        script = shutil.copy(SCRIPT, self.folder / "run.sh")
        done = subprocess.run([script], env=os.environ | variables, capture_output=True, text=True)
        if "no PTX" in done.stdout:
            self.skipTest("this build holds no PTX that the emulator can read")
        return done.returncode, done.stdout.split("== Summary\n")[1]

    def test_a_sanitizer_that_refuses_the_device_is_skipped(self):
        status, summary = self.summary("echo '========= Error: Device not supported.'; exit 1")
        self.assertIn("passed   the same tables on both", summary)
        self.assertIn("skipped  compute-sanitizer memcheck", summary)
        self.assertLess(summary.index("the GPU's kernels"), summary.index("engine_tests"))
        self.assertEqual(status, 0, summary)

    def test_a_sanitizer_that_finds_an_error_fails(self):
        status, summary = self.summary("echo '========= ERROR SUMMARY: 1 error'; exit 1")
        self.assertIn("FAILED   compute-sanitizer initcheck", summary)
        self.assertEqual(status, 1)

    def test_no_step_starts_after_the_time_is_up(self):
        _, summary = self.summary("true", seconds=0)
        self.assertIn("skipped  devices --check: the GPU's time is up", summary)
