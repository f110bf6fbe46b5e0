// Makes the transcript and the tabs beside it fill the first screen, whatever stands above them.

const FOOT_PIXELS = 8;
const LEAST_PIXELS = 280; // In a smaller window, the page scrolls.

function keepFittedToWindow(transcript, signal) {
  const page = transcript.closest(".st-key-review");
  const scroller = transcript.closest("[data-testid=stMain]");
  const fitFrom = (name, node) => {
    if (!node) return;
    const room = innerHeight - node.getBoundingClientRect().top - scroller.scrollTop - FOOT_PIXELS;
    page.style.setProperty(name, `${Math.max(Math.floor(room), LEAST_PIXELS)}px`);
  };
  const fit = () => {
    const tabs = page.querySelector(".st-key-beside");
    if (tabs) observer.observe(tabs);
    fitFrom("--transcript-height", transcript);
    fitFrom("--tab-height", [...page.querySelectorAll("[role=tabpanel]")].find((panel) => panel.offsetHeight));
  };
  // Changing a size within the observer's own call would be reported as a loop.
  const observer = new ResizeObserver(() => requestAnimationFrame(fit));
  [scroller, page.closest("[data-testid=stMainBlockContainer]"), page].forEach((node) => observer.observe(node));
  // The tabs are drawn after the transcript, and may not change the page's height.
  const arrivals = new MutationObserver(() => {
    if (!page.querySelector("[role=tabpanel]")) return;
    arrivals.disconnect();
    fit();
  });
  arrivals.observe(page, { childList: true, subtree: true });
  signal.onabort = () => [observer, arrivals].forEach((each) => each.disconnect());
}
