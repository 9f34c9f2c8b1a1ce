// The Label tab: the pending question, or why there is none.

const HEADINGS = {
  label: "Does this one fit?",
  generate: "Write one that fits",
  negate: "Change as little as you can, so that it no longer fits",
  finished: "Finished",
  closed: "This panel is closed",
  error: "The next question could not be prepared",
};
// In milliseconds: a double click; a gap in typing; and how long after a written example typing may run on.
const [DOUBLE_CLICK, TYPING_GAP, RUN_ON] = [500, 1000, 5000];

/** Drafts outlive a redraw, a reload and a rerun cell, wherever the page may use storage. */
function storedDraft(key, text) {
  try {
    if (text === undefined) return sessionStorage.getItem(key);
    if (text === null) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, text);
  } catch {
    return null;
  }
}

function questionTab(panel) {
  const { about } = panel;
  let view = {};
  let [shownAt, wroteAt, typedAt] = [0, -Infinity, -Infinity];
  const writing = () => view.state === "generate" || view.state === "negate";
  const draftKey = () => JSON.stringify(["nbmetaal", about.file, about.target, view.task, view.item.text]);

  const heading = h("h3");
  const facts = h("span.facts");
  const item = h("div.card", { "aria-live": "polite", "aria-atomic": true });
  item.classList.add("nbmetaal-item");
  const editor = h("textarea.editor", {
    rows: 3,
    dir: "auto",
    "aria-label": "Your example",
    oninput: () => (storedDraft(draftKey(), editor.value), review()),
    onkeydown: (event) => isEnter(event) && (event.preventDefault(), submit(event)),
  });
  const warning = h("p.warning", { role: "status" });
  const aside = h("div.aside");
  const reason = h("p.reason");
  const marks = h("input", { type: "checkbox", onchange: showHighlights });
  marks.checked = about.highlight;
  const marksLabel = h("label.toggle", { title: "Mark the words that drive the model" }, marks, "Key words");
  const budget = budgetForm(panel);
  const ending = h("div.ending", {}, budget.node, downloads(panel));
  const buttons = {
    yes: button("yes", "Yes", "y", (event) => answer(true, event)),
    no: button("no", "No", "n", (event) => answer(false, event)),
    save: button("primary", "Save", "Enter", submit),
    retry: button("primary", "Try again", "", () => panel.command("refresh")),
    skip: button("quiet", "Skip", "s", (event) => answer(null, event)),
    undo: button("quiet", "Undo", "u", (event) => isTimely(event) && panel.undo()),
  };
  const node = h(
    "div",
    {},
    h("div.heading", {}, heading, facts),
    h("div.stage", {}, item, editor, warning, aside, ending),
    h("div.why", {}, reason, marksLabel),
    h("div.actions", {}, ...Object.values(buttons)),
  );

  /** The next item can be up before the second half of a double click, or before a queued key is handled. */
  function isTimely(event) {
    if (event.key?.length === 1 && event.timeStamp < typedAt + TYPING_GAP) return noteTyping(event), false;
    const early = event.timeStamp < shownAt + (event.detail > 1 ? DOUBLE_CLICK : 0);
    if (early) panel.refuse();
    return !early;
  }

  /** Someone who writes on, unaware that the question has changed, must not answer with the letters y and n. */
  function noteTyping(event) {
    if (writing() || event.timeStamp > Math.max(wroteAt + RUN_ON, typedAt + TYPING_GAP)) return;
    event.preventDefault();
    typedAt = event.timeStamp;
    panel.refuse("This question takes a yes or a no, so your typing is ignored.");
  }

  function answer(value, event, then) {
    if (!view.task || !isTimely(event)) return;
    if (typeof value === "boolean" && writing()) return panel.say("This one asks for text. Write, or skip it.", "warn");
    const seconds = Math.round(event.timeStamp - shownAt) / 1000;
    panel.command("answer", { ticket: view.ticket, answer: value, seconds }, then);
  }

  function submit(event) {
    const key = draftKey();
    if (editor.value.trim()) answer(editor.value, event, () => storedDraft(key, null));
    else panel.say("Write something first, or press Escape and then s to skip.", "warn");
  }

  const findCopy = latestOnly(panel, "near_copy");
  const warnOfCopy = debounced(() => {
    const text = editor.value;
    // The reply may come after the text was saved and the next question is up.
    const wording = (copy) => (copy && view.state === "generate" ? `Nearly the same as: ${copy}` : "");
    const warn = (copy) => text === editor.value && setText(warning, wording(copy));
    if (view.state === "generate" && text) findCopy({ text }, warn);
    else warn(null);
  }, 200);

  function review() {
    if (view.state === "generate") return warnOfCopy();
    item.replaceChildren(h("div.text", { dir: "auto" }, ...differenceNodes(view.item.text, editor.value)));
    const [before, after] = [view.item.text, editor.value].map((text) => new Set(pieces(text.toLowerCase())));
    const chips = view.taboo.map((word) => h(after.has(word) && !before.has(word) ? "span.chip.used" : "span.chip", {}, word));
    aside.replaceChildren(...(chips.length ? [h("h4", {}, "Used too often: do not bring these in"), ...chips] : []));
  }

  const findHighlights = latestOnly(panel, "highlights");
  function showHighlights() {
    const { task, row } = view;
    if (marksLabel.hidden) return;
    if (!marks.checked) return highlight(item, {});
    findHighlights({ row }, (weights) => task === view.task && marks.checked && highlight(item, weights));
  }

  function showQuestion() {
    item.replaceChildren(...itemNodes(view.item));
    item.scrollTop = 0;
    setText(warning, "");
    aside.replaceChildren();
    if (view.found?.length) {
      const lines = view.found.map((text) => h("li", { dir: "auto" }, text));
      aside.append(h("h4", {}, "Found so far: write something unlike these"), h("ul", {}, ...lines));
    }
    if (writing()) {
      editor.value = storedDraft(draftKey()) ?? (view.state === "negate" ? view.item.text : "");
      review();
    }
    showHighlights();
    shownAt = performance.now();
  }

  function draw(next) {
    const isNew = next.task !== view.task || JSON.stringify(next.item) !== JSON.stringify(view.item);
    if (isNew && writing() && editor.value && next.answers > view.answers) wroteAt = performance.now();
    view = next;
    const { state } = view;
    setText(heading, view.check ? `Quality check, ${view.check}: does this one fit?` : HEADINGS[state]);
    const price = view.task && !about.minutes && `costs ${amount(view.price)}`;
    setText(facts, [Number.isInteger(view.row) && `row ${view.row}`, price].filter(Boolean).join(" · "));
    setText(reason, view.reason ?? "");
    editor.hidden = buttons.save.hidden = !writing();
    buttons.yes.hidden = buttons.no.hidden = state !== "label";
    buttons.skip.hidden = !view.task;
    buttons.retry.hidden = state !== "error";
    buttons.undo.hidden = state === "closed";
    buttons.undo.setAttribute("aria-disabled", !view.undoable);
    ending.hidden = state !== "finished";
    // A check question judges the model, so the model may not prompt its answer.
    marksLabel.hidden = !about.words || state !== "label" || Boolean(view.check);
    budget.draw(view);
    if (isNew) showQuestion();
    if (isNew && !node.hidden && panel.hasFocus()) focus();
  }

  const focus = () => (writing() ? editor : panel.root).focus({ preventScroll: true });
  const scroll = (pixels) => () => item.scrollBy(0, pixels);
  return {
    node,
    draw,
    noteTyping,
    open: () => ((shownAt = performance.now()), focus()),
    legend: () => (writing() ? { Enter: "save", "Shift+Enter": "new line", Esc: "leave the box" } : null),
    keys: {
      y: (event) => answer(true, event),
      n: (event) => answer(false, event),
      s: (event) => answer(null, event),
      u: (event) => isTimely(event) && panel.undo(),
      Enter: focus,
      ArrowDown: scroll(60),
      ArrowUp: scroll(-60),
    },
  };
}
