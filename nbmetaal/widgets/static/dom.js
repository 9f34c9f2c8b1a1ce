// Small helpers. Data only ever enters the page as text nodes, never as markup.

/** h("p.note", {title: "…"}, "text", child): an element whose classes get the prefix "nbm-". */
export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  for (const part of classes) node.classList.add(`nbm-${part}`);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else node.setAttribute(key, value);
  }
  node.append(...children.filter(Boolean));
  return node;
}

export function button(name, label, key, onclick) {
  const node = h(`button.button.${name}`, { type: "button", onclick }, label, h("kbd", { "aria-hidden": true }));
  showKey(node, key);
  return node;
}

/** A button names a key only while that key presses it. */
export function showKey(node, key) {
  setText(node.lastChild, key);
  if (key) node.setAttribute("aria-keyshortcuts", key);
  else node.removeAttribute("aria-keyshortcuts");
}

/** Screen readers repeat a live region whenever it is written, so write only what differs. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function debounced(action, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

/** The kernel reads the number. A browser's own number box drops what it does not like: "7,50" becomes 750. */
export function numberForm(label, placeholder, action, onsubmit) {
  const input = h("input.input.number", { type: "text", inputmode: "decimal", autocomplete: "off", placeholder });
  const submit = () => onsubmit(input.value);
  input.addEventListener("keydown", onEnter(submit));
  return { input, node: h("div.tools", {}, h("label", {}, label, input), button("plain", action, "", submit)) };
}

/** A handler for Enter in a text box. */
export function onEnter(action) {
  return (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) action(event);
  };
}

/** A handler for Escape in a text box, which then does not leave the tab. */
export function onEscape(action) {
  return (event) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    action(event);
  };
}

/** A box that holds a query and no work. keyboard.js says which keys it passes on. */
export const passingBox = (classes, label, attributes) =>
  h(`input.${classes}`, { type: "text", autocomplete: "off", "data-passing": "", "aria-label": label, ...attributes });

export function table([head, ...rows]) {
  const line = (cells, tag) => h("tr", {}, ...cells.map((cell) => h(tag, {}, cell)));
  return h("table.numbers", {}, line(head, "th"), ...rows.map((cells) => line(cells, "td")));
}

export const section = (title, ...parts) => h("section", {}, h("h3", {}, title), ...parts);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
/** The focused element as `node` sees it. Some hosts put a widget in a shadow tree. */
export const focusedNear = (node) => node.getRootNode().activeElement;
