// The Label tab: the pending question, or why there is none.

import { chooser } from "./chooser.js";
import { button, debounced, h, setText, showKey, table } from "./dom.js";
import { itemNodes, markKeyColumns, markKeyWords } from "./item.js";
import { latestOnly } from "./kernel.js";
import { remarksOnQuestion } from "./remarks.js";
import { budgetForm, downloads } from "./session.js";
import { writingDesk } from "./writing.js";

const HEADINGS = {
  label: "Does this one fit?",
  generate: "Write one that fits",
  negate: "Change as little as you can, so that it no longer fits",
  finished: "Finished",
  waiting: "Nothing to ask you for now",
  closed: "This panel is closed",
  error: "The next question could not be prepared",
};
const CLASS_HEADINGS = { label: "Which is it?", generate: "Write one for", negate: "Change as little as you can, so that it is no longer" };
// Milliseconds without an answer until the advice to stop is worked out. For a classifier that takes several fits.
const [ADVICE_AFTER, FITTED_ADVICE_AFTER] = [250, 1500];
const ADVICE_EVERY = 50; // answers, for one who never pauses
// Answer keys at the start of a text: several that begin no word, or any before a capital.
const RUN_ON = /^(?:[yn]+(?=\p{Lu}|$)|(?!ny[^yn])[yn]{2,})/u;
const LINE = 60; // pixels that an arrow key scrolls

