// One line of a list: a row or a written example, with the buttons that label it.
//
// Nothing moves under the pointer. The buttons stay at the line's top, and a line that was opened stays open.

import { chooser } from "./chooser.js";
import { button, h, onEnter, setText } from "./dom.js";
import { itemNodes, markMatches } from "./item.js";

/** `kept` is what outlives a reload of the list: whether the line is open, and a rewording that is not yet saved. */
export function listLine(panel, line, kept, command, onSaved) {
  const { about } = panel;
  const shownAt = performance.now();
  let afterKey = null; // what follows once the label of the present key is stored
  const act = (name, label, action) => button(name, label, "", action);
  const choice = chooser(about, (answer, event) => label(answer, event, afterKey), { atOnce: true });
  const clear = act("quiet", "Clear", (event) => label(null, event));
  const reword = line.written && act("quiet", "Edit", (event) => (isEditing() ? label(line.label, event) : edit()));
  const content = h("div.content", { onclick: open });
  // Classes are too many for a closed line, which only names its own.
  const named = about.named && act("plain", h("span"), open);
  const classes = about.named && h("div.picker", {}, choice.grid, h("div.tools", {}, choice.filter, ...choice.buttons));
  const buttons = about.named ? [named] : choice.buttons;
  const controls = h("div.controls", {}, h("span.facts", {}, line.facts), reword, clear, ...buttons);
  const votes = line.votes?.map(([by, said]) => h("span.chip", {}, `${by}: `, h("b", {}, said)));
  const node = h("li.line", { tabindex: -1 }, controls, content, votes && h("p.votes", {}, ...votes));
  const isEditing = () => kept.wording !== undefined;

  function draw() {
    choice.show(line.label);
    if (named) setText(named.firstChild, line.label === null ? "Label…" : [line.label].flat().join(", ") || "none");
    if (named && kept.open && !classes.parentNode) node.append(classes);
    for (const each of node.querySelectorAll("button")) each.tabIndex = -1;
    const canClear = line.label !== null && command === "amend" && (line.written || !about.by);
    clear.style.visibility = canClear ? "" : "hidden";
    if (reword) {
      reword.style.visibility = clear.style.visibility;
      setText(reword.firstChild, isEditing() ? "Save" : "Edit");
    }
    node.setAttribute("aria-expanded", Boolean(kept.open));
    if (isEditing()) return content.replaceChildren(editor());
    content.replaceChildren(...itemNodes(kept.open || !line.excerpt ? line.item : { text: line.excerpt }));
    markMatches(content, line.matches);
  }

  /** A row that can have several classes stays the chosen one, for the next of them. */
  function press(key, event, then) {
    afterKey = about.multilabel && key !== "n" ? null : then;
    choice.keys[key](event);
    afterKey = null;
  }

  function editor() {
    const box = h("textarea.editor", { rows: 2, dir: "auto", "aria-label": "The example" }, kept.wording);
    box.addEventListener("input", () => (kept.wording = box.value));
    box.addEventListener("keydown", onEnter((event) => label(line.label, event)));
    box.addEventListener("keydown", (event) => {
      if (event.key !== "Escape") return;
      event.preventDefault();
      node.focus();
      delete kept.wording;
      draw();
    });
    return box;
  }

  function open() {
    if (kept.open || isEditing()) return;
    kept.open = true;
    draw();
  }

  function edit() {
    if (!line.written || line.label === null) return open();
    kept.wording ??= line.name;
    draw();
    const box = content.firstChild;
    box.focus();
    box.setSelectionRange(box.value.length, box.value.length);
  }

  /** A rewording that is in the box is saved with the label. */
  function label(answer, event, then) {
    if ((answer === null && command !== "amend") || !panel.isMeant(event, shownAt, content)) return;
    const text = answer === null ? undefined : kept.wording;
    node.focus({ preventScroll: true });
    panel.command(command, { name: line.name, answer, text }, (view) => {
      if (text !== undefined) line.name = line.item.text = line.excerpt = text.trim();
      line.label = answer;
      delete kept.wording;
      draw();
      onSaved(view);
      then?.();
    });
  }

  /** After a reload of the list, the keys go where they went before. */
  const resume = () => (isEditing() ? edit() : node.focus({ preventScroll: true }));

  draw();
  return { node, open, edit, resume, label, press, name: () => line.name };
}
