// Makes the calls of one input.

import { Script } from "node:vm";
import type { Callable } from "./api";
import { decode, type Scope } from "./decode";
import { encode, MAX_ITERATED, type EncodeOptions } from "./encode";
import type { Call, Limits, Outcome, Wire } from "./protocol";
import { describeError, type Side } from "./side";

/** A side that has been loaded. */
export interface Library {
  side: Side;
  scope: Scope;
  callables: Callable[];
}

// Only a script can be stopped at a time limit, so each call is made by one, through a global.
const globals = globalThis as { vouchWork?: () => Wire };
const workScript = new Script("vouchWork()");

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

/** The calls of one input. */
export class Sequence {
  /** The time that the longest call has taken, other than in waiting. */
  milliseconds = 0;
  /** The result of each call so far. */
  private readonly results: unknown[] = [];

  /** The limit in time applies to each call. */
  constructor(
    private readonly library: Library,
    private readonly limits: Limits,
  ) {}

  async run(calls: Call[]): Promise<Outcome[]> {
    const outcomes: Outcome[] = [];
    for (const [index, call] of calls.entries()) {
      const callable = this.library.callables[call.id];
      if (!callable) {
        throw new Error(`there is no callable ${call.id}`);
      }
      try {
        outcomes.push(await this.call(index, callable, call));
      } catch (error) {
        outcomes.push({ error: describeError(this.library.side, error) });
        if (callable.role === "constructor") {
          break;
        }
      }
    }
    return outcomes;
  }

  private async call(index: number, callable: Callable, call: Call): Promise<Outcome> {
    const forArguments: EncodeOptions = { depth: this.limits.depth };
    const forResults: EncodeOptions = { depth: this.limits.depth, iterate: true };
    const values = call.args.map((wire, i) => decode(wire, callable.params[i]?.type, this.library.scope));
    const before = values.map((value) => JSON.stringify(encode(value, forArguments)));
    const receiver = call.receiver === undefined ? undefined : this.results[call.receiver];

    // Encoding runs the code of getters and generators, so it is within the limit too.
    let value = this.withinLimit(() => {
      const result = invoke(callable, receiver, spread(callable, values));
      this.results[index] = result;
      // The object itself is seen through its methods. One of those may return it, to allow a chain of calls.
      const isObjectItself = callable.role === "constructor" || result === receiver;
      return encode(isObjectItself ? null : result, forResults);
    });
    const result = this.results[index];
    if (result instanceof Promise) {
      value = encode(await result, forResults);
    } else if (callable.role !== "constructor" && Symbol.asyncIterator in Object(result)) {
      value = await encodeAsyncItems(result as AsyncIterable<unknown>, forArguments);
    }

    const args = values.map((argument, i): Wire => {
      const after = encode(argument, forArguments);
      return JSON.stringify(after) === before[i] ? ["absent"] : after;
    });
    return args.some(([kind]) => kind !== "absent") ? { value, args } : { value };
  }

  private withinLimit(work: () => Wire): Wire {
    globals.vouchWork = work;
    const began = Date.now();
    const value = workScript.runInThisContext({ timeout: this.limits.milliseconds || undefined }) as Wire;
    this.milliseconds = Math.max(this.milliseconds, Date.now() - began);
    return value;
  }
}
