// Turns JavaScript values into the protocol's form.

import { Stream } from "node:stream";
import { encodeExact } from "./exact";
import { classOf, isStub, prototypesOf, type ObjectClass, type Scope } from "./objects";
import type { Wire } from "./protocol";

/** How many items are taken from an iterator, which may have no end. */
export const MAX_ITERATED = 200;

export interface EncodeOptions {
  /** The most levels to describe. What lies deeper is opaque. */
  depth: number;
  /** Whether iterators are used up to see their items. That is harmless only for a result. */
  iterate?: boolean;
  /** Returns further fields for an object, by key. */
  getters?: (object: object) => Map<string, Wire>;
  /** Returns what stands for an object, if it is not to be described. */
  identify?: (object: object) => Wire | undefined;
}

/** The options for values that no request is about: the defaults of parameters, and recorded arguments. */
export const OUTSIDE_REQUESTS: EncodeOptions = { depth: 40 };

/** Encodes an argument, for which undefined means that it was left out. */
export function encodeArgument(value: unknown, options: EncodeOptions): Wire {
  return value === undefined ? ["absent"] : encode(value, options);
}

/** Encodes a value that lies within the given objects. */
export function encode(value: unknown, options: EncodeOptions, within: object[] = []): Wire {
  switch (typeof value) {
    case "undefined":
      return ["null"];
    case "boolean":
      return ["bool", String(value)];
    case "bigint":
      return ["int", String(value)];
    case "number":
      return [Number.isSafeInteger(value) ? "int" : "float", String(value)];
    case "string":
      return ["string", value];
    case "object":
      return value === null ? ["null"] : encodeObject(value, options, within);
    default:
      return ["opaque", typeof value];
  }
}

/** Returns a word such as "Date". Unlike instanceof, it also knows the values of a test runner's own context. */
function tagOf(value: object): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -"]".length);
}

function encodeObject(value: object, options: EncodeOptions, within: object[]): Wire {
  const tag = tagOf(value);
  if (within.includes(value) || within.length > options.depth || isStub(value)) {
    return ["opaque", tag];
  }
  const owner = classOf(value);
  const known = options.identify?.(value) ?? (owner ? undefined : encodeExact(value, tag));
  if (known) {
    return known;
  }
  const path = [...within, value];
  const each = (items: Iterable<unknown>): Wire[] => Array.from(items, (item) => encode(item, options, path));
  switch (tag) {
    case "Uint8Array":
      return ["bytes", Buffer.from(value as Uint8Array).toString("hex")];
    case "Set":
      return ["set", ...each(value as Set<unknown>)];
    case "Map":
      return ["map", ...each([...(value as Map<unknown, unknown>)].flat())];
  }
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    return ["list", ...each(value as unknown[])];
  }
  if (options.iterate && "next" in value && Symbol.iterator in value) {
    return ["list", ...each(firstItems(value as Iterable<unknown>))];
  }
  const isStream = Symbol.asyncIterator in value || value instanceof Stream;
  if (owner ? value instanceof Error : tag !== "Object" || isStream) {
    return ["opaque", tag];
  }
  if (!owner && isPlain(value)) {
    // Its keys can only be strings.
    return ["map", "untyped", ...each(definedEntries(value).flat())];
  }
  const fields = new Map(fieldsOf(value, owner).map(([key, item]) => [key, encode(item, options, path)]));
  const text = textOf(value);
  options.getters?.(value).forEach((item, key) => fields.set(key, item));
  const parts = [...fields].flatMap(([key, item]): Wire[] => [["string", key], item]);
  return ["object", owner?.name ?? value.constructor?.name ?? "", text, ...parts];
}

function firstItems(iterator: Iterable<unknown>): unknown[] {
  const items: unknown[] = [];
  for (const item of iterator) {
    items.push(item);
    if (items.length === MAX_ITERATED) {
      break;
    }
  }
  return items;
}

function isPlain(value: object): boolean {
  const prototype = Object.getPrototypeOf(value) as object | null;
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

function definedEntries(value: object): [string, unknown][] {
  return Object.entries(value).filter(([, item]) => item !== undefined);
}

/** Returns the data of an object of a class. The key of a private field begins with an underscore. */
function fieldsOf(value: object, owner: ObjectClass | undefined): [string, unknown][] {
  const fields: [string, unknown][] = [];
  for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(value))) {
    const item: unknown = descriptor.value;
    if (descriptor.enumerable && item !== undefined && typeof item !== "function") {
      const key = owner?.hidden.has(name) && !name.startsWith("_") ? "_" + name : name;
      fields.push([owner?.exposed.get(name) ?? key, item]);
    }
  }
  for (const [name, getter] of owner?.exposed ?? []) {
    // Only its getter can read a field of this kind.
    const item = name.startsWith("#") ? (value as Scope)[getter] : undefined;
    if (item !== undefined) {
      fields.push([getter, item]);
    }
  }
  return fields;
}

/** Returns the text that an object's class gives it, or "". */
function textOf(value: object): string {
  if (![value, ...prototypesOf(value)].some((holder) => Object.hasOwn(holder, "toString"))) {
    return "";
  }
  try {
    return String(value.toString());
  } catch {
    return ""; // that is no failure of the call that has returned the object
  }
}
