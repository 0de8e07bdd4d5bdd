// The picture: a live stream of the settings, seen by a camera that gestures move.
import { LiveView } from "./farframe.js";
import { followGestures } from "./gestures.js";
import { Orbit } from "./orbit.js";
import { Pacer } from "./pacer.js";
import { find, notify } from "./page.js";
import { Meter, hidePick, showPick } from "./readouts.js";
import { boundsOf, makeExport, makeRequest } from "./settings.js";

const MOST_PIXELS = 3840 * 2160;
const WINDOW = 3; // frames on their way: enough for a long round trip, few enough not to lag

export class Stage {
  #canvas = find("picture", HTMLCanvasElement);
  #meter = new Meter();
  #pacer = new Pacer((finish, tag) => this.#ask(finish, tag));
  #settings;
  #orbit;
  #live;
  /** @type {string[]} */
  #warnings = []; // of the last frame

  /**
   * @param {import("./farframe.js").Client} client
   * @param {import("./settings.js").Settings} settings
   * @param {import("./farframe.js").LiveHandlers["onstate"]} onstate
   */
  constructor(client, settings, onstate) {
    this.#settings = settings;
    this.#orbit = new Orbit(boundsOf(settings), settings.up);
    this.#live = new LiveView(client, {
      onframe: (frame) => this.#draw(frame),
      onerror: (error) => notify(error.message, "error"),
      onstate,
    });
    /** @param {() => void} move */
    const moving = (move) => {
      move();
      this.refresh();
    };
    followGestures(this.#canvas, {
      turn: (x, y) => moving(() => this.#orbit.turn(x, y)),
      pan: (x, y) => moving(() => this.#orbit.pan(x, y)),
      zoom: (factor) => moving(() => this.#orbit.zoom(factor)),
      tap: (x, y) => this.#pick(x, y).catch((error) => notify(error.message, "warning")),
    });
  }

  /** Draws the first picture, and another whenever the room for it changes. */
  begin() {
    new ResizeObserver(() => this.refresh()).observe(this.#canvas);
  }

  /** Draws the settings as they now are. */
  refresh() {
    hidePick();
    this.#canvas.dataset.finish = "stale";
    if (this.#pacer.refining) this.#live.interrupt();
    this.#pacer.restart();
  }

  /** Moves the camera back to where it sees the whole model. */
  reframe() {
    this.#orbit = new Orbit(boundsOf(this.#settings), this.#settings.up);
    this.refresh();
  }

  reconnect() {
    this.#live.reconnect();
  }

  /** The request of the picture at rest. */
  get request() {
    return makeExport(
      this.#settings,
      this.#camera(() => 1),
    );
  }

  /** @param {(pixels: number) => number} shrink gives the share of the full sides to render */
  #camera(shrink) {
    const { clientWidth, clientHeight } = this.#canvas;
    const area = Math.max(clientWidth * clientHeight, 1);
    const density = Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / area));
    const scale = density * shrink(area * density ** 2);
    const [width, height] = [clientWidth, clientHeight].map((side) =>
      Math.max(Math.round(side * scale), 1),
    );
    return this.#orbit.camera(width, height);
  }

  /**
   * @param {import("./settings.js").Finish} finish
   * @param {string} tag
   */
  #ask(finish, tag) {
    const camera = this.#camera((pixels) => this.#pacer.scale(pixels));
    this.#live.show({ ...makeRequest(this.#settings, camera, finish), tag, window: WINDOW });
  }

  /** @param {import("./farframe.js").Frame} frame */
  async #draw(frame) {
    const { width, height, planes } = frame.header;
    const picture = await createImageBitmap(frame.blob(planes[0].name));
    Object.assign(this.#canvas, { width, height });
    this.#canvas.getContext("2d")?.drawImage(picture, 0, 0);
    picture.close();
    const { finish, current, latencyMs } = this.#pacer.arrived(frame.header);
    this.#meter.count(frame);
    this.#warn(frame.header.warnings);
    if (finish === "draft") this.#meter.showLatency(latencyMs);
    if (current) this.#canvas.dataset.finish = finish;
  }

  /**
   * Shows those that are new. An asset's own were shown when it was opened.
   * @param {string[]} warnings
   */
  #warn(warnings) {
    const { model, panorama } = this.#settings;
    const shown = [model, panorama].flatMap((asset) => asset?.warnings ?? []);
    for (const warning of warnings) {
      if (this.#warnings.includes(warning) || shown.some((own) => warning.endsWith(own))) continue;
      notify(warning, "warning");
    }
    this.#warnings = warnings;
  }

  /**
   * @param {number} x share of the picture's width
   * @param {number} y share of its height
   */
  async #pick(x, y) {
    const hit = await this.#live.pick(x, y);
    if (hit) showPick(hit, x, y);
    else hidePick();
  }
}
