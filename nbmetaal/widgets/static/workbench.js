// Two widgets side by side. It needs nothing of its host but anywidget, so it works where ipywidgets' boxes do not.

async function render({ model, el, host, signal }) {
  const bench = Object.assign(document.createElement("div"), { className: "nbmetaal-workbench" });
  el.append(bench);
  const show = async (name) => {
    const place = bench.appendChild(document.createElement("div"));
    const widget = await host.getWidget(model.get(name));
    await widget.render({ el: place, signal });
  };
  await Promise.all(["panel", "dashboard"].map(show));
}

export default { render };
