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
