// Finds the title of the test that is running. Each runner keeps that in a place of its own,
// so this goes by the stack, and reads the title from the source above the line that it names.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const FRAME = /((?:file:\/\/)?\/[^()]*):(\d+):\d+\)?$/;
const TEST = /(?:^|[^.\w])(?:it|test)(?:\.only)?\(\s*(["'`])((?:\\.|.)*?)\1/;
const GROUP = /^\s*(?:describe|suite|before\w*|after\w*)\(/;

/** For each file that has been read, the title of the test that each line is in. */
const titles = new Map<string, (string | undefined)[]>();

function readTitles(file: string): (string | undefined)[] {
  let lines: string[];
  try {
    lines = readFileSync(file.startsWith("file:") ? fileURLToPath(file) : file, "utf8").split("\n");
  } catch {
    return [];
  }
  let title: string | undefined;
  return lines.map((line) => {
    title = TEST.exec(line)?.[2]?.replace(/\\(.)/g, "$1") ?? (GROUP.test(line) ? undefined : title);
    return title;
  });
}

/** Returns the title, or undefined. The outermost frame decides, since inner ones may be in a test's helpers. */
export function runningTest(): string | undefined {
  for (const line of (new Error().stack ?? "").split("\n").reverse()) {
    const [, file, number] = FRAME.exec(line) ?? [];
    if (!file || file === __filename || file.includes("/node_modules/") || line.includes("node:")) {
      continue;
    }
    if (!titles.has(file)) {
      titles.set(file, readTitles(file));
    }
    const title = titles.get(file)?.[Number(number) - 1];
    if (title) {
      return title;
    }
  }
  return undefined;
}
