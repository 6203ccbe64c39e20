// The overview's diagram, the list of regions, and one region.

function verdict(pool) {
  const doubtful = pool.verdict === "no_fit" || pool.verdict === "ambiguous";
  return fill((doubtful ? warning : notice)(html("strong", {}, `${pool.standing}.`), " ", pool.explanation,
    pool.alternatives.length > 0 && [" ", here.tab === "regions" ? "The others are listed below." : link({ view: "regions" }, "The others are listed under Regions.")]), { id: "verdict" }, []);
}

function diagramCard(pool) {
  return card(data.pools.length > 1 ? `The diagram of pool ${pool.name}` : "The diagram",
    data.pools.length > 1 && aside(`This is one of ${whole(data.pools.length)} pools, which are analysed apart. Choose another at the top of the page.`),
    verdict(pool), pool.patterns.length > 0 && upset(pool), pool.leftOut("regions") > 0 && aside(pool.omissions("regions")));
}

function overviewView(pool) {
  const drawn = pool.cells.filter((cell) => pool.panels.has(cell.id));
  const leaders = pool.shared.slice(0, 3).map((region) => drawn.find((cell) => cell.region === region.id)).filter(present);
  const best = [...new Set([...leaders, ...strongestFirst(drawn).slice(0, 3)])].slice(0, 3);
  return [
    diagramCard(pool),
    !pool.patterns.length && evidenceCard(pool),
    best.length > 0 && card("Some of the strongest concept cells", aside(rasterKey()), best.map((cell) => unitCard(pool, cell)),
      html("p", {}, link({ view: "units" }, `All concept cells of this pool (${whole(pool.conceptCells)})`))),
    pool.patterns.length > 0 && best.length < 3 && evidenceCard(pool)];
}

function regionTable(pool, id, regions) {
  const known = (n) => (n < 0 ? "–" : whole(n));
  return pagedTable(id, regions, "region", [
    ["Concepts", (r) => link(regionPlace(r), pool.label(r.concepts, 12))],
    ["#Size (neurons)", (r) => amount(r.size)],
    ...(data.timing ? [
      ["#95% interval", interval],
      regions.some((r) => r.shared) && ["#Support", (r) => (r.shared ? percent(r.support) : "not shared")],
      ["#Units assigned", (r) => whole(r.units)],
      ["#Recordings", (r) => known(r.recordings)],
      regions.some((r) => r.subjects >= 0) && ["#Subjects", (r) => known(r.subjects)]] : [])]);
}

const sharedMeaning = "A shared region is a class of neurons: the evidence shows several with its pattern of responses. Support is the share of resampled studies that keep it.";
const unsharedMeaning = "A region that is not shared only records what its own units were called for. It may be a real, rare pattern or a false call, so it is no evidence of a class.";

function regionsView(pool) {
  const unshared = pool.patterns.filter((region) => !region.shared);
  return [
    heading("Regions"),
    pool.silent && aside(`Besides these, ${amount(pool.silent.size)} neurons respond to no concept.`),
    diagramCard(pool),
    pool.shared.length > 0 && card(count(pool.shared.length, data.timing ? "shared region" : "region"), data.timing && aside(sharedMeaning), regionTable(pool, "shared", pool.shared)),
    alternativesCard(pool),
    unshared.length > 0 && card(`${count(unshared.length, "region")} not shared`, aside(unsharedMeaning), regionTable(pool, "unshared", unshared))];
}

/** The regions in which each other diagram differs from the one shown. */
function alternativesCard(pool) {
  const key = (region) => region.concepts.toSorted().join();
  const own = new Map(pool.regions.filter((region) => region.shared).map((region) => [key(region), region]));
  const differences = [...new Set(pool.alternatives.map((region) => region.diagram))].flatMap((diagram) => {
    const other = new Map(pool.alternatives.filter((region) => region.diagram === diagram).map((region) => [key(region), region]));
    const complete = !pool.leftOut("alternatives") || diagram < pool.alternatives.at(-1).diagram;
    return [...(complete ? new Map([...own, ...other]) : other)]
      .map(([k, { concepts }]) => ({ diagram, concepts, here: own.get(k)?.size ?? 0, there: other.get(k)?.size ?? 0 }))
      .filter(({ here, there }) => here !== there);
  });
  return differences.length > 0 && card("Other diagrams that fit as well", aside("These are the regions in which they differ. ", pool.omissions("alternatives")),
    pagedTable("alternatives", differences, "difference", [
      ["Diagram", (d) => String(d.diagram)], ["Concepts", (d) => pool.label(d.concepts, 12)],
      ["#Size as shown above", (d) => amount(d.here)], ["#Size in that diagram", (d) => amount(d.there)]]));
}

function regionView(pool, place) {
  const region = pool.region.get(Number(place.get("region")));
  if (!region) return missing("region");
  const tile = (title, value, note) => html("div", {}, html("dt", {}, title), html("dd", { class: "value" }, value), html("dd", {}, note));
  const members = strongestFirst(pool.cells.filter((cell) => cell.region === region.id));
  return [
    heading(`Region ${region.id}: `, region.concepts.length ? conceptLinks(pool, region.concepts, " + ") : "no concept"),
    aside("The neurons that respond to exactly these concepts. ", data.timing && (region.shared ? sharedMeaning : unsharedMeaning)),
    html("dl", { id: "region", class: "tiles" },
      tile("Size (neurons)", amount(region.size), region.low != null && `95% interval ${interval(region)}`),
      data.timing && [
        tile("Support", region.shared ? percent(region.support) : "Not shared", region.shared && "of resampled studies keep it"),
        tile("Units assigned", whole(region.units), `from ${count(region.recordings, "recording")}${region.subjects < 0 ? "" : ` in ${count(region.subjects, "subject")}`}`)]),
    region.concepts.length > 1 && html("p", {}, link(vennPlace(pool, region.concepts.slice(0, 3)), `Venn diagram of ${listed(region.concepts.slice(0, 3).map((id) => pool.nameOf(id)))}`)),
    unitCards(pool, members)];
}
