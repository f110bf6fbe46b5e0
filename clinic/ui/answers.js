// The Tests tab: each test with its answers, to hear, mark and confirm. Words enter the page only as text nodes.

const PATIENCE_MS = 20_000;
const NO_ANSWER = "The app has not answered, so your last change may not be saved. If it is stopped, start it and try again.";
const MARK_KEYS = { c: "correct", r: "repeat", e: "intrusion", x: "no_answer" };
const UNIT_MARKS = { correct: "Granted", no_answer: "Not granted" };
const KEYS_HINT = "Keys: ↑ and ↓ go from answer to answer; C, R, E and X mark it.";
const UNIT_KEYS_HINT = "Keys: ↑ and ↓ go from unit to unit; C grants it, and X takes it away.";
const CUE_LABELS = { category: "Category", letter: "Letter", word_list: "Trial", story: "Recall", picture: "Picture" };
const KINDS_WITH_ITEMS = ["word_list", "story", "picture"];
const NEW_TEST = { kind: "category", cue: "animals", name: "", seconds: "", rules: "", norms: "", items: "", from: "", to: "", clock: "" };

// A double click is one wish, so its second half does nothing, whatever has come to lie under it.
function onSingleClick(node, action) {
  node.onclick = (event) => (event.detail > 1 ? event.preventDefault() : action());
  return node;
}

function button(className, text, action) {
  return onSingleClick(Object.assign(element("button", className, text), { type: "button" }), action);
}

function say(node, text) {
  Object.assign(node, { textContent: text ?? "", hidden: !text });
}

function offer(select, pairs) {
  select.replaceChildren(...pairs.map(([value, label]) => new Option(label, value)));
}

// Sends requests to the app one at a time, so that a quick user's keys are all kept, in order.
class Requests {
  constructor(onChange) {
    this.waiting = [];
    this.onChange = onChange;
  }

  // `revision` is that of the analysis which the user saw. `done` gets any error's message.
  add(content, revision, done) {
    const text = JSON.stringify(content);
    if (this.waiting.at(-1)?.text === text) return;
    this.waiting.push({ content, text, revision, done, id: Math.random() });
    if (this.waiting.length === 1) this.sendFirst();
    this.onChange();
  }

  sendFirst() {
    const { content, revision, id } = this.waiting[0];
    // No answer comes while the app is stopped. A late one is still safe, by its revision.
    this.patience = setTimeout(() => this.receive({ to: id, error: NO_ANSWER }), PATIENCE_MS);
    this.send("request", { ...content, revision, id });
  }

  receive(answer) {
    if (!answer || answer.to !== this.waiting[0]?.id) return;
    clearTimeout(this.patience);
    const request = this.waiting.shift();
    // Later requests build on this tab's own change, but never on another tab's or a refused one.
    const dropped = answer.error && request.content.action !== "details" ? this.waiting.splice(0) : [];
    for (const later of this.waiting) {
      if (!answer.error && later.revision === request.revision) later.revision = answer.revision;
    }
    if (this.waiting.length) this.sendFirst();
    request.done(answer.error);
    dropped.forEach((later) => later.done(answer.error));
    this.onChange();
  }
}

// Asks for the age, education and sex that the norms need. A box stays once it is answered, so that a slip can be put right.
class DetailsForm {
  constructor(form, checklist) {
    Object.assign(this, { form, checklist, stored: {} });
    offer(form.elements.sex, ["", ...checklist.data.choices.sexes].map((sex) => [sex, sex]));
    form.onsubmit = (event) => {
      event.preventDefault();
      this.save();
    };
    // A hurried user types the age and goes straight on to Confirm.
    form.addEventListener("focusout", ({ relatedTarget }) => form.contains(relatedTarget) || this.save());
  }

  get boxes() {
    return [...this.form.querySelectorAll("[name]")];
  }

  draw({ details, detailsAsked }) {
    for (const box of this.boxes) {
      if (box.name in detailsAsked) {
        box.previousElementSibling.textContent = detailsAsked[box.name];
        this.form.hidden = box.parentElement.hidden = false;
      }
      if (details[box.name] !== this.stored[box.name]) box.value = details[box.name] ?? "";
    }
    this.stored = details;
    const isAnswered = !Object.keys(detailsAsked).length;
    this.form.classList.toggle("elevated", !isAnswered);
    this.form.classList.toggle("done", isAnswered);
    this.form.querySelector(".why").textContent = isAnswered ? "The details are saved." : "The percentiles go by these.";
  }

