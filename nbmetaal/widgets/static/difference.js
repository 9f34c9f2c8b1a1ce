// The difference between a text and its edit, word by word.

import { h } from "./dom.js";

const MOST_COMPARISONS = 2e6;
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
export const pieces = (text) => Array.from(segmenter.segment(text), (part) => part.segment);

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

export function differenceNodes(original, edit) {
  const abridged = (text) => (text.length > 140 ? `${text.slice(0, 60)} … ${text.slice(-60)}` : text);
  const runs = difference(original, edit).filter(([, text]) => text);
  return runs.map(([kind, text]) => (kind === "same" ? abridged(text) : h(kind, {}, text)));
}
