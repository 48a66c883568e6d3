// Compact reliability diagrams, for any slice and rule.

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const upright = (x, from, to) => `M${x.toFixed(1)} ${from.toFixed(1)}V${to.toFixed(1)}`;
const shortCounts = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

// Each count goes above its mark, below it or beside its point. The table has those with no room.
function countLabels(marks, left, right, bottom) {
  const taken = marks.map(({ x, high, low }) => [x - 4, high, x + 4, low]);
  const free = ([l, t, r, b]) =>
    t >= 0 && b <= bottom && r <= right && !taken.some((o) => l < o[2] && o[0] < r && t < o[3] && o[1] < b);
  const apart = (mark) => marks.every((other) => other === mark || Math.abs(other.x - mark.x) > 5);
  return marks.filter(apart).map(({ x, y, high, low, label }) => {
    const width = 5.6 * label.length + 1;
    const centred = clamp(x - width / 2, left + 1, right - width);
    const box = [[centred, high - 11], [centred, low + 1], [x + 6, y - 5]]
      .map(([l, t]) => [l, t, l + width, t + 10])
      .find(free);
    if (box) taken.push(box);
    return box && svgText(box[0] + width / 2, box[3] - 1.5, "middle", label, { class: "count" });
  });
}

// In a small diagram, a bar beneath each point stands for its count.
function countBars(marks, width, base) {
  const most = Math.max(...marks.map(({ count }) => count));
  const bars = marks.map(({ x, count }) => upright(x, base, base - Math.max(1, (16 * count) / most)));
  return svgPath("resolved", bars, { "stroke-width": width });
}

function histogramBars(bars, { low, high }, toX, top) {
  const [most, mostOpen] = ["count", "unresolved"].map((name) => Math.max(...bars.map((bar) => bar[name])));
  const unit = 44 / Math.max(most + mostOpen, 1);
  const base = top + most * unit;
  const paint = { "stroke-width": 0.8 * (toX(0.01) - toX(0)) };
  const draw = (kind, name, direction) => svgPath(kind, bars.map((bar, at) =>
    bar[name] ? upright(toX((at + 0.5) / bars.length), base, base + direction * Math.max(1, bar[name] * unit)) : ""), paint);
  return [draw("resolved", "count", -1), draw("unresolved", "unresolved", 1), svgPath("frame", `M${toX(low)} ${base}H${toX(high)}`)];
}

// The labels of cut axes are long, so they are fewer, lie along the axes and keep within them.
function axisTicks([across, upward], large, left, bottom, toX, toY) {
  const ticksOf = (range, draw) => labelledValues(range, large).map((value, at, all) => {
    const end = at === 0 ? -1 : at === all.length - 1 ? 1 : 0;
    return range.cut ? draw(value, ["start", "middle", "end"][end + 1], 3 * end) : draw(value, "middle", 0);
  });
  return [
    ticksOf(across, (value, anchor, outward) => [
      svgPath("frame", `M${toX(value)} ${bottom}v3`),
      svgText(toX(value) + outward, bottom + 15, anchor, tickText(value), { class: "tick" }),
    ]),
    ticksOf(upward, (value, anchor, outward) => [
      svgPath("frame", `M${left} ${toY(value)}h-3`),
      upward.cut ? svgText(outward - toY(value), left - 7, anchor, tickText(value), { transform: "rotate(-90)" })
        : svgText(left - 5, toY(value) + 4, "end", tickText(value)),
    ]),
  ];
}

