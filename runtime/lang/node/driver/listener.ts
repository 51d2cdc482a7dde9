// Finds the server that a service has opened, and sends it requests.

import net from "node:net";
import { intercept } from "./intercept";
import { quietly } from "./uses";

/** How long, in milliseconds, a service that has opened some other port is given to open the one in PORT. */
const GRACE = 30;

/** The addresses that stand for all of the machine's own. */
const ANY_ADDRESS = ["::", "0.0.0.0"];

/** Returns where a server accepts TCP connections, if it does. */
export function addressOf(server: net.Server): net.AddressInfo | undefined {
  const address = server.address();
  return address !== null && typeof address === "object" ? address : undefined;
}

/** Waits for a server on the preferred port, or else for the first on any. */
export function awaitServer(preferredPort: number): Promise<net.Server> {
  const servers: net.Server[] = [];
  return new Promise((resolve) => {
    // A program may open a port only to see whether it is free, and has then closed it again.
    const takeFirstOpen = (): void => {
      const first = servers.find(addressOf);
      if (first) {
        resolve(first);
      }
    };
    const takeIfPreferred = (server: net.Server): void => {
      if (addressOf(server)?.port === preferredPort) {
        resolve(server);
      } else {
        servers.push(server);
        setTimeout(takeFirstOpen, GRACE);
      }
    };
    intercept(net.Server.prototype, "listen", (listen, self, args) => {
      const server = self as net.Server;
      // The program's own callbacks run first.
      server.once("listening", () => setImmediate(takeIfPreferred, server));
      return Reflect.apply(listen, self, args);
    });
  });
}

/** Writes a request to a new connection, and returns what comes back until that is closed, up to a number of bytes. */
export function roundTrip(server: net.Server, request: Buffer, limit: number): Promise<Buffer> {
  const address = addressOf(server);
  if (!address) {
    // It has stopped listening, and its port may be another process's by now.
    return Promise.resolve(Buffer.alloc(0));
  }
  const host = ANY_ADDRESS.includes(address.address) ? "127.0.0.1" : address.address;
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const socket = quietly(() => net.connect({ host, port: address.port, noDelay: true }));
    socket.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size >= limit) {
        socket.destroy();
      }
    });
    socket.on("end", () => socket.destroy());
    // A connection that is reset is the service's answer, and is closed next.
    socket.on("error", () => undefined);
    socket.on("close", () => resolve(Buffer.concat(chunks, Math.min(size, limit))));
    // Node's server drops a request if the client ends its half of the connection.
    socket.write(request);
  });
}
