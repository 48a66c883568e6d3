// The folded sections. Each takes the chosen slice, and gives its heading and content, or nothing.

const heading = (title, slice) =>
  html("h2", {}, title, slices.length > 1 && slice && [" ", html("span", { class: "slice" }, slice.title)]);

function ruleFigure(slice, rule, role, kind) {
  const bins = slice.bins(rule);
  if (!bins.length) return html("div", {}, html("b", {}, rule), leftTo("these bins are", "bins.csv"));
  const figures = [slice.primary, ...slice.rows("rules")].find((row) => row.rule === rule);
  const rows = binTable(bins);
  const histogram = slice.rows("histogram");
  const range = fittedRange(bins, histogram);
  return html("div", { "data-rule": rule },
    html("figure", {},
      html("b", {}, `${role}: ${rule}`),
      diagram(bins, range, 400, { title: `${slice.title} under ${rule}`, histogram, table: rows, kind }),
      html("figcaption", {},
        figures && `ECE ${estimateText(figures, "ece")}`,
        known(figures?.ece_noise) && `; noise alone gives ${figureText(figures.ece_noise)}`,
        cutRemark(range), saveSliceButton(slice, rule, kind))),
    rows);
}

function rulesSection(slice, choice) {
  const others = wholeArchive.rows("rules").slice(1).map(({ rule }) => rule);
  choice.rule ??= others.find((rule) => rule === slice.primary.rule.replace("width", "quantile")) ?? others[0];
  // Alone, the whole archive's rates would only repeat the primary diagram.
  choice.kind ??= others.length || slices.length > 1 ? "rate" : "gap";
  const pair = html("div", { class: "pair", id: "rule-pair" });
  const select = html("select", { id: "rule" }, others.map((rule) => new Option(rule, rule)));
  const kinds = html("select", { id: "kind" }, new Option("event rates", "rate"), new Option("gaps", "gap"));
  const draw = () => {
    [select.value, kinds.value] = [choice.rule, choice.kind];
    pair.replaceChildren(ruleFigure(slice, slice.primary.rule, "Primary", choice.kind));
    if (choice.rule) pair.append(ruleFigure(slice, choice.rule, "Check", choice.kind));
  };
  const chooseRule = (rule) => {
    if (others.includes(rule)) choice.rule = rule;
    draw();
  };
  select.onchange = () => chooseRule(select.value);
  kinds.onchange = () => {
    choice.kind = kinds.value;
    draw();
  };
  draw();
  const controls = html("div", { class: "controls" },
    others.length > 0 && html("label", {}, "Beside the primary, show ", select), html("label", {}, "Draw ", kinds));
  if (!others.length) return [heading("Bins", slice), controls, pair];
  return [
    heading("Do the bins matter?", slice),
    slice.rows("rules").length
      ? [note(`Points are the ECE and the shade its ${LEVEL} interval. The dashed line is what noise alone gives a calibrated forecaster, and the dotted one the primary's ECE. An ECE near the dashed line does not show calibration. Other rules check the primary; they never replace it.`),
        sweepFigures(slice, chooseRule)]
      : leftTo("this slice's other rules are", "rules.csv"),
    controls,
    pair,
  ];
}

function populationsSection(slice) {
  const full = slice.varied(0, "all");
  return settings.populations.length > 0 && full && [
    heading("Selected populations", full),
    settings.populations.map((definition) => {
      const [, name, expression] = definition.match(/^\s*([^:]*?)\s*:\s*(.*)$/s);
      const shown = [["all", "Full population"], [name, name], [`not ${name}`, `not ${name}`]];
      const selected = slice.varied(0, name)?.scores.rows;
      return [
        html("h3", {}, name, " ", html("code", {}, expression)),
        known(selected) && note(`It selects ${countText(selected)} of ${countOf(full.scores.rows, "row")}.`),
        html("div", { class: "panels" }, shown.map(([label, title]) => {
          const part = slice.varied(0, label);
          return part ? sliceFigure(part, title, 320) : html("figure", {}, html("b", {}, title), absentSlice());
        })),
      ];
    }),
  ];
}

function absentSlice() {
  const complete = slices.length === results.parts.slices.slices;
  return note(complete ? "This slice has no rows." : "This slice has no rows, or was left to the CSV tables to keep this page small.");
}

