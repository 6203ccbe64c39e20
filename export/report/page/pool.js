// One pool of the page's data, with what the views look up.

const data = JSON.parse(document.getElementById("data").textContent);

const listNouns = {
  concepts: "concept", regions: "region", cells: "responsive unit", rasters: "unit raster",
  pairs: "overlapping pair", shown: "distinct stimulus set", alternatives: "alternative region",
};

const isNumber = (name) => /^[\d.-]+$/.test(name);

class Pool {
  constructor(stored) {
    Object.assign(this, stored);
    this.total = {};
    for (const name of [...Object.keys(listNouns), "closest"]) {
      this[name] = stored[name].items ?? [];
      this.total[name] = stored[name].total;
    }
    const byID = (items) => new Map(items.map((item) => [item.id, item]));
    this.concept = byID(this.concepts);
    this.region = byID(this.regions);
    this.shownSet = byID(this.shown.map((set) => ({ ...set, concepts: new Set(set.concepts) })));
    this.panels = new Map(this.rasters.map((raster) => [raster.cell, raster.panels]));
    this.patterns = this.regions.filter((region) => region.concepts.length);
    this.shared = this.patterns.filter((region) => region.shared);
    this.silent = this.regions.find((region) => !region.concepts.length);
    if (!data.timing) this.implySizes();
    for (const concept of this.concepts) concept.setsShown = [];
    for (const set of this.shownSet.values()) {
      for (const id of set.concepts) this.concept.get(id)?.setsShown.push(set);
    }
  }

  /** A bare table is not in the folder, so its assemblies are summed from the regions. */
  implySizes() {
    for (const concept of this.concepts) concept.size = 0;
    for (const region of this.regions) {
      for (const id of region.concepts) if (this.concept.has(id)) this.concept.get(id).size += region.size;
    }
  }

  nameOf(id) { return this.concept.get(id)?.name ?? "(a concept left out)"; }
  /** The name, for places where a bare number would not be taken for one. */
  titleOf(id) { return this.label([id]); }
  named(name) { return this.concepts.find((concept) => concept.name === name); }
  leftOut(list) { return this.total[list] - this[list].length; }

  label(ids, most = Infinity) {
    const names = ids.slice(0, most).map((id) => this.nameOf(id)).join(" + ");
    const noun = isNumber(names.replaceAll(" + ", "")) ? `concept${ids.length > 1 ? "s" : ""} ` : "";
    return noun + (ids.length > most ? `${names} + ${ids.length - most} more` : names || "no concept");
  }

  /** The sets of concepts, each seen by some neurons, that hold all of ids. */
  setsWith(ids) { return (this.concept.get(ids[0])?.setsShown ?? []).filter((set) => ids.every((id) => set.concepts.has(id))); }

  /** Whether some neuron saw all of the concepts. A bare table does not say. */
  tested(ids) { return !data.timing || this.setsWith(ids).length > 0; }

  /** Says what the page lacks of the named lists, if anything. */
  omissions(...lists) {
    const parts = lists.filter((list) => this.leftOut(list)).map((list) => `${whole(this.leftOut(list))} of ${count(this.total[list], listNouns[list])}`);
    return parts.length > 0 && `To stay small, this page leaves out ${listed(parts)}, the weakest or smallest.`;
  }
}

const conceptPlace = (pool, id) => ({ view: "concept", concept: pool.nameOf(id) });
const regionPlace = (region) => ({ view: "region", region: region.id });
const unitPlace = (cell) => ({ view: "unit", recording: cell.recording, unit: cell.unit });
const vennPlace = (pool, ids) => ({ view: "venn", concept: ids.map((id) => pool.nameOf(id)) });

const conceptLink = (pool, id) => (pool.concept.has(id) ? link(conceptPlace(pool, id), pool.nameOf(id)) : pool.nameOf(id));
const conceptLinks = (pool, ids, separator) => joined(ids.map((id) => conceptLink(pool, id)), separator);
