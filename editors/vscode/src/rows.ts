// What the Runs view shows of a run.

import { basename } from "node:path";
import * as vscode from "vscode";
import { duration, offerOf, rejectedIn, type File, type Part, type Run, type Witness } from "./protocol";
import { isAllRejected } from "./review";
import type { Server } from "./server";

export const SHADOW = "vouch-shadow";

export interface Row {
  item: vscode.TreeItem & { id: string };
  children?: Row[];
  /** Fetches the children when the row is expanded, and again when `version` changes. */
  fetch?: () => Promise<Row[]>;
  version?: number;
  /** The run whose own row this is. */
  run?: Run;
  /** What the row's checkbox accepts or rejects. */
  part?: Part;
}

const WARNING = "list.warningForeground";
const ICONS: Record<string, [icon: string, colour?: string]> = {
  running: ["loading~spin"],
  applying: ["loading~spin"],
  paused: ["debug-pause"],
  interrupted: ["debug-pause"],
  waiting: ["question", WARNING],
  answered: ["comment"],
  applied: ["check"],
  "partly undone": ["discard", WARNING],
  undone: ["discard"],
  damaged: ["bracket-error", "list.errorForeground"],
  passed: ["pass", "testing.iconPassed"],
  caveats: ["warning", WARNING],
  unverified: ["unverified", WARNING],
  failed: ["error", "testing.iconFailed"],
};

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const { Checked, Unchecked } = vscode.TreeItemCheckboxState;

function iconOf(state: string): vscode.ThemeIcon {
  const [icon, colour] = ICONS[state] ?? ["circle-slash"];
  return new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined);
}

const command = (name: string, ...args: unknown[]): vscode.Command => ({ title: "", command: name, arguments: args });

function child(run: Run, name: string, item: vscode.TreeItem & { description?: string }): Row {
  return { item: { tooltip: item.description, ...item, id: `${run.id}/${name}` } };
}

function cost(run: Run): string {
  return duration(run.seconds) + (run.tokens > 0 ? ` · ${run.tokens.toLocaleString()} tokens` : "");
}

/** Returns a run's row. `files` are those of its review, if that has been opened. */
export function runRow(server: Server, run: Run, files: File[] | undefined): Row {
  const showsVerdict = run.verdict !== "" && ["proposed", "answered"].includes(run.state);
  // Redrawing a row replaces its buttons and can swallow a click, so what ticks has a row of its own.
  const isTicking = run.state === "running";
  const isOpen = ["review", "pause", "remove"].some((name) => offerOf(run, name));
  const item = {
    id: run.id,
    label: run.title,
    iconPath: iconOf(showsVerdict ? run.verdict : run.state),
    description: isTicking ? run.state : `${run.state} · ${cost(run)}`,
    tooltip: isTicking ? run.title : `${run.title}\n${run.project}\n${run.usage}`,
    contextValue: run.offers.map((offer) => offer.name).join(" "),
    collapsibleState: isOpen ? Expanded : Collapsed,
  };
  if (run.state === "damaged") return { item, run, children: [child(run, "damage", { label: run.status })] };
  const children = [
    ...(isTicking ? [child(run, "progress", { label: cost(run), description: run.status })] : []),
    ...reportRows(run),
    ...(run.has_report ? [evidenceRow(run)] : []),
    ...run.witnesses.map((witness, i) => witnessRow(run, witness, i)),
    ...run.files.map((path) => fileRow(run, path, files?.find((file) => file.path === path))),
    ...(run.project ? [shadowRow(server, run)] : []),
  ];
  return { item, run, children };
}

function reasonToWait(run: Run): string {
  if (run.approval) return `Waits for your approval: ${run.approval.kind}`;
  return ["failed", "paused"].includes(run.state) ? run.status : "";
}

