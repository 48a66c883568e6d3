// Several groups on one reliability diagram. Each has a shape as well as a colour, and a row of counts.

const OVERLAY_STYLES = [
  ["#0072b2", "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0"],
  ["#d55e00", "m-3.5-3.5h7v7h-7z"],
  ["#009e73", "m0-4.5l4.5 8h-9z"],
  ["#cc79a7", "m0-5l5 5l-5 5l-5-5z"],
  ["#000000", "m0 4.5l4.5-8h-9z"],
  ["#b8860b", "m-4.5 0l8-4.5v9z"],
];
const MOST_COUNTED_BINS = 12;

function overlay(parts, size = 480) {
  const range = fittedRange(parts.flatMap((part) => part.rows("bins")), []);
  const [left, top, inset] = [42, 12, 8];
  const side = size - left - 6;
  const bottom = top + side;
  const toX = (p) => left + inset + (side - 2 * inset) * placeIn(range, p);
  const toY = (rate) => bottom - inset - (side - 2 * inset) * clamp(placeIn(range, rate), -0.014, 1.014);
  const columns = Math.max(...parts.map((part) => part.rows("bins").length));
  const pitch = columns <= MOST_COUNTED_BINS ? 30 : 16;
  const chart = svg("svg", { class: "chart overlay", viewBox: `0 0 ${size} ${bottom + 44 + pitch * parts.length}`, role: "img", "aria-label": "Groups on one reliability diagram" },
    svgPath("reference", `M${toX(range.low)} ${toY(range.low)}L${toX(range.high)} ${toY(range.high)}`),
    svgPath("frame", `M${left} ${top}v${side}h${side}`, { "stroke-width": 0.7 }),
    axisTicks([range, range], true, left, bottom, toX, toY),
    svgText(left + side / 2, bottom + 30, "middle", "Forecast probability"),
    svgText(-top - side / 2, 11, "middle", "Observed event rate", { transform: "rotate(-90)" }));
  parts.forEach((part, at) => {
    const [colour, shape] = OVERLAY_STYLES[at];
    const mark = (x, y, isSolid) => svg("path", { d: `M${x} ${y}${shape}`, stroke: colour, fill: isSolid ? colour : "#fff" });
    const bins = part.rows("bins");
    const nudge = 4 * (at - (parts.length - 1) / 2); // So that no interval hides another.
    const keyY = bottom + 50 + pitch * at;
    filled(chart, {}, [
      bins.filter((bin) => known(bin.event_rate)).map((bin) => {
        const x = toX(bin.mean_probability) + nudge;
        return [
          known(bin.rate_low) && svg("path", { d: upright(x, toY(bin.rate_low), toY(bin.rate_high)), stroke: colour, opacity: bin.support === "ok" ? 0.75 : 0.25 }),
          mark(x, toY(bin.event_rate), bin.support === "ok"),
        ];
      }),
      mark(left - 10, keyY - 4, true),
      svgText(left, keyY, "start", `${part.title.slice(0, 44)}: ${countText(part.scores.resolved)}, ${part.scores.verdict}`),
      columns <= MOST_COUNTED_BINS && bins.map((bin, place) =>
        svgText(left + (side * (place + 0.5)) / columns, keyY + 13, "middle", bin.count < 1e4 ? countText(bin.count) : shortCounts.format(bin.count), { class: "count" })),
    ]);
  });
  return chart;
}

const overlayCaption = (parts) => [
  `Primary rule ${parts[0].primary.rule}. The whole archive has ${countOf(wholeArchive.scores.resolved, "resolved forecast")}.`,
  `Lines are ${LEVEL} intervals, hollow marks are sparse bins, and the dashed diagonal is perfect calibration.`,
  "Marks are moved slightly sideways. The key gives each group's resolved forecasts, and under it those of each bin if they fit.",
].join(" ");

function overlayFigure(parts) {
  const chosen = new Set(parts.slice(0, 4));
  const holder = html("div");
  const boxes = parts.slice(0, 60).map((part) => {
    const box = html("input", { type: "checkbox" });
    box.checked = chosen.has(part);
    box.onchange = () => {
      chosen[box.checked ? "add" : "delete"](part);
      draw();
    };
    return [box, part.name[1]];
  });
  function draw() {
    const shown = parts.filter((part) => chosen.has(part));
    for (const [box] of boxes) box.disabled = shown.length === (box.checked ? 1 : OVERLAY_STYLES.length);
    holder.replaceChildren(captioned("On one diagram", overlay(shown), overlayCaption(shown),
      saveButton("groups", () => chartFile(overlay(shown), overlayCaption(shown)))));
  }
  draw();
  return html("div", { class: "pair", id: "overlay" }, holder,
    html("div", { class: "controls" }, boxes.map(([box, label]) => html("label", {}, box, ` ${label}`))));
}
