// Prepares the process for a program.

import { clock, DEFAULT_NOW } from "./clock";
import { describeError } from "./errors";
import { beforeCall, intercept } from "./intercept";
import { OVER_BUDGET } from "./meter";
import { send, type Signal } from "./protocol";
import { installWorld, withWorld } from "./world";

/** How many timers may fire before a program is taken to have no end. */
const MAX_FIRINGS = 100_000;

/** Sets up a program's world, and reports on its end. Only a measured program has a signal to take. */
export function prepareProgram(takeSignal: (() => Signal) | undefined): void {
  clock.reset(Number(process.env.VOUCH_NOW ?? DEFAULT_NOW));
  installWorld({ isMeasured: takeSignal !== undefined, maxFirings: MAX_FIRINGS, onEndless: stop });
  reportEnd(takeSignal);
}

/** Has the last signal sent as the process ends, and the error that ends it, if any. */
export function reportEnd(takeSignal: (() => Signal) | undefined): void {
  const sendSignal = (): void => {
    if (takeSignal) {
      send({ signal: withWorld(takeSignal()) });
    }
  };
  // The program's own listeners for its exit run first, and may themselves end the process.
  intercept(process, "emit", (emit, self, args) => {
    try {
      return Reflect.apply(emit, self, args);
    } finally {
      if (args[0] === "exit") {
        sendSignal();
      }
    }
  });
  beforeCall(process, "reallyExit", sendSignal);
  process.on("uncaughtExceptionMonitor", (error) => send({ failure: describeError(error) }));
}

function stop(): void {
  send({ failure: { kind: "budget", message: OVER_BUDGET.message } });
  process.exit(1);
}
