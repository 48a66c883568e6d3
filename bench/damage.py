"""Flips single bits in input files, and checks that damage never passes for data.

Each flip is one run of `calsweep analyze`. The fault that is looked for is a file that the format's
own library (h5py, gzip or pyarrow) refuses, and from which calsweep gives other tables with status
0. A flip that the library reads without complaint has made another sound file.
With --checkpoints, a run is also resumed from damaged checkpoints, and must give the same tables.
"""

import argparse
import gzip
import multiprocessing
import random
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
from pyarrow import parquet

TIMEOUT_SECONDS = 10
BAD_INPUT = 2
JOB = "--device cpu --threads 1 --replicates 20 --sweep none --no-report"
# The first of these that the undamaged file accepts is used: the more columns, the better.
OPTIONS = [
    "--by model --period month",
    "--by model --period month --percent",
    "--by model --period month --probability proba[1]",
    "--cluster none --period month",
    "",
]
MISREAD, CRASHED, HUNG = "MISREAD", "crashed", "hung"


def is_read(name: str | bytes) -> bool:
    """PyTables' indexes are never read, by pandas or by calsweep."""
    return not str(name).startswith("_i_")


def hdf5_objects(group: Any, depth: int = 0) -> Iterator[Any]:
    yield group
    for name in filter(is_read, group):
        child = group[name]
        if isinstance(child, h5py.Group) and depth < 20:
            yield from hdf5_objects(child, depth + 1)
        else:
            yield child


def read_hdf5(path: Path) -> None:
    with h5py.File(path) as file:
        for item in hdf5_objects(file):
            dict(item.attrs)
            if not isinstance(item, h5py.Dataset):
                continue
            creation = item.id.get_create_plist()
            filters = [creation.get_filter(at)[0] for at in range(creation.get_nfilters())]
            if all(map(h5py.h5z.filter_avail, filters)):
                item[()]
            else:  # Without the plugin, h5py can still vouch for the index.
                item.id.chunk_iter(lambda chunk: None)


def read_gzip(path: Path) -> None:
    gzip.decompress(path.read_bytes())


def read_parquet(path: Path) -> None:
    parquet.read_table(path, page_checksum_verification=True).validate(full=True)


def reader_of(path: Path) -> Callable[[Path], None] | None:
    if h5py.is_hdf5(path):
        return read_hdf5
    return {".gz": read_gzip, ".parquet": read_parquet}.get(path.suffix)


def exit_if_refused(read: Callable[[Path], None], path: Path) -> None:
    try:
        read(path)
    except Exception:
        raise SystemExit(1) from None


def library_refuses(read: Callable[[Path], None], path: Path) -> bool:
    """The library reads in a process of its own, as it too may crash or hang."""
    process = multiprocessing.Process(target=exit_if_refused, args=(read, path))
    process.start()
    process.join(TIMEOUT_SECONDS)
    process.kill()
    process.join()
    return process.exitcode != 0


def hdf5_metadata(path: Path) -> list[int]:
    """The places outside the datasets' values, less the empty room that HDF5 keeps for growth."""
    data = path.read_bytes()
    is_value = bytearray(len(data))

    def mark(_: str, item: Any) -> None:
        if not isinstance(item, h5py.Dataset):
            return
        runs = [(item.id.get_offset(), item.id.get_storage_size())]
        if item.chunks:
            chunks = map(item.id.get_chunk_info, range(item.id.get_num_chunks()))
            runs = [(chunk.byte_offset, chunk.size) for chunk in chunks]
        for start, size in runs:
            if start is not None:
                is_value[start : start + size] = b"\1" * size

    with h5py.File(path) as file:
        file.visititems(mark)
    return [
        at for at in range(len(data)) if not is_value[at] and any(data[max(0, at - 16) : at + 1])
    ]


@dataclass
class Run:
    status: int | None  # None if it hung.
    tables: dict[str, bytes]


