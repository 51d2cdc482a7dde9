// Knows where each of the project's functions is defined, and which classes there are.

import { ProjectClass, type DescribedClass } from "./classes";
import { exportsOf, hasClassSyntax, isClass, type Export } from "./exports";
import { ClosureClass, isMostlyMethods, returnedOperations } from "./factories";
import { callableSignatures, constructedName, delegateName, ownSource, resultName } from "./functions";
import type { FunctionSource } from "./functions";
import { interfaceOperations } from "./interfaces";
import type { Modules, SourceModule } from "./modules";
import { ModuleNames, type Surroundings, type TypeDeclaration } from "./names";
import { classNamed, isObject, productName, prototypesOf, register } from "./objects";
import type { Callee, ObjectClass, Scope } from "./objects";
import { beginsFunction, codeOf, initializer, isNative, VARIABLE_KEYWORDS } from "./syntax";

/** How many functions that only return what the next one does are followed. */
const MAX_DELEGATES = 3;

/** The module that defines a function, and its name there. */
export interface Home {
  module: SourceModule;
  name: string;
}

function hasMethod({ prototype, methods }: ObjectClass, name: string): boolean {
  if (!prototype) {
    return methods?.includes(name) ?? false;
  }
  const holders = [prototype, ...prototypesOf(prototype)];
  return holders.some((holder) => typeof Object.getOwnPropertyDescriptor(holder, name)?.value === "function");
}

export class Project implements Surroundings {
  readonly mentioned = new Set<ObjectClass>();
  readonly homes = new Map<Callee, Home>();
  /** The functions that their own modules export. */
  readonly exported = new Set<Callee>();
  readonly classes = new Map<Callee, ProjectClass>();
  /** The class that each factory is the constructor of. */
  readonly factories = new Map<Callee, ClosureClass>();
  /** The class for each interface that a function is declared to return, or that a class implements. */
  private readonly interfaces = new Map<TypeDeclaration, ClosureClass | undefined>();
  /** The classes that implement each interface. */
  readonly implementations = new Map<ObjectClass, DescribedClass[]>();
  /** The interfaces among those that their own modules export. */
  readonly exportedInterfaces = new Set<ObjectClass>();
  private readonly names = new Map<SourceModule, ModuleNames>();
  private readonly exports = new Map<SourceModule, Export[]>();

  /** The public functions and classes go by the names that they are offered under. */
  constructor(
    private readonly modules: Modules,
    private readonly offered: Map<Callee, Export>,
  ) {
    this.adoptModules();
    for (const [f, { module }] of [...this.homes]) {
      if (!this.classes.has(f)) {
        this.findFactory(f, module);
      }
    }
  }

  /** Takes in the modules that have loaded since the last call. */
  private adoptModules(): void {
    const fresh = [...this.modules.loaded].filter((module) => !this.exports.has(module));
    const add = (module: SourceModule, name: string, value: unknown): void => {
      if (typeof value === "function" && !this.homes.has(value as Callee)) {
        this.homes.set(value as Callee, { module, name });
      }
    };
    // A module loads after those that it imports, unless they import each other. So declarations come first.
    for (const module of fresh) {
      Object.entries(module.declared)
        .filter(([name]) => this.definitions(module, name).length > 0)
        .forEach(([name, value]) => add(module, name, value));
    }
    for (const module of fresh) {
      this.exports.set(module, exportsOf(module));
      Object.entries(module.declared)
        .filter(([name]) => module.code.findAll(name, "=", "require", "(").length === 0)
        .forEach(([name, value]) => add(module, name, value));
      for (const { name, value } of this.exportsOf(module)) {
        add(module, name, value);
        this.exported.add(value);
      }
    }
    for (const f of [...this.homes.keys()].filter(isClass)) {
      this.classFor(f);
    }
  }

  exportsOf(module: SourceModule): Export[] {
    return this.exports.get(module) ?? [];
  }

  nameOf(f: Callee): string {
    return this.offered.get(f)?.name ?? this.homes.get(f)?.name ?? f.name;
  }

  namesOf(module: SourceModule): ModuleNames {
    const names = this.names.get(module) ?? new ModuleNames(module, this);
    this.names.set(module, names);
    return names;
  }

  valuesOf(module: SourceModule): Scope {
    if (!this.modules.loaded.has(module) && !this.modules.load(module.file)) {
      this.adoptModules();
    }
    return module.declared;
  }

