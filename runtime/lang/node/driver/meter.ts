// Notes the lines of the project that are reached, from V8's own counts.
//
// V8 reports ranges of a script, each with how often it has run since it was last asked. A line stands
// for the offset of its first word, and is reached when the innermost range around that has a count.

import { readFileSync } from "node:fs";
import { Session, type Profiler } from "node:inspector";
import { SourceMap, type SourceMapPayload, type SourceMapping } from "node:module";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { isWord, tokenize } from "./tokens";

/** A line of one of the project's files. */
interface Line {
  file: string;
  number: number;
  /** Whether a function that holds it has been entered. */
  isEntered: boolean;
}

/** The lines of a script, by their offsets in it. */
type Lines = Map<number, Line>;

/** What has been reached for the first time. Lines of files other than the side's are "FILE:LINE". */
export interface Coverage {
  lines: number[];
  entered: string[];
  reached: string[];
}

/** These begin a clause, and do not run themselves. */
const CLAUSE_KEYWORDS = ["else", "case", "default", "catch", "finally"];

/** After this many inputs that reach nothing new, poll looks only at every POLL_INTERVAL'th. */
const PATIENCE = 60;
const POLL_INTERVAL = 10;

/** Returns the lines of a script. If it is a bundle, a source map leads to its files. */
function linesOf(file: string, code: string, map: string): Lines {
  const lines: Lines = new Map();
  const sourceMap = map ? new SourceMap(JSON.parse(map) as SourceMapPayload) : undefined;
  let line = 0;
  let lineStart = 0;
  let lineEnd = code.indexOf("\n");
  let lastTaken = -1;
  for (const { text, at } of tokenize(code)) {
    while (lineEnd >= 0 && lineEnd < at) {
      line++;
      lineStart = lineEnd + 1;
      lineEnd = code.indexOf("\n", lineStart);
    }
    if (line === lastTaken || !isWord(text) || CLAUSE_KEYWORDS.includes(text)) {
      continue;
    }
    lastTaken = line;
    const unmapped = { originalSource: file, originalLine: line };
    const origin: Partial<SourceMapping> = sourceMap?.findEntry(line, at - lineStart) ?? unmapped;
    if (origin.originalSource) {
      lines.set(at, { file: origin.originalSource, number: (origin.originalLine ?? 0) + 1, isEntered: false });
    }
  }
  return lines;
}

/** Reports whether the innermost range around an offset has run. */
function hasRun(ranges: Profiler.CoverageRange[], at: number): boolean {
  let shortest = Infinity;
  let count = 0;
  for (const range of ranges) {
    const length = range.endOffset - range.startOffset;
    if (range.startOffset <= at && at < range.endOffset && length <= shortest) {
      shortest = length;
      count = range.count;
    }
  }
  return count > 0;
}

/** Returns the file of the project that a script was loaded from, if it is one. */
function projectFile(url: string): string | undefined {
  if (!url.startsWith("file:")) {
    return undefined;
  }
  const file = relative("", fileURLToPath(url));
  return file.startsWith("..") || file.includes("node_modules/") ? undefined : file;
}

export class Meter {
  private readonly session = new Session();
  /** The lines that have not been reached yet, by script. */
  private readonly unreached = new Map<string, Lines>();
  private pollsWithoutNews = 0;
  private isLoading = false;

  /** The file is relative to the project, and runs as the given code. */
  constructor(
    private readonly file: string,
    code: string,
    map: string,
  ) {
    this.unreached.set(file, linesOf(file, code, map));
    this.session.connect();
    this.session.post("Profiler.enable");
    this.session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  }

  /** Returns the lines of the side's own file that have not been reached yet. */
  lines(): number[] {
    const lines = [...(this.unreached.get(this.file)?.values() ?? [])];
    return lines.filter((line) => line.file === this.file).map((line) => line.number);
  }

  /** Forgets the lines that loading has reached. They are no credit to any input, and enter no function. */
  discardLoading(): void {
    this.isLoading = true;
    this.take();
    this.isLoading = false;
  }

  /** Is take, but looks only now and then once there has long been no news. V8 takes milliseconds to answer. */
  poll(): Coverage | undefined {
    this.pollsWithoutNews++;
    if (this.pollsWithoutNews > PATIENCE && this.pollsWithoutNews % POLL_INTERVAL !== 0) {
      return undefined;
    }
    const coverage = this.take();
    if (coverage.lines.length > 0 || coverage.reached.length > 0) {
      this.pollsWithoutNews = 0;
    }
    return coverage;
  }

  /** Returns what has been reached for the first time since the last call. */
  take(): Coverage {
    const coverage: Coverage = { lines: [], entered: [], reached: [] };
    // A session in the same thread answers at once.
    this.session.post("Profiler.takePreciseCoverage", (_error, { result }) => {
      for (const script of result) {
        const file = projectFile(script.url);
        if (file !== undefined) {
          this.collect(this.unreachedIn(file), script, coverage);
        }
      }
    });
    return coverage;
  }

  private unreachedIn(file: string): Lines {
    const lines = this.unreached.get(file) ?? linesOf(file, readFileSync(file, "utf8"), "");
    this.unreached.set(file, lines);
    return lines;
  }

  /** Moves the lines of a script that have run to coverage. */
  private collect(unreached: Lines, script: Profiler.ScriptCoverage, coverage: Coverage): void {
    const blocks = script.functions.flatMap((f) => f.ranges);
    const functions = script.functions.flatMap((f) => f.ranges.slice(0, 1));
    for (const [at, line] of unreached) {
      const isOwn = line.file === this.file;
      if (!isOwn && !this.isLoading && !line.isEntered && hasRun(functions, at)) {
        line.isEntered = true;
        coverage.entered.push(`${line.file}:${line.number}`);
      }
      if (!hasRun(blocks, at)) {
        continue;
      }
      unreached.delete(at);
      if (isOwn) {
        coverage.lines.push(line.number);
      } else if (line.isEntered) {
        coverage.reached.push(`${line.file}:${line.number}`);
      }
    }
  }
}
