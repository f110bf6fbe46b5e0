// A table to type and paste into. Every edit names its row by id, and rows move only when the user
// sorts them or chooses another view. Texts enter the page only as text.

const COLLATOR = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
// A browser takes a second to lay out a thousand rows, so only this many lie beyond what the user has reached.
const ROWS_AHEAD = 60;

function textOf(value, { decimals }) {
  if (value === null) return "";
  return decimals === null ? String(value) : value.toFixed(decimals);
}

// Empty cells come last in either direction.
function compare(a, b, direction) {
  const [aIsEmpty, bIsEmpty] = [a, b].map((value) => value === null || value === "");
  if (aIsEmpty || bIsEmpty) return aIsEmpty - bIsEmpty;
  return direction * (typeof a === "number" ? a - b : COLLATOR.compare(a, b));
}

// One cell that can be typed in.
class Box {
  constructor(row, column) {
    Object.assign(this, { row, column, seen: "", refusal: "" }); // `seen` is its text before any typing.
    this.input = element("input", "");
    this.input.style.width = `${column.characters}ch`;
    Object.assign(this.input, { autocomplete: "off", spellcheck: false, box: this });
  }

  get isTypedIn() {
    return this.input.value !== this.seen;
  }

  get problem() {
    return this.refusal || this.row.problems[this.column.name] || "";
  }

  show(text) {
    if (this.input.value !== text) {
      const wasSelected = this.input.matches(":focus") && this.input.selectionEnd - this.input.selectionStart === this.input.value.length;
      this.input.value = text;
      if (wasSelected) this.input.select();
    }
    this.seen = text;
  }
}

class Row {
  constructor(id, columns) {
    Object.assign(this, { id, columns, boxes: [], texts: new Map() });
    this.node = element("tr", "");
    this.node.row = this;
    for (const column of columns) {
      const cell = element(column === columns[0] ? "th" : "td", column.decimals === null ? "" : "number");
      if (column.characters) {
        this.boxes.push(new Box(this, column));
        cell.className = "editable";
        cell.append(this.boxes.at(-1).input);
      } else {
        this.texts.set(column, cell);
      }
      this.node.append(cell);
    }
  }

  // What is being typed, or is on its way to the app, is newer than `cells` and stays.
  update({ title, cells, problems }, unanswered) {
    Object.assign(this, { title, cells, problems });
    for (const [column, cell] of this.texts) {
      const text = textOf(cells[column.name], column);
      if (cell.textContent !== text) cell.textContent = text;
    }
    for (const box of this.boxes) {
      box.input.ariaLabel = `${box.column.heading} of ${title}`;
      if (!box.isTypedIn && !unanswered.has(box)) box.show(textOf(cells[box.column.name], box.column));
    }
  }

  valueIn(name) {
    return this.boxes.find((box) => box.column.name === name)?.seen ?? this.cells[name];
  }
}

