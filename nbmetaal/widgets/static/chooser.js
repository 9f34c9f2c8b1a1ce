// The buttons and keys that give a label: Yes and No, or the classes and "None of these".
//
// A class never leaves its place, except while a filter is typed. There, digits are text and Enter chooses.

import { button, h, onEnter } from "./dom.js";

const wordsOf = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
const holds = (label, value) => (Array.isArray(value) ? label?.length === 0 : [label].flat().includes(value));

/** `give(label, event)` stores a label. Where a row can have several classes, it waits for `save` unless `atOnce`. */
export function chooser(about, give, { atOnce = false, onChosen } = {}) {
  const { choices, multilabel, many } = about;
  let label = null; // what is marked
  let [matches, current] = [[], 0];

  const buttons = choices.map((choice) => {
    const node = button(`choice.${choice.tone}`, h("span", {}, choice.name), choice.key, (event) => choose(choice, event));
    if (choice.colour) node.style.setProperty("--class", choice.colour);
    if (choice.about) node.title = `${choice.name}: ${choice.about}`;
    return node;
  });
  const hint = "Type to find a class";
  const filter = many && h("input.input.query", { type: "text", autocomplete: "off", placeholder: hint, "aria-label": hint });
  const style = `--letters: ${Math.max(...choices.slice(0, -1).map(({ name }) => name.length))}`;
  const grid = about.named && h("div.classes", { role: "group", "aria-label": "Classes", style }, ...buttons.slice(0, -1));

  function choose({ value }, event) {
    const toggles = multilabel && !Array.isArray(value);
    const others = [label ?? []].flat().filter((name) => name !== value);
    const next = !toggles ? value : holds(label, value) ? others : [...others, value];
    if (filter?.value) clearFilter(), onChosen?.();
    if (toggles && !atOnce) mark(next);
    else give(next, event);
  }

  function mark(next) {
    label = next;
    if (!multilabel && !atOnce) return;
    choices.forEach(({ value }, place) => buttons[place].setAttribute("aria-pressed", label !== null && holds(label, value)));
  }

  /** A class matches if each typed word begins one of its words. Its very name comes first. */
  function showMatches() {
    const typed = wordsOf(filter.value);
    const names = choices.slice(0, -1).map(({ name }) => wordsOf(name));
    const fits = (words) => typed.every((part) => words.some((word) => word.startsWith(part)));
    matches = typed.length ? [...names.keys()].filter((place) => fits(names[place])) : [];
    current = Math.max(0, matches.findIndex((place) => names[place].join() === typed.join()));
    names.forEach((_, place) => (buttons[place].hidden = filter.value !== "" && !matches.includes(place)));
    showCurrent();
  }

  function showCurrent() {
    buttons.forEach((node, place) => node.toggleAttribute("data-current", place === matches[current]));
    buttons[matches[current]]?.scrollIntoView({ block: "nearest" });
    grid.toggleAttribute("data-filtered", filter.value !== "");
  }

  function clearFilter() {
    if (!filter?.value) return;
    filter.value = "";
    showMatches();
  }

  if (filter) {
    filter.addEventListener("input", showMatches);
    filter.addEventListener("keydown", onEnter((event) => matches.length && choose(choices[matches[current]], event)));
    filter.addEventListener("keydown", (event) => {
      if (event.key === "Escape") clearFilter();
      const by = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
      if (!by || !matches.length) return;
      event.preventDefault();
      current = (current + by + matches.length) % matches.length;
      showCurrent();
    });
  }

  return {
    grid,
    filter,
    /** Those that stand outside the grid. */
    buttons: about.named ? buttons.slice(-1) : buttons,
    keys: Object.fromEntries(choices.filter(({ key }) => key).map((each) => [each.key, (event) => choose(each, event)])),
    /** Whether typing the name of a class may begin with this letter. */
    begins: (letter) => many && choices.slice(0, -1).some(({ name }) => wordsOf(name).some((word) => word[0] === letter)),
    marked: () => label,
    /** Begin on another row, with its label if it has one, and the class that the model takes it for. */
    show(next, likely) {
      clearFilter();
      mark(next);
      choices.forEach(({ value }, place) => buttons[place].toggleAttribute("data-likely", value === likely));
    },
  };
}
