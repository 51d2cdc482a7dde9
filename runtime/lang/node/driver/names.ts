// Finds what the names in a module stand for, following its imports.

import { createRequire } from "node:module";
import { encode, OUTSIDE_REQUESTS } from "./encode";
import { documentation } from "./functions";
import { callbackType } from "./interfaces";
import type { SourceModule } from "./modules";
import type { ObjectClass, Scope } from "./objects";
import { ANY, mismatch, NULL, type Type, type Wire } from "./protocol";
import { Reader, recordOf, type Names } from "./signatures";
import { objectWith } from "./stubs";
import { bodyBrace, skipAngles, typeEnd } from "./syntax";
import { Code, isWord, unquote } from "./tokens";
import { findTypedefs } from "./typedefs";

const TYPE_KEYWORDS = ["interface", "type", "enum", "class"];

/** How many named types within each other are followed. It ends a type that holds itself. */
const MAX_NAMED_TYPES = 4;

/** The package of each well-known type of decimals. */
const DECIMAL_PACKAGES = new Map([
  ["Decimal", "decimal.js"],
  ["Decimal.Value", "decimal.js"],
  ["Big", "big.js"],
  ["BigSource", "big.js"],
  ["BigNumber", "bignumber.js"],
  ["BigNumber.Value", "bignumber.js"],
]);

/** The place where a type has its name. */
export interface TypeDeclaration {
  module: SourceModule;
  name: string;
  keyword: string;
  at: number;
}

/** What the names of one module need to know of the others. */
export interface Surroundings {
  namesOf(module: SourceModule): ModuleNames;
  /** Returns the class that a name stands for in a module. */
  findClass(module: SourceModule, name: string): ObjectClass | undefined;
  /** Returns the values at the top of a module, which is loaded if only its types have been imported. */
  valuesOf(module: SourceModule): Scope;
  /** The classes that a type has named so far. */
  mentioned: Set<ObjectClass>;
}

export class ModuleNames implements Names {
  /** For each name that an import declares, its specifier and the name that it is exported by. */
  private readonly imported = new Map<string, { specifier: string; name: string }>();
  private readonly declarations = new Map<string, TypeDeclaration | undefined>();
  private readonly types = new Map<string, Type | undefined>();
  private typedefs: Map<string, string> | undefined;
  private comments: Map<string, string> | undefined;

  constructor(
    private readonly module: SourceModule,
    private readonly project: Surroundings,
  ) {
    for (const index of module.code.findAll("import")) {
      if (module.code.parent(index) < 0 && !["(", "."].includes(module.code.at(index + 1))) {
        this.readImport(index);
      }
    }
  }

  get values(): Scope {
    return this.module.declared;
  }

  doc(name: string): string | undefined {
    return (this.comments ??= documentation(this.module.code)).get(name);
  }

