// @ts-check
// Looking a declaration up among the host's answers for all of them, so that the host learns nothing.

import { same } from "./controls.js";
import { optionsIn } from "./draft.js";

/** @import { Model, Preview, Previews, Square } from "./types.d.ts" */

const UNLISTED =
  "A seal hides this from the host, and it is too far off to be checked unseen. Pick something nearer";

/** @type {(declaration: Model) => Model} */
const extrasOf = (declaration) => ({ ...optionsIn(declaration), stay: declaration.stay });

/** @type {(previews: Previews, wanted: Model) => Previews["answers"][number] | undefined} */
function answerFor({ answers }, wanted) {
  const alike = answers.filter(({ declaration }) =>
    ["action", "ability", "targets"].every((key) => same(declaration[key], wanted[key])),
  );
  const atSquare = alike.filter(({ declaration }) => same(declaration.to, wanted.to));
  const aimed =
    atSquare.length || !wanted.to
      ? atSquare
      : alike.filter(({ beyond }) => beyond).map(({ drawing, ...check }) => check);
  const armed = [wanted.weapon, undefined]
    .map((weapon) => aimed.filter(({ declaration }) => declaration.weapon === weapon))
    .find(({ length }) => length);
  const chosen = extrasOf(wanted);
  return (armed ?? aimed).findLast(({ declaration }) =>
    Object.entries(extrasOf(declaration)).every(([name, value]) =>
      [value ?? []].flat().every((one) => [chosen[name]].flat().includes(one)),
    ),
  );
}

/**
 * Its preview, if the host drew one. Throws as the host would if the rules refuse it.
 * @type {(previews: Previews, declaration: Model) => Preview | undefined}
 */
export function lookUp(previews, declaration) {
  const { to, targets: [first, ...others] = [] } = declaration;
  const aims = [
    ...(to || first === undefined ? [{ to }] : []),
    ...(first === undefined ? [] : [{ targets: [first] }]),
    ...others.map((/** @type {string} */ id) => ({ targets: [first, id] })),
  ];
  const unaimed = { ...declaration, to: undefined, targets: undefined };
  const answers = aims.map((aim) => answerFor(previews, { ...unaimed, ...aim }));
  for (const answer of answers)
    if (!answer || answer.refusal) throw new Error(answer?.refusal ?? UNLISTED);
  const squares = (/** @type {number} */ shape) =>
    previews.shapes[shape].flatMap(([x, y, length]) =>
      Array.from({ length }, (_, step) => /** @type {Square} */ ([x + step, y])),
    );
  const drawing = answers[0]?.drawing;
  return drawing && { ...drawing, reach: squares(drawing.reach), area: squares(drawing.area) };
}
