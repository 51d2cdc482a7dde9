// Knows which of the project's classes an object belongs to.

import type { Type } from "./protocol";

export type Callee = (...args: unknown[]) => unknown;

/** Values by name, such as those at the top of a module. */
export type Scope = Record<string, unknown>;

/** A class of the project, or the objects of closures that a factory makes. */
export interface ObjectClass {
  name: string;
  /** A class without one is known by the methods that its objects must have. */
  prototype?: object;
  methods?: string[];
  /** Whether any object with those methods is one, whatever has made it. */
  isInterface?: boolean;
  /** Whether its objects are the functions that one maker returns. */
  isFunction?: boolean;
  /** Its private and protected members. */
  hidden: Set<string>;
  /** The public name of each private field that a getter does no more than return. */
  exposed: Map<string, string>;
  /** Returns the type of a parameter that takes one of its objects. */
  type(): Type;
}

const byPrototype = new Map<object, ObjectClass>();
const withoutPrototype = new Set<ObjectClass>();
const byName = new Map<string, ObjectClass>();
/** The class of each object that a factory has returned. */
const products = new WeakMap<object, ObjectClass>();
const stubs = new WeakSet<object>();

/** Notes that an object stands in for a collaborator, and returns it. */
export function noteStub(stub: object): object {
  stubs.add(stub);
  return stub;
}

export function isStub(object: object): boolean {
  return stubs.has(object);
}

export function register(kind: ObjectClass): void {
  if (kind.prototype) {
    byPrototype.set(kind.prototype, kind);
  } else {
    withoutPrototype.add(kind);
  }
  if (!byName.has(kind.name)) {
    byName.set(kind.name, kind);
  }
}

export function classNamed(name: string): ObjectClass | undefined {
  return byName.get(name);
}

export function classWithPrototype(prototype: object): ObjectClass | undefined {
  return byPrototype.get(prototype);
}

export function classOf(object: object): ObjectClass | undefined {
  const prototype = Object.getPrototypeOf(object) as object;
  const known = byPrototype.get(prototype) ?? products.get(object);
  if (known || withoutPrototype.size === 0 || prototype !== Object.prototype) {
    return known;
  }
  // An object of closures may also come from a function that is not known to make one.
  const fitting = [...withoutPrototype].filter((kind) => kind.methods?.length && hasMethods(object, kind));
  return fitting.length === 1 ? fitting[0] : undefined;
}

export function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

/** Notes the result of a function that is known to make objects of a class. */
export function noteProduct(result: unknown, kind: ObjectClass): void {
  const fits = kind.isFunction ? typeof result === "function" : isObject(result) && hasMethods(result, kind);
  if (!kind.prototype && fits) {
    products.set(result as object, kind);
  }
}

export function isInstance(value: unknown, kind: ObjectClass): boolean {
  if (!isObject(value) && typeof value !== "function") {
    return false;
  }
  if (kind.prototype) {
    return Object.prototype.isPrototypeOf.call(kind.prototype, value);
  }
  if (kind.isFunction) {
    return products.get(value) === kind;
  }
  return (kind.isInterface || (products.get(value) ?? kind) === kind) && hasMethods(value, kind);
}

function hasMethods(object: object, kind: ObjectClass): boolean {
  return (kind.methods ?? []).every((name) => typeof (object as Scope)[name] === "function");
}

/** Returns what an object inherits from, other than the prototype of all objects. */
export function prototypesOf(object: object): object[] {
  const chain: object[] = [];
  let prototype = Object.getPrototypeOf(object) as object | null;
  while (prototype && prototype !== Object.prototype) {
    chain.push(prototype);
    prototype = Object.getPrototypeOf(prototype) as object | null;
  }
  return chain;
}

/** Returns the class that a factory with a name such as makeCounter is named for. */
export function productName(factory: string): string | undefined {
  return /^(?:create|make|new)_?([A-Z].*|(?<=_).+)$/.exec(factory)?.[1];
}
