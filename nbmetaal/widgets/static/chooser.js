// The buttons, keys and box that give a label: Yes and No, or the classes and "None of these".
//
// A class never leaves its place, except while its name is looked for. In the box, only Enter chooses.

import { button, h, onEnter, passingBox, setText } from "./dom.js";

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
// Signs count, or "C#" would be "C". Those that only part words do not.
const wordsOf = (text) => plain(text).split(/[\s_\-/.,:()]+/).filter(Boolean);
const holds = (label, value) => (Array.isArray(value) ? label?.length === 0 : [label].flat().includes(value));

/** How well a choice fits what was typed: the lower the better, and -1 for not at all. */
function rank({ name, key, tone }, text) {
  const [typed, words] = [wordsOf(text), wordsOf(name)];
  if (name === text.trim()) return 0;
  if (plain(name) === plain(text) || (typed.length && words.join() === typed.join())) return 1;
  if ((tone === "no" ? "0" : key) === text.trim()) return 2;
  if (tone === "no") return "none of these".startsWith(plain(text)) ? 3 : -1;
  if (!typed.length || !typed.every((part) => words.some((word) => word.startsWith(part)))) return -1;
  return words.join().startsWith(typed.join()) ? 4 : 5;
}

/**
 * `give(label, event)` stores a label. Where a row can have several classes, they are only marked unless `atOnce`.
 * With `typed` there is a box however few the classes are. `on` hears of an Enter on an `unknown` name or in the
 * `empty` box, of what is `typed`, and of what is `marked`.
 */
export function chooser(panel, give, { atOnce = false, typed = false, on = {} } = {}) {
  const { choices, multilabel, many, named } = panel.about;
  const hasBox = named && (many || typed);
  let label = null; // what is marked
  let [matches, current] = [[], 0];

  const buttons = choices.map((choice) => {
    const key = named ? (hasBox && choice.tone === "no" ? "0" : choice.key) : atOnce || typed ? "" : choice.key;
    const node = button(`choice.${choice.tone}`, h("span", {}, choice.name), key, (event) => choose(choice, event));
    if (hasBox) node.removeAttribute("aria-keyshortcuts");
    if (choice.colour) node.style.setProperty("--class", choice.colour);
    if (choice.about) node.title = `${choice.name}: ${choice.about}`;
    return node;
  });
  const box = hasBox && passingBox("input.query.class-box", "Class", { placeholder: "Class or number, then Enter" });
  const unknown = h("p.unknown", { hidden: "" });
  const style = `--letters: ${Math.max(...choices.slice(0, -1).map(({ name }) => name.length))}`;
  const grid = named && h("div.classes", { role: "group", "aria-label": "Classes", style }, unknown, ...buttons.slice(0, -1));

  function choose({ value }, event) {
    const toggles = multilabel && !Array.isArray(value);
    const others = [label ?? []].flat().filter((name) => name !== value);
    const next = !toggles ? value : holds(label, value) ? others : [...others, value];
    clear();
    if (toggles && !atOnce) mark(next);
    else give(next, event);
  }

  function mark(next) {
    label = next;
    on.marked?.(label ?? []);
    if (!multilabel && !atOnce) return;
    choices.forEach(({ value }, place) => buttons[place].setAttribute("aria-pressed", label !== null && holds(label, value)));
  }

  function matching(text) {
    const ranks = choices.map((choice) => (text.trim() ? rank(choice, text) : -1));
    return [...choices.keys()].filter((place) => ranks[place] >= 0).sort((one, other) => ranks[one] - ranks[other]);
  }

  function showMatches() {
    [matches, current] = [matching(box.value), 0];
    buttons.slice(0, -1).forEach((node, place) => {
      node.hidden = matches.length > 0 && !matches.includes(place);
      node.style.order = matches.length ? matches.indexOf(place) : "";
    });
    unknown.hidden = matches.length > 0 || !box.value.trim();
    setText(unknown, `No class is called “${box.value.trim()}”.`);
    grid.toggleAttribute("data-filtered", matches.length > 0);
    grid.scrollTop = 0;
    showCurrent();
    on.typed?.(box.value.trim());
  }

  function showCurrent() {
    buttons.forEach((node, place) => node.toggleAttribute("data-current", place === matches[current]));
    buttons[matches[current]]?.scrollIntoView({ block: "nearest" });
  }

  function clear() {
    if (!box?.value) return;
    box.value = "";
    showMatches();
  }

  function enter(event) {
    const text = box.value.trim();
    if (matches.length) return choose(choices[matches[current]], event);
    if (!text) return on.empty?.(event);
    box.select();
    if (!on.unknown?.(text, event)) panel.say(`No class is called “${text}”, so nothing was stored.`, "warn");
  }

  if (box) {
    box.addEventListener("input", showMatches);
    box.addEventListener("keydown", onEnter(enter));
    box.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && box.value) event.preventDefault(), clear();
      const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!by || !matches.length) return;
      event.preventDefault();
      current = (current + by + matches.length) % matches.length;
      showCurrent();
    });
  }

  const press = (choice) => (event) => choose(choice, event);
  const none = press(choices.at(-1));
  return {
    grid,
    box,
    clear,
    /** Those that stand outside the grid. */
    buttons: named ? buttons.slice(-1) : buttons,
    /** For where no box takes the letters. */
    keys: hasBox ? {} : { ...Object.fromEntries(choices.map((each) => [each.key, press(each)])), ...(named && { 0: none }) },
    /** For where a box does. */
    signs: { "-": none, ...(!named && { "+": press(choices[0]), "=": press(choices[0]) }) },
    /** Whether this text, typed where the classes are, would have chosen one by its name or number. */
    isChoice: (text) => named && matching(text).length > 0,
    /** Where a row can have several classes, store those that are marked. */
    saveMarked(event) {
      if (label?.length) give(label, event);
      else panel.say("Choose a class first, or “None of these”.", "warn");
    },
    /** Begin on another row, with its label if it has one, and the class that the model takes it for. */
    show(next, likely) {
      mark(next);
      choices.forEach(({ value }, place) => buttons[place].toggleAttribute("data-likely", value === likely));
    },
    /** Where only a few lines of classes show, bring this one among them. */
    pointTo(likely) {
      const node = buttons.find((_, place) => choices[place].value === likely);
      for (const each of buttons) each.toggleAttribute("data-likely", each === node);
      if (node && grid?.contains(node)) grid.scrollTop += node.getBoundingClientRect().top - grid.getBoundingClientRect().top;
    },
  };
}
