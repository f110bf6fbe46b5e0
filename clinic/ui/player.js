// The transcript that plays and takes corrections. Words enter the page only as text nodes.

const LEAD_IN = 1; // Seconds heard before a disfluency that was stepped to.
const MARGIN = 0.3; // Seconds heard before and after an answer, whose times may be a little off.
const REPLAY_STEP = 450; // Milliseconds.
const PATIENCE = 10_000; // Milliseconds.
const NO_ANSWER = "The app has not answered, so your last change may not be saved. If it is stopped, start it and try again.";
const STEPS = { undo: { verb: "Undo", done: "Undone" }, redo: { verb: "Redo", done: "Redone" } };

class Player {
  constructor(root) {
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    this.audio = this.find("audio");
    this.turns = this.find(".turns");
    this.words = []; // By position: {node, start, end}.
    this.shown = []; // Each turn's data as JSON, so that a correction redraws only what changed.
    this.first = this.last = this.anchor = null;

    this.turns.onclick = (event) => this.clicked(event);
    this.extend = this.find("[data-extend]");
    this.extend.onclick = () => (this.extend.ariaPressed = this.extend.ariaPressed !== "true");
    for (const button of root.querySelectorAll("[data-step]")) {
      button.onclick = () => this.step(Number(button.dataset.step));
    }
    this.passed = new Set(); // The first words of the uncertain repairs that were stepped to.
    this.find("[data-uncertain]").onclick = () => this.leastCertain();
    for (const button of root.querySelectorAll("[data-action]")) {
      // A double click is one wish: on Undo, its second half would drop another correction.
      button.onclick = ({ detail }) => detail !== 2 && this.ask(button.dataset.action);
    }
    this.leaveOut = this.find("[data-action=leave-out]");
    this.find("form").onsubmit = (event) => {
      event.preventDefault();
      this.ask("rewrite", this.find("input").value);
    };
    for (const select of root.querySelectorAll("select")) {
      select.onchange = () => {
        if (select.name === "task" && select.value === "test") window.clinicChecklist?.addFromSelection();
        else this.ask(select.name, select.value);
        select.selectedIndex = 0;
      };
    }
    this.audio.onpause = () => this.audio.paused && (this.stopAt = Infinity);
    this.audio.onplay = this.audio.onseeked = () => this.follow();
    this.listenToPage();
  }

  update(data, send) {
    const before = this.data ?? {};
    [this.data, this.send] = [data, send];
    this.audio.hidden = !data.audio;
    this.find(".no-audio").hidden = Boolean(data.audio);
    if (data.audio && data.audio !== before.audio) this.audio.src = data.audio;
    for (const [action, { verb }] of Object.entries(STEPS)) {
      const title = data[action] ? `${verb}: ${data[action]}` : `There is nothing to ${action}`;
      Object.assign(this.find(`[data-action=${action}]`), { disabled: !data[action], title });
    }
    // A mark given in the Tests tab changes no word, and must not clear one that is being retyped.
    if (data.revision !== before.revision) {
      this.find(".stepped").hidden = true;
      if (this.asked || data.turns !== before.turns) this.draw();
    }
    if (data.answer && data.answer.to === this.asked) {
      this.asked = null;
      this.answered(data.answer);
    }
  }

  answered({ error, replay }) {
    clearTimeout(this.patience);
    this.root.classList.remove("waiting");
    this.find(".error").hidden = !error;
    this.find(".error").textContent = error ?? "";
    if (!error && this.stepped) Object.assign(this.find(".stepped"), { textContent: this.stepped, hidden: false });
    if (replay) this.replay(replay);
  }

  draw() {
    const turns = JSON.parse(this.data.turns);
    const [old, nodes] = [this.shown, [...this.turns.children]];
    this.select(null);
    this.words = [];
    this.shown = turns.map((turn) => JSON.stringify(turn));
    turns.forEach((turn, index) => {
      let node = nodes[index];
      if (old[index] !== this.shown[index]) {
        const fresh = this.drawTurn(turn);
        node ? node.replaceWith(fresh) : this.turns.append(fresh);
        node = fresh;
      }
      for (const word of node.words) this.words[word.position] = word;
    });
    nodes.slice(turns.length).forEach((node) => node.remove());
    this.timed = this.words.filter((word) => word.start !== null).sort((a, b) => a.start - b.start);

    let number = this.data.speakers.length + 1;
    while (this.data.speakers.includes(`Speaker ${number}`)) number++;
    this.find("select[name=move]").replaceChildren(
      new Option("Move to ...", ""),
      ...this.data.speakers.map((name) => new Option(name, name)),
      new Option("a new speaker", `Speaker ${number}`),
    );
  }

