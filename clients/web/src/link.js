// How many bits a second the link to the daemon carries, learnt from how late its frames are.
import { clamp } from "./orbit.js";
import { FPS } from "./request.js";

const [LEAST_RATE, FIRST_RATE, MOST_RATE] = [150e3, 6e6, 100e6];
const LATE_MS = 100; // beyond the quickest frame; less is put down to jitter
const SHARE = 0.7; // of what a full link carries, so that its queue drains
const GROWTH = 1.04; // with each frame that is not late
const STEEPEST_FALL = 0.5; // a frame may be late for other reasons

export class Link {
  rate = FIRST_RATE;
  #quickestMs = Infinity;
  #lastAt = -Infinity;
  #wasLate = false;

  /** A frame's share of the rate. */
  get frameBits() {
    return this.rate / FPS;
  }

  /**
   * @param {number} bits of a frame
   * @param {{askedAt: number, workMs: number, arrivedAt: number}} times the work is the daemon's
   */
  learn(bits, { askedAt, workMs, arrivedAt }) {
    const transitMs = arrivedAt - askedAt - workMs;
    this.#quickestMs = Math.min(this.#quickestMs, transitMs);
    const lateMs = transitMs - this.#quickestMs;
    // It may have waited at the daemon for as long as a frame takes to draw.
    const late = lateMs > LATE_MS + workMs;
    if (!late) {
      this.rate = Math.min(GROWTH * this.rate, MOST_RATE);
    } else if (this.#wasLate || bits > this.frameBits) {
      // A frame that queued behind another had the link from when that one arrived.
      const carried = (1000 * bits) / Math.min(lateMs, arrivedAt - this.#lastAt);
      const lower = clamp(SHARE * carried, STEEPEST_FALL * this.rate, this.rate);
      this.rate = Math.max(lower, LEAST_RATE);
    }
    this.#wasLate = late;
    this.#lastAt = arrivedAt;
  }
}
