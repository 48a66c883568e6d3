"""Runs the emulated program on the cards that a test names."""

import json
import os
import subprocess
from unittest import mock

from runs import PROGRAM, RunTest, record


class OnCards(RunTest):
    def setUp(self):
        super().setUp()
        listed = subprocess.run([PROGRAM, "devices"], capture_output=True, text=True).stdout
        if "no PTX" in listed:
            self.skipTest("this build holds no PTX that the emulator can read")
        self.calsweep("simulate --out a.h5 --rows 2000 --unresolved 0.1")

    def on(self, cards, arguments, ranks=0, status=0):
        variables = {"CALSWEEP_EMULATOR_CARDS": cards, "CALSWEEP_EMULATOR_COUNTS": "counts.json"}
        with mock.patch.dict(os.environ, variables):
            return self.calsweep(arguments, ranks, status)

    def counts(self):
        return json.loads((self.folder / "counts.json").read_text())

    def assert_the_cpus_tables(self, cards, job, ranks=0):
        self.calsweep(f"{job} --device cpu --out cpu")
        self.on(cards, f"{job} --device cuda --out cuda", ranks)
        self.assert_same_tables("cpu", "cuda")
        return record(self.folder / "cuda")["device"]
