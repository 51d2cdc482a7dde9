// A proposal in the diff editor, and which of its hunks the user has rejected.

import * as vscode from "vscode";
import type { Answer, File, Pick, Run } from "./protocol";
import type { Server } from "./server";
import { plain } from "./text";

export const SCHEME = "vouch-review";

export interface Review {
  run: Run;
  approval: string;
  files: (File & { rejected: Set<number> })[];
}

/** Returns the numbers of a file's hunks. One that has none, such as a binary file, is a whole: 0. */
export const partsOf = (file: File): number[] => (file.hunks.length > 0 ? file.hunks.map((_, i) => i + 1) : [0]);

const approvalOf = (run: Run): string => run.offers.find((offer) => offer.name === "reject")?.argument.approval ?? "";

export function runOf(uri: vscode.Uri | undefined): string | undefined {
  return uri?.scheme === SCHEME ? (new URLSearchParams(uri.query).get("run") ?? undefined) : undefined;
}

export class Reviews implements vscode.TextDocumentContentProvider, vscode.CodeLensProvider, vscode.Disposable {
  readonly all = new Map<string, Review>();
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changes.event;
  private readonly witnesses = vscode.languages.createDiagnosticCollection("vouch witnesses");
  private readonly struck = vscode.window.createTextEditorDecorationType({ isWholeLine: true, opacity: "0.45", textDecoration: "line-through" });
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly server: Server) {
    this.subscriptions = [
      this.witnesses,
      this.struck,
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      vscode.languages.registerCodeLensProvider({ scheme: SCHEME }, this),
      vscode.window.onDidChangeVisibleTextEditors(() => this.decorate()),
      vscode.commands.registerCommand("vouch.review.file", (id: string, path?: string, line?: number) => this.open(id, path, line)),
      vscode.commands.registerCommand("vouch.review.accept", (id: string, pick: Pick, accepted: boolean) => this.accept(id, pick, accepted)),
      server.onChange(() => this.closeAnswered()),
    ];
  }

  /** Returns the proposal as it is now. The user's choices stay for as long as that is the same. */
  async load(id: string): Promise<Review> {
    const { run, files } = await this.server.request("vouch/review", { run: id });
    if (this.all.get(id)?.approval !== approvalOf(run)) {
      this.all.set(id, { run, approval: approvalOf(run), files: files.map((file) => ({ ...file, rejected: new Set() })) });
      this.server.runs.set(id, run);
      this.changes.fire();
    }
    return this.all.get(id) as Review;
  }

  private uriOf(review: Review, path: string, side: "old" | "new"): vscode.Uri {
    return vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query: `run=${review.run.id}&approval=${review.approval}&side=${side}` });
  }

  private fileAt(uri: vscode.Uri): [Review, Review["files"][number], "old" | "new"] | [] {
    const [review, query] = [this.all.get(runOf(uri) ?? ""), new URLSearchParams(uri.query)];
    const file = review?.approval === query.get("approval") ? review.files.find((f) => `/${f.path}` === uri.path) : undefined;
    return review && file ? [review, file, query.get("side") === "old" ? "old" : "new"] : [];
  }

  async open(id: string, path?: string, line?: number): Promise<void> {
    const review = await this.load(id);
    const file = review.files.find((f) => f.path === path) ?? review.files[0];
    if (!file) return;
    const [old, proposed] = [this.uriOf(review, file.path, "old"), this.uriOf(review, file.path, "new")];
    const own = review.run.witnesses.filter((w) => w.path === `${review.run.project}/${file.path}`);
    this.witnesses.set(proposed, own.map((w) => new vscode.Diagnostic(new vscode.Range(w.line - 1, 0, w.line - 1, 200), w.text, w.edge ? 1 : 0)));
    const selection = line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
    // Beside a new file there would be half a window of nothing.
    if (file.old === "") await vscode.commands.executeCommand("vscode.open", proposed, { selection }, plain(`${file.path} (new, ${review.run.verdict})`));
    else await vscode.commands.executeCommand("vscode.diff", old, proposed, plain(`${file.path} (${review.run.verdict})`), { selection });
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    // After a reload, the editor asks before anything has been loaded.
    if (!this.all.has(runOf(uri) ?? "")) await this.load(runOf(uri) ?? "");
    const [, file, side] = this.fileAt(uri);
    return file && side ? file[side] : "This proposal has been revised or answered since.";
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    const [review, file, side] = this.fileAt(document.uri);
    if (!review || !file || side === "old") return [];
    const id = review.run.id;
    const lens = (line: number, title: string, command: string, ...args: unknown[]): vscode.CodeLens =>
      new vscode.CodeLens(new vscode.Range(line - 1, 0, line - 1, 0), { title, command, arguments: args });
    const toggle = (line: number, what: string, rejected: boolean, hunk?: number): vscode.CodeLens =>
      lens(line, rejected ? `$(add) Accept ${what}` : `$(close) Reject ${what}`, "vouch.review.accept", id, { path: file.path, hunk }, rejected);
    const [kept, all] = [this.picks(review).length, review.files.flatMap(partsOf).length];
    const next = review.files[(review.files.indexOf(file) + 1) % review.files.length];
    const failed = review.run.verdict === "failed" && kept === all;
    return [
      lens(1, failed ? "$(warning) Keep the draft anyway" : `$(check) Apply ${kept < all ? `${kept} of ${all} hunks` : "all"}`, `vouch.run.${failed ? "force" : "apply"}`, { id }),
      ...(review.files.length > 1 ? [toggle(1, "this file", file.rejected.size === partsOf(file).length), lens(1, "Next file", "vouch.review.file", id, next?.path)] : []),
      ...(file.note && file.note !== "new file" ? [lens(1, file.note, "")] : []),
      ...(file.hunks.length > 1 ? file.hunks.map(([first], i) => toggle(Math.min(first, document.lineCount), "this hunk", file.rejected.has(i + 1), i + 1)) : []),
    ];
  }

  accept(id: string, pick: Pick, accepted: boolean): void {
    const file = this.all.get(id)?.files.find((f) => f.path === pick.path);
    for (const part of !file ? [] : pick.hunk ? [pick.hunk] : partsOf(file)) {
      if (accepted) file?.rejected.delete(part);
      else file?.rejected.add(part);
    }
    this.changes.fire();
    this.decorate();
  }

  private decorate(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const [, file, side] = this.fileAt(editor.document.uri);
      const rejected = file?.hunks.filter((_, i) => file.rejected.has(i + 1)) ?? [];
      if (side === "new") editor.setDecorations(this.struck, rejected.map(([first, last]) => new vscode.Range(first - 1, 0, last - 1, 0)));
    }
  }

  private picks(review: Review): Pick[] {
    return review.files.flatMap((file) => partsOf(file).filter((hunk) => !file.rejected.has(hunk)).map((hunk) => ({ path: file.path, hunk })));
  }

  /** Limits a command to apply to what the user has not rejected. Returns false if that is nothing. */
  addPicks(answer: Answer): boolean {
    const review = this.all.get(answer.run);
    if (!review?.files.some((file) => file.rejected.size > 0)) return true;
    Object.assign(answer, { approval: review.approval, picks: this.picks(review) });
    if (answer.picks?.length === 0) void vscode.window.showWarningMessage("Vouch: every hunk is rejected, so nothing is applied");
    return answer.picks?.length !== 0;
  }

  private closeAnswered(): void {
    for (const [id, review] of this.all) {
      if (this.server.runs.get(id)?.state === review.run.state) continue;
      this.all.delete(id);
      for (const file of review.files) this.witnesses.delete(this.uriOf(review, file.path, "new"));
      const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
      const uriIn = ({ input }: vscode.Tab): vscode.Uri | undefined =>
        input instanceof vscode.TabInputTextDiff ? input.modified : input instanceof vscode.TabInputText ? input.uri : undefined;
      void vscode.window.tabGroups.close(tabs.filter((tab) => runOf(uriIn(tab)) === id), true);
    }
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
