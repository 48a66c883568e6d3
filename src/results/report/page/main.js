// The controls, and the page's order.

const SECTIONS = {
  edge: edgeSection,
  baseline: baselineSection,
  leaderboard: leaderboardSection,
  subgroups: subgroupsSection,
  monitor: monitorSection,
  timeline: timelineSection,
  rules: rulesSection,
  populations: populationsSection,
  groups: multiplesSection("Groups", 1),
  periods: multiplesSection("Periods", 2),
  comparisons: comparisonsSection,
  recalibration: recalibrationSection,
  power: powerSection,
  scores: scoresSection,
};

function probePrimaryDiagram() {
  const chart = document.querySelector("#primary svg");
  const [x, y] = chart.dataset.origin.split(" ").map(Number);
  const [low, high] = chart.dataset.range.split(" ").map(Number);
  const side = Number(chart.dataset.scale) * (high - low);
  const bins = wholeArchive.rows("bins");
  const range = { low, high, inLogOdds: fittedRange(bins, []).inLogOdds };
  addBinProbe(chart, bins, range, (p) => x + side * placeIn(range, p), (rate) => y - side * placeIn(range, rate),
    document.querySelector("#primary table"));
}

function omissions() {
  const total = results.parts.slices.slices;
  const swept = slices.filter((slice) => slice.pieces.sweep).length;
  if (swept === total) return null;
  return html("p", { class: "note", id: "omissions" },
    `To stay small, this page holds the primary rule for ${countText(slices.length)} of ${countOf(total, "slice")}, `,
    `and other rules' bins for ${countText(swept)}. The CSV tables hold everything.`);
}

const opened = new Set();

// It stays open or shut when another slice is chosen.
function folded(id, content) {
  if (!content) return "";
  const [title, ...body] = content;
  const section = html("details", { id }, html("summary", {}, title), body);
  section.open = opened.has(id);
  section.ontoggle = () => opened[section.open ? "add" : "delete"](id);
  return section;
}

function explorer() {
  const choice = { name: [...wholeArchive.name] };
  const content = html("div");
  const draw = () => {
    const slice = sliceNamed(choice.name);
    tip.hidden = true;
    content.replaceChildren(...(slice
      ? Object.entries(SECTIONS).map(([id, section]) => folded(id, section(slice, choice)))
      : [absentSlice()]));
  };
  const controls = DIMENSIONS.map((dimension, at) => {
    const select = html("select", { id: dimension }, labels[at].map((label) => new Option(label, label)));
    select.onchange = () => {
      choice.name[at] = select.value;
      draw();
    };
    return labels[at].length > 1 && html("label", {}, `${dimension} `, select);
  });
  draw();
  return html("div", {},
    slices.length > 1 && html("div", { class: "controls", id: "slice-controls" }, html("b", {}, "Slice shown below"), controls),
    omissions(), content);
}

if (wholeArchive) {
  illustrateAnswers();
  probePrimaryDiagram();
}
document.querySelector("main").append(
  wholeArchive ? explorer() : leftTo("the other figures are", "the CSV tables"),
  folded("record", recordSection()));
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((section) => (section.open = true)));
