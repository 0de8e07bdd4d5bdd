// What is under the pointer: a card for a click or a tap, and the output's value on hover.
import { clamp } from "./orbit.js";
import { find, make } from "./page.js";
import { metres } from "./readouts.js";

/** @typedef {import("./farframe.js").Json} Json */
/** @typedef {import("./gestures.js").Point} Place shares of the picture's width and height */

const GAP_PIXELS = 12; // between a card and its place
const EDGE_PIXELS = 6; // between a card and the picture's edge
/** @type {Record<string, string>} */
const TERMS = { depth: "Depth", normal: "Normal", id: "Id" };

/** @param {number[]} values */
const vector = (values) => values.map((value) => Number(value.toFixed(3)).toFixed(3)).join("  ");

/**
 * @param {Json} hit
 * @param {Json} header of the frame that it is in
 * @returns {Record<string, string>}
 */
function factsOf({ distance, position, normal, id, instance }, { camera_to_world: pose }) {
  // The pose's third column is the optical axis, and its fourth is the eye.
  const depth = [0, 1, 2].reduce((sum, i) => sum + (position[i] - pose[i][3]) * pose[i][2], 0);
  return {
    Depth: metres(depth),
    Distance: metres(distance),
    Position: vector(position),
    Normal: vector(normal),
    Id: `${id}`,
    ...(instance !== null && { Instance: `${instance}` }),
  };
}

/**
 * Where a card starts along one axis: after the spot, else before it, else wherever it fits.
 * @param {number} spot
 * @param {number} size
 * @param {number} room
 */
function start(spot, size, room) {
  const last = room - EDGE_PIXELS - size;
  const [after, before] = [spot + GAP_PIXELS, spot - GAP_PIXELS - size];
  return after > last && before >= EDGE_PIXELS ? before : clamp(after, EDGE_PIXELS, last);
}

/**
 * @param {HTMLElement} card
 * @param {Place} place
 */
function showBeside(card, { x, y }) {
  const { clientWidth: width, clientHeight: height } = find("picture");
  card.hidden = false;
  card.style.left = `${start(x * width, card.offsetWidth, width)}px`;
  card.style.top = `${start(y * height, card.offsetHeight, height)}px`;
}

export class Probe {
  #card = find("pick");
  #spot = find("spot");
  #tip = find("hover");
  #live;
  /** @type {Json | null} of the frame on screen */
  #header = null;
  /** @type {Place | null} */
  #tapped = null;
  /** @type {Place | null} */
  #hovered = null;
  #asking = false;

  /** @param {import("./farframe.js").LiveView} live */
  constructor(live) {
    this.#live = live;
  }

  /** @param {Json} header of a frame that has been put on screen */
  follow(header) {
    this.#header = header;
    void this.hover(this.#hovered && { ...this.#hovered });
  }

  hideCard() {
    this.#tapped = null;
    this.#card.hidden = this.#spot.hidden = true;
  }

  /** @param {Place} place */
  async tap(place) {
    this.#tapped = place;
    const found = await this.#look(place);
    if (place !== this.#tapped) return;
    if (!found) return this.hideCard();
    const rows = Object.entries(found.facts).flatMap(([term, value]) => [
      make("dt", {}, term),
      make("dd", { className: term === this.#term ? "shown" : "" }, value),
    ]);
    this.#card.replaceChildren(make("h2", {}, found.name), make("dl", {}, ...rows));
    Object.assign(this.#spot.style, { left: `${100 * place.x}%`, top: `${100 * place.y}%` });
    this.#spot.hidden = false;
    showBeside(this.#card, place);
  }

  /**
   * Asks about one place at a time, and then about the newest.
   * @param {Place | null} place
   * @returns {Promise<void>}
   */
  async hover(place) {
    this.#hovered = place;
    if (!place || !this.#term) this.#tip.hidden = true;
    if (!place || !this.#term || this.#asking) return;
    this.#asking = true;
    const found = await this.#look(place);
    this.#asking = false;
    this.#tip.hidden = true;
    if (found && this.#hovered && this.#term) {
      this.#tip.textContent = `${this.#term}  ${found.facts[this.#term]}`;
      showBeside(this.#tip, place);
    }
    if (place !== this.#hovered) await this.hover(this.#hovered);
  }

  /** The fact that the output on screen shows, if it is not colour. */
  get #term() {
    return TERMS[this.#header?.planes[0].name];
  }

  /** @param {Place} place */
  async #look({ x, y }) {
    // The meter or a notice tells of whatever makes a pick fail.
    const hit = await this.#live.pick(x, y).catch(() => null);
    return hit && this.#header && { name: hit.part || hit.node, facts: factsOf(hit, this.#header) };
  }
}
