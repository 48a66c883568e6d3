// A diagram as an SVG file that stands alone, with its caption.

const SAVED_STYLES = ["fill", "stroke", "stroke-width", "stroke-dasharray", "font-size", "font-family", "opacity", "paint-order"];

// What the slice holds, and what it was chosen from.
function sliceCaption(slice, rule, kind) {
  const { resolved, clusters, verdict } = slice.scores;
  const population = slice.name[0];
  const selection = settings.populations.find((definition) => {
    const name = definition.split(":")[0].trim();
    return population === name || population === `not ${name}`;
  });
  const full = (selection && slice.varied(0, "all")) || wholeArchive;
  return [
    `${slice.title}: ${countOf(resolved, "resolved forecast")}${settings.clustered ? ` in ${countOf(clusters, "cluster")}` : ""}.`,
    selection && `Selection ${selection}.`,
    full !== slice && `The ${full === wholeArchive ? "whole archive" : "full population"} has ${countText(full.scores.resolved)} resolved.`,
    `Verdict: ${verdict}.`,
    rule === slice.primary.rule ? `Primary rule ${rule}.` : `Rule ${rule}, a check on the primary rule ${slice.primary.rule}.`,
    settings.weight && `Means and rates are weighted by ${settings.weight}.`,
    kind === "gap" && "A sparse bin's interval may go on beyond the axis.",
    `Hollow bins are sparse. Lines are ${LEVEL} intervals, and the dashed ${kind === "gap" ? "line" : "diagonal"} is perfect calibration.`,
  ].filter(Boolean).join(" ");
}

// Lines that fit that width in the caption's font. Only a word too long for a line is cut.
function wrapped(text, width) {
  const pen = html("canvas").getContext("2d");
  pen.font = "11px Helvetica, Arial, sans-serif";
  const fits = (line) => pen.measureText(line).width <= width;
  const lines = [""];
  for (const word of text.trim().split(" ")) {
    if (lines.at(-1)) fits(`${lines.at(-1)} ${word}`) ? (lines[lines.length - 1] += " ") : lines.push("");
    for (const letter of word) fits(lines.at(-1) + letter) ? (lines[lines.length - 1] += letter) : lines.push(letter);
  }
  return lines;
}

// The chart must be 480 units wide.
function chartFile(chart, caption) {
  document.body.append(chart); // Only there does it have styles.
  for (const node of chart.querySelectorAll("*")) {
    const style = getComputedStyle(node);
    for (const name of SAVED_STYLES) node.setAttribute(name, style.getPropertyValue(name));
  }
  chart.remove();
  chart.querySelector(".void")?.setAttribute("fill", "url(#empty)");
  const lines = wrapped(caption, 464);
  const top = chart.viewBox.baseVal.height + 14;
  const height = top + 15 * lines.length;
  chart.prepend(svg("defs", {}, document.getElementById("empty").cloneNode(true)), svg("rect", { width: 480, height, fill: "#fff" }));
  return new XMLSerializer().serializeToString(filled(chart, { viewBox: `0 0 480 ${height}`, width: 480, height }, [
    svg("g", { class: "caption", "font-size": 11, "font-family": "Helvetica, Arial, sans-serif" },
      lines.map((line, at) => svgText(8, top + 15 * at, "start", line))),
  ]));
}

function saveButton(title, makeFile) {
  const button = html("button", { type: "button", class: "save", "aria-label": `Save the diagram of ${title} as SVG` }, "Save as SVG");
  button.onclick = () => html("a", {
    href: `data:image/svg+xml;charset=utf-8,${encodeURIComponent(makeFile())}`,
    download: `${title.replace(/[^\w.-]+/g, "_").slice(0, 80)}.svg`,
  }).click();
  return button;
}

const saveSliceButton = (slice, rule = slice.primary.rule, kind = "rate") => saveButton(slice.title, () => {
  const [bins, histogram] = [slice.bins(rule), slice.rows("histogram")];
  const range = fittedRange(bins, histogram);
  return chartFile(diagram(bins, range, 480, { title: slice.title, histogram, kind }),
    `${sliceCaption(slice, rule, kind)} ${cutRemark(range).textContent ?? ""}`);
});
