// Moves an animation's time on with the clock, for as long as the settings say that it is playing.
import { FPS } from "./request.js";
import { durationOf } from "./settings.js";

const LEAST_STEP_MS = 0.9 * (1000 / FPS); // a screen's ticks do not come exactly on time

export class Player {
  #settings;
  #advanced;
  #tick = 0;

  /**
   * @param {import("./settings.js").Settings} settings
   * @param {() => void} advanced
   */
  constructor(settings, advanced) {
    this.#settings = settings;
    this.#advanced = advanced;
  }

  /** Call it when the settings have changed. A hidden page gets no ticks, and so costs nothing. */
  follow() {
    if (!this.#tick) this.#wait(performance.now());
  }

  /** @param {number} since */
  #wait(since) {
    this.#tick = requestAnimationFrame((now) => {
      const settings = this.#settings;
      const duration = durationOf(settings);
      this.#tick = 0;
      if (!settings.playing || duration === 0) return;
      if (now - since < LEAST_STEP_MS) return this.#wait(since);
      settings.time = (settings.time + (now - since) / 1000) % duration;
      this.#advanced();
      this.#wait(now);
    });
  }
}
