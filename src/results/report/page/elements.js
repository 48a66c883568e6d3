// Elements and figures. Text only ever enters the page as text nodes.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const svgText = (x, y, anchor, text, attributes = {}) =>
  svg("text", { x, y, "text-anchor": anchor, ...attributes }, text);

const svgPath = (kind, steps, attributes = {}) =>
  svg("path", { class: kind, d: [steps].flat().join(""), ...attributes });

const note = (...text) => html("p", { class: "note" }, text);

const definitions = (pairs) =>
  html("dl", {}, pairs.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));

const known = (value) => value !== null && value !== undefined;

const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const countText = (count) => (known(count) ? wholeNumbers.format(count) : "–");
const countOf = (count, noun) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;

const ROUNDING_ERROR = 1e-12;

// Three, or as many as keep two digits of the distance from 0 and, below 1, from 1.
function figureDecimals(size) {
  const fromEnd = size < 1 ? Math.min(size, 1 - size) : size;
  let decimals = 3;
  for (let least = 9.95e-3; fromEnd > ROUNDING_ERROR && fromEnd < least; least /= 10) decimals++;
  return decimals;
}

// As typeset_figure in markup.hpp.
function figureText(value, plusSign = false) {
  if (!known(value)) return "–";
  const size = Math.abs(value);
  if (size <= ROUNDING_ERROR) return "0.000";
  const decimals = figureDecimals(size);
  const shown = Math.round(size * 10 ** decimals) / 10 ** decimals;
  return (value < 0 ? "−" : plusSign ? "+" : "") + (shown < 1e-7 ? shown.toExponential(1) : shown.toFixed(decimals));
}

const intervalText = (low, high) => (!known(low) ? "–" : `${figureText(low)} ${known(high) ? `to ${figureText(high)}` : "and up"}`);
const pText = (p) => (!known(p) ? "–" : p > 0 && p < 1e-4 ? p.toExponential(1) : `${+p.toPrecision(2)}`);
const shareText = (share) => (known(share) ? `${+(100 * share).toFixed(figureDecimals(share) - 2)}%` : "–");

// "0.120 (0.100 to 0.150)", from the columns NAME, NAME_low and NAME_high.
function estimateText(row, name) {
  const interval = intervalText(row[`${name}_low`], row[`${name}_high`]);
  return figureText(row[name]) + (interval === "–" ? "" : ` (${interval})`);
}

// Shows the first `most` of the items, and a button for the rest.
function withMore(items, most, noun, show) {
  const holder = html("div", { tabindex: -1 }, show(items.slice(0, most)));
  if (items.length <= most) return holder;
  const button = html("button", { type: "button" }, `Show all ${countOf(items.length, noun)}`);
  button.onclick = () => {
    holder.replaceChildren(show(items));
    holder.focus({ preventScroll: true });
  };
  return filled(holder, {}, [html("p", {}, button)]);
}

