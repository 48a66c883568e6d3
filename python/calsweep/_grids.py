"""xarray's arrays, as columns with a row for each cell of the forecasts."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from calsweep._columns import is_a
from calsweep._errors import InputError

LIST_DIMENSIONS = {"class", "classes", "category", "member", "members", "number", "ens"}
LIST_DIMENSIONS |= {"realization", "ensemble", "ensemble_member"}


def is_labelled(value: object) -> bool:
    return is_a(value, "xarray", "DataArray")


def without_xarray(data: object, keywords: dict[str, Any]) -> tuple[object, dict[str, Any]]:
    """A Dataset, or DataArrays given by keyword, become a dict of columns."""
    labelled = {key: value for key, value in keywords.items() if is_labelled(value)}
    if not is_a(data, "xarray", "Dataset") and not (data is None and labelled):
        return data, keywords
    xarray = sys.modules["xarray"]
    try:
        parts = [array.rename(key) for key, array in labelled.items()]
        whole = xarray.merge(
            parts if data is None else [data, *parts], join="exact", compat="no_conflicts"
        )
    except ValueError as error:
        raise InputError(f"The arrays' dimensions cannot be matched: {error}") from None
    keywords = {**keywords, **{key: key for key in labelled}}
    return columns_of(whole, keywords), keywords


def columns_of(whole: Any, keywords: Mapping[str, Any]) -> dict[str, Any]:
    arrays = {str(name): whole[name].variable for name in whole.variables}
    widest = max(arrays.values(), key=lambda array: array.size)
    forecasts = arrays.get(str(keywords.get("probability", "probability")))
    outcome = arrays.get(str(keywords.get("outcome", "outcome")))
    sizes = dict((widest if forecasts is None else forecasts).sizes)
    items = None
    if forecasts is None or "classes" in keywords:
        items = list_dimension(sizes, outcome)
    sizes.pop(items, None)

    def flattened(array: Any) -> Any:
        if items not in array.dims:
            return array.set_dims(sizes).values.reshape(-1)
        wide = {**sizes, items: array.sizes[items]}
        return array.set_dims(wide).values.reshape(-1, array.sizes[items])

    if outcome is not None and not set(outcome.dims) <= set(sizes):
        raise InputError(
            f"The outcomes have the dimensions {outcome.dims}, which cannot be matched with those"
            f" of the forecasts, {tuple(sizes)}. Rename them alike."
        )
    variable = sys.modules["xarray"].Variable
    for name, size in sizes.items():
        arrays.setdefault(str(name), variable(name, np.arange(size)))
    has_questions = "question" in arrays or "question_id" in arrays
    if outcome is not None and outcome.ndim < len(sizes) and not has_questions:
        arrays["question"] = variable(outcome.dims, np.arange(outcome.size).reshape(outcome.shape))
    return {
        name: flattened(array)
        for name, array in arrays.items()
        if name != items and set(array.dims) <= {*sizes, items}
    }


def list_dimension(sizes: Mapping[Any, int], outcome: Any) -> Any:
    """That of the classes or the members: it is named for them, or only the outcomes lack it."""
    named = [name for name in sizes if str(name).lower() in LIST_DIMENSIONS]
    spare = [name for name in sizes if outcome is not None and name not in outcome.dims]
    return named[0] if named else spare[0] if len(spare) == 1 else None
