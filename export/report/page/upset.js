// The diagram as an UpSet plot: a column for each region, and a row for each of their concepts.

const upsetLimits = { columns: 50, unsharedColumns: 24, unsharedBeside: 8, rows: 80, mostRows: 150 };

/** Splits the regions into pages that stay legible. */
function upsetPages(regions) {
  const pages = [];
  let page = [], rows = new Set();
  for (const region of regions) {
    const grown = new Set([...rows, ...region.concepts]);
    const unshared = page.filter((r) => !r.shared).length;
    // Where each region has most of the concepts, a new page would be no shorter.
    const tooTall = grown.size > Math.max(upsetLimits.rows, Math.min(upsetLimits.mostRows, 3 * region.concepts.length));
    const full = page.length === upsetLimits.columns || (unshared >= upsetLimits.unsharedBeside && page.length >= upsetLimits.unsharedColumns);
    if (page.length && (full || tooTall)) {
      pages.push(page);
      page = [];
    }
    rows = page.length ? grown : new Set(region.concepts);
    page.push(region);
  }
  return [...pages, page];
}

const upset = (pool) => paged(upsetPages(pool.patterns), "region", (regions) => upsetPlot(pool, regions));

function upsetPlot(pool, regions) {
  const all = [...new Set(regions.flatMap((region) => region.concepts))], concepts = all.slice(0, upsetLimits.mostRows);
  const rowHeight = concepts.length > 45 ? 12 : concepts.length > 20 ? 14 : 19, fontSize = Math.min(12, rowHeight - 2);
  const nameWidth = Math.max(56, Math.min(170, largest(concepts, (id) => textWidth(pool.nameOf(id), fontSize))));
  const left = 150 + nameWidth + 16, shared = regions.filter((region) => region.shared).length;
  const step = Math.min(48, (plotWidth - left - 50) / regions.length);
  const gap = shared && shared < regions.length ? Math.max(26, 70 - shared * step) : 0;
  const grid = {
    left, step, rowHeight, fontSize, nameWidth, shared, top: 196, bottom: 196 + concepts.length * rowHeight,
    right: left + regions.length * step + gap,
    x: (i) => left + (i + 0.5) * step + (i >= shared ? gap : 0),
    y: new Map(concepts.map((id, row) => [id, 196 + (row + 0.5) * rowHeight])),
  };
  const tallest = largest(regions, (region) => region.high ?? region.size) || 1;
  const values = ticksTo(tallest, 6, regions[0].size >= 1 ? 1 : 0);
  grid.height = (size) => 184 - (146 * size) / values.at(-1);
  const caption = [
    "Each column is a region: the neurons that respond to exactly the marked concepts. ",
    data.timing && "Whiskers are 95% intervals. ",
    data.timing && shared > 0 && "A shared region is a class: the evidence shows several neurons with its pattern. ",
    shared < regions.length && "A hollow region is not shared: it only records what its own units were called for, and may be false calls. ",
    all.length > concepts.length && `${count(all.length - concepts.length, "more concept")} of these regions did not fit. `,
    data.timing && "Choose a column to see its units.",
  ];
  const width = Math.max(grid.right + 8, grid.x(Math.min(shared, regions.length - 1)) + 70);
  return figure({ name: `regions of ${pool.name}`, kind: "upset", width, height: grid.bottom + 40, caption },
    concepts.map((id, row) => row % 2 === 0 && box(left, grid.top + row * rowHeight, grid.right - left, rowHeight, ink.band)),
    upsetAxes(grid, regions, values),
    regions.map((region, i) => upsetColumn(pool, grid, region, grid.x(i))),
    upsetAssemblies(pool, grid, concepts));
}

