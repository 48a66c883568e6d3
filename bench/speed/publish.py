"""Usage: python -m speed.publish FROM FOLDER. Writes a synthetic archive as archives are published.

text_ids.parquet has 36-character ids. forecasts.h5 lacks the outcomes, which are in questions.h5.
"""

import sys
import uuid
from pathlib import Path

import h5py
import numpy as np
import pyarrow
from pyarrow import parquet

folder = Path(sys.argv[2])
folder.mkdir(exist_ok=True)
with h5py.File(sys.argv[1]) as archive:
    columns = {name: archive[name][:] for name in ("probability", "outcome", "question")}
ids, first_rows, places = np.unique(columns["question"], return_index=True, return_inverse=True)

with h5py.File(folder / "forecasts.h5", "w") as file:
    file["probability"], file["question"] = columns["probability"], columns["question"]
with h5py.File(folder / "questions.h5", "w") as file:
    file["question"], file["outcome"] = ids, columns["outcome"][first_rows]

texts = pyarrow.array(str(uuid.uuid5(uuid.NAMESPACE_OID, str(id))) for id in ids)
table = pyarrow.table(columns | {"question": texts.take(places)})
parquet.write_table(table, folder / "text_ids.parquet")
