// What Python tells the replay page. content.py writes it.

export interface Finding {
  topic: string;
  standing: "shown" | "note" | "unshown" | "failed";
  text: string;
  line: number | null;
}

export interface Verdict {
  sound: boolean;
  complete: boolean;
  audited: boolean;
  copy: boolean;
  verdict: string;
  tone: "good" | "doubt" | "bad";
  badge: string;
  line: number | null;
  problem: string | null;
  expected: string | null;
  /** Each value's path, what the line has, and what is expected. */
  differences: [string, string, string][];
  first: Finding[];
  findings: Finding[];
}

export interface WhatIf {
  sentences: string[];
  fates: [name: string, was: string, now: string][];
  misfits: string[];
  /** The line at which it parts from its parent. */
  parting: number | null;
  new_rolls: number[];
  improvised_from: number | null;
}

/** A line's number, sentence, `reasons` and `rules` by index, and the rewind that undid it. */
export type Told = [number, string, number[], number[], number | null];

export interface Content {
  name: string;
  /** In base64, as is `restored`. */
  log: string;
  restored: string | null;
  audit: Verdict;
  luck: any;
  whatif: WhatIf | null;
  lines: Told[];
  reasons: object[];
  rules: string[];
}
