"""What ten times as much of each thing costs."""

import shlex
import sys

from speed.common import BARE, M
from speed.harness import Harness, Line, Run, measure

MOST_GROWTH = 12
# What `speed.shapes` writes: how many at first, and the options that read them.
SHAPES = {
    "slices": (200, "--by topic"),
    "columns": (500, "--forecasters 'p_*'"),
    "classes": (1000, "--classes each"),
    "files": (300, ""),
}


def grown(work: str, base: Run, more: Run) -> Line:
    time, memory = more.seconds / base.seconds, more.peak_bytes / base.peak_bytes
    result = f"{time:.1f} times {base.seconds:.2g} s, {memory:.1f} times the memory"
    return Line("tenfold", work, more, result, f"at most {MOST_GROWTH}", time <= MOST_GROWTH)


def run_of_size(
    harness: Harness, rows: int = 1, questions: int = 1, rules: int = 1, replicates: int = 1
) -> Run:
    archive = harness.archive(2 * M * rows, 20_000 * questions, f"{BARE} --continuous")
    sweep = f"width:2..{1 + 10 * rules},quantile:2..{1 + 10 * rules}"
    job = f"--sweep {sweep} --replicates {2000 * replicates} --device cpu"
    return harness.analyze(archive, job)


def run_of_shape(harness: Harness, kind: str, count: int, options: str) -> Run:
    count = max(2, round(count * harness.options.scale))
    folder = harness.options.archives / f"{kind}-{count}"
    if not folder.exists():
        measure([sys.executable, "-m", "speed.shapes", kind, count, folder])
    first, *others = sorted(folder.iterdir())
    return harness.analyze(first, f"{shlex.join(map(str, others))} {options} --device cpu")


def tenfold(harness: Harness) -> list[Line]:
    base = run_of_size(harness)
    lines = [
        grown(f"ten times the {size}", base, run_of_size(harness, **{size: 10}))
        for size in ("rows", "questions", "rules", "replicates")
    ]
    for kind, (count, options) in SHAPES.items():
        few, many = (run_of_shape(harness, kind, count * times, options) for times in (1, 10))
        lines.append(grown(f"ten times {count:,} {kind}", few, many))
    return lines
