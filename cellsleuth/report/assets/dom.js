// Builds elements and formats numbers. Text only ever enters the page as a text node.

const INK = "#1c2430", GREY = "#667080", BLUE = "#1f5fa8", ORANGE = "#b85c00", RED = "#9e0142";
const DROP_FILL = "rgba(158, 1, 66, 0.12)", HATCH = "rgba(102, 112, 128, 0.55)";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

const el = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const refill = (node, ...children) => (node.replaceChildren(), fill(node, {}, children));

const button = (label, click, attributes = {}) =>
  el("button", { type: "button", click, ...attributes }, label);

const tableRow = (cells, attributes = {}) =>
  el("tr", attributes, cells.map((cell) => el("td", {}, cell)));

const table = (className, headers, rows) =>
  el("table", { class: className },
    el("thead", {}, el("tr", {}, headers.map((name) => el("th", { scope: "col" }, name)))),
    el("tbody", {}, rows));

/** A short piece of a line, for a legend. */
const swatch = (color, width = 2, dash = []) =>
  svg("svg", { width: 20, height: 10, "aria-hidden": "true" },
    svg("path", { d: "M0 5H20", stroke: color, "stroke-width": width, "stroke-dasharray": dash.join() }));

const isKnown = Number.isFinite;
const figure = (value) =>
  isKnown(value) ? String(+value.toFixed(Math.abs(value) >= 200 ? 0 : Math.abs(value) >= 10 ? 1 : 2)) : "–";
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${+(100 * share).toFixed(share < 0.1 ? 1 : 0) || "under 0.1"}%`;
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

// Times are on the log's own clock, which is written as if it were UTC.
const clock = (timeS) => new Date(timeS * 1000).toISOString().slice(11, 19);
// A log with times of day alone is kept in 1970.
const day = (timeS) => new Date(timeS * 1000).toISOString().slice(0, 10).replace(/^1970.*/, "");

function duration(seconds) {
  if (seconds < 60) return `${+seconds.toFixed(1)} s`;
  const whole = Math.round(seconds), minutes = Math.round(seconds / 60);
  const [count, large, small] = whole < 3600 ? [whole, "min", "s"] : [minutes, "h", "min"];
  return `${Math.floor(count / 60)} ${large}${count % 60 ? ` ${count % 60} ${small}` : ""}`;
}
