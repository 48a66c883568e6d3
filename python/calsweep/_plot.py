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
from matplotlib.transforms import Transform
from matplotlib.typing import ColorType

from calsweep import _native
from calsweep._errors import InputError
from calsweep._table import Table, printable

if TYPE_CHECKING:
    from calsweep._results import Results

Array = np.typing.NDArray[np.float64]

MARGIN = 0.025  # Of the axes' range, so that marks at its ends are whole.
POINTS_IN_UNIT = 0.7  # The layout of counts works in the pixels of diagram.svg.
FONT_POINTS_IN_UNIT = 0.63  # matplotlib's digits are wider than those of diagram.svg.
KEY_TO_MARKS = "calsweep-key"
NAMES_LISTED = 12
HEIGHTS = {"rate": "Observed event rate", "gap": "Gap: event rate less forecast"}


def draw_slice(
    results: Results,
    name: dict[str, str],
    ax: Axes | None,
    kind: str,
    counts: bool,
    color: ColorType | None,
    label: str | None,
) -> Axes:
    if kind not in HEIGHTS:
        raise InputError(f"`kind` is {kind!r}. It can be 'rate' or 'gap'.")
    row = slice_row(results.slices, name)
    bins = results.bins[in_slice(results.bins, name) & (results.bins["primary"] == 1)]
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(5.5, 5.5), layout="constrained")
    axis = results._held.axis_range(row)
    drawn = (line for line in ax.lines if isinstance(line, Diagonal))
    diagonal = next(drawn, None) or Diagonal(ax, kind, in_log_odds=axis[2])
    if (diagonal.kind, diagonal.in_log_odds) != (kind, axis[2]):
        raise InputError("These axes hold a diagram of another kind or scale. Pass other axes.")
    diagonal.bring_into_view(axis, bins)
    marks = Marks(diagonal, bins)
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
    x, y = places_in(ax).transform(np.vstack([line.get_xydata() for line in ax.lines])).T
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


def places_in(ax: Axes) -> Transform:
    """From the data to shares of the axes' width and height."""
    return ax.transScale + ax.transLimits


def side_in_points(ax: Axes) -> float:
    return 72 * ax.get_window_extent().width / ax.figure.dpi


