// Review's keys. They work anywhere on the page, except on a control that has its own use for them.

const TAKES_TEXT = "input, textarea, select:not(.speed), [contenteditable], [role=combobox], [role=listbox]";
const TAKES_SIDE_ARROWS = "[role=tab], [role=slider], [role=menuitem], [role=grid]";
const TAKES_SPACE = "button, summary, [role=tab], [role=menuitem]";

// Returns what a key does, or nothing if it is left to the browser.
function actionOfKey({ key, shiftKey }, target, player) {
  const { words, toolbar } = player;
  const sound = window.clinicSound;
  const isInToolbar = toolbar.root.contains(target);
  if (key === "Escape" && player.root.contains(target) && !player.find(":popover-open")) return () => words.select(null);
  if (target.matches(TAKES_TEXT)) return;
  const side = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (side && !target.matches(TAKES_SIDE_ARROWS)) return () => player.moveByWord(side, shiftKey);
  // A button that was clicked keeps the focus, but whoever then presses Space doesn't mean to click it again.
  const isForControl = target.matches(TAKES_SPACE) && !player.usesPointer && !sound?.isPlaying;
  if (key === " " && !isForControl) return () => sound?.toggle();
  if (target === words.scroller || isInToolbar) {
    const upOrDown = { ArrowUp: -1, ArrowDown: 1 }[key];
    if (upOrDown) return () => player.moveByTurn(upOrDown, shiftKey);
    if (key === "Enter" && words.range && !isInToolbar) return () => toolbar.focus();
  }
  const jump = { n: () => player.step(1), p: () => player.step(-1), u: () => player.leastCertain() }[key.toLowerCase()];
  return jump && (() => (player.focus(), jump()));
}

function handleKey(event, player) {
  // Some browsers send a keydown without a key when they fill in a form.
  if (!event.key || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Tab" || event.key === "Enter") player.usesPointer = false;
  const action = actionOfKey(event, event.composedPath()[0], player);
  if (!action) return;
  event.preventDefault();
  action();
}
