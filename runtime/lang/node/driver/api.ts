// Describes what a loaded module offers. Its values say what there is, and its source gives their parameters.

import type { Scope } from "./decode";
import type { Param } from "./protocol";
import { ANY, Reader, type SourceFile } from "./signatures";
import { Code, Cursor, isWord } from "./tokens";

export type Callee = (...args: unknown[]) => unknown;

export interface Callable {
  role: "function" | "constructor" | "method" | "field";
  class?: string;
  name: string;
  public: boolean;
  stateless?: boolean;
  hasResult?: boolean;
  params: Param[];
  /** The function, or for a member its class. It is not sent, because JSON leaves functions out. */
  target: Callee;
}

const VARIABLE_KEYWORDS = ["const", "let", "var"];

/** The name of the type of an options object whose fields are not declared. */
const OPEN = "open";
const OPTIONS_NAMES = ["opts", "options", "config", "settings"];

/** Matches "@param {TYPE} NAME" in a documentation comment. A bracket before the name makes it optional. */
const PARAM_TAG = /@param\s+\{(.*)\}\s+(\[?)([\w$]+)(?![\w.])/g;

const codeCache = new Map<Callee, Code>();

/** Returns a function's own text, which has no types. */
function codeOf(f: Callee): Code {
  const code = codeCache.get(f) ?? new Code(f.toString());
  codeCache.set(f, code);
  return code;
}

function hasClassSyntax(f: Callee): boolean {
  return codeOf(f).at(0) === "class";
}

/** Reports whether f is a class, or a function whose prototype has been given methods. */
function isClass(f: Callee): boolean {
  return hasClassSyntax(f) || Object.getOwnPropertyNames(f.prototype ?? {}).length > 1;
}

/** Reports whether a function returns a value anywhere. */
function hasResult(f: Callee): boolean {
  const code = codeOf(f);
  const cursor = new Cursor(code);
  if (cursor.skipPast("=>") && cursor.peek() !== "{") {
    return true;
  }
  return code.findAll("return").some((index) => {
    const next = code.tokens[index + 1];
    return next !== undefined && !next.startsLine && next.text !== ";" && next.text !== "}";
  });
}

/** Returns the names that follow "object." or "object?." in some code, with the index of each. */
function propertiesUsed(code: Code, object: string): { name: string; index: number }[] {
  const plain = code.findAll(object, ".").map((index) => index + 2);
  const optional = code.findAll(object, "?", ".").map((index) => index + 3);
  return [...plain, ...optional]
    .sort((a, b) => a - b)
    .map((index) => ({ name: code.at(index), index }))
    .filter(({ name }) => isWord(name));
}

/** Returns the fields that a class assigns to. */
function assignedFields(code: Code): string[] {
  return propertiesUsed(code, "this")
    .filter(({ index }) => code.at(index + 1) === "=" && code.at(index + 2) !== "=")
    .map(({ name }) => name);
}

/** Returns the methods and getters of a class's objects, inherited ones too. A getter has no function. */
function instanceMembers(kind: Callee): [string, Callee | undefined][] {
  const members: [string, Callee | undefined][] = [];
  let prototype = kind.prototype as object | null;
  while (prototype && prototype !== Object.prototype) {
    for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
      if (name !== "constructor" && (descriptor.get || typeof descriptor.value === "function")) {
        members.push([name, descriptor.value as Callee | undefined]);
      }
    }
    prototype = Object.getPrototypeOf(prototype) as object | null;
  }
  return members;
}

/** Gives an untyped options object the fields that its function reads of it. */
function describeOptions(param: Param, code: Code): void {
  if (param.type.kind !== "any" || !OPTIONS_NAMES.includes(param.name.toLowerCase())) {
    return;
  }
  const names = new Set(propertiesUsed(code, param.name).map(({ name }) => name));
  const fields = [...names].map((name) => ({ name, type: ANY, optional: true }));
  param.type = { kind: "object", name: OPEN, fields };
  param.optional = true;
}

/** Returns the documentation comment of each name that has one: the first that only words and dots part it from. */
function documentation(code: Code): Map<string, string> {
  const comments = new Map<string, string>();
  let current: string | undefined;
  for (const { text, doc } of code.tokens) {
    current = doc ?? current;
    if (!isWord(text) && text !== "*" && text !== ".") {
      current = undefined;
    } else if (current && !comments.has(text)) {
      comments.set(text, current);
    }
  }
  return comments;
}

/** Returns a module's exports by name. One that is the whole module goes by its own name, or else by the file's. */
export function exportsOf(exports: unknown, stem: string): Scope {
  const { default: main, ...named } = { default: exports, ...(exports as object) } as Scope;
  if (typeof main === "function") {
    // The bundler calls a nameless default export FILE_default.
    const isNameless = ["", "exports", "default"].includes(main.name) || main.name.endsWith("_default");
    named[isNameless ? stem : main.name] ??= main;
  }
  return named;
}

