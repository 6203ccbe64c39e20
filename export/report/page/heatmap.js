// The overlap of every pair among a bounded choice of concepts.

const heatMapConcepts = 90;

/** From pale to dark blue as share goes from 0 to 1. Zero itself is drawn white. */
function heatColour(share) {
  const stops = [[240, 246, 251], [91, 163, 208], [8, 48, 107]], at = Math.min(share * 2, 1.999), i = Math.floor(at);
  return `rgb(${stops[i].map((from, k) => Math.round(from + (stops[i + 1][k] - from) * (at - i)))})`;
}

function heatMap(pool, pairs) {
  const chosen = new Set(conceptsOfPairs(pairs, heatMapConcepts)), pairOf = pairFinder(pairs);
  if (pool.concepts.length <= heatMapConcepts / 2) for (const { id } of pool.concepts) chosen.add(id);
  const ids = orderedByOverlap(pool, [...chosen], pairOf);
  const side = Math.max(11, Math.min(34, Math.floor(760 / ids.length))), fontSize = Math.min(12, side - 1), extent = side * ids.length;
  const nameWidth = Math.min(ids.length > 80 ? 115 : 170, largest(ids, (id) => textWidth(pool.nameOf(id), fontSize))), margin = nameWidth + 28, top = margin + 46;
  const darkest = Math.min(1, Math.max(0.1, Math.ceil(10 * largest(pairs, (pair) => pair.overlap)) / 10));
  const untested = [];
  const cells = ids.flatMap((a, row) => ids.map((b, column) => {
    const x = column * side, y = row * side, pair = pairOf(a, b);
    if (a === b) return line(x, y, x + side, y + side, ink.rule);
    if (!pair && !pool.tested([a, b])) untested.push(`M${x} ${y}h${side}v${side}h${-side}z`);
    return pair && pointerLink(vennPlace(pool, [a, b]), pairTitle(pool, pair),
      box(x, y, side, side, pair.overlap > 0 ? heatColour(pair.overlap / darkest) : "#fff", { class: "pair" }),
      pair.associated && svg("circle", { cx: x + side / 2, cy: y + side / 2, r: Math.min(2.5, side / 7), fill: pair.overlap > darkest / 2 ? "#fff" : ink.text }));
  }));
  const names = ids.map((id, i) => {
    const text = squeezed(pool.nameOf(id), nameWidth, fontSize), at = (i + 0.5) * side + 0.35 * fontSize;
    return pointerLink(conceptPlace(pool, id), pool.nameOf(id),
      label(-5, at, text, { "text-anchor": "end", "font-size": fontSize }),
      nameWidth < side - 4 ? centred((i + 0.5) * side, -6, text, { "font-size": fontSize }) : label(5, at, text, { transform: "rotate(-90)", "font-size": fontSize }));
  });
  const caption = [
    ids.length < pool.total.concepts && `Of ${count(pool.total.concepts, "concept")}, these are the ${ids.length} with the strongest overlaps. `,
    data.timing && "An overlap without a dot may be chance. ",
    "Concepts are ordered by clustering their overlaps. Choose a coloured cell for its Venn diagram."];
  const width = Math.max(margin + extent + 4, 570);
  return figure({ name: `overlaps in ${pool.name}`, kind: "heatmap", width, height: top + extent + 2, caption },
    svg("defs", {}, hatching("heat-untested")),
    group((width - 570) / 2, 4, heatLegend(darkest)),
    group((width + margin - extent - 4) / 2, top, cells,
      svg("path", { class: "untested", d: untested.join(""), fill: "url(#heat-untested)" }),
      svg("path", { d: ids.map((_, i) => `M0 ${i * side}h${extent}M${i * side} 0v${extent}`).join(""), stroke: ink.faint, "stroke-width": 0.5, "pointer-events": "none" }),
      box(0, 0, extent, extent, "none", { stroke: ink.rule }), names,
      centred(extent / 2, 12 - margin, "Concept", { fill: ink.muted }), upright(12 - margin, extent / 2, "Concept", { fill: ink.muted })));
}

function heatLegend(darkest) {
  const key = (x, fill, text) => [box(x, 0, 14, 14, fill, { stroke: ink.rule }), label(x + 20, 11, text)];
  return [
    label(0, 11, "Overlap"),
    Array.from({ length: 40 }, (_, i) => box(54 + 4 * i, 0, i < 39 ? 5 : 4, 14, heatColour(i / 39))),
    bottomAxis(14, 54, 214, [0, 0.5, 1], (share) => 54 + 160 * share, (share) => percent(share * darkest)),
    key(244, "#fff", "Zero"),
    data.timing && [key(310, "url(#heat-untested)", "Never shown together"), key(470, heatColour(0.2), "Associated"), svg("circle", { cx: 477, cy: 7, r: 2.2 })]];
}
