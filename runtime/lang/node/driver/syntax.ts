// Finds where the parts of functions, types and classes begin and end. It looks up no names.

import type { Callee } from "./objects";
import { CLOSERS, Code, isWord, unquote } from "./tokens";

export const VARIABLE_KEYWORDS = ["const", "let", "var"];

const TYPE_PREFIXES = ["|", "&", "-", "keyof", "typeof", "readonly", "asserts", "unique", "infer", "abstract", "new"];
const MODIFIERS = "public private protected static readonly abstract declare override async get set".split(" ");
const INFIX_WORDS = ["in", "instanceof", "as", "satisfies"];

/** Bounds the search for the end of type arguments, from a "<" that may be a comparison. */
const MAX_TYPE_ARGUMENT_TOKENS = 500;

/** The function that each bound one calls. */
export const boundTargets = new WeakMap<Callee, Callee>();
const codeCache = new WeakMap<Callee, Code>();

/** Returns a function's own text, which has no types. */
export function codeOf(f: Callee): Code {
  const code = codeCache.get(f) ?? new Code(Function.prototype.toString.call(boundTargets.get(f) ?? f));
  codeCache.set(f, code);
  return code;
}

/** Reports whether a function is built in, or for another reason has no text. */
export function isNative(f: Callee): boolean {
  return /^function[^{]*\{\s*\[native code\]/.test(codeOf(f).text);
}

/** Returns the index after the type parameters or arguments at an index, or that index if none begin there. */
export function skipAngles(code: Code, start: number): number {
  let depth = 0;
  for (let i = start; code.at(start) === "<" && i < start + MAX_TYPE_ARGUMENT_TOKENS; i = code.skip(i)) {
    const text = code.at(i);
    if (text === "" || text === ";" || CLOSERS.includes(text)) {
      break;
    }
    depth += Number(text === "<") - Number(text === ">");
    if (depth === 0) {
      return i + 1;
    }
  }
  return start;
}

/** Returns the index after the type that begins at an index. */
export function typeEnd(code: Code, start: number): number {
  let i = start;
  while (TYPE_PREFIXES.includes(code.at(i))) {
    i++;
  }
  i = skipAngles(code, i);
  if (code.at(i) === "(" && code.at(code.skip(i)) === "=>" && beginsParameters(code, i)) {
    return typeEnd(code, code.skip(i) + 1);
  }
  if (code.spells(i, "function", "(") && code.at(code.skip(i + 1)) === ":") {
    return typeEnd(code, code.skip(i + 1) + 1); // JSDoc's "function(A): B"
  }
  i = code.skip(i);
  while (code.at(i - 1).startsWith("`") && code.at(i - 1).endsWith("$") && code.at(i) === "{") {
    i = code.skip(i) + 1; // a substitution in a template, and the text after it
  }
  for (let before = -1; before !== i; ) {
    before = i;
    if (code.at(i) === ".") {
      i += code.at(i + 1) === "<" ? 1 : 2;
    } else if (["[", "("].includes(code.at(i)) && !code.startsLine(i)) {
      i = code.skip(i);
    }
    i = skipAngles(code, i);
  }
  if (code.at(i) === "extends") {
    const question = typeEnd(code, i + 1);
    return code.at(question) === "?" ? typeEnd(code, typeEnd(code, question + 1) + 1) : question;
  }
  return ["|", "&", "is"].includes(code.at(i)) ? typeEnd(code, i + 1) : i;
}

/** Tells the parameters of a function's type from a type in parentheses. */
export function beginsParameters(code: Code, open: number): boolean {
  return [")", "..."].includes(code.at(open + 1)) || [":", ",", "?", ")"].includes(code.at(code.skip(open + 1)));
}

/** Returns the index of what ends the expression that begins at an index. */
export function expressionEnd(code: Code, start: number): number {
  let i = start;
  while (!["", ",", ";", ...CLOSERS].includes(code.at(i)) && (i === start || !beginsStatement(code, i))) {
    const afterArguments = skipAngles(code, i);
    i = afterArguments > i && code.at(afterArguments) === "(" ? afterArguments : code.skip(i);
  }
  return i;
}

/** Reports whether the language inserts a semicolon before a token. */
export function beginsStatement(code: Code, index: number): boolean {
  const text = code.at(index);
  const previous = code.at(index - 1);
  const canEnd = isWord(previous) || CLOSERS.includes(previous) || /^["'`]|^\/./.test(previous);
  return code.startsLine(index) && canEnd && (isWord(text) || text === "@") && !INFIX_WORDS.includes(text);
}

/** Reports whether a function or an arrow function begins at an index. */
export function beginsFunction(code: Code, index: number): boolean {
  const start = skipAngles(code, code.at(index) === "async" ? index + 1 : index);
  if (code.at(start) === "function" || (isWord(code.at(start)) && code.at(start + 1) === "=>")) {
    return true;
  }
  return code.at(start) === "(" && code.at((outlineFunction(code, start).body ?? 0) - 1) === "=>";
}

/** The indexes of the parts of a function. */
export interface FunctionOutline {
  /** The parenthesis before its parameters, or the only one of an arrow function. */
  params: number;
  result?: number;
  /** A brace, or the expression of an arrow function. An overload and an abstract method have none. */
  body?: number;
  end: number;
}

/** Outlines the function, method or arrow function that begins at an index. */
export function outlineFunction(code: Code, start: number): FunctionOutline {
  let params = start;
  while (!["(", ""].includes(code.at(params)) && code.at(params + 1) !== "=>") {
    params = Math.max(skipAngles(code, params), code.skip(params));
  }
  let end = code.skip(params);
  const result = code.at(end) === ":" ? end + 1 : undefined;
  if (result !== undefined) {
    end = typeEnd(code, result);
  }
  const isArrow = code.at(end) === "=>";
  const body = isArrow ? end + 1 : end;
  if (code.at(body) === "{") {
    return { params, result, body, end: code.skip(body) };
  }
  return isArrow ? { params, result, body, end: expressionEnd(code, body) } : { params, result, end };
}

/** Returns the index of each expression that a function itself returns. */
export function returnedExpressions(code: Code, { body, end }: FunctionOutline): number[] {
  if (body === undefined || code.at(body) !== "{") {
    return body === undefined ? [] : [body];
  }
  const found: number[] = [];
  for (let i = body + 1; i < end; i++) {
    if (code.at(i) === "return" && !code.startsLine(i + 1) && ![";", "}"].includes(code.at(i + 1))) {
      found.push(i + 1);
    } else if (code.at(i) === "{" && beginsInnerBody(code, i)) {
      i = code.skip(i) - 1;
    } else if (code.at(i) === "function") {
      i = Math.max(i, outlineFunction(code, i).end - 1);
    }
  }
  return found;
}

/** Reports whether a brace begins the body of an arrow function or a method, and not a block. */
function beginsInnerBody(code: Code, brace: number): boolean {
  const keyword = code.at(code.parent(brace - 1) - 1);
  const isStatement = ["if", "for", "while", "switch", "catch", "await", "with"].includes(keyword);
  return code.at(brace - 1) === "=>" || (code.at(brace - 1) === ")" && !isStatement);
}

/** Returns where the variable or function of a name, which a block declares, gets its value. */
export function localValue(code: Code, block: number, name: string): number | undefined {
  for (let i = block + 1; i < code.skip(block) - 1; i = code.skip(i)) {
    if (code.at(i + 1) === name && code.at(i) === "function") {
      return i;
    }
    if (code.at(i + 1) === name && VARIABLE_KEYWORDS.includes(code.at(i))) {
      return initializer(code, i + 1);
    }
  }
  return undefined;
}

/** Returns the index of the value that the variable whose name is at an index is declared with. */
export function initializer(code: Code, name: number): number | undefined {
  const sign = code.at(name + 1) === ":" ? typeEnd(code, name + 2) : name + 1;
  return code.at(sign) === "=" ? sign + 1 : undefined;
}

/** A member of a class, an interface or an object literal. */
export interface Member {
  /** It is "" for one that is computed, other than Symbol.iterator. */
  name: string;
  modifiers: string[];
  optional: boolean;
  doc?: string;
  /** The index of its name. */
  at: number;
  /** The index at which a method's signature begins. */
  signature?: number;
  type?: number;
  value?: number;
}

/** The name of the member that Symbol.iterator stands for. */
export const ITERATOR = "[iterator]";

/** Returns the members between a brace and its partner. In a literal, a colon comes before a value, not a type. */
export function membersOf(code: Code, brace: number, form: "declaration" | "literal"): Member[] {
  const members: Member[] = [];
  let i = brace + 1;
  while (i < code.skip(brace) - 1) {
    if ([";", ","].includes(code.at(i))) {
      i++;
    } else if (code.at(i) === "@") {
      i = typeEnd(code, i + 1); // a decorator has the form of one
    } else if (code.at(i) === "...") {
      i = Math.max(i + 1, expressionEnd(code, i + 1));
    } else {
      const { member, end } = readMember(code, i, form);
      members.push(member);
      i = end;
    }
  }
  return members;
}

function readMember(code: Code, start: number, form: "declaration" | "literal"): { member: Member; end: number } {
  const modifiers: string[] = [];
  let i = start;
  while (code.at(i) === "*" || (MODIFIERS.includes(code.at(i)) && /^[\w$#"'[*]/.test(code.at(i + 1)))) {
    modifiers.push(code.at(i++));
  }
  const member: Member = { name: "", modifiers, optional: false, doc: code.tokens[start]?.doc, at: i };
  if (code.spells(i, "[", "Symbol", ".", "iterator", "]")) {
    member.name = ITERATOR;
  } else if (/^[\w$#"'\u0080-\uffff]/.test(code.at(i)) && !code.spells(i, "static", "{")) {
    member.name = unquote(code.at(i));
  }
  if (!["(", "<"].includes(code.at(i))) {
    i = code.skip(i);
  }
  if (["?", "!"].includes(code.at(i))) {
    member.optional = code.at(i++) === "?";
  }
  if (["(", "<"].includes(code.at(i))) {
    member.signature = i;
    return { member, end: outlineFunction(code, i).end };
  }
  if (code.at(i) === ":" && form === "declaration") {
    member.type = i + 1;
    i = typeEnd(code, i + 1);
  }
  if (code.at(i) === "=" || code.at(i) === ":") {
    member.value = i + 1;
    i = expressionEnd(code, i + 1);
  }
  return { member, end: i };
}

/** Returns the index of the brace that begins the body of the class or interface whose header an index is in. */
export function bodyBrace(code: Code, header: number): number {
  let i = header;
  while (!["{", ""].includes(code.at(i))) {
    i = Math.max(skipAngles(code, i), code.skip(i));
  }
  return i;
}

/** Returns the names after "extends" or "implements" in the header of a class or interface that an index is in. */
export function namesAfter(code: Code, header: number, keyword: string): string[] {
  const brace = bodyBrace(code, header);
  let i = header;
  while (i < brace && code.at(i) !== keyword) {
    i = Math.max(skipAngles(code, i), code.skip(i));
  }
  const names: string[] = [];
  for (; i < brace && [keyword, ","].includes(code.at(i)); i = typeEnd(code, i + 1)) {
    names.push(code.slice(i + 1, code.at(i + 2) === "." ? i + 4 : i + 2));
  }
  return names;
}

/** Returns the names that follow "object." or "object?." in some code, with the index of each. */
export function propertiesUsed(code: Code, object: string): { name: string; index: number }[] {
  const plain = code.findAll(object, ".").map((index) => index + 2);
  const optional = code.findAll(object, "?", ".").map((index) => index + 3);
  return [...plain, ...optional]
    .sort((a, b) => a - b)
    .map((index) => ({ name: code.at(index), index }))
    .filter(({ name }) => isWord(name));
}

/** Reports whether the token at an index is a plain "=". */
export function isAssignment(code: Code, index: number): boolean {
  return code.at(index) === "=" && code.at(index + 1) !== "=";
}
