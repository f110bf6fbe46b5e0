// The Tests tab's two forms: the patient's details, and a test's own.

const CUE_LABELS = { category: "Category", letter: "Letter", word_list: "Trial", story: "Recall", picture: "Picture" };
const KINDS_WITH_ITEMS = ["word_list", "story", "picture"];
const NEW_TEST = { kind: "category", cue: "animals", name: "", seconds: "", rules: "", norms: "", items: "", from: "", to: "", clock: "" };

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
