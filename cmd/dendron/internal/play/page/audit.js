import { ask, button, byId, field, on } from "./dom.js";
import { mark, reveal } from "./picture.js";

/**
 * A log need not hold results, so it is replayed from what it says of each call, and not on the gate.
 * @param {(tree: string) => Promise<TreeView>} open
 */
export function replayLogs(open) {
  /** @type {AuditRecord[][]} */
  let walks = [];

  async function showWalk() {
    const records = walks.at(Number(field("logged").value)) ?? [];
    const tree = await open(records.at(0)?.tree ?? "");
    const visited = [0];
    const buttons = records.map((record) => {
      const step = record.kind === "call" && record.outcome !== "refused" ? nearest(tree, visited, record.tool) : -1;
      if (step >= 0) visited.push(step);
      const marks = { visited: [...visited], offered: (record.offered ?? []).map((tool) => nearest(tree, visited, tool)), broken: [] };
      const text = [record.time.slice(11, 19), record.kind, record.tool, record.outcome, record.reason].filter(Boolean).join(" ");
      const element = button(text, () => {
        for (const other of buttons) other.ariaPressed = String(other === element);
        mark(marks);
        reveal(marks.visited[marks.visited.length - 1]);
      });
      return element;
    });
    byId("records").replaceChildren(...buttons);
  }

  on("log", "change", async () => {
    walks = (await ask("audit", { log: await field("log").files?.[0]?.text() })) ?? [];
    byId("logged").replaceChildren(...walks.map((records, i) => new Option(`${records[0].walk ?? "no walk"} (${String(records.length)})`, String(i))));
    await showWalk();
  });
  on("logged", "change", showWalk);
}

/**
 * A log names tools, so this finds the step on a tool that lies closest after the latest steps.
 * @param {TreeView} tree
 * @param {number[]} visited
 * @param {string | undefined} tool
 */
function nearest(tree, visited, tool) {
  const seen = new Set();
  for (const from of visited.toReversed()) {
    for (const queue = [from]; queue.length > 0; queue.shift()) {
      for (const edge of tree.graph?.edges ?? []) {
        if (edge.from !== queue[0] || seen.has(edge.to)) continue;
        seen.add(edge.to);
        if (tree.names?.[edge.to] === tool) return edge.to;
        if (!tree.names?.[edge.to]) queue.push(edge.to);
      }
    }
  }
  return -1;
}
