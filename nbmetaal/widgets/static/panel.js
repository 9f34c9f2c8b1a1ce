// The panel's frame: tabs, commands, notices and the tally. The kernel owns the state, in the trait `view`.
//
// A tab is a function of the panel. It returns its `node` and `draw(view)`, and may add `open(at)`, `focus()`,
// `hints()`, and for the keyboard `keys()` and `box()`. With `isOffered(view)` it is there only at times, and
// `count(view)` stands beside its name. When the classes change it is built anew, unless it can `follow()` them.

import { classesTab } from "./classes.js";
import { button, counted, debounced, focusedNear, h, setText, showKey } from "./dom.js";
import { duplicatesTab } from "./duplicates.js";
import { exploreTab } from "./explore.js";
import { connect, NO_KERNEL } from "./kernel.js";
import { keyboard, onWordOfAnswers } from "./keyboard.js";
import { answersTab, conflictsTab } from "./lists.js";
import { qualityTab } from "./quality.js";
import { questionTab } from "./question.js";
import { sessionTab } from "./session.js";
import { fullWindow, isInSight, reveal, watchScreen } from "./sight.js";
import { strayBox } from "./stray.js";

const TABS = {
  Label: questionTab,
  Explore: exploreTab,
  Answers: answersTab,
  Conflicts: conflictsTab,
  Duplicates: duplicatesTab,
  Classes: classesTab,
  Quality: qualityTab,
  Session: sessionTab,
};
// In milliseconds: until waiting is shown; until the kernel is taken to be away; the length of a double click.
const [SLOW, SILENT, DOUBLE_CLICK] = [400, 15_000, 500];
// In pixels, how much of a long text has to show. A click is aimed at its row, while a key may be pressed blind.
const [SEEN_FOR_CLICK, SEEN_FOR_KEY] = [24, 64];
const TOO_EARLY = "Too early, so that was not counted. Look at the question and answer again.";
const OUT_OF_SIGHT = "That one was out of view, so nothing was counted. Read it, and answer again.";
const CONTROL = /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl+";

