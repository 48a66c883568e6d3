"""Writes one table in every form that pyarrow and polars offer. Without them, the test skips."""

import datetime as dt
import random
import sys

try:
    import pandas as pd
    import polars as pl
    import pyarrow as pa
    import pyarrow.csv
    import pyarrow.parquet as pq
except ImportError as error:
    print(f"{error}: see tests/input/arrow/requirements.txt.")
    sys.exit(77)

__all__ = ["WRITERS", "forecasts", "pa", "pd", "pl", "pq", "replaced", "write_ipc"]


def forecasts(rows=3000):
    """Every column but the question has nulls."""
    draw = random.Random(1)
    questions = [draw.randrange(rows // 6) for _ in range(rows)]
    start = dt.datetime(2025, 1, 1, tzinfo=dt.timezone.utc)

    def column(value_of, kind):
        return pa.array([None if draw.random() < 0.03 else value_of(q) for q in questions], kind)

    return pa.table(
        {
            "question": [
                f"q{q}" if q % 2 else f"a question with a long name, {q}" for q in questions
            ],
            "model": column(
                lambda _: draw.choice(["a", "modèle-γ", "the third model"]), pa.string()
            ),
            "time": column(
                lambda _: start + dt.timedelta(hours=draw.randrange(1400)),
                pa.timestamp("us", "UTC"),
            ),
            "probability": column(lambda _: draw.randrange(1001) / 1000, pa.float64()),
            "outcome": column(lambda q: q % 3 == 0, pa.bool_()),
        }
    )


def replaced(table, name, values):
    return table.set_column(table.schema.get_field_index(name), name, values)


def with_text(table, change):
    for field in table.schema:
        if field.type == pa.string():
            table = replaced(table, field.name, change(table[field.name].combine_chunks()))
    return table


def coded(table):
    return with_text(table, lambda texts: texts.dictionary_encode())


def viewed(table):
    return with_text(table, lambda texts: texts.cast(pa.string_view()))


def write_ipc(table, path, new=pa.ipc.new_file, rows=None, **options):
    with new(str(path), table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, max_chunksize=rows)


def write_changing_dictionaries(table, path):
    """Each batch of the stream replaces the dictionaries."""
    batches = [coded(table.slice(start, 700)) for start in range(0, len(table), 700)]
    write_ipc(pa.concat_tables(batches), path, pa.ipc.new_stream)


def categorical(table):
    return pl.from_arrow(table).with_columns(pl.col(pl.String).cast(pl.Categorical))


WRITERS = {
    "pyarrow.parquet": pq.write_table,
    "small_groups.parquet": lambda table, path: pq.write_table(
        coded(table),
        path,
        row_group_size=len(table) // 7,
        data_page_size=500,
        dictionary_pagesize_limit=300,
        write_batch_size=64,
        compression="gzip",
        write_page_checksum=True,
    ),
    "second_version.parquet": lambda table, path: pq.write_table(
        table,
        path,
        data_page_version="2.0",
        compression="brotli",
        compression_level=1,
        use_dictionary=False,
        column_encoding={f.name: "DELTA_BYTE_ARRAY" for f in table.schema if f.type == pa.string()},
    ),
    "spark.parquet": lambda table, path: pq.write_table(
        table, path, flavor="spark", store_schema=False, compression="lz4"
    ),
    "polars.parquet": lambda table, path: pl.from_arrow(table).write_parquet(path),
    "polars_categorical.parquet": lambda table, path: categorical(table).write_parquet(path),
    "pyarrow.arrow": write_ipc,
    "coded.arrow": lambda table, path: write_ipc(coded(table), path, rows=333, compression="lz4"),
    "viewed.arrows": lambda table, path: write_ipc(
        viewed(table), path, pa.ipc.new_stream, rows=1000, compression="zstd"
    ),
    "replaced.arrows": write_changing_dictionaries,
    "polars.arrow": lambda table, path: pl.from_arrow(table).write_ipc(path, compression="zstd"),
    "polars_categorical.arrow": lambda table, path: categorical(table).write_ipc(path),
    "polars.arrows": lambda table, path: pl.from_arrow(table).write_ipc_stream(path),
}
