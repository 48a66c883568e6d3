"""The gap of every bin of every rule, on matplotlib's axes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.patches import Patch

from calsweep._plot import slice_label, slice_row

if TYPE_CHECKING:
    from calsweep import _native
    from calsweep._results import Results

# Heights are in units of a row of a rule that stands alone.
SERIES_HEIGHT = 14
TITLE_HEIGHT = 1.6
AGREEMENT_HEIGHT = 2
HATCHES = {"sparse": ("white", "/////"), "empty": ("0.45", "/////")}


def draw_sweep(results: Results, name: dict[str, str], ax: Axes | None) -> Axes:
    row = slice_row(results.slices, name)
    sweep = results._held.sweep_map(row)
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(7, 7), layout="constrained")
    drawing = SweepDrawing(ax, sweep["colours"])
    drawing.draw_panel(*sweep["panels"][0])
    drawing.draw_agreement(np.array(sweep["above"]), np.array(sweep["below"]))
    for panel in sweep["panels"][1:]:
        drawing.draw_panel(*panel)
    _, _, in_log_odds, marks = sweep["axis"]
    ax.set_xticks([place for _, place, _ in marks], [label for _, _, label in marks])
    ax.set_yticks(list(drawing.labels), list(drawing.labels.values()), fontsize="small")
    ax.set(xlim=(0, 1), ylim=(drawing.depth, 0))
    ax.set_xlabel("Forecast probability" + ", on a log-odds axis" * in_log_odds)
    ax.spines[["top", "left", "right"]].set_visible(False)
    title = slice_label(results.slices, row, name)
    if sweep["rules_left_out"]:
        title += f"; no room for {sweep['rules_left_out']:,} rules"
    ax.set_title(title, fontsize="medium")
    draw_key(ax, sweep)
    return ax


def draw_key(ax: Axes, sweep: _native.SweepMap) -> None:
    shades = len(sweep["colours"])
    edges = (np.arange(shades + 1) - shades / 2) * sweep["shade_width"]
    scale = ScalarMappable(BoundaryNorm(edges, shades), ListedColormap(sweep["colours"]))
    ticks = (edges[::2] + sweep["shade_width"] / 2).round(12).tolist()
    ax.figure.colorbar(scale, ax=ax, ticks=ticks, shrink=0.5, label="Gap: event rate less forecast")
    fills = {"sparse": sweep["colours"][-3], "empty": "white"}
    patches = [
        Patch(facecolor=fills[support], edgecolor=colour, hatch=hatch, label=support)
        for support, (colour, hatch) in HATCHES.items()
    ]
    ax.legend(handles=patches, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


class SweepDrawing:
    """Draws each part beneath the last."""

    def __init__(self, ax: Axes, colours: list[str]) -> None:
        self.ax, self.colours = ax, colours
        self.depth = 0.0
        self.labels: dict[float, str] = {}

    def start_part(self, title: str) -> None:
        self.depth += TITLE_HEIGHT
        self.ax.text(0, self.depth - 0.2, title, va="bottom", fontsize="small")

    def draw_panel(self, title: str, is_series: bool, rows: list[_native.SweepRow]) -> None:
        self.start_part(f"{title}, by its number of bins" if is_series else title)
        height = min(0.5, SERIES_HEIGHT / len(rows)) if is_series else 1
        tops = self.depth + height * np.arange(len(rows))
        self.depth += height * len(rows)
        cells = [(top, *run) for top, row in zip(tops, rows, strict=True) for run in row[3]]
        for wanted in ("ok", "sparse", "empty"):
            own = [cell for cell in cells if cell[4] == wanted]
            corners = [
                [(left, top), (right, top), (right, top + height), (left, top + height)]
                for top, left, right, _, _ in own
            ]
            fills = [self.colours[cell[3] + len(self.colours) // 2] for cell in own]
            colour, hatch = HATCHES.get(wanted, ("none", None))
            shapes = PolyCollection(corners, linewidths=0, antialiased=False, hatch=hatch)
            shapes.set(facecolor="white" if wanted == "empty" else fills, edgecolor=colour)
            shapes.set_gid(wanted)
            self.ax.add_collection(shapes, autolim=False)
        middles = dict(zip((tops + height / 2).tolist(), rows, strict=True))
        for middle, (rule, bins, is_primary, _) in sorted(middles.items(), key=is_not_primary):
            if is_series and is_primary:
                self.labels[middle] = f"primary, {bins}"
            elif not is_series:
                self.labels[middle] = rule if len(rule) <= 14 else f"{rule[:12]}…"
            elif bins % (5 if len(rows) <= 20 else 10 if len(rows) <= 100 else 50) == 0 and all(
                abs(middle - other) >= 1 for other in self.labels
            ):
                self.labels[middle] = str(bins)

    def draw_agreement(self, above: np.ndarray, below: np.ndarray) -> None:
        self.start_part("Share of the rules whose interval there misses the forecast")
        middle = self.depth + AGREEMENT_HEIGHT
        edges = np.linspace(0, 1, len(above) + 1)
        for shares, colour in ((-above, self.colours[-2]), (below, self.colours[1])):
            heights = middle + AGREEMENT_HEIGHT * shares
            self.ax.stairs(heights, edges, baseline=middle, fill=True, color=colour)
        self.ax.axhline(middle, color="0.3", linewidth=0.6)
        top, self.depth = self.depth, middle + AGREEMENT_HEIGHT
        self.labels |= {top: "all above", middle: "none", self.depth: "all below"}


def is_not_primary(entry: tuple[float, _native.SweepRow]) -> bool:
    return not entry[1][2]
