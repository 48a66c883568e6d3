#!/usr/bin/env python3
"""Fails if a room includes a later one, or if the folders of a room include each other in a ring.

The files that lie loose in a folder count as one more of its subfolders.
"""

import graphlib
import itertools
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
SEARCH_PATH = [ROOT / "include", ROOT / "src", ROOT]
CODE_SUFFIXES = {".cpp", ".hpp", ".h", ".cu", ".cuh", ".in"}


class Include(NamedTuple):
    source: Path
    line: int
    header: Path

    def __str__(self) -> str:
        return f"{self.source}:{self.line} includes {self.header}"


def rooms_in_order() -> list[Path]:
    (listed,) = re.findall(r"set\(rooms\s(.*?)\)", (ROOT / "CMakeLists.txt").read_text(), re.DOTALL)
    return [Path(room) for room in ["include", *listed.split()]]


def includes_of(source: Path) -> Iterator[Include]:
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if match := re.match(r'\s*#\s*include\s*["<](.*?)[">]', line):
            candidates = (folder / match[1] for folder in [source.parent, *SEARCH_PATH])
            header = next((path.resolve() for path in candidates if path.is_file()), None)
            if header and header.is_relative_to(ROOT):
                yield Include(source.relative_to(ROOT), number, header.relative_to(ROOT))


def product_includes() -> Iterator[Include]:
    for folder in "include", "kernels", "src":
        for source in sorted((ROOT / folder).rglob("*")):
            if source.suffix in CODE_SUFFIXES:
                yield from includes_of(source)


def parting_folders(include: Include) -> tuple[Path, Path]:
    """The folders on the two paths just below the last that they share, or else that one."""
    ours, theirs = include.source.parent.parts, include.header.parent.parts
    depth = 1
    while ours[:depth] == theirs[:depth] and depth <= len(ours):
        depth += 1
    return Path(*ours[:depth]), Path(*theirs[:depth])


def rings(includes: list[Include]) -> Iterator[str]:
    graphs: dict[Path, dict[Path, dict[Path, Include]]] = defaultdict(lambda: defaultdict(dict))
    for include in includes:
        user, used = parting_folders(include)
        if user != used:
            graphs[max(user, used, key=lambda path: len(path.parts)).parent][user][used] = include
    for folder, graph in graphs.items():
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            steps = (graph[user][used] for used, user in itertools.pairwise(error.args[1]))
            yield f"The folders of {folder} form a ring:" + "".join(f"\n  {s}" for s in steps)


def faults() -> Iterator[str]:
    rooms = rooms_in_order()
    inside_rooms = []
    for include in product_includes():
        user, used = (
            next((room for room in rooms if path.is_relative_to(room)), None)
            for path in (include.source, include.header)
        )
        if user is None or used is None:
            yield f"{include}, and one of them is in none of the rooms of CMakeLists.txt."
        elif rooms.index(used) > rooms.index(user):
            yield f"{include}, but {used} comes after {user} in the rooms of CMakeLists.txt."
        elif used == user:
            inside_rooms.append(include)
    yield from rings(inside_rooms)


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
