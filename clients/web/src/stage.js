// The picture: a live stream of the settings, seen by a camera that gestures move.
import { LiveView } from "./farframe.js";
import { followGestures } from "./gestures.js";
import { Link } from "./link.js";
import { clearNotice, describe, showNotice } from "./notices.js";
import { Orbit } from "./orbit.js";
import { Pacer, readTag } from "./pacer.js";
import { find } from "./page.js";
import { Probe } from "./probe.js";
import { Meter, showDepthScale } from "./readouts.js";
import { FPS, makeExport, makeRequest, makeTurntable } from "./request.js";
import { boundsOf } from "./settings.js";
import { VideoReader } from "./video.js";

/** @typedef {import("./farframe.js").Frame} Frame */

const MOST_PIXELS = 3840 * 2160;
const MOST_TRACED_PIXELS = 1920 * 1080;
const MOST_TURNTABLE_PIXELS = 1280 * 720;
const LONGEST_VIDEO_SIDE = 4096;
const [FEWEST_VIDEO_BITS, MOST_VIDEO_BITS] = [0.05, 0.4]; // for a pixel of a frame
const LEAST_VIDEO_RATE = 100e3;
const WINDOW = 3; // frames on their way: enough for a long round trip, few enough not to lag

export class Stage {
  #canvas = find("picture", HTMLCanvasElement);
  #meter = new Meter();
  #pacer = new Pacer((finish, tag) => this.#ask(finish, tag));
  #link = new Link();
  #video = new VideoReader();
  #encodersTaken = false; // as the daemon has said since the last rest
  #warnings = ""; // of the last frame
  #settings;
  #orbit;
  #live;
  #probe;

