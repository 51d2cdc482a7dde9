// Describes one function: its parameters, and what it returns.

import type { SourceModule } from "./modules";
import type { Callee } from "./objects";
import type { Param, Type } from "./protocol";
import { Reader, type Names } from "./signatures";
import { codeOf, localValue, outlineFunction, returnedExpressions, skipAngles } from "./syntax";
import { Code, isWord } from "./tokens";
import { inferParam, OPEN } from "./usage";

/** Matches "@param {TYPE} NAME" in a documentation comment. A bracket before the name makes it optional. */
const PARAM_TAG = /@param\s+\{([^@\n]*)\}\s+(\[?)([\w$]+)(?![\w.])/g;
const RETURNS_TAG = /@returns?\s+\{[?!]?(.*?)\}/;

const PATTERN_NAME = "options";

/** One signature of a function, in the source or else in the function's own text. */
export interface FunctionSource {
  module: SourceModule;
  code: Code;
  /** The index at which it begins. */
  at: number;
  doc?: string;
}

/** Returns those of a function's signatures that can be called: its overloads, if it has any. */
export function callableSignatures(sources: FunctionSource[]): FunctionSource[] {
  const overloads = sources.filter(({ code, at }) => outlineFunction(code, at).body === undefined);
  return overloads.length > 0 ? overloads : sources.slice(-1);
}

/** Returns the text of a function alone, if it has a body. */
export function textOf({ code, at }: FunctionSource): Code | undefined {
  const { params, body, end } = outlineFunction(code, at);
  return body === undefined ? undefined : new Code(code.slice(params, end));
}

export function ownSource(module: SourceModule, f: Callee, doc?: string): FunctionSource {
  return { module, code: codeOf(f), at: 0, doc };
}

/** Reports whether the function with some text returns or yields a value anywhere. */
export function hasResult(code: Code): boolean {
  return returnedExpressions(code, outlineFunction(code, 0)).length > 0 || code.findAll("yield").length > 0;
}

/** Returns the parameters of a signature. The function's text and the code that shares its "this" say more of them. */
export function parametersOf(source: FunctionSource, names: Names, text?: Code, related: Code[] = []): Param[] {
  return namePatterns(readParameters(source, names, text, related));
}

/** Gives each parameter that is a destructuring pattern a name that no other has. */
export function namePatterns(params: Param[]): Param[] {
  for (const param of params.filter(({ name }) => name === "")) {
    let name = PATTERN_NAME;
    for (let n = 2; params.some((other) => other.name === name); n++) {
      name = PATTERN_NAME + n;
    }
    param.name = name;
  }
  return params;
}

function readParameters(source: FunctionSource, names: Names, text: Code | undefined, related: Code[]): Param[] {
  const params = new Reader(names, source.code, outlineFunction(source.code, source.at).params).parameters();
  for (const [, type = "", bracket, name] of source.doc?.matchAll(PARAM_TAG) ?? []) {
    const param = params.find((p) => p.name === name && p.type.kind === "any");
    if (param) {
      param.type = new Reader(names, new Code(type.replace(/^[?!]/, ""))).type();
      param.optional ||= bracket !== "" || type.endsWith("=");
    }
  }
  if (!text) {
    return params;
  }
  // The compiler may have renamed a parameter.
  const outline = outlineFunction(text, 0);
  const compiled = new Reader(names, text, outline.params).parameters();
  const usesArguments = text.findAll("arguments").length > 0;
  let followsOptions = false;
  params.forEach((param, i) => {
    const own = compiled[i];
    if (own?.name && !own.variadic) {
      inferParam(param, own.name, { code: text, start: outline.body ?? 0, related, values: names.values });
    }
    // JavaScript lets a caller leave out a parameter that is never used.
    param.unused = !usesArguments && own !== undefined && text.findAll(own.name).length === 1;
    param.optional ||= param.unused || followsOptions;
    followsOptions ||= param.type.name === OPEN;
  });
  return params;
}

/** Returns the type that a function is declared to return, or to promise. */
export function resultOf({ code, at, doc }: FunctionSource, names: Names): Type | undefined {
  const { result } = outlineFunction(code, at);
  if (result !== undefined) {
    return new Reader(names, code, result).resultType().type;
  }
  const documented = RETURNS_TAG.exec(doc ?? "")?.[1];
  return documented === undefined ? undefined : new Reader(names, new Code(documented)).resultType().type;
}

/** Returns the name of the type of which a function is declared to return one value, or none. */
export function resultName({ code, at, doc }: FunctionSource): string | undefined {
  const { result, body, end } = outlineFunction(code, at);
  const declared = result === undefined ? RETURNS_TAG.exec(doc ?? "")?.[1] : code.slice(result, body ?? end);
  const type = new Code((declared ?? "").replace(/=>$/, "").trim().replace(/^Promise\s*<([^]*)>$/, "$1"));
  const parts: string[] = [];
  for (let i = 0; i < type.tokens.length; i = skipAngles(type, i + 1)) {
    parts.push(type.at(i));
  }
  const name = parts.filter((part) => !["|", "null", "undefined"].includes(part));
  return name.length === 1 || (name.length === 3 && name[1] === ".") ? name.join("") : undefined;
}

/** Returns the index of each value that a function returns, other than null. A local variable is followed. */
export function returnedValues({ code, at }: FunctionSource): number[] {
  const outline = outlineFunction(code, at);
  return returnedExpressions(code, outline)
    .filter((index) => !["null", "undefined"].includes(code.at(index)))
    .map((index) => {
      const isName = isWord(code.at(index)) && endsExpression(code, index + 1);
      return (isName ? localValue(code, outline.body ?? 0, code.at(index)) : undefined) ?? index;
    });
}

/** Reports whether nothing more is done with the value that ends before an index. */
export function endsExpression(code: Code, index: number): boolean {
  return ["", ";", "}", ")", ",", "as"].includes(code.at(index)) || (code.startsLine(index) && isWord(code.at(index)));
}

/** Returns the name of the class of which a function returns new objects, and nothing that is plainly not one. */
export function constructedName(source: FunctionSource): string | undefined {
  const { code } = source;
  const values = returnedValues(source);
  const names = values.map((index) => {
    if (code.at(index) === "this" && endsExpression(code, index + 1)) {
      return "this";
    }
    const nameEnd = code.at(index + 2) === "." ? index + 4 : index + 2;
    const open = skipAngles(code, nameEnd);
    const isNew = code.at(index) === "new" && code.at(open) === "(" && endsExpression(code, code.skip(open));
    return isNew ? code.slice(index + 1, nameEnd).replace("this.constructor", "this") : undefined;
  });
  // A function that converts its argument often returns that as it is, if it is of the class already.
  const isVariable = (index: number): boolean =>
    /^(?!true$|false$)[a-zA-Z_$]/.test(code.at(index)) && endsExpression(code, index + 1);
  const known = new Set(names.filter((name, i) => name !== undefined || !isVariable(values[i] ?? 0)));
  return known.size === 1 ? [...known][0] : undefined;
}

/** Returns the name of the function whose result is all that another one returns. */
export function delegateName(source: FunctionSource): string | undefined {
  const { code } = source;
  const [value = -1, another] = returnedValues(source);
  const isCall = code.at(value + 1) === "(" && endsExpression(code, code.skip(value + 1));
  return isCall && another === undefined ? code.at(value) : undefined;
}

/** Returns the documentation comment of each name that has one: the first that only words and dots part it from. */
export function documentation(code: Code): Map<string, string> {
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
