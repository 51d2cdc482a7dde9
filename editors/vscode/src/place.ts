// Where an action starts. Nothing here takes a folder for the code that the user is looking at.

import { basename } from "node:path";
import * as vscode from "vscode";
import { uriIn } from "./review";

export interface Place {
  path: string;
  line?: number;
  end_line?: number;
}

interface Choice extends vscode.QuickPickItem {
  choose: () => Promise<Place | undefined>;
}

function selectionIn(uri: vscode.Uri, { start, end, isEmpty }: vscode.Selection): Place {
  const place: Place = { path: uri.fsPath, line: start.line + 1 };
  // A selection that ends at the start of a line has nothing of that line.
  if (!isEmpty) place.end_line = end.character > 0 ? end.line + 1 : end.line;
  return place;
}

/** Returns the editor of the resource that a menu has passed, or else the active one. */
function editorOf(resource: unknown): vscode.TextEditor | undefined {
  if (!(resource instanceof vscode.Uri)) return vscode.window.activeTextEditor;
  return vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === resource.toString());
}

/** Returns the explorer's file or folder, or else the selection in the active file. */
function evidentPlace(resource: unknown): Place | undefined {
  if (resource instanceof vscode.Uri && resource.scheme === "file") return { path: resource.fsPath };
  const editor = editorOf(resource);
  return editor?.document.uri.scheme === "file" ? selectionIn(editor.document.uri, editor.selection) : undefined;
}

/** A run needs a file, whose name gives the language and whose folder takes the result. */
function savingChoices(editor: vscode.TextEditor | undefined): Choice[] {
  if (editor?.document.uri.scheme !== "untitled" || editor.document.getText().trim() === "") return [];
  const { document, selection } = editor;
  const choose = async (): Promise<Place | undefined> => {
    const saved = await vscode.workspace.save(document.uri);
    return saved?.scheme === "file" ? selectionIn(saved, selection) : undefined;
  };
  return [{ label: `$(save) Save ${basename(document.fileName)} and use it…`, choose }];
}

function openFileChoices(): Choice[] {
  const uris = vscode.window.tabGroups.all.flatMap((group) => group.tabs).map(uriIn);
  const paths = new Set(uris.flatMap((uri) => (uri?.scheme === "file" ? [uri.fsPath] : [])));
  return [...paths].map((path) => ({
    label: vscode.workspace.asRelativePath(path),
    iconPath: new vscode.ThemeIcon("file"),
    choose: async () => ({ path }),
  }));
}

function dialogChoice(kind: "file" | "folder"): Choice {
  const choose = async (): Promise<Place | undefined> => {
    const options = { title: `Choose a ${kind}`, canSelectFiles: kind === "file", canSelectFolders: kind === "folder" };
    const [uri] = (await vscode.window.showOpenDialog(options)) ?? [];
    return uri?.scheme === "file" ? { path: uri.fsPath } : undefined;
  };
  return { label: `$(${kind}) Choose a ${kind}…`, choose };
}

async function ask(placeHolder: string, choices: Choice[]): Promise<Place | undefined> {
  return (await vscode.window.showQuickPick(choices, { placeHolder }))?.choose();
}

/** Returns the code that an action such as Translate is for. If that is not evident, it asks `question`. */
export async function codePlace(resource: unknown, question: string): Promise<Place | undefined> {
  const choices = [...savingChoices(editorOf(resource)), ...openFileChoices()];
  return evidentPlace(resource) ?? ask(question, [...choices, dialogChoice("file"), dialogChoice("folder")]);
}

/** Returns where an instruction is given. That says itself what it is about, so the workspace's folder will do. */
export async function instructionPlace(resource: unknown): Promise<Place | undefined> {
  const evident = evidentPlace(resource);
  if (evident) return evident;
  const saving = savingChoices(editorOf(resource));
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ name, uri }) => ({
    label: name,
    iconPath: new vscode.ThemeIcon("root-folder"),
    choose: async () => ({ path: uri.fsPath }),
  }));
  if (saving.length === 0 && folders.length === 1) return folders[0]?.choose();
  return ask("Where should it work?", [...saving, ...folders, dialogChoice("folder")]);
}
