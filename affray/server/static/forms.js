// Form controls. Each is {node, read}, and `read()` gives its value as the server takes it.

import { checkbox, coded, el, fill, named } from "./parts/dom.js";

let groups = 0;

/** "On critical" for "on_critical". */
export const worded = (word) => word[0].toUpperCase() + word.slice(1).replaceAll("_", " ");

const labelled = (label, input) => el("label", { class: "labelled" }, el("span", {}, label), input);

export function textInput(label, attributes = {}) {
  const input = el("input", { type: "text", maxlength: 200, dir: "auto", ...attributes });
  return { node: labelled(label, input), read: () => input.value.trim() };
}

export function numberInput(label, attributes = {}) {
  const input = el("input", { type: "number", step: 1, ...attributes });
  return {
    node: labelled(label, input),
    input,
    read: () => (input.value ? input.valueAsNumber : null),
  };
}

export function tick(label, checked = false) {
  const node = checkbox(label, { checked });
  return { node, read: () => node.control.checked };
}

/** `options` are [value, text]. */
export function dropdown(label, options, chosen) {
  const select = el(
    "select",
    {},
    options.map(([value, text]) => el("option", { selected: value === chosen }, text)),
  );
  return { node: labelled(label, select), read: () => options[select.selectedIndex]?.[0] };
}

/** One of `options`, each [value, text, aside]. With `most`, a list of them in the order picked. */
export function chips(label, options, chosen, most = 0) {
  const many = most > 0;
  const name = `chips-${groups++}`;
  let picked = chosen
    .filter((value) => options.some(([offered]) => offered === value))
    .slice(0, most || 1);
  const inputs = new Map();
  const nodes = options.map(([value, text, aside]) => {
    const onchange = ({ target }) => {
      const others = many ? picked.filter((other) => other !== value) : [];
      picked = target.checked ? [...others, value] : others;
      if (many && picked.length > most) inputs.get(picked.shift()).checked = false;
    };
    inputs.set(
      value,
      el("input", {
        type: many ? "checkbox" : "radio",
        name,
        checked: picked.includes(value),
        onchange,
      }),
    );
    return el(
      "label",
      { class: "chip" },
      inputs.get(value),
      el("span", {}, named(text), aside && [" ", el("small", {}, aside)]),
    );
  });
  const node = el("fieldset", { class: "chips" }, el("legend", {}, label), el("div", {}, nodes));
  return { node, inputs, read: () => (many ? picked : picked[0]) };
}

/** A square, typed or taken from a click on the ground. */
export function squareInput(label, at = [], required = true) {
  const parts = ["x (east)", "y (north)"].map((axis, index) =>
    numberInput(axis, { value: at[index], required }),
  );
  const legend = el("legend", {}, label, el("small", {}, " or click the ground"));
  const node = el(
    "fieldset",
    { class: "square" },
    legend,
    el(
      "div",
      { class: "columns" },
      parts.map((part) => part.node),
    ),
  );
  node.addEventListener("square", ({ detail }) =>
    parts.forEach(({ input }, index) => (input.value = detail[index])),
  );
  return {
    node,
    read: () =>
      parts.some((part) => part.read() !== null) ? parts.map((part) => part.read() ?? 0) : null,
  };
}

/** Controls by key, read as one object. What is absent, empty or false is left out. */
export function group(controls, name = "fields") {
  const present = Object.entries(controls).filter(([, control]) => control);
  const given = ([, value]) => value === 0 || (value && value.length !== 0);
  return {
    node: el(
      "div",
      { class: name },
      present.map(([, { node }]) => node),
    ),
    read: () => Object.fromEntries(present.map(([key, { read }]) => [key, read()]).filter(given)),
  };
}

/** A control followed by another, which `make(value)` builds anew whenever the first changes. */
export function switched(first, make) {
  const place = el("div");
  let second;
  const build = () => fill(place, (second = make(first.read())).node);
  first.node.addEventListener("change", build);
  build();
  return { node: el("div", { class: "fields" }, first.node, place), read: () => second.read() };
}

/** A form whose `buttons` are [text, action]. It waits for the action, and shows why it failed. */
export function form(content, buttons) {
  const refusal = el("p", { class: "notice bad", role: "alert" });
  const actions = new Map(
    buttons
      .filter(Boolean)
      .map(([text, action], place) => [el("button", { class: !place && "primary" }, text), action]),
  );
  const onsubmit = async (event) => {
    event.preventDefault();
    if (node.hasAttribute("aria-busy")) return;
    node.setAttribute("aria-busy", "true");
    fill(refusal);
    try {
      await actions.get(event.submitter)();
    } catch (problem) {
      fill(refusal, coded(problem.message));
    } finally {
      node.removeAttribute("aria-busy");
    }
  };
  const node = el(
    "form",
    { class: "fields", onsubmit },
    content,
    el("div", { class: "submit" }, refusal, el("div", { class: "row" }, [...actions.keys()])),
  );
  return node;
}
