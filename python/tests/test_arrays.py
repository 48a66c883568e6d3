"""NumPy arrays, lists and tensors."""

import datetime
import tracemalloc

import numpy as np
import pytest
from support import QUICK, assert_read_as, assert_same_tables, forecasts, write_csv

import calsweep

SLICED = {"by": "model", "period": "month"}


def arrays():
    columns = forecasts()
    return {
        "probability": np.array(columns["probability"], float),
        "outcome": np.array(columns["outcome"], float),
        "question": np.array(columns["question"]),
        "model": np.array([label or "" for label in columns["model"]]),
        "time": np.array(columns["time"], "M8[s]"),
    }


def unaligned(values):
    return np.frombuffer(b"\0" + values.tobytes(), values.dtype, offset=1)


LAYOUTS = {
    "plain": lambda values: values,
    "strided": lambda values: np.column_stack([values[::-1], values])[:, 1],
    "reversed": lambda values: values[::-1],
    "big-endian": lambda values: values.astype(values.dtype.newbyteorder(">")),
    "unaligned": unaligned,
    "one column wide": lambda values: values.reshape(-1, 1),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_commands_bytes(layout, tmp_path):
    data = {name: LAYOUTS[layout](values) for name, values in arrays().items()}
    assert_read_as(data, forecasts(), tmp_path, **SLICED)


def test_a_path_lists_and_records_give_the_commands_bytes(tmp_path):
    records = np.rec.fromarrays(list(arrays().values()), names=list(arrays()))
    halves = [{name: values[start::2] for name, values in arrays().items()} for start in (0, 1)]
    path = write_csv(tmp_path / "path.csv", forecasts())
    for at, data in enumerate([path, str(path), [path], forecasts(), records, halves]):
        (tmp_path / str(at)).mkdir()
        assert_read_as(data, forecasts(), tmp_path / str(at), **SLICED)


def test_arrays_by_keyword_give_the_commands_bytes(tmp_path):
    keywords = arrays()
    keywords["by"] = {"model": keywords.pop("model")}
    assert_read_as(None, forecasts(), tmp_path, keywords, **SLICED)


def test_masked_values_are_gaps(tmp_path):
    data = arrays()
    data["outcome"] = np.ma.array(data["outcome"] == 1, mask=np.isnan(data["outcome"]))
    hidden = np.nan_to_num(data["probability"], nan=0.5)
    data["probability"] = np.ma.array(hidden, mask=np.isnan(data["probability"]))
    assert_read_as(data, forecasts(), tmp_path)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("probability", dtype) for dtype in ["f2", "f4", np.longdouble, object, str]]
    + [("question", dtype) for dtype in ["u1", "i2", "u4", "u8", "f8", "S", object]]
    + [("time", dtype) for dtype in ["M8[D]", "M8[m]", "M8[ms]", "M8[ns]", object]],
)
def test_every_type_reads_as_its_text_does(name, dtype, tmp_path):
    data = arrays()
    data[name] = data[name].astype(dtype)
    columns = forecasts()
    if name == "time":  # Days and minutes lose the rest.
        columns["time"] = data["time"].astype("M8[s]").tolist()
    assert_read_as(data, columns, tmp_path, **SLICED)


def test_times_with_a_zone_are_taken_in_utc():
    zone = datetime.timezone(datetime.timedelta(hours=-5))
    late = datetime.datetime(2025, 1, 31, 22, tzinfo=zone)
    r = calsweep.analyze(probability=[0.5], outcome=[1], time=[late], period="month")
    assert list(r.slices["period"]) == ["all", "2025-02"]


def test_labels_beyond_64_bits_stay_apart():
    r = calsweep.analyze(probability=[0.5, 0.5], outcome=[0, 1], question=[2**70, 2**70 + 1])
    assert r.slices["clusters"][0] == 2


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, np.ndarray.tolist, list])
def test_a_matrix_is_a_column_whose_elements_can_be_named(form, tmp_path):
    data = arrays()
    data["proba"] = form(np.column_stack([1 - data["probability"], data.pop("probability")]))
    assert_read_as(data, forecasts(), tmp_path, {"probability": "proba[1]"})


