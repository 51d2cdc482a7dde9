// Describes what the loaded modules offer. Their values say what there is, and their source gives the parameters.

import { isPrivateName, ProjectClass, type DescribedClass, type Operation } from "./classes";
import { exportsOf, type Export } from "./exports";
import { hasResult, parametersOf, resultOf, type FunctionSource } from "./functions";
import type { Layout, Modules, SourceModule } from "./modules";
import { classNamed, isObject, type Callee, type ObjectClass, type Scope } from "./objects";
import { Project } from "./project";
import { mismatch, type Signature } from "./protocol";
import { functionClass, returnedBy, withoutNull, type Maker, type Returned } from "./returned";
import { codeOf, isNative } from "./syntax";
import { unquote } from "./tokens";

/** A variable at the top of a module that holds a function. */
export interface Variable {
  value: Callee;
  set(value: unknown): void;
}

export interface Callable {
  signature: Signature;
  invoke(receiver: unknown, args: unknown[]): unknown;
  /** The class of its receiver. */
  owner?: ObjectClass;
  /** The class of its result. */
  product?: ObjectClass;
  variable?: Variable;
}

/** A function that may return another, with the module whose names it uses. */
type PlacedMaker = Maker & { module: SourceModule };

/** Returns the callables of a library, and the names of its own kinds of error. */
export function describe(modules: Modules, layout: Layout): { callables: Callable[]; errors: string[] } {
  const loaded = (files: string[]): SourceModule[] =>
    files.flatMap((file) => modules.get(file) ?? []).filter((module) => modules.loaded.has(module));
  const offered = new Map<Callee, Export>();
  for (const module of loaded(layout.offered)) {
    const exported = exportsOf(module);
    // All the functions of a script that exports none are public.
    const isScript = !layout.isPackage && exported.every(({ namespace }) => namespace !== undefined);
    for (const found of isScript ? [...exported, ...declaredFunctions(module)] : exported) {
      if (!isPrivateName(found.name) && isBetterName(found, offered.get(found.value))) {
        offered.set(found.value, found);
      }
    }
  }
  const project = new Project(modules, offered);
  const callables = new Describer(project, offered).list(loaded(layout.files));
  return { callables, errors: errorNames(project, [...modules.loaded]) };
}

function declaredFunctions(module: SourceModule): Export[] {
  return Object.entries(module.declared)
    .filter(([, value]) => typeof value === "function")
    .map(([name, value]) => ({ name, value: value as Callee }));
}

/** Of several exports of one function, the one outside a namespace and under the function's own name is listed. */
function isBetterName(found: Export, earlier: Export | undefined): boolean {
  if (!earlier || (earlier.namespace === undefined) !== (found.namespace === undefined)) {
    return !earlier || found.namespace === undefined;
  }
  return found.name === found.value.name && found.holder !== undefined && earlier.name !== found.name;
}

function isErrorClass(kind: DescribedClass): boolean {
  return kind.prototype instanceof Error;
}

