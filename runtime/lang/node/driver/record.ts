// Is loaded before a project's tests, and records the calls of some files' functions, a line for each.
// The host has given each file an ending that hands them over.

import { appendFileSync } from "node:fs";
import { encodeArgument, OUTSIDE_REQUESTS, type EncodeOptions } from "./encode";
import { isObject, productName, prototypesOf, type Callee, type Scope } from "./objects";
import type { Wire } from "./protocol";
import { runningTest } from "./titles";

/** The most calls that one process records, and the most characters of one. */
const MAX_CALLS = 20_000;
const MAX_LINE = 20_000;

/** A function as the API has it. */
interface Label {
  name: string;
  module: string;
  isExported?: boolean;
}

interface RecordedCall {
  name: string;
  module: string;
  new?: boolean;
  object?: number;
  result?: number;
  positional?: Wire;
  test?: string;
}

/** The proxy for each function, and for each proxy itself. */
const proxies = new WeakMap<object, Callee>();
const labels = new WeakMap<Callee, Label>();
/** The prototypes of the project's classes. */
const prototypes = new WeakSet<object>();
/** The id of each object that a recorded call has made. */
const ids = new WeakMap<object, number>();
/** The objects that are running one of their methods. */
const busy = new Set<object>();
/** The calls since the outermost began. They are written when that ends, since a line has its call's result. */
const pending: RecordedCall[] = [];
let depth = 0;
let callCount = 0;
/** Several processes may write to one recording. */
let lastId = process.pid * 2 ** 24;

const OPTIONS: EncodeOptions = {
  ...OUTSIDE_REQUESTS,
  identify(object) {
    if (ids.has(object)) {
      return ["result", String(ids.get(object))];
    }
    return isOwnObject(object) ? ["opaque", object.constructor.name] : undefined;
  },
};

function isOwnObject(object: object): boolean {
  return !(object instanceof Error) && prototypesOf(object).some((prototype) => prototypes.has(prototype));
}

function flush(): void {
  // The host expects the test last.
  const lines = pending.splice(0).map(({ test, ...call }) => JSON.stringify({ ...call, test }) + "\n");
  try {
    appendFileSync(process.env.VOUCH_RECORD ?? "", lines.filter((line) => line.length < MAX_LINE).join(""));
  } catch {
    // A call that cannot be recorded must not fail the test.
  }
}

/** Records a call while it makes it. */
function record(call: RecordedCall, args: unknown[], run: () => unknown): unknown {
  if (callCount >= MAX_CALLS) {
    return run();
  }
  const firstId = lastId + 1;
  depth++;
  try {
    addPending(call, args);
    const result = run();
    // An object that was made during the call is best made again by the call.
    if (isObject(result) && (ids.get(result) ?? firstId) >= firstId) {
      identify(call, result);
    }
    return result;
  } finally {
    if (--depth === 0) {
      flush();
    }
  }
}

function addPending(call: RecordedCall, args: unknown[]): void {
  try {
    call.positional = ["list", ...args.map((arg) => encodeArgument(arg, OPTIONS))];
    call.test = depth === 1 ? runningTest() : undefined;
    pending.push(call);
    callCount++;
  } catch {
    // A value that cannot be recorded must not fail the test.
  }
}

/** Gives an id to the new object that a call has returned, if it is of a class or from a factory of the project. */
function identify(call: RecordedCall, object: object): void {
  const product = call.object === undefined && prototypesOf(object).length === 0 && productName(call.name);
  if (product && watchMethods(call.module, object) > 0) {
    Object.assign(call, { name: product, new: true });
  } else if (!call.new && !isOwnObject(object)) {
    return;
  }
  ids.set(object, ++lastId);
  call[call.new ? "object" : "result"] = lastId;
}

/** Returns the functions among an object's own properties that can be replaced. */
function methodsOf(holder: object): [string, Callee][] {
  return Object.entries(Object.getOwnPropertyDescriptors(holder))
    .filter(([name, { value, writable }]) => name !== "constructor" && writable && typeof value === "function")
    .map(([name, { value }]) => [name, value as Callee]);
}

/** Has the methods that an object holds record their calls, and returns how many there are. */
function watchMethods(module: string, holder: object): number {
  const methods = methodsOf(holder);
  for (const [name, method] of methods) {
    (holder as Scope)[name] = new Proxy(method, {
      apply(_, self: object, args: unknown[]): unknown {
        // A call from one of the object's own methods will be made again when that is replayed.
        if (!ids.has(self) || busy.has(self)) {
          return Reflect.apply(method, self, args);
        }
        busy.add(self);
        try {
          return record({ name, module, object: ids.get(self) }, args, () => Reflect.apply(method, self, args));
        } finally {
          busy.delete(self);
        }
      },
    });
  }
  return methods.length;
}

function watchStatics(label: Label, kind: Callee): void {
  for (const [name, f] of methodsOf(kind).filter(([, f]) => !isClass(f) && !proxies.has(f))) {
    const apply = (_: Callee, self: unknown, args: unknown[]): unknown =>
      record({ name: `${label.name}.${name}`, module: label.module }, args, () => Reflect.apply(f, self, args));
    (kind as unknown as Scope)[name] = new Proxy(f, { apply });
  }
}

function isClass(f: Callee): boolean {
  const hasMethods = isObject(f.prototype) && methodsOf(f.prototype).length > 0;
  return hasMethods || /^class\b/.test(Function.prototype.toString.call(f));
}

function watchFunction(label: Label, f: Callee): Callee {
  if (isClass(f)) {
    prototypes.add(f.prototype as object);
    watchMethods(label.module, f.prototype as object);
    watchStatics(label, f);
  }
  const callOf = (): RecordedCall => ({ name: label.name, module: label.module });
  const proxy: Callee = new Proxy(f, {
    apply: (_, self, args: unknown[]) => record(callOf(), args, () => Reflect.apply(f, self, args)),
    construct(_, args: unknown[], newTarget): object {
      if (newTarget !== proxy) {
        return Reflect.construct(f, args, newTarget) as object; // it is the base of another class
      }
      return record({ ...callOf(), new: true }, args, () => Reflect.construct(f, args)) as object;
    },
  });
  labels.set(proxy, label);
  return proxy;
}

/** Returns a function or a class that records its calls. Any other value is returned as it is. */
function wrap(module: string, name: string, value: unknown): unknown {
  if (typeof value !== "function" || /\[native code\]/.test(Function.prototype.toString.call(value))) {
    return value;
  }
  const proxy = proxies.get(value) ?? watchFunction({ name, module }, value as Callee);
  proxies.set(value, proxy);
  proxies.set(proxy, proxy);
  return proxy;
}

/** Replaces what a CommonJS module has exported already. A function goes by the name that it is exported under. */
function wrapExports(file: string, stem: string, module: { exports: unknown }): void {
  const exports = Object(module.exports) as Scope;
  const isOneClass = typeof module.exports === "function" && isClass(module.exports as Callee);
  for (const [name, value] of isOneClass ? [] : methodsOf(exports)) {
    exports[name] = wrap(file, name, value);
    const label = labels.get(exports[name] as Callee);
    if (label && name !== "default" && (!label.isExported || name === value.name)) {
      Object.assign(label, { name, isExported: true });
    }
  }
  if (typeof module.exports === "function") {
    module.exports = wrap(file, module.exports.name || stem, module.exports);
  }
}

// Test runners that give tests globals of their own still share process.
Object.assign(process, { vouchRecord: { wrap, wrapExports } });
