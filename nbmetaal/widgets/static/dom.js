// Small helpers. Data only ever enters the page as text nodes, never as markup.

/** h("p.note", {title: "…"}, "text", child): an element whose classes get the prefix "nbm-". */
function h(name, attributes = {}, ...children) {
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

function button(name, label, key, onclick) {
  const node = h(`button.button.${name}`, { type: "button", onclick }, label);
  if (key) {
    node.append(h("kbd", { "aria-hidden": true }, key));
    node.setAttribute("aria-keyshortcuts", key);
  }
  return node;
}

/** Screen readers repeat a live region whenever it is written, so write only what differs. */
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function debounced(action, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

const isEnter = (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && !event.repeat;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => share.toLocaleString("en", { style: "percent", maximumSignificantDigits: 2 });

function amount(value, minutes) {
  return value.toLocaleString("en", { minimumFractionDigits: minutes ? 0 : 2, maximumFractionDigits: minutes ? 1 : 4 });
}

function numberForm(label, input, action, onsubmit) {
  const go = button("plain", action, "", () => {});
  go.type = "submit";
  const submit = (event) => (event.preventDefault(), onsubmit());
  return h("form.tools", { onsubmit: submit }, h("label", {}, label, input), go);
}

const section = (title, ...parts) => h("section", {}, h("h4", {}, title), ...parts);
