// Gives an input its variables, and notes those that the code looks at.

import os from "node:os";
import { beforeCall, callerFile, intercept, isNode, packageOf } from "./intercept";
import { isIncidental, isNewUse, noteUse, quietly } from "./uses";

/** Matches the variables by which packages adapt to the terminal, the locale and debugging. */
const AMBIENT = /^(NODE_\w+|DEBUG\w*|\w*COLORS?|COLORTERM|TERM\w*|COLUMNS|LINES|CI|TZ|LANG|LANGUAGE|LC_\w+)$/;

/** The real environment, which Node's native code reads too. */
const variables = process.env;

/** What each variable was before the input changed it. */
const earlier = new Map<string, string | undefined>();

export function setVariable(name: string, value: string): void {
  remember(name);
  variables[name] = value;
}

/** Makes the changes so far permanent. */
export function keepVariables(): void {
  earlier.clear();
}

/** Undoes the changes that an input and its code have made. */
export function restoreVariables(): void {
  if (earlier.size === 0) {
    return;
  }
  for (const [name, value] of earlier) {
    if (value === undefined) {
      delete variables[name];
    } else {
      variables[name] = value;
    }
  }
  earlier.clear();
}

function remember(name: string | symbol): void {
  if (typeof name === "string" && !earlier.has(name)) {
    earlier.set(name, variables[name]);
  }
}

/** Notes a look at a variable, or at all of them if the name is "". */
function noteVariable(name: string | symbol): void {
  if (typeof name !== "string" || name in Object.prototype || name === "toJSON" || !isNewUse("env", name)) {
    return;
  }
  // Code that takes them all goes on to read each, which says nothing more.
  if (!isNewUse("env") && name in variables) {
    return;
  }
  const caller = callerFile();
  const isAmbient = packageOf(caller) !== undefined && AMBIENT.test(name);
  if (!isNode(caller) && !isIncidental(caller) && !isAmbient) {
    noteUse("env", name);
  }
}

export function watchEnvironment(): void {
  process.env = new Proxy(variables, {
    get(target, name) {
      noteVariable(name);
      return Reflect.get(target, name);
    },
    has(target, name) {
      noteVariable(name);
      return Reflect.has(target, name);
    },
    getOwnPropertyDescriptor(target, name) {
      noteVariable(name);
      return Reflect.getOwnPropertyDescriptor(target, name);
    },
    ownKeys(target) {
      noteVariable("");
      return Reflect.ownKeys(target);
    },
    set(target, name, value) {
      remember(name);
      return Reflect.set(target, name, value);
    },
    deleteProperty(target, name) {
      remember(name);
      return Reflect.deleteProperty(target, name);
    },
  });
  quietConsole();
  beforeCall(os, "homedir", () => noteVariable("HOME"));
  // Node takes this home folder from the system's list of users.
  intercept(os, "userInfo", (userInfo, self, args) => {
    const info = Reflect.apply(userInfo, self, args) as object;
    return Object.defineProperty(info, "homedir", { get: () => os.homedir(), enumerable: true });
  });
}

/** The console looks at FORCE_COLOR for each line. Finding out each time that it is Node who asks would be slow. */
function quietConsole(): void {
  const key = Object.getOwnPropertySymbols(console).find((symbol) => symbol.description === "kGetInspectOptions");
  if (key) {
    intercept(console, key, (original, self, args) => quietly(() => Reflect.apply(original, self, args)));
  }
}
