// Turns values in the protocol's form into JavaScript's.

import { checkNumeral, decimalToBigInt, decimalToNumber, decodeDate, decodeRegex, decodeURL } from "./exact";
import { classNamed } from "./objects";
import { ArgumentError, ask, mismatch, type Type, type Wire } from "./protocol";
import { decodeStub, type StubContext } from "./stubs";

/** Supplies the values that belong to one input. */
export interface Context extends StubContext {
  result(index: number): unknown;
  writer(): unknown;
}

/** For each kind of value, the kinds of type that it is best given to, in order. Its own comes before them. */
const AFFINITIES: Record<string, string[]> = {
  int: ["float", "decimal", "enum"],
  float: ["decimal", "enum"],
  decimal: ["string", "float", "int"],
  char: ["string", "float"],
  string: ["enum", "date", "url", "regex", "decimal", "bytes"],
  enum: ["string", "float"],
  list: ["tuple", "set"],
  tuple: ["list", "object"],
  set: ["list"],
  map: ["object", "list"],
  object: ["map"],
  callback: ["function"],
};

/** The kinds of type that take nothing but what stands for one of their values, or null. */
const STRICT_KINDS = ["function", "writer", "decimal", "url", "regex"];

const NANOSECONDS_PER_MILLISECOND = 1e6;

/** The declared type chooses among the things that a value could stand for. */
export function decode(wire: Wire, declared: Type | undefined, context: Context): unknown {
  const [kind, text] = wire as [string, string];
  if (kind === "absent" || kind === "null") {
    return kind === "null" ? null : undefined;
  }
  if (kind === "result") {
    const result = context.result(Number(text));
    return accepts(declared, result) ? result : mismatch("the object is of another class");
  }
  if (kind === "writer" && declared && onlyWrites(declared)) {
    return context.writer();
  }
  const stub = kind === "object" || kind === "map" ? decodeStub(wire, declared, context) : undefined;
  if (stub) {
    return stub;
  }
  const wanted = kind === "callback" && declared ? forCallback(declared) : declared;
  const type = wanted?.kind === "union" ? choose(wire, wanted.items ?? []) : wanted;
  const member = type?.kind === "enum" ? findMember(wire, type) : undefined;
  if (member) {
    return decode(member[3] as Wire, undefined, context);
  }
  if (type && !canTake(type, kind)) {
    mismatch(`a ${kind} is no ${type.name ?? type.kind}`);
  }
  switch (kind) {
    case "bool":
      return text === "true";
    case "char":
      return type?.kind === "string" ? String.fromCodePoint(Number(text)) : Number(text);
    case "int":
    case "float":
    case "decimal":
      return decodeNumber(kind, text, type);
    case "duration":
      return isOpen(type) ? Number(text) / NANOSECONDS_PER_MILLISECOND : mismatch("no duration is taken");
    case "string":
    case "date":
    case "uuid":
    case "path":
    case "url":
    case "regex":
      return decodeText(kind, text, type);
    case "bytes":
      return make(type, Buffer.from(text, "hex"));
    case "enum":
      return decodeForeignMember(wire, type, context);
    case "list":
    case "tuple":
    case "set":
      return decodeSequence(wire, type, context);
    case "map":
    case "object":
      return decodeEntries(wire, type, context);
    case "callback":
      return make(type, context.callback(text, type));
    case "writer":
      return make(type, context.writer());
    default:
      return mismatch(`a ${text ?? kind} cannot be made`);
  }
}

/** Returns a type in which each interface with one method is the callback that can stand in for it. */
function forCallback(type: Type): Type {
  return type.kind === "union" ? { ...type, items: type.items?.map(forCallback) } : (type.asCallback?.() ?? type);
}

/** Reports whether a type is an object or an interface whose one member is `write`. */
function onlyWrites(type: Type): boolean {
  const [field, another] = (type.asRecord?.() ?? type).fields ?? [];
  return field?.name === "write" && !another;
}

function isOpen(type: Type | undefined): boolean {
  return type === undefined || type.kind === "any";
}

function make(type: Type | undefined, data: unknown): unknown {
  return type?.make ? type.make(data as never) : data;
}

/** Rules out what cannot stand for a value of a type. Plain data is not checked, as JavaScript does not check it. */
function canTake(type: Type, kind: string): boolean {
  if (isOpen(type) || (type.kind === kind && !type.sealed)) {
    return true;
  }
  if (type.name === "reader") {
    return kind === "string" || kind === "bytes";
  }
  const isStrict = STRICT_KINDS.includes(type.kind) || type.make || kind === "callback" || kind === "writer";
  return !type.sealed && (!isStrict || (AFFINITIES[kind]?.includes(type.kind) ?? false) || isRecordTuple(type, kind));
}

function isRecordTuple(type: Type | undefined, kind: string): boolean {
  return type?.kind === "object" && kind === "tuple";
}

/** Reports whether an earlier call's result may be given for a type. */
function accepts(type: Type | undefined, result: unknown): boolean {
  if (type?.kind === "union") {
    return (type.items ?? []).some((item) => item.kind !== "null" && accepts(item, result));
  }
  if (["float", "int", "string", "bool"].includes(type?.kind ?? "")) {
    return typeof result !== "object" && typeof result !== "function";
  }
  return type?.accepts?.(result) ?? (type?.kind !== "function" || typeof result === "function");
}

