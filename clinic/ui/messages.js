// Brings a refusal into view, and says in our own words when a download fails or the app doesn't answer.

(() => {
  if (window.clinicWatchesMessages) return;
  window.clinicWatchesMessages = true;

  const WATCH_MS = 200;
  const RECONNECTING_MS = 2000; // A shorter break mends itself, and is not worth a message.
  const LOST = "clinic is not running, or can't be reached. What was saved is safe. Start clinic again, or ask whoever runs it, and this page will carry on.";
  const NO_FILE = "The file could not be made. Its visit or model may have been deleted, so reload the page.";

  const revealed = new Set();
  function revealRefusals() {
    for (const refusal of document.querySelectorAll("[data-refusal]")) {
      if (revealed.has(refusal.dataset.refusal) || !refusal.checkVisibility()) continue;
      revealed.add(refusal.dataset.refusal);
      refusal.scrollIntoView({ block: "nearest" });
    }
  }

  function explainFailedDownloads() {
    for (const failure of document.querySelectorAll("[data-testid=stDownloadButtonError]")) {
      if (failure.textContent === NO_FILE) continue;
      failure.firstChild.nodeValue = NO_FILE; // The node itself stays, since React holds it.
      failure.role = "alert";
      failure.scrollIntoView({ block: "nearest" });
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
    explainFailedDownloads();
    watchConnection();
  }, WATCH_MS);
})();
