"""A planted fault proves each of the emulator's checks."""

import json
import os
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from runs import PROGRAM

FAULTS = {
    "out_of_bounds": "an access out of bounds, by thread 63 of block 0",
    "shared_bounds": "out of bounds of shared or local memory, by thread 0",
    "misaligned": "a misaligned access",
    "uninitialised": "a read of uninitialised memory, by thread 63",
    "uninitialised_download": "a read of uninitialised memory, in a copy",
    "freed": "a use of freed memory",
    "device_reads_host": "an address that is not the device's",
    "other_cards_memory": "another card's memory",
    "wrong_device": "a launch on a stream of card 1 while card 0 is current",
    "no_device": "on a thread that has selected no device",
    "no_blocks": "the limit on blocks",
    "many_threads": "the limit on threads",
    "much_shared": "the limit on shared memory",
    "many_registers": "the limit on registers",
    "deadlock": 'a deadlock at "shfl',
    "unknown_instruction": 'unknown instruction "sin.approx',
    "leak": "a leak of 1 device allocations",
}
RIGHT_ANSWER = "first 64, last 1\n"


class PlantedFaults(unittest.TestCase):
    def commit(self, *fault, **variables):
        done = subprocess.run(
            [Path(PROGRAM).with_name("planted_faults"), *fault],
            env={**os.environ, "CALSWEEP_EMULATOR_CARDS": "large,large", **variables},
            capture_output=True,
            text=True,
        )
        if done.returncode == 77:
            self.skipTest("this build holds no PTX that the emulator can read")
        return done

    def test_sound_work_passes_and_is_counted(self):
        with tempfile.NamedTemporaryFile() as file:
            done = self.commit(CALSWEEP_EMULATOR_COUNTS=file.name)
            counts = json.load(file)
        self.assertEqual((done.returncode, done.stdout), (0, RIGHT_ANSWER), done.stderr)
        expected = {"launches": 2, "waits": 1, "uploaded_bytes": 256, "downloaded_bytes": 256}
        self.assertEqual({name: counts[name] for name in expected}, expected)

    def test_each_fault_is_named(self):
        for fault, message in FAULTS.items():
            with self.subTest(fault):
                done = self.commit(fault)
                self.assertIn(message, done.stderr)
                self.assertEqual(done.returncode, 99)

    def test_device_pointers_fault_on_the_host(self):
        self.assertIn(-self.commit("host_reads_device").returncode, (signal.SIGSEGV, signal.SIGBUS))

    def test_streams_run_only_when_something_waits(self):
        self.assertEqual(self.commit("no_wait").stdout, "first 0, last 63\n")
        self.assertEqual(self.commit("buffer_reused_early").stdout, "first 1, last 1\n")
