// Makes the calls of one input.

import type { Callable } from "./api";
import { decode, type Scope } from "./decode";
import { encode, MAX_ITERATED, type EncodeOptions } from "./encode";
import { OVER_BUDGET, type Meter } from "./meter";
import type { Call, Limits, Outcome, Wire } from "./protocol";
import { describeError, type Side } from "./side";

/** A side that has been loaded. */
export interface Library {
  side: Side;
  scope: Scope;
  callables: Callable[];
  /** Only a measured side has one, and so a budget. */
  meter?: Meter;
}

const STOPPED: Outcome = { error: { kind: "budget", message: OVER_BUDGET.message } };

/** Ends the wait for a result that is to come later. */
let abandonWait: ((reason: unknown) => void) | undefined;

/** Ends a call that has passed its limit in a callback, and whose result may therefore never come. */
export function abandonCall(): void {
  abandonWait?.(OVER_BUDGET);
}

/** Returns the arguments for a call: with the items of a variadic one, and without those left out at the end. */
function spread(callable: Callable, values: unknown[]): unknown[] {
  const args = values.flatMap((value, i) => (callable.params[i]?.variadic ? ((value ?? []) as unknown[]) : [value]));
  while (args.length > 0 && args.at(-1) === undefined) {
    args.pop();
  }
  return args;
}

function invoke(callable: Callable, receiver: unknown, args: unknown[]): unknown {
  const { target } = callable;
  if (callable.role === "constructor") {
    return Reflect.construct(target, args);
  }
  if (callable.class === undefined) {
    return target(...args);
  }
  const owner = callable.role === "function" ? target : (receiver ?? Reflect.construct(target, []));
  const member = (owner as Scope)[callable.name];
  return typeof member === "function" ? member.apply(owner, args) : member;
}

async function encodeAsyncItems(iterable: AsyncIterable<unknown>, options: EncodeOptions): Promise<Wire> {
  const items: Wire[] = [];
  for await (const item of iterable) {
    items.push(encode(item, options));
    if (items.length === MAX_ITERATED) {
      break;
    }
  }
  return ["list", ...items];
}

function isMutable(value: unknown): boolean {
  return typeof value === "object" && value !== null;
}

/** The calls of one input. */
export class Sequence {
  /** Whether a call was stopped while it waited, and may have left timers behind. */
  hasAbandonedWork = false;
  /** The result of each call so far. */
  private readonly results: unknown[] = [];

  /** The limit in steps applies to each call. */
  constructor(
    private readonly library: Library,
    private readonly limits: Limits,
  ) {}

  async run(calls: Call[]): Promise<Outcome[]> {
    const { callables, meter } = this.library;
    const outcomes: Outcome[] = [];
    for (const call of calls) {
      const callable = callables[call.id];
      if (!callable) {
        throw new Error(`there is no callable ${call.id}`);
      }
      meter?.beginCall(this.limits);
      let outcome: Outcome;
      try {
        const pending = this.call(outcomes.length, callable, call);
        outcome = pending instanceof Promise ? await pending : pending;
      } catch (error) {
        outcome = this.describeFailure(error);
      }
      if (meter?.isOverBudget) {
        outcome = STOPPED;
      }
      outcomes.push(outcome);
      if (outcome.error && callable.role === "constructor") {
        break;
      }
    }
    return outcomes;
  }

  /** Describing an error may run the project's code, and so pass the limit. */
  private describeFailure(error: unknown): Outcome {
    try {
      return { error: describeError(this.library.side, error) };
    } catch (another) {
      if (another !== OVER_BUDGET) {
        throw another;
      }
      return STOPPED;
    }
  }

  private call(index: number, callable: Callable, call: Call): Outcome | Promise<Outcome> {
    const forArguments: EncodeOptions = { depth: this.limits.depth };
    const forResults: EncodeOptions = { depth: this.limits.depth, iterate: true };
    const values = call.args.map((wire, i) => decode(wire, callable.params[i]?.type, this.library.scope));
    const before = values.some(isMutable) ? values.map((value) => encode(value, forArguments)) : undefined;
    const receiver = call.receiver === undefined ? undefined : this.results[call.receiver];
    const finish = (value: Wire): Outcome => {
      const args = before?.map((earlier, i): Wire => {
        const after = encode(values[i], forArguments);
        return isSameWire(after, earlier) ? ["absent"] : after;
      });
      return args?.some(([kind]) => kind !== "absent") ? { value, args } : { value };
    };

    const result = invoke(callable, receiver, spread(callable, values));
    this.results[index] = result;
    if (result instanceof Promise) {
      return this.wait(result).then((value) => finish(encode(value, forResults)));
    }
    if (callable.role !== "constructor" && isMutable(result) && Symbol.asyncIterator in (result as object)) {
      return this.wait(encodeAsyncItems(result as AsyncIterable<unknown>, forArguments)).then(finish);
    }
    // The object itself is seen through its methods. One of those may return it, to allow a chain of calls.
    const isObjectItself = callable.role === "constructor" || result === receiver;
    return finish(encode(isObjectItself ? null : result, forResults));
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

function isSameWire(a: Wire | string, b: Wire | string | undefined): boolean {
  if (typeof a === "string" || typeof b !== "object") {
    return a === b;
  }
  return a.length === b.length && a.every((part, i) => isSameWire(part, b[i]));
}
