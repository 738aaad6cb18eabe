// The GM's seating: a link for each seat, and who plays each side.

import { ask, linkFor } from "./client.js";
import { Drawer } from "./drawer.js";
import { dropdown } from "./forms.js";
import { el, fill, named } from "./parts/dom.js";

// The server keeps only their hashes, so the GM's browser keeps the tokens that it was given.
const tokensOf = (fight) => new Drawer(fight, "tokens");
const keyOf = ({ role, seat }) => `${role} ${seat ?? ""}`;

export function keepTokens({ fight, spectator, seats }) {
  const drawer = tokensOf(fight);
  drawer.put(keyOf({ role: "spectator" }), spectator);
  for (const [seat, token] of Object.entries(seats))
    drawer.put(keyOf({ role: "seat", seat }), token);
}

function linkRow(client, holder, attempt) {
  const drawer = tokensOf(client.fight);
  const name = holder.seat ?? "spectators";
  const input = el("input", {
    type: "text",
    readonly: true,
    "aria-label": `Link for ${name}`,
    placeholder: "This browser does not have it",
  });
  const open = el(
    "a",
    { target: "_blank", rel: "noopener", "aria-label": `Open the link for ${name}` },
    "Open",
  );
  const said = el("small", { role: "status" });
  const copy = attempt(async () => {
    input.select();
    // A page on plain HTTP has no clipboard, unless it is on this machine.
    const copied = await navigator.clipboard?.writeText(input.value).then(
      () => true,
      () => false,
    );
    fill(said, copied ? "Copied." : "Selected: now copy it.");
  });
  const button = (text, onclick) =>
    el(
      "button",
      { type: "button", class: "plain", "aria-label": `${text} for ${name}`, onclick },
      text,
    );
  const copier = button("Copy link", copy);
  const show = (token) => {
    open.hidden = copier.hidden = !token;
    if (token) open.href = input.value = linkFor(client.fight, token);
  };
  const renew = attempt(async () => {
    if (!confirm(`Any link that ${name} has now will stop working. Make a new one?`)) return;
    const { token } = await client.post("tokens", holder);
    drawer.put(keyOf(holder), token);
    show(token);
    fill(said, "Replaced.");
  });
  show(drawer.all().get(keyOf(holder)));
  return [input, el("div", { class: "row" }, copier, open, button("New link", renew), said)];
}

function playerChoice(client, side, members, bots, attempt) {
  const playing = new Set(members.map(({ bot }) => bot ?? ""));
  const options = [["", "A player"], ...bots.map((bot) => [bot, `The ${bot} bot`])];
  if (playing.size > 1) options.unshift([null, "Partly a bot"]);
  const choice = dropdown(
    ["Who plays ", named(side)],
    options,
    playing.size > 1 ? null : [...playing][0],
  );
  choice.node.addEventListener(
    "change",
    attempt(
      () =>
        choice.read() !== null && client.send({ type: "bot", target: side, bot: choice.read() }),
    ),
  );
  return choice.node;
}

/** What the panel depends on, so that it is drawn again only when that changes. */
export const seatingOf = (view) =>
  JSON.stringify([
    ...new Set(
      [...view.combatants.values()].map(({ side, seat, bot }) => JSON.stringify([side, seat, bot])),
    ),
  ]);

export async function seatsPanel({ client, view, chronicle }) {
  const bots = await ask("bots").catch(() => []);
  const refusal = el("p", { class: "notice bad", role: "alert" });
  const attempt = (action) => async () => {
    fill(refusal);
    try {
      await action();
    } catch (problem) {
      fill(refusal, problem.message);
    }
  };
  const everyone = [...view.combatants.values()];
  const sides = [...new Set(everyone.map(({ side }) => side))].map((side) => {
    const members = everyone.filter((who) => who.side === side);
    const seats = [...new Set(members.map(({ seat }) => seat ?? side))];
    const links = seats.map((seat) => [
      seat !== side && el("small", {}, named(seat)),
      linkRow(client, { role: "seat", seat }, attempt),
    ]);
    return el(
      "div",
      { class: `seat ${chronicle.hueOf(side)}` },
      playerChoice(client, side, members, bots, attempt),
      links,
    );
  });
  return [
    el(
      "p",
      { class: "soft" },
      "Whoever has a link has its seat. This page's own address is the GM's: keep it to yourself.",
    ),
    [refusal, sides],
    el(
      "div",
      { class: "seat" },
      el("b", {}, "Spectators"),
      linkRow(client, { role: "spectator" }, attempt),
    ),
  ];
}
