// The drawing of a Venn diagram. Three circles cannot be to scale in general, so none are.

const vennShapes = {
  2: {
    height: 310, radius: 130, centres: [[195, 170], [345, 170]], names: [[255, 24, "end"], [285, 24, "start"]],
    numbers: { 1: [140, 170], 2: [400, 170], 3: [270, 170] },
  },
  3: {
    height: 450, radius: 130, centres: [[200, 168], [340, 168], [270, 289]], names: [[245, 24, "end"], [295, 24, "start"], [270, 442, "middle"]],
    numbers: { 1: [142, 140], 2: [398, 140], 4: [270, 355], 3: [270, 118], 5: [190, 254], 6: [350, 254], 7: [270, 208] },
  },
};

const vennTints = { 1: "#dcecf6", 2: "#fcefd2", 4: "#d9f1ea", 3: "#dcdcca", 5: "#b8dfe2", 6: "#d6e3bf", 7: "#b5cfb9" };

/** Calls are of the neurons that saw all of ids. linkOf gives a part's [place, name], if it leads somewhere. */
function vennPlot(pool, ids, parts, neurons, linkOf) {
  const { height, radius, centres, names, numbers } = vennShapes[ids.length], colours = [ink.blue, ink.orange, ink.green];
  const circle = (i, attributes) => svg("circle", { cx: centres[i][0], cy: centres[i][1], r: radius, ...attributes });
  const clipped = (part, content) => within(part, [...ids.keys()]).reduce((inner, i) => svg("g", { "clip-path": `url(#circle-${i})` }, inner), content);
  // Parts of more concepts come later, and so cover those of fewer.
  const drawPart = (p) => {
    const [x, y] = numbers[p.part], called = p.cells && whole(p.cells.length), leads = linkOf(p);
    const marks = [
      clipped(p.part, box(0, 0, 540, height, p.tested ? vennTints[p.part] : "url(#venn-untested)")),
      !p.tested && box(x - 31, y - 12, 62, 21, "#fff", { rx: 4 }),
      centred(x, y + 3, p.tested && p.size == null ? called ?? "–" : estimateText(p), p.tested ? { "font-size": 19, "font-weight": "bold" } : { "font-size": 13 }),
      p.size != null && called && centred(x, y + 19, `${called} called`, { "font-size": 11.5 })];
    return leads ? pointerLink(...leads, marks) : marks;
  };
  const key = [
    pool.verdict && "In bold: estimated neurons of the pool.",
    parts[0].cells && `Called: of the ${count(neurons, "neuron")} that saw ${ids.length === 2 ? "both" : "all three"}.`,
    pool.verdict && parts.some((p) => p.tested && p.inclusive) && "* Includes any neurons of the untested parts beside it."].filter(Boolean);
  const caption = "Areas are not to scale.";
  return figure({ name: `Venn diagram of ${listed(ids.map((id) => pool.nameOf(id)))}`, kind: "venn", width: 540, height: height + 12 + 16 * key.length, caption },
    key.map((text, i) => centred(270, height + 20 + 16 * i, text, { fill: ink.muted })),
    svg("defs", {}, hatching("venn-untested"), ids.map((_, i) => svg("clipPath", { id: `circle-${i}` }, circle(i)))),
    parts.map(drawPart),
    ids.map((id, i) => {
      const [x, y, anchor] = names[i], text = squeezed(pool.titleOf(id), 235, 15, "bold"), half = textWidth(text, 15, "bold") / 2;
      const over = { end: Math.min(centres[i][0], x - half), start: Math.max(centres[i][0], x + half), middle: x }[anchor];
      return [circle(i, { fill: "none", stroke: colours[i], "stroke-width": 2 }),
        plotLink(conceptPlace(pool, id), pool.nameOf(id), centred(over, y, text, { "font-size": 15, "font-weight": "bold" }))];
    }));
}
