// The Duplicates tab: the records that are read as one paper, and the near misses.

import { button, debounced, h, passingBox, setText } from "./dom.js";
import { latestOnly } from "./kernel.js";

const PAGE = 25;

export function duplicatesTab(panel) {
  const find = latestOnly(panel, "duplicates");
  let [count, drawnFor, shownAt] = [PAGE, null, 0];
  const afresh = () => ((count = PAGE), (scroller.scrollTop = 0), load());

  const options = [h("option", { value: "joined" }, "Read as one"), h("option", { value: "near" }, "Near misses")];
  const which = h("select.input", { "aria-label": "Which records", onchange: afresh }, ...options);
  const hint = "Filter by title or author";
  const query = passingBox("input.query", hint, { dir: "auto", placeholder: hint, oninput: debounced(afresh, 200) });
  const [status, list] = [h("p.reason", { role: "status" }), h("ul.list", { "aria-label": "Duplicates" })];
  const more = Object.assign(button("quiet", "Show more", "", () => ((count += PAGE), load())), { hidden: true });
  const scroller = h("div.scroller", { tabindex: -1 }, list, more);
  const node = h("div", {}, h("div.tools", {}, which, query), status, scroller);

  /** The next group moves up under the pointer, so the second click of a double click must not count. */
  const act = (label, name, details) => button("plain", label, "", (event) => panel.isMeant(event, shownAt, event.currentTarget) && panel.command(name, details));

  function groupLine({ why, records }, joined) {
    const recordLine = ({ row, title, cited, abstract, place, differs }, order) =>
      h(
        "div.record",
        {},
        h(
          "details",
          {},
          h("summary", {}, h("b", { dir: "auto" }, title || "No title"), h("span.facts", { dir: "auto" }, [cited, place].filter(Boolean).join(" · "))),
          h("p", { dir: "auto" }, abstract || "No abstract."),
        ),
        joined && differs && (order > 0 || records.length > 2) && act("Split off", "split", { row }),
      );
    const join = !joined && act("Join", "join", { row: records[0].row, other: records[1].row });
    return h("li.line", {}, h("div.controls", {}, h("span.facts", {}, why[0].toUpperCase() + why.slice(1)), join), ...records.map(recordLine));
  }

  function load() {
    const joined = which.value === "joined";
    const finish = (summary) => (setText(status, summary), node.setAttribute("aria-busy", false));
    drawnFor = panel.revision();
    node.setAttribute("aria-busy", true);
    const show = (found) => {
      panel.keepingFocus(() => list.replaceChildren(...found.groups.map((group) => groupLine(group, joined))));
      more.hidden = found.groups.length >= found.total;
      shownAt = performance.now();
      finish(found.summary);
    };
    find({ joined, query: query.value, count }, show, (error) => finish(error.message));
  }

  const scroll = (by) => () => scroller.scrollBy(0, by * scroller.clientHeight);
  return {
    node,
    open: load,
    draw: (view) => !node.hidden && !view.stale && panel.revision() !== drawnFor && load(),
    focus: () => query.focus({ preventScroll: true }),
    box: () => query,
    keys: () => ({ ArrowDown: scroll(0.2), ArrowUp: scroll(-0.2), PageDown: scroll(0.8), PageUp: scroll(-0.8) }),
    isOffered: () => panel.about.papers,
  };
}
