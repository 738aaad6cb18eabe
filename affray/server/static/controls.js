// @ts-check
// Form controls. Each shows `model[key]` and writes to it, so a form can be drawn again at any time.

import { el, fill } from "./parts/dom.js";

/** @import { Content, Model, Offer } from "./types.d.ts" */

// The `change` of one of these comes as the next control is pressed, so nothing may move then.
const TYPED = "textarea, input:not([type=checkbox], [type=radio])";
const FOCUSABLE = "input, select, textarea, button, summary";

let groups = 0;
const opened = new WeakSet();
/** What each control edits. @type {WeakMap<Element, {model: Model, key: string | number, load?: () => void}>} */
const bound = new WeakMap();

/** The control in `node` that edits `model[key]`. @type {(node: Element, model: Model, key: string) => HTMLElement | undefined} */
export const controlOf = (node, model, key) =>
  /** @type {HTMLElement[]} */ ([...node.querySelectorAll(`${TYPED}, fieldset`)]).find(
    (control) => bound.get(control)?.model === model && bound.get(control)?.key === key,
  );

/** Show their models' values again in the typed fields of `node`, but for the one in use. */
export function reload(/** @type {Element} */ node) {
  for (const input of node.querySelectorAll(`:is(${TYPED}):not(:focus)`))
    bound.get(input)?.load?.();
}

/** @type {(one: unknown, other: unknown) => boolean} */
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** A table without what is absent, false or empty. @type {(model: Model) => Model} */
export const given = (model) =>
  Object.fromEntries(
    Object.entries(model).filter(([, value]) => value === 0 || (value && value.length !== 0)),
  );

export const isTyped = (/** @type {Event} */ { target }) =>
  target instanceof Element && target.matches(TYPED);

/** Tell the form around a node that its model has changed. */
export const changed = (/** @type {EventTarget} */ node) =>
  node.dispatchEvent(new Event("change", { bubbles: true }));

/**
 * What `render` gives, drawn again after each choice that is made in it. The focus keeps its place.
 * @param {() => Content} render
 */
export function live(render) {
  /** @type {HTMLElement} */
  const node = el("div", { class: "fields" });
  const controls = () => /** @type {HTMLElement[]} */ ([...node.querySelectorAll(FOCUSABLE)]);
  const nameOf = (/** @type {Element} */ control) =>
    (control.closest("label")?.querySelector("b, span") ?? control).textContent;
  const draw = () => {
    const [before, focused] = [controls(), /** @type {HTMLElement} */ (document.activeElement)];
    const alike = (/** @type {Element} */ control) => nameOf(control) === nameOf(focused);
    const place = before.includes(focused) ? before.filter(alike).indexOf(focused) : -1;
    fill(node, render());
    if (place < 0) return;
    const after = controls();
    const next = after.filter(alike)[place] ?? after[before.indexOf(focused)] ?? after.at(-1);
    next?.focus({ preventScroll: true });
  };
  node.addEventListener("change", (event) => isTyped(event) || draw());
  /** For news from outside, which must not take a control from under someone's hands. */
  const refresh = () => node.querySelector(`:is(${TYPED}, select):focus, :active`) || draw();
  return { node, draw, refresh };
}

/** @type {(label: Content, input: HTMLElement) => HTMLElement} */
export const labelled = (label, input) =>
  el("label", { class: "labelled" }, el("span", {}, label), input);

/** @type {(...content: Content[]) => HTMLElement} */
export const columns = (...content) => el("div", { class: "columns" }, content);

/** @type {(...content: Content[]) => HTMLElement} */
export const hint = (...content) => el("small", { class: "hint" }, content);

/** @type {(title: string, ...content: Content[]) => HTMLElement} */
export const titled = (title, ...content) =>
  el("div", { class: "entry" }, el("b", {}, title), content);

/**
 * Put text in a live region, unless it has that already: a screen reader would say it again.
 * @type {(node: Element, text: string) => void}
 */
export function announce(node, text) {
  if (node.textContent !== text) fill(node, text);
}

/**
 * A kind of field, from how it shows a value and reads one.
 * @param {(value: any) => string} show
 * @param {(text: string) => unknown} read
 * @param {Model} usual
 * @returns {(label: Content, model: Model, key: string | number, more?: Model) => HTMLElement}
 */
export function field(show, read, usual = { type: "text", dir: "auto" }) {
  return (label, model, key, more = {}) => {
    const oninput = () => {
      model[key] = input.value.trim() ? read(input.value.trim()) : undefined;
    };
    const input = el(more.rows ? "textarea" : "input", { ...usual, ...more, oninput });
    const load = () => {
      input.value = model[key] === undefined ? "" : show(model[key]);
    };
    load();
    bound.set(input, { model, key, load });
    return labelled(label, input);
  };
}

export const parted = (/** @type {string} */ text) =>
  text
    .split(",")
    .map((word) => word.trim())
    .filter(Boolean);

export const numberOrText = (/** @type {string} */ text) => (/^\d+$/.test(text) ? +text : text);

export const text = field(String, String);
export const number = field(String, Number, { type: "number", step: 1 });
export const words = field((list) => [list].flat().join(", "), parted);
/** A number, or dice. */
export const amount = field(String, numberOrText);

/** @type {(kind: Model, text: Content, aside: Content) => HTMLElement} */
const choice = (kind, text, aside) =>
  el(
    "label",
    { class: "choice" },
    el("input", kind),
    el("span", {}, el("b", {}, el("bdi", {}, text)), aside && [" ", el("small", {}, aside)]),
  );

