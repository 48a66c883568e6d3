"""The cases whose time goes to gathering clusters, and to summing over them."""

import json
import statistics
import sys

from speed.common import BARE, M, against_run, archive_of_study
from speed.harness import Harness, Line, Peer, changed, measure, require_close
from speed.release import against_release, release_run

COMPARED = "--by model --compare model --device cpu"
MONTHLY = f"{COMPARED} --baseline market --cluster time:month"
EVERY_ANALYSIS = (
    f"{COMPARED} --baseline market --search model --recalibrate --monitor --deadline time"
)


def grouped(harness: Harness) -> list[Line]:
    archive = harness.archive(100 * M, M, f"{BARE} --float32", shuffled=False)
    run = harness.analyze(archive, "--device cpu")
    line = against_release(harness, Line("grouped", "100M rows in 1M questions", run), 2.5)
    share = run.peak_bytes / release_run(harness, run).peak_bytes
    line.add(f"{share:.0%} of its memory", "at most half", share <= 0.5)

    file = changed(archive, "to_parquet", ".parquet")
    run = harness.analyze(file, "--sweep none --replicates 0 --device cpu")
    table = Line("grouped", "the same from Parquet, one table with no bootstrap", run)
    if not harness.options.no_peers:
        command = [sys.executable, "-m", "speed.peers.with_polars", file]
        timed = [measure(command) for _ in range(harness.options.repeats)]
        answers = [json.loads(output) for _, _, output in timed]
        for column in ("count", "clusters"):
            require_close(f"polars: {column}", run.primary(column), answers[0][column], 0)
        seconds = statistics.median(answer["seconds"] for answer in answers)
        table.peers = [Peer("polars", seconds, timed[0][1], "the whole job")]
        ratio = seconds / run.seconds
        table.add(f"{ratio:.3g} times as fast as polars", "at least 1.5", ratio >= 1.5)
    return [line, table]


def analyses(harness: Harness) -> list[Line]:
    archive = archive_of_study(harness)
    work = "the study's rows by model, with every analysis"
    every = Line("analyses", work, harness.analyze(archive, EVERY_ANALYSIS))
    work = "the same rows in monthly clusters, compared, against a baseline"
    monthly = Line("analyses", work, harness.analyze(archive, MONTHLY))
    run = harness.analyze(archive_of_study(harness, 3 * M), f"{MONTHLY} --memory 200M")
    tight = Line("analyses", "3M such rows with `--memory 200M`", run)
    return [
        against_release(harness, every, 3),
        against_release(harness, monthly, 4),
        tight.add("", "inside it", run.peak_bytes <= 200 * 2**20),
    ]


def models(harness: Harness) -> list[Line]:
    whole = harness.archive(5 * M, 100_000, "--models 50")
    return [
        against_release(harness, Line("models", work, harness.analyze(archive, COMPARED)), wanted)
        for work, archive, wanted in (
            ("50 models x 100,000 questions, compared", whole, 3),
            ("the same with a fifth of the rows missing", changed(whole, "thin"), 0.9),
        )
    ]


def weights(harness: Harness) -> list[Line]:
    histories = harness.archive(10 * M, 100_000, "--models 5 --continuous", shuffled=False)
    plain, weighted = (
        harness.analyze(changed(histories, "widen"), f"--by model --device cpu {option}")
        for option in ("", "--weight stake")
    )
    work = "10M continuous rows in 100,000 questions, by 5 models, with `--weight`"
    return [against_run("weights", work, weighted, plain, "the time without", 1.5)]
