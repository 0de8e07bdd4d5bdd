// A client for the farframe render service, for browsers. It depends on nothing else.

/** @typedef {Record<string, any>} Json */
/**
 * @typedef {object} Asset
 * @property {string} id
 * @property {string} name
 * @property {"model" | "image" | "environment" | "font"} kind
 * @property {number[][] | null} bounds
 * @property {number} triangles
 * @property {number} [splats]
 * @property {string[]} parts
 * @property {{name: string, type: string, limits: number[] | null, mimic?: Json}[]} [joints]
 * @property {"z"} [up]
 * @property {{name: string, duration: number}[]} animations
 * @property {string[]} variants
 * @property {string[]} warnings
 */

const FRAME_MAGIC = 0x46465231; // "FFR1"
const FRAME_PREFIX = 12; // bytes: the magic, then the sizes of the header and of the payload
const SAMPLE_TYPES = {
  "|u1": Uint8Array,
  "<u2": Uint16Array,
  "<u4": Uint32Array,
  "<f4": Float32Array,
};
/** @type {Record<string, string>} */
const MEDIA_TYPES = {
  png: "image/png",
  preview: "image/png",
  jpeg: "image/jpeg",
  webp: "image/webp",
  mp4: "video/mp4",
  webm: "video/webm",
};
const BUSY = 503;
const CONNECT_MS = 10e3;
const PROBE_MS = 1500; // between a live view's calls to see that the daemon is there
const SILENCE_MS = 4000; // after which it says that the daemon is not
const FIRST_PATIENCE_MS = 5000; // after that, until it gives the socket up
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 4000;

/** The daemon's refusal. */
export class Problem extends Error {
  /** @param {{status: number, code: string, detail: string, pointer?: string}} problem */
  constructor({ status, code, detail, pointer = "" }) {
    super(detail);
    this.name = "Problem";
    this.status = status;
    this.code = code;
    this.pointer = pointer;
  }
}

/** No reply came, or it was cut off. It is a TypeError, as fetch()'s own errors are. */
export class Unreachable extends TypeError {
  /** @param {unknown} [cause] */
  constructor(cause) {
    super("the daemon cannot be reached", { cause });
    this.name = "Unreachable";
  }
}

/**
 * @param {unknown} error of fetch(), or of reading its reply
 * @returns {never}
 */
function failToReach(error) {
  throw error instanceof TypeError ? new Unreachable(error) : error;
}

/** @param {number} milliseconds */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * @param {number} status
 * @param {string | null} type
 * @param {string} text
 */
function problemOf(status, type, text) {
  const foreign = { status, code: "http_error", detail: `HTTP status ${status}` };
  return new Problem(type === "application/problem+json" ? JSON.parse(text) : foreign);
}

/** One rendered view. */
export class Frame {
  /** @param {Uint8Array<ArrayBuffer>} bytes exactly one frame, at the start of its buffer */
  constructor(bytes) {
    const start = FRAME_PREFIX + Frame.measure(bytes).header;
    this.size = bytes.length;
    /** @type {Json} */
    this.header = JSON.parse(new TextDecoder().decode(bytes.subarray(FRAME_PREFIX, start)));
    this.payload = bytes.subarray(start);
  }

  /** @param {Uint8Array} prefix */
  static measure(prefix) {
    const words = new DataView(prefix.buffer, prefix.byteOffset, FRAME_PREFIX);
    if (words.getUint32(0) !== FRAME_MAGIC) throw new Error("the reply is not made of frames");
    return { header: words.getUint32(4, true), payload: words.getUint32(8, true) };
  }