  /** Returns the indexes at which a module's source defines a function or a class under a name. */
  private definitions({ code }: SourceModule, name: string): number[] {
    return code.findDeclarations(name, ["function", "*", "class", ...VARIABLE_KEYWORDS]).flatMap((index) => {
      if (!VARIABLE_KEYWORDS.includes(code.at(index - 1))) {
        return code.at(index - 1) !== "*" || code.at(index - 2) === "function" ? [index] : [];
      }
      const value = initializer(code, index) ?? -1;
      return code.at(value) === "class" || beginsFunction(code, value) ? [value] : [];
    });
  }

  /** Returns the indexes at which a function's module defines it, which is where its types are. */
  private definitionsOf(f: Callee, { module, name }: Home): number[] {
    const { code } = module;
    if (module.declared[name] === f) {
      return this.definitions(module, name);
    }
    if (!module.hasTypes) {
      return [];
    }
    if ((Object(module.exports) as Scope).default === f) {
      const starts = code.findAll("export", "default").map((index) => index + 2);
      return starts.filter((index) => code.at(index) === "class" || beginsFunction(code, index));
    }
    // It may be in a namespace.
    const members = code.findAll(name).filter((index) => code.spells(index - 2, "export", "function"));
    return new Set(members.map((index) => code.parent(index))).size === 1 ? members : [];
  }

  /** Returns the signatures of a function. One whose definition is not found has only its own text. */
  sourcesOf(f: Callee): FunctionSource[] {
    const home = this.homes.get(f) as Home;
    const { module } = home;
    const doc = this.namesOf(module).doc(home.name);
    const sources = this.definitionsOf(f, home).map((at) => ({ module, code: module.code, at, doc }));
    return sources.length > 0 ? callableSignatures(sources) : [ownSource(module, f, doc)];
  }

  private classFor(f: Callee): ProjectClass {
    let kind = this.classes.get(f);
    if (!kind) {
      const home = this.homes.get(f) as Home;
      const [header] = hasClassSyntax(f) ? this.definitionsOf(f, home) : [];
      kind = new ProjectClass(this.nameOf(f), f, home.module, this.namesOf(home.module), this.baseOf(f, home), header);
      this.classes.set(f, kind);
      register(kind);
    }
    return kind;
  }

  /** Returns the class that another inherits from, if that is the project's. */
  private baseOf(f: Callee, { module }: Home): ProjectClass | undefined {
    const prototype: unknown = Object.getPrototypeOf(f.prototype);
    const base = isObject(prototype) ? (prototype.constructor as Callee | undefined) : undefined;
    if (!base || base.prototype !== prototype || isNative(base)) {
      return undefined;
    }
    // One that no variable at the top holds may still be written in the same file.
    if (!this.homes.has(base) && module.script.includes(codeOf(base).text)) {
      this.homes.set(base, { module, name: base.name });
    }
    return this.homes.has(base) ? this.classFor(base) : undefined;
  }

  findClass(module: SourceModule, name: string): DescribedClass | undefined {
    const names = this.namesOf(module);
    const declaration = names.declaration(name);
    if (declaration && declaration.keyword !== "class") {
      return this.interfaceFor(declaration);
    }
    const origin = names.origin(name);
    let value = module.declared[name];
    if (declaration) {
      value = this.valuesOf(declaration.module)[declaration.name];
    } else if (origin) {
      const { exports } = origin.module;
      value = (Object(exports) as Scope)[origin.name] ?? (origin.name === "default" ? exports : undefined);
    } else if (value === undefined && !module.hasTypes && !names.isForeign(name) && !(name in globalThis)) {
      return this.findRequiredClass(module, name.split(".").at(-1) ?? "");
    }
    return this.classes.get(value as Callee);
  }

  /** Returns the class for an interface, if the project has objects of it. */
  private interfaceFor(declaration: TypeDeclaration): ClosureClass | undefined {
    if (!this.interfaces.has(declaration)) {
      const operations = interfaceOperations(declaration, this);
      const kind = operations && new ClosureClass(declaration.name, declaration.module, operations);
      const isImplemented = kind !== undefined && this.findImplementations(declaration, kind);
      this.interfaces.set(declaration, isImplemented ? kind : undefined);
    }
    return this.interfaces.get(declaration);
  }

