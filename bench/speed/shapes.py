"""Usage: python -m speed.shapes KIND COUNT FOLDER. Writes synthetic Parquet files of one shape.

KIND is what there are COUNT of: `slices` of 2,000 rows, `columns` of forecasters, `classes`, or
`files` of 1,000 rows.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

kind, count, folder = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3])
random = np.random.default_rng(0)
folder.mkdir()


def forecasts(rows: int, first_question: int = 0) -> pl.DataFrame:
    chances = random.random(rows)
    return pl.DataFrame(
        {
            "probability": chances.round(2),
            "outcome": (random.random(rows) < chances).astype(np.int8),
            "question": first_question + np.arange(rows),
        }
    )


if kind == "files":
    for number in range(count):
        forecasts(1000, 1000 * number).write_parquet(folder / f"{number}.parquet")
    sys.exit()
if kind == "slices":
    table = forecasts(2000 * count).with_columns(topic=pl.col("question") % count)
elif kind == "columns":
    said = pl.from_numpy(random.random((2000, count)).round(2), [f"p_{n}" for n in range(count)])
    table = forecasts(2000).drop("probability").hstack(said)
else:
    chances = random.dirichlet(np.ones(count), 2000)
    table = pl.DataFrame({"probability": chances, "outcome": random.integers(count, size=2000)})
table.write_parquet(folder / "0.parquet")