class Diagonal(Line2D):
    """Perfect calibration. It is drawn once, and so keeps what the slices on its axes share."""

    def __init__(self, ax: Axes, kind: str, in_log_odds: bool) -> None:
        super().__init__([], [], linestyle="--", color="0.45", linewidth=0.8, zorder=1.5)
        self.ax, self.kind, self.in_log_odds = ax, kind, in_log_odds
        self.low, self.high, self.widest_gap = 1.0, 0.0, 1e-9
        self.counted: list[Marks] = []
        self.counts: list[Artist] = []
        ax.add_line(self)
        ax.set(xlabel="Forecast probability", ylabel=HEIGHTS[kind], box_aspect=1)
        if in_log_odds:
            ax.set(xscale="logit", yscale="logit" if kind == "rate" else "linear")

    def beyond_ends(self, share: float) -> Array:
        """The axis's ends, each moved out by that share of its length."""
        scale = self.ax.xaxis.get_transform()
        low, high = scale.transform(np.array([self.low, self.high]))
        margin = share * (high - low)
        return np.asarray(scale.inverted().transform(np.array([low - margin, high + margin])))

    def bring_into_view(self, axis: _native.Axis, bins: Table) -> None:
        low, high, _, marks = axis
        if self.in_log_odds and low <= self.low and high >= self.high:
            values, _, labels = zip(*marks, strict=True)
            for own in (self.ax.xaxis, self.ax.yaxis)[: 2 if self.kind == "rate" else 1]:
                own.set_ticks(values, labels)
                own.set_ticks([], minor=True)
            self.ax.tick_params("y", labelrotation=90 if self.kind == "rate" else 0)
            for text in self.ax.get_yticklabels():
                text.set_verticalalignment("center")
        self.low, self.high = min(self.low, low), max(self.high, high)
        view = self.beyond_ends(MARGIN)
        if self.kind == "rate":
            self.ax.set(xlim=view, ylim=view)
        else:
            rates = np.array([bins[name] for name in ("event_rate", "rate_low", "rate_high")])
            gaps = np.abs(rates - bins["mean_probability"])
            gaps[1:, bins["support"] != "ok"] = 0  # A sparse bin's interval may leave the axes.
            self.widest_gap = np.nanmax(gaps, initial=self.widest_gap)
            self.ax.set(xlim=view, ylim=(-1.15 * self.widest_gap, 1.15 * self.widest_gap))
        self.set_data(view, view if self.kind == "rate" else [0, 0])

    def shown(self, chances: Array) -> Array:
        """In log-odds, 0, 1 and all else beyond the axes' ends are drawn at the edge."""
        return np.clip(chances, *self.beyond_ends(MARGIN / 2)) if self.in_log_odds else chances

    def redraw_counts(self) -> None:
        """Those of all slices at once, so that none covers another."""
        while self.counts:
            self.counts.pop().remove()
        side = side_in_points(self.ax) / POINTS_IN_UNIT
        slices = [marks.boxes(side) for marks in self.counted]
        labels, leaders, font_size, upright, unlabelled = _native.lay_out_counts(slices, side)

        def placed(x: float, y: float) -> tuple[float, float]:
            return tuple(places_in(self.ax).inverted().transform((x / side, 1 - y / side)))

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

    def __init__(self, diagonal: Diagonal, bins: Table) -> None:
        self.diagonal, self.ax, self.bins = diagonal, diagonal.ax, bins
        self.points: Table = bins[~np.isnan(bins["event_rate"])]
        self.x = diagonal.shown(self.points["mean_probability"])
        pitch = side_in_points(self.ax) / len(bins)
        self.size = float(np.clip(0.7 * pitch, 2, 6))
        self.band_width = float(np.clip(0.55 * pitch, 0.7, 8))
        self.color: ColorType = "black"

    def heights(self, column: str) -> Array:
        if self.diagonal.kind == "gap":
            return np.asarray(self.points[column] - self.points["mean_probability"])
        return self.diagonal.shown(self.points[column])

    def explain(self, artist: Artist, words: str) -> None:
        """The legend explains each kind of mark once."""
        if words not in self.ax.get_legend_handles_labels()[1]:
            artist.set(label=words, gid=KEY_TO_MARKS)

    def draw_points(self, color: ColorType | None, label: str) -> None:
        x, y = self.x, self.heights("event_rate")
        is_ok = self.points["support"] == "ok"
        (solid,) = self.ax.plot(x[is_ok], y[is_ok], "o", ms=self.size, color=color, label=label)
        self.color = solid.get_color()
        if not is_ok.all():
            (hollow,) = self.ax.plot(x[~is_ok], y[~is_ok], "o", ms=self.size, color=self.color)
            hollow.set_markerfacecolor(self.ax.get_facecolor())
            self.explain(hollow, "sparse bin")

    def draw_intervals(self, confidence: float) -> None:
        if np.isnan(self.points["rate_low"]).all():
            return
        kinds = [
            ("rate", f"{100 * confidence:.6g}% interval", min(1.2, self.band_width / 2), 1.0, 1.8),
            ("band", "band for all bins", self.band_width, 0.22, 1.0),
        ]
        for kind, key, width, alpha, zorder in kinds:
            lines = self.ax.vlines(
                self.x, self.heights(f"{kind}_low"), self.heights(f"{kind}_high")
            )
            lines.set(color=to_rgba(self.color, alpha), linewidth=width, zorder=zorder)
            self.explain(lines, key)

    def draw_empty_ranges(self) -> None:
        low, high = self.ax.get_xlim()
        edges = zip(self.bins["count"] == 0, self.bins["lower"], self.bins["upper"], strict=True)
        for is_empty, run in itertools.groupby(edges, lambda bin: bin[0]):
            _, lowers, uppers = zip(*run, strict=True)
            if is_empty and uppers[-1] > low and lowers[0] < high:
                ends = self.diagonal.shown(np.array([lowers[0], uppers[-1]]))
                span = self.ax.axvspan(*ends, fill=False, hatch="///", linewidth=0)
                span.set(edgecolor=to_rgba(self.color, 0.25), zorder=0.5)
                self.explain(span, "empty")

    def boxes(self, side: float) -> list[tuple[Any, float, int]]:
        """What no count may cover, as `_native.lay_out_counts` takes it."""
        places = [
            places_in(self.ax).transform(np.column_stack([self.x, self.heights(column)]))
            for column in ("event_rate", "band_high", "band_low")
        ]
        x = side * places[0][:, 0]
        y, top, bottom = (side * (1 - np.clip(place[:, 1], 0, 1)) for place in places)
        reach = max(self.size, self.band_width) / 2 / POINTS_IN_UNIT
        boxes = np.column_stack(
            [x - reach, np.fmin(top, y - reach), x + reach, np.fmax(bottom, y + reach)]
        )
        return list(zip(boxes.tolist(), y.tolist(), self.points["count"].tolist(), strict=True))
