// The transcript that plays and takes corrections. It joins the words, their toolbar, the keys and the sound.

const LEAD_IN_SECONDS = 1; // Heard before a disfluency that was stepped to.
const HISTORY_VERBS = { undo: "Undo", redo: "Redo" };

class Player {
  constructor(root) {
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    this.words = new Words(this.find(".turns"), () => this.selectionChanged());
    this.toolbar = new Toolbar(this.find(".toolbar"), this.words, (action, text) => this.act(action, text));
    this.error = this.find(".error");
    this.passed = new Set(); // The first words of the uncertain repairs that were stepped to.

    const onJump = (node, jump) =>
      (node.onclick = ({ detail }) => {
        if (detail) this.focus(); // From the keyboard, the button keeps the focus, to be pressed again.
        jump();
      });
    root.querySelectorAll("[data-step]").forEach((node) => onJump(node, () => this.step(Number(node.dataset.step))));
    onJump(this.find("[data-uncertain]"), () => this.leastCertain());
    root.querySelectorAll("[data-history]").forEach((node) => onSingleClick(node, () => this.takeStep(node.dataset.history)));
    onSingleClick(this.find("[data-replay]"), () => this.ask("replay", "", [this.words.place ?? 0, 0]));
    this.listenToWords();
    this.listenToPage();
    keepFittedToWindow(root.getRootNode().host, this.listening.signal);
  }

  update(data, send) {
    const before = this.data ?? {};
    Object.assign(this, { data, send, requests: Requests.of(data.recording) });
    for (const [action, verb] of Object.entries(HISTORY_VERBS)) {
      const title = data[action] ? `${verb}: ${data[action]}` : `There is nothing to ${action}`;
      Object.assign(this.find(`[data-history=${action}]`), { disabled: !data[action], title });
    }
    if (data.revision !== before.revision) this.tell("");
    if (String(data.speakers) !== String(before.speakers)) this.toolbar.offerSpeakers(data.speakers);
    if (data.turns !== before.turns) this.words.draw(data.turns.split("\n").filter(Boolean));
    this.requests.receive(data.answer);
  }

  listenToWords() {
    const { text } = this.words;
    let draggedFrom = null;
    text.onclick = (event) => this.clicked(event);
    text.onpointerdown = ({ target, shiftKey }) => {
      draggedFrom = target.piece?.position ?? null;
      // A click beside the words puts the toolbar away, since it may cover the word that is wanted next.
      if (!(target.piece || target.closest(".who") || shiftKey || this.isExtending)) this.words.select(null);
    };
    text.onpointerover = ({ target, buttons }) => {
      const position = target.piece?.position ?? null;
      if (buttons !== 1 || draggedFrom === null || position === null) return;
      this.toolbar.root.inert = true; // Or it would hide words from the pointer.
      this.words.select(draggedFrom, position);
    };
    this.endDrag = () => {
      draggedFrom = null;
      this.toolbar.root.inert = false;
    };
  }

  // The keys, and the quotes in the tabs beside the transcript.
  listenToPage() {
    window.clinicPlayer?.listening.abort();
    window.clinicPlayer = this;
    this.listening = new AbortController();
    const options = { signal: this.listening.signal, capture: true };
    const on = (type, handle) => document.addEventListener(type, (event) => this.root.isConnected && handle(event), options);
    on("keydown", (event) => handleKey(event, this));
    on("pointerdown", () => (this.usesPointer = true));
    on("pointerup", this.endDrag);
    on("click", ({ target, detail }) => {
      // A double click's second half would reject the quote that moves up.
      const rejected = detail !== 2 && target.closest(".not-one")?.dataset;
      if (rejected) this.ask("not-one", rejected.sign, [Number(rejected.from), Number(rejected.to)]);
      const quote = target.closest("[data-first]")?.dataset;
      if (quote) this.visit(Number(quote.first), Number(quote.last));
    });
  }

  clicked({ target, shiftKey }) {
    const turn = target.closest(".who")?.parentElement.words;
    const [from, to] = turn ? [turn[0], turn.at(-1)] : [target.piece, target.piece];
    if (!from) return;
    if ((shiftKey || this.isExtending) && this.words.range && to.position !== null) {
      return this.words.select(this.words.anchor, to.position);
    }
    if (from.position !== null) this.words.select(from.position, to.position);
    window.clinicSound?.play(from.start);
  }

  selectionChanged() {
    this.isExtending = false;
    if (this.toolbar.root.contains(this.error)) say(this.error, "");
    this.toolbar.draw();
  }

  focus() {
    this.words.scroller.focus({ preventScroll: true });
  }

  // The first and last selected positions, or null.
  get selection() {
    return this.words.range;
  }

  // Selects these words, brings them into view, and plays from `leadSeconds` before them.
  visit(first, last = first, leadSeconds = 0) {
    const word = this.words.all[first];
    if (!word) return;
    this.words.reveal(first);
    this.words.select(first, last);
    if (word.start !== null) window.clinicSound?.play(word.start - leadSeconds);
  }