export function questionTab(panel) {
  const { about } = panel;
  let view = {};
  let shownAt = 0;
  let cameUnasked = false; // whether the writing box has taken the place of a row
  const isWriting = () => view.state === "generate" || view.state === "negate";

  const [heading, facts] = [h("h3"), h("span.facts")];
  const progress = h("progress", { "aria-label": "Progress of the quality check" });
  const item = h("div.item", { "aria-live": "polite", "aria-atomic": true });
  item.classList.add("nbmetaal-item");
  const card = h("div.card", { tabindex: -1 }, item);
  const desk = writingDesk(panel, item, answer, runOn);
  const budget = budgetForm(panel);
  const ending = h("div.ending", {}, budget.node, downloads(panel, ["labels", "session"]));
  const [reason, result, marks] = [reasonLine(panel), checkResult(panel), keyWords(panel, item)];
  const [advice, meaning] = [adviceToStop(panel), h("p.facts", { dir: "auto" })];

  const marked = h("p.marked", { role: "status" });
  const on = {
    empty: (event) => about.multilabel && choice.saveMarked(event),
    unknown: (text, event) => text.toLowerCase() === "skip" && (choice.clear(), answer(null, event), true),
    marked: (names) => setText(marked, names.length ? `Enter saves: ${names.join(", ")}` : ""),
  };
  const choice = chooser(panel, answer, { on });
  const exclude = (reason, event) => answer(about.choices.at(-1).value, event, undefined, { reason });
  const remarks = remarksOnQuestion(panel, exclude, () => focus());
  const endCheck = button("link", "End check", "", () => panel.command("end_check"));
  const explore = button("link", "Explore", "", () => panel.open("Explore"));
  const noTarget = h("div.no-target", {}, h("p", {}, "Not sure yet what to look for? See what the table holds, and name classes there."), explore);
  const save = button("primary", "Save", "Enter", (event) => (isWriting() ? desk.submit(event) : choice.saveMarked(event)));
  const skip = button("plain", "Skip", "?", (event) => answer(null, event));
  const retry = button("primary", "Try again", "", () => panel.command("refresh"));
  const takeBack = h("span.tools");
  const node = h(
    "div",
    {},
    noTarget,
    result.node,
    advice.node,
    h("div.heading", {}, heading, progress, facts, endCheck),
    meaning,
    h("div.stage", {}, card, remarks.box, desk.node, ending, reason.details),
    h("div.why", {}, reason.node, remarks.links, marks.node),
    remarks.reasons,
    choice.grid,
    about.multilabel && marked,
    h("div.actions", {}, choice.box, ...choice.buttons, save, retry, takeBack, skip),
  );

  function drawHeading({ state, of }) {
    const asks = about.multilabel && state === "label" ? "Choose all that fit" : about.named && CLASS_HEADINGS[state];
    const text = asks || HEADINGS[state];
    if (heading.textContent !== text + (of?.name ?? "")) {
      heading.replaceChildren(text, of ? h("span.class-name", { style: `--class: ${of.colour}` }, of.name) : "");
    }
    meaning.hidden = !of;
    setText(meaning, of?.about ?? "");
  }

  function answer(value, event, then, more) {
    if (!view.task || !panel.isMeant(event, shownAt, isWriting() ? desk.box : item)) return;
    panel.store("answer", { ticket: view.ticket, answer: value, ...remarks.draft(), ...more }, event, then);
  }

  /** The start of what was typed, if it was meant for a row: a quick labeller presses on before they notice the box. */
  function runOn(typed) {
    if (!cameUnasked) return "";
    const isChoice = (!/\s/.test(typed) && choice.isChoice(typed)) || (about.named && /^[\dn]+$/.test(typed));
    return isChoice ? typed : (typed.match(RUN_ON)?.[0] ?? "");
  }

  function showQuestion() {
    item.replaceChildren(...itemNodes(view.item));
    card.scrollTop = 0;
    if (isWriting()) desk.show(view);
    choice.show(null, view.hint);
    marks.show(view);
    reason.show(view);
    shownAt = performance.now();
    if (!node.hidden) panel.startClock();
  }

  function draw(next) {
    const before = view;
    view = next;
    const { state, check } = view;
    drawHeading(view);
    if (view.ticket !== before.ticket || view.news !== before.news) advice.review(view);
    setText(facts, view.place ?? "");
    progress.hidden = endCheck.hidden = !check;
    noTarget.hidden = Boolean(about.target) || view.answers > 0;
    if (check) Object.assign(progress, { max: check.total, value: check.done });
    if (before.check && !check && view.ticket > before.ticket && !view.undid) result.show();
    else if (check) result.hide();
    desk.node.hidden = !isWriting();
    save.hidden = !isWriting() && !(about.multilabel && state === "label");
    for (const part of [choice.grid, choice.box, marked, ...choice.buttons]) if (part) part.hidden = state !== "label";
    skip.hidden = !view.task;
    showKey(skip, isWriting() ? "Esc ?" : "?");
    retry.hidden = state !== "error";
    ending.hidden = state !== "finished" && state !== "waiting";
    takeBack.hidden = !view.held?.length;
    if (String(view.held) !== String(before.held)) {
      const offer = (name) => button("plain", `Take back the tasks of ${name}`, "", () => panel.command("hand_back", { name }));
      takeBack.replaceChildren(...(view.held ?? []).map(offer));
    }
    budget.draw(view);
    remarks.draw(view);
    if (JSON.stringify(view.aids) !== JSON.stringify(before.aids)) marks.show(view);
    if (view.task === before.task && JSON.stringify(view.item) === JSON.stringify(before.item)) return;
    showQuestion();
    cameUnasked = isWriting() && before.state === "label";
    if (!node.hidden && panel.hasFocus() && !panel.isStray()) focus();
  }

  const box = () => (isWriting() ? desk.box : isLabelling() && choice.box);
  const focus = () => (box() || panel.root).focus({ preventScroll: true });
  const scroll = (pixels) => card.scrollBy(0, pixels);
  const page = () => card.clientHeight - LINE;
  const isLabelling = () => view.state === "label";
  return {
    node,
    draw,
    focus,
    box,
    open() {
      shownAt = performance.now();
      result.hide();
      advice.review(view);
    },
    keys: () => ({
      ...(isLabelling() && { ...remarks.keys(), ...choice.keys }),
      "?": (event) => answer(null, event),
      Enter: (event) => (about.multilabel && isLabelling() ? choice.saveMarked(event) : focus()),
      ArrowDown: () => scroll(LINE),
      ArrowUp: () => scroll(-LINE),
      PageDown: () => scroll(page()),
      PageUp: () => scroll(-page()),
      " ": (event) => scroll(event.shiftKey ? -page() : page()),
    }),
    hints: () =>
      isWriting()
        ? { "Shift+Enter": "new line", Esc: "leave the box" }
        : { "/": "search", "← →": "tabs", ...(about.roomy && { [box() ? "PgDn" : "Space"]: "read on" }), Esc: "leave" },
  };
}

