// The association graph. On a circle no two labels can collide, and related concepts are neighbours.

const graphLimits = { concepts: 120, edges: 400 };

function associationGraph(pool, associated) {
  const chosen = new Set(conceptsOfPairs(associated, graphLimits.concepts));
  const edges = associated.filter(({ a, b }) => chosen.has(a) && chosen.has(b)).slice(0, graphLimits.edges);
  const ids = orderedByOverlap(pool, conceptsOfPairs(edges, Infinity), pairFinder(edges));
  const fontSize = ids.length > 60 ? 11 : 12.5, radius = Math.max(ids.length > 8 ? 200 : 100, Math.min(320, 5 * ids.length));
  const nameWidth = Math.min(150, largest(ids, (id) => textWidth(pool.nameOf(id), fontSize))), centre = radius + nameWidth + 22;
  const angle = new Map(ids.map((id, i) => [id, (2 * Math.PI * (i + 0.5)) / ids.length - Math.PI / 2]));
  const point = (id, r = radius) => [centre + r * Math.cos(angle.get(id)), centre + r * Math.sin(angle.get(id))];
  const biggest = largest(ids, (id) => pool.concept.get(id)?.size ?? 0) || 1;
  const nodeRadius = (size) => Math.max(1.5, Math.min(10, (2.9 * radius) / ids.length) * Math.sqrt(size / biggest));
  const stroke = (overlap) => ({ stroke: ink.blue, "stroke-width": 0.6 + (ids.length > 40 ? 2.5 : 4.5) * overlap, "stroke-opacity": 0.25 + 0.55 * overlap, fill: "none" });

  const edge = (pair) => {
    const apart = Math.abs(Math.sin((angle.get(pair.a) - angle.get(pair.b)) / 2)), bend = radius * Math.max(0.1, 0.88 - 1.5 * apart);
    const curve = [point(pair.a), point(pair.a, bend), point(pair.b, bend), point(pair.b)].map((xy) => xy.map((v) => v.toFixed(1)).join(" "));
    return pointerLink(vennPlace(pool, [pair.a, pair.b]), pairTitle(pool, pair), svg("path", { class: "edge", d: `M${curve[0]}C${curve.slice(1)}`, ...stroke(pair.overlap) }));
  };
  const drawn = edges.toReversed().map((pair) => [pair, edge(pair)]);
  const spotlight = (id) => () => {
    for (const [{ a, b }, element] of drawn) element.classList.toggle("dim", id != null && a !== id && b !== id);
  };
  const node = (id) => {
    const [cx, cy] = point(id), [x, y] = point(id, radius + 15), onLeft = Math.cos(angle.get(id)) < -1e-9;
    const turn = ids.length > 8 ? (angle.get(id) * 180) / Math.PI + (onLeft ? 180 : 0) : 0, size = pool.concept.get(id)?.size ?? 0;
    return fill(plotLink(conceptPlace(pool, id), `${pool.nameOf(id)}: an assembly of ${amount(size)} neurons`,
      svg("circle", { cx, cy, r: nodeRadius(size), fill: ink.text, stroke: "#fff" }),
      label(0, 4, squeezed(pool.nameOf(id), nameWidth, fontSize),
        { transform: `translate(${x} ${y}) rotate(${turn})`, "text-anchor": onLeft ? "end" : "start", "font-size": fontSize })),
    { onmouseenter: spotlight(id), onmouseleave: spotlight(null) }, []);
  };
  const legend = group(2 * centre + 20, centre - 80,
    label(0, 0, "Overlap", { "font-weight": "bold" }),
    [0.1, 0.5, 1].map((overlap, i) => [line(0, 18 + 20 * i, 30, 18 + 20 * i, ink.blue, stroke(overlap)), label(38, 22 + 20 * i, percent(overlap))]),
    label(0, 100, "Assembly (neurons)", { "font-weight": "bold" }),
    ticks(0, biggest, 3).slice(1).map((size, i) => [svg("circle", { cx: 15, cy: 120 + 24 * i, r: nodeRadius(size) }), label(38, 124 + 24 * i, tickText(size))]));
  const caption = [
    edges.length < pool.associated && `The graph has ${whole(edges.length)} of the strongest of ${count(pool.associated, "associated pair")}. `,
    "A line joins two associated concepts; choose it for their Venn diagram. Concepts with no association are not drawn."];
  return figure({ name: `associations in ${pool.name}`, kind: "graph", width: 2 * centre + 140, height: 2 * centre, caption },
    drawn.map(([, element]) => element), ids.map(node), legend);
}
