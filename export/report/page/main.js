// Views and addresses. The part of the address after # says what is shown, so Back and bookmarks work.

const here = { pool: null, tab: null };
const pools = [];

/** The address of a place, by default in the current pool. An array repeats its key. */
function address(place) {
  const entries = Object.entries({ view: place.view, pool: pools.length > 1 ? here.pool.name : null, ...place });
  return `#${new URLSearchParams(entries.flatMap(([key, value]) => [value].flat().filter(present).map((one) => [key, one])))}`;
}

function go(place) { location.hash = address(place); }

const missing = (kind) => [heading(`No such ${kind} on this page`), aside("It may be in another pool, be left out for room, or come from an earlier report.")];

/** The views that a pool has something for. Those with a title have a tab, and the others sit under one. */
function viewsOf(pool) {
  const several = pool?.concepts.length > 1 && pool.patterns.length + pool.cells.length > 0;
  return new Map(Object.entries({
    overview: { title: "Overview", draw: pool && overviewView },
    regions: pool?.patterns.length && { title: "Regions", draw: regionsView },
    venn: several && { title: "Venn", draw: vennView },
    associations: several && (data.order || !data.timing) && { title: "Associations", draw: associationsView },
    concepts: pool && { title: "Concepts", draw: conceptsView },
    units: pool && data.timing && { title: "Units", draw: unitsView },
    recordings: data.timing && { title: "Recordings" },
    methods: { title: "Methods" },
    region: pool && { tab: "regions", draw: regionView },
    concept: pool && { tab: "concepts", draw: conceptView },
    unit: pool && { tab: "units", draw: unitView },
  }).filter(([, view]) => view));
}

function show() {
  const place = new URLSearchParams(location.hash.slice(1));
  const richest = () => pools.toSorted((a, b) => b.shared.length - a.shared.length || b.conceptCells - a.conceptCells)[0];
  const pool = (here.pool = pools.find((p) => p.name === place.get("pool")) ?? (location.hash && here.pool ? here.pool : richest()));
  const views = viewsOf(pool), name = views.has(place.get("view")) ? place.get("view") : "overview", { draw, tab = name } = views.get(name);
  here.tab = tab;
  document.querySelector("nav").replaceChildren(...[...views].filter(([, view]) => view.title).map(([view, { title }]) =>
    fill(link({ view }, title), { id: `tab-${view}`, "aria-current": view === tab && "page" }, [])));
  for (const section of document.querySelectorAll("[data-view]")) section.hidden = section.dataset.view !== name;
  document.getElementById("view").replaceChildren(html("div", {}, draw?.(pool, place)));
  document.getElementById("pool").value = pool?.name;
  document.getElementById("left-out").textContent = pool ? leftOut(pool) : "";
}

function leftOut(pool) {
  const unrecorded = pool.total.rasters < pool.conceptCells && `The rasters table covers ${whole(pool.total.rasters)} of the pool's ${count(pool.conceptCells, "concept cell")}.`;
  return [unrecorded, pool.omissions(...Object.keys(listNouns))].filter(Boolean).join(" ");
}

/** Shows the new address. The keyboard keeps its control if that is still there, or else goes to the heading. */
function move() {
  const { id } = document.activeElement;
  show();
  const part = document.getElementById("part"), control = document.getElementById(id);
  const next = control ?? part ?? document.querySelector("main :is(#view, section:not([hidden])) h1");
  if (!control) next?.setAttribute("tabindex", -1);
  next?.focus({ preventScroll: true });
  if (part) part.scrollIntoView();
  else scrollTo(0, 0);
}

function start() {
  pools.push(...data.pools.map((stored) => new Pool(stored)));
  const chooser = document.getElementById("pool"), methods = document.getElementById("methods");
  fill(chooser, { onchange: () => go({ view: here.tab, pool: chooser.value }) },
    pools.map(({ name, conceptCells }) => html("option", { value: name }, name, data.timing && ` (${count(conceptCells, "cell")})`)));
  chooser.parentElement.hidden = pools.length < 2;
  document.getElementById("copy").addEventListener("click", () => {
    getSelection().selectAllChildren(methods);
    document.execCommand("copy"); // navigator.clipboard is missing on pages served without TLS
  });
  if (pools.length) startSearch();
  addEventListener("hashchange", move);
  show();
}

queueMicrotask(start); // once the files after this one have been evaluated too