  /** Notes the classes that implement an interface, and reports whether there are any. */
  private findImplementations(declaration: TypeDeclaration, kind: ClosureClass): boolean {
    const isDeclaredBy = ({ module, interfaceNames }: ProjectClass): boolean =>
      interfaceNames.some((name) => this.namesOf(module).declaration(name) === declaration);
    // A class need not say so, if the interface is nothing but methods.
    const isAllMethods = kind.methods.length === kind.operations().length;
    const isMetBy = (other: DescribedClass): boolean =>
      isAllMethods && other !== kind && kind.methods.every((name) => hasMethod(other, name));
    const classes = [...this.classes.values()].filter((other) => isDeclaredBy(other) || isMetBy(other));
    const found = [...classes, ...[...this.factories.values()].filter(isMetBy)];
    // Wrappers alone, such as a cache, give no first object.
    if (found.every((other) => other instanceof ProjectClass && other.isMadeFrom(declaration.name))) {
      return false;
    }
    kind.isInterface = true;
    this.implementations.set(kind, found);
    if (declaration.module.code.at(declaration.at - 2) === "export") {
      this.exportedInterfaces.add(kind);
    }
    return true;
  }

  /** Returns the class of a name among those that a module without types exports or may have required. */
  private findRequiredClass(module: SourceModule, name: string): DescribedClass | undefined {
    if (!classNamed(name)) {
      return undefined;
    }
    const exports = [module, ...module.imports.values()].flatMap((other) => this.exportsOf(other));
    return this.classes.get(exports.find((other) => other.name === name)?.value as Callee);
  }

  /** Notes a class for the objects that a function returns, if those are objects of closures. */
  private findFactory(f: Callee, module: SourceModule): void {
    const [source, overload] = this.sourcesOf(f);
    if (!source || overload) {
      return;
    }
    const name = this.nameOf(f);
    const declaration = this.namesOf(module).declaration(resultName(source) ?? "");
    const declared = declaration && interfaceOperations(declaration, this);
    const operations = declared ?? (declaration ? undefined : returnedOperations(source));
    if (!operations || (!productName(name) && !isMostlyMethods(operations))) {
      return;
    }
    const known = declaration && this.interfaces.get(declaration);
    const wrapsClass = this.findClass(module, constructedName(source) ?? "") !== undefined;
    const className = (wrapsClass ? undefined : productName(name)) ?? declaration?.name ?? name;
    if (!known && classNamed(className)) {
      return;
    }
    const kind = known ?? new ClosureClass(className, declaration?.module ?? module, operations);
    register(kind);
    if (declaration && !known) {
      this.interfaces.set(declaration, kind);
      this.findImplementations(declaration, kind);
    }
    // Another function that returns an interface only makes its objects, as a parser does.
    if (!declaration || (!wrapsClass && productName(name) === kind.name)) {
      kind.value = f;
      this.factories.set(f, kind);
    }
  }

  /** Returns a class for the objects of closures that a member returns, if it declares an interface with a method. */
  private closureClassOf(source: FunctionSource, owner: DescribedClass | undefined): ClosureClass | undefined {
    const declaration = this.namesOf(source.module).declaration(resultName(source) ?? "");
    const operations = owner && declaration && interfaceOperations(declaration, this);
    if (!declaration || !operations || classNamed(declaration.name)) {
      return undefined;
    }
    const kind = new ClosureClass(declaration.name, declaration.module, operations);
    register(kind);
    this.interfaces.set(declaration, kind);
    return kind;
  }

  /** Returns the class of which a function returns one object. That of "this" is given for a member. */
  productOf(source: FunctionSource, owner?: DescribedClass, depth = 0): DescribedClass | undefined {
    const find = (name: string | undefined): DescribedClass | undefined =>
      name === "this" ? owner : this.findClass(source.module, name ?? "");
    const product = find(resultName(source)) ?? find(constructedName(source)) ?? this.closureClassOf(source, owner);
    const delegate = product ? undefined : (source.module.declared[delegateName(source) ?? ""] as Callee);
    if (!delegate || !this.homes.has(delegate) || depth === MAX_DELEGATES) {
      return product;
    }
    const [inner, overload] = this.sourcesOf(delegate);
    const known = this.classes.get(delegate) ?? this.factories.get(delegate);
    return known ?? (inner && !overload ? this.productOf(inner, undefined, depth + 1) : undefined);
  }
}
