// What instrumented code calls, through the global $vouch. The host's measure*.go writes those calls.
//
// A probe gives what the plain code would have, and looks at a value only in ways that run none of the project's code.
// Operands are typed as numbers where an operator is applied, but may be anything.

import { types } from "node:util";
import { isOperand, OVER_BUDGET, type Meter, type Operand } from "./meter";

/** Stands where there is no site. */
export const NO_SITE = -1;

/** How many entries of a table are looked at, for each key that may be reported. */
const ENTRIES_PER_KEY = 4;

const MAX_EXACT = Number.MAX_SAFE_INTEGER;

/** A number that is this near to a whole count of units is not changed by rounding. */
const NOISE = 1e-6;

// These are taken before the code under test can replace them.
const { isSafeInteger } = Number;
const { abs, round } = Math;
const mapKeys = Map.prototype.keys;
const setValues = Set.prototype.values;

function applyComparison(operator: string, left: number, right: number): boolean {
  switch (operator) {
    case "===":
      return left === right;
    case "!==":
      return left !== right;
    case "<":
      return left < right;
    case "<=":
      return left <= right;
    case ">":
      return left > right;
    case ">=":
      return left >= right;
    case "==":
      return left == right;
    default:
      return left != right;
  }
}

function applyArithmetic(operator: string, left: number, right: number): number {
  switch (operator) {
    case "+":
      return left + right;
    case "-":
      return left - right;
    case "*":
      return left * right;
    case "/":
      return left / right;
    case "%":
      return left % right;
    default:
      return left ** right;
  }
}

/** Yields the items of an array, other than those that a getter gives. */
function* storedItems(array: unknown[]): Iterable<unknown> {
  for (let i = 0; i < array.length; i++) {
    yield Object.getOwnPropertyDescriptor(array, i)?.value;
  }
}

/** Returns the items of an array or a Set, or the keys of a Map. */
function membersOf(collection: unknown): Iterable<unknown> {
  if (types.isMap(collection)) {
    return mapKeys.call(collection);
  }
  if (types.isSet(collection)) {
    return setValues.call(collection);
  }
  return !types.isProxy(collection) && Array.isArray(collection) ? storedItems(collection) : [];
}

function isPlainObject(value: unknown): value is object {
  if (typeof value !== "object" || value === null || types.isProxy(value)) {
    return false;
  }
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || prototype === Object.prototype;
}

/** Returns the keys of an object. If it is given a number as a key, those that spell numbers are numbers. */
function keysOf(table: object, key: Operand): Operand[] {
  const keys = Object.keys(table);
  return typeof key === "string" ? keys : keys.map((text) => (String(Number(text)) === text ? Number(text) : text));
}

/** Returns a value that differs from the given one. */
function changed(value: unknown): unknown {
  switch (typeof value) {
    case "boolean":
      return !value;
    case "number":
      return value === 0 ? 1 : 0;
    case "bigint":
      return value + 1n;
    case "string":
      return value + "x";
    default:
      return value === null || value === undefined ? 1 : null;
  }
}

export class Probes {
  /** The site of the mutant that is switched on. */
  mutant = NO_SITE;
  wantsOperands = false;
  /** The operand that needsRight was last given. */
  left: unknown;

  /** For each site, the object that is waiting for its key. Recursion can replace it, which only spoils a report. */
  private readonly held: unknown[];

  constructor(
    private readonly meter: Meter,
    siteCount: number,
  ) {
    this.held = new Array<unknown>(siteCount).fill(undefined);
  }

  /** Counts an entry or a branch. */
  hit(site: number): void {
    this.meter.count(site);
  }

  /** Keeps a finally block from running after the program has exited. */
  enterFinally(): void {
    if (this.meter.isStopped) {
      throw OVER_BUDGET;
    }
  }

  /** Counts a site if a value is true, and otherwise the next one. */
  test<T>(site: number, value: T): T {
    this.meter.count(value ? site : site + 1);
    return value;
  }

  /** Is test for the left operand of ??. */
  testPresence<T>(site: number, value: T): T {
    this.meter.count(value === null || value === undefined ? site + 1 : site);
    return value;
  }

