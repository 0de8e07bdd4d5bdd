// Taking the picture away, as a command or as a file.
import { find, make } from "./page.js";

/** @typedef {import("./farframe.js").Client} Client */
/** @typedef {import("./farframe.js").Json} Json */

const FILE_NAME = "farframe.png";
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
 * @param {Client} client
 * @param {Json} request
 */
export async function savePicture(client, request) {
  const href = URL.createObjectURL(await client.render(request));
  make("a", { href, download: FILE_NAME }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}
