"""Tables of questions, forecasters, classes and formulas, on the way in and through `apply`."""

import numpy as np
import pytest
from support import QUICK, assert_same_tables, write_csv

import calsweep

ROWS = 6000
FITTED = QUICK | {"recalibrate": True}


def world():
    """`bold` is the square root of the truth, which `honest` says."""
    random = np.random.default_rng(3)
    truth = random.uniform(0.02, 0.98, ROWS).round(3)
    return {
        "question": np.arange(ROWS),
        "honest": truth,
        "bold": np.sqrt(truth).round(3),
        "outcome": (random.random(ROWS) < truth).astype(int),
        "topic": np.array(["sport", "news"] * (ROWS // 2)),
    }


def part(columns, *names):
    return {name: columns[name] for name in names}


def test_questions_may_be_frames_or_paths(tmp_path):
    data = world()
    topics, outcomes = part(data, "question", "topic"), part(data, "question", "outcome")
    plan = QUICK | {"probability": "bold", "by": "topic"}
    for questions in (
        topics | outcomes,
        write_csv(tmp_path / "questions.csv", topics | outcomes),
        [write_csv(tmp_path / "topics.csv", topics), outcomes],
    ):
        joined = calsweep.analyze(part(data, "question", "bold"), questions=questions, **plan)
        assert_same_tables(joined, calsweep.analyze(data, **plan))


def test_apply_joins_the_runs_questions_only_for_its_groups(tmp_path):
    data = world()
    path = write_csv(tmp_path / "questions.csv", part(data, "question", "topic", "outcome"))
    forecasts = part(data, "question", "bold")
    r = calsweep.analyze(forecasts, questions=path, probability="bold", by="topic", **FITTED)
    expected = r.apply({"bold": [0.5], "topic": ["news"]})["recalibrated"]
    assert expected == pytest.approx([0.25], abs=0.06)
    assert r.apply({"question": [1], "bold": [0.5]})["recalibrated"] == expected
    new = {"question": [ROWS], "bold": [0.5]}
    with pytest.raises(calsweep.InputError, match="No row of the archive has its question"):
        r.apply(new)
    newer = {"question": [ROWS], "topic": ["news"]}
    assert r.apply(new, questions=newer)["recalibrated"] == expected


def test_apply_derives_the_probability_again():
    data = world()
    data["logit"] = np.log(data["bold"] / (1 - data["bold"]))
    r = calsweep.analyze(data, derive={"p": "expit(logit)"}, probability="p", **FITTED)
    assert r.apply({"logit": [0.0]})["recalibrated"] == pytest.approx([0.25], abs=0.05)


def test_groups_may_be_the_files_names(tmp_path):
    data = world()
    paths = [
        write_csv(tmp_path / f"{name}.csv", {"probability": data[name], "outcome": data["outcome"]})
        for name in ("honest", "bold")
    ]
    r = calsweep.analyze(paths, by="source_file", **FITTED)
    for path in paths:
        write_csv(path, {"probability": [0.5]})
    assert r.apply(paths) == pytest.approx([0.5, 0.25], abs=0.05)


def test_each_forecaster_gets_a_column():
    data = world()
    r = calsweep.analyze(data, forecasters=["honest", "bold"], by="forecaster", **FITTED)
    arrays = calsweep.analyze(
        forecasters=part(data, "honest", "bold"),
        by="forecaster",
        **part(data, "outcome", "question") | FITTED,
    )
    assert_same_tables(arrays, r)
    applied = r.apply({"bold": [0.5, None] * 40_000, "honest": [None, 0.3] * 40_000})
    np.testing.assert_allclose(applied["recalibrated_bold"], [0.25, np.nan] * 40_000, atol=0.05)
    np.testing.assert_array_equal(applied["recalibrated_honest"], [np.nan, 0.3] * 40_000)


def test_a_matrix_of_classes_comes_back_as_a_matrix():
    data = world()
    proba = np.column_stack([1 - data["bold"], data["bold"]])
    keywords = FITTED | {"probability": proba, "outcome": data["outcome"], "by": "class"}
    each = calsweep.analyze(classes="each", **keywords)
    assert each.slices["rows"][0] == 2 * ROWS
    applied = each.apply(np.array([[np.nan, 0.5], [np.nan, np.nan], [0.5, 0.5]]))
    np.testing.assert_allclose(applied, [[np.nan, 0.25], [np.nan] * 2, [0.75, 0.25]], atol=0.05)
    top = calsweep.analyze(classes="top", **keywords)
    assert top.apply(np.array([[0.2, 0.8]])) == pytest.approx([0.64], abs=0.05)
