// Reads the route table of an Express application, of version 4 or 5.
//
// Express keeps the path of each route, but of the path at which a router is mounted it keeps only a matcher.
// So the calls that mount something are noted as they are made.

import Module from "node:module";
import { intercept, type Interceptor } from "./intercept";

export interface Route {
  method: string;
  /** Each parameter is spelled as in /items/{id}. */
  path: string;
}

/** An entry in a router's stack. */
interface Layer {
  route?: { path: unknown; methods: Record<string, boolean> };
}

/** What an application or a router may have. */
interface Routing {
  stack?: Layer[];
  lazyrouter?: unknown;
  _router?: Routing;
  router?: Routing;
  parent?: unknown;
}

interface Express {
  application: object;
  Router: { prototype: object };
}

/** The methods that are listed for a route which takes any. */
const USUAL_METHODS = ["get", "post", "put", "patch", "delete"];

/** Matches an optional part of a path: {/:id} in Express 5, and /:id? in Express 4. */
const OPTIONAL = /\{([^{}]*)\}|([/.]?:\w+)\?/;

/** Matches a parameter, or a wildcard, which has a name only in Express 5. */
const PARAMETER = /:(\w+)\*?|\*(\w*)/g;

/** Matches a parameter of Express 4 with its pattern, as in :id(\d+). */
const CONSTRAINED = /(:\w+)\((?:[^()]|\([^()]*\))*\)/g;

const mounts = new WeakMap<Layer, { path: unknown; handler: unknown }>();
const applications: Routing[] = [];
const watchedCopies = new WeakSet<object>();

/** Watches each copy of Express that gets loaded, under whatever name. */
export function watchExpress(): void {
  intercept(Module, "_load", (load, self, args) => {
    const loaded = Reflect.apply(load, self, args);
    if (isExpress(loaded) && !watchedCopies.has(loaded)) {
      watchedCopies.add(loaded);
      watchCopy(loaded);
    }
    return loaded;
  });
}

function isExpress(loaded: unknown): loaded is Express {
  return typeof loaded === "function" && Object.hasOwn(loaded, "application") && Object.hasOwn(loaded, "Router");
}

function watchCopy({ application, Router }: Express): void {
  // The methods of a router are on Router itself in Express 4, and on its prototype in Express 5.
  for (const holder of [application, Router, Router.prototype]) {
    intercept(holder, "use", useAndNote);
  }
  intercept(application, "init", (init, self, args) => {
    applications.push(self as Routing);
    return Reflect.apply(init, self, args);
  });
}

/** A call of use adds one layer for each of its handlers. */
const useAndNote: Interceptor = (use, self, args) => {
  const result = Reflect.apply(use, self, args);
  const given: unknown[] = args.flat(Infinity);
  const handlers = given.filter((arg) => typeof arg === "function");
  const path = typeof given[0] === "function" ? "" : args[0];
  const layers = layersOf(self).slice(-handlers.length);
  layers.forEach((layer, i) => mounts.set(layer, { path, handler: handlers[i] }));
  return result;
};

function layersOf(handler: unknown): Layer[] {
  const routing = Object(handler) as Routing;
  // In Express 4, reading an application's router throws.
  const stack = routing.lazyrouter ? routing._router?.stack : (routing.stack ?? routing.router?.stack);
  return Array.isArray(stack) ? stack : [];
}

/** Returns the routes of a server that has these listeners for its requests. */
export function routesOf(listeners: unknown[]): Route[] {
  let roots = applications.filter((application) => listeners.includes(application));
  if (roots.length === 0) {
    // The listener may be a function that calls the application.
    roots = applications.filter((application) => !application.parent);
  }
  const routes = roots.flatMap((root) => routesUnder("", root, []));
  return [...new Map(routes.map((route) => [`${route.method} ${route.path}`, route])).values()];
}

function routesUnder(prefix: string, handler: unknown, ancestors: unknown[]): Route[] {
  if (ancestors.includes(handler)) {
    return [];
  }
  return layersOf(handler).flatMap((layer) => {
    const { route } = layer;
    if (route) {
      const paths = spellings(route.path).map((path) => prefix + path || "/");
      return paths.flatMap((path) => methodsOf(route.methods).map((method) => ({ method, path })));
    }
    const mount = mounts.get(layer);
    return spellings(mount?.path).flatMap((path) => {
      return routesUnder(prefix + path.replace(/\/$/, ""), mount?.handler, [...ancestors, handler]);
    });
  });
}

function methodsOf(methods: Record<string, boolean>): string[] {
  // A router marks a route for any method with _all. An application lists all that Node knows, even this one.
  const takesAny = methods._all || methods["m-search"];
  return (takesAny ? USUAL_METHODS : Object.keys(methods)).map((method) => method.toUpperCase());
}

/** Returns the paths that Express is given as one or as a list, with and without their optional parts. */
function spellings(given: unknown): string[] {
  if (Array.isArray(given)) {
    return given.flatMap(spellings);
  }
  // A regular expression cannot be spelled.
  if (typeof given !== "string") {
    return [];
  }
  const path = given.replace(CONSTRAINED, "$1");
  if (OPTIONAL.test(path)) {
    return spellings([path.replace(OPTIONAL, ""), path.replace(OPTIONAL, "$1$2")]);
  }
  const spell = (_: string, name?: string, wildcard?: string): string => `{${name ?? (wildcard || "wildcard")}}`;
  // The root of a mounted router is the path at which it is mounted.
  return [path === "/" ? "" : path.replace(PARAMETER, spell)];
}
