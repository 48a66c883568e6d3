"""The benchmark's cases. Each gives the lines of the table that it measured."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from speed import clusters, growth, published, stored
from speed.common import BARE, M, against_run, archive_of_study, within_budget
from speed.emulated import emulated
from speed.harness import Harness, Line, Run, changed, gpu_name, measure, require_close
from speed.release import against_release, build_time

A_REPLICATES = 10_000
A_SWEEP = "--sweep width:2..50,quantile:2..50"
A_JOB = f"{A_SWEEP} --replicates {A_REPLICATES}"
B_JOB = "--sweep width:2..100,quantile:2..100"
WIDE_SWEEP = "--sweep width:2..200,quantile:2..200"
STUDY = "--by model --period month --population 'edge@v1: abs(probability - market) > 0.05'"
CPU_PEERS = ["blas", "blas-tuned", "numba", "numba-tuned", "sklearn"]


def archive_a(harness: Harness, options: str = "") -> Path:
    return harness.archive(10 * M, M, f"{BARE} {options}")


def run_a(harness: Harness, options: str = "") -> Run:
    return harness.analyze(archive_a(harness, options), f"{A_JOB} --device cpu")


def against_peers(
    harness: Harness, line: Line, peers: list[str], archive: Path, replicates: int, wanted: float
) -> Line:
    assert line.run is not None
    line.peers = harness.peers(peers, line.run, archive, replicates)
    if line.peers:
        ratio = line.peers[0].seconds / line.run.seconds
        result = f"{ratio:.3g} times as fast as the fastest peer ({line.peers[0].name})"
        line.add(result, f"at least {wanted:g}", ratio >= wanted)
    return line


def by_question(
    case: str, work: str, options: str, over_release: float, over_peers: float, harness: Harness
) -> list[Line]:
    line = against_release(harness, Line(case, work, run_a(harness, options)), over_release)
    archive = archive_a(harness, options)
    return [against_peers(harness, line, CPU_PEERS, archive, A_REPLICATES, over_peers)]


def archive_b(harness: Harness) -> Path:
    return harness.archive(50 * M, 0, f"{BARE} --continuous")


def by_row(harness: Harness) -> list[Line]:
    archive = archive_b(harness)
    run = harness.analyze(archive, f"{B_JOB} --device cpu")
    line = Line("B", "50M continuous rows, 198 rules, 2,000 replicates by row", run)
    return [against_peers(harness, against_release(harness, line), ["sklearn-once"], archive, 0, 1)]


def compressed(harness: Harness) -> list[Line]:
    plain, run = run_a(harness), run_a(harness, "--gzip --string-ids")
    for column in ("count", "clusters", "gap"):
        require_close(f"C: {column}", run.primary(column), plain.primary(column), 0)
    line = against_run("C", "A with gzip and 36-character ids", run, plain, "A's time", 2)
    return [against_release(harness, line)]


def billion(harness: Harness) -> list[Line]:
    small, large = (harness.archive(n * 100 * M, n * M, f"{BARE} --float32") for n in (1, 10))
    lines = []
    for unit, cluster in (("row", "none"), ("question (100 rows each)", "question")):
        job = f"--cluster {cluster} --memory 4G --device cpu"
        base, run = harness.analyze(small, job), harness.analyze(large, job)
        lines.append(Line("E", f"100M rows by {unit}", base))
        line = against_run("E", f"1,000M rows by {unit}", run, base, "100M's time", 12)
        lines.append(within_budget(line))
    return [*lines[:2], *(against_release(harness, line, 1.8) for line in lines[2:])]


def small_archive(harness: Harness) -> list[Line]:
    archive = harness.options.small_archive
    work = f"{archive.name} with the defaults, median of 11"
    if not archive.exists():
        archive = harness.archive(7272, 202, "--gzip", scaled=False)
        work = "7,272 synthetic rows with the defaults, median of 11"
    run = harness.analyze(archive, "", repeats=11)
    met = run.seconds < 0.1 and run.device.lower().startswith("cpu")
    line = Line("F", work, run, f"`auto` chose {run.device}", "under 0.1 s, on the CPU", met)
    return [against_release(harness, line, repeats=11)]


def on_gpu(harness: Harness) -> list[Line]:
    if not gpu_name():
        return [Line("G", "A on a GPU", None, "not measured: no GPU")]
    run = harness.analyze(archive_a(harness), f"{A_JOB} --device cuda")
    if not run.same_tables_as(run_a(harness)):
        raise RuntimeError("the GPU's tables differ from the CPU's")
    kernels = sum(seconds for phase, seconds in run.phases.items() if "resampl" in phase)
    result, target = f"resampling {kernels:.3f} s", "resampling under 0.25 s"
    line = Line("G", f"A on {gpu_name()}", run, result, target, 0 < kernels < 0.25)
    return [
        against_peers(harness, line, ["torch"], archive_a(harness), A_REPLICATES, 5),
        Line("G", "A on the CPUs", run_a(harness)),
    ]


def archive_of_wide_sweep(harness: Harness) -> Path:
    return harness.archive(25_000, 68, f"{BARE} --continuous", scaled=False)


def wide_job(harness: Harness, replicates: int) -> tuple[str, int]:
    replicates = max(1000, round(replicates * harness.options.scale))
    return f"{WIDE_SWEEP} --replicates {replicates}", replicates


def wide(harness: Harness) -> list[Line]:
    archive, (job, replicates) = archive_of_wide_sweep(harness), wide_job(harness, 100_000)
    work = "25,000 continuous rows in 68 clusters, 398 rules, 100,000 replicates"
    clustered = Line("wide", work, harness.analyze(archive, f"{job} --device cpu"))
    run = harness.analyze(archive, f"{job} --cluster none --device cpu")
    return [
        against_peers(harness, clustered, ["numpy-by-bin"], archive, replicates, 5),
        against_release(harness, Line("wide", "the same by row", run), 5),
    ]


def study(harness: Harness) -> list[Line]:
    archive = archive_of_study(harness)
    job = "--memory 4G --device cpu"
    base, run = harness.analyze(archive, job), harness.analyze(archive, f"{job} {STUDY}")
    if run.whole_archive("bins") != base.whole_archive("bins"):
        raise RuntimeError("slicing changed the bins of the whole archive")
    work = "in 20 models x 24 months, with one population"
    line = against_run("study", work, run, base, "the unsliced time", 10)
    return [
        Line("study", "10M rows, 1M questions, the defaults", base),
        within_budget(against_release(harness, line, 2.5)),
    ]


def decisions(harness: Harness) -> list[Line]:
    archive = changed(archive_a(harness), "widen")
    job = f"{A_JOB} --device cpu"
    base = harness.analyze(archive, job)
    lines = [
        against_run(
            "decisions",
            f"A with `{option}`",
            harness.analyze(archive, f"{job} {option}"),
            base,
            "A's time",
            2.5,
        )
        for option in ("--weight stake", "--baseline price")
    ]
    plain, search = (
        harness.analyze(archive, f"--device cpu {own}") for own in ("", "--search a,b,c,d,e,f")
    )
    work = "10M rows, a search of six columns of ten values"
    return [*lines, against_run("decisions", work, search, plain, "the unsliced time", 3)]


def inputs(harness: Harness) -> list[Line]:
    folder = archive_a(harness).with_suffix(".published")
    if not (folder / "text_ids.parquet").exists():
        measure([sys.executable, "-m", "speed.publish", archive_a(harness), folder])
    base, lines = run_a(harness), []
    for work, file, options in (
        ("A from Parquet with 36-character ids", "text_ids.parquet", ""),
        ("A joined to 1M questions", "forecasts.h5", f"--questions {folder}/questions.h5"),
    ):
        run = harness.analyze(folder / file, f"{A_JOB} --device cpu {options}")
        for column in ("count", "clusters", "gap"):
            require_close(f"{work}: {column}", run.primary(column), base.primary(column), 0)
        lines.append(against_run("inputs", work, run, base, "A's time", 1.5))
    return lines


def on_card_and_cores(
    harness: Harness, work: str, archive: Path, job: str, wanted: float
) -> list[Line]:
    gpu, cpu = (harness.analyze(archive, f"{job} --device {on}") for on in ("cuda", "cpu"))
    if not gpu.same_tables_as(cpu):
        raise RuntimeError(f"{work}: the GPU's tables differ from the CPU's")
    ratio = cpu.seconds / gpu.seconds
    line = Line("H", f"{work} on {gpu_name()}", gpu)
    line.add(f"{ratio:.2f} times as fast as the CPUs", f"at least {wanted:g}", ratio >= wanted)
    return [line, Line("H", f"{work} on the CPUs", cpu)]


def whole_runs_on_gpu(harness: Harness) -> list[Line]:
    billion_rows = partial(harness.archive, 1000 * M, 10 * M, f"{BARE} --float32")
    jobs: dict[str, tuple[Callable[[], Path], str]] = {
        "A with 100,000 replicates": (
            partial(archive_a, harness),
            f"{A_SWEEP} --replicates 100000",
        ),
        "the study with 20,000": (
            partial(archive_of_study, harness),
            f"{STUDY} --replicates 20000",
        ),
        "1,000M rows by question": (billion_rows, ""),
    }
    wide_work = "the wide sweep with a million replicates"
    if not gpu_name():
        return [Line("H", work, None, "not measured: no GPU") for work in [wide_work, *jobs]]
    few_rows, (job, replicates) = archive_of_wide_sweep(harness), wide_job(harness, M)
    lines = on_card_and_cores(harness, wide_work, few_rows, job, 10)
    against_peers(harness, lines[0], ["torch-by-bin"], few_rows, replicates, 2)
    for work, (archive, job) in jobs.items():
        lines += on_card_and_cores(harness, work, archive(), job, 3)
    return lines


def counts(harness: Harness) -> list[Line]:
    """On the emulator, which is slow: try --scale 0.01 first."""
    jobs = {
        "A": (archive_a(harness), A_JOB),
        "B": (archive_b(harness), B_JOB),
        "the study": (archive_of_study(harness), f"--memory 4G {STUDY}"),
    }
    return [emulated(harness, work, *job) for work, job in jobs.items()]


def on_two_ranks(harness: Harness, work: str, archive: Path, job: str) -> Line:
    job += " --device cpu --threads 1"
    one, two = (harness.analyze(archive, job, ranks=count) for count in (1, 2))
    if not two.same_tables_as(one):
        raise RuntimeError("two ranks' tables differ from one's")
    ratio = one.seconds / two.seconds
    result = f"{ratio:.2f} times as fast as one rank's {one.seconds:.3g} s"
    return Line("ranks", work, two, result, "at least 1.8", ratio >= 1.8)


def ranks(harness: Harness) -> list[Line]:
    """Each rank has one thread, and each job takes one rank ten seconds or more."""
    if not Path(f"{harness.options.program}-mpi").exists():
        return [Line("ranks", "two ranks", None, "not measured: no calsweep-mpi")]
    jobs = {
        "A with 100,000 replicates": (archive_a(harness), f"{A_SWEEP} --replicates 100000"),
        "the wide sweep with 300,000": (
            archive_of_wide_sweep(harness),
            wide_job(harness, 300_000)[0],
        ),
    }
    return [on_two_ranks(harness, f"{work}, on two ranks", *job) for work, job in jobs.items()]


CASES: dict[str, Callable[[Harness], list[Line]]] = {
    "A": partial(
        by_question, "A", "10M rows, 1M questions, 98 rules, 10,000 replicates", "", 1.35, 30
    ),
    "B": by_row,
    "C": compressed,
    "D": partial(by_question, "D", "A with continuous forecasts", "--continuous", 0.9, 15),
    "E": billion,
    "F": small_archive,
    "G": on_gpu,
    "H": whole_runs_on_gpu,
    "wide": wide,
    "tenfold": growth.tenfold,
    "histories": published.histories,
    "study": study,
    "grouped": clusters.grouped,
    "analyses": clusters.analyses,
    "models": clusters.models,
    "weights": clusters.weights,
    "decisions": decisions,
    "inputs": inputs,
    "stored": stored.stored,
    "ranks": ranks,
    "counts": counts,
    "build": build_time,
}
LONG_CASES = ["E", "H", "counts", "build"]
