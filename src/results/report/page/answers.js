// A small picture for each of the answers with which the page opens.

const [CARD_WIDTH, CARD_HEIGHT, CARD_LINES] = [270, 135, 5];

function calibrationChart(slice) {
  const bins = slice.rows("bins").filter((bin) => known(bin.event_rate));
  if (!bins.length) return null;
  const range = fittedRange(bins, slice.rows("histogram"));
  const gaps = gapRange(bins);
  const plot = new Plot("The gap of each primary bin", CARD_WIDTH, CARD_HEIGHT, [0, 1], [gaps.low, gaps.high]);
  const gapTo = (rate, bin) => (known(rate) ? rate - bin.mean_probability : null);
  return plot.finish([`Forecast${range.inLogOdds ? ", in log-odds" : ""}`, "Gap"], (end) => tickText(end ? range.high : range.low), bins.map((bin) => ({
    ...bin,
    at: placeIn(range, bin.mean_probability),
    value: bin.gap,
    low: gapTo(bin.rate_low, bin),
    high: gapTo(bin.rate_high, bin),
    kind: bin.support,
    title: bin.interval,
  })));
}

function winnerChart(winner) {
  const lowEnd = ({ scores }) => scores.observed_edge_low ?? -Infinity;
  const others = withSiblings(wholeArchive).filter((part) => part !== winner && part !== wholeArchive).sort((a, b) => lowEnd(b) - lowEnd(a));
  return forest("Observed edge, against the claimed", [winner, ...others].slice(0, CARD_LINES).map(({ title, scores }) => ({
    label: title,
    value: scores.observed_edge,
    low: scores.observed_edge_low,
    high: scores.observed_edge_high,
    marked: scores.observed_edge > 0 && (scores.edge_p_adjusted ?? 1) <= ALPHA,
  })), { ends: ["loses", "observed edge"], width: CARD_WIDTH });
}

const heldOutChart = (slice, isWanted, before) =>
  forest("Change in the held-out Brier score", slice.rows("recalibration").filter((row) => row.measure === "brier" && isWanted(row.method))
    .map((row) => ({ ...row, label: row.method, value: row.difference, marked: row.verdict === "better" })),
  { ends: [`better than ${before}`, "worse"], width: CARD_WIDTH });

// Each takes the slice that the answer names, and the answer's words.
const PICTURES = {
  Calibration: calibrationChart,
  Edge: (slice) => edgeChart(slice.rows("edge"), CARD_WIDTH, CARD_HEIGHT),
  Winner: winnerChart,
  Baseline: (slice) => skillChart(withSiblings(slice).filter((part) => part.rows("skill").length).slice(0, CARD_LINES), CARD_WIDTH),
  Best: (slice) => leaderboardChart(slice.rows("leaderboard").slice(0, CARD_LINES), CARD_WIDTH),
  Search: (slice) => subgroupChart(slice.rows("subgroups").slice(0, CARD_LINES), CARD_WIDTH),
  Monitor: (slice) => monitorChart(slice, CARD_LINES, CARD_WIDTH),
  Changed: (slice, words) =>
    timelineChart(slice.rows("timeline"), words.includes("overconfidence went") ? "overconfidence" : "mean_gap", CARD_WIDTH, CARD_HEIGHT),
  Map: (slice) => heldOutChart(slice, (method) => method !== "blend", "no map"),
  Blend: (slice) => heldOutChart(slice, (method) => method === "blend", "the baseline"),
};

function illustrateAnswers() {
  for (const card of document.querySelectorAll("[data-answer]")) {
    const slice = sliceNamed(DIMENSIONS.map((dimension) => card.dataset[dimension]));
    filled(card, {}, [slice && PICTURES[card.dataset.answer]?.(slice, card.textContent)]);
  }
}
