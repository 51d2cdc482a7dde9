// Describes what a loaded module offers.

import { Reader, tokenize } from "./syntax";
import type { Param } from "./values";

type Callee = (...args: unknown[]) => unknown;

export interface Callable {
  role: "function" | "constructor" | "method" | "field";
  class?: string;
  name: string;
  public: boolean;
  stateless?: boolean;
  hasResult?: boolean;
  params: Param[];
  /** The function, or for a member its class. */
  target: Callee;
}

const isClass = (f: Callee): boolean => /^class\b/.test(f.toString()) || Object.getOwnPropertyNames(f.prototype ?? {}).length > 1;

const hasResult = (f?: Callee): boolean => !f || /\breturn\b[ \t]*[^\s;}]|^[^{]*=>\s*[^\s{]/.test(f.toString());

/** Returns a module's exports by name. One that is the whole module goes by its own name, or else by the file's. */
export function exportsOf(exports: unknown, stem: string): Record<string, unknown> {
  const { default: main, ...named } = { default: exports, ...(exports as object) } as Record<string, unknown>;
  if (typeof main === "function") named[/^(|exports|default|.*_default)$/.test(main.name) ? stem : main.name] ??= main;
  return named;
}

export function describe(source: string, scope: Record<string, unknown>, exported: Record<string, unknown>): Callable[] {
  const file = { tokens: tokenize(source).map((t) => t.text), scope: { ...scope, ...exported } };
  const anyExported = Object.values(exported).some((value) => typeof value === "function");

  /** The source has TypeScript's types; the function's own text covers what is defined elsewhere. */
  const declaration = (name: string, f: Callee): Reader => {
    const at = file.tokens.findIndex((t, i) => t === name && /^(function|\*|class|const|let|var)$/.test(file.tokens[i - 1] ?? ""));
    const isVariable = /^(const|let|var)$/.test(file.tokens[at - 1] ?? "");
    const rest = file.tokens.slice(isVariable ? file.tokens.indexOf("=", at) + 1 : at);
    const isLiteral = !isVariable || /^(async|function|class|[(<])$/.test(rest[0] ?? "") || rest[1] === "=>";
    return new Reader(at >= 0 && isLiteral && scope[name] === f ? rest : tokenize(f.toString()).map((t) => t.text), file);
  };
  const own = (f: Callee): Param[] => new Reader(tokenize(f.toString()).map((t) => t.text), file).signature();

  /** Fills in what the types leave open: from JSDoc, and from the fields that are read of an options object. */
  const informed = (name: string, f: Callee, params: Param[]): Param[] => {
    const escaped = name.replaceAll("$", "\\$");
    const comment = new RegExp(`/\\*\\*((?:(?!\\*/)[^])*)\\*/[\\s\\w*.]*?\\b${escaped}\\b`).exec(source)?.[1] ?? "";
    for (const [, type = "", bracket, paramName] of comment.matchAll(/@param\s+\{(.*)\}\s+(\[?)([\w$]+)(?![\w.])/g)) {
      const param = params.find((p) => p.name === paramName && p.type.kind === "any");
      if (param) Object.assign(param, { type: new Reader(tokenize(type).map((t) => t.text), file).type(), optional: param.optional || bracket !== "" });
    }
    for (const param of params.filter((p) => p.type.kind === "any" && /^(opt(ion)?s|config|settings)$/i.test(p.name))) {
      const read = new Set(Array.from(f.toString().matchAll(new RegExp(`\\b${param.name}\\??\\.(\\w+)`, "g")), (m) => m[1] ?? ""));
      Object.assign(param, { optional: true, type: { kind: "object", name: "open", fields: [...read].map((name) => ({ name, type: { kind: "any" }, optional: true })) } });
    }
    // JavaScript lets a caller leave out a parameter that is never used.
    const words = f.toString().match(/[\w$]+/g) ?? [];
    for (const param of params) param.unused = !isClass(f) && words.filter((word) => word === param.name).length === 1;
    return params.map((p, i) => (p.unused || params.slice(0, i).some((q) => q.type.name === "open") ? { ...p, optional: true } : p));
  };

  const members = (owner: string, kind: Callee, isPublic: boolean): Callable[] => {
    const isNative = !/^class\b/.test(kind.toString());
    const params = isNative ? own(kind) : declaration(owner, kind).member("constructor");
    const stateless = !params && !kind.toString().includes("this.");
    const found: Callable[] = [{ role: "constructor", class: owner, name: owner, public: isPublic, params: informed("constructor", kind, params ?? []), target: kind }];
    const add = (role: Callable["role"], name: string, f?: Callee): void => {
      if (found.some((c) => c.name === name)) return;
      const params = f ? informed(name, f, declaration(owner, kind).member(name) ?? own(f)) : [];
      const visible = isPublic && !name.startsWith("_") && !declaration(owner, kind).hides(name);
      found.push({ role, class: owner, name, public: visible, stateless: stateless && role === "method" && f !== undefined, hasResult: hasResult(f), params, target: kind });
    };
    for (let p = kind.prototype as object | null; p && p !== Object.prototype; p = Object.getPrototypeOf(p) as object | null) {
      for (const [name, d] of Object.entries(Object.getOwnPropertyDescriptors(p))) {
        if (name !== "constructor" && (d.get || typeof d.value === "function")) add("method", name, d.value as Callee | undefined);
      }
    }
    for (const [name, d] of Object.entries(Object.getOwnPropertyDescriptors(kind))) {
      if (typeof d.value === "function") add("function", name, d.value as Callee);
    }
    for (const [, name = ""] of kind.toString().matchAll(/\bthis\.(\w+)\s*=[^=]/g)) add("field", name);
    return found;
  };

  return Object.entries(file.scope).flatMap(([name, value]): Callable[] => {
    const f = value as Callee;
    // What the file only imports is no part of it.
    if (typeof value !== "function" || f.prototype instanceof Error || (!(name in exported) && new RegExp(`\\b${name}\\s*=\\s*require\\(`).test(source))) return [];
    const isPublic = (anyExported ? name in exported : true) && !name.startsWith("_");
    if (isClass(f)) return members(name, f, isPublic);
    return [{ role: "function", name, public: isPublic, hasResult: hasResult(f), params: informed(name, f, declaration(name, f).signature()), target: f }];
  });
}
