// Calls a module's functions as descriptor 3 asks, or runs it once as a program.
//
// driver.js functions|program FILE measure|plain CODE SOURCE_MAP ARGUMENT...

import { readFileSync, readSync, writeSync } from "node:fs";
import Module from "node:module";
import { basename, dirname, extname, resolve } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { Script } from "node:vm";
import { describe, exportsOf, type Callable } from "./api";
import { Meter } from "./meter";
import { decode, DRAIN, encode, Unfit, type Wire } from "./values";

type Outcome = Record<string, unknown>;
type Request = [budget: string, ...calls: [id: string, names: string[], ...args: Wire[]][]];

const QUICK_MILLISECONDS = 100;
const MAX_INNER = 2000;

const [mode, file = "", measure, codeFile = "", mapFile = "", ...argv] = process.argv.slice(2);
const path = resolve(file);
const code = readFileSync(codeFile, "utf8");
const meter = measure === "measure" ? new Meter(file, code, readFileSync(mapFile, "utf8")) : undefined;
const shared = globalThis as unknown as { vouchScope?: Record<string, unknown>; vouchSwap?: Record<string, (f: unknown) => void>; vouchWork?: () => unknown };

function reply(message: object): void {
  const bytes = Buffer.from(JSON.stringify(message) + "\n");
  for (let at = 0; at < bytes.length; ) at += writeSync(4, bytes, at);
}

/** Runs the code under the file's own name, so that it finds what the file would. */
function load(isMain: boolean): unknown {
  const module = new Module(path) as Module & { _compile(code: string, name: string): void };
  module.filename = path;
  module.paths = (Module as unknown as { _nodeModulePaths(dir: string): string[] })._nodeModulePaths(dirname(path));
  require.cache[path] = module;
  if (isMain) Object.assign(process, { mainModule: module, argv: [process.execPath, path, ...argv] });
  module._compile(code, path);
  return module.exports;
}

/** An error is on purpose if the project's own code makes it with `new`, or it is no Error at all. */
function failure(error: unknown): Outcome {
  if (error instanceof Unfit) return { unfit: error.message };
  const { stack, code: errorCode } = Object(error) as { stack?: string; code?: string };
  if (errorCode === "ERR_SCRIPT_EXECUTION_TIMEOUT") return { overBudget: true };
  const [, name = "", line = 0, column = 0] = /^\s+at (?:.*? \()?(.*):(\d+):(\d+)\)?$/m.exec(stack ?? "") ?? [];
  const isOwn = name.startsWith(process.cwd()) && !name.includes("node_modules");
  const site = isOwn ? (name === path ? code : readFileSync(name, "utf8")).split("\n")[Number(line) - 1]?.slice(Number(column) - 1) : "";
  const deliberate = stack === undefined || /^(new |\w*Error\(|super\()/.test(site ?? "");
  return { error: String(error).slice(0, 300), accident: !deliberate || stack?.includes("Maximum call stack") === true };
}

const runWork = new Script("vouchWork()");
let instance: Record<string, unknown> | undefined;
let heaviest = 0;

async function call(c: Callable, wires: Wire[], scope: Record<string, unknown>, quick: boolean): Promise<Outcome> {
  const values = wires.map((wire, i) => decode(wire, c.params[i]?.type, scope));
  const args = values.flatMap((value, i) => (c.params[i]?.variadic ? ((value ?? []) as unknown[]) : [value]));
  while (args.length > 0 && args.at(-1) === undefined) args.pop();
  const before = values.map((value) => JSON.stringify(encode(value)));
  let result: unknown;
  shared.vouchWork = (): Wire => {
    if (c.role === "constructor") {
      result = instance = Reflect.construct(c.target, args) as typeof instance;
    } else if (c.class === undefined) {
      result = c.target(...args);
    } else {
      const owner = (c.role === "function" ? c.target : (instance ?? Reflect.construct(c.target, []))) as Record<string, unknown>;
      const member = owner[c.name];
      result = typeof member === "function" ? member.apply(owner, args) : member;
    }
    return encode(result === instance ? null : result, true);
  };
  const began = Date.now();
  let value = runWork.runInThisContext(quick && meter ? { timeout: Math.max(QUICK_MILLISECONDS, 5 * heaviest) } : {}) as Wire;
  if (!quick) heaviest = Math.max(heaviest, Date.now() - began);
  if (result instanceof Promise) value = encode(await result, true);
  if (Symbol.asyncIterator in Object(result)) {
    value = ["list"];
    for await (const item of result as AsyncIterable<unknown>) {
      if (value.push(encode(item)) > DRAIN) break;
    }
  }
  const after = values.map((v, i) => (JSON.stringify(encode(v)) === before[i] ? ["absent"] : encode(v)));
  return after.some((wire) => wire[0] !== "absent") ? { value, args: after } : { value };
}

/** Notes the calls that are made of the file's own functions, each with its depth, until the function returned is called. */
function trace(callables: Callable[]): () => object[] {
  const inner: object[] = [];
  const own = callables.filter((c) => c.class === undefined);
  let depth = 0;
  for (const c of own) {
    const apply = (target: Callable["target"], self: unknown, args: unknown[]): unknown => {
      const values = c.params.map((p, i) => (p.variadic ? args.slice(i) : args[i]));
      if (inner.length < MAX_INNER) inner.push({ name: c.name, depth, args: values.map((v) => (v === undefined ? ["absent"] : encode(v))) });
      depth++;
      try {
        return Reflect.apply(target, self, args);
      } finally {
        depth--;
      }
    };
    shared.vouchSwap?.[c.name]?.(new Proxy(c.target, { apply }));
  }
  return () => {
    for (const c of own) shared.vouchSwap?.[c.name]?.(c.target);
    return inner;
  };
}

function* requests(): Generator<Request> {
  const [chunk, decoder] = [Buffer.alloc(1 << 16), new StringDecoder()];
  for (let text = "", n; (n = readSync(3, chunk)) > 0; ) {
    const lines = (text + decoder.write(chunk.subarray(0, n))).split("\n");
    text = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line) as Request;
  }
}

async function serve(): Promise<void> {
  let exported;
  try {
    exported = exportsOf(load(false), basename(path, extname(path)));
  } catch (error) {
    return reply({ fault: String((error as Error).stack ?? error).split("\n    at ")[0] });
  }
  const scope = { ...shared.vouchScope, ...exported };
  const callables = describe(readFileSync(path, "utf8"), shared.vouchScope ?? {}, exported).map((c) => ({ ...c, lenient: !/tsx?$/.test(file) }));
  meter?.take(true);
  reply({ api: { callables, lines: meter?.lines() } });
  for (const [budget, ...calls] of requests()) {
    instance = undefined;
    const outcomes: Outcome[] = [];
    const endTrace = budget === "trace" ? trace(callables) : undefined;
    for (const [id, , ...wires] of calls) {
      const callable = callables[Number(id)] as Callable;
      outcomes.push(await call(callable, wires, scope, budget === "quick").catch(failure));
      if (callable.role === "constructor" && !instance) break;
    }
    reply({ outcomes, inner: endTrace?.(), ...(budget === "quick" ? meter?.poll() : meter?.take()) });
  }
}

if (mode === "program") {
  reply({ api: { lines: meter?.lines() } });
  process.on("exit", () => reply({ ...meter?.take() }));
  process.on("uncaughtExceptionMonitor", (error) => reply({ failure: failure(error) }));
  load(true);
} else {
  void serve()
    .catch((error: unknown) => reply({ bug: String(error) }))
    .then(() => process.exit());
}
