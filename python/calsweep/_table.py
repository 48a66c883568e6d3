"""A result table."""

from __future__ import annotations

import html
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from calsweep._columns import of_numpy, of_texts
from calsweep._native import Array

if TYPE_CHECKING:
    import pandas
    import polars

ROWS_SHOWN = 20
TEXT_WIDTH = 100
CELL_WIDTH = 40


class Table:
    """Named columns, with the names and values of the command's CSV file.

    `table["count"]` is a read-only NumPy array, and `table[table["primary"] == 1]` is a table of
    some rows. `polars.DataFrame(table)` and `pyarrow.table(table)` work. A value that does not
    exist is NaN in NumPy and pandas, and null in polars and Arrow.
    """

    def __init__(self, columns: Mapping[str, NDArray[Any] | list[str]]) -> None:
        self._columns = {
            name: np.array(values, object) if isinstance(values, list) else values.view()
            for name, values in columns.items()
        }
        for values in self._columns.values():
            values.flags.writeable = False

    @property
    def columns(self) -> list[str]:
        """The columns' names."""
        return list(self._columns)

    def __len__(self) -> int:
        return len(next(iter(self._columns.values())))

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return Table({name: np.atleast_1d(all[key]) for name, all in self._columns.items()})
        if key not in self._columns:
            raise KeyError(f"There is no column {key!r}. There are: {', '.join(self._columns)}.")
        return self._columns[key]

    def to_pandas(self) -> pandas.DataFrame:
        """A copy as a pandas frame."""
        import pandas

        return pandas.DataFrame(self._columns, copy=True)

    def to_polars(self) -> polars.DataFrame:
        """As a polars frame."""
        import polars

        return polars.DataFrame(self)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        columns = [(name, exported(values)) for name, values in self._columns.items()]
        return Array.of_columns(columns).stream()

    def __repr__(self) -> str:
        cells = {name: [name, *shown(values)] for name, values in self._columns.items()}
        lines = [""] * (1 + min(len(self), ROWS_SHOWN))
        while cells:
            name = next(iter(cells))
            width = max(map(len, cells[name]))
            if len(lines[0]) + width > TEXT_WIDTH:
                break
            padded = (f"{cell:>{width}}  " for cell in cells.pop(name))
            lines = [line + cell for line, cell in zip(lines, padded, strict=True)]
        more = f" Also: {', '.join(cells)}." if cells else ""
        return "\n".join([*map(str.rstrip, lines), self._size() + more])

    def _repr_html_(self) -> str:
        def row(tag: str, cells: Any) -> str:
            return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

        rows = zip(*map(shown, self._columns.values()), strict=True)
        return (
            '<div class="tex2jax_ignore mathjax_ignore"><table class="dataframe">'
            f"<thead>{row('th', self._columns)}</thead>"
            f"<tbody>{''.join(row('td', cells) for cells in rows)}</tbody>"
            f"</table><p>{self._size()}</p></div>"
        )

    def _size(self) -> str:
        first = f", of which these are the first {ROWS_SHOWN}" if len(self) > ROWS_SHOWN else ""
        return f"Rows: {len(self):,}{first}."


def exported(values: NDArray[Any]) -> Array:
    if values.dtype == object:
        return of_texts(values.tolist(), np.zeros(len(values), bool))
    return of_numpy(values, np.isnan(values))


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def shown(values: NDArray[Any]) -> list[str]:
    first = values[:ROWS_SHOWN].tolist()
    if values.dtype == object:
        return [printable(t if len(t) <= CELL_WIDTH else t[:CELL_WIDTH] + "...") for t in first]
    return ["" if v != v else f"{v:.4g}" if isinstance(v, float) else str(v) for v in first]
