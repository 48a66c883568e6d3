"""A result folder's files in memory, for copies and pickles."""

import tempfile
from pathlib import Path
from typing import TypeAlias

from calsweep._errors import InputError

Files: TypeAlias = dict[str, bytes]


def read_files(folder: Path) -> Files:
    paths = [*folder.glob("*"), *folder.glob("diagrams/*")]
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths if path.is_file()}


def write_files(files: Files, out: Path) -> None:
    """The folder appears whole or not at all."""
    if out.exists():
        raise InputError(f"{out} exists. Results that were loaded are copied only to a new folder.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".calsweep-") as scratch:
        staged = Path(scratch, "results")
        for name, contents in files.items():
            (staged / name).parent.mkdir(exist_ok=True, parents=True)
            (staged / name).write_bytes(contents)
        staged.rename(out)
