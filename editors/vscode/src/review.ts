// A proposal in the diff editor. Which of its hunks are rejected is the server's to say.

import * as vscode from "vscode";
import { rejectedIn, type Answer, type File, type Part, type Run } from "./protocol";
import { registerReadOnlyFiles } from "./readonly";
import type { Server } from "./server";
import { plain } from "./text";

const SCHEME = "vouch-review";

type Side = "old" | "new";

/** A proposal's text, which stays the same for as long as its approval does. */
interface Review {
  approval: string;
  files: File[];
}

/** What a tab of a review shows. */
interface Shown {
  run: Run;
  files: File[];
  file: File;
  side: Side;
}

/** A file without hunks, such as a binary one, is rejected as a whole. */
export const isAllRejected = (run: Run, file: File): boolean =>
  rejectedIn(run, file.path).length >= Math.max(file.hunks.length, 1);

/** Returns the run and the approval that a review's address names. */
export function answerAt(uri: unknown): Answer | undefined {
  if (!(uri instanceof vscode.Uri) || uri.scheme !== SCHEME) return undefined;
  const query = new URLSearchParams(uri.query);
  return { run: query.get("run") ?? "", approval: query.get("approval") ?? "" };
}

export function uriIn(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  if (tab?.input instanceof vscode.TabInputTextDiff) return tab.input.modified;
  return tab?.input instanceof vscode.TabInputText ? tab.input.uri : undefined;
}

function uriOf(id: string, approval: string, path: string, side: Side): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query: `run=${id}&approval=${approval}&side=${side}` });
}

function lens(line: number, title: string, command: string, ...args: unknown[]): vscode.CodeLens {
  return new vscode.CodeLens(new vscode.Range(line - 1, 0, line - 1, 0), { title, command, arguments: args });
}

function applyLenses(run: Run): vscode.CodeLens[] {
  return run.offers.filter((offer) => offer.command === "vouch.apply").map((offer) => {
    const icon = offer.name === "force" ? "warning" : "check";
    return lens(1, `$(${icon}) ${offer.title}`, offer.command, { ...offer.argument, approval: run.approval_id });
  });
}

function pickLens(run: Run, file: File, line: number, hunk?: number): vscode.CodeLens {
  const part: Part = { run: run.id, approval: run.approval_id, path: file.path, hunk };
  const isRejected = hunk ? rejectedIn(run, file.path).includes(hunk) : isAllRejected(run, file);
  const title = `${isRejected ? "$(add) Accept" : "$(close) Reject"} this ${hunk ? "hunk" : "file"}`;
  return lens(line, title, "vouch.review.pick", part, isRejected);
}

