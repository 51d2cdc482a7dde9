// Undoes what a program has done to the process's own objects, so that its next run finds them as a new process would.

import type { EventEmitter } from "node:events";
import fs from "node:fs";
import path from "node:path";
import util from "node:util";
import { beforeCall } from "./intercept";

const BUILT_INS = [Object, Array, String, Number, BigInt, Function, Date, RegExp, Map, Set, Error, Promise, Buffer];

/** Notes how things are, and returns a function that makes them so again. That reports whether it could. */
export function keepGlobals(): () => boolean {
  // What the console keeps for these cannot be reached.
  let isConsoleUsed = false;
  for (const name of ["count", "group", "groupCollapsed", "time"]) {
    beforeCall(console, name, () => (isConsoleUsed = true));
  }
  const emitters = [process, process.stdout, process.stderr];
  const prototypes = BUILT_INS.map((builtIn): object => builtIn.prototype);
  const holders = [globalThis, console, Math, JSON, fs, fs.promises, path, util, ...emitters, ...BUILT_INS, ...prototypes];
  const restorers = [keepModules(), ...emitters.map(keepListeners), ...holders.map(keepProperties)];
  return () => restorers.every((restore) => restore()) && !process.stdout.writableEnded && !isConsoleUsed;
}

/** Modules are loaded again, since they may have state. A native one can only be loaded once. */
function keepModules(): () => boolean {
  const kept = new Set(Object.keys(require.cache));
  return () => {
    const added = Object.keys(require.cache).filter((path) => !kept.has(path));
    added.forEach((path) => Reflect.deleteProperty(require.cache, path));
    return !added.some((path) => path.endsWith(".node") || path.endsWith(".mjs"));
  };
}

function keepListeners(emitter: EventEmitter): () => boolean {
  const kept = new Set(emitter.eventNames().flatMap((name) => emitter.rawListeners(name)));
  return () => {
    for (const name of emitter.eventNames()) {
      const added = emitter.rawListeners(name).filter((listener) => !kept.has(listener));
      added.forEach((listener) => emitter.off(name, listener as () => void));
    }
    return true;
  };
}

function keepProperties(holder: object): () => boolean {
  const kept = new Map(Reflect.ownKeys(holder).map((key) => [key, Object.getOwnPropertyDescriptor(holder, key)]));
  const restore = (key: string | symbol): boolean => {
    const before = kept.get(key);
    if (!before) {
      return Reflect.deleteProperty(holder, key);
    }
    // Only functions are put back. Node keeps its own counts in these objects, and replaces getters with their values.
    const isReplaced = typeof before.value === "function" && Reflect.get(holder, key) !== before.value;
    return !isReplaced || Reflect.defineProperty(holder, key, before);
  };
  return () => [...Reflect.ownKeys(holder), ...kept.keys()].every(restore);
}
