// Talking to the kernel. A command is acknowledged by the next view; a lookup has a reply of its own.

const ASK_AGAIN = 60; // milliseconds until a lookup that is still running is asked for again
export const NO_KERNEL = "The kernel has not replied. Wait if it is busy; if it was restarted, run the cells again.";

export function connect(model) {
  const replies = new Map();
  const newId = () => Math.random().toString(36).slice(2);
  model.on("msg:custom", (reply, buffers) => replies.get(reply.id)?.(reply, buffers));

  /** The message's id, or null if the kernel is gone. */
  function send(message) {
    try {
      model.send(message);
      return message.id;
    } catch {
      return null;
    }
  }

  return {
    command: (name, details = {}) => send({ id: newId(), do: name, with: details }),
    look(name, details = {}) {
      const request = { id: newId(), look: name, with: details };
      return new Promise((resolve, reject) => {
        const ask = () => send(request) || reject(new Error(NO_KERNEL));
        replies.set(request.id, (reply, buffers) => {
          if (reply.pending) return setTimeout(ask, ASK_AGAIN);
          replies.delete(request.id);
          if (reply.error) reject(new Error(reply.error));
          else resolve(buffers?.[0] ?? reply.result);
        });
        ask();
      });
    },
  };
}

/** A lookup whose result is used only if no newer one was started meanwhile. */
export function latestOnly(panel, name) {
  let latest = 0;
  return async (details, use, failed = (error) => panel.say(error.message, "bad")) => {
    const mine = ++latest;
    try {
      const result = await panel.kernel.look(name, details);
      if (mine === latest) use(result);
    } catch (error) {
      if (mine === latest) failed(error);
    }
  };
}
