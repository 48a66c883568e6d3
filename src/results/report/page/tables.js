// The page's tables.

const MOST_BIN_ROWS = 200;
const MEASURES = { brier: "Brier score", log_score: "Log score", ece: "ECE" };

// `columns` are [heading, cell of a row, is it words?]. The first heads its row.
function table(title, rows, columns, { kind = "", rowKind = () => "" } = {}) {
  const shown = columns.filter(Boolean);
  const style = (words) => (words ? { class: "words" } : {});
  return html("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": title },
    html("table", { class: kind },
      html("thead", {}, html("tr", {}, shown.map(([heading, , words]) => html("th", style(words), heading)))),
      html("tbody", {}, rows.map((row) => html("tr", { class: rowKind(row) },
        shown.map(([, cell, words], at) => (at ? html("td", style(words), cell(row)) : html("th", { scope: "row" }, cell(row)))))))));
}

function binTable(bins) {
  const shown = table(`Bins of ${bins[0].rule}`, bins.slice(0, MOST_BIN_ROWS), [
    ["Bin", (bin) => bin.interval],
    ["Count", (bin) => countText(bin.count)],
    settings.clustered && ["Clusters", (bin) => countText(bin.clusters)],
    ["Mean forecast", (bin) => figureText(bin.mean_probability)],
    ["Event rate", (bin) => figureText(bin.event_rate)],
    [`${LEVEL} interval`, (bin) => intervalText(bin.rate_low, bin.rate_high)],
    ["Gap", (bin) => figureText(bin.gap, true)],
    ["Support", (bin) => bin.support],
  ], { kind: "bins", rowKind: (bin) => bin.support });
  return filled(shown, {}, [bins.length > MOST_BIN_ROWS && leftTo("later bins are", "bins.csv")]);
}

// Columns for a difference, its interval, and both drawn around zero on one scale for each measure.
function differenceColumns(rows) {
  const reach = {};
  for (const { measure, difference, low, high } of rows) {
    reach[measure] = Math.max(reach[measure] ?? 1e-9, ...[difference, low, high].map(Math.abs));
  }
  const drawn = ({ measure, difference, low, high }) => {
    const toX = (value) => 80 + (75 * value) / reach[measure];
    return svg("svg", { class: "chart", viewBox: "0 0 160 18", "aria-hidden": true },
      svgPath("frame", "M80 0v18"),
      known(difference) && svg("g", { class: known(low) ? "" : "untested" },
        intervalLine(...[low, high].map((end) => (known(end) ? toX(end) : null)), 9, [1, 159]),
        svg("circle", { class: "point", cx: toX(difference), cy: 9, r: 3 })));
  };
  return [
    ["Difference", (row) => figureText(row.difference, true)],
    [`${LEVEL} interval`, (row) => intervalText(row.low, row.high)],
    ["", drawn],
  ];
}

function comparisonTable(rows) {
  const verdict = (row) => {
    if (!known(row.p_adjusted)) return "not tested";
    if (row.p_adjusted > 1 - settings.confidence) return "no clear difference";
    return `${row.difference < 0 ? "first" : "second"} is better`;
  };
  const partial = (share) => rows.some((row) => row[share] < 0.95);
  return table("Comparisons", rows, [
    ["First", (row) => row.first],
    ["Second", (row) => row.second, true],
    ["Shared clusters", (row) => countText(row.shared_clusters)],
    ["Pairs", (row) => countText(row.pairs)],
    partial("first_matched") && ["Of the first", (row) => shareText(row.first_matched)],
    partial("second_matched") && ["Of the second", (row) => shareText(row.second_matched)],
    rows.some((row) => row.pairs_apart > 0) && ["On different days", (row) => countText(row.pairs_apart)],
    ...differenceColumns(rows),
    ["Adjusted P", (row) => pText(row.p_adjusted)],
    ["Verdict", verdict, true],
    rows.some((row) => known(row.clusters_needed)) && ["Clusters needed", (row) => countText(row.clusters_needed)],
    rows[0].measure === "ece" && ["Rules agreeing", (row) => `${countText(row.rules_agreeing)} of ${countText(row.rules)}`],
  ]);
}

function recalibrationTable(rows) {
  return table("Recalibration", rows, [
    ["Method", (row) => row.method],
    ["Measure", (row) => MEASURES[row.measure] ?? row.measure, true],
    rows.some((row) => known(row.baseline)) && ["Baseline", (row) => figureText(row.baseline)],
    ["Before", (row) => figureText(row.before)],
    ["After", (row) => figureText(row.after)],
    ...differenceColumns(rows),
    ["Verdict", (row) => row.verdict, true],
  ]);
}

function scoreTable(rows, chosen) {
  const anyHas = (name) => rows.some((slice) => slice.scores[name] > 0);
  const counted = (heading, name) => [heading, (slice) => countText(slice.scores[name])];
  return table("Scores and coverage", rows, [
    ["Slice", (slice) => slice.title],
    rows.some((slice) => slice.scores.verdict) && ["Verdict", (slice) => verdictMark(slice.scores), true],
    rows.some((slice) => known(slice.scores.calibration_p_adjusted)) && ["Adjusted P", (slice) => pText(slice.scores.calibration_p_adjusted)],
    counted("Resolved", "resolved"),
    anyHas("unresolved") && counted("Unresolved", "unresolved"),
    anyHas("not_due") && counted("Not due", "not_due"),
    anyHas("late") && counted("Late", "late"),
    anyHas("overdue") && counted("Overdue", "overdue"),
    anyHas("missing") && counted("Missing", "missing"),
    anyHas("invalid") && counted("Invalid", "invalid"),
    ["Coverage", (slice) => shareText(slice.scores.coverage)],
    settings.clustered && counted("Clusters", "clusters"),
    [MEASURES.brier, (slice) => estimateText(slice.scores, "brier")],
    [MEASURES.log_score, (slice) => estimateText(slice.scores, "log_score")],
    [MEASURES.ece, (slice) => estimateText(slice.primary, "ece")],
  ], { rowKind: (slice) => (slice === chosen && rows.length > 1 ? "chosen" : "") });
}

