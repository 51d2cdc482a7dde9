// What runs in a log's panel.

import { Board } from "./board";
import { element } from "./dom";
import type { FromPage } from "./log";
import { duration, type Block, type Log, type Offer, type Run } from "./protocol";

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void; setState(state: { run: string }): void };

const editor = acquireVsCodeApi();
const [header, nav, main] = ["header", "nav", "main"].map((tag) => document.querySelector(tag)) as [HTMLElement, HTMLElement, HTMLElement];
const board = new Board(nav, (task) => editor.postMessage({ task }));
const [title, facts, question, buttons] = [element("h1", ""), element("p", "facts"), element("div", "question"), element("div", "offers")];
header.append(title, facts, question, buttons);

let offered = "";

function showRun(run: Run): void {
  const done = run.tasks.filter((task) => task.state === "done").length;
  title.textContent = run.title;
  facts.textContent = [run.state, run.verdict, run.tasks.length > 0 && `${done} of ${run.tasks.length} tasks done`, duration(run.seconds), run.tokens > 0 && run.usage]
    .filter(Boolean).join(" · ");
  board.update(run.tasks);
  // Buttons that were made anew would lose the focus.
  if (offered === (offered = JSON.stringify([run.offers, run.approval]))) return;
  question.replaceChildren(...(run.approval ? [element("p", "", `Waiting for your approval, because ${run.approval.reason}:`), element("pre", "", run.approval.subject)] : []));
  const offers = run.offers.filter((offer) => offer.name !== "review" || !run.approval || run.approval.kind === "plan");
  buttons.replaceChildren(...offers.map(buttonFor));
}

function buttonFor({ name, title, argument }: Offer): HTMLButtonElement {
  const button = element("button", ["review", "approve", "resume"].includes(name) ? "first" : "", title);
  button.onclick = () => editor.postMessage({ offer: name, approval: argument.approval });
  return button;
}

function showBlock({ kind, title, text }: Block): void {
  const last = main.lastElementChild;
  if (kind === "output" && last?.classList.contains("output")) return void last.querySelector("pre")?.append(text);
  if (!text) return void main.append(element("p", `block ${kind}`, title));
  const lines = kind === "diff" ? text.split(/(?<=\n)/).map((line) => element("span", { "+": "added", "-": "removed", "@": "place" }[line[0] ?? ""] ?? "", line)) : [text];
  const block = element("details", `block ${kind} ${kind === "verdict" ? title : ""}`, element("summary", "", title), element("pre", "", ...lines));
  block.open = !["prompt", "thinking", "tool"].includes(kind) && (kind !== "result" || text.length < 400);
  main.append(block);
}

window.addEventListener("message", ({ data }: MessageEvent<Log & { anew: boolean }>) => {
  const follows = window.scrollY + window.innerHeight >= document.body.scrollHeight - 40 && data.run.tasks.length === 0;
  editor.setState({ run: data.run.id });
  if (data.anew) main.replaceChildren();
  showRun(data.run);
  data.blocks.forEach(showBlock);
  if (follows && data.blocks.length > 0) window.scrollTo(0, document.body.scrollHeight);
});
editor.postMessage({ ready: true });
