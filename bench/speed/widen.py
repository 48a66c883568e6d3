"""Usage: python -m speed.widen FROM TO. Adds synthetic weights, prices and six label columns."""

import shutil
import sys

import h5py
import numpy as np

shutil.copyfile(sys.argv[1], sys.argv[2])
with h5py.File(sys.argv[2], "a") as archive:
    random = np.random.default_rng(0)
    said = archive["probability"][:]
    archive["stake"] = random.lognormal(size=len(said))
    archive["price"] = np.clip(said + random.normal(0, 0.05, len(said)), 0.01, 0.99).round(2)
    for name in "abcdef":
        archive[name] = random.integers(10, size=len(said), dtype=np.int8)
