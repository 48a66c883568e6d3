"""Tables, text, saving and loading."""

import base64
import json
import pickle
import re
import shutil
import subprocess
import sys

import h5py
import numpy as np
import pandas
import pytest
from support import QUICK, RELEASED, STUDY, assert_same_tables, command, options, read_csv

import calsweep

EVERYTHING = QUICK | {
    "by": "model",
    "compare": "model",
    "baseline": "market",
    "search": "model",
    "recalibrate": True,
    "keep_replicates": True,
    "diagrams": "all",
    "memory": "1G",
}


def files_of(folder):
    """Without the record of the run, which holds its times."""
    paths = (path for path in folder.rglob("*.*") if path.name != "run.json")
    files = {str(path.relative_to(folder)): path.read_bytes() for path in paths}
    record = (folder / "run.json").read_bytes().replace(b"<", rb"\u003c")
    files["report.html"] = files["report.html"].replace(record, b"")
    return files


def test_save_and_out_write_the_commands_bytes_and_print_gives_its_text(tmp_path):
    text = command("analyze", STUDY, "--out", tmp_path / "command", *options(**EVERYTHING))
    r = calsweep.analyze(STUDY, out=tmp_path / "out", **EVERYTHING)
    r.save(tmp_path / "saved")
    assert files_of(tmp_path / "saved") == files_of(tmp_path / "out")
    assert files_of(tmp_path / "saved") == files_of(tmp_path / "command")
    record = json.loads((tmp_path / "command/run.json").read_text())
    differing = {key for key in record | r.run if record[key] != r.run[key]}
    assert differing <= {"finished_at", "seconds", "phase_seconds"}
    assert text == f"{r}\nThe results are in {tmp_path / 'command'}\n"


def test_every_table_is_an_attribute_and_survives_saving(tmp_path):
    r = calsweep.analyze(STUDY, out=tmp_path / "results", **EVERYTHING)
    assert all(getattr(r, name) is table for name, table in r.tables.items())
    loaded = calsweep.load(tmp_path / "results")
    assert_same_tables(loaded, r)
    assert (str(loaded), loaded._repr_html_(), loaded.run) == (str(r), r._repr_html_(), r.run)


def test_h5py_reads_what_the_module_wrote_in_the_same_process(study, tmp_path):
    h5py = pytest.importorskip("h5py")
    with h5py.File(STUDY) as archive:
        assert calsweep.analyze(STUDY, **QUICK).slices["rows"][0] == len(archive["question"])
    study.save(tmp_path / "results")
    with h5py.File(tmp_path / "results/results.h5") as file:
        np.testing.assert_array_equal(file["bins/event_rate"], study.bins["event_rate"])


def test_the_verdicts_are_those_of_the_truth(study):
    assert study.verdict == "miscalibrated"
    assert list(study.slices["verdict"][1:]) == ["no gap shown", "miscalibrated", "no gap shown"]
    assert "Miscalibrated" in repr(study)


def test_a_table_that_was_not_made_says_what_it_needs(study):
    with pytest.raises(AttributeError, match="with `baseline`"):
        _ = study.skill


def test_a_table_gives_columns_and_rows_and_cannot_be_changed(study):
    primary = study.bins[(study.bins["primary"] == 1) & (study.bins["group"] == "all")]
    assert len(primary) == 10
    assert primary["count"].sum() == study.slices["resolved"][0]
    assert "(0.1, 0.2]" in repr(primary)
    with pytest.raises(KeyError, match="event_rate"):
        study.bins["rate"]
    with pytest.raises(ValueError, match="read-only"):
        study.bins["count"][0] = 0


def test_a_notebook_shows_the_verdict_and_the_saved_diagram(study, tmp_path):
    study.save(tmp_path / "results")
    page = study._repr_html_()
    assert "model=m2 is overconfident" in page
    (svg,) = re.findall('base64,(.*?)"', page)
    assert base64.b64decode(svg) == (tmp_path / "results/diagram.svg").read_bytes()


