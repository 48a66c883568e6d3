"""Kills checkpointed runs at random moments, and checks what each leaves and what follows.

A job is run again and again, on any number of ranks and threads, until it has a result. Each run
must leave no result or a whole one, and that result must be the uninterrupted run's bytes.
"""

import argparse
import contextlib
import json
import os
import random
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

STOPPED_EARLY = 75
JOB = "--device cpu --checkpoint-seconds 0 --keep-replicates --by model --sweep width:2..20"
JOBS = [
    f"{JOB} --compare model --recalibrate --memory 400M --replicates 6000",
    f"{JOB} --cluster none --recalibrate --memory 500M --replicates 3000",
]
# A kill waits for a time, or for a file that shows what the run is doing.
MOMENTS = {
    "at a random time": "",
    "while a checkpoint is written": "saved/*.unfinished",
    "while tables are written": ".out.partial-*/bins.csv",
    "while the result is finished": ".out.partial-*/run.json",
}


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise SystemExit(f"FAILED: {otherwise}")


def result_files(folder: Path) -> dict[str, bytes]:
    """All but the files that hold the run's times are compared."""
    json.loads((folder / "run.json").read_text())
    require((folder / "report.html").read_text().rstrip().endswith("</html>"), "a cut report")
    timed = {"run.json", "report.html"}
    return {
        file.name: b"" if file.name in timed else file.read_bytes() for file in folder.iterdir()
    }


def ranks_of(launcher: int) -> list[int]:
    """A child that has not yet become the program would pass a signal to the launcher."""
    lists = Path(f"/proc/{launcher}/task").glob("*/children")
    with contextlib.suppress(OSError):
        children = [int(child) for file in lists for child in file.read_text().split()]
        return [pid for pid in children if "calsweep" in Path(f"/proc/{pid}/comm").read_text()]
    return []


class Killer:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.draw = random.Random(options.seed)
        self.kills: Counter[str] = Counter()
        self.results = 0
        self.slowest_stop = 0.0

    def command(self, job: str, ranks: int) -> list[str]:
        program = str(self.options.program.resolve())
        launch = [self.options.mpiexec, "-n", str(ranks), f"{program}-mpi"] if ranks else [program]
        threads = f"--threads {self.draw.randint(1, 2)}"
        return launch + shlex.split(f"analyze a.h5 --out out --checkpoint saved {job} {threads}")

    def moment(self, pattern: str, seconds: float) -> Callable[[], bool]:
        if pattern:
            stale = set(self.folder.glob(pattern))
            return lambda: bool(set(self.folder.glob(pattern)) - stale)
        deadline = time.monotonic() + self.draw.uniform(0.02, seconds)
        return lambda: time.monotonic() > deadline

    def kill_one_run(self, job: str, seconds: float) -> None:
        ranks = self.draw.choice([0, 0, 2, 3]) if self.options.mpiexec else 0
        number = self.draw.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGUSR1])
        when = self.draw.choices(list(MOMENTS), weights=[5, 3, 1, 1])[0]
        has_come = self.moment(MOMENTS[when], seconds + (0.3 if ranks else 0))
        command = self.command(job, ranks)
        with subprocess.Popen(
            command, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as run:
            victims: list[int] = []
            while run.poll() is None and not victims:
                if has_come():
                    victims = ranks_of(run.pid) if ranks else [run.pid]
                time.sleep(0.0003)
            sent = time.monotonic()
            if victims:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(self.draw.choice(victims), number)
            try:
                errors = run.communicate(timeout=60)[1]
            except subprocess.TimeoutExpired:
                run.terminate()
                raise SystemExit(f"FAILED: a hang after {number.name}: {command}") from None
        story = f"{shlex.join(command)}, {number.name} {when}, status {run.returncode}\n{errors}"
        # A signal that comes before the program has started ends it as it would any other.
        expected = {0, STOPPED_EARLY, -number, 128 + number}
        require(run.returncode in expected and "damaged" not in errors, story)
        if run.returncode in (0, STOPPED_EARLY):
            require((self.folder / "out").exists() == (run.returncode == 0), story)
        if run.returncode == STOPPED_EARLY:
            self.slowest_stop = max(self.slowest_stop, time.monotonic() - sent)
        if run.returncode != 0:
            self.kills[f"{number.name} {when}"] += 1
        require(len(list(self.folder.glob(".out.partial-*"))) <= 1, f"folders pile up: {story}")

    def take_result(self) -> dict[str, bytes]:
        files = result_files(self.folder / "out")
        for folder in [self.folder / "out", self.folder / "saved", *self.folder.glob(".out.*")]:
            shutil.rmtree(folder)
        return files

    def run_through(self, job: str) -> None:
        subprocess.run(self.command(job, 0), cwd=self.folder, capture_output=True, check=True)
        require(not list(self.folder.glob(".out.*")), "a finished run left a hidden folder")

    def torment(self, job: str, kills: int) -> None:
        start = time.monotonic()
        self.run_through(job)
        seconds = time.monotonic() - start
        uninterrupted = self.take_result()
        goal = self.kills.total() + kills
        while self.kills.total() < goal:
            while not (self.folder / "out").exists():
                if self.kills.total() < goal:
                    self.kill_one_run(job, seconds * 0.7)
                else:
                    self.run_through(job)
            found = self.take_result()
            other = [name for name in uninterrupted if found.get(name) != uninterrupted[name]]
            require(not other, f"{other} differ from the uninterrupted run's: {job}")
            self.results += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/calsweep"))
    parser.add_argument("--mpiexec", default="", help="with it, half of the runs have ranks")
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    # Three ranks may outnumber the CPUs. Open MPI 4 and 5 have different names for allowing that.
    os.environ.update(
        OMPI_MCA_rmaps_base_oversubscribe="1",
        PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe",
    )
    with tempfile.TemporaryDirectory() as scratch:
        archive = "--rows 12000 --continuous --unresolved 0.1"
        simulate = [options.program, "simulate", "--out", f"{scratch}/a.h5", *archive.split()]
        subprocess.run(simulate, capture_output=True, check=True)
        killer = Killer(options, Path(scratch))
        for job in JOBS:
            killer.torment(job, -(-options.kills // len(JOBS)))
    for kind, count in sorted(killer.kills.items()):
        print(f"{count:5} {kind}")
    print(
        f"{killer.kills.total()} runs were cut short. All {killer.results} results were the "
        f"uninterrupted bytes. The slowest exit with status 75 took {killer.slowest_stop:.2f} s."
    )


if __name__ == "__main__":
    main()
