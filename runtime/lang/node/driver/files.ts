// Notes the files that the code reads and writes. A descriptor is no use, since opening it was one.

import fs from "node:fs";
import { normalize } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeCall, callerFile, intercept, packageOf } from "./intercept";
import { scheduler } from "./scheduler";
import { noteUse, quietly } from "./uses";

type Access = "read" | "write";

/** Functions of fs, by what they do with each of their first arguments. */
const FUNCTIONS: [Access[], string][] = [
  [["read"], "access exists glob lstat openAsBlob opendir readdir readlink realpath stat statfs watch watchFile"],
  [["write"], "appendFile chmod chown lchmod lchown lutimes mkdir mkdtemp rm rmdir truncate unlink utimes writeFile"],
  [["read"], "readFile"],
  [["read", "write"], "copyFile cp link symlink"],
  [["write", "write"], "rename"],
];

/** Matches Node's files that read modules and their source maps. */
const LOADER = /^node:internal\/(modules|source_map)\//;

/** The packages that walk up the folders only to find the program's name, version and translations. */
const SELF_FINDING = new Set(["yargs", "escalade", "y18n"]);

/** Matches the standard streams and other devices. */
const DEVICE = /^\/(dev|proc\/self\/fd)\//;

const TEMPORARY = process.env.TMPDIR;

/** The folder that the process was in before the code left it. */
let earlierFolder: string | undefined;

export function watchFiles(): void {
  // These are properties of functions, and have no other forms.
  for (const realpath of [fs.realpath, fs.realpathSync]) {
    watch(realpath, "native", ([path]) => notePath("read", path));
  }
  for (const [accesses, names] of FUNCTIONS) {
    for (const name of names.split(" ")) {
      watchAllForms(name, (args) => accesses.forEach((access, i) => notePath(access, args[i])));
    }
  }
  watchAllForms("open", ([path, flags]) => accessesOf(flags).forEach((access) => notePath(access, path)));
  watch(fs, "createReadStream", ([path]) => notePath("read", path));
  watch(fs, "createWriteStream", ([path]) => notePath("write", path));
  watch(process, "loadEnvFile", ([path]) => notePath("read", path ?? ".env"));
  beforeCall(process, "chdir", ([path]) => {
    earlierFolder ??= process.cwd();
    notePath("read", path);
  });
}

/** Makes the folder that the process is in the one that each input begins in. */
export function keepFolder(): void {
  earlierFolder = undefined;
}

export function restoreFolder(): void {
  const folder = earlierFolder;
  if (folder !== undefined) {
    quietly(() => process.chdir(folder));
    earlierFolder = undefined;
  }
}

function watchAllForms(name: string, note: (args: unknown[]) => void): void {
  watch(fs, name, note);
  watch(fs, name + "Sync", note);
  watch(fs.promises, name, note);
}

function watch(holder: object, name: string, note: (args: unknown[]) => void): void {
  intercept(holder, name, (original, self, args) => {
    const caller = callerFile();
    if (LOADER.test(caller) || SELF_FINDING.has(packageOf(caller) ?? "")) {
      return quietly(() => Reflect.apply(original, self, args));
    }
    note(args);
    scheduler.mayHaveWork ||= !name.endsWith("Sync");
    return Reflect.apply(original, self, args);
  });
}

/** Returns what may be done with a file that is opened with some flags. */
function accessesOf(flags: unknown): Access[] {
  if (typeof flags === "number") {
    const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC } = fs.constants;
    if (flags & O_WRONLY) {
      return ["write"];
    }
    return flags & (O_RDWR | O_CREAT | O_TRUNC) ? ["read", "write"] : ["read"];
  }
  if (typeof flags !== "string") {
    return ["read"];
  }
  if (flags.includes("+")) {
    return ["read", "write"];
  }
  return flags.includes("r") ? ["read"] : ["write"];
}

function pathOf(given: unknown): string | undefined {
  if (given instanceof URL) {
    return given.protocol === "file:" && given.host === "" ? fileURLToPath(given) : undefined;
  }
  if (given instanceof Uint8Array) {
    return Buffer.from(given).toString();
  }
  return typeof given === "string" ? given : undefined;
}

/** The host would drop devices and temporary files too, but they must not use up the room for other uses. */
function notePath(access: Access, given: unknown): void {
  const path = pathOf(given);
  if (path === undefined) {
    return;
  }
  const plain = normalize(path);
  const isTemporary = TEMPORARY !== undefined && (plain + "/").startsWith(TEMPORARY + "/");
  const isPackageData = access === "read" && packageOf(plain) !== undefined;
  if (!DEVICE.test(plain) && !isTemporary && !isPackageData) {
    noteUse(access, path);
  }
}
