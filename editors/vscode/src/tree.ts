// The Runs view.

import { basename } from "node:path";
import * as vscode from "vscode";
import { duration, type Pick, type Run } from "./protocol";
import { partsOf, type Reviews } from "./review";
import type { Server } from "./server";

const SHADOW = "vouch-shadow";

/** A row. Its id, for a run's own, is the run's. */
export interface Node extends vscode.TreeItem {
  id: string;
  children?: () => Node[] | Promise<Node[]>;
  pick?: [run: string, Pick];
}

const ICONS: Record<string, [icon: string, colour?: string]> = {
  running: ["loading~spin"], pending: ["circle-large-outline"], paused: ["debug-pause"], interrupted: ["debug-pause"], waiting: ["question", "list.warningForeground"],
  passed: ["pass", "testing.iconPassed"], done: ["pass", "testing.iconPassed"], caveats: ["warning", "list.warningForeground"], unverified: ["unverified", "list.warningForeground"],
  failed: ["error", "testing.iconFailed"], applied: ["check"], answered: ["comment"],
};

function iconOf(state: string): vscode.ThemeIcon {
  const [icon, colour] = ICONS[state] ?? ["circle-slash"];
  return new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined);
}

const command = (name: string, ...args: unknown[]): vscode.Command => ({ title: "", command: name, arguments: args });
const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

export class Tree implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changes.event;
  private readonly view = vscode.window.createTreeView("vouch.runs", { treeDataProvider: this, manageCheckboxStateManually: true });
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly server: Server, private readonly reviews: Reviews) {
    this.subscriptions = [
      this.view,
      server.onChange(() => this.changes.fire()),
      reviews.onDidChangeCodeLenses(() => this.changes.fire()),
      this.view.onDidChangeVisibility(({ visible }) => visible && server.refresh()),
      this.view.onDidChangeCheckboxState(({ items }) => {
        for (const [node, state] of items) if (node.pick) reviews.accept(...node.pick, state === vscode.TreeItemCheckboxState.Checked);
      }),
      vscode.workspace.registerTextDocumentContentProvider(SHADOW, {
        provideTextDocumentContent: async (uri) => (await server.request("vouch/files", { run: uri.authority, path: uri.path.slice(1) })).text,
      }),
    ];
  }

  getTreeItem = (node: Node): Node => node;
  getParent = (): undefined => undefined;

  async getChildren(node?: Node): Promise<Node[]> {
    return node ? ((await node.children?.()) ?? []) : this.server.latest().map((run) => this.nodeOf(run));
  }

  async reveal(run: Run): Promise<void> {
    await this.view.reveal(this.nodeOf(run), { expand: true, select: true });
  }

  private nodeOf(run: Run): Node {
    const showsVerdict = run.verdict !== "" && ["proposed", "answered"].includes(run.state);
    return {
      id: run.id, label: run.title, iconPath: iconOf(showsVerdict ? run.verdict : run.state),
      description: [run.state, duration(run.seconds), run.tokens > 0 && `${run.tokens.toLocaleString()} tokens`].filter(Boolean).join(" · "),
      tooltip: `${run.title}\n${run.project}\n${run.usage}`,
      contextValue: run.offers.map((offer) => offer.name).join(" "),
      collapsibleState: run.offers.some((offer) => ["review", "pause"].includes(offer.name)) ? Expanded : Collapsed,
      children: () => this.partsOf(run).map((node) => ({ ...node, id: `${run.id}/${node.id}`, tooltip: node.tooltip ?? (node.description as string | undefined) })),
    };
  }

  private partsOf(run: Run): Node[] {
    const log = command("vouch.run.log", { id: run.id });
    const status = run.approval ? `Waits for your approval: ${run.approval.kind}` : ["running", "failed", "paused"].includes(run.state) ? run.status : "";
    return [
      { id: "log", label: run.tasks.length > 0 ? "Board and log" : "Log", description: status, iconPath: new vscode.ThemeIcon("output"), command: log },
      ...(run.verdict ? [{ id: "verdict", label: `Verdict: ${run.verdict}`, iconPath: iconOf(run.verdict), command: log }] : []),
      ...run.checks.map((c, i) => ({ id: `check ${i}`, label: c.name, description: c.summary, iconPath: iconOf(c.verdict), command: log })),
      ...run.witnesses.map((w, i) => ({
        id: `witness ${i}`, label: w.edge ? "Witness (edge)" : "Witness", description: w.text, iconPath: iconOf(w.edge ? "caveats" : "failed"),
        command: run.state === "proposed" ? command("vouch.review.file", run.id, w.path.slice(run.project.length + 1), w.line)
          : command("vscode.open", vscode.Uri.file(w.path), { selection: new vscode.Range(w.line - 1, 0, w.line - 1, 0) }),
      })),
      ...run.files.map((path) => this.fileOf(run, path)),
      ...(run.project ? [{ id: "shadow", label: "The run's copy of the project", iconPath: new vscode.ThemeIcon("files"), collapsibleState: Collapsed, children: () => this.shadow(run, "") }] : []),
    ];
  }

  private fileOf(run: Run, path: string): Node {
    const file = run.state === "proposed" ? this.reviews.all.get(run.id)?.files.find((f) => f.path === path) : undefined;
    const ticked = (hunks: number[]): number => Number(hunks.some((hunk) => !file?.rejected.has(hunk)));
    const hunks = file && file.hunks.length > 1 ? file.hunks : [];
    const uri = vscode.Uri.file(`${run.project}/${path}`);
    return {
      id: `file ${hunks.length} ${path}`, label: path, resourceUri: uri, iconPath: vscode.ThemeIcon.File, description: file?.note,
      command: run.state === "applied" ? command("vscode.open", uri) : command("vouch.review.file", run.id, path),
      pick: [run.id, { path }], checkboxState: file && ticked(partsOf(file)), collapsibleState: hunks.length > 0 ? Expanded : undefined,
      children: () => hunks.map(([first, last], i) => ({
        id: `${run.id}/hunk ${i} ${path}`, label: first === last ? `line ${first}` : `lines ${first} to ${last}`, command: command("vouch.review.file", run.id, path, first),
        pick: [run.id, { path, hunk: i + 1 }], checkboxState: ticked([i + 1]),
      })),
    };
  }

  private async shadow(run: Run, folder: string): Promise<Node[]> {
    const { entries } = await this.server.request("vouch/files", { run: run.id, path: folder });
    return entries.sort((a, b) => Number(b.endsWith("/")) - Number(a.endsWith("/"))).map((path) => {
      const resourceUri = vscode.Uri.from({ scheme: SHADOW, authority: run.id, path: `/${path}`, query: String(run.updated) });
      const node = { id: `${run.id}/shadow ${path}`, label: basename(path), resourceUri, tooltip: path };
      return path.endsWith("/") ? { ...node, collapsibleState: Collapsed, children: () => this.shadow(run, path) } : { ...node, command: command("vscode.open", resourceUri) };
    });
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
