// A plan's tasks as a graph: each stands in the row below the last that it needs.

import { element } from "./dom";
import { duration, type Task } from "./protocol";

const SVG = "http://www.w3.org/2000/svg";
const MARKS: Record<string, string> = { pending: "○", running: "◐", done: "✓", failed: "✗", blocked: "⊘" };

/** Beyond this many, edges hide more than they show, and only those of one task are drawn strongly. */
const FEW_EDGES = 12;

export class Board {
  private readonly nodes = new Map<string, HTMLButtonElement>();
  private readonly edges = document.createElementNS(SVG, "svg");
  private tasks: Task[] = [];

  constructor(private readonly root: HTMLElement, private readonly open: (run: string) => void) {
    new ResizeObserver(() => this.connect()).observe(root);
  }

  /** Nodes are changed in place, so that the one with the focus keeps it. */
  update(tasks: Task[]): void {
    const isNew = tasks.map((t) => t.id).join() !== this.tasks.map((t) => t.id).join();
    this.tasks = tasks;
    if (isNew) this.lay();
    for (const task of tasks) {
      const node = this.nodes.get(task.id) as HTMLButtonElement;
      const state = `${MARKS[task.state]} ${task.state}${task.run ? ` · ${duration(task.seconds)}` : ""}`;
      node.className = `task ${task.state}`;
      node.title = `${task.id}: ${task.title}${task.needs.length > 0 ? `\nNeeds ${task.needs.join(", ")}` : ""}`;
      node.onclick = () => task.run && this.open(task.run);
      (node.lastChild as HTMLElement).textContent = state;
    }
    if (isNew) this.connect();
  }

  private lay(): void {
    const depths = new Map<string, number>();
    const depthOf = (id: string): number => {
      if (!depths.has(id)) depths.set(id, Math.max(-1, ...(this.tasks.find((t) => t.id === id)?.needs ?? []).map(depthOf)) + 1);
      return depths.get(id) as number;
    };
    const rows: HTMLElement[] = [];
    for (const task of this.tasks) {
      const node = element("button", "task", element("strong", "", task.title || task.id), element("span", ""));
      node.onfocus = node.onmouseenter = () => this.connect(task.id);
      node.onblur = node.onmouseleave = () => this.connect();
      this.nodes.set(task.id, node);
      (rows[depthOf(task.id)] ??= element("div", "row")).append(node);
    }
    this.root.replaceChildren(...(rows.length > 0 ? [this.edges, ...rows] : []));
  }

  private connect(chosen?: string): void {
    const links = this.tasks.flatMap((task) => task.needs.map((need) => [need, task.id]));
    this.edges.replaceChildren(...links.map((link) => {
      const [from, to] = link.map((id) => this.nodes.get(id)) as [HTMLButtonElement, HTMLButtonElement];
      const [x1, y1, x2, y2] = [from.offsetLeft + from.offsetWidth / 2, from.offsetTop + from.offsetHeight, to.offsetLeft + to.offsetWidth / 2, to.offsetTop];
      const path = document.createElementNS(SVG, "path");
      path.setAttribute("d", `M${x1} ${y1} C${x1} ${(y1 + y2) / 2} ${x2} ${(y1 + y2) / 2} ${x2} ${y2}`);
      path.setAttribute("class", link.includes(chosen ?? "") ? "chosen" : links.length > FEW_EDGES ? "faint" : "");
      return path;
    }));
  }
}
