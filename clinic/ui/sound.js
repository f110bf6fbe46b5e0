// Plays the recording, or a part of it, at the speed that the user chose.

const MARGIN_SECONDS = 0.3; // Heard before and after an answer, whose times may be a little off.
const SPEED_KEY = "clinic-speed";

class Sound {
  // `onTime` is given the present time in seconds, whenever that changes.
  constructor(audio, speedBox, onTime) {
    Object.assign(this, { audio, onTime, stopAt: Infinity });
    speedBox.value = sessionStorage.getItem(SPEED_KEY) ?? speedBox.value;
    speedBox.onchange = () => {
      audio.playbackRate = audio.defaultPlaybackRate = Number(speedBox.value);
      sessionStorage.setItem(SPEED_KEY, speedBox.value);
    };
    speedBox.onchange();
    audio.onpause = () => {
      if (audio.paused) this.stopAt = Infinity;
      this.follow();
    };
    audio.onplay = audio.onseeked = () => this.follow();
  }

  load(address) {
    if (address && address !== this.address) this.audio.src = address;
    this.address = address;
  }

  seek(seconds) {
    this.stopAt = Infinity;
    this.audio.currentTime = Math.max(seconds, 0);
  }

  play(seconds) {
    if (seconds === null || !this.address) return;
    this.seek(seconds);
    // A newer click interrupts this one, which the browser reports as an error.
    this.audio.play().catch(() => {});
  }

  playBetween(start, end) {
    this.play(start - MARGIN_SECONDS);
    this.stopAt = end + MARGIN_SECONDS;
  }

  toggle() {
    if (this.isPlaying) this.audio.pause();
    else this.play(this.audio.ended ? 0 : this.audio.currentTime);
  }

  get isPlaying() {
    return !this.audio.paused;
  }

  follow() {
    cancelAnimationFrame(this.frame);
    // The browser may round a time down, to just before the word that was clicked.
    const seconds = this.audio.currentTime + 0.001;
    if (seconds > this.stopAt) this.audio.pause();
    this.onTime(seconds);
    if (this.isPlaying) this.frame = requestAnimationFrame(() => this.follow());
  }
}
