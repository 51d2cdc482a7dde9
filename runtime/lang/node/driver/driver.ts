// The driver for JavaScript and TypeScript. It calls a module's functions as the host asks, or runs it once as
// a program. See docs/driver-protocol.md.
//
//   node driver.cjs functions|program FILE CODE MEASUREMENT ARGUMENT...
//
// CODE is a file with a program's code, or with a library's modules as JSON. MEASUREMENT is a file of JSON, or is
// empty for a side that is not measured.

import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { describe } from "./api";
import { abandonCall, Sequence, shareObjects, type Library } from "./calls";
import { describeError, describeLoadError } from "./errors";
import { install, type Measurement } from "./measured";
import { Meter, OVER_BUDGET } from "./meter";
import { Modules, runMain, type Layout } from "./modules";
import { NO_SITE, Probes } from "./probes";
import { ArgumentError, OutputFile, receive, send, type Input, type Request } from "./protocol";
import { Trace } from "./trace";

/** The exit status of a process that aborts. Any above 128 tells the host of a crash. */
const CRASHED = 134;

const [mode, file = "", codeFile = "", measurementFile = "", ...argv] = process.argv.slice(2);
const code = readFileSync(codeFile, "utf8");
const { meter, probes } = measurementFile ? startMeasuring() : {};

function startMeasuring(): { meter?: Meter; probes?: Probes } {
  const measurement = JSON.parse(readFileSync(measurementFile, "utf8")) as Measurement;
  const meter = new Meter(measurement.siteCount);
  const probes = new Probes(meter, measurement.siteCount);
  install(measurement, probes);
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
  process.on("uncaughtExceptionMonitor", (error) => send({ failure: describeError(error) }));
  runMain(resolve(file), code, argv);
}

/** Loads the side and announces its API. If it does not load, it announces that and returns undefined. */
function loadLibrary(): Library | undefined {
  const layout = JSON.parse(code) as Layout;
  const modules = new Modules(layout);
  const failures = layout.roots.flatMap((root) => {
    const failure = modules.load(root);
    return failure ? [{ file: root, ...describeLoadError(failure.error) }] : [];
  });
  if (failures.length === layout.roots.length) {
    send({ loadError: { cause: failures[0]?.cause, log: failures[0]?.log } });
    return undefined;
  }
  const { callables, errors } = describe(modules, layout);
  meter?.take(); // what ran while the side loaded is no credit to any input
  const unloaded = failures.map(({ file, log }) => ({ file, log }));
  send({ api: { callables: callables.map(({ signature }) => signature), errors, unloaded } });
  return { callables, shared: new Map(), meter };
}

async function observe(library: Library, output: OutputFile, request: Request, input: Input): Promise<object> {
  const unknownKey = input.world && Object.keys(input.world)[0];
  if (unknownKey !== undefined) {
    throw new Error(`a function cannot be given world.${unknownKey}`);
  }
  const { limits } = request;
  const calls = input.calls ?? [];
  if (probes) {
    probes.mutant = NO_SITE;
  }
  const sharing = shareObjects(library, calls);
  if (sharing) {
    await sharing;
    meter?.take();
    output.clear();
  }
  if (probes) {
    probes.mutant = input.mutant ?? NO_SITE;
    probes.wantsOperands = request.detail === "operands";
  }
  const trace = request.detail === "trace" ? new Trace(library.callables, file, limits) : undefined;
  const sequence = new Sequence(library, request);
  const outcomes = await sequence.run(calls);
  const printed = output.take(limits.output + 1);
  const effects = sequence.writers.map((writer) => ({ kind: "written", data: writer.content().toString("base64") }));
  if (printed) {
    effects.unshift({ kind: "stdout", data: printed.toString("base64") });
  }
  return {
    outcomes,
    effects: effects.length > 0 ? effects : undefined,
    signal: meter?.take(),
    trace: trace?.end(),
    restart: sequence.hasAbandonedWork || undefined,
  };
}

function handleUncaught(error: unknown): void {
  if (meter?.isOverBudget || error instanceof ArgumentError) {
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
