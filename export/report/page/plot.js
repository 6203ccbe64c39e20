// What the plots share. They are styled by attributes alone, so a saved one looks the same.

// Blue, orange and green are Okabe and Ito's, and no plot tells things apart by hue alone.
const ink = { text: "#1b2430", muted: "#586373", rule: "#c9d0d9", faint: "#e4e8ed", band: "#f4f6f8", grey: "#7d8794", blue: "#0072b2", orange: "#e69f00", green: "#009e73", wash: "#fef5e0" };
const plotFont = "Helvetica, Arial, sans-serif";
const plotWidth = 1140;

const ruler = document.createElement("canvas").getContext("2d");

function textWidth(text, size, weight = "normal") {
  ruler.font = `${weight} ${size}px ${plotFont}`;
  return ruler.measureText(text).width;
}

/** Cuts out the middle of text that is too wide, since names tend to differ at their ends. */
function squeezed(text, width, size, weight) {
  const letters = [...text];
  for (let keep = Math.min(letters.length >> 1, 60); keep > 0 && textWidth(text, size, weight) > width; keep--) {
    text = `${letters.slice(0, keep).join("")}…${letters.slice(-keep).join("")}`;
  }
  return text;
}

const label = (x, y, text, attributes = {}) => svg("text", { x, y, ...attributes }, text);
const centred = (x, y, text, attributes = {}) => label(x, y, text, { "text-anchor": "middle", ...attributes });
const upright = (x, y, text, attributes = {}) => centred(0, 0, text, { transform: `translate(${x} ${y}) rotate(-90)`, ...attributes });
const line = (x1, y1, x2, y2, stroke, attributes = {}) => svg("line", { x1, y1, x2, y2, stroke, ...attributes });
const box = (x, y, width, height, fill, attributes = {}) => svg("rect", { x, y, width, height, fill, ...attributes });
const group = (x, y, ...children) => svg("g", { transform: `translate(${+x.toFixed(2)} ${+y.toFixed(2)})` }, children);
const plotLink = (place, title, ...children) => svg("a", { href: address(place), "aria-label": title }, svg("title", {}, title), children);
const target = (x, y, width, height) => box(x, y, width, height, "#fff", { class: "target", "fill-opacity": 0 });

/** A link for the mouse alone, where a table gives the keyboard the same one. */
const pointerLink = (...parts) => fill(plotLink(...parts), { tabindex: -1 }, []);

const hatching = (id) => svg("pattern", { id, width: 5, height: 5, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
  box(0, 0, 5, 5, "#e9ebee"), box(0, 0, 1.2, 5, "#aab2bd"));

/** About n round numbers within low to high, at least `least` apart. */
function ticks(low, high, n, least = 0) {
  const rough = Math.max((high - low) / n, least), power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((m) => m * power >= rough * (1 - 1e-9));
  const from = Math.ceil(low / step - 1e-9), to = Math.floor(high / step + 1e-9);
  return Array.from({ length: to - from + 1 }, (_, i) => (from + i) * step);
}

/** Round numbers from 0 up to the first that reaches high. */
function ticksTo(high, n, least) {
  const values = ticks(0, high, n, least);
  return values.at(-1) < high ? [...values, values.at(-1) + values[1]] : values;
}

const tickText = (value) => (value >= 1000 ? whole(value) : plain(value));

/** A vertical axis at x. position maps a value to its y. */
function leftAxis(x, from, to, values, position, text = tickText) {
  return [line(x, from, x, to, ink.muted), values.map((value) => [
    line(x - 4, position(value), x, position(value), ink.muted),
    label(x - 6, position(value) + 3.5, text(value), { "text-anchor": "end", "font-size": 10.5 })])];
}

/** A horizontal axis at y. position maps a value to its x. */
function bottomAxis(y, from, to, values, position, text = tickText) {
  return [line(from, y, to, y, ink.muted), values.map((value) => [
    line(position(value), y, position(value), y + 4, ink.muted),
    centred(position(value), y + 15, text(value), { "font-size": 10.5 })])];
}

/** A plot with its caption, and a button that saves it under name. */
function figure({ name, kind, width, height, caption }, ...marks) {
  [width, height] = [Math.ceil(width), Math.ceil(height)];
  const plot = svg("svg", {
    class: kind, width, height, viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": name,
    "font-family": plotFont, "font-size": 12, fill: ink.text,
  }, marks);
  return html("figure", {}, html("div", { class: "scroll" }, plot),
    html("figcaption", {}, html("span", {}, caption), html("button", { onclick: () => save(plot, name), "aria-label": `Save ${name} as SVG` }, "Save SVG")));
}

function save(plot, name) {
  const copy = plot.cloneNode(true);
  for (const element of copy.querySelectorAll(".target")) element.remove();
  for (const anchor of copy.querySelectorAll("a")) anchor.replaceWith(svg("g", {}, [...anchor.childNodes]));
  const text = new XMLSerializer().serializeToString(copy).replace(/[\0-\x08\v\f\x0e-\x1f]/g, "\ufffd"); // XML has no such characters
  const href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  html("a", { href, download: `${name.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 120)}.svg` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
