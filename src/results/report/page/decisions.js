// The sections that answer what to do: each is a picture, then its figures.

const ALPHA = 1 - settings.confidence;
const MOST_LINES = 15;

// The slice, then those that differ from it in one part of their names.
const withSiblings = (slice) => [...new Set([slice, ...DIMENSIONS.flatMap((_, dimension) => siblings(slice, dimension))])];

const captioned = (title, chart, ...caption) =>
  chart && html("figure", {}, html("b", {}, title), chart, html("figcaption", {}, caption));

const sideLabel = ({ side }) => side.slice(side.indexOf("=") + 1);

const leaderboardChart = (rows, width) =>
  forest("Leaderboard", rows.map((row) => ({ ...row, label: sideLabel(row), value: row.behind_best, marked: row.may_be_best })),
    { ends: ["better", "worse"], width });

const leaderboardSection = studySection("Which is best?", "leaderboard", (rows) =>
  withMore(rows, MOST_LINES, "side", (shown) => html("div", { class: "pair" },
    captioned("Brier score behind the leader", leaderboardChart(shown),
      `Sides are compared on matched forecasts, so easy questions gain them nothing. The best is among the orange ones, at ${LEVEL} confidence.`),
    table("Leaderboard", shown, [
      ["Side", sideLabel],
      ["Rank", (row) => (row.rank ? countText(row.rank) : "not placed")],
      ["Rows", (row) => countText(row.rows)],
      ["Behind", (row) => figureText(row.behind_best)],
      [`${LEVEL} interval`, (row) => intervalText(row.low, row.high)],
      ["May be best", (row) => (row.may_be_best ? "yes" : "no")],
    ]))));

const skillLines = (parts) => parts.map((part) => ({ ...part.rows("skill")[0], label: part.title }));

const skillChart = (parts, width) =>
  forest("Skill against the baseline", skillLines(parts).map((line) => ({ ...line, value: line.difference })),
    { ends: ["forecasts are better", "baseline is better"], width });

function baselineFigures(parts) {
  const lines = skillLines(parts);
  return [
    html("div", { class: "pair" },
      captioned("Brier score, less the baseline's", skillChart(parts),
        `On the rows that have both. Each ${LEVEL} interval is for its own slice.`),
      captioned("The forecasts' share in the best mix",
        forest("Blend with the baseline", lines.map(({ label, blend, blend_low: low, blend_high: high }) => ({ label, value: blend, low, high })),
          { ends: ["baseline", "forecasts"] }),
        "Above 0, a mix is better than the baseline alone.")),
    table("Skill", lines, [
      ["Slice", (line) => line.label],
      ["Rows", (line) => countText(line.rows)],
      [MEASURES.brier, (line) => figureText(line.score)],
      ["Baseline's", (line) => figureText(line.baseline_score)],
      ["Difference", (line) => figureText(line.difference, true)],
      [`${LEVEL} interval`, (line) => intervalText(line.low, line.high)],
      ["Skill", (line) => figureText(line.skill)],
      ["Share in the mix", (line) => estimateText(line, "blend")],
    ]),
  ];
}

const baselineSection = (slice) => studySection(`Is it better than ${settings.baseline}?`, "skill", () =>
  withMore(withSiblings(slice).filter((part) => part.rows("skill").length), MOST_LINES, "slice", baselineFigures))(slice);

