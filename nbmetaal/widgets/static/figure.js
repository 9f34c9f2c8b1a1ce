// Draws the figure, and asks the kernel for new data at moments when drawing cannot hold up a key.

const NARROW = 440; // pixels
const SOON = 80; // milliseconds after a change: the next item is up, and the next key is still far off
const PAUSE = 900; // milliseconds without an answer after which the person is taken to be reading
const LONGEST_REST = 1500;
const CONFIG = { displayModeBar: false, typesetMath: false };

async function loadPlotly(model) {
  const library = await model.widget_manager.get_model(model.get("library"));
  const source = ["const module = { exports: {} };\n", library.get("source"), "\nexport default module.exports;"];
  const address = URL.createObjectURL(new Blob(source, { type: "text/javascript" }));
  return (await import(address).finally(() => URL.revokeObjectURL(address))).default;
}

function patched(model) {
  const [figure, patch] = structuredClone([model.get("base"), model.get("patch")]);
  for (const [path, value, kept] of patch.number === figure.number ? patch.edits : []) {
    const [parent, key] = [path.slice(0, -1).reduce((part, step) => part[step], figure), path.at(-1)];
    parent[key] = kept === undefined ? value : [...parent[key].slice(0, kept), ...value];
  }
  return figure;
}

async function render({ model, el }) {
  const plot = Object.assign(document.createElement("div"), { className: "nbmetaal-figure", role: "img" });
  plot.setAttribute("aria-label", "Charts. Their numbers are available in Python, from charts().");
  plot.style.minHeight = `${model.get("base").wide.height}px`;
  el.append(plot);
  const Plotly = await (globalThis.nbmetaalPlotly ??= loadPlotly(model));
  let [width, restUntil, timer] = [0, 0, null];

  function draw() {
    width = plot.clientWidth;
    if (!width) return;
    const began = performance.now();
    const { data, wide, narrow } = patched(model);
    const layout = width < NARROW ? narrow : wide;
    plot.style.minHeight = `${layout.height}px`;
    Plotly.react(plot, data, { ...layout, width }, CONFIG);
    // Drawing blocks the page, so it rests for longer than it took.
    restUntil = performance.now() + Math.min(4 * (performance.now() - began), LONGEST_REST);
  }

  function ask() {
    if (document.querySelector('.nbmetaal-panel[aria-busy="true"]')) return askSoon();
    timer = null;
    try {
      model.send({});
    } catch {
      // The kernel is gone, and the figure stays as it is.
    }
  }

  function askSoon(delay = SOON) {
    clearTimeout(timer);
    timer = setTimeout(ask, delay);
  }

  // While resting, wait for a later answer or for a pause: the end of the rest could fall just before a key.
  function onChange() {
    const rest = restUntil - performance.now();
    const labelling = document.activeElement?.closest(".nbmetaal-panel");
    askSoon(Math.max(SOON, rest, labelling && rest > SOON ? PAUSE : 0));
  }
  const onAnswer = () => timer !== null && onChange();

  const observer = new ResizeObserver(() => plot.clientWidth !== width && requestAnimationFrame(draw));
  observer.observe(plot);
  document.addEventListener("nbmetaal-acknowledged", onAnswer);
  model.on("change:base change:patch", draw);
  model.on("change:changes", onChange);
  askSoon();
  return () => {
    clearTimeout(timer);
    observer.disconnect();
    document.removeEventListener("nbmetaal-acknowledged", onAnswer);
    Plotly.purge(plot);
  };
}

export default { render };
