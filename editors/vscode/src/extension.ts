// Joins the parts, and tells the user what waits for them.

import * as vscode from "vscode";
import { registerActions } from "./actions";
import { Logs } from "./log";
import type { Change, Offer, Run } from "./protocol";
import { Reviews, runOf } from "./review";
import { Server } from "./server";
import { setUp } from "./setup";
import { plain } from "./text";
import { Tree } from "./tree";

const OFFERS = ["review", "apply", "force", "approve", "always", "deny", "reject", "reply", "skip", "pause", "resume", "cancel", "restart", "undo"];

/** What a notification shows whole. Anything longer is approved where it can be read. */
const SHORT = /^.{1,200}$/;

let server: Server;

async function announce({ run, message, type, setup }: Change, logs: Logs): Promise<void> {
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
  else if (offer && setup) await vscode.commands.executeCommand("vouch.setUp", run);
  else if (offer && run) logs.show(run.id);
}

function showStatus(item: vscode.StatusBarItem): void {
  const working = server.latest().filter((run) => run.state === "running");
  const waiting = server.latest().filter((run) => run.offers.some((offer) => offer.name === "review"));
  const doing = working.length > 1 ? `${working.length} runs` : plain(working[0]?.status.slice(0, 50) || "starting");
  item.text = working.length > 0 ? `$(loading~spin) Vouch: ${doing}` : waiting.length > 0 ? `$(bell-dot) Vouch: ${waiting.length} to review` : "$(verified) Vouch";
  item.show();
}

/** Returns the run that a command is for: its row's, the one being looked at, or the user's choice. */
async function choose(argument: unknown, logs: Logs, fits: (run: Run) => boolean): Promise<Run | undefined> {
  const uri = argument instanceof vscode.Uri ? argument : vscode.window.activeTextEditor?.document.uri;
  const id = (argument as { id?: string } | undefined)?.id ?? runOf(uri) ?? logs.active;
  await server.refresh();
  const runs = server.latest().filter((run) => (!id || run.id === id) && fits(run));
  if (runs.length === 0) void vscode.window.showWarningMessage(id ? "Vouch: that cannot be done with this run now" : "Vouch: there is no run to do that with");
  return runs.length > 1 ? (await vscode.window.showQuickPick(runs.map((run) => ({ label: plain(run.title), description: run.state, run }))))?.run : runs[0];
}

export function activate(context: vscode.ExtensionContext): void {
  server = new Server(context);
  const [reviews, logs] = [new Reviews(server), new Logs(server, context.extensionUri)];
  const [tree, status] = [new Tree(server, reviews), vscode.window.createStatusBarItem("vouch", vscode.StatusBarAlignment.Left)];
  Object.assign(status, { name: "Vouch", command: "vouch.runs.focus" });
  let isSettingUp = false;

  server.complete = async (command, answer) => {
    if (command === "vouch.reply") answer.text ||= await vscode.window.showInputBox({ prompt: "What should be different, or come next?", ignoreFocusOut: true });
    return command === "vouch.apply" ? reviews.addPicks(answer) : command !== "vouch.reply" || Boolean(answer.text);
  };
  context.subscriptions.push(
    reviews, tree, status, ...registerActions(server),
    vscode.window.registerWebviewPanelSerializer("vouch.log", logs),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && server.refresh()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => server.refresh()),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("vouch") && !isSettingUp && server.restart()),
    server.onChange(async (change) => {
      showStatus(status);
      if (change.message) await announce(change, logs);
      if (!change.review || !change.run) return;
      if (change.run.files.length === 0 || change.run.approval) return logs.show(change.run.id);
      await tree.reveal(change.run);
      await reviews.open(change.run.id);
    }),
    vscode.commands.registerCommand("vouch.setUp", async (failed?: Run) => {
      isSettingUp = true;
      const faults = await setUp(context).finally(() => (isSettingUp = false));
      if (faults) await server.restart();
      if (faults?.length) return announce({ run: failed, message: faults.join("; "), type: 1, setup: true }, logs);
      if (faults && failed?.state === "failed") await server.execute("vouch.resume", { run: failed.id });
      else if (faults) void vscode.window.showInformationMessage("Vouch: the model is set up");
    }),
    vscode.commands.registerCommand("vouch.run.log", async (argument: unknown) => {
      const run = await choose(argument, logs, () => true);
      if (run) logs.show(run.id);
    }),
    ...OFFERS.map((name) => vscode.commands.registerCommand(`vouch.run.${name}`, async (argument: unknown) => {
      // A part of a failed draft is checked by itself, and may pass.
      const isPart = (run: Run): boolean => name === "apply" && Boolean(reviews.all.get(run.id)?.files.some((file) => file.rejected.size > 0));
      const offerOf = (run?: Run): Offer | undefined => run?.offers.find((o) => o.name === name || (o.name === "force" && isPart(run)));
      const offer = offerOf(await choose(argument, logs, (run) => offerOf(run) !== undefined));
      if (offer) await server.execute(offer.command, { ...offer.argument, force: name === "force" });
    })),
  );
  void server.refresh();
}

export function deactivate(): Promise<void> {
  return server.dispose();
}
