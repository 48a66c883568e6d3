"""Each of Arrow's types means what its text means in a CSV file."""

import csv
import datetime as dt
import uuid
from decimal import Decimal

from runs import RunTest
from writers import WRITERS, forecasts, pa, pd, pq, replaced, write_ipc

FORMS = ["pyarrow.parquet", "polars.parquet", "pyarrow.arrow", "polars.arrows"]
PYARROW_FORMS = ["pyarrow.parquet", "pyarrow.arrow"]
TABLE = forecasts(600)
PROBABILITIES = TABLE["probability"].to_pylist()


class Types(RunTest):
    def assert_as_text(self, stored, text, options="", text_options=None, forms=FORMS):
        """`stored` in each form gives the tables that `text` gives as CSV."""
        job = "--replicates 100 --force"
        pa.csv.write_csv(text, self.folder / "a.csv")
        self.calsweep(
            f"analyze a.csv {job} {options if text_options is None else text_options} --out csv"
        )
        for name in forms:
            with self.subTest(form=name, schema=stored.schema.types):
                WRITERS[name](stored, self.folder / name)
                self.calsweep(f"analyze {name} {job} {options} --out found")
                self.assert_same_tables("csv", "found")

    def assert_labels(self, values, kind, labels, forms=FORMS):
        def table_of(cycle, cycle_kind):
            column = [[*cycle, None][row % (len(cycle) + 1)] for row in range(len(TABLE))]
            return replaced(TABLE, "model", pa.array(column, cycle_kind))

        self.assert_as_text(
            table_of(values, kind), table_of(labels, pa.string()), "--by model", forms=forms
        )

    def test_integers_to_their_limits(self):
        for bits in 8, 16, 32, 64:
            signed, unsigned = [1 - 2 ** (bits - 1), 2 ** (bits - 1) - 1], [0, 2**bits - 1]
            for values, kind in (signed, f"int{bits}"), (unsigned, f"uint{bits}"):
                self.assert_labels(values, kind, [str(value) for value in values], PYARROW_FORMS)

    def test_other_labels(self):
        self.assert_labels([True, False], pa.bool_(), ["true", "false"])
        self.assert_labels([dt.date(1969, 12, 31)], pa.date32(), ["1969-12-31"])
        self.assert_labels([dt.date(2025, 3, 1)], pa.date64(), ["2025-03-01"])
        self.assert_labels([b"ab", b"cd"], pa.binary(2), ["ab", "cd"])
        self.assert_labels([b"ab", b"c"], pa.large_binary(), ["ab", "c"])
        self.assert_labels([], pa.null(), [])
        name = uuid.UUID("00112233-4455-6677-8899-aabbccddeeff")
        self.assert_labels([name.bytes], pa.uuid(), [str(name)], PYARROW_FORMS)

    def test_decimals_keep_every_digit(self):
        for kind, texts in (
            (pa.decimal32(9, 3), ["-0.050", "0.000", "123456.789"]),
            (pa.decimal64(18, 0), ["-4294967296", "0", "999999999999999999"]),
            (pa.decimal128(38, 37), ["-0." + "0" * 36 + "1", "9." + "9" * 37]),
            (pa.decimal256(76, 1), ["-" + "9" * 75 + ".9", "0.1"]),
        ):
            self.assert_labels([Decimal(text) for text in texts], kind, texts, PYARROW_FORMS)
        self.assert_labels([Decimal(1200)], pa.decimal128(5, -2), ["1200"], ["pyarrow.arrow"])

    def test_probabilities(self):
        exact = [None if p is None else Decimal(f"{p:.3f}") for p in PROBABILITIES]
        for values in (
            pa.array(exact, pa.decimal128(10, 3)),
            TABLE["probability"].cast(pa.float32()),
            TABLE["probability"].cast(pa.float16()),
            TABLE["probability"].cast(pa.string()),
        ):
            self.assert_as_text(replaced(TABLE, "probability", values), TABLE)

    def test_times_are_utc_in_every_unit_and_zone(self):
        for unit, zone in ("s", None), ("ms", "Asia/Tokyo"), ("us", "-08:00"), ("ns", "UTC"):
            stored = replaced(TABLE, "time", TABLE["time"].cast(pa.timestamp(unit, zone)))
            self.assert_as_text(stored, TABLE, "--period day")

    def test_durations_are_seconds(self):
        seconds = [row * 7 for row in range(len(TABLE))]
        for unit in "s", "ms", "us", "ns":
            spans = pa.array([dt.timedelta(seconds=s) for s in seconds], pa.duration(unit))
            self.assert_as_text(
                TABLE.append_column("horizon", spans),
                TABLE.append_column("horizon", pa.array(seconds)),
                "--population 'far@1: horizon > 2100'",
            )

    def test_lists_are_matrices(self):
        full = [[0.5, p, 0.25] for p in PROBABILITIES]
        ragged = [
            [0.5, p] if p is not None else [None, [], [0.5]][row % 3]
            for row, p in enumerate(PROBABILITIES)
        ]
        for rows, kind, forms in (
            (full, pa.list_(pa.float64(), 3), FORMS),
            (ragged, pa.list_(pa.float32()), FORMS),
            (ragged, pa.large_list(pa.float64()), FORMS),
            (ragged, pa.list_view(pa.float64()), ["pyarrow.arrow"]),
        ):
            stored = replaced(TABLE, "probability", pa.array(rows, kind))
            self.assert_as_text(stored, TABLE, "--probability 'probability[1]'", "", forms)

    def test_a_late_long_list_sets_the_width(self):
        rows = [[0.5]] * 9000 + [[0.5, 0.25]]
        pq.write_table(pa.table({"p": rows, "outcome": [1] * len(rows)}), self.folder / "a.parquet")
        self.calsweep("analyze a.parquet --probability 'p[1]' --out out")
        with open(self.folder / "out" / "slices.csv") as file:
            self.assertEqual(float(next(csv.DictReader(file))["mean_probability"]), 0.25)

    def test_structs(self):
        rows = [None if p is None else {"note": "x", "inner": {"p": p}} for p in PROBABILITIES]
        stored = TABLE.drop_columns("probability").add_column(0, "forecast", pa.array(rows))
        self.assert_as_text(stored, TABLE, "--probability forecast.inner.p", "")

    def test_pandas_indexes_are_columns(self):
        frame = TABLE.to_pandas()
        numbered = frame.drop(columns="question")
        numbered.index = pd.RangeIndex(5000, 5000 - 3 * len(frame), -3, name="question")
        for indexed in frame.set_index(["question", "time"]), numbered:
            stored = pa.Table.from_pandas(indexed)
            text = pa.Table.from_pandas(indexed.reset_index())
            self.assert_as_text(stored, text, forms=PYARROW_FORMS)

    def test_columns_that_cannot_be_read_matter_only_if_used(self):
        odd = {
            "times of day": pa.array([dt.time(9)] * len(TABLE)),
            "maps": pa.array([[("a", 1)]] * len(TABLE), pa.map_(pa.string(), pa.int8())),
            "pandas.period": pa.array(
                pd.Series(pd.period_range("2025-01", periods=len(TABLE), freq="M"))
            ),
        }
        for words, values in odd.items():
            stored = TABLE.add_column(0, "odd", values)
            self.assert_as_text(stored, TABLE, forms=PYARROW_FORMS)
            write_ipc(stored, self.folder / "a.arrow")
            done = self.calsweep("analyze a.arrow --by odd --out out", status=2)
            self.assert_one_error(done, '"odd"', words)
