// Text that never changes, served as files. VS Code restores a file's tab after a reload, but not the tab of a
// document from a content provider.

import * as vscode from "vscode";

const BOM = "\ufeff";

/** Marks text as UTF-8 where the settings would have it decoded otherwise. The status bar shows the mark. */
function encode(text: string): Uint8Array {
  const files = vscode.workspace.getConfiguration("files");
  const isAssumed = files.get("encoding") === "utf8" && !files.get("autoGuessEncoding");
  return Buffer.from(isAssumed || text.startsWith(BOM) ? text : BOM + text);
}

export function registerReadOnlyFiles(scheme: string, textAt: (uri: vscode.Uri) => Promise<string>): vscode.Disposable {
  const readFile = async (uri: vscode.Uri): Promise<Uint8Array> => encode(await textAt(uri));
  const refuse = (uri: vscode.Uri): never => {
    throw vscode.FileSystemError.NoPermissions(uri);
  };
  const provider: vscode.FileSystemProvider = {
    readFile,
    stat: async (uri) => ({ type: vscode.FileType.File, ctime: 0, mtime: 0, size: (await readFile(uri)).length }),
    readDirectory: () => [],
    watch: () => vscode.Disposable.from(),
    onDidChangeFile: () => vscode.Disposable.from(),
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.workspace.registerFileSystemProvider(scheme, provider, { isReadonly: true, isCaseSensitive: true });
}
