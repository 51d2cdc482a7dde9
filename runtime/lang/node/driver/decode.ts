// Turns values in the protocol's form into JavaScript's.

import { ask, type Type, type Wire } from "./protocol";

/** The values at the top of a module, by name. Its classes and enums are among them. */
export type Scope = Record<string, unknown>;

/** An argument that its parameter cannot hold. */
export class ArgumentError extends Error {
  constructor(
    readonly kind: "mismatch" | "range",
    message: string,
  ) {
    super(message);
  }
}

/** The declared type chooses among the things that a value could stand for. */
export function decode(wire: Wire, declared: Type | undefined, scope: Scope): unknown {
  // A union of two is mostly a type or null.
  const type = declared?.kind === "union" && declared.items?.length === 2 ? declared.items[0] : declared;
  const member = type?.kind === "enum" ? findMember(wire, type) : undefined;
  if (member) {
    return decode(member[3] as Wire, undefined, scope);
  }
  const [kind, text] = wire as [string, string];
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
      return type?.name === "bigint" ? BigInt(text) : decodeInteger(text);
    case "float":
      return Number(text);
    case "string":
      return type?.kind === "date" ? new Date(text) : text;
    case "bytes":
      return Buffer.from(text, "hex");
    case "date":
      return decodeDate(text);
    case "enum":
      return decodeForeignMember(wire, type, scope);
    case "list":
    case "tuple":
    case "set":
      return decodeSequence(wire, type, scope);
    case "map":
    case "object":
      return decodeEntries(wire, type, scope);
    default:
      throw new ArgumentError("mismatch", `a ${text ?? kind} cannot be made`);
  }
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
function decodeForeignMember(wire: Wire, type: Type | undefined, scope: Scope): unknown {
  const [, , name, value] = wire as [string, string, string, Wire];
  if (type?.kind === "string" && value[0] !== "string") {
    return name.toLowerCase();
  }
  return decode(value, undefined, scope);
}

function decodeInteger(text: string): number {
  const value = Number(text);
  if (!Number.isSafeInteger(value)) {
    throw new ArgumentError("range", `${text} is out of range for a number`);
  }
  return value;
}

function decodeDate(text: string): Date {
  const lacksZone = /T[\d:.]+$/.test(text);
  return new Date(lacksZone ? text + "Z" : text);
}

function decodeSequence(wire: Wire, type: Type | undefined, scope: Scope): unknown {
  const items = itemsOf(wire).map((item, i) => decode(item, type?.items?.[type.kind === "tuple" ? i : 0], scope));
  const kind = type?.kind === "list" || type?.kind === "set" ? type.kind : wire[0];
  return kind === "set" ? new Set(items) : items;
}

function decodeEntries(wire: Wire, type: Type | undefined, scope: Scope): unknown {
  const parts = itemsOf(wire);
  const keyType = type?.kind === "map" ? type.items?.[0] : undefined;
  const fields = type?.fields ?? [];
  const among = fields.map((field) => field.name);
  const entries: [unknown, unknown][] = [];
  for (let i = 0; i < parts.length; i += 2) {
    const key = decode(parts[i] as Wire, keyType, scope);
    const field = fields[ask({ kind: "field", name: String(key), type: "", owner: type?.name ?? "", among })];
    const value = decode(parts[i + 1] as Wire, field?.type ?? type?.items?.[1], scope);
    entries.push([field?.name ?? key, value]);
  }
  if (type?.name === "Map") {
    return new Map(entries);
  }
  const object = Object.fromEntries(entries) as object;
  const className = type?.name ?? (wire[0] === "object" ? (wire[1] as string) : "");
  const owner = scope[className];
  return typeof owner === "function" ? Object.setPrototypeOf(object, owner.prototype as object) : object;
}
