// The transcript's words: drawing them, and which are selected and being played.
// Words enter the page only as text nodes.

const LIT_AFTER_SECONDS = 0.2; // A word stays lit this long, so that the light doesn't flicker.
const REVEAL_MARGIN_PIXELS = 40;

class Words {
  // `onSelect` is called whenever the selection changes.
  constructor(scroller, onSelect) {
    Object.assign(this, { scroller, onSelect, text: scroller.querySelector(".text") });
    this.all = []; // By position: {node, position, start, end}.
    this.timed = [];
    this.anchor = this.head = null; // Where the selection was begun, and where it was ended.
    this.place = null; // Where the keys go on from. It outlasts the selection.
  }

  // Each line is one turn's JSON. Only the turns that changed are read and drawn again.
  draw(lines) {
    const [nodes, count] = [[...this.text.children], this.all.length];
    // The last turns are matched from the end, since a correction may add or remove a turn before them.
    let kept = 0;
    while (kept < Math.min(nodes.length, lines.length) && nodes.at(-1 - kept).line === lines.at(-1 - kept)) kept++;
    const [earlierNodes, earlierLines] = [nodes, lines].map((each) => each.slice(0, each.length - kept));
    const firstKept = nodes[earlierNodes.length] ?? null;
    earlierLines.forEach((line, index) => {
      const node = earlierNodes[index];
      if (!node) this.text.insertBefore(drawTurn(line), firstKept);
      else if (node.line !== line) node.replaceWith(drawTurn(line));
    });
    earlierNodes.slice(earlierLines.length).forEach((node) => node.remove());
    this.all = [...this.text.children].flatMap((node) => node.words);
    this.all.forEach((word, position) => (word.position = position));
    this.timed = this.all.filter((word) => word.start !== null).sort((a, b) => a.start - b.start);
    // The user may have gone on to the next word before the app answered.
    if (this.all.length === count) this.select(this.anchor, this.head);
    else this.select(null);
  }

  // The first and last selected positions, or null.
  get range() {
    return this.anchor === null ? null : [Math.min(this.anchor, this.head), Math.max(this.anchor, this.head)];
  }

  get selected() {
    return this.range ? this.all.slice(this.range[0], this.range[1] + 1).map(({ node }) => node) : [];
  }

  select(anchor, head = anchor) {
    this.text.querySelectorAll(".selected").forEach((node) => node.classList.remove("selected"));
    Object.assign(this, { anchor, head });
    this.selected.forEach((node) => node.classList.add("selected"));
    if (this.range) this.place = this.range[0];
    this.onSelect();
  }

  // Returns the words of the turn that has this position.
  turnAt(position) {
    return this.all[position]?.node.closest(".turn").words;
  }

  // Returns the position at which the next disfluency begins, going forwards (1) or back (-1).
  findDisfluency(direction) {
    const isMarked = (i) => this.all[i]?.node.matches(".edit, .reparandum");
    for (let i = (this.place ?? -1) + direction; this.all[i]; i += direction) {
      if (isMarked(i) && !isMarked(i - 1)) return i;
    }
  }

  // Returns the last word that begins by this time.
  at(seconds) {
    return this.timed.findLast(({ start }) => start <= seconds);
  }

  // Lights the word that is spoken at this time, and returns it if it wasn't lit before.
  light(seconds) {
    const word = this.at(seconds);
    const lit = word && seconds < word.end + LIT_AFTER_SECONDS ? word : null;
    if (lit === this.lit) return null;
    this.lit?.node.classList.remove("playing");
    lit?.node.classList.add("playing");
    return (this.lit = lit);
  }

  reveal(position) {
    const { scroller } = this;
    const node = this.all[position]?.node;
    if (!node) return;
    const top = node.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
    if (top < 0 || top > scroller.clientHeight - REVEAL_MARGIN_PIXELS) scroller.scrollTop += top - scroller.clientHeight / 3;
  }
}

function drawTurn(line) {
  const [speaker, role, clock, pieces] = JSON.parse(line);
  const about = role === speaker.toLowerCase() ? clock : `${role} ${clock}`;
  const who = element("div", "who", speaker, element("span", "quiet", about));
  const text = element("div", "");
  const node = element("div", "turn", who, text);
  who.title = "Select this turn";
  Object.assign(node, { line, words: [] });
  for (const [content, classes, isSpoken, start, end] of pieces) {
    const span = element("span", isSpoken ? `word ${classes}` : classes, content);
    span.piece = { node: span, position: null, start, end }; // `draw` numbers the words.
    if (start !== null) span.dataset.start = start;
    if (isSpoken) node.words.push(span.piece);
    text.append(span, " ");
  }
  return node;
}
