// Converts the values that have an exact text: decimals, dates, URLs and regular expressions.

import { mismatch, type Wire } from "./protocol";

/** The fields that the numbers of decimal.js, big.js and bignumber.js have. */
interface DecimalLike {
  s?: unknown;
  e?: unknown;
  toFixed?: unknown;
  times?: unknown;
}

const NUMERAL = /^([+-]?)(\d*)\.?(\d*)(?:e([+-]?\d+))?$/i;
const NOT_FINITE = /^(NaN|[+-]?Infinity)$/;
const FLAGS = /^\(\?([ims]+)\)/;

/** Matches syntax of other languages' regular expressions that JavaScript would take for something else. */
const FOREIGN_SYNTAX = /(?<!\\)(?:\\\\)*(?:\\[AZzQpPhRa]|\\x\{|\[:\w+:\])/;

/** Encodes an object with a tag such as "Date", if it is one of these values. */
export function encodeExact(value: object, tag: string): Wire | undefined {
  switch (tag) {
    case "Date":
      return Number.isNaN(Number(value)) ? ["null"] : ["date", (value as Date).toISOString(), "instant"];
    case "URL":
      return ["url", (value as URL).href];
    case "RegExp":
      return ["regex", regexText(value as RegExp)];
  }
  const { times, toFixed } = value as DecimalLike;
  const isDecimal = typeof times === "function" && typeof toFixed === "function" && "s" in value && "e" in value;
  return isDecimal ? ["decimal", value.toString()] : undefined;
}

function regexText({ source, flags }: RegExp): string {
  // The source is spelled so that it can stand between slashes.
  const pattern = source === "(?:)" ? "" : source.replace(/\\[^]/g, (escape) => (escape === "\\/" ? "/" : escape));
  const shared = flags.replace(/[^ims]/g, "");
  return shared ? `(?${shared})${pattern}` : pattern;
}

export function decodeRegex(text: string): RegExp {
  if (FOREIGN_SYNTAX.test(text)) {
    mismatch(`${text} means something else in JavaScript`);
  }
  try {
    return new RegExp(text.replace(FLAGS, ""), FLAGS.exec(text)?.[1]);
  } catch {
    return mismatch(`${text} is no regular expression in JavaScript`);
  }
}

export function decodeURL(text: string): URL {
  let url: URL;
  try {
    url = new URL(text);
  } catch {
    return mismatch(`${text} is no absolute URL`);
  }
  return url.href === text ? url : mismatch(`a URL would change ${text} to ${url.href}`);
}

export function decodeDate(text: string): Date {
  const lacksZone = /T[\d:.]+$/.test(text);
  const date = new Date(lacksZone ? text + "Z" : text);
  const isTooFine = /\.\d{3}0*[1-9]/.test(text);
  return isTooFine || Number.isNaN(Number(date)) ? mismatch(`a Date cannot hold ${text}`) : date;
}

/** Returns a numeral's digits without zeros at their ends, and the power of ten that they are multiplied by. */
function normalize(text: string): { digits: string; exponent: number } | undefined {
  const [, sign = "", whole = "", fraction = "", power = "0"] = NUMERAL.exec(text) ?? [];
  if (whole + fraction === "") {
    return undefined;
  }
  const padded = (whole + fraction).replace(/^0+/, "");
  const digits = padded.replace(/0+$/, "");
  if (digits === "") {
    return { digits: "0", exponent: 0 };
  }
  const exponent = Number(power) - fraction.length + padded.length - digits.length;
  return { digits: sign.replace("+", "") + digits, exponent };
}

/** Returns a text that a class of decimals can be given. */
export function checkNumeral(text: string): string {
  return normalize(text) || NOT_FINITE.test(text) ? text : mismatch(`${text} is no decimal numeral`);
}

/** Returns the number that is printed with a decimal's digits. */
export function decimalToNumber(text: string): number {
  const number = Number(checkNumeral(text));
  const wanted = normalize(text);
  const got = normalize(String(number));
  const isSame = wanted?.digits === got?.digits && wanted?.exponent === got?.exponent;
  return isSame ? number : mismatch(`a number cannot hold ${text}`);
}

export function decimalToBigInt(text: string): bigint {
  const parts = normalize(text);
  if (!parts || parts.exponent < 0) {
    return mismatch(`${text} is no integer`);
  }
  return BigInt(parts.digits) * 10n ** BigInt(parts.exponent);
}
