// Replaces Node's timers, in all their forms, with those of the scheduler.

import timers from "node:timers";
import promises from "node:timers/promises";
import { clock } from "./clock";
import { beforeCall, callerFile, intercept, isNode, type Interceptor } from "./intercept";
import { scheduler, Timeout } from "./scheduler";

/** Node takes a longer delay for one millisecond. */
const MAX_DELAY = 2 ** 31 - 1;

interface WaitOptions {
  signal?: AbortSignal;
  ref?: boolean;
}

export function installTimers(): void {
  for (const holder of [globalThis, timers]) {
    intercept(holder, "setTimeout", starter("once"));
    intercept(holder, "setInterval", starter("repeated"));
    intercept(holder, "clearTimeout", clear);
    intercept(holder, "clearInterval", clear);
    beforeCall(holder, "setImmediate", expectWork);
  }
  // util.promisify(setTimeout) gives the first of these.
  Object.assign(promises, { setTimeout: wait, setInterval: repeat });
  beforeCall(promises, "setImmediate", expectWork);
  promises.scheduler.wait = (delay, options) => wait(delay, undefined, options);
  AbortSignal.timeout = abortAfter;
}

function expectWork(): void {
  scheduler.mayHaveWork = true;
}

function delayOf(given: unknown): number {
  const delay = Number(given);
  if (delay > MAX_DELAY) {
    return 1;
  }
  return delay > 0 ? delay : 0;
}

function starter(form: "once" | "repeated"): Interceptor {
  return (original, self, args) => {
    const [callback, delay, ...rest] = args;
    // Node's own timers, such as those of fetch, are about real I/O.
    if (typeof callback !== "function" || isNode(callerFile())) {
      return Reflect.apply(original, self, args);
    }
    const fire = function (this: Timeout): void {
      Reflect.apply(callback, this, rest);
    };
    return new Timeout(fire, form === "once" ? delayOf(delay) : Math.max(delayOf(delay), 1), form);
  };
}

const clear: Interceptor = (original, self, args) => {
  const [given] = args;
  const timer = typeof given === "number" || typeof given === "string" ? scheduler.find(Number(given)) : given;
  if (timer instanceof Timeout) {
    timer.close();
  } else {
    Reflect.apply(original, self, args);
  }
};

function wait<T>(delay?: number, value?: T, { signal, ref = true }: WaitOptions = {}): Promise<T> {
  if (signal?.aborted) {
    return promises.setImmediate(value as T, { signal }); // it is rejected with Node's own AbortError
  }
  return new Promise((resolve) => {
    const abort = (): void => {
      timer.close();
      resolve(wait(delay, value, { signal }));
    };
    const end = (): void => {
      signal?.removeEventListener("abort", abort);
      resolve(value as T);
    };
    const timer = new Timeout(end, delayOf(delay), "once");
    if (!ref) {
      timer.unref();
    }
    signal?.addEventListener("abort", abort, { once: true });
  });
}

async function* repeat<T>(delay?: number, value?: T, options?: WaitOptions): AsyncGenerator<T> {
  const period = Math.max(delayOf(delay), 1);
  for (let due = clock.elapsed + period; ; due += period) {
    yield await wait(due - clock.elapsed, value, options);
  }
}

function abortAfter(delay: number): AbortSignal {
  const controller = new AbortController();
  const abort = (): void =>
    controller.abort(new DOMException("The operation was aborted due to timeout", "TimeoutError"));
  new Timeout(abort, delayOf(delay), "once").unref();
  return controller.signal;
}
