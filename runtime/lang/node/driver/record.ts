// Is loaded before a project's tests, and records the calls of one file's functions, a line for each.
// The host has given that file an ending that hands them over.

import { appendFileSync } from "node:fs";
import type { Callee } from "./api";
import { encodeArgument, OUTSIDE_REQUESTS } from "./encode";

/** The most calls that one process records, and the most characters of one. */
const MAX_CALLS = 20_000;
const MAX_LINE = 20_000;

interface RecordedCall {
  name: string;
  new?: boolean;
  object?: number;
}

/** The proxy for each function, and for each proxy itself. */
const proxies = new WeakMap<object, Callee>();
/** The id of each object whose construction has been recorded. */
const ids = new WeakMap<object, number>();
/** The objects that are running one of their methods. */
const busy = new Set<object>();
let callCount = 0;

function record(call: RecordedCall, args: unknown[]): void {
  try {
    const positional = ["list", ...args.map((arg) => encodeArgument(arg, OUTSIDE_REQUESTS))];
    const line = JSON.stringify({ ...call, positional });
    if (line.length >= MAX_LINE) {
      return;
    }
    callCount++;
    if (callCount <= MAX_CALLS) {
      appendFileSync(process.env.VOUCH_RECORD ?? "", line + "\n");
    }
  } catch {
    // A value that cannot be recorded must not fail the test.
  }
}

function watchMethod(name: string, method: Callee): Callee {
  return new Proxy(method, {
    apply(_, self: object, args: unknown[]): unknown {
      // A call from one of the object's own methods will be made again when that is replayed.
      if (!ids.has(self) || busy.has(self)) {
        return Reflect.apply(method, self, args);
      }
      record({ name, object: ids.get(self) }, args);
      busy.add(self);
      try {
        return Reflect.apply(method, self, args);
      } finally {
        busy.delete(self);
      }
    },
  });
}

function watchFunction(name: string, f: Callee): Callee {
  const prototype = (f.prototype ?? {}) as Record<string, unknown>;
  for (const [method, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (method !== "constructor" && typeof value === "function") {
      prototype[method] = watchMethod(method, value as Callee);
    }
  }
  return new Proxy(f, {
    apply(_, self, args: unknown[]): unknown {
      record({ name }, args);
      return Reflect.apply(f, self, args);
    },
    construct(_, args: unknown[], newTarget): object {
      // Several processes may write to one recording.
      const id = process.pid * MAX_CALLS + callCount;
      record({ name, new: true, object: id }, args);
      const object = Reflect.construct(f, args, newTarget) as object;
      ids.set(object, id);
      return object;
    },
  });
}

/** Returns a function or a class that records its calls. Any other value is returned as it is. */
function wrap(name: string, value: unknown): unknown {
  if (typeof value !== "function") {
    return value;
  }
  const proxy = proxies.get(value) ?? watchFunction(name, value as Callee);
  proxies.set(value, proxy);
  proxies.set(proxy, proxy);
  return proxy;
}

/** Replaces what a CommonJS module has exported already. */
function wrapExports(module: { exports: unknown }, stem: string): void {
  const exports = module.exports as Record<string, unknown>;
  for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(exports))) {
    if (descriptor.writable && descriptor.enumerable) {
      exports[name] = wrap(name, descriptor.value);
    }
  }
  if (typeof module.exports === "function") {
    module.exports = wrap(module.exports.name || stem, module.exports);
  }
}

// Test runners that give tests globals of their own still share process.
Object.assign(process, { vouchRecord: { wrap, wrapExports } });
