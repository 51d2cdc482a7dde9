// The Runs view. While VS Code refreshes a row it forgets the rows beneath it, and a click on one of those
// comes without its row. So a row stays the same object, and only the rows that have changed are refreshed.

import * as vscode from "vscode";
import type { Run } from "./protocol";
import type { Reviews } from "./review";
import { runRow, SHADOW, type Row } from "./rows";
import type { Server } from "./server";

/** Returns a text that changes whenever the row must be redrawn. */
function fingerprint({ item, version, children }: Row): string {
  return JSON.stringify([item, version, children?.map((row) => row.item.id)]);
}

/** Brings a row up to date in place, and returns the outermost rows that must be refreshed. */
function merge(row: Row, fresh: Row): Row[] {
  const hasChanged = fingerprint(row) !== fingerprint(fresh);
  const known = new Map(row.children?.map((child) => [child.item.id, child]));
  const changed: Row[] = [];
  const children = fresh.children?.map((child) => {
    const old = known.get(child.item.id);
    if (old) changed.push(...merge(old, child));
    return old ?? child;
  });
  Object.assign(row, fresh, { children });
  return hasChanged ? [row] : changed;
}

export class Tree implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly root: Row = { item: { id: "" }, children: [] };
  private readonly changes = new vscode.EventEmitter<Row[] | undefined>();
  readonly onDidChangeTreeData = this.changes.event;
  private readonly view = vscode.window.createTreeView("vouch.runs", {
    treeDataProvider: this,
    manageCheckboxStateManually: true,
  });
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly server: Server, private readonly reviews: Reviews) {
    this.subscriptions = [
      this.view,
      server.onChange(() => this.update()),
      this.view.onDidChangeVisibility(({ visible }) => visible && server.refreshIn(0)),
      this.view.onDidChangeCheckboxState(({ items }) => {
        for (const [{ part }, state] of items) {
          if (part) void reviews.pick(part, state === vscode.TreeItemCheckboxState.Checked);
        }
      }),
      vscode.workspace.registerTextDocumentContentProvider(SHADOW, {
        provideTextDocumentContent: async (uri) =>
          (await server.request("vouch/files", { run: uri.authority, path: uri.path.slice(1) })).text,
      }),
    ];
  }

  private update(): void {
    const children = this.server.latest().map((run) => runRow(this.server, run, this.reviews.filesOf(run)));
    const changed = merge(this.root, { item: this.root.item, children });
    if (changed.length > 0) this.changes.fire(changed.includes(this.root) ? undefined : changed);
  }

  getTreeItem(row: Row): vscode.TreeItem {
    return row.item;
  }

  /** Only a run's own row is ever revealed, and that has no parent. */
  getParent(): undefined {
    return undefined;
  }

  getChildren(row: Row = this.root): Row[] | Promise<Row[]> {
    return row.fetch?.() ?? row.children ?? [];
  }

  async reveal(run: Run): Promise<void> {
    const row = this.root.children?.find(({ item }) => item.id === run.id);
    if (row) await this.view.reveal(row, { expand: true, select: true });
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
