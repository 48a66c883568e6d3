"""These hold with pyarrow and without it."""

import numpy as np
import pytest
from support import QUICK, assert_read_as, assert_same_tables, forecasts

import calsweep

pd = pytest.importorskip("pandas")

SLICED = {"by": "model", "period": "month"}


def with_arrow_types(frame):
    pytest.importorskip("pyarrow")
    return frame.convert_dtypes(dtype_backend="pyarrow")


def in_new_york(frame):
    return frame.assign(time=frame["time"].dt.tz_localize("UTC").dt.tz_convert("-05:00"))


FORMS = {
    "plain": lambda frame: frame,
    "objects": lambda frame: frame.astype(object),
    "nullable": lambda frame: frame.convert_dtypes(),
    "booleans": lambda frame: frame.astype({"outcome": "boolean"}),
    "categorical": lambda frame: frame.astype("category"),
    "sparse": lambda frame: frame.astype({"probability": "Sparse[float]"}),
    "arrow": with_arrow_types,
    "zoned": in_new_york,
    "indexed": lambda frame: frame.set_index("question"),
    "two indexes": lambda frame: frame.set_index(["model", "time"]),
    "index kept": lambda frame: frame.set_index("question", drop=False),
    "shuffled": lambda frame: frame.sample(frac=1, random_state=0),
    "strided": lambda frame: frame.iloc[::-1],
    "big-endian": lambda frame: frame.astype({"probability": ">f8", "question": ">i4"}),
    "unused mixture": lambda frame: frame.assign(note=[1, "a", {}] * (len(frame) // 3)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_commands_bytes(form, tmp_path):
    assert_read_as(FORMS[form](pd.DataFrame(forecasts())), forecasts(), tmp_path, **SLICED)


def test_series_by_keyword_keep_the_name_that_labels_groups(tmp_path):
    frame = pd.DataFrame(forecasts())
    keywords = {name: frame[name].rename("x") for name in ("probability", "outcome", "question")}
    keywords |= {"by": frame["model"], "compare": frame["model"], "time": frame["time"]}
    assert_read_as(None, forecasts(), tmp_path, keywords, by="model", compare="model")


def test_ranges_from_cut_label_groups():
    frame = pd.DataFrame(forecasts())
    r = calsweep.analyze(frame.assign(age=pd.cut(frame["question"], [-1, 99, 199])), by="age")
    assert set(r.slices["group"]) == {"all", "age=(-1, 99]", "age=(99, 199]"}


def test_an_array_joins_a_frame_by_position():
    frame = pd.DataFrame(forecasts()).sample(frac=1, random_state=0)
    stake = np.arange(len(frame)) % 5
    assert_same_tables(
        calsweep.analyze(frame, weight=stake, **QUICK),
        calsweep.analyze(frame.assign(weight=stake), weight="weight", **QUICK),
    )


def test_series_in_different_orders_are_refused():
    frame = pd.DataFrame(forecasts())
    with pytest.raises(calsweep.InputError, match='"outcome" has another pandas index'):
        calsweep.analyze(probability=frame["probability"], outcome=frame["outcome"].iloc[::-1])


def test_a_column_of_mixed_types_is_refused_where_it_is_used():
    frame = pd.DataFrame({"probability": [0.1, 0.9], "outcome": [0, 1], "model": [1, "1"]})
    with pytest.raises(calsweep.InputError, match='"model" mixes types: int at index 0, str at'):
        calsweep.analyze(frame, by="model")


def test_a_table_becomes_a_frame_that_can_be_changed(study):
    frame = study.slices.to_pandas()
    assert list(frame.columns) == study.slices.columns
    assert frame.set_index("group").loc["model=m2", "verdict"] == "miscalibrated"
    frame.loc[0, "rows"] = 0
    assert study.slices["rows"][0] == 18_000


def test_apply_adds_a_column_and_keeps_the_index(study):
    frame = pd.DataFrame({"model": ["m2", "m1"], "probability": [0.9, 0.9]}, index=[7, 3])
    applied = study.apply(frame)
    assert applied["recalibrated"].to_dict() == {7: pytest.approx(0.79, abs=0.02), 3: 0.9}
    assert "recalibrated" not in frame
    with pytest.raises(calsweep.InputError, match="already"):
        study.apply(applied)
