// Makes the calls of one input.

import type { Callable } from "./api";
import { Callbacks } from "./callbacks";
import { decode, type Context } from "./decode";
import { encode, type EncodeOptions } from "./encode";
import { describeError } from "./errors";
import { OVER_BUDGET, type Meter } from "./meter";
import { isInstance, isObject, noteProduct } from "./objects";
import { mismatch, type Call, type Outcome, type Request, type Type, type Wire } from "./protocol";
import { real, scheduler } from "./scheduler";
import { drain, Writer } from "./streams";

/** A side that has been loaded. */
export interface Library {
  callables: Callable[];
  /** The object that each constructor has made for calls without a receiver, or undefined if it has failed. */
  shared: Map<number, unknown>;
  /** Only a measured side has one, and so a budget. */
  meter?: Meter;
}

const STOPPED: Outcome = { error: { kind: "budget", message: OVER_BUDGET.message } };
const NO_RESULT: Outcome = { error: { kind: "returned", message: "it has no result" } };

/** Ends the wait for a result that is to come later. */
let abandonWait: ((reason: unknown) => void) | undefined;

/** Ends a call that has been stopped in a callback, and whose result may therefore never come. */
export function abandonCall(): void {
  abandonWait?.(OVER_BUDGET);
}

function isUnmade({ shared }: Library, constructor: unknown): constructor is number {
  return typeof constructor === "number" && !shared.has(constructor);
}

/** Reports whether some calls need a shared object that has not been made. */
export function lacksSharedObjects(library: Library, calls: Call[]): boolean {
  return calls.some((call) => isUnmade(library, call.constructor));
}

/** Makes the shared objects that some calls need. */
export async function shareObjects(library: Library, calls: Call[]): Promise<void> {
  for (const { constructor: id } of calls) {
    if (isUnmade(library, id)) {
      const make = async (): Promise<unknown> => library.callables[id]?.invoke(undefined, []);
      library.shared.set(id, await make().catch(() => undefined));
    }
  }
}

/** Returns the arguments for a call: with the items of a variadic one, and without those left out at the end. */
function spread({ signature: { params } }: Callable, values: unknown[]): unknown[] {
  const args = values.flatMap((value, i) => (params[i]?.variadic ? ((value ?? []) as unknown[]) : [value]));
  while (args.length > 0 && args.at(-1) === undefined) {
    args.pop();
  }
  return args;
}

function isKept(callable: Callable, call: Call): boolean {
  return call.keep === true || callable.signature.role === "constructor";
}

/** The calls of one input. The limit in steps applies to each. */
export class Sequence implements Context {
  /** Whether a call was stopped while it waited, or has left work behind that does not end. */
  hasAbandonedWork = false;
  readonly writers: Writer[] = [];
  private callbacks: Callbacks | undefined;
  /** The result of each call so far. */
  private readonly results: unknown[] = [];

  constructor(
    private readonly library: Library,
    private readonly request: Request,
  ) {}

  result(index: number): unknown {
    return this.results[index] ?? mismatch(`call ${index} has no result`);
  }

  callback(id: string, type: Type | undefined): unknown {
    return this.ownCallbacks().make(id, type);
  }

  refuse(message: string): never {
    return this.ownCallbacks().refuse(message);
  }

  private ownCallbacks(): Callbacks {
    this.callbacks ??= new Callbacks(this.request.limits.depth, (wire, returns) => decode(wire, returns, this));
    return this.callbacks;
  }

  writer(): unknown {
    const writer = new Writer(this.request.limits.output + 1);
    this.writers.push(writer);
    return writer.stream;
  }

  async run(calls: Call[]): Promise<Outcome[]> {
    const { callables, meter } = this.library;
    const outcomes: Outcome[] = [];
    for (const call of calls) {
      const callable = callables[call.id];
      if (!callable) {
        throw new Error(`there is no callable ${call.id}`);
      }
      meter?.beginCall(this.request.limits);
      const isLast = outcomes.length === calls.length - 1;
      let outcome: Outcome;
      try {
        const pending = this.call(outcomes.length, callable, call, isLast);
        outcome = pending instanceof Promise ? await pending : pending;
      } catch (error) {
        outcome = describeFailure(error);
      }
      const endsInput = isLast || (outcome.error !== undefined && isKept(callable, call));
      if (endsInput && (this.callbacks || this.writers.length > 0 || scheduler.mayHaveWork)) {
        await this.settle();
      }
      if (meter?.isOverBudget) {
        outcome = STOPPED;
      } else if (this.callbacks?.misfit) {
        outcome = describeFailure(this.callbacks.misfit);
        this.callbacks.misfit = undefined;
      }
      outcomes.push(outcome);
      if (outcome.error && isKept(callable, call)) {
        break;
      }
    }
    this.callbacks?.end();
    return outcomes;
  }

