// One unit's rasters and PSTHs, with a panel for each concept.

const rasterLayout = { left: 50, gap: 18, top: 56, psthHeight: 58 };

/** Each trial's spike times, in ticks from the baseline's start. */
function spikeTicks(panel) {
  return panel.spikes.map((steps) => {
    let tick = 0;
    return steps.map((step) => (tick += step));
  });
}

/** The mean rate of a panel's trials in each bin. */
function psth(panel) {
  const spikes = new Array(data.timing.bins).fill(0), edges = binEdges();
  for (const tick of spikeTicks(panel).flat()) spikes[Math.floor(tick / data.timing.ticksPerBin)]++;
  return spikes.map((n, i) => n / panel.spikes.length / (edges[i + 1] - edges[i]));
}

function rasterFigure(pool, cell, caption) {
  const panels = pool.panels.get(cell.id), rates = panels.map(psth);
  const { left, gap, top, psthHeight } = rasterLayout;
  const called = panels.filter((panel) => panel.called).length;
  const step = Math.min(220, (plotWidth - left - gap) / panels.length), width = step - gap;
  const offset = (i) => left + i * step + (i >= called ? gap : 0), right = offset(panels.length - 1) + width;
  const trials = largest(panels, (panel) => panel.spikes.length), row = Math.max(2, Math.min(12, 72 / trials));
  const bottom = top + trials * row, floor = bottom + 12 + psthHeight;
  const scale = psthScale(width, floor - psthHeight, floor, largest(rates.flat(), (rate) => rate) || 1);
  const title = (from, to, text, fill) => from < to && [
    label(offset(from), 11, text, { fill, "font-size": 11, "font-weight": "bold" }),
    line(offset(from), 16, offset(to - 1) + width, 16, fill, { "stroke-width": 1.5 })];
  return figure({ name: `${cell.recording} unit ${cell.unit}`, kind: "raster", width: right + 8, height: floor + 36, caption },
    title(0, called, called < cell.calls.length ? `Responds to (best ${called} of ${cell.calls.length})` : "Responds to", ink.blue),
    title(called, panels.length, "No response", ink.muted),
    leftAxis(left - 4, top, bottom, [...new Set([1, trials])], (trial) => top + (trial - 0.5) * row),
    upright(12, (top + bottom) / 2, "Trial", { "font-size": 11 }),
    rateAxis(left - 4, scale),
    upright(12, floor - psthHeight / 2, "Rate (Hz)", { "font-size": 11 }),
    panels.map((panel, i) => fill(group(offset(i), 0, rasterPanel(pool, panel, scale, row), psthPlot(rates[i], scale, panel.called ? ink.blue : ink.grey)), { class: "panel" }, [])),
    centred((left + right) / 2, floor + 32, "Time from onset (s)", { "font-size": 11 }));
}

function rasterPanel(pool, panel, scale, row) {
  const { baseline, bin, ticksPerBin } = data.timing, { top } = rasterLayout, { width, x } = scale;
  const name = pool.titleOf(panel.concept), stroke = Math.max(2, 0.84 * row), bottom = top + row * panel.spikes.length;
  const spikes = spikeTicks(panel).flatMap((trial, i) =>
    trial.map((tick) => `M${x(baseline[0] + (tick * bin) / ticksPerBin).toFixed(2)} ${(top + (i + 0.5) * row - stroke / 2).toFixed(2)}v${stroke.toFixed(2)}`));
  const details = `${name}: ${hertz(panel.rate)} Hz in the window and ${hertz(panel.baseline)} Hz in the baseline, over ${count(panel.trials, "trial")}` +
    (panel.latency == null ? "" : `; latency ${whole(1000 * panel.latency)} ms`);
  return [
    pointerLink(conceptPlace(pool, panel.concept), details,
      centred(width / 2, 33, squeezed(name, width + 10, 12, "bold"), { class: "name", "font-weight": "bold", fill: panel.called ? ink.text : ink.muted })),
    centred(width / 2, 48, `${hertz(panel.rate)} Hz, ${statistic("p", panel.p)}`, { class: "test", "font-size": 10.5, fill: ink.muted }),
    windowMarks(scale, top, bottom),
    box(0, top, width, bottom - top, "none", { stroke: ink.faint }),
    svg("path", { class: "spikes", d: spikes.join(""), stroke: ink.text, fill: "none" })];
}

const rasterKey = () => `${windowKey()}PSTHs are of the trials drawn. The concepts with no response are a unit's most ordinary, not its weakest.`;