def test_an_array_beside_a_table_hides_none_of_its_columns():
    data = arrays()
    blunt = 0.25 + data["probability"] / 2
    beside = calsweep.analyze(data, probability=blunt, baseline="probability", **QUICK)
    named = calsweep.analyze(data | {"p": blunt}, probability="p", baseline="probability", **QUICK)
    assert_same_tables(beside, named)
    assert beside.skill["difference"][0] != 0


def test_numbers_are_not_copied():
    p = np.full(1_000_000, 0.25)
    y = np.zeros(len(p), np.int64)
    tracemalloc.start()
    r = calsweep.analyze(probability=p, outcome=y, replicates=0)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert r.slices["rows"][0] == len(p)
    assert peak < p.nbytes / 10


class Exported:
    """Offers DLPack alone. One that claims to be on a GPU must be asked for a copy on the host."""

    def __init__(self, values, device=1):
        self.values, self.device = values, device

    def __dlpack_device__(self):
        return self.device, 0

    def __dlpack__(self, **request):
        if self.device != 1 and request.get("dl_device") != (1, 0):
            raise BufferError("It is on a GPU.")
        return self.values.__dlpack__(**request)


@pytest.mark.parametrize("device", [1, 2], ids=["host", "mock GPU"])
def test_tensors_come_through_dlpack(device, tmp_path):
    data = arrays()
    tensors = {name: Exported(data[name], device) for name in ("probability", "outcome")}
    if device == 1 or np.lib.NumpyVersion(np.__version__) >= "2.1.0":
        assert_read_as(data | tensors, forecasts(), tmp_path)
    else:
        with pytest.raises(calsweep.InputError, match="is on a GPU.*NumPy 2.1"):
            calsweep.analyze(data | tensors)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_torch_tensors_may_need_gradients_or_be_bfloat16(device, tmp_path):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("There is no GPU.")
    data = arrays()
    tensors = {
        "probability": torch.tensor(data["probability"], device=device, requires_grad=True).float(),
        "outcome": torch.tensor(data["outcome"], device=device).bfloat16(),
        "question": torch.tensor(data["question"], device=device),
    }
    assert_read_as(None, forecasts(), tmp_path, tensors)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"outcome": [0, 1]}, '"outcome" has 2 rows, but "probability" has 3'),
        ({"outcome": [0, "yes", 1]}, '"outcome" mixes types: int at index 0, str at index 1'),
        ({"outcome": np.ones(3, complex)}, "holds complex128"),
        ({"outcome": [object()] * 3}, "objects that cannot be read"),
        ({"probability": np.ones((3, 2, 2))}, r"shape \(3, 2, 2\)"),
        ({"probability": np.array(0.5)}, r"shape \(\)"),
        ({"probability": np.ones((3, 2))}, "is a matrix"),
        ({"probability": [[0.5], [0.5, 0.5], [0.5]]}, "different lengths"),
        ({"probability": [0.5, 1.5, 0.5]}, r"(?s)index 1.*invalid=\"skip\""),
        ({"probability": [-1.5, 2.5, -3]}, 'scale="logit"'),
        ({"probability": [0.5, 1.001, 0]}, r"derive='p: min\(probability, 1\)', probability='p'"),
        ({"probability": [], "outcome": []}, "no rows"),
        ({"data": np.ones(3)}, "Give arrays by keyword"),
        ({"data": "forecasts.csv"}, "cannot be matched with the rows of files"),
        ({"data": {"model": "a"}}, "one str, not a column"),
        ({"by": [np.ones(3), np.ones(3)]}, "several arrays as a dict"),
        ({"probability": None, "outcome": None}, "There are no forecasts"),
    ],
)
def test_bad_arrays_are_refused(keywords, message):
    with pytest.raises(calsweep.InputError, match=message):
        calsweep.analyze(**{"probability": [0.1, 0.5, 0.9], "outcome": [0, 1, 1]} | keywords)
