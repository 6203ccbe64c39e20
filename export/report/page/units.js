// Lists of units, with their rasters.

/** @param {{recording: string, unit: number}} cell */
const unitName = (cell) => `${cell.recording}, unit ${cell.unit}`;
/** @param {Cell} cell */
const unitFacts = (cell) =>
  [cell.source !== String(cell.unit) && `id ${cell.source}`, cell.electrode && `channel ${cell.electrode}`, cell.area]
    .filter(Boolean)
    .join(" · ");
/** @param {Cell[]} cells */
const strongestFirst = (cells) => cells.toSorted((a, b) => b.z - a.z);

/** @param {Pool} pool @param {Cell} cell */
function unitRegion(pool, cell) {
  const region = pool.region.get(cell.region);
  if (!region?.concepts.length) return region && "none";
  return [link(regionPlace(region), pool.label(region.concepts, 6)), !region.shared && " (not shared)"];
}

/** The other units that count as the same neuron, if any. @param {Pool} pool @param {Cell} cell */
function twinLinks(pool, cell) {
  const twins = cell.neuron < 0 ? [] : pool.units.filter((other) => other.neuron === cell.neuron && other !== cell);
  return (
    twins.length > 0 &&
    joined(
      twins.map((twin) => link(unitPlace(twin), twin.recording === cell.recording ? `unit ${twin.unit}` : unitName(twin))),
      "; ",
    )
  );
}

/** Where the models put a unit, and which other units are the same neuron. @param {Pool} pool @param {Cell} cell */
function unitStanding(pool, cell) {
  const family = pool.family.get(cell.family),
    region = pool.region.get(cell.region);
  const twins = twinLinks(pool, cell);
  return [
    family && [link(familyPlace(family), familyTitle(pool, family, 4)), ` (probability ${fixed(cell.familyProbability, 2)}). `],
    region &&
      (region.shared || !(family || region.concepts.length)) && [
        `Likeliest region (probability ${fixed(cell.probability, 2)}): `,
        unitRegion(pool, cell),
        ". ",
      ],
    twins && ["Counted as one neuron with ", twins, ". "],
  ];
}

/** @param {Pool} pool @param {Cell} cell */
const drawnPanels = (pool, cell) => pool.detail.get(cell.id)?.panels.filter((panel) => panel.spikes.length) ?? [];
/** @param {Pool} pool @param {Cell} cell */
const hasRasters = (pool, cell) => drawnPanels(pool, cell).length > 0;

/**
 * One row of rasters, in which the responses to the focus come first; or the highest rates, without spike times.
 * @param {Pool} pool @param {Cell} cell @param {number[]} focus
 */
function unitCard(pool, cell, focus = []) {
  const about = { pool, name: unitName(cell), note: unitStanding(pool, cell) },
    all = drawnPanels(pool, cell),
    detail = pool.detail.get(cell.id);
  const stimuli = detail?.panels.filter(({ stimulus }) => stimulus) ?? [];
  const plot = all.length
    ? figure({ ...about, kind: "raster" }, (room) => rasterPlot(pool, cell, leadingPanels(all, focus, room), room))
    : stimuli.length
      ? figure({ ...about, kind: "stimuli" }, (room) => stimulusPlot(pool, stimuli.slice(0, 12), room))
      : detail &&
        figure({ ...about, kind: "tuning" }, (room) =>
          tuningPlot(pool, cell, detail, [...detail.concepts.keys()].slice(0, barsAcross(room)), room),
        );
  const drawn = all.length ? byConcept(leadingPanels(all, focus, figureRoom())).filter(([{ called }]) => called).length : Infinity;
  return html(
    "article",
    { class: "unit" },
    html(
      "h3",
      {},
      link(unitPlace(cell), unitName(cell)),
      " ",
      html("span", { class: "muted" }, unitFacts(cell)),
      " ",
      drawn < cell.calls.length &&
        fill(link(unitPlace(cell), `${drawn} of ${count(cell.calls.length, "response")}; see all`), { class: "badge" }),
    ),
    plot,
  );
}

const noRasters = "Rasters are kept for the strongest concept cells, as far as there is room, and need spike times.";

/**
 * Cards for the units' rasters, in the order given, and a table of them all.
 * @param {Pool} pool @param {Cell[]} cells @param {number[]} focus
 */
function unitCards(pool, cells, focus = []) {
  if (!cells.length) return pool.leftOut("cells") > 0 && warning(pool.omissions("cells"));
  const spiking = cells.filter((cell) => hasRasters(pool, cell)),
    undrawn = cells.filter((cell) => cell.calls.length).length - spiking.length;
  const drawn = spiking.length ? spiking : cells.filter((cell) => pool.detail.has(cell.id));
  return [
    card(
      spiking.length ? "Rasters" : "Rates",
      spiking.length > 0 && aside(rasterKey()),
      undrawn > 0 && aside(`There is no raster for ${count(undrawn, "concept cell")}. ${noRasters}`),
      paged("rasters", chunks(drawn, 4), "unit", (page) => page.map((cell) => unitCard(pool, cell, focus))),
    ),
    card(
      cells.length === 1 ? "The unit" : `All ${count(cells.length, "unit")}`,
      aside(pool.omissions("cells")),
      unitTable(pool, "units", cells),
    ),
  ];
}

