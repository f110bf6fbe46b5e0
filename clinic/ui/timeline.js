// The whole visit at a glance, and the way to move about in it: the waveform, tasks, speakers and events.
// A place is in seconds or, in a visit without times, in words.

const STEPS = { ArrowLeft: -5, ArrowRight: 5, ArrowDown: -5, ArrowUp: 5, PageDown: -60, PageUp: 60 };
const EVENT_CLASSES = { "Filler or aside": "filler", "Long silence": "silence" };
const FULL_LEVEL = 255;

function formatClock(seconds) {
  const twoDigits = (number) => String(Math.floor(number) % 60).padStart(2, "0");
  const minutes = seconds < 3600 ? Math.floor(seconds / 60) : `${Math.floor(seconds / 3600)}:${twoDigits(seconds / 60)}`;
  return `${minutes}:${twoDigits(seconds)}`;
}

class Timeline {
  constructor(root) {
    this.find = (selector) => root.querySelector(selector);
    [this.track, this.audio, this.place] = [this.find(".track"), this.find("audio"), 0];
    this.sound = window.clinicSound = new Sound(this.audio, this.find("select"), (seconds) => this.followSound(seconds));
    this.audio.ondurationchange = () => this.draw();
    this.find(".play").onclick = () => this.sound.toggle();
    this.track.onpointerdown = (event) => this.pointedAt(event);
    this.track.onpointermove = (event) => this.track.hasPointerCapture(event.pointerId) && this.goTo(this.placeOf(event));
    this.track.onkeydown = (event) => this.pressed(event);
  }

  update(data) {
    const before = this.data ?? {};
    this.data = data;
    this.sound.load(data.audio);
    this.find(".transport").hidden = !data.audio;
    this.find(".wave").toggleAttribute("hidden", !data.audio);
    this.find(".no-sound").hidden = Boolean(data.audio);
    this.find(".of-silence").hidden = !data.isTimed;
    if (data.waveform && data.waveform !== before.waveform) this.drawWave(data.waveform);
    if (data.revision !== before.revision) this.draw();
  }

  // The sound may go on after the last word.
  get length() {
    return this.audio.duration || this.data.length || 1;
  }

  percent(place) {
    return `${(100 * Math.min(place, this.length)) / this.length}%`;
  }

  describe(place) {
    return this.data.isTimed ? formatClock(place) : `word ${Math.round(place)}`;
  }

  async drawWave(address) {
    // The sound still plays without its picture.
    const response = await fetch(address).catch(() => null);
    if (!response?.ok) return;
    const levels = [...new Uint8Array(await response.arrayBuffer())];
    const edge = (sign) => levels.map((level, x) => `${x + 0.5},${sign * Math.max(level, 4)}`);
    this.find(".wave").setAttribute("viewBox", `0 ${-FULL_LEVEL} ${levels.length} ${2 * FULL_LEVEL}`);
    this.find(".wave path").setAttribute("d", `M${[...edge(-1), ...edge(1).reverse()].join(" ")}Z`);
  }

  draw() {
    const { lanes, tasks, ticks } = this.data;
    this.find(".names").replaceChildren(...lanes.map(({ title }) => element("div", "", title)));
    this.find(".lanes").replaceChildren(...lanes.map((lane, index) => this.drawLane(lane, index)));
    this.find(".tasks").replaceChildren(...tasks.map((task, index) => this.drawTask(task, tasks[index + 1])));
    const shown = ticks.filter((tick) => tick < this.length);
    this.find(".ticks").replaceChildren(...shown.map((tick) => this.put(element("span", "", this.describe(tick)), tick)));
    this.track.ariaValueMax = Math.ceil(this.length);
    this.shownPlace = null;
    this.showPlace(this.place);
  }

  put(node, place) {
    node.style.left = this.percent(place);
    return node;
  }

  drawLane({ turns, events }, index) {
    const [svg, path] = ["svg", "path"].map((name) => document.createElementNS("http://www.w3.org/2000/svg", name));
    svg.setAttribute("viewBox", `0 0 ${this.length} 1`);
    svg.setAttribute("preserveAspectRatio", "none");
    path.setAttribute("d", turns.map(([start, end]) => `M${start},0H${end}V1H${start}Z`).join(""));
    svg.append(path);
    const marks = events.map(({ kind, place, position }) => {
      const mark = this.put(element("span", `event ${EVENT_CLASSES[kind] ?? "repaired"}`), place);
      return Object.assign(mark, { title: `${kind}, ${this.describe(place)}`, event: { place, position } });
    });
    const lane = element("div", "lane", svg, ...marks);
    lane.style.setProperty("--speaker", `var(--speaker-${index + 1})`);
    return lane;
  }

  // A label may run on beyond its task, but not into the next one's.
  drawTask({ label, start, end }, next) {
    const band = this.put(element("div", "band", element("span", "", label)), start);
    const room = (next?.start ?? this.length) - start;
    band.style.width = this.percent(end - start);
    band.firstChild.style.maxWidth = `${(100 * room) / (end - start)}%`;
    band.title = band.firstChild.title = label;
    return band;
  }

  showPlace(place) {
    this.place = place;
    this.put(this.find(".cursor"), place);
    if (Math.floor(place) === this.shownPlace) return;
    this.shownPlace = this.track.ariaValueNow = Math.floor(place);
    this.track.ariaValueText = `${this.describe(place)} of ${this.describe(this.length)}`;
    this.find(".clock").replaceChildren(formatClock(place), element("span", "quiet", `of ${formatClock(this.length)}`));
  }

  followSound(seconds) {
    this.find(".play").ariaLabel = this.audio.paused ? "Play" : "Stop";
    this.showPlace(seconds);
    window.clinicPlayer?.follow(seconds);
  }

  placeOf({ clientX }) {
    const { left, width } = this.track.getBoundingClientRect();
    return ((clientX - left) / width) * this.length;
  }

  pointedAt(pointer) {
    if (pointer.button !== 0) return;
    const { event } = pointer.target;
    const place = event?.place ?? this.placeOf(pointer);
    this.goTo(place);
    if (event) window.clinicPlayer?.visit(event.position);
    else this.track.setPointerCapture(pointer.pointerId);
    // A silence's mark lies at its start, before the word that ends it.
    this.sound.play(this.place);
  }

  pressed(event) {
    const wanted = { Home: 0, End: this.length }[event.key] ?? this.place + STEPS[event.key];
    if (Number.isNaN(wanted) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.goTo(wanted);
  }

  goTo(wanted) {
    const place = Math.min(Math.max(wanted, 0), this.length);
    const player = window.clinicPlayer;
    this.showPlace(place);
    if (this.data.audio) this.sound.seek(place);
    player?.goTo(this.data.isTimed ? (player.words.at(place)?.position ?? 0) : Math.max(Math.round(place) - 1, 0));
  }
}

export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".timeline");
  root.timeline ??= new Timeline(root);
  root.timeline.update(data);
}
