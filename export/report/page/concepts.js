// The list of concepts, and one concept.

function conceptsView(pool) {
  const partners = new Map();
  for (const { a, b } of pool.pairs.filter((pair) => pair.associated)) {
    for (const id of [a, b]) partners.set(id, (partners.get(id) ?? 0) + 1);
  }
  const concepts = pool.concepts.toSorted((a, b) => b.called - a.called || b.size - a.size || naturally(a.name, b.name));
  return [
    heading("Concepts"),
    aside("A concept's assembly is the neurons that respond to it. ",
      data.order > 0 && "Its size allows for false calls and missed responses and, unless the verdict on the Overview says otherwise, for neurons that never saw the concept. ", pool.omissions("concepts")),
    card(null, pagedTable("concepts", concepts, "concept", [
      ["Concept", (c) => conceptLink(pool, c.id)],
      data.timing && ["#Neurons called", (c) => whole(c.called)],
      data.timing && ["#Neurons that saw it", (c) => whole(c.tested)],
      (data.order || !data.timing) && ["#Assembly size", (c) => amount(c.size)],
      data.order && ["#95% interval", interval],
      data.order && ["#Associated concepts", (c) => whole(partners.get(c.id) ?? 0)]]))];
}

function conceptView(pool, place) {
  const concept = pool.named(place.get("concept"));
  if (!concept) return missing("concept");
  const { id } = concept;
  const regions = pool.shared.filter((region) => region.concepts.includes(id));
  const pairs = pool.pairs.filter((pair) => pair.a === id || pair.b === id);
  const p = (cell) => pool.panels.get(cell.id)?.find((panel) => panel.concept === id)?.p ?? 1;
  const cells = strongestFirst(pool.cells.filter((cell) => cell.calls.includes(id))).sort((a, b) => p(a) - p(b));
  return [
    heading(`Concept ${concept.name}`),
    html("p", { id: "concept" },
      data.timing && `${whole(concept.called)} of the ${count(concept.tested, "neuron")} that saw it ${concept.called === 1 ? "was" : "were"} called for it. `,
      concept.size != null && `Its assembly has ${concept.low == null ? "" : "about "}${amount(concept.size)} neurons${concept.low == null ? "" : ` (95% interval ${interval(concept)})`}. `,
      pool.concepts.length > 1 && link(vennPlace(pool, [id]), "See it in a Venn diagram.")),
    regions.length > 0 && card(`In ${count(regions.length, data.timing ? "shared region" : "region")}`, regionTable(pool, "shared", regions)),
    unitCards(pool, cells),
    pairs.length > 0 && card(`Overlaps with ${count(pairs.length, "concept")}, and is associated with ${whole(pairs.filter((pair) => pair.associated).length)}`,
      aside(pool.omissions("pairs")), pairTable(pool, pairs))];
}
