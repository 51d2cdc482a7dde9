// Notes the calls that are made of the side's own functions, by replacing each with a proxy for one input.

import type { Callable, Variable } from "./api";
import { encodeArgument } from "./encode";
import type { Callee } from "./objects";
import type { Limits, Signature, Wire } from "./protocol";

interface InnerCall {
  file: string;
  name: string;
  depth: number;
  args: Wire[];
}

export class Trace {
  private readonly variables = new Map<Callee, Variable>();
  private readonly calls: InnerCall[] = [];
  private depth = 0;

  /** Begins to note calls. Those of the side's own file are noted without that. */
  constructor(
    callables: Callable[],
    private readonly ownFile: string,
    private readonly limits: Limits,
  ) {
    for (const { signature, variable } of callables) {
      if (variable) {
        const apply = (f: Callee, self: unknown, args: unknown[]): unknown => this.call(signature, f, self, args);
        this.variables.set(variable.value, variable);
        variable.set(new Proxy(variable.value, { apply }));
      }
    }
  }

  /** Puts the functions back, and returns the calls. */
  end(): InnerCall[] {
    for (const { set, value } of this.variables.values()) {
      set(value);
    }
    return this.calls;
  }

  private call({ file, name, params }: Signature, target: Callee, self: unknown, args: unknown[]): unknown {
    if (this.calls.length < this.limits.trace) {
      const values = params.map((param, i) => (param.variadic ? args.slice(i) : args[i]));
      const options = { depth: this.limits.depth };
      const encoded = values.map((value) => encodeArgument(value, options));
      this.calls.push({ file: file === this.ownFile ? "" : file, name, depth: this.depth, args: encoded });
    }
    this.depth++;
    try {
      return Reflect.apply(target, self, args);
    } finally {
      this.depth--;
    }
  }
}
