// Infers what a parameter without a type is from what its function's syntax does with it.

import type { Scope } from "./objects";
import { ANY, NULL, type Param, type Type } from "./protocol";
import { applyDefault, describeDefault, Reader } from "./signatures";
import { makeAsyncSource, makeReader } from "./streams";
import { beginsStatement, expressionEnd, isAssignment, propertiesUsed, VARIABLE_KEYWORDS } from "./syntax";
import type { Code } from "./tokens";

/** The name of the type of an options object whose fields are not declared. */
export const OPEN = "open";
const OPTIONS_NAMES = ["opts", "options", "config", "settings"];

/** How many of the arguments that a method of arrays gives its callback are commonly used. */
const ARGUMENT_COUNTS = new Map([
  ..."map flatMap filter find findIndex findLast findLastIndex some every forEach"
    .split(" ")
    .map((name) => [name, 1] as const),
  ..."sort toSorted reduce reduceRight".split(" ").map((name) => [name, 2] as const),
]);

const WRITER_MEMBERS = ["write", "end", "on", "once", "cork", "uncork", "destroy", "writable", "isTTY"];

/** Ways to give the parameter $ a default in its function's body, each as the tokens before the default. */
const DEFAULTS_IF_FALSE = ["$ = $ | |", "$ | | =", "if ( ! $ ) $ ="];
const DEFAULTS_IF_MISSING = [
  "$ = $ ? ?",
  "$ ? ? =",
  ...["$ = = = undefined", "$ = = = void 0", "$ = = undefined", "$ = = void 0", "$ = = null"]
    .concat(['typeof $ = = = "undefined"', 'typeof $ = = "undefined"'])
    .flatMap((test) => [`if ( ${test} ) $ =`, `$ = ${test} ?`]),
];

/** A function whose parameters are looked at. */
export interface Body {
  /** Its text alone. */
  code: Code;
  /** The index at which its body begins. */
  start: number;
  /** The code that shares its "this", which may use a parameter that it stores. */
  related: Code[];
  values: Scope;
}

/** An expression that stands for a parameter, as the indexes of its first token and of the one after it. */
interface Use {
  code: Code;
  start: number;
  end: number;
}

/** One place where a parameter is called. */
interface CallSite {
  /** It is undefined if the syntax does not show it. */
  count?: number;
  isResultUsed: boolean;
  isGuarded: boolean;
}

/** Fills in what is not declared of a parameter, which has the given name in the function's text. */
export function inferParam(param: Param, name: string, body: Body): void {
  const { code, start } = body;
  const mentions = code.findAll(name).filter((index) => index >= start && !isPropertyName(code, index));
  if (param.variadic || mentions.some((index) => isRedeclared(code, index))) {
    return;
  }
  if (param.default === undefined) {
    inferDefault(param, name, body);
  }
  const uses = mentions.flatMap((index) => storedUses(body, index) ?? [{ code, start: index, end: index + 1 }]);
  const { kind, returns } = param.type;
  if (param.type.method !== undefined) {
    return; // it is an object, whose type says all
  }
  if (kind === "function" && returns) {
    param.type = { ...param.type, canFail: uses.some((use) => callSiteOf(use)?.isGuarded) };
  } else if (kind === "function") {
    param.type = { ...param.type, ...functionType(uses) };
  } else if (kind === "any") {
    param.type = functionType(uses) ?? streamType(uses) ?? param.type;
  }
  if (param.type.kind === "any" && OPTIONS_NAMES.includes(param.name.toLowerCase())) {
    param.type = optionsType(name, body);
    param.optional = true;
  }
}

function isPropertyName(code: Code, index: number): boolean {
  const isKey = code.at(index + 1) === ":" && ["{", ","].includes(code.at(index - 1));
  return isKey || code.at(index - 1) === ".";
}

/** Reports whether a name is that of an inner variable, or of a parameter of an inner function. */
function isRedeclared(code: Code, index: number): boolean {
  const parent = code.parent(index);
  const isInList = code.at(parent) === "(" && ["(", ","].includes(code.at(index - 1));
  const isOfFunction = [code.at(parent - 1), code.at(parent - 2)].includes("function");
  const isParameter = isInList && (isOfFunction || code.at(code.skip(parent)) === "=>");
  return isParameter || code.at(index + 1) === "=>" || VARIABLE_KEYWORDS.includes(code.at(index - 1));
}