  save() {
    const changed = this.boxes.filter((box) => box.value.trim() !== String(this.stored[box.name] ?? ""));
    if (!changed.length) return;
    const typed = Object.fromEntries(changed.map((box) => [box.name, box.value]));
    this.checklist.ask({ action: "details", typed, seen: this.stored }, (error) => say(this.form.querySelector(".refusal"), error));
  }
}

// Adds or changes a test. It stays as the user left it until it is saved or given up.
class TestForm {
  constructor(form, checklist) {
    Object.assign(this, { form, checklist });
    this.find = (selector) => form.querySelector(selector);
    this.box = (name) => form.elements.namedItem(name);
    onSingleClick(this.find(".cancel"), () => this.close());
    onSingleClick(this.find(".primary"), () => {});
    form.onsubmit = (event) => {
      event.preventDefault();
      this.save();
    };
    this.box("kind").onchange = () => this.fill({ cue: "", name: "", seconds: "", rules: "", norms: "", items: "", battery: "" }, []);
    this.box("cue").oninput = () => this.forgetOldTest();
    this.box("battery").onchange = ({ target }) => {
      const test = this.choices.battery[target.value];
      if (test) this.fill(test, test.norms ? [test.norms] : []);
    };
    this.find(".places").onchange = () => this.showEdges();
  }

  get choices() {
    return this.checklist.data.choices;
  }

  open(test, place = "edges") {
    const { kinds, battery, turns } = this.choices;
    this.key = test?.key ?? null;
    this.seen = test?.form.boxes ?? NEW_TEST;
    this.find(".title").textContent = test ? test.label : "A new test";
    offer(this.box("kind"), Object.entries(kinds).map(([kind, { label }]) => [kind, label]));
    offer(this.box("battery"), [["", ""], ...battery.map(({ label }, place) => [place, label])]);
    this.box("battery").parentElement.hidden = !battery.length;
    this.find(".edges-label").textContent = turns ? "By turn" : "By time";
    const edges = Object.entries({ from: "From", to: "To", clock: "The clock starts" });
    this.find(".edges").replaceChildren(...edges.map(([name, label]) => this.drawEdge(name, label)));
    // In a visit without times, a new test's clock can only follow its instruction.
    this.box("clock").parentElement.hidden = Boolean(turns) && !test;
    this.fill({ ...this.seen, place }, test?.form.norms ?? []);
    say(this.find(".refusal"), "");
    this.checklist.showForm(true);
    this.box(test?.lacksCue ? "cue" : "kind").focus({ preventScroll: true });
  }

  drawEdge(name, label) {
    const { turns } = this.choices;
    const box = Object.assign(element(turns ? "select" : "input", ""), { name, ariaLabel: label });
    if (turns) offer(box, [["", ""], ...turns.map((text, index) => [index + 1, text])]);
    else Object.assign(box, { placeholder: "m:ss", autocomplete: "off" });
    return element("label", "", element("span", "", label), box);
  }

  // Sets these boxes, and shows only those that the kind of test has.
  fill(texts, norms) {
    const kind = texts.kind ?? this.box("kind").value;
    const { cues, rules } = this.choices.kinds[kind];
    offer(this.box("rules"), [["", "The usual rules"], ...Object.entries(rules)]);
    offer(this.box("norms"), [["", "The usual norms"], ...norms.map((name) => [name, name])]);
    this.find("datalist").replaceChildren(...cues.map((cue) => new Option(cue)));
    for (const [name, text] of Object.entries(texts)) {
      if (this.box(name)) this.box(name).value = text;
    }
    this.filledName = this.box("name").value;
    this.find(".cue-label").textContent = CUE_LABELS[kind] ?? "Part";
    const isShown = {
      cue: kind in CUE_LABELS || Boolean(texts.cue),
      rules: Object.keys(rules).length,
      norms: norms.length,
      items: KINDS_WITH_ITEMS.includes(kind),
    };
    for (const name in isShown) this.box(name).parentElement.hidden = !isShown[name];
    this.showEdges();
  }

  // With another category or letter, the old test's name and norms would be wrong.
  forgetOldTest() {
    if (KINDS_WITH_ITEMS.includes(this.box("kind").value)) return;
    if (this.box("name").value === this.filledName) this.box("name").value = "";
    this.box("norms").value = "";
    this.box("norms").parentElement.hidden = true;
  }

  showEdges() {
    for (const name of ["from", "to"]) this.box(name).parentElement.hidden = this.box("place").value === "selection";
  }

