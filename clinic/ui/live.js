// Streams the microphone to the app, and shows what comes back. Words enter only as text nodes.

// Sends a tenth of a second at a time, and what is left when it is given a message for the app.
// The message follows that sound, so the app knows its time in the recording to the sample.
const CAPTURE = `registerProcessor("capture", class extends AudioWorkletProcessor {
  samples = [];
  constructor() {
    super();
    this.port.onmessage = ({ data }) => this.send(data);
  }
  send(message) {
    this.port.postMessage({ sound: Int16Array.from(this.samples.splice(0)), message });
  }
  process([[channel = []]]) {
    for (const value of channel) this.samples.push(32767 * Math.max(-1, Math.min(1, value)));
    if (this.samples.length >= sampleRate / 10) this.send(null);
    return true;
  }
})`;
// A browser's own clean-up would cut soft fillers and whoever sits further away.
const RAW = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const REFUSALS = {
  NotAllowedError: "The microphone was refused. Allow it for this page, beside the address bar or in your system's privacy settings, and start again.",
  NotFoundError: "No microphone was found. Connect one and start again.",
  NotReadableError: "The microphone can't be opened. Another program may be using it.",
};
const SILENT_SECONDS = 5;
const BEHIND_SECONDS = 5;
const DOUBLE_PRESS_MS = 500;
const CATCHING_UP = "[data-test-connection-state=CONNECTED]:is([data-test-script-state=running], [data-test-script-state=rerunRequested])";
const KEPT = "What was recorded until then is saved, and will be analysed.";

const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

class Transcript {
  constructor(turns, table) {
    Object.assign(this, { turns, table, words: [], nodes: [], settled: 0 });
    turns.replaceChildren();
    table.replaceChildren();
  }

  update({ changes, settled, speakers }, labels) {
    const { turns, words, nodes } = this;
    const atEnd = turns.scrollHeight - turns.scrollTop - turns.clientHeight < 60;
    for (const change of changes) words[change.position] = change;
    while (words.at(-1)?.removed) words.pop();
    const first = Math.min(this.settled, changes[0]?.position ?? Infinity);
    this.settled = settled;
    for (const node of nodes.splice(first)) {
      const line = node.parentElement;
      node.nextSibling.remove();
      node.remove();
      if (!line.firstChild) line.parentElement.remove();
    }
    for (const { position, word, speaker, start, marks } of words.slice(first)) {
      if (speaker !== words[position - 1]?.speaker) {
        const who = element("div", "who", speaker, element("span", "quiet", clock(start)));
        turns.append(element("div", "turn", who, element("div", "")));
      }
      nodes.push(element("span", `word ${marks.join(" ")} ${position < settled ? "" : "unsettled"}`, word));
      turns.lastChild.lastChild.append(nodes.at(-1), " ");
    }
    if (atEnd) turns.scrollTop = turns.scrollHeight;

    const row = (kind, title, cell) =>
      element("tr", "", element(kind, "", title), ...Object.entries(speakers).map((each) => element(kind, "", cell(...each))));
    this.table.replaceChildren(
      row("th", "", (name) => name),
      row("td", "Words", (_, own) => own.words),
      ...Object.entries(labels).filter(([count]) => Object.values(speakers).every((own) => count in own)).map(([count, label]) =>
        row("td", label, (_, own) => `${own[`${count}_per_100_words`].toFixed(1)} (${own[count]})`)),
    );
  }
}

// The battery's buttons, the countdown and the counts. The app decides what each press does.
class Tests {
  constructor(root, send) {
    Object.assign(this, { root, send, labels: [] });
    this.find = (selector) => root.querySelector(selector);
    this.find(".start-clock").onclick = (event) => this.press(event, { action: "clock" });
    this.find(".end-test").onclick = (event) => this.press(event, { action: "end" });
    this.find(".undo").onclick = (event) => this.press(event, { action: "undo" });
    this.clear();
  }

  clear() {
    Object.assign(this, { counts: [], seconds: 0 });
    this.setGiven({ given: [], canUndo: false });
  }

