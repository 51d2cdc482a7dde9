// Notes the code's use of the network, and the programs that it starts.
//
// Every server, and every client but those in outgoing.ts, ends up at the sockets that are watched here.

import type * as ChildProcesses from "node:child_process";
import type * as Datagrams from "node:dgram";
import type * as DNS from "node:dns";
import type * as HTTP from "node:http";
import type * as Net from "node:net";
import type * as Threads from "node:worker_threads";
import { beforeCall, callerFile } from "./intercept";
import type { Scope } from "./objects";
import { answerAgents } from "./outgoing";
import { isIncidental, noteUse } from "./uses";

/** Matches the functions of node:dns that send a query. */
const QUERY = /^(lookup|resolve|reverse)/;

/** Loading Node's modules for these takes milliseconds, so it is put off while the code cannot get at them. */
let isWatching = false;

/** Watches Node's modules, which it loads with the given function. */
export function watchNetworkAndProcesses(load: (name: string) => unknown): void {
  if (isWatching) {
    return;
  }
  isWatching = true;
  watchSockets(load("node:net") as typeof Net, load("node:dgram") as typeof Datagrams);
  answerAgents(load("node:http") as typeof HTTP);
  watchQueries(load("node:dns") as typeof DNS);
  watchChildren(load("node:child_process") as typeof ChildProcesses);
  watchThreads(load("node:worker_threads") as typeof Threads);
}

function watchSockets(net: typeof Net, dgram: typeof Datagrams): void {
  beforeCall(net.Socket.prototype, "connect", (args) => noteUse("network", hostOf(args)));
  beforeCall(net.Server.prototype, "listen", () => noteUse("listen"));
  beforeCall(dgram.Socket.prototype, "connect", (args) => noteUse("network", hostOf(args)));
  beforeCall(dgram.Socket.prototype, "send", () => noteUse("network"));
  beforeCall(dgram.Socket.prototype, "bind", () => {
    // A socket binds itself in order to send.
    if (callerFile() !== "node:dgram") {
      noteUse("listen");
    }
  });
}

/** Returns the host among the arguments of connect, which Node may have put in a list. */
function hostOf(args: unknown[]): string {
  const [first, second] = args.flat();
  const host = (Object(first) as Scope).host ?? second;
  return typeof host === "string" ? host : "";
}

function watchQueries(dns: typeof DNS): void {
  const noteQuery = ([host]: unknown[]): void => {
    // A socket also looks up the address that it listens on.
    if (!/^node:(internal\/)?(net|dgram)$/.test(callerFile())) {
      noteUse("network", typeof host === "string" ? host : "");
    }
  };
  for (const holder of [dns, dns.promises, dns.Resolver.prototype, dns.promises.Resolver.prototype]) {
    for (const name of Object.getOwnPropertyNames(holder).filter((key) => QUERY.test(key))) {
      beforeCall(holder, name, noteQuery);
    }
  }
}

function watchChildren(children: typeof ChildProcesses): void {
  // Each way to start a program without waiting for it comes here.
  beforeCall(children.ChildProcess.prototype, "spawn", ([options]) => {
    const { file, args } = options as { file: string; args?: string[] };
    const isShell = file.endsWith("sh") && args?.[1] === "-c";
    noteUse("process", isShell ? programOf(args[2]) : file);
  });
  beforeCall(children, "execSync", ([command]) => noteUse("process", programOf(command)));
  for (const name of ["spawnSync", "execFileSync"]) {
    beforeCall(children, name, ([file]) => noteUse("process", String(file)));
  }
}

/** Returns the first word of a line for the shell. */
function programOf(command: unknown): string {
  return /\S+/.exec(String(command))?.[0] ?? "";
}

/** The driver sees nothing that a worker does, so that counts as another program. */
function watchThreads(threads: typeof Threads): void {
  const Worker = new Proxy(threads.Worker, {
    construct(target, args, subclass): object {
      if (!isIncidental(callerFile())) {
        noteUse("process", "worker_threads");
      }
      return Reflect.construct(target, args, subclass) as object;
    },
  });
  Object.assign(threads, { Worker });
}
