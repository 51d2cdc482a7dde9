// Puts the driver between the code and Node's own functions, and tells who has called one.

import type { Callee } from "./objects";

/** Stands in for a function. It is given the function itself, and the receiver and arguments of the call. */
export type Interceptor = (original: Callee, self: unknown, args: unknown[]) => unknown;

/** Enough to get past the driver's frames and those of built-in functions such as Array.prototype.map. */
const MAX_FRAMES = 8;

/** Replaces a method, if there is one. It keeps its name and its properties, which util.promisify looks at. */
export function intercept(holder: object, name: string | symbol, apply: Interceptor): void {
  const scope = holder as Record<string | symbol, unknown>;
  const original = scope[name];
  if (typeof original === "function") {
    scope[name] = new Proxy(original as Callee, { apply });
  }
}

/** Has a function called with the arguments before each call of a method. */
export function beforeCall(holder: object, name: string, listener: (args: unknown[]) => void): void {
  intercept(holder, name, (original, self, args) => {
    listener(args);
    return Reflect.apply(original, self, args);
  });
}

/** Returns the file of the nearest caller outside the driver, or "". Node's own begin with "node:". */
export function callerFile(): string {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  Error.prepareStackTrace = (_, frames) => frames;
  Error.stackTraceLimit = MAX_FRAMES;
  try {
    Error.captureStackTrace(holder, callerFile);
    return holder.stack?.map((frame) => frame.getFileName()).find((file) => file && file !== __filename) ?? "";
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** Reports whether a caller is Node at work for itself. Its scheduler only runs what the code has given it. */
export function isNode(file: string): boolean {
  return file.startsWith("node:") && !/^node:internal\/(process\/task_queues|timers)$/.test(file);
}

/** Returns the installed package that a file belongs to, if any. */
export function packageOf(file: string): string | undefined {
  return /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file)?.[1];
}
