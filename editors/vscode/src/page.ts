// What runs in a log's panel.

import { element } from "./dom";
import { TaskGraph } from "./graph";
import type { FromPage } from "./log";
import { duration, type Block, type Log, type Offer, type Run } from "./protocol";

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void; setState(state: { run: string }): void };

/** The offers whose buttons stand out. */
const PRIMARY_OFFERS = ["review", "approve", "resume"];
/** The kinds of block that begin folded. */
const FOLDED_KINDS = ["prompt", "thinking", "tool"];
/** A result of at least this many characters begins folded too. */
const LONG_RESULT = 400;
/** The page follows new blocks while it is scrolled to within this many pixels of its end. */
const FOLLOW_MARGIN = 40;
/** The class of a line of a diff, by its first character. */
const DIFF_CLASSES: Record<string, string> = { "+": "added", "-": "removed", "@": "place" };

const find = (tag: string): HTMLElement => document.querySelector(tag) as HTMLElement;

const editor = acquireVsCodeApi();
const main = find("main");
const graph = new TaskGraph(find("nav"), (task) => editor.postMessage({ task }));
const title = element("h1", "");
const facts = element("p", "facts");
const question = element("div", "question");
const buttons = element("div", "offers");
find("header").append(title, facts, question, buttons);

/** What the question and the buttons were last made from. */
let drawnOffers = "";

function factsOf(run: Run): string[] {
  const all = [run.state];
  if (run.verdict) all.push(run.verdict);
  if (run.tasks.length > 0) {
    const done = run.tasks.filter((task) => task.state === "done").length;
    all.push(`${done} of ${run.tasks.length} tasks done`);
  }
  all.push(duration(run.seconds));
  if (run.tokens > 0) all.push(run.usage);
  return all;
}

function showRun(run: Run): void {
  title.textContent = run.title;
  facts.textContent = factsOf(run).join(" · ");
  graph.update(run.tasks);
  // Buttons that were made anew would lose the focus.
  const offers = JSON.stringify([run.offers, run.approval]);
  if (offers === drawnOffers) return;
  drawnOffers = offers;
  showOffers(run);
}

function showOffers({ approval, offers }: Run): void {
  question.replaceChildren();
  if (approval) {
    const reason = element("p", "", `Waiting for your approval, because ${approval.reason}:`);
    question.append(reason, element("pre", "", approval.subject));
  }
  // This page is itself the review of any question but a plan.
  const isReview = approval !== undefined && approval.kind !== "plan";
  const shown = isReview ? offers.filter((offer) => offer.name !== "review") : offers;
  buttons.replaceChildren(...shown.map(buttonFor));
}

function buttonFor({ name, title, argument }: Offer): HTMLButtonElement {
  const button = element("button", PRIMARY_OFFERS.includes(name) ? "first" : "", title);
  button.onclick = () => editor.postMessage({ offer: name, approval: argument.approval });
  return button;
}

function diffLines(diff: string): HTMLElement[] {
  return diff.split(/(?<=\n)/).map((line) => element("span", DIFF_CLASSES[line.charAt(0)] ?? "", line));
}

function foldableBlock({ kind, title, text }: Block): HTMLElement {
  const content = kind === "diff" ? diffLines(text) : [text];
  const className = `block ${kind} ${kind === "verdict" ? title : ""}`;
  const block = element("details", className, element("summary", "", title), element("pre", "", ...content));
  const isLongResult = kind === "result" && text.length >= LONG_RESULT;
  block.open = !FOLDED_KINDS.includes(kind) && !isLongResult;
  return block;
}

function showBlock(block: Block): void {
  const last = main.lastElementChild;
  if (block.kind === "output" && last?.classList.contains("output")) {
    last.querySelector("pre")?.append(block.text);
  } else if (block.text) {
    main.append(foldableBlock(block));
  } else {
    main.append(element("p", `block ${block.kind}`, block.title));
  }
}

window.addEventListener("message", ({ data }: MessageEvent<Log & { anew: boolean }>) => {
  const isAtEnd = window.scrollY + window.innerHeight >= document.body.scrollHeight - FOLLOW_MARGIN;
  editor.setState({ run: data.run.id });
  if (data.anew) main.replaceChildren();
  showRun(data.run);
  data.blocks.forEach(showBlock);
  // A plan's graph is at the top, and stays in view.
  if (isAtEnd && data.run.tasks.length === 0 && data.blocks.length > 0) window.scrollTo(0, document.body.scrollHeight);
});
editor.postMessage({ ready: true });
