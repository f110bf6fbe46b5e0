// The comment box, which saves what is typed without waiting for the page to run again.

const PAUSE_MS = 700; // In the typing, after which the text is saved.
const RETRY_MS = 3000;
const SAVED = "The comment is saved.";
const BOTH_KEPT = "The comment was also changed in another tab. Both are saved.";
const NO_ANSWER = "The comment is not saved yet, because the app has not answered.";

class CommentBox {
  constructor(root, { address, comment, maxLength }) {
    this.address = address;
    this.box = root.querySelector("textarea");
    this.status = root.querySelector("[role=status]");
    this.box.maxLength = maxLength;
    this.box.value = this.saved = comment;
    this.refresh();

    this.box.oninput = () => {
      this.say("");
      this.saveIn(PAUSE_MS);
    };
    this.box.onblur = () => this.save();
    this.box.onfocus = () => this.refresh();
    this.listenToPage();
  }

  get isChanged() {
    return this.box.value.trim() !== this.saved;
  }

  get body() {
    return JSON.stringify({ text: this.box.value, seen: this.saved });
  }

  listenToPage() {
    window.clinicComment?.save();
    window.clinicComment?.listening.abort();
    window.clinicComment = this;
    this.listening = new AbortController();
    const options = { signal: this.listening.signal, capture: true };
    // In Safari a click on a button or a link leaves the focus in the box.
    addEventListener("pointerdown", () => this.save(), options);
    // A page that is closing may not wait for an answer.
    addEventListener("pagehide", () => this.isChanged && navigator.sendBeacon(this.address, this.body), options);
    addEventListener("beforeunload", (event) => this.hasFailed && event.preventDefault(), options);
  }

  // Typing doesn't run the page again, so the comment that came with the page may be an old one.
  refresh() {
    if (this.isChanged) return;
    const { comment } = this.request("GET");
    if (typeof comment === "string" && comment !== this.saved) this.box.value = this.saved = comment;
    this.say(this.saved ? SAVED : "");
  }

  saveIn(milliseconds) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), milliseconds);
  }

  save() {
    clearTimeout(this.timer);
    if (!this.isChanged) return;
    const { comment, error } = this.request("POST", this.body);
    if (error) {
      this.say(error, true);
      if (error === NO_ANSWER) this.saveIn(RETRY_MS);
      return;
    }
    const isMerged = comment !== this.box.value.trim();
    if (isMerged) this.box.value = comment;
    this.saved = comment;
    this.say(isMerged ? BOTH_KEPT : SAVED);
  }

  // It is synchronous, so that a click on Print or Download acts only once the text is stored.
  request(method, body = null) {
    try {
      const request = new XMLHttpRequest();
      request.open(method, this.address, false);
      request.send(body);
      return JSON.parse(request.responseText);
    } catch {
      return { error: NO_ANSWER };
    }
  }

  say(text, hasFailed = false) {
    this.hasFailed = hasFailed;
    this.status.textContent = text;
    this.status.classList.toggle("unsaved", hasFailed);
  }
}

export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".comment-box");
  root.commentBox ??= new CommentBox(root, data);
}
