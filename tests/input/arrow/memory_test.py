"""A run stays inside --memory, or is refused, however large a file's pieces are."""

import re
import sys

from runs import RunTest
from writers import pa, pq, replaced, write_ipc

ROWS = 3_000_000
BUDGET = 200 << 20
# A child's peak starts at its parent's size, so a small parent starts the program.
PEAK_OF_CHILD = """
import resource, subprocess, sys
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
sys.exit(done.returncode)
"""


class Memory(RunTest):
    def setUp(self):
        super().setUp()
        rows = {"model": ["m" * 100] * 1000, "probability": [0.25] * 1000, "outcome": [0, 1] * 500}
        self.table = pa.concat_tables([pa.table(rows)] * (ROWS // 1000)).combine_chunks()
        self.assertGreater(self.table.nbytes, 1.5 * BUDGET)

    def analysis(self, arguments, budget):
        job = f"--memory {budget >> 20}M --threads 2 --replicates 0 --device cpu --out out --force"
        return self.command(f"analyze {arguments} {job}")

    def peak_of(self, command, status=0):
        done = self.execute([sys.executable, "-c", PEAK_OF_CHILD, *command], status=status)
        return int(done.stdout), done

    def assert_inside_budget(self, arguments, budget=BUDGET):
        self.assertLess(self.peak_of(self.analysis(arguments, budget))[0], budget)

    def assert_refusal_names_a_size_that_works(self, arguments):
        peak, done = self.peak_of(self.analysis(arguments, BUDGET), status=2)
        self.assertLess(peak, BUDGET)
        mebibytes = int(re.search(r"Give it --memory (\d+)M", done.stderr)[1])
        self.assert_inside_budget(arguments, mebibytes << 20)

    def test_one_huge_row_group_is_streamed(self):
        options = {"row_group_size": ROWS, "use_dictionary": False, "compression": "none"}
        pq.write_table(self.table, self.folder / "a.parquet", **options)
        self.assert_inside_budget("a.parquet --by model")

    def test_long_values_late_in_a_dictionary_shorten_the_batches(self):
        rows = 200_000
        indices = pa.array([0] * 5000 + [1, 2] * ((rows - 5000) // 2), pa.int8())
        models = pa.DictionaryArray.from_arrays(indices, ["a", "b" * 8000, "c" * 8000])
        table = replaced(self.table.slice(0, rows), "model", models)
        pq.write_table(table, self.folder / "a.parquet")
        self.assert_inside_budget("a.parquet --by model")

    def test_one_huge_page_is_refused_only_for_its_large_column(self):
        options = {"row_group_size": ROWS, "use_dictionary": False, "compression": "zstd"}
        pages = {"data_page_size": 1 << 30, "max_rows_per_page": ROWS}
        pq.write_table(self.table, self.folder / "a.parquet", **options, **pages)
        self.assert_refusal_names_a_size_that_works("a.parquet --by model")
        self.assert_inside_budget("a.parquet")

    def test_one_huge_batch_is_refused_only_for_its_large_column(self):
        write_ipc(self.table, self.folder / "a.arrow", compression="lz4")
        self.assert_refusal_names_a_size_that_works("a.arrow --by model")
        self.assert_inside_budget("a.arrow")
