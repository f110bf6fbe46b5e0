// A visit's steps, and the button that prints its note without leaving the page.

const POLL_MS = 50;
const PATIENCE_MS = 30000;

// Resolves to what `find` returns once that is anything, or fails after a long wait.
async function waitFor(find) {
  const deadline = performance.now() + PATIENCE_MS;
  while (!find()) {
    if (performance.now() > deadline) throw new Error("the app did not answer");
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  return find();
}

const isAllSaved = () => !document.querySelector("[data-saving]") && document.querySelector("[data-test-script-state=notRunning]");

// The app forbids frames around its addresses, so the frame gets the page as text.
async function printPage(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`status ${response.status}`);
  const frame = element("iframe", "note-to-print");
  frame.title = "The note to print";
  frame.srcdoc = await response.text();
  document.querySelector(".note-to-print")?.remove();
  await new Promise((resolve) => {
    frame.onload = resolve;
    document.body.append(frame);
  });
  // Not every browser waits in print(), and a frame that is removed too soon prints nothing.
  frame.contentWindow.onafterprint = () => setTimeout(() => frame.remove());
  frame.contentWindow.print();
}

class Steps {
  constructor(root) {
    this.list = root.querySelector("ol");
    this.printButton = root.querySelector(".print");
    this.failure = root.querySelector("[role=alert]");
    this.printButton.onclick = (event) => event.detail < 2 && this.print();
  }

  update(data, send) {
    [this.data, this.send] = [data, send];
    window.clinicSteps = this;
    const current = data.steps.find((step) => !step.isFinished);
    data.steps.forEach((step, place) => {
      // The buttons stay, so that one with the focus keeps it.
      const item = this.list.children[place] ?? this.list.appendChild(element("li", "", element("button", "")));
      const button = item.firstChild;
      button.textContent = step.label;
      button.classList.toggle("finished", step.isFinished);
      button.ariaCurrent = step === current ? "step" : null;
      button.onclick = () => this.turnTo(step.tab);
    });
    this.printButton.classList.toggle("primary", data.isReadyToPrint);
  }

  turnTo(name) {
    const tab = [...document.querySelectorAll("[role=tab]")].find((each) => each.textContent === name);
    tab?.click();
    tab?.focus();
  }

  // The Tests tab calls this after its last Confirm.
  focusNext() {
    this.printButton.focus();
  }

  async print() {
    if (this.printButton.ariaBusy === "true") return;
    this.printButton.ariaBusy = "true";
    this.failure.hidden = true;
    try {
      await waitFor(isAllSaved); // A Confirm that was pressed a moment ago belongs in the note.
      const { address, results, isReadyToPrint } = this.data;
      await printPage(address);
      this.send("request", { id: `${Date.now()}`, results });
      if (isReadyToPrint) this.focusDone();
    } catch {
      this.failure.hidden = false;
    }
    this.printButton.ariaBusy = "false";
  }

  async focusDone() {
    const done = await waitFor(() => document.querySelector(".st-key-steps [class*=st-key-done-] button")).catch(() => null);
    if (this.printButton.matches(":focus")) done?.focus();
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".steps");
  root.steps ??= new Steps(root);
  root.steps.update(data, setTriggerValue);
}
