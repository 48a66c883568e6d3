"""Keywords are the command's options, and errors speak of keywords."""

import ast
import datetime
import inspect
import re
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
from support import QUICK, RELEASED, STUDY, command

import calsweep
from calsweep import _native
from calsweep._apply import INPUT_SETTINGS
from calsweep._errors import in_keywords
from calsweep._settings import SETTINGS

PACKAGE = Path(calsweep.__file__).parent


def stub_types(name):
    classes = ast.parse((PACKAGE / "_keywords.pyi").read_text()).body
    (found,) = (node for node in classes if getattr(node, "name", "") == name)
    return {member.target.id: ast.unparse(member.annotation) for member in found.body}


def test_the_stub_has_every_setting_with_its_type():
    stub = stub_types("InputKeywords") | stub_types("Keywords")
    assert set(stub) == set(SETTINGS), "Mend python/calsweep/_keywords.pyi."
    assert set(stub_types("InputKeywords")) == set(INPUT_SETTINGS)
    for keyword, setting in SETTINGS.items():
        if isinstance(setting.default, int | float):
            assert stub[keyword] == f"{type(setting.default).__name__} | None", keyword
        assert stub[keyword].startswith("_Column") == setting.names_columns, keyword
        if stub[keyword].startswith("Literal"):
            assert re.findall("'(.*?)'", stub[keyword]) == setting.form.split("|"), keyword


def test_the_extension_has_what_its_stub_says():
    for node in ast.parse((PACKAGE / "_native.pyi").read_text()).body:
        is_typed_dict = isinstance(node, ast.ClassDef) and "TypedDict" in ast.unparse(node)
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and not is_typed_dict:
            found = getattr(_native, node.name)
            assert all(hasattr(found, m.name) for m in node.body if isinstance(m, ast.FunctionDef))


def test_every_option_of_the_command_is_in_the_signature_and_the_help():
    options = set(re.findall(r"^ +--([a-z-]+)", command("analyze", "--help"), re.MULTILINE))
    keywords = {option.replace("-", "_") for option in options}
    assert set(inspect.signature(calsweep.analyze).parameters) == keywords | {"data", "progress"}
    assert all(f"  {keyword}: " in calsweep.analyze.__doc__ for keyword in keywords - {"plan"})


def test_the_version_is_the_commands():
    assert command("--version").startswith(f"calsweep {calsweep.__version__}\n")


def test_lists_dicts_and_numbers_mean_what_the_commands_text_does():
    plan = calsweep.analyze(
        STUDY,
        by=["model"],
        sweep=("width:3", "quantile:3"),
        population={"sure@v1": "max(probability, market) > 0.7", "low@v2": "market < 0.3"},
        replicates=np.int64(50),
        seed=2**64 - 1,
        confidence=0.9,
        deadline="time",
        as_of=datetime.date(2025, 5, 1),
        recalibrate=np.False_,
        cluster=None,
    ).run["plan"]
    assert plan["by"] == ["model"]
    assert plan["sweep"] == "width:3,quantile:3"
    assert plan["population"] == ["sure@v1: max(probability, market) > 0.7", "low@v2: market < 0.3"]
    assert (plan["replicates"], plan["seed"], plan["confidence"]) == (50, 2**64 - 1, 0.9)
    assert (plan["as-of"], plan["recalibrate"], plan["cluster"]) == ("2025-05-01", False, "")


def test_a_plan_is_held_to_its_lock(tmp_path):
    for name in ("plan.toml", "plan.toml.lock"):
        shutil.copy(RELEASED / name, tmp_path)
    r = calsweep.analyze(RELEASED / "archive.h5", plan=tmp_path / "plan.toml")
    assert r.run["locked"]
    assert r.run["plan_sha256"] == calsweep.load(RELEASED / "results").run["plan_sha256"]
    with pytest.raises(calsweep.InputError, match="lock"):
        calsweep.analyze(RELEASED / "archive.h5", plan=tmp_path / "plan.toml", bins="width:3")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"replicats": 5}, "no keyword `replicats`. Did you mean `replicates`?"),
        ({"zzz": None}, "no keyword `zzz`. There are: out, force"),
        ({"percent": "no"}, "`percent` takes True or False, not str"),
        ({"replicates": True}, "`replicates` takes B, not bool"),
        ({"bins": ["width:3"]}, "`bins` takes RULE, not list"),
    ],
)
def test_a_wrong_keyword_is_a_type_error_too(keywords, message):
    with pytest.raises(TypeError, match=re.escape(message)) as raised:
        calsweep.analyze(STUDY, **keywords)
    assert isinstance(raised.value, calsweep.InputError)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"min_support": -1}, "`min_support` is -1"),
        ({"replicates": 1.5}, "`replicates` takes a whole number"),
        ({"probability": "p"}, 'no column "p".*Name one with `probability`'),
        ({"monitor": True}, "monitor=True needs `deadline`"),
        ({"bins": 10}, "width:"),
    ],
)
def test_a_wrong_value_is_a_value_error(keywords, message):
    with pytest.raises(ValueError, match=message) as raised:
        calsweep.analyze(STUDY, **keywords)
    assert isinstance(raised.value, calsweep.InputError)


def test_users_text_is_not_reworded():
    assert in_keywords('a--by.csv: "--by" needs --cluster none') == (
        'a--by.csv: "--by" needs cluster="none"'
    )


def test_a_missing_gpu_is_a_machine_error():
    with pytest.raises(calsweep.MachineError, match="GPU"):
        calsweep.analyze(STUDY, device="cuda:999")


def test_notices_are_warnings_at_the_callers_line():
    with pytest.warns(calsweep.Notice, match="rows are taken to be independent") as caught:
        calsweep.analyze(probability=[0.2, 0.7], outcome=[0, 1])
    assert [warning.filename for warning in caught] == [__file__]


def test_a_sound_call_is_silent(capfd):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        calsweep.analyze(STUDY, progress=False, **QUICK)
    assert capfd.readouterr() == ("", "")


def test_fail_if_warns_and_lists_the_slices():
    with pytest.warns(calsweep.Notice, match="model=m2"):
        r = calsweep.analyze(STUDY, by="model", fail_if="slope < 0.7", **QUICK)
    assert r.run["failed_slices"] == ["model=m2"]
