// What the page and its worker say to each other.

import type { Content, Verdict } from "../replays/page/replay/types.d.ts";

/** A package as it was published, in base64. */
export type Package = string;

/** A file's name and bytes. */
export type Read = [string, Uint8Array];

/** The files that someone `sent`, and those that the reader `kept`, with a `head` or "". */
export interface Job<Given = File> {
  sent: Given[];
  kept: Given[];
  head: string;
}

/** One step. A job ends with `content`, a `refusal` or a `crash`. dropped.py writes most. */
export interface Report {
  doing?: string;
  /** How much of the start is done, from 0 to 1. */
  share?: number;
  ready?: boolean;
  /** The file that was audited, its verdict, how a page compares, and notes on the other files. */
  name?: string;
  said?: string;
  page?: string;
  beside?: string[];
  audit?: Verdict;
  content?: Content;
  refusal?: string;
  crash?: string;
}
