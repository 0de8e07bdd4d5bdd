// What the address says after its "#", and the token, which lasts as long as the tab.
import { find } from "./page.js";

const KEY = "farframe-token";

/** The parameters after the address's "#". A "+" there is itself, as in Base64. */
export const readFragment = () =>
  new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));

/** @param {Record<string, string | null>} changes null removes a parameter */
export function changeFragment(changes) {
  const entries = Object.entries({ ...Object.fromEntries(readFragment()), ...changes });
  const pairs = entries.flatMap(([name, value]) =>
    value === null ? [] : `${name}=${encodeURIComponent(value)}`,
  );
  history.replaceState(null, "", pairs.length > 0 ? `#${pairs.join("&")}` : location.pathname);
}

/** Takes a token out of the address, so that it is neither bookmarked nor shared. */
export function recallToken() {
  const given = readFragment().get("token");
  if (given !== null) {
    sessionStorage.setItem(KEY, given);
    changeFragment({ token: null });
  }
  return sessionStorage.getItem(KEY) ?? "";
}

/**
 * @param {string} reason
 * @param {(token: string) => void} take
 */
export function askForToken(reason, take) {
  const dialog = find("token-dialog", HTMLDialogElement);
  const input = find("token", HTMLInputElement);
  find("token-reason").textContent = reason;
  input.value = "";
  find("token-form").onsubmit = (event) => {
    event.preventDefault();
    dialog.close();
    sessionStorage.setItem(KEY, input.value.trim());
    take(input.value.trim());
  };
  if (!dialog.open) dialog.showModal();
}
