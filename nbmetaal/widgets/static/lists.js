// The Search and Answers tabs: a list of rows, each of which can be labelled or corrected.

const PAGE = 25;
const FILTERS = {
  all: "All answers",
  yes: "Yes",
  no: "No",
  written: "Written",
  skipped: "Skipped",
  doubted: "Model disagrees",
};

/** `lookup` is "search" or "answers". */
function listTab(panel, lookup) {
  const searching = lookup === "search";
  const find = latestOnly(panel, lookup);
  const lines = new WeakMap();
  let ticket; // of the view that the list is true for
  let asked = "";

  const hint = searching ? "Search the data" : "Filter by words";
  const query = h("input.input", {
    type: "search",
    dir: "auto",
    placeholder: hint,
    "aria-label": hint,
    oninput: debounced(() => query.value !== asked && load(), 200),
    onkeydown: (event) => {
      if (!isEnter(event) && event.key !== "ArrowDown") return;
      event.preventDefault();
      load(PAGE, () => list.firstChild?.focus());
    },
  });
  const options = Object.entries(FILTERS).map(([value, label]) => h("option", { value }, label));
  const filter = h("select.input", { "aria-label": "Which answers", onchange: () => load() }, ...options);
  const status = h("p.reason", { role: "status" });
  const list = h("ul.list", { "aria-label": searching ? "Matching rows" : "Past answers" });
  const more = button("quiet", "Show more", "", loadMore);
  more.hidden = true;
  const tools = h("div.tools", {}, !searching && filter, query);
  const node = h("div", {}, tools, status, h("div.scroller", {}, list, more));

  function load(count = PAGE, then) {
    [asked, ticket] = [query.value, panel.view().ticket];
    const details = { query: asked, count, ...(searching ? {} : { which: filter.value }) };
    setText(status, "Looking…");
    const show = ({ total, lines: found }) => {
      const place = [...list.children].indexOf(current());
      panel.keepingFocus(() => {
        list.replaceChildren(...found.map(lineNode));
        more.hidden = list.children.length >= total;
        list.children[place]?.focus();
      });
      setText(status, summary(total));
      then?.();
    };
    find(details, show, (error) => setText(status, error.message));
  }

  function loadMore() {
    const { length } = list.children;
    load(length + PAGE, () => list.children[length]?.focus());
  }

  function summary(total) {
    if (searching && !asked.trim()) return "Find rows by their words, and label the ones that you are sure of.";
    if (searching) return total ? `${counted(total, "row")} found.` : "No row holds all of these words.";
    if (filter.value !== "doubted") return counted(total, filter.value === "skipped" ? "skipped row" : "answer") + ".";
    return `${counted(total, "answer")} that a model trained on your other answers contradicts.`;
  }

  function lineNode(line) {
    const choice = (name, label, value) => {
      const choose = button(name, label, "", () => amend(entry, value));
      choose.tabIndex = -1;
      return choose;
    };
    const [yes, no, clear] = [choice("yes", "Yes", true), choice("no", "No", false), choice("quiet", "Clear", null)];
    const reword = line.written && button("quiet", "Edit", "", () => edit(entry));
    const chance = line.chance != null && `model: ${percent(line.chance)} yes`;
    const origin = line.written ? "written" : line.row === null ? "no longer in the data" : `row ${line.row}`;
    const facts = h("span.facts", {}, [origin, line.source, chance].filter(Boolean).join(" · "));
    const content = h("div.content");
    const controls = h("div.controls", {}, facts, reword, clear, yes, no);
    const entry = h("li.line", { tabindex: -1 }, content, controls);
    const draw = () => {
      content.replaceChildren(...itemNodes(line.item));
      yes.setAttribute("aria-pressed", line.label === true);
      no.setAttribute("aria-pressed", line.label === false);
      clear.hidden = line.label === null;
    };
    draw();
    lines.set(entry, { line, draw, content });
    return entry;
  }

  /** The line stays in place whatever the filter, so that the next key cannot land on a row that just moved there. */
  function amend(entry, answer, advance) {
    if (!entry) return panel.say("Choose a row first, with the arrow keys.", "warn");
    const { line, draw } = lines.get(entry);
    const row = line.written || line.row;
    if (row === null) return panel.say("This row is no longer in the data.", "warn");
    entry.focus();
    panel.command("amend", { row, answer }, (view) => {
      ticket = view.ticket;
      if (typeof answer === "string") line.written = line.item.text = answer.trim();
      else line.label = answer;
      draw();
      if (advance) entry.nextSibling?.focus();
    });
  }

  function edit(entry) {
    const { line, content } = lines.get(entry) ?? {};
    if (!line?.written) return;
    const onkeydown = (event) => isEnter(event) && (event.preventDefault(), amend(entry, box.value));
    const box = h("textarea.editor", { rows: 2, dir: "auto", "aria-label": "The example", onkeydown }, line.written);
    content.replaceChildren(box);
    box.focus();
  }

  const current = () => [...list.children].find((entry) => entry.contains(document.activeElement));
  function down() {
    const next = current() ? current().nextSibling : list.firstChild;
    if (next) next.focus();
    else if (!more.hidden) loadMore();
  }

  return {
    node,
    draw: (view) => !node.hidden && !view.stale && view.ticket !== ticket && load(),
    open(byArrow) {
      load();
      if (searching && !byArrow) query.focus(), query.select();
      else panel.root.focus({ preventScroll: true });
    },
    legend: () => ({ "↑ ↓": "row", "y n": "label", Del: "clear", u: "undo", "← →": "tab", Esc: "back" }),
    keys: {
      y: () => amend(current(), true, true),
      n: () => amend(current(), false, true),
      Delete: () => amend(current(), null),
      Backspace: () => amend(current(), null),
      Enter: () => edit(current()),
      ArrowDown: down,
      ArrowUp: () => (current()?.previousSibling ?? query).focus(),
    },
  };
}
