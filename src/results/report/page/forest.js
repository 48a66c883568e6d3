// Estimates with their intervals, one to a line, against a reference.

const MOST_LABEL_LETTERS = 34;

// Round values that cover `low` to `high`.
function ticksAround(low, high) {
  const step = roundTicks(Math.max(high - low, 1e-9))[1];
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(Math.ceil(high / step) - first, 1) + 1 }, (_, at) => +((first + at) * step).toPrecision(6));
}

// `lines` are {label, value, low, high, reference?, marked?, details?}. `ends` name the two sides of the axis.
function forest(title, lines, { ends, reference = 0, tickLabel = figureTick }) {
  const drawn = lines.filter(({ value }) => known(value));
  if (!drawn.length) return null;
  const short = (label) => (label.length > MOST_LABEL_LETTERS ? `${label.slice(0, MOST_LABEL_LETTERS - 1)}…` : label);
  const figures = drawn.flatMap((line) => [line.value, line.low, line.high, line.reference ?? reference]).filter(known);
  const ticks = ticksAround(Math.min(...figures), Math.max(...figures));
  const left = 14 + 6.2 * Math.max(...drawn.map(({ label }) => short(label).length));
  const [right, top, pitch] = [540, 6, 21];
  const bottom = top + pitch * drawn.length;
  const toX = (value) => left + 6 + ((right - left - 12) * (value - ticks[0])) / (ticks.at(-1) - ticks[0]);
  const toY = (at) => top + pitch * (at + 0.5);
  const chart = svg("svg", { class: "chart forest", viewBox: `0 0 560 ${bottom + 38}`, role: "img", "aria-label": title },
    ticks.map((tick) => [svgPath("grid", upright(toX(tick), top, bottom)), svgText(toX(tick), bottom + 14, "middle", tickLabel(tick))]),
    svgPath("frame", `M${left} ${bottom}H${right}`),
    svgPath("reference", drawn.map((line, at) => upright(toX(line.reference ?? reference), toY(at) - pitch / 2, toY(at) + pitch / 2))),
    drawn.map(({ label, value, low, high, marked }, at) => svg("g", marked ? { class: "marked" } : {},
      svgText(left - 6, toY(at) + 4, "end", short(label)),
      known(low) && svgPath("line", `M${toX(low)} ${toY(at)}H${toX(high)}`, { "stroke-width": 2 }),
      svg("circle", { class: "point", cx: toX(value), cy: toY(at), r: 3.5 }))),
    svgText(left, bottom + 31, "start", `← ${ends[0]}`),
    svgText(right, bottom + 31, "end", `${ends[1]} →`));
  return addProbe(chart, drawn.map(({ label, value, low, high, details }, at) => ({
    x: toX(value),
    y: toY(at),
    describe: () => [html("b", {}, label), definitions(details ?? [["Estimate", figureText(value)], ["Interval", intervalText(low, high)]])],
  })), { rowsMatter: true });
}

const figureTick = (tick) => tickText(tick).replace("-", "−");

