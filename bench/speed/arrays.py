"""Usage: python -m speed.arrays KIND ROWS FILE. Writes a synthetic HDF5 file, or reads one.

KIND is `vocabulary` or `grid`, either with `-flat` for the same forecasts in long form, or `read`.
"""

import sys
import time

import h5py
import numpy as np

WORDS, SITES, LEADS = 50_257, 100, 10
kind, rows, path = sys.argv[1], int(sys.argv[2]), sys.argv[3]
random = np.random.default_rng(0)

if kind == "read":
    start = time.perf_counter()
    with h5py.File(path) as file:
        file["probability"][:]
    print(time.perf_counter() - start)
    sys.exit()

with h5py.File(path, "w") as file:
    if kind.startswith("vocabulary"):
        said = np.exp(3 * random.standard_normal((rows, WORDS), np.float32))
        said /= said.sum(axis=1, keepdims=True)
        labels = np.array([(row.cumsum() < random.random()).sum() for row in said]) % WORDS
        seen, questions = np.arange(WORDS) == labels[:, None], np.arange(rows)
    else:
        said = random.random((rows, SITES, LEADS)).round(2)
        labels = (random.random((rows, SITES)) < said[:, :, 0]).astype(np.int8)
        seen, questions = labels.repeat(LEADS), np.arange(rows * SITES)
    if kind.endswith("-flat"):
        file["probability"], file["outcome"] = said.ravel(), seen.ravel().astype(np.int8)
        file["question"] = questions.astype(np.int32).repeat(said.shape[-1])
    else:
        file["probability"], file["outcome"] = said, labels
    if kind == "grid":
        for name in ("probability", "outcome"):
            for axis, label in zip(file[name].dims, ("day", "site", "lead"), strict=False):
                axis.label = label
