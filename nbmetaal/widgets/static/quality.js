// The Quality tab: whether to stop, what to do next, and how good the model is. The kernel words it all.

import { curve } from "./curve.js";
import { button, focusedNear, h, numberForm, setText, table } from "./dom.js";
import { latestOnly } from "./kernel.js";

const CHECK_QUESTIONS = 50;

/** A range too wide to act on comes without a value. */
function measureNode({ name, figure, range, value, low, high }) {
  const style = `--low: ${100 * low}%; --value: ${100 * value}%; --high: ${100 * high}%`;
  const figures = h("span", {}, h("b", {}, figure), range && h("span.facts", {}, ` ${range}`));
  const bar = h(value === null ? "div.interval" : "div.interval.pointed", { style });
  return h("div.measure", {}, h("span", {}, name), figures, bar);
}

export function qualityTab(panel) {
  const find = latestOnly(panel, "quality");
  const [verdict, body, cut] = [h("p.verdict", { role: "status" }), h("div.worded"), curve(panel)];
  const findings = h("div.scroller.fill.findings", { tabindex: -1 }, body, cut.node);
  // A table of classes leaves no room for the curve, so the two take turns.
  const turn = button("link", "Choose where to cut", "", () => showCut(!findings.hasAttribute("data-cutting")));
  const begin = (count) => panel.command("check", { count }, () => panel.open("Label"));
  const form = numberForm("Questions", "", "Check quality", begin);
  form.input.value = CHECK_QUESTIONS;
  form.node.append(turn);
  turn.hidden = true;
  const progress = h("span");
  const goOn = button("primary", "Go on", "", () => panel.open("Label"));
  const running = h("div.tools", {}, progress, goOn, button("plain", "End check", "", () => panel.command("end_check")));
  const node = h("div", { tabindex: -1 }, verdict, findings, form.node, running);
  let drawnFor;

  function showCut(isShown) {
    findings.toggleAttribute("data-cutting", isShown);
    setText(turn.firstChild, isShown ? "Show the classes" : "Choose where to cut");
  }

  function show({ stop, details, weakest, about, measures, basis, exported, classes, cuttable }) {
    verdict.toggleAttribute("data-stop", stop);
    const help = weakest?.page && button("plain", "Show the rows", "", () => panel.open("Explore", weakest.page));
    const [rests, inTable] = [h("p.facts", {}, basis), exported && h("p", {}, exported)];
    const folded = (title, ...parts) => h("details", {}, h("summary", {}, title), ...parts);
    const notes =
      classes && exported
        ? [folded("What do these rest on, and what of the table that I download?", rests, inTable)]
        : [rests, exported && folded("And the table that I download?", inTable)];
    findings.toggleAttribute("data-several", Boolean(classes));
    turn.hidden = !(classes && cuttable);
    const parts = [
      weakest && h("div.advice", {}, h("p", {}, weakest.text), help),
      details && h("p", {}, details),
      measures.length > 0 && h("div", {}, h("h4", {}, about), h("div.groups", {}, ...measures.map(measureNode))),
      ...notes,
      classes && h("div.scroller.listed", { tabindex: 0, role: "group", "aria-label": "The classes" }, table(classes)),
    ];
    panel.keepingFocus(() => body.replaceChildren(...parts.filter(Boolean)));
    document.dispatchEvent(new Event("nbmetaal-measured")); // so that a dashboard shows the same figures
  }

  function load() {
    drawnFor = panel.revision();
    node.setAttribute("aria-busy", true);
    // Nothing may move from under the pointer while the cut is being set.
    if (!cut.node.contains(focusedNear(node))) {
      verdict.removeAttribute("data-stop");
      setText(verdict, "Working it out…");
      body.replaceChildren();
      cut.node.hidden = true;
    }
    const finish = (text) => (setText(verdict, text), node.setAttribute("aria-busy", false));
    find({}, (quality) => (show(quality), finish(quality.verdict), cut.load()), (error) => finish(error.message));
  }

  function draw({ check, stale }) {
    [form.node.hidden, running.hidden] = [Boolean(check), !check];
    if (check) setText(progress, `A check is under way: ${check.done} of ${check.total} answered.`);
    if (!node.hidden && !stale && drawnFor !== panel.revision()) load();
  }

  return { node, draw, open: load };
}
