// The Answers and Conflicts tabs: a filter above a list of lines.
//
// Typing goes to the filter, unless a line is chosen that has a box for its class.

import { button, debounced, focusedNear, h, onEnter, passingBox, setText } from "./dom.js";
import { latestOnly } from "./kernel.js";
import { listLine } from "./line.js";
import { reveal } from "./sight.js";

const PAGE = 25;

export function answersTab(panel) {
  const { filters } = panel.about;
  return listTab(panel, { lookup: "answers", hint: "Filter by words", title: "Past answers", filters });
}

export function conflictsTab(panel) {
  const tab = listTab(panel, { lookup: "conflicts", hint: "Filter the conflicts", title: "Conflicts", command: "settle" });
  return { ...tab, isOffered: (view) => view.shared, count: (view) => view.conflicts };
}

function listTab(panel, { lookup, hint, title, filters, command = "amend" }) {
  const [find, look] = [latestOnly(panel, lookup), latestOnly(panel, lookup)];
  const kept = new Map(); // by a line's name: see listLine
  let lines = [];
  let ticket; // of the view that the list is true for
  let news; // how much had come from other kernels by then
  let asked = "";
  let listed = ""; // what the kernel last found
  let place = -1; // of the line that was last chosen

  const query = passingBox("input.query", hint, {
    dir: "auto",
    placeholder: hint,
    oninput: debounced(() => query.value !== asked && loadAfresh(), 200),
    onkeydown: (event) => event.key === "ArrowDown" && (event.preventDefault(), place < 0 || query.value !== asked ? enterList() : step(1)),
  });
  query.addEventListener("keydown", onEnter(enterList));
  const options = (filters ?? []).map(([value, name]) => h("option", { value }, name));
  const filter = filters && h("select.input", { "aria-label": "Which answers", onchange: () => loadAfresh() }, ...options);
  const status = h("p.reason", { role: "status" });
  const list = h("ul.list", { "aria-label": title });
  const more = Object.assign(button("quiet", "Show more", "", loadMore), { hidden: true });
  const scroller = h("div.scroller", { tabindex: -1 }, list, more);
  const node = h("div", {}, h("div.tools", {}, filter, query), status, scroller);

  const chosen = () => lines.find((line) => line.node.contains(focusedNear(node)));

  function load(count, then) {
    [asked, ticket, news] = [query.value, panel.view().ticket, panel.view().news];
    node.setAttribute("aria-busy", true);
    setText(status, "Looking…");
    const finish = (summary) => (setText(status, summary), node.setAttribute("aria-busy", false));
    const show = (found) => {
      const name = chosen()?.name();
      listed = JSON.stringify(found);
      panel.keepingFocus(() => {
        lines = found.lines.map(lineOf);
        list.replaceChildren(...lines.map((line) => line.node));
        more.hidden = lines.length >= found.total;
        lines.find((line) => line.name() === name)?.resume();
      });
      finish(found.summary);
      then?.();
    };
    find({ query: asked, count, which: filter?.value }, show, (error) => finish(error.message));
  }

  /** Another kernel's work is taken in only if it shows, and not while the person works through the list. */
  function follow() {
    news = panel.view().news;
    const count = Math.max(PAGE, lines.length);
    const isIdle = () => !chosen() && !list.matches(":hover");
    look({ query: asked, count, which: filter?.value }, (found) => isIdle() && JSON.stringify(found) !== listed && load(count));
  }

  function draw(view) {
    if (node.hidden || view.stale) return;
    if (view.ticket !== ticket) load(Math.max(PAGE, lines.length));
    else if (view.news !== news) follow();
  }

  /** A line that is labelled stays in its place whatever the filter, so that no other row moves under the next key. */
  function lineOf(line) {
    if (!kept.has(line.name)) kept.set(line.name, {});
    return listLine(panel, line, kept.get(line.name), command, onSaved);
  }

  /** After a key, on to the next line. A class box is left instead, where the next filter would be taken for a class. */
  function onSaved(view, byKey) {
    ticket = view.ticket;
    if (!chosen()) return;
    place = lines.indexOf(chosen());
    if (!panel.about.named) byKey && step(1);
    else if (!panel.about.multilabel) focus(), query.select();
  }

  function loadAfresh(then) {
    for (const state of kept.values()) state.open = false;
    place = -1;
    load(PAGE, () => ((scroller.scrollTop = 0), then?.()));
  }

  function loadMore() {
    const { length } = lines;
    load(length + PAGE, () => choose(lines[length]));
  }

  function enterList() {
    // Unless the person has typed on while the kernel was looking.
    loadAfresh(() => focusedNear(node) === query && query.value === asked && choose(lines[0]));
  }

  function choose(line) {
    if (!line) return;
    place = lines.indexOf(line);
    line.open();
    line.resume();
    reveal(line.node);
  }

  function step(by) {
    const next = (chosen() ? lines.indexOf(chosen()) : place) + by;
    if (next < 0) (place = -1), focus();
    else if (next < lines.length) choose(lines[next]);
    else if (!more.hidden) loadMore();
  }

  const focus = () => query.focus({ preventScroll: true });
  const clears = command === "amend" && !panel.about.by;
  const page = (by) => scroller.scrollBy(0, by * 0.8 * scroller.clientHeight);
  const labelling = panel.about.named ? { "Name, Enter": "label" } : { "+ −": "yes, no" };
  return {
    node,
    focus,
    draw,
    open(which) {
      if (which) [filter.value, query.value] = [which, ""];
      loadAfresh();
      query.select();
    },
    box: () => chosen()?.box() || (query.select(), query),
    keys: () => ({
      ...chosen()?.keys,
      ArrowDown: () => step(1),
      ArrowUp: () => step(-1),
      PageDown: () => page(1),
      PageUp: () => page(-1),
      " ": (event) => page(event.shiftKey ? -1 : 1),
      Backspace: focus,
    }),
    hints: () => ({ "↑ ↓": "choose", ...labelling, ...(clears && { Del: "clear" }), Esc: "back" }),
  };
}
