// Describes and makes stubs: objects that stand in for a collaborator, and whose methods the host answers.

import { noteStub, type Scope } from "./objects";
import { ask, type Param, type Type, type Wire } from "./protocol";

/** What a stub needs of its input. */
export interface StubContext {
  callback(id: string, type: Type | undefined): unknown;
  /** Ends the running call with a mismatch, even if the code catches that. */
  refuse(message: string): never;
}

/** The properties that the language and its libraries look for on any object. */
const PROBED = ["then", "toJSON", "inspect"];

/** A field that holds an interface with one method is a collaborator, and no method. */
function isMethod({ name, type }: Param): boolean {
  return type.kind === "function" && type.method === undefined && !name.startsWith("[");
}

/** Returns the type of objects with some members. Functions that are all optional are a record of options. */
export function objectWith(members: Param[]): Type {
  if (!members.every(isMethod) || members.every((member) => member.optional)) {
    return { kind: "object", fields: members };
  }
  const fields = members.map((member) => ({ ...member, type: { ...member.type, canFail: true } }));
  const [only, another] = fields;
  const asCallback = (): Type | undefined => (only && !another ? methodAsCallback(only) : undefined);
  return { kind: "object", stub: true, fields, asCallback };
}

/** Returns the type of a callback that is passed as an object's only method. */
export function methodAsCallback({ name, type }: Param): Type {
  return { ...type, method: name, canFail: true, make: (callback: unknown) => noteStub({ [name]: callback }) };
}

/** Returns the keys and callback IDs of a map or an object, if it holds nothing but callbacks. */
function methodsOf(wire: Wire): Map<string, string> | undefined {
  const parts = wire.filter((part) => typeof part !== "string");
  const methods = new Map<string, string>();
  for (let i = 0; i < parts.length; i += 2) {
    if (parts[i + 1]?.[0] !== "callback") {
      return undefined;
    }
    methods.set(String(parts[i]?.[1]), String(parts[i + 1]?.[1]));
  }
  return methods;
}

/** Returns the stub that a type is, or has among its alternatives. */
function stubType(type: Type): Type | undefined {
  if (type.kind === "union") {
    return type.items?.map(stubType).find((item) => item !== undefined);
  }
  const record = type.asRecord?.() ?? type;
  return record.stub ? record : undefined;
}

/** Makes a stub of a map or an object, if the value and the declared type call for one. */
export function decodeStub(wire: Wire, declared: Type | undefined, context: StubContext): object | undefined {
  const type = declared && stubType(declared);
  const isUndeclared = (declared?.kind ?? "any") === "any" && wire[0] === "object" && wire[1] === "";
  const methods = type || isUndeclared ? methodsOf(wire) : undefined;
  if (!methods || (methods.size === 0 && !declared?.stub)) {
    return undefined;
  }
  const stub: Scope = {};
  const fields = type?.fields ?? [];
  const among = fields.map((field) => field.name);
  for (const [key, id] of methods) {
    const field = fields[ask({ kind: "field", name: key, type: "", owner: type?.name ?? "", among })];
    stub[field?.name ?? key] = context.callback(id, field?.type);
  }
  const get = (_: Scope, name: string | symbol): unknown => {
    if (typeof name === "symbol" || name in stub || PROBED.includes(name)) {
      return Reflect.get(stub, name);
    }
    if (fields.some((field) => field.name === name && field.optional)) {
      return undefined;
    }
    // Without a type, the code's spelling of a method is not known until the code uses it.
    const keys = type ? [] : [...methods.keys()];
    const key = keys[ask({ kind: "field", name, type: "", owner: "", among: keys })];
    return key === undefined ? lacking(name, context) : stub[key];
  };
  return noteStub(new Proxy(stub, { get }));
}

/** Returns a member that can be neither called nor used as a number or a text. */
function lacking(name: string, context: StubContext): unknown {
  const refuse = (): never => context.refuse(`the stub has no method ${name}`);
  return Object.assign(refuse, { [Symbol.toPrimitive]: refuse });
}
