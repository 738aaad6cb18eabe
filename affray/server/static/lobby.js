// Starting a fight, from a sample or a scenario's file.

import { ask, linkFor } from "./client.js";
import { chips, dropdown, form, group, numberInput, switched, textInput, tick } from "./forms.js";
import { card, el, fill } from "./parts/dom.js";
import { keepTokens } from "./seats.js";

const DICE = [
  ["committed", "Committed: any roll can be checked"],
  ["entered", "Entered: real dice, typed in"],
  ["seed", "From a seed: it can be played again"],
];
const SEEDS = {
  seed: "Seed (a fresh one, if empty)",
  entered: "Seed, to let bots and latecomers roll",
};

/** A file's text. Windows editors may have saved it as UTF-16. */
async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding =
    { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not text in UTF-8; save it so, and choose it again.`);
  }
}

function scenarioInput(samples) {
  const offered = samples.map(({ name, description }) => [name, name, description]);
  const choice = chips(
    "Scenario",
    [...offered, [null, "your own", "A file in TOML, JSON or YAML."]],
    [samples[0].name],
  );
  choice.node.classList.add("samples");
  const file = el("input", {
    type: "file",
    "aria-label": "Scenario file",
    onchange: () => choice.inputs.get(null).click(),
  });
  choice.node.lastChild.append(file);
  const read = () => {
    if (choice.read() !== null) return choice.read();
    if (!file.files.length) throw new Error("Choose a scenario's file.");
    return textOf(file.files[0]);
  };
  return { node: choice.node, read };
}

function startForm(samples) {
  const scenario = scenarioInput(samples);
  const dice = dropdown("Dice", DICE);
  const seed = switched(dice, (source) =>
    group({ seed: source !== "committed" && textInput(SEEDS[source]) }),
  );
  const terms = group({
    time_limit: numberInput("Seconds for each answer", { min: 1, placeholder: "No limit" }),
    sealed: tick("Seal declarations, so that not even the host can read them early"),
  });
  const operator = textInput("The operator's token, which affray serve printed", {
    type: "password",
    required: true,
    maxlength: null,
  });
  const start = async () => {
    const body = {
      scenario: await scenario.read(),
      dice: dice.read(),
      ...seed.read(),
      ...terms.read(),
    };
    const tokens = await ask("fights", { token: operator.read(), body });
    keepTokens(tokens);
    location.assign(linkFor(tokens.fight, tokens.gm));
  };
  return form([scenario.node, seed.node, terms.node, operator.node], [["Start the fight", start]]);
}

export async function showLobby() {
  document.body.classList.add("narrow");
  fill(
    document.getElementById("outcome"),
    "Start a fight as its GM, and hand out its seats. To join one, open the link that you were sent.",
  );
  try {
    const body = el("div", { class: "body" }, startForm(await ask("samples")));
    document.getElementById("main").append(card("lobby", "A new fight", null, body));
  } catch (problem) {
    fill(document.getElementById("alarm"), problem.message);
  }
}
