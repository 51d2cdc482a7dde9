// Gives its world to a program that Node runs by itself, as an ES module. It has no sites, but its uses are reported.
//
//   node --require preload.cjs FILE ARGUMENT...

import { readFileSync } from "node:fs";
import { isMainThread } from "node:worker_threads";
import { watchAllModules } from "./imports";
import { prepareProgram } from "./program";
import { noteUse } from "./uses";

if (isMainThread) {
  const source = readFileSync(process.argv[1] ?? "", "utf8");
  // A child that the program forks has no host to talk to.
  process.execArgv = [];
  prepareProgram(() => ({ steps: 0 }));
  watchAllModules();
  // The loader of ES modules does not show which of Node's own it loads.
  if (/["']node:sqlite["']/.test(source)) {
    noteUse("database", "node:sqlite");
  }
}
