// Turns JavaScript values into the drivers' form, and back.

export type Wire = [string, ...(string | Wire)[]];

export interface Type {
  kind: string;
  name?: string;
  items?: Type[];
  fields?: Param[];
  values?: Wire[];
}

export interface Param {
  name: string;
  type: Type;
  optional?: boolean;
  variadic?: boolean;
  unused?: boolean;
  default?: Wire;
}

/** Items taken from an iterator. */
export const DRAIN = 200;
const MAX_DEPTH = 40;

/** A value that a parameter cannot hold. */
export class Unfit extends Error {}

export const fold = (name: string): string => name.replace(/[_\-$#]/g, "").toLowerCase();

// Tags, unlike instanceof, also know the values of a test runner's own context.
const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

/** Iterators are used up only if drain is set. */
export function encode(value: unknown, drain = false, path: unknown[] = []): Wire {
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
      return value === null ? ["null"] : encodeObject(value, drain, path);
    default:
      return ["opaque", typeof value];
  }
}

function encodeObject(value: object, drain: boolean, path: unknown[]): Wire {
  const each = (items: Iterable<unknown>): Wire[] => Array.from(items, (item) => encode(item, drain, [...path, value]));
  const tag = tagOf(value);
  if (path.includes(value) || path.length > MAX_DEPTH) return ["opaque", tag];
  if (tag === "Uint8Array") return ["bytes", Buffer.from(value as Uint8Array).toString("hex")];
  if (tag === "Date") return Number.isNaN(Number(value)) ? ["null"] : ["date", (value as Date).toISOString()];
  if (tag === "Set") return ["set", ...each(value as Set<unknown>)];
  if (tag === "Map") return ["map", ...each([...(value as Map<unknown, unknown>)].flat())];
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return ["list", ...each(value as unknown[])];
  if (drain && "next" in value && Symbol.iterator in value) {
    const items: unknown[] = [];
    for (const item of value as Iterable<unknown>) {
      if (items.push(item) === DRAIN) break;
    }
    return ["list", ...each(items)];
  }
  if (tag !== "Object") return ["opaque", tag];
  const fields = each(Object.entries(value).filter(([, item]) => item !== undefined).flat());
  const prototype = Object.getPrototypeOf(value) as { constructor: { name: string }; toString(): string } | null;
  if (prototype === null || Object.getPrototypeOf(prototype) === null) return ["map", "untyped", ...fields];
  return ["object", prototype.constructor.name, Object.hasOwn(prototype, "toString") ? prototype.toString.call(value) : "", ...fields];
}

/** The type chooses among the things that a value could stand for, and scope holds the classes and enums. */
export function decode(wire: Wire, declared: Type | undefined, scope: Record<string, unknown>): unknown {
  const type = declared?.kind === "union" && declared.items?.length === 2 ? declared.items[0] : declared;
  const [kind, text] = wire as [string, string];
  const parts = wire.filter((part) => typeof part !== "string");
  if (type?.kind === "enum" && (kind === "enum" || kind === "string")) {
    const name = fold(kind === "enum" ? (wire[2] as string) : text);
    const member = type.values?.find((v) => v[0] === "enum" && [name, name.replace(fold(text), "")].includes(fold(v[2] as string)));
    if (member) return decode(member[3] as Wire, undefined, scope);
  }
  switch (kind) {
    case "absent":
      return undefined;
    case "null":
      return null;
    case "bool":
      return text === "true";
    case "char":
      return type?.kind === "string" ? String.fromCodePoint(Number(text)) : Number(text);
    case "int":
      if (type?.name === "bigint") return BigInt(text);
      if (!Number.isSafeInteger(Number(text))) throw new Unfit(`${text} is out of range for a number`);
      return Number(text);
    case "float":
      return Number(text);
    case "string":
      return type?.kind === "date" ? new Date(text) : text;
    case "bytes":
      return Buffer.from(text, "hex");
    case "date":
      return new Date(/T[\d:.]+$/.test(text) ? text + "Z" : text);
    case "enum":
      return type?.kind === "string" && parts[0]?.[0] !== "string" ? (wire[2] as string).toLowerCase() : decode(wire[3] as Wire, undefined, scope);
    case "list":
    case "tuple":
    case "set": {
      const items = parts.map((item, i) => decode(item, type?.items?.[type.kind === "tuple" ? i : 0], scope));
      return (type?.kind === "list" || type?.kind === "set" ? type.kind : kind) === "set" ? new Set(items) : items;
    }
    case "map":
    case "object":
      return decodeEntries(parts, type, scope, scope[type?.name ?? (kind === "object" ? text : "")]);
    default:
      throw new Unfit(`a ${text} cannot be made`);
  }
}

function decodeEntries(parts: Wire[], type: Type | undefined, scope: Record<string, unknown>, owner: unknown): unknown {
  const entries: [unknown, unknown][] = [];
  for (let i = 0; i < parts.length; i += 2) {
    const key = decode(parts[i] as Wire, type?.kind === "map" ? type.items?.[0] : undefined, scope);
    const field = type?.fields?.find((f) => fold(f.name) === fold(String(key)));
    entries.push([field?.name ?? key, decode(parts[i + 1] as Wire, field?.type ?? type?.items?.[1], scope)]);
  }
  if (type?.name === "Map") return new Map(entries);
  const object = Object.fromEntries(entries) as object;
  return typeof owner === "function" ? Object.setPrototypeOf(object, owner.prototype as object) : object;
}
