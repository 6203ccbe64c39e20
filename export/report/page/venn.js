// A Venn diagram of two or three concepts. A part is a bit mask over them.

const partsOf = (ids) => (ids.length === 2 ? [1, 2, 3] : [1, 2, 4, 3, 5, 6, 7]);
const within = (part, ids) => ids.filter((_, i) => part & (1 << i));
const partOf = (concepts, ids) => sum([...ids.keys()], (i) => (concepts.includes(ids[i]) ? 1 << i : 0));

/**
 * Each part's size, summed from the regions, and its units, by their calls.
 *
 * Units are counted among those that saw all the concepts. A part whose concepts
 * no neuron saw together is untested. Its neurons cannot be taken out of the
 * parts around it, which are then marked as inclusive.
 */
function vennParts(pool, ids) {
  const tested = (part) => pool.tested(within(part, ids));
  const sets = data.timing ? pool.setsWith(ids) : [], saw = new Set(sets.map((set) => set.id));
  const countable = sets.length > 0 && !pool.leftOut("cells") && !pool.leftOut("shown");
  const cells = pool.cells.filter((cell) => !cell.repeated && saw.has(cell.shown));
  const parts = partsOf(ids).map((part) => {
    const known = sum([...ids.keys()], (i) => (tested(part | (1 << i)) ? 1 << i : 0));
    const regions = pool.regions.filter((region) => (partOf(region.concepts, ids) & known) === part);
    return {
      part, tested: tested(part), inclusive: known !== (1 << ids.length) - 1,
      size: pool.verdict ? sum(regions, (region) => region.size) : null,
      cells: countable ? cells.filter((cell) => partOf(cell.calls.concat(cell.laterCalls ?? []), ids) === part) : null,
    };
  });
  return { parts, countable, neurons: sum(sets, (set) => set.neurons) };
}

/** The concepts that the address names, filled up with those that overlap them most. */
function vennChoice(pool, place) {
  const ids = [...new Set(place.getAll("concept").map((name) => pool.named(name)?.id).filter(present))].slice(0, 3);
  if (ids.length >= 2) return ids;
  const candidates = function* () {
    for (const { a, b } of pool.pairs.toSorted((x, y) => y.observed - x.observed)) if (!ids.length || ids.includes(a) || ids.includes(b)) yield* [a, b];
    for (const region of pool.patterns) if (!ids.length || region.concepts.includes(ids[0])) yield* region.concepts;
    for (const concept of pool.concepts) yield concept.id;
  };
  for (const id of candidates()) {
    if (!ids.includes(id) && (ids.length < 2 || pool.tested([...ids, id])) && ids.push(id) === 3) break;
  }
  return ids;
}

function vennPickers(pool, ids) {
  const names = pool.concepts.map((concept) => concept.name).sort(naturally), chosen = ids.map((id) => pool.nameOf(id));
  const choose = () => go({ view: "venn", concept: pickers.map((picker) => picker.value).filter(Boolean) });
  const pickers = [0, 1, 2].map((i) => html("select", { id: `venn-${i}`, onchange: choose },
    i === 2 && html("option", { value: "" }, "(none)"),
    names.filter((name) => name === chosen[i] || !chosen.includes(name)).map((name) => html("option", { value: name, selected: name === chosen[i] }, name))));
  return html("div", { class: "row" }, pickers.map((picker, i) => html("label", {}, `${["First", "Second", "Third"][i]} concept `, picker)));
}

const estimateText = ({ tested, inclusive, size }) => (!tested ? "untested" : size == null ? "–" : `${amount(size)}${inclusive ? "*" : ""}`);

function vennView(pool, place) {
  const ids = vennChoice(pool, place), { parts, countable, neurons } = vennParts(pool, ids);
  const placeOf = (part) => ({ ...vennPlace(pool, ids), part });
  const nameOf = (part) => listed(within(part, ids).map((id) => pool.titleOf(id))) + (part === (1 << ids.length) - 1 ? "" : " only");
  const untested = parts.filter((p) => !p.tested), chosen = parts.find((p) => p.part === Number(place.get("part")) && p.cells?.length);
  return [
    heading("Venn diagram"),
    card(null, vennPickers(pool, ids),
      untested.length > 0 && warning(`No neuron saw ${listed(within(untested[0].part, ids).map((id) => pool.nameOf(id)))} together, so the hatched parts are untested, not zero. `,
        "Their neurons cannot be taken out of the parts around them."),
      pool.verdict === "no_fit" && warning("No diagram fits this pool, so do not rely on the estimates."),
      pool.omissions("regions", "shown") && warning(pool.omissions("regions", "shown"), " Sizes may be too low, and tested parts may pass for untested."),
      html("div", { class: "columns" },
        vennPlot(pool, ids, parts, neurons, (p) => p.cells?.length > 0 && [placeOf(p.part), nameOf(p.part)]),
        html("div", {},
          table("venn", parts, [
            ["Part", (p) => (p.cells?.length ? link(placeOf(p.part), nameOf(p.part)) : nameOf(p.part))],
            (pool.verdict || !countable) && ["#Estimated neurons", estimateText],
            countable && ["#Neurons called", (p) => whole(p.cells.length)]]),
          pool.verdict && aside(html("strong", {}, "Estimated"), ": the sum of the rows of the regions table, shared or not, that fall in the part, whatever other concepts they have. ",
            data.timing ? "Shared regions allow for missed responses and false calls. The others count only their own units, so they understate a concept that few neurons saw." : "The table of intersections is not in this folder, so sets that it left unknown are not marked."),
          countable && aside(html("strong", {}, "Called"), `: a plain count from the responses table, among the ${count(neurons, "neuron")} that saw ${ids.length === 2 ? "both" : "all three"}. `,
            "A missed response moves a neuron outward, so these understate overlaps. Choose a part to see its units."),
          data.timing && !countable && !untested.length && aside("Calls cannot be counted here. ", pool.omissions("cells", "shown"))))),
    chosen && [html("h2", { id: "part" }, `Units called for ${nameOf(chosen.part)}`), unitCards(pool, strongestFirst(chosen.cells))]];
}
