// Reads parameters and types from source, since a function no longer has them when it runs.
// It knows the common forms of TypeScript's and JSDoc's types, and takes the rest for "any".

import { Writable } from "node:stream";
import { ASYNC } from "./callbacks";
import { encode, OUTSIDE_REQUESTS } from "./encode";
import type { Scope } from "./objects";
import { ANY, NULL, type Param, type Type } from "./protocol";
import { makeAsyncIterator, makeIterator, makeReader, makeWebReader } from "./streams";
import { objectWith } from "./stubs";
import { beginsFunction, beginsParameters, expressionEnd, membersOf, skipAngles, typeEnd, type Member } from "./syntax";
import { Code, Cursor, isWord, unquote } from "./tokens";

/** What the names in a module stand for. */
export interface Names {
  values: Scope;
  /** Returns the type of a name such as A or a.B, unless it is built in. So many named types have led to it. */
  type(name: string, depth: number): Type | undefined;
}

const READER: Type = { kind: "string", name: "reader", make: makeReader };
const WRITER: Type = { kind: "writer" };
const ITERATOR: Type = { kind: "list", make: makeIterator };
const ASYNC_ITERATOR: Type = { kind: "list", make: makeAsyncIterator };

/** The built-in types. A name that is missing here is the type's own. */
const BUILT_IN = new Map<string, Type>([
  ["number", { kind: "float" }],
  ["bigint", { kind: "int" }],
  ["string", { kind: "string" }],
  ["boolean", { kind: "bool" }],
  ["Number", { kind: "float", name: "number" }],
  ["String", { kind: "string" }],
  ["Boolean", { kind: "bool" }],
  ["true", { kind: "enum", values: [["bool", "true"]] }],
  ["false", { kind: "enum", values: [["bool", "false"]] }],
  ["null", NULL],
  ["undefined", NULL],
  ["void", NULL],
  ["Date", { kind: "date", name: "instant" }],
  ["Uint8Array", { kind: "bytes" }],
  ["Buffer", { kind: "bytes" }],
  ["Function", { kind: "function" }],
  ["RegExp", { kind: "regex" }],
  ["URL", { kind: "url" }],
  ["Array", { kind: "list" }],
  ["ReadonlyArray", { kind: "list" }],
  ["ArrayLike", { kind: "list" }],
  ["Iterable", { kind: "list" }],
  ["Iterator", ITERATOR],
  ["IterableIterator", ITERATOR],
  ["Generator", ITERATOR],
  ["AsyncIterable", ASYNC_ITERATOR],
  ["AsyncIterator", ASYNC_ITERATOR],
  ["AsyncIterableIterator", ASYNC_ITERATOR],
  ["AsyncGenerator", ASYNC_ITERATOR],
  ["Set", { kind: "set" }],
  ["ReadonlySet", { kind: "set" }],
  ["Map", { kind: "map" }],
  ["ReadonlyMap", { kind: "map" }],
  ["Record", { kind: "map" }],
  ["Readable", READER],
  ["NodeJS.ReadableStream", READER],
  ["ReadableStream", { kind: "bytes", name: "reader", make: makeWebReader }],
  ["Writable", WRITER],
  ["NodeJS.WritableStream", WRITER],
  ["NodeJS.WriteStream", WRITER],
  ["WritableStream", { kind: "writer", make: (stream: Writable) => Writable.toWeb(stream) }],
]);

/** The generic types that have the fields of their argument. */
const WRAPPERS = ["Partial", "Readonly", "Required"];

const PARAMETER_MODIFIERS = ["public", "private", "protected", "readonly", "override"];

/** The lists of names that a Reader reads. */
type ListKind = "parameters" | "object pattern";

function evaluate(literal: string): unknown {
  return (0, eval)(`(${literal}\n)`); // an indirect eval does not see the driver's variables
}

/** Returns what a default says of its parameter. Only a literal or a name of the file's has a fixed value. */
export function describeDefault(expression: string, values: Scope): Partial<Param> {
  const code = new Code(expression);
  if (beginsFunction(code, 0)) {
    return { type: { kind: "function" } };
  }
  if (["(", "new", "=>"].some((text) => code.findAll(text).length > 0)) {
    return {};
  }
  try {
    const value = Object.hasOwn(values, expression) ? values[expression] : evaluate(expression);
    if (typeof value === "function") {
      return { type: { kind: "function" } };
    }
    return value === undefined || value === globalThis ? {} : { default: encode(value, OUTSIDE_REQUESTS) };
  } catch {
    return {}; // it names another parameter, for example
  }
}

/** Makes a parameter optional, with what its default says that its type does not. */
export function applyDefault(param: Param, found: Partial<Param>): void {
  param.optional = true;
  param.default = found.default;
  if (found.type && param.type.kind === "any") {
    param.type = found.type;
  }
}

export class Reader extends Cursor {
  /** The depth is the number of named types that have led here. */
  constructor(
    private readonly names: Names,
    code: Code,
    index = 0,
    private readonly depth = 0,
  ) {
    super(code, index);
  }

  private readerAt(index: number): Reader {
    return new Reader(this.names, this.code, index, this.depth);
  }