  // The second half of a double press is dropped. A touch screen or a key gives no count of clicks.
  press(event, press) {
    const what = `${press.action} ${press.test}`;
    const isRepeat = what === this.last?.what && event.timeStamp - this.last.time < DOUBLE_PRESS_MS;
    this.last = { what, time: event.timeStamp };
    if (event.detail < 2 && !isRepeat) this.send(press);
  }

  setBattery(labels) {
    this.labels = labels;
    this.find(".battery").replaceChildren(...labels.map((label, test) => {
      const button = element("button", "", label);
      button.onclick = (event) => this.press(event, { action: "begin", test });
      button.onmousedown = (event) => event.preventDefault(); // The focus is for "Start the clock".
      return button;
    }));
    this.show();
  }

  setGiven({ given, canUndo }) {
    Object.assign(this, { given, canUndo });
    this.find(".given").replaceChildren(...given.map(({ label, start }) => {
      const button = element("button", "", "Remove");
      button.ariaLabel = `Remove ${label} at ${clock(start)}`;
      button.onclick = (event) => this.press(event, { action: "remove", start });
      return element("li", "", label, element("span", "quiet"), button);
    }));
    this.show();
    const startClock = this.find(".start-clock");
    if (!startClock.disabled) startClock.focus({ preventScroll: true }); // So that Space starts it.
  }

  update(changes) {
    Object.assign(this, changes);
    this.show();
  }

  // Text that is set again would be read out again by a screen reader.
  write(node, text) {
    if (node.textContent !== text) node.textContent = text;
  }

  countOf(test) {
    return this.counts.find(({ start }) => start === test?.start);
  }

  // The test that is under way, or else the one that has just ended, stays in view.
  show() {
    const last = this.given.at(-1);
    const isUnderWay = Boolean(this.isRecording && last && this.seconds < (last.end ?? Infinity));
    const needsClock = isUnderWay && last.clockStart === null;
    this.root.hidden = !this.labels.length && !last;
    this.find(".start-clock").disabled = !needsClock;
    this.find(".end-test").disabled = !isUnderWay;
    this.find(".undo").disabled = !(this.isRecording && this.canUndo);
    this.showBattery(isUnderWay);
    this.showGiven();

    const isTimeUp = this.showClock(last);
    this.find(".now").classList.toggle("time-up", isTimeUp && isUnderWay);
    this.write(this.find(".test-name"), last?.label ?? "");
    this.write(this.find(".advice"), this.advise(isUnderWay, needsClock, isTimeUp));
    const count = this.countOf(last);
    const note = count?.is_one_voice ? "provisional; voices not told apart" : "correct, provisional";
    this.write(this.find(".count"), count ? String(count.correct) : "");
    this.write(this.find(".count-note"), count ? note : "");
  }

  advise(isUnderWay, needsClock, isTimeUp) {
    if (!this.isRecording) return this.given.length ? "" : "Start recording, and then press a test to begin it.";
    if (!isUnderWay) return `${isTimeUp ? "Time is up. " : ""}Press a test, and then read its instruction.`;
    if (needsClock) return "Read the instruction, and start the clock as you finish.";
    return isTimeUp ? "Time is up." : "The clock is running.";
  }

  // Returns whether the time is up.
  showClock(test) {
    const now = Math.min(this.seconds, test?.end ?? Infinity);
    const used = Math.max(now - (test?.clockStart ?? now), 0);
    const shown = test?.limit ? Math.max(Math.ceil(test.limit - used), 0) : used;
    this.write(this.find(".countdown"), test ? clock(shown) : "");
    this.write(this.find(".countdown-note"), !test ? "" : test.limit ? "left" : "no time limit");
    return Boolean(test?.limit && used >= test.limit);
  }