// With the kind "gap", heights are the rates less the mean forecasts.
function diagram(bins, range, size, { title, histogram, table, kind = "rate" }) {
  const large = size > 250;
  const { low, high } = range;
  const ofGaps = kind === "gap";
  const heights = ofGaps ? gapRange(bins) : range;
  // The histogram's bars are a hundredth wide, and one alone shows nothing. Nor do they of the tails.
  const withHistogram = large && histogram.length > 0 && high - low > 0.015 && !range.inLogOdds;
  const [left, top, inset] = [large ? 42 : 24, 12, 6];
  const side = size - left - 6;
  const bottom = top + side;
  const toX = (p) => left + inset + (side - 2 * inset) * placeIn(range, p);
  const atHeight = (value) => bottom - inset - (side - 2 * inset) * clamp(placeIn(heights, value), -0.014, 1.014);
  const toY = (rate, forecast) => atHeight(ofGaps ? rate - forecast : rate);
  const pitch = side / bins.length;
  const radius = clamp(0.3 * pitch, 1.2, large ? 3.5 : 2.8);
  const bandWidth = clamp(0.5 * pitch, 1, 9);
  const filledBins = bins.filter((bin) => known(bin.event_rate));
  const spans = (from, to) => filledBins.filter((bin) => known(bin[from]))
    .map((bin) => upright(toX(bin.mean_probability), toY(bin[from], bin.mean_probability), toY(bin[to], bin.mean_probability)));
  const marks = filledBins.map((bin) => {
    const [y, bandTop, bandFoot] = [bin.event_rate, bin.band_high, bin.band_low].map((rate) => toY(rate ?? bin.event_rate, bin.mean_probability));
    return {
      x: toX(bin.mean_probability),
      y,
      count: bin.count,
      support: bin.support,
      high: Math.min(bandTop, y - radius),
      low: Math.max(bandFoot, y + radius),
      label: bin.count < 1e5 ? countText(bin.count) : shortCounts.format(bin.count),
    };
  });
  const emptyRange = (bin) => {
    const [from, to] = [bin.lower, bin.upper].map((edge) => toX(clamp(edge, low, high)));
    return `M${from} ${top}H${to}v${side}H${from}z`;
  };
  const axesEnd = bottom + 36;
  const height = axesEnd + (withHistogram ? 50 : 0);
  const chart = svg("svg", { class: "chart", viewBox: `0 0 ${size} ${height}`, role: "img", "aria-label": `Reliability diagram of ${title}` },
    svgPath("void", bins.filter((bin) => !bin.count).map(emptyRange)),
    svgPath("band", spans("band_low", "band_high"), { "stroke-width": bandWidth }),
    svgPath("reference", `M${toX(low)} ${toY(low, low)}L${toX(high)} ${toY(high, high)}`),
    svgPath("frame", `M${left} ${top}v${side}h${side}`, { "stroke-width": 0.7 }),
    axisTicks([range, heights], large, left, bottom, toX, atHeight),
    large && svgText(left + side / 2, bottom + 30, "middle", "Forecast probability"),
    large && svgText(-top - side / 2, 11, "middle", ofGaps ? "Gap: event rate less forecast" : "Observed event rate", { transform: "rotate(-90)" }),
    svgPath("line", spans("rate_low", "rate_high"), { "stroke-width": clamp(0.1 * pitch, 0.4, 1.3) }),
    marks.map(({ x, y, support }) => svg("circle", { class: `point ${support}`, cx: x, cy: y, r: radius })),
    large ? marks.length <= 40 && countLabels(marks, left, size, bottom) : countBars(marks, bandWidth, axesEnd - 1),
    withHistogram && histogramBars(histogram, range, toX, axesEnd + 2));
  return addBinProbe(chart, bins, range, toX, toY, table);
}

// The primary rule of a slice, with its verdict, counts and ECE beneath.
function sliceFigure(slice, title, size) {
  const { resolved, clusters, verdict } = slice.scores;
  const [bins, histogram] = [slice.rows("bins"), slice.rows("histogram")];
  const range = fittedRange(bins, histogram);
  return html("figure", {},
    html("b", {}, title),
    diagram(bins, range, size, { title, histogram }),
    html("figcaption", {},
      verdict && html("div", {}, verdictWithP(slice.scores)),
      `${countText(resolved)} resolved${settings.clustered ? `, ${countOf(clusters, "cluster")}` : ""}`,
      html("br"), `ECE ${estimateText(slice.primary, "ece")}`, cutRemark(range), saveSliceButton(slice)));
}

