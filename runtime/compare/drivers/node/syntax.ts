// Reads the parameters and types that a function has at run time no more, from its text.

import { encode, type Param, type Type, type Wire } from "./values";

export interface Token {
  text: string;
  at: number;
}

// A slash begins a regular expression where a value cannot end.
const TOKEN =
  /\/\/.*|\/\*[^]*?\*\/|"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'|`(?:[^`\\]|\\[^])*`|(?<=(?:[(,=:[!&|?{;]|return)\s*)\/(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\/\w*|\d[\w.]*|[\w$#]+|=>|\.\.\.|\S/g;

export function tokenize(source: string): Token[] {
  return Array.from(source.matchAll(TOKEN), (m) => ({ text: m[0], at: m.index })).filter((t) => !/^\/[/*]/.test(t.text));
}

const ANY: Type = { kind: "any" };
const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };
const SIMPLE: Record<string, string> = {
  number: "float", bigint: "int", string: "string", boolean: "bool", null: "null", undefined: "null", void: "null",
  Date: "date", Uint8Array: "bytes", Buffer: "bytes", Function: "function", RegExp: "opaque",
  Array: "list", ReadonlyArray: "list", Iterable: "list", Set: "set", ReadonlySet: "set", Map: "map", ReadonlyMap: "map", Record: "map",
};

/** A Reader goes through the tokens of a piece of a file, and looks up names in the whole. */
export class Reader {
  private at = 0;

  constructor(
    private readonly tokens: string[],
    private readonly file: { tokens: string[]; scope: Record<string, unknown> },
    private readonly depth = 0,
  ) {}

  private peek(): string {
    return this.tokens[this.at] ?? "";
  }

  private take(...texts: string[]): boolean {
    return texts.includes(this.peek()) && ++this.at > 0;
  }

  /** Skips to the first of ends that is outside any brackets, and returns what it passed. */
  private until(...ends: string[]): string[] {
    const start = this.at;
    while (this.peek() !== "" && !ends.includes(this.peek())) {
      const closer = CLOSERS[this.tokens[this.at++] ?? ""];
      if (closer) {
        this.until(closer);
        this.at++;
      }
    }
    return this.tokens.slice(start, this.at);
  }

  /** Reads the parameters of the function, method or arrow that begins here. */
  signature(): Param[] {
    this.take("async");
    if (this.tokens[this.at + 1] === "=>") return [{ name: this.peek(), type: ANY }];
    this.until("(");
    return this.take("(") ? this.members(")").filter((p) => p.name !== "this") : [];
  }

  /** Reads parameters, a destructuring pattern or the fields of a type, up to and past end. */
  private members(end: string, isPattern = false): Param[] {
    const params: Param[] = [];
    while (this.peek() !== "" && !this.take(end)) {
      while (/^[\w$]/.test(this.tokens[this.at + 1] ?? "") && this.take("public", "private", "protected", "readonly"));
      const param: Param = { name: "", type: ANY, variadic: this.take("...") };
      const pattern = this.take("{") ? this.members("}", true) : undefined;
      if (this.take("[")) this.members("]");
      else if (!pattern) param.name = (this.tokens[this.at++] ?? "").replace(/^['"]|['"]$/g, "");
      param.optional = this.take("?") || param.variadic;
      if (!isPattern && this.take(":")) param.type = this.type();
      else if (param.variadic) param.type = { kind: "list" };
      if (end !== "}" || isPattern || this.peek() === "(") this.until("=", ",", ";", end);
      if (this.take("=")) Object.assign(param, { optional: true }, this.defaultOf(this.until(",", end)));
      if (pattern) {
        const typed = param.type.fields ?? [];
        param.type = { kind: "object", fields: pattern.map((p) => ({ ...p, type: typed.find((f) => f.name === p.name)?.type ?? p.type })) };
      }
      this.take(",", ";");
      params.push(param);
    }
    return params;
  }

  private defaultOf(tokens: string[]): Partial<Param> {
    try {
      const text = tokens.join(" ");
      // A default may be any code. Only a literal or a name of the file's is the same on every call.
      if (tokens.includes("=>") || tokens.includes("function")) return { type: { kind: "function" } };
      const value: unknown = text in this.file.scope ? this.file.scope[text] : tokens.includes("(") ? undefined : (0, eval)(`(${text})`);
      return typeof value === "function" ? { type: { kind: "function" } } : value === undefined ? {} : { default: encode(value) };
    } catch {
      return {};
    }
  }

  type(): Type {
    this.take("|");
    const parts = [this.postfix()];
    while (this.take("|", "&")) parts.push(this.postfix());
    const solid = parts.filter((p) => p.kind !== "null");
    const merged = solid.every((p) => p.kind === "enum") ? [{ kind: "enum", values: solid.flatMap((p) => p.values ?? []) }] : solid;
    const items = solid.length < parts.length ? [...merged, { kind: "null" }] : merged;
    return items.length === 1 && items[0] ? items[0] : { kind: "union", items };
  }

  private postfix(): Type {
    this.take("readonly");
    let type = this.primary();
    while (this.peek() === "[" && this.tokens[this.at + 1] === "]") {
      this.at += 2;
      type = { kind: "list", items: [type] };
    }
    return type;
  }

  private types(end: string): Type[] {
    const items: Type[] = [];
    do {
      if (this.tokens[this.at + 1] === ":") this.at += 2;
      if (this.peek() !== end) items.push(this.type());
    } while (this.take(","));
    this.take(end);
    return items;
  }

  private primary(): Type {
    if (this.take("{")) {
      if (this.peek() !== "[") return { kind: "object", fields: this.members("}") };
      return { kind: "map", items: [{ kind: "string" }, this.members("}")[0]?.type ?? ANY] };
    }
    if (this.take("[")) return { kind: "tuple", items: this.types("]") };
    if (this.take("(")) {
      const inner = this.until(")");
      this.at++;
      return this.take("=>") ? { ...this.type(), kind: "function", items: [] } : new Reader(inner, this.file, this.depth).type();
    }
    const name = this.tokens[this.at++] ?? "";
    if (/^["'\d]/.test(name)) return { kind: "enum", values: [encode((0, eval)(name))] };
    this.take(".");
    const items = this.take("<") ? this.types(">") : [];
    if (["Partial", "Readonly", "Required"].includes(name)) return items[0] ?? ANY;
    const kind = Object.hasOwn(SIMPLE, name) ? SIMPLE[name] : undefined;
    return kind ? { kind, name: name.replace("Readonly", ""), items } : this.named(name);
  }

  private named(name: string): Type {
    const { tokens, scope } = this.file;
    const at = tokens.findIndex((t, i) => t === name && ["interface", "type", "enum", "class"].includes(tokens[i - 1] ?? ""));
    if (at < 0 || this.depth > 4) return at < 0 ? ANY : { kind: "null" };
    const reader = new Reader(tokens.slice(at), this.file, this.depth + 1);
    switch (tokens[at - 1]) {
      case "enum": {
        const members = Object.entries(scope[name] ?? {}).filter(([key]) => Number.isNaN(Number(key)));
        return { kind: "enum", values: members.map(([key, value]): Wire => ["enum", name, key, encode(value)]) };
      }
      case "class":
        return { kind: "object", name, fields: reader.member("constructor") ?? [] };
      case "type":
        reader.until("=");
        reader.at++;
        return reader.type();
      default:
        reader.until("{");
        return reader.type();
    }
  }

  /** Reads the parameters of a member of the class that begins here. */
  member(name: string): Param[] | undefined {
    this.until("{");
    this.at++;
    while (this.until(name, "}") && this.take(name)) {
      if (this.peek() === "(" || this.peek() === "<") return this.signature();
    }
    return undefined;
  }

  /** Reports whether a member of the class that begins here is private or protected. */
  hides(name: string): boolean {
    this.until("{");
    this.at++;
    return new RegExp(`(private|protected)( static| async| get| readonly)* ${name.replaceAll("$", "\\$")} `).test(this.until("}").join(" "));
  }
}
