// Joins the parts, and tells the user what waits for them.

import * as vscode from "vscode";
import { MessageType } from "vscode-languageclient/node";
import { registerActions } from "./actions";
import { registerControls } from "./controls";
import { Evidence } from "./evidence";
import { Logs } from "./log";
import { offerOf, type Change, type Run } from "./protocol";
import { Reviews } from "./review";
import { Server } from "./server";
import { askForModel, modelFaults, storeModel } from "./setup";
import { plain } from "./text";
import { Tree } from "./tree";
import { watchAppliedFiles } from "./watch";

/** What a notification shows whole. Anything longer is approved where it can be read. */
const SHORT = /^.{1,200}$/;
/** How long a message that needs no answer stays in the status bar. */
const STATUS_MESSAGE_MS = 8000;
/** How many characters of a run's status the status bar shows. */
const STATUS_LENGTH = 50;

let server: Server;

/** A button of a notification. */
interface Button {
  title: string;
  click: () => unknown;
}

/** Returns the question that a run asks, if it can be answered in a notification. */
function shortQuestion(run: Run | undefined): Run["approval"] {
  const approval = run?.approval;
  return approval && approval.kind !== "plan" && SHORT.test(approval.subject) ? approval : undefined;
}

/** Returns the names of the offers that a notification has buttons for. */
function notifiedOffers({ run, type }: Change): string[] {
  if (shortQuestion(run)) return ["approve", "always", "deny"];
  if (type === MessageType.Error) return [];
  return run?.state === "paused" ? ["review", "resume"] : ["review"];
}

function buttonsFor(context: vscode.ExtensionContext, logs: Logs, change: Change): Button[] {
  const { run } = change;
  const names = notifiedOffers(change);
  const buttons: Button[] = (run?.offers ?? [])
    .filter((offer) => names.includes(offer.name))
    .map(({ title, command, argument }) => ({ title, click: () => server.execute(command, argument) }));
  if (change.setup) {
    buttons.push({ title: "Set Up a Model", click: () => setUp(context, logs, run) });
  } else if (run && buttons.length === 0 && ["failed", "answered"].includes(run.state)) {
    buttons.push({ title: "Show Log", click: () => logs.show(run.id) });
  }
  return buttons;
}

function notify(type: number | undefined, text: string, titles: string[]): Thenable<string | undefined> {
  if (type === MessageType.Error) return vscode.window.showErrorMessage(text, ...titles);
  if (type === MessageType.Warning) return vscode.window.showWarningMessage(text, ...titles);
  return vscode.window.showInformationMessage(text, ...titles);
}

async function announce(context: vscode.ExtensionContext, logs: Logs, change: Change): Promise<void> {
  const question = shortQuestion(change.run);
  const message = question ? `allow this ${question.kind}? ${question.subject} (${question.reason})` : change.message;
  const text = plain(`Vouch: ${message}`);
  const buttons = buttonsFor(context, logs, change);
  if (buttons.length === 0 && change.type === MessageType.Info) {
    vscode.window.setStatusBarMessage(text, STATUS_MESSAGE_MS);
    return;
  }
  const clicked = await notify(change.type, text, buttons.map((button) => button.title));
  await buttons.find((button) => button.title === clicked)?.click();
}

function statusText(runs: Run[]): string {
  const working = runs.filter((run) => run.state === "running");
  if (working.length > 1) return `$(loading~spin) Vouch: ${working.length} runs`;
  if (working[0]) return `$(loading~spin) Vouch: ${plain(working[0].status.slice(0, STATUS_LENGTH) || "starting")}`;
  const waiting = runs.filter((run) => offerOf(run, "review"));
  return waiting.length > 0 ? `$(bell-dot) Vouch: ${waiting.length} to review` : "$(verified) Vouch";
}

/** Sets up a model, and then resumes the run that has failed for the lack of one. */
async function setUp(context: vscode.ExtensionContext, logs: Logs, failed?: Run): Promise<void> {
  const model = await askForModel();
  if (!model) return;
  await server.configure(() => storeModel(context, model));
  const progress = { location: vscode.ProgressLocation.Notification, title: "Vouch: trying the model" };
  const faults = await vscode.window.withProgress(progress, () => modelFaults(context));
  if (faults.length > 0) {
    await announce(context, logs, { run: failed, message: faults.join("; "), type: MessageType.Error, setup: true });
  } else if (failed?.state === "failed") {
    await server.execute("vouch.resume", { run: failed.id });
  } else {
    void vscode.window.showInformationMessage("Vouch: the model is set up");
  }
}

export function activate(context: vscode.ExtensionContext): void {
  server = new Server(context);
  const reviews = new Reviews(server);
  const logs = new Logs(server, context.extensionUri);
  const tree = new Tree(server, reviews);
  const status = vscode.window.createStatusBarItem("vouch", vscode.StatusBarAlignment.Left);
  status.name = "Vouch";
  status.command = "vouch.runs.focus";

  context.subscriptions.push(
    reviews,
    tree,
    status,
    watchAppliedFiles(server),
    ...registerActions(server),
    ...registerControls(server, logs, new Evidence(server)),
    vscode.commands.registerCommand("vouch.setUp", () => setUp(context, logs)),
    vscode.window.registerWebviewPanelSerializer("vouch.log", logs),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && server.refreshIn(0)),
    vscode.workspace.onDidChangeWorkspaceFolders(() => server.refreshIn(0)),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("vouch") && server.configure()),
    // Another window may have stored a new key for the same endpoint.
    context.secrets.onDidChange(() => server.configure()),
    server.onChange(async (change) => {
      status.text = statusText(server.latest());
      status.show();
      if (change.message) await announce(context, logs, change);
      if (!change.review || !change.run) return;
      if (change.run.files.length === 0 || change.run.approval) return logs.show(change.run.id);
      await tree.reveal(change.run);
      await reviews.open(change.run.id);
    }),
  );
  server.refreshIn(0);
}

export function deactivate(): Promise<void> {
  return server.dispose();
}
