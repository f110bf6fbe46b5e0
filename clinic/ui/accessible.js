// Mends what Streamlit's own markup lacks for a keyboard, or for legible text.

(() => {
  if (window.clinicMendsMarkup) return;
  window.clinicMendsMarkup = true;

  // A panel that scrolls, with nothing in it that takes the focus, can't be scrolled by keys.
  function letPanelsTakeFocus() {
    for (const panel of document.querySelectorAll(".stVerticalBlock[overflow=auto]:not([tabindex])")) panel.tabIndex = 0;
  }
  letPanelsTakeFocus();
  new MutationObserver(letPanelsTakeFocus).observe(document.body, { childList: true, subtree: true });

  // Popovers and dialogs lie outside the app's element. In the dark theme they would get the light one's colours.
  const app = document.querySelector(".stApp");
  const shareScheme = () => (document.body.style.colorScheme = getComputedStyle(app).colorScheme);
  shareScheme();
  new MutationObserver(shareScheme).observe(app, { attributeFilter: ["class"] });
})();
