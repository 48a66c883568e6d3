// Calibration over time. Spans hold about equal evidence, so they are drawn at equal steps.

const TIMELINE_MEASURES = { mean_gap: "Mean gap", overconfidence: "Overconfidence" };

function timelineChart(spans, measure, width = 560, height = 220) {
  const isWithinDay = spans.some((span, at) => at > 0 && span.from.slice(0, 10) === spans[at - 1].from.slice(0, 10));
  const dateOf = (time) => (isWithinDay ? time.slice(0, 16).replace("T", " ") : time.slice(0, 10));
  const points = spans.map((span, at) => ({
    ...span,
    at: at + 0.5,
    value: span[measure],
    low: span[`${measure}_low`],
    high: span[`${measure}_high`],
    kind: span.after_change ? "marked" : "",
    title: `${dateOf(span.from)} to ${dateOf(span.to)}`,
  })).filter(({ value }) => known(value));
  if (!points.length) return null;
  const change = spans.findIndex((span) => span.after_change);
  const middle = isWithinDay && width < 500 ? [] : [Math.floor(spans.length / 2)];
  const plot = new Plot(`${TIMELINE_MEASURES[measure]} over time`, width, height, [...new Set([0, ...middle, spans.length])],
    points.flatMap(({ value, low, high }) => [value, low, high]).filter(known));
  if (change > 0) plot.add(svgPath("reference", upright(plot.toX(change), plot.top, plot.bottom)));
  return plot.finish([change > 0 ? `Dashed: the change, around ${dateOf(spans[change].from)}` : "When the forecasts were made", TIMELINE_MEASURES[measure]],
    (at) => dateOf(spans[at]?.from ?? spans.at(-1).to), points);
}

const timelineSection = (slice) => slice.name[2] === "all" && studySection("When did it change?", "timeline", (spans) => [
  html("div", { class: "pair" },
    captioned("Mean gap", timelineChart(spans, "mean_gap"), `The event rate less the mean forecast, with ${LEVEL} intervals.`),
    captioned("Overconfidence", timelineChart(spans, "overconfidence"), "The chance given to the favoured side, less how often it won.")),
  table("Timeline", spans, [
    ["From", (span) => span.from.replace("T00:00:00Z", "")],
    ["Count", (span) => countText(span.count)],
    settings.clustered && ["Clusters", (span) => countText(span.clusters)],
    ...Object.entries(TIMELINE_MEASURES).map(([measure, name]) => [name, (span) => estimateText(span, measure)]),
  ]),
])(slice);
