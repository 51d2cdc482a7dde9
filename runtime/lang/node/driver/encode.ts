// Turns JavaScript values into the protocol's form.

import type { Wire } from "./protocol";

/** How many items are taken from an iterator, which may have no end. */
export const MAX_ITERATED = 200;

export interface EncodeOptions {
  /** The most levels to describe. What lies deeper is opaque. */
  depth: number;
  /** Whether iterators are used up to see their items. That is harmless only for a result. */
  iterate?: boolean;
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
  if (within.includes(value) || within.length > options.depth) {
    return ["opaque", tag];
  }
  const path = [...within, value];
  const each = (items: Iterable<unknown>): Wire[] => Array.from(items, (item) => encode(item, options, path));
  switch (tag) {
    case "Uint8Array":
      return ["bytes", Buffer.from(value as Uint8Array).toString("hex")];
    case "Date":
      return Number.isNaN(Number(value)) ? ["null"] : ["date", (value as Date).toISOString()];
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
  if (tag !== "Object") {
    return ["opaque", tag];
  }
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return withFields(value, each(entries.flat()));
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

/** A plain object is a map whose keys can only be strings. One of a class has that name, and perhaps a text. */
function withFields(value: object, fields: Wire[]): Wire {
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (prototype === null || Object.getPrototypeOf(prototype) === null) {
    return ["map", "untyped", ...fields];
  }
  const text = Object.hasOwn(prototype, "toString") ? prototype.toString.call(value) : "";
  return ["object", prototype.constructor.name, text, ...fields];
}
