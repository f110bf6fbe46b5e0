// Brings a form's refusal into view, and says in our own words when the app doesn't answer.

(() => {
  if (window.clinicWatchesMessages) return;
  window.clinicWatchesMessages = true;

  const WATCH_MS = 200;
  const RECONNECTING_MS = 2000; // A shorter break mends itself, and is not worth a message.
  const LOST = "clinic is not running, or can't be reached. What was saved is safe. Start clinic again, or ask whoever runs it, and this page will carry on.";

  const revealed = new Set();
  function revealRefusals() {
    for (const refusal of document.querySelectorAll("[data-refusal]")) {
      if (revealed.has(refusal.dataset.refusal) || !refusal.checkVisibility()) continue;
      revealed.add(refusal.dataset.refusal);
      refusal.scrollIntoView({ block: "nearest" });
    }
  }

  const banner = Object.assign(document.createElement("div"), { className: "clinic connection-lost" });
  banner.append(Object.assign(document.createElement("div"), { className: "box elevated", role: "alert", textContent: LOST }));
  let connectedAt = performance.now();
  function watchConnection() {
    if (document.querySelector("[data-test-connection-state=CONNECTED]")) {
      connectedAt = performance.now();
      banner.remove();
      return;
    }
    if (!banner.isConnected && performance.now() - connectedAt > RECONNECTING_MS) document.body.append(banner);
    // Though it is hidden, Streamlit's dialog would keep the keyboard and screen readers from the page.
    const dialog = document.querySelector("[data-testid=stDialog]");
    if (dialog?.textContent.includes("Connection error")) dialog.querySelector("button[aria-label=Close]")?.click();
  }

  setInterval(() => {
    revealRefusals();
    watchConnection();
  }, WATCH_MS);
})();
