// Makes the streams and iterators that are passed as arguments, and drains those that are returned.

import { Readable, Writable } from "node:stream";
import { encode, MAX_ITERATED, type EncodeOptions } from "./encode";
import { mismatch, type Wire } from "./protocol";

export function makeReader(data: Buffer): Readable {
  return Readable.from(data.length > 0 ? [data] : [], { objectMode: false });
}

export function makeWebReader(data: Buffer): unknown {
  return Readable.toWeb(makeReader(data));
}

export function* makeIterator(items: unknown[]): Generator<unknown> {
  yield* items;
}

export async function* makeAsyncIterator(items: unknown[]): AsyncGenerator<unknown> {
  yield* items;
}

/** Returns something for a "for await" to loop over. */
export function makeAsyncSource(data: unknown): unknown {
  if (Array.isArray(data)) {
    return makeAsyncIterator(data);
  }
  return Buffer.isBuffer(data) ? makeReader(data) : mismatch("it is neither a stream nor a sequence");
}

/** A stream that keeps what is written to it, up to a number of bytes. */
export class Writer {
  readonly stream: Writable;
  private readonly chunks: Buffer[] = [];
  private size = 0;

  constructor(private readonly limit: number) {
    this.stream = new Writable({
      write: (chunk: Buffer, _, done) => {
        if (this.size < limit) {
          this.chunks.push(Buffer.from(chunk));
          this.size += chunk.length;
        }
        done();
      },
    });
  }

  content(): Buffer {
    return Buffer.concat(this.chunks).subarray(0, this.limit);
  }
}

/** Reads a stream into text or bytes, up to a limit, and any other source into a list. */
export async function drain(source: AsyncIterable<unknown>, options: EncodeOptions, limit: number): Promise<Wire> {
  const isWebStream = "getReader" in source;
  const chunks: (string | Uint8Array)[] = [];
  const items: Wire[] = [];
  let isText = source instanceof Readable || isWebStream;
  let size = 0;
  for await (const item of source) {
    if (items.length < MAX_ITERATED) {
      items.push(encode(item, options));
    }
    if (isText && (typeof item === "string" || item instanceof Uint8Array)) {
      chunks.push(item);
      size += item.length + 1; // so that empty chunks come to an end too
    } else {
      isText = false;
    }
    if (isText ? size > limit : items.length === MAX_ITERATED) {
      break;
    }
  }
  if (!isText || (chunks.length === 0 && (source as Readable).readableObjectMode)) {
    return ["list", ...items];
  }
  if (chunks.every((chunk) => typeof chunk === "string")) {
    return ["string", chunks.join("")];
  }
  return ["bytes", Buffer.concat(chunks.map((chunk) => Buffer.from(chunk))).toString("hex")];
}
