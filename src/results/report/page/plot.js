// Estimates with upright intervals, along one axis and around a line at 0.

class Plot {
  // `across` are the ticks of the lower axis, and `heights` the values that must be in view.
  constructor(title, width, height, across, heights) {
    [this.across, this.upward] = [across, ticksAround(Math.min(0, ...heights), Math.max(0, ...heights))];
    [this.left, this.right, this.top, this.bottom] = [52, width - 14, 8, height - 32];
    this.chart = svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title });
  }

  toX = (value) => this.left + 4 + ((this.right - this.left - 8) * (value - this.across[0])) / (this.across.at(-1) - this.across[0]);
  toY = (value) => this.bottom - (this.bottom - this.top) * clamp((value - this.upward[0]) / (this.upward.at(-1) - this.upward[0]), 0, 1);

  add(...marks) { filled(this.chart, {}, marks); }

  // `points` are {at, value, low, high, count, clusters, kind, title}. One with no interval reaches both edges.
  finish([acrossName, upwardName], acrossLabel, points) {
    const { left, right, top, bottom, toX, toY } = this;
    const spaced = (ticks, room) => {
      const zero = Math.max(ticks.indexOf(0), 0);
      return ticks.filter((_, at) => (at - zero) % Math.ceil(ticks.length / room) === 0);
    };
    const anchor = (tick) => (tick === this.across.at(-1) ? "end" : tick === this.across[0] ? "start" : "middle");
    this.add(
      svgPath("frame", `M${left} ${top}V${bottom}H${right}M${left} ${toY(0)}H${right}`, { "stroke-width": 0.7 }),
      spaced(this.upward, (bottom - top) / 15).map((tick) => svgText(left - 4, toY(tick) + 4, "end", figureTick(tick))),
      spaced(this.across, (right - left) / 45).map((tick) => svgText(toX(tick), bottom + 14, anchor(tick), acrossLabel(tick))),
      svgText((left + right) / 2, bottom + 28, "middle", acrossName),
      svgText(-(top + bottom) / 2, 11, "middle", upwardName, { transform: "rotate(-90)" }),
      points.map(({ at, value, low, high, kind }) => svg("g", { class: known(low) ? kind : "untested" },
        svgPath("line", upright(toX(at), toY(low ?? -Infinity), toY(high ?? Infinity))),
        svg("circle", { class: `point ${kind}`, cx: toX(at), cy: toY(value), r: 3 }))));
    return addProbe(this.chart, points.map(({ at, value, low, high, count, clusters, title }) => ({
      x: toX(at),
      y: toY(value),
      describe: () => [html("b", {}, title), definitions([
        ["Count", countText(count)],
        ["Clusters", countText(clusters)],
        [upwardName, figureText(value, true)],
        [`${LEVEL} interval`, known(low) ? intervalText(low, high) : "not tested"],
      ])],
    })));
  }
}
