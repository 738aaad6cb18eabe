// What the server answers, as far as the page reads it. /openapi.json describes every field.

import type { LogEvent, Marks, Rules, Square, Weapon } from "./parts/types.d.ts";

export type { Marks, Square };

/** What a form edits: a table as the server takes it. */
export type Model = Record<string, any>;
/** Whatever `fill` takes: nodes and text in lists of any depth, and false for nothing. */
export type Content = unknown;
/** A value that can be chosen, its name, and a line on it. */
export type Offer = [value: any, text: Content, aside?: Content];

export interface Fighter {
  id: string;
  name: string;
  side: string;
  /** Null where its figures are hidden. */
  hp: number | null;
  max_hp: number | null;
  health: string;
  at: Square;
  status: "standing" | "down" | "fled";
  stats: Record<string, number>;
  weapons: Weapon[];
  dropped: number[];
  items: string[];
  conditions: Record<string, [number, number]>;
  rises: number | null;
  abilities: Record<string, number | null>;
  orders: Model | null;
  seat: string | null;
  bot: string | null;
  yours: boolean;
}

export interface Request {
  id: number;
  kind: "declare" | "seal" | "open" | "choose" | "roll" | "rule" | "proceed" | "salt";
  actor: string;
  purpose?: string;
  against?: string;
  options?: string[];
  default?: string;
  dice?: string;
  note?: string;
  ability?: string;
}

export interface SentView {
  fight: string;
  title: string;
  role: "gm" | "seat" | "spectator";
  seat: string | null;
  ruleset: string;
  rules: Rules;
  stats: string[];
  effects: string[];
  dice: string[];
  sealed: boolean;
  round: number;
  phase: string;
  outcome: "ongoing" | "won" | "draw";
  winner: string | null;
  final: boolean;
  hidden: string[];
  secrets: boolean;
  revealed: boolean;
  reserve: Model[];
  request: number;
  deadline: number | null;
  paused: boolean;
  time_limit: number | null;
  combatants: Record<string, Fighter>;
  pending: Request[];
  yours: Request[];
  help: Record<string, string>;
  declarations: Record<string, Model>;
  seals: Record<string, string>;
  seats: Record<string, { sides?: string[]; combatants?: string[] }>;
  events: SentLine[];
  meanwhile: SentLine[];
  position: number;
  length: number;
  head: string | null;
  prompt: Prompt;
}

/** What a seat needs for the protocol of docs/trust.md. */
export interface Prompt {
  fight: string;
  waiting_for: string[];
  lines: string[];
  receipt: Model | null;
  signs: boolean;
  pledge: string | null;
  pledger: string | null;
  due: string | null;
  last: boolean;
  seal: boolean;
  bound: string | null;
  commands: LogEvent[];
  time_left: number | null;
}

/** What a browser keeps for one seat. */
export interface Device {
  /** None where the browser cannot sign. */
  key?: { public: string; private: JsonWebKey };
  endorsed?: string[];
  /** Of its last command. */
  number: number;
  /** The one that it pledges. */
  salt: string;
  /** The hash of the one before. */
  spent?: string;
  /** Whom it held when it last attended, and how often the host had then lost lines. */
  attended?: [holds: string[], losses: number];
  seals: { actor: string; declaration: Model; salt: string; seal: string }[];
  /** By id. One that the host accepted has how many lines, and losses, came before it. */
  sent: Record<string, { digest: string; after?: number; losses?: number }>;
}

export interface SentLine {
  line: number | null;
  event: LogEvent;
  sentence: string;
}

/** A view with its tables as maps, since an id may be any text, even "__proto__". */
export interface View extends Omit<SentView, "combatants" | "declarations" | "seals"> {
  combatants: Map<string, Fighter>;
  declarations: Map<string, Model>;
  seals: Map<string, string>;
  /** In the order in which people count. */
  everyone: Fighter[];
  sides: string[];
  nameOf(id: string): string;
  /** The request for a declaration on a combatant's own turn, which is open and final. */
  turn?: Request;
  isDeclaring: boolean;
  /** Whether what is declared now is sealed. */
  sealing: boolean;
  inOrder(ids: string[]): string[];
}

export interface Usable {
  about: string;
  uses: number | null;
  range: number;
  area: Record<string, number> | null;
  teleports: number;
  targets: string[];
  max_targets: number;
}

export interface Menu {
  actor: string;
  weapon: string;
  weapons: string[];
  actions: string[];
  targets: string[];
  in_reach: string[];
  max_targets: number;
  max_steps: number;
  options: Record<string, unknown[]>;
  goes_with: Record<string, string[]>;
  follows: Record<string, string>;
  clashes: Record<string, string[]>;
  help: Record<string, string>;
  abilities: Record<string, Usable>;
  lists: string[];
  fields: string[];
  needs: Record<string, string>;
  doors: Record<string, Square[]>;
}

export interface Preview {
  path: Square[];
  arrives: boolean;
  advice: string;
  reach: Square[];
  area: Square[];
  caught: string[];
}

export interface Previews {
  answers: {
    declaration: Model;
    refusal?: string;
    /** Its check also holds for every square that is not listed. */
    beyond?: boolean;
    drawing?: Omit<Preview, "reach" | "area"> & { reach: number; area: number };
  }[];
  shapes: [x: number, y: number, length: number][][];
}

export interface Described {
  about: string;
  default?: unknown;
  values?: unknown[];
}

export interface Ruleset {
  name: string;
  about: string;
  stats: Record<string, Described>;
  rules: Record<string, Described>;
  declares: Record<string, Described>;
  sheet_only?: string[];
}

export interface Pack {
  name: string;
  about: string;
  abilities: Record<string, string>;
  rules: Model;
}

/** What a combatant's form can offer. */
export interface Known {
  ruleset: Ruleset;
  /** Each with its line of help. */
  abilities: Map<string, string>;
  sides: string[];
}

/** A part of the desk. */
export interface Panel {
  node: HTMLElement;
  marks?: Marks;
  show(): void;
}
