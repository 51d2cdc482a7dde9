// Runs the code that the host has built in place of the project's files.

import { readFileSync } from "node:fs";
import Module from "node:module";
import { dirname } from "node:path";
import type { Callee, Scope } from "./objects";
import { inProject } from "./root";
import { boundTargets } from "./syntax";
import { Code } from "./tokens";
import { quietly } from "./uses";

/** What the host has made of a library: see library.go. */
export interface Layout {
  roots: string[];
  offered: string[];
  files: string[];
  isPackage: boolean;
  modules: { file: string; code: string; defaultName: string; imports: Record<string, string> }[];
}

/** The parts of Node's loader that have no public name. */
export type CompilableModule = Module & {
  _compile(code: string, name: string, ...rest: unknown[]): unknown;
  load(path: string): void;
};
interface Loader {
  _nodeModulePaths(dir: string): string[];
  _resolveFilename(request: string, parent: Module | undefined, ...rest: unknown[]): string;
}
const loader = Module as unknown as Loader;

/** The text that has run for each file, by path, where that is not what the disk has. */
export const texts = new Map<string, string>();

/** Runs code under a file's own name, so that it finds what the file would. */
function run(module: CompilableModule, path: string, code: string): void {
  texts.set(path, code);
  module.filename = path;
  module.paths = loader._nodeModulePaths(dirname(path));
  module._compile(code, path);
  module.loaded = true;
}

/** Returns a new module that is the process's main one, as if Node had been started on it. */
function newMain(path: string, argv: string[]): CompilableModule {
  const module = new Module(path) as CompilableModule;
  require.cache[path] = module;
  Object.assign(process, { mainModule: module, argv: [process.execPath, path, ...argv] });
  return module;
}

export function runMain(path: string, code: string, argv: string[]): void {
  run(newMain(path, argv), path, code);
}

/** A bound function has no text, so that of its target is noted, unless it is also given arguments. */
function bindAndNote(bind: Callee, target: Callee, args: unknown[]): Callee {
  const bound = Reflect.apply(bind, target, args) as Callee;
  if (args.length <= 1) {
    boundTargets.set(bound, target);
  }
  return bound;
}

/** One of the project's files. */
export class SourceModule {
  readonly path: string;
  /** The values at its top, once it has loaded. Its classes and enums are among them. */
  declared: Scope = {};
  /** For each of those that can be assigned to, a function that does so. */
  setters: Record<string, (value: unknown) => void> = {};
  exports: unknown;
  /** The project's modules that it imports, by specifier. */
  readonly imports = new Map<string, SourceModule>();
  private source: Code | undefined;

  constructor(
    readonly file: string,
    readonly script: string,
    readonly defaultName: string,
  ) {
    this.path = inProject(file);
  }

  /** Its source, which has the types. */
  get code(): Code {
    return (this.source ??= new Code(quietly(() => readFileSync(this.path, "utf8"))));
  }

  get hasTypes(): boolean {
    return /\.([mc]?ts|tsx)$/.test(this.file);
  }
}

/** The modules of a library. Making it hooks Node's loader, so that they share one module graph. */
export class Modules {
  /** Those that have loaded, each after those that it imports. */
  readonly loaded = new Set<SourceModule>();
  private readonly byPath = new Map<string, SourceModule>();

  constructor(layout: Layout) {
    for (const { file, code, defaultName } of layout.modules) {
      this.byPath.set(inProject(file), new SourceModule(file, code, defaultName));
    }
    for (const { file, imports } of layout.modules) {
      for (const [specifier, target] of Object.entries(imports)) {
        this.get(file)?.imports.set(specifier, this.get(target) as SourceModule);
      }
    }
    // The ending that the host has given each module calls this.
    const declare = (file: string, setters: object, declared: Scope): void => {
      Object.assign(this.get(file) ?? {}, { setters, declared });
    };
    Object.defineProperty(globalThis, "vouchDeclare", { value: declare });
    this.hookLoader();
  }

  get(file: string): SourceModule | undefined {
    return this.byPath.get(inProject(file));
  }

  /** Loads a file, and returns what that has thrown, if anything. */
  load(file: string): { error: unknown } | undefined {
    const { bind } = Function.prototype;
    const watched = new Proxy(bind, { apply: bindAndNote });
    Function.prototype.bind = watched;
    try {
      Module.createRequire(inProject(file))(inProject(file));
      return undefined;
    } catch (error) {
      return { error };
    } finally {
      if (Function.prototype.bind === watched) {
        Function.prototype.bind = bind;
      }
    }
  }

  /** Runs a file as the program. */
  runMain(file: string, argv: string[]): void {
    const path = inProject(file);
    newMain(path, argv).load(path);
  }

  private hookLoader(): void {
    const { byPath, loaded } = this;
    const resolveFilename = loader._resolveFilename;
    loader._resolveFilename = function (request, parent, ...rest) {
      const target = byPath.get(request) ?? byPath.get(parent?.filename ?? "")?.imports.get(request);
      return target?.path ?? resolveFilename.call(this, request, parent, ...rest);
    };
    const prototype = Module.prototype as CompilableModule;
    const { load } = prototype;
    prototype.load = function (path) {
      const source = byPath.get(path);
      if (!source) {
        return load.call(this, path);
      }
      run(this, path, source.script);
      source.exports = this.exports;
      loaded.add(source);
    };
  }
}
