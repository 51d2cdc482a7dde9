// Reads parameters and types from source, since a function no longer has them when it runs.
// It knows the common forms of TypeScript's types, and takes the rest for "any".

import type { Scope } from "./decode";
import { encode, OUTSIDE_REQUESTS } from "./encode";
import type { Param, Type, Wire } from "./protocol";
import { Code, Cursor, isWord } from "./tokens";

/** The module, in which a Reader looks up names. */
export interface SourceFile {
  code: Code;
  scope: Scope;
}

export const ANY: Type = { kind: "any" };

/** The kinds of the built-in types. */
const KINDS = new Map([
  ["number", "float"],
  ["bigint", "int"],
  ["string", "string"],
  ["boolean", "bool"],
  ["null", "null"],
  ["undefined", "null"],
  ["void", "null"],
  ["Date", "date"],
  ["Uint8Array", "bytes"],
  ["Buffer", "bytes"],
  ["Function", "function"],
  ["RegExp", "opaque"],
  ["Array", "list"],
  ["ReadonlyArray", "list"],
  ["Iterable", "list"],
  ["Set", "set"],
  ["ReadonlySet", "set"],
  ["Map", "map"],
  ["ReadonlyMap", "map"],
  ["Record", "map"],
]);

/** The generic types that have the fields of their argument. */
const WRAPPERS = ["Partial", "Readonly", "Required"];

/** How many named types within each other are followed. It ends a type that holds itself. */
const MAX_NAMED_TYPES = 4;

/** The lists of names that a Reader reads. */
type ListKind = "parameters" | "fields" | "object pattern" | "array pattern";

const LIST_ENDS: Record<ListKind, string> = {
  parameters: ")",
  fields: "}",
  "object pattern": "}",
  "array pattern": "]",
};

function evaluate(literal: string): unknown {
  return (0, eval)(`(${literal}\n)`); // an indirect eval does not see the driver's variables
}

export class Reader extends Cursor {
  /** The depth is the number of named types that have led here. */
  constructor(
    private readonly file: SourceFile,
    code: Code,
    index = 0,
    private readonly depth = 0,
  ) {
    super(code, index);
  }

  /** Reads the parameters of the function, method or arrow function that begins here. */
  signature(): Param[] {
    this.take("async");
    if (this.peek(1) === "=>") {
      return [{ name: this.peek(), type: ANY }];
    }
    if (!this.skipPast("(")) {
      return [];
    }
    return this.list("parameters").filter((param) => param.name !== "this");
  }

  /** Reads the parameters of a method of the class that begins here, if it declares one of that name. */
  method(name: string): Param[] | undefined {
    this.skipPast("{");
    while (this.skipToMember(name)) {
      if (this.peek() === "(" || this.peek() === "<") {
        return this.signature();
      }
    }
    return undefined;
  }

  /** Reports whether a member of the class that begins here is private or protected. */
  hides(name: string): boolean {
    this.skipPast("{");
    const start = this.index;
    this.skipTo("}");
    // A constructor's parameter can declare a field too.
    const mentions = this.code.findAll(name).filter((index) => start <= index && index < this.index);
    return mentions.some((index) => {
      let before = index - 1;
      while (["static", "async", "get", "readonly"].includes(this.code.at(before))) {
        before--;
      }
      return ["private", "protected"].includes(this.code.at(before));
    });
  }

  /** Moves past the next mention of a name in the body of a class, and reports whether there is one. */
  private skipToMember(name: string): boolean {
    this.skipTo(name, "}");
    return this.take(name);
  }

  /** Reads a list whose opening bracket has been passed, and its closing one. */
  private list(kind: ListKind): Param[] {
    const params: Param[] = [];
    while (this.peek() !== "" && !this.take(LIST_ENDS[kind])) {
      params.push(this.listItem(kind));
      this.take(",", ";");
    }
    return params;
  }

