// What both pages know of a fight. docs/log-format.md describes the events.

export type Square = [number, number];
export type Point = [number, number];
export type LogEvent = { type: string } & Record<string, any>;

export interface Weapon {
  name: string;
  damage: number | string | (number | string)[];
  /** The blows of its routine, counted from 1, that do no damage whatever their dice. */
  harmless?: number[];
  bonus?: number;
  reach?: number;
  range?: number;
  ammo?: string;
  tags?: string[];
  abilities?: string[];
}

/** A fight's options, as its first line has them. */
export interface Rules {
  abilities?: Record<string, { about?: string; uses?: number }>;
  effects?: Record<
    string,
    { about?: string; helpless?: boolean; abilities?: string[]; remedies?: string[] }
  >;
  ground?: { rows: string[]; per_square?: number };
  zones?: { effect: string; at: Square; to?: Square }[];
}

/** A condition that lies on squares. */
export interface Zone {
  zone: number;
  effect: string;
  squares: Square[];
}

/** A combatant as it stood after some line. */
export interface Combatant {
  id: string;
  name: string;
  side: string;
  /** Where its figures are hidden, it has only this word for them. */
  health?: string;
  hp: number | null;
  max_hp: number | null;
  speed: number | null;
  at: Square;
  status: "standing" | "down" | "fled";
  stats: Record<string, number>;
  weapon: string;
  weapons: Weapon[];
  items: string[];
  conditions: string[];
  helpless: boolean;
  /** The round at whose end it will rise again, 0 if it will not, or null if that is hidden. */
  rises: number | null;
  abilities: string[];
  uses: Record<string, number>;
  saves: Record<string, number>;
  /** Those that only abilities read. */
  figures: Record<string, number>;
  /** How it has gone from the fight, such as "turned to stone". */
  fate: string;
  morale: number | null;
  tags: string[];
  orders?: Record<string, any>;
}

/** What is in view: the square in the middle, and the pixels across each. */
export interface Frame {
  centre: [number, number];
  cell: number;
}

/** Where a token stands, and the width that is free for its name. */
export interface Spot {
  x: number;
  y: number;
  radius: number;
  room: number;
}

export interface AnyCamera {
  frame: Frame;
  size: number[];
  pointOf(square: Square): Point;
  squareAt(point: Point): Square;
  /** Left, top, width and height. */
  boxOf(square: Square): number[];
}

/** What a form shows on the ground. With `picking`, it takes a click on a square. */
export interface Marks {
  actor?: string;
  targets?: string[];
  square?: Square;
  path?: Square[];
  reach?: Square[];
  area?: Square[];
  picking?: boolean;
}
