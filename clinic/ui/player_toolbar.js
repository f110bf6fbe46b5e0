// The actions for the selected words, beside them. The few that fit come first, and the rest under More.

const TAGGED = ".edit, .reparandum, .repair, .delete";
const LONGEST_PHRASE = 6; // Words. More are selected to move them or to name them, not to tag them.
const GAP_PIXELS = 4;
const EDGE_PIXELS = 8;

// Returns the names of the actions that are likely to be wanted for these words, and of all that can be done.
function chooseActions(nodes, isWholeTurn) {
  // An "xxx" can be given its words, but has no tags.
  if (nodes.every((node) => node.matches(".no-word"))) return { fitting: [], possible: ["rewrite", "extend"] };
  const some = (selector) => nodes.some((node) => node.matches(selector));
  const isInOneTurn = nodes[0].parentElement === nodes.at(-1).parentElement;
  const isLeftOut = nodes.every((node) => node.matches(".left-out"));
  const possible = ["accept", "filler", "request", "move", "task", "extend"];
  if (some(TAGGED)) possible.push("reject");
  if (isInOneTurn) possible.push("rewrite", "repair", "false-start", "end-repair");
  if (some(".left-out")) possible.push("put-back");
  if (!isLeftOut) possible.push("leave-out");

  let fitting = ["filler", "repair", "false-start"];
  if (isLeftOut) fitting = ["put-back"];
  else if (isWholeTurn || !isInOneTurn) fitting = ["move", "task", "leave-out"];
  else if (some(TAGGED)) fitting = ["accept", "reject"];
  else if (nodes.length > LONGEST_PHRASE) fitting = ["move", "task", "leave-out"];
  return { fitting, possible };
}

class Toolbar {
  // `act` is given an action's name and its text.
  constructor(root, words, act) {
    Object.assign(this, { root, words });
    const find = (selector) => root.querySelector(selector);
    [this.form, this.box, this.more, this.others, this.hint] = ["form", "input", ".more", ".others", ".hint"].map(find);
    this.controls = [...root.querySelectorAll("[data-action]")];
    for (const control of this.controls) {
      const { action } = control.dataset;
      if (control.matches("button")) onSingleClick(control, () => act(action, ""));
      else this.listenToChoice(control, (value) => act(action, value));
    }
    this.form.onsubmit = (event) => {
      event.preventDefault();
      act("rewrite", this.box.value);
    };
    onSingleClick(this.more, () => this.expand(this.others.hidden));
    // Turns take their real height only as they come into view, and again when the window changes.
    new ResizeObserver(() => this.place()).observe(words.text);
  }

  // In a closed select box the arrows would choose each option on the way, so they open it.
  listenToChoice(select, choose) {
    select.onkeydown = (event) => {
      if (!/^(Arrow(Up|Down|Left|Right)|\w)$/.test(event.key) || !select.showPicker) return;
      event.preventDefault();
      select.showPicker();
    };
    select.onchange = () => {
      const { value } = select;
      select.selectedIndex = 0;
      choose(value);
    };
  }

  offerSpeakers(speakers) {
    let number = speakers.length + 1;
    while (speakers.includes(`Speaker ${number}`)) number++;
    const select = this.root.querySelector("[data-action=move]");
    offer(select, [["", "Move to ..."], ...speakers.map((name) => [name, name]), [`Speaker ${number}`, "a new speaker"]]);
    select.options[0].hidden = true;
  }

  draw() {
    const nodes = this.words.selected;
    const text = nodes.map((node) => node.textContent).join(" ");
    const shownFor = JSON.stringify([this.words.range, text, nodes.map((node) => node.matches(TAGGED))]);
    // The answer to an earlier correction must not undo what the user is doing here.
    if (shownFor === this.shownFor) return this.place();
    this.shownFor = shownFor;
    if (this.hasFocus) this.words.scroller.focus({ preventScroll: true });
    this.root.hidden = !nodes.length;
    say(this.hint, "");
    if (!nodes.length) return;
    const isWholeTurn = nodes.length > 1 && nodes.length === this.words.turnAt(this.words.anchor).length;
    const { fitting, possible } = chooseActions(nodes, isWholeTurn);
    for (const control of this.controls) {
      const { action } = control.dataset;
      control.hidden = !possible.includes(action);
      if (fitting.includes(action)) this.form.before(control);
      else this.others.append(control);
    }
    this.form.hidden = !possible.includes("rewrite");
    this.box.value = text;
    this.expand(false);
  }

  expand(isExpanded) {
    this.more.ariaExpanded = isExpanded;
    this.others.hidden = !isExpanded;
    this.place();
  }

  explain(text) {
    say(this.hint, text);
    this.place();
  }

  get hasFocus() {
    return this.root.matches(":focus-within");
  }

  focus() {
    this.root.querySelector(".fitting :is(button, select, input):not([hidden], [hidden] *)").focus();
  }

  // It lies above the selection, over words that were read already, unless that is out of view.
  place() {
    const { root, words } = this;
    if (root.hidden || !words.range) return;
    const { scroller } = words;
    const frame = scroller.getBoundingClientRect();
    const [first, head] = [words.range[0], words.head].map((position) => words.all[position].node.getBoundingClientRect());
    const height = root.offsetHeight + GAP_PIXELS;
    let [beside, top] = [first, first.top - height];
    if (top < frame.top) {
      beside = head;
      top = head.bottom + height <= frame.bottom || head.top - height < frame.top ? head.bottom + GAP_PIXELS : head.top - height;
    }
    root.classList.toggle("above", top < beside.top);
    const furthest = scroller.clientWidth - root.offsetWidth - EDGE_PIXELS;
    root.style.left = `${Math.max(Math.min(beside.left - frame.left - 4 * EDGE_PIXELS, furthest), EDGE_PIXELS)}px`;
    root.style.top = `${top - frame.top + scroller.scrollTop}px`;
  }
}
