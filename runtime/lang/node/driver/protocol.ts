// The messages of docs/driver-protocol.md, and the driver's end of the streams.

import { ftruncateSync, openSync, readSync, writeSync } from "node:fs";

/** A value as the protocol spells it: its kind, and then its parts. */
export type Wire = [string, ...(string | Wire)[]];

export interface Type {
  kind: string;
  name?: string;
  /** The element; a map's key and element; the parts of a tuple or a union. */
  items?: Type[];
  fields?: Param[];
  /** All that there are, for an enum or a literal type. */
  values?: Wire[];
  sealed?: boolean;
  /** A function's result. It is left out if not even the number of its arguments is known. */
  returns?: Type;
  canFail?: boolean;
  /** The one method of the interface that a function stands for. */
  method?: string;
  /** Whether an object is an interface, whose fields are its methods. */
  stub?: boolean;

  // The rest is not sent, because JSON leaves functions out.

  /** Makes a value of the type from plain data: a stream from bytes, or an object of a class from its fields. */
  make?: (data: never) => unknown;
  /** Reports whether an object is of the type, if that is a class. */
  accepts?: (object: unknown) => boolean;
  /** Returns the parameters of a function, with their names. */
  parameters?: () => Param[];
  /** Returns an interface as a record of its members, if it is described as something else. */
  asRecord?: () => Type;
  /** Returns the type of the callback that can stand in for an interface, if that has one method. */
  asCallback?: () => Type | undefined;
}

export const ANY: Type = { kind: "any" };
export const NULL: Type = { kind: "null" };

/** A callable, as the API has it. */
export interface Signature {
  role: "function" | "constructor" | "method" | "field" | "setter";
  class?: string;
  name: string;
  file: string;
  module: string;
  makes?: string;
  public?: boolean;
  private?: boolean;
  stateless?: boolean;
  hasResult?: boolean;
  lenient?: boolean;
  /** Why it cannot be called. */
  problem?: string;
  params: Param[];
}

/** A parameter of a function, or a field of an object. */
export interface Param {
  name: string;
  type: Type;
  optional?: boolean;
  variadic?: boolean;
  unused?: boolean;
  default?: Wire;
  defaultsIfZero?: boolean;
}

export interface Limits {
  steps: number;
  operands: number;
  keys: number;
  output: number;
  depth: number;
  trace: number;
}

export interface Call {
  id: number;
  receiver?: number;
  /** If it is a number, the constructor of the shared object. Every object inherits something of this name. */
  constructor: unknown;
  keep?: boolean;
  args: Wire[];
}

export interface World {
  env?: Record<string, string>;
  /** In milliseconds since 1970. */
  now?: number;
  argv?: string[];
  /** In base64. */
  stdin?: string;
  /** An HTTP request to a service, in base64. */
  request?: string;
}

/** Something outside the code that the code has used, or tried to. */
export interface Use {
  kind: "env" | "clock" | "read" | "write" | "network" | "listen" | "process" | "database";
  name: string;
}

export interface Input {
  calls?: Call[];
  world?: World;
  mutant?: number;
}

export interface Request {
  limits: Limits;
  detail?: string;
  getters?: { id: number; key: string }[];
  inputs: Input[];
}

export interface Failure {
  kind: "raised" | "returned" | "refused" | "unexpected" | "budget" | "mismatch" | "range";
  type?: string;
  also?: string[];
  message: string;
}

export interface Outcome {
  value?: Wire;
  void?: boolean;
  self?: boolean;
  args?: Wire[];
  error?: Failure;
}

export interface Signal {
  branches?: number[];
  distances?: number[];
  operands?: [number, ...Wire[]][];
  overflow?: boolean;
  uses?: Use[];
  slept?: number;
  steps: number;
}

export interface Question {
  kind: "field" | "member";
  name: string;
  type: string;
  owner: string;
  among: string[];
}

/** An argument that its parameter cannot hold. */
export class ArgumentError extends Error {
  constructor(
    readonly kind: "mismatch" | "range",
    message: string,
  ) {
    super(message);
  }
}

export function mismatch(message: string): never {
  throw new ArgumentError("mismatch", message);
}

const REQUESTS = 3;
const MESSAGES = 4;
const CHUNK_SIZE = 1 << 16;

export function send(message: object): void {
  const line = JSON.stringify(message) + "\n";
  let written = writeSync(MESSAGES, line);
  if (written === Buffer.byteLength(line)) {
    return;
  }
  const bytes = Buffer.from(line);
  while (written < bytes.length) {
    written += writeSync(MESSAGES, bytes, written);
  }
}

const chunk = Buffer.allocUnsafe(CHUNK_SIZE);
let unread = chunk.subarray(0, 0);

/** Waits for the host's next line. It returns undefined once the host has gone. */
export function receive(): unknown {
  const parts: Buffer[] = [];
  while (!unread.includes("\n")) {
    parts.push(Buffer.from(unread)); // a copy, since the chunk is used again
    unread = chunk.subarray(0, readSync(REQUESTS, chunk));
    if (unread.length === 0) {
      return undefined;
    }
  }
  const end = unread.indexOf("\n");
  const line = Buffer.concat([...parts, unread.subarray(0, end)]);
  unread = unread.subarray(end + 1);
  return JSON.parse(line.toString());
}

const answers = new Map<string, number>();

/** Returns the index of the driver's own name that stands for a name in an input, or -1. */
export function ask(question: Question): number {
  const exact = question.among.indexOf(question.name);
  if (exact >= 0 || question.among.length === 0) {
    return exact;
  }
  const key = JSON.stringify(question);
  let index = answers.get(key);
  if (index === undefined) {
    send({ ask: question });
    index = (receive() as { index: number }).index;
    answers.set(key, index);
  }
  return index;
}

/** The file that the code's standard output goes to. Node writes to a file at once, so there is nothing to flush. */
export class OutputFile {
  private readonly descriptor = openSync(process.env.VOUCH_STDOUT ?? "", "r+");
  private readonly buffer = Buffer.allocUnsafe(CHUNK_SIZE);

  clear(): void {
    ftruncateSync(this.descriptor);
  }

  /** Empties the file, and returns what it held, up to a number of bytes, if it held anything. */
  take(limit: number): Buffer | undefined {
    const parts: Buffer[] = [];
    let size = 0;
    while (size < limit) {
      const length = readSync(this.descriptor, this.buffer, 0, Math.min(CHUNK_SIZE, limit - size), size);
      if (length === 0) {
        break;
      }
      parts.push(Buffer.from(this.buffer.subarray(0, length)));
      size += length;
    }
    if (size === 0) {
      return undefined;
    }
    this.clear();
    return Buffer.concat(parts);
  }
}
