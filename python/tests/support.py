"""Synthetic forecasts, and the command to hold the module against."""

import csv
import subprocess
from pathlib import Path

import numpy as np

import calsweep

ROOT = Path(__file__).resolve().parents[2]
STUDY = ROOT / "data/synthetic_study.h5"
RELEASED = ROOT / "tests/released/0.1.0"
PROGRAM = Path(calsweep.__file__).parent / "bin/calsweep"
QUICK = {"replicates": 100, "sweep": "quantile:4"}


def command(*words):
    words = [str(word) for word in (PROGRAM, *words)]
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def options(**keywords):
    flags = {"--" + name.replace("_", "-"): value for name, value in keywords.items()}
    return [flag if value is True else f"{flag}={value}" for flag, value in flags.items()]


def forecasts(rows=600):
    """Lists, with a None somewhere in every column but the question's."""
    random = np.random.default_rng(7)
    question = np.arange(rows) // 3
    outcome = (random.random(rows) < 0.4)[question]
    columns = {
        "probability": (random.integers(1, 100, rows) / 100).tolist(),
        "outcome": outcome.astype(int).tolist(),
        "question": question.tolist(),
        "model": ["a", "b", "modèle with a long name"] * (rows // 3),
        "time": (np.datetime64("2025-01-20", "s") + 17_000 * np.arange(rows)).tolist(),
    }
    for name, step in [("probability", 41), ("outcome", 23), ("model", 97), ("time", 59)]:
        columns[name][step::step] = [None] * len(columns[name][step::step])
    return columns


def write_csv(path, columns):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def table_bytes(folder):
    return {path.name: path.read_bytes() for path in [*folder.glob("*.csv"), folder / "results.h5"]}


def assert_same_tables(left, right):
    assert list(left.tables) == list(right.tables)
    for name, table in left.tables.items():
        assert table.columns == right.tables[name].columns
        for column in table:
            np.testing.assert_array_equal(table[column], right.tables[name][column], column)


def assert_read_as(data, columns, folder, keywords=None, **plan):
    """The tables from `data` have the bytes that the command writes from `columns` as CSV."""
    plan = QUICK | plan
    path = write_csv(folder / "forecasts.csv", columns)
    command("analyze", path, "--out", folder / "command", *options(**plan))
    calsweep.analyze(data, **plan | (keywords or {})).save(folder / "module")
    assert table_bytes(folder / "module") == table_bytes(folder / "command")
