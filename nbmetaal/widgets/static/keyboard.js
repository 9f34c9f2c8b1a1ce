// The one keyboard model: it decides whether a key is a command or part of a text.
//
// A letter is a command only if it stands alone. While someone is answering, letter after letter, each is carried
// out at once. At any moment when they may be about to type instead (after a click, another tab, a text box or a
// stray key), the first letter is held until a pause or the next key shows whether it began a word.
//
// The open tab, the `scene`, says what keys mean there:
//   commands   characters that change something, such as y
//   moves      keys that only look around, such as the arrows, and keys that are no characters, such as Delete
//   box()      where typing belongs, if anywhere
//   begins(c)  whether a word that belongs there may begin with this command's letter; it is then always held

// In milliseconds:
const WORD_GAP = 350; // the next letter of a word comes within this time
const SLOW_WORD_GAP = 700; // the same, with room to spare, once someone is known to be typing
const PAUSE = 1000; // typing has stopped
const RUN_ON = 2500; // a quick labeller may press on for this long before they notice a text box

const BOXES = "textarea, select, input:not([type=checkbox])";
const CONTROLS = "button, summary, a, input";
const MODIFIERS = ["Shift", "CapsLock", "Control", "Alt", "AltGraph", "Meta"];
const NO_WORD = /^([yn]{2}|(.)\2)/; // keys that come from answering: no word begins like this

const isCharacter = ({ key }) => !/^[A-Z]\w+$/.test(key);

/** On an Arabic or a Russian layout a key counts as the Latin letter that is in its place. */
function nameOf({ key, code }) {
  if (!/[^\p{Script=Latin}\p{Script=Common}]/u.test(key)) return key.toLowerCase();
  return code === "Slash" ? "/" : code.replace(/Key|Digit/, "").toLowerCase();
}

function insert(box, text) {
  box.setRangeText(text, box.selectionStart, box.selectionEnd, "end");
  box.dispatchEvent(new Event("input"));
}

/** The panel keeps every other key from the notebook, where "d d" would delete a cell. */
function saveNotebook(event) {
  event.preventDefault();
  document.body.dispatchEvent(new KeyboardEvent("keydown", event));
}

/**
 * `on` hears of `escape(inBox)`, of `holding(yesOrNo)`, of `typing(afterCommand)` that has no box to go to,
 * and of answer keys that were `dropped(text)` on their way into a box.
 */
export function keyboard(root, scene, on) {
  let mode = "wary"; // "answering", "wary" or "typing"
  let held = []; // key events whose meaning is not yet known
  let timer;
  let [commandAt, typedAt] = [-Infinity, -Infinity];
  let afterCommand = false; // whether the present typing began with a letter that was carried out
  let runOn = null; // the answer keys that a new text box keeps out, and until when

  const commandOf = (event) => !(event.shiftKey && /\p{L}/u.test(event.key)) && scene().commands[nameOf(event)];
  const textOf = (events) => events.map((event) => event.key).join("");
  const isNoWord = (events) => NO_WORD.test(events.map(nameOf).join(""));

  function hold(event, wait, afterwards) {
    held.push(event);
    clearTimeout(timer);
    timer = setTimeout(afterwards, wait);
    on.holding(true);
  }

  function takeHeld() {
    clearTimeout(timer);
    if (held.length) on.holding(false);
    return held.splice(0);
  }

  function carryOut(event) {
    [mode, commandAt] = ["answering", event.timeStamp];
    commandOf(event)?.(event);
  }

  function type(events) {
    const box = scene().box?.();
    if (box) {
      mode = "wary";
      box.focus({ preventScroll: true });
      return insert(box, textOf(events));
    }
    if (mode !== "typing") afterCommand = events[0].timeStamp < commandAt + WORD_GAP;
    [mode, typedAt] = ["typing", events.at(-1).timeStamp];
    root.focus({ preventScroll: true }); // or the next space would press a button
    on.typing(afterCommand);
  }

  /** No further letter came, so what is held is all there is. */
  function settle() {
    const events = takeHeld();
    if (!events.length) return;
    if (events[0].target.matches(BOXES)) on.dropped(textOf(events));
    else if (events.length === 1) carryOut(events[0]);
    else type(events);
  }

  function onCharacter(event) {
    const inWord = held.length > 0 || (mode === "typing" && event.timeStamp < typedAt + PAUSE);
    if (event.key === " " && !inWord && event.target.matches(CONTROLS)) return;
    event.preventDefault();
    const move = !inWord && scene().moves[nameOf(event)];
    if (move) return move(event);
    if (event.repeat) return;
    if (!commandOf(event) || (inWord && !held.length)) return type([...takeHeld(), event]);
    if (mode === "answering" && !inWord && !scene().begins?.(nameOf(event))) return carryOut(event);
    if (mode !== "typing" && isNoWord([...held, event])) return [...takeHeld(), event].forEach(carryOut);
    hold(event, mode === "typing" ? SLOW_WORD_GAP : WORD_GAP, settle);
  }

  /** In a box every letter is text, except for answer keys that run on into a box which has only just come up. */
  function onCharacterInBox(event) {
    mode = "wary";
    if (!runOn || event.timeStamp > runOn.until) return;
    const capital = event.key !== event.key.toLowerCase() && !event.getModifierState("CapsLock");
    if (!capital && runOn.keys.includes(nameOf(event))) {
      event.preventDefault();
      runOn.until = event.timeStamp + RUN_ON;
      return hold(event, SLOW_WORD_GAP, settle);
    }
    runOn = null;
    if (capital || isNoWord(held)) settle();
    else insert(event.target, textOf(takeHeld()));
  }

  function onNamedKey(event, inBox) {
    if (event.key === "Backspace") takeHeld();
    settle();
    if (event.defaultPrevented) return;
    if (event.key === "Escape") {
      event.preventDefault();
      [mode, runOn] = ["wary", null];
      return on.escape(inBox);
    }
    if (event.key === "Enter" && event.target.matches(CONTROLS)) return event.repeat && event.preventDefault();
    if (event.key === "Enter" && mode === "typing" && event.timeStamp < typedAt + PAUSE) return;
    // An empty box has no use for the arrows to either side.
    const sideways = /^Arrow(Left|Right)$/.test(event.key) && event.target.value === "";
    const move = (!inBox || sideways) && scene().moves[event.key];
    if (!move) return;
    event.preventDefault();
    if (!event.repeat || /^Arrow(Up|Down)$/.test(event.key)) move(event);
  }

  root.setAttribute("data-lm-suppress-shortcuts", "true");
  root.addEventListener("keydown", (event) => {
    event.stopPropagation();
    if ((event.ctrlKey || event.metaKey) && !event.altKey && nameOf(event) === "s") return saveNotebook(event);
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey || MODIFIERS.includes(event.key)) return;
    const inBox = event.target.matches(BOXES);
    if (!isCharacter(event)) onNamedKey(event, inBox);
    else if (inBox) onCharacterInBox(event);
    else onCharacter(event);
  });
  root.addEventListener("pointerdown", () => (settle(), (mode = "wary")));
  root.addEventListener("focusin", (event) => root.contains(event.relatedTarget) || beWary());

  function beWary() {
    if (mode === "answering") mode = "wary";
  }

  return {
    /** What keys mean has just changed. */
    beWary,
    /** An answer was given in a way that leaves no doubt, so the next key is one too. */
    answered: () => (mode = "answering"),
    /** A text box has come up unasked, while these keys were answers. */
    keepOut(keys) {
      beWary();
      runOn = { keys, until: performance.now() + RUN_ON };
    },
  };
}
