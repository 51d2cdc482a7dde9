// A plan's tasks as a graph: each stands in the row below the last that it needs.

import { element } from "./dom";
import { duration, type Task } from "./protocol";

const SVG = "http://www.w3.org/2000/svg";
const MARKS: Record<string, string> = { pending: "○", running: "◐", done: "✓", failed: "✗", blocked: "⊘" };

/** Beyond this many, edges hide more than they show, and only those of one task are drawn strongly. */
const FEW_EDGES = 12;

/** Returns the row of each task, by its id. One that needs nothing is in row 0. */
function rowsOf(tasks: Task[]): (id: string) => number {
  const rows = new Map<string, number>();
  return function rowOf(id: string): number {
    let row = rows.get(id);
    if (row === undefined) {
      const needs = tasks.find((task) => task.id === id)?.needs ?? [];
      row = Math.max(-1, ...needs.map(rowOf)) + 1;
      rows.set(id, row);
    }
    return row;
  };
}

/** Returns a curve from the bottom of one element to the top of another. */
function curve(from: HTMLElement, to: HTMLElement): SVGPathElement {
  const x1 = from.offsetLeft + from.offsetWidth / 2;
  const y1 = from.offsetTop + from.offsetHeight;
  const x2 = to.offsetLeft + to.offsetWidth / 2;
  const y2 = to.offsetTop;
  const middle = (y1 + y2) / 2;
  const path = document.createElementNS(SVG, "path");
  path.setAttribute("d", `M${x1} ${y1} C${x1} ${middle} ${x2} ${middle} ${x2} ${y2}`);
  return path;
}

const idsOf = (tasks: Task[]): string => tasks.map((task) => task.id).join();

export class TaskGraph {
  private readonly nodes = new Map<string, HTMLButtonElement>();
  private readonly edges = document.createElementNS(SVG, "svg");
  private tasks: Task[] = [];

  constructor(private readonly root: HTMLElement, private readonly open: (run: string) => void) {
    new ResizeObserver(() => this.drawEdges()).observe(root);
  }

  /** Nodes are changed in place, so that the one with the focus keeps it. */
  update(tasks: Task[]): void {
    const isNew = idsOf(tasks) !== idsOf(this.tasks);
    this.tasks = tasks;
    if (isNew) this.createNodes();
    for (const task of tasks) this.updateNode(task);
    if (isNew) this.drawEdges();
  }

  private nodeOf(id: string): HTMLButtonElement {
    return this.nodes.get(id) as HTMLButtonElement;
  }

  private createNodes(): void {
    const rowOf = rowsOf(this.tasks);
    const rows: HTMLElement[] = [];
    for (const task of this.tasks) {
      const node = element("button", "task", element("strong", "", task.title || task.id), element("span", ""));
      node.onfocus = node.onmouseenter = () => this.drawEdges(task.id);
      node.onblur = node.onmouseleave = () => this.drawEdges();
      this.nodes.set(task.id, node);
      const row = (rows[rowOf(task.id)] ??= element("div", "row"));
      row.append(node);
    }
    this.root.replaceChildren();
    if (rows.length > 0) this.root.append(this.edges, ...rows);
  }

  private updateNode(task: Task): void {
    const node = this.nodeOf(task.id);
    const needs = task.needs.length > 0 ? `\nNeeds ${task.needs.join(", ")}` : "";
    const time = task.run ? ` · ${duration(task.seconds)}` : "";
    node.className = `task ${task.state}`;
    node.title = `${task.id}: ${task.title}${needs}`;
    node.onclick = () => task.run && this.open(task.run);
    (node.lastChild as HTMLElement).textContent = `${MARKS[task.state]} ${task.state}${time}`;
  }

  /** Draws all edges, and highlights those of the task `chosen`. */
  private drawEdges(chosen?: string): void {
    const links = this.tasks.flatMap((task) => task.needs.map((need) => ({ from: need, to: task.id })));
    const usualClass = links.length > FEW_EDGES ? "faint" : "";
    const paths = links.map(({ from, to }) => {
      const path = curve(this.nodeOf(from), this.nodeOf(to));
      path.setAttribute("class", chosen === from || chosen === to ? "chosen" : usualClass);
      return path;
    });
    this.edges.replaceChildren(...paths);
  }
}
