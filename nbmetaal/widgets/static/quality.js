// The Quality tab: how good the model is, and whether to stop.

const MEASURES = {
  precision: "Precision: flagged rows that fit",
  recall: "Recall: fitting rows that are flagged",
  prevalence: "Share of all rows that fit",
};

function intervalNode(name, [value, low, high]) {
  const style = `--low: ${100 * low}%; --value: ${100 * value}%; --high: ${100 * high}%`;
  const range = h("span.facts", {}, ` ${percent(low)} to ${percent(high)}`);
  const figures = h("span", {}, h("b", {}, percent(value)), range);
  return h("div.measure", {}, h("span", {}, MEASURES[name]), figures, h("div.interval", { style }));
}

function qualityTab(panel) {
  const find = latestOnly(panel, "quality");
  const [measures, estimate, signal] = [h("div"), h("p", { role: "status" }), h("p")];
  const count = h("input.input.number", { type: "number", min: 1, step: 1, value: 50, required: "" });
  const begin = () => panel.command("audit", { count: count.valueAsNumber }, () => panel.open("Label"));
  const node = h(
    "div.scroller.sections",
    {},
    section("How good is the model?", measures, estimate, numberForm("Questions", count, "Check quality", begin)),
    section("Is it time to stop?", signal),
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
    draw: (view) => !node.hidden && !view.stale && view.ticket !== ticket && load(),
    open: () => (load(), panel.root.focus({ preventScroll: true })),
    legend: () => FORM_LEGEND,
    keys: {},
  };
}
