// Lists of units, with their rasters.

const unitName = (cell) => `${cell.recording}, unit ${cell.unit}`;
const strongestFirst = (cells) => cells.toSorted((a, b) => b.z - a.z);

function unitRegion(pool, cell) {
  const region = pool.region.get(cell.region);
  if (!region) return "";
  if (!region.concepts.length) return "none, so its calls may be false";
  return [link(regionPlace(region), pool.label(region.concepts, 6)), region.shared ? "" : " (not shared)"];
}

function unitCard(pool, cell) {
  const cut = pool.panels.get(cell.id).some((panel) => panel.spikes.length < panel.trials);
  const facts = [cell.source !== String(cell.unit) && `id ${cell.source}`, cell.area, cell.repeated && "repeats an earlier unit's spike train"].filter(Boolean);
  const caption = [
    pool.region.has(cell.region) && [`Likeliest region (probability ${fixed(cell.probability, 2)}): `, unitRegion(pool, cell), ". "],
    cut && "Only the first trials are drawn; rates and p-values are of all."];
  return html("article", { class: "unit" },
    html("h3", {}, link(unitPlace(cell), unitName(cell)), " ", html("span", { class: "muted" }, facts.join(" · "))),
    rasterFigure(pool, cell, caption));
}

const noRasters = "Rasters are kept for about 300 of a recording's strongest concept cells, as far as this page has room, and a unit with no call has none.";

/** Cards for the units' rasters, in the order given, and a table of them all. */
function unitCards(pool, cells) {
  if (!cells.length) return pool.leftOut("cells") > 0 && warning(pool.omissions("cells"));
  const drawn = cells.filter((cell) => pool.panels.has(cell.id));
  return [
    card("Rasters",
      drawn.length > 0 && aside(rasterKey()),
      drawn.length < cells.length && aside(`${whole(drawn.length)} of these ${count(cells.length, "unit")} can be drawn. ${noRasters}`),
      drawn.length > 0 && paged(chunks(drawn, 4), "unit", (page) => page.map((cell) => unitCard(pool, cell)))),
    card(cells.length === 1 ? "The unit" : `All ${count(cells.length, "unit")}`, aside(pool.omissions("cells")), unitTable(pool, cells))];
}

function unitTable(pool, cells) {
  const calls = ({ calls }) => [conceptLinks(pool, calls.slice(0, 10), ", "), calls.length > 10 && ` and ${calls.length - 10} more`];
  return pagedTable("units", cells, "unit", [
    ["Unit", (cell) => link(unitPlace(cell), unitName(cell))],
    cells.some((cell) => cell.area) && ["Area", (cell) => cell.area],
    ["Called for", (cell) => (cell.calls.length ? calls(cell) : "nothing, but placed here by other evidence")],
    ["#Highest z", (cell) => fixed(cell.z, 1)],
    pool.verdict && ["Likeliest region", (cell) => unitRegion(pool, cell)],
    pool.verdict && ["#Probability", (cell) => fixed(cell.probability, 2)]]);
}

function unitsView(pool, place) {
  const recording = place.get("recording");
  const cells = strongestFirst(pool.cells.filter((cell) => cell.calls.length && (!recording || cell.recording === recording)));
  return [
    heading(recording ? `Concept cells of ${recording}` : "Concept cells"),
    aside(cells.length || pool.leftOut("cells") ? "Units that respond to at least one concept, the strongest first." : "No unit responds to one concept more than to the others.",
      pool.nonselective > 0 && !recording && ` Another ${count(pool.nonselective, "unit")} rose for every concept alike, which makes no concept cell.`),
    unitCards(pool, cells),
    !recording && evidenceCard(pool)];
}

function unitView(pool, place) {
  const cell = pool.cells.find((c) => c.recording === place.get("recording") && String(c.unit) === place.get("unit"));
  if (!cell) return missing("unit");
  const panels = pool.panels.get(cell.id);
  return [
    heading(unitName(cell)),
    html("p", {}, cell.calls.length ? ["Responds to ", conceptLinks(pool, cell.calls, ", "), "."] : "It was called for no concept."),
    panels ? card(null, aside(rasterKey()), unitCard(pool, cell), responseTable(pool, panels))
      : card(null, aside(`This unit has no raster here. ${noRasters}`), unitTable(pool, [cell]))];
}

const responseColumns = (pool) => [
  ["Concept", (r) => conceptLink(pool, r.concept)],
  ["#Trials", (r) => whole(r.trials)],
  ["#Window (Hz)", (r) => hertz(r.rate)],
  ["#Baseline (Hz)", (r) => hertz(r.baseline)],
  ["#p", (r) => probability(r.p)]];

const responseTable = (pool, responses) =>
  table("responses", responses, [...responseColumns(pool), ["#Latency (ms)", (r) => (r.latency == null ? "–" : whole(1000 * r.latency))]]);
