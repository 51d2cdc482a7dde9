// Notes the calls that are made of the side's own functions, by replacing each with a proxy for one input.

import type { Callable, Callee } from "./api";
import { encodeArgument } from "./encode";
import type { Limits, Wire } from "./protocol";

/** For each variable of the module that can be assigned to, a function that does so. */
export type Setters = Record<string, (value: unknown) => void>;

interface InnerCall {
  name: string;
  depth: number;
  args: Wire[];
}

export class Trace {
  private readonly functions: Callable[];
  private readonly calls: InnerCall[] = [];
  private depth = 0;

  /** Begins to note calls. */
  constructor(
    callables: Callable[],
    private readonly setters: Setters,
    private readonly limits: Limits,
  ) {
    this.functions = callables.filter((c) => c.class === undefined && Object.hasOwn(setters, c.name));
    for (const callable of this.functions) {
      const apply = (_: Callee, self: unknown, args: unknown[]): unknown => this.call(callable, self, args);
      setters[callable.name]?.(new Proxy(callable.target, { apply }));
    }
  }

  /** Puts the functions back, and returns the calls. */
  end(): InnerCall[] {
    for (const { name, target } of this.functions) {
      this.setters[name]?.(target);
    }
    return this.calls;
  }

  private call({ name, params, target }: Callable, self: unknown, args: unknown[]): unknown {
    if (this.calls.length < this.limits.trace) {
      const values = params.map((param, i) => (param.variadic ? args.slice(i) : args[i]));
      const options = { depth: this.limits.depth };
      this.calls.push({ name, depth: this.depth, args: values.map((value) => encodeArgument(value, options)) });
    }
    this.depth++;
    try {
      return Reflect.apply(target, self, args);
    } finally {
      this.depth--;
    }
  }
}
