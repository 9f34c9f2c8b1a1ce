// What the person can see, and the ways to show them more.

const STEP = 8; // pixels between the points that are looked at

/** Whether a node, or `enough` pixels of a tall one, can be read now: not scrolled away, clipped or covered. */
export function isInSight(node, enough) {
  const { top, bottom, left, width, height } = node.getBoundingClientRect();
  let missing = Math.max(1, Math.floor(Math.min(height, enough) / STEP));
  for (let y = Math.max(top, 0) + STEP / 2; missing && y < Math.min(bottom, innerHeight); y += STEP) {
    if (node.contains(node.getRootNode().elementFromPoint(left + width / 2, y))) missing--;
  }
  return !missing;
}

export function reveal(...nodes) {
  for (const node of nodes) node.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
}

/** Colab and VS Code put outputs in a frame. Only an observer can tell that the frame itself is scrolled away. */
export function watchScreen(root, onFirstLook) {
  let share;
  const observer = new IntersectionObserver(
    (entries) => {
      const isFirst = share === undefined;
      const { intersectionRatio, boundingClientRect } = entries.at(-1);
      if (!boundingClientRect.height) return;
      share = intersectionRatio;
      if (isFirst) onFirstLook(share);
    },
    { threshold: [0, 0.25, 0.5, 0.75, 1] },
  );
  observer.observe(root);
  return { isFrameAway: () => window !== window.top && share < 0.5, stop: () => observer.disconnect() };
}

/** A popover lies above the whole page, whatever its cell clips, and keeps its place in the document and its focus. */
export function fullWindow(root, onChange) {
  const isOn = () => root.hasAttribute("popover");
  function set(on) {
    if (on === isOn()) return;
    root.parentElement.style.minHeight = on ? `${root.offsetHeight}px` : ""; // the notebook behind stays as it is
    root.popover = on ? "manual" : null;
    if (on) root.showPopover();
    else reveal(root);
    onChange(on);
  }
  // Whatever else takes the focus, such as a dialog about the kernel, must not lie hidden behind it.
  root.addEventListener("focusout", ({ relatedTarget }) => relatedTarget && !root.contains(relatedTarget) && set(false));
  return { isOn, set };
}
