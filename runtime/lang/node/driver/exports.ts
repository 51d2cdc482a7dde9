// Finds the functions and classes that a loaded module exports.

import type { SourceModule } from "./modules";
import { isObject, prototypesOf, type Callee, type Scope } from "./objects";
import { codeOf, isAssignment, isNative, propertiesUsed } from "./syntax";

export interface Export {
  name: string;
  value: Callee;
  /** The object that it is a property of, which it may use as "this". */
  holder?: unknown;
  /** The exported object of functions that it belongs to. */
  namespace?: string;
}

export function hasClassSyntax(f: Callee): boolean {
  return codeOf(f).at(0) === "class" && codeOf(f).at(1) !== "(";
}

/** Reports whether f is a class, or a function that is written to be one. */
export function isClass(f: Callee): boolean {
  const prototype: unknown = f.prototype;
  if (!isObject(prototype) || Symbol.toStringTag in f) {
    return false; // it is an arrow function, or a generator
  }
  const hasMethods = Reflect.ownKeys(prototype).some((key) => key !== "constructor");
  if (hasClassSyntax(f) || hasMethods || prototypesOf(prototype).length > 0) {
    return true;
  }
  const code = codeOf(f);
  return /^[A-Z]/.test(f.name) && propertiesUsed(code, "this").some(({ index }) => isAssignment(code, index + 1));
}

/** Returns an object's enumerable properties, other than those whose getters fail. */
function entriesOf(object: unknown): [string, unknown][] {
  return Object.keys(Object(object) as object).flatMap((key): [string, unknown][] => {
    try {
      return [[key, (object as Scope)[key]]];
    } catch {
      return [];
    }
  });
}

function functionsOf(holder: unknown): Export[] {
  const entries = entriesOf(holder);
  const kind = isObject(holder) && !Array.isArray(holder) ? prototypesOf(holder)[0] : undefined;
  // A module may export one object of a class, for its methods.
  if (kind && typeof kind.constructor === "function" && !isNative(kind.constructor as Callee)) {
    const methods = Object.entries(Object.getOwnPropertyDescriptors(kind)).filter(([name]) => name !== "constructor");
    entries.push(...methods.map(([name, { value }]): [string, unknown] => [name, value]));
  }
  return entries
    .filter(([name, value]) => name !== "default" && typeof value === "function")
    .map(([name, value]) => ({ name, value: value as Callee, holder }));
}

/** Reports whether an exported value is there to group functions. */
function isNamespace(module: SourceModule, name: string, value: unknown): boolean {
  if (!isObject(value) || prototypesOf(value).length > 0) {
    return false;
  }
  const isDeclared = "__esModule" in value || module.code.findDeclarations(name, ["namespace"]).length > 0;
  return isDeclared || entriesOf(value).every(([, item]) => typeof item === "function");
}

/** Returns a module's exports. One that is the whole module goes by its own name, if it has one. */
export function exportsOf(module: SourceModule): Export[] {
  const { exports } = module;
  const main = (Object(exports) as Scope).default ?? exports;
  const found: Export[] = [];
  for (const holder of new Set([exports, main])) {
    // The functions of a class are its static methods.
    const isOfClass = typeof holder === "function" && isClass(holder as Callee);
    found.push(...functionsOf(holder).filter(({ value }) => !isOfClass || isClass(value)));
  }
  if (typeof main === "function") {
    // The compiler calls a nameless default export FILE_default.
    const isNameless = ["", "exports", "default"].includes(main.name) || main.name.endsWith("_default");
    const declared = Object.keys(module.declared).find((name) => module.declared[name] === main);
    const own = isNameless ? module.defaultName : main.name;
    found.push({ name: declared ?? own, value: main as Callee });
  }
  for (const [namespace, value] of entriesOf(exports)) {
    if (namespace !== "default" && value !== exports && isNamespace(module, namespace, value)) {
      found.push(...functionsOf(value).map((member) => ({ ...member, namespace })));
    }
  }
  return found;
}
