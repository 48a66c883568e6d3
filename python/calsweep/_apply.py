"""Recalibrated forecasts, in the form in which they came."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from calsweep import _native
from calsweep._calls import native_call
from calsweep._columns import is_a, is_column
from calsweep._errors import InputError
from calsweep._frames import is_frame, is_path
from calsweep._request import Request
from calsweep._settings import SETTINGS

INPUT_SETTINGS = {
    key: s
    for key, s in SETTINGS.items()
    if s.section in ("Input", "Shape") or key in ("question", "baseline")
}
ADDED = "recalibrated"
METHODS = ("spline", "logistic", "isotonic", "blend", "temperature")


def apply_maps(
    held: _native.Results, data: Any, method: str | None, keywords: Mapping[str, Any]
) -> tuple[Any, list[str]]:
    if method is not None and method not in METHODS:
        raise InputError(f"`method` is one of {', '.join(METHODS)}, not {method!r}.")
    if is_bare_array(data):
        data, keywords = None, {**keywords, "probability": data}
    request = Request(data, keywords, INPUT_SETTINGS)
    with native_call(request.touches_files):
        added, notices = held.apply(
            request.forecasts, request.questions, request.options, method or ""
        )
    return with_columns(data, {name: np.frombuffer(added[name]) for name in added}), notices


def is_bare_array(data: Any) -> bool:
    if isinstance(data, list | tuple):
        return not any(is_path(item) or is_frame(item) for item in data[:1])
    return is_column(data) and not is_frame(data)


def with_columns(data: Any, added: dict[str, NDArray[np.float64]]) -> Any:
    if is_a(data, "pandas", "DataFrame"):
        require_new(added, data.columns)
        return data.assign(**added)
    if is_a(data, "polars", "DataFrame"):
        require_new(added, data.columns)
        series = sys.modules["polars"].Series
        return data.with_columns(series(name, added[name], nan_to_null=True) for name in added)
    if is_a(data, "pyarrow", "Table", "RecordBatch"):
        require_new(added, data.column_names)
        for name, values in added.items():
            data = data.append_column(name, sys.modules["pyarrow"].array(values, from_pandas=True))
        return data
    if isinstance(data, Mapping):
        require_new(added, data)
        return {**data, **added}
    return added[ADDED] if ADDED in added else np.column_stack(list(added.values()))


def require_new(added: Mapping[str, object], names: Any) -> None:
    for name in added:
        if name in names:
            raise InputError(
                f'The data has a column "{name}" already. Apply the map to the original forecasts,'
                " or rename that column."
            )
