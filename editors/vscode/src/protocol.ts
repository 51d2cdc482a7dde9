// The server's vouch/* messages. docs/protocol.md describes them.

export interface Pick {
  path: string;
  hunk?: number;
}

export interface Answer {
  run: string;
  approval?: string;
  text?: string;
  picks?: Pick[];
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
  offers: Offer[];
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
  "vouch/runs": [{ folders: string[] }, { runs: Run[] }];
  "vouch/log": [{ run: string; from: number }, Log];
  "vouch/review": [{ run: string }, { run: Run; files: File[] }];
  "vouch/files": [{ run: string; path: string }, { entries: string[]; text: string }];
}

export function duration(seconds: number): string {
  return seconds < 60 ? `${Math.floor(seconds)}s` : `${Math.floor(seconds / 60)}m ${Math.floor(seconds % 60)}s`;
}
