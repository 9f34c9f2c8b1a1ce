// One group of charts, drawn by plotly at the width and the text size of its place.

import { h, setText } from "./dom.js";

const CONFIG = { displayModeBar: false, typesetMath: false };
const USUAL_TEXT = 14; // pixels; the charts grow with the notebook's text, as in Presentation Mode

/** plotly.js comes in a widget of its own, which all the figures of a kernel share. */
export async function loadPlotly(library) {
  const source = ["const exports = {}, module = { exports };\n", library.get("source"), "\nexport default module.exports;"];
  const address = URL.createObjectURL(new Blob(source, { type: "text/javascript" }));
  return (await import(address).finally(() => URL.revokeObjectURL(address))).default;
}

export function plotOf(first) {
  const plot = h("div.plot", { role: "img", "aria-label": "Charts. Their numbers are in Python, from charts()." });
  const frame = h("div.plot-frame", {}, plot);
  const caption = h("p.caption");
  const node = first.title ? h("details.part", {}, h("summary", {}, first.title), caption, frame) : frame;
  if (first.title) node.open = !first.folded;
  let drawn = "";

  /** Returns at once if the part is folded away, or would look the same. */
  function draw(Plotly, part) {
    if (node.open === false || !frame.clientWidth) return;
    setText(caption, part.caption);
    const scale = parseFloat(getComputedStyle(frame).fontSize) / USUAL_TEXT;
    const width = Math.floor(frame.clientWidth / scale);
    const layout = { ...(width < part.two_columns_from ? part.narrow : part.wide), width, dragmode: false };
    const wanted = JSON.stringify([part.data, layout, scale]);
    if (wanted === drawn) return;
    drawn = wanted;
    frame.style.height = `${layout.height / USUAL_TEXT}em`;
    plot.style.cssText = `width: ${width}px; transform: scale(${scale})`;
    // Only the legend keeps what the reader did to it. An axis that did would stay behind its data.
    Plotly.react(plot, part.data, { ...layout, legend: { ...layout.legend, uirevision: "kept" } }, CONFIG);
  }
  return { node, plot, draw };
}
