// Has the host answer the code's HTTP requests. See "Outgoing HTTP" in docs/driver-protocol.md.
//
// fetch is replaced whole. Node's own client, which axios and most others build on, runs as it is, but its agents
// connect it to a server in memory. A client that opens sockets by itself is seen in network.ts.

import type * as HTTP from "node:http";
import type { Socket } from "node:net";
import { Duplex } from "node:stream";
import { intercept } from "./intercept";
import { receive, send } from "./protocol";
import { scheduler } from "./scheduler";
import { noteUse } from "./uses";

interface Reply {
  status: number;
  headers: Record<string, string>;
  body: Buffer;
}

/** A reply as the host spells it. */
interface ReplyMessage {
  fails?: boolean;
  status: number;
  headers: Record<string, string>;
  body?: string;
}

/** The statuses with which a Response may have no body. */
const BODILESS = [204, 205, 304];

/** The limit of the server in memory on a request's headers, which is far above that of any real one. */
const MAX_HEADER_SIZE = 1 << 20;

let isHostAnswering = true;

/** Does work during which there is no input, and so no replies. A request then fails, and is a use of the network. */
export async function withoutReplies<T>(work: () => Promise<T>): Promise<T> {
  isHostAnswering = false;
  try {
    return await work();
  } finally {
    isHostAnswering = true;
  }
}

/** Returns the host's reply to a request, or undefined if the connection is refused. */
function exchange(method: string, url: string, headers: NodeJS.Dict<string[]>, body: Buffer): Reply | undefined {
  if (!isHostAnswering) {
    noteUse("network", URL.canParse(url) ? new URL(url).hostname : "");
    return undefined;
  }
  send({ send: { method, url, headers, body: body.toString("base64") } });
  const reply = receive() as ReplyMessage | undefined;
  if (!reply || reply.fails) {
    return undefined;
  }
  return { status: reply.status, headers: reply.headers, body: Buffer.from(reply.body ?? "", "base64") };
}

function refusal(address: string, port: number): Error {
  const details = { code: "ECONNREFUSED", syscall: "connect", address, port };
  return Object.assign(new Error(`connect ECONNREFUSED ${address}:${port}`), details);
}

function defaultPort(protocol: string): number {
  return protocol === "https:" ? 443 : 80;
}

/** Replaces fetch. It is given a function that loads one of Node's modules. */
export function answerFetch(load: (name: string) => unknown): void {
  intercept(globalThis, "fetch", async (fetch, self, args) => {
    scheduler.mayHaveWork = true;
    const request = new Request(...(args as ConstructorParameters<typeof Request>));
    if (!/^https?:/.test(request.url)) {
      return Reflect.apply(fetch, self, [request]);
    }
    return fetchFromHost(request, load("node:http") as typeof HTTP);
  });
}

async function fetchFromHost(request: Request, http: typeof HTTP): Promise<Response> {
  const body = Buffer.from(await request.arrayBuffer());
  request.signal.throwIfAborted();
  const url = new URL(request.url);
  url.hash = "";
  const headers = Object.fromEntries([...request.headers].map(([name, value]) => [name, [value]]));
  const reply = exchange(request.method, url.href, headers, body);
  if (!reply) {
    const port = Number(url.port) || defaultPort(url.protocol);
    throw new TypeError("fetch failed", { cause: refusal(url.hostname, port) });
  }
  const hasBody = request.method !== "HEAD" && !BODILESS.includes(reply.status);
  const response = new Response(hasBody ? new Uint8Array(reply.body) : null, {
    status: reply.status,
    statusText: http.STATUS_CODES[reply.status],
    headers: reply.headers,
  });
  return Object.defineProperty(response, "url", { value: url.href });
}

/** Takes the requests of all agents, which include those of node:https. */
export function answerAgents(http: typeof HTTP): void {
  intercept(http.Agent.prototype, "addRequest", (addRequest, self, args) => {
    const [request, options] = args as [HTTP.ClientRequest, HTTP.RequestOptions];
    // No URL names a Unix socket.
    if (options.socketPath) {
      return Reflect.apply(addRequest, self, args);
    }
    scheduler.mayHaveWork = true;
    const port = Number(options.port) || defaultPort(request.protocol);
    request.onSocket(connectToHost(http, request, port) as Duplex as Socket);
    return undefined;
  });
}

/** Returns a connection to a server that reads one request, and gives the host's reply. */
function connectToHost(http: typeof HTTP, outgoing: HTTP.ClientRequest, port: number): MemorySocket {
  const client = new MemorySocket();
  const options = { requireHostHeader: false, maxHeaderSize: MAX_HEADER_SIZE };
  const server = http.createServer(options, (request, response) => {
    const chunks: Buffer[] = [];
    request.on("data", (chunk: Buffer) => chunks.push(chunk));
    request.on("end", () => {
      const reply = exchange(outgoing.method, urlOf(outgoing, port), request.headersDistinct, Buffer.concat(chunks));
      if (!reply) {
        client.destroy(refusal(outgoing.host, port));
        return;
      }
      response.sendDate = false;
      // The agent must not keep the connection for another request.
      response.writeHead(reply.status, { ...reply.headers, "Content-Length": reply.body.length, Connection: "close" });
      response.end(reply.body);
    });
  });
  server.emit("connection", client.peer);
  return client;
}

function urlOf({ protocol, host, path }: HTTP.ClientRequest, port: number): string {
  // A request to a proxy has the whole URL as its path.
  if (/^https?:\/\//.test(path)) {
    return path;
  }
  const name = host.includes(":") ? `[${host}]` : host;
  const authority = port === defaultPort(protocol) ? name : `${name}:${port}`;
  return `${protocol}//${authority}${path}`;
}

/** One end of a connection in memory. It ignores the options of a real socket. */
class MemorySocket extends Duplex {
  readonly peer: MemorySocket;

  constructor(peer?: MemorySocket) {
    super();
    this.peer = peer ?? new MemorySocket(this);
  }

  override _read(): void {
    // The peer pushes what it is given.
  }

  override _write(chunk: Buffer, _: BufferEncoding, done: () => void): void {
    // Node's parser must not be entered again from within one of its own callbacks.
    process.nextTick(() => {
      this.peer.push(chunk);
      done();
    });
  }

  override _final(done: () => void): void {
    this.peer.push(null);
    done();
  }

  setTimeout(): this {
    return this;
  }

  setNoDelay(): this {
    return this;
  }

  setKeepAlive(): this {
    return this;
  }

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }
}
