"""Usage: python -m speed.peers.apply_with_polars FILE OUT.csv. Prints two times.

Copies a Parquet file to CSV, with a logistic map of its probabilities as a new column. The
second time includes waiting for the disk, as `calsweep apply` does.
"""

import os
import sys
import time

import polars as pl

start = time.perf_counter()
said = pl.col("probability")
mapped = 1 / (1 + (-0.7 * (said / (1 - said)).log()).exp())
pl.scan_parquet(sys.argv[1]).with_columns(recalibrated=mapped).sink_csv(sys.argv[2])
print(time.perf_counter() - start)
with open(sys.argv[2], "rb") as written:
    os.fsync(written.fileno())
print(time.perf_counter() - start)
