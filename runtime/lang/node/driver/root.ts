// Finds the project's files. The process may run in another folder, and the code may change that.

import { resolve } from "node:path";

export const PROJECT = process.env.VOUCH_PROJECT ?? process.cwd();

/** Returns the absolute path of one of the project's files. */
export function inProject(file: string): string {
  return resolve(PROJECT, file);
}