  /**
   * @param {import("./farframe.js").Client} client
   * @param {import("./settings.js").Settings} settings
   * @param {object} handlers
   * @param {(state: "live" | "reconnecting" | "unauthorized") => void} handlers.onstate
   * @param {() => void} handlers.onmove after a gesture has moved the camera
   */
  constructor(client, settings, { onstate, onmove }) {
    this.#settings = settings;
    this.#orbit = new Orbit(boundsOf(settings), settings.up);
    this.#live = new LiveView(client, {
      onframe: (frame) => this.#present(frame),
      onerror: (error) => showNotice("stream", "error", [describe(error)]),
      onbusy: () => this.#doWithoutEncoder(),
      onstate: (state) => {
        this.#link = new Link();
        onstate(state);
      },
    });
    this.#probe = new Probe(this.#live);
    /** @param {() => void} move */
    const moving = (move) => {
      move();
      onmove();
    };
    followGestures(this.#canvas, {
      turn: (x, y) => moving(() => this.#orbit.turn(x, y)),
      pan: (x, y) => moving(() => this.#orbit.pan(x, y)),
      zoom: (factor) => moving(() => this.#orbit.zoom(factor)),
      tap: (place) => this.#probe.tap(place),
      hover: (place) => this.#probe.hover(place),
    });
  }

  /** Draws the first picture, and another whenever the room for it changes. */
  begin() {
    new ResizeObserver(() => this.refresh()).observe(this.#canvas);
  }

  /** Draws the settings as they now are. */
  refresh() {
    this.#probe.hideCard();
    this.advance();
  }

  /** The same for a step of an animation, which leaves the card of a pick in its place. */
  advance() {
    this.#canvas.dataset.finish = "stale";
    if (this.#pacer.refining) this.#live.interrupt();
    this.#pacer.restart();
  }

  /** @param {number[]} [pose] by default, where the camera sees the whole model */
  reframe(pose) {
    this.#orbit = new Orbit(boundsOf(this.#settings), this.#settings.up);
    if (pose) this.#orbit.pose = pose;
  }

  reconnect() {
    this.#live.reconnect();
  }

  get pose() {
    return this.#orbit.pose;
  }

  /** The request of the picture at rest. */
  get picture() {
    return makeExport(this.#settings, this.#camera(this.#mostPixels));
  }

  get turntable() {
    return makeTurntable(this.#settings, this.#camera(MOST_TURNTABLE_PIXELS));
  }

  get #mostPixels() {
    return this.#settings.quality === "traced" ? MOST_TRACED_PIXELS : MOST_PIXELS;
  }

  /**
   * @param {number} mostPixels
   * @param {(pixels: number) => number} shrink gives the share of the full sides to render
   */
  #camera(mostPixels, shrink = () => 1) {
    const { clientWidth, clientHeight } = this.#canvas;
    const area = Math.max(clientWidth * clientHeight, 1);
    const density = Math.min(devicePixelRatio, Math.sqrt(mostPixels / area));
    const scale = density * shrink(area * density ** 2);
    const [width, height] = [clientWidth, clientHeight].map((side) =>
      Math.max(Math.round(side * scale), 1),
    );
    return this.#orbit.camera(width, height);
  }

  /**
   * @param {import("./request.js").Finish} finish
   * @param {string} tag
   */
  #ask(finish, tag) {
    const camera = this.#camera(this.#mostPixels, (pixels) => this.#pacer.scale(pixels));
    const request = makeRequest(this.#settings, camera, finish);
    if (finish !== "draft") this.#encodersTaken = false;
    else if (request.outputs.color)
      request.outputs.color = this.#videoFor(camera) ?? request.outputs.color;
    this.#live.show({ ...request, tag, window: WINDOW });
  }

  /**
   * The encoding of a draft as video, or null if there can be none.
   * @param {{width: number, height: number}} camera
   */
  #videoFor({ width, height }) {
    const fits = Math.max(width, height) <= LONGEST_VIDEO_SIDE;
    if (!fits || !this.#video.works || this.#encodersTaken) return null;
    const enough = Math.max(width * height * MOST_VIDEO_BITS * FPS, LEAST_VIDEO_RATE);
    return { format: "h264", fps: FPS, bitrate: Math.round(Math.min(this.#link.rate, enough)) };
  }

  #doWithoutEncoder() {
    if (this.#encodersTaken || !this.#video.works) return;
    this.#encodersTaken = true;
    this.advance();
  }

  /** @param {Frame} frame */
  async #present(frame) {
    const { width, height, planes, stats, tag, final } = frame.header;
    const { finish, askedAt } = readTag(tag);
    const [bits, isVideo] = [8 * frame.size, planes[0].format === "h264"];
    // A final frame may have waited its turn at the daemon.
    if (finish !== "final") {
      const workMs = stats.render_ms + stats.encode_ms;
      this.#link.learn(bits, { askedAt, workMs, arrivedAt: performance.now() });
    }
    const picture = await (isVideo
      ? this.#video.read(frame)
      : createImageBitmap(frame.blob(planes[0].name)));
    if (!picture) return this.advance();
    Object.assign(this.#canvas, { width, height });
    this.#canvas.getContext("2d")?.drawImage(picture, 0, 0);
    picture.close();
    const bitsAPixel = isVideo ? FEWEST_VIDEO_BITS : bits / (width * height);
    const current = this.#pacer.arrived(frame.header, this.#link.frameBits / bitsAPixel);
    if (current) this.#canvas.dataset.finish = final === false ? "tracing" : finish;
    if (finish === "draft") this.#meter.showDraft(planes[0].format, performance.now() - askedAt);
    this.#annotate(frame);
  }

  /**
   * Brings all that lies over the picture up to date with it.
   * @param {Frame} frame
   */
  #annotate(frame) {
    this.#meter.count(frame);
    this.#probe.follow(frame.header);
    showDepthScale(frame.header.planes[0].range);
    clearNotice("stream");
    // An asset's own warnings have a notice of their own. One that was dismissed stays away.
    const { model, panorama } = this.#settings;
    const known = [model, panorama].flatMap((asset) => asset?.warnings ?? []);
    const warnings = frame.header.warnings.filter(
      (/** @type {string} */ warning) => !known.some((own) => warning.endsWith(own)),
    );
    if (`${warnings}` !== this.#warnings) showNotice("picture", "warning", warnings);
    this.#warnings = `${warnings}`;
  }
}
