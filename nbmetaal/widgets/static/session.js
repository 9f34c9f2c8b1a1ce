// The Session tab: the budget and downloads.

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

function sessionTab(panel) {
  const budget = budgetForm(panel);
  const { file } = panel.about;
  const place = file
    ? `Each answer is saved at once in ${file}. Download it if this server's disk does not last, as on Binder.`
    : "This session has no file, and ends with the kernel. Download it to keep your answers.";
  const node = h(
    "div.scroller.sections",
    {},
    section("How much to spend", h("p", {}, "No question is asked that would pass it. Leave it empty for no limit."), budget.node),
    section("Keep a copy", h("p", {}, place), downloads(panel)),
  );
  return {
    node,
    draw: budget.draw,
    open: () => panel.root.focus({ preventScroll: true }),
    legend: () => FORM_LEGEND,
    keys: {},
  };
}
