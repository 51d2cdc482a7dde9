// The driver's clock, which stands still until the code sleeps, and the ways in which the code reads it.

import { performance } from "node:perf_hooks";
import { callerFile, intercept, isNode } from "./intercept";
import { isIncidental, isNewUse, noteUse } from "./uses";

/** The time while a library loads, and that of an input which names none. */
export const DEFAULT_NOW = Date.UTC(2024, 2, 14, 15, 9, 26, 535);

/** Each reading after so many moves the clock on, so that a loop which waits for it ends. */
const FREE_READINGS = 1000;

/** What a clock that measures intervals shows as an input begins. Code often takes zero for "never". */
const UPTIME = 1000;

const NANOSECONDS_PER_MILLISECOND = 1e6;
const NANOSECONDS_PER_SECOND = 1_000_000_000n;

/** All its times are in milliseconds. */
class Clock {
  /** The time that has passed in this input. */
  elapsed = 0;
  private start = DEFAULT_NOW;
  private readings = 0;
  private slept = 0;

  reset(start: number): void {
    this.start = start;
    this.elapsed = 0;
    this.readings = 0;
  }

  /** Sets the time of a service's next input. Its interval clocks move by as much as the time of day. */
  moveTo(now: number): void {
    this.elapsed = now - this.start;
    this.readings = 0;
  }

  sleep(duration: number): void {
    this.elapsed += duration;
    this.slept += duration;
  }

  /** Returns how long the code has slept since the last call, if it has. */
  takeSlept(): number | undefined {
    const { slept } = this;
    this.slept = 0;
    return slept || undefined;
  }

  /** Reads the time since 1970. */
  now(): number {
    return this.start + Math.floor(this.read());
  }

  /** Reads the time that the process seems to have run for. */
  uptime(): number {
    return UPTIME + this.read();
  }

  private read(): number {
    if (isNewUse("clock")) {
      const caller = callerFile();
      if (!isNode(caller) && !isIncidental(caller)) {
        noteUse("clock");
      }
    }
    this.readings++;
    if (this.readings > FREE_READINGS) {
      this.elapsed++;
    }
    return this.elapsed;
  }
}

export const clock = new Clock();

export function installClock(): void {
  installDate();
  installFormats();
  installIntervalClocks();
}

/** Replaces the usual way to sleep without a promise. */
export function installSleep(): void {
  intercept(Atomics, "wait", (wait, self, args) => {
    const timeout = Number(args[3]);
    if (!Number.isFinite(timeout)) {
      return Reflect.apply(wait, self, args);
    }
    const result = Reflect.apply(wait, self, [...args.slice(0, 3), 0]);
    if (result === "timed-out") {
      clock.sleep(Math.max(timeout, 0));
    }
    return result;
  });
}

/** Dates keep their prototype, so they are of one class with those that Node makes. */
function installDate(): void {
  const RealDate = Date;
  const DriverDate: DateConstructor = new Proxy(RealDate, {
    apply: () => new RealDate(clock.now()).toString(),
    construct(_, args, subclass): Date {
      const given = args.length > 0 ? args : [clock.now()];
      return Reflect.construct(RealDate, given, subclass === DriverDate ? RealDate : subclass) as Date;
    },
  });
  intercept(RealDate, "now", () => clock.now());
  RealDate.prototype.constructor = DriverDate;
  globalThis.Date = DriverDate;
}

/** A format that is given no date shows the present. */
function installFormats(): void {
  const { prototype } = Intl.DateTimeFormat;
  const orNow = (date: unknown): unknown => (date === undefined ? clock.now() : date);
  intercept(prototype, "formatToParts", (format, self, [date]) => Reflect.apply(format, self, [orNow(date)]));
  const getFormat = Object.getOwnPropertyDescriptor(prototype, "format")?.get;
  Object.defineProperty(prototype, "format", {
    get(this: Intl.DateTimeFormat) {
      const format = getFormat?.call(this) as (date: unknown) => string;
      return (date: unknown) => format(orNow(date));
    },
  });
}

function installIntervalClocks(): void {
  const nanoseconds = (): bigint => BigInt(Math.round(clock.uptime() * NANOSECONDS_PER_MILLISECOND));
  const hrtime = ([seconds, rest]: [number, number] = [0, 0]): [number, number] => {
    const passed = nanoseconds() - BigInt(seconds) * NANOSECONDS_PER_SECOND - BigInt(rest);
    return [Number(passed / NANOSECONDS_PER_SECOND), Number(passed % NANOSECONDS_PER_SECOND)];
  };
  process.hrtime = Object.assign(hrtime, { bigint: nanoseconds });
  process.uptime = () => clock.uptime() / 1000;
  Object.defineProperties(performance, {
    now: { value: () => clock.uptime(), writable: true, configurable: true },
    timeOrigin: { get: () => clock.now() - Math.floor(UPTIME + clock.elapsed), configurable: true },
  });
}
