// Overlaps by group of pairs, and the brain areas.

/** @param {string | null} area */
const areaName = (area) => area || "All areas";

/** @param {{replicates: string}[]} rows */
function replication(rows) {
  const kinds = [...new Set(rows.map((row) => row.replicates).filter(Boolean))];
  return `Lines are 95% intervals${kinds.length ? `, with ${kinds.join(" or ")} as the unit of replication` : ""}.`;
}

/** @param {Maybe} share */
const points = (share) => fixed(share && 100 * share, 1);
/** @param {GroupDifference} d */
const comparison = (d) => (d.group_2 ? `${d.group_1} − ${d.group_2}` : "For each unit of score");

/** @param {GroupDifference | GroupChange} d @param {string} name @returns {ForestRow} */
const differenceRow = (d, name) => ({
  name,
  estimate: estimateOf(d, "difference"),
  doubtful: !((d.p_value ?? 1) < 0.05),
  note: d.p_value === null ? "untested" : statistic("p", d.p_value),
});
const differenceKey = "The p-values are two-sided and uncorrected. A hollow dot does not reach p < 0.05, and may be chance.";

/** A pool's groups and their differences, area by area. @param {Pool} pool */
function groupRows({ stored }) {
  const rows = [...(stored.groups.items ?? []), ...(stored.differences.items ?? [])];
  return [...new Set(rows.map(({ area }) => area))].flatMap((area) => rows.filter((row) => row.area === area));
}

/** @type {View} */
const groupsView = (pool) => {
  const groups = pool.stored.groups.items ?? [],
    differences = pool.stored.differences.items ?? [];
  if (!groups.length) return [heading("Overlap by group"), aside("This pool has none of the listed pairs.")];
  return [
    heading("Overlap by group"),
    aside(pool.omissions("groups", "differences")),
    card(null, groupsFigure(pool, groupRows(pool))),
    differences.length > 0 &&
      card(
        "Differences",
        aside("The p-values are two-sided, and not corrected for the number of rows."),
        pagedTable("differences", differences, "difference", [
          ["Area", (d) => areaName(d.area)],
          ["Comparison", comparison],
          ["#Percentage points", (d) => points(d.difference)],
          ["#95% interval", (d) => interval(estimateOf(d, "difference"), points)],
          ["#p", (d) => probability(d.p_value)],
          ["Replicated over", (d) => d.replicates],
        ]),
      ),
    card(
      "Groups",
      pagedTable("groups", groups, "group", [
        ["Area", (g) => areaName(g.area)],
        ["Group", (g) => g.group],
        ["#Pairs", (g) => whole(g.pairs)],
        ["#Subjects", (g) => whole(g.subjects)],
        ["#Overlap", (g) => finePercent(g.overlap)],
        ["#95% interval", (g) => interval(estimateOf(g, "overlap"), finePercent)],
      ]),
    ),
  ];
};

/** @param {Pool} pool @param {(GroupOverlap | GroupDifference)[]} all */
function groupsFigure(pool, all) {
  const byArea = all.some(({ area }) => area),
    named = (/** @type {string | null} */ area, /** @type {string} */ name) => (byArea ? `${areaName(area)}: ${name}` : name);
  return rowFigure(
    { pool, name: byArea ? "Overlap by group and area" : "Overlap by group", kind: "groups", noun: "row" },
    all,
    (rows, room) => {
      const groups = rows.filter((row) => "overlap" in row),
        differences = rows.filter((row) => "difference" in row);
      const drawing = stacked(
        groups.length > 0 &&
          forest(
            groups.map((g) => ({
              name: named(g.area, g.group),
              estimate: estimateOf(g, "overlap"),
              strong: byArea && !g.area,
              note: count(g.pairs, "pair") + (g.subjects ? `, ${count(g.subjects, "subject")}` : ""),
            })),
            "Overlap",
            finePercent,
            room,
            ["A group's overlap is the sum of its pairs' intersections over the sum of their mean sizes."],
          ),
        differences.length > 0 &&
          forest(
            differences.map((d) => ({ ...differenceRow(d, named(d.area, comparison(d))), strong: byArea && !d.area })),
            "Difference (percentage points)",
            points,
            room,
            [differenceKey],
          ),
      );
      return { ...drawing, key: [...drawing.key, replication(rows), pool.sample] };
    },
  );
}

/** @type {View} */
const areasView = () => {
  const all = data.areas.items ?? [];
  /**
   * @type {(name: string, axis: string, of: (area: Area) => [Estimate, number], write: (value: Maybe) => string, key: string) => Content}
   */
  const plot = (name, axis, of, write, key) =>
    all.some((area) => of(area)[0][0] !== null) &&
    card(
      name,
      rowFigure({ name: `${name} by area`, kind: name.split(" ")[0].toLowerCase(), noun: "area" }, all, (areas, room) =>
        forest(
          areas.map((area) => ({
            name: areaName(area.area),
            estimate: of(area)[0],
            note: `n = ${whole(of(area)[1])}`,
            strong: !area.area,
          })),
          axis,
          write,
          room,
          [key, "n counts neurons.", replication(areas)],
        ),
      ),
    );
  return [
    heading("Areas"),
    pools.length > 1 && aside("These are of all pools together."),
    plot(
      "Selective neurons",
      "Proportion of neurons",
      (area) => [estimateOf(area, "selective"), area.neurons],
      finePercent,
      "The proportion of neurons that are concept cells, net of false calls.",
    ),
    plot(
      "Sparseness",
      "Probability of a response",
      (area) => [estimateOf(area, "sparseness"), area.neurons],
      twoDigits,
      "The probability that a neuron responds to a concept, net of false calls and allowing for missed responses, which is an " +
        "extrapolation.",
    ),
    plot(
      "Latency",
      "Median latency (ms)",
      (area) => [estimateOf(area, "latency"), area.latency_neurons],
      milliseconds,
      "The median over the neurons whose trials support a latency.",
    ),
    card(
      null,
      pagedTable("areas", all, "area", [
        ["Area", (a) => areaName(a.area)],
        ["#Subjects", (a) => whole(a.subjects)],
        ["#Neurons", (a) => whole(a.neurons)],
        ["#Selective", (a) => estimated(estimateOf(a, "selective"), finePercent)],
        ["#Latency (ms)", (a) => estimated(estimateOf(a, "latency"), milliseconds)],
        all.some((a) => a.called !== null) && ["#Sparseness", (a) => estimated(estimateOf(a, "sparseness"), twoDigits)],
        all.some((a) => a.called !== null) && ["#Of which called", (a) => twoDigits(a.called)],
        ["Replicated over", (a) => a.replicates],
      ]),
    ),
  ];
};
