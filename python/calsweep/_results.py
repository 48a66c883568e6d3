"""What an analysis returns."""

from __future__ import annotations

import base64
import functools
import html
import json
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal

from calsweep import _native
from calsweep._apply import apply_maps
from calsweep._calls import native_call
from calsweep._errors import InputError, warn_caller
from calsweep._files import Files, read_files, write_files
from calsweep._table import Table, printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.typing import ColorType
    from typing_extensions import Unpack

    from calsweep._keywords import InputKeywords

PRIMARY_COLUMNS = "interval count clusters mean_probability event_rate rate_low rate_high support"


class TableOfResults:
    """An attribute that is the table of the same name."""

    def __init__(self, rows: str, needs: str = "") -> None:
        self.__doc__ = f"The table of {rows}." + (f" It needs {needs}." if needs else "")
        self.needs = needs

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, results: Results | None, owner: type) -> Table:
        if results is None:
            return self  # type: ignore[return-value]
        if self.name not in results._held.table_names():
            advice = f"Analyze again, with {self.needs}." if self.needs else "Analyze again."
            raise AttributeError(f"These results have no table {self.name}. {advice}")
        table = results.__dict__[self.name] = Table(results._held.table(self.name))
        return table


class Results:
    """The verdict and tables of `analyze` or `load`.

    A notebook shows the verdict and the diagram, and `print` gives the command's text. Every table
    opens with `population`, `group` and `period`, which name a slice; the whole archive is first.
    """

    slices = TableOfResults("each slice's counts, scores and verdict")
    bins = TableOfResults("each bin of each rule, the primary rule first")
    rules = TableOfResults("each binning rule's calibration errors")
    histogram = TableOfResults("counts in each hundredth of probability")
    findings = TableOfResults("findings, each with its evidence and next step")
    comparisons = TableOfResults("paired differences between two sides", "`compare`")
    leaderboard = TableOfResults("sides, by Brier score", "`compare`")
    skill = TableOfResults("scores against the baseline's", "`baseline`")
    edge = TableOfResults("observed against claimed edge, by its size", "`baseline`")
    timeline = TableOfResults("the mean gap and overconfidence over time", "a column of times")
    subgroups = TableOfResults("subgroups, the worst first", "`search`")
    recalibration = TableOfResults("held-out tests of the maps", "recalibrate=True")
    recalibration_maps = TableOfResults("the maps that were judged", "recalibrate=True")
    recalibration_final = TableOfResults("the maps that `apply` uses", "recalibrate=True")
    replicates = TableOfResults("the primary rule's replicates", "keep_replicates=True")
    rule_replicates = TableOfResults("each rule's ECE in each replicate", "keep_replicates=True")

    def __init__(self, held: _native.Results, files: Callable[[], Files] | None = None) -> None:
        self._held = held
        self._files = files  # Of results that were loaded.

    @functools.cached_property
    def run(self) -> dict[str, Any]:
        """What run.json holds: the plan, the inputs, the device, the notices and the times."""
        run: dict[str, Any] = json.loads(self._held.run_json())
        return run

    @property
    def tables(self) -> Mapping[str, Table]:
        """Every table that these results have, by name."""
        return MappingProxyType({name: self._table(name) for name in self._held.table_names()})

    @property
    def verdict(self) -> str | None:
        """Of the whole archive: "miscalibrated", "unfinished", "no gap shown" or "too few
        clusters". Results of release 0.1.0 have None."""
        return str(self.slices["verdict"][0]) if "verdict" in self.slices.columns else None

    def plot(
        self,
        ax: Axes | None = None,
        *,
        kind: Literal["rate", "gap"] = "rate",
        population: str = "all",
        group: str = "all",
        period: str = "all",
        counts: bool = True,
        color: ColorType | None = None,
        label: str | None = None,
    ) -> Axes:
        """Draws a slice's reliability diagram under the primary rule, and returns the axes.

        Each bin has its count and interval, a sparse bin is hollow, and an empty range is hatched.
        Without `ax` it makes a figure. Several slices can share one `ax`. The kind "gap" draws each
        rate less its mean forecast. Under `logit` or `decades`, probabilities are in log-odds.
        """
        from calsweep._plot import draw_slice

        name = {"population": population, "group": group, "period": period}
        return draw_slice(self, name, ax, kind, counts, color, label)

    def plot_groups(self, groups: Sequence[str] | None = None, ax: Axes | None = None) -> Axes:
        """Draws up to six groups, such as "model=a", on one reliability diagram, with the counts
        of their bins under it. Without `ax` it makes a figure, with a caption.
        """
        from calsweep._plot_groups import draw_groups

        return draw_groups(self, groups, ax)

    def plot_sweep(
        self,
        ax: Axes | None = None,
        *,
        population: str = "all",
        group: str = "all",
        period: str = "all",
    ) -> Axes:
        """Draws the gap of every bin of every rule of a slice, as sweep.svg does, and returns the
        axes. All rules read the same forecasts, so their agreement is no new evidence.
        """
        from calsweep._plot_sweep import draw_sweep

        return draw_sweep(self, {"population": population, "group": group, "period": period}, ax)

    def save(self, out: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes the folder that `calsweep analyze --out` does, whole or not at all.

        `force` replaces an earlier result, and never a folder that holds anything else. Results
        that were loaded or unpickled are copied, and only to a new folder.
        """
        if self._files is not None:
            return write_files(self._files(), Path(out))
        with native_call(touches_files=True):
            self._held.save(out, force)

    def apply(
        self,
        data: object = None,
        *,
        method: Literal["spline", "logistic", "isotonic", "blend", "temperature"] | None = None,
        **keywords: Unpack[InputKeywords],
    ) -> Any:
        """Recalibrates new forecasts, as `calsweep apply` does. It needs recalibrate=True.

        A pandas or polars frame, a pyarrow table or a dict comes back with the new column
        `recalibrated`. Anything else, such as an array of probabilities or a path, gives that
        column as a NumPy array. Several forecasters or classes give a column each.

        The forecasts need no outcomes. A group whose map did not pass its held-out test is left as
        it is, with a warning. Keywords replace the analysis's own. The default method is the
        temperature for classes, and else the spline. A blend also needs the baseline.
        """
        applied, notices = apply_maps(self._held, data, method, keywords)
        warn_caller(notices)
        return applied

    def __str__(self) -> str:
        if "summary" in self.run:
            return "\n".join(self.run["summary"])
        first = self.bins[: self.rules["bins"][0]]
        return f"{self._headline()}\n{Table({c: first[c] for c in PRIMARY_COLUMNS.split()})!r}"

    def __repr__(self) -> str:
        return f"<calsweep.Results: {self._headline()}>"

    def _repr_html_(self) -> str:
        verdict = self.run.get("verdict", {})
        doubts = [f"But: {doubt}" for doubt in verdict.get("doubts", [])]
        answers = [f"{key.title()}: {text}" for key, text in verdict.get("answers", {}).items()]
        lines = filter(None, [*doubts, verdict.get("figures"), *answers, verdict.get("slices")])
        svg = base64.b64encode(self._held.diagram().encode()).decode()
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="max-width: 45em">'
            f"<p><b>{html.escape(self._headline())}</b></p>"
            + "".join(f"<p>{html.escape(line)}</p>" for line in lines)
            + "<ul>"
            + "".join(f"<li>{html.escape(line)}</li>" for line in verdict.get("worst", []))
            + f'</ul><img alt="Reliability diagram" src="data:image/svg+xml;base64,{svg}"></div>'
        )

    def __reduce__(self) -> tuple[Callable[[Files], Results], tuple[Files]]:
        if self._files is not None:
            return unpickled, (self._files(),)
        with tempfile.TemporaryDirectory() as scratch:
            self.save(Path(scratch, "results"))
            return unpickled, (read_files(Path(scratch, "results")),)

    def _table(self, name: str) -> Table:
        is_known = isinstance(vars(Results).get(name), TableOfResults)
        return getattr(self, name) if is_known else Table(self._held.table(name))

    def _headline(self) -> str:
        if "verdict" in self.run:
            return printable(self.run["verdict"]["headline"])
        return f"Results of calsweep {self.run['version']}. Analyze again for a verdict in words."


def load(folder: str | os.PathLike[str]) -> Results:
    """Opens a folder that `save` or the command of any release wrote."""
    with native_call(touches_files=True):
        held = _native.load(folder)
    path, run_json = Path(folder).resolve(), held.run_json()

    def files() -> Files:
        found = read_files(path)
        if found.get("run.json", b"").decode(errors="backslashreplace") != run_json:
            raise InputError(f"{path} has changed since it was loaded. Load it again.")
        return found

    return Results(held, files)


def unpickled(files: Files) -> Results:
    with tempfile.TemporaryDirectory() as scratch:
        write_files(files, Path(scratch, "results"))
        return Results(load(Path(scratch, "results"))._held, lambda: files)
