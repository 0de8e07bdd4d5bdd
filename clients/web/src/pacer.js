// How much a picture may cost: little while things change, and more step by step at rest.
import { clamp } from "./orbit.js";

/** @typedef {import("./request.js").Finish} Finish */

const DRAFT_MS = 35; // the time that a draft should take
const [FEWEST_PIXELS, FIRST_PIXELS] = [60e3, 150e3];
const SMOOTHING = 0.3;
const SCALE_STEPS = 8; // few sizes, so that the daemon can keep its targets
const LEAST_CHANGE = 0.75; // in steps: in a video, each new size costs a key frame
/** @type {Partial<Record<Finish, {next: Finish, afterMs: number}>>} */
const LADDER = { draft: { next: "sharp", afterMs: 150 }, sharp: { next: "final", afterMs: 400 } };

/**
 * What was asked for with this tag, and when.
 * @param {string} tag
 */
export function readTag(tag) {
  const [finish, askedAt] = tag.split(" ");
  return { finish, askedAt: Number(askedAt) };
}

export class Pacer {
  /** @type {Finish} */
  #finish = "draft";
  #draftPixels = FIRST_PIXELS;
  #draftSteps = 0;
  #timer = 0;
  #askedAt = 0;
  #awaited = false;
  #ask;

  /** @param {(finish: Finish, tag: string) => void} ask sends a request with this tag */
  constructor(ask) {
    this.#ask = ask;
  }

  /** Whether a costly picture has been asked for and has not come. */
  get refining() {
    return this.#awaited && this.#finish !== "draft";
  }

  /** Starts again from a draft. */
  restart() {
    this.#request("draft");
  }

  /**
   * The share of the full width and height to render.
   * @param {number} pixels in the full picture
   */
  scale(pixels) {
    if (this.#finish !== "draft") return 1;
    const steps = clamp(SCALE_STEPS * Math.sqrt(this.#draftPixels / pixels), 1, SCALE_STEPS);
    if (Math.abs(steps - this.#draftSteps) > LEAST_CHANGE) this.#draftSteps = Math.round(steps);
    return this.#draftSteps / SCALE_STEPS;
  }

  /**
   * Learns from a frame. Returns whether it is the one last asked for.
   * @param {import("./farframe.js").Json} header
   * @param {number} carried the pixels that the link can carry in such a frame
   */
  arrived({ tag, width, height, stats }, carried) {
    if (readTag(tag).finish === "draft") {
      const drawn = (width * height * DRAFT_MS) / (stats.render_ms + stats.encode_ms + 1);
      const affordable = Math.min(drawn, carried);
      const pixels = this.#draftPixels * (affordable / this.#draftPixels) ** SMOOTHING;
      this.#draftPixels = Math.max(pixels, FEWEST_PIXELS);
    }
    const current = tag === this.#tag;
    if (current) this.#awaited = false;
    const step = LADDER[this.#finish];
    if (current && step) {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#request(step.next), step.afterMs);
    }
    return current;
  }

  get #tag() {
    return `${this.#finish} ${this.#askedAt}`;
  }

  /** @param {Finish} finish */
  #request(finish) {
    clearTimeout(this.#timer);
    this.#finish = finish;
    this.#awaited = true;
    // Browsers round their clocks, and no two tags may be the same.
    this.#askedAt = Math.max(performance.now(), this.#askedAt + 0.001);
    this.#ask(finish, this.#tag);
  }
}
