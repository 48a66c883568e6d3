"""Usage: python -m speed.histories FROM TO. Writes a synthetic archive as forecast histories.

They are grouped by question, with text ids and 40 topics. TO ends in .parquet or .csv.
"""

import sys
import uuid

import h5py
import numpy as np
import polars as pl

TOPICS = 40

with h5py.File(sys.argv[1]) as archive:
    columns = {name: archive[name][:] for name in ("probability", "outcome", "question", "model")}
    days = archive["time"][:] // 86_400
numbers = np.arange(columns["question"].max() + 1)
ids = pl.Series([str(uuid.uuid5(uuid.NAMESPACE_OID, str(number))) for number in numbers])
topics = pl.Series([f"topic {number % TOPICS}" for number in numbers])
table = pl.DataFrame(columns).with_columns(
    pl.col("model").cast(pl.String),
    question=ids.gather(columns["question"]),
    topic=topics.gather(columns["question"]),
    time=pl.Series(days).cast(pl.Date),
)
if sys.argv[2].endswith(".csv"):
    table.write_csv(sys.argv[2])
else:
    table.write_parquet(sys.argv[2], compression="snappy")
