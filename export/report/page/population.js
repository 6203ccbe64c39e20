// What an area's neurons say together: the similarities of concepts, and their decoding.

/**
 * Links to each of some squares, and the one that the address names.
 * @param {string} view @param {Square[]} squares @param {URLSearchParams} place @returns {[Content, Square]}
 */
function chooseSquare(view, squares, place) {
  const chosen =
    squares.find(({ area, across }) => area === (place.get("area") ?? "") && (across ?? "trials") === (place.get("across") ?? "trials")) ??
    squares[0];
  return [
    squares.length > 1 &&
      html(
        "p",
        { class: "row choices" },
        squares.map((square, i) =>
          fill(link({ view, area: square.area, across: square.across }, testName(square)), {
            id: `choice-${i}`,
            "aria-current": square === chosen && "true",
          }),
        ),
      ),
    chosen,
  ];
}

/** @param {{area: string | null, across?: string}} test */
const testName = ({ area, across }) => areaName(area) + (across === "stimuli" ? ", across stimuli" : "");

/** The value of each two concepts. @param {Pool} pool @param {Square} square @returns {(a: number, b: number) => Maybe} */
function valuesOf(pool, { across, side, values }) {
  const places = new Map(pool.concepts.slice(0, side).map(({ id }, i) => [id, i]));
  return (a, b) => {
    const [i, j] = [places.get(a) ?? NaN, places.get(b) ?? NaN],
      [low, high] = [Math.min(i, j), Math.max(i, j)];
    const value = values[across ? i * side + j : i === j ? -1 : (high * (high - 1)) / 2 + low] ?? null;
    return value && value / 1000;
  };
}

/** The concepts that a square has any value for. @param {Pool} pool @param {Square} square */
function conceptsIn(pool, square) {
  const ids = pool.concepts.slice(0, square.side).map(({ id }) => id),
    value = valuesOf(pool, square);
  return ids.filter((a) => ids.some((b) => value(a, b) !== null));
}

/** Clustered by the similarities in all areas, so that every map of a pool has one order. @param {Pool} pool @param {number[]} ids */
function orderedBySimilarity(pool, ids) {
  const all = pool.stored.similarities.items?.[0],
    value = all && valuesOf(pool, all),
    named = ids.toSorted((a, b) => naturally(pool.nameOf(a), pool.nameOf(b)));
  return value ? seriate(named, (a, b) => 1 + (value(a, b) ?? -1)) : named;
}

/**
 * A figure of all of a square's concepts and, if those are too many to name, one of the leading ones.
 * @param {Pool} pool @param {Square} square @param {string} name @param {(ids: number[], room: number) => Drawing} draw
 */
function squareFigures(pool, square, name, draw) {
  const ids = conceptsIn(pool, square),
    few = nameable(sheet.width),
    kind = square.across ? "confusions" : "similarities";
  return (ids.length > few ? [ids, ids.slice(0, few)] : [ids]).map((some, i) => {
    const ordered = orderedBySimilarity(pool, some);
    return figure({ pool, name: `${name}: ${testName(square)}${i ? `, ${few} leading concepts` : ""}`, kind }, (room) =>
      draw(ordered, room),
    );
  });
}

/** @param {number} drawn @param {number} all */
const leadingNote = (drawn, all) =>
  drawn < all && `Of ${count(all, "concept")}, ${drawn} are drawn: those in families and regions, and then those with the most responses.`;

/** @type {View} */
const similaritiesView = (pool, place) => {
  const squares = pool.stored.similarities.items;
  if (!squares)
    return [
      heading("Similarities"),
      aside(pool.omissions("similarities") || "No pair of this pool's concepts was seen by enough neurons."),
    ];
  const [choices, square] = chooseSquare("similarities", squares, place),
    value = valuesOf(pool, square),
    [fewest, most] = square.neurons;
  const known = square.values.filter(present),
    lightest = Math.floor(Math.min(...known) / 100) / 10,
    range = Math.ceil(Math.max(...known) / 100) / 10 - lightest || 0.1;
  const draw = (/** @type {number[]} */ ids, /** @type {number} */ room) =>
    matrixPlot(
      {
        pool,
        ids,
        describe: ([a, b]) => `${together(pool, [a, b])}: r = ${fixed(value(a, b), 3)}`,
        cell: (a, b) => ({
          paint: a === b ? ink.rule : value(a, b) === null ? "untested" : heatColour(((value(a, b) ?? 0) - lightest) / range),
        }),
        entries: [
          shadesEntry("Similarity (r)", (level) => fixed(lightest + level * range, 2)),
          square.values.includes(null) && paintEntry("url(#map-untested)", "Too few neurons saw both"),
        ],
      },
      room,
      [
        `The Pearson correlation of two concepts' population vectors, ` +
          `over the ${fewest < most ? `${whole(fewest)} to ` : ""}${count(most, "neuron")} that saw both.`,
        "Each neuron's rates are standardised over its concepts, which makes unrelated ones correlate a little below 0. " +
          "These are descriptions, and are not tested.",
        "Concepts are ordered by clustering their similarities in all areas.",
        leadingNote(ids.length, pool.stored.concepts.total),
      ],
    );
  return [
    heading("Similarities"),
    aside(pool.omissions("similarities")),
    card(null, choices, squareFigures(pool, square, "Similarities", draw)),
  ];
};

