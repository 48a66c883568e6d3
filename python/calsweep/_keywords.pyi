"""The keywords' types. python/tests/test_keywords.py holds them to src/plan/settings.cpp."""

from collections.abc import Mapping, Sequence
from datetime import date
from os import PathLike
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

class _HasArray(Protocol):
    def __array__(self) -> Any: ...

class _HasDLPack(Protocol):
    def __dlpack__(self) -> Any: ...

class _HasArrowStream(Protocol):
    def __arrow_c_stream__(self) -> Any: ...

_Values: TypeAlias = _HasArray | _HasDLPack | _HasArrowStream | Sequence[Any]
_Column: TypeAlias = str | _Values
_Columns: TypeAlias = _Column | Mapping[str, _Values]
_Texts: TypeAlias = str | Sequence[str]
_Definitions: TypeAlias = _Texts | Mapping[str, str]
_Path: TypeAlias = str | PathLike[str]
_Table: TypeAlias = _Path | _HasArrowStream | _HasArray | Mapping[str, _Values]

class InputKeywords(TypedDict, total=False):
    probability: _Column | None
    outcome: _Column | None
    time: _Column | None
    deadline: _Column | None
    as_of: str | date | None
    late: Literal["drop", "keep"] | None
    table: str | None
    percent: bool | None
    scale: str | int | None
    baseline_scale: str | int | None
    decimals: int | None
    outcomes: str | Sequence[str | int] | None
    invalid: Literal["refuse", "skip"] | None
    time_unit: str | None
    date_order: Literal["dmy", "mdy", "ymd"] | None
    decimal_mark: Literal["point", "comma"] | None
    missing_label: str | None
    unwritten: Literal["refuse", "fill"] | None
    encoding: str | None
    delimiter: str | None
    header_line: int | None
    ragged: Literal["refuse", "pad", "skip"] | None
    quote: str | None

    question: _Columns | None
    baseline: _Column | None
    questions: _Table | Sequence[_Table] | None
    unmatched: Literal["refuse", "open"] | None
    forecasters: _Columns | None
    classes: Literal["top", "each"] | None
    class_names: _Texts | None
    count: _Column | None
    events: _Column | None
    derive: _Definitions | None

class Keywords(InputKeywords, total=False):
    out: _Path | None
    force: bool | None
    no_report: bool | None
    diagrams: Literal["primary", "all"] | None
    verbose: bool | None
    keep_replicates: bool | None
    fail_if: str | None

    bins: str | None
    sweep: _Texts | None
    min_support: int | None

    cluster: _Column | None
    replicates: int | None
    seed: int | None
    confidence: float | None
    shocks: str | None

    by: _Columns | None
    period: str | None
    population: _Definitions | None
    compare: _Column | None
    pair_by: _Columns | None
    first: bool | None

    weight: _Column | None
    search: _Columns | None
    detect: float | None
    tolerance: float | None
    monitor: bool | None
    recalibrate: bool | None

    device: str | None
    threads: int | None
    memory: str | int | None
    checkpoint: _Path | None
    checkpoint_seconds: float | None
