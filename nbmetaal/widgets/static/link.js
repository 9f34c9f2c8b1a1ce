// A widget is sent as one text, which has no address that "./dom.js" could be relative to.
// This gives each module an address in the page, so that the browser links them as they were written.

async function link(sources, entry) {
  const addresses = new Map();
  function addressOf(name) {
    if (!addresses.has(name)) {
      const linked = sources[name].replace(/ from "\.\/(.+?)";/g, (_, other) => ` from "${addressOf(other)}";`);
      const module = new Blob([linked, `\n//# sourceURL=nbmetaal/${name}`], { type: "text/javascript" });
      addresses.set(name, URL.createObjectURL(module));
    }
    return addresses.get(name);
  }
  const { default: widget } = await import(addressOf(entry));
  for (const address of addresses.values()) URL.revokeObjectURL(address);
  return widget;
}

// anywidget drops all the kernel's messages to a widget whose script took over two seconds to load,
// and a reload loads the script of every widget that the kernel still has, shown or not.
function linkedWhenShown(sources, entry) {
  let linked;
  return { render: async (context) => (await (linked ??= link(sources, entry))).render(context) };
}
