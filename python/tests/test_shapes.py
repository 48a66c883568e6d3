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


def test_xarray_arrays_are_matched_by_their_dimensions():
    xarray = pytest.importorskip("xarray")
    random = np.random.default_rng(4)
    said = xarray.DataArray(random.random((30, 4, 3)).round(2), dims=("day", "site", "lead"))
    seen = xarray.DataArray(random.integers(2, size=(4, 30)), dims=("site", "day"))
    expected = ((said - seen) ** 2).mean(("day", "site")).values
    for results in (
        calsweep.analyze(probability=said, outcome=seen, by="lead", **QUICK),
        calsweep.analyze(
            xarray.Dataset({"probability": said, "outcome": seen}), by="lead", **QUICK
        ),
    ):
        np.testing.assert_allclose(results.slices["brier"][1:], expected)
        assert list(results.slices["clusters"]) == [120] * 4
    with pytest.raises(calsweep.InputError, match="cannot be matched"):
        calsweep.analyze(probability=said, outcome=seen.rename(site="station"))


def test_a_partitioned_folder_and_a_key_of_two_columns(tmp_path):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    data = world()
    data["week"], data["number"] = np.divmod(data.pop("question") // 2, 50)
    parquet.write_to_dataset(pyarrow.table(data), tmp_path / "set", partition_cols=["topic"])
    plan = QUICK | {"probability": "bold", "by": "topic", "question": ["week", "number"]}
    from_folder = calsweep.analyze(tmp_path / "set", **plan)
    assert_same_tables(from_folder, calsweep.analyze(data, **plan))
    assert from_folder.slices["clusters"][0] == ROWS // 2


def test_a_temperature_makes_classes_that_add_up():
    random = np.random.default_rng(5)
    logits = random.normal(0, 3, (4000, 6))
    labels = (logits / 2 + random.gumbel(size=logits.shape)).argmax(axis=1)
    results = calsweep.analyze(
        probability=logits, outcome=labels, classes="each", scale="logit", **FITTED
    )
    temperature = results.tables["recalibration_final"]["temperature"][-1]
    assert temperature == pytest.approx(2, rel=0.06)
    powers = np.exp(logits / temperature)
    np.testing.assert_allclose(results.apply(logits), powers / powers.sum(axis=1, keepdims=True))