// The slices that differ from the chosen one only in their group, or only in their period.
const siblings = (slice, dimension) =>
  labels[dimension].filter((label) => label !== "all").map((label) => slice.varied(dimension, label)).filter(Boolean);

const multiplesSection = (title, dimension) => (slice) => {
  const parts = siblings(slice, dimension);
  return parts.length > 0 && [
    heading(title, slice.varied(dimension, "all")),
    dimension === 1 && parts.length > 1 && overlayFigure(parts),
    note(`Event rate against forecast under ${slice.primary.rule}. Bars beneath show the counts. Hollow points are sparse, and hatched ranges empty.`),
    withMore(parts, 30, DIMENSIONS[dimension], (shown) =>
      html("div", { class: "multiples" }, shown.map((part) => sliceFigure(part, part.name[dimension], 210)))),
  ];
};

// A section for a table that only some slices have.
const studySection = (title, part, content) => (slice) => {
  if (!results.parts[part]) return null;
  const kept = slices.reduce((sum, { pieces }) => sum + (pieces[part]?.length ?? 0), 0);
  return [
    heading(title, slice),
    slice.rows(part).length ? content(slice.rows(part)) : note("This page has none for this slice."),
    kept < results.parts[part].rows && leftTo(`${countOf(results.parts[part].rows - kept, "row")} of the run's are`, `${part}.csv`),
  ];
};

const comparisonsSection = studySection("Paired comparisons", "comparisons", (rows) => [
  note("First less second, on the forecasts that match; lower is better. The interval is for one pair, and the verdict is adjusted for the number of pairs."),
  [...new Set(rows.map((row) => row.measure))].map((measure) => [
    html("h3", {}, MEASURES[measure] ?? measure),
    withMore(rows.filter((row) => row.measure === measure), 15, "pair", comparisonTable),
  ]),
]);

const recalibrationSection = (slice) => studySection("What do we ship? Held-out recalibration", "recalibration", (rows) => [
  mapFigure(slice.rows("recalibration_final")),
  note(rows[0].held_out_from
    ? `Fitted on ${countOf(rows[0].train_clusters, "cluster")} and judged on ${countText(rows[0].test_clusters)} others, from ${rows[0].held_out_from} on.`
    : `Each fifth of ${countOf(rows[0].test_clusters, "cluster")} is judged by a map fitted on the others.`,
  " After less before; lower is better."),
  recalibrationTable(rows),
])(slice);

function recordSection() {
  const run = embedded("run");
  if (!run) return [heading("The record"), leftTo("the record of the run is", "run.json")];
  const { plan = {}, inputs = [], verdict, summary, ...rest } = run; // The page has said both.
  const described = (value) => {
    if (typeof value === "number") return Number.isInteger(value) ? countText(value) : +value.toPrecision(3);
    if (typeof value === "boolean") return value ? "yes" : "no";
    if (value === null || typeof value !== "object") return value;
    if (Array.isArray(value)) return value.length ? value.map((item) => html("div", {}, described(item))) : "none";
    return Object.entries(value).map(([name, item], at) => [at ? "; " : "", `${name.replaceAll("_", " ")}: `, described(item)]);
  };
  const isEmpty = (value) => value === "" || value === null || value.length === 0;
  const quoted = (word) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const toml = Object.entries(plan).filter(([, value]) => !isEmpty(value)).map(([name, value]) =>
    `${name} = ${name === "seed" && !Number.isSafeInteger(value) ? `"${settings.seed}"` : JSON.stringify(value)}`);
  return [
    heading("The record"),
    definitions(Object.entries({ inputs, ...rest }).filter(([, value]) => !isEmpty(value))
      .map(([name, value]) => [name.replaceAll("_", " "), described(value)])),
    html("h3", {}, "To repeat the run"),
    note("Save this as plan.toml. With the same inputs, the command below gives the same tables on any machine."),
    html("pre", { id: "plan" }, toml.join("\n")),
    html("pre", { id: "command" }, `calsweep analyze ${inputs.filter(({ role }) => !role).map(({ name }) => quoted(name.replace(/^-/, "./-"))).join(" ")} --plan plan.toml --out again`),
  ];
}

