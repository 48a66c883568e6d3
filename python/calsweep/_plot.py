"""A slice's reliability diagram on matplotlib's axes."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.typing import ColorType

from calsweep import _native
from calsweep._errors import InputError
from calsweep._table import Table, printable

if TYPE_CHECKING:
    from calsweep._results import Results

MARGIN = 0.025  # Of the axes' range, so that marks at its ends are whole.
POINTS_IN_UNIT = 0.7  # The layout of counts works in the pixels of diagram.svg.
FONT_POINTS_IN_UNIT = 0.63  # matplotlib's digits are wider than those of diagram.svg.
KEY_TO_MARKS = "calsweep-key"
NAMES_LISTED = 12


def draw_slice(
    results: Results,
    name: dict[str, str],
    ax: Axes | None,
    counts: bool,
    color: ColorType | None,
    label: str | None,
) -> Axes:
    row = slice_row(results.slices, name)
    bins = results.bins[in_slice(results.bins, name) & (results.bins["primary"] == 1)]
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(5.5, 5.5), layout="constrained")
    diagonal = next((line for line in ax.lines if isinstance(line, Diagonal)), None) or Diagonal(ax)
    diagonal.bring_into_view(*results._held.axis_range(row))
    marks = Marks(ax, bins)
    marks.draw_points(color, slice_label(results.slices, row, name) if label is None else label)
    marks.draw_intervals(results.run["plan"]["confidence"])
    marks.draw_empty_ranges()
    if counts:
        diagonal.counted.append(marks)
    diagonal.redraw_counts()
    entries = sorted(zip(*ax.get_legend_handles_labels(), strict=True), key=is_key_to_marks)
    style = {"fontsize": "small", "framealpha": 0.7, "edgecolor": "none"}
    ax.legend(*zip(*entries, strict=True), loc=emptier_corner(ax), **style)
    return ax


def emptier_corner(ax: Axes) -> Literal["upper left", "lower right"]:
    """matplotlib's own choice would sooner cover points than hatching."""
    low, high = ax.get_xlim()
    x, y = (np.vstack([line.get_xydata() for line in ax.lines]).T - low) / (high - low)
    above, below = np.sum((x < 0.7) & (y > 0.75)), np.sum((x > 0.3) & (y < 0.25))
    return "lower right" if above > below else "upper left"


def is_key_to_marks(entry: tuple[Artist, str]) -> bool:
    return entry[0].get_gid() == KEY_TO_MARKS


def in_slice(table: Table, name: dict[str, str]) -> np.typing.NDArray[np.bool_]:
    found: np.typing.NDArray[np.bool_] = np.all([table[key] == name[key] for key in name], axis=0)
    return found


def slice_row(slices: Table, name: dict[str, str]) -> int:
    for key, wanted in name.items():
        known = list(dict.fromkeys(slices[key]))
        if wanted not in known:
            more = ", and more in `slices`" if len(known) > NAMES_LISTED else ""
            listed = ", ".join(map(repr, known[:NAMES_LISTED]))
            raise InputError(f"There is no {key} {wanted!r}. There are: {listed}{more}.")
    rows = np.flatnonzero(in_slice(slices, name))
    if len(rows) == 0:
        raise InputError(f"No forecast is in the slice {name}. `slices` lists those that have any.")
    return int(rows[0])


def slice_label(slices: Table, row: int, name: dict[str, str]) -> str:
    """Users' text is never read as mathtext, nor hidden for a leading underscore."""
    text = ", ".join(part for part in name.values() if part != "all") or "all forecasts"
    text += f": {slices['resolved'][row]:,}"
    if name["population"] != "all":
        full = slice_row(slices, {**name, "population": "all"})
        text += f" of {slices['resolved'][full]:,}"
    text += " resolved"
    if "verdict" in slices.columns:
        text += f", {slices['verdict'][row]}"
    return (" " if text.startswith("_") else "") + printable(text).replace("$", r"\$")


def side_in_points(ax: Axes) -> float:
    return 72 * ax.get_window_extent().width / ax.figure.dpi


