// Runs a program many times in one process, since a new process costs far more than most inputs do.
//
// A run ends when Node has nothing left to do, at process.exit, or at an error that nothing catches. After the last
// two, the code must do nothing more: every step of it throws, as does every use of a file, until Node is idle.
// Where that would not be like a real exit, as while a file is being written, the process really exits.

import fs from "node:fs";
import { describeError } from "./errors";
import { keepGlobals } from "./globals";
import { watchAllModules } from "./imports";
import { intercept } from "./intercept";
import { OVER_BUDGET, type Meter } from "./meter";
import { runMain } from "./modules";
import { NO_SITE, type Probes } from "./probes";
import { prepareProgram } from "./program";
import { OutputFile, receive, send, type Failure, type Input, type Request } from "./protocol";
import { real, scheduler } from "./scheduler";
import { quietly } from "./uses";
import { enterWorld, withWorld } from "./world";

/** A process is replaced after so many runs, which may each leave some memory and descriptors in use. */
const MAX_RUNS = 500;

/** Matches what may be pending at an exit without doing anything outside the process. The pipe is standard error. */
const HARMLESS_RESOURCE = /^(Immediate|Timeout|PipeWrap)$/;

const STATUS_MASK = 0xff;

/** A program, as the host has built it. */
export interface Program {
  path: string;
  code: string;
  meter?: Meter;
  probes?: Probes;
}

/** Serves the host's requests until it has gone, or a run has ended the process. */
export function serveProgram(program: Program): void {
  new Runs(program).next();
}

class Runs {
  private readonly output = new OutputFile();
  private readonly restoreGlobals: () => boolean;
  /** Whether the program may load ES modules, which cannot be loaded again. */
  private readonly usesImport: boolean;
  private request: Request | undefined;
  private count = 0;
  private stdin: fs.ReadStream | undefined;
  /** The listeners for the exit are running. */
  private isExiting = false;
  /** The observation of a run that has ended, until Node is idle. */
  private ended: object | undefined;

  constructor(private readonly program: Program) {
    const { meter, code } = program;
    this.usesImport = /\bimport\s*\(/.test(code);
    // This comes first, so that the scheduler's timers fire before the program counts as idle.
    this.watchEnds();
    prepareProgram(meter && (() => meter.take()));
    if (this.usesImport) {
      watchAllModules();
    }
    this.guardFiles();
    Object.defineProperty(process, "stdin", { get: () => this.openStdin() });
    this.restoreGlobals = keepGlobals();
    send({ api: { callables: [] } });
  }

  /** Waits for the next input, and has it run. */
  next(): void {
    if (!this.request?.inputs.length) {
      this.request = receive() as Request | undefined;
    }
    const { request } = this;
    const input = request?.inputs.shift();
    if (request && input) {
      // What the program throws there is an uncaught exception, as it is in a process of its own.
      real.setImmediate(() => this.run(request, input));
    } else {
      process.kill(process.pid);
    }
  }

  private run({ limits, detail }: Request, input: Input): void {
    const { path, code, meter, probes } = this.program;
    const { argv = [], stdin = "", ...world } = input.world ?? {};
    this.count++;
    this.setStdin(stdin);
    this.output.clear();
    enterWorld(world);
    process.exitCode = undefined;
    if (probes) {
      probes.mutant = input.mutant ?? NO_SITE;
      probes.wantsOperands = detail === "operands";
    }
    withWorld(meter?.take());
    meter?.beginCall(limits);
    runMain(path, code, argv);
  }

  /** Fills the file of the standard input. Node cannot rewind a descriptor, but the lowest free one is used next. */
  private setStdin(base64: string): void {
    const file = quietly(() => process.env.VOUCH_STDIN ?? "");
    quietly(() => {
      fs.writeFileSync(file, Buffer.from(base64, "base64"));
      fs.closeSync(0);
      fs.openSync(file, "r");
    });
    this.stdin = undefined;
  }

  private openStdin(): fs.ReadStream {
    this.stdin ??= quietly(() => fs.createReadStream("", { fd: 0, autoClose: false }));
    return this.stdin;
  }

  private watchEnds(): void {
    intercept(process, "exit", (exit, self, args) => {
      if (!this.ended && !this.canEnd()) {
        return Reflect.apply(exit, self, args);
      }
      process.exitCode = (args[0] as number | undefined) ?? process.exitCode;
      this.end();
      throw OVER_BUDGET;
    });
    intercept(process, "emit", (emit, self, args) => {
      const [name, error] = args;
      if (this.ended) {
        return name === "beforeExit" ? this.report() : true;
      }
      const isHandled = Reflect.apply(emit, self, args) as boolean;
      if (isHandled || (name !== "beforeExit" && name !== "uncaughtException") || !this.canEnd()) {
        return isHandled;
      }
      if (name === "beforeExit") {
        this.end();
        return this.report();
      }
      process.exitCode = 1;
      this.end(describeError(error));
      return true;
    });
  }

  /** Reports whether the run can end while the process goes on. */
  private canEnd(): boolean {
    const isQuiet = process.getActiveResourcesInfo().every((name) => HARMLESS_RESOURCE.test(name));
    return this.program.meter !== undefined && isQuiet && !this.usesImport && !this.isExiting;
  }

  /** Notes all that the run has done, and stops its code. */
  private end(failure?: Failure): void {
    const { meter } = this.program;
    if (this.ended || !meter) {
      return;
    }
    const overBudget: Failure = { kind: "budget", message: OVER_BUDGET.message };
    const error = meter.isOverBudget ? overBudget : failure;
    if (!meter.isOverBudget) {
      this.runExitListeners();
    }
    const printed = this.output.take((this.request?.limits.output ?? 0) + 1);
    this.ended = {
      outcomes: [{ error }],
      status: Number(process.exitCode ?? 0) & STATUS_MASK,
      effects: printed && [{ kind: "stdout", data: printed.toString("base64") }],
      signal: withWorld(meter.take()),
    };
    meter.stop();
    scheduler.dropAll();
  }

  private runExitListeners(): void {
    this.isExiting = true;
    for (const listener of process.listeners("exit")) {
      listener.call(process, Number(process.exitCode ?? 0));
    }
    this.isExiting = false;
  }

  /** Keeps code that is not measured from changing files after an exit. What it prints is dropped anyway. */
  private guardFiles(): void {
    for (const holder of [fs, fs.promises]) {
      for (const name of Object.keys(holder).filter((key) => /^[a-z]/.test(key) && !key.startsWith("close"))) {
        intercept(holder, name, (original, self, args) => {
          if (this.ended && args[0] !== process.stdout.fd && args[0] !== process.stderr.fd) {
            throw OVER_BUDGET;
          }
          return Reflect.apply(original, self, args);
        });
      }
    }
  }

  private report(): boolean {
    const observation = this.ended;
    this.ended = undefined;
    const isFit = this.restoreGlobals() && this.count < MAX_RUNS;
    send({ observation: { ...observation, restart: !isFit } });
    this.next();
    return true;
  }
}
