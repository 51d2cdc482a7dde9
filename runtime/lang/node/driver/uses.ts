// Keeps what the code has used of the world around it.

import { packageOf } from "./intercept";
import type { Use } from "./protocol";

/** After so many, a use is kept only if it is the first of its class. With ten classes, that makes at most 32. */
const MAX_SIMILAR = 22;

/**
 * The packages that look at the clock and the environment only to log, to print, to parse arguments, for IDs, or to
 * speak HTTP.
 */
const INCIDENTAL_PACKAGES = new Set(
  `debug pino pino-pretty sonic-boom thread-stream winston logform fecha @dabh/diagnostics bunyan log4js loglevel
  consola signale npmlog tslog roarr depd chalk supports-color picocolors colorette colors @colors/colors kleur
  ansi-colors yargs yargs-parser y18n uuid ulid nanoid cuid @paralleldrive/cuid2 seedrandom graceful-fs
  express router body-parser finalhandler send morgan pino-http response-time axios follow-redirects proxy-from-env
  form-data`.split(/\s+/),
);

const uses = new Map<string, Use>();
const classes = new Set<string>();
const ignoredKinds = new Set<Use["kind"]>();
let quietDepth = 0;
let listener: ((use: Use) => void) | undefined;

/** Has a function called with each new use. */
export function onUse(f: (use: Use) => void): void {
  listener = f;
}

/** Leaves all later uses of a kind unreported. */
export function ignoreUses(kind: Use["kind"]): void {
  ignoredKinds.add(kind);
}

/** Reports whether a use would be news. That is much quicker to find out than who makes it. */
export function isNewUse(kind: Use["kind"], name = ""): boolean {
  return quietDepth === 0 && !ignoredKinds.has(kind) && !uses.has(`${kind} ${name}`);
}

export function noteUse(kind: Use["kind"], name = ""): void {
  if (!isNewUse(kind, name)) {
    return;
  }
  const isFarFile = (kind === "read" || kind === "write") && /^(\/|\.\.)/.test(name);
  const useClass = isFarFile ? `far ${kind}` : kind;
  if (uses.size >= MAX_SIMILAR && classes.has(useClass)) {
    return;
  }
  const use = { kind, name };
  classes.add(useClass);
  uses.set(`${kind} ${name}`, use);
  listener?.(use);
}

/** Returns the uses since the last call, if there are any, and forgets them. */
export function takeUses(): Use[] | undefined {
  if (uses.size === 0) {
    return undefined;
  }
  const taken = [...uses.values()];
  uses.clear();
  classes.clear();
  return taken;
}

/** Does work of the driver's or of Node's own, in which nothing is a use. */
export function quietly<T>(work: () => T): T {
  quietDepth++;
  try {
    return work();
  } finally {
    quietDepth--;
  }
}

export function isIncidental(file: string): boolean {
  return INCIDENTAL_PACKAGES.has(packageOf(file) ?? "");
}
