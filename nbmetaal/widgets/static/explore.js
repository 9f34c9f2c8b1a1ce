// The Explore tab: the table's groups, and from a group, a search or a like row, a page of rows to label together.

import { button, counted, debounced, focusedNear, h, onEnter, passingBox, setText } from "./dom.js";
import { itemNodes } from "./item.js";
import { latestOnly } from "./kernel.js";
import { pageOfRows } from "./page.js";

const GROUP_COUNTS = [10, 20, 40, 60, 100, 200];

export function exploreTab(panel) {
  let source = null; // of the open page; null while the groups show
  let trail = []; // the pages that Back returns to
  const query = passingBox("input.query", "Search the data", {
    dir: "auto",
    placeholder: 'Search: words, "a phrase", begin*',
    oninput: debounced(search, 200),
    onkeydown: (event) => event.key === "ArrowDown" && (event.preventDefault(), enter()),
  });
  query.addEventListener("keydown", onEnter(enter));
  const back = button("plain", "Groups", "", () => go(trail.pop() ?? null));
  const suggested = button("quiet", "Model's picks", "", () => visit({ flagged: null }));
  suggested.title = "The rows that the model would label, the surest first";
  const groups = groupList(panel, (group, of) => visit({ group, of }));
  const page = pageOfRows(panel, { visit, focusQuery: focus });
  const node = h("div.explore", {}, h("div.tools", {}, back, query, suggested), groups.node, page.node);

  function go(next) {
    source = next;
    if (query.value.trim() !== (source?.query ?? "")) query.value = source?.query ?? "";
    panel.keepingFocus(() => {
      [groups.node.hidden, page.node.hidden, back.hidden] = [Boolean(source), !source, !source];
      setText(back.firstChild, trail.length ? "‹ Back" : "‹ Groups");
    });
    if (source) page.show(source);
    else page.close(), groups.load();
    panel.showKeys();
  }

  function visit(next) {
    trail = source && "like" in next ? [...trail, source] : [];
    go(next);
    focus();
  }

  function search() {
    const text = query.value.trim();
    if (text === (source?.query ?? "")) return;
    trail = [];
    go(text ? { query: text } : null);
  }

  /** Unless the person has typed on while the kernel was looking. */
  function enter() {
    search();
    const asked = query.value;
    if (source) page.whenLoaded(() => focusedNear(node) === query && query.value === asked && page.step(1));
    else groups.step(1);
  }

  function focus() {
    query.focus({ preventScroll: true });
  }

  [page.node.hidden, back.hidden] = [true, true];
  return {
    node,
    focus,
    follow: page.follow,
    draw: (view) => !node.hidden && !view.stale && (source ? page : groups).draw(view),
    open(next) {
      if (next) visit(next);
      else (source ? page : groups).draw(panel.view());
      query.select();
    },
    // What is typed from elsewhere is the next query.
    box: () => (query.select(), query),
    keys: () => (source ? page.keys() : { ArrowDown: () => groups.step(1), ArrowUp: () => groups.step(-1) }),
    hints: () => (source ? page.hints() : { "↑ ↓": "choose", Enter: "open", "← →": "tabs", Esc: "back" }),
  };
}

function groupList(panel, open) {
  const find = latestOnly(panel, "groups");
  const status = h("p.reason", { role: "status" });
  const counts = h("select.input", { "aria-label": "Number of groups", onchange: () => ((count = Number(counts.value)), load()) });
  const list = h("div.scroller.cards", { tabindex: -1 });
  const node = h("div.fill", {}, h("div.summary", {}, status, counts), list);
  let [count, drawnFor, scrolled] = [null, null, 0];

  function card({ size, words, examples, answered, mostly }, place) {
    const done = answered ? `${Math.max(1, Math.floor((100 * answered) / size))}% answered, mostly ${mostly}` : "none answered";
    const onclick = () => ((scrolled = list.scrollTop), open(place, count));
    return h(
      "button.group",
      { type: "button", onclick, style: `--share: ${(100 * answered) / size}%` },
      h("b", { dir: "auto" }, words.join(", ") || `Group ${place + 1}`),
      h("span.facts", {}, `${counted(size, "row")} · ${done}`),
      h("span.examples", {}, ...examples.flatMap(itemNodes)),
    );
  }

  function load() {
    drawnFor = panel.revision();
    node.setAttribute("aria-busy", true);
    if (!list.children.length) setText(status, "Sorting the rows into groups…");
    const finish = (text) => (setText(status, text), node.setAttribute("aria-busy", false));
    const show = (found) => {
      if (!count) panel.kernel.look("prepare_search").catch(() => {}); // a search reports it
      count = found.count;
      const offered = [...new Set([count, ...GROUP_COUNTS.filter((each) => each < panel.about.rows / 3)])].sort((a, b) => a - b);
      counts.replaceChildren(...offered.map((value) => h("option", { value }, counted(value, "group"))));
      counts.value = count;
      panel.keepingFocus(() => list.replaceChildren(...found.groups.map(card)));
      if (scrolled) [list.scrollTop, scrolled] = [scrolled, 0];
      finish(`${counted(panel.about.rows, "row")}, sorted into groups of like ones. Open one to label it.`);
    };
    find({ count }, show, (error) => finish(error.message));
  }

  function step(by) {
    list.children[[...list.children].indexOf(focusedNear(node)) + by]?.focus();
  }
  return { node, load, step, draw: () => drawnFor !== panel.revision() && load() };
}