  save() {
    const boxes = { battery: "", rules: "", norms: "", clock: "", ...Object.fromEntries(new FormData(this.form)) };
    const selection = window.clinicPlayer?.selection ?? null;
    const keysBefore = this.checklist.data.tests.map(({ key }) => key);
    this.checklist.ask({ action: "save-test", key: this.key, boxes, seen: this.seen, selection }, (error) => {
      if (error) return say(this.find(".refusal"), error);
      this.close();
      this.checklist.open(this.key ?? this.checklist.data.tests.find(({ key }) => !keysBefore.includes(key))?.key);
    });
  }

  close() {
    this.checklist.showForm(false);
  }
}

class Checklist {
  constructor(root, data) {
    Object.assign(this, { root, data });
    this.find = (selector) => root.querySelector(selector);
    this.list = this.find(".tests");
    this.requests = new Requests(() => this.draw());
    this.details = new DetailsForm(this.find(".details-asked"), this);
    this.form = new TestForm(this.find(".test-form"), this);
    this.splitAt = null; // The first position of the answer that is shown word by word.
    this.typingFor = null; // The key of the test whose score is being typed over its marks.

    onSingleClick(this.find(".add"), () => this.form.open(null));
    onSingleClick(this.find(".confirm"), () => this.confirm(this.openKey));
    onSingleClick(this.find(".to-note"), () => showTab("Note"));
    this.list.onkeydown = (event) => this.pressed(event);
    window.clinicChecklist = this;
  }

  update(data, send) {
    [this.data, this.requests.send] = [data, send];
    const top = () => this.list.offsetTop;
    const before = top();
    this.details.draw(data);
    // A question that appears above the answers must not move the one that is being marked.
    if (this.root.getRootNode().activeElement?.closest(".row")) this.find(".scrolling").scrollTop += top() - before;
    this.draw();
    this.requests.receive(data.answer);
  }

  // The transcript calls this when the user makes a test of the selected words.
  addFromSelection() {
    showTab("Tests");
    this.form.open(null, "selection");
  }

  showForm(isShown) {
    this.find(".test-form").hidden = !isShown;
    this.find(".overview").hidden = isShown;
  }

  ask(content, done) {
    say(this.find(".general"), "");
    this.requests.add(content, this.data.revision, done);
  }

  change(content, onSuccess = () => {}) {
    this.ask(content, (error) => (error ? say(this.find(".general"), error) : onSuccess()));
  }

  confirm(key) {
    const typed = this.find(".test.open .typed-score");
    const { needsTyping } = this.data.tests.find((test) => test.key === key);
    if (needsTyping || typed?.querySelector("input").value.trim()) return typed.requestSubmit();
    this.change({ action: "confirm", key }, () => this.goOn(key));
  }

  // Opens the next test that is still to be confirmed, unless the user has gone elsewhere already.
  goOn(key) {
    if (this.openKey !== key) return;
    const { tests } = this.data;
    const place = tests.findIndex((test) => test.key === key);
    const next = [...tests.slice(place + 1), ...tests].find((test) => !test.isConfirmed);
    this.open(next?.key ?? null);
  }

  open(key) {
    this.openKey = key;
    this.draw();
    const node = this.find(".test.open");
    if (!node) return;
    const scrolling = this.find(".scrolling");
    scrolling.scrollTop += node.getBoundingClientRect().top - scrolling.getBoundingClientRect().top;
    node.querySelector(".heading").focus({ preventScroll: true });
  }

  draw() {
    const { tests, totals, inDoubt } = this.data;
    // A question about the speakers stands above the tabs, and takes some of their room.
    this.root.classList.toggle("in-doubt", inDoubt);
    if (this.openKey !== null && !tests.some(({ key }) => key === this.openKey)) {
      this.openKey = (tests.find((test) => test.question) ?? tests.find((test) => !test.isConfirmed))?.key;
    }
    const focused = this.root.getRootNode().activeElement;
    const scrolledTo = this.find(".scrolling").scrollTop;
    // A test that is as it was keeps its node, and so whatever is being typed in it.
    const old = new Map([...this.list.children].map((node) => [node.state, node]));
    const nodes = tests.map((test) => {
      const isOpen = test.key === this.openKey;
      const state = JSON.stringify([test, isOpen && [this.splitAt, this.typingFor]]);
      return old.get(state) ?? Object.assign(this.drawTest(test, isOpen), { state });
    });
    if (!tests.length) nodes.push(element("p", "quiet", "No test was found in this visit. If one was given, add it."));
    [...this.list.children].filter((node) => !nodes.includes(node)).forEach((node) => node.remove());
    nodes.forEach((node, place) => node.isConnected || this.list.insertBefore(node, this.list.children[place] ?? null));
    this.find(".totals").replaceChildren(...totals.map((total) => element("p", "", element("strong", "", total))));
    this.showMarks();
    this.drawFoot();
    this.find(".scrolling").scrollTop = scrolledTo;
    if (focused?.place && !focused.isConnected) {
      [...this.list.querySelectorAll("button")].find((each) => each.place === focused.place)?.focus({ preventScroll: true });
    }
  }

