"""Release 0.1.0 as a yardstick. It is built from the repository's history."""

import io
import subprocess
import tarfile
from pathlib import Path

from speed.harness import Harness, Line, measure, require_close

RELEASE = "11f5ea4"


def clean_demo(commit: str, folder: Path) -> float:
    """The seconds that `make demo` takes on a fresh copy of the commit."""
    done = subprocess.run(["git", "archive", commit], capture_output=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"git has no commit {commit} here: give --release PROGRAM")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as sources:
        sources.extractall(folder)
    return measure(["make", "-C", folder, "demo"], MAKEFLAGS="")[0]


def released_program(harness: Harness) -> Path:
    folder: Path = harness.options.archives / RELEASE
    program: Path = harness.options.release or folder / "build/calsweep"
    if not program.exists():
        clean_demo(RELEASE, folder)
    return program


def against_release(harness: Harness, line: Line, wanted: float = 0.9, repeats: int = 1) -> Line:
    """The release does the line's job. With no `repeats` it runs once, whatever --repeats says."""
    assert line.run is not None
    ours, program = line.run, released_program(harness)
    if repeats == 0:
        theirs = harness.run_once(
            [program, "analyze", ours.archive, *ours.options.split()], ours.archive, ours.options
        )
    else:
        theirs = harness.analyze(ours.archive, ours.options, repeats, program=program)
    for column in ("count", "clusters", "gap"):
        require_close(f"the release's {column}", ours.primary(column), theirs.primary(column), 0)
    ratio = theirs.seconds / ours.seconds
    result = f"{ratio:.3g} times as fast as the release's {theirs.seconds:.3g} s"
    return line.add(result, f"at least {wanted:g}", ratio >= wanted)


def build_time(harness: Harness) -> list[Line]:
    ours, theirs = (clean_demo(commit, harness.scratch / commit) for commit in ("HEAD", RELEASE))
    result = f"{ours:.0f} s, {ours / theirs:.0%} of the release's {theirs:.0f} s"
    return [Line("build", "A clean `make demo`", None, result, "at most 70%", ours <= 0.7 * theirs)]
