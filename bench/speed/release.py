"""Release 0.2.0 as a yardstick. It is built from the repository's history."""

import io
import subprocess
import tarfile
from pathlib import Path

from speed.harness import Harness, Line, Run, measure, require_close

RELEASE = "3c7ad91"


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


def release_run(harness: Harness, ours: Run, repeats: int = 1) -> Run:
    return harness.analyze(ours.archive, ours.options, repeats, program=released_program(harness))


def against_release(harness: Harness, line: Line, wanted: float = 0.9, repeats: int = 1) -> Line:
    """The release does the line's job."""
    assert line.run is not None
    ours, theirs = line.run, release_run(harness, line.run, repeats)
    for column in ("count", "clusters", "gap"):
        require_close(f"the release's {column}", ours.primary(column), theirs.primary(column), 0)
    ratio = theirs.seconds / ours.seconds
    result = f"{ratio:.3g} times as fast as the release's {theirs.seconds:.3g} s"
    return line.add(result, f"at least {wanted:g}", ratio >= wanted)


def build_time(harness: Harness) -> list[Line]:
    ours, theirs = (clean_demo(commit, harness.scratch / commit) for commit in ("HEAD", RELEASE))
    result = f"{ours:.0f} s, {ours / theirs:.0%} of the release's {theirs:.0f} s"
    return [Line("build", "A clean `make demo`", None, result)]
