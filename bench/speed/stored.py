"""Arrays as they are stored, against the same forecasts in long form."""

import sys
from pathlib import Path

from speed.common import against_run
from speed.harness import Harness, Line, measure, require_close

ARRAYS = [sys.executable, "-m", "speed.arrays"]


def array_file(harness: Harness, kind: str, rows: int) -> Path:
    rows = max(2, round(rows * harness.options.scale))
    path: Path = harness.options.archives / f"{kind}-{rows}.h5"
    if not path.exists():
        measure([*ARRAYS, kind, rows, path])
    return path


def against_long_form(harness: Harness, work: str, kind: str, rows: int, job: str) -> Line:
    run = harness.analyze(array_file(harness, kind, rows), f"{job} --device cpu")
    flat = harness.analyze(array_file(harness, f"{kind}-flat", rows), "--device cpu")
    for column in ("count", "clusters", "gap"):
        require_close(f"{work}: {column}", run.primary(column), flat.primary(column), 0)
    return against_run("stored", work, run, flat, "the long form's", 1.5 if job else 1.2)


def stored(harness: Harness) -> list[Line]:
    vocabulary = array_file(harness, "vocabulary", 2000)
    top = harness.analyze(vocabulary, "--classes top --device cpu")
    reading = sorted(float(measure([*ARRAYS, "read", 0, vocabulary])[2]) for _ in range(3))[1]
    ratio = top.seconds / reading
    result = f"{ratio:.2f} times h5py's {reading:.2g} s to read it"
    return [
        Line("stored", "2,000 x 50,257 classes, `top`", top, result, "at most 2", ratio <= 2),
        against_long_form(harness, "the same, `each`", "vocabulary", 2000, "--classes each"),
        against_long_form(harness, "a grid of 10,000 x 100 x 10", "grid", 10_000, ""),
    ]
