// A point's figures, by pointer or by the arrow keys.

const tip = document.getElementById("tip");

// `points` are {x, y, describe, row?, choose?} in the chart's coordinates, in the arrow keys' order.
function addProbe(chart, points, { rowsMatter = false } = {}) {
  if (!points.length) return chart;
  const ring = svg("circle", { class: "ring", r: 8 });
  let current = -1;

  function hide() {
    points[current]?.row?.classList.remove("probed");
    current = -1;
    ring.remove();
    tip.hidden = true;
  }

  function show(index) {
    if (index === current) return;
    hide();
    const { x, y, describe, row } = points[(current = index)];
    row?.classList.add("probed");
    chart.append(filled(ring, { cx: x, cy: y }, []));
    tip.replaceChildren(...describe());
    tip.hidden = false;
    tip.style.left = "0";
    const at = new DOMPoint(x, y).matrixTransform(chart.getScreenCTM());
    const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
    const left = at.x + 16 < room ? at.x + 16 : at.x - 16 - tip.offsetWidth;
    const top = at.y + 16 + tip.offsetHeight < innerHeight ? at.y + 16 : at.y - 16 - tip.offsetHeight;
    tip.style.left = `${scrollX + Math.max(4, Math.min(left, room))}px`;
    tip.style.top = `${scrollY + top}px`;
  }

  chart.onpointermove = chart.onpointerdown = (event) => {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(chart.getScreenCTM().inverse());
    const distance = ({ x, y }) => (rowsMatter ? Math.abs(y - at.y) : Math.hypot(x - at.x, (y - at.y) / 8));
    show(points.reduce((best, point, index) => (distance(point) < distance(points[best]) ? index : best), 0));
  };
  chart.onkeydown = (event) => {
    const last = points.length - 1;
    const next = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: last }[event.key];
    if (event.key === "Escape") hide();
    if (event.key === "Enter") points[current]?.choose?.();
    if (next === undefined) return;
    event.preventDefault();
    show(Math.max(0, Math.min(next, last)));
  };
  chart.onclick = () => points[current]?.choose?.();
  chart.onpointerleave = (event) => void (event.pointerType === "touch" || hide());
  chart.addEventListener("focus", () => current < 0 && show(0));
  chart.addEventListener("blur", hide);
  chart.setAttribute("tabindex", 0);
  return chart;
}

// Empty bins beyond the axes' range are skipped.
function addBinProbe(chart, bins, { low, high }, toX, toY, table) {
  const describe = (bin) => [
    html("b", {}, `${bin.interval}${bin.support === "ok" ? "" : `, ${bin.support}`}`),
    definitions([
      ["Count", countText(bin.count)],
      ["Events", countText(bin.events)],
      ["Unresolved", countText(bin.unresolved)],
      ...(settings.clustered
        ? [["Clusters", countText(bin.clusters)], ["Effective count", countText(bin.effective_count)]]
        : []),
      ["Mean forecast", figureText(bin.mean_probability)],
      ["Event rate", figureText(bin.event_rate)],
      [`${LEVEL} interval`, intervalText(bin.rate_low, bin.rate_high)],
      ["Band", intervalText(bin.band_low, bin.band_high)],
    ]),
  ];
  const rows = table?.querySelectorAll("tbody tr");
  return addProbe(chart, bins.flatMap((bin, index) => {
    if (!bin.count && high - low < 1 && (bin.upper <= low || bin.lower >= high)) return [];
    const mean = bin.mean_probability ?? (Math.max(bin.lower, low) + Math.min(bin.upper, high)) / 2;
    return { x: toX(mean), y: toY(bin.event_rate ?? mean, mean), describe: () => describe(bin), row: rows?.[index] };
  }));
}

