"""polars and pyarrow, on the way in and on the way out."""

import gc

import numpy as np
import pytest
from support import QUICK, STUDY, assert_read_as, command, forecasts

import calsweep

pa = pytest.importorskip("pyarrow")
pl = pytest.importorskip("polars")

SLICED = {"by": "model", "period": "month"}


def unevenly_chunked(table):
    def chunked(values, step):
        return pa.chunked_array(
            [[], *(values[at : at + step] for at in range(0, 600, step))], values.type
        )

    steps = zip(table.column_names, [7, 600, 64, 250, 33], strict=True)
    return {name: chunked(table[name].combine_chunks(), step) for name, step in steps}


FORMS = {
    "polars": pl.DataFrame,
    "polars categorical": lambda c: pl.DataFrame(c).cast({"model": pl.Categorical}),
    "polars booleans": lambda c: pl.DataFrame(c).cast({"outcome": pl.Boolean}),
    "polars float32": lambda c: pl.DataFrame(c).cast({"probability": pl.Float32}),
    "polars slice": lambda c: pl.concat([pl.DataFrame(c)] * 2)[5:605],
    "polars series": lambda c: {series.name: series for series in pl.DataFrame(c)},
    "table": pa.table,
    "batch": pa.record_batch,
    "reader": lambda c: pa.table(c).to_reader(70),
    "dictionary": lambda c: pa.table(c | {"model": pa.array(c["model"]).dictionary_encode()}),
    "arrays": lambda c: {name: pa.array(values) for name, values in c.items()},
    "uneven chunks": lambda c: unevenly_chunked(pa.table(c)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_commands_bytes(form, tmp_path):
    assert_read_as(FORMS[form](forecasts()), forecasts(), tmp_path, **SLICED)


def test_an_array_joins_a_table_in_chunks(tmp_path):
    columns = forecasts() | {"weight": np.arange(600) % 5}
    reader = pa.table(forecasts()).to_reader(70)
    assert_read_as(reader, columns, tmp_path, {"weight": columns["weight"]}, weight="weight")


def test_the_module_and_the_command_read_parquet_beside_pyarrow(tmp_path):
    path = tmp_path / "forecasts.parquet"
    pytest.importorskip("pyarrow.parquet").write_table(pa.table(forecasts()), path)
    assert_read_as(path, forecasts(), tmp_path, **SLICED)
    assert "probability" in command("inspect", path)


def test_a_stream_that_fails_is_refused():
    def batches():
        yield pa.record_batch(forecasts())
        raise OSError("the disk went away")

    reader = pa.RecordBatchReader.from_batches(pa.table(forecasts()).schema, batches())
    with pytest.raises(calsweep.InputError, match="the disk went away"):
        calsweep.analyze(reader)


def test_results_do_not_hold_the_input():
    before = pa.total_allocated_bytes()
    r = calsweep.analyze(pa.table(forecasts()), weight=np.ones(600), **QUICK)
    assert r.slices["rows"][0] == 600
    assert pa.total_allocated_bytes() == before


def test_tables_export_what_the_csv_files_hold(study, tmp_path):
    study.save(tmp_path / "results")
    for name, table in study.tables.items():
        frame = pl.DataFrame(table)
        assert frame.fill_null("").equals(
            pl.read_csv(tmp_path / f"results/{name}.csv", schema=frame.schema).fill_null("")
        )
        pa.table(table).validate(full=True)
        assert pa.table(table).to_pylist() == frame.to_dicts()


def test_a_table_with_no_rows_keeps_its_columns(study):
    assert pa.table(study.bins[:0]).schema == pa.table(study.bins).schema
    assert study.bins[:0].to_polars().shape == (0, len(study.bins.columns))


def test_an_exported_table_outlives_its_results():
    slices = pa.table(calsweep.analyze(STUDY, **QUICK).slices)
    gc.collect()
    assert slices["rows"].to_pylist() == [18_000]


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
def test_apply_gives_the_same_kind_of_frame(study, make):
    frame = make({"model": ["m1", "m2"], "probability": [0.9, None]})
    applied = study.apply(frame)
    assert type(applied) is type(frame)
    assert pl.DataFrame(applied)["recalibrated"].to_list() == [0.9, None]
