// Reads the members of an interface, or of another named type of objects, with those that it inherits.

import type { Operation } from "./classes";
import { declaredOperations, isCalled } from "./factories";
import type { Surroundings, TypeDeclaration } from "./names";
import { isObject, type Scope } from "./objects";
import type { Type } from "./protocol";
import { methodAsCallback } from "./stubs";
import { bodyBrace, membersOf, namesAfter, skipAngles, type Member } from "./syntax";

function ownMembers({ module: { code }, keyword, at }: TypeDeclaration): Member[] {
  if (keyword !== "type" && keyword !== "interface") {
    return [];
  }
  const brace = keyword === "type" ? skipAngles(code, at + 1) + 1 : bodyBrace(code, at);
  return code.at(brace) === "{" ? membersOf(code, brace, "declaration") : [];
}

/** Returns an interface, and then those of the project's that it extends. */
function withBases(declaration: TypeDeclaration, project: Surroundings): TypeDeclaration[] {
  const found = new Set([declaration]);
  // The set grows meanwhile.
  for (const { module, keyword, at } of found) {
    for (const name of keyword === "interface" ? namesAfter(module.code, at, "extends") : []) {
      found.add(project.namesOf(module).declaration(name) ?? declaration);
    }
  }
  return [...found];
}

/** Returns the members of an interface, if it has a method. */
export function interfaceOperations(declaration: TypeDeclaration, project: Surroundings): Operation[] | undefined {
  const operations: Operation[] = [];
  for (const part of withBases(declaration, project)) {
    const own = declaredOperations(part.module, part.module.code, ownMembers(part));
    operations.push(...own.filter(({ name }) => !operations.some((earlier) => earlier.name === name)));
  }
  return operations.some(isCalled) ? operations : undefined;
}

/**
 * Returns the type of a callback that is passed as an object's method, if an interface has just that one member.
 * A property that holds a function is no method here, since that is how a record of options is written.
 */
export function callbackType(
  declaration: TypeDeclaration,
  asRecord: () => Type,
  project: Surroundings,
): Type | undefined {
  const [member, another] = withBases(declaration, project).flatMap(ownMembers);
  if (member?.signature === undefined || another || member.optional || member.modifiers.length > 0) {
    return undefined;
  }
  const [field, anotherField] = asRecord().fields ?? [];
  if (!field || anotherField || field.name.startsWith("[")) {
    return undefined;
  }
  const accepts = (object: unknown): boolean => isObject(object) && typeof (object as Scope)[field.name] === "function";
  return { ...methodAsCallback(field), accepts, asRecord };
}