function render({ model, el }) {
  const view = () => model.get("view");
  const root = h("div", { tabindex: 0, role: "group", "aria-label": "Labelling panel" });
  root.className = "nbmetaal-panel";
  const hasFocus = () => root.contains(focusedNear(root));
  let active = "Label";
  let waiting = null; // the command that the kernel has yet to acknowledge
  let [drawnAt, pressedAt, saidFor] = [0, 0, null];
  let workingSince = performance.now(); // when the last answer was stored, in whichever tab
  let onWord = {}; // by the time of the key that gave the last answer, how to take that back

  keyboard(root, scene);
  onWordOfAnswers(root, (keyAt) => onWord[keyAt]?.());
  const screen = watchScreen(root, (share) => share > 0 && reveal(root));
  const stray = strayBox(focusTab);
  const panel = { about: model.get("about"), root, kernel: connect(model), view, hasFocus, keepingFocus, isMeant };
  Object.assign(panel, { command, store, say, open, showKeys, isStray: () => !stray.node.hidden });
  panel.revision = () => `${view().ticket} ${view().news}`; // it changes with any step, of this person or of another kernel
  panel.startClock = () => (workingSince = performance.now());
  const names = Object.keys(TABS);
  const tabs = Object.fromEntries(names.map((name) => [name, build(name)]));
  const tabButton = (name) => h("button.tab", { type: "button", role: "tab", tabindex: -1, onclick: () => open(name) }, name);
  const buttons = Object.fromEntries(names.map((name) => [name, tabButton(name)]));

  const full = fullWindow(root, (on) => setText(enlarge.firstChild, on ? "Exit full window" : "Full window"));
  const enlarge = button("quiet", "Full window", "f", () => full.set(!full.isOn()));
  const guidelines = h("p.guidelines", { dir: "auto" });
  const guide = button("link", "Guidelines", "", () => showGuidelines(guidelines.hidden));
  const saved = h("span.saved", { title: panel.about.file ?? "Download the session file to keep your answers." });
  const [notice, hints] = [h("p.notice", { role: "status" }), h("p.hints")];
  const step = (name) => (event) => isMeant(event, drawnAt, notice.parentNode) && command(name, { ticket: view().ticket }, panel.startClock);
  const [undo, redo] = [button("quiet", "Undo", "", step("undo")), button("quiet", "Redo", "", step("redo"))];
  const [counts, spending, assistantSays] = [h("span"), h("span"), h("p", { role: "status" })];
  const assistant = h("div.assistant", {}, assistantSays, button("link", "Its answers", "", () => open("Answers", "assistant")));
  const [lead, target] = [h("span.facts"), h("h2", { dir: "auto" })];
  root.append(
    h("header", {}, h("div.target", {}, lead, target), guide, enlarge, guidelines),
    h("div.bar", { role: "tablist" }, ...Object.values(buttons)),
    ...names.map((name) => tabs[name].node),
    h("div.status", {}, h("div.message", {}, notice, hints, h("p.invitation", {}, "Click here to use the keys")), redo, undo),
    assistant,
    h("footer.tally", {}, counts, spending, saved, stray.node),
  );

  function build(name) {
    const tab = TABS[name](panel);
    tab.node.classList.add("nbm-pane");
    tab.node.setAttribute("role", "tabpanel");
    tab.node.setAttribute("aria-label", name);
    return tab;
  }

  function showAbout() {
    const { about } = panel;
    root.dataset.roomy = about.roomy;
    root.toggleAttribute("data-many", about.many);
    setText(lead, about.by ? `Answering as ${about.by}, looking for` : "Looking for");
    setText(target, about.target || "No target yet");
    target.title = about.target;
    setText(guidelines, about.guidelines);
    guide.hidden = !about.guidelines;
    root.toggleAttribute("data-named", about.named);
    showGuidelines(Boolean(about.guidelines) && !about.roomy && !about.named);
  }

  function showGuidelines(show) {
    guidelines.hidden = !show;
    guide.setAttribute("aria-expanded", show);
  }

  /** The kernel sends the new classes just before the view that has them. */
  function followClasses() {
    panel.about = model.get("about");
    showAbout();
    for (const name of names) {
      const old = tabs[name];
      if (old.follow) old.follow();
      else old.node.replaceWith((tabs[name] = build(name)).node);
    }
    showTabs();
  }

  // Keys and the focus

  function scene() {
    const tab = tabs[active];
    const offered = names.filter((name) => !buttons[name].hidden);
    const turn = (by) => () => open(offered.at((offered.indexOf(active) + by) % offered.length));
    const steps = { "Control+z": step("undo"), "Control+y": step("redo"), "Control+Shift+z": step("redo") };
    const moves = { "/": () => open("Explore"), ArrowLeft: turn(-1), ArrowRight: turn(1), Escape: leave };
    const keys = panel.isStray() ? steps : { ...steps, ...moves, ...(isBare() && { f: () => enlarge.click() }), ...tab.keys?.() };
    return { keys, box: () => tab.box?.() || stray.box() };
  }

  /** Whether letters are commands: on a question that has no box. */
  const isBare = () => active === "Label" && !tabs.Label.box();

  function showKeys() {
    const isWriting = focusedNear(root)?.matches("textarea, select, input[type=text]:not([data-passing])");
    showKey(undo, isWriting ? "" : `${CONTROL}Z`);
    showKey(redo, isWriting ? "" : `${CONTROL}Y`);
    showKey(enlarge, isBare() && !isWriting ? "f" : "");
    const meanings = Object.entries(tabs[active].hints?.() ?? { Tab: "next control", "← →": "tabs", Esc: "back" });
    if (hints.textContent === meanings.flat().join("")) return;
    hints.replaceChildren(...meanings.map(([name, meaning]) => h("span", {}, h("kbd", {}, name), meaning)));
  }

  function leave({ target }) {
    if (active !== "Label") open("Label");
    else if (target.matches("textarea, .nbm-number")) root.focus({ preventScroll: true });
    else if (full.isOn()) full.set(false);
    else focusedNear(root).blur(), root.closest(".jp-Cell")?.focus({ preventScroll: true });
  }

  function focusTab() {
    if (tabs[active].focus) tabs[active].focus();
    else tabs[active].node.focus({ preventScroll: true });
  }

  /** Focus that falls out of a hidden or removed node would hand the next keys to the notebook. */
  function keepingFocus(change) {
    const had = hasFocus();
    change();
    if (had && !(hasFocus() && focusedNear(root).checkVisibility())) root.focus({ preventScroll: true });
  }

  // A button that kept the focus after a click would be pressed again by the next space.
  root.addEventListener("mousedown", (event) => {
    pressedAt = event.timeStamp;
    if (!event.target.closest("button, label.nbm-toggle, label.nbm-tick")) return;
    event.preventDefault();
    if (!hasFocus()) root.focus({ preventScroll: true });
  });
  // Scrolling waits for the end of a click, or the button would move from under the pointer.
  root.addEventListener("click", () => {
    reveal(root);
    const onNothing = focusedNear(root)?.matches(".nbmetaal-panel, .nbm-card, .nbm-toggle input, .nbm-stray input");
    if (onNothing && getSelection().isCollapsed) focusTab();
  });
  root.addEventListener("focusin", ({ relatedTarget }) => {
    showKeys();
    if (!root.contains(relatedTarget) && !root.matches(":active")) reveal(root);
  });

  // Commands

  /** A gesture counts only if what it is about was up before it began, and can be seen. */
  function isMeant(event, shownAt, subject) {
    const began = event.detail ? pressedAt : event.timeStamp;
    if (began < shownAt + (event.detail > 1 ? DOUBLE_CLICK : 0)) return refuse(TOO_EARLY);
    if (isInSight(subject, event.detail ? SEEN_FOR_CLICK : SEEN_FOR_KEY) && !screen.isFrameAway()) return true;
    reveal(root, subject);
    return refuse(OUT_OF_SIGHT);
  }

  function say(text, tone = "") {
    setText(notice, text);
    notice.dataset.tone = tone;
    notice.title = text;
  }

  function refuse(why) {
    say(why, "warn");
    root.animate({ outlineColor: ["#e69f00", "#e69f00"], outlineWidth: ["5px", "2px"], outlineOffset: ["-5px", "-2px"] }, 600);
    return false;
  }

  function mark(state, text) {
    if (root.dataset.mark !== state) root.dataset.mark = state;
    setText(saved, text);
  }

  function showBusy() {
    root.setAttribute("aria-busy", Boolean(waiting));
  }

  /** `then(view)` is called if the kernel carries it out. */
  function command(name, details, then) {
    if (view().state === "closed") return;
    if (waiting) return refuse(TOO_EARLY);
    const giveUp = () => {
      waiting = null; // the ticket makes it safe to try again
      showBusy();
      mark("bad", "Not confirmed");
      say(NO_KERNEL, "bad");
    };
    const id = panel.kernel.command(name, details);
    if (!id) return giveUp();
    waiting = { id, then, timers: [setTimeout(() => mark("busy", "Working…"), SLOW), setTimeout(giveUp, SILENT)] };
    showBusy();
  }

  /** A command that gives an answer. It took all the time since the last one, wherever that was spent. */
  function store(name, details, event, then) {
    const seconds = Math.max(0, Math.round(event.timeStamp - workingSince)) / 1000;
    const takeBack = () => command("undo", { ticket: view().ticket });
    let [isStored, isUnmeant] = [false, false];
    onWord = { [event.timeStamp]: () => (isStored ? takeBack() : (isUnmeant = true)) };
    command(name, { ...details, seconds }, (now) => {
      isStored = true;
      panel.startClock();
      then?.(now);
      if (isUnmeant) takeBack();
    });
  }

  // Drawing

  function showTabs() {
    for (const [name, tab] of Object.entries(tabs)) {
      tab.node.hidden = name !== active;
      buttons[name].hidden = name !== active && tab.isOffered?.(view()) === false;
      setText(buttons[name], tab.count?.(view()) ? `${name} (${tab.count(view())})` : name);
      buttons[name].setAttribute("aria-selected", name === active);
    }
    showKeys();
  }

  function open(name, at) {
    active = name;
    say("");
    showTabs();
    focusTab();
    tabs[name].open?.(at);
  }

  const refreshSoon = debounced(() => view().stale && panel.kernel.command("refresh"), 50);

  function draw() {
    const now = view();
    const finished = waiting?.id === now.done ? waiting : null;
    if (finished) {
      finished.timers.forEach(clearTimeout);
      document.dispatchEvent(new Event("nbmetaal-acknowledged")); // the best moment for a figure to redraw
      waiting = null;
    }
    if (root.dataset.state !== now.state) root.dataset.state = now.state;
    const isNew = root.dataset.ticket !== String(now.ticket);
    root.dataset.ticket = now.ticket;
    showBusy();
    if (now.state === "closed") (active = "Label"), full.set(false);
    keepingFocus(() => {
      if (panel.about !== model.get("about")) followClasses();
      if (finished && !now.failed) finished.then?.(now);
      for (const tab of Object.values(tabs)) tab.draw(now);
      if (isNew || finished || (now.tone && !now.stale && now.done !== saidFor)) say(now.notice ?? "", now.tone);
      drawFrame(now);
      showTabs();
    });
    saidFor = now.done;
    if (isNew) drawnAt = performance.now();
    if (now.stale) refreshSoon();
  }

  function drawFrame(now) {
    const { about } = panel;
    setText(assistantSays, now.assistant);
    assistant.hidden = !now.assistant;
    assistant.toggleAttribute("data-failing", now.failing);
    undo.setAttribute("aria-disabled", !now.undo);
    undo.title = now.undo ? `Take back: ${now.undo}` : "";
    redo.hidden = !now.redo;
    redo.title = `Do again: ${now.redo}`;
    if (now.unsaved) mark("bad", "Not saved");
    else mark(about.file ? "saved" : "memory", about.file ? "Saved" : "In memory only");
    setText(counts, `${counted(now.answers, "answer")} · ${now.positives.toLocaleString("en")} ${about.named ? "in a class" : "yes"}`);
    setText(spending, now.spending);
    counts.parentNode.style.setProperty("--share", `${100 * now.share}%`);
  }

  model.on("change:view", draw);
  showAbout();
  showTabs();
  draw();
  el.append(h("div", { class: "nbmetaal-frame" }, root));
  return () => (model.off("change:view", draw), screen.stop());
}

export default { render };