/** Returns the part of a union that a value belongs to. */
function choose(wire: Wire, parts: Type[]): Type | undefined {
  const [kind, name] = wire;
  const candidates = parts.filter((part) => part.kind !== "null");
  if (candidates.length === 1) {
    return candidates[0];
  }
  // A number is no bigint where it can be a number.
  const kinds = [kind === "int" ? "float" : kind, kind, "any", ...(AFFINITIES[kind] ?? [])];
  for (const wanted of kinds) {
    const fitting = candidates.filter((part) => part.kind === wanted);
    if (wanted === "object" && fitting.length > 1) {
      return fitting.find((part) => part.name === name) ?? chooseRecord(wire, fitting);
    }
    if (fitting.length > 0) {
      return fitting[0];
    }
  }
  return undefined;
}

/** Returns the first of some records that has a field for each key of a value. */
function chooseRecord(wire: Wire, records: Type[]): Type | undefined {
  const keys = itemsOf(wire).filter((_, i) => i % 2 === 0);
  const hasFields = (type: Type): boolean => keys.every((key) => findField(String(key[1]), type) >= 0);
  return records.find((type) => !type.sealed && hasFields(type)) ?? records.find((type) => type.accepts);
}

/** Returns the values within a collection, without its marks and names. */
function itemsOf(wire: Wire): Wire[] {
  return wire.filter((part) => typeof part !== "string");
}

/** Returns the member of one of the module's enums that a string, or a member of another enum, stands for. */
function findMember(wire: Wire, type: Type): Wire | undefined {
  const [kind, text, memberName] = wire as [string, string, string];
  if (kind !== "enum" && kind !== "string") {
    return undefined;
  }
  const members = type.values?.filter((value) => value[0] === "enum") ?? [];
  const index = ask({
    kind: "member",
    name: kind === "enum" ? memberName : text,
    type: kind === "enum" ? text : "",
    owner: String(members[0]?.[1]),
    among: members.map((member) => member[2] as string),
  });
  return members[index];
}

/** A member of an enum that the module lacks is its value, or its name where a string is wanted. */
function decodeForeignMember(wire: Wire, type: Type | undefined, context: Context): unknown {
  const [, , name, value] = wire as [string, string, string, Wire];
  if (type?.kind === "string" && value[0] !== "string") {
    return name.toLowerCase();
  }
  return decode(value, undefined, context);
}

function decodeNumber(kind: string, text: string, type: Type | undefined): unknown {
  if (type?.kind === "decimal") {
    return make(type, checkNumeral(text));
  }
  if (kind === "float") {
    return Number(text);
  }
  if (type?.name === "bigint") {
    return decimalToBigInt(text);
  }
  if (kind === "decimal") {
    return type?.kind === "string" ? checkNumeral(text) : decimalToNumber(text);
  }
  const value = Number(text);
  if (!Number.isSafeInteger(value)) {
    throw new ArgumentError("range", `${text} is out of range for a number`);
  }
  return value;
}

/** Decodes a value that is wholly given by its text. */
function decodeText(kind: string, text: string, type: Type | undefined): unknown {
  const wanted = type === undefined || type.kind === "any" ? kind : type.kind;
  if (kind !== "string" && wanted !== kind && wanted !== "string") {
    mismatch(`a ${kind} is no ${wanted}`);
  }
  switch (wanted) {
    case "date":
      return decodeDate(text);
    case "url":
      return decodeURL(text);
    case "regex":
      return decodeRegex(text);
    case "decimal":
      return make(type, checkNumeral(text));
    default:
      return type?.make ? make(type, Buffer.from(text)) : text;
  }
}

function decodeSequence(wire: Wire, type: Type | undefined, context: Context): unknown {
  const parts = itemsOf(wire);
  if (type && isRecordTuple(type, wire[0])) {
    const keyOf = (i: number): string => type.fields?.[i]?.name ?? mismatch("the tuple has too many items");
    return decodeEntries(["map", ...parts.flatMap((part, i): Wire[] => [["string", keyOf(i)], part])], type, context);
  }
  const items = parts.map((item, i) => decode(item, type?.items?.[type.kind === "tuple" ? i : 0], context));
  if (type?.make) {
    return make(type, items);
  }
  const kind = type?.kind === "list" || type?.kind === "set" ? type.kind : wire[0];
  return kind === "set" ? new Set(items) : items;
}

function findField(name: string, type: Type | undefined): number {
  const among = type?.fields?.map((field) => field.name) ?? [];
  return ask({ kind: "field", name, type: "", owner: type?.name ?? "", among });
}

function decodeEntries(wire: Wire, declared: Type | undefined, context: Context): unknown {
  const named = wire[0] === "object" && isOpen(declared) ? classNamed(wire[1] as string) : undefined;
  const type = named?.type() ?? declared;
  if (type?.sealed) {
    mismatch(`a ${type.name} is made only by the code's own functions`);
  }
  const parts = itemsOf(wire);
  const keys = parts.filter((_, i) => i % 2 === 0);
  if (type?.kind === "list") {
    const pairs = keys.map((key, i): Wire => ["tuple", key, parts[2 * i + 1] as Wire]);
    return decodeSequence(["list", ...pairs], type, context);
  }
  const entries = keys.map((wireKey, i): [unknown, unknown] => {
    const key = decode(wireKey, type?.kind === "map" ? type.items?.[0] : undefined, context);
    const field = type?.fields?.[findField(String(key), type)];
    if (!field && type?.make) {
      mismatch(`a ${type.name} has no field ${String(key)}`);
    }
    return [field?.name ?? key, decode(parts[2 * i + 1] as Wire, field?.type ?? type?.items?.[1], context)];
  });
  return type?.kind === "map" && type.name === "Map" ? new Map(entries) : make(type, Object.fromEntries(entries));
}
