// Elements. Every string becomes a text node or an attribute, and never markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (present(value)) element.setAttribute(name, typeof value === "number" ? +value.toFixed(2) : value);
  }
  for (const child of children.flat(Infinity)) {
    if (present(child)) element.append(child);
  }
  return element;
}

const present = (value) => value != null && value !== false;
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const heading = (...text) => html("h1", { tabindex: -1 }, text);
const card = (title, ...content) => html("section", { class: "card" }, title && html("h2", {}, title), content);
const aside = (...text) => html("p", { class: "muted" }, text);
const notice = (...text) => html("p", { class: "notice" }, text);
const warning = (...text) => html("p", { class: "notice warn" }, text);
const link = (place, ...text) => html("a", { href: address(place) }, text);
const joined = (items, separator) => items.flatMap((item, i) => (i ? [separator, item] : [item]));

/** A table of items. A column is [title, cell of an item], and a title that starts with # holds numbers. */
function table(id, items, columns) {
  const used = columns.filter(Boolean);
  const style = (title) => ({ class: title.startsWith("#") && "number" });
  return html("div", { class: "scroll" }, html("table", { id },
    html("thead", {}, html("tr", {}, used.map(([title]) => html("th", style(title), title.replace(/^#/, ""))))),
    html("tbody", {}, items.map((item) => html("tr", {}, used.map(([title, cell]) => html("td", style(title), cell(item))))))));
}

function chunks(items, size) {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}

/** Draws one of several pages of items at a time. */
function paged(pages, noun, draw) {
  const body = html("div"), status = html("span", { class: "muted", "aria-live": "polite" });
  const button = (text, step) => html("button", { onclick: () => turn(step) }, text);
  const previous = button("Previous", -1), next = button("Next", 1);
  const total = sum(pages, (page) => page.length);
  let at = 0;
  function turn(step) {
    if (!pages[at + step]) return;
    at += step;
    const before = sum(pages.slice(0, at), (page) => page.length);
    body.replaceChildren(fill(html("div"), {}, [draw(pages[at])]));
    status.textContent = `${whole(before + 1)}–${whole(before + pages[at].length)} of ${count(total, noun)}`;
    previous.setAttribute("aria-disabled", at === 0);
    next.setAttribute("aria-disabled", at === pages.length - 1);
    if (step && body.getBoundingClientRect().top < 0) body.parentElement.parentElement.scrollIntoView();
  }
  turn(0);
  return html("div", {}, body, pages.length > 1 && html("div", { class: "row pager" }, status, previous, next));
}

const pagedTable = (id, items, noun, columns) => paged(chunks(items, 25), noun, (page) => table(id, page, columns));
