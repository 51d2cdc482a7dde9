// The driver for JavaScript and TypeScript. It calls a module's functions as the host asks, or runs it once as
// a program. See docs/driver-protocol.md.
//
//   node driver.cjs functions|program FILE CODE MEASUREMENT ARGUMENT...
//
// MEASUREMENT is a file of JSON, or is empty for a side that is not measured.

import { readFileSync } from "node:fs";
import { basename, extname, resolve } from "node:path";
import { describe, exportsOf } from "./api";
import { abandonCall, Sequence, type Library } from "./calls";
import type { Scope } from "./decode";
import { install, type Measurement } from "./measured";
import { Meter, OVER_BUDGET } from "./meter";
import { NO_SITE, Probes } from "./probes";
import { OutputFile, receive, send, type Input, type Request } from "./protocol";
import { describeError, describeLoadError, load, type Side } from "./side";
import { Trace, type Setters } from "./trace";

/** The exit status of a process that aborts. Any above 128 tells the host of a crash. */
const CRASHED = 134;

const TYPESCRIPT_EXTENSIONS = [".ts", ".mts", ".cts", ".tsx"];

/** What the ending that the host has given the module sets. */
const globals = globalThis as { vouchScope?: Scope; vouchSwap?: Setters };

const [mode, file = "", codeFile = "", measurementFile = "", ...argv] = process.argv.slice(2);
const side: Side = { path: resolve(file), code: readFileSync(codeFile, "utf8"), texts: new Map() };
const { meter, probes } = measurementFile ? startMeasuring() : {};

function startMeasuring(): { meter?: Meter; probes?: Probes } {
  const measurement = JSON.parse(readFileSync(measurementFile, "utf8")) as Measurement;
  const meter = new Meter(measurement.siteCount);
  const probes = new Probes(meter, measurement.siteCount);
  install(measurement, side, probes);
  return { meter, probes };
}

function sendSignal(): void {
  if (meter) {
    send({ signal: meter.take() });
  }
}

function runProgram(): void {
  if (probes) {
    probes.mutant = Number(process.env.VOUCH_MUTANT ?? NO_SITE);
  }
  // The program's own listeners for its exit run first, and may themselves end the process.
  const internals = process as unknown as { reallyExit(status: number): never };
  const { emit } = process;
  const { reallyExit } = internals;
  process.emit = function (this: unknown, ...args: unknown[]): unknown {
    try {
      return Reflect.apply(emit, this, args);
    } finally {
      if (args[0] === "exit") {
        sendSignal();
      }
    }
  } as typeof emit;
  internals.reallyExit = (status) => {
    sendSignal();
    return reallyExit.call(process, status);
  };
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
  meter?.take(); // what ran while the side loaded is no credit to any input
  send({ api: { callables: callables.map((callable) => ({ ...callable, lenient })) } });
  return { side, scope: { ...declared, ...exported }, callables, meter };
}

async function observe(library: Library, output: OutputFile, request: Request, input: Input): Promise<object> {
  const unknownKey = input.world && Object.keys(input.world)[0];
  if (unknownKey !== undefined) {
    throw new Error(`a function cannot be given world.${unknownKey}`);
  }
  const { limits } = request;
  if (probes) {
    probes.mutant = input.mutant ?? NO_SITE;
    probes.wantsOperands = request.detail === "operands";
  }
  const trace = request.detail === "trace" ? new Trace(library.callables, globals.vouchSwap ?? {}, limits) : undefined;
  const sequence = new Sequence(library, limits);
  const outcomes = await sequence.run(input.calls ?? []);
  const printed = output.take(limits.output + 1);
  return {
    outcomes,
    effects: printed && [{ kind: "stdout", data: printed.toString("base64") }],
    signal: meter?.take(),
    trace: trace?.end(),
    restart: sequence.hasAbandonedWork || undefined,
  };
}

function handleUncaught(error: unknown): void {
  if (meter?.isOverBudget) {
    abandonCall();
  } else if (error !== OVER_BUDGET) {
    // Otherwise it is a promise of an earlier input, which was stopped.
    crash(error);
  }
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
  process.on("exit", sendSignal);
  // Node would end the process in both cases, with a status that passes for a call of process.exit.
  process.on("uncaughtException", handleUncaught);
  process.on("beforeExit", () => handleUncaught("its promise is never settled"));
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
