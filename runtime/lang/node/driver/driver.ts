// The driver for JavaScript and TypeScript. It calls a module's functions as the host asks, or runs it as a
// program. See docs/driver-protocol.md.
//
//   node driver.cjs functions|program FILE CODE MEASUREMENT
//
// CODE is a file with a program's code, or with a library's modules as JSON. MEASUREMENT is a file of JSON, or is
// empty for a side that is not measured.

import { readFileSync } from "node:fs";
import { describe } from "./api";
import { abandonCall, lacksSharedObjects, Sequence, shareObjects, type Library } from "./calls";
import { clock } from "./clock";
import { describeLoadError } from "./errors";
import { watchAllModules } from "./imports";
import { startMeasuring } from "./measured";
import { OVER_BUDGET } from "./meter";
import { Modules, type Layout } from "./modules";
import { withoutReplies } from "./outgoing";
import { NO_SITE } from "./probes";
import { ArgumentError, OutputFile, receive, send, type Input, type Request } from "./protocol";
import { inProject } from "./root";
import { serveProgram } from "./runs";
import { scheduler } from "./scheduler";
import { Trace } from "./trace";
import { takeUses } from "./uses";
import { enterWorld, installWorld, keepWorld, withWorld } from "./world";

/** The exit status of a process that aborts. Any above 128 tells the host of a crash. */
const CRASHED = 134;

/** How many timers may fire for one input of a library. A call that waits for more is over its budget. */
const MAX_FIRINGS = 10_000;

const [mode, file = "", codeFile = "", measurementFile = ""] = process.argv.slice(2);
const code = readFileSync(codeFile, "utf8");
const { meter, probes } = startMeasuring(measurementFile);

function sendSignal(): void {
  if (meter) {
    send({ signal: withWorld(meter.take()) });
  }
}

/** Loads the side and announces its API. If it does not load, it announces that and returns undefined. */
async function loadLibrary(): Promise<Library | undefined> {
  process.argv = [process.execPath, "vouch"]; // the code under test may parse its process's arguments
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
  await settleLoading();
  keepWorld();
  const uses = takeUses();
  withWorld(meter?.take()); // what ran while the side loaded is no credit to any input
  const unloaded = failures.map(({ file, log }) => ({ file, log }));
  const signatures = callables.map(({ signature }) => signature);
  send({ api: { callables: signatures, errors, unloaded, uses: meter && uses } });
  return { callables, shared: new Map(), meter };
}

/** Lets the work end that loading has begun. It may be a demonstration, whose failure is not that of any input. */
async function settleLoading(): Promise<void> {
  if (scheduler.mayHaveWork) {
    const ignore = (): void => undefined;
    process.on("uncaughtException", ignore);
    await scheduler.settle();
    process.off("uncaughtException", ignore);
  }
}

async function observe(library: Library, output: OutputFile, request: Request, input: Input): Promise<object> {
  const { limits } = request;
  const calls = input.calls ?? [];
  if (probes) {
    probes.mutant = NO_SITE;
  }
  if (lacksSharedObjects(library, calls)) {
    // They are made as if while the side loads, but what they use is reported with this input.
    enterWorld(undefined);
    await shareObjects(library, calls);
    await settleLoading();
    meter?.take();
    clock.takeSlept();
    output.clear();
  }
  enterWorld(input.world);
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
    signal: withWorld(meter?.take()),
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
  installWorld({ isMeasured: meter !== undefined, maxFirings: MAX_FIRINGS, onEndless: abandonCall });
  watchAllModules();
  const library = await withoutReplies(loadLibrary);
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
  serveProgram({ path: inProject(file), code, meter, probes });
} else {
  void serve()
    .catch((error: unknown) => send({ bug: String(error) }))
    .then(() => process.exit());
}