  /** Reports whether && or || goes on to its right operand. */
  needsRight(operator: string, left: unknown): boolean {
    this.left = left;
    return operator === "&&" ? !!left : !left;
  }

  compare(site: number, operator: string, left: number, right: number): boolean {
    if (site !== NO_SITE) {
      this.against(site, left, right);
    }
    return applyComparison(operator, left, right);
  }

  calculate(operator: string, left: number, right: number): unknown {
    const result: unknown = applyArithmetic(operator, left, right);
    if (typeof result === "number") {
      const isTooLarge = result > MAX_EXACT || result < -MAX_EXACT;
      const isDivision = operator === "/" || (operator === "**" && left === 0);
      if (isTooLarge && !isDivision && isSafeInteger(left) && isSafeInteger(right)) {
        this.meter.hasOverflowed = true;
      }
    } else if (typeof result === "bigint" && BigInt.asIntN(64, result) !== result) {
      this.meter.hasOverflowed = true;
    }
    return result;
  }

  /** Passes on a returned value, or another if the site is the mutant. */
  result(site: number, value: unknown): unknown {
    return site === this.mutant ? changed(value) : value;
  }

  hold<T>(site: number, object: T): T {
    this.held[site] = object;
    return object;
  }

  release(site: number): unknown {
    const object = this.held[site];
    this.held[site] = undefined;
    return object;
  }

  /** Notes two values that are compared, and passes on the second. */
  against<T>(site: number, left: unknown, right: T): T {
    if (typeof left === "number" && typeof right === "number") {
      this.meter.noteDistance(site, left - right);
    } else if (typeof left === "bigint" && typeof right === "bigint") {
      this.meter.noteDistance(site, Number(left - right));
    }
    if (this.wantsOperands) {
      this.notePair(site, left, right);
    }
    return right;
  }

  /** Notes how near a number is to a tie, and passes it on. A negative one counts for the next site. */
  rounded<T>(site: number, value: T, places: unknown): T {
    if (typeof value === "number" && typeof places === "number") {
      const units = value * 10 ** places;
      if (abs(units - round(units)) >= NOISE) {
        const halves = abs(value) * 2 ** (places + 1);
        this.meter.noteDistance(value < 0 ? site + 1 : site, ((halves + 1) % 4) - 2);
      }
    }
    return value;
  }

  /** Notes what is sought in a string, an array, a Map or a Set, and passes it on. */
  search<T>(site: number, receiver: unknown, needle: T): T {
    if (this.wantsOperands) {
      this.noteSearch(site, receiver, needle);
    }
    return needle;
  }

  /** Notes a key that is sought in a plain object, and passes it on. */
  lookUp<T>(site: number, table: unknown, key: T): T {
    if (this.wantsOperands) {
      this.noteLookup(site, table, key);
    }
    return key;
  }

  isIn(site: number, key: PropertyKey, table: object): boolean {
    return this.lookUp(site, table, key) in table;
  }

  private notePair(site: number, left: unknown, right: unknown): void {
    if (isOperand(left) && isOperand(right)) {
      this.meter.noteOperands(site, left, () => [right]);
    }
  }

  private noteSearch(site: number, receiver: unknown, needle: unknown): void {
    if (typeof receiver === "string") {
      this.notePair(site, receiver, needle);
    } else if (isOperand(needle)) {
      this.meter.noteOperands(site, needle, () => this.firstOperands(membersOf(receiver)));
    }
  }

  private noteLookup(site: number, table: unknown, key: unknown): void {
    if (isOperand(key) && isPlainObject(table) && !types.isModuleNamespaceObject(table)) {
      this.meter.noteOperands(site, key, () => this.firstOperands(keysOf(table, key)));
    }
  }

  private firstOperands(values: Iterable<unknown>): Operand[] {
    const found: Operand[] = [];
    let remaining = this.meter.maxKeys * ENTRIES_PER_KEY;
    for (const value of values) {
      if (found.length === this.meter.maxKeys || remaining-- === 0) {
        break;
      }
      if (isOperand(value)) {
        found.push(value);
      }
    }
    return found;
  }
}
