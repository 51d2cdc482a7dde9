// An applied run's state is what its files say, so the runs are read again when one of those changes.

import { posix } from "node:path";
import * as vscode from "vscode";
import { offerOf } from "./protocol";
import type { Server } from "./server";

/** One undo or checkout changes several files, which are then looked at together. */
const SETTLE_MS = 200;

export function watchAppliedFiles(server: Server): vscode.Disposable {
  const changed = ({ path }: vscode.Uri): void => {
    // By name alone: the server resolves links and the editor does not, and a deleted folder is a single event.
    const name = posix.basename(path);
    const files = server.latest().flatMap((run) => (offerOf(run, "undo") ? run.files : []));
    if (files.some((file) => file.split("/").includes(name))) server.refreshIn(SETTLE_MS);
  };
  const watcher = vscode.workspace.createFileSystemWatcher("**/*");
  return vscode.Disposable.from(
    watcher,
    watcher.onDidCreate(changed),
    watcher.onDidChange(changed),
    watcher.onDidDelete(changed),
    // The watcher sees nothing outside the workspace, nor what happens to unsaved text.
    vscode.workspace.onDidSaveTextDocument(({ uri }) => changed(uri)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => changed(uri)),
    vscode.workspace.onDidDeleteFiles(({ files }) => files.forEach(changed)),
    vscode.workspace.onDidChangeTextDocument(({ document, reason }) => {
      const isUndoOrRedo = reason !== undefined;
      if (isUndoOrRedo || !document.isDirty) changed(document.uri);
    }),
  );
}