  /** Reads the parameters whose parenthesis is here, or the only one of an arrow function. */
  parameters(): Param[] {
    if (!this.take("(")) {
      return this.peek(1) === "=>" ? [{ name: this.peek(), type: ANY }] : [];
    }
    return this.list("parameters").filter((param) => param.name !== "this");
  }

  /** Reads the names in the pattern of an object whose brace is here. */
  pattern(): Param[] {
    return this.take("{") ? this.list("object pattern") : [];
  }

  /** Reads a list whose opening bracket has been passed, and its closing one. */
  private list(kind: ListKind): Param[] {
    const end = this.code.skip(this.index - 1);
    const params: Param[] = [];
    while (this.index < end - 1) {
      params.push(this.listItem(kind));
      while (this.index < end - 1 && !this.take(",")) {
        this.index = this.code.skip(this.index);
      }
    }
    this.index = end;
    return params;
  }

  private listItem(kind: ListKind): Param {
    while (this.take("@")) {
      this.index = typeEnd(this.code, this.index); // a decorator has the form of a type
    }
    while (isWord(this.peek(1)) && PARAMETER_MODIFIERS.includes(this.peek())) {
      this.next();
    }
    const param: Param = { name: "", type: ANY, variadic: this.take("...") };
    let pattern: Param[] | undefined;
    if (this.take("{")) {
      pattern = this.list("object pattern");
    } else if (this.peek() === "[") {
      this.index = this.code.skip(this.index);
    } else {
      param.name = unquote(this.next());
    }
    param.optional = this.take("?") || param.variadic;
    if (kind === "object pattern" && this.take(":")) {
      this.index = this.code.skip(this.index); // in a pattern, a colon gives another name and no type
    } else if (this.take(":")) {
      param.type = this.wholeType();
    } else if (param.variadic) {
      param.type = { kind: "list" };
    }
    if (this.take("=")) {
      const start = this.index;
      this.index = expressionEnd(this.code, start);
      applyDefault(param, describeDefault(this.code.slice(start, this.index), this.names.values));
    }
    if (pattern && !param.type.accepts) {
      param.type = destructuredType(pattern, param.type);
    }
    return param;
  }

  /** Reads one of TypeScript's types to its end. If only its beginning is understood, it is "any". */
  wholeType(): Type {
    const end = typeEnd(this.code, this.index);
    const type = this.type();
    const isUnderstood = this.index === end;
    this.index = end;
    return isUnderstood ? type : ANY;
  }

  /** Reads the type of a function's result. That of a promise is what it resolves to. */
  resultType(): { type: Type; isAsync: boolean } {
    if (this.peek(1) === "is") {
      this.index = typeEnd(this.code, this.index);
      return { type: { kind: "bool" }, isAsync: false };
    }
    const end = typeEnd(this.code, this.index);
    // JSDoc writes Promise.<string>, or just Promise.
    const angle = this.index + (this.peek(1) === "." ? 2 : 1);
    if (!["Promise", "PromiseLike"].includes(this.peek()) || skipAngles(this.code, angle) !== end) {
      return { type: this.wholeType(), isAsync: false };
    }
    const type = angle === end ? ANY : this.readerAt(angle + 1).wholeType();
    this.index = end;
    return { type, isAsync: true };
  }

  /** Reads the type that begins here. */
  type(): Type {
    this.take("|");
    const parts = [this.intersection()];
    while (this.take("|")) {
      parts.push(this.intersection());
    }
    return unionOf(parts);
  }

  private intersection(): Type {
    const parts = [this.arrayType()];
    while (this.take("&")) {
      parts.push(this.arrayType());
    }
    const records = parts.length > 1 ? parts.map(recordOf) : [];
    if (records.length > 0 && records.every((part) => part.kind === "object" && !part.accepts)) {
      return objectWith(records.flatMap((part) => part.fields ?? []));
    }
    return parts[0] ?? ANY; // the rest is mostly a brand
  }

  /** Reads a type with any number of [] after it. */
  private arrayType(): Type {
    this.take("readonly");
    let type = this.primaryType();
    while (this.peek() === "[" && this.peek(1) === "]") {
      this.index += 2;
      type = { kind: "list", items: [type] };
    }
    return type;
  }

  /** Reads types with commas between them, and the end after them. */
  private types(end: string): Type[] {
    const items: Type[] = [];
    do {
      if (this.peek(1) === ":") {
        this.index += 2; // the label of an item of a tuple
      }
      if (this.peek() !== end) {
        items.push(this.wholeType());
      }
    } while (this.take(","));
    this.take(end);
    return items;
  }