/** @param {Pool} pool @param {string} id @param {Cell[]} cells */
const unitTable = (pool, id, cells) =>
  pagedTable(id, cells, "unit", [
    ["Unit", (cell) => link(unitPlace(cell), unitName(cell))],
    pool.joinsUnits && ["Joined with", (cell) => twinLinks(pool, cell)],
    cells.some((cell) => cell.area) && ["Area", (cell) => cell.area],
    [
      "Called for",
      ({ calls, alone }) =>
        calls.length
          ? [conceptLinks(pool, calls.slice(0, 10), ", "), calls.length > 10 && ` and ${calls.length - 10} more`]
          : alone
            ? "no concept"
            : "nothing, but placed here by other evidence",
    ],
    cells.some((cell) => cell.alone) && [
      "Stimuli alone",
      ({ alone = [] }) => alone.slice(0, 5).join(", ") + (alone.length > 5 ? ` and ${alone.length - 5} more` : ""),
    ],
    ["#Highest z", (cell) => fixed(cell.z, 1)],
    pool.families.length > 0 && [
      "Family",
      (cell) =>
        cell.family >= 0 && [link({ view: "family", family: cell.family }, String(cell.family)), ` (${fixed(cell.familyProbability, 2)})`],
    ],
    pool.regions.length > 0 && ["Likeliest region", (cell) => unitRegion(pool, cell)],
    pool.regions.length > 0 && ["#Probability", (cell) => fixed(cell.probability, 2)],
  ]);

/** @type {View} */
const unitsView = (pool, place) => {
  const recording = place.get("recording"),
    { nonselective, conceptCells, recordingNames } = pool.stored;
  if (recording !== null && !recordingNames?.includes(recording)) return missing("recording", recording);
  const all = strongestFirst(pool.cells.filter((cell) => !recording || cell.recording === recording));
  const cells = all.filter(({ calls }) => calls.length),
    single = all.filter(({ calls, alone }) => alone && !calls.length);
  return [
    heading(recording ? `Concept cells of ${recording}` : "Concept cells"),
    aside(
      cells.length || pool.leftOut("cells")
        ? "Units that respond to at least one concept, the strongest first."
        : "No unit prefers one concept to the others.",
      nonselective > 0 &&
        !recording &&
        ` ${conceptCells ? "Another " : ""}${count(nonselective, "unit")} rose for every concept alike, which makes no concept cell.`,
    ),
    unitCards(pool, cells),
    single.length > 0 &&
      card(
        `${count(single.length, "unit")} with a response to a stimulus alone`,
        aside("These are no concept cells, since the response does not extend to the concept's other stimuli."),
        unitTable(pool, "single", single),
      ),
    !recording && evidenceCard(pool),
  ];
};

/** @type {View} */
const unitView = (pool, place) => {
  const recording = place.get("recording"),
    cell = pool.units.find((c) => c.recording === recording && String(c.unit) === place.get("unit"));
  if (!cell)
    return pool.stored.recordingNames?.includes(recording ?? "")
      ? missing("unit", `${recording} unit ${place.get("unit")}`)
      : missing("recording", recording);
  const detail = pool.detail.get(cell.id),
    panels = drawnPanels(pool, cell);
  const rasters =
    panels.length > 0 &&
    panelSheets(pool, panels).map((page, i, pages) =>
      figure({ pool, name: unitName(cell) + partOf(i, pages), kind: "raster" }, (room) => rasterPlot(pool, cell, page, room, panels)),
    );
  return [
    heading(unitName(cell)),
    aside(unitFacts(cell)),
    html(
      "p",
      {},
      cell.calls.length
        ? [`It responds to ${count(cell.calls.length, "concept")}: `, conceptLinks(pool, cell.calls, ", "), ". "]
        : `It was called for no concept${cell.nonselective ? ", since it responds to all alike" : ""}. `,
      cell.alone && `It responds to ${listed(cell.alone)} alone, and not to ${cell.alone.length > 1 ? "their concepts" : "its concept"}. `,
      unitStanding(pool, cell),
    ),
    detail &&
      card(
        "Responses",
        rasters ? [aside(rasterKey()), rasters] : aside(`This unit has no raster here. ${noRasters}`),
        !rasters &&
          rowFigure(
            { pool, name: `Stimuli of ${unitName(cell)}`, kind: "stimuli", noun: "row" },
            detail.panels.filter(({ stimulus }) => stimulus),
            (page, room) => stimulusPlot(pool, page, room),
          ),
        table(
          "responses",
          byConcept(detail.panels).map(([panel]) => panel),
          [
            ...responseColumns(pool),
            ["#Tested", (test) => seconds(test.tested)],
            ["#Latency (ms)", (test) => milliseconds(test.latency)],
            detail.panels.some(({ stimuli }) => stimuli) && [
              "#Stimuli that respond",
              ({ stimuli, responding = 0 }) => present(stimuli) && `${responding} of ${stimuli}`,
            ],
          ],
        ),
      ),
    detail &&
      card(
        "Its rate for every concept",
        paged("tuning", chunks([...detail.concepts.keys()], barsPerSheet), "concept", (page, part) =>
          figure({ pool, name: `Rates of ${unitName(cell)}${part}`, kind: "tuning" }, (room) =>
            tuningPlot(pool, cell, detail, page, room),
          ),
        ),
        html(
          "details",
          {},
          html("summary", {}, "As numbers"),
          table(
            "rates",
            [...detail.concepts.keys()],
            [
              ["Concept", (i) => conceptLink(pool, detail.concepts[i])],
              ["#Rate (Hz)", (i) => hertz(detail.rates[i])],
              ["#Standard error", (i) => hertz(detail.errors[i])],
            ],
          ),
        ),
      ),
    sortingCard(pool, cell, detail),
  ];
};

/** @param {Pool} pool @returns {Column<Panel>[]} */
const responseColumns = (pool) => [
  ["Concept", (test) => conceptLink(pool, test.concept)],
  ["#Trials", (test) => whole(test.trials)],
  ["#Window (Hz)", (test) => hertz(test.rate)],
  ["#Baseline (Hz)", (test) => hertz(test.baseline)],
  ["#p", (test) => probability(test.p)],
];
