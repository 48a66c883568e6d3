// ECE against the number of bins: a panel for each kind of rule, on one scale.

// Three to six round values from 0 that cover `most`.
function roundTicks(most) {
  const power = 10 ** Math.floor(Math.log10(most / 5));
  const step = power * [1, 2, 5, 10].find((factor) => most / (factor * power) <= 5);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, at) => +(at * step).toPrecision(2));
}

// Rules that are alone in their kind share the last panel.
function sweepPanels(rules) {
  const kinds = new Map();
  for (const rule of rules) {
    const kind = rule.rule.replace(/^(width|quantile|logit):\d+/, "$1:K");
    kinds.set(kind, [...(kinds.get(kind) ?? []), rule]);
  }
  const panels = [...kinds].filter(([, own]) => own.length > 1).map(([title, own]) =>
    ({ title, series: true, rules: own.sort((a, b) => a.bins_requested - b.bins_requested) }));
  const alone = [...kinds.values()].filter((own) => own.length === 1).flat();
  return alone.length ? [...panels, { title: panels.length ? "Other rules" : "Rules", rules: alone }] : panels;
}

function sweepChart({ title, series, rules }, ticks, primary, chooseRule) {
  const tickLabel = (tick) => (tick > 0 && ticks[1] < 1e-7 ? tick.toExponential() : tickText(tick));
  const left = Math.max(50, 20 + 6 * Math.max(...ticks.map((tick) => tickLabel(tick).length)));
  const [right, top, bottom] = [352, 16, 190];
  const places = rules.map((rule, at) => (series ? rule.bins_requested : at));
  const [first, last] = series ? [places[0], places.at(-1)] : [-0.5, rules.length - 0.5];
  const toX = (place) => left + 8 + ((right - left - 16) * (place - first)) / (last - first);
  const toY = (ece) => bottom - ((bottom - top) * ece) / ticks.at(-1);
  const trace = (name) => rules.flatMap((rule, at) => (known(rule[name]) ? [[toX(places[at]), toY(rule[name])]] : []));
  const joined = (points) => (points.length ? `M${points.join("L")}` : "");
  const dashes = (name) => trace(name).map(([x, y]) => `M${x - 12} ${y}h24`);
  const [lows, highs] = [trace("ece_low"), trace("ece_high")];
  const step = Math.max(1, roundTicks(last - first)[1]);
  const xLabels = series
    ? Array.from({ length: 7 }, (_, at) => (Math.ceil(first / step) + at) * step).filter((place) => place <= last).map((place) => [place, place])
    : rules.slice(0, rules.length > 4 ? 0 : 4).map(({ rule }, at) => [at, rule.length > 14 ? `${rule.slice(0, 12)}…` : rule]);
  const own = rules.findIndex(({ rule }) => rule === primary.rule);
  const chart = svg("svg", { class: "chart", viewBox: "0 0 360 228", role: "img", "aria-label": `ECE under ${title}` },
    ticks.map((tick) => [svgPath("grid", `M${left} ${toY(tick)}H${right}`), svgText(left - 5, toY(tick) + 4, "end", tickLabel(tick))]),
    series ? svgPath("ribbon", joined([...lows, ...highs.reverse()]))
      : svgPath("band", lows.map(([x, y], at) => upright(x, y, highs[at][1])), { "stroke-width": Math.min(14, 200 / rules.length) }),
    svgPath("reference", series ? joined(trace("ece_noise")) : dashes("ece_noise")),
    svgPath("primary-level", `M${left} ${toY(primary.ece)}H${right}`),
    series && svgPath("line", joined(trace("ece"))),
    rules.length <= 50 && trace("ece").map(([cx, cy]) => svg("circle", { class: "point", cx, cy, r: 2 })),
    own >= 0 && [
      svgPath("primary", `M${toX(places[own])} ${toY(primary.ece) - 7}l7 7-7 7-7-7z`),
      svgText(clamp(toX(places[own]), left + 22, right - 16), toY(primary.ece) - 10, "middle", "primary", { class: "count" }),
    ],
    svgPath("frame", `M${left} ${top}V${bottom}H${right}`),
    xLabels.map(([place, label]) => [svgPath("frame", `M${toX(place)} ${bottom}v3`), svgText(toX(place), bottom + 15, "middle", label)]),
    series && svgText((left + right) / 2, bottom + 31, "middle", "Number of bins, K"),
    svgText(-(top + bottom) / 2, 10, "middle", "ECE", { transform: "rotate(-90)" }));
  return addProbe(chart, rules.map((rule, at) => ({
    x: toX(places[at]),
    y: toY(rule.ece),
    choose: () => chooseRule(rule.rule),
    describe: () => [html("b", {}, rule.rule), definitions([
      ["ECE", estimateText(rule, "ece")],
      ["From noise", figureText(rule.ece_noise)],
      ["Bins", `${rule.bins} (${rule.empty_bins} empty, ${rule.sparse_bins} sparse)`],
    ])],
  })));
}

function sweepFigures(slice, chooseRule) {
  const rules = slice.rows("rules").filter((rule) => known(rule.ece));
  const most = Math.max(1e-9, ...rules.flatMap((rule) => [rule.ece, rule.ece_high ?? 0, rule.ece_noise ?? 0]));
  return html("div", { class: "panels" }, sweepPanels(rules).map((panel) =>
    html("figure", {}, html("b", {}, panel.title), sweepChart(panel, roundTicks(most), slice.primary, chooseRule))));
}

