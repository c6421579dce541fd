import { byId, make } from "./dom.js";

/** @param {WalkView} view */
export function showHistory(view) {
  const items = view.history.map((played) =>
    make("li", "",
      make("code", "", played.title), " ", make("span", played.outcome, played.outcome),
      make("div", "quiet code", played.message),
      ...(played.branches ?? []).map((branch) =>
        make("div", branch.holds ? "holds code" : "quiet code",
          `${branch.holds ? "✓" : "✗"} ${branch.source}`, branch.reads ? ` (${branch.reads.join("; ")})` : ""))));
  byId("history").replaceChildren(...items.reverse());
}

/** @param {WalkView} view */
export function showPrompts(view) {
  const prompts = [["System prompt", view.system], ["User prompt", view.user]].filter(([, text]) => text !== "");
  byId("prompts").replaceChildren(...prompts.flatMap(([title, text]) => [make("h2", "", title), make("pre", "", text)]));
}

/** @param {WalkView} view */
export function showSchemas(view) {
  byId("cost").textContent = `${String(view.tokens)} tokens at this step, against ${String(view.allTokens)} for every tool (o200k_base).`;
  const offered = (view.tools ?? []).filter((tool) => !tool.barred);
  byId("definitions").replaceChildren(
    ...offered.flatMap((tool) => [make("h2", "", tool.name, make("span", "", `${String(tool.tokens)} tokens`)), make("pre", "", tool.definition)]));
}

/** @param {MatchView[] | null} matches */
export function showMatches(matches) {
  const items = matches?.map((match) =>
    make("li", "", make("code", "", match.tool), ` ${match.score.toFixed(2)}`,
      make("div", "", match.description), make("div", "quiet", (match.reasons ?? []).join("; "))));
  byId("matches").replaceChildren(...(items ?? [make("p", "quiet", "No tool fits.")]));
}

const tabs = [...byId("tabs").querySelectorAll("button")];

/** @param {HTMLButtonElement} chosen */
function selectTab(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    byId(tab.getAttribute("aria-controls") ?? "").hidden = tab !== chosen;
  }
}

selectTab(tabs[0]);
tabs.forEach((tab, i) => {
  tab.addEventListener("click", () => { selectTab(tab); });
  tab.addEventListener("keydown", (event) => {
    if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
    const next = tabs[(i + (event.key === "ArrowRight" ? 1 : tabs.length - 1)) % tabs.length];
    selectTab(next);
    next.focus();
  });
});
