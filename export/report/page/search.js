// The search box. It finds what holds every word typed, in the current pool first.

const matchesShown = 12;

function* searchable() {
  yield* entriesOf(here.pool);
  const named = new Map(pools.map((pool) => [pool.name, pool]));
  for (const { cells: [name, status] } of document.querySelectorAll("#recordings tbody tr")) {
    const text = name.textContent, pool = named.get(new URLSearchParams(name.querySelector("a")?.hash).get("pool"));
    yield pool ? { kind: "recording", text, pool, place: { view: "units", recording: text } } : { kind: `${status.textContent} recording`, text, pool: here.pool, place: { view: "recordings" } };
  }
  for (const pool of pools) if (pool !== here.pool) yield* entriesOf(pool);
}

function* entriesOf(pool) {
  for (const { id, name } of pool.concepts) yield { pool, kind: "concept", text: name, place: conceptPlace(pool, id) };
  for (const region of pool.shared) yield { pool, kind: "region", text: pool.label(region.concepts), place: regionPlace(region) };
  for (const cell of pool.cells) yield { pool, kind: "unit", text: `${unitName(cell)}${cell.area ? ` (${cell.area})` : ""}`, place: unitPlace(cell) };
}

function search(query) {
  const typed = query.trim().toLowerCase(), words = typed.split(/\s+/), exact = [], others = [];
  for (const entry of searchable()) {
    const text = entry.text.toLowerCase();
    if (words.every((word) => text.includes(word))) (text === typed ? exact : others).push(entry);
  }
  return [...exact, ...others];
}

function startSearch() {
  const area = document.querySelector(".search"), input = area.querySelector("input"), list = area.querySelector(".matches");
  const show = () => {
    list.hidden = !input.value.trim();
    const found = list.hidden ? [] : search(input.value);
    list.replaceChildren();
    fill(list, {}, [
      found.slice(0, matchesShown).map(({ kind, text, place, pool }) => link({ ...place, pool: pool.name },
        html("span", {}, text.length > 140 ? `${text.slice(0, 140)}…` : text), html("span", { class: "muted" }, kind, pool !== here.pool && !text.includes(pool.name) && ` in ${pool.name.slice(0, 24)}`))),
      found.length > matchesShown && aside(`and ${whole(found.length - matchesShown)} more`),
      !found.length && aside("Nothing on this page matches.")]);
  };
  const onkeydown = (event) => {
    const stops = [input, ...list.querySelectorAll("a")], at = stops.indexOf(document.activeElement);
    if (event.key === "ArrowDown" || event.key === "ArrowUp") stops[at + (event.key === "ArrowUp" ? -1 : 1)]?.focus();
    else if (event.key === "Enter" && at === 0) stops[1]?.click();
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  };
  const close = () => {
    input.value = "";
    input.focus();
    show();
  };
  fill(input, { oninput: show, onfocus: show }, []);
  fill(list, { onmousedown: (event) => event.preventDefault(), onclick: () => { close(); input.blur(); } }, []); // Safari does not focus a clicked link
  fill(area, { onkeydown, onfocusout: (event) => { list.hidden ||= !area.contains(event.relatedTarget); } }, []).hidden = false;
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    input.focus();
  });
}
