"""What a job may ask of a card, judged from the emulator's counts and without the self-check."""

import re
import unittest

LEAST_LANES = 20
SHARE_THAT_MATTERS = 0.05
MOST_ATOMICS_FOR_ROW = 3
# The kernels that make replicates, whose additions grow with the number of those.
BOOTSTRAP = re.compile(r"AddTerms|DrawRows")


class Budgets(unittest.TestCase):
    """Each check takes the JSON of CALSWEEP_EMULATOR_COUNTS."""

    def counts_of(self, counts, name):
        found = {kernel: costs[name] for kernel, costs in counts["job_kernels"].items()}
        self.assertTrue(found, "the job ran none of the project's kernels")
        return found

    def assert_full_warps(self, counts):
        by_warp = self.counts_of(counts, "warp_instructions")
        by_lane = self.counts_of(counts, "lane_instructions")
        sparse = {
            kernel: f"{by_lane[kernel] / instructions:.1f} lanes"
            for kernel, instructions in by_warp.items()
            if instructions >= SHARE_THAT_MATTERS * sum(by_warp.values())
            and by_lane[kernel] < LEAST_LANES * instructions
        }
        self.assertFalse(sparse, f"fewer than {LEAST_LANES} of 32 lanes are active")

    def assert_few_atomics(self, counts, rows):
        atomics = {
            kernel: count
            for kernel, count in self.counts_of(counts, "global_atomics").items()
            if count > 0 and not BOOTSTRAP.search(kernel)
        }
        self.assertLessEqual(sum(atomics.values()), MOST_ATOMICS_FOR_ROW * rows, atomics)

    def assert_no_longer_warps(self, small_clusters, large_clusters, slack=1.25):
        """`slack` allows for branches that depend on the data."""
        before = max(self.counts_of(small_clusters, "longest_warp").values())
        after = self.counts_of(large_clusters, "longest_warp")
        longer = {kernel: length for kernel, length in after.items() if length > slack * before}
        self.assertFalse(longer, f"with small clusters the longest warp has {before} instructions")
