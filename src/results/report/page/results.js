// The embedded tables, by slice. page_data.hpp describes their form.

const embedded = (id) => JSON.parse(document.getElementById(id).textContent);
const settings = embedded("settings");
const results = embedded("results");
const LEVEL = `${+(100 * settings.confidence).toPrecision(6)}%`;
const DIMENSIONS = ["population", "group", "period"];

class Slice {
  constructor(name) {
    this.name = name;
    this.pieces = {};
    this.decoded = {};
  }

  // A part's rows as objects; none if it was left out.
  rows(part) {
    let above = {};
    return (this.decoded[part] ??= (this.pieces[part] ?? []).map((cells) => {
      const row = {};
      results.parts[part].columns.forEach((column, at) => {
        row[column] = typeof above[column] === "string" && cells[at] === 0 ? above[column] : cells[at];
      });
      if (row.interval) [row.lower, row.upper] = row.interval.slice(1, -1).split(",").map(Number);
      return (above = row);
    }));
  }

  get scores() { return this.rows("slices")[0]; }
  get primary() { return this.rows("rule")[0]; }
  get title() { return this.name.filter((label) => label !== "all").join(" · ") || "all forecasts"; }

  bins(rule) {
    if (rule === this.primary.rule) return this.rows("bins");
    return this.rows("sweep").filter((bin) => bin.rule === rule);
  }

  // The slice that differs from this one in one part of its name, if the page has it.
  varied(dimension, label) {
    return sliceNamed(this.name.map((own, at) => (at === dimension ? label : own)));
  }
}

const slicesByName = new Map();
for (const [part, place, name, rows] of results.pieces) {
  const key = JSON.stringify(name);
  if (!slicesByName.has(key)) slicesByName.set(key, new Slice(name));
  slicesByName.get(key).pieces[part] = rows;
  if (part === "slices") slicesByName.get(key).place = place;
}
for (const [key, { pieces }] of slicesByName) {
  if (!pieces.slices || !pieces.rule || !pieces.bins) slicesByName.delete(key);
}

const sliceNamed = (name) => slicesByName.get(JSON.stringify(name));
const slices = [...slicesByName.values()].sort((a, b) => a.place - b.place);
const wholeArchive = sliceNamed(["all", "all", "all"]);
const labels = DIMENSIONS.map((_, at) => [...new Set(slices.map((slice) => slice.name[at]))]);

const leftTo = (what, file) => note(`To keep this page small, ${what} left to ${file}.`);

