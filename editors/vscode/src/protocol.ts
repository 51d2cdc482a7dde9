// The server's vouch/* messages. docs/protocol.md describes them.

/** A hunk of a proposal, from 1, or else a whole file. */
export interface Part {
  run: string;
  approval: string;
  path: string;
  hunk?: number;
}

export interface Answer {
  run: string;
  approval?: string;
  text?: string;
  /** What accepting a difference covers. */
  scope?: string;
}

export interface Offer {
  name: string;
  title: string;
  command: string;
  argument: Answer;
}

export interface Task {
  id: string;
  title: string;
  needs: string[];
  state: string;
  run: string;
  seconds: number;
}

export interface Witness {
  path: string;
  line: number;
  text: string;
  edge: boolean;
}

export interface Run {
  id: string;
  parent: string;
  title: string;
  state: string;
  status: string;
  path: string;
  project: string;
  began: number;
  updated: number;
  seconds: number;
  tokens: number;
  usage: string;
  verdict: string;
  checks: { name: string; verdict: string; summary: string }[];
  witnesses: Witness[];
  files: string[];
  tasks: Task[];
  approval?: { kind: string; subject: string; reason: string };
  has_report: boolean;
  approval_id: string;
  rejected: Record<string, number[]>;
  offers: Offer[];
}

export interface Model {
  base_url: string;
  model: string;
  key: string;
}

export interface Change {
  run?: Run;
  message?: string;
  type?: number;
  setup?: boolean;
  review?: boolean;
}

export interface Block {
  kind: string;
  title: string;
  text: string;
}

export interface Log {
  run: Run;
  blocks: Block[];
  next: number;
}

export interface File {
  path: string;
  old: string;
  new: string;
  note: string;
  hunks: [first: number, last: number][];
}

export interface Requests {
  "vouch/runs": [{ folders: string[] }, { runs: Run[]; busy: boolean }];
  "vouch/log": [{ run: string; from: number }, Log];
  "vouch/review": [{ run: string }, { run: Run; approval: string; files: File[] }];
  "vouch/pick": [Part & { accepted: boolean }, { rejected: number[] }];
  "vouch/report": [{ run: string }, { title: string; html: string }];
  "vouch/files": [{ run: string; path: string }, { entries: string[]; text: string }];
}

export function offerOf(run: Run, name: string): Offer | undefined {
  return run.offers.find((offer) => offer.name === name);
}

/** Returns the numbers of a file's rejected hunks, or [0] for a rejected file that has none. */
export function rejectedIn(run: Run, path: string): number[] {
  return Object.hasOwn(run.rejected, path) ? (run.rejected[path] ?? []) : [];
}

export function duration(seconds: number): string {
  return seconds < 60 ? `${Math.floor(seconds)}s` : `${Math.floor(seconds / 60)}m ${Math.floor(seconds % 60)}s`;
}
