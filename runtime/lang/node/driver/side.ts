// Loads the side's file, and classifies what its code throws.

import { readFileSync } from "node:fs";
import Module from "node:module";
import { dirname } from "node:path";
import { ArgumentError } from "./decode";
import type { Failure } from "./protocol";

/** The file under test. */
export interface Side {
  /** Its absolute path. */
  path: string;
  /** What runs in its place: a CommonJS module that the host has made of it. */
  code: string;
  /** The text that has run for each file, by path, where that is not what the disk has. */
  texts: Map<string, string>;
}

/** The parts of Node's loader that have no public name. */
export type CompilableModule = Module & { _compile(code: string, name: string, ...rest: unknown[]): unknown };
type Loader = { _nodeModulePaths(dir: string): string[] };

const MAX_MESSAGE = 300;

/** Matches the first place in a stack: its file, line and column. */
const STACK_FRAME = /^\s+at (?:.*? \()?(.*):(\d+):(\d+)\)?$/m;

/** Matches code that makes an error, at the place which that error's stack names. */
const ERROR_CONSTRUCTION = /^(new |\w*Error\(|super\()/;

/** Matches a probe in the code that one of V8's messages quotes. */
const QUOTED_PROBE = /\$vouch\.\w+(?=\(\.\.\.\))/g;

/** Whether an error is constructed at each place that a stack has named. */
const constructions = new Map<string, boolean>();

/** What a thrown value may have. Any value can be thrown. */
interface Thrown {
  name?: unknown;
  code?: unknown;
  stack?: unknown;
}

/** Runs the code under the file's own name, so that it finds what the file would. Given argv, it is a program. */
export function load({ path, code, texts }: Side, argv?: string[]): unknown {
  texts.set(path, code);
  const module = new Module(path) as CompilableModule;
  module.filename = path;
  module.paths = (Module as unknown as Loader)._nodeModulePaths(dirname(path));
  require.cache[path] = module;
  if (argv) {
    Object.assign(process, { mainModule: module, argv: [process.execPath, path, ...argv] });
  }
  module._compile(code, path);
  return module.exports;
}

/** Describes what was thrown while the side loaded. */
export function describeLoadError(error: unknown): { cause: string; log: string } {
  const { name, code, stack } = Object(error) as Thrown;
  const [log = ""] = String(stack ?? error).split("\n    at ");
  if (code === "MODULE_NOT_FOUND" || code === "ERR_MODULE_NOT_FOUND") {
    return { cause: "dependency", log };
  }
  return { cause: name === "SyntaxError" ? "source" : "unknown", log };
}

/** Describes what was thrown by a call or a program. */
export function describeError(side: Side, error: unknown): Failure {
  if (error instanceof ArgumentError) {
    return { kind: error.kind, message: error.message };
  }
  const { name, stack } = Object(error) as Thrown;
  // The language and its libraries throw only errors, and each of those has a stack.
  const isOnPurpose = typeof stack !== "string" || isMadeByProject(side, stack);
  const accident = name === "SyntaxError" || name === "URIError" ? "refused" : "unexpected";
  return {
    kind: isOnPurpose ? "raised" : accident,
    type: typeof name === "string" ? name : "",
    message: String(error).replace(QUOTED_PROBE, "").slice(0, MAX_MESSAGE),
  };
}

/** Reports whether the project's own code has constructed the error that has a stack. */
function isMadeByProject(side: Side, stack: string): boolean {
  const [frame = "", file = "", line, column] = STACK_FRAME.exec(stack) ?? [];
  const isOwnFile = file.startsWith(process.cwd()) && !file.includes("node_modules");
  // The stack can overflow anywhere, even at a "new".
  if (!isOwnFile || stack.includes("Maximum call stack")) {
    return false;
  }
  let isConstruction = constructions.get(frame);
  if (isConstruction === undefined) {
    const code = side.texts.get(file) ?? readFileSync(file, "utf8");
    const place = code.split("\n")[Number(line) - 1]?.slice(Number(column) - 1);
    isConstruction = ERROR_CONSTRUCTION.test(place ?? "");
    constructions.set(frame, isConstruction);
  }
  return isConstruction;
}
