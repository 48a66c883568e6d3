"""Usage: python -m speed.peers.with_polars FILE. Prints JSON.

One table of ten bins from Parquet, with each bin's distinct questions and the sums behind a
standard error by cluster.
"""

import json
import sys
import time

import polars as pl

start = time.perf_counter()
rows, events = pl.col("rows"), pl.col("events")
table = (
    pl.scan_parquet(sys.argv[1])
    .group_by("question", bin=(pl.col("probability") * 10).ceil().cast(pl.Int8))
    .agg(rows=pl.len().cast(pl.Int64), events=pl.col("outcome").sum())
    .group_by("bin")
    .agg(
        events.sum(),
        count=rows.sum(),
        clusters=pl.len(),
        row_squares=(rows * rows).sum(),
        event_squares=(events * events).sum(),
        products=(rows * events).sum(),
    )
    .sort("bin")
    .collect(engine="streaming")
)
seconds = time.perf_counter() - start
print(json.dumps({"seconds": seconds, **table.to_dict(as_series=False)}))
