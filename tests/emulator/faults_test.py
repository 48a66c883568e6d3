"""A planted fault proves each of the emulator's checks."""

import json
import os
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from budgets import Budgets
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
    "leaked_pool": "0 events and 1 pools",
    "default_pool": "a change to the default memory pool",
}
RACES = {
    "two_writers": "a race in global memory between a write and a write",
    "other_block_reads": "a race in global memory between a (read and a write|write and a read)",
    "reads_a_sum": "a race in global memory between .*an atomic write",
    "overlapping_bytes": "a race in global memory between a write and a write",
    "no_barrier": "a race in shared memory between a (read and a write|write and a read)",
    "no_second_barrier": "a race in shared memory between a (read and a write|write and a read)",
    "no_warp_barrier": "a race in shared memory between a write and a read",
    "plain_tag": "a race in shared memory between a read and an atomic write",
    "kernel_before_upload": "a race between streams: .*an upload",
    "upload_before_kernel": "a race between streams: .*an upload",
    "upload_before_allocation": "a race between streams: .* an allocation and an upload",
    "free_before_download": "a race between streams: .* a download and a free",
}
RIGHT_ANSWER = "first 64, last 1\n"


class Planted(unittest.TestCase):
    def commit(self, *fault, **variables):
        usual = {"CALSWEEP_EMULATOR_CARDS": "large,large", "CALSWEEP_EMULATOR_RACES": ""}
        done = subprocess.run(
            [Path(PROGRAM).with_name(self.program), *fault],
            env=os.environ | usual | variables,
            capture_output=True,
            text=True,
        )
        if done.returncode == 77:
            self.skipTest("this build holds no PTX that the emulator can read")
        return done

    def counted(self, *fault):
        with tempfile.NamedTemporaryFile() as file:
            return self.commit(*fault, CALSWEEP_EMULATOR_COUNTS=file.name), json.load(file)


class PlantedFaults(Planted):
    program = "planted_faults"

    def test_sound_work_passes_and_is_counted(self):
        done, counts = self.counted()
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


class PlantedRaces(Planted):
    program = "planted_races"

    def test_sound_work_passes_in_any_order(self):
        for seed in ("", "1", "2", "3"):
            done = self.commit(CALSWEEP_EMULATOR_RACES=seed)
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertIn("100 keys, 512 rows, ranks up to 511", done.stdout)

    def test_each_race_is_named_in_any_order(self):
        for race, message in RACES.items():
            for seed in ("1", "2", "3"):
                with self.subTest(race, seed=seed):
                    done = self.commit(race, CALSWEEP_EMULATOR_RACES=seed)
                    self.assertRegex(done.stderr, message)
                    self.assertEqual(done.returncode, 99)

    def test_the_seed_chooses_the_first_block_warp_and_lane(self):
        def first_thread(seed):
            return int(self.commit(CALSWEEP_EMULATOR_RACES=seed).stdout.split()[-1])

        self.assertEqual(first_thread(""), 0)
        threads = [first_thread(str(seed)) for seed in range(8)]
        self.assertEqual(first_thread("7"), threads[7])
        places = ((thread // 128, thread % 128 // 32, thread % 32) for thread in threads)
        for seen in zip(*places, strict=True):
            self.assertGreater(len(set(seen)), 1)


class KnownCosts(Planted, Budgets):
    """The kernel has 4 blocks of 2 warps, and each thread that works takes `steps` steps."""

    program = "known_costs"

    def work(self, lanes=32, steps=1000, atomics=1):
        return self.counted(str(lanes), str(steps), str(atomics))[1]

    def test_instructions_are_counted_by_warp_and_by_lane(self):
        full, sparse = self.work(), self.work(lanes=3)
        self.assertEqual(full["lane_instructions"], 32 * full["warp_instructions"])
        self.assertEqual(sparse["warp_instructions"], full["warp_instructions"])
        self.assertEqual(round(sparse["lane_instructions"] / sparse["warp_instructions"]), 3)
        self.assert_full_warps(full)
        self.assertRaises(AssertionError, self.assert_full_warps, self.work(lanes=19))

    def test_only_global_atomics_are_counted_and_by_lane(self):
        self.assertEqual(self.work(lanes=3, atomics=5)["global_atomics"], 8 * 3 * 5)
        self.assert_few_atomics(self.work(atomics=3), rows=256)
        self.assertRaises(AssertionError, self.assert_few_atomics, self.work(atomics=4), rows=256)

    def test_the_longest_warp_is_counted_across_barriers(self):
        short, long = self.work(), self.work(steps=10000)
        self.assertEqual(short["longest_warp"] * 8, short["warp_instructions"])
        self.assert_no_longer_warps(short, self.work(lanes=1))
        self.assertRaises(AssertionError, self.assert_no_longer_warps, short, long)

    def test_the_job_is_the_last_stream_and_cub_is_left_out(self):
        counts = self.work()
        self.assertGreater(len(counts["kernels"]), 2)
        (job,) = counts["job_kernels"].values()
        self.assertEqual(list(counts["own_kernels"].values()), [job])
        self.assertEqual(job, {name: counts[name] for name in job})
        twice = self.counted("32", "1000", "1", "after_another_stream")[1]
        self.assertEqual(twice["job_kernels"], counts["job_kernels"])
        self.assertEqual(twice["warp_instructions"], 2 * job["warp_instructions"])
