// One line of a list: a row or a written example, with the buttons that label it.
//
// Nothing moves under the pointer. The buttons stay at the line's top, and a line that was opened stays open.

import { button, h, onEnter, setText } from "./dom.js";
import { itemNodes, markMatches } from "./item.js";

/** `kept` is what outlives a reload of the list: whether the line is open, and a rewording that is not yet saved. */
export function listLine(panel, line, kept, onSaved) {
  const shownAt = performance.now();
  const act = (name, label, action) => Object.assign(button(name, label, "", action), { tabIndex: -1 });
  const choices = panel.about.choices.map(({ name, value, tone }) => [
    value,
    act(`choice.${tone}`, name, (event) => label(value, event)),
  ]);
  const clear = act("quiet", "Clear", (event) => label(null, event));
  const reword = line.written && act("quiet", "Edit", (event) => (isEditing() ? label(line.label, event) : edit()));
  const content = h("div.content", { onclick: open });
  const controls = h("div.controls", {}, h("span.facts", {}, line.facts), reword, clear, ...choices.map(([, b]) => b));
  const node = h("li.line", { tabindex: -1 }, controls, content);
  const isEditing = () => kept.wording !== undefined;

  function draw() {
    for (const [value, choice] of choices) choice.setAttribute("aria-pressed", line.label === value);
    clear.style.visibility = line.label === null ? "hidden" : "";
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
    if (!panel.isMeant(event, shownAt, content)) return;
    const text = answer === null ? undefined : kept.wording;
    node.focus({ preventScroll: true });
    panel.command("amend", { name: line.name, answer, text }, (view) => {
      if (text !== undefined) line.name = line.item.text = line.excerpt = text.trim();
      line.label = answer;
      delete kept.wording;
      draw();
      onSaved(view);
      then?.();
    });
  }

  draw();
  return { node, open, edit, label, name: () => line.name };
}
