// The Tests tab: each test with its answers, to hear, mark and confirm. Words enter the page only as text nodes.

const MARK_KEYS = { c: "correct", r: "repeat", e: "intrusion", x: "no_answer" };
const UNIT_MARKS = { correct: "Granted", no_answer: "Not granted" };
const KEYS_HINT = "Keys: ↑ and ↓ go from answer to answer; C, R, E and X mark it.";
const UNIT_KEYS_HINT = "Keys: ↑ and ↓ go from unit to unit; C grants it, and X takes it away.";

class Checklist {
  constructor(root, data) {
    Object.assign(this, { root, data });
    this.find = (selector) => root.querySelector(selector);
    this.list = this.find(".tests");
    this.requests = Requests.of(data.recording);
    this.details = new DetailsForm(this.find(".details-asked"), this);
    this.form = new TestForm(this.find(".test-form"), this);
    this.splitAt = null; // The first position of the answer that is shown word by word.
    this.typingFor = null; // The key of the test whose score is being typed over its marks.

    onSingleClick(this.find(".add"), () => this.form.open(null));
    onSingleClick(this.find(".confirm"), () => this.confirm(this.openKey));
    this.list.onkeydown = (event) => this.pressed(event);
    window.clinicChecklist = this;
  }

  update(data, send) {
    Object.assign(this, { data, send });
    const before = this.list.offsetTop;
    this.details.draw(data);
    // A question that appears above the answers must not move the one that is being marked.
    if (this.root.getRootNode().activeElement?.closest(".row")) this.find(".body").scrollTop += this.list.offsetTop - before;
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
    // Pressing Confirm twice confirms one test.
    if (JSON.stringify(this.requests.from(this).at(-1)) === JSON.stringify(content)) return;
    say(this.find(".general"), "");
    this.requests.add(this, content, ({ error }) => {
      done(error);
      this.draw();
    });
    this.draw();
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
    const wasOnConfirm = this.root.getRootNode().activeElement === this.find(".confirm");
    this.open(next?.key ?? null);
    if (!next) window.clinicSteps?.focusNext();
    else if (wasOnConfirm) this.find(".confirm").focus(); // It takes no focus if the test has a question.
  }

  open(key) {
    this.openKey = key;
    this.draw();
    const node = this.find(".test.open");
    if (!node) return;
    const scrolling = this.find(".scrolling");
    scrolling.scrollTop += Math.max(node.getBoundingClientRect().bottom - scrolling.getBoundingClientRect().bottom, 0);
    node.querySelector(".heading").focus({ preventScroll: true });
  }

  draw() {
    const { tests, totals } = this.data;
    if (this.openKey !== null && !tests.some(({ key }) => key === this.openKey)) {
      this.openKey = (tests.find((test) => test.question) ?? tests.find((test) => !test.isConfirmed))?.key;
    }
    const focused = this.root.getRootNode().activeElement;
    const scrolled = { outer: this.find(".scrolling").scrollTop, body: this.find(".body")?.scrollTop, key: this.drawnKey };
    this.drawnKey = this.openKey;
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
    this.find(".scrolling").scrollTop = scrolled.outer;
    if (scrolled.key === this.openKey) this.find(".body")?.scrollTo({ top: scrolled.body });
    if (focused?.place && !focused.isConnected) {
      [...this.list.querySelectorAll("button")].find((each) => each.place === focused.place)?.focus({ preventScroll: true });
    }
  }

  // A mark shows as soon as it is asked for, and goes back if it is refused.
  showMarks() {
    for (const row of this.list.querySelectorAll(".row")) {
      const isOwn = (content) => Object.entries(row.request).every(([name, value]) => content[name] === value);
      row.dataset.mark = this.requests.from(this).findLast(isOwn)?.mark ?? row.answer.mark ?? "";
      for (const mark of row.querySelectorAll(".marks button")) mark.ariaPressed = mark.value === row.dataset.mark;
    }
  }

  drawFoot() {
    const { tests } = this.data;
    const isSaving = this.requests.from(this).length > 0;
    const confirmed = tests.filter((test) => test.isConfirmed).length;
    const open = tests.find(({ key }) => key === this.openKey);
    // While this is set, clicks.js holds back downloads and links to other pages.
    this.root.getRootNode().host.toggleAttribute("data-saving", isSaving);
    const progress = tests.length ? `${confirmed} of ${tests.length} confirmed` : "";
    this.find(".progress").textContent = isSaving ? "Saving ..." : progress;
    this.find(".confirm").disabled = !(open?.canConfirm || open?.needsTyping) || open.isConfirmed || Boolean(open.question);
    this.find(".confirm").hidden = confirmed === tests.length;
  }

  drawTest(test, isOpen) {
    const result = [test.score, test.percentile].filter(Boolean).join("; ");
    const heading = button("heading", element("strong", "", test.label), () => {
      this.open(isOpen ? null : test.key);
      if (!isOpen) window.clinicPlayer?.goTo(test.first);
    });
    heading.append(element("span", "result", result), element("span", "standing", test.standing));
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
    if (!test.question) yield element("div", "line actions", ...this.drawActions(test), element("span", "quiet", test.rules));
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
    const listen = gaps.map((gap) => button("link", `Hear ${gap.clock}`, () => window.clinicSound?.playBetween(gap.start, gap.end)));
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