def test_users_text_stays_text():
    label = b"<script>\x1b[2J\xff"
    r = calsweep.analyze(probability=[0.9] * 200, outcome=[0, 1] * 100, by=[label] * 200)
    for page in (r._repr_html_(), r.slices._repr_html_()):
        assert "&lt;script&gt;" in page
        assert "<script>" not in page
    assert "\x1b" not in str(r) + repr(r) + repr(r.slices)


def test_save_replaces_only_a_result_and_only_by_force(study, tmp_path):
    study.save(tmp_path / "results")
    with pytest.raises(calsweep.InputError, match="force=True"):
        study.save(tmp_path / "results")
    study.save(tmp_path / "results", force=True)
    (tmp_path / "results/thesis.txt").write_text("mine")
    with pytest.raises(calsweep.InputError, match="thesis.txt"):
        study.save(tmp_path / "results", force=True)


def test_results_of_the_first_release_open():
    r = calsweep.load(RELEASED / "results")
    for name, table in r.tables.items():
        rows = read_csv(RELEASED / f"results/{name}.csv")
        assert table.columns == list(rows[0])
        for column in table:
            cells = [row[column] for row in rows]
            if table[column].dtype != object:
                np.testing.assert_array_equal(table[column], [float(c or "nan") for c in cells])
            else:
                assert list(table[column]) == [cell.removeprefix("'") for cell in cells]
    assert len(r.tables) == 8
    assert r.verdict is None
    assert "0.1.0" in str(r)
    assert "<img" in r._repr_html_()


@pytest.mark.parametrize("ending", ["csv", "csv.gz", "jsonl", "json", "parquet", "arrow", "h5"])
def test_the_installed_package_reads_every_format(ending, tmp_path):
    frame = pandas.DataFrame({"probability": [0.25, 0.5], "outcome": [0, 1]})
    path = tmp_path / f"forecasts.{ending}"
    if ending == "h5":
        with h5py.File(path, "w") as file:
            file.update(frame)
    elif ending.startswith("json"):
        frame.to_json(path, orient="records", lines=ending == "jsonl")
    else:
        {"parquet": frame.to_parquet, "arrow": frame.to_feather}.get(ending, frame.to_csv)(path)
    assert calsweep.analyze(path).slices["brier"][0] == 0.15625
    assert "0.1562" in command("analyze", path, "--out", tmp_path / "results")


def test_a_program_written_for_release_0_2_0_passes():
    subprocess.run([sys.executable, "user.py"], cwd=RELEASED.with_name("0.2.0"), check=True)


def test_loaded_and_unpickled_results_are_copied(study, tmp_path):
    study.save(tmp_path / "first")
    loaded = calsweep.load(tmp_path / "first")
    for name, r in [("loaded", loaded), ("unpickled", pickle.loads(pickle.dumps(study)))]:
        assert_same_tables(r, study)
        r.save(tmp_path / name)
        assert files_of(tmp_path / name) == files_of(tmp_path / "first")
        with pytest.raises(calsweep.InputError, match="only to a new folder"):
            r.save(tmp_path / name, force=True)
    calsweep.analyze(STUDY, out=tmp_path / "first", force=True, **QUICK)
    with pytest.raises(calsweep.InputError, match="has changed"):
        loaded.save(tmp_path / "stale")


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("run.json", None, "has no run.json"),
        ("run.json", lambda old: old[:99], "damaged run.json"),
        (
            "run.json",
            lambda old: old.replace(b'_version": 1', b'_version": 99'),
            "a later calsweep",
        ),
        ("results.h5", None, "has no results.h5"),
        ("results.h5", lambda old: old[: len(old) // 2], "truncated"),
    ],
)
def test_a_damaged_folder_is_refused(name, damage, message, tmp_path):
    folder = shutil.copytree(RELEASED / "results", tmp_path / "results")
    old = (folder / name).read_bytes()
    (folder / name).unlink()
    if damage:
        (folder / name).write_bytes(damage(old))
    with pytest.raises(calsweep.InputError, match=message):
        calsweep.load(folder)
