// The connection to vouch, and the runs that it has told of.

import * as vscode from "vscode";
import { LanguageClient, type ApplyWorkspaceEditParams, type ApplyWorkspaceEditResult, type ClientCapabilities } from "vscode-languageclient/node";
import type { Answer, Change, Requests, Run } from "./protocol";
import { launchOf } from "./setup";

class Client extends LanguageClient {
  protected override fillInitializeParams(params: Parameters<LanguageClient["fillInitializeParams"]>[0]): void {
    super.fillInitializeParams(params);
    (params.capabilities as ClientCapabilities).experimental = { vouch: true };
  }
}

/** Makes an edit, and saves each file that had nothing unsaved. */
async function applyAndSave(params: ApplyWorkspaceEditParams, apply: () => PromiseLike<unknown> | unknown): Promise<ApplyWorkspaceEditResult> {
  const unsaved = new Set(vscode.workspace.textDocuments.filter((d) => d.isDirty).map((d) => d.uri.fsPath));
  const result = (await apply()) as ApplyWorkspaceEditResult;
  for (const change of result.applied ? (params.edit.documentChanges ?? []) : []) {
    const uri = "textDocument" in change ? vscode.Uri.parse(change.textDocument.uri) : undefined;
    if (uri && !unsaved.has(uri.fsPath)) await (await vscode.workspace.openTextDocument(uri)).save();
  }
  return result;
}

export class Server implements vscode.Disposable {
  readonly runs = new Map<string, Run>();
  private readonly changes = new vscode.EventEmitter<Change>();
  readonly onChange = this.changes.event;
  /** Completes a command's argument, or returns false to call it off. It sees those from the light bulb too. */
  complete?: (command: string, answer: Answer) => Promise<boolean>;

  private readonly output = vscode.window.createOutputChannel("Vouch", { log: true });
  private client: Promise<LanguageClient>;
  private timer?: NodeJS.Timeout;

  constructor(private readonly context: vscode.ExtensionContext) {
    this.client = this.start();
  }

  private async start(): Promise<LanguageClient> {
    const { command, env } = await launchOf(this.context);
    const client = new Client("vouch", "Vouch", { command, args: ["serve"], options: { env } }, {
      documentSelector: [{ scheme: "file" }],
      outputChannel: this.output,
      middleware: {
        executeCommand: async (name, args, next) => ((await this.complete?.(name, args[0] as Answer)) === false ? undefined : next(name, args)),
        workspace: { handleApplyEdit: (params, next) => applyAndSave(params, () => next(params, new vscode.CancellationTokenSource().token)) },
      },
    });
    client.onNotification("vouch/changed", (change: Change) => this.note(change));
    client.onRequest("vouch/open", async ({ uris }: { uris: string[] }) => {
      await Promise.allSettled(uris.map((uri) => vscode.workspace.openTextDocument(vscode.Uri.parse(uri))));
    });
    await client.start();
    return client;
  }

  /** Starts the server anew, with the settings as they are now. Runs at work are left to be resumed. */
  async restart(): Promise<void> {
    this.client = this.client.then((client) => client.dispose()).catch(() => undefined).then(() => this.start());
    await this.refresh();
  }

  async request<M extends keyof Requests>(method: M, params: Requests[M][0]): Promise<Requests[M][1]> {
    return (await this.client).sendRequest(method, params);
  }

  async execute(command: string, argument: object): Promise<void> {
    await this.client;
    await vscode.commands.executeCommand(command, { ...argument });
  }

  /** Reads the runs again, which a terminal may have begun or answered. */
  async refresh(): Promise<void> {
    const folders = [...(vscode.workspace.workspaceFolders ?? []), ...vscode.workspace.textDocuments].map((f) => f.uri.fsPath);
    for (const run of (await this.request("vouch/runs", { folders })).runs) this.keep(run);
    this.note({});
  }

  private keep(run: Run): void {
    if (run.updated >= (this.runs.get(run.id)?.updated ?? 0)) this.runs.set(run.id, run);
  }

  private note(change: Change): void {
    if (change.run) this.keep(change.run);
    this.changes.fire(change);
    if (!this.timer && this.latest().some((run) => run.state === "running")) {
      this.timer = setTimeout(() => {
        this.timer = undefined;
        void this.refresh();
      }, 1000);
    }
  }

  latest(): Run[] {
    return [...this.runs.values()].sort((a, b) => b.began - a.began);
  }

  async dispose(): Promise<void> {
    clearTimeout(this.timer);
    await (await this.client).dispose();
    this.output.dispose();
  }
}
