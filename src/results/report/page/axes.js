// The part of 0 to 1 that both axes of a reliability diagram cover. axis_range.hpp gives the rule.

const WIDEST_CUT = 0.2;
const HEADROOM = 1.02;
const DRAWN_FIGURES = ["mean_probability", "event_rate", "rate_low", "rate_high", "band_low", "band_high"];

// How far the data reach from `end`, which is 0 or 1.
function reachFrom(end, bins, histogram) {
  const marks = bins.flatMap((bin) => DRAWN_FIGURES.map((name) => bin[name])).filter(known);
  const outermost = end * (histogram.length - 1);
  const bars = histogram.flatMap((bar, at) =>
    (bar.count + bar.unresolved > 0 && at !== outermost ? [(at + 0.5) / histogram.length] : []));
  const farthest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value - end)), 0);
  return Math.max(HEADROOM * farthest(marks), farthest(bars));
}

function fittedRange(bins, histogram) {
  const [fromZero, fromOne] = [0, 1].map((end) => reachFrom(end, bins, histogram));
  const reach = Math.min(fromZero, fromOne);
  if (reach === 0 || reach > WIDEST_CUT) return { low: 0, high: 1, cut: false };
  const lengths = [1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10].flatMap((power) => [1 / power, 2 / power, 5 / power]);
  const length = lengths.find((round) => round >= reach);
  return fromZero < fromOne ? { low: 0, high: length, cut: true } : { low: +(1 - length).toFixed(9), high: 1, cut: true };
}

const tickText = (value) => value.toFixed(12).replace(/\.?0+$/, "");

const cutRemark = ({ low, high, cut }) =>
  cut && html("span", { class: "cut" }, `Axes cut to ${tickText(low)}–${tickText(high)}; no point is outside.`);

