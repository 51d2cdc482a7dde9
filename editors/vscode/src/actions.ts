// The commands that start a run, from the palette or the explorer.

import * as vscode from "vscode";
import type { Server } from "./server";

interface Place {
  path: string;
  line?: number;
  end_line?: number;
}

/** Returns the explorer's file or folder, or else the selection, or else a folder of the workspace. */
async function placeOf(resource: unknown): Promise<Place | undefined> {
  if (resource instanceof vscode.Uri) return { path: resource.fsPath };
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme === "file") {
    const { start, end, isEmpty } = editor.selection;
    return { path: editor.document.uri.fsPath, line: start.line + 1, end_line: isEmpty ? undefined : end.line + Math.min(end.character, 1) };
  }
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) void vscode.window.showWarningMessage("Vouch: open a file or a folder first");
  const folder = folders.length > 1 ? await vscode.window.showWorkspaceFolderPick() : folders[0];
  return folder && { path: folder.uri.fsPath };
}

/** Runs one of the server's code actions at the cursor. Only it knows whether there is one. */
async function codeAction(server: Server, action: string, lacking: string): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const range = editor?.selection.isEmpty ? editor.document.lineAt(editor.selection.active).range : editor?.selection;
  const all = editor ? await vscode.commands.executeCommand<vscode.CodeAction[]>("vscode.executeCodeActionProvider", editor.document.uri, range) : [];
  const request = all.map((a) => a.command?.arguments?.[0] as { action?: string } | undefined).find((argument) => argument?.action === action);
  if (request) await server.execute("vouch.start", request);
  else void vscode.window.showWarningMessage(`Vouch: ${lacking}`);
}

export function registerActions(server: Server): vscode.Disposable[] {
  const start = (request: object, prompt?: string) => async (resource: unknown): Promise<void> => {
    const place = await placeOf(resource);
    const text = place && prompt ? await vscode.window.showInputBox({ prompt, placeHolder: "@path shows the model a file", ignoreFocusOut: true }) : "";
    if (place && (text || !prompt)) await server.execute("vouch.start", { ...request, ...place, text });
  };
  return Object.entries({
    translateToGo: start({ action: "translate", to: "go" }),
    translateToJava: start({ action: "translate", to: "java" }),
    do: start({ action: "do" }, "What should be done?"),
    plan: start({ action: "plan" }, "What should be planned?"),
    test: start({ action: "test" }),
    refactor: start({ action: "refactor" }),
    explain: start({ action: "explain" }),
    fix: () => codeAction(server, "fix", "nothing is reported on this line"),
    compare: () => codeAction(server, "compare", "no original of this file is known"),
  }).map(([name, run]) => vscode.commands.registerCommand(`vouch.action.${name}`, run));
}
