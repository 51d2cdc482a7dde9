// Notes the lines of the original that are reached, from V8's own counts.

import { readFileSync } from "node:fs";
import { Session, type Profiler } from "node:inspector";
import { SourceMap, type SourceMapPayload, type SourceMapping } from "node:module";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { tokenize } from "./syntax";

/** A line of a file of the project's, and whether a function that holds it has been entered. */
interface Line {
  file: string;
  line: number;
  entered: boolean;
}

/** What is news since the last input. Lines of other files are "FILE:LINE". */
export interface News {
  lines: number[];
  entered: string[];
  beyond: string[];
}

/** Returns the line that begins at each offset in the code. The map leads from a bundle to its files. */
function linesOf(file: string, code: string, map: string): Map<number, Line> {
  const lines = new Map<number, Line>();
  const sourceMap = map ? new SourceMap(JSON.parse(map) as SourceMapPayload) : undefined;
  let [line, lineStart, taken] = [0, 0, -1];
  for (const { text, at } of tokenize(code)) {
    for (let next; (next = code.indexOf("\n", lineStart)) >= 0 && next < at; lineStart = next + 1) line++;
    if (line === taken || !/^[\w$]/.test(text) || ["else", "case", "default", "catch", "finally"].includes(text)) continue;
    taken = line;
    const entry: Partial<SourceMapping> = sourceMap?.findEntry(line, at - lineStart) ?? { originalLine: line, originalSource: file };
    if (entry.originalSource) lines.set(at, { file: entry.originalSource, line: (entry.originalLine ?? 0) + 1, entered: false });
  }
  return lines;
}

function innermost(ranges: Profiler.CoverageRange[], at: number): Profiler.CoverageRange | undefined {
  let best: Profiler.CoverageRange | undefined;
  for (const r of ranges) {
    if (r.startOffset <= at && at < r.endOffset && (!best || r.endOffset - r.startOffset <= best.endOffset - best.startOffset)) best = r;
  }
  return best;
}

export class Meter {
  private readonly session = new Session();
  private quiet = 0;
  /** The lines not yet reached, by script. */
  private readonly unreached = new Map<string, Map<number, Line>>();

  /** The file is relative to the project, and runs as code. */
  constructor(private readonly file: string, code: string, map: string) {
    this.unreached.set(file, linesOf(file, code, map));
    this.session.connect();
    this.session.post("Profiler.enable");
    this.session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  }

  lines(): number[] {
    return [...(this.unreached.get(this.file)?.values() ?? [])].filter((l) => l.file === this.file).map((l) => l.line);
  }

  /** Is take, but once that has long had no news it looks only now and then, for V8 takes milliseconds to answer. */
  poll(): Partial<News> {
    if (++this.quiet > 60 && this.quiet % 10 !== 0) return {};
    const news = this.take();
    if (news.lines.length + news.beyond.length > 0) this.quiet = 0;
    return news;
  }

  /** What loading reaches is no credit to any input, and enters no function. */
  take(loading = false): News {
    const news: News = { lines: [], entered: [], beyond: [] };
    this.session.post("Profiler.takePreciseCoverage", (_error, coverage) => {
      for (const script of coverage.result) {
        const name = script.url.startsWith("file:") ? relative("", fileURLToPath(script.url)) : "..";
        if (name.startsWith("..") || name.includes("node_modules/")) continue;
        const lines = this.unreached.get(name) ?? linesOf(name, readFileSync(name, "utf8"), "");
        this.unreached.set(name, lines);
        const [blocks, functions] = [script.functions.flatMap((f) => f.ranges), script.functions.flatMap((f) => f.ranges.slice(0, 1))];
        for (const [at, l] of lines) {
          const isOwn = l.file === this.file;
          if (!isOwn && !loading && !l.entered && innermost(functions, at)?.count) {
            l.entered = true;
            news.entered.push(`${l.file}:${l.line}`);
          }
          if (innermost(blocks, at)?.count) {
            lines.delete(at);
            if (isOwn) news.lines.push(l.line);
            else if (l.entered) news.beyond.push(`${l.file}:${l.line}`);
          }
        }
      }
    });
    return news;
  }
}
