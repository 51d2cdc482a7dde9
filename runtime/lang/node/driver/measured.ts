// Puts the scripts that the host has instrumented in place of the project's files.

import { readFileSync } from "node:fs";
import Module from "node:module";
import { compileFunction } from "node:vm";
import { Meter } from "./meter";
import { texts, type CompilableModule } from "./modules";
import { Probes } from "./probes";
import { inProject } from "./root";

/** What the host has made of a measured side. */
interface Measurement {
  scripts: { file: string; plain: string; code: string }[];
  siteCount: number;
}

/** Matches the end of an instrumented function or class: its script, and the bytes of that which it was made of. */
const ORIGIN = /\/\*\$vouch (\d+) (\d+) (\d+)\*\/\}$/;

/** Installs the measurement in a file of JSON. A side that is not measured has "" for that, and gets nothing. */
export function startMeasuring(file: string): { meter?: Meter; probes?: Probes } {
  if (!file) {
    return {};
  }
  const measurement = JSON.parse(readFileSync(file, "utf8")) as Measurement;
  const meter = new Meter(measurement.siteCount);
  const probes = new Probes(meter, measurement.siteCount);
  install(measurement, probes);
  return { meter, probes };
}

function install({ scripts }: Measurement, probes: Probes): void {
  Object.defineProperty(globalThis, "$vouch", { value: probes });
  substituteScripts(scripts);
  restoreFunctionTexts(scripts.map((script) => Buffer.from(script.plain)));
}

function compiles(code: string): boolean {
  try {
    compileFunction(code, ["exports", "require", "module", "__filename", "__dirname"]);
    return true;
  } catch {
    return false;
  }
}

/** If either form of a script does not compile, the plain one runs, and so gives its own errors. */
function substituteScripts(scripts: Measurement["scripts"]): void {
  const byPath = new Map(scripts.map((script) => [inProject(script.file), script]));
  const prototype = Module.prototype as CompilableModule;
  const compile = prototype._compile;
  prototype._compile = function (code, path, ...rest) {
    const script = byPath.get(path);
    if (script?.plain !== code || !compiles(code) || !compiles(script.code)) {
      return compile.call(this, code, path, ...rest);
    }
    texts.set(path, script.code);
    return compile.call(this, script.code, path, ...rest);
  };
}

/** Makes toString give a function's plain text. The driver reads signatures from that, and the code may use it too. */
function restoreFunctionTexts(plainScripts: Buffer[]): void {
  Function.prototype.toString = new Proxy(Function.prototype.toString, {
    apply(toString, self): string {
      const text = Reflect.apply(toString, self, []) as string;
      const [, script, start, end] = ORIGIN.exec(text) ?? [];
      return plainScripts[Number(script)]?.toString("utf8", Number(start), Number(end)) ?? text;
    },
  });
}
