// The list of families, and one family.

const familyMeaning = "A family is a set of concepts of which the same neurons each respond to some. A concept may be in several.";

/** Counts the listed classes, each once. @param {Pool} pool */
function classCount(pool) {
  const regions = pool.shared.filter((region) => region.concepts.length > 1).length, families = pool.stored.families.total - regions;
  return [families > 0 && count(families, "family"), regions > 0 && `${count(regions, "shared region")} of several concepts`].filter(Boolean).join(" and ");
}

/** @param {Pool} pool @param {Family} family @param {number} most */
const familyTitle = (pool, family, most) => `Family ${family.id}: ${pool.label(family.concepts, most)}`;

/** @param {Family} family @param {number} id */
const shareOf = (family, id) => family.shares[family.concepts.indexOf(id)] ?? 0;

/** The map of overlaps, in which each concept stands with the family that has most of its neurons. @param {Pool} pool */
function familyMap(pool) {
  /** @type {Map<number, Family>} */
  const homes = new Map();
  const weight = (/** @type {Family | undefined} */ family, /** @type {number} */ id) => (family ? shareOf(family, id) * (family.size[0] ?? 0) : -1);
  for (const family of pool.families) {
    for (const id of family.concepts) if (weight(family, id) > weight(homes.get(id), id)) homes.set(id, family);
  }
  const blocks = pool.families.map((family) => ({ family, ids: family.concepts.filter((id) => homes.get(id) === family) })).filter(({ ids }) => ids.length);
  const others = pool.concepts.filter(({ id }) => !homes.has(id)).map(({ id }) => id);
  const ids = [...blocks.flatMap((block) => block.ids), ...(homes.size + others.length <= mapLimits.unnamed ? others : [])].slice(0, mapLimits.unnamed);
  const key = "Concepts are ordered by family, and each stands with the one that has most of its neurons. A dashed outline is a doubtful family.";
  return figure({ pool, name: "Overlaps by family", kind: "map", least: 640, note: "Choose a cell for its Venn diagram." }, (room) => overlapMap(pool, ids, blocks, room, key));
}

/** @param {Pool} pool @param {Family[]} families @param {Column<Family>} extra */
const familyTable = (pool, families, extra = false) =>
  pagedTable("families", families, "family", [["Family", (family) => link(familyPlace(family), familyTitle(pool, family, 8))], extra, ...evidenceColumns(families)]);

/** @type {View} */
const familiesView = (pool) => [
  heading("Families"), aside(familyMeaning, " ", pool.omissions("families")), verdict(pool),
  pool.families.length ? [card("Overlaps, ordered by family", familyMap(pool)), card(classCount(pool), familyTable(pool, pool.families))] : aside("This pool has no family.")];

/** @type {View} */
const familyView = (pool, place) => {
  const family = pool.families.find(({ id }) => String(id) === place.get("family"));
  if (!family) return missing("family", place.get("family"));
  /** @param {number[]} ids */
  const shares = (ids) => figure({ pool, name: `Shares of family ${family.id}`, kind: "shares" }, (room) => forest(
    ids.map((id) => ({ name: pool.titleOf(id), estimate: [shareOf(family, id), null, null], place: conceptPlace(pool, id) })), "Share of the family's neurons", percent, room,
    [`The share of the family's ${estimated(family.size)} neurons that answer each concept.`, family.support !== null && `Its support is ${percent(family.support)}.`, pool.caveat]));
  const others = pool.cells.filter((cell) => cell.family !== family.id && cell.calls.filter((id) => family.concepts.includes(id)).length > 1);
  return [
    heading(familyTitle(pool, family, 6)), aside(familyMeaning), doubt(family, "family"), evidenceTiles("family", family),
    card(count(family.concepts.length, "concept"), paged("shares", chunks(family.concepts, 40), "concept", shares)),
    unitCards(pool, strongestFirst(pool.cells.filter((cell) => cell.family === family.id)), family.concepts),
    others.length > 0 && card("Other units that respond to several of its concepts", aside("A neuron may be in several families, and is assigned only to its likeliest."),
      unitTable(pool, "others", strongestFirst(others)))];
};
