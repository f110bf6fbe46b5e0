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
    this.shown = []; // Each turn's data as JSON, so that a correction redraws only what changed.
    this.anchor = this.head = null; // Where the selection was begun, and where it was ended.
    this.place = null; // Where the keys go on from. It outlasts the selection.
  }

  draw(turns) {
    const [old, nodes, count] = [this.shown, [...this.text.children], this.all.length];
    this.all = [];
    this.shown = turns.map((turn) => JSON.stringify(turn));
    turns.forEach((turn, index) => {
      let node = nodes[index];
      if (old[index] !== this.shown[index]) {
        const fresh = drawTurn(turn);
        node ? node.replaceWith(fresh) : this.text.append(fresh);
        node = fresh;
      }
      for (const word of node.words) this.all[word.position] = word;
    });
    nodes.slice(turns.length).forEach((node) => node.remove());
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

function drawTurn([speaker, role, clock, pieces]) {
  const about = role === speaker.toLowerCase() ? clock : `${role} ${clock}`;
  const who = element("div", "who", speaker, element("span", "quiet", about));
  const text = element("div", "");
  const node = element("div", "turn", who, text);
  who.title = "Select this turn";
  node.words = [];
  for (const [content, classes, position, start, end] of pieces) {
    const span = element("span", position === null ? classes : `word ${classes}`, content);
    span.piece = { node: span, position, start, end };
    if (start !== null) span.dataset.start = start;
    if (position !== null) node.words.push(span.piece);
    text.append(span, " ");
  }
  return node;
}
