// Serves the application of a file that ends without listening, as its tests or a separate launcher would.

import { createServer, type RequestListener } from "node:http";
import timers from "node:timers";
import promises from "node:timers/promises";
import { intercept } from "./intercept";
import type { SourceModule } from "./modules";
import type { Callee, Scope } from "./objects";

/** An application of Express or Koa, or a server. */
interface Application {
  listen(port: number, host: string): unknown;
  listening?: boolean;
}

/** Matches the names of a function that makes an application. */
const FACTORY = /^(create|make|build|get|init|setup|new)?_?(express|http|web)?_?(app|application|server|service|api)$/i;

/** Matches the names of a function that handles requests by itself. */
const HANDLER = /^(default|app|handle|handler|handleRequest|listener|requestHandler|requestListener)$/;

/** A timeout of so many milliseconds is taken for background work, and for no step of starting. */
const BACKGROUND_DELAY = 5000;

/**
 * Calls a function once the program has nothing left to do but background work, such as an interval that evicts from
 * a cache. It returns a function that calls that off.
 */
export function whenIdle(callback: () => void): () => void {
  const parked: NodeJS.Timeout[] = [];
  let isWaiting = true;
  // Node tells of being idle only if no timer keeps it alive.
  const park = (timer: NodeJS.Timeout): NodeJS.Timeout => {
    // By then the code has called unref, if it is going to.
    queueMicrotask(() => {
      if (isWaiting && timer.hasRef()) {
        parked.push(timer.unref());
      }
    });
    return timer;
  };
  const isLong = (delay: unknown): boolean => isWaiting && Number(delay) >= BACKGROUND_DELAY;
  for (const holder of [globalThis, timers]) {
    intercept(holder, "setInterval", (start, self, args) => park(Reflect.apply(start, self, args) as NodeJS.Timeout));
    intercept(holder, "setTimeout", (start, self, args) => {
      const timer = Reflect.apply(start, self, args) as NodeJS.Timeout;
      return isLong(args[1]) ? park(timer) : timer;
    });
  }
  intercept(promises, "setTimeout", (wait, self, args) => {
    const [delay, value, options] = args;
    if (!isLong(delay) || (Object(options) as Scope).ref === false) {
      return Reflect.apply(wait, self, args);
    }
    // Its own timer is out of reach, so another one keeps the process alive in its place.
    const standIn = setTimeout(() => undefined, Number(delay));
    const waiting = Reflect.apply(wait, self, [delay, value, { ...Object(options), ref: false }]) as Promise<unknown>;
    return waiting.finally(() => clearTimeout(standIn));
  });
  const cancel = (): void => {
    isWaiting = false;
    process.off("beforeExit", onIdle);
    parked.splice(0).forEach((timer) => timer.ref());
  };
  const onIdle = (): void => {
    cancel();
    callback();
  };
  process.prependListener("beforeExit", onIdle);
  return cancel;
}

/** Has a module's application listen, if it has one. What is exported comes before what is only declared. */
export async function serveApplication(module: SourceModule, port: number): Promise<void> {
  const exported = Object.entries(Object(module.exports) as Scope);
  const application =
    (await findApplication([["default", module.exports], ...exported])) ??
    (await findApplication(Object.entries(module.declared)));
  if (application && !application.listening) {
    application.listen(port, "127.0.0.1");
  }
}

async function findApplication(values: [string, unknown][]): Promise<Application | undefined> {
  const applications = values.map(([, value]) => value).filter(isApplication);
  if (applications.length > 0) {
    // One that is mounted in another has a parent.
    return applications.find((application) => !("parent" in application)) ?? applications[0];
  }
  const functions = values.filter((entry): entry is [string, Callee] => isPlainFunction(entry[1]));
  for (const [name, f] of functions) {
    if (isHandler(f) || !(name === "default" || FACTORY.test(name))) {
      continue;
    }
    const made = await f();
    const application = [made, (Object(made) as Scope).app].find(isApplication);
    if (application) {
      return application;
    }
    if (isHandler(made)) {
      return createServer(made as RequestListener);
    }
  }
  const handler = functions.find(([name, f]) => HANDLER.test(name) && isHandler(f));
  return handler && createServer(handler[1]);
}

function isApplication(value: unknown): value is Application {
  return typeof (Object(value) as Scope).listen === "function";
}

/** Reports whether a value is a function that can be called, and is not Express's or Node's own maker of servers. */
function isPlainFunction(value: unknown): boolean {
  return typeof value === "function" && value !== createServer && !("Router" in value) && !/^class\b/.test(`${value}`);
}

/** Reports whether a value is a function of a request and a response. */
function isHandler(value: unknown): boolean {
  return typeof value === "function" && value.length >= 2 && /^[^,]*\(\s*_?req/.test(`${value}`);
}
