// Refuses or delays the clicks that a hurried user doesn't mean, or makes too soon. It runs before any button's own code.

(() => {
  if (window.clinicGuardsClicks) return;
  window.clinicGuardsClicks = true;

  const DOUBLE_CLICK_MS = 600;
  const SAME_SPOT_PIXELS = 4;
  let last = null;

  // The browser may reuse one element for another button, so what counts is its key and label.
  const identity = (button) => `${button?.closest("[class*=st-key-]")?.className.match(/st-key-\S+/)} ${button?.textContent}`;

  // A second click on Done would interrupt the first on its way to the next visit.
  const LEADS_AWAY = "[class*=st-key-done-]";

  // The second half of a double click, on Done or on a button that the first half brought under the pointer.
  function isStray(event, button) {
    if (!event.detail) return false; // The keyboard pressed it.
    const now = { time: event.timeStamp, x: event.clientX, y: event.clientY, identity: identity(button) };
    const isRepeat = last && now.time - last.time < DOUBLE_CLICK_MS && Math.hypot(now.x - last.x, now.y - last.y) < SAME_SPOT_PIXELS;
    if (isRepeat && (now.identity !== last.identity || button.closest(LEADS_AWAY))) return true;
    last = now;
    return false;
  }

  // Python learns of an upload only once it is complete, and would go ahead without it.
  const isTooEarly = (button) => button.closest(".st-key-analyse") && document.querySelector("[data-testid=stFileChipIconSpinner]");

  // A click on Download also sends the text that was just typed, on which the file may depend.
  const ANSWER_MS = 500; // By then the page has begun to run again.
  const DOWNLOADS = "[data-testid=stDownloadButton] button";
  let typedAt = -Infinity;
  addEventListener("change", ({ target }) => target.type === "text" && (typedAt = performance.now()), true);
  const isSaving = () => document.querySelector("[data-saving]"); // Set by grid.js.
  const isCatchingUp = () =>
    isSaving() || performance.now() - typedAt < ANSWER_MS || !document.querySelector("[data-test-script-state=notRunning]");
  // Going to another page would drop the edits that a table has yet to save.
  const PAGE_LINKS = "a[data-testid=stTopNavLink], a[data-testid=stTopNavDropdownLink], a[data-testid=stPageLink-NavLink]";

  // Puts off a click on one of the elements that match `selector` for as long as `mustWait` holds.
  let held = null;
  function isHeld(event, selector, mustWait) {
    const label = event.target.closest(selector)?.textContent;
    if (!event.isTrusted || !label || !mustWait()) return false;
    clearInterval(held);
    held = setInterval(() => {
      if (mustWait()) return;
      clearInterval(held);
      [...document.querySelectorAll(selector)].find((each) => each.textContent === label && each.checkVisibility())?.click();
    }, 100);
    return true;
  }

  addEventListener("click", (event) => {
    const button = event.composedPath().find((node) => node.localName === "button");
    const isRefused = button && (isStray(event, button) || isTooEarly(button));
    if (isRefused || isHeld(event, DOWNLOADS, isCatchingUp) || isHeld(event, PAGE_LINKS, isSaving)) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  }, true);
})();
