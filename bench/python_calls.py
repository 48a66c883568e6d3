"""Times the Python module: case A from a polars frame beside the command, and a small call.

Run it where the wheel, polars and h5py are installed. The archives are synthetic.
"""

import argparse
import json
import shlex
import statistics
import sys
import tempfile
import time
from pathlib import Path

from speed.cases import A_JOB
from speed.common import BARE, M
from speed.harness import hardware, measure

SMALL_ROWS = 1000
SMALL_CALLS = 200
MEBIBYTE = 2**20


def resident_bytes(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024 * next(int(line.split()[1]) for line in lines if line.startswith(field))


def time_a(source: str, archive: str) -> None:
    """Runs in a process of its own. The frame is made before the clock and the peak start."""
    import h5py
    import polars

    import calsweep

    data: object = archive
    if source == "polars":
        with h5py.File(archive) as file:
            data = polars.DataFrame({name: column[:] for name, column in file.items()})
    words = shlex.split(A_JOB)
    keywords = {flag[2:]: value for flag, value in zip(words[::2], words[1::2], strict=True)}
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, start = resident_bytes("VmRSS"), time.perf_counter()
    r = calsweep.analyze(
        data,
        sweep=keywords["sweep"],
        replicates=int(keywords["replicates"]),
        device="cpu",
        progress=False,
    )
    seconds, added = time.perf_counter() - start, resident_bytes("VmHWM") - before
    print(json.dumps([seconds, added, r.rules["ece_low"].tolist()]))


def case_a(scale: float, repeats: int, scratch: Path) -> None:
    import calsweep

    program = Path(calsweep.__file__).parent / "bin/calsweep"
    archive, rows, questions = scratch / "synthetic.h5", round(10 * M * scale), round(M * scale)
    size = f"--rows {rows} --questions {questions} --shuffled {BARE}"
    measure([program, "simulate", "--out", archive, *size.split()])
    analyze = [program, "analyze", archive, *shlex.split(A_JOB), "--device", "cpu"]
    runs: dict[str, list[tuple[float, int]]] = {"command": [], "HDF5": [], "polars": []}
    answers = []
    for _ in range(repeats):
        runs["command"].append(measure([*analyze, "--out", scratch / "out", "--force"])[:2])
        for source in ("HDF5", "polars"):
            output = measure([sys.executable, __file__, "--child", source, archive])[2]
            seconds, added, answer = json.loads(output)
            runs[source].append((seconds, added))
            answers.append(answer)
    if any(answer != answers[0] for answer in answers):
        raise RuntimeError("the frame's tables differ from the file's")

    times = {name: statistics.median(run[0] for run in own) for name, own in runs.items()}
    peaks = {name: statistics.median(run[1] for run in own) for name, own in runs.items()}
    print(f"A, {rows:,} rows, median of {repeats}")
    for name in runs:
        kind = "peak" if name == "command" else "added"
        print(f"  {name:8} {times[name]:6.2f} s {peaks[name] / MEBIBYTE:6.0f} MiB {kind}")
    for name in ("command", "HDF5"):
        print(f"  polars over {name}: {times['polars'] / times[name]:.2f} in time (at most 1)")
    print(
        f"  polars over command: {peaks['polars'] / peaks['command']:.2f} in memory (at most 1.2)"
    )


def small_calls() -> None:
    import warnings

    import numpy as np
    import polars

    import calsweep

    warnings.simplefilter("ignore", calsweep.Notice)
    random = np.random.default_rng(0)
    p = random.random(SMALL_ROWS)
    arrays = {"probability": p, "outcome": random.random(SMALL_ROWS) < p}
    frame = polars.DataFrame(arrays | {"question": np.arange(SMALL_ROWS)})
    print(f"{SMALL_ROWS:,} rows, no bootstrap, no sweep, median of {SMALL_CALLS} (under 10 ms)")
    for name, data in [("NumPy, by row", arrays), ("polars, by question", frame)]:
        walls, cpu_start = [], time.process_time()
        for _ in range(SMALL_CALLS):
            start = time.perf_counter()
            _ = calsweep.analyze(data, replicates=0, sweep="none").verdict
            walls.append(time.perf_counter() - start)
        cpu = (time.process_time() - cpu_start) / SMALL_CALLS
        print(f"  {name:20} {1000 * statistics.median(walls):.1f} ms; {1000 * cpu:.1f} ms of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="of A's rows; 0 leaves A out")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        return time_a(*options.child)
    print(hardware())
    if options.scale > 0:
        with tempfile.TemporaryDirectory() as scratch:
            case_a(options.scale, options.repeats, Path(scratch))
    small_calls()


if __name__ == "__main__":
    main()
