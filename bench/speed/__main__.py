"""Makes the archives, runs calsweep and its peers, checks that they agree, and prints Markdown."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from speed.cases import CASES, LONG_CASES
from speed.harness import Harness, Line, hardware


def markdown(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def three_digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def seconds(value: float) -> str:
    return f"{three_digits(value)} s"


def megabytes(count: int) -> str:
    return f"{count / 1e6:,.0f} MB"


def print_tables(lines: list[Line]) -> None:
    verdicts = {True: "yes", False: "**no**", None: ""}
    results, peers, phases = [], [], []
    for line in lines:
        run = line.run
        figures = [seconds(run.seconds), megabytes(run.peak_bytes)] if run else ["", ""]
        results.append(
            [line.case, line.work, *figures, line.result, line.target, verdicts[line.met]]
        )
        if run is None:
            continue
        spent = ", ".join(f"{name} {value:.3f}" for name, value in run.phases.items())
        phases.append([line.case, line.work, spent])
        for peer in line.peers:
            ratio = three_digits(peer.seconds / run.seconds)
            cost = [seconds(peer.seconds), ratio, megabytes(peer.peak_bytes)]
            peers.append([line.case, peer.name, *cost, peer.timed_on])
    print(markdown(["case", "work", "time", "peak RSS", "result", "target", "met"], results))
    if peers:
        print("\n" + markdown(["case", "peer", "time", "ratio", "peak RSS", "timed on"], peers))
        print(
            "\nA peer's time is its measured set-up plus its measured resampling scaled to the "
            "whole job, without Python's start, imports and compiling. calsweep's is the whole "
            "process. Every peer's answers agreed with calsweep's."
        )
    print("\n" + markdown(["case", "work", "seconds in each phase"], phases))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m speed", description=__doc__)
    parser.add_argument(
        "cases",
        nargs="*",
        help=f"of {', '.join(CASES)}; by default all but {', '.join(LONG_CASES)}",
    )
    parser.add_argument("--program", type=Path, default=Path("build/calsweep"))
    parser.add_argument("--archives", type=Path, default=Path("build-archives"), help="a cache")
    parser.add_argument("--scale", type=float, default=1, help="multiplies rows and questions")
    parser.add_argument("--repeats", type=int, default=1, help="runs of calsweep; takes the median")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--release", type=Path, help="release 0.2.0; by default built from git")
    parser.add_argument(
        "--small-archive",
        type=Path,
        default=Path("../shared/data/llm_metaculus.h5"),
        help="for case F; if it is absent, a synthetic one of its size stands in",
    )
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no case {', '.join(sorted(unknown))}: choose from {', '.join(CASES)}")
    if not os.access(options.program, os.X_OK):
        parser.error(f"no program at {options.program}: run make, or give --program")
    options.archives.mkdir(parents=True, exist_ok=True)

    lines: list[Line] = []
    failed = False
    with tempfile.TemporaryDirectory(dir=options.archives) as scratch:
        harness = Harness(options, Path(scratch))
        for name in options.cases or [name for name in CASES if name not in LONG_CASES]:
            try:
                lines += CASES[name](harness)
            except RuntimeError as error:
                print(f"Case {name} failed: {error}", file=sys.stderr)
                lines.append(Line(name, "", None, "failed", met=False))
                failed = True
    print(f"{hardware()}\n")
    if options.scale != 1:
        print(f"A trial at {options.scale:g} of the full size, to which the targets apply.\n")
    print_tables(lines)
    sys.exit(failed)


if __name__ == "__main__":
    main()