// The reliability diagram of the edge: each bin's observed edge against its claimed one.
function edgeChart(bins, width = 420, height = 340) {
  const drawn = bins.filter((bin) => known(bin.observed));
  if (!drawn.length) return null;
  const across = drawn.map((bin) => bin.claimed);
  const upward = drawn.flatMap((bin) => [bin.claimed, ...(bin.support === "ok" ? [bin.low, bin.high] : [bin.observed])]).filter(known);
  const plot = new Plot("Observed against claimed edge", width, height, ticksAround(Math.min(0, ...across), Math.max(0, ...across)), upward);
  const [least, most] = [Math.max(plot.across[0], plot.upward[0]), Math.min(plot.across.at(-1), plot.upward.at(-1))];
  plot.add(svgPath("reference", `M${plot.toX(least)} ${plot.toY(least)}L${plot.toX(most)} ${plot.toY(most)}`));
  return plot.finish(["Claimed edge", "Observed"], figureTick, drawn.map((bin) => ({
    ...bin,
    at: bin.claimed,
    value: bin.observed,
    kind: bin.support,
    title: `${figureTick(bin.lower)} to ${figureTick(bin.upper)}`,
  })));
}

const edgeSection = studySection("Is the edge real?", "edge", (bins) => html("div", { class: "pair" },
  captioned("Observed against claimed edge", edgeChart(bins),
    `The edge is the forecast less ${settings.baseline}. Points on the dashed line show what they claim, and points at 0 nothing. Hollow ones are sparse.`),
  table("Edge", bins, [
    ["Edge", (bin) => `${figureTick(bin.lower)} to ${figureTick(bin.upper)}`],
    ["Count", (bin) => countText(bin.count)],
    settings.clustered && ["Clusters", (bin) => countText(bin.clusters)],
    ["Claimed", (bin) => figureText(bin.claimed, true)],
    ["Observed", (bin) => figureText(bin.observed, true)],
    [`${LEVEL} interval`, (bin) => intervalText(bin.low, bin.high)],
    ["Support", (bin) => bin.support],
  ], { rowKind: (bin) => bin.support })));

const subgroupChart = (rows, width) =>
  forest("Subgroups", rows.map((row) => ({ ...row, label: row.subgroup, value: row.gap, marked: row.p_adjusted <= ALPHA })),
    { ends: ["leans YES", "leans NO"], width });

const subgroupsSection = (slice) => slice === wholeArchive && studySection("Where is it worst?", "subgroups", (rows) =>
  !known(rows[0].p_adjusted) ? note("No subgroup has enough clusters for a test.") :
  withMore(rows.filter((row) => known(row.p_adjusted)), 10, "subgroup", (shown) => html("div", { class: "pair" },
    captioned("Mean gap, worst first", subgroupChart(shown),
      `The ${LEVEL} intervals hold for all subgroups at once. Orange ones have a gap beyond chance. Those with too few clusters for a test are only in subgroups.csv.`),
    table("Subgroups", shown, [
      ["Subgroup", (row) => row.subgroup],
      ["Count", (row) => countText(row.count)],
      ["Mean forecast", (row) => figureText(row.mean_probability)],
      ["Event rate", (row) => figureText(row.event_rate)],
      ["Adjusted P", (row) => pText(row.p_adjusted)],
    ]))))(slice);

// Figures of one slice each, as lines of a forest.
const sliceLines = (slice, column, line) =>
  withSiblings(slice).filter(({ scores }) => known(scores[column])).map((part) => ({ label: part.title, ...line(part.scores, part) }));

const powerOfTen = (tick) => (Math.abs(tick) < 5 ? `${+(10 ** tick).toPrecision(2)}` : `1e${tick}`);

function monitorChart(slice, most, width) {
  const total = results.parts.slices.slices;
  // As multiplicity.hpp.
  const alarmOf = (part) => (total === 1 ? 1 : 2 * (part === wholeArchive ? 1 : total - 1)) / ALPHA;
  const lines = sliceLines(slice, "e_value", ({ e_value: e }, part) => ({
    value: clamp(Math.log10(e), -4, 8),
    reference: Math.log10(alarmOf(part)),
    marked: e >= alarmOf(part),
    details: [["E-value", `${+e.toPrecision(3)}`], ["Alarm at", countText(alarmOf(part))]],
  }));
  const nearest = lines.sort((a, b) => b.value - b.reference - (a.value - a.reference)).slice(0, most);
  return forest("E-values", nearest, { ends: ["no evidence", "miscalibrated"], tickLabel: powerOfTen, width });
}

