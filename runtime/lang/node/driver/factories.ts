// Describes the objects of closures that a function returns as a class, although no prototype stands for them.

import { isPrivateName, type DescribedClass, type Operation } from "./classes";
import { endsExpression, returnedValues, textOf, type FunctionSource } from "./functions";
import type { SourceModule } from "./modules";
import { isInstance, type Callee } from "./objects";
import type { Type } from "./protocol";
import * as syntax from "./syntax";
import { isWord, type Code } from "./tokens";

export class ClosureClass implements DescribedClass {
  readonly hidden = new Set<string>();
  readonly exposed = new Map<string, string>();
  readonly methods: string[];
  value: Callee | undefined;
  isInterface = false;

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

export function isCalled({ role, isRead }: Operation): boolean {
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

/** Returns the members that the objects of a type must have. */
export function declaredOperations(module: SourceModule, code: Code, members: syntax.Member[]): Operation[] {
  return members
    .filter((member) => member.name !== "" && !member.optional)
    .map((member) => {
      const open = member.type === undefined ? -1 : syntax.skipAngles(code, member.type);
      const isFunction = code.at(open) === "(" && code.at(code.skip(open)) === "=>";
      const operation = operationOf(module, code, member, isFunction ? open : member.signature);
      return { ...operation, text: undefined }; // what follows the arrow of a type is no body
    });
}

/** Returns the members of what a function returns, if its syntax shows that to be an object with a method. */
export function returnedOperations(source: FunctionSource): Operation[] | undefined {
  const { module, code } = source;
  const { result, body = 0 } = syntax.outlineFunction(code, source.at);
  if (result !== undefined && code.at(result) === "{" && syntax.typeEnd(code, result) === code.skip(result)) {
    const declared = declaredOperations(module, code, syntax.membersOf(code, result, "declaration"));
    return declared.some(isCalled) ? declared : undefined;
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