class Diagonal(Line2D):
    """Perfect calibration. It is drawn once, and so keeps what the slices on its axes share."""

    def __init__(self, ax: Axes) -> None:
        super().__init__([0, 1], [0, 1], linestyle="--", color="0.45", linewidth=0.8, zorder=1.5)
        self.ax = ax
        self.view = (1.0, 0.0)
        self.counted: list[Marks] = []
        self.counts: list[Artist] = []
        ax.add_line(self)
        ax.set(xlabel="Forecast probability", ylabel="Observed event rate", aspect="equal")

    def bring_into_view(self, low: float, high: float) -> None:
        margin = MARGIN * (high - low)
        self.view = min(self.view[0], low - margin), max(self.view[1], high + margin)
        self.ax.set(xlim=self.view, ylim=self.view)

    def redraw_counts(self) -> None:
        """Those of all slices at once, so that none covers another."""
        while self.counts:
            self.counts.pop().remove()
        low, high = self.view
        side = side_in_points(self.ax) / POINTS_IN_UNIT
        scale = side / (high - low)
        slices = [marks.boxes(low, high, scale) for marks in self.counted]
        labels, leaders, font_size, upright, unlabelled = _native.lay_out_counts(slices, side)

        def placed(x: float, y: float) -> tuple[float, float]:
            return low + x / scale, high - y / scale

        for owner, x, y, count in labels:
            text = self.ax.text(*placed(x, y), count, ha="center", va="center", clip_on=True)
            text.set(fontsize=font_size * FONT_POINTS_IN_UNIT, rotation=90 * upright)
            text.set_color(self.counted[owner].color)
            self.counts.append(text)
        lines = [[placed(*line[:2]), placed(*line[2:])] for line in leaders]
        pale = LineCollection(lines, colors="0.5", linewidths=0.4)
        self.counts.append(self.ax.add_collection(pale, autolim=False))
        if unlabelled:
            note = f"no room for the counts of {unlabelled:,} bins"
            blank = Line2D([], [], linestyle="none", label=note, gid=KEY_TO_MARKS)
            self.counts.append(self.ax.add_line(blank))


class Marks:
    """One slice's bins."""

    def __init__(self, ax: Axes, bins: Table) -> None:
        self.ax, self.bins = ax, bins
        self.points: Table = bins[~np.isnan(bins["event_rate"])]
        pitch = side_in_points(ax) / len(bins)
        self.size = float(np.clip(0.7 * pitch, 2, 6))
        self.band_width = float(np.clip(0.55 * pitch, 0.7, 8))
        self.color: ColorType = "black"

    def explain(self, artist: Artist, words: str) -> None:
        """The legend explains each kind of mark once."""
        if words not in self.ax.get_legend_handles_labels()[1]:
            artist.set(label=words, gid=KEY_TO_MARKS)

    def draw_points(self, color: ColorType | None, label: str) -> None:
        x, y = self.points["mean_probability"], self.points["event_rate"]
        is_ok = self.points["support"] == "ok"
        (solid,) = self.ax.plot(x[is_ok], y[is_ok], "o", ms=self.size, color=color, label=label)
        self.color = solid.get_color()
        if not is_ok.all():
            (hollow,) = self.ax.plot(x[~is_ok], y[~is_ok], "o", ms=self.size, color=self.color)
            hollow.set_markerfacecolor(self.ax.get_facecolor())
            self.explain(hollow, "sparse bin")

    def draw_intervals(self, confidence: float) -> None:
        x = self.points["mean_probability"]
        if np.isnan(self.points["rate_low"]).all():
            return
        kinds = [
            ("rate", f"{100 * confidence:.6g}% interval", min(1.2, self.band_width / 2), 1.0, 1.8),
            ("band", "band for all bins", self.band_width, 0.22, 1.0),
        ]
        for kind, key, width, alpha, zorder in kinds:
            lines = self.ax.vlines(x, self.points[f"{kind}_low"], self.points[f"{kind}_high"])
            lines.set(color=to_rgba(self.color, alpha), linewidth=width, zorder=zorder)
            self.explain(lines, key)

    def draw_empty_ranges(self) -> None:
        low, high = self.ax.get_xlim()
        edges = zip(self.bins["count"] == 0, self.bins["lower"], self.bins["upper"], strict=True)
        for is_empty, run in itertools.groupby(edges, lambda bin: bin[0]):
            _, lowers, uppers = zip(*run, strict=True)
            if is_empty and uppers[-1] > low and lowers[0] < high:
                span = self.ax.axvspan(lowers[0], uppers[-1], fill=False, hatch="///", linewidth=0)
                span.set(edgecolor=to_rgba(self.color, 0.25), zorder=0.5)
                self.explain(span, "empty")

    def boxes(self, low: float, high: float, scale: float) -> list[tuple[Any, float, int]]:
        """What no count may cover, as `_native.lay_out_counts` takes it."""
        x = scale * (self.points["mean_probability"] - low)
        y, top, bottom = (
            scale * (high - self.points[column])
            for column in ("event_rate", "band_high", "band_low")
        )
        reach = max(self.size, self.band_width) / 2 / POINTS_IN_UNIT
        boxes = np.column_stack(
            [x - reach, np.fmin(top, y - reach), x + reach, np.fmax(bottom, y + reach)]
        )
        return list(zip(boxes.tolist(), y.tolist(), self.points["count"].tolist(), strict=True))
