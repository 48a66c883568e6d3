"""The diagram on matplotlib's axes."""

import io
import itertools

import numpy as np
import pytest
from support import RELEASED, STUDY

import calsweep

Figure = pytest.importorskip("matplotlib.figure").Figure


@pytest.fixture
def ax():
    return Figure(figsize=(5, 5)).subplots()


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_group_is_drawn_with_its_points_intervals_and_counts(study, ax):
    assert study.plot(ax=ax, group="model=m2") is ax
    bins = study.bins[(study.bins["group"] == "model=m2") & (study.bins["primary"] == 1)]
    np.testing.assert_array_equal(ax.lines[1].get_xdata(), bins["mean_probability"])
    np.testing.assert_array_equal(ax.lines[1].get_ydata(), bins["event_rate"])
    ends = np.array(ax.collections[0].get_segments())[:, :, 1]
    np.testing.assert_array_equal(ends.T, [bins["rate_low"], bins["rate_high"]])
    assert [text.get_text() for text in ax.texts] == [f"{count:,}" for count in bins["count"]]
    assert legend_of(ax)[0] == f"model=m2: {bins['count'].sum():,} resolved, miscalibrated"


def test_groups_share_one_diagram_with_their_counts_and_a_caption_that_fits(study):
    ax = study.plot_groups()
    assert [text.split(":")[0] for text in legend_of(ax)] == ["model=m1", "model=m2", "model=m3"]
    bins = study.bins[(study.bins["group"] == "model=m2") & (study.bins["primary"] == 1)]
    np.testing.assert_array_equal(ax.lines[3].get_ydata(), bins["event_rate"])
    cells = [ax.tables[0][1, at].get_text().get_text() for at in range(len(bins))]
    assert cells == [f"{count:,}" for count in bins["count"]]
    ax.figure.draw_without_rendering()
    caption = ax.figure.texts[0].get_window_extent()
    assert 0 <= caption.y0 < caption.y1 <= ax.tables[0].get_window_extent().y0
    assert caption.x1 <= ax.figure.bbox.x1
    with pytest.raises(calsweep.InputError, match="no group 'model=x'"):
        study.plot_groups(["model=x"])


def test_sparse_bins_are_hollow_and_empty_ranges_hatched(ax):
    p = [0.05] * 200 + [0.95] * 5
    calsweep.analyze(probability=p, outcome=[0, 1] * 100 + [1] * 5).plot(ax)
    assert list(ax.lines[2].get_xdata()) == [0.95]
    assert ax.lines[2].get_markerfacecolor() == ax.get_facecolor()
    assert len(ax.patches) == 1
    assert {"sparse bin", "empty"} < set(legend_of(ax))


def test_counts_do_not_cover_one_another_even_across_slices(ax):
    r = calsweep.analyze(STUDY, by="model", sweep="none", replicates=100)
    for group in ("model=m1", "model=m2"):
        r.plot(ax, group=group)
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent().padded(-1) for text in ax.texts]
    assert len(boxes) == 20
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_slices_share_axes_in_different_colours(study, ax):
    for group in ("model=m1", "model=m2"):
        study.plot(ax, group=group, counts=False)
    assert len({line.get_color() for line in ax.lines}) == len(ax.lines) == 3
    assert legend_of(ax).count("95% interval") == 1
    assert not ax.texts


def test_axes_are_cut_for_rare_events(ax):
    calsweep.analyze(probability=[0.01] * 10_000, outcome=np.arange(10_000) < 100).plot(ax)
    assert ax.get_xlim() == ax.get_ylim()
    assert ax.get_xlim()[1] < 0.06


def test_a_selection_is_shown_beside_the_full_count(ax):
    r = calsweep.analyze(STUDY, population="high@v1: market > 0.5", replicates=0)
    r.plot(ax, population="high@v1")
    assert f"of {r.slices['resolved'][0]:,} resolved" in legend_of(ax)[0]


def test_a_label_is_not_mathtext(ax):
    label = r"$\nonsense{$"
    r = calsweep.analyze(probability=[0.5], outcome=[1], by={"_kind": [label]})
    r.plot(ax, group=r.slices["group"][1]).figure.savefig(io.BytesIO())
    assert "_kind=" in legend_of(ax)[0]


def test_results_with_nothing_resolved_and_of_the_first_release_are_drawn(ax):
    calsweep.analyze(probability=[0.5], outcome=[None]).plot(ax)
    assert legend_of(ax)[0].startswith("all forecasts: 0 resolved")
    calsweep.load(RELEASED / "results").plot(ax, group="model=m2")
    assert len(ax.texts) == 5


def test_an_unknown_group_is_refused_with_those_there_are(study, ax):
    with pytest.raises(calsweep.InputError, match="no group 'm2'.*'model=m2'"):
        study.plot(ax, group="m2")


def test_the_gap_is_drawn_in_place_of_the_rate(study, ax):
    study.plot(ax, kind="gap")
    bins = study.bins[:10]
    np.testing.assert_allclose(ax.lines[1].get_ydata(), bins["gap"], atol=1e-12)
    assert list(ax.lines[0].get_ydata()) == [0, 0]
    assert ax.get_ylim()[1] == -ax.get_ylim()[0] < 0.5
    with pytest.raises(calsweep.InputError, match="another kind"):
        study.plot(ax)
    with pytest.raises(calsweep.InputError, match="'rate' or 'gap'"):
        study.plot(kind="gaps")


def test_rules_for_the_tails_get_log_odds_axes_with_zero_at_the_edge(ax):
    p = [2e-5] * 300 + [0.3] * 100
    calsweep.analyze(probability=p, outcome=[0] * 370 + [1] * 30, bins="decades").plot(ax)
    assert (ax.get_xscale(), ax.get_yscale()) == ("logit", "logit")
    assert ax.get_ylim()[0] < ax.lines[1].get_ydata()[0] < 1e-5
    assert [text.get_text() for text in ax.texts] == ["300", "100"]
    ax.figure.savefig(io.BytesIO())


def test_the_sweep_is_drawn_with_its_support_and_its_primary(ax):
    p = [0.05] * 200 + [0.95] * 5
    r = calsweep.analyze(probability=p, outcome=[0, 1] * 100 + [1] * 5, sweep="width:9..11")
    assert r.plot_sweep(ax) is ax
    cells = dict.fromkeys(("ok", "sparse", "empty"), 0)
    for shapes in ax.collections:
        cells[shapes.get_gid()] += len(shapes.get_paths())
    assert cells == {"ok": 4, "sparse": 4, "empty": 4}
    assert {"width:10", "primary, 10"} < {text.get_text() for text in ax.get_yticklabels()}
    ax.figure.savefig(io.BytesIO())
