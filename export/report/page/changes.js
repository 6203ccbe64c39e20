// What changed between two conditions.

function changesView() {
  const kinds = [
    { ...data.changes.overlaps, kind: "overlaps", noun: "overlap", axis: "Overlap", write: percent, meaning: overlapMeaning },
    {
      ...data.changes.shares,
      kind: "shares",
      noun: "family proportion",
      axis: "Proportion of the family's neurons",
      write: percent,
      meaning: "The families were found in the two conditions taken together.",
    },
    {
      ...data.changes.responses,
      kind: "responses",
      noun: "response",
      axis: "Rate (Hz)",
      write: hertz,
      meaning: "The tests allow for each unit's drift, and for a gain that all responses share.",
    },
  ];
  const severalPools = new Set(kinds.flatMap(({ tests }) => tests.items?.map(({ pool }) => pool) ?? [])).size > 1;
  const cards = kinds
    .filter(({ tests }) => tests.total)
    .map(({ tests: { items = [], total }, changed, kind, noun, axis, write, meaning }) => {
      const neurons = kind !== "responses",
        nameOf = (/** @type {Change} */ c) => c.name + (severalPools && neurons ? `, pool ${c.pool}` : "");
      const drawn = items.slice(0, Math.max(changed, 8));
      return card(
        `${changed ? whole(changed) : "None"} of ${count(total, noun)} changed`,
        rowFigure({ name: `Changes of ${noun}s`, kind, noun }, drawn, (page, room) =>
          forest(
            page.map((c) => ({
              name: nameOf(c),
              from: c.before,
              estimate: [c.after, null, null],
              doubtful: !c.change,
              note: (neurons ? `n = ${c.neurons}, ` : "") + statistic("q", c.q),
            })),
            axis,
            write,
            room,
            [
              `Each line leads from the first condition (tick) to the second (dot). Of ${whole(total)} tested, ${whole(changed)} changed at ` +
                `${falseDiscoveries()}.`,
              page.some((c) => !c.change) && "Hollow dots are the closest of the others, and may be chance.",
              neurons && "n counts the neurons in a test.",
              meaning,
            ],
          ),
        ),
        items.length < total && aside(`To stay small, this page has only ${whole(items.length)} of the tests.`),
        pagedTable(kind, items, "test", [
          ["Test", nameOf],
          ["Change", (c) => c.change ?? "none shown"],
          ["#Before", (c) => write(c.before)],
          ["#After", (c) => write(c.after)],
          neurons && ["#Neurons", (c) => whole(c.neurons)],
          ["#p", (c) => probability(c.p)],
          ["#q", (c) => probability(c.q)],
        ]),
      );
    });
  return [
    html(
      "dl",
      { id: "changes", class: "tiles" },
      kinds.map(({ tests, changed, noun }) => tile(`Changed ${noun}s`, whole(changed), `of ${whole(tests.total)} tested`)),
    ),
    aside("Few trials say little about one unit, so what is not listed as changed may have changed."),
    groupChangesCard(),
    cards,
  ];
}

function groupChangesCard() {
  const all = [...(data.changes.groups.items ?? []), ...(data.changes.differences.items ?? [])],
    severalPools = all.some(({ pool }) => pool !== all[0].pool),
    byArea = all.some(({ area }) => area);
  const scope = (/** @type {GroupChange | GroupDifference} */ g) =>
    [severalPools && g.pool, byArea && areaName(g.area)]
      .filter(present)
      .map((part) => `${part}: `)
      .join("");
  const rows = [...new Set(all.map(scope))].flatMap((one) => all.filter((g) => scope(g) === one)),
    nameOf = (/** @type {GroupChange | GroupDifference} */ g) => scope(g) + ("pairs" in g ? g.group : comparison(g));
  return (
    rows.length > 0 &&
    card(
      "Groups of pairs",
      rowFigure({ name: "Change in overlap by group", kind: "groups", noun: "row" }, rows, (page, room) =>
        forest(
          page.map((g) =>
            "pairs" in g ? differenceRow(g, `${nameOf(g)} (${count(g.pairs, "pair")})`) : { ...differenceRow(g, nameOf(g)), strong: true },
          ),
          "Change in overlap (percentage points)",
          points,
          room,
          [
            "Each group's overlap after, less before. A bold row sets two groups' changes against each other, so that a change which all " +
              "pairs share cancels.",
            replication(page),
            differenceKey,
          ],
        ),
      ),
      pagedTable("groups", rows, "row", [
        ["Group", nameOf],
        ["#Subjects", (g) => "pairs" in g && whole(g.subjects)],
        ["#Before", (g) => "pairs" in g && finePercent(g.overlap_before)],
        ["#After", (g) => "pairs" in g && finePercent(g.overlap_after)],
        ["#Change (percentage points)", (g) => estimated(estimateOf(g, "difference"), points)],
        ["#p", (g) => probability(g.p_value)],
      ]),
    )
  );
}