  private listItem(kind: ListKind): Param {
    while (isWord(this.peek(1)) && ["public", "private", "protected", "readonly"].includes(this.peek())) {
      this.next();
    }
    const param: Param = { name: "", type: ANY, variadic: this.take("...") };
    let pattern: Param[] | undefined;
    if (this.take("{")) {
      pattern = this.list("object pattern");
    } else if (this.take("[")) {
      this.list("array pattern"); // or the key of an index signature
    } else {
      param.name = this.next().replace(/^['"]|['"]$/g, "");
    }
    param.optional = this.take("?") || param.variadic;
    // In a pattern, a colon gives another name and no type.
    if (kind !== "object pattern" && this.take(":")) {
      param.type = this.type();
    } else if (param.variadic) {
      param.type = { kind: "list" };
    }
    // The fields of a type may have only a line end between them, so nothing but a method's signature is skipped.
    if (kind !== "fields" || this.peek() === "(") {
      this.skipTo("=", ",", ";", LIST_ENDS[kind]);
    }
    if (this.take("=")) {
      param.optional = true;
      Object.assign(param, this.describeDefault(this.skipTo(",", LIST_ENDS[kind]).trim()));
    }
    if (pattern) {
      param.type = destructuredType(pattern, param.type);
    }
    return param;
  }

  /** Returns what a default says of its parameter. Only a literal or a name of the file's has a fixed value. */
  private describeDefault(expression: string): Partial<Param> {
    const code = new Code(expression);
    const has = (text: string): boolean => code.findAll(text).length > 0;
    if (has("=>") || has("function")) {
      return { type: { kind: "function" } };
    }
    if (has("(")) {
      return {};
    }
    try {
      const value = expression in this.file.scope ? this.file.scope[expression] : evaluate(expression);
      if (typeof value === "function") {
        return { type: { kind: "function" } };
      }
      return value === undefined ? {} : { default: encode(value, OUTSIDE_REQUESTS) };
    } catch {
      return {}; // it names another parameter, for example
    }
  }

  /** Reads the type that begins here. */
  type(): Type {
    this.take("|");
    const parts = [this.arrayType()];
    while (this.take("|", "&")) {
      parts.push(this.arrayType());
    }
    return unionOf(parts);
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
        items.push(this.type());
      }
    } while (this.take(","));
    this.take(end);
    return items;
  }

  private primaryType(): Type {
    if (this.take("{")) {
      return this.objectType();
    }
    if (this.take("[")) {
      return { kind: "tuple", items: this.types("]") };
    }
    if (this.take("(")) {
      return this.parenthesizedType();
    }
    const name = this.next();
    if (/^["'\d]/.test(name)) {
      return { kind: "enum", values: [encode(evaluate(name), OUTSIDE_REQUESTS)] };
    }
    this.take("."); // JSDoc writes Array.<string>
    const items = this.take("<") ? this.types(">") : [];
    if (WRAPPERS.includes(name)) {
      return items[0] ?? ANY;
    }
    const kind = KINDS.get(name);
    return kind ? { kind, name: name.replace("Readonly", ""), items } : this.namedType(name);
  }

  private objectType(): Type {
    const hasIndexSignature = this.peek() === "[";
    const fields = this.list("fields");
    if (hasIndexSignature) {
      return { kind: "map", items: [{ kind: "string" }, fields[0]?.type ?? ANY] };
    }
    return { kind: "object", fields };
  }

  /** Reads the type of a function, or another type in parentheses. */
  private parenthesizedType(): Type {
    const inside = new Reader(this.file, this.code, this.index, this.depth);
    this.skipPast(")");
    return this.take("=>") ? { ...this.type(), kind: "function", items: [] } : inside.type();
  }

  /** Returns the type that the module declares under a name. */
  private namedType(name: string): Type {
    const { code, scope } = this.file;
    const index = code.findDeclaration(name, ["interface", "type", "enum", "class"]);
    if (index === undefined) {
      return ANY;
    }
    if (this.depth > MAX_NAMED_TYPES) {
      return { kind: "null" };
    }
    const reader = new Reader(this.file, code, index, this.depth + 1);
    switch (code.at(index - 1)) {
      case "enum":
        return enumType(name, scope[name] ?? {});
      case "class":
        return { kind: "object", name, fields: reader.method("constructor") ?? [] };
      case "type":
        reader.skipPast("=");
        return reader.type();
      default:
        reader.skipTo("{");
        return reader.type();
    }
  }
}

/** Returns the union of types. Literals are merged into one enum, and null comes last. */
function unionOf(parts: Type[]): Type {
  let items = parts.filter((part) => part.kind !== "null");
  const allowsNull = items.length < parts.length;
  if (items.every((item) => item.kind === "enum")) {
    items = [{ kind: "enum", values: items.flatMap((item) => item.values ?? []) }];
  }
  if (allowsNull) {
    items.push({ kind: "null" });
  }
  return items.length === 1 && items[0] ? items[0] : { kind: "union", items };
}

/** Returns the type of a parameter such as { a, b = 1 }: the fields of the pattern, with their declared types. */
function destructuredType(pattern: Param[], declared: Type): Type {
  const fields = pattern.map((field) => {
    const typed = declared.fields?.find((other) => other.name === field.name);
    return { ...field, type: typed?.type ?? field.type };
  });
  return { kind: "object", fields };
}

function enumType(name: string, object: object): Type {
  // The object also leads from each number back to its name.
  const members = Object.entries(object).filter(([key]) => Number.isNaN(Number(key)));
  const values = members.map(([key, value]): Wire => ["enum", name, key, encode(value, OUTSIDE_REQUESTS)]);
  return { kind: "enum", values };
}
