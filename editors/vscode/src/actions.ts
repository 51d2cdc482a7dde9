// The commands that start a run, from the palette or the explorer.

import * as vscode from "vscode";
import { codePlace, instructionPlace } from "./place";
import type { Server } from "./server";

/** Returns the code actions for the selection, or else for the cursor's line. */
async function codeActionsAtCursor(): Promise<vscode.CodeAction[]> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return [];
  const { document, selection } = editor;
  const range = selection.isEmpty ? document.lineAt(selection.active).range : selection;
  return vscode.commands.executeCommand<vscode.CodeAction[]>("vscode.executeCodeActionProvider", document.uri, range);
}

/** Runs one of the server's code actions at the cursor. Only the server knows whether there is one. */
async function codeAction(server: Server, action: string, whyNone: string): Promise<void> {
  const offered = await codeActionsAtCursor();
  const requests = offered.map(({ command }) => command?.arguments?.[0] as { action?: string } | undefined);
  const request = requests.find((argument) => argument?.action === action);
  if (request) await server.execute("vouch.start", request);
  else void vscode.window.showWarningMessage(`Vouch: ${whyNone}`);
}

export function registerActions(server: Server): vscode.Disposable[] {
  const onCode = (request: object, verb: string) => async (resource: unknown): Promise<void> => {
    const place = await codePlace(resource, `${verb} which file or folder?`);
    if (place) await server.execute("vouch.start", { ...request, ...place });
  };
  const withInstruction = (action: string, prompt: string) => async (resource: unknown): Promise<void> => {
    const place = await instructionPlace(resource);
    const box = { prompt, placeHolder: "@path shows the model a file", ignoreFocusOut: true };
    const text = place && (await vscode.window.showInputBox(box));
    if (text) await server.execute("vouch.start", { action, ...place, text });
  };
  return Object.entries({
    translateToGo: onCode({ action: "translate", to: "go" }, "Translate"),
    translateToJava: onCode({ action: "translate", to: "java" }, "Translate"),
    test: onCode({ action: "test" }, "Write tests for"),
    refactor: onCode({ action: "refactor" }, "Refactor"),
    explain: onCode({ action: "explain" }, "Explain"),
    do: withInstruction("do", "What should be done?"),
    plan: withInstruction("plan", "What should be planned?"),
    fix: () => codeAction(server, "fix", "nothing is reported on this line"),
    compare: () => codeAction(server, "compare", "no original of this file is known"),
  }).map(([name, run]) => vscode.commands.registerCommand(`vouch.action.${name}`, run));
}
