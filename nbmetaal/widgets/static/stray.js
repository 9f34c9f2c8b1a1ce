// Where typing goes that has no box of its own. While the focus is here, no key answers anything.

import { h, onEnter, onEscape, passingBox, setText } from "./dom.js";

const BACK = "Further typing answers nothing. Esc goes back to the keys.";
// What people may expect of a letter.
const MEANT = { u: "Undo is Ctrl+Z.", r: "Redo is Ctrl+Y.", s: "Skip is “?”." };

export function strayBox(goBack) {
  const input = passingBox("input", "Stray typing");
  const words = h("span", { role: "status" });
  const node = h("div.stray", { hidden: "" }, input, words);
  const explain = () => setText(words, Object.hasOwn(MEANT, input.value) ? `${MEANT[input.value]} Esc goes back to the keys.` : BACK);
  input.addEventListener("input", explain);
  input.addEventListener("keydown", onEnter(goBack));
  input.addEventListener("keydown", onEscape(goBack));
  input.addEventListener("blur", () => (node.hidden = !input.matches(":focus") && document.hasFocus()));

  function box() {
    [node.hidden, input.value] = [false, ""];
    explain();
    return input;
  }
  return { node, box };
}
