// Estimates with their intervals, one to a line, against a reference.

// Round values that cover `low` to `high`.
function ticksAround(low, high) {
  const step = roundTicks(Math.max(high - low, 1e-9))[1];
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(Math.ceil(high / step) - first, 1) + 1 }, (_, at) => +((first + at) * step).toPrecision(6));
}

// A side with no bound runs to the frame and ends in an arrow.
function intervalLine(from, to, y, [left, right]) {
  const arrow = (x, back) => `M${x + back} ${y - 4}L${x} ${y}L${x + back} ${y + 4}`;
  return svgPath("line", [`M${from ?? left} ${y}H${to ?? right}`, known(from) ? "" : arrow(left, 6), known(to) ? "" : arrow(right, -6)],
    { "stroke-width": 2 });
}

// `lines` are {label, value, low?, high?, reference?, marked?, details?}. `ends` name the two sides of the axis.
// A line whose `low` and `high` are both null was not tested.
function forest(title, lines, { ends, reference = 0, tickLabel = figureTick, width = 560 }) {
  const drawn = lines.filter(({ value }) => known(value));
  if (!drawn.length) return null;
  const letters = Math.round(width / 16.5);
  const short = (label) => (label.length > letters ? `${label.slice(0, letters - 1)}…` : label);
  const figures = drawn.flatMap((line) => [line.value, line.low, line.high, line.reference ?? reference]).filter(known);
  const ticks = ticksAround(Math.min(...figures), Math.max(...figures));
  const left = 14 + 6.2 * Math.max(...drawn.map(({ label }) => short(label).length));
  const [right, top, pitch] = [width - 20, 6, 21];
  const bottom = top + pitch * drawn.length;
  const toX = (value) => (known(value) ? left + 6 + ((right - left - 12) * (value - ticks[0])) / (ticks.at(-1) - ticks[0]) : null);
  const toY = (at) => top + pitch * (at + 0.5);
  const isUntested = ({ low, high }) => low === null && high === null;
  const tickStep = Math.ceil((42 * ticks.length) / (right - left));
  const chart = svg("svg", { class: "chart forest", viewBox: `0 0 ${width} ${bottom + 38}`, role: "img", "aria-label": title },
    ticks.map((tick, at) => [svgPath("grid", upright(toX(tick), top, bottom)),
      at % tickStep === 0 && svgText(toX(tick), bottom + 14, "middle", tickLabel(tick))]),
    svgPath("frame", `M${left} ${bottom}H${right}`),
    svgPath("reference", drawn.map((line, at) => upright(toX(line.reference ?? reference), toY(at) - pitch / 2, toY(at) + pitch / 2))),
    drawn.map((line, at) => svg("g", { class: isUntested(line) ? "untested" : line.marked ? "marked" : "" },
      svgText(left - 6, toY(at) + 4, "end", short(line.label)),
      line.low !== undefined && intervalLine(toX(line.low), toX(line.high), toY(at), [left, right]),
      svg("circle", { class: "point", cx: toX(line.value), cy: toY(at), r: 3.5 }))),
    svgText(Math.min(left, width / 8), bottom + 31, "start", `← ${ends[0]}`),
    svgText(right, bottom + 31, "end", `${ends[1]} →`));
  return addProbe(chart, drawn.map((line, at) => ({
    x: toX(line.value),
    y: toY(at),
    describe: () => [html("b", {}, line.label), definitions(line.details
      ?? [["Estimate", figureText(line.value)], ["Interval", isUntested(line) ? "not tested" : intervalText(line.low, line.high)]])],
  })), { rowsMatter: true });
}

const figureTick = (tick) => tickText(tick).replace("-", "−");

