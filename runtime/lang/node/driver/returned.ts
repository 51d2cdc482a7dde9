// Describes the function that a function returns, from its declared type or else from its syntax.

import { hasResult, namePatterns, parametersOf, resultOf, returnedValues, textOf } from "./functions";
import type { FunctionSource } from "./functions";
import type { ObjectClass } from "./objects";
import type { Param, Type } from "./protocol";
import { Reader, type Names } from "./signatures";
import { beginsFunction, outlineFunction } from "./syntax";

/** What is known of a function: where it is written, and the type of its result. */
export interface Maker {
  source?: FunctionSource;
  result?: Type;
}

/** A function that another returns. It may return one in turn. */
export interface Returned extends Maker {
  /** It is undefined if not even their number is known. */
  params?: Param[];
  hasResult: boolean;
}

/** Returns the class of the functions that one maker returns. */
export function functionClass(name: string): ObjectClass {
  const type = (): Type => ({ kind: "object", name, sealed: true });
  return { name, isFunction: true, hidden: new Set(), exposed: new Map(), type };
}

export function withoutNull(type: Type | undefined): Type | undefined {
  const parts = type?.kind === "union" ? type.items?.filter(({ kind }) => kind !== "null") : undefined;
  return parts?.length === 1 ? parts[0] : type;
}

/** Describes a function's result, if that is a function too. */
export function returnedBy({ source, result }: Maker, names: Names): Returned | undefined {
  const declared = withoutNull(result);
  // An interface with one method takes a callback, but its values are objects.
  const isDeclared = declared?.kind === "function" && !declared.make;
  if (declared && !isDeclared && declared.kind !== "any") {
    return undefined;
  }
  const inner = source && innerFunction(source, names);
  if (!inner && !isDeclared) {
    return undefined;
  }
  const text = inner && textOf(inner);
  const params = declared?.parameters ? namePatterns(declared.parameters()) : inner && parametersOf(inner, names, text);
  const returns = declared?.returns ?? (inner && resultOf(inner, names));
  const returnsValue = returns?.kind !== "null" && (!text || hasResult(text));
  return { source: inner, result: returns, params, hasResult: returnsValue };
}

/** Returns an inner function, if a function returns nothing else and they all have as many parameters. */
function innerFunction(source: FunctionSource, names: Names): FunctionSource | undefined {
  const { module, code } = source;
  const values = returnedValues(source);
  const isFunction = (at: number): boolean =>
    beginsFunction(code, at) && ![".", "("].includes(code.at(outlineFunction(code, at).end));
  const [first] = values;
  if (first === undefined || !values.every(isFunction)) {
    return undefined;
  }
  const counts = values.map((at) => new Reader(names, code, outlineFunction(code, at).params).parameters().length);
  return new Set(counts).size === 1 ? { module, code, at: first } : undefined;
}