  private primaryType(): Type {
    this.index = skipAngles(this.code, this.index);
    if (this.peek() === "{") {
      return this.objectType();
    }
    if (this.take("[")) {
      return { kind: "tuple", items: this.types("]") };
    }
    if (this.peek() === "(") {
      return this.parenthesizedType();
    }
    if (this.take("function")) {
      return this.documentedFunctionType();
    }
    const first = this.take("-") ? "-" + this.next() : this.next();
    if (/^(["']|-?\d)/.test(first)) {
      return literalType(first);
    }
    return this.namedType(first);
  }

  private namedType(first: string): Type {
    let name = first;
    // JSDoc writes Array.<string>.
    while (this.take(".") && this.peek() !== "<") {
      name += "." + this.next();
    }
    const items = this.take("<") ? this.types(">") : [];
    if (WRAPPERS.includes(name)) {
      return name === "Partial" ? partialType(recordOf(items[0] ?? ANY)) : (items[0] ?? ANY);
    }
    const declared = this.names.type(name, this.depth);
    const builtIn = BUILT_IN.get(name) ?? BUILT_IN.get(name.replace(/^stream\./i, ""));
    if (declared || !builtIn) {
      return declared ?? ANY;
    }
    const parts = builtIn.kind === "list" ? items.slice(0, 1) : items;
    return { name: name.replace("Readonly", ""), items: parts, ...builtIn };
  }

  /** Reads the type in braces that begins here. */
  objectType(): Type {
    const members = membersOf(this.code, this.index, "declaration");
    this.index = this.code.skip(this.index);
    const [first] = members;
    if (first && this.code.at(first.at) === "[" && first.name === "") {
      return { kind: "map", items: [{ kind: "string" }, this.memberType(first)] };
    }
    if (first?.name === "" && members.length === 1) {
      return this.memberType(first); // it can only be called
    }
    const fields = members.filter((member) => member.name !== "").map((member) => this.field(member));
    return objectWith(fields);
  }

  field(member: Member): Param {
    return { name: member.name, type: this.memberType(member), optional: member.optional };
  }

  private memberType({ signature, type }: Member): Type {
    if (signature !== undefined) {
      return this.readerAt(skipAngles(this.code, signature)).functionType();
    }
    return type === undefined ? ANY : this.readerAt(type).wholeType();
  }

  /** Reads the type of a function, or another type in parentheses. */
  private parenthesizedType(): Type {
    const end = this.code.skip(this.index);
    if (this.code.at(end) === "=>" && beginsParameters(this.code, this.index)) {
      return this.functionType();
    }
    const type = this.readerAt(this.index + 1).type();
    this.index = end;
    return type;
  }

  private functionType(): Type {
    const params = this.parameters();
    const { type: returns, isAsync } = this.take("=>", ":") ? this.resultType() : { type: ANY, isAsync: false };
    const name = isAsync ? ASYNC : undefined;
    const parameters = (): Param[] => params;
    if (params.some((param) => param.variadic)) {
      return { kind: "function", name, parameters };
    }
    return { kind: "function", name, items: params.map((param) => param.type), returns, parameters };
  }

  /** Reads what follows the first word of JSDoc's "function(A, B): C". */
  private documentedFunctionType(): Type {
    if (!this.take("(")) {
      return { kind: "function" };
    }
    const items = this.types(")");
    const parameters = (): Param[] => items.map((type, i) => ({ name: `arg${i + 1}`, type }));
    const { type: returns, isAsync } = this.take(":") ? this.resultType() : { type: ANY, isAsync: false };
    return { kind: "function", name: isAsync ? ASYNC : undefined, items, returns, parameters };
  }
}

function literalType(literal: string): Type {
  try {
    return { kind: "enum", values: [encode(evaluate(literal), OUTSIDE_REQUESTS)] };
  } catch {
    return ANY; // a comment can hold anything
  }
}

/** Returns an interface as a record of its members, and any other type as it is. */
export function recordOf(type: Type): Type {
  return type.asRecord?.() ?? type;
}

function partialType(type: Type): Type {
  const fields = type.fields?.map((field) => ({ ...field, optional: true }));
  return type.kind === "object" ? { kind: "object", fields } : type;
}

/** Returns the union of types. Literals are merged into one enum, and null comes last. */
function unionOf(nested: Type[]): Type {
  const parts = nested.flatMap((part) => (part.kind === "union" ? (part.items ?? []) : [part]));
  let items = parts.filter((part) => part.kind !== "null");
  const allowsNull = items.length < parts.length;
  if (items.length > 0 && items.every((item) => item.kind === "any")) {
    items = [ANY];
  }
  if (items.length > 1 && items.every((item) => item.kind === "enum")) {
    items = [{ kind: "enum", values: items.flatMap((item) => item.values ?? []) }];
  }
  if (allowsNull) {
    items.push(NULL);
  }
  return items.length === 1 && items[0] ? items[0] : { kind: "union", items };
}

/** Returns the type of a parameter such as { a, b = 1 }: the fields of the pattern, with their declared types. */
function destructuredType(pattern: Param[], declared: Type): Type {
  const named = pattern.filter((field) => !field.variadic);
  const fields = named.map((field) => {
    const typed = declared.fields?.find((other) => other.name === field.name);
    return { ...field, type: typed?.type ?? field.type, optional: field.optional || typed?.optional };
  });
  const rest = declared.fields?.filter((other) => !named.some((field) => field.name === other.name)) ?? [];
  return { kind: "object", fields: named.length < pattern.length ? [...fields, ...rest] : fields };
}
