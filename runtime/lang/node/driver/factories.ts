// Describes the objects of closures that a function returns as a class, although no prototype stands for them.

import { isPrivateName, type DescribedClass, type Operation } from "./classes";
import { endsExpression, returnedValues, textOf, type FunctionSource } from "./functions";
import type { SourceModule } from "./modules";
import type { TypeDeclaration } from "./names";
import { isInstance, type Callee } from "./objects";
import type { Type } from "./protocol";
import * as syntax from "./syntax";
import { isWord, type Code } from "./tokens";

export class ClosureClass implements DescribedClass {
  readonly hidden = new Set<string>();
  readonly exposed = new Map<string, string>();
  readonly methods: string[];
  value: Callee | undefined;

  constructor(
    readonly name: string,
    readonly module: SourceModule,
    private readonly members: Operation[],
  ) {
    this.methods = members.filter(isCalled).flatMap(({ name, key }) => (key ? [] : [name]));
  }

  operations(): Operation[] {
    return this.members;
  }

  texts(): Code[] {
    return [];
  }

  hasState(): boolean {
    return true;
  }

  type(): Type {
    return { kind: "object", name: this.name, sealed: true, accepts: (object) => isInstance(object, this) };
  }
}

function isCalled({ role, isRead }: Operation): boolean {
  return role === "method" && !isRead;
}

/** Tells an object that is there for its methods from data that holds a function. */
export function isMostlyMethods(operations: Operation[]): boolean {
  return 2 * operations.filter(({ role }) => role !== "field").length > operations.length;
}

/** Returns the operation for a member. If that is a function, its signature begins at an index. */
function operationOf(module: SourceModule, code: Code, member: syntax.Member, at: number | undefined): Operation {
  const { name, modifiers, doc } = member;
  const source = at === undefined ? undefined : { module, code, at, doc };
  const method = modifiers.includes("set") ? "setter" : "method";
  return {
    role: source ? method : "field",
    name: name === syntax.ITERATOR ? "iterator" : name,
    key: name === syntax.ITERATOR ? Symbol.iterator : undefined,
    isRead: !source || modifiers.includes("get"),
    isHidden: isPrivateName(name),
    sources: source ? [source] : [],
    text: source && textOf(source),
  };
}

/** Returns the members of the type whose brace is at an index, if it has a method. */
function declaredOperations(module: SourceModule, code: Code, brace: number): Operation[] | undefined {
  const members = code.at(brace) === "{" ? syntax.membersOf(code, brace, "declaration") : [];
  const operations = members
    .filter((member) => member.name !== "" && !member.optional)
    .map((member) => {
      const open = member.type === undefined ? -1 : syntax.skipAngles(code, member.type);
      const isFunction = code.at(open) === "(" && code.at(code.skip(open)) === "=>";
      const operation = operationOf(module, code, member, isFunction ? open : member.signature);
      return { ...operation, text: undefined }; // what follows the arrow of a type is no body
    });
  return operations.some(isCalled) ? operations : undefined;
}

/** Returns the members of an interface or another named type, if it has a method. */
export function interfaceOperations({ module, keyword, at }: TypeDeclaration): Operation[] | undefined {
  const { code } = module;
  const brace = keyword === "type" ? syntax.skipAngles(code, at + 1) + 1 : syntax.bodyBrace(code, at);
  return keyword === "type" || keyword === "interface" ? declaredOperations(module, code, brace) : undefined;
}

/** Returns the members of what a function returns, if its syntax shows that to be an object with a method. */
export function returnedOperations(source: FunctionSource): Operation[] | undefined {
  const { module, code } = source;
  const { result, body = 0 } = syntax.outlineFunction(code, source.at);
  if (result !== undefined && code.at(result) === "{" && syntax.typeEnd(code, result) === code.skip(result)) {
    return declaredOperations(module, code, result);
  }
  const [value, another] = returnedValues(source);
  if (value === undefined || another !== undefined) {
    return undefined;
  }
  const start = code.spells(value, "Object", ".", "freeze", "(") ? value + 3 : value;
  const brace = code.at(start) === "(" ? start + 1 : start;
  if (code.at(brace) !== "{" || !endsExpression(code, code.skip(start))) {
    return undefined;
  }
  const members = syntax.membersOf(code, brace, "literal").filter((member) => member.name !== "");
  const operations = members.map((member) => {
    const given = member.value ?? member.at;
    const isName = isWord(code.at(given)) && endsExpression(code, given + 1) && code.at(body) === "{";
    const at = (isName ? syntax.localValue(code, body, code.at(given)) : member.value) ?? -1;
    return operationOf(module, code, member, syntax.beginsFunction(code, at) ? at : member.signature);
  });
  // An iterator is drained, and data that can only print itself is compared as data.
  const isService = (operation: Operation): boolean =>
    isCalled(operation) && !operation.key && !["toString", "toJSON", "valueOf"].includes(operation.name);
  const isIterator = operations.some(({ key }) => key) && operations.some(({ name }) => name === "next");
  return operations.some(isService) && !isIterator ? operations : undefined;
}
