"""Several groups on one reliability diagram, with a table of their counts under it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox, ScaledTranslation

from calsweep._errors import InputError
from calsweep._plot import Diagonal, Marks, emptier_corner, in_slice, slice_label, slice_row

if TYPE_CHECKING:
    from calsweep._results import Results

# Okabe and Ito's colours, which the colour-blind can tell apart. Shapes do the same in print.
COLORS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#000000", "#b8860b"]
MARKERS = "os^Dv<"
MOST_COUNTED_BINS = 12
NUDGE_IN_POINTS = 2.5
LABEL_HEIGHT, ROW_HEIGHT = 0.13, 0.045  # Of the axes' height.


def draw_groups(results: Results, groups: Sequence[str] | None, ax: Axes | None) -> Axes:
    if groups is None:
        groups = [group for group in dict.fromkeys(results.slices["group"]) if group != "all"]
    elif isinstance(groups, str):
        groups = [groups]
    if not 0 < len(groups) <= len(COLORS):
        raise InputError(
            f"One diagram holds 1 to {len(COLORS)} groups, and these are {len(groups)}. Analyze"
            " with `by` or `compare`, and name some of those in `slices`."
        )
    names = [{"population": "all", "group": group, "period": "all"} for group in groups]
    rows = [slice_row(results.slices, name) for name in names]
    if ax is None:
        ax = captioned_axes(caption(results), len(groups))
    primary = results.bins[results.bins["primary"] == 1]
    tables = [primary[in_slice(primary, name)] for name in names]
    axes = [results._held.axis_range(row) for row in rows]
    diagonal = Diagonal(ax, "rate", in_log_odds=axes[0][2])
    for axis, bins in zip(axes, tables, strict=True):
        diagonal.bring_into_view(axis, bins)
    for at, bins in enumerate(tables):
        nudge = NUDGE_IN_POINTS * (at - (len(groups) - 1) / 2)
        draw_group(
            Marks(diagonal, bins), at, nudge, slice_label(results.slices, rows[at], names[at])
        )
    ax.legend(loc=emptier_corner(ax), fontsize="small", framealpha=0.7, edgecolor="none")
    add_counts(ax, [[f"{count:,}" for count in bins["count"]] for bins in tables])
    return ax


def captioned_axes(words: str, groups: int) -> Axes:
    """With room for the counts, which matplotlib's own layouts misjudge. Sizes are in inches."""
    from matplotlib import pyplot

    side, left, margin, caption_height = 4.7, 0.7, 0.1, 0.65
    bottom = caption_height + side * (LABEL_HEIGHT + ROW_HEIGHT * groups)
    width, height = left + side + margin, bottom + side + margin
    figure = pyplot.figure(figsize=(width, height), layout="none")
    figure.text(margin / width, margin / height, words, fontsize="x-small", va="bottom", wrap=True)
    return figure.add_axes((left / width, bottom / height, side / width, side / height))


def draw_group(marks: Marks, at: int, nudge: float, label: str) -> None:
    ax, color, x, y = marks.ax, COLORS[at], marks.x, marks.heights("event_rate")
    moved = ax.transData + ScaledTranslation(nudge / 72, 0, ax.figure.dpi_scale_trans)
    style = {"color": color, "transform": moved}
    is_ok = marks.points["support"] == "ok"
    lines = ax.vlines(x, marks.heights("rate_low"), marks.heights("rate_high"), linewidth=0.8)
    lines.set(**style, alpha=np.where(is_ok, 0.75, 0.25) if len(x) else None)
    for shown, face, words in ((is_ok, color, label), (~is_ok, ax.get_facecolor(), None)):
        (points,) = ax.plot(x[shown], y[shown], MARKERS[at], ms=0.8 * marks.size, label=words)
        points.set(**style, markerfacecolor=face)


def add_counts(ax: Axes, counts: list[list[str]]) -> None:
    columns = max(map(len, counts))
    if columns > MOST_COUNTED_BINS:
        return
    height = ROW_HEIGHT * len(counts)
    cells = [own + [""] * (columns - len(own)) for own in counts]
    place = Bbox.from_bounds(0, -LABEL_HEIGHT - height, 1, height)
    table = ax.table(cells, cellLoc="center", edges="open", bbox=place)
    for (row, _), cell in table.get_celld().items():
        cell.get_text().set_color(COLORS[row])


def caption(results: Results) -> str:
    return (
        f"Primary rule {results.rules['rule'][0]}. The whole archive has"
        f" {results.slices['resolved'][0]:,} resolved forecasts. Lines are"
        f" {100 * results.run['plan']['confidence']:.6g}% intervals, hollow marks are sparse bins,"
        " and the dashed diagonal is perfect calibration. Marks are moved slightly sideways. The"
        " numbers under the axis, if they fit, count each group's forecasts in each bin."
    )
