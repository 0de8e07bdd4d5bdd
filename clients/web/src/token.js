// The access token, which lasts as long as the tab, and the dialog that asks for it.
import { Client, Problem } from "./farframe.js";
import { describe } from "./notices.js";
import { ask, find } from "./page.js";

const KEY = "farframe-token";
export const REFUSED = "The daemon refused that token.";

/** @type {Promise<boolean> | null} all who need a token wait for the same answer */
let answer = null;

export const recallToken = () => sessionStorage.getItem(KEY) ?? "";

/** @param {string} token */
export const keepToken = (token) => sessionStorage.setItem(KEY, token);

/**
 * @param {Client} client
 * @param {AbortSignal} [signal]
 * @returns {Promise<"write" | "read" | "none">}
 */
export async function rightsOf(client, signal) {
  try {
    const info = await (await client.call("GET", "/v1/info", undefined, { signal })).json();
    return info.read_only ? "read" : "write";
  } catch (error) {
    if (error instanceof Problem && error.status === 401) return "none";
    throw error;
  }
}

/**
 * Asks until the daemon accepts a token, and only then gives it to the client. Resolves to false if
 * the user gives up.
 * @param {Client} client
 * @param {string} reason
 */
export function askForToken(client, reason) {
  const dialog = find("token-dialog", HTMLDialogElement);
  const input = find("token", HTMLInputElement);
  /** @param {string} text */
  const explain = (text) => {
    find("token-reason").textContent = text;
    input.value = "";
  };
  if (answer) return answer;
  explain(reason);
  find("token-cancel").onclick = () => dialog.close();
  find("token-form").onsubmit = async (event) => {
    event.preventDefault();
    const token = input.value.trim();
    try {
      if ((await rightsOf(new Client(client.url, { token }))) === "none") return explain(REFUSED);
    } catch (error) {
      return explain(`The token was not checked: ${describe(error)}`);
    }
    keepToken((client.token = token));
    dialog.close("accepted");
  };
  answer = ask(dialog).then((outcome) => {
    answer = null;
    return outcome !== "";
  });
  return answer;
}
