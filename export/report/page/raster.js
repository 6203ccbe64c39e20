// One unit's rasters and PSTHs, with a panel for each concept.

const rasterLayout = { left: 50, gap: 16, top: 56, rasterHeight: 76, psthHeight: 58 };

/** Each trial's spike times, in ticks from the baseline's start. */
function spikeTicks(panel) {
  return panel.spikes.map((steps) => {
    let tick = 0;
    return steps.map((step) => (tick += step));
  });
}

/** The PSTH of a panel's trials. The last bin may be short. */
function psth(panel) {
  const { baseline, window, bin, bins, ticksPerBin } = data.timing;
  const spikes = new Array(bins).fill(0);
  for (const tick of spikeTicks(panel).flat()) spikes[Math.floor(tick / ticksPerBin)]++;
  return spikes.map((n, i) => {
    const start = baseline[0] + i * bin, end = Math.min(start + bin, window[1]);
    return { start, end, rate: n / panel.spikes.length / (end - start) };
  });
}

function rasterFigure(pool, cell, caption) {
  const panels = pool.panels.get(cell.id), rates = panels.map(psth);
  const { left, gap, top, rasterHeight, psthHeight } = rasterLayout;
  const called = panels.filter((panel) => panel.called).length;
  const step = Math.min(200, (plotWidth - left - gap) / panels.length), width = step - gap;
  const offset = (i) => left + i * step + (i >= called ? gap : 0), right = offset(panels.length - 1) + width;
  const trials = largest(panels, (panel) => panel.spikes.length), peak = largest(rates.flat(), (bin) => bin.rate) || 1;
  const start = data.timing.baseline[0], end = data.timing.window[1], floor = top + rasterHeight + 10 + psthHeight;
  const scale = {
    width, floor, row: rasterHeight / trials, times: ticks(start, end, width > 150 ? 4 : 3),
    x: (time) => (width * (time - start)) / (end - start), y: (rate) => floor - (psthHeight * rate) / peak,
  };
  const title = (from, to, text, fill) => from < to && [
    label(offset(from), 11, text, { fill, "font-size": 11, "font-weight": "bold" }),
    line(offset(from), 16, offset(to - 1) + width, 16, fill, { "stroke-width": 1.5 })];
  return figure({ name: `${cell.recording} unit ${cell.unit}`, kind: "raster", width: right + 8, height: floor + 36, caption },
    title(0, called, called < cell.calls.length ? `Responds to (best ${called} of ${cell.calls.length})` : "Responds to", ink.blue),
    title(called, panels.length, "No response", ink.muted),
    leftAxis(left - 4, top, top + rasterHeight, [...new Set([1, trials])], (trial) => top + (trial - 0.5) * scale.row),
    upright(12, top + rasterHeight / 2, "Trial", { "font-size": 11 }),
    leftAxis(left - 4, scale.y(peak), floor, ticks(0, peak, 3), scale.y),
    upright(12, floor - psthHeight / 2, "Rate (Hz)", { "font-size": 11 }),
    panels.map((panel, i) => fill(group(offset(i), 0, rasterPanel(pool, panel, rates[i], scale)), { class: "panel" }, [])),
    centred((left + right) / 2, floor + 32, "Time from onset (s)", { "font-size": 11 }));
}

function rasterPanel(pool, panel, rates, { width, floor, row, times, x, y }) {
  const { baseline, window, bin, ticksPerBin } = data.timing, { top } = rasterLayout;
  const name = pool.nameOf(panel.concept), colour = panel.called ? ink.blue : ink.grey;
  const short = (value) => +value.toFixed(2);
  const spikes = spikeTicks(panel).flatMap((trial, i) =>
    trial.map((tick) => `M${short(x(baseline[0] + (tick * bin) / ticksPerBin))} ${short(top + (i + 0.08) * row)}v${short(0.84 * row)}`));
  const outline = rates.map(({ end, rate }) => `V${short(y(rate))}H${short(x(end))}`);
  const details = `${name}: ${hertz(panel.rate)} Hz in the window and ${hertz(panel.baseline)} Hz in the baseline, over ${count(panel.trials, "trial")}` +
    (panel.latency == null ? "" : `; latency ${whole(1000 * panel.latency)} ms`);
  const shade = (from, to) => box(x(window[0]), from, x(window[1]) - x(window[0]), to - from, ink.wash, { class: "window" });
  const lastTrial = top + row * panel.spikes.length;
  return [
    pointerLink(conceptPlace(pool, panel.concept), details,
      centred(width / 2, 33, squeezed(name, width + 10, 12, "bold"), { class: "name", "font-weight": "bold", fill: panel.called ? ink.text : ink.muted })),
    centred(width / 2, 48, `${hertz(panel.rate)} Hz, ${statistic("p", panel.p)}`, { class: "test", "font-size": 10, fill: ink.muted }),
    shade(top, lastTrial), shade(floor - rasterLayout.psthHeight, floor),
    box(0, top, width, lastTrial - top, "none", { stroke: ink.faint }),
    baseline[0] < 0 && window[1] > 0 && line(x(0), top, x(0), floor, ink.muted, { "stroke-dasharray": "2 2", "stroke-width": 0.8 }),
    svg("path", { class: "spikes", d: spikes.join(""), stroke: ink.text, "stroke-width": 0.9, fill: "none" }),
    svg("path", { class: "psth", d: `M0 ${floor}${outline.join("")}V${floor}Z`, fill: colour }),
    bottomAxis(floor, 0, width, times, x)];
}

function rasterKey() {
  const { window, bin } = data.timing;
  return `The response window, ${plain(window[0])} to ${plain(window[1])} s, is shaded. PSTHs are of the trials drawn, in bins of ${plain(1000 * bin)} ms, on one scale for each unit. ` +
    "The concepts with no response are the unit's most ordinary, not its weakest.";
}
