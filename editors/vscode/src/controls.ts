// The commands that answer or control a run. Those of a row (vouch.row.*) and of a review's title bar (vouch.tab.*)
// act on their own run or on none. Only those of the palette (vouch.run.*) look for one.

import * as vscode from "vscode";
import type { Evidence } from "./evidence";
import type { Logs } from "./log";
import { offerOf, type Answer, type Run } from "./protocol";
import { answerAt, uriIn } from "./review";
import type { Row } from "./rows";
import type { Server } from "./server";
import { plain } from "./text";

const OFFERS = [
  "review", "apply", "force", "approve", "always", "deny", "reject", "reply",
  "skip", "pause", "resume", "cancel", "restart", "undo", "remove", "adapt",
];
const TAB_COMMANDS = ["apply", "reject", "reply"];

function warn(text: string): void {
  void vscode.window.showWarningMessage(`Vouch: ${text}`);
}

async function pickRun(runs: Run[], placeHolder: string): Promise<Run | undefined> {
  if (runs.length === 0) {
    warn("there is no run to do that with");
    return undefined;
  }
  const items = runs.map((run) => ({ label: plain(run.title), description: `${run.state} · ${run.id}`, run }));
  return (await vscode.window.showQuickPick(items, { placeHolder }))?.run;
}

export function registerControls(server: Server, logs: Logs, evidence: Evidence): vscode.Disposable[] {
  async function fromRow(name: string, row?: Row): Promise<void> {
    const offer = row?.run && offerOf(row.run, name);
    if (offer) await server.execute(offer.command, offer.argument);
    else warn("the list changed as you clicked, so nothing was done. Try again");
  }

  async function fromTab(name: string, uri: unknown): Promise<void> {
    const answer = answerAt(uri);
    if (answer) await server.execute(`vouch.${name}`, answer);
    else warn("that button belongs to no review, so nothing was done");
  }

  /** Returns the run whose review or log is the active tab. */
  function inView(): Answer | undefined {
    return logs.active ? { run: logs.active } : answerAt(uriIn(vscode.window.tabGroups.activeTabGroup.activeTab));
  }

  /** Takes the run in view, or with none in view the only one that fits. In any other case it asks. */
  async function fromPalette(name: string): Promise<void> {
    const viewed = inView();
    await server.refresh();
    const fitting = server.latest().filter((run) => offerOf(run, name));
    const meant = fitting.filter((run) => !viewed || run.id === viewed.run);
    const run = meant.length === 1 ? meant[0] : await pickRun(fitting, "Which run?");
    const offer = run && offerOf(run, name);
    if (!offer) return;
    // A review answers the proposal that it shows, so one that has been revised since is refused.
    const seen = run.id === viewed?.run && viewed.approval ? viewed : {};
    await server.execute(offer.command, { ...offer.argument, ...seen });
  }

  async function showLog(): Promise<void> {
    await server.refresh();
    const reviewed = logs.active ? undefined : inView();
    const runs = server.latest().filter((run) => !reviewed || run.id === reviewed.run);
    const run = runs.length === 1 ? runs[0] : await pickRun(runs, "Which run's log?");
    if (run) logs.show(run.id);
  }

  async function showEvidence(): Promise<void> {
    const viewed = inView();
    await server.refresh();
    const fitting = server.latest().filter((run) => run.has_report);
    const meant = fitting.filter((run) => !viewed || run.id === viewed.run);
    const run = meant.length === 1 ? meant[0] : await pickRun(fitting, "Which run's evidence?");
    if (run) await evidence.show(run.id);
  }

  const register = vscode.commands.registerCommand;
  return [
    ...OFFERS.map((name) => register(`vouch.row.${name}`, (row?: Row) => fromRow(name, row))),
    ...TAB_COMMANDS.map((name) => register(`vouch.tab.${name}`, (uri: unknown) => fromTab(name, uri))),
    ...OFFERS.map((name) => register(`vouch.run.${name}`, () => fromPalette(name))),
    register("vouch.run.log", showLog),
    register("vouch.log.show", (id: string) => logs.show(id)),
    register("vouch.run.evidence", showEvidence),
    register("vouch.evidence.show", (id: string) => evidence.show(id)),
  ];
}
