// A page of rows in Explore, with the bar that labels the ticked ones in one step.
//
// Nothing is stored unseen: "Tick all" takes only rows that have been on the screen, and another page drops the ticks.

import { chooser } from "./chooser.js";
import { button, focusedNear, h, onEnter, passingBox, setText } from "./dom.js";
import { itemNodes, markMatches } from "./item.js";
import { latestOnly } from "./kernel.js";
import { isInSight, reveal } from "./sight.js";

const AT_ONCE = 40; // rows that are fetched
const READABLE = 16; // pixels of a row that have to show for it to count as seen

const nameOf = (label) => (typeof label === "boolean" ? (label ? "Yes" : "No") : [label].flat().join(", ") || "none");

const commonest = (values) => values.find((value) => 2 * values.filter((other) => other === value).length > values.length);

export function pageOfRows(panel, { visit, focusQuery }) {
  const [find, reread, suggest] = ["page", "labels", "suggestions"].map((name) => latestOnly(panel, name));
  let [source, rows, next, drawnFor] = [null, [], null, null];
  let afterLoading = null;
  let lastTicked = null;
  let tookAll = false;
  const isLoading = () => node.getAttribute("aria-busy") === "true";

  const status = h("p.reason", { role: "status", dir: "auto" });
  const hide = h("input", { type: "checkbox", checked: "", onchange: () => show(source) });
  const list = h(panel.about.pictures ? "ul.list.gallery" : "ul.list", { "aria-label": "Rows" });
  const more = Object.assign(button("quiet", "Show more", "", () => load()), { hidden: true });
  const scroller = h("div.scroller.fill", { tabindex: -1, onscroll: look }, list, more);
  const all = button("plain", "Tick all", "", tickAll);
  const bar = h("div.bulk");
  const hiding = h("label.toggle", {}, hide, "Hide answered");
  const node = h("div.fill", {}, h("div.summary", {}, status, hiding), scroller, bar);
  let controls;

  const ticked = () => rows.filter((row) => row.tick.checked);
  const chosen = () => rows.find((row) => row.node.contains(focusedNear(node)));
  const takeable = () => rows.filter((row) => row.isSeen && row.line.label === null && !row.tick.checked);

  // Loading

  function show(another) {
    close();
    source = another;
    setText(status, "Looking…");
    load();
  }

  function close() {
    [source, rows, next, lastTicked, afterLoading, more.hidden] = [null, [], 0, null, null, true];
    panel.keepingFocus(() => list.replaceChildren());
    node.setAttribute("aria-busy", false);
    showTicks();
  }

  function load() {
    const asked = source;
    node.setAttribute("aria-busy", true);
    if (!next) drawnFor = panel.revision();
    const finish = (text) => asked === source && (setText(status, text), node.setAttribute("aria-busy", false));
    const add = (found) => {
      if (asked !== source) return;
      rows.push(...found.lines.map(rowOf));
      list.append(...rows.slice(list.children.length).map((row) => row.node));
      [next, more.hidden] = [found.next, found.next === null];
      const isDone = !rows.length && found.rows > 0;
      finish(isDone ? `${found.title} Every one is answered.` : found.title);
      loadSuggestions();
      afterLoading?.();
      afterLoading = null;
      look();
    };
    find({ source, start: next, count: AT_ONCE, hide_answered: hide.checked }, add, (error) => finish(error.message));
  }

  function loadSuggestions() {
    const asked = [...rows];
    const use = (said) => asked.forEach((row, place) => ((row.suggestion = said[place]), row.draw()));
    if (asked.length) suggest({ rows: asked.map((row) => row.line.name) }, use, () => {}); // Label reports a failing model
  }

  /** Rows keep their places, whatever has become of their labels. */
  function draw() {
    if (drawnFor === panel.revision() || !source) return look();
    drawnFor = panel.revision();
    const asked = [...rows];
    reread({ rows: asked.map((row) => row.line.name) }, (lines) => {
      asked.forEach((row, place) => (Object.assign(row.line, lines[place]), row.draw()));
      look();
      loadSuggestions();
    });
  }

  /** Note what is on the screen now. */
  function look() {
    const { top, bottom } = scroller.getBoundingClientRect();
    for (const row of rows.filter((each) => !each.isSeen)) {
      const box = row.content.getBoundingClientRect();
      row.isSeen = box.height > 0 && box.top >= top - 1 && box.bottom <= bottom + 1 && isInSight(row.content, READABLE);
    }
    showTicks();
    const left = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;
    if (source && next && !isLoading() && scroller.clientHeight && left < scroller.clientHeight) load();
  }
  new ResizeObserver(look).observe(scroller);

  // A row

  function rowOf(line) {
    const tick = h("input", { type: "checkbox", tabindex: -1, "aria-label": `Tick row ${line.name}` });
    const content = h("div.content");
    const [said, choice] = [h("span.said"), !panel.about.named && chooser(panel, (answer, event) => give(answer, event, [row]), { atOnce: true })];
    const like = button("quiet.like", "≈", "", () => visit({ like: line.name }));
    Object.assign(like, { title: "More like this", ariaLabel: "More like this" });
    const side = h("div.side", {}, said, ...(choice ? choice.buttons : []), like);
    const node = h("li.line.row", { tabindex: -1, "aria-expanded": false }, h("label.tick", {}, tick), content, side);
    const row = { line, node, tick, content, choice, draw, open, shownAt: performance.now(), isSeen: false, suggestion: "" };
    for (const each of side.querySelectorAll("button")) each.tabIndex = -1;
    tick.addEventListener("click", (event) => (onTick(row, event), node.focus({ preventScroll: true })));
    content.addEventListener("click", (event) => {
      if (open() || !getSelection().isCollapsed) return;
      tick.checked = !tick.checked;
      onTick(row, event);
    });

    function fill(item) {
      content.replaceChildren(...itemNodes(item));
      markMatches(content, line.matches);
    }

    /** Returns whether there was more to show. */
    function open() {
      const text = content.firstChild;
      if (node.ariaExpanded === "true" || !(line.excerpt.startsWith("… ") || text.scrollHeight > text.clientHeight + 2)) return false;
      node.ariaExpanded = true;
      fill(line.item);
      return true;
    }

    function draw() {
      const others = line.votes?.map(([by, label]) => `${by}: ${label}`).join(", ");
      const isLabelled = line.label !== null;
      const isNamed = panel.about.named;
      choice?.show?.(line.label);
      for (const each of choice?.buttons ?? []) each.hidden = isNamed;
      const text = isLabelled ? (isNamed ? nameOf(line.label) : "") : row.suggestion;
      said.replaceChildren(...(text ? [h("span", {}, text), isLabelled ? "" : "?"] : []));
      said.dataset.kind = isLabelled ? "label" : /^(No|none)$/.test(row.suggestion) ? "nothing" : "suggestion";
      said.style.setProperty("--class", panel.about.choices.find(({ value }) => value === (line.label ?? row.suggestion))?.colour ?? "var(--line)");
      said.title = isLabelled || !text ? text : `The model suggests: ${row.suggestion}`;
      node.title = [line.facts, others].filter(Boolean).join(" · ");
      node.toggleAttribute("data-labelled", isLabelled);
    }

    fill(line.excerpt ? { text: line.excerpt } : line.item);
    draw();
    return row;
  }

  // Ticks

  /** With Shift, the rows since the last tick follow it, as far as they have been seen. */
  function onTick(row, event) {
    row.isSeen = true;
    const [from, to] = [rows.indexOf(lastTicked), rows.indexOf(row)].sort((a, b) => a - b);
    if (event.shiftKey && from >= 0) for (const each of rows.slice(from, to + 1)) if (each.isSeen) each.tick.checked = row.tick.checked;
    lastTicked = row;
    showTicks();
  }

  function tickAll() {
    look();
    const taken = takeable();
    tookAll = taken.length > 0;
    if (tookAll) for (const row of taken) row.tick.checked = true;
    else for (const row of ticked()) row.tick.checked = false;
    showTicks();
    if (tookAll) controls.pointTo(commonest(taken.map((row) => row.suggestion)));
    if (tookAll && !chosen()) (controls.box() || scroller).focus({ preventScroll: true });
  }

  function showTicks() {
    const [count, takes] = [ticked().length, takeable().length];
    setText(all.firstChild, takes || !count ? `Tick all ${takes} seen` : `Untick ${count}`);
    all.title = "Only rows that have been on the screen, and have no answer. Scroll to see more.";
    bar.toggleAttribute("data-idle", !count);
    setText(controls.count, count ? `Label ${count}:` : "");
    controls.clear.hidden = Boolean(panel.about.by) || !ticked().some((row) => row.line.label !== null);
  }

  // Labelling

  /** One row is an answer like any other, and several are a label in bulk. */
  function send(command, details, event, meant) {
    if (!panel.isMeant(event, Math.max(0, ...meant.map((row) => row.shownAt)), meant.length === 1 && !meant[0].tick.checked ? meant[0].content : scroller)) return;
    const names = meant.map((row) => row.line.name);
    const timed = details(names.length > 1 ? names : names[0]);
    const wasChosen = chosen();
    panel.store(command, timed, event, () => {
      for (const row of meant) [row.tick.checked, row.line.label] = [false, "answer" in timed ? timed.answer : timed.name];
      for (const row of meant) row.draw();
      controls.reset();
      if (tookAll && meant.length > 1) turnPage();
      else if (meant.length === 1 && wasChosen === meant[0] && chosen() === wasChosen && !event.detail) step(1);
      // Back from the class box, where the next query would be taken for a class.
      if (!chosen() && panel.hasFocus() && !focusedNear(node).matches("input:not(.nbm-class-box)")) scroller.focus({ preventScroll: true });
      tookAll = false;
      look();
    });
  }

  function give(answer, event, meant = ticked()) {
    if (!meant.length) return panel.say("Tick the rows to label first.", "warn");
    send("amend", (name) => ({ name, answer }), event, meant);
  }

  function addClass(name, event) {
    const meant = ticked();
    if (meant.length) send("add_class", (rows) => ({ name, rows }), event, meant);
    else panel.command("add_class", { name });
  }

  /** Past what was just decided, so that the next "Tick all" does not take the rows that were left out. */
  function turnPage() {
    const first = rows[rows.findLastIndex((row) => row.isSeen) + 1];
    for (const row of rows) row.isSeen = false;
    if (first) scroller.scrollTop += first.node.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
  }

  function follow() {
    const hadFocus = bar.contains(focusedNear(node));
    controls = barControls(panel, { give, addClass, all, bar });
    if (hadFocus) scroller.focus({ preventScroll: true });
    for (const row of rows) row.draw();
    showTicks();
  }

  // Keys

  function step(by) {
    const first = rows.findIndex((row) => isInSight(row.content, READABLE));
    const place = chosen() ? rows.indexOf(chosen()) + by : Math.max(first, 0);
    if (place < 0) return focusQuery();
    rows[place]?.node.focus({ preventScroll: true });
    if (rows[place]) reveal(rows[place].node);
  }

  /** How many rows stand side by side. */
  const across = () => rows.filter((row) => row.node.offsetTop === rows[0].node.offsetTop).length || 1;

  function keys() {
    const row = chosen();
    const turn = (by) => () => scroller.scrollBy(0, by * 0.9 * scroller.clientHeight);
    const label = (answer) => (event) => give(answer, event, ticked().length || !row ? ticked() : [row]);
    const toggle = (event) => ((row.tick.checked = !row.tick.checked), onTick(row, event));
    const { named, choices } = panel.about;
    return {
      ArrowDown: () => step(across()),
      ArrowUp: () => step(-across()),
      ...(row && panel.about.pictures && { ArrowRight: () => step(1), ArrowLeft: () => step(-1) }),
      PageDown: turn(1),
      PageUp: turn(-1),
      Backspace: focusQuery,
      "Control+a": tickAll,
      "-": label(choices.at(-1).value),
      ...(!named && { "+": label(true), "=": label(true) }),
      ...(row && {
        " ": (event) => (isInSight(row.content, READABLE) ? toggle(event) : reveal(row.node)),
        Delete: (event) => give(null, event, [row]),
        Enter(event) {
          if (row.open() || !named) return;
          if (!ticked().length) toggle(event);
          controls.box().focus({ preventScroll: true });
        },
      }),
    };
  }

  follow();
  return {
    node,
    show,
    close,
    draw,
    follow,
    step,
    keys,
    whenLoaded: (then) => (isLoading() ? (afterLoading = then) : then()),
    hints: () => ({ "↑ ↓": "choose", Space: "tick", "Ctrl+A": "all", ...(panel.about.named ? { Enter: "label" } : { "+ −": "yes, no" }) }),
  };
}

