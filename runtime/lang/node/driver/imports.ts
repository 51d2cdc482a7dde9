// Watches what the code imports, so that each module is watched before the code has it.

import Module from "node:module";
import { isAbsolute } from "node:path";
import { intercept, packageOf } from "./intercept";
import { watchNetworkAndProcesses } from "./network";
import { useOfPackage, watched } from "./packages";
import { noteUse } from "./uses";

/** Matches Node's modules that lead to no socket and no other program. */
const SELF_CONTAINED = /^(node:)?(assert|buffer|crypto|events|fs|os|path|readline|stream|timers|url|util)(\/|$)/;

/** Watches those of Node's modules that are slow to load. Code that may use the loader of ES modules needs it first. */
export function watchAllModules(): void {
  watchNetworkAndProcesses(require);
}

export function watchImports(): void {
  intercept(Module, "_load", (load, self, args) => {
    const [specifier, parent] = args as [string, Module | undefined];
    return importWatched(specifier, parent?.filename ?? "", () => Reflect.apply(load, self, args));
  });
  intercept(process, "getBuiltinModule", (load, self, args) =>
    importWatched(String(args[0]), "", () => Reflect.apply(load, self, args)),
  );
}

function importWatched(specifier: string, importer: string, load: () => unknown): unknown {
  if (!SELF_CONTAINED.test(specifier)) {
    watchAllModules();
  }
  const importingPackage = packageOf(importer);
  if (isAbsolute(specifier) && importingPackage === undefined) {
    noteFile(specifier);
  }
  const use = useOfPackage(specifier);
  if (!use || useOfPackage(importingPackage ?? "")) {
    return load();
  }
  try {
    return watched(load(), use);
  } catch (error) {
    // It is an attempt, unless a package only looks for which drivers there are.
    if (importingPackage === undefined) {
      noteUse(use.kind, use.name);
    }
    throw error;
  }
}

/** Notes the use, if any, in importing a file by its whole path. */
function noteFile(path: string): void {
  const owner = packageOf(path);
  // An ES module gets a package that way, and past any proxy.
  const use = useOfPackage(owner ?? "");
  if (use) {
    noteUse(use.kind, use.name);
  } else if (owner === undefined && path.endsWith(".json")) {
    noteUse("read", path);
  }
}