/** If a mention is the value in "this.x = parameter", returns the uses of this.x. */
function storedUses({ code, related }: Body, index: number): Use[] | undefined {
  const isWhole = expressionEnd(code, index) === index + 1 || ["|", "?"].includes(code.at(index + 1));
  const isCondition = code.at(index + 1) === "?" && code.at(index + 2) !== "?";
  if (!code.spells(index - 4, "this", ".") || code.at(index - 1) !== "=" || !isWhole || isCondition) {
    return undefined;
  }
  const field = code.at(index - 2);
  return related.flatMap((other) => {
    const places = other.findAll(field);
    const hasLocalCopy = places.some((at) => other.spells(other.skip(other.parent(at)), "=", "this"));
    return places.flatMap((at) => {
      if (other.spells(at - 2, "this", ".")) {
        return isAssignment(other, at + 1) ? [] : [{ code: other, start: at - 2, end: at + 1 }];
      }
      return hasLocalCopy && other.at(at - 1) !== "." ? [{ code: other, start: at, end: at + 1 }] : [];
    });
  });
}

/** Reads a default from a statement of the function's own body, such as "x = x || 2". */
function inferDefault(param: Param, name: string, { code, start, values }: Body): void {
  // Any earlier use of the parameter would not see the default.
  const first = code.findAll(name).find((index) => index > start && !isPropertyName(code, index));
  if (first === undefined) {
    return;
  }
  for (const form of [...DEFAULTS_IF_FALSE, ...DEFAULTS_IF_MISSING]) {
    const texts = form.split(" ");
    const begin = first - texts.indexOf("$");
    const value = code.parent(begin) === start ? matchForm(code, begin, texts, name) : undefined;
    if (value === undefined || !isUnconditional(code, begin)) {
      continue;
    }
    let end = expressionEnd(code, value);
    if (form.endsWith("?") && !form.endsWith("? ?")) {
      if (!code.spells(end - 2, ":", name)) {
        continue;
      }
      end -= 2;
    }
    applyDefault(param, describeDefault(code.slice(value, end), values));
    param.defaultsIfZero = param.default !== undefined && DEFAULTS_IF_FALSE.includes(form);
    return;
  }
}

/** Reports whether a statement begins at an index, and is no branch of an "if". */
function isUnconditional(code: Code, index: number): boolean {
  const previous = code.at(index - 1);
  const followsCondition = previous === "else" || (previous === ")" && code.at(code.parent(index - 1) - 1) === "if");
  return [";", "{", "}"].includes(previous) || (!followsCondition && beginsStatement(code, index));
}

/** Returns the index after the tokens of a form, if those begin at an index. A brace may follow a condition. */
function matchForm(code: Code, begin: number, texts: string[], name: string): number | undefined {
  let i = begin;
  for (const text of texts) {
    if (code.at(i).replaceAll("'", '"') !== (text === "$" ? name : text)) {
      return undefined;
    }
    i += text === ")" && code.at(i + 1) === "{" ? 2 : 1;
  }
  return i;
}

function functionType(uses: Use[]): Type | undefined {
  const sites = uses.map(callSiteOf).filter((site) => site !== undefined);
  const isTypeTested = uses.some(isTypeTest);
  const hasOtherUse = uses.some((use) => !callSiteOf(use) && !isTest(use) && !isTypeTest(use));
  // Such a parameter is either a function or a value.
  if (sites.length === 0 || (isTypeTested && hasOtherUse)) {
    return undefined;
  }
  const canFail = sites.some((site) => site.isGuarded);
  if (sites.some((site) => site.count === undefined)) {
    return { kind: "function", canFail };
  }
  const items = Array.from({ length: Math.max(...sites.map((site) => site.count ?? 0)) }, () => ANY);
  // Where it is handed on, its result may be used.
  const returns = hasOtherUse || sites.some((site) => site.isResultUsed) ? ANY : NULL;
  return { kind: "function", items, returns, canFail };
}

function isTypeTest({ code, start, end }: Use): boolean {
  const isPredicate = code.at(start - 1) === "(" && /^is[A-Z]/.test(calleeOf(code, start - 1));
  return isPredicate || code.at(start - 1) === "typeof" || code.at(end) === "instanceof";
}

/** Reports whether a use only tests or replaces the parameter. */
function isTest({ code, start, end }: Use): boolean {
  const isCondition = code.spells(start - 2, "if", "(") && code.at(end) === ")";
  const isOperand = ["&", "|", "=", "!", "?"].includes(code.at(end)) && code.at(end + 1) !== ".";
  return isCondition || isOperand || code.at(start - 1) === "!";
}

