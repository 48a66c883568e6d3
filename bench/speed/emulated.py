"""What a job asks of the CUDA runtime, counted on the emulator, which has no GPU's speed."""

import json
import os
import shlex
from pathlib import Path
from unittest import mock

from speed.harness import Harness, Line

NOT_THE_ENGINES = {"open", "read", "write"}


def emulated(harness: Harness, work: str, archive: Path, job: str) -> Line:
    program = Path(f"{harness.options.program}-emulated")
    if not program.exists():
        return Line("counts", work, None, "not measured: no calsweep-emulated")
    file = harness.scratch / "counts.json"
    command = [program, "analyze", archive, *shlex.split(job), "--device", "cuda", "--threads", 16]
    with mock.patch.dict(os.environ, CALSWEEP_EMULATOR_COUNTS=str(file), OMP_WAIT_POLICY="passive"):
        run = harness.run_once(command, archive, job)
    cpu = harness.analyze(archive, f"{job} --device cpu")
    if not run.same_tables_as(cpu):
        raise RuntimeError(f"{work}: the emulated tables differ from the CPU's")
    counts = json.loads(file.read_text())
    ours, theirs = (
        sum(seconds for phase, seconds in one.phases.items() if phase not in NOT_THE_ENGINES)
        for one in (run, cpu)
    )
    host = ours - counts["emulating_seconds"]
    tables = sum(table.stat().st_size for table in run.folder.iterdir())
    result = (
        f"{counts['launches']:,} launches, {counts['waits']:,} waits, "
        f"{counts['uploaded_bytes'] / 1e6:,.1f} MB up, {counts['downloaded_bytes'] / 1e6:,.1f} MB "
        f"down, {tables / 1e6:,.1f} MB of results; "
        f"the host works {host:.3f} s, against {theirs:.3f} s"
    )
    return Line("counts", work, None, result)
