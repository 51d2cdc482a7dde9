// The commands that start a run, from the palette or the explorer.

import * as vscode from "vscode";
import { codePlace, instructionPlace } from "./place";
import type { Server } from "./server";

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
