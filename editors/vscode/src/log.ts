// The panels that show a run's log, and a plan's graph. page.ts is what runs in them.

import * as vscode from "vscode";
import { offerOf, type Run } from "./protocol";
import type { Server } from "./server";
import { plain } from "./text";

export type FromPage = { ready: true } | { offer: string; approval?: string } | { task: string };

/** How often the log of a run at work is read. */
const POLL_MS = 400;

function pageFor(webview: vscode.Webview, root: vscode.Uri): string {
  const file = (path: string): string => webview.asWebviewUri(vscode.Uri.joinPath(root, path)).toString();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
  return `<!DOCTYPE html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="${policy}">
        <link rel="stylesheet" href="${file("media/page.css")}">
      </head>
      <body>
        <header></header>
        <nav aria-label="Tasks"></nav>
        <main role="log"></main>
        <script src="${file("dist/page.js")}"></script>
      </body>
    </html>`;
}

export class Logs implements vscode.WebviewPanelSerializer<{ run?: string } | undefined> {
  private readonly panels = new Map<string, vscode.WebviewPanel>();

  constructor(private readonly server: Server, private readonly root: vscode.Uri) {}

  /** The run whose panel has the focus. */
  get active(): string | undefined {
    return [...this.panels].find(([, panel]) => panel.active)?.[0];
  }

  show(id: string, column = vscode.ViewColumn.Active): void {
    const known = this.panels.get(id);
    if (known) known.reveal();
    else this.follow(vscode.window.createWebviewPanel("vouch.log", "Vouch", column, { enableFindWidget: true }), id);
  }

  async deserializeWebviewPanel(panel: vscode.WebviewPanel, state?: { run?: string }): Promise<void> {
    if (state?.run) this.follow(panel, state.run);
    else panel.dispose();
  }

  private follow(panel: vscode.WebviewPanel, id: string): void {
    const { webview } = panel;
    this.panels.set(id, panel);
    webview.options = { enableScripts: true, localResourceRoots: [this.root] };
    webview.html = pageFor(webview, this.root);

    let from = 0;
    let shown: Run | undefined;
    let timer: NodeJS.Timeout | undefined;
    let queue = Promise.resolve();
    const read = async (anew: boolean): Promise<void> => {
      clearTimeout(timer);
      const isPageReady = anew || shown !== undefined;
      if (!this.panels.has(id) || !panel.visible || !isPageReady) return;
      const log = await this.server.request("vouch/log", { run: id, from: anew ? 0 : from });
      from = log.next;
      shown = log.run;
      panel.title = plain(log.run.title);
      await webview.postMessage({ ...log, anew });
      if (log.run.state === "running") timer = setTimeout(update, POLL_MS);
    };
    const update = (anew = false): void => {
      queue = queue.then(() => read(anew)).catch(() => undefined);
    };
    const subscriptions = [
      this.server.onChange(() => shown?.state !== "running" && update()),
      // A page that was hidden has been thrown away, and asks for all again.
      webview.onDidReceiveMessage((message: FromPage) => {
        if ("task" in message) return this.show(message.task, vscode.ViewColumn.Beside);
        if ("ready" in message) return update(true);
        const offer = shown && offerOf(shown, message.offer);
        // A button answers the approval that the page showed beside it, even if another waits by now.
        if (offer) void this.server.execute(offer.command, { ...offer.argument, approval: message.approval });
      }),
    ];
    panel.onDidDispose(() => {
      this.panels.delete(id);
      vscode.Disposable.from(...subscriptions).dispose();
    });
  }
}
