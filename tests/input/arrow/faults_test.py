"""Files that are damaged, cut short or not what they seem."""

import random
import shutil
import subprocess

from runs import PROGRAM, RunTest, tables
from writers import WRITERS, forecasts, pa, pd, pq, replaced, write_ipc

TABLE = forecasts(600)


class Faults(RunTest):
    def bytes_of(self, form):
        WRITERS[form](TABLE, self.folder / form)
        return (self.folder / form).read_bytes()

    def assert_refused(self, name, content, *words, options=""):
        if content is not None:
            (self.folder / name).write_bytes(content)
        done = self.calsweep(f"analyze {name} {options} --out out", status=2)
        self.assert_one_error(done, name, *words)

    def test_cut_short(self):
        for form in "pyarrow.parquet", "pyarrow.arrow", "viewed.arrows":
            whole = self.bytes_of(form)
            for length in 7, len(whole) // 2, len(whole) - 1:
                self.assert_refused(form, whole[:length], "cannot be read as", "write it again")

    def test_a_page_that_fails_its_checksum(self):
        path = self.folder / "a.parquet"
        options = {"compression": "none", "use_dictionary": False, "write_page_checksum": True}
        pq.write_table(TABLE, path, row_group_size=200, **options)
        for column in 0, 3:  # Text, and numbers.
            chunk = pq.read_metadata(path).row_group(2).column(column)
            content = bytearray(path.read_bytes())
            content[chunk.data_page_offset + chunk.total_compressed_size - 1] ^= 1
            self.assert_refused("b.parquet", content, "checksum")

    def test_damage_anywhere_is_no_crash(self):
        draw = random.Random(1)
        for form in "small_groups.parquet", "polars.parquet", "coded.arrow", "polars.arrows":
            whole = self.bytes_of(form)
            refusals = 0
            for _ in range(40):
                content = bytearray(whole)
                place = draw.choice([draw.randrange(len(whole)), draw.randrange(-900, 900)])
                content[place] ^= 1 << draw.randrange(8)
                (self.folder / form).write_bytes(content)
                command = self.command(f"analyze {form} --by model --replicates 0 --out r --force")
                done = subprocess.run(command, cwd=self.folder, capture_output=True, timeout=60)
                self.assertIn(done.returncode, (0, 2), (form, place, done.stderr))
                refusals += done.returncode == 2
            self.assertGreater(refusals, 0)

    def test_an_index_past_its_dictionary(self):
        indices = pa.array([0] * (len(TABLE) - 1) + [1], pa.int8())
        models = pa.DictionaryArray.from_arrays(indices, ["a"], safe=False)
        write_ipc(replaced(TABLE, "model", models), self.folder / "a.arrow")
        self.assert_refused("a.arrow", None, '"model" is damaged', options="--by model")

    def test_two_streams_in_one_file(self):
        self.assert_refused("a.arrows", 2 * self.bytes_of("viewed.arrows"), "more follows")

    def test_a_stream_without_its_end_is_read_with_a_warning(self):
        (self.folder / "a.arrows").write_bytes(self.bytes_of("viewed.arrows")[:-8])
        self.assertIn("rows may be missing", self.calsweep("analyze a.arrows --out cut").stderr)
        self.assertNotIn("rows may be", self.calsweep("analyze viewed.arrows --out whole").stderr)
        self.assertEqual(
            tables(self.folder / "cut")["bins.csv"], tables(self.folder / "whole")["bins.csv"]
        )

    def test_no_rows(self):
        for form in "pyarrow.parquet", "pyarrow.arrow", "polars.arrows":
            WRITERS[form](TABLE.slice(0, 0), self.folder / form)
            self.assert_refused(form, None, "no rows")

    def test_a_wrong_value_is_placed_in_the_whole_file(self):
        table = replaced(TABLE, "probability", pa.array([0.5] * 450 + [1.5] * 150))
        pq.write_table(table, self.folder / "a.parquet", row_group_size=100)
        self.assert_refused("a.parquet", None, "row 451", "1.5")

    def test_a_list_longer_than_the_first_is_not_cut(self):
        table = forecasts(9000).append_column("extra", pa.array([[1]] * 8999 + [[1, 2]]))
        pq.write_table(table, self.folder / "a.parquet")
        self.assert_refused("a.parquet", None, "row 9000", "2 values", options="--by extra")

    def test_the_range_index_of_other_rows(self):
        frame = TABLE.drop_columns("question").to_pandas()
        frame.index = pd.RangeIndex(len(frame), name="question")
        pq.write_table(pa.Table.from_pandas(frame).slice(100), self.folder / "a.parquet")
        self.assert_refused("a.parquet", None, "reset_index")

    def test_a_program_without_its_plugin_says_how_to_get_it(self):
        self.bytes_of("pyarrow.parquet")
        (self.folder / "bin").mkdir()
        program = shutil.copy(PROGRAM, self.folder / "bin")
        done = self.execute([program, "analyze", "pyarrow.parquet", "--out", "out"], status=2)
        self.assert_one_error(done, "is Parquet", "Run make")