  private readImport(start: number): void {
    const { code } = this.module;
    const names = new Map<string, string>();
    let i = start + 1;
    for (; !/^$|^["';=]/.test(code.at(i)); i++) {
      const isLocalName = isWord(code.at(i)) && [",", "}", "from"].includes(code.at(i + 1));
      if (isLocalName) {
        const plain = code.parent(i) < 0 ? "default" : code.at(i);
        names.set(code.at(i), code.at(i - 1) === "as" ? code.at(i - 2) : plain);
      }
    }
    names.forEach((name, local) => this.imported.set(local, { specifier: unquote(code.at(i)), name }));
  }

  /** Returns the project's module that a name such as A or a.B is imported from, and its name there. */
  origin(qualified: string): { module: SourceModule; name: string } | undefined {
    const [first = "", second] = qualified.split(".");
    const use = this.imported.get(first);
    const module = use && this.module.imports.get(use.specifier);
    return module && { module, name: second ?? use.name };
  }

  /** Reports whether a name is imported from outside the project. */
  isForeign(name: string): boolean {
    return this.imported.has(name.split(".")[0] ?? "") && !this.origin(name);
  }

  /** Returns the declaration of a type. Each has one such object. */
  declaration(name: string): TypeDeclaration | undefined {
    if (!this.declarations.has(name)) {
      this.declarations.set(name, undefined); // modules may import each other
      const origin = this.origin(name);
      const found = origin ? this.project.namesOf(origin.module).exportedType(origin.name) : this.ownType(name);
      this.declarations.set(name, found);
    }
    return this.declarations.get(name);
  }

  private ownType(name: string): TypeDeclaration | undefined {
    const { module } = this;
    const [at] = module.code.findDeclarations(name, TYPE_KEYWORDS);
    return at === undefined ? undefined : { module, name, keyword: module.code.at(at - 1), at };
  }

  /** Returns the declaration of a type that the module exports, which it may only pass on. */
  private exportedType(exported: string, seen = new Set<SourceModule>()): TypeDeclaration | undefined {
    const { code, imports } = this.module;
    seen.add(this.module);
    const [alias] = code.findAll("as", exported).filter((index) => code.at(code.parent(index) - 1) === "export");
    let name = alias === undefined ? exported : code.at(alias - 1);
    const [main] = name === "default" ? code.findAll("export", "default") : [];
    if (main !== undefined) {
      const words = [2, 3, 4].map((ahead) => code.at(main + ahead));
      name = words.find((word) => word !== "abstract" && !TYPE_KEYWORDS.includes(word)) ?? name;
    }
    let found = this.declaration(name);
    for (const module of name === "default" ? [] : imports.values()) {
      found ??= seen.has(module) ? undefined : this.project.namesOf(module).exportedType(name, seen);
    }
    return found;
  }

  type(name: string, depth: number): Type | undefined {
    const key = `${name} ${depth}`;
    if (!this.types.has(key)) {
      this.types.set(key, this.readType(name, depth));
    }
    return this.types.get(key);
  }

  private readType(name: string, depth: number): Type | undefined {
    const kind = this.project.findClass(this.module, name);
    if (kind) {
      this.project.mentioned.add(kind);
    }
    const declaration = this.declaration(name);
    if (!declaration || kind?.prototype) {
      return kind?.type() ?? this.documentedType(name, depth) ?? this.decimalType(name);
    }
    const isTooDeep = depth > MAX_NAMED_TYPES;
    let record: Type | undefined;
    const home = this.project.namesOf(declaration.module);
    const asRecord = (): Type => (record ??= isTooDeep ? NULL : home.declaredType(declaration, depth + 1));
    let callback: Type | undefined;
    const asCallback = (): Type | undefined => (callback ??= callbackType(declaration, asRecord, this.project));
    if (kind) {
      return { ...kind.type(), asRecord, asCallback };
    }
    return asCallback() ?? asRecord();
  }

  /** Returns the type that a @typedef names, in this module or in one that it imports. */
  private documentedType(name: string, depth: number): Type | undefined {
    for (const module of this.module.hasTypes ? [] : [this.module, ...this.module.imports.values()]) {
      const home = this.project.namesOf(module);
      const text = (home.typedefs ??= findTypedefs(module.code.text)).get(name);
      // One that only imports a type is passed over, for the module that has that.
      if (text !== undefined && !text.startsWith("import(")) {
        return depth > MAX_NAMED_TYPES ? ANY : home.readTypedef(name, text, depth + 1);
      }
    }
    return undefined;
  }

  /** As with an interface, one that has a single method is declared as a function. */
  private readTypedef(name: string, text: string, depth: number): Type {
    const record = named(new Reader(this, new Code(text), 0, depth).wholeType(), name);
    const callback = record.stub ? record.asCallback?.() : undefined;
    if (!callback) {
      return record;
    }
    const accepts = (object: unknown): boolean => callback.method !== undefined && callback.method in Object(object);
    return { ...callback, accepts, asRecord: () => record };
  }

  private declaredType({ name, keyword, at }: TypeDeclaration, depth: number): Type {
    const { code } = this.module;
    const afterName = skipAngles(code, at + 1);
    switch (keyword) {
      case "enum":
        return enumType(name, this.project.valuesOf(this.module)[name] ?? {});
      case "type":
        return named(new Reader(this, code, afterName + 1, depth).wholeType(), name);
      case "interface":
        return named(this.interfaceType(afterName, depth), name);
      default:
        return { kind: "object", name, sealed: true }; // it is a class that has not been loaded
    }
  }

  private interfaceType(header: number, depth: number): Type {
    const { code } = this.module;
    const own = new Reader(this, code, bodyBrace(code, header), depth).objectType();
    const fields = new Map(own.fields?.map((field) => [field.name, field]));
    for (let i = header; ["extends", ","].includes(code.at(i)); i = typeEnd(code, i + 1)) {
      for (const field of recordOf(new Reader(this, code, i + 1, depth).type()).fields ?? []) {
        fields.set(field.name, fields.get(field.name) ?? field);
      }
    }
    return own.kind === "object" ? objectWith([...fields.values()]) : own;
  }

  private decimalType(name: string): Type | undefined {
    const [first = ""] = name.split(".");
    const specifier = this.imported.get(first)?.specifier;
    const isRenamed = name === first && this.imported.get(first)?.name === "default";
    const renamed = isRenamed ? [...DECIMAL_PACKAGES.values()].find((known) => known === specifier) : undefined;
    const packageName = renamed ?? DECIMAL_PACKAGES.get(name);
    if (!packageName || !(specifier ?? this.module.code.text).includes(packageName)) {
      return undefined;
    }
    let Decimal: new (text: string) => unknown;
    try {
      Decimal = createRequire(this.module.path)(specifier ?? packageName) as typeof Decimal;
    } catch {
      return ANY; // only its types are installed
    }
    const make = (text: string): unknown => {
      try {
        return new Decimal(text);
      } catch {
        return mismatch(`a ${first} cannot hold ${text}`);
      }
    };
    return { kind: "decimal", name: first, make };
  }
}

/** Gives a record the name that it is declared under. */
function named(type: Type, name: string): Type {
  return type.kind === "object" && type.name === undefined ? { ...type, name } : type;
}

function enumType(name: string, object: object): Type {
  // The object also leads from each number back to its name.
  const members = Object.entries(object).filter(([key]) => Number.isNaN(Number(key)));
  const values = members.map(([key, value]): Wire => ["enum", name, key, encode(value, OUTSIDE_REQUESTS)]);
  return { kind: "enum", values };
}
