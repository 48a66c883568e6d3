"""Runs and measures processes. It imports nothing large, since children inherit its peak RSS."""

import argparse
import csv
import hashlib
import json
import math
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Run:
    seconds: float
    peak_bytes: int
    folder: Path
    archive: Path
    options: str
    device: str
    phases: dict[str, float]

    def whole_archive(self, table: str) -> list[dict[str, str]]:
        """The table's rows for the slice all/all/all."""
        with (self.folder / f"{table}.csv").open(newline="") as file:
            rows = csv.DictReader(file)
            return [r for r in rows if r["population"] == r["group"] == r["period"] == "all"]

    def primary(self, column: str) -> list[float]:
        bins = self.whole_archive("bins")
        return [float(row[column]) for row in bins if row["primary"] == "1" and row["count"] != "0"]

    def same_tables_as(self, other: "Run") -> bool:
        tables = self.folder.glob("*.csv")
        return all(file.read_bytes() == (other.folder / file.name).read_bytes() for file in tables)


@dataclass
class Peer:
    name: str
    seconds: float
    peak_bytes: int
    timed_on: str


@dataclass
class Line:
    case: str
    work: str
    run: Run | None
    result: str = ""
    target: str = ""
    met: bool | None = None
    peers: list[Peer] = field(default_factory=list)

    def add(self, result: str, target: str, met: bool) -> "Line":
        self.result = f"{self.result}; {result}".strip("; ")
        self.target = f"{self.target}; {target}".lstrip("; ")
        self.met = met and self.met is not False
        return self


def measure(command: Sequence[object], **variables: str) -> tuple[float, int, str]:
    """Wall seconds, peak resident bytes and standard output."""
    words = [str(word) for word in command]
    print(shlex.join(words), file=sys.stderr)
    # These settings would hold OpenBLAS to an older instruction set than the processor's.
    slowing = {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"}
    environment = {name: value for name, value in os.environ.items() if name not in slowing}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(words, stdout=output, stderr=errors, env=environment | variables)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if child.returncode != 0:
            raise RuntimeError(errors.read().strip())
        return seconds, usage.ru_maxrss * 1024, output.read()


def require_close(what: str, ours: list[float], theirs: list[float], tolerance: float) -> None:
    pairs = zip(ours, theirs, strict=False)
    if len(ours) != len(theirs) or not all(abs(a - b) <= tolerance for a, b in pairs):
        raise RuntimeError(f"{what} disagrees:\n  calsweep {ours}\n  the other {theirs}")


class Harness:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.finished: dict[str, Run] = {}

    def archive(
        self,
        rows: int,
        questions: int,
        options: str = "",
        scaled: bool = True,
        shuffled: bool = True,
    ) -> Path:
        """A synthetic archive, made once. Its name holds a digest of its settings."""
        scale = self.options.scale if scaled else 1
        rows, questions = math.ceil(rows * scale), math.ceil(questions * scale)
        settings = f"--rows {rows} --questions {questions} {'--shuffled ' * shuffled}{options}"
        digest = hashlib.sha256(settings.encode()).hexdigest()[:8]
        path: Path = self.options.archives / f"synthetic-{rows}-{digest}.h5"
        if not path.exists():
            measure([self.options.program, "simulate", "--out", path, *settings.split()])
        return path

    def analyze(
        self,
        archive: Path,
        options: str,
        repeats: int = 1,
        ranks: int = 0,
        program: Path | None = None,
    ) -> Run:
        """The median run, with the archive in the page cache. Cases share equal runs."""
        program = program or self.options.program
        launch = ["mpirun", "-n", ranks, f"{program}-mpi"] if ranks else [program]
        command = [*launch, "analyze", archive, *shlex.split(options)]
        key = repr(command)
        if key not in self.finished:
            with archive.open("rb") as file:
                while file.read(1 << 20):
                    pass
            count = max(repeats, self.options.repeats)
            runs = [self.run_once(command, archive, options) for _ in range(count)]
            self.finished[key] = sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]
        return self.finished[key]

    def run_once(self, command: Sequence[object], archive: Path, options: str) -> Run:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        seconds, peak_bytes, _ = measure(
            [*command, "--out", folder],
            OMPI_ALLOW_RUN_AS_ROOT="1",
            OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
        )
        record = json.loads((folder / "run.json").read_text())
        device, phases = record["device"], record["phase_seconds"]
        return Run(seconds, peak_bytes, folder, archive, options, device, phases)

    def peers(self, names: list[str], run: Run, archive: Path, replicates: int) -> list[Peer]:
        """Has each peer do the job of `run`, and checks its answers. The fastest comes first."""
        if self.options.no_peers:
            return []
        rules = {row["rule"]: float(row["ece"]) for row in run.whole_archive("rules")}
        peers = []
        for name in names:
            job = [name, archive, ",".join(rules), replicates]
            _, peak_bytes, output = measure([sys.executable, "-m", "speed.peers", *job])
            answer = json.loads(output)
            require_close(f"{name}: event_rate", run.primary("event_rate"), answer["rates"], 1e-5)
            if answer["eces"]:
                require_close(f"{name}: ece", list(rules.values()), answer["eces"], 1e-6)
            if answer["rate_errors"]:
                ours = run.primary("rate_se")
                # Five standard errors of a standard error.
                noise = 5 * max(ours) / math.sqrt(2 * answer["replicates"])
                require_close(f"{name}: rate_se", ours, answer["rate_errors"], noise)
            peers.append(Peer(answer["name"], answer["seconds"], peak_bytes, answer["timed_on"]))
        return sorted(peers, key=lambda peer: peer.seconds)


def changed(archive: Path, script: str, suffix: str = ".h5") -> Path:
    """The archive as one of the benchmark's scripts rewrites it, made once."""
    copy = archive.with_name(f"{archive.stem}-{script}{suffix}")
    if not copy.exists():
        measure([sys.executable, "-m", f"speed.{script}", archive, copy])
    return copy


def ask_gpu(field: str) -> str:
    """What nvidia-smi says of the first GPU, or nothing if there is none."""
    if shutil.which("nvidia-smi") is None:
        return ""
    query = ["nvidia-smi", f"--query-gpu={field}", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, check=False)
    return answer.stdout.partition("\n")[0] if answer.returncode == 0 else ""


def gpu_name() -> str:
    return ask_gpu("name")


def hardware() -> str:
    pairs = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    cpu = {name.strip(): value.strip() for name, _, value in pairs}
    name = cpu.get("model name", platform.machine())
    details = [f"family {cpu['cpu family']}"] if "cpu family" in cpu else []
    details += [flag for flag in ("avx2", "avx512f") if flag in cpu.get("flags", "").split()][-1:]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    gpu = f"{gpu_name()} with driver {ask_gpu('driver_version')}" if gpu_name() else "no GPU"
    return (
        f"{len(os.sched_getaffinity(0))} CPUs of {name} ({', '.join(details)}), "
        f"{memory:.0f} GiB of memory, {gpu}."
    )
