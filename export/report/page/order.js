// Choosing and ordering concepts, so that related ones sit together.

/** Returns a function that finds the pair of two concepts. */
function pairFinder(pairs) {
  const found = new Map(pairs.flatMap((pair) => [[`${pair.a} ${pair.b}`, pair], [`${pair.b} ${pair.a}`, pair]]));
  return (a, b) => found.get(`${a} ${b}`);
}

/** Up to n concepts of the pairs, from the first pair on. A pair is taken whole or not at all. */
function conceptsOfPairs(pairs, n) {
  const chosen = new Set();
  for (const { a, b } of pairs) {
    if (chosen.size + !chosen.has(a) + !chosen.has(b) <= n) chosen.add(a).add(b);
  }
  return [...chosen];
}

/**
 * Orders ids by average-linkage clustering. Two clusters are joined at their
 * most similar ends, and unrelated clusters follow one another by falling size.
 */
function seriate(ids, similarity) {
  const between = ids.map((a) => ids.map((b) => similarity(a, b)));
  const clusters = new Map(ids.map((id, i) => [i, [id]]));
  for (;;) {
    let best = { value: 0 };
    for (const i of clusters.keys()) {
      for (const j of clusters.keys()) if (i < j && between[i][j] > best.value) best = { i, j, value: between[i][j] };
    }
    if (!best.value) return [...clusters.values()].sort((a, b) => b.length - a.length).flat();
    const { i, j } = best, a = clusters.get(i), b = clusters.get(j);
    for (const k of clusters.keys()) {
      between[i][k] = between[k][i] = (a.length * between[i][k] + b.length * between[j][k]) / (a.length + b.length);
    }
    const joins = [a, a.toReversed()].flatMap((head) => [b, b.toReversed()].map((tail) => [head, tail]));
    const closeness = ([head, tail]) => similarity(head.at(-1), tail[0]);
    clusters.set(i, joins.reduce((kept, join) => (closeness(join) > closeness(kept) ? join : kept)).flat());
    clusters.delete(j);
  }
}

function orderedByOverlap(pool, ids, pairOf) {
  return seriate(ids.toSorted((a, b) => naturally(pool.nameOf(a), pool.nameOf(b))), (a, b) => pairOf(a, b)?.overlap ?? 0);
}
