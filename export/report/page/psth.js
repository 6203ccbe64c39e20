// The time axis around an onset, and a PSTH on it.

/** The bins' edges, in seconds from onset. The last bin may be short. */
function binEdges() {
  const { baseline, window, bin, bins } = data.timing;
  return Array.from({ length: bins + 1 }, (_, i) => Math.min(baseline[0] + i * bin, window[1]));
}

/** The scales of PSTHs that are width wide, and reach peak Hz between floor and ceiling. */
function psthScale(width, ceiling, floor, peak) {
  const start = data.timing.baseline[0], end = data.timing.window[1];
  return {
    width, ceiling, floor, peak, times: ticks(start, end, width > 150 ? 4 : 3),
    x: (time) => (width * (time - start)) / (end - start), y: (rate) => floor - ((floor - ceiling) * rate) / peak,
  };
}

const rateAxis = (x, { ceiling, floor, peak, y }) => leftAxis(x, ceiling, floor, ticks(0, peak, 3), y);

/** Shades the response window, and marks the onset. */
function windowMarks({ x }, top, bottom) {
  const { baseline, window } = data.timing;
  return [
    box(x(window[0]), top, x(window[1]) - x(window[0]), bottom - top, ink.wash, { class: "window" }),
    baseline[0] < 0 && window[1] > 0 && line(x(0), top, x(0), bottom, ink.muted, { "stroke-dasharray": "2 2", "stroke-width": 0.8 })];
}

function psthPlot(rates, scale, colour) {
  const { width, ceiling, floor, times, x, y } = scale, edges = binEdges();
  const outline = rates.map((rate, i) => `V${y(rate).toFixed(2)}H${x(edges[i + 1]).toFixed(2)}`);
  const axis = svg("g", {}, bottomAxis(floor, 0, width, times, x));
  for (const text of axis.querySelectorAll("text")) { // keep clear of the next panel's labels
    const half = textWidth(text.textContent, 10.5) / 2;
    text.setAttribute("x", Math.min(Math.max(text.getAttribute("x"), half - 5), width + 5 - half));
  }
  return [windowMarks(scale, ceiling, floor), svg("path", { class: "psth", d: `M0 ${floor}${outline.join("")}V${floor}Z`, fill: colour }), axis];
}

const windowKey = () => `The response window, ${plain(data.timing.window[0])} to ${plain(data.timing.window[1])} s, is shaded, and bins are ${plain(1000 * data.timing.bin)} ms. `;