function upsetAxes(grid, regions, values) {
  const title = (from, to, text, fill) => from < to && [
    label(grid.x(from) - grid.step / 2 + 2, 13, text, { fill, "font-weight": "bold" }),
    line(grid.x(from) - grid.step / 2 + 2, 19, grid.x(to - 1) + grid.step / 2 - 2, 19, fill, { "stroke-width": 1.5 })];
  return [
    values.map((value) => line(grid.left, grid.height(value), grid.right, grid.height(value), ink.faint)),
    leftAxis(grid.left - 2, grid.height(0), grid.height(values.at(-1)), values, grid.height),
    upright(grid.left - 20 - largest(values, (value) => textWidth(tickText(value), 10.5)), 114, "Region size (neurons)"),
    label(grid.left - 8, grid.bottom + 17, "Concept", { "text-anchor": "end", fill: ink.muted }),
    data.timing && [title(0, grid.shared, "Shared", ink.blue), title(grid.shared, regions.length, "Not shared", ink.muted)]];
}

function upsetColumn(pool, grid, region, x) {
  const colour = region.shared ? ink.blue : ink.grey, paint = region.shared ? colour : "#fff";
  const ys = region.concepts.map((id) => grid.y.get(id)).filter(present);
  const bar = 0.66 * grid.step, top = grid.height(region.size), radius = Math.min(grid.rowHeight, grid.step) * 0.32;
  const figures = region.size >= 9.95 ? whole(region.size) : amount(region.size);
  const title = `${pool.label(region.concepts, 12)}: ${amount(region.size)} neurons${region.low == null ? "" : ` (${interval(region)})`}${region.shared ? "" : ", not shared"}`;
  return fill(plotLink(regionPlace(region), title,
    line(x, grid.top, x, grid.bottom, ink.faint),
    target(x - grid.step / 2, 24, grid.step, grid.bottom - 24),
    box(x - bar / 2, top, bar, grid.height(0) - top, region.shared ? "#5ba3d0" : "#fff", { stroke: colour }),
    region.low != null && whisker(x, grid.height(region.low), grid.height(region.high)),
    textWidth(figures, 10) < grid.step - 1 && centred(x, grid.height(region.high ?? region.size) - 5, figures, { "font-size": 10 }),
    ys.length > 1 && line(x, Math.min(...ys), x, Math.max(...ys), colour, { "stroke-width": 1.5 }),
    ys.map((cy) => svg("circle", { cx: x, cy, r: radius, fill: paint, stroke: colour, "stroke-width": 1.2 }))), { class: "region" }, []);
}

const whisker = (x, from, to) => svg("path", { d: `M${x} ${from}V${to}m-3 0h6M${x - 3} ${from}h6`, stroke: ink.text, fill: "none" });

/** The concepts' names, each beside a bar of its whole assembly. */
function upsetAssemblies(pool, grid, concepts) {
  const most = largest(concepts, (id) => pool.concept.get(id)?.high ?? pool.concept.get(id)?.size ?? 0) || 1;
  const x = (size) => 146 - (130 * size) / most;
  return [
    concepts.map((id) => {
      const concept = pool.concept.get(id) ?? { size: 0 }, y = grid.y.get(id), bar = 0.6 * grid.rowHeight;
      return plotLink(conceptPlace(pool, id), `${pool.nameOf(id)}: an assembly of ${amount(concept.size)} neurons`,
        target(8, y - grid.rowHeight / 2, grid.left - 10, grid.rowHeight),
        box(x(concept.size), y - bar / 2, x(0) - x(concept.size), bar, ink.rule),
        concept.low != null && line(x(concept.low), y, x(concept.high), y, ink.muted),
        label(grid.left - 8, y + 0.35 * grid.fontSize, squeezed(pool.nameOf(id), grid.nameWidth, grid.fontSize), { "text-anchor": "end", "font-size": grid.fontSize }));
    }),
    bottomAxis(grid.bottom + 3, x(most), x(0), ticks(0, most, most < 1e3 ? 5 : 3), x),
    centred(x(most / 2), grid.bottom + 34, "Assembly size (neurons)")];
}
