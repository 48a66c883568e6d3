"""Usage: python -m speed.to_parquet FROM TO. Writes an archive with pyarrow's defaults."""

import sys

import h5py
import pyarrow
from pyarrow import parquet

with h5py.File(sys.argv[1]) as archive:
    table = pyarrow.table({name: column[:] for name, column in archive.items()})
parquet.write_table(table, sys.argv[2])