/** Returns the project's classes of errors, and the codes and names that it gives to errors of other classes. */
function errorNames(project: Project, modules: SourceModule[]): string[] {
  const names = [...project.classes.values()].filter(isErrorClass).map((kind) => kind.name);
  for (const { code } of modules) {
    for (const index of [...code.findAll("code", "="), ...code.findAll("name", "=")]) {
      const variable = code.at(index - 2);
      const isThrown = code.at(index - 1) === "." && code.findAll("throw", variable).length > 0;
      if (isThrown && /^["']/.test(code.at(index + 2))) {
        names.push(unquote(code.at(index + 2)));
      }
    }
  }
  return [...new Set(names)];
}

class Describer {
  private readonly callables: Callable[] = [];
  private readonly listed = new Set<unknown>();
  /** The members of each class that its objects show, if the class itself is not public. */
  private readonly unreached = new Map<ObjectClass, Callable[]>();
  /** The callables that may return a function, and have not been looked at for that. */
  private readonly unexamined = new Map<Callable, PlacedMaker>();

  constructor(
    private readonly project: Project,
    private readonly offered: Map<Callee, Export>,
  ) {}

  list(modules: SourceModule[]): Callable[] {
    const { project } = this;
    for (const module of modules) {
      for (const { value } of [...declaredFunctions(module), ...project.exportsOf(module)]) {
        const home = project.homes.get(value);
        if (home && (home.module === module || this.offered.has(value))) {
          this.addValue(value);
        }
      }
    }
    // A returned function may name further classes, whose methods may return functions.
    do {
      this.addMentioned();
      this.publishProducts();
    } while (this.addReturnedFunctions());
    return this.callables;
  }

  /** Adds the classes of other files that the signatures name, and the functions that make those. */
  private addMentioned(): void {
    const { project } = this;
    const makers = new Map<ObjectClass, Callee[]>();
    for (const f of [...project.exported].filter((f) => !this.listed.has(f) && !project.classes.has(f))) {
      const product = project.factories.get(f) ?? project.productOf(project.sourcesOf(f)[0] as FunctionSource);
      if (product) {
        makers.set(product, [...(makers.get(product) ?? []), f]);
      }
    }
    // The set grows meanwhile.
    for (const kind of project.mentioned) {
      this.addClass(kind as DescribedClass);
      makers.get(kind)?.forEach((f) => this.addValue(f));
      for (const other of project.implementations.get(kind) ?? []) {
        project.mentioned.add(other);
        if (other.value) {
          this.addValue(other.value);
        }
      }
    }
  }

  /** Makes public the members of the classes whose objects a user can get, though not construct. */
  private publishProducts(): void {
    const queue = this.callables.filter(({ signature }) => signature.public);
    for (const { product } of queue) {
      for (const member of (product && this.unreached.get(product)) ?? []) {
        Object.assign(member.signature, { public: true, private: false });
        queue.push(member);
      }
      this.unreached.delete(product as ObjectClass);
    }
  }

  /** Adds a method "call" for each public callable that returns a function, and reports whether there was any. */
  private addReturnedFunctions(): boolean {
    const count = this.callables.length;
    const classes = new Set<string>();
    for (const [maker, { module, source, result }] of this.unexamined) {
      if (!maker.signature.public) {
        continue;
      }
      this.unexamined.delete(maker);
      const names = this.project.namesOf(module);
      const returned = returnedBy({ source, result: result ?? (source && resultOf(source, names)) }, names);
      const { class: owner, name, module: file } = maker.signature;
      const className = owner ? `${owner}.${name}()` : `${name}()`;
      // Overloads would share one class, so only the first has it.
      if (returned && !classes.has(`${file} ${className}`)) {
        classes.add(`${file} ${className}`);
        this.addReturned(maker, className, returned, module);
      }
    }
    return this.callables.length > count;
  }

  private addReturned(maker: Callable, className: string, returned: Returned, module: SourceModule): void {
    const owner = functionClass(className);
    maker.product = owner;
    maker.signature.makes = className;
    const result = withoutNull(returned.result);
    const declared = result?.kind === "object" && result.accepts ? classNamed(result.name ?? "") : undefined;
    const product = declared ?? (returned.source && this.noteProduct(returned.source));
    const signature: Signature = {
      role: "method",
      class: className,
      name: "call",
      file: maker.signature.file,
      module: maker.signature.module,
      makes: product?.name,
      public: true,
      hasResult: returned.hasResult,
      lenient: !module.hasTypes,
      problem: returned.params ? undefined : "its parameters are not known",
      params: returned.params ?? [],
    };
    const invoke = (f: unknown, args: unknown[]): unknown =>
      typeof f === "function" ? Reflect.apply(f, undefined, args) : mismatch(`it needs a ${className}`);
    this.add({ signature, invoke, owner, product }, { ...returned, module });
  }

  private add(callable: Callable, maker: PlacedMaker | undefined): void {
    this.callables.push(callable);
    if (maker && !callable.product && callable.signature.hasResult) {
      this.unexamined.set(callable, maker);
    }
  }

  private addValue(f: Callee): void {
    const kind = this.project.classes.get(f);
    if (kind) {
      this.addClass(kind);
    } else if (!this.listed.has(f)) {
      this.listed.add(f);
      this.addFunction(f);
    }
  }

  private visibility(f: Callee | undefined): Pick<Signature, "public" | "private"> {
    const isPublic = f !== undefined && this.offered.has(f);
    return { public: isPublic, private: f !== undefined && !isPublic && !this.project.exported.has(f) };
  }

  private addFunction(f: Callee): void {
    const { project } = this;
    const { holder, namespace } = this.offered.get(f) ?? {};
    const factory = project.factories.get(f);
    for (const source of project.sourcesOf(f)) {
      const { module } = source;
      const product = factory ?? this.noteProduct(source);
      const name = project.homes.get(f)?.name ?? "";
      const set = module.declared[name] === f && Object.hasOwn(module.setters, name) && module.setters[name];
      const signature: Signature = {
        role: factory ? "constructor" : "function",
        class: factory?.name ?? namespace,
        name: project.nameOf(f),
        file: module.file,
        module: (factory?.module ?? module).file,
        makes: product?.name,
        ...this.visibility(f),
        hasResult: hasResult(codeOf(f)),
        // Without types, nothing says which arguments may be left out.
        lenient: !module.hasTypes,
        problem: isNative(f) && source.code === codeOf(f) ? "its parameters are not known" : undefined,
        params: parametersOf(source, project.namesOf(module), codeOf(f)),
      };
      const invoke = (_: unknown, args: unknown[]): unknown => Reflect.apply(f, holder, args);
      this.add({ signature, invoke, product, variable: set ? { value: f, set } : undefined }, { module, source });
    }
    if (factory) {
      this.addClass(factory);
    }
  }

  private noteProduct(source: FunctionSource, owner?: DescribedClass): DescribedClass | undefined {
    const product = this.project.productOf(source, owner);
    if (!product || isErrorClass(product)) {
      return undefined;
    }
    this.project.mentioned.add(product);
    return product;
  }

  private addClass(kind: DescribedClass): void {
    if (this.listed.has(kind) || isErrorClass(kind)) {
      return;
    }
    this.listed.add(kind);
    const visibility = this.isPublicInterface(kind) ? { public: true } : this.visibility(kind.value);
    this.mentionInterfacesOf(kind);
    const isStateless = !kind.hasState();
    const shown: Callable[] = [];
    for (const operation of kind.operations()) {
      for (const source of operation.sources.length > 0 ? operation.sources : [undefined]) {
        const callable = this.describeOperation(kind, operation, source);
        Object.assign(callable.signature, operation.isHidden ? { private: true } : visibility);
        callable.signature.stateless = isStateless && operation.role === "method" && !operation.isRead;
        this.add(callable, source && { module: source.module, source });
        if (callable.owner && !operation.isHidden) {
          shown.push(callable);
        }
      }
    }
    if (!visibility.public) {
      this.unreached.set(kind, shown);
    }
  }

  /** An interface has no value to export, so it is taken to be offered along with a class that implements it. */
  private isPublicInterface(kind: DescribedClass): boolean {
    const { exportedInterfaces, implementations } = this.project;
    const isOffered = ({ value }: DescribedClass): boolean => value !== undefined && this.offered.has(value);
    return !kind.value && exportedInterfaces.has(kind) && (implementations.get(kind) ?? []).some(isOffered);
  }

  private mentionInterfacesOf(kind: DescribedClass): void {
    for (const name of kind instanceof ProjectClass ? kind.interfaceNames : []) {
      const implemented = this.project.findClass(kind.module, name);
      if (implemented) {
        this.project.mentioned.add(implemented);
      }
    }
  }

  private describeOperation(kind: DescribedClass, operation: Operation, source: FunctionSource | undefined): Callable {
    const { role, name, text } = operation;
    const module = source?.module ?? kind.module;
    const names = this.project.namesOf(module);
    const product = role === "constructor" ? kind : source && this.noteProduct(source, kind);
    const returnsValue = text ? hasResult(text) : !source || resultOf(source, names)?.kind !== "null";
    const params = source ? parametersOf(source, names, text, kind.texts()) : [];
    const signature: Signature = {
      role,
      class: kind.name,
      name,
      file: (role === "constructor" ? kind.module : module).file,
      module: kind.module.file,
      makes: product?.name,
      hasResult: role !== "constructor" && role !== "setter" && returnsValue,
      lenient: !module.hasTypes,
      params,
    };
    const owner = role === "constructor" || role === "function" ? undefined : kind;
    return { signature, invoke: invokerOf(kind, operation), owner, product };
  }
}

function invokerOf(kind: DescribedClass, { role, name, key, isRead }: Operation): Callable["invoke"] {
  const value = kind.value as Callee;
  if (role === "constructor") {
    return (_, args) => Reflect.construct(value, args);
  }
  // Any object will do for a class without state.
  const anyObject = (): unknown =>
    kind.prototype && !kind.hasState() ? Reflect.construct(value, []) : mismatch(`${name} needs a ${kind.name}`);
  let standIn: unknown;
  return (receiver, args) => {
    const object = (role === "function" ? value : (receiver ?? (standIn ??= anyObject()))) as Scope;
    if (role === "setter") {
      object[name] = args[0];
      return undefined;
    }
    const member: unknown = Reflect.get(object, key ?? name);
    if (isRead) {
      return member;
    }
    const result: unknown = Reflect.apply(member as Callee, object, args);
    // What a class is iterated with need not be iterable itself.
    return key && isObject(result) ? iterate(result as Iterator<unknown>) : result;
  };
}

function* iterate(iterator: Iterator<unknown>): Generator<unknown> {
  yield* { [Symbol.iterator]: () => iterator };
}
