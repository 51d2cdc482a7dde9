// The server's requests to load, edit and save buffers.

import * as vscode from "vscode";
import type { CreateFile, DeleteFile, TextEdit } from "vscode-languageclient/node";

/** The changes that the server sends. A new file is a creation, followed by one edit that has all its text. */
export type FileChange =
  | CreateFile
  | DeleteFile
  | { kind?: undefined; textDocument: { uri: string; version: number | null }; edits: TextEdit[] };

const documentAt = (uri: string): Thenable<vscode.TextDocument> =>
  vscode.workspace.openTextDocument(vscode.Uri.parse(uri));

/** Loads files without showing them. The server writes to disk any that cannot be loaded. */
export async function load(uris: string[]): Promise<void> {
  await Promise.allSettled(uris.map(documentAt));
}

export async function save(uris: string[]): Promise<void> {
  for (const uri of uris) await (await documentAt(uri)).save();
}

function asEdit({ range: { start, end }, newText }: TextEdit): vscode.TextEdit {
  return new vscode.TextEdit(new vscode.Range(start.line, start.character, end.line, end.character), newText);
}

/** Makes the changes as one edit unless any is stale, and saves each file that had nothing unsaved. */
export async function applyAndSave(changes: FileChange[]): Promise<boolean> {
  const edit = new vscode.WorkspaceEdit();
  const created = new Set<string>();
  const toSave: string[] = [];
  for (const change of changes) {
    if (change.kind === "delete") {
      edit.deleteFile(vscode.Uri.parse(change.uri));
    } else if (change.kind === "create") {
      created.add(change.uri);
    } else if (created.has(change.textDocument.uri)) {
      // A file that is created empty and then filled comes back empty after an undo and a redo.
      const contents = Buffer.from(change.edits.map(({ newText }) => newText).join(""));
      edit.createFile(vscode.Uri.parse(change.textDocument.uri), { contents });
    } else {
      const uri = vscode.Uri.parse(change.textDocument.uri);
      const document = vscode.workspace.textDocuments.find((open) => open.uri.toString() === uri.toString());
      if (document?.version !== change.textDocument.version) return false;
      edit.set(uri, change.edits.map(asEdit));
      if (!document.isDirty) toSave.push(change.textDocument.uri);
    }
  }
  const isApplied = await vscode.workspace.applyEdit(edit);
  if (isApplied) await save(toSave);
  return isApplied;
}