  // Plays these words and no more, and selects them so that they can be retyped.
  hear(first, last) {
    this.visit(first, last);
    const [start, end] = [this.words.all[first]?.start, this.words.all[last]?.end];
    if (start != null) window.clinicSound?.playBetween(start, end ?? Infinity);
  }

  moveByWord(direction, isExtending) {
    const { range, head, place, all } = this.words;
    const within = (position) => Math.min(Math.max(position, 0), all.length - 1);
    this.focus();
    if (range && isExtending) return this.extendTo(within(head + direction));
    const from = range ? range[direction > 0 ? 1 : 0] : place;
    this.visit(within(from === null ? 0 : from + direction));
  }

  moveByTurn(direction, isExtending) {
    const { range, head, place } = this.words;
    const present = this.words.turnAt(head ?? place);
    const turn = this.words.turnAt(present ? present.at(direction > 0 ? -1 : 0).position + direction : 0);
    if (!turn) return;
    if (range && isExtending) this.extendTo(turn.at(direction > 0 ? -1 : 0).position);
    else this.visit(turn[0].position, turn.at(-1).position);
  }

  extendTo(position) {
    this.words.reveal(position);
    this.words.select(this.words.anchor, position);
  }

  step(direction) {
    const position = this.words.findDisfluency(direction);
    this.tell(position === undefined ? `There is no ${direction > 0 ? "later" : "earlier"} disfluency.` : "");
    this.visit(position, position, LEAD_IN_SECONDS);
  }

  leastCertain() {
    // A repair that was settled a moment ago is still listed, until the app answers.
    const pending = this.requests.from(this);
    const repairs = this.data.uncertain.filter(([start]) => !pending.some(({ first, last }) => first <= start && start <= last));
    if (!repairs.length) return this.tell("No repair of the tagger's is left to check.");
    if (repairs.every(([first]) => this.passed.has(first))) this.passed.clear();
    const index = repairs.findIndex(([first]) => !this.passed.has(first));
    const [first, last, probability] = repairs[index];
    this.passed.add(first);
    this.visit(first, last, LEAD_IN_SECONDS);
    this.toolbar.explain(`The tagger is ${Math.round(100 * probability)}% sure of this repair: ${index + 1} of ${repairs.length} unchecked.`);
  }

  // The timeline calls this when the user goes to a place in it. N and P then go on from there.
  goTo(position) {
    this.words.reveal(position);
    this.words.place = position;
  }

  // The sound calls this as it plays. The text holds still while the user is working in it.
  follow(seconds) {
    const word = this.words.light(seconds);
    if (word && !this.words.scroller.matches(":hover") && !this.toolbar.hasFocus) this.words.reveal(word.position);
  }

  act(action, text) {
    if (action === "extend") {
      this.toolbar.expand(false);
      this.toolbar.explain("Click the last word.");
      this.isExtending = true;
    } else if (action === "task" && text === "test") {
      window.clinicChecklist?.addFromSelection();
    } else {
      const { anchor, head, range, all } = this.words;
      // The selection goes at once, so that the next key acts on other words. A refusal brings it back.
      this.ask(action, text, range, () => {
        if (this.words.range || this.words.all.length !== all.length) return;
        this.words.select(anchor, head);
        if (action === "rewrite") this.toolbar.box.value = text;
      });
      this.words.select(null);
    }
  }

  // Until the app answers, Undo and Redo still name the step that was asked for, so another press is the same wish.
  takeStep(action) {
    if (this.requests.from(this).at(-1)?.action !== action) this.ask(action);
  }

  ask(action, text = "", [first, last] = [0, 0], onRefusal = () => {}) {
    say(this.error, "");
    this.requests.add(this, { action, text, first, last }, (answer) => {
      this.showWaiting();
      if (answer.error) {
        onRefusal();
        this.showError(answer.error);
      }
      if (answer.status) this.tell(answer.status);
      if (answer.replay) replay(this.find(".replay"), answer.replay);
    });
    this.showWaiting();
  }

  showWaiting() {
    const isWaiting = this.requests.from(this).length > 0;
    this.root.classList.toggle("waiting", isWaiting);
    // While this is set, printing, downloads and links to other pages are held back.
    this.root.getRootNode().host.toggleAttribute("data-saving", isWaiting);
  }

  tell(text) {
    Object.assign(this.find(".status"), { textContent: text, title: text });
  }

  // An error goes where the user is looking: beside the selected words, if there are any.
  showError(text) {
    if (this.words.range) this.toolbar.root.append(this.error);
    else this.find(".replay").before(this.error);
    say(this.error, text);
    this.toolbar.place();
    this.error.scrollIntoView({ block: "nearest" });
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".player");
  root.player ??= new Player(root);
  root.player.update(data, setTriggerValue);
}
