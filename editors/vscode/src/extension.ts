// Joins the parts, and tells the user what waits for them.

import * as vscode from "vscode";
import { registerActions } from "./actions";
import { registerControls } from "./controls";
import { Logs } from "./log";
import type { Change, Offer, Run } from "./protocol";
import { Reviews } from "./review";
import { Server } from "./server";
import { askForModel, modelFaults, storeModel } from "./setup";
import { plain } from "./text";
import { Tree } from "./tree";
import { watchAppliedFiles } from "./watch";

/** What a notification shows whole. Anything longer is approved where it can be read. */
const SHORT = /^.{1,200}$/;

let server: Server;

async function announce(context: vscode.ExtensionContext, logs: Logs, change: Change): Promise<void> {
  const { run, message, type, setup } = change;
  const asked = run?.approval && run.approval.kind !== "plan" && SHORT.test(run.approval.subject) ? run.approval : undefined;
  const names = asked ? ["approve", "always", "deny"] : type === 1 ? [] : ["review", ...(run?.state === "paused" ? ["resume"] : [])];
  const offers: Partial<Offer>[] = run?.offers.filter((offer) => names.includes(offer.name)) ?? [];
  if (setup) offers.push({ title: "Set Up a Model" });
  else if (run && offers.length === 0 && ["failed", "answered"].includes(run.state)) offers.push({ title: "Show Log" });
  const text = plain(asked ? `Vouch: allow this ${asked.kind}? ${asked.subject} (${asked.reason})` : `Vouch: ${message}`);
  if (offers.length === 0 && type === 3) return void vscode.window.setStatusBarMessage(text, 8000);
  const show = type === 1 ? vscode.window.showErrorMessage : type === 2 ? vscode.window.showWarningMessage : vscode.window.showInformationMessage;
  const title = await show(text, ...offers.map((offer) => offer.title ?? ""));
  const offer = offers.find((o) => o.title === title);
  if (offer?.command) await server.execute(offer.command, offer.argument ?? {});
  else if (offer && setup) await setUp(context, logs, run);
  else if (offer && run) logs.show(run.id);
}

function showStatus(item: vscode.StatusBarItem): void {
  const working = server.latest().filter((run) => run.state === "running");
  const waiting = server.latest().filter((run) => run.offers.some((offer) => offer.name === "review"));
  const doing = working.length > 1 ? `${working.length} runs` : plain(working[0]?.status.slice(0, 50) || "starting");
  item.text = working.length > 0 ? `$(loading~spin) Vouch: ${doing}` : waiting.length > 0 ? `$(bell-dot) Vouch: ${waiting.length} to review` : "$(verified) Vouch";
  item.show();
}

/** Sets up a model, and then resumes the run that has failed for the lack of one. */
async function setUp(context: vscode.ExtensionContext, logs: Logs, failed?: Run): Promise<void> {
  const model = await askForModel();
  if (!model) return;
  await server.configure(() => storeModel(context, model));
  const progress = { location: vscode.ProgressLocation.Notification, title: "Vouch: trying the model" };
  const faults = await vscode.window.withProgress(progress, () => modelFaults(context));
  if (faults.length > 0) {
    await announce(context, logs, { run: failed, message: faults.join("; "), type: 1, setup: true });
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
    ...registerControls(server, logs),
    vscode.commands.registerCommand("vouch.setUp", () => setUp(context, logs)),
    vscode.window.registerWebviewPanelSerializer("vouch.log", logs),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && server.refreshIn(0)),
    vscode.workspace.onDidChangeWorkspaceFolders(() => server.refreshIn(0)),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("vouch") && server.configure()),
    // Another window may have stored a new key for the same endpoint.
    context.secrets.onDidChange(() => server.configure()),
    server.onChange(async (change) => {
      showStatus(status);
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