/** @param {Pool} pool @param {Square} square @param {Accuracy} test */
function confusionFigures(pool, square, test) {
  const value = valuesOf(pool, square),
    reach = Math.ceil(largest(square.values, (x) => x) / 100) / 10 || 0.1;
  return squareFigures(pool, square, "Confusions", (ids, room) =>
    matrixPlot(
      {
        pool,
        ids,
        axes: ["Shown", "Decoded"],
        describe: ([a, b]) => `${pool.nameOf(a)} is decoded as ${pool.nameOf(b)} in ${finePercent(value(a, b) ?? 0)} of its tests`,
        cell: (a, b) => ({ paint: Boolean(value(a, b)) && heatColour((value(a, b) ?? 0) / reach) }),
        entries: [shadesEntry("Proportion of a row", (level) => percent(level * reach))],
      },
      room,
      [
        `How held-out ${test.across} of each concept were decoded from ${count(test.neurons, "neuron")}.`,
        `The accuracy is ${estimated(estimateOf(test, "accuracy"), finePercent)}, where chance is ${finePercent(test.chance)}; ` +
          `${statistic("p", test.p_value)}.`,
        !(test.p_value < 0.05) && "That may be chance, and so may the pattern.",
        leadingNote(ids.length, test.concepts),
      ],
    ),
  );
}

/** @type {View} */
const decodingView = (pool, place) => {
  const tests = pool.stored.decoding.items ?? [],
    squares = pool.stored.confusions.items;
  if (!tests.length) return [heading("Decoding"), aside("This pool was not decoded, since it has too few neurons or trials.")];
  const [choices, square] = squares ? chooseSquare("decoding", squares, place) : [],
    test = tests.find((t) => (t.area ?? "") === square?.area && t.across === square.across);
  return [
    heading("Decoding"),
    aside(pool.omissions("decoding", "confusions")),
    card(
      "Accuracy by area",
      rowFigure({ pool, name: "Decoding by area", kind: "accuracies", noun: "test" }, tests, (rows, room) =>
        forest(
          rows.map((t) => ({
            name: testName(t),
            estimate: estimateOf(t, "accuracy"),
            chance: t.chance,
            strong: !t.area,
            doubtful: !(t.p_value < 0.05),
            note: `n = ${whole(t.neurons)}, ${statistic("p", t.p_value)}`,
          })),
          "Accuracy",
          finePercent,
          room,
          [
            "Cross-validated accuracy of pseudo-populations of n neurons, on held-out trials or, where it says so, held-out stimuli. " +
              "The dashed mark is chance.",
            replication(rows),
            "The p-values are from shuffles, and uncorrected.",
            rows.some((t) => !(t.p_value < 0.05)) && "A hollow dot does not reach p < 0.05.",
            new Set(rows.map(({ neurons }) => neurons)).size > 1 && "Accuracy rises with n, so rows with different n cannot be compared.",
          ],
        ),
      ),
    ),
    square && test && card("Confusions", choices, confusionFigures(pool, square, test)),
    card(
      null,
      pagedTable("decoding", tests, "test", [
        ["Area", (t) => areaName(t.area)],
        ["Held out", (t) => t.across],
        ["#Neurons", (t) => `${whole(t.neurons)} of ${whole(t.available)}`],
        ["#Concepts", (t) => whole(t.concepts)],
        ["#Accuracy", (t) => estimated(estimateOf(t, "accuracy"), finePercent)],
        ["#Chance", (t) => finePercent(t.chance)],
        ["#p", (t) => probability(t.p_value)],
      ]),
    ),
  ];
};