/** Returns the callables of a module, given its source, the values that it declares and those that it exports. */
export function describe(source: string, declared: Scope, exported: Scope): Callable[] {
  return new Describer(source, declared, exported).callables();
}

class Describer {
  private readonly file: SourceFile;
  private readonly comments: Map<string, string>;

  constructor(
    source: string,
    private readonly declared: Scope,
    private readonly exported: Scope,
  ) {
    this.file = { code: new Code(source), scope: { ...declared, ...exported } };
    this.comments = documentation(this.file.code);
  }

  callables(): Callable[] {
    // All the functions of a script that exports none are public.
    const exportsFunctions = Object.values(this.exported).some((value) => typeof value === "function");
    const found: Callable[] = [];
    for (const [name, value] of Object.entries(this.file.scope)) {
      if (typeof value !== "function" || value.prototype instanceof Error || this.isOnlyImported(name)) {
        continue;
      }
      const f = value as Callee;
      const isPublic = (!exportsFunctions || name in this.exported) && !name.startsWith("_");
      if (isClass(f)) {
        found.push(...this.members(name, f, isPublic));
      } else {
        const params = this.complete(name, f, this.declaration(name, f).signature());
        found.push({ role: "function", name, public: isPublic, hasResult: hasResult(f), params, target: f });
      }
    }
    return found;
  }

  private isOnlyImported(name: string): boolean {
    return !(name in this.exported) && this.file.code.findAll(name, "=", "require", "(").length > 0;
  }

  /** Returns a reader of f in the source, which has the types. One that is defined elsewhere has only its own text. */
  private declaration(name: string, f: Callee): Reader {
    const { code } = this.file;
    const index = code.findDeclaration(name, ["function", "*", "class", ...VARIABLE_KEYWORDS]);
    if (index === undefined || this.declared[name] !== f) {
      return this.ownText(f);
    }
    const reader = new Reader(this.file, code, index);
    if (!VARIABLE_KEYWORDS.includes(code.at(index - 1))) {
      return reader;
    }
    reader.skipPast("=");
    const isLiteral = ["async", "function", "class", "(", "<"].includes(reader.peek()) || reader.peek(1) === "=>";
    return isLiteral ? reader : this.ownText(f);
  }

  private ownText(f: Callee): Reader {
    return new Reader(this.file, codeOf(f));
  }

  /** Fills in what the types leave open, from the function's documentation and from how it uses its parameters. */
  private complete(name: string, f: Callee, params: Param[]): Param[] {
    for (const [, type = "", bracket, paramName] of this.comments.get(name)?.matchAll(PARAM_TAG) ?? []) {
      const param = params.find((p) => p.name === paramName && p.type.kind === "any");
      if (param) {
        param.type = new Reader(this.file, new Code(type)).type();
        param.optional ||= bracket !== "";
      }
    }
    const code = codeOf(f);
    let followsOptions = false;
    for (const param of params) {
      describeOptions(param, code);
      // JavaScript lets a caller leave out a parameter that is never used.
      param.unused = !isClass(f) && code.findAll(param.name).length === 1;
      param.optional ||= param.unused || followsOptions;
      followsOptions ||= param.type.name === OPEN;
    }
    return params;
  }

  /** Returns a class's constructor, methods, static functions and fields. */
  private members(owner: string, kind: Callee, isPublic: boolean): Callable[] {
    const declaration = (): Reader => this.declaration(owner, kind);
    const params = hasClassSyntax(kind) ? declaration().method("constructor") : this.ownText(kind).signature();
    const hasState = params !== undefined || codeOf(kind).findAll("this", ".").length > 0;
    const constructor: Callable = {
      role: "constructor",
      class: owner,
      name: owner,
      public: isPublic,
      params: this.complete("constructor", kind, params ?? []),
      target: kind,
    };
    const found = [constructor];
    const add = (role: Callable["role"], name: string, f?: Callee): void => {
      if (found.some((callable) => callable.name === name)) {
        return;
      }
      found.push({
        role,
        class: owner,
        name,
        public: isPublic && !name.startsWith("_") && !declaration().hides(name),
        stateless: !hasState && role === "method" && f !== undefined,
        hasResult: f === undefined || hasResult(f),
        params: f ? this.complete(name, f, declaration().method(name) ?? this.ownText(f).signature()) : [],
        target: kind,
      });
    };
    for (const [name, f] of instanceMembers(kind)) {
      add("method", name, f);
    }
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(kind))) {
      if (typeof value === "function") {
        add("function", name, value as Callee);
      }
    }
    for (const name of assignedFields(codeOf(kind))) {
      add("field", name);
    }
    return found;
  }
}
