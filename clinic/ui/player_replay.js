// Shows the tags arriving word by word, and being revised.

const REPLAY_STEP_MS = 450;

function replay(panel, { speaker, words, steps }) {
  const note = ` ${speaker}, as the tagger hears it. Faint words may still change; an outline marks a revised tag.`;
  const line = element("div", "");
  panel.replaceChildren(element("div", "quiet", button("", "Close", () => (panel.hidden = true)), note), line);
  panel.hidden = false;
  const show = (index) => {
    const { classes, settled } = steps[index];
    const spans = classes.map((own, i) => {
      const changed = i < index && steps[index - 1].classes[i] !== own;
      return element("span", `${own} ${i < settled ? "" : "open"} ${changed ? "changed" : ""}`, words[i]);
    });
    line.replaceChildren(...spans.flatMap((span) => [span, " "]));
    if (index + 1 < steps.length) panel.timer = setTimeout(show, REPLAY_STEP_MS, index + 1);
  };
  clearTimeout(panel.timer);
  show(0);
}
