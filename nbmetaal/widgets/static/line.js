// One line of a list: a row or a written example, with the buttons that label it.
//
// Nothing moves under the pointer. The buttons stay at the line's top, and a line that was opened stays open.

import { chooser } from "./chooser.js";
import { button, h, onEnter, onEscape, setText } from "./dom.js";
import { itemNodes, markMatches } from "./item.js";
import { remarksOnLine } from "./remarks.js";

/** `kept` is what outlives a reload of the list: whether the line is open, and a rewording that is not yet saved. */
export function listLine(panel, line, kept, command, onSaved) {
  const { about } = panel;
  const shownAt = performance.now();
  const act = (name, label, action) => button(name, label, "", action);
  const choice = chooser(panel, label, { atOnce: true, typed: true, on: { empty: edit } });
  const given = () => line.label ?? line.advised ?? null;
  const clear = act("quiet", "Clear", (event) => label(null, event));
  const reword = line.written && act("quiet", "Edit", (event) => (isEditing() ? label(given(), event) : edit()));
  const content = h("div.content", { onclick: enter });
  // Classes are too many for a closed line, which only names its own.
  const named = about.named && act("plain", h("span"), enter);
  const classes = about.named && h("div.picker", {}, choice.grid, h("div.tools", {}, choice.box, ...choice.buttons));
  const buttons = about.named ? [named] : choice.buttons;
  const remarks = remarksOnLine(panel, line, () => node.focus({ preventScroll: true }));
  const controls = h("div.controls", {}, h("span.facts", {}, line.facts), reword, remarks.opener, clear, ...buttons);
  const votes = line.votes?.map(([by, said]) => h("span.chip", {}, `${by}: `, h("b", {}, said)));
  const node = h("li.line", { tabindex: -1 }, controls, content, votes && h("p.votes", {}, ...votes), remarks.node);
  const isEditing = () => kept.wording !== undefined;

  function draw() {
    choice.show(line.label);
    if (named) setText(named.firstChild, line.label === null ? "Label…" : [line.label].flat().join(", ") || "none");
    if (named && kept.open && !classes.parentNode) node.append(classes);
    for (const each of node.querySelectorAll("button")) each.tabIndex = -1;
    const canClear = given() !== null && command === "amend" && (line.written || !about.by || line.label === null);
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

  function editor() {
    const box = h("textarea.editor", { rows: 2, dir: "auto", "aria-label": "The example" }, kept.wording);
    box.addEventListener("input", () => (kept.wording = box.value));
    box.addEventListener("keydown", onEnter((event) => label(given(), event)));
    box.addEventListener("keydown", onEscape(dropWording));
    return box;
  }

  function dropWording() {
    node.focus();
    delete kept.wording;
    draw();
  }

  function open() {
    if (kept.open || isEditing()) return;
    kept.open = true;
    draw();
  }

  function enter() {
    open();
    if (getSelection().isCollapsed && !isEditing()) resume();
  }

  function edit() {
    if (!line.written || given() === null) return open();
    kept.wording ??= line.item.text;
    draw();
    const box = content.firstChild;
    box.focus();
    box.setSelectionRange(box.value.length, box.value.length);
  }

  /** A rewording that is in the box is saved with the label. */
  function label(answer, event) {
    if ((answer === null && command !== "amend") || !panel.isMeant(event, shownAt, content)) return;
    const text = answer === null ? undefined : kept.wording;
    if (!choice.box?.matches?.(":focus")) node.focus({ preventScroll: true });
    panel.store(command, { name: line.name, answer, text }, event, (view) => {
      if (text !== undefined) line.item.text = line.excerpt = text.trim();
      if (answer === null && line.label === null) line.advised = null;
      line.label = answer;
      delete kept.wording;
      draw();
      onSaved(view, Object.hasOwn(choice.signs, event.key));
    });
  }

  /** After a reload of the list, the keys go where they went before. */
  const resume = () => (isEditing() ? edit() : (box() || node).focus({ preventScroll: true }));
  const box = () => kept.open && choice.box;
  const keys = { ...choice.signs, Enter: edit, "*": remarks.edit, Delete: (event) => label(null, event) };

  draw();
  return { node, open, resume, box, keys, name: () => line.name };
}