export class Reviews implements vscode.CodeLensProvider, vscode.Disposable {
  private readonly loaded = new Map<string, Review>();
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changes.event;
  /** What the lenses were last made from. A click on one is lost while they are replaced. */
  private drawn = "";
  private readonly witnesses = vscode.languages.createDiagnosticCollection("vouch witnesses");
  private readonly struck = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    opacity: "0.45",
    textDecoration: "line-through",
  });
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly server: Server) {
    this.subscriptions = [
      this.witnesses,
      this.struck,
      registerReadOnlyFiles(SCHEME, (uri) => this.textAt(uri)),
      vscode.languages.registerCodeLensProvider({ scheme: SCHEME }, this),
      vscode.window.onDidChangeVisibleTextEditors(() => this.decorate()),
      vscode.commands.registerCommand("vouch.review.file", this.open, this),
      vscode.commands.registerCommand("vouch.review.pick", this.pick, this),
      server.onChange(() => this.update()),
    ];
  }

  /** Returns the files of a run's proposal, if its review has been opened. */
  filesOf(run: Run): File[] | undefined {
    const review = this.loaded.get(run.id);
    return review?.approval === run.approval_id ? review.files : undefined;
  }

  private async load(id: string): Promise<Review & { run: Run }> {
    const { run, approval, files } = await this.server.request("vouch/review", { run: id });
    this.forget(id);
    this.loaded.set(id, { approval, files });
    for (const { path } of files) {
      const own = run.witnesses.filter((witness) => witness.path === `${run.project}/${path}`);
      this.witnesses.set(uriOf(id, approval, path, "new"), own.map(({ line, text, edge }) => {
        const severity = edge ? vscode.DiagnosticSeverity.Warning : vscode.DiagnosticSeverity.Error;
        return new vscode.Diagnostic(new vscode.Range(line - 1, 0, line - 1, 200), text, severity);
      }));
    }
    this.server.note({ run });
    return { run, approval, files };
  }

  private forget(id: string): void {
    const review = this.loaded.get(id);
    review?.files.forEach(({ path }) => this.witnesses.delete(uriOf(id, review.approval, path, "new")));
    this.loaded.delete(id);
  }

  private shownAt(uri: vscode.Uri): Shown | undefined {
    const answer = answerAt(uri);
    const run = answer && this.server.runs.get(answer.run);
    if (!run || run.approval_id !== answer.approval) return undefined;
    const files = this.filesOf(run) ?? [];
    const file = files.find(({ path }) => `/${path}` === uri.path);
    return file && { run, files, file, side: new URLSearchParams(uri.query).get("side") as Side };
  }

  async open(id: string, path?: string, line?: number): Promise<void> {
    const { run, approval, files } = await this.load(id);
    const file = files.find((f) => f.path === path) ?? files[0];
    if (!file) return;
    const proposed = uriOf(id, approval, file.path, "new");
    const options = { selection: line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined };
    // Beside a new file there would be half a window of nothing.
    if (file.old === "") {
      const title = plain(`${file.path} (new, ${run.verdict})`);
      await vscode.commands.executeCommand("vscode.open", proposed, options, title);
    } else {
      const old = uriOf(id, approval, file.path, "old");
      const title = plain(`${file.path} (${run.verdict})`);
      await vscode.commands.executeCommand("vscode.diff", old, proposed, title, options);
    }
  }

  /** A tab that is restored, or that has outlived the extension's process, asks before anything is loaded. */
  private async loadShownAt(uri: vscode.Uri): Promise<Shown | undefined> {
    const answer = answerAt(uri);
    if (answer && !this.loaded.has(answer.run) && !this.isOutOfDate(answer)) await this.load(answer.run);
    return this.shownAt(uri);
  }

  private async textAt(uri: vscode.Uri): Promise<string> {
    const shown = await this.loadShownAt(uri);
    return shown ? shown.file[shown.side] : "This proposal has been revised or answered since.";
  }

  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const shown = await this.loadShownAt(document.uri);
    if (shown?.side !== "new") return [];
    const { run, files, file } = shown;
    const isWaiting = run.approval_id !== "";
    const lenses = applyLenses(run);
    if (files.length > 1) {
      const next = files[(files.indexOf(file) + 1) % files.length];
      if (isWaiting) lenses.push(pickLens(run, file, 1));
      lenses.push(lens(1, "Next file", "vouch.review.file", run.id, next?.path));
    }
    if (file.note && file.note !== "new file") lenses.push(lens(1, file.note, ""));
    if (isWaiting && file.hunks.length > 1) {
      lenses.push(...file.hunks.map(([first], i) => pickLens(run, file, Math.min(first, document.lineCount), i + 1)));
    }
    return lenses;
  }

  /** The server announces the run with its new picks, which redraws the review and the tree. */
  async pick(part: Part, accepted: boolean): Promise<void> {
    try {
      await this.server.request("vouch/pick", { ...part, accepted });
    } catch (error) {
      void vscode.window.showErrorMessage(plain(`Vouch: ${(error as Error).message}`));
      await this.server.refresh();
    }
  }

  private decorate(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const shown = this.shownAt(editor.document.uri);
      if (shown?.side !== "new") continue;
      const rejected = rejectedIn(shown.run, shown.file.path);
      const hunks = shown.file.hunks.filter((_, i) => rejected.includes(i + 1));
      editor.setDecorations(this.struck, hunks.map(([first, last]) => new vscode.Range(first - 1, 0, last - 1, 0)));
    }
  }

  private isOutOfDate(answer: Answer | undefined): boolean {
    const run = answer && this.server.runs.get(answer.run);
    return run !== undefined && run.approval_id !== answer?.approval;
  }

  /** Closes the reviews of proposals that have been answered or revised, and redraws the others. */
  private update(): void {
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    const outOfDate = tabs.filter((tab) => this.isOutOfDate(answerAt(uriIn(tab))));
    // An earlier update may be closing the same tab.
    if (outOfDate.length > 0) vscode.window.tabGroups.close(outOfDate, true).then(undefined, () => undefined);
    for (const [run, { approval }] of this.loaded) {
      if (this.isOutOfDate({ run, approval })) this.forget(run);
    }
    const runs = [...this.loaded.keys()].sort().map((id) => this.server.runs.get(id));
    const drawn = JSON.stringify(runs.map((run) => [run?.approval_id, run?.offers, run?.rejected]));
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    this.changes.fire();
    this.decorate();
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
