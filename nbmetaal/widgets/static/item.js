// Drawing a row, the words that drive the model, and the difference between two texts.

function itemNodes(item) {
  const nodes = [];
  if ("text" in item) nodes.push(h(item.text.length > 400 ? "div.text.long" : "div.text", { dir: "auto" }, item.text));
  if (item.fields) nodes.push(fieldList(item.fields, item.compact ? "dl.table" : "dl.fields"));
  if (item.image) nodes.push(h(item.pixels ? "img.pixels" : "img", { src: item.image, alt: "The row as an image" }));
  // Only the user's own display function produces HTML.
  if (item.html) nodes.push(Object.assign(h("div.html"), { innerHTML: item.html }));
  if (item.extra) nodes.push(fieldList(item.extra, "dl.table.extra"));
  if (item.problem) nodes.push(h("p.warning", {}, item.problem));
  return nodes;
}

function fieldList(fields, name) {
  const value = (text) => h(name === "dl.fields" ? "dd.text" : "dd", { dir: "auto" }, text || "–");
  return h(name, {}, ...fields.map(([label, text]) => h("div", {}, h("dt", {}, label), value(text))));
}

/** Mark these words in every text under `root`. Weights run from -1, against, to 1, for the class. */
function highlight(root, weights) {
  const escaped = (word) => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  // Scripts without spaces lie beyond U+0E00 and have no word boundaries.
  const whole = (word) => (word >= "\u0e00" ? escaped(word) : `(?<![\\p{L}\\p{N}])${escaped(word)}(?![\\p{L}\\p{N}])`);
  const known = new Map(Object.entries(weights));
  const pattern = new RegExp(`(${[...known.keys()].map(whole).join("|") || "(?!)"})`, "iu");
  for (const node of root.querySelectorAll(".nbm-text")) {
    const parts = node.textContent.split(pattern).map((part, place) => {
      const weight = place % 2 && known.get(part.toLowerCase());
      if (!weight) return part;
      const title = weight > 0 ? "Points to yes" : "Points to no";
      return h(weight > 0 ? "mark.for" : "mark.against", { title, style: `--weight: ${Math.abs(weight)}` }, part);
    });
    node.replaceChildren(...parts);
  }
}

const MOST_COMPARISONS = 2e6;
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const pieces = (text) => Array.from(segmenter.segment(text), (part) => part.segment);

/** Runs of ["same" | "del" | "ins", text] that turn one text into the other, by longest common subsequence. */
function difference(original, edit) {
  const [before, after] = [pieces(original), pieces(edit)];
  const runs = [];
  const add = (kind, text) => (runs.at(-1)?.[0] === kind ? (runs.at(-1)[1] += text) : runs.push([kind, text]));
  let tail = "";
  while (before.length && before[0] === after[0]) add("same", (after.shift(), before.shift()));
  while (before.length && before.at(-1) === after.at(-1)) tail = (after.pop(), before.pop()) + tail;
  let [i, j] = [0, 0];
  if (before.length * after.length <= MOST_COMPARISONS) {
    // Spaces never count as common, or a replaced phrase would be cut up at each of them.
    const same = (i, j) => before[i] === after[j] && before[i].trim();
    const common = Array.from({ length: before.length + 1 }, () => new Uint16Array(after.length + 1));
    for (let i = before.length - 1; i >= 0; i--)
      for (let j = after.length - 1; j >= 0; j--)
        common[i][j] = same(i, j) ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    while (i < before.length && j < after.length) {
      if (same(i, j) || (before[i] === after[j] && runs.at(-1)?.[0] === "same")) add("same", (j++, before[i++]));
      else if (common[i + 1][j] >= common[i][j + 1]) add("del", before[i++]);
      else add("ins", after[j++]);
    }
  }
  return [...runs, ["del", before.slice(i).join("")], ["ins", after.slice(j).join("")], ["same", tail]];
}

function differenceNodes(original, edit) {
  const abridged = (text) => (text.length > 140 ? `${text.slice(0, 60)} … ${text.slice(-60)}` : text);
  const runs = difference(original, edit).filter(([, text]) => text);
  return runs.map(([kind, text]) => (kind === "same" ? abridged(text) : h(kind, {}, text)));
}
