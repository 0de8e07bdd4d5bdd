// The figures over the picture: the stream's speed, and what was picked.
import { find, make } from "./page.js";

const SPAN_MS = 1000; // over which rates are averaged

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
  }

  /** @param {number} milliseconds */
  showLatency(milliseconds) {
    find("latency").textContent = `${Math.round(milliseconds)} ms`;
  }

  #showRates() {
    const perSecond = 1000 / SPAN_MS;
    const bytes = this.#recent.reduce((sum, size) => sum + size, 0);
    find("rate").textContent = bytes ? `${this.#recent.length * perSecond} fps` : "Idle";
    find("bandwidth").textContent = bandwidth(bytes * perSecond);
  }
}

/** @param {number} metres */
const length = (metres) => metres.toLocaleString("en", { maximumSignificantDigits: 4 });

/**
 * @param {import("./farframe.js").Json} hit
 * @param {number} x share of the picture's width
 * @param {number} y share of its height
 */
export function showPick({ node, part, instance, id, distance, position }, x, y) {
  const facts = {
    Distance: `${length(distance)} m`,
    Position: position.map((/** @type {number} */ value) => value.toFixed(3)).join("  "),
    Id: `${id}`,
    ...(instance !== null && { Instance: `${instance}` }),
  };
  const rows = Object.entries(facts).flatMap(([term, value]) => [
    make("dt", {}, term),
    make("dd", {}, value),
  ]);
  const pick = find("pick");
  const card = make(
    "div",
    { className: "card" },
    make("h2", {}, part || node),
    make("dl", {}, ...rows),
  );
  pick.replaceChildren(card);
  Object.assign(pick.style, { left: `${100 * x}%`, top: `${100 * y}%` });
  pick.className = "";
  pick.hidden = false;
  const [box, room] = [card, find("picture")].map((element) => element.getBoundingClientRect());
  pick.classList.toggle("leftwards", box.right > room.right && x > 0.5);
  pick.classList.toggle("upwards", box.bottom > room.bottom && y > 0.5);
}

export function hidePick() {
  find("pick").hidden = true;
}