function monitorSection(slice) {
  const chart = monitorChart(slice, MOST_LINES);
  return chart && [
    heading("Is there an alarm?", slice),
    html("div", { class: "pair" }, captioned("E-value, on a log scale", chart,
      "The dashed line is the alarm. It holds however often the growing archive is analysed. Values beyond 0.0001 and 1e8 are drawn there.")),
  ];
}

function powerSection(slice) {
  const unit = settings.clustered ? "Clusters" : "Forecasts";
  const gaps = sliceLines(slice, "clusters_needed", (scores) => ({
    value: scores.detectable_gap,
    details: [["Detectable gap", figureText(scores.detectable_gap)], [unit, countText(scores.clusters)], ["Needed", countText(scores.clusters_needed)]],
  }));
  const skills = sliceLines(slice, "brier_skill", (scores) => ({ value: scores.brier_skill, details: [["Skill", figureText(scores.brier_skill)]] }));
  return skills.length + gaps.length > 0 && [
    heading("Is there skill, and enough data?", slice),
    html("div", { class: "pair" },
      captioned("Skill against the base rate", forest("Skill against the base rate", skills.slice(0, MOST_LINES), { ends: ["worse", "better"] }),
        "0 is no better than always saying the base rate, and 1 is perfect. Slices with different questions cannot be ranked by it."),
      captioned("The mean gap that would show four times in five",
        forest("Detectable gaps", gaps.slice(0, MOST_LINES), { ends: ["enough data", "too little"], reference: settings.detect }),
        `The dashed line is the gap worth finding, ${settings.detect}.`,
        known(slice.scores.clusters_needed) && ` For ${slice.title} that takes about ${countText(slice.scores.clusters_needed)} resolved ${unit.toLowerCase()}; there are ${countText(slice.scores.clusters)}.`)),
  ];
}

// What `calsweep apply` would make of each forecast.
function mapFigure(rows) {
  if (!rows.length) return null;
  const [pieces, steps] = ["spline", "isotonic"].map((method) => rows.filter((row) => row.method === method));
  const [toX, toY] = [(p) => 44 + 250 * p, (q) => 258 - 250 * q];
  const curve = Array.from({ length: 101 }, (_, at) => {
    const p = clamp(at / 100, Math.max(pieces[0].lower, 1e-9), Math.min(pieces.at(-1).upper, 1 - 1e-9));
    const { slope, intercept } = pieces.find(({ upper }) => p <= upper);
    return [toX(at / 100), toY(1 / (1 + Math.exp(-slope * Math.log(p / (1 - p)) - intercept)))];
  });
  const stairs = steps.flatMap((step) => [step.lower, step.upper].map((p) => [toX(p), toY(step.recalibrated)]));
  return captioned("The maps, fitted on all resolved rows",
    svg("svg", { class: "chart map", viewBox: "0 0 300 296", role: "img", "aria-label": "Recalibration maps" },
      svgPath("reference", `M${toX(0)} ${toY(0)}L${toX(1)} ${toY(1)}`),
      svgPath("frame", `M${toX(0)} ${toY(1)}V${toY(0)}H${toX(1)}`),
      axisTicks([{ low: 0, high: 1 }, { low: 0, high: 1 }], true, toX(0), toY(0), toX, toY),
      svg("g", { class: "marked" }, svgPath("line", `M${stairs.join("L")}`)),
      svgPath("line", `M${curve.join("L")}`, { "stroke-width": 2 }),
      svgText(toX(0.5), 290, "middle", "Forecast"),
      svgText(-toY(0.5), 12, "middle", "Recalibrated", { transform: "rotate(-90)" })),
    "The blue curve is the spline, and the orange steps the isotonic one. ",
    html("code", {}, "calsweep apply"), " uses a map only if its Brier verdict is “better”.");
}

