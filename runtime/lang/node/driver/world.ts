// Sets up the world around the code, and gives each input its own. See "The world" in docs/driver-protocol.md.

import { clock, DEFAULT_NOW, installClock, installSleep } from "./clock";
import { keepVariables, restoreVariables, setVariable, watchEnvironment } from "./environment";
import { keepFolder, restoreFolder, watchFiles } from "./files";
import { watchImports } from "./imports";
import { answerFetch } from "./outgoing";
import { send, type Signal, type Use, type World } from "./protocol";
import { scheduler } from "./scheduler";
import { installTimers } from "./timers";
import { onUse, takeUses } from "./uses";

/** The uses after which the code may wait until the host ends the process. */
const MAY_BLOCK: Use["kind"][] = ["network", "listen", "process", "database"];

export interface WorldOptions {
  /** Whether the host is told of uses. */
  isMeasured: boolean;
  /** How many timers may fire in one input. Then onEndless is called. */
  maxFirings: number;
  onEndless(): void;
}

export function installWorld({ isMeasured, maxFirings, onEndless }: WorldOptions): void {
  installSleep();
  installTimers();
  scheduler.install(maxFirings, onEndless);
  installServiceWorld(isMeasured);
}

/** Sets up all of the world but its timers and sleeps, which take real time in a service. */
export function installServiceWorld(isMeasured: boolean): void {
  installClock();
  watchFiles();
  answerFetch(require);
  watchImports();
  watchEnvironment();
  onUse((use) => {
    if (!MAY_BLOCK.includes(use.kind)) {
      return;
    }
    scheduler.mayHaveWork = true;
    if (isMeasured) {
      send({ signal: { steps: 0, uses: [use] } });
    }
  });
}

/** Makes what the side has changed while it loaded hold for all inputs. */
export function keepWorld(): void {
  keepVariables();
  keepFolder();
}

/** Undoes what the last input has changed, and sets up a world. */
export function enterWorld(world: World | undefined): void {
  restoreVariables();
  restoreFolder();
  clock.reset(world?.now ?? DEFAULT_NOW);
  if (!world) {
    return;
  }
  const unknownKey = Object.keys(world).find((key) => key !== "env" && key !== "now");
  if (unknownKey !== undefined) {
    throw new Error(`a function cannot be given world.${unknownKey}`);
  }
  for (const [name, value] of Object.entries(world.env ?? {})) {
    setVariable(name, value);
  }
}

/** Adds to a signal what the code has done in the world since the last call, and forgets that. */
export function withWorld(signal: Signal | undefined): Signal | undefined {
  const uses = takeUses();
  const slept = clock.takeSlept();
  return signal && (uses || slept) ? { ...signal, uses, slept } : signal;
}
