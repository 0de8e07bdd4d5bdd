// Taking the picture away, as a command, a file or a film.
import { clearNotice, describe, showNotice } from "./notices.js";
import { find, make } from "./page.js";
import { withProgress } from "./progress.js";

/** @typedef {import("./farframe.js").Client} Client */
/** @typedef {import("./farframe.js").Json} Json */

const FILE_NAME = "farframe.png";
const FILM_NAME = "farframe.mp4";
const DOWNLOAD_MS = 60e3; // for which a download's address stays good

/**
 * The token stays out of it, and out of curl's arguments, which other users can read.
 * JSON on one line can never end the here-document early.
 * @param {Client} client
 * @param {Json} request
 */
function curlCommand({ url, token }, request) {
  return [
    `curl --fail-with-body '${url.replaceAll("'", "%27")}/v1/render' -o ${FILE_NAME} \\`,
    ...(token
      ? [
          "  -H @/dev/fd/3 --data-binary @- 3<<TOKEN <<'JSON'",
          "Authorization: Bearer $FARFRAME_TOKEN",
          "TOKEN",
        ]
      : ["  --data-binary @- <<'JSON'"]),
    JSON.stringify(request),
    "JSON\n",
  ].join("\n");
}

/**
 * @param {Client} client
 * @param {Json} request
 */
export async function copyAsCurl(client, request) {
  const command = find("command", HTMLTextAreaElement);
  const outcome = find("copy-outcome");
  command.value = curlCommand(client, request);
  outcome.textContent = "Copy this command to render the same picture.";
  find("curl-dialog", HTMLDialogElement).showModal();
  try {
    await navigator.clipboard.writeText(command.value);
    outcome.textContent = "Copied. This command renders the same picture.";
  } catch {
    command.select(); // pages that came by plain HTTP from another machine have no clipboard
  }
}

/**
 * @param {string} name
 * @param {(progress: import("./progress.js").Progress) => Promise<Blob>} render
 */
async function save(name, render) {
  clearNotice("saving");
  try {
    const file = await withProgress(render);
    if (!file) return;
    const href = URL.createObjectURL(file);
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
  } catch (error) {
    showNotice("saving", "error", [`${name} was not saved: ${describe(error)}`]);
  }
}

/**
 * @param {Client} client
 * @param {Json} request
 */
export function savePicture(client, request) {
  return save(FILE_NAME, ({ show, signal }) => {
    show("Rendering the picture");
    return client.render(request, { signal });
  });
}

/**
 * Each view gives a frame, and the last one has the film.
 * @param {Client} client
 * @param {Json} request
 */
export function saveTurntable(client, request) {
  return save(FILM_NAME, async ({ show, signal }) => {
    show("Rendering the turntable", 0);
    for await (const frame of client.frames(request, { signal })) {
      const share = (frame.header.view + 1) / request.views.length;
      if (share === 1) return frame.blob("color");
      show("Rendering the turntable", share);
    }
    throw new Error("the reply ended early");
  });
}
