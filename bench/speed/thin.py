"""Usage: python -m speed.thin FROM TO. Copies an archive without a random fifth of its rows."""

import sys

import h5py
import numpy as np

with h5py.File(sys.argv[1]) as whole, h5py.File(sys.argv[2], "w") as thinned:
    kept = np.random.default_rng(0).random(len(whole["probability"])) >= 0.2
    for name, column in whole.items():
        thinned.create_dataset(name, data=column[:][kept], dtype=column.dtype)
        thinned[name].attrs.update(column.attrs)
