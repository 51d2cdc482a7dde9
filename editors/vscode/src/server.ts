// The connection to vouch, and the runs that it has told of.

import * as vscode from "vscode";
import { LanguageClient, State, type ClientCapabilities, type Executable } from "vscode-languageclient/node";
import { applyAndSave, load, save, type FileChange } from "./buffers";
import type { Answer, Change, Requests, Run } from "./protocol";
import { launchOf, modelOf } from "./setup";

/** How often the runs are read while one is at work. */
const POLL_MS = 1000;

class Client extends LanguageClient {
  protected override fillInitializeParams(params: Parameters<LanguageClient["fillInitializeParams"]>[0]): void {
    super.fillInitializeParams(params);
    (params.capabilities as ClientCapabilities).experimental = { vouch: true };
  }
}

/** Asks for the text of a reply, or the reason for a difference, and returns whether the command can go ahead. */
async function complete(command: string, answer: Answer): Promise<boolean> {
  if (command === "vouch.reply") {
    const prompt = "What should be different, or come next?";
    answer.text ||= await vscode.window.showInputBox({ prompt, ignoreFocusOut: true });
  } else if (command === "vouch.accept") {
    const title = `Accept the difference in ${answer.scope ?? "this function"}`;
    answer.text ||= await vscode.window.showInputBox({ title, prompt: "Why is it deliberate?", ignoreFocusOut: true });
  } else {
    return true;
  }
  return Boolean(answer.text);
}

/** Runs jobs one after another. */
class Queue {
  private last: Promise<unknown> = Promise.resolve();

  add(job: () => Promise<void>): Promise<void> {
    const done = this.last.then(job);
    this.last = done.catch(() => undefined);
    return done;
  }
}

export class Server implements vscode.Disposable {
  readonly runs = new Map<string, Run>();
  private readonly changes = new vscode.EventEmitter<Change>();
  readonly onChange = this.changes.event;

  private readonly output = vscode.window.createOutputChannel("Vouch", { log: true });
  /** The language client reads this again when it restarts a server that has crashed. */
  private readonly executable: Executable = { command: "", args: ["serve"] };
  private client: Promise<LanguageClient>;
  private isRestartDue = false;
  private readonly configuring = new Queue();
  private readonly reading = new Queue();
  /** The runs that the server has announced since the list was last asked for. */
  private readonly announced = new Set<string>();
  private timer?: NodeJS.Timeout;

  constructor(private readonly context: vscode.ExtensionContext) {
    this.client = this.start();
  }

  private async start(): Promise<LanguageClient> {
    const { command, env } = await launchOf(this.context);
    this.executable.command = command;
    this.executable.options = { env };
    const client = new Client("vouch", "Vouch", this.executable, {
      documentSelector: [{ scheme: "file" }],
      outputChannel: this.output,
      middleware: {
        executeCommand: async (name, args, next) => ((await complete(name, args[0])) ? next(name, args) : undefined),
        workspace: {
          handleApplyEdit: async ({ edit }) => ({ applied: await applyAndSave(edit.documentChanges as FileChange[]) }),
        },
      },
    });
    client.onNotification("vouch/changed", (change: Change) => this.note(change));
    client.onRequest("vouch/open", ({ uris }: { uris: string[] }) => load(uris));
    client.onRequest("vouch/save", ({ uris }: { uris: string[] }) => save(uris));
    await client.start();
    // A crash has interrupted whatever was at work.
    client.onDidChangeState(({ newState }) => newState === State.Running && this.refreshIn(0));
    return client;
  }

  /**
   * Brings the server up to date with the settings, and interrupts no run. Settings that belong together
   * are stored by `store`, so that the server never has only some of them.
   */
  configure(store?: () => Promise<void>): Promise<void> {
    return this.configuring.add(async () => {
      await store?.();
      const launch = await launchOf(this.context);
      const client = await this.client.catch(() => undefined);
      if (!client || [State.Stopped, State.StartFailed].includes(client.state)) return this.restart();

      this.executable.options = { env: launch.env };
      await client.sendNotification("vouch/model", modelOf(launch));
      const wasDue = this.isRestartDue;
      this.isRestartDue = launch.command !== this.executable.command;
      await this.refresh();
      if (this.isRestartDue && !wasDue) {
        void vscode.window.showInformationMessage("Vouch: the new vouch.path takes effect once no run is at work");
      }
    });
  }

  private restart(): void {
    this.isRestartDue = false;
    const stopped = this.client.then((client) => client.dispose()).catch(() => undefined);
    this.client = stopped.then(() => this.start());
    this.refreshIn(0);
  }

  async request<M extends keyof Requests>(method: M, params: Requests[M][0]): Promise<Requests[M][1]> {
    return (await this.client).sendRequest(method, params);
  }

  async execute(command: string, argument: object): Promise<void> {
    await this.client;
    await vscode.commands.executeCommand(command, { ...argument });
  }

  /** Reads the runs again. A terminal may have begun or answered one, and the user may have changed its files. */
  refresh(): Promise<void> {
    return this.reading.add(async () => {
      const open = [...(vscode.workspace.workspaceFolders ?? []), ...vscode.workspace.textDocuments];
      const folders = open.filter(({ uri }) => uri.scheme === "file").map(({ uri }) => uri.fsPath);
      folders.push(...this.latest().map((run) => run.path));
      this.announced.clear();
      const { runs, busy } = await this.request("vouch/runs", { folders: [...new Set(folders)] });
      this.replaceRuns(runs);
      if (this.isRestartDue && !busy) this.restart();
      this.note({});
    });
  }

  refreshIn(milliseconds: number): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.refresh().catch((error: Error) => this.output.warn(`The runs cannot be read: ${error.message}`));
    }, milliseconds);
  }

  /** What was announced while the list was on its way may be newer than the list, and so stays. */
  private replaceRuns(listed: Run[]): void {
    const announced = this.latest().filter((run) => this.announced.has(run.id));
    this.runs.clear();
    for (const run of [...listed, ...announced]) this.keep(run);
  }

  private keep(run: Run): void {
    if (run.updated >= (this.runs.get(run.id)?.updated ?? 0)) this.runs.set(run.id, run);
  }

  /** Takes in news of a run, and passes it on. */
  note(change: Change): void {
    if (change.run) {
      this.keep(change.run);
      this.announced.add(change.run.id);
    }
    this.changes.fire(change);
    // A message ends a command, which may have removed a run or rejected the one that it replaces.
    if (change.message) this.refreshIn(0);
    if (this.isRestartDue || this.latest().some((run) => run.state === "running")) this.refreshIn(POLL_MS);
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
