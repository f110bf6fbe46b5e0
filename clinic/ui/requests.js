// The changes that Review's components ask the app for. They share one queue and go one at a time,
// so that a quick user's keys are all kept, in order, whichever component takes them.

const PATIENCE_MS = 15_000;
const NO_ANSWER = "The app has not answered, so your last change may not be saved. If it is stopped, start it and try again.";
const WORDS_MOVED = "The words had just changed, so your last change was not saved. Please make it again.";

class Requests {
  // Returns the queue of the recording that the page shows.
  static of(recording) {
    if (window.clinicRequests?.recording !== recording) window.clinicRequests = new Requests(recording);
    return window.clinicRequests;
  }

  constructor(recording) {
    this.recording = recording;
    this.waiting = [];
    // What this tab's own changes made of each revision: the next one, or null if words moved.
    this.successors = new Map();
  }

  // `sender` is a component, with its `data` and `send`. `done` gets the answer, or its `error`.
  add(sender, content, done) {
    this.waiting.push({ sender, content, done, revision: sender.data.revision, id: Math.random() });
    if (this.waiting.length === 1) this.sendFirst();
  }

  // Returns what this component has asked for, and has had no answer to.
  from(sender) {
    return this.waiting.filter((request) => request.sender === sender).map(({ content }) => content);
  }

  sendFirst() {
    const request = this.waiting[0];
    const { sender, content, id } = request;
    // A request builds on this tab's own changes, but never on another tab's.
    while (this.successors.has(request.revision)) request.revision = this.successors.get(request.revision);
    if (request.revision === null) return this.receive({ to: id, error: WORDS_MOVED });
    // No answer comes while the app is stopped. A late one is still safe, by its revision.
    this.patience = setTimeout(() => this.receive({ to: id, error: NO_ANSWER }), PATIENCE_MS);
    sender.send("request", { ...content, revision: request.revision, id });
  }

  receive(answer) {
    if (!answer || answer.to !== this.waiting[0]?.id) return;
    clearTimeout(this.patience);
    const request = this.waiting.shift();
    if (answer.revision) this.successors.set(request.revision, answer.keepsPositions ? answer.revision : null);
    // Later corrections may rest on a refused one. None rests on the patient's details.
    const dropped = answer.error && request.content.action !== "details" ? this.waiting.splice(0) : [];
    if (this.waiting.length) this.sendFirst();
    for (const { done } of [request, ...dropped]) done(answer);
  }
}