/** Returns the rows that open the log. */
function reportRows(run: Run): Row[] {
  const row = (name: string, label: string, description: string, iconPath: vscode.ThemeIcon): Row =>
    child(run, name, { label, description, iconPath, command: command("vouch.log.show", run.id) });
  return [
    row("log", run.tasks.length > 0 ? "Board and log" : "Log", reasonToWait(run), new vscode.ThemeIcon("output")),
    ...(run.verdict ? [row("verdict", `Verdict: ${run.verdict}`, "", iconOf(run.verdict))] : []),
    ...run.checks.map((check, i) => row(`check ${i}`, check.name, check.summary, iconOf(check.verdict))),
  ];
}

function evidenceRow(run: Run): Row {
  const iconPath = new vscode.ThemeIcon("law");
  return child(run, "evidence", { label: "Show Evidence", iconPath, command: command("vouch.evidence.show", run.id) });
}

function witnessRow(run: Run, { path, line, text, edge }: Witness, index: number): Row {
  const inReview = command("vouch.review.file", run.id, path.slice(run.project.length + 1), line);
  const selection = new vscode.Range(line - 1, 0, line - 1, 0);
  return child(run, `witness ${index}`, {
    label: edge ? "Witness (edge)" : "Witness",
    description: text,
    iconPath: iconOf(edge ? "caveats" : "failed"),
    command: run.state === "proposed" ? inReview : command("vscode.open", vscode.Uri.file(path), { selection }),
  });
}

function fileRow(run: Run, path: string, file: File | undefined): Row {
  const uri = vscode.Uri.file(`${run.project}/${path}`);
  const rejected = rejectedIn(run, path);
  const canPick = file !== undefined && run.state === "proposed";
  const hunks = canPick && file.hunks.length > 1 ? file.hunks : [];
  // The editor remembers by its id that a row is not expanded, so one that gains hunks needs another.
  const row = child(run, `file ${hunks.length} ${path}`, {
    label: path,
    resourceUri: uri,
    iconPath: vscode.ThemeIcon.File,
    description: !canPick && rejected.length > 0 ? `${rejected.length} rejected` : file?.note,
    command: run.state === "applied" ? command("vscode.open", uri) : command("vouch.review.file", run.id, path),
    collapsibleState: hunks.length > 0 ? Expanded : undefined,
  });
  if (!canPick) return row;

  const part: Part = { run: run.id, approval: run.approval_id, path };
  row.item.checkboxState = isAllRejected(run, file) ? Unchecked : Checked;
  const children = hunks.map(([first, last], i) => ({
    ...child(run, `hunk ${i} ${path}`, {
      label: first === last ? `line ${first}` : `lines ${first} to ${last}`,
      command: command("vouch.review.file", run.id, path, first),
      checkboxState: rejected.includes(i + 1) ? Unchecked : Checked,
    }),
    part: { ...part, hunk: i + 1 },
  }));
  return { ...row, part, children };
}

function shadowRow(server: Server, run: Run): Row {
  const label = "The run's copy of the project";
  const row = child(run, "shadow", { label, iconPath: new vscode.ThemeIcon("files"), collapsibleState: Collapsed });
  return { ...row, version: run.updated, fetch: () => shadowEntries(server, run, "") };
}

async function shadowEntries(server: Server, run: Run, folder: string): Promise<Row[]> {
  const { entries } = await server.request("vouch/files", { run: run.id, path: folder });
  const isFolder = (path: string): boolean => path.endsWith("/");
  return entries.sort((a, b) => Number(isFolder(b)) - Number(isFolder(a))).map((path) => {
    const uri = vscode.Uri.from({ scheme: SHADOW, authority: run.id, path: `/${path}`, query: String(run.updated) });
    const row = child(run, `shadow ${path}`, { label: basename(path), resourceUri: uri, tooltip: path });
    if (isFolder(path)) {
      row.item.collapsibleState = Collapsed;
      row.fetch = () => shadowEntries(server, run, path);
    } else {
      row.item.command = command("vscode.open", uri);
    }
    return row;
  });
}
