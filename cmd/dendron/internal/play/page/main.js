import { replayLogs } from "./audit.js";
import { ask, attempt, button, byId, field, make, on } from "./dom.js";
import { showHistory, showMatches, showPrompts, showSchemas } from "./panels.js";
import { draw, mark, reveal } from "./picture.js";

const key = location.hash.slice(1);

/** @type {{ tree: string, params: string, moves: Move[] }} */
let script = { tree: "", params: "", moves: [] };
/** @type {Offer[]} */
let offered = [];
/** @type {Offer | undefined} */
let picked;
/** @type {number[]} */
let broken = [];
let latestRequest = 0;

/** Reads the sources again, and keeps the walk. */
async function reload() {
  const program = await ask("program", {});
  const diagnostics = /** @type {HTMLDetailsElement} */ (byId("diagnostics"));
  diagnostics.hidden = program.diagnostics === "";
  diagnostics.className = program.sound ? "sound" : "";
  diagnostics.querySelector("summary")?.replaceChildren(program.sound ? "Warnings" : "The sources have mistakes");
  diagnostics.open = !program.usable;
  diagnostics.querySelector("pre")?.replaceChildren(program.diagnostics);
  if (!program.usable) return;

  byId("package").textContent = document.title = `Dendron: ${program.name}`;
  const before = field("subject").value;
  const subjects = [...(program.trees ?? []).map((name) => `tree ${name}`), "every tool", ...(program.flows ?? []).map((name) => `flow ${name}`)];
  byId("subject").replaceChildren(...subjects.map((subject) => new Option(subject, subject, false, subject === before)));
  await open(subjects.includes(before));
}

/** @param {boolean} keepWalk */
async function open(keepWalk) {
  const [kind, name] = field("subject").value.split(" ");
  const tree = kind === "tree" ? name : "";
  const view = await ask("tree", { tree, flow: kind === "flow" ? name : "" });
  if (!keepWalk) script = { tree, params: view.params, moves: [] };
  field("params").value = script.params;
  draw(view.graph, (node) => {
    const tool = offered.find((offer) => offer.node === node);
    if (tool && tree !== "") pick(tool);
  });
  showBreaches(view.breaches ?? []);
  await play(script);
  return view;
}

/** @param {Breach[]} breaches */
function showBreaches(breaches) {
  broken = breaches.at(0)?.nodes ?? [];
  byId("breaches").replaceChildren(...breaches.map((breach) =>
    make("div", "breach", "This does not hold: ", make("code", "", breach.assertion),
      make("ol", "", ...breach.lines.map((line) => make("li", "", line))),
      button("Walk this path", () => {
        broken = breach.nodes;
        return play({ tree: script.tree, params: breach.params, moves: breach.moves });
      }))));
}

/** @param {typeof script} next */
async function play(next) {
  const request = ++latestRequest;
  const view = await ask("walk", { ...next, provider: field("provider").value, name: field("name").value });
  if (request !== latestRequest) return;
  script = next;
  field("params").value = script.params;
  offered = (view.tools ?? []).filter((tool) => !tool.barred);
  const barred = (view.tools ?? []).filter((tool) => tool.barred);

  byId("status").textContent = view.mayFinish ? "The walk may finish." : view.stuck ? "The walk is stuck." : "";
  byId("tools").replaceChildren(
    ...offered.map((tool) => button(tool.name, () => { pick(tool); })),
    view.unlisted > 0 ? `and ${String(view.unlisted)} more` : offered.length === 0 ? "Nothing." : "");
  byId("barred").replaceChildren(...barred.map((tool) => make("li", "", `${tool.name}: ${tool.barred}`)));
  byId("block").textContent = view.test;
  field("undo").disabled = script.moves.length === 0;
  pick(offered.at(0));
  showHistory(view);
  showPrompts(view);
  showSchemas(view);
  if (script.tree !== "") {
    const visited = view.history.map((played) => played.node).filter((node) => node >= 0);
    mark({ visited, offered: offered.map((tool) => tool.node), broken });
    reveal(offered.at(0)?.node ?? visited[visited.length - 1]);
  }
}

/** @param {Offer | undefined} tool */
function pick(tool) {
  picked = tool;
  byId("call").hidden = !tool;
  byId("tools").querySelectorAll("button").forEach((element, i) => (element.ariaPressed = String(offered[i] === tool)));
  if (!tool) return;
  byId("description").textContent = tool.description;
  byId("samples").replaceChildren(...tool.results.map((sample) => new Option(sample.label, sample.value)));
  byId("deny").hidden = !tool.confirm;
  byId("real").hidden = key === "";
  field("args").value = tool.args;
  field("result").value = tool.results[0].value;
}

/** @param {Move} move */
function add(move) {
  return play({ ...script, moves: [...script.moves, move] });
}

on("call", "submit", async (event) => {
  const ending = /** @type {HTMLButtonElement} */ (/** @type {SubmitEvent} */ (event).submitter).value;
  const call = { tool: picked?.name ?? "", args: field("args").value, ending, value: field("result").value };
  await add(ending === "real" ? await ask("run", { ...script, key, call }) : call);
  (byId("tools").querySelector("button") ?? byId("undo")).focus();
});
on("samples", "change", () => (field("result").value = field("samples").value));
on("subject", "change", () => open(false));
on("start", "submit", () => play({ ...script, params: field("params").value, moves: [] }));
on("undo", "click", () => play({ ...script, moves: script.moves.slice(0, -1) }));
on("provider", "change", () => play(script));
on("name", "input", () => play(script));
on("query", "input", async () => {
  const query = field("query").value, matches = await ask("search", { query });
  if (query === field("query").value) showMatches(matches);
});
on("find", "submit", () => add({ tool: "", args: "", ending: "finds", value: field("query").value }));
on("save", "submit", async () => {
  byId("saved").textContent = `Added to ${await ask("save", { ...script, name: field("name").value })}`;
});
replayLogs((tree) => {
  field("subject").value = tree === "" ? "every tool" : `tree ${tree}`;
  if (field("subject").value === "") throw new Error(`The log is of the tree ${tree}, which this package does not have.`);
  return open(false);
});

new EventSource("api/changes").addEventListener("message", () => void attempt(reload));