  /** Waits for the writes and calls that the code has put off. */
  private async settle(): Promise<void> {
    await new Promise(real.setImmediate);
    if (scheduler.mayHaveWork && !this.hasAbandonedWork && !(await scheduler.settle())) {
      this.hasAbandonedWork = true;
    }
  }

  private receiverOf({ owner }: Callable, call: Call): unknown {
    if (call.receiver !== undefined) {
      const receiver = this.result(call.receiver);
      return !owner || isInstance(receiver, owner) ? receiver : mismatch(`the receiver is no ${owner.name}`);
    }
    if (typeof call.constructor === "number") {
      return this.library.shared.get(call.constructor) ?? mismatch("no object can be made without arguments");
    }
    return undefined;
  }

  private call(index: number, callable: Callable, call: Call, isLast: boolean): Outcome | Promise<Outcome> {
    const forArguments: EncodeOptions = { depth: this.request.limits.depth };
    const receiver = this.receiverOf(callable, call);
    const values = call.args.map((wire, i) => decode(wire, callable.signature.params[i]?.type, this));
    const before = values.some(isObject) ? values.map((value) => encode(value, forArguments)) : undefined;
    const withArguments = (outcome: Outcome): Outcome => {
      const args = before?.map((earlier, i): Wire => {
        const after = encode(values[i], forArguments);
        return isSameWire(after, earlier) ? ["absent"] : after;
      });
      return args?.some(([kind]) => kind !== "absent") ? { ...outcome, args } : outcome;
    };
    const finish = (result: unknown): Outcome | Promise<Outcome> => {
      this.results[index] = result;
      if (callable.product) {
        noteProduct(result, callable.product);
      }
      const self = receiver !== undefined && result === receiver ? true : undefined;
      if (isKept(callable, call)) {
        return result === undefined || result === null ? NO_RESULT : withArguments({ void: true, self });
      }
      if (callable.signature.role === "setter") {
        return withArguments({ void: true });
      }
      const options = this.optionsForResult(isLast);
      if (self) {
        return withArguments({ self, value: encode(isLast ? result : null, { ...options, iterate: false }) });
      }
      if (isObject(result) && Symbol.asyncIterator in result) {
        const drained = drain(result as AsyncIterable<unknown>, options, this.request.limits.output);
        return this.wait(drained).then((value) => withArguments({ value }));
      }
      return withArguments({ value: encode(result, options) });
    };

    const result = callable.invoke(receiver, spread(callable, values));
    return result instanceof Promise ? this.wait(result).then(finish) : finish(result);
  }

  private optionsForResult(isLast: boolean): EncodeOptions {
    const options: EncodeOptions = { depth: this.request.limits.depth, iterate: true };
    if (isLast && this.request.getters?.length) {
      options.getters = (object) => this.callGetters(object);
    }
    return options;
  }

  private callGetters(object: object): Map<string, Wire> {
    const fields = new Map<string, Wire>();
    for (const { id, key } of this.request.getters ?? []) {
      const getter = this.library.callables[id];
      if (getter?.owner && isInstance(object, getter.owner)) {
        fields.set(key, this.callGetter(getter, object));
      }
    }
    return fields;
  }

  private callGetter(getter: Callable, object: object): Wire {
    try {
      const result = getter.invoke(object, []);
      if (result instanceof Promise) {
        result.catch(() => undefined); // it stays opaque, and must not end the process
      }
      return encode(result, { depth: this.request.limits.depth, iterate: true });
    } catch {
      return ["null"]; // if it has passed the limit, the meter still says so
    }
  }

  private wait<T>(promise: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      abandonWait = (reason) => {
        this.hasAbandonedWork = true;
        reject(reason);
      };
      promise.then(resolve, reject);
    });
  }
}

/** Describing an error may run the project's code, and so pass the limit. */
function describeFailure(error: unknown): Outcome {
  if (error === OVER_BUDGET) {
    return STOPPED;
  }
  try {
    return { error: describeError(error) };
  } catch (another) {
    if (another !== OVER_BUDGET) {
      throw another;
    }
    return STOPPED;
  }
}

function isSameWire(a: Wire | string, b: Wire | string | undefined): boolean {
  if (typeof a === "string" || typeof b !== "object") {
    return a === b;
  }
  return a.length === b.length && a.every((part, i) => isSameWire(part, b[i]));
}
