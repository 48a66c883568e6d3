"""One column from any library, as an Arrow array. Contiguous native numbers are not copied."""

import datetime
import decimal
import sys
import uuid
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from calsweep._native import Array

Gaps: TypeAlias = NDArray[np.bool_] | None

NUMBER_FORMATS = {
    **dict(zip(["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"], "csilCSIL", strict=True)),
    **{"f2": "e", "f4": "f", "f8": "g"},
}
BOOLEANS = (bool, np.bool_)
INTEGERS = (int, np.integer)
NUMBERS = (*INTEGERS, *BOOLEANS, float, np.floating, decimal.Decimal)
DLPACK_CPU = 1


class Unreadable(Exception):
    """Its text reads on from 'column "x"', and is shown only if the column is used."""


def is_a(value: object, library: str, *kinds: str) -> bool:
    """Without importing the library, which cannot have made the value unless it is loaded."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, k) for k in kinds))


def is_column(value: object) -> bool:
    protocols = ("__array__", "__dlpack__", "__arrow_c_stream__", "__arrow_c_array__")
    if isinstance(value, str | bytes | np.generic):
        return False
    return isinstance(value, Sequence) or any(hasattr(value, name) for name in protocols)


def column_of(values: Any) -> Array:
    if isinstance(values, np.ndarray):
        return of_numpy(values)
    if is_a(values, "pandas", "Series", "Index"):
        return of_pandas(values)
    if is_a(values, "pandas", "DataFrame") or is_a(values, "polars", "DataFrame"):
        return of_numpy(values.to_numpy())
    if is_a(values, "torch", "Tensor"):
        numpy_lacks_type = values.dtype == sys.modules["torch"].bfloat16
        return of_numpy((values.float() if numpy_lacks_type else values).numpy(force=True))
    if hasattr(values, "__arrow_c_stream__"):
        return Array.of_stream(values.__arrow_c_stream__())
    if hasattr(values, "__arrow_c_array__"):
        return Array.of_array(*values.__arrow_c_array__())
    if hasattr(values, "__dlpack__"):
        return of_dlpack(values)
    if isinstance(values, Sequence):  # NumPy would make text of [1, "a"].
        return of_objects(np.fromiter(values, object, len(values)), None)
    if hasattr(values, "isna"):
        return of_pandas(sys.modules["pandas"].Series(values, copy=False))
    return of_numpy(np.asanyarray(values))


def nulls(length: int) -> Array:
    return Array.of_buffers("n", length, length, [])


def of_dlpack(values: Any) -> Array:
    if values.__dlpack_device__()[0] == DLPACK_CPU:
        return of_numpy(np.from_dlpack(values))
    if np.lib.NumpyVersion(np.__version__) < "2.1.0":
        raise Unreadable("is on a GPU. Copy it to the host, or install NumPy 2.1 or later.")
    return of_numpy(np.from_dlpack(values, device="cpu"))


def of_pandas(series: Any) -> Array:
    pandas, values, dtype = sys.modules["pandas"], series.array, series.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        codes, names = values.codes, dtype.categories
        is_plain = isinstance(names.dtype, np.dtype)
        labels = of_numpy(names.to_numpy(None if is_plain else object))
        return assembled(
            NUMBER_FORMATS[codes.dtype.str[1:]], len(codes), codes < 0, [codes], labels
        )
    if isinstance(values, pandas.arrays.ArrowExtensionArray):
        return column_of(values.__arrow_array__())
    if isinstance(dtype, pandas.DatetimeTZDtype):
        return of_numpy(values.tz_convert(None).to_numpy())  # In UTC.
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return of_numpy(series.to_numpy())
    gaps = np.asarray(series.isna())
    if hasattr(dtype, "numpy_dtype"):
        return of_numpy(values.to_numpy(dtype.numpy_dtype, na_value=0), gaps)
    return of_objects(series.to_numpy(object), gaps)


def of_numpy(values: NDArray[Any], gaps: Gaps = None) -> Array:
    if isinstance(values, np.ma.MaskedArray):
        gaps = np.ma.getmaskarray(values)
    values = np.asarray(values)
    if values.ndim not in (1, 2) or 0 in values.shape[1:]:
        raise Unreadable(f"has the shape {values.shape}. Give one value, or one row, a forecast.")
    if values.ndim == 2:
        rows, width = values.shape
        items = of_numpy(values.reshape(-1), None if gaps is None else gaps.reshape(-1))
        return items if width == 1 else assembled(f"+w:{width}", rows, None, [], items)
    kind = values.dtype.kind
    if kind in "OUST":
        return of_objects(values.astype(object, copy=False), gaps)
    if kind == "b":
        return assembled("b", len(values), gaps, [np.packbits(values, bitorder="little")])
    if kind in "Mm":
        return of_times(values, gaps)
    if kind not in "iuf":
        raise Unreadable(f"holds {values.dtype}. Cast it to real numbers, text or dates.")
    stored = f"{kind}{min(values.dtype.itemsize, 8)}"
    numbers = np.require(values, stored, ["C", "A"])
    return assembled(NUMBER_FORMATS[stored], len(values), gaps, [numbers])


def of_times(values: NDArray[Any], gaps: Gaps) -> Array:
    kind, (unit, _) = values.dtype.kind, np.datetime_data(values.dtype)
    gaps = np.isnat(values) if gaps is None else gaps | np.isnat(values)
    if unit not in ("s", "ms", "us", "ns"):
        unit = "ns" if unit in ("ps", "fs", "as") else "s"
    counts = np.require(values, f"{kind}8[{unit}]", ["C", "A"]).view(np.int64)
    return assembled(
        f"ts{unit[0]}:" if kind == "M" else f"tD{unit[0]}", len(values), gaps, [counts]
    )


def of_objects(values: NDArray[Any], gaps: Gaps) -> Array:
    """All that are not gaps must be of one kind."""
    kinds = set(map(type, values))
    if kinds == {float}:
        return of_numpy(values.astype(np.float64), gaps)
    if gaps is None and kinds <= {str, int, bool}:
        gaps = np.zeros(len(values), bool)
    elif gaps is None:
        gaps = np.fromiter(map(is_gap, values), bool, len(values))
    present = values[~gaps]
    if len(present) < len(values):
        kinds = set(map(type, present))

    def all_are(*wanted: type) -> bool:
        return all(issubclass(kind, wanted) for kind in kinds)

    def spread(found: NDArray[Any]) -> Array:
        whole = np.zeros((len(values), *found.shape[1:]), found.dtype)
        whole[~gaps] = found
        return of_numpy(whole, gaps if found.ndim == 1 else gaps.repeat(found[0].size))

    if not kinds:
        return nulls(len(values))
    if all_are(str) or all_are(bytes):
        return of_texts(present.tolist(), gaps)
    if all_are(*BOOLEANS):
        return spread(present.astype(bool))
    if all_are(*INTEGERS, *BOOLEANS) and max(present) < 2**63 and min(present) > -(2**63):
        return spread(present.astype(np.int64))
    if all_are(*INTEGERS, uuid.UUID) or all_are(*pandas_labels()):
        return of_texts(list(map(str, present)), gaps)
    if all_are(*NUMBERS):
        is_narrow = kinds in ({np.float32}, {np.float16})  # They stand for short decimals.
        return spread(present.astype(kinds.pop() if is_narrow else np.float64))
    if all_are(datetime.date, np.datetime64):
        return spread(np.array(list(map(in_utc, present)), "M8[us]"))
    if all_are(list, tuple, np.ndarray):
        return spread(matrix_of(present))
    raise Unreadable(mixture(values, gaps, kinds))


def is_gap(value: object) -> bool:
    if isinstance(value, float | np.floating | np.datetime64):
        return bool(value != value)
    return value is None or value is np.ma.masked or type(value).__name__ in ("NAType", "NaTType")


def pandas_labels() -> list[type]:
    """What pandas.cut and to_period give."""
    pandas = sys.modules.get("pandas")
    return [pandas.Interval, pandas.Period] if pandas else []


def in_utc(moment: Any) -> Any:
    is_zoned = getattr(moment, "tzinfo", None) is not None
    return moment.astimezone(datetime.timezone.utc).replace(tzinfo=None) if is_zoned else moment


def matrix_of(rows: NDArray[Any]) -> NDArray[Any]:
    try:
        return np.array(rows.tolist())
    except ValueError:
        raise Unreadable("holds lists of different lengths. Pad the shorter ones.") from None


def mixture(values: NDArray[Any], gaps: NDArray[np.bool_], kinds: set[type]) -> str:
    first_of_kind: dict[str, int] = {}
    for index in np.flatnonzero(~gaps):
        first_of_kind.setdefault(type(values[index]).__name__, int(index))
        if len(first_of_kind) == len(kinds):
            break
    found = ", ".join(f"{kind} at index {index}" for kind, index in first_of_kind.items())
    fault = "mixes types" if len(kinds) > 1 else "holds objects that cannot be read"
    return f"{fault}: {found}. Convert it to numbers, text or dates, as with astype(str)."


def of_texts(texts: list[Any], gaps: NDArray[np.bool_]) -> Array:
    """`texts` are those of the rows that are not gaps."""
    if texts and isinstance(texts[0], bytes):
        joined = b"".join(texts)
    elif (whole := "".join(texts)).isascii():
        joined = whole.encode()
    else:
        texts = [text.encode(errors="backslashreplace") for text in texts]
        joined = b"".join(texts)
    ends = np.zeros(len(gaps) + 1, np.int64)
    ends[1:][~gaps] = np.fromiter(map(len, texts), np.int64, len(texts))
    return assembled("U", len(gaps), gaps, [ends.cumsum(out=ends), np.frombuffer(joined, np.uint8)])


def assembled(
    format: str, length: int, gaps: Gaps, buffers: list[NDArray[Any]], inner: Array | None = None
) -> Array:
    null_count = 0 if gaps is None else int(np.count_nonzero(gaps))
    validity = None if gaps is None or null_count == 0 else np.packbits(~gaps, bitorder="little")
    contiguous = map(np.ascontiguousarray, buffers)
    return Array.of_buffers(format, length, null_count, [validity, *contiguous], inner)