/** One plain sentence, and a click away the numbers behind it. */
function reasonLine(panel) {
  const find = latestOnly(panel, "why");
  const [sentence, details] = [h("span"), h("div.details", { hidden: "" })];
  const toggle = button("link", "Why?", "", () => {
    details.hidden = !details.hidden;
    show(panel.view());
  });

  function show(view) {
    setText(sentence, view.reason ?? "");
    if (!view.task) details.hidden = true;
    toggle.setAttribute("aria-expanded", !details.hidden);
    if (details.hidden) return;
    find({}, ({ text, costs }) => details.replaceChildren(h("p", {}, text), ...(costs ? [table(costs)] : [])));
  }
  return { node: h("p.reason", {}, sentence, toggle), details, show };
}

function keyWords(panel, item) {
  const find = latestOnly(panel, "highlights");
  const input = h("input", { type: "checkbox", onchange: () => show(panel.view()) });
  input.checked = panel.about.highlight;
  const node = h("label.toggle", { title: "Mark the words and cells that drive the model" }, input, "Key words");

  function show({ task, row, state, check, aids }) {
    // A check question judges the model, so the model may not prompt its answer.
    node.hidden = !panel.about.words || state !== "label" || Boolean(check);
    if (state === "label") markKeyWords(item, {}, aids);
    markKeyColumns(item, {});
    if (node.hidden || !input.checked) return;
    find({ row }, ({ word, column }) => {
      if (task !== panel.view().task || !input.checked) return;
      markKeyWords(item, word, aids);
      markKeyColumns(item, column);
    });
  }
  return { node, show };
}

/** The advice to stop comes to the person. */
function adviceToStop(panel) {
  const find = latestOnly(panel, "reached");
  const text = h("p", { role: "status" });
  let tab;
  const next = button("link", "Download", "", () => panel.open(tab));
  let isRead = false; // news stands until it is closed, and advice for as long as it holds
  const close = button("link", "Close", "", () => (node.hidden = isRead = true));
  const node = h("div.reached", { hidden: "" }, text, next, close);

  function show(advice) {
    node.hidden = !advice || (Boolean(advice.is_news) && isRead);
    if (!advice) return;
    close.hidden = !advice.is_news;
    tab = advice.tab;
    node.toggleAttribute("data-waits", Boolean(advice.waits));
    setText(text, advice.text);
    setText(next.firstChild, advice.link);
  }
  const ask = () => node.isConnected && find({}, show, () => show(null));
  const askSoon = debounced(ask, panel.about.finding ? ADVICE_AFTER : FITTED_ADVICE_AFTER);
  const review = ({ answers }) => (answers > 0 && answers % ADVICE_EVERY === 0 ? setTimeout(ask, ADVICE_AFTER) : askSoon());
  return { node, review };
}

/** The result stands above the next question, so that someone at full speed is not stopped and does not miss it. */
function checkResult(panel) {
  const find = latestOnly(panel, "check_result");
  const text = h("p", { role: "status" });
  const hide = () => (node.hidden = true);
  const more = button("link", "Details", "", () => (hide(), panel.open("Quality")));
  const node = h("div.result", { hidden: "" }, text, more, button("link", "Close", "", hide));

  function show() {
    node.hidden = false;
    setText(text, "The check is done. Working out its result…");
    find({}, (result) => setText(text, `The check is done. ${result}`));
  }
  return { node, show, hide };
}
