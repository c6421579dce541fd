import { byId, make, on } from "./dom.js";

const lineHeight = 16, padding = 12, characterWidth = 7.3, widest = 250, gap = 36, margin = 24, mostDetails = 4;

/**
 * @typedef {object} Box
 * @property {number} node
 * @property {GraphEdge} [edge]
 * @property {Box[]} children
 * @property {HTMLElement} element
 * @property {number} width
 * @property {number} height
 * @property {SVGPathElement} [path]
 */

/** @type {Box[]} */
let boxes = [];
let zoom = 1;
let revealed = 0;

/**
 * @param {Graph} graph
 * @param {number} n
 * @param {GraphEdge} [edge]
 * @returns {Box}
 */
function boxOf(graph, n, edge) {
  const node = graph.nodes[n];
  const details = edge?.jump ? [] : (node.details ?? []);
  const shown = details.length > mostDetails ? [...details.slice(0, mostDetails - 1), `and ${String(details.length - mostDetails + 1)} more`] : details;
  const above = edge?.label ? [edge.label] : [];
  const label = edge?.jump ? `↪ ${node.label}` : node.label;
  const lines = [...above, label, ...shown];
  const element = make("div", `node ${edge?.jump ? "jump" : node.kind}`, ...lines.map((line, i) => make("div", i === above.length ? "label" : "", line)));
  element.title = [...above, label, ...details, node.doc ?? ""].join("\n").trim();
  const width = Math.min(widest, Math.max(...lines.map((line) => line.length)) * characterWidth + 22);
  return { node: n, edge, children: [], element, width, height: lines.length * lineHeight + padding };
}

/**
 * Draws from left to right. An edge that jumps elsewhere ends in a box of its own, so that no line crosses another.
 * @param {Graph | null} graph
 * @param {(node: number) => void} onPick
 */
export function draw(graph, onPick) {
  const canvas = byId("canvas");
  if (!graph) {
    boxes = [];
    canvas.replaceChildren(make("p", "node quiet", "With no tree, every tool is offered at all times."));
    return;
  }
  const edges = graph.edges ?? [];
  const into = new Map(edges.filter((edge) => !edge.jump).map((edge) => [edge.to, edge]));
  boxes = graph.nodes.map((_, n) => boxOf(graph, n, into.get(n)));
  for (const edge of edges) {
    const box = edge.jump ? boxOf(graph, edge.to, edge) : boxes[edge.to];
    boxes[edge.from].children.push(box);
    if (edge.jump) boxes.push(box);
    box.element.addEventListener("click", () => {
      reveal(edge.to);
      onPick(edge.to);
    });
  }

  const placed = /** @type {import("d3-hierarchy").TreeLayout<Box>} */ (d3.tree())
    .nodeSize([1, 1])
    .separation((a, b) => (a.data.height + b.data.height) / 2 + 10)(d3.hierarchy(boxes[0]))
    .descendants();
  const columns = [margin];
  let top = Infinity, bottom = -Infinity;
  for (const { depth, data, x } of placed) {
    columns[depth + 1] = Math.max(columns.at(depth + 1) ?? 0, columns[depth] + data.width + gap);
    top = Math.min(top, x - data.height / 2 - 2 * margin);
    bottom = Math.max(bottom, x + data.height / 2 + margin);
  }

  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  canvas.replaceChildren(svg);
  for (const { depth, data, x, parent } of placed) {
    const left = columns[depth], middle = x - top;
    Object.assign(data.element.style, { left: px(left), top: px(middle - data.height / 2), width: px(data.width) });
    canvas.append(data.element);
    if (parent) {
      const from = columns[depth - 1] + parent.data.width, start = parent.x - top, bend = left - gap;
      data.path = document.createElementNS("http://www.w3.org/2000/svg", "path");
      data.path.setAttribute("d", ["M", from, start, "H", bend, "C", bend + gap / 2, start, bend + gap / 2, middle, left, middle].join(" "));
      data.path.classList.add(data.edge?.kind ?? "next");
      svg.append(data.path);
    }
  }
  for (const { style } of [canvas, svg]) Object.assign(style, { width: px(columns[columns.length - 1]), height: px(bottom - top) });
}

/** @param {number} length */
function px(length) {
  return `${String(length)}px`;
}

/** @param {Record<"visited" | "offered" | "broken", number[]>} marks */
export function mark(marks) {
  for (const [name, nodes] of Object.entries(marks)) {
    const marked = new Set(nodes);
    for (const box of boxes) {
      for (const element of [box.element, box.path]) element?.classList.toggle(name, marked.has(box.node) && !box.edge?.jump);
    }
  }
}

/**
 * Scrolls the picture, and never the page, to a node.
 * @param {number} node
 */
export function reveal(node) {
  revealed = node;
  const viewport = byId("viewport"), view = viewport.getBoundingClientRect(), box = boxes.at(node)?.element.getBoundingClientRect();
  if (box && (box.left < view.left || box.right > view.right || box.top < view.top || box.bottom > view.bottom)) {
    viewport.scrollBy(box.left + box.width / 2 - view.left - view.width / 2, box.top + box.height / 2 - view.top - view.height / 2);
  }
}

/** @param {number} factor */
function zoomTo(factor) {
  zoom = Math.min(2, Math.max(0.05, factor));
  byId("canvas").style.zoom = String(zoom);
}

new ResizeObserver(() => { reveal(revealed); }).observe(byId("viewport"));
on("in", "click", () => { zoomTo(zoom * 1.25); });
on("out", "click", () => { zoomTo(zoom / 1.25); });
on("fit", "click", () => {
  const viewport = byId("viewport"), canvas = byId("canvas");
  zoomTo(Math.min(1, viewport.clientWidth / canvas.offsetWidth, viewport.clientHeight / canvas.offsetHeight));
});
