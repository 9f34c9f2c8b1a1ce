// The panel's frame: tabs, keys, notices and the tally. The kernel owns the state, in the trait `view`.

const SLOW = 400; // milliseconds until waiting is shown
const SILENT = 15_000; // and until the kernel is taken to be away
const LEGEND = { y: "yes", n: "no", s: "skip", u: "undo", "/": "search", "← →": "tab", Esc: "leave" };
const FORM_LEGEND = { Tab: "next control", "← →": "tab", Esc: "back" };

function render({ model, el }) {
  const about = model.get("about");
  const root = h("div", { tabindex: 0, role: "group", "aria-label": "Labelling panel" });
  root.className = "nbmetaal-panel";
  root.dataset.roomy = about.roomy;
  root.setAttribute("data-lm-suppress-shortcuts", "true");
  const hasFocus = () => root.contains(document.activeElement);
  const view = () => model.get("view");
  const panel = { about, root, kernel: connect(model), view, hasFocus, keepingFocus, command, undo, say, refuse, open };

  const tabs = {
    Label: questionTab(panel),
    Search: listTab(panel, "search"),
    Answers: listTab(panel, "answers"),
    Quality: qualityTab(panel),
    Session: sessionTab(panel),
  };
  const names = Object.keys(tabs);
  let active = "Label";
  let waiting = null; // the command that the kernel has yet to acknowledge

  for (const [name, tab] of Object.entries(tabs)) {
    tab.button = h("button.tab", { type: "button", role: "tab", tabindex: -1, onclick: () => open(name) }, name);
    tab.node.classList.add("nbm-pane");
    tab.node.setAttribute("role", "tabpanel");
    tab.node.setAttribute("aria-label", name);
  }
  const saved = h("span.saved", { title: about.file ?? "Download the session file to keep your answers." });
  const notice = h("p.notice", { role: "status" });
  const [counts, spending, meter] = [h("span"), h("span"), h("div.meter", { "aria-hidden": true })];
  const legend = h("div.legend");
  const guidelines = h("p", { dir: "auto" }, about.guidelines);
  root.append(
    h(
      "header",
      {},
      h("h4", {}, "Looking for"),
      h("h2", { dir: "auto" }, about.target || "Positive examples"),
      about.guidelines && h("details", { open: "" }, h("summary", {}, "Guidelines"), guidelines),
    ),
    h("div.bar", {}, h("div", { role: "tablist" }, ...names.map((name) => tabs[name].button)), saved),
    ...names.map((name) => tabs[name].node),
    notice,
    meter,
    h("footer", {}, h("div.tally", {}, counts, spending), legend, h("div.invitation", {}, "Click here to use the keys")),
  );

  /** Focus that falls out of a hidden or removed node would hand the next keys to the notebook. */
  function keepingFocus(change) {
    const had = hasFocus();
    change();
    if (had && !(hasFocus() && document.activeElement.offsetParent)) root.focus({ preventScroll: true });
  }

  function say(text, tone = "") {
    setText(notice, text);
    notice.dataset.tone = tone;
  }

  function refuse(why = "Too early, so that was not counted. Look at the question and answer again.") {
    say(why, "warn");
    root.animate({ boxShadow: ["inset 0 0 0 4px #e69f00", "inset 0 0 0 4px transparent"] }, 600);
  }

  function mark(state, text) {
    if (root.dataset.mark !== state) root.dataset.mark = saved.dataset.state = state;
    setText(saved, text);
  }

  function command(name, details, then) {
    if (view().state === "closed") return;
    if (waiting) return refuse();
    const giveUp = () => {
      waiting = null; // the ticket makes it safe to try again
      root.setAttribute("aria-busy", false);
      mark("bad", "Not confirmed");
      say(NO_KERNEL, "bad");
    };
    const id = panel.kernel.command(name, details);
    if (!id) return giveUp();
    const timers = [setTimeout(() => mark("busy", "Working…"), SLOW), setTimeout(giveUp, SILENT)];
    waiting = { id, then, timers };
    root.setAttribute("aria-busy", true);
  }

  function undo() {
    command("undo", { ticket: view().ticket });
  }

  function showTabs() {
    for (const [name, tab] of Object.entries(tabs)) {
      tab.node.hidden = name !== active;
      tab.button.setAttribute("aria-selected", name === active);
    }
    const keys = Object.entries(tabs[active].legend() ?? LEGEND);
    const meanings = keys.map(([key, meaning]) => h("span", {}, h("kbd", {}, key), meaning));
    if (legend.textContent !== keys.flat().join("")) legend.replaceChildren(...meanings);
  }

  function open(name, byArrow) {
    active = name;
    showTabs();
    tabs[name].open(byArrow);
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
    root.dataset.ticket = now.ticket;
    root.setAttribute("aria-busy", Boolean(waiting));
    if (now.state === "closed") active = "Label";
    keepingFocus(() => {
      if (finished && !now.tone) finished.then?.(now);
      for (const tab of Object.values(tabs)) tab.draw(now);
      showTabs();
    });
    say(now.notice ?? "", now.tone);
    if (now.unsaved) mark("bad", "Not saved");
    else mark(about.file ? "saved" : "memory", about.file ? "Saved" : "In memory only");
    setText(counts, `${counted(now.answers, "answer")} · ${now.positives.toLocaleString("en")} positive`);
    const limit = now.budget === null ? "" : ` of ${amount(now.budget, about.minutes)}`;
    setText(spending, `${amount(now.spent, about.minutes)}${limit} ${about.minutes ? "minutes" : "spent"}`);
    meter.style.setProperty("--share", `${now.budget ? Math.min(100, (100 * now.spent) / now.budget) : 0}%`);
    if (now.stale) refreshSoon();
  }

  function leave(typing) {
    if (active !== "Label") open("Label");
    else if (typing) root.focus({ preventScroll: true });
    else document.activeElement.blur(), root.closest(".jp-Cell")?.focus({ preventScroll: true });
  }

  const turn = (step) => () => open(names.at((names.indexOf(active) + step) % names.length), true);
  const commonKeys = { u: undo, "/": () => open("Search"), ArrowLeft: turn(-1), ArrowRight: turn(1) };

  root.addEventListener("keydown", (event) => {
    event.stopPropagation();
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
    if (event.key === "Escape") return event.preventDefault(), leave(typing);
    if (typing || (event.key === "Enter" && event.target.matches("button, summary, a"))) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const action = tabs[active].keys[key] ?? commonKeys[key];
    if (!action) return key.length === 1 && tabs.Label.noteTyping(event);
    event.preventDefault();
    if (!event.repeat || key.startsWith("Arrow")) action(event);
  });

  model.on("change:view", draw);
  showTabs();
  draw();
  el.append(root);
  return () => model.off("change:view", draw);
}

export default { render };
