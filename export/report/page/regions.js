// The list of regions, and one region.

/** @param {Pool} pool */
const diagramCard = (pool) => card("The diagram", upset(pool), aside(pool.omissions("regions")));

/** @param {Pool} pool @param {string} id @param {Region[]} regions */
const regionTable = (pool, id, regions) =>
  pagedTable(id, regions, "region", [
    ["Concepts", (region) => link(regionPlace(region), pool.label(region.concepts, 12))],
    ...evidenceColumns(regions),
  ]);

const sharedMeaning =
  "A shared region is a class of neurons: the evidence shows several with its pattern of responses. " +
  "Support is the proportion of resampled studies that keep it.";
const unsharedMeaning =
  "A region that is not shared only records what its own units were called for. It may be a family's doing, " +
  "a rare pattern or a false call, so it is no evidence of a class.";
const sharedNoun = () => (data.bare ? "region" : "shared region");

/** @type {View} */
const regionsView = (pool) => {
  const unshared = pool.patterns.filter((region) => !region.shared),
    silent = pool.regions.find((region) => !region.concepts.length);
  return [
    heading("Regions"),
    silent && aside(`Besides these, ${amount(silent.size[0])} neurons respond to no concept.`),
    verdict(pool),
    pool.patterns.length > 0 && diagramCard(pool),
    pool.shared.length > 0 &&
      card(count(pool.shared.length, sharedNoun()), !data.bare && aside(sharedMeaning), regionTable(pool, "shared", pool.shared)),
    alternativesCard(pool),
    unshared.length > 0 &&
      card(`${count(unshared.length, "region")} not shared`, aside(unsharedMeaning), regionTable(pool, "unshared", unshared)),
  ];
};

/** The regions in which each other diagram differs from the one shown. @param {Pool} pool */
function alternativesCard(pool) {
  const alternatives = pool.stored.alternatives.items ?? [],
    diagrams = [...new Set(alternatives.map((region) => region.diagram))];
  const own = new Map(
    pool.regions.filter((region) => region.shared).map(({ concepts, size }) => [setKey(concepts), { concepts, size: size[0] }]),
  );
  const differences = diagrams.flatMap((diagram) => {
    const other = new Map(
      alternatives.filter((region) => region.diagram === diagram).map(({ concepts, size }) => [setKey(concepts), { concepts, size }]),
    );
    const complete = !pool.leftOut("alternatives") || diagram !== diagrams.at(-1);
    return [...(complete ? new Map([...own, ...other]) : other)]
      .map(([key, { concepts }]) => ({ diagram, concepts, shown: own.get(key)?.size ?? 0, there: other.get(key)?.size ?? 0 }))
      .filter(({ shown, there }) => shown !== there);
  });
  return (
    differences.length > 0 &&
    card(
      "Other diagrams that fit as well",
      aside("These are the regions in which they differ. ", pool.omissions("alternatives")),
      pagedTable("alternatives", differences, "difference", [
        ["Diagram", (d) => String(d.diagram)],
        ["Concepts", (d) => pool.label(d.concepts, 12)],
        ["#Size as shown above", (d) => amount(d.shown)],
        ["#Size in that diagram", (d) => amount(d.there)],
      ]),
    )
  );
}

/** @type {View} */
const regionView = (pool, place) => {
  const region = pool.regions.find(({ id }) => String(id) === place.get("region"));
  if (!region) return missing("region", place.get("region"));
  const three = region.concepts.slice(0, 3);
  return [
    heading(`Region ${region.id}: `, region.concepts.length ? conceptLinks(pool, region.concepts, " + ") : "no concept"),
    aside("The neurons that respond to exactly these concepts. ", !data.bare && (region.shared ? sharedMeaning : unsharedMeaning)),
    doubt(region, "region"),
    evidenceTiles("region", region, tile("Units assigned", whole(region.units), "for which it is the likeliest")),
    three.length > 1 && vennLink(pool, three),
    unitCards(pool, strongestFirst(pool.cells.filter((cell) => cell.region === region.id)), region.concepts),
  ];
};
