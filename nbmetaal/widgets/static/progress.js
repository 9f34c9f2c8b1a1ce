// The Progress tab: quality, when to stop, the budget and downloads.

const MEASURES = {
  precision: "Precision: flagged rows that fit",
  recall: "Recall: fitting rows that are flagged",
  prevalence: "Share of all rows that fit",
};

function numberForm(label, input, action, onsubmit) {
  const go = button("plain", action, "", () => {});
  go.type = "submit";
  const submit = (event) => (event.preventDefault(), onsubmit());
  return h("form.tools", { onsubmit: submit }, h("label", {}, label, input), go);
}

function budgetForm(panel) {
  const input = h("input.input.number", { type: "number", min: 0, step: "any", placeholder: "no limit" });
  const set = () => panel.command("budget", { budget: input.value === "" ? null : input.valueAsNumber });
  let shown;
  return {
    node: numberForm(panel.about.minutes ? "Budget in minutes" : "Budget", input, "Set budget", set),
    draw(view) {
      if (view.budget !== shown) input.value = (shown = view.budget) ?? "";
    },
  };
}

function downloads(panel) {
  const file = panel.about.file ?? "session.nbmetaal";
  const save = (what, name) => async () => {
    try {
      const href = URL.createObjectURL(new Blob([await panel.kernel.look("download", { what })]));
      h("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      panel.say(error.message, "bad");
    }
  };
  const labels = button("plain", "Download labels", "", save("labels", `${file.replace(/\.[^.]*$/, "")}-labels.csv`));
  return h("div.tools", {}, labels, button("plain", "Download session file", "", save("session", file)));
}

function intervalNode(name, [value, low, high]) {
  const style = `--low: ${100 * low}%; --value: ${100 * value}%; --high: ${100 * high}%`;
  const range = h("span.facts", {}, ` ${percent(low)} to ${percent(high)}`);
  const figures = h("span", {}, h("b", {}, percent(value)), range);
  return h("div.measure", {}, h("span", {}, MEASURES[name]), figures, h("div.interval", { style }));
}

function progressTab(panel) {
  const find = latestOnly(panel, "quality");
  const [measures, estimate, signal] = [h("div"), h("p", { role: "status" }), h("p")];
  const count = h("input.input.number", { type: "number", min: 1, step: 1, value: 50, required: "" });
  const begin = () => panel.command("audit", { count: count.valueAsNumber }, () => panel.open("Label"));
  const budget = budgetForm(panel);
  const section = (title, ...parts) => h("section", {}, h("h4", {}, title), ...parts);
  const node = h(
    "div.scroller.progress",
    {},
    section("How good is the model?", measures, estimate, numberForm("Questions", count, "Check quality", begin)),
    section("Is it time to stop?", signal, budget.node),
    section("Keep a copy", downloads(panel)),
  );
  let ticket;

  function load() {
    ticket = panel.view().ticket;
    setText(signal, "Working it out…");
    const show = (quality) => {
      measures.replaceChildren(...Object.entries(quality.intervals).map((entry) => intervalNode(...entry)));
      setText(estimate, quality.estimate);
      setText(signal, quality.signal);
    };
    find({}, show, (error) => setText(signal, error.message));
  }

  return {
    node,
    draw(view) {
      budget.draw(view);
      if (!node.hidden && !view.stale && view.ticket !== ticket) load();
    },
    open: () => (load(), panel.root.focus({ preventScroll: true })),
    legend: () => ({ Tab: "next control", "← →": "tab", Esc: "back" }),
    keys: {},
  };
}