/** @type {(label: Content, model: Model, key: string, aside?: Content, disabled?: boolean) => HTMLElement} */
export function tick(label, model, key, aside, disabled = false) {
  const onchange = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    model[key] = target.checked;
  };
  const checked = Boolean(model[key]) && !disabled;
  return choice({ type: "checkbox", checked, disabled, onchange }, label, aside);
}

/**
 * A value that is no longer on offer gives way to the first.
 * @type {(label: Content, model: Model, key: string, offers: Offer[], more?: Model) => HTMLElement}
 */
export function dropdown(label, model, key, offers, more = {}) {
  const chosen = offers.find(([value]) => same(value, model[key])) ?? offers[0];
  model[key] = chosen?.[0];
  const onchange = () => {
    model[key] = offers[select.selectedIndex][0];
  };
  const options = offers.map((offer) =>
    el("option", { selected: offer === chosen, value: offer[0] === undefined && "" }, offer[1]),
  );
  const select = el("select", { ...more, onchange }, options);
  return labelled(label, select);
}

/**
 * A dropdown in which nothing is chosen for the user.
 * @type {(label: Content, model: Model, key: string, offers: Offer[]) => HTMLElement}
 */
export const mustChoose = (label, model, key, offers) =>
  dropdown(
    label,
    model,
    key,
    [[undefined, offers.length ? "Choose…" : "There is none"], ...offers],
    {
      required: true,
    },
  );

/**
 * One of `offers`, or with `most` a list in the order picked. An `optional` one can be left out.
 * @param {Content} label
 * @param {Model} model
 * @param {string} key
 * @param {Offer[]} offers
 * @param {{most?: number, optional?: boolean, disabled?: boolean, look?: string}} more
 */
export function choices(label, model, key, offers, more = {}) {
  const { most = 0, optional = false, disabled = false, look = "chips" } = more;
  const held = most ? (model[key] ?? []) : [model[key]];
  const picked = held.filter((/** @type {unknown} */ one) =>
    offers.some(([value]) => same(value, one)),
  );
  const name = `choices-${groups++}`;
  const nodes = offers.map(([value, text, aside]) => {
    const others = picked.filter((/** @type {unknown} */ one) => !same(one, value));
    const isPicked = others.length < picked.length;
    const onchange = () => {
      if (most) model[key] = isPicked ? others : [...others, value].slice(-most);
      else model[key] = isPicked ? undefined : value;
    };
    const type = most || optional ? "checkbox" : "radio";
    return choice({ type, name, checked: isPicked && !disabled, onchange }, text, aside);
  });
  const legend = el("legend", {}, label);
  const node = el("fieldset", { class: look, disabled }, legend, el("div", {}, nodes));
  bound.set(node, { model, key });
  return node;
}

/**
 * Let a control take a click on the ground: on a "token", with its id, or on a "square".
 * @type {(node: HTMLElement, kind: string, take: (detail: any) => unknown) => HTMLElement}
 */
export function taking(node, kind, take) {
  node.classList.add(`takes-${kind}`);
  node.addEventListener(kind, (event) => {
    if (take(/** @type {CustomEvent} */ (event).detail) === false) return;
    event.preventDefault();
    changed(node);
  });
  return node;
}

/**
 * Offer a click on the ground to the first control in `node` that takes its kind.
 * @type {(node: HTMLElement, kind: string, detail: unknown) => boolean}
 */
export const isTaken = (node, kind, detail) =>
  node
    .querySelector(`.takes-${kind}`)
    ?.dispatchEvent(new CustomEvent(kind, { detail, cancelable: true })) === false;

/**
 * A square, typed or clicked.
 * @type {(label: Content, model: Model, key: string, required?: boolean) => HTMLElement}
 */
export function square(label, model, key, required = true) {
  const typed = Array.isArray(model[key]) ? [...model[key]] : [];
  const oninput = () => {
    const [x, y] = typed;
    model[key] = x === undefined && y === undefined ? undefined : [x ?? 0, y ?? 0];
  };
  const node = el(
    "fieldset",
    { oninput },
    el("legend", {}, label, " (or click the ground)"),
    columns(["x (east)", "y (north)"].map((name, axis) => number(name, typed, axis, { required }))),
  );
  bound.set(node, { model, key });
  return taking(node, "square", (at) => {
    model[key] = at;
  });
}

/**
 * A button that changes the model, and sends nothing.
 * @type {(text: Content, change: () => unknown, more?: Model) => HTMLElement}
 */
export function button(text, change, more = {}) {
  const onclick = () => {
    change();
    changed(node);
  };
  const node = el("button", { type: "button", class: "plain", ...more, onclick }, text);
  return node;
}

/**
 * A list of tables, each with the fields that `render` gives it.
 * @type {(noun: string, model: Model, key: string, render: (entry: Model) => Content) => Content}
 */
export function entries(noun, model, key, render) {
  /** @type {Model[]} */
  const list = model[key] ?? [];
  const set = (/** @type {Model[]} */ entries) => {
    model[key] = entries;
  };
  return [
    list.map((entry) =>
      el(
        "div",
        { class: "entry" },
        render(entry),
        button(`Remove this ${noun}`, () => set(list.filter((other) => other !== entry))),
      ),
    ),
    button(`Add ${/^[aeiou]/.test(noun) ? "an" : "a"} ${noun}`, () => set([...list, {}])),
  ];
}

/**
 * What is folded away. It stays open for as long as `owner` lasts.
 * @type {(summary: Content, owner: object, ...content: Content[]) => HTMLElement}
 */
export function folded(summary, owner, ...content) {
  const ontoggle = () => (node.open ? opened.add(owner) : opened.delete(owner));
  const node = el(
    "details",
    { open: opened.has(owner), ontoggle },
    el("summary", {}, summary),
    el("div", { class: "fields" }, content),
  );
  return node;
}