function callSiteOf({ code, start, end }: Use): CallSite | undefined {
  const isGuarded = isInTry(code, start);
  const method = code.at(start - 2);
  const handedCount = code.at(start - 3) === "." && code.at(start - 1) === "(" && ARGUMENT_COUNTS.get(method);
  // A tree, for example, has methods of such names that take a value.
  const isOwnMethod = code.at(start - 4) === "this" || code.at(0) === method;
  if (handedCount && !isOwnMethod && [")", ","].includes(code.at(end))) {
    return { count: handedCount, isResultUsed: method !== "forEach", isGuarded };
  }
  const hasReceiver = code.spells(end, ".", "call", "(") || code.spells(end, ".", "apply", "(");
  const open = hasReceiver || code.spells(end, "?", ".", "(") ? end + 2 : end;
  if (code.at(open) !== "(" || code.at(start - 1) === "new" || code.at(code.skip(open)) === "{") {
    return undefined;
  }
  const count = code.at(end + 1) === "apply" ? undefined : countArguments(code, open);
  return {
    count: count !== undefined && hasReceiver ? Math.max(0, count - 1) : count,
    isResultUsed: !isStatement(code, start, code.skip(open)),
    isGuarded,
  };
}

function countArguments(code: Code, open: number): number | undefined {
  let count = 0;
  for (let i = open + 1; i < code.skip(open) - 1; i = Math.max(i, expressionEnd(code, i)) + 1) {
    if (code.at(i) === "...") {
      return undefined;
    }
    count++;
  }
  return count;
}

/** Reports whether the tokens between two indexes are a statement by themselves. */
function isStatement(code: Code, start: number, end: number): boolean {
  let first = code.at(start - 1) === "await" ? start - 1 : start;
  if (code.spells(first - 3, code.at(start), "&", "&")) {
    first -= 3;
  }
  const previous = code.at(first - 1);
  const begins = [";", "{", "}", ")", "else"].includes(previous) || beginsStatement(code, first);
  const isInTemplate = previous === "{" && code.at(first - 2).startsWith("`");
  const isInBlock = code.at(code.parent(first)) === "{" && !isInTemplate;
  return begins && isInBlock && ([";", "}"].includes(code.at(end)) || beginsStatement(code, end));
}

function isInTry(code: Code, index: number): boolean {
  for (let block = code.parent(index); block >= 0; block = code.parent(block)) {
    if (code.at(block - 1) === "try" && code.at(code.skip(block)) === "catch") {
      return true;
    }
  }
  return false;
}

function streamType(uses: Use[]): Type | undefined {
  const members = uses.filter(({ code, end }) => code.at(end) === ".").map(({ code, end }) => code.at(end + 1));
  // A buffer can be written to as well, but has other members.
  if (members.includes("write") && members.every((member) => WRITER_MEMBERS.includes(member))) {
    return { kind: "writer" };
  }
  if (uses.some(isRead)) {
    return { kind: "string", name: "reader", make: makeReader };
  }
  if (uses.some(({ code, start, end }) => isAwaitedLoop(code, start) && code.at(end) === ")")) {
    // The other side's type says which of the two it is given.
    return { kind: "any", make: makeAsyncSource };
  }
  return undefined;
}

function isRead({ code, start, end }: Use): boolean {
  const listens = code.spells(end, ".", "on", "(") && /^["']data["']$/.test(code.at(end + 3));
  const isSplitIntoLines = code.spells(start - 2, "input", ":") || code.at(start) === "input";
  return listens || (isSplitIntoLines && calleeOf(code, code.parent(code.parent(start))) === "createInterface");
}

/** Returns the name of the function whose arguments begin at a parenthesis. */
function calleeOf(code: Code, open: number): string {
  // A compiled import is called as "(0, module.name)(...)".
  return code.at(code.at(open - 1) === ")" ? open - 2 : open - 1);
}

function isAwaitedLoop(code: Code, index: number): boolean {
  return code.at(index - 1) === "of" && code.spells(code.parent(index) - 2, "for", "await");
}

/** Returns an options object with the fields that its function reads of it. */
function optionsType(name: string, { code, values }: Body): Type {
  const uses = new Map<string, Use[]>();
  for (const { name: field, index } of propertiesUsed(code, name)) {
    const start = code.at(index - 2) === "?" ? index - 3 : index - 2;
    uses.set(field, [...(uses.get(field) ?? []), { code, start, end: index + 1 }]);
  }
  const fields: Param[] = [...uses]
    .filter(([field]) => !(field in Object.prototype))
    .map(([field, all]) => ({ name: field, type: functionType(all) ?? ANY, optional: true }));
  for (const index of code.findAll(name).filter((at) => code.spells(at - 2, "}", "=") && code.at(at + 1) !== ".")) {
    const pattern = new Reader({ values, type: () => undefined }, code, code.parent(index - 2)).pattern();
    const others = pattern.filter((field) => !field.variadic && !fields.some(({ name }) => name === field.name));
    fields.push(...others.map((field) => ({ ...field, optional: true })));
  }
  return { kind: "object", name: OPEN, fields };
}