  showBattery(isUnderWay) {
    // A battery may list the same test twice, so each giving ticks the first that is still free.
    const ticked = [];
    for (const { places } of this.given) ticked.push(places.find((place) => !ticked.includes(place)) ?? places[0]);
    const next = (ticked.at(-1) ?? -1) + 1;
    [...this.find(".battery").children].forEach((button, place) => {
      button.disabled = !this.isRecording;
      button.ariaCurrent = String(isUnderWay && place === ticked.at(-1));
      button.classList.toggle("was-given", ticked.includes(place));
      button.classList.toggle("plain", place !== next || ticked.includes(place));
    });
  }

  showGiven() {
    [...this.find(".given").children].forEach((item, number) => {
      const count = this.countOf(this.given[number]);
      this.write(item.querySelector("span"), count ? ` · about ${count.correct}` : "");
      item.querySelector("button").hidden = !this.isRecording;
    });
  }
}

class Live {
  constructor(root) {
    this.find = (selector) => root.querySelector(selector);
    this.find(".start").onclick = () => this.start();
    this.find(".stop").onclick = () => this.stop();
    this.tests = new Tests(this.find(".tests"), (press) => this.tell(JSON.stringify(press)));
    const warn = (event) => this.microphone && event.preventDefault();
    addEventListener("beforeunload", warn);
    const watch = setInterval(() => {
      if (root.isConnected) return;
      clearInterval(watch);
      removeEventListener("beforeunload", warn);
      if (this.microphone) this.stop();
      else this.socket.close();
    }, 200);
    this.connect(); // Early, so that the recogniser is ready by the time that someone speaks.
  }

  update(data, setState) {
    const isOtherBattery = data.battery !== this.data?.battery;
    [this.data, this.setState] = [data, setState];
    if (isOtherBattery) {
      this.tests.setBattery(data.tests);
      this.tellBattery();
    }
    this.showButtons();
    if (data.replaced && data.replaced === this.recording) {
      this.find(".panels").hidden = true;
      this.find(".clock").textContent = "";
      this.say("");
      this.tests.clear();
      if (this.used && !this.microphone) this.connect();
    }
  }

  // Sends text to the app, in its place among the sound.
  tell(message) {
    this.microphone?.port.postMessage(message);
  }

  tellBattery() {
    this.tell(JSON.stringify({ action: "battery", battery: this.data.battery }));
  }

  say(status) {
    this.find(".status").textContent = status;
  }

  complain(text) {
    Object.assign(this.find(".error"), { textContent: text, hidden: !text });
  }

  connect() {
    this.used = false;
    const socket = (this.socket = new WebSocket(`${location.origin.replace("http", "ws")}/microphone`));
    this.opened = new Promise((resolve) => {
      socket.onopen = resolve;
      socket.onclose = () => resolve(socket === this.socket && this.closed());
    });
    socket.onmessage = ({ data }) => socket === this.socket && this.received(JSON.parse(data));
  }

  async start() {
    this.starting = true;
    this.showButtons();
    this.complain("");
    try {
      await this.openMicrophone();
    } catch (error) {
      this.release();
      this.complain(REFUSALS[error.name] ?? `This browser can't record here (${error.name}).`);
    }
    this.starting = false;
    this.showButtons();
  }

  async openMicrophone() {
    const stream = await navigator.mediaDevices.getUserMedia({ audio: RAW });
    const context = new AudioContext();
    this.devices = { stream, context };
    await context.audioWorklet.addModule(URL.createObjectURL(new Blob([CAPTURE], { type: "text/javascript" })));
    if (this.used || this.socket.readyState > WebSocket.OPEN) this.connect();
    await this.opened;
    // A language that was chosen just before Start has yet to come back from the app.
    while (document.querySelector(CATCHING_UP)) await new Promise((resolve) => setTimeout(resolve, 50));
    if (this.socket.readyState !== WebSocket.OPEN || !this.find(".start").isConnected) {
      this.release();
      return this.complain("The app doesn't answer, so nothing is being recorded. Start it again.");
    }
    const { patient, speakers, language } = this.data;
    this.socket.send(JSON.stringify({ rate: context.sampleRate, patient, speakers, language }));
    const options = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
    this.microphone = new AudioWorkletNode(context, "capture", options);
    this.microphone.port.onmessage = ({ data }) => this.captured(data, context.sampleRate);
    this.devices.source = context.createMediaStreamSource(stream);
    this.devices.source.connect(this.microphone);
    stream.getTracks()[0].onended = () => {
      this.complain(`The microphone was disconnected. ${KEPT}`);
      this.stop();
    };
    Object.assign(this, { used: true, unsaved: true, cutOff: false, recording: null, samples: 0, seconds: 0, lastSound: 0, model: null });
    this.transcript = new Transcript(this.find(".turns"), this.find("table"));
    this.tests.clear();
    this.tellBattery();
    this.find(".panels").hidden = false;
    this.say("Recording. The first words take a moment.");
  }

