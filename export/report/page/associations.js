// How pairs of concepts overlap.

const byChance = (pair) => fixed(pair.expected, pair.expected < 1 ? 2 : 1);

function pairTitle(pool, pair) {
  const test = pair.q == null ? "" : `; ${count(pair.observed, "neuron")} called for both, ${byChance(pair)} by chance, ${statistic("q", pair.q)}`;
  return `${pool.nameOf(pair.a)} and ${pool.nameOf(pair.b)}: overlap ${percent(pair.overlap)}${test}`;
}

function pairTable(pool, pairs) {
  return pagedTable("pairs", pairs, "pair", [
    ["Concepts", (pair) => link(vennPlace(pool, [pair.a, pair.b]), `${pool.nameOf(pair.a)} and ${pool.nameOf(pair.b)}`)],
    ["#Overlap", (pair) => percent(pair.overlap)],
    ...(data.timing ? [
      ["#Neurons called for both", (pair) => whole(pair.observed)],
      ["#By chance", byChance],
      ["#q", (pair) => probability(pair.q)]] : [])]);
}

/** The overlaps that the regions of a bare table imply, among its largest assemblies. */
function impliedPairs(pool) {
  const concepts = pool.concepts.toSorted((a, b) => b.size - a.size).slice(0, heatMapConcepts);
  const at = new Map(concepts.map((concept, i) => [concept.id, i])), both = concepts.map(() => concepts.map(() => 0));
  for (const region of pool.patterns) {
    const members = region.concepts.map((id) => at.get(id)).filter(present);
    for (const i of members) for (const j of members) both[i][j] += region.size;
  }
  return concepts.flatMap((a, i) => concepts.slice(0, i).map((b, j) => ({ a: b.id, b: a.id, overlap: (2 * both[i][j]) / (a.size + b.size) })))
    .filter((pair) => pair.overlap > 0).sort((x, y) => y.overlap - x.overlap);
}

function associationsView(pool) {
  const pairs = data.timing ? pool.pairs : impliedPairs(pool), associated = pairs.filter((pair) => pair.associated);
  const tabled = associated.length ? associated : pairs;
  const summary = data.timing
    ? `${pool.associated ? whole(pool.associated) : "None"} of the ${count(pool.pairsTested, "pair")} of concepts shown together share more neurons than chance gives, at a false discovery rate of ${plain(100 * data.fdr)}%. `
    : "A table of intersections allows no test of association, so these are the overlaps that its diagram implies. ";
  return [
    heading("Associations"),
    html("p", {}, summary, "The overlap of two concepts is their intersection over the mean size of their assemblies."),
    !pairs.length && notice("No neuron responds to two concepts, so there is no overlap to draw."),
    data.timing && pairs.length > 0 && !associated.length && aside("With no associated pair, there is no association graph."),
    pool.leftOut("pairs") > 0 && warning(pool.omissions("pairs"), " The heat map draws them like zero."),
    associated.length > 0 && card("Association graph", associationGraph(pool, associated)),
    pairs.length > 0 && [
      card("Overlap heat map", heatMap(pool, pairs)),
      card(associated.length ? "Associated pairs" : data.timing ? "Pairs that overlap, none of them significantly" : "Pairs that overlap", pairTable(pool, tabled))]];
}
