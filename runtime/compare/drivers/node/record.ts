// Is loaded before a project's tests, and records the calls of one file's functions.
// The file has been given an ending that hands them over.

import { appendFileSync } from "node:fs";
import { encode } from "./values";

type Callee = (...args: unknown[]) => unknown;

const MAX_CALLS = 20_000;
const MAX_LINE = 20_000;

const proxies = new WeakMap<object, unknown>();
const ids = new WeakMap<object, number>();
const busy = new Set<unknown>();
let calls = 0;

function record(message: object, args: unknown[]): void {
  try {
    const line = JSON.stringify({ ...message, positional: ["list", ...args.map((arg) => (arg === undefined ? ["absent"] : encode(arg)))] });
    if (line.length < MAX_LINE && calls++ < MAX_CALLS) appendFileSync(process.env.VOUCH_RECORD ?? "", line + "\n");
  } catch {
    // A value that cannot be recorded must not fail the test.
  }
}

function watchMethods(prototype: Record<string, unknown>): void {
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (name === "constructor" || typeof value !== "function") continue;
    prototype[name] = new Proxy(value as Callee, {
      apply(method, self: object, args: unknown[]): unknown {
        // The object's own methods will make such a call again.
        if (!ids.has(self) || busy.has(self)) return Reflect.apply(method, self, args);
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
}

function wrap(name: string, value: unknown): unknown {
  if (typeof value !== "function") return value;
  if (!proxies.has(value)) {
    const proxy = new Proxy(value as Callee, {
      apply(f, self, args: unknown[]): unknown {
        record({ name }, args);
        return Reflect.apply(f, self, args);
      },
      construct(kind, args: unknown[], target): object {
        const id = process.pid * MAX_CALLS + calls;
        record({ name, new: true, object: id }, args);
        const object = Reflect.construct(kind, args, target) as object;
        ids.set(object, id);
        return object;
      },
    });
    proxies.set(value, proxy).set(proxy, proxy);
    watchMethods((value.prototype ?? {}) as Record<string, unknown>);
  }
  return proxies.get(value);
}

/** Replaces what a CommonJS module has exported already. */
function wrapExports(module: { exports: Record<string, unknown> }, stem: string): void {
  for (const [name, d] of Object.entries(Object.getOwnPropertyDescriptors(module.exports))) {
    if (d.writable && d.enumerable) module.exports[name] = wrap(name, d.value);
  }
  if (typeof module.exports === "function") module.exports = wrap((module.exports as Callee).name || stem, module.exports) as typeof module.exports;
}

// Test runners that give tests globals of their own still share process.
Object.assign(process, { vouchRecord: { wrap, wrapExports } });
