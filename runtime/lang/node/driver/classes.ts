// Describes a class of the project, from its prototype and its source.

import { hasClassSyntax, isClass } from "./exports";
import { callableSignatures, ownSource, parametersOf, textOf, type FunctionSource } from "./functions";
import type { SourceModule } from "./modules";
import type { ModuleNames } from "./names";
import { isInstance, type Callee, type ObjectClass, type Scope } from "./objects";
import { ArgumentError, mismatch, type Param, type Signature, type Type } from "./protocol";
import { Reader } from "./signatures";
import * as syntax from "./syntax";
import type { Code } from "./tokens";

/** A way to use a class or one of its objects. */
export interface Operation {
  role: Signature["role"];
  name: string;
  /** The property, if it is not the name. */
  key?: symbol;
  /** Whether the property is read, and not called. */
  isRead?: boolean;
  isHidden: boolean;
  /** One for each overload. A field has none. */
  sources: FunctionSource[];
  /** The function's text, if it is known. */
  text?: Code;
}

/** A class as the API needs it. */
export interface DescribedClass extends ObjectClass {
  module: SourceModule;
  /** The class itself, or its factory. */
  value?: Callee;
  operations(): Operation[];
  /** The code that uses its objects as "this". */
  texts(): Code[];
  hasState(): boolean;
}