class Grid {
  constructor(root) {
    this.root = root;
    this.find = (selector) => root.querySelector(selector);
    this.body = this.find("tbody");
    Object.assign(this, { rows: new Map(), unanswered: new Map(), steps: [], sorting: null, complaint: "", reached: 0 });
    this.body.addEventListener("focusin", ({ target }) => {
      target.select();
      this.reach(target.box.row.node.sectionRowIndex);
    });
    this.find(".frame").addEventListener("scroll", ({ target }) => {
      if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) this.reach(this.reached + ROWS_AHEAD);
    });
    this.body.addEventListener("focusout", ({ target }) => this.commit(target.box));
    this.body.addEventListener("keydown", (event) => this.press(event));
    this.body.addEventListener("paste", (event) => this.paste(event));
    this.find(".undo").onclick = () => this.undo();
    addEventListener("beforeunload", (event) => {
      const isUnsaved = this.unanswered.size || this.find("input:focus")?.box.isTypedIn;
      if (root.isConnected && isUnsaved) event.preventDefault();
    });
  }

  update({ columns, rows, view, answers, key }, setState) {
    // The tab keeps the order, so that Back and a reload find the table as it was.
    this.storageKey = `clinic-order-${key}`;
    this.sorting = JSON.parse(sessionStorage.getItem(this.storageKey));
    this.setState = setState;
    this.takeAnswers(answers);
    if (JSON.stringify(columns) !== JSON.stringify(this.columns)) this.setColumns(columns);
    const isNewView = view !== this.view || !this.rows.size;
    this.view = view;

    const present = new Set(rows.map((row) => row.id));
    for (const [id, row] of this.rows) {
      // A row that has gone keeps its place, or whoever types down a column would be one row out.
      row.node.classList.toggle("gone", !present.has(id));
      if (isNewView && !present.has(id)) {
        row.node.remove();
        this.rows.delete(id);
      }
    }
    const waiting = new Set([...this.unanswered.values()].map(({ box }) => box));
    for (const data of rows) {
      if (!this.rows.has(data.id)) {
        this.rows.set(data.id, new Row(data.id, this.columns));
        this.body.append(this.rows.get(data.id).node);
      }
      this.rows.get(data.id).update(data, waiting);
    }
    if (isNewView) {
      this.steps = []; // Undo must not change a row that is out of sight.
      this.arrange(rows.map(({ id }) => this.rows.get(id)));
    }
    this.reach(this.reached);
    this.showState();
  }

  // Shows the rows down to this place and some way beyond. Sorting and pasting take in the hidden ones too.
  reach(place) {
    this.reached = Math.max(this.reached, Math.min(place, this.rows.size));
    [...this.body.children].forEach((node, own) => node.toggleAttribute("hidden", own >= this.reached + ROWS_AHEAD));
  }

  setColumns(columns) {
    this.columns = columns;
    this.rows.clear();
    this.body.replaceChildren();
    this.find("thead tr").replaceChildren(...columns.map(({ name, heading, decimals }) => {
      const button = element("button", "", heading);
      button.onclick = () => this.sortBy(name);
      return element("th", decimals === null ? "" : "number", button);
    }));
  }

  sortBy(name) {
    const isAscending = this.sorting?.name === name && this.sorting.direction === 1;
    this.sorting = { name, direction: isAscending ? -1 : 1 };
    sessionStorage.setItem(this.storageKey, JSON.stringify(this.sorting));
    this.arrange([...this.body.children].map((node) => node.row));
  }

  arrange(rows) {
    const { name, direction } = this.sorting ?? {};
    if (this.columns.some((column) => column.name === name)) rows.sort((a, b) => compare(a.valueIn(name), b.valueIn(name), direction));
    // The row that is being typed in is never moved, since that would take away its focus.
    const fixed = rows.findIndex((row) => row.node.matches(":focus-within"));
    for (const [place, row] of rows.entries()) {
      if (place < fixed) rows[fixed].node.before(row.node);
      else if (place > fixed) this.body.append(row.node);
    }
    this.reach(fixed);
    this.root.querySelectorAll("thead th").forEach((heading, place) => {
      const order = direction === 1 ? "ascending" : "descending";
      heading.ariaSort = this.columns[place].name === name ? order : null;
    });
  }

  press(event) {
    event.stopPropagation(); // Streamlit has shortcuts on plain letters.
    const { box } = event.target;
    if (event.isComposing) return;
    if (event.key === "Escape") box.show(box.seen);
    const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const next = step === 1 ? box.row.node.nextElementSibling : box.row.node.previousElementSibling;
    if (next) next.row.boxes[box.row.boxes.indexOf(box)].input.focus();
    else box.input.blur(); // Or one value too many would be added to the last row's.
  }

  commit(box) {
    if (box.isTypedIn) this.change([[box, box.input.value]]);
  }

  // Spreadsheets copy cells as lines of texts with tabs between them.
  paste(event) {
    const text = event.clipboardData.getData("text/plain");
    if (!/[\t\r\n]/.test(text)) return;
    event.preventDefault();
    const lines = text.replace(/(\r\n|\r|\n)$/, "").split(/\r\n|\r|\n/).map((line) => line.split("\t"));
    const { box } = event.target;
    const rows = [...this.body.children].slice(box.row.node.sectionRowIndex).map((node) => node.row);
    const left = box.row.boxes.indexOf(box);
    if (lines.length > rows.length || lines.some((line) => left + line.length > box.row.boxes.length)) {
      this.complaint = "Nothing was pasted: there are more rows or columns in it than can be filled in from this cell on.";
      return this.showState();
    }
    this.change(lines.flatMap((line, down) => line.map((cell, across) => [rows[down].boxes[left + across], cell])));
  }

  // `changes` are pairs of a box and its new text. One Undo takes them all back.
  change(changes) {
    this.steps.push(changes.map(([box, text]) => ({ box, before: box.seen, after: text.trim() })));
    for (const { box, before, after } of this.steps.at(-1)) this.enqueue(box, before, after);
    this.send();
  }

  undo() {
    for (const { box, before, after } of this.steps.pop()) {
      if (box.seen !== before && !box.refusal) this.enqueue(box, after, before);
    }
    this.send();
  }

  enqueue(box, seen, text) {
    const edit = { id: crypto.randomUUID(), row: box.row.id, column: box.column.name, seen, text };
    this.unanswered.set(edit.id, { edit, box });
    box.refusal = "";
    box.show(text);
  }

  // Streamlit may pass on only the last of several quick messages, so each has every open edit.
  send() {
    this.complaint = "";
    this.setState("edits", [...this.unanswered.values()].map(({ edit }) => edit));
    this.showState();
  }

  takeAnswers(answers) {
    for (const [id, { edit, box }] of this.unanswered) {
      if (!(id in answers)) continue;
      this.unanswered.delete(id);
      box.refusal = answers[id] && `“${edit.text.slice(0, 40)}” was not saved. ${answers[id]}`;
    }
  }

  showState() {
    const problems = this.complaint ? [this.complaint] : [];
    for (const row of this.rows.values()) {
      for (const box of row.boxes) {
        box.input.ariaInvalid = box.problem ? "true" : null;
        if (box.problem) problems.push(`${row.title}: ${box.problem}`);
      }
    }
    this.find(".problems").replaceChildren(...problems.map((text) => element("li", "", text)));
    this.find(".undo").disabled = !this.steps.length;
    this.find(".status").textContent = this.unanswered.size ? "Saving…" : "";
    // While this is set, clicks.js holds back downloads and the links to other pages.
    this.root.getRootNode().host.toggleAttribute("data-saving", this.unanswered.size > 0);
  }
}

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".grid");
  root.grid ??= new Grid(root);
  root.grid.update(data, setStateValue);
}