  /**
   * A plane as a file, in the format that was asked for.
   * @param {string} name
   */
  blob(name) {
    return new Blob([this.bytes(name)], { type: MEDIA_TYPES[this.#plane(name).format] });
  }

  /**
   * The same without a copy.
   * @param {string} name
   */
  bytes(name) {
    const { offset, length } = this.#plane(name);
    return this.payload.subarray(offset, offset + length);
  }

  /**
   * A raw plane's samples, row after row, without a copy.
   * @param {string} name
   */
  array(name) {
    const { offset, length, format, dtype } = this.#plane(name);
    if (format !== "raw") throw new TypeError(`"${name}" came as ${format}: use blob()`);
    const Samples = SAMPLE_TYPES[/** @type {keyof typeof SAMPLE_TYPES} */ (dtype)];
    const { buffer, byteOffset } = this.payload;
    return new Samples(buffer, byteOffset + offset, length / Samples.BYTES_PER_ELEMENT);
  }

  /**
   * @param {string} name
   * @returns {Json}
   */
  #plane(name) {
    const plane = this.header.planes.find((/** @type {Json} */ each) => each.name === name);
    if (!plane) throw new RangeError(`"${name}" is not among the outputs`);
    return plane;
  }
}

/** @param {ReadableStreamDefaultReader<Uint8Array>} reader */
async function* readFrames(reader) {
  /** @type {Uint8Array} */
  let rest = new Uint8Array();
  /** @param {Uint8Array} target */
  const fill = async (target) => {
    let filled = 0;
    while (filled < target.length) {
      if (rest.length === 0) {
        const { done, value } = await reader.read().catch(failToReach);
        if (done) break;
        rest = value;
      }
      const piece = rest.subarray(0, target.length - filled);
      target.set(piece, filled);
      filled += piece.length;
      rest = rest.subarray(piece.length);
    }
    return filled;
  };
  const prefix = new Uint8Array(FRAME_PREFIX);
  for (let filled; (filled = await fill(prefix)) > 0;) {
    const { header, payload } = Frame.measure(prefix);
    const bytes = new Uint8Array(FRAME_PREFIX + header + payload);
    bytes.set(prefix);
    filled += await fill(bytes.subarray(FRAME_PREFIX));
    if (filled < bytes.length) throw new Error("the reply ended in the middle of a frame");
    yield new Frame(bytes);
  }
}

/** One daemon. Its methods reject with a Problem when the daemon refuses. */
export class Client {
  /**
   * @param {string | URL} url
   * @param {{token?: string}} [options]
   */
  constructor(url, { token = "" } = {}) {
    this.url = String(url).replace(/\/$/, "");
    this.token = token;
  }

  /** @returns {Record<string, string>} */
  get #credentials() {
    // A header is a string of bytes, and the daemon compares UTF-8.
    const token = String.fromCharCode(...new TextEncoder().encode(this.token));
    return token ? { Authorization: `Bearer ${token}` } : {};
  }

  /**
   * Any route, such as `call("PUT", "/v1/scenes/kitchen", scene)`.
   * @param {string} method
   * @param {string} path
   * @param {Json} [body]
   * @param {{headers?: Record<string, string>, signal?: AbortSignal}} [options]
   */
  async call(method, path, body, { headers, signal } = {}) {
    const response = await fetch(this.url + path, {
      method,
      body: body && JSON.stringify(body),
      headers: { ...this.#credentials, ...headers },
      signal,
    }).catch(failToReach);
    if (response.ok) return response;
    throw problemOf(response.status, response.headers.get("Content-Type"), await response.text());
  }

  /**
   * @param {string} id
   * @returns {Promise<Asset>}
   */
  async asset(id) {
    return (await this.call("GET", `/v1/assets/${encodeURIComponent(id)}`)).json();
  }

  /**
   * @param {Blob} file
   * @param {object} [options]
   * @param {string} [options.name]
   * @param {string} [options.entry]
   * @param {(share: number) => void} [options.onprogress]
   * @param {AbortSignal} [options.signal]
   * @returns {Promise<Asset>}
   */
  upload(file, { name = file instanceof File ? file.name : "", entry, onprogress, signal } = {}) {
    const query = new URLSearchParams({ ...(name && { name }), ...(entry && { entry }) });
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const request = new XMLHttpRequest(); // fetch() tells nothing of an upload's progress
      request.open("POST", `${this.url}/v1/assets?${query}`);
      for (const header of Object.entries(this.#credentials)) request.setRequestHeader(...header);
      request.upload.onprogress = ({ loaded, total }) => onprogress?.(total ? loaded / total : 1);
      request.onerror = () => reject(new Unreachable());
      request.onabort = () => reject(signal?.reason);
      signal?.addEventListener("abort", () => request.abort());
      request.onload = () => {
        const { status, responseText } = request;
        if (status === 200 || status === 201) resolve(JSON.parse(responseText));
        else reject(problemOf(status, request.getResponseHeader("Content-Type"), responseText));
      };
      request.send(file);
    });
  }

  /**
   * The reply as a file: a picture for one view with one output, else a zip.
   * @param {Json} request
   * @param {{signal?: AbortSignal}} [options]
   */
  async render(request, options) {
    return (await this.call("POST", "/v1/render", request, options)).blob().catch(failToReach);
  }

  /**
   * Each view's frame as it arrives. Leaving the loop cancels the rest.
   * @param {Json} request
   * @param {{signal?: AbortSignal}} [options]
   */
  async *frames(request, options) {
    const headers = { Accept: "application/vnd.farframe.frames" };
    const { body } = await this.call("POST", "/v1/render", request, { ...options, headers });
    const reader = /** @type {ReadableStream<Uint8Array>} */ (body).getReader();
    try {
      for await (const frame of readFrames(reader)) {
        if (frame.header.error) throw new Problem(frame.header.error);
        yield frame;
      }
    } finally {
      await reader.cancel().catch(() => {}); // a failed reply repeats its error here
    }
  }

  /** Opens a WebSocket. Rejects with a 401 if the token is wrong or missing. */
  async socket() {
    const socket = new Socket(`${this.url.replace(/^http/, "ws")}/v1/stream`);
    const deadline = setTimeout(() => socket.close(), CONNECT_MS);
    try {
      await socket.opened;
      await socket.call("auth", { token: this.token });
    } catch (error) {
      socket.close();
      throw error;
    } finally {
      clearTimeout(deadline);
    }
    return socket;
  }
}

/** JSON-RPC over a WebSocket. */
export class Socket {
  /** @type {(frame: Frame) => void} */
  onframe = () => {};
  #socket;
  #lastId = 0;
  #end = () => {};
  /** @type {Map<number, {resolve: (result: any) => void, reject: (error: Error) => void}>} */
  #calls = new Map();

  /** @param {string} url */
  constructor(url) {
    const socket = (this.#socket = new WebSocket(url));
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => {
      if (typeof data === "string") this.#settle(JSON.parse(data));
      else this.onframe(new Frame(new Uint8Array(data)));
    };
    this.opened = new Promise((resolve, reject) => {
      socket.onopen = resolve;
      socket.onerror = () => reject(new Error(`cannot connect to ${url}`));
    });
    this.closed = new Promise((resolve) => (this.#end = () => resolve(undefined)));
    socket.onclose = this.#end;
    this.closed.then(() => {
      for (const call of this.#calls.values()) call.reject(new Error("the socket closed"));
    });
  }

  get isOpen() {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  /**
   * Whether any message comes within this time.
   * @param {number} milliseconds
   * @returns {Promise<boolean>}
   */
  hears(milliseconds) {
    return new Promise((resolve) => {
      this.#socket.addEventListener("message", () => resolve(true), { once: true });
      setTimeout(() => resolve(false), milliseconds);
    });
  }

  /**
   * @param {string} method
   * @param {Json} params
   * @returns {Promise<any>}
   */
  call(method, params) {
    return new Promise((resolve, reject) => {
      if (!this.isOpen) throw new Error("the socket is not open");
      const id = ++this.#lastId;
      this.#socket.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
      this.#calls.set(id, { resolve, reject });
    });
  }

  /**
   * A call that gets no answer.
   * @param {string} method
   * @param {Json} params
   */
  notify(method, params) {
    if (!this.isOpen) return;
    this.#socket.send(JSON.stringify({ jsonrpc: "2.0", method, params }));
  }

  /** Does not wait for the daemon's consent, which a dead link never brings. */
  close() {
    this.#socket.close();
    this.#end();
  }

  /** @param {Json} message */
  #settle({ id, result, error }) {
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    if (error) call?.reject(new Problem(error.data));
    else call?.resolve(result);
  }
}

/** @param {unknown} value */
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/**
 * The merge patch that turns one JSON value into another; undefined if they are the same.
 * @param {any} from
 * @param {any} to
 * @returns {any}
 */
export function mergePatch(from, to) {
  if (!isObject(from) || !isObject(to)) {
    return JSON.stringify(from ?? null) === JSON.stringify(to ?? null) ? undefined : (to ?? null);
  }
  const [before, after] = [new Map(Object.entries(from)), new Map(Object.entries(to))];
  const changes = [...new Set([...before.keys(), ...after.keys()])]
    .map((key) => [key, mergePatch(before.get(key), after.get(key))])
    .filter(([, change]) => change !== undefined);
  return changes.length > 0 ? Object.fromEntries(changes) : undefined;
}

/**
 * @typedef {object} LiveHandlers
 * @property {(frame: Frame) => void | Promise<void>} onframe more come as its promises settle
 * @property {(error: Error) => void} [onerror]
 * @property {() => void} [onbusy] the daemon has no room: it may show() a cheaper request
 * @property {(state: "live" | "reconnecting" | "unauthorized") => void} [onstate]
 */

/** A stream that follows the last request given to it, and reconnects by itself. */
export class LiveView {
  #client;
  #handlers;
  /** @type {Socket | null} */
  #socket = null;
  /** @type {Json | null} */
  #wanted = null;
  /** @type {{request: Json} | null} the daemon's stream, with the request last sent to it */
  #stream = null;
  /** @type {Json | null} the header of the last picture on this socket */
  #latest = null;
  #wake = () => {};
  #closed = false;
  #patienceMs = FIRST_PATIENCE_MS;
  /** @type {Promise<void>} */
  #showing = Promise.resolve();

  /**
   * @param {Client} client
   * @param {LiveHandlers} handlers
   */
  constructor(client, handlers) {
    this.#client = client;
    this.#handlers = { onerror: console.error, onbusy() {}, onstate() {}, ...handlers };
    void this.#stayConnected();
  }

  /**
   * Takes a whole render request, and sends only how it differs from the last.
   * @param {Json} request
   */
  show(request) {
    this.#wanted = JSON.parse(JSON.stringify(request));
    queueMicrotask(() => this.#send());
  }

  /**
   * What is at a place in the picture, or null.
   * @param {number} x from 0 at the left to 1 at the right
   * @param {number} y from 0 at the top to 1 at the bottom
   * @returns {Promise<Json | null>}
   */
  async pick(x, y) {
    if (!this.#socket || !this.#latest) throw new Error("there is no live picture");
    const { width, height } = this.#latest;
    const [outcome] = await Promise.allSettled([
      this.#socket.call("stream.pick", {
        x: Math.min(Math.floor(x * width), width - 1),
        y: Math.min(Math.floor(y * height), height - 1),
      }),
    ]);
    // A frame of another size may have been on its way, and the daemon picked in that.
    if (this.#latest?.width !== width || this.#latest?.height !== height) return this.pick(x, y);
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  }

  /** Abandons the picture being drawn, so that the next request need not wait for a slow one. */
  interrupt() {
    if (this.#stream) this.#socket?.notify("stream.stop", {});
    this.#stream = null;
  }

  /** Connects again at once, as after a change of the client's token. */
  reconnect() {
    this.#socket?.close();
    this.#wake();
  }

  close() {
    this.#closed = true;
    this.reconnect();
  }

  async #stayConnected() {
    let delay = FIRST_RETRY_MS;
    while (!this.#closed) {
      let refused = false;
      try {
        await this.#follow(await this.#client.socket());
        if (this.#latest) delay = FIRST_RETRY_MS;
      } catch (error) {
        refused = error instanceof Problem && error.status === 401;
      }
      this.#socket = this.#stream = this.#latest = null;
      if (this.#closed) return;
      await new Promise((resolve) => {
        this.#wake = () => resolve(undefined);
        if (!refused) setTimeout(resolve, delay);
        this.#handlers.onstate(refused ? "unauthorized" : "reconnecting");
      });
      delay = Math.min(2 * delay, LAST_RETRY_MS);
    }
  }

  /** @param {Socket} socket */
  async #follow(socket) {
    if (this.#closed) return socket.close();
    this.#socket = socket;
    socket.onframe = (frame) => {
      if (!frame.header.error) this.#latest = frame.header;
      this.#patienceMs = FIRST_PATIENCE_MS;
      this.#showing = this.#showing.then(() => this.#present(socket, frame));
    };
    this.#handlers.onstate("live");
    this.#send();
    void this.#watch(socket, this.#client.token);
    await socket.closed;
  }

  /**
   * A page sees neither the daemon's pings nor a message's progress, so it asks. The silence may be
   * a large frame on a slow link: each socket that is given up makes the next wait longer.
   * @param {Socket} socket
   * @param {string} token
   */
  async #watch(socket, token) {
    for (await sleep(PROBE_MS); socket.isOpen; await sleep(PROBE_MS)) {
      socket.call("auth", { token }).catch(() => {});
      if ((await socket.hears(SILENCE_MS)) || !socket.isOpen) continue;
      this.#handlers.onstate("reconnecting");
      if (await socket.hears(this.#patienceMs)) {
        this.#handlers.onstate("live");
      } else if (socket.isOpen) {
        this.#patienceMs *= 2;
        socket.close();
      }
    }
  }

  /** Does not wait for earlier answers, so that a long round trip costs no frames. */
  #send() {
    const [socket, request, sent] = [this.#socket, this.#wanted, this.#stream?.request];
    if (!socket || !request || request === sent) return;
    const stream = (this.#stream = Object.assign(this.#stream ?? {}, { request }));
    const call = sent ? sendChanges(socket, sent, request) : socket.call("stream.start", request);
    call.catch((error) => {
      if (stream !== this.#stream || !(error instanceof Problem)) return;
      // Later updates have built on the refused one, so the stream has to start afresh.
      this.interrupt();
      if (error.status === BUSY) this.#handlers.onbusy();
      else this.#handlers.onerror(error);
      if (request !== this.#wanted) this.#send();
      else if (error.status === BUSY) socket.close();
    });
  }

  /**
   * @param {Socket} socket
   * @param {Frame} frame
   */
  async #present(socket, frame) {
    try {
      if (frame.header.error) throw new Problem(frame.header.error);
      await this.#handlers.onframe(frame);
    } catch (error) {
      this.#handlers.onerror(/** @type {Error} */ (error));
    }
    socket.notify("stream.ack", { stream: frame.header.stream, seq: frame.header.seq });
  }
}

/**
 * @param {Socket} socket
 * @param {Json} from
 * @param {Json} to
 */
async function sendChanges(socket, from, to) {
  const update = mergePatch(from, to);
  if (update?.patch) {
    // A stream's patches add up, so the earlier ones have to go first.
    socket.notify("stream.update", { patch: null });
    update.patch = to.patch;
  }
  return update && socket.call("stream.update", update);
}
