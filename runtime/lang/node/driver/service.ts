// The driver for a service. It runs the program, and then passes it the host's requests, one at a time.
// See "Services" in docs/driver-protocol.md.
//
//   node service.cjs service FILE CODE MEASUREMENT
//
// The arguments are those of driver.ts for a library. The server shares the driver's thread, so nothing of it runs
// while the driver waits for the host, and all that it does is part of some request.

import { readFileSync } from "node:fs";
import type { Server } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { serveApplication, whenIdle } from "./application";
import { clock, DEFAULT_NOW } from "./clock";
import { watchAllModules } from "./imports";
import { addressOf, awaitServer, roundTrip } from "./listener";
import { startMeasuring } from "./measured";
import { Modules, type Layout, type SourceModule } from "./modules";
import { NO_SITE } from "./probes";
import { reportEnd } from "./program";
import { OutputFile, receive, send, type Input, type Request, type World } from "./protocol";
import { routesOf, watchExpress } from "./routes";
import { ignoreUses } from "./uses";
import { installServiceWorld, withWorld } from "./world";

/** How long, in milliseconds, the work on files that a request has left is waited for. */
const PATIENCE = 200;

/** Matches the names that Node has for pending work on files. */
const FILE_WORK = /^(FSReq|CloseReq|FileHandleCloseReq)/;

const WORLD_KEYS = ["argv", "now", "request"];

// These are taken before the world and the code can replace them.
const realNow = Date.now;
const port = Number(process.env.PORT ?? 0);

const [, file = "", codeFile = "", measurementFile = ""] = process.argv.slice(2);
const { meter, probes } = startMeasuring(measurementFile);
const modules = new Modules(JSON.parse(readFileSync(codeFile, "utf8")) as Layout);
const output = new OutputFile();

/** Yields the host's inputs, each once the driver is set up for it. */
function* inputs(): Generator<{ world: World; maxResponse: number }, undefined> {
  for (let line = receive(); line !== undefined; line = receive()) {
    const request = line as Request;
    for (const input of request.inputs) {
      enter(request, input);
      yield { world: input.world ?? {}, maxResponse: request.limits.output + 1 };
    }
  }
}

function enter({ limits, detail }: Request, { world = {}, mutant }: Input): void {
  const unknownKey = Object.keys(world).find((key) => !WORLD_KEYS.includes(key));
  if (unknownKey !== undefined) {
    throw new Error(`a service cannot be given world.${unknownKey}`);
  }
  clock.moveTo(world.now ?? DEFAULT_NOW);
  meter?.beginCall(limits);
  if (probes) {
    probes.mutant = mutant ?? NO_SITE;
    probes.wantsOperands = detail === "operands";
  }
}

/** Runs the program, and waits until it listens. If it ends instead, so does the process. */
async function start(argv: string[]): Promise<Server> {
  const listening = awaitServer(port);
  // The program runs outside the driver's promises, so that what it throws is uncaught, and no bug of the driver's.
  const cancel = whenIdle(() => void serveApplication(modules.get(file) as SourceModule, port));
  process.nextTick(() => modules.runMain(file, argv));
  const server = await listening;
  cancel();
  return server;
}

/** Lets the work end that a handler has left for after its response, so that it belongs to that request. */
async function settle(): Promise<void> {
  const deadline = realNow() + PATIENCE;
  do {
    await nextTurn();
  } while (process.getActiveResourcesInfo().some((name) => FILE_WORK.test(name)) && realNow() < deadline);
}

function report(observation: object): void {
  // A logger may write to the descriptor itself, and the file has a limit on its size.
  output.clear();
  send({ observation: { outcomes: [{ void: true }], signal: withWorld(meter?.take()), ...observation } });
}

function discardOutput(): void {
  process.stdout._write = (_chunk, _encoding, done) => done();
}

async function serve(): Promise<void> {
  clock.reset(Number(process.env.VOUCH_NOW ?? DEFAULT_NOW));
  installServiceWorld(meter !== undefined);
  ignoreUses("listen");
  watchAllModules();
  watchExpress();
  reportEnd(meter && (() => meter.take()));
  send({ api: { callables: [] } });

  let server: Server | undefined;
  for (const { world, maxResponse } of inputs()) {
    if (server) {
      const response = await roundTrip(server, Buffer.from(world.request ?? "", "base64"), maxResponse);
      await settle();
      report({ effects: [{ kind: "response", data: response.toString("base64") }] });
    } else {
      server = await start(world.argv ?? []);
      const listener = { port: addressOf(server)?.port, routes: routesOf(server.listeners("request")) };
      await settle();
      discardOutput();
      report({ listener });
    }
  }
}

void serve()
  .catch((error: unknown) => send({ bug: String(error) }))
  .then(() => process.exit());
