// Fires timers by the driver's clock.
//
// Node emits "beforeExit" just when it has nothing left to do: no callback is ready, and no I/O is pending. The
// earliest timer then fires at once, and moves the clock to its time. So a timeout never beats quick work. An open
// server or a running child keeps that event from coming, and a timer then fires once its time has really passed.
//
// A call may return with work left to do. Settling lets that end, so that its effects belong to the call's own input.

import { AsyncResource } from "node:async_hooks";
import { clock } from "./clock";
import { intercept } from "./intercept";

/** Node's own functions, taken before timers.ts replaces them. */
export const real = { setTimeout, clearTimeout, setImmediate };

/** The least real time, in milliseconds, for which pending I/O is waited for. */
const PATIENCE = 500;

/** How many timers fire while an input settles. */
const MAX_LATE_FIRINGS = 100;

/** After so many firings a timer takes at least a millisecond, so that polling cannot keep the clock still. */
const INSTANT_FIRINGS = 100;

/** The ID of the first timer. Node's own have lower ones. */
const FIRST_ID = 2 ** 30;

let nextID = FIRST_ID;

/** What setTimeout and setInterval return. */
export class Timeout {
  readonly #id = nextID++;
  readonly #fire: () => void;
  readonly #delay: number;
  readonly #repeats: boolean;
  #hasRef = true;
  #isClosed = false;

  constructor(callback: (this: Timeout) => void, delay: number, form: "once" | "repeated") {
    // The callback sees the AsyncLocalStorage of the code that has set the timer.
    const context = new AsyncResource("Timeout");
    this.#delay = delay;
    this.#repeats = form === "repeated";
    this.#fire = () => {
      if (this.#repeats && !scheduler.isSettling) {
        scheduler.add(this, this.#delay, this.#fire);
      }
      context.runInAsyncScope(callback, this);
    };
    scheduler.add(this, delay, this.#fire);
  }

  /** It makes the timer opaque in a result. */
  get [Symbol.toStringTag](): string {
    return "Timeout";
  }

  [Symbol.toPrimitive](): number {
    return this.#id;
  }

  hasRef(): boolean {
    return this.#hasRef;
  }

  ref(): this {
    this.#hasRef = true;
    return this;
  }

  unref(): this {
    this.#hasRef = false;
    return this;
  }

  refresh(): this {
    if (!this.#isClosed) {
      scheduler.remove(this);
      scheduler.add(this, this.#delay, this.#fire);
    }
    return this;
  }

  close(): this {
    this.#isClosed = true;
    scheduler.remove(this);
    return this;
  }
}

interface Entry {
  timer: Timeout;
  /** The clock's elapsed time at which it fires. */
  due: number;
  fire(): void;
}

class Scheduler {
  /** Whether the code has begun anything that may outlast a call. */
  mayHaveWork = false;
  /** The pending timers, in the order in which they fire. */
  private readonly queue: Entry[] = [];
  private firings = 0;
  private maxFirings = Infinity;
  private onEndless: (() => void) | undefined;
  /** The real timer that fires the earliest one if Node is never idle. */
  private watchdog: NodeJS.Timeout | undefined;
  private endSettling: (() => void) | undefined;

  get isSettling(): boolean {
    return this.endSettling !== undefined;
  }

  /** If more than so many timers fire in one input, the rest are dropped and onEndless is called. */
  install(maxFirings: number, onEndless: () => void): void {
    this.maxFirings = maxFirings;
    this.onEndless = onEndless;
    intercept(process, "emit", (emit, self, args) => {
      const isHandled = args[0] === "beforeExit" && this.handleIdle();
      return isHandled || Reflect.apply(emit, self, args);
    });
  }

  add(timer: Timeout, delay: number, fire: () => void): void {
    const due = clock.elapsed + (this.firings < INSTANT_FIRINGS ? delay : Math.max(delay, 1));
    let index = this.queue.length;
    while (index > 0 && (this.queue[index - 1] as Entry).due > due) {
      index--;
    }
    this.queue.splice(index, 0, { timer, due, fire });
    this.mayHaveWork = true;
    if (index === 0) {
      this.resetWatchdog();
    }
  }

  remove(timer: Timeout): void {
    const index = this.queue.findIndex((entry) => entry.timer === timer);
    if (index >= 0) {
      this.queue.splice(index, 1);
    }
    if (index === 0) {
      this.resetWatchdog();
    }
  }

  /** Returns the pending timer that has an ID. */
  find(id: number): Timeout | undefined {
    return this.queue.find(({ timer }) => Number(timer) === id)?.timer;
  }

  /**
   * Waits for pending I/O, and fires the timers that are left, each interval once. Nobody waits for those, so their
   * time is no sleep. It reports whether the work has ended, which it does not while a server is open.
   */
  async settle(): Promise<boolean> {
    this.firings = 0;
    const hasEnded = await new Promise<boolean>((resolve) => {
      const deadline = real.setTimeout(resolve, PATIENCE, false).unref();
      this.endSettling = () => {
        real.clearTimeout(deadline);
        resolve(true);
      };
    });
    this.endSettling = undefined;
    this.dropAll();
    return hasEnded;
  }

  /** Forgets all pending timers. */
  dropAll(): void {
    this.queue.length = 0;
    this.firings = 0;
    this.mayHaveWork = false;
    this.resetWatchdog();
  }

  /** Goes on with what is next, now that Node has nothing to do. It reports whether there is anything. */
  private handleIdle(): boolean {
    const { endSettling, queue } = this;
    if (endSettling && (queue.length === 0 || this.firings >= MAX_LATE_FIRINGS)) {
      real.setImmediate(endSettling);
      return true;
    }
    if (!endSettling && !queue.some(({ timer }) => timer.hasRef())) {
      return false;
    }
    // Scheduling it keeps the process alive, and makes what it throws an uncaught exception.
    real.setImmediate(() => this.fireEarliest());
    return true;
  }

  private fireEarliest(): void {
    this.firings++;
    if (this.firings > this.maxFirings) {
      this.dropAll();
      this.onEndless?.();
      return;
    }
    const entry = this.queue.shift();
    if (!entry) {
      return;
    }
    const wait = Math.max(entry.due - clock.elapsed, 0);
    if (this.isSettling) {
      clock.elapsed += wait;
    } else {
      clock.sleep(wait);
    }
    this.resetWatchdog();
    entry.fire();
  }

  private resetWatchdog(): void {
    real.clearTimeout(this.watchdog);
    const [earliest] = this.queue;
    if (earliest) {
      const wait = Math.max(earliest.due - clock.elapsed, PATIENCE);
      this.watchdog = real.setTimeout(() => this.fireEarliest(), wait).unref();
    }
  }
}

export const scheduler = new Scheduler();
