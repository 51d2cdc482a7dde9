// Classifies what the code under test throws.

import { readFileSync } from "node:fs";
import { CallbackError } from "./callbacks";
import { texts } from "./modules";
import { classWithPrototype, prototypesOf } from "./objects";
import { ArgumentError, type Failure } from "./protocol";
import { PROJECT } from "./root";
import { quietly } from "./uses";

const MAX_MESSAGE = 300;

/** These tell an error from no other. */
const NO_NAMES = ["", "Error", "NodeError"];

/** Matches the first place in a stack: its file, line and column. */
const STACK_FRAME = /^\s+at (?:.*? \()?(?:file:\/\/)?(.*):(\d+):(\d+)\)?$/m;

/** Matches code that makes an error, at the place which that error's stack names. */
const ERROR_CONSTRUCTION = /^(new |\w*Error\(|super\()/;

/** Matches a probe in the code that one of V8's messages quotes. */
const QUOTED_PROBE = /\$vouch\.\w+(?=\(\.\.\.\))/g;

/** Matches the codes with which the system refuses something of a file. */
const FILE_ERROR = /^E(NOENT|ISDIR|NOTDIR|EXIST|NOTEMPTY|ACCES|PERM|ROFS|LOOP|NAMETOOLONG)$/;

/** Matches the system calls that give such codes, and are not about files. */
const OTHER_SYSCALL = /^(spawn|connect|listen|bind|send|kill)/;

/** Matches Node's own codes for a file of the wrong kind, and for bytes that are no text. */
const REFUSAL = /^ERR_(FS_EISDIR|FS_CP_\w+|ENCODING_INVALID_ENCODED_DATA)$/;

/** Whether an error is constructed at each place that a stack has named. */
const constructions = new Map<string, boolean>();

/** What a thrown value may have. Any value can be thrown. */
interface Thrown {
  name?: unknown;
  code?: unknown;
  syscall?: unknown;
  stack?: unknown;
}

/** Describes what was thrown while the side loaded. */
export function describeLoadError(error: unknown): { cause: string; log: string } {
  const { name, code, stack } = Object(error) as Thrown;
  const [log = ""] = String(stack ?? error).split("\n    at ");
  if (code === "MODULE_NOT_FOUND" || code === "ERR_MODULE_NOT_FOUND") {
    return { cause: "dependency", log };
  }
  return { cause: name === "SyntaxError" ? "source" : "unknown", log };
}

/** Describes what was thrown by a call or a program. */
export function describeError(error: unknown): Failure {
  if (error instanceof ArgumentError) {
    return { kind: error.kind, message: error.message };
  }
  const thrown = Object(error) as Thrown;
  const { stack } = thrown;
  const isOwnClass = error instanceof CallbackError || prototypesOf(thrown).some(classWithPrototype);
  // The language and its libraries throw only errors, and each of those has a stack.
  const isOnPurpose = isOwnClass || typeof stack !== "string" || isMadeByProject(stack);
  const accident = isRefusal(thrown) ? "refused" : "unexpected";
  const [type = "", ...also] = typeof error === "object" ? namesOf(thrown) : [];
  return {
    kind: isOnPurpose ? "raised" : accident,
    type,
    also,
    message: messageOf(error).replace(QUOTED_PROBE, "").slice(0, MAX_MESSAGE),
  };
}

/** Reports whether an error says that a value or a file is not valid. */
function isRefusal({ name, code, syscall }: Thrown): boolean {
  if (name === "SyntaxError" || name === "URIError") {
    return true;
  }
  const isOfFile = typeof syscall === "string" && !OTHER_SYSCALL.test(syscall);
  return typeof code === "string" && (REFUSAL.test(code) || (isOfFile && FILE_ERROR.test(code)));
}

function messageOf(error: unknown): string {
  // An object without a prototype cannot be made a string.
  return typeof error === "object" && error !== null && !("toString" in error) ? "an object" : String(error);
}

/** Returns the names by which a caller can tell an error from others, beginning with the most telling. */
function namesOf(error: Thrown): string[] {
  const own: string[] = [];
  const builtIn: string[] = [];
  for (const prototype of prototypesOf(error)) {
    const kind = Object.hasOwn(prototype, "constructor") ? prototype.constructor : undefined;
    const name = classWithPrototype(prototype)?.name ?? kind?.name ?? "";
    // Node makes its errors of hidden classes, whose prototypes name the built-in ones.
    const isBuiltIn = kind === (globalThis as Record<string, unknown>)[name] || name === "NodeError";
    (isBuiltIn ? builtIn : own).push(name);
  }
  const marks = [error.code, error.name].filter((mark) => typeof mark === "string" || typeof mark === "number");
  return [...new Set([...own, ...marks.map(String), ...builtIn])].filter((name) => !NO_NAMES.includes(name));
}

/** Reports whether the project's own code has constructed the error that has a stack. */
function isMadeByProject(stack: string): boolean {
  const [frame = "", file = "", line, column] = STACK_FRAME.exec(stack) ?? [];
  const isOwnFile = file.startsWith(PROJECT) && !file.includes("node_modules");
  // The stack can overflow anywhere, even at a "new".
  if (!isOwnFile || stack.includes("Maximum call stack")) {
    return false;
  }
  let isConstruction = constructions.get(frame);
  if (isConstruction === undefined) {
    const code = texts.get(file) ?? quietly(() => readFileSync(file, "utf8"));
    const place = code.split("\n")[Number(line) - 1]?.slice(Number(column) - 1);
    isConstruction = ERROR_CONSTRUCTION.test(place ?? "");
    constructions.set(frame, isConstruction);
  }
  return isConstruction;
}
