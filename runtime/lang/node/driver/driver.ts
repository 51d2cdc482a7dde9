// The driver for JavaScript and TypeScript. It calls a module's functions as the host asks, or runs it once as
// a program. See docs/driver-protocol.md.
//
//   node driver.cjs functions|program FILE measure|plain CODE SOURCE_MAP ARGUMENT...

import { readFileSync } from "node:fs";
import { basename, extname, resolve } from "node:path";
import { describe, exportsOf } from "./api";
import { Sequence, type Library } from "./calls";
import type { Scope } from "./decode";
import { Meter } from "./meter";
import { OutputFile, receive, send, type Input, type Request } from "./protocol";
import { describeError, describeLoadError, load, type Side } from "./side";
import { Trace, type Setters } from "./trace";

/** The exit status of a process that aborts. Any above 128 tells the host of a crash. */
const CRASHED = 134;

const TYPESCRIPT_EXTENSIONS = [".ts", ".mts", ".cts", ".tsx"];

/** What the ending that the host has given the module sets. */
const globals = globalThis as { vouchScope?: Scope; vouchSwap?: Setters };

const [mode, file = "", measure, codeFile = "", mapFile = "", ...argv] = process.argv.slice(2);
const side: Side = { path: resolve(file), code: readFileSync(codeFile, "utf8") };
const meter = measure === "measure" ? new Meter(file, side.code, readFileSync(mapFile, "utf8")) : undefined;

function sendCoverage(): void {
  if (meter) {
    send({ signal: meter.take() });
  }
}

function runProgram(): void {
  send({ api: { lines: meter?.lines() } });
  process.on("exit", sendCoverage);
  process.on("uncaughtExceptionMonitor", (error) => send({ failure: describeError(side, error) }));
  load(side, argv);
}

/** Loads the side and announces its API. If it does not load, it announces that and returns undefined. */
function loadLibrary(): Library | undefined {
  let exported: Scope;
  try {
    exported = exportsOf(load(side), basename(file, extname(file)));
  } catch (error) {
    send({ loadError: describeLoadError(error) });
    return undefined;
  }
  const declared = globals.vouchScope ?? {};
  const callables = describe(readFileSync(side.path, "utf8"), declared, exported);
  // Without types, nothing says which arguments may be left out.
  const lenient = !TYPESCRIPT_EXTENSIONS.includes(extname(file));
  meter?.discardLoading();
  send({ api: { callables: callables.map((callable) => ({ ...callable, lenient })), lines: meter?.lines() } });
  return { side, scope: { ...declared, ...exported }, callables };
}

async function observe(library: Library, output: OutputFile, request: Request, input: Input): Promise<object> {
  const [unknownKey] = Object.keys(input.world ?? {});
  if (unknownKey !== undefined) {
    throw new Error(`a function cannot be given world.${unknownKey}`);
  }
  // Only a measured side has a budget.
  const limits = meter ? request.limits : { ...request.limits, milliseconds: 0 };
  const trace = request.detail === "trace" ? new Trace(library.callables, globals.vouchSwap ?? {}, limits) : undefined;
  const sequence = new Sequence(library, limits);
  const outcomes = await sequence.run(input.calls ?? []);
  const printed = output.take(limits.output + 1);
  // Inputs with a budget are generated ones. They are many, and few of them reach anything new.
  const coverage = limits.milliseconds > 0 ? meter?.poll() : meter?.take();
  return {
    outcomes,
    effects: printed.length > 0 ? [{ kind: "stdout", data: printed.toString("base64") }] : [],
    signal: { ...coverage, steps: sequence.milliseconds },
    trace: trace?.end(),
  };
}

function crash(reason: unknown): void {
  console.error(String(reason));
  process.exit(CRASHED);
}

async function serve(): Promise<void> {
  const output = new OutputFile();
  const library = loadLibrary();
  if (!library) {
    return;
  }
  output.clear();
  process.on("exit", sendCoverage);
  // Node would end the process in both cases, with a status that passes for a call of process.exit.
  process.on("uncaughtException", crash);
  process.on("beforeExit", () => crash("its promise is never settled"));
  for (let request = receive(); request !== undefined; request = receive()) {
    for (const input of (request as Request).inputs) {
      send({ observation: await observe(library, output, request as Request, input) });
    }
  }
}

if (mode === "program") {
  runProgram();
} else {
  void serve()
    .catch((error: unknown) => send({ bug: String(error) }))
    .then(() => process.exit());
}
