"""The extension, whose source is in python/extension."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, TypeAlias, TypedDict

from numpy.typing import NDArray

_Path: TypeAlias = str | PathLike[str]
_Options: TypeAlias = Mapping[str, Sequence[bytes]]
_Corners: TypeAlias = tuple[float, float, float, float]

version: str

class Array:
    """Arrow chunks of one type. A table is an array of structs."""

    @staticmethod
    def of_buffers(
        format: str,
        length: int,
        null_count: int,
        buffers: Sequence[NDArray[Any] | None],
        inner: Array | None = None,
    ) -> Array:
        """`inner` holds a list's items or a dictionary's values, and is also made of buffers."""
    @staticmethod
    def of_stream(stream: object, /) -> Array: ...
    @staticmethod
    def of_array(schema: object, array: object, /) -> Array: ...
    @staticmethod
    def of_columns(columns: Sequence[tuple[str, Array]], /) -> Array: ...
    def columns(self) -> list[tuple[str, Array]]: ...
    def stream(self) -> object: ...
    def __len__(self) -> int: ...

class Origin:
    @staticmethod
    def of_path(path: _Path, /) -> list[Origin]: ...
    @staticmethod
    def of_stream(stream: object, name: str, obstacles: Mapping[str, str], /) -> Origin: ...

# Its ends, whether it is in log-odds, and each label's value, place from 0 to 1, and text.
Axis: TypeAlias = tuple[float, float, bool, list[tuple[float, float, str]]]
# A rule's name, its bins, whether it is the primary, and its cells' two places, shade and support.
SweepRow: TypeAlias = tuple[str, int, bool, list[tuple[float, float, int, str]]]

class SweepMap(TypedDict):
    axis: Axis
    shade_width: float
    colours: list[str]
    panels: list[tuple[str, bool, list[SweepRow]]]  # A title, and whether it is one kind of rule.
    above: list[float]
    below: list[float]
    rules_left_out: int

class Results:
    def run_json(self) -> str: ...
    def table_names(self) -> list[str]: ...
    def table(self, name: str, /) -> dict[str, NDArray[Any] | list[str]]: ...
    def diagram(self) -> str: ...
    def axis_range(self, slice_row: int, /) -> Axis: ...
    def sweep_map(self, slice_row: int, /) -> SweepMap: ...
    def save(self, out: _Path, force: bool, /) -> None: ...
    def apply(
        self,
        forecasts: Sequence[Origin],
        questions: Sequence[Origin],
        options: _Options,
        method: str,
        /,
    ) -> tuple[dict[str, bytearray], list[str]]:
        """The new columns of float64, and the notices."""

def settings() -> list[tuple[str, object, str, str, str]]:
    """Each one's name, default, section, form and help."""

def analyze(
    forecasts: Sequence[Origin],
    questions: Sequence[Origin],
    options: _Options,
    plan_file: _Path | None,
    show: Callable[[str], object] | None,
    redraws: bool,
) -> Results: ...
def load(folder: _Path, /) -> Results: ...
def lay_out_counts(
    slices: Sequence[Sequence[tuple[_Corners, float, int]]], side: float, /
) -> tuple[list[tuple[int, float, float, str]], list[_Corners], float, bool, int]:
    """Takes each bin's box, its point's y and its count, in a square whose y runs down.

    Gives each label's slice, middle and text; the leaders; the font's size; whether the labels
    stand upright; and how many bins have none.
    """

def set_exiting(is_exiting: bool) -> None: ...
