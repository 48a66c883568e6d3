"""A run stays inside --memory, or is refused, however large a file's pieces are."""

import subprocess
import sys

from runs import RunTest
from writers import pa, pq, write_ipc

ROWS = 3_000_000
BUDGET = 200 << 20
# A child's peak starts at its parent's size, so a small parent starts the program.
PEAK_OF_CHILD = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""


class Memory(RunTest):
    def setUp(self):
        super().setUp()
        rows = {"model": ["m" * 100] * 1000, "probability": [0.25] * 1000, "outcome": [0, 1] * 500}
        self.table = pa.concat_tables([pa.table(rows)] * (ROWS // 1000)).combine_chunks()
        self.assertGreater(self.table.nbytes, 1.5 * BUDGET)
        self.job = (
            f"--memory {BUDGET >> 20}M --threads 2 --replicates 0 --device cpu --out out --force"
        )

    def assert_inside_budget(self, arguments):
        command = [
            sys.executable,
            "-c",
            PEAK_OF_CHILD,
            *self.command(f"analyze {arguments} {self.job}"),
        ]
        self.assertLess(int(self.execute(command).stdout), BUDGET)

    def test_one_huge_row_group_is_streamed(self):
        options = {"row_group_size": ROWS, "use_dictionary": False, "compression": "none"}
        pq.write_table(self.table, self.folder / "a.parquet", **options)
        self.assert_inside_budget("a.parquet --by model")

    def test_one_huge_batch_is_refused_only_for_its_large_column(self):
        write_ipc(self.table, self.folder / "a.arrow", compression="lz4")
        command = self.command(f"analyze a.arrow --by model {self.job}")
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assert_one_error(done, "--memory")
        self.assert_inside_budget("a.arrow")
