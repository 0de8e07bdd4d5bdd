// Decodes a stream's H.264 with WebCodecs, one picture for each frame.

const USUAL_CODEC = "avc1.640028"; // High profile, level 4
const PATIENCE_MS = 3000; // a decoder that holds pictures back is of no use

export class VideoReader {
  /** False until the browser has said that it can decode, and from the first time that it fails. */
  works = false;
  /** @type {VideoDecoder | null} */
  #decoder = null;
  #form = "";
  #timestamp = 0;
  /** @type {(picture: VideoFrame | null) => void} */
  #deliver = () => {};

  constructor() {
    // Browsers hide WebCodecs from pages that came by plain HTTP from another machine.
    globalThis.VideoDecoder?.isConfigSupported({ codec: USUAL_CODEC }).then(
      ({ supported = false }) => (this.works = supported),
      () => {},
    );
  }

  /**
   * Takes every frame, in order, one at a time. The picture may be larger than the frame says, and
   * is the caller's to close.
   * @param {import("./farframe.js").Frame} frame
   * @returns {Promise<VideoFrame | null>} null if it cannot be decoded
   */
  async read(frame) {
    if (!this.works) return null;
    let timer = 0;
    const picture = await new Promise((resolve) => {
      this.#deliver = resolve;
      timer = setTimeout(resolve, PATIENCE_MS, null);
      this.#feed(frame.header.planes[0], frame.bytes("color"));
    }).catch(() => null);
    clearTimeout(timer);
    if (!picture) {
      this.works = false;
      if (this.#decoder?.state === "configured") this.#decoder.close();
    }
    return picture;
  }

  /**
   * @param {import("./farframe.js").Json} plane
   * @param {Uint8Array} data
   */
  #feed({ key, codec, shape }, data) {
    // A browser closes a decoder that has long been idle.
    if (this.#decoder?.state !== "configured") {
      this.#form = "";
      this.#decoder = new VideoDecoder({
        output: (picture) => this.#deliver(picture),
        error: () => this.#deliver(null),
      });
    }
    if (key && this.#form !== `${codec} ${shape}`) {
      this.#form = `${codec} ${shape}`;
      this.#decoder.configure({ codec, optimizeForLatency: true });
    }
    const type = key ? "key" : "delta";
    this.#decoder.decode(new EncodedVideoChunk({ type, timestamp: ++this.#timestamp, data }));
  }
}