  drawTurn([speaker, role, clock, pieces]) {
    const who = element("div", "who", speaker, element("span", "quiet", `${role} ${clock}`));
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

  clicked({ target, shiftKey }) {
    const turn = target.closest(".who")?.parentElement.words;
    const [from, to] = turn ? [turn[0], turn.at(-1)] : [target.piece, target.piece];
    if (!from) return;
    const extending = shiftKey || this.extend.ariaPressed === "true";
    this.extend.ariaPressed = false;
    if (extending && this.anchor !== null && to.position !== null) {
      return this.select(this.anchor, to.position);
    }
    if (from.position !== null) this.select(from.position, to.position);
    this.play(from.start);
  }

  pressed(event) {
    const action = {
      n: () => this.step(1),
      p: () => this.step(-1),
      u: () => this.leastCertain(),
      " ": () => (this.audio.paused ? this.play(this.audio.currentTime) : this.audio.pause()),
      ArrowRight: () => this.visit(Math.min((this.last ?? -1) + 1, this.words.length - 1), 0),
      ArrowLeft: () => this.visit(Math.max((this.first ?? 1) - 1, 0), 0),
    }[event.key];
    const target = event.composedPath()[0];
    // Letters work anywhere outside a box. Space and the arrows have other uses on a page.
    const isOurs = /^[npu]$/.test(event.key) || target === this.turns;
    if (!action || !isOurs || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches("input, textarea, select, [contenteditable]")) return;
    event.preventDefault();
    action();
  }

  select(anchor, other = anchor) {
    const chosen = () => (this.first === null ? [] : this.words.slice(this.first, this.last + 1));
    chosen().forEach(({ node }) => node.classList.remove("selected"));
    this.anchor = anchor;
    this.find(".certainty").hidden = true;
    [this.first, this.last] = anchor === null ? [null, null] : [anchor, other].sort((a, b) => a - b);
    const nodes = chosen().map(({ node }) => node);
    nodes.forEach((node) => node.classList.add("selected"));
    this.find(".tools").disabled = anchor === null;
    this.find("input").value = nodes.map((node) => node.textContent).join(" ");
    const out = nodes.length && nodes.every((node) => node.classList.contains("left-out"));
    this.leaveOut.dataset.action = out ? "put-back" : "leave-out";
    this.leaveOut.textContent = out ? "Put back" : "Leave out";
    if (anchor !== null) this.place = this.first;
  }

  step(direction) {
    const marked = (i) => this.words[i]?.node.matches(".edit, .reparandum");
    for (let i = (this.place ?? -1) + direction; this.words[i]; i += direction) {
      if (marked(i) && !marked(i - 1)) return this.visit(i, LEAD_IN);
    }
  }

  leastCertain() {
    const repairs = this.data.uncertain;
    if (repairs.every(([first]) => this.passed.has(first))) this.passed.clear();
    const index = repairs.findIndex(([first]) => !this.passed.has(first));
    let status = "No repair of the tagger's is left to check.";
    if (index >= 0) {
      const [first, last, probability] = repairs[index];
      this.passed.add(first);
      this.visit(first, LEAD_IN, last);
      status = `The tagger is ${Math.round(100 * probability)}% sure of this repair: ${index + 1} of ${repairs.length} unchecked. Accept or reject it.`;
    }
    Object.assign(this.find(".certainty"), { textContent: status, hidden: false });
  }

  visit(position, lead, last = position) {
    const word = this.words[position];
    if (!word) return;
    this.select(position, last);
    this.reveal(word.node);
    this.play(word.start === null ? null : Math.max(word.start - lead, 0));
  }

  // The first and last selected positions, or null.
  get selection() {
    return this.first === null ? null : [this.first, this.last];
  }

  // Plays these words and no more, and selects them so that they can be retyped.
  hear(first, last) {
    this.visit(first, MARGIN, last);
    const end = this.words[last]?.end;
    if (end) this.stopAt = end + MARGIN;
  }

  hearTimes(start, end) {
    this.play(Math.max(start - MARGIN, 0));
    this.stopAt = end + MARGIN;
  }

  scrollTo(position) {
    if (this.words[position]) this.reveal(this.words[position].node);
  }

  // What lies elsewhere on the page: a quote, or a point on the timeline.
  listenToPage() {
    window.clinicPlayer?.listening.abort();
    window.clinicPlayer = this;
    this.listening = new AbortController();
    const on = (type, handle) =>
      document.addEventListener(type, (event) => this.root.isConnected && handle(event), {
        signal: this.listening.signal,
        capture: true,
      });
    on("keydown", (event) => this.pressed(event));
    on("click", ({ target, detail }) => {
      // A double click's second half would reject the quote that moves up.
      const rejected = detail !== 2 && target.closest(".not-one")?.dataset;
      if (rejected) this.ask("not-one", rejected.sign, [Number(rejected.from), Number(rejected.to)]);
      const quote = target.closest("[data-first]")?.dataset;
      if (quote) this.visit(Number(quote.first), 0, Number(quote.last));
    });
    on("pointerover", ({ target }) => {
      const plot = target.closest(".st-key-timeline .js-plotly-plot");
      // Removing it first keeps it from being added twice.
      plot?.removeListener?.("plotly_click", this.pointClicked);
      plot?.on?.("plotly_click", this.pointClicked);
    });
  }

  pointClicked = ({ points: [point] }) => {
    if (!this.root.isConnected) return;
    this.root.scrollIntoView({ block: "nearest" });
    this.visit(point.customdata, 0);
    // A silence's point lies at its start, before the word that ends it.
    if (point.x < this.words[point.customdata].start) this.play(point.x);
  };

  reveal(node) {
    const top = node.getBoundingClientRect().top - this.turns.getBoundingClientRect().top;
    if (top < 0 || top > this.turns.clientHeight - 40) {
      this.turns.scrollTop += top - this.turns.clientHeight / 3;
    }
  }

  play(time) {
    if (time === null || !this.data.audio) return;
    this.stopAt = Infinity;
    this.audio.currentTime = time;
    // A newer click interrupts this one, which the browser reports as an error.
    this.audio.play().catch(() => {});
  }

  follow() {
    cancelAnimationFrame(this.frame);
    const time = this.audio.currentTime + 0.001;
    if (time > this.stopAt) this.audio.pause();
    const word = this.timed.findLast(({ start }) => start <= time);
    const node = word && time < word.end + 0.2 ? word.node : null;
    if (node !== this.playing) {
      this.playing?.classList.remove("playing");
      node?.classList.add("playing");
      this.playing = node;
      if (node && !this.turns.matches(":hover")) this.reveal(node);
    }
    if (!this.audio.paused) this.frame = requestAnimationFrame(() => this.follow());
  }

  ask(action, text = "", [first, last] = this.selection ?? [0, 0]) {
    if (this.root.classList.contains("waiting")) return;
    this.asked = Math.random();
    this.stepped = action in STEPS && `${STEPS[action].done}: ${this.data[action]}.`;
    this.root.classList.add("waiting");
    // No answer comes while the app is stopped. A late one is still safe, by its revision.
    this.patience = setTimeout(() => this.answered({ error: NO_ANSWER }), PATIENCE);
    this.send("request", { id: this.asked, action, text, first, last, revision: this.data.revision });
  }

  replay({ speaker, words, steps }) {
    const close = element("button", "", "Close");
    const note = ` ${speaker}, as the tagger hears it. Faint words may still change; an outline marks a revised tag.`;
    const line = element("div", "");
    const panel = this.find(".replay");
    panel.replaceChildren(element("div", "quiet", close, note), line);
    panel.hidden = false;
    close.onclick = () => (panel.hidden = true);
    const show = (index) => {
      const { classes, settled } = steps[index];
      const spans = classes.map((own, i) => {
        const changed = i < index && steps[index - 1].classes[i] !== own;
        return element("span", `${own} ${i < settled ? "" : "open"} ${changed ? "changed" : ""}`, words[i]);
      });
      line.replaceChildren(...spans.flatMap((span) => [span, " "]));
      if (index + 1 < steps.length) this.timer = setTimeout(show, REPLAY_STEP, index + 1);
    };
    clearTimeout(this.timer);
    show(0);
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".player");
  root.player ??= new Player(root);
  root.player.update(data, setTriggerValue);
}
