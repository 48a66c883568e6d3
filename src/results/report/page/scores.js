// A slice's verdict and scores. A figure that the run lacks is left out.

// Only "miscalibrated" stands out: no other verdict is evidence, for calibration or against it.
const verdictMark = ({ verdict }) =>
  verdict && html("span", verdict === "miscalibrated" ? { class: "miscalibrated" } : {}, verdict);

const verdictWithP = (scores) => scores.verdict && [
  verdictMark(scores),
  known(scores.calibration_p_adjusted) && ` (adjusted P\u00a0=\u00a0${pText(scores.calibration_p_adjusted)})`,
];

const knownDefinitions = (pairs) => definitions(pairs.filter(([, text]) => text));

function calibrationFigures(scores) {
  const estimate = (name) => known(scores[name]) && estimateText(scores, name);
  const figures = knownDefinitions([
    ["Verdict", verdictWithP(scores)],
    ["Mean gap", estimate("mean_gap")],
    ["Slope", estimate("slope")],
    ["Intercept", estimate("intercept")],
    ["Detectable gap", estimate("detectable_gap")],
    ["Error", known(scores.error_bound) &&
      `at most ${figureText(scores.error_bound)}, ${scores.within_tolerance ? "within" : "not shown to be within"} tolerance`],
    ["Shared shocks", scores.shared_shocks > 0 && "allowed for"],
  ]);
  return figures.hasChildNodes() && html("div", { id: "calibration" },
    figures,
    note(`Brackets hold ${LEVEL} intervals. Perfect calibration has a mean gap of 0, a slope of 1 and an intercept of 0.`,
      scores.verdict === "no gap shown" && " “No gap shown” is not evidence of calibration: a gap may be too small for these data to show."));
}

function scoresSection(slice) {
  const related = new Set([wholeArchive, ...withSiblings(slice)]);
  const scores = slice.scores;
  const plain = (name) => known(scores[name]) && figureText(scores[name]);
  return [
    heading("Scores and coverage", slice),
    calibrationFigures(scores),
    note(`Lower scores are better; brackets hold ${LEVEL} intervals. Coverage is the share of rows that are resolved.`),
    withMore([...related], 25, "slice", (rows) => scoreTable(rows, slice)),
    html("h3", {}, "Figures that need no bins"),
    html("div", { class: "panels" },
      knownDefinitions([
        ["Base rate", plain("base_rate")],
        ["Mean forecast", plain("mean_probability")],
        ["Distinct forecasts", countText(scores.distinct_probabilities)],
        ["Certain and wrong", countText(scores.certain_and_wrong)],
      ]),
      knownDefinitions([
        ["Miscalibration (MCB)", plain("mcb")],
        ["Discrimination (DSC)", plain("dsc")],
        ["Uncertainty", plain("uncertainty")],
        ["AUC", plain("auc")],
      ]),
      knownDefinitions([
        ["Smooth ECE", plain("smooth_ece")],
      ])),
  ];
}