def analyze(program: Path, file: Path, options: str) -> Run:
    out = file.parent / "out"
    shutil.rmtree(out, ignore_errors=True)
    command = [str(program), "analyze", str(file), "--out", str(out), *f"{JOB} {options}".split()]
    try:
        status = subprocess.run(command, capture_output=True, timeout=TIMEOUT_SECONDS).returncode
    except subprocess.TimeoutExpired:
        return Run(None, {})
    # The findings may name the file's own notes, so only the figures are compared.
    tables = (table for table in out.glob("*.csv") if table.name != "findings.csv")
    return Run(status, {table.name: table.read_bytes() for table in tables})


def judge(run: Run, sound: Run, is_unsound: Callable[[], bool]) -> str:
    if run.status is None:
        return HUNG
    if run.status == BAD_INPUT:
        return "refused"
    if run.status != 0:
        return CRASHED
    if run.tables == sound.tables:
        return "same tables"
    return MISREAD if is_unsound() else "another sound file"


def flipped(data: bytes, place: int, bit: int) -> bytes:
    return data[:place] + bytes([data[place] ^ 1 << bit]) + data[place + 1 :]


def flip_checkpoints(program: Path, flips: int, seed: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    chooser = random.Random(seed)
    with tempfile.TemporaryDirectory() as scratch:
        archive, saved = Path(scratch, "synthetic.h5"), Path(scratch, "saved")
        simulate = [str(program), "simulate", "--out", str(archive), "--rows", "900"]
        subprocess.run(simulate, check=True, capture_output=True)
        options = f"--by model --compare model --recalibrate --checkpoint {saved}"
        sound = analyze(program, archive, options)
        files = {file: file.read_bytes() for file in sorted(saved.iterdir())}
        for _ in range(flips):
            for file, data in files.items():
                file.write_bytes(data)
            file, data = chooser.choice(list(files.items()))
            file.write_bytes(flipped(data, chooser.randrange(len(data)), chooser.randrange(8)))
            counts[judge(analyze(program, archive, options), sound, lambda: True)] += 1
    return counts


def flip_bits(program: Path, original: Path, flips: int, seed: int) -> Counter[str]:
    """Works on a copy, beside copies of its neighbours, to which it may link."""
    counts: Counter[str] = Counter()
    read = reader_of(original)
    if read is None:
        return counts
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / original.name
        for neighbour in original.parent.glob(f"*{original.suffix}"):
            shutil.copyfile(neighbour, file.with_name(neighbour.name))
        for options in OPTIONS:
            if (sound := analyze(program, file, options)).status == 0:
                break
        if sound.status != 0 or library_refuses(read, file):
            print(f"{original.name}: passed over, as it is refused undamaged")
            return counts
        data = original.read_bytes()
        places = hdf5_metadata(original) if read is read_hdf5 else range(len(data))
        chooser = random.Random(f"{seed} {original.name}")
        for _ in range(flips):
            place, bit = chooser.choice(places), chooser.randrange(8)
            file.write_bytes(flipped(data, place, bit))
            run = analyze(program, file, options)
            verdict = judge(run, sound, lambda: library_refuses(read, file))
            counts[verdict] += 1
            if verdict in (MISREAD, CRASHED, HUNG):
                print(f"{original.name}: byte {place}, bit {bit}: {verdict}", flush=True)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the calsweep to run")
    parser.add_argument("inputs", type=Path, nargs="*", help="files, or folders of them")
    parser.add_argument("--flips", type=int, default=100, help="for each file")
    parser.add_argument("--checkpoints", type=int, default=0, help="flips in checkpoint files")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    counts = flip_checkpoints(arguments.program.resolve(), arguments.checkpoints, arguments.seed)
    for given in arguments.inputs:
        for file in sorted(given.iterdir()) if given.is_dir() else [given]:
            counts += flip_bits(arguments.program.resolve(), file, arguments.flips, arguments.seed)
    print(f"{counts.total()} flips")
    for verdict, count in counts.most_common():
        print(f"{count:7} {verdict}")
    if counts[MISREAD] > 0 or counts.total() == 0:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
