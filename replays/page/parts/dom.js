// Making elements. Children are appended as nodes or text, never parsed, so users' text stays text.

function dressed(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "vars") setVars(node, value);
    else setFlag(node, name, value);
  }
  return fill(node, children);
}

export function el(tag, attributes = {}, ...children) {
  return dressed(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return dressed(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Replace a node's children. Lists are flattened, and what is false or empty is left out. */
export function fill(node, ...children) {
  const made = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child || child === 0) made.append(child);
  node.replaceChildren(made);
  return node;
}

export function setFlag(node, name, value) {
  if (value === false || value == null) node.removeAttribute(name);
  else node.setAttribute(name, value === true ? "" : value);
}

/** Set CSS variables. The content security policy allows this, and no `style` attribute. */
export function setVars(node, vars) {
  for (const [name, value] of Object.entries(vars)) node.style.setProperty(`--${name}`, value);
}

/** A user's name, kept from reordering the text around it. */
export const named = (text) => el("bdi", {}, text);

/** A message from Python, with the words that it puts in backticks set as code. */
export const coded = (text = "") =>
  text.split(/`(\w[\w -]*)`/).map((part, place) => (place % 2 ? el("code", {}, part) : part));

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

const ICONS = {
  first: "M6 5v14M18 5l-8 7 8 7",
  back: "M15 5l-8 7 8 7",
  next: "M9 5l8 7-8 7",
  last: "M18 5v14M6 5l8 7-8 7",
  play: "M8 5l11 7-11 7z",
  pause: "M8 5v14M16 5v14",
  good: "M5 13l5 5 9-11",
  bad: "M6 6l12 12M18 6L6 18",
  doubt: "M12 5v9M12 19v.1",
  unknown: "M6 12h12",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  link: "M10 14l4-4M11 7l2-2a4 4 0 016 6l-2 2M13 17l-2 2a4 4 0 01-6-6l2-2",
};

export function icon(name) {
  const attributes = { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: ICONS[name] }));
}

/** A titled region of the page. `extras` stand beside the title. */
export function card(name, title, extras, ...body) {
  const head = el("header", {}, el("h2", { id: `${name}-title` }, title), extras);
  return el(
    "section",
    { class: `card ${name}`, id: name, "aria-labelledby": `${name}-title` },
    head,
    body,
  );
}

export function checkbox(label, attributes = {}) {
  return el("label", { class: "check" }, el("input", { type: "checkbox", ...attributes }), label);
}

/** Scroll a box, and not the page, until a child of it is in view. */
export function reveal(box, child) {
  const outer = box.getBoundingClientRect();
  const inner = child.getBoundingClientRect();
  const margin = Math.max(0, (outer.height - inner.height) * 0.35);
  if (inner.top < outer.top + margin) box.scrollTop += inner.top - outer.top - margin;
  else if (inner.bottom > outer.bottom - margin)
    box.scrollTop += inner.bottom - outer.bottom + margin;
}

export function saveFile(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Each row is its heading, and then its cells. */
export function tableOf(headings, rows) {
  const head = headings.map((text) => el("th", { scope: "col" }, text));
  const body = rows.map(([heading, ...cells]) =>
    el("tr", {}, el("th", { scope: "row" }, heading), cells.map((cell) => el("td", {}, cell))),
  );
  return el("table", {}, el("thead", {}, el("tr", {}, head)), el("tbody", {}, body));
}