  // Each button keeps its place, so that a double click on one can't reach the other.
  showButtons() {
    // Until the page knows that the last recording has ended, the box holds that patient's code.
    const holdsOldCode = this.recording && !this.cutOff && this.data.ended !== this.recording;
    this.find(".start").disabled = Boolean(this.starting || this.microphone || holdsOldCode);
    this.find(".stop").disabled = this.find("meter").hidden = !this.microphone;
    this.tests.update({ isRecording: Boolean(this.microphone) });
  }

  captured({ sound, message }, rate) {
    if (sound.length) this.socket.send(sound);
    if (message) this.socket.send(message);
    if (message === "stop") return this.release();
    const peak = sound.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    const wasSilent = this.seconds - this.lastSound > SILENT_SECONDS;
    this.samples += sound.length;
    this.seconds = this.samples / rate;
    if (peak) this.lastSound = this.seconds;
    const silent = this.seconds - this.lastSound > SILENT_SECONDS;
    if (silent !== wasSilent) this.complain(silent ? "The microphone gives no sound at all. Is it muted?" : "");
    this.find("meter").value = 20 * Math.log10((peak + 1) / 32768);
    this.find(".clock").textContent = clock(this.seconds);
    this.tests.update({ seconds: this.seconds });
    if (this.model) this.showListening();
  }

  showListening() {
    const behind = this.seconds - this.heard;
    // In steps, so that a screen reader doesn't announce every second.
    const about = BEHIND_SECONDS * Math.floor(behind / BEHIND_SECONDS);
    const status = about > 0
      ? `Recording. The words are over ${about} seconds behind; no sound is lost.`
      : "Recording, and listening.";
    if (this.find(".status").textContent !== status) this.say(status);
  }

  stop() {
    this.tell("stop");
  }

  release() {
    if (this.microphone) this.microphone.port.onmessage = null;
    this.devices?.stream.getTracks().forEach((track) => track.stop());
    this.devices?.context.close();
    this.devices = this.microphone = null;
    this.showButtons();
  }

  received(message) {
    if (message.changes) {
      this.transcript.update(message, this.data.labels);
      Object.assign(this, { heard: message.heard, model: message.asr_model });
      if (this.microphone) this.showListening();
    } else if (message.given) {
      this.tests.setGiven(message);
    } else if (message.counts) {
      this.tests.update({ counts: message.counts });
    } else if (message.recording) {
      this.setState("recording", (this.recording = message.recording));
    } else if (message.status) {
      if (this.microphone) this.say(`Recording. ${message.status}`);
    } else if (message.problem) {
      this.model = null;
      this.tests.update({ counts: [] });
      if (this.microphone) this.complain(`No more words can be shown: ${message.problem}. The recording goes on.`);
    } else if (message.saved) {
      this.unsaved = false;
      this.say("Saved.");
    } else {
      this.closed(message.error);
    }
  }

  closed(reason = "the connection to the app was lost") {
    if (!this.unsaved) return;
    this.unsaved = false;
    this.cutOff = true;
    this.release();
    this.say("");
    this.complain(`The recording stopped: ${reason}. ${this.recording ? KEPT : ""}`);
  }
}

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".live");
  root.live ??= new Live(root);
  root.live.update(data, setStateValue);
}
