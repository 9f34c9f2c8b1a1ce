// The one keyboard model. What a key does depends on where the focus is, and on nothing else.
//
// In a text box every letter is text. Outside one, a character is a command if the open tab has a use for it, and
// otherwise it takes the focus to a box, where the rest of its word follows it. So only a word's first letter can
// be a command. For that to hold, "y" and "n" are the only letters that change anything, and in a word that begins
// with both, the second is taken back.
//
// The open tab, the `scene`, says what keys mean there:
//   keys    by name, such as "y", "?", "Enter" or "Control+z"
//   box()   where typing belongs
//
// A box marked `data-passing` holds a query and no work. It passes undo on, and while it is empty, what cannot begin one.

const BOXES = "textarea, select, input:not([type=checkbox])";
const CONTROLS = "button, summary, a, input";
const REPEATING = /^(Arrow(Up|Down)|Page)/;
const PASSED_ON = /^(Arrow|Page|Delete|[?/]$)/;
const WORD_PACE = 250; // milliseconds between two letters of a word; nobody reads a row in less

const isCharacter = ({ key }) => !/^[A-Z]\w+$/.test(key);

/** On an Arabic or a Russian layout a key counts as the Latin letter that is in its place. */
function characterOf({ key, code }) {
  if (!/[^\p{Script=Latin}\p{Script=Common}]/u.test(key)) return key.replace("؟", "?").toLowerCase();
  return code === "Slash" ? "/" : code.replace(/Key|Digit/, "").toLowerCase();
}

/** A capital begins a sentence, so with Shift a letter is no command. */
function nameOf(event) {
  if (!isCharacter(event)) return event.key;
  const character = characterOf(event);
  const shift = event.shiftKey && /\p{L}/u.test(character) ? "Shift+" : "";
  return `${(event.ctrlKey || event.metaKey) && !event.altKey ? "Control+" : ""}${shift}${character}`;
}

/** The panel keeps every other key from the notebook, where "d d" would delete a cell. */
function saveNotebook(event) {
  event.preventDefault();
  document.body.dispatchEvent(new KeyboardEvent("keydown", event));
}

function isForBox(box, name) {
  if (name === "Escape") return false;
  if (box.type === "range") return /^(Arrow|Page|Home|End)/.test(name);
  if (!box.hasAttribute("data-passing")) return true;
  return !(/^Control\+(Shift\+)?[yz]$/.test(name) || (box.value === "" && PASSED_ON.test(name)));
}

export function keyboard(root, scene) {
  root.setAttribute("data-lm-suppress-shortcuts", "true");
  root.addEventListener("keydown", (event) => {
    event.stopPropagation();
    const [name, { target }] = [nameOf(event), event];
    if (name === "Control+s") return saveNotebook(event);
    if (event.isComposing || event.defaultPrevented) return;
    if (target.matches(BOXES) && isForBox(target, name)) return;
    if (/^(Enter| )$/.test(name) && target.matches(CONTROLS)) return event.repeat && event.preventDefault();
    const isChord = !isCharacter(event) ? event.ctrlKey || event.metaKey || event.altKey : event.altKey;
    const { keys, box } = scene();
    if (!isChord && Object.hasOwn(keys, name)) {
      event.preventDefault();
      if (!event.repeat || REPEATING.test(name)) keys[name](event);
    } else if ((isCharacter(event) || name === "Dead") && !name.startsWith("Control+") && !target.matches(BOXES)) {
      box().focus({ preventScroll: true }); // the browser then types it there
    }
  });
}

/** Calls back with the time of the second letter, when the third shows that "ny" or "yn" began a word. */
export function onWordOfAnswers(root, callback) {
  let [word, lastAt] = ["", -Infinity];
  const listen = ({ key, timeStamp }) => {
    word = timeStamp - lastAt < WORD_PACE ? word.slice(0, 4) + key : key;
    if (/^(ny|yn)[^\P{Ll}yn]$/u.test(word)) callback(lastAt);
    lastAt = timeStamp;
  };
  root.addEventListener("keydown", listen, true);
}