/** Matches the body of a getter that does no more than return a field. */
const PLAIN_GETTER = /^\(\s*\)\s*\{\s*return this\.([#\w$]+);?\s*\}$/;

export function isPrivateName(name: string): boolean {
  return /^[_#]/.test(name);
}

function hides(modifiers: string[]): boolean {
  return modifiers.includes("private") || modifiers.includes("protected");
}

export class ProjectClass implements DescribedClass {
  readonly prototype: object;
  readonly hidden: Set<string>;
  readonly exposed: Map<string, string>;
  /** The names of the interfaces that its header lists. */
  readonly interfaceNames: string[];
  /** The members that its source declares, by name. */
  private readonly members = new Map<string, syntax.Member[]>();
  private readonly code: Code;
  private readonly isAbstract: boolean;
  private cachedType: Type | undefined;
  private cachedTexts: Code[] | undefined;

  /** The header is the index in the module's source at which the class is declared, if that is known. */
  constructor(
    readonly name: string,
    readonly value: Callee,
    readonly module: SourceModule,
    private readonly names: ModuleNames,
    private readonly base: ProjectClass | undefined,
    header: number | undefined,
  ) {
    this.prototype = value.prototype as object;
    this.hidden = new Set(base?.hidden);
    this.exposed = new Map(base?.exposed);
    this.code = header === undefined ? syntax.codeOf(value) : module.code;
    this.isAbstract = header !== undefined && this.code.at(header - 2) === "abstract";
    this.interfaceNames = header === undefined ? [] : syntax.namesAfter(this.code, header, "implements");
    if (hasClassSyntax(value)) {
      this.readMembers(syntax.bodyBrace(this.code, header ?? 0));
    }
    this.findPlainGetters();
  }

  private readMembers(brace: number): void {
    for (const member of syntax.membersOf(this.code, brace, "declaration")) {
      this.members.set(member.name, [...(this.members.get(member.name) ?? []), member]);
      if (member.name === "constructor") {
        this.hideParameterProperties(syntax.outlineFunction(this.code, member.at).params);
      } else if (!member.modifiers.includes("static") && !member.modifiers.includes("set")) {
        this.noteVisibility(member);
      }
    }
  }

  /** Reports whether its constructor has a parameter that is declared with a type. */
  isMadeFrom(typeName: string): boolean {
    const { code } = this;
    return (this.members.get("constructor") ?? []).some((member) => {
      const open = syntax.outlineFunction(code, member.at).params;
      for (let i = open + 1; i < code.skip(open); i++) {
        if (code.at(i) === ":" && code.at(i + 1) === typeName && [",", ")"].includes(code.at(i + 2))) {
          return true;
        }
      }
      return false;
    });
  }

  /** A class can make public what its base protects. */
  private noteVisibility({ name, modifiers }: syntax.Member): void {
    if (hides(modifiers)) {
      this.hidden.add(name);
    } else {
      this.hidden.delete(name);
    }
  }

  /** A constructor's parameter can declare a field too. */
  private hideParameterProperties(open: number): void {
    const { code } = this;
    for (let i = open + 1; i < code.skip(open); i = code.skip(i)) {
      if (hides([code.at(i)])) {
        const words = [1, 2, 3].map((ahead) => code.at(i + ahead));
        this.hidden.add(words.find((word) => word !== "readonly" && word !== "override") ?? "");
      }
    }
  }

  private findPlainGetters(): void {
    for (const [name, { get, value }] of Object.entries(Object.getOwnPropertyDescriptors(this.prototype))) {
      const key = get ? name : /^get([A-Z].*)/.exec(name)?.[1]?.replace(/^./, (first) => first.toLowerCase());
      const getter: unknown = get ?? value;
      if (key === undefined || typeof getter !== "function" || this.hides(name)) {
        continue;
      }
      const field = PLAIN_GETTER.exec(textOf(ownSource(this.module, getter as Callee))?.text ?? "")?.[1];
      const canBeRead = get !== undefined || !field?.startsWith("#");
      if (field?.replace(/^[_#]+/, "") === key && canBeRead) {
        this.exposed.set(field, key);
      }
    }
  }

  private hides(name: string): boolean {
    return isPrivateName(name) || this.hidden.has(name);
  }

  private sourceOf(member: syntax.Member, at: number): FunctionSource {
    return { module: this.module, code: this.code, at, doc: member.doc };
  }

  /** Returns the operation for one of the class's own functions. */
  private operation(role: Operation["role"], name: string, f: Callee | undefined, accessor?: string): Operation {
    const members = (this.members.get(name) ?? []).filter(
      ({ modifiers }) =>
        modifiers.includes("static") === (role === "function") && (!accessor || modifiers.includes(accessor)),
    );
    const declared = members.flatMap((member) => {
      const isFunction = member.value !== undefined && syntax.beginsFunction(this.code, member.value);
      const at = isFunction ? member.value : member.signature;
      return at === undefined ? [] : [this.sourceOf(member, at)];
    });
    const own = f ? [ownSource(this.module, f, this.names.doc(name))] : [];
    const sources = declared.length > 0 ? callableSignatures(declared) : own;
    const isHidden = isPrivateName(name) || members.some((member) => hides(member.modifiers));
    const text = f ? syntax.codeOf(f) : sources[0] && textOf(sources[0]);
    if (name === syntax.ITERATOR) {
      return { role, name: "iterator", key: Symbol.iterator, isHidden, sources, text };
    }
    return { role, name, isRead: accessor === "get", isHidden, sources, text };
  }

  /** Returns the constructor that it has or inherits. */
  private constructorOperation(): Operation {
    const common = { role: "constructor", name: this.name } as const;
    if (!hasClassSyntax(this.value)) {
      const source = ownSource(this.module, this.value, this.names.doc(this.value.name));
      return { ...common, isHidden: false, sources: [source], text: source.code };
    }
    if (!this.members.has("constructor")) {
      return { isHidden: false, sources: [], ...this.base?.constructorOperation(), ...common };
    }
    const code = syntax.codeOf(this.value);
    const compiled = syntax.membersOf(code, syntax.bodyBrace(code, 0), "declaration");
    const at = compiled.find((member) => member.name === "constructor")?.at;
    const text = at === undefined ? undefined : textOf({ module: this.module, code, at });
    return { ...this.operation("constructor", "constructor", undefined), ...common, text };
  }

  private allMethods(): Operation[] {
    const found: Operation[] = [];
    for (const key of Reflect.ownKeys(this.prototype)) {
      const name = key === Symbol.iterator ? syntax.ITERATOR : key;
      if (typeof name !== "string" || name === "constructor") {
        continue;
      }
      const { get, set, value } = Object.getOwnPropertyDescriptor(this.prototype, key) as PropertyDescriptor;
      if (get) {
        found.push(this.operation("method", name, get, "get"));
      }
      if (set) {
        found.push(this.operation("setter", name, set, "set"));
      }
      if (typeof value === "function") {
        found.push(this.operation("method", name, value as Callee));
      }
    }
    for (const member of this.instanceMembers()) {
      const isAbstract = member.signature !== undefined && member.modifiers.includes("abstract");
      if (isAbstract || (member.value !== undefined && syntax.beginsFunction(this.code, member.value))) {
        const accessor = member.modifiers.find((word) => word === "get");
        found.push(this.operation("method", member.name, undefined, accessor));
      }
    }
    return [...found, ...(this.base?.allMethods() ?? [])];
  }

  private instanceMembers(): syntax.Member[] {
    return [...this.members.values()].flat().filter(({ name, modifiers }) => name && !modifiers.includes("static"));
  }

  private staticFunctions(): Operation[] {
    const own = Object.entries(Object.getOwnPropertyDescriptors(this.value))
      .filter(([, { value }]) => typeof value === "function" && !isClass(value as Callee))
      .map(([name, { value }]) => this.operation("function", name, value as Callee));
    const inherits = this.base && Object.getPrototypeOf(this.value) === this.base.value;
    return inherits ? [...own, ...this.base.staticFunctions()] : own;
  }

  /** Returns the fields that are declared or assigned to. One that is assigned a function is a method. */
  private fields(): Operation[] {
    const found = new Map<string, Operation>();
    const add = (name: string, source?: FunctionSource): void => {
      const sources = source ? [source] : [];
      const role = source ? "method" : "field";
      const text = source && textOf(source);
      found.set(name, found.get(name) ?? { role, name, isRead: !source, isHidden: this.hides(name), sources, text });
    };
    for (const code of this.texts()) {
      for (const { name, index } of syntax.propertiesUsed(code, "this")) {
        if (syntax.isAssignment(code, index + 1)) {
          const isFunction = syntax.beginsFunction(code, index + 2);
          add(name, isFunction ? { module: this.module, code, at: index + 2 } : undefined);
        }
      }
    }
    this.declaredFields().forEach((member) => add(member.name));
    return [...found.values(), ...(this.base?.fields() ?? [])];
  }

  private declaredFields(): syntax.Member[] {
    return this.instanceMembers().filter(
      ({ signature, value }) => signature === undefined && (!value || !syntax.beginsFunction(this.code, value)),
    );
  }

  operations(): Operation[] {
    const constructor = this.constructorOperation();
    const all = this.isAbstract || constructor.isHidden ? [] : [constructor];
    const seen = new Set<string>();
    for (const operation of [...this.allMethods(), ...this.staticFunctions(), ...this.fields()]) {
      const key = `${operation.role.replace("field", "method")} ${operation.name}`;
      if (!seen.has(key) && !operation.name.startsWith("#")) {
        all.push(operation);
      }
      seen.add(key);
    }
    return all;
  }

  texts(): Code[] {
    if (!this.cachedTexts) {
      const own = syntax.codeOf(this.value);
      const added = Object.values(Object.getOwnPropertyDescriptors(this.prototype))
        .flatMap(({ value, get, set }): unknown[] => [value, get, set])
        .filter((f) => typeof f === "function" && f !== this.value && !hasClassSyntax(this.value))
        .map((f) => syntax.codeOf(f as Callee));
      this.cachedTexts = [own, ...added, ...(this.base?.texts() ?? [])];
    }
    return this.cachedTexts;
  }

  /** Reports whether it inherits from something that is not the project's. */
  private hasForeignBase(): boolean {
    return this.base?.hasForeignBase() ?? Object.getPrototypeOf(this.prototype) !== Object.prototype;
  }

  /** An object has no state if it is made from nothing, and its methods use "this" only to call each other. */
  hasState(): boolean {
    const { text, isHidden } = this.constructorOperation();
    const isEmpty = !text || text.spells(syntax.outlineFunction(text, 0).params, "(", ")", "{", "}");
    if (!isEmpty || isHidden || this.isAbstract || this.hasForeignBase() || this.fields().length > 0) {
      return true;
    }
    const callsMethod = (code: Code, at: number): boolean => code.at(at + 1) === "." && code.at(at + 3) === "(";
    return this.texts().some((code) => code.findAll("this").some((index) => !callsMethod(code, index)));
  }

  type(): Type {
    if (!this.cachedType) {
      // Within its own fields, a record is known only by its name.
      const accepts = (object: unknown): boolean => isInstance(object, this);
      this.cachedType = { kind: "object", name: this.name, sealed: true, accepts };
      const record = this.recordType();
      this.cachedType = record ? { kind: "object", name: this.name, accepts, ...record } : this.cachedType;
    }
    return this.cachedType;
  }

  /** Returns the fields of a class that is no more than those, and how its users would make an object of them. */
  private recordType(): Pick<Type, "fields" | "make"> | undefined {
    const { text, sources, isHidden } = this.constructorOperation();
    const fields = this.fields();
    const isOpen = fields.length > 0 && fields.every((field) => field.role === "field" && !field.isHidden);
    const inherits = Object.getPrototypeOf(this.prototype) !== Object.prototype;
    if (!isOpen || inherits || isHidden || this.isAbstract || sources.length > 1) {
      return undefined;
    }
    const [source] = sources;
    if (!source || !text) {
      return this.recordWithoutConstructor(fields.length);
    }
    const params = parametersOf(source, this.names, text, this.texts());
    const stored = storedFields(text, this.names);
    if (stored?.length !== fields.length || stored.length !== params.length) {
      return undefined;
    }
    const make = (data: Scope): unknown => this.construct(stored.map((name) => data[name]));
    return { fields: params.map((param, i) => ({ ...param, name: stored[i] ?? "" })), make };
  }

  private recordWithoutConstructor(count: number): Pick<Type, "fields" | "make"> | undefined {
    const declared = this.declaredFields().filter((member) => !member.modifiers.includes("readonly"));
    const reader = new Reader(this.names, this.code);
    const fields = declared.map((member) => ({ ...reader.field(member), optional: member.optional || !!member.value }));
    const make = (data: Scope): unknown => Object.assign(this.construct([]), data);
    return declared.length === count ? { fields, make } : undefined;
  }

  private construct(args: unknown[]): object {
    try {
      return Reflect.construct(this.value, args) as object;
    } catch (error) {
      if (error instanceof Error && !(error instanceof ArgumentError)) {
        mismatch(`a ${this.name} cannot be made: ${error.message}`);
      }
      throw error;
    }
  }
}

/** Returns the field that a constructor stores each parameter in, if it does nothing else. */
function storedFields(text: Code, names: ModuleNames): string[] | undefined {
  const { params, body = 0, end } = syntax.outlineFunction(text, 0);
  const fields = new Map<string, string>();
  let i = body + 1;
  while (text.spells(i, "this", ".") && text.at(i + 3) === "=" && syntax.expressionEnd(text, i + 4) === i + 5) {
    fields.set(text.at(i + 4), text.at(i + 2));
    i += [";", ","].includes(text.at(i + 5)) ? 6 : 5;
  }
  const all: Param[] = new Reader(names, text, params).parameters();
  const stored = all.flatMap(({ name, variadic }) => (variadic ? [] : (fields.get(name) ?? [])));
  return i === end - 1 && stored.length === all.length && stored.length === fields.size ? stored : undefined;
}