/** What the bar holds depends on the classes. One box finds a class, or names a new one. */
function barControls(panel, { give, addClass, all, bar }) {
  const { named, multilabel } = panel.about;
  const count = h("b.count");
  const add = button("primary", "Add class", "", (event) => {
    if (box.value.trim()) addClass(box.value.trim(), event);
    else box.focus(), panel.say("Type the new class's name first.", "warn");
  });
  const save = button("primary", "Save", "", (event) => choice.saveMarked(event));
  const marked = h("span.marked");
  const on = {
    empty: (event) => multilabel && choice.saveMarked(event),
    marked: (names) => setText(marked, multilabel ? names.join(", ") : ""),
    // A slip of the fingers must not become a class, so it takes a second Enter.
    unknown: (name) => (add.focus(), panel.say(`Press Enter again to add “${name}” as a class.`), true),
  };
  const choice = chooser(panel, give, { typed: true, on });
  const onkeydown = onEnter(() => box.value.trim() && on.unknown(box.value.trim()));
  const box = choice.box || passingBox("input.query.class-box", "Class", { placeholder: "Name a new class", onkeydown });
  const clear = button("quiet", "Clear", "", (event) => give(null, event));

  const tools = h("div.tools", {}, all, count, ...(named ? [box, ...choice.buttons] : [...choice.buttons, box]), clear, multilabel && save, add);
  bar.replaceChildren(...[choice.grid, marked, tools].filter(Boolean));
  const isBlank = !named && !panel.about.target;
  return { count, clear, pointTo: choice.pointTo, reset: () => choice.show(null), box: () => (named || isBlank) && box };
}
