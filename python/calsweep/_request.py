"""A call's data and keywords, as the program takes them."""

import datetime
import difflib
import numbers
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from calsweep._columns import is_column
from calsweep._errors import InputError, KeywordError
from calsweep._frames import Frame, is_path, origins_of, tables_in
from calsweep._grids import without_xarray
from calsweep._settings import Setting

MOST_KEY_COLUMNS = 8


class Request:
    def __init__(
        self, data: object, keywords: Mapping[str, Any], settings: Mapping[str, Setting]
    ) -> None:
        for keyword in keywords:
            if keyword not in settings:
                raise KeywordError(unknown_keyword(keyword, settings))
        given = {keyword: value for keyword, value in keywords.items() if value is not None}
        data, given = without_xarray(data, given)
        tables = [] if data is None else tables_in(data, "data")
        questions = tables_in(given.get("questions", []), "questions")
        if "questions" in given:
            given["questions"] = list(filter(is_path, questions))

        arrays = [key for key in given if holds_arrays(settings[key], given[key], bool(tables))]
        if arrays:
            frame = frame_for(tables, arrays[0])
            for keyword in arrays:
                given[keyword] = add_arrays(frame, settings[keyword], given[keyword])
            self.forecasts = [frame.origin()]
        elif tables:
            self.forecasts = origins_of(tables, "The data")
        else:
            raise InputError(
                "There are no forecasts. Give a frame or a path, or arrays as in probability=p."
            )
        self.questions = origins_of(
            [q for q in questions if not is_path(q)], "The questions' table"
        )
        self.options = {settings[key].option: typed(settings[key], given[key]) for key in given}
        self.touches_files = "out" in given or any(map(is_path, tables + questions))


def unknown_keyword(keyword: str, settings: Mapping[str, Setting]) -> str:
    near = difflib.get_close_matches(keyword, settings, 1)
    advice = f"Did you mean `{near[0]}`?" if near else f"There are: {', '.join(settings)}."
    return f"There is no keyword `{keyword}`. {advice}"


def holds_arrays(setting: Setting, value: object, has_table: bool) -> bool:
    """Beside a table, a list of strings names columns wherever several may be named."""
    if not setting.names_columns:
        return False
    if has_table and setting.is_list and isinstance(value, list | tuple):
        is_long = setting.option == "question" and len(value) > MOST_KEY_COLUMNS
        return is_long or not all(isinstance(item, str) for item in value)
    return isinstance(value, Mapping) or is_column(value)


def frame_for(tables: list[Any], keyword: str) -> Frame:
    if len(tables) > 1 or any(map(is_path, tables)):
        raise InputError(
            f"`{keyword}` is an array, which cannot be matched with the rows of files or of several"
            " frames. Give the name of a column."
        )
    return Frame("The data", *tables)


def add_arrays(frame: Frame, setting: Setting, value: Any) -> list[str]:
    """Returns the columns' names. One that will label groups keeps its own, if it has one."""
    if isinstance(value, Mapping):
        return [frame.add_apart(str(name), values) for name, values in value.items()]
    if setting.is_list and isinstance(value, list | tuple) and any(map(is_column, value)):
        raise KeywordError(f'`{setting.keyword}` takes several arrays as a dict: {{"a": a, ...}}.')
    own = getattr(value, "name", None) if setting.form.startswith("COL") else None
    is_usable = isinstance(own, str) and own.isidentifier()
    return [frame.add_apart(str(own) if is_usable else setting.keyword, value)]


def typed(setting: Setting, value: Any) -> list[bytes]:
    """As the values would be typed after the option."""
    if isinstance(value, Mapping) and ": EXPR" in setting.form:
        value = [f"{name}: {expression}" for name, expression in value.items()]
    is_several = isinstance(value, list | tuple) and (setting.is_list or setting.names_columns)
    return [os.fsencode(text_of(setting, item)) for item in (value if is_several else [value])]


def text_of(setting: Setting, value: Any) -> str:
    is_boolean = isinstance(value, bool | np.bool_)
    if is_boolean and (setting.is_flag or setting.option == "outcomes"):
        return "true" if value else "false"
    if not setting.is_flag and not is_boolean:
        if is_path(value):
            return os.fsdecode(value)
        if isinstance(value, datetime.date):
            return value.isoformat()
        if isinstance(value, numbers.Real | np.datetime64):
            return str(value)
    wanted = setting.form or "True or False"
    raise KeywordError(f"`{setting.keyword}` takes {wanted}, not {type(value).__name__}.")
