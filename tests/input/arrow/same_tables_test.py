"""A table gives the same result tables, byte for byte, as CSV and in every form of Arrow."""

import unittest
from pathlib import Path

from runs import RunTest, needs_mpi
from writers import WRITERS, forecasts, pa, pl

SHARED_DATA = Path(__file__).resolve().parents[4] / "shared" / "data"
JOB = "--replicates 100 --sweep none --force"
STUDY = f"{JOB} --by model --period month"


class SameTables(RunTest):
    def assert_all_forms_agree(self, csv, table, options):
        self.calsweep(f"analyze {csv} {options} --out csv")
        for name, write in WRITERS.items():
            with self.subTest(csv=csv, form=name):
                write(table, self.folder / name)
                self.calsweep(f"analyze {name} {options} --out found")
                self.assert_same_tables("csv", "found")

    def test_every_form(self):
        table = forecasts()
        pa.csv.write_csv(table, self.folder / "a.csv")
        self.assert_all_forms_agree("a.csv", table, STUDY)

    def test_import_keeps_the_rows(self):
        WRITERS["small_groups.parquet"](forecasts(), self.folder / "a.parquet")
        self.calsweep("import a.parquet --out a.h5")
        for name in "a.parquet", "a.h5":
            self.calsweep(f"analyze {name} {STUDY} --out {name}.out")
        self.assert_same_tables("a.parquet.out", "a.h5.out")

    def assert_sharing_changes_nothing(self, options, ranks):
        table = forecasts(200_000)
        pa.csv.write_csv(table, self.folder / "a.csv")
        self.calsweep(f"analyze a.csv {STUDY} --threads 1 --out csv")
        for name in "pyarrow.parquet", "small_groups.parquet", "coded.arrow", "viewed.arrows":
            with self.subTest(form=name):
                WRITERS[name](table, self.folder / name)
                self.calsweep(f"analyze {name} {STUDY} {options} --out found", ranks)
                self.assert_same_tables("csv", "found")

    def test_threads_share_pieces(self):
        self.assert_sharing_changes_nothing("--threads 4", 0)

    @needs_mpi
    def test_ranks_share_pieces(self):
        self.assert_sharing_changes_nothing("--threads 1", 3)

    @unittest.skipUnless(SHARED_DATA.exists(), f"{SHARED_DATA} is absent")
    def test_real_archives(self):
        games = "--probability elo_prob1 --outcome result1 --time date --invalid skip"
        files = sorted(SHARED_DATA.glob("*.csv*"))
        self.assertTrue(files)
        for csv in files:
            options = f"{JOB} {games} --by playoff --period year" if "nfl" in csv.name else STUDY
            self.assert_all_forms_agree(csv, pa.csv.read_csv(csv), options)
            frame = pl.read_csv(csv, infer_schema_length=None)  # Its dates stay text.
            for write in frame.write_parquet, frame.write_ipc:
                write(self.folder / "frame")
                self.calsweep(f"analyze frame {options} --out found")
                self.assert_same_tables("csv", "found")
