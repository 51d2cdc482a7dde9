// The panels that show the report of a run's comparison. The server makes the page, and no script runs in it.

import * as vscode from "vscode";
import type { Server } from "./server";
import { plain } from "./text";

const OPTIONS: vscode.WebviewPanelOptions & vscode.WebviewOptions = {
  enableScripts: false,
  enableFindWidget: true,
  localResourceRoots: [],
};

export class Evidence {
  private readonly panels = new Map<string, vscode.WebviewPanel>();

  constructor(private readonly server: Server) {}

  /** Shows the run's latest report, in the panel that it already has if there is one. */
  async show(id: string): Promise<void> {
    const { title, html } = await this.server.request("vouch/report", { run: id });
    const known = this.panels.get(id);
    const panel = known ?? this.open(id, plain(`Evidence: ${title}`));
    panel.webview.html = html;
    known?.reveal();
  }

  private open(id: string, title: string): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel("vouch.evidence", title, vscode.ViewColumn.Active, OPTIONS);
    this.panels.set(id, panel);
    panel.onDidDispose(() => this.panels.delete(id));
    return panel;
  }
}
