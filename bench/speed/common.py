"""What several of the benchmark's cases share."""

from pathlib import Path

from speed.harness import Harness, Line, Run

M = 1_000_000
BARE = "--without model,time,market"
MEMORY_BUDGET = 4 * 2**30


def archive_of_study(harness: Harness, rows: int = 10 * M) -> Path:
    return harness.archive(rows, rows // 10, "--models 20 --months 24")


def against_run(case: str, work: str, run: Run, base: Run, name: str, most: float) -> Line:
    ratio = run.seconds / base.seconds
    return Line(case, work, run, f"{ratio:.2f} times {name}", f"at most {most:g}", ratio <= most)


def within_budget(line: Line) -> Line:
    assert line.run is not None
    return line.add("", "inside `--memory 4G`", line.run.peak_bytes <= MEMORY_BUDGET)
