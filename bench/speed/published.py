"""The cases on forecast histories as they are published: in Parquet or CSV, with text ids."""

import statistics
import sys
from collections.abc import Sequence
from pathlib import Path

from speed.common import M, against_run
from speed.harness import Harness, Line, changed, measure
from speed.release import released_program


def archive_of_histories(harness: Harness, suffix: str) -> Path:
    settings = "--models 5 --continuous --slope 0.7 --without market"
    return changed(harness.archive(10 * M, 100_000, settings, shuffled=False), "histories", suffix)


def median_seconds(harness: Harness, command: Sequence[object], out: Path) -> float:
    """Of a command that writes `out`."""
    times = []
    for _ in range(harness.options.repeats):
        times.append(measure(command)[0])
        out.unlink()
    return statistics.median(times)


def sliced(harness: Harness) -> Line:
    file = archive_of_histories(harness, ".parquet")
    base, run = (harness.analyze(file, f"--device cpu {by}") for by in ("", "--by model,topic"))
    work = "10M continuous rows in Parquet, by 5 models and 40 topics"
    return against_run("histories", work, run, base, f"the unsliced {base.seconds:.3g} s", 3.5)


def applied(harness: Harness) -> Line:
    file, out = archive_of_histories(harness, ".parquet"), harness.scratch / "applied.csv"
    maps = harness.analyze(file, "--recalibrate --device cpu").folder
    command = [harness.options.program, "apply", maps, file, "--out", out]
    ours = median_seconds(harness, command, out)
    line = Line("histories", "`apply` to them", None, f"{ours:.3g} s")
    if harness.options.no_peers:
        return line
    peer = [sys.executable, "-m", "speed.peers.apply_with_polars", file, out]
    timed = [map(float, measure(peer)[2].split()) for _ in range(harness.options.repeats)]
    cached, synced = map(statistics.median, zip(*timed, strict=True))
    out.unlink()
    result = (
        f"{cached / ours:.3g} times as fast as polars' {cached:.3g} s, "
        f"or {synced / ours:.3g} times if it too waits for the disk"
    )
    return line.add(result, "at least 1", ours <= cached)


def imported(harness: Harness) -> Line:
    file, out = archive_of_histories(harness, ".csv"), harness.scratch / "imported.h5"
    ours, theirs = (
        median_seconds(harness, [program, "import", file, "--out", out], out)
        for program in (harness.options.program, released_program(harness))
    )
    result = f"{ours:.3g} s; {theirs / ours:.3g} times as fast as the release's {theirs:.3g} s"
    work = "`import` of them from CSV"
    return Line("histories", work, None, result, "at least 2.5", theirs >= 2.5 * ours)


def histories(harness: Harness) -> list[Line]:
    return [sliced(harness), applied(harness), imported(harness)]
