// Keeps what one input does at the sites of instrumented code. No work here grows with the number of sites.

import { encode, OUTSIDE_REQUESTS } from "./encode";
import type { Limits, Signal, Wire } from "./protocol";

/** What instrumented code throws at every step past the limit. It is no Error, so that it needs no stack. */
export const OVER_BUDGET = Object.freeze({ name: "OverBudget", message: "it takes too long" });

/** A value that can be reported as an operand. */
export type Operand = number | bigint | string;

const MAX_OPERAND_LENGTH = 200;

/** How many evaluations of a comparison are looked at, for each distinct one that may be reported. */
const ATTEMPTS_PER_OPERAND = 16;

export function isOperand(value: unknown): value is Operand {
  if (typeof value === "string") {
    return value.length <= MAX_OPERAND_LENGTH;
  }
  return typeof value === "number" || typeof value === "bigint";
}

/** The evaluations of one comparison. */
interface Evaluations {
  attempts: number;
  distinct: Map<string, Wire[]>;
}

export class Meter {
  hasOverflowed = false;
  /** The most keys of a table to report. */
  maxKeys = 0;

  private maxEvaluations = 0;
  private steps = 0;
  /** The number of steps at which the current call is stopped. */
  private lastStep = Infinity;
  private readonly counts: Float64Array;
  /** The nearest distance of each comparison, or NaN. */
  private readonly distances: Float64Array;
  private readonly taken: SiteList;
  private readonly compared: SiteList;
  private readonly evaluations = new Map<number, Evaluations>();

  constructor(siteCount: number) {
    this.counts = new Float64Array(siteCount);
    this.distances = new Float64Array(siteCount).fill(NaN);
    this.taken = new SiteList(siteCount);
    this.compared = new SiteList(siteCount);
  }

  /** Whether the current call has passed its limit, even if its code has caught that. */
  get isOverBudget(): boolean {
    return this.steps > this.lastStep;
  }

  get isStopped(): boolean {
    return this.lastStep < 0;
  }

  beginCall(limits: Limits): void {
    this.lastStep = this.steps + (limits.steps || Infinity);
    this.maxEvaluations = limits.operands;
    this.maxKeys = limits.keys;
  }

  /** Makes every step throw, until the next call begins. */
  stop(): void {
    this.lastStep = -1;
  }

  count(site: number): void {
    if ((this.counts[site] as number)++ === 0) {
      this.taken.add(site);
    }
    if (++this.steps > this.lastStep) {
      throw OVER_BUDGET;
    }
  }

  noteDistance(site: number, distance: number): void {
    const nearest = this.distances[site] as number;
    if (Math.abs(distance) >= Math.abs(nearest) || !Number.isFinite(distance)) {
      return;
    }
    if (Number.isNaN(nearest)) {
      this.compared.add(site);
    }
    this.distances[site] = distance;
  }

  /** Notes an evaluation. What the subject is compared with is asked for only if the site has room. */
  noteOperands(site: number, subject: Operand, against: () => Operand[]): void {
    const seen = this.evaluations.get(site) ?? { attempts: 0, distinct: new Map<string, Wire[]>() };
    this.evaluations.set(site, seen);
    seen.attempts++;
    if (seen.distinct.size >= this.maxEvaluations || seen.attempts > this.maxEvaluations * ATTEMPTS_PER_OPERAND) {
      return;
    }
    const values = [subject, ...against()].map((value) => encode(value, OUTSIDE_REQUESTS));
    if (values.length > 1) {
      seen.distinct.set(JSON.stringify(values), values);
    }
  }

  /** Returns what has been done since the last call, and forgets it. */
  take(): Signal {
    const signal: Signal = {
      branches: this.taken.drain(this.counts, 0),
      distances: this.compared.drain(this.distances, NaN),
      steps: this.steps,
    };
    if (this.hasOverflowed) {
      signal.overflow = true;
    }
    if (this.evaluations.size > 0) {
      signal.operands = [...this.evaluations].flatMap(([site, { distinct }]) =>
        [...distinct.values()].map((values): [number, ...Wire[]] => [site, ...values]),
      );
      this.evaluations.clear();
    }
    this.hasOverflowed = false;
    this.steps = 0;
    this.lastStep = Infinity;
    return signal;
  }
}

/** The sites that an input has touched. Adding to it calls nothing that the code under test could have replaced. */
class SiteList {
  private readonly sites: Int32Array;
  private length = 0;

  constructor(capacity: number) {
    this.sites = new Int32Array(capacity);
  }

  add(site: number): void {
    this.sites[this.length++] = site;
  }

  /** Empties the list. It returns each site and its value, if there are any, and sets those values to blank. */
  drain(values: Float64Array, blank: number): number[] | undefined {
    if (this.length === 0) {
      return undefined;
    }
    const pairs: number[] = [];
    for (let i = 0; i < this.length; i++) {
      const site = this.sites[i] as number;
      pairs.push(site, values[site] as number);
      values[site] = blank;
    }
    this.length = 0;
    return pairs;
  }
}