  // A mark shows as soon as it is asked for, and goes back if it is refused.
  showMarks() {
    for (const row of this.list.querySelectorAll(".row")) {
      const isOwn = ({ content }) => Object.entries(row.request).every(([name, value]) => content[name] === value);
      row.dataset.mark = this.requests.waiting.findLast(isOwn)?.content.mark ?? row.answer.mark ?? "";
      for (const mark of row.querySelectorAll(".marks button")) mark.ariaPressed = mark.value === row.dataset.mark;
    }
  }

  drawFoot() {
    const { tests } = this.data;
    const isSaving = this.requests.waiting.length > 0;
    const confirmed = tests.filter((test) => test.isConfirmed).length;
    const open = tests.find(({ key }) => key === this.openKey);
    // While this is set, clicks.js holds back downloads and links to other pages.
    this.root.getRootNode().host.toggleAttribute("data-saving", isSaving);
    const progress = tests.length ? `${confirmed} of ${tests.length} confirmed` : "";
    this.find(".progress").textContent = isSaving ? "Saving ..." : progress;
    this.find(".confirm").disabled = !(open?.canConfirm || open?.needsTyping) || open.isConfirmed || Boolean(open.question);
    this.find(".confirm").hidden = confirmed === tests.length;
    this.find(".to-note").disabled = isSaving;
    this.find(".to-note").classList.toggle("primary", confirmed === tests.length);
  }

  drawTest(test, isOpen) {
    const result = [test.score, test.percentile].filter(Boolean).join("; ");
    const heading = button("heading", element("strong", "", test.label), () => {
      this.open(isOpen ? null : test.key);
      if (!isOpen) window.clinicPlayer?.scrollTo(test.first);
    });
    heading.append(element("span", "standing", test.standing), element("span", "result", result), element("span", "quiet rules", test.rules));
    Object.assign(heading, { ariaExpanded: isOpen, place: `heading ${test.key}` });
    const node = element("section", `test ${isOpen ? "open" : ""} ${test.isConfirmed ? "confirmed" : ""}`, heading);
    node.ariaLabel = test.label;
    if (isOpen) node.append(element("div", "body", ...this.drawBody(test)));
    return node;
  }

  *drawBody(test) {
    const { key, instruction, answers } = test;
    if (instruction) {
      yield element("p", "", button("quote", `“${instruction.text}”`, () => window.clinicPlayer?.hear(test.first, instruction.last)));
    }
    if (test.question) yield this.drawQuestion(test);
    yield* this.drawProblems(test);
    if (!test.question) yield element("div", "line actions", ...this.drawActions(test));
    if (test.needsTyping || test.isTyped || this.typingFor === key) yield this.drawTypedScore(test);
    for (const answer of answers) {
      if (answer.canSplit && answer.positions[0] === this.splitAt) yield* this.drawWords(test, answer);
      else yield this.drawAnswer(test, answer);
    }
    if (answers.length) yield element("p", "quiet", answers[0].unit ? UNIT_KEYS_HINT : KEYS_HINT);
    yield element("p", "quiet", `${test.basis} ${test.details}`);
  }

  // A doubt that the user settles is struck out in its place, so that no answer moves under the pointer.
  *drawProblems(test) {
    const shownFor = `${test.key} ${test.rules} ${test.isConfirmed}`;
    if (this.problemsShown?.shownFor !== shownFor) this.problemsShown = { shownFor, texts: new Set() };
    test.problems.forEach((text) => this.problemsShown.texts.add(text));
    if (!this.problemsShown.texts.size) return;
    const texts = [...this.problemsShown.texts].map((text) => element(test.problems.includes(text) ? "span" : "s", "", `${text} `));
    const gaps = this.data.hasSound ? test.gaps : [];
    const listen = gaps.map((gap) => button("link", `Hear ${gap.clock}`, () => window.clinicPlayer?.hearTimes(gap.start, gap.end)));
    yield element("div", `box ${test.problems.length ? "elevated" : "done"}`, ...texts, ...listen);
  }

