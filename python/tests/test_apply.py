"""Recalibrating new forecasts."""

import numpy as np
import pytest
from support import QUICK, RELEASED, STUDY, command, read_csv, write_csv

import calsweep

NEW = {"model": ["m2", "m1", "m9", "m2", "m2"], "probability": [0.9, 0.9, 0.9, None, 0.05]}


def by_the_command(results, columns, folder, *options):
    path = write_csv(folder / "new.csv", columns)
    command("apply", results, path, "--out", folder / "applied.csv", *options)
    return [float(row["recalibrated"] or "nan") for row in read_csv(folder / "applied.csv")]


@pytest.mark.parametrize("method", ["logistic", "isotonic"])
def test_the_values_are_the_commands(study, method, tmp_path):
    study.save(tmp_path / "results")
    expected = by_the_command(tmp_path / "results", NEW, tmp_path, "--method", method)
    assert expected[0] < 0.85
    for r in (study, calsweep.load(tmp_path / "results")):
        with pytest.warns(calsweep.Notice, match="(?s)model=m1 is left.*model=m9 is left"):
            np.testing.assert_array_equal(r.apply(NEW, method=method)["recalibrated"], expected)
        np.testing.assert_array_equal(r.apply(tmp_path / "new.csv", method=method), expected)


def test_the_first_releases_maps_apply_with_a_warning(tmp_path):
    with pytest.warns(calsweep.Notice) as caught:
        applied = calsweep.load(RELEASED / "results").apply(NEW)["recalibrated"]
    assert "only the maps that were judged" in str(caught[0].message)
    np.testing.assert_array_equal(applied, by_the_command(RELEASED / "results", NEW, tmp_path))


def test_arrays_give_an_array_on_their_own_scale():
    random = np.random.default_rng(0)
    p = random.uniform(0.02, 0.98, 5000)
    r = calsweep.analyze(probability=p, outcome=random.random(5000) < p**2, recalibrate=True)
    applied = r.apply([0.5, 0.8])
    np.testing.assert_allclose(applied, [0.25, 0.64], atol=0.05)
    np.testing.assert_allclose(r.apply(probability=np.array([50, 80]), percent=True), 100 * applied)


def test_bad_calls_are_refused(study):
    with pytest.raises(calsweep.InputError, match="without recalibrate=True"):
        calsweep.analyze(STUDY, **QUICK).apply(NEW)
    with pytest.raises(calsweep.InputError, match='no column "model"'):
        study.apply([0.5])
    with pytest.raises(calsweep.InputError, match="not 'platt'"):
        study.apply(NEW, method="platt")
    with pytest.raises(calsweep.InputError, match="no keyword `bins`"):
        study.apply(NEW, bins="width:3")
    wrong = {"model": ["m2"], "probability": [1.5]}
    with pytest.raises(calsweep.InputError, match=r'index 0\): "1.5" is not a probability'):
        study.apply(wrong)
    assert np.isnan(study.apply(wrong, invalid="skip")["recalibrated"]).all()
