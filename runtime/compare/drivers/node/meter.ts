// Notes the lines of the original that are reached, from V8's own counts.

import { Session, type Profiler } from "node:inspector";
import { SourceMap, type SourceMapPayload, type SourceMapping } from "node:module";
import { basename } from "node:path";
import { tokenize } from "./syntax";

export class Meter {
  private readonly session = new Session();
  /** The line of the original that begins at each offset in the code, for those not yet reached. */
  private readonly unreached = new Map<number, number>();

  /** The map leads from code to the file, if code is a bundle. */
  constructor(private readonly path: string, code: string, map: string) {
    const sourceMap = map ? new SourceMap(JSON.parse(map) as SourceMapPayload) : undefined;
    let [line, lineStart, taken] = [0, 0, -1];
    for (const { text, at } of tokenize(code)) {
      for (let next; (next = code.indexOf("\n", lineStart)) >= 0 && next < at; lineStart = next + 1) line++;
      if (line === taken || !/^[\w$]/.test(text) || ["else", "case", "default", "catch", "finally"].includes(text)) continue;
      taken = line;
      const entry: Partial<SourceMapping> = sourceMap?.findEntry(line, at - lineStart) ?? { originalLine: line, originalSource: path };
      if (basename(entry.originalSource ?? "") === basename(path)) this.unreached.set(at, (entry.originalLine ?? 0) + 1);
    }
    this.session.connect();
    this.session.post("Profiler.enable");
    this.session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  }

  lines(): number[] {
    return [...new Set(this.unreached.values())];
  }

  /** Returns the lines that have been reached for the first time. */
  take(): number[] {
    const reached: number[] = [];
    if (this.unreached.size === 0) return reached;
    this.session.post("Profiler.takePreciseCoverage", (_error, coverage) => {
      const script = coverage.result.find((s) => decodeURI(s.url).endsWith(this.path));
      const ranges = script?.functions.flatMap((f) => f.ranges) ?? [];
      for (const [at, line] of this.unreached) {
        let innermost: Profiler.CoverageRange | undefined;
        for (const r of ranges) {
          if (r.startOffset <= at && at < r.endOffset && (!innermost || r.endOffset - r.startOffset <= innermost.endOffset - innermost.startOffset)) innermost = r;
        }
        if (innermost?.count) {
          reached.push(line);
          this.unreached.delete(at);
        }
      }
    });
    return reached;
  }
}