  *drawActions(test) {
    const { key } = test;
    if (this.data.hasSound) yield button("", "Hear it all", () => window.clinicPlayer?.hear(test.first, test.last));
    yield button("", "Change the test", () => this.form.open(test));
    if (test.isTyped) yield button("", "Drop the typed score", () => this.change({ action: "drop-score", key }));
    else if (test.canConfirm && this.typingFor !== key) yield button("", "Type the score", () => this.startTyping(key));
    yield button("", "Remove the test", () => this.change({ action: "remove", key }));
  }

  drawQuestion(test) {
    const { key } = test;
    const replies = [
      button("", test.lacksCue ? "Say which" : "It was another test", () => this.form.open(test)),
      button("", "It was no test", () => this.change({ action: "remove", key })),
    ];
    if (!test.lacksCue) replies.unshift(button("primary", "Yes, it was", () => this.change({ action: "state", key })));
    return element("div", "box elevated", element("strong", "", test.question), element("div", "line", ...replies));
  }

  startTyping(key) {
    this.typingFor = key;
    this.draw();
    this.find(".typed-score input").focus();
  }

  drawTypedScore({ key }) {
    const box = Object.assign(element("input", ""), { inputMode: "numeric", autocomplete: "off", maxLength: 9 });
    const save = onSingleClick(element("button", "primary", "Save the score"), () => {});
    const form = element("form", "line typed-score", element("label", "", "Score", box), save);
    form.onsubmit = (event) => {
      event.preventDefault();
      this.change({ action: "type-score", key, score: box.value }, () => {
        this.typingFor = null;
        this.goOn(key);
      });
    };
    return form;
  }

  // Marking one of these words makes a new answer begin with it.
  drawWords(test, answer) {
    return answer.positions.map((position, index) => {
      const word = { ...answer, text: answer.words[index], positions: [position], canSplit: false };
      return this.drawAnswer(test, index ? { ...word, time: "", mark: null, reason: "mark it to count it apart" } : word);
    });
  }

  drawAnswer({ key }, answer) {
    const { unit, positions } = answer;
    const request = unit ? { action: "unit", key, unit } : { action: "mark", key, position: positions[0] };
    const said = button("said", answer.text, () => this.visit(row));
    said.place = JSON.stringify(request);
    const reason = Object.assign(element("span", "quiet reason", answer.reason), { title: answer.doubt });
    if (answer.canSplit) {
      const split = button("link", "split", () => {
        this.splitAt = positions[0];
        this.draw();
      });
      reason.append(" ", split);
    }
    const labels = unit ? UNIT_MARKS : this.data.marks;
    const marks = Object.entries(labels).map(([value, label]) =>
      Object.assign(button("", label, () => this.mark(row, value)), { value, tabIndex: -1 }),
    );
    const row = element("div", `row ${answer.needsListen ? "listen" : ""}`, element("span", "quiet", answer.time), said, reason);
    row.append(element("span", "marks", ...marks));
    return Object.assign(row, { role: "group", ariaLabel: answer.text, answer, request, labels });
  }

  visit(row) {
    const { positions } = row.answer;
    row.querySelector(".said").focus();
    if (positions.length) window.clinicPlayer?.hear(positions[0], positions.at(-1));
  }

  mark(row, mark) {
    row.querySelector(".said").focus({ preventScroll: true });
    // Giving a doubted answer its present mark settles the doubt. Otherwise it would change nothing.
    const isNew = mark !== row.dataset.mark || row.answer.needsListen;
    if (isNew && mark in row.labels) this.change({ ...row.request, mark });
  }

  pressed(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input")) return;
    const row = event.target.closest(".row");
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const mark = MARK_KEYS[event.key.toLowerCase()];
    if (step) {
      const rows = [...this.list.querySelectorAll(".row")];
      const next = rows[rows.indexOf(row) + step];
      if (next) this.visit(next);
    } else if (mark && row) {
      this.mark(row, mark);
    } else {
      return;
    }
    // Streamlit has keys of its own: R would run the page again, and C offers to clear its caches.
    event.preventDefault();
    event.stopPropagation();
  }
}

function showTab(name) {
  [...document.querySelectorAll("[role=tab]")].find((tab) => tab.textContent === name)?.click();
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".checklist");
  root.checklist ??= new Checklist(root, data);
  root.checklist.update(data, setTriggerValue);
}
