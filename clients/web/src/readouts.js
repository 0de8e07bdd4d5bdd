// The figures over the picture: the stream's speed, and the scale of depth.
import { find, make } from "./page.js";

const SPAN_MS = 1000; // over which rates are averaged
const SCALE_MARKS = 3;
/** @type {Record<string, string>} */
const FORMAT_NAMES = { h264: "H.264", jpeg: "JPEG", preview: "PNG" };

/** @param {number} bytesPerSecond */
function bandwidth(bytesPerSecond) {
  const kilobytes = bytesPerSecond / 1e3;
  return kilobytes < 1e3 ? `${Math.round(kilobytes)} kB/s` : `${(kilobytes / 1e3).toFixed(1)} MB/s`;
}

export class Meter {
  /** @type {number[]} the sizes of the frames within the span */
  #recent = [];

  /** @param {import("./farframe.js").Frame} frame */
  count({ size, header }) {
    this.#recent.push(size);
    setTimeout(() => {
      this.#recent.shift();
      this.#showRates();
    }, SPAN_MS);
    this.#showRates();
    find("size").textContent = `${header.width}×${header.height}`;
    const samples = header.samples > 0 ? `${header.samples} samples` : "";
    find("samples").textContent = header.final === false ? `Tracing… ${samples}` : samples;
  }

  /**
   * @param {string} format
   * @param {number} milliseconds since it was asked for
   */
  showDraft(format, milliseconds) {
    find("format").textContent = FORMAT_NAMES[format];
    find("latency").textContent = `${Math.round(milliseconds)} ms`;
  }

  #showRates() {
    const perSecond = 1000 / SPAN_MS;
    const bytes = this.#recent.reduce((sum, size) => sum + size, 0);
    find("rate").textContent = bytes ? `${this.#recent.length * perSecond} fps` : "Idle";
    find("bandwidth").textContent = bandwidth(bytes * perSecond);
  }
}

/** @param {number} value */
export const metres = (value) => `${value.toLocaleString("en", { maximumSignificantDigits: 4 })} m`;

/**
 * The preview's colours are logarithmic.
 * @param {number[]} [range] the nearest and the farthest depth
 */
export function showDepthScale(range) {
  const scale = find("depth-scale");
  scale.hidden = !range;
  if (!range) return;
  const [nearest, farthest] = range;
  const marks = Array.from({ length: SCALE_MARKS }, (_, at) =>
    metres(nearest * (farthest / nearest) ** (at / (SCALE_MARKS - 1))),
  );
  scale.replaceChildren(...marks.map((mark) => make("span", {}, mark)));
}
