// @ts-check
// The lobby's fields for who plays a side: a bot, one player, or a player for each character.

import { button, columns, dropdown, folded, hint, text } from "./controls.js";
import { el, named } from "./parts/dom.js";
import { nameOf } from "./plan.js";
import { playerOffers } from "./seats.js";

/** @import { Plan } from "./plan.js" */
/** @import { Content } from "./types.d.ts" */

/** @type {(plan: Plan, side: string) => Content} */
function seatFields(plan, side) {
  const [members, casting] = [plan.membersOf(side), plan.castingOf(side)];
  const seats = new Set(members.map(({ seat }) => seat).filter(Boolean));
  const seatEach = () => {
    for (const entry of members.filter((one) => !plan.botOf(one))) entry.seat ??= nameOf(entry);
  };
  const summary = seats.size
    ? ["Links for ", named([...seats].join(", "))]
    : ["A link for each player of ", named(side)];
  return folded(
    summary,
    casting,
    hint("Each name gets a link, which acts only for those who have that name."),
    columns(
      members.map((entry) =>
        text(["Player of ", named(nameOf(entry))], entry, "seat", { placeholder: "Shared" }),
      ),
      text("Name of the shared link", casting, "seat", { placeholder: side }),
    ),
    members.some((entry) => !entry.seat && !plan.botOf(entry)) &&
      button("Name each after its character", seatEach),
  );
}

/** @type {(plan: Plan, side: string, bots: string[]) => Content} */
export function playerFields(plan, side, bots) {
  const members = plan.membersOf(side);
  const isMixed = members.some(({ bot }) => bot);
  const offers = playerOffers(bots);
  if (isMixed) offers.unshift([null, "Partly a bot, as the scenario says"]);
  const chosen = { bot: isMixed ? null : (plan.castingOf(side).bot ?? "") };
  const choice = dropdown(["Who plays ", named(side)], chosen, "bot", offers);
  choice.addEventListener("change", () => {
    if (chosen.bot !== null) plan.handOver(side, chosen.bot || undefined);
  });
  const hasPlayers = members.some((entry) => !plan.botOf(entry));
  return el("div", { class: "fields" }, choice, hasPlayers && seatFields(plan, side));
}
