"""Files, frames and loose arrays, as the tables that the program reads."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from calsweep._columns import Unreadable, column_of, is_a, is_column, nulls
from calsweep._errors import InputError
from calsweep._native import Array, Origin


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def is_frame(data: object) -> bool:
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    if is_a(data, "pandas", "Series") or is_a(data, "polars", "Series"):
        return False
    if is_a(data, "pyarrow", "ChunkedArray"):
        return False
    return isinstance(data, Mapping) or hasattr(data, "__arrow_c_stream__")


def tables_in(data: object, name: str) -> list[Any]:
    """One path or frame, or several."""
    if is_path(data) or is_frame(data):
        return [data]
    is_several = isinstance(data, Iterable) and not hasattr(data, "shape")
    tables = list(data) if is_several and isinstance(data, Iterable) else [data]
    for table in tables:
        if not (is_path(table) or is_frame(table)):
            raise InputError(
                f"`{name}` holds {type(table).__name__}, which is no path, data frame, Arrow table"
                " or dict of columns. Give arrays by keyword, as in probability=p, outcome=y."
            )
    return tables


def folded(name: str) -> str:
    return name.strip().lower().replace(" ", "_").replace("-", "_")


def same_values(left: Any, right: Any) -> bool:
    is_comparable = type(left) is type(right) and hasattr(left, "equals")
    return left is right or (is_comparable and bool(left.equals(right)))


class Frame:
    """Columns of one length, from a table, from keywords or from both."""

    def __init__(self, name: str, table: Any = None) -> None:
        self.name = name
        self.columns: list[tuple[str, Array]] = []
        self.obstacles: dict[str, str] = {}
        self.given: dict[str, Any] = {}
        self.index: Any = None
        if is_a(table, "pandas", "DataFrame"):
            self.add_pandas(table)
        elif isinstance(table, np.ndarray):
            self.add_all((field, table[field]) for field in table.dtype.names or ())
        elif isinstance(table, Mapping) and not hasattr(table, "__arrow_c_stream__"):
            self.add_all(table.items())
        elif table is not None:
            self.columns = Array.of_stream(table.__arrow_c_stream__()).columns()

    def add_pandas(self, table: Any) -> None:
        self.add_all(table.items())
        for level, name in enumerate(table.index.names):
            if name is not None and name not in table.columns:
                self.add(str(name), table.index.get_level_values(level))

    def add_all(self, columns: Iterable[tuple[object, Any]]) -> None:
        for name, values in columns:
            self.add(str(name), values)

    def add(self, name: str, values: Any) -> None:
        if not is_column(values):
            raise InputError(f'{self.name}: "{name}" is one {type(values).__name__}, not a column.')
        try:
            column = column_of(values)
        except Unreadable as reason:
            column, self.obstacles[name] = nulls(self.length_for(name, values, reason)), str(reason)
        if self.columns and len(column) != len(self.columns[0][1]):
            first_name, first = self.columns[0]
            raise InputError(
                f'{self.name}: "{name}" has {len(column):,} rows, but "{first_name}" has'
                f" {len(first):,}. Give columns of one length."
            )
        if is_a(values, "pandas", "Series", "DataFrame"):
            self.check_index(name, values.index)
        self.columns.append((name, column))
        self.given[name] = values

    def length_for(self, name: str, values: Any, reason: Unreadable) -> int:
        try:
            return len(values)
        except TypeError:
            raise InputError(f'{self.name}: "{name}" {reason}') from None

    def check_index(self, name: str, index: Any) -> None:
        if self.index is None:
            self.index = index
        elif not index.equals(self.index):
            raise InputError(
                f'{self.name}: "{name}" has another pandas index than the columns before it, so'
                " its rows may be in another order. Align it with reindex(), or pass to_numpy()"
                " to match rows by position."
            )

    def add_apart(self, name: str, values: Any) -> str:
        """Under a name that hides no other column, which it returns."""
        while folded(name) in (folded(known) for known, _ in self.columns):
            if name in self.given and same_values(self.given[name], values):
                return name
            name += "_array"
        self.add(name, values)
        return name

    def origin(self) -> Origin:
        if not self.columns or len(self.columns[0][1]) == 0:
            raise InputError(f"{self.name} has no rows.")
        return Origin.of_stream(Array.of_columns(self.columns).stream(), self.name, self.obstacles)


def origins_of(tables: list[Any], name: str) -> list[Origin]:
    origins = []
    for at, table in enumerate(tables):
        own_name = name if len(tables) == 1 else f"{name} at index {at}"
        origins += Origin.of_path(table) if is_path(table) else [Frame(own_name, table).origin()]
    return origins
