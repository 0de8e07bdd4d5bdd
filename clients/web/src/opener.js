// Takes dropped files to the daemon, and asks the user where they leave a doubt.
import { baseName, pack, pathOf, sortIntoBundles, withSides } from "./bundles.js";
import { MISSING, clearNotice, describe, showNotice } from "./notices.js";
import { ask, find, make } from "./page.js";
import { withProgress } from "./progress.js";
import { askForToken, rightsOf } from "./token.js";

/** @typedef {import("./bundles.js").Bundle} Bundle */
/** @typedef {import("./farframe.js").Asset} Asset */
/** @typedef {import("./files.js").Member} Member */
/** @typedef {{bundle: Bundle | null, complaints: string[]}} Attempt a model, and what it lacked */

const ADVICE_TO_ZIP = /(?<=is missing)( from the (upload|zip)|;).*/;
const ADVICE_TO_DROP = ". Drop it here, or open the model with all its files.";
const IMAGE = /\.(png|jpe?g|webp|gif|bmp|tga|tiff?|ktx2|hdr|exr)$/i;

/**
 * Throws if there is nothing that the viewer could do with it.
 * @param {Asset} asset
 */
export function checkAsset({ kind, bounds }) {
  if (kind === "font") throw new Error("a font is neither a model nor a panorama");
  if (kind === "model" && !bounds) throw new Error("the model is empty: it has nothing to draw");
}

/**
 * Whether the daemon has named a file of this name as missing.
 * @param {Attempt} attempt
 * @param {string} path
 */
function lacks({ complaints }, path) {
  const name = baseName(path).normalize().toLowerCase();
  return complaints.some((complaint) => {
    const text = complaint
      .replace(/(%[0-9a-f]{2})+/gi, decodeEscapes)
      .normalize()
      .toLowerCase();
    return text.includes(MISSING) && [..." /\\"].some((before) => text.includes(before + name));
  });
}

/** @param {string} escapes such as "%C3%A9" */
function decodeEscapes(escapes) {
  const bytes = escapes.split("%").slice(1);
  return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => parseInt(byte, 16)));
}

/**
 * @param {Bundle[]} bundles
 * @param {string} question for when there are several
 * @returns {Promise<Bundle[]>} at most one
 */
async function choose(bundles, question) {
  if (bundles.length < 2) return bundles;
  find("choice-question").textContent = question;
  find("choices").replaceChildren(
    ...bundles.map((bundle, at) => make("button", { value: `${at}` }, pathOf(bundle))),
  );
  const dialog = find("choice-dialog", HTMLDialogElement);
  find("choice-cancel").onclick = () => dialog.close();
  find("choices").onclick = ({ target }) => {
    if (target instanceof HTMLButtonElement) dialog.close(target.value);
  };
  const answer = await ask(dialog);
  return answer ? [bundles[Number(answer)]] : [];
}

export class Opener {
  #client;
  #settings;
  #handlers;
  #queue = Promise.resolve(); // one after another, so that the last one dropped stays
  /** @type {{id: string, bundle: Bundle} | null} the last model that was opened here */
  #opened = null;
  /** @type {Attempt | null} one that has been refused since */
  #refused = null;

  /**
   * @param {import("./farframe.js").Client} client
   * @param {import("./settings.js").Settings} settings
   * @param {object} handlers
   * @param {(asset: Asset) => void} handlers.opened
   * @param {(model: Asset) => void} handlers.completed the model on screen, with more of its files
   */
  constructor(client, settings, handlers) {
    this.#client = client;
    this.#settings = settings;
    this.#handlers = handlers;
  }

  /** @param {Promise<Member[]>} members */
  open(members) {
    this.#queue = this.#queue
      .then(async () => showNotice("opening", "error", await this.#open(await members)))
      .catch((error) => showNotice("opening", "error", [describe(error)]));
  }

  /**
   * @param {Member[]} members
   * @returns {Promise<string[]>} the errors
   */
  async #open(members) {
    clearNotice("opening");
    const { models, others } = await sortIntoBundles(members);
    const shown = this.#shown;
    // A robot's missing meshes are models themselves.
    const clues = models.length > 0 ? models.map(pathOf) : members.map(({ path }) => path);
    const owner = [this.#refused, shown].find(
      (each) => each && clues.some((path) => lacks(each, path)),
    );
    if (owner) {
      if (!owner.bundle) {
        const lack = `The model needs ${baseName(clues[0])}, but this page lacks the model's file.`;
        return [`${lack} Open the two together.`];
      }
      return this.#take(withSides(owner.bundle, members), owner === shown ? "completed" : "opened");
    }
    const images = others.length > 1 ? others.filter(({ main }) => IMAGE.test(main.path)) : others;
    if (models.length + images.length === 0)
      return ["None of these files is a model or a panorama."];
    const errors = [];
    for (const bundle of [
      ...(await choose(models, "Which model?")),
      ...(await choose(images, "Which panorama?")),
    ]) {
      errors.push(...(await this.#take(bundle, "opened")));
    }
    return errors;
  }

  /** @returns {Attempt | null} */
  get #shown() {
    const { model } = this.#settings;
    const bundle = model?.id === this.#opened?.id ? this.#opened?.bundle : null;
    return model && { bundle: bundle ?? null, complaints: model.warnings };
  }

  /**
   * @param {Bundle} bundle
   * @param {"opened" | "completed"} outcome
   * @returns {Promise<string[]>} the errors
   */
  async #take(bundle, outcome) {
    const name = baseName(pathOf(bundle));
    try {
      const asset = await this.#upload(bundle, name);
      if (!asset) return [];
      checkAsset(asset);
      if (asset.kind === "model") [this.#opened, this.#refused] = [{ id: asset.id, bundle }, null];
      this.#handlers[outcome]({ ...asset, name });
      return [];
    } catch (error) {
      const complaint = describe(error);
      if (ADVICE_TO_ZIP.test(complaint)) this.#refused = { bundle, complaints: [complaint] };
      return [`${name}: ${complaint.replace(ADVICE_TO_ZIP, ADVICE_TO_DROP)}`];
    }
  }

  /**
   * Resolves to null if it is cancelled. The token is checked first, as the file may be large.
   * @param {Bundle} bundle
   * @param {string} name
   */
  #upload(bundle, name) {
    return withProgress(async ({ show, signal }) => {
      show(`Uploading ${name}`, 0);
      while ((await rightsOf(this.#client, signal)) !== "write") {
        if (!(await askForToken(this.#client, "To upload, give the token that may write."))) {
          throw new Error("it cannot be uploaded without the token that may write");
        }
      }
      return this.#client.upload(await pack(bundle), {
        name: bundle.main.file.name,
        entry: bundle.entry,
        onprogress: (share) =>
          share < 1 ? show(`Uploading ${name}`, share) : show(`Importing ${name}`),
        signal,
      });
    });
  }
}
