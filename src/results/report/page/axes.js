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

const logOdds = (chance) => Math.log(chance / (1 - chance));
const decadesTo = (distance) => Math.min(10, Math.ceil(-Math.log10(distance) - 1e-6));

function logOddsRange(bins) {
  const inner = bins.flatMap((bin) => [bin.lower, bin.mean_probability, bin.event_rate]).filter((value) => value > 0 && value < 1);
  const [below, above] = [0, 1].map((end) => decadesTo(inner.reduce((least, value) => Math.min(least, Math.abs(value - end)), 0.1)));
  return { low: 10 ** -below, high: 1 - 10 ** -above, cut: true, inLogOdds: true };
}

// From 0 at the range's low end to 1 at its high end. In log-odds, what lies beyond is just outside.
const placeIn = ({ low, high, inLogOdds }, value) => (inLogOdds
  ? clamp((logOdds(value) - logOdds(low)) / (logOdds(high) - logOdds(low)), -0.014, 1.014)
  : (value - low) / (high - low));

// The values that an axis labels.
function labelledValues(range, large) {
  const { low, high, cut, inLogOdds } = range;
  if (!inLogOdds) return (large && !cut ? [0, 0.2, 0.4, 0.6, 0.8, 1] : [0, 0.5, 1]).map((share) => low + share * (high - low));
  const inner = [1e-6, 1e-4, 0.01, 0.5, 0.99, 0.9999, 0.999999];
  const room = (large ? 0.02 : 0.045) * Math.max(5, tickText(low).length, tickText(high).length) + 0.07;
  const kept = [low];
  for (const value of inner) {
    if (placeIn(range, value) - placeIn(range, kept.at(-1)) > room && placeIn(range, value) < 1 - room) kept.push(value);
  }
  return [...kept, high];
}

// A range about 0 that holds every gap, and the intervals of bins that are not sparse.
function gapRange(bins) {
  const sizes = bins.filter((bin) => known(bin.event_rate)).flatMap((bin) =>
    [bin.event_rate, ...(bin.support === "ok" ? [bin.rate_low, bin.rate_high] : [])].filter(known).map((rate) => Math.abs(rate - bin.mean_probability)));
  const high = roundTicks(sizes.reduce((most, size) => Math.max(most, size), 1e-9)).at(-1);
  return { low: -high, high, cut: true };
}

function fittedRange(bins, histogram) {
  if (/^(logit:|decades)/.test(bins[0]?.rule)) return logOddsRange(bins);
  const [fromZero, fromOne] = [0, 1].map((end) => reachFrom(end, bins, histogram));
  const reach = Math.min(fromZero, fromOne);
  if (reach === 0 || reach > WIDEST_CUT) return { low: 0, high: 1, cut: false };
  const lengths = [1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10].flatMap((power) => [1 / power, 2 / power, 5 / power]);
  const length = lengths.find((round) => round >= reach);
  return fromZero < fromOne ? { low: 0, high: length, cut: true } : { low: +(1 - length).toFixed(9), high: 1, cut: true };
}

const tickText = (value) => value.toFixed(12).replace(/\.?0+$/, "").replace("-", "−");

const cutRemark = ({ low, high, cut, inLogOdds }) => cut && html("span", { class: "cut" }, inLogOdds
  ? "Probabilities in log-odds; 0 and 1 are at the edge."
  : `Axes cut to ${tickText(low)}–${tickText(high)}; no point is outside.`);

