// Notes, reasons for exclusion, and the form for the reasons and the person's own words.

import { button, h, onEnter, onEscape, section, setText } from "./dom.js";

const LONGEST = 10_000; // characters of a note, as in the kernel

/** Enter and Escape both leave the box, and neither drops what was typed. */
function noteBox(leave) {
  const about = { rows: 1, dir: "auto", maxlength: LONGEST, "aria-label": "Note", placeholder: "Your note. Enter saves it." };
  const box = h("textarea.editor.note", { ...about, onkeydown: onEnter(leave) });
  box.addEventListener("keydown", onEscape(leave));
  return box;
}

/** Under a question. `exclude(reason, event)` answers no, and `done()` gives the keys back. */
export function remarksOnQuestion(panel, exclude, done) {
  let [view, offered] = [{}, []];
  const box = Object.assign(noteBox(() => (save(view), done())), { hidden: true });
  const reasons = h("div.reasons", { role: "group", "aria-label": "Reasons for exclusion" });
  const write = () => ((box.hidden = false), box.focus({ preventScroll: true }));
  const opener = button("link", "Note", "*", write);
  const listMore = button("link", "Reasons for a no…", "", () => panel.open("Session", "aids"));
  const isChanged = ({ note }) => box.value.trim() !== (note ?? "");
  const hasKey = (place) => !panel.about.named && place < 9; // where classes have names, the digits are theirs

  function save(shown) {
    if (shown.state === "label" && isChanged(shown)) panel.command("note", { name: shown.row, text: box.value });
    box.hidden = !box.value.trim();
  }

  function draw(next) {
    const [before, isAsked] = [view, next.state === "label"];
    view = next;
    if (view.row !== before.row || view.note !== before.note) {
      // The question went by another's doing, and took no note along.
      if (view.row !== before.row && view.done === before.done) setTimeout(saveLater(before, box.value));
      box.value = view.note ?? "";
      box.hidden = !box.value;
    }
    if (JSON.stringify(offered) !== JSON.stringify(view.aids.reasons)) {
      offered = view.aids.reasons;
      const choice = (reason, place) => button("no.reason-for", h("span", { title: `No, because: ${reason}` }, reason), hasKey(place) ? `${place + 1}` : "", (event) => exclude(reason, event));
      reasons.replaceChildren(h("span.facts", {}, "No:"), ...offered.map(choice));
    }
    opener.hidden = !isAsked;
    reasons.hidden = !isAsked || !offered.length;
    listMore.hidden = !isAsked || !panel.about.finding || offered.length > 0;
  }

  const saveLater = (shown, text) => () => shown.state === "label" && text.trim() !== shown.note && panel.command("note", { name: shown.row, text });

  return {
    box,
    reasons,
    links: h("span.links", {}, listMore, opener),
    draw,
    /** What goes along with an answer that is clicked while the note is still in its box. */
    draft: () => (view.state === "label" && isChanged(view) ? { note: box.value } : {}),
    keys: () => ({
      "*": write,
      ...Object.fromEntries(offered.filter((_, place) => hasKey(place)).map((reason, place) => [place + 1, (event) => exclude(reason, event)])),
    }),
  };
}

/** On a line of a list. `opener` goes among its buttons. */
export function remarksOnLine(panel, line, done) {
  const [said, node] = [h("p.facts.lines.remark", { dir: "auto" }), h("div")];
  const box = noteBox(save);
  const reason = h("select.input", { "aria-label": "Reason for exclusion" });
  const form = h("div.tools.noting", {}, box, reason, button("primary", "Save note", "", save));

  function show() {
    setText(said, line.notes ?? [line.excluded_for, line.note].filter(Boolean).join(" – "));
    node.replaceChildren(...(said.textContent ? [said] : []));
  }

  function edit() {
    const { reasons } = panel.view().aids;
    const choices = [...new Set([...reasons, line.excluded_for])].filter(Boolean);
    reason.replaceChildren(h("option", { value: "" }, "No reason"), ...choices.map((each) => h("option", { value: each }, each)));
    [box.value, reason.value, reason.hidden] = [line.note, line.excluded_for, !choices.length];
    node.replaceChildren(form);
    box.focus();
  }

  function save() {
    const [text, why] = [box.value.trim(), reason.value];
    const close = () => (panel.keepingFocus(show), done());
    if (text === line.note && why === line.excluded_for) return close();
    panel.command("note", { name: line.name, text, reason: why }, () => (Object.assign(line, { note: text, excluded_for: why }), close()));
  }

  show();
  return { node, edit, opener: button("quiet", "Note", "", edit) };
}

export function aidsForm(panel) {
  const fields = {
    listed: ["Reasons for a no", "wrong population\nnot a trial"],
    for: ["Words to mark as for", "child*\nrandomised trial"],
    against: ["Words to mark as against", "mice\ncase report"],
  };
  const boxes = Object.fromEntries(Object.entries(fields).map(([name, [, placeholder]]) => [name, h("textarea.editor", { rows: 5, dir: "auto", placeholder, onchange: () => typed() !== sent && submit() })]));
  const lines = (name) => boxes[name].value.split(name === "listed" ? "\n" : /[\n,]/);
  const typed = () => JSON.stringify(Object.values(boxes).map((box) => box.value));
  let sent;
  const keep = () => setTimeout(() => (sent = typed()));
  const submit = () => panel.command("aids", { reasons: lines("listed"), highlight: { for: lines("for"), against: lines("against") } }, keep);
  const columns = Object.entries(fields).map(([name, [title]]) => h("label", {}, title, boxes[name]));
  const how = `One on each line. ${panel.about.named ? "" : "The first nine reasons get the keys 1 to 9. "}A star stands for any ending of a word.`;
  const node = section("Your reasons and words", h("div.aids", {}, ...columns), h("div.tools", {}, button("primary", "Save lists", "", submit), h("p.facts", {}, how)));
  const shown = {};
  return {
    node,
    open: () => (node.scrollIntoView({ block: "nearest" }), boxes.listed.focus({ preventScroll: true })),
    draw({ aids }) {
      for (const [name, box] of Object.entries(boxes)) if (shown[name] !== aids[name].join("\n")) box.value = shown[name] = aids[name].join("\n");
    },
  };
}
