// Makes the functions whose calls the host answers.

import { encode } from "./encode";
import type { Callee } from "./objects";
import { ArgumentError, mismatch, receive, send, type Type, type Wire } from "./protocol";

/** The name of the type of a function that is declared to return a promise. */
export const ASYNC = "async";

/** What typeof says of the values of each kind of type. */
const PRIMITIVES = new Map([
  ["float", "number"],
  ["int", "bigint"],
  ["string", "string"],
  ["bool", "boolean"],
]);

/** What a callback throws when the host has it fail. */
export class CallbackError extends Error {
  override name = "CallbackError";
}

/** The callbacks of one input. */
export class Callbacks {
  /** Why a result did not fit, which ends the running call even if the code catches that. */
  misfit: ArgumentError | undefined;
  /** The code may keep a callback, but its id then stands for another. */
  private isOver = false;

  constructor(
    private readonly depth: number,
    private readonly decode: (wire: Wire, type: Type | undefined) => unknown,
  ) {}

  make(id: string, type: Type | undefined): Callee {
    const count = type?.returns ? (type.items?.length ?? 0) : undefined;
    const call = (...args: unknown[]): unknown => this.call(id, args.slice(0, count), type?.returns);
    const callback = type?.name === ASYNC ? async (...args: unknown[]) => call(...args) : call;
    return Object.defineProperty(callback, "length", { value: count ?? 0 });
  }

  /** Throws a mismatch that ends the running call. */
  refuse(message: string): never {
    const error = new ArgumentError("mismatch", message);
    this.misfit ??= error;
    throw error;
  }

  end(): void {
    this.isOver = true;
  }

  private call(id: string, args: unknown[], returns: Type | undefined): unknown {
    if (this.isOver) {
      return undefined;
    }
    send({ callback: { id, args: args.map((arg) => encode(arg, { depth: this.depth })) } });
    const reply = receive() as { value: Wire; fails?: boolean; message?: string };
    if (reply.fails) {
      throw new CallbackError(reply.message ?? "the callback fails");
    }
    try {
      return returns?.kind === "null" ? undefined : this.convert(reply.value, returns);
    } catch (error) {
      if (error instanceof ArgumentError) {
        this.misfit ??= error;
      }
      throw error;
    }
  }

  private convert(wire: Wire, type: Type | undefined): unknown {
    const value = this.decode(wire, type);
    const wanted = PRIMITIVES.get(type?.kind ?? "") ?? typeof value;
    return typeof value === wanted ? value : mismatch(`a callback must return a ${wanted}`);
  }
}
