// Mends what Streamlit's own markup lacks for a keyboard or a screen reader.

(() => {
  if (window.clinicMendsMarkup) return;
  window.clinicMendsMarkup = true;

  // Each selector matches only what is not mended yet.
  const MENDS = {
    // A panel that scrolls, with nothing in it that takes the focus, can't be scrolled by keys.
    ".stVerticalBlock[overflow=auto]:not([tabindex])": (panel) => (panel.tabIndex = 0),
  };

  function mend() {
    for (const [selector, change] of Object.entries(MENDS)) document.querySelectorAll(selector).forEach(change);
  }

  mend();
  new MutationObserver(mend).observe(document.body, { childList: true, subtree: true });
})();
