// Warnings and errors over the picture. Each topic has one notice, which goes when its cause does.
import { Problem, Unreachable } from "./farframe.js";
import { find, make } from "./page.js";

/**
 * @typedef {"address" | "opening" | "model" | "panorama" | "stream" | "picture" | "saving"} Topic
 */

export const MISSING = "is missing"; // as the daemon says of a side file
const ADVICE = "Drop the missing files here, or open the model with all its files.";
const BAD_GATEWAY = 502; // this and later ones are a proxy's words for a daemon that is down

/** @type {Map<Topic, HTMLElement>} */
const notices = new Map();

/** @param {Topic} topic */
export function clearNotice(topic) {
  notices.get(topic)?.remove();
  notices.delete(topic);
}

/**
 * @param {Topic} topic
 * @param {"warning" | "error"} kind
 * @param {string[]} lines with none, the notice goes
 */
export function showNotice(topic, kind, lines) {
  if (notices.get(topic)?.firstChild?.textContent === lines.join("")) return;
  clearNotice(topic);
  if (lines.length === 0) return;
  const onclick = () => clearNotice(topic);
  const notice = make(
    "div",
    { className: `card notice ${kind}` },
    make("div", {}, ...lines.map((line) => make("p", {}, line))),
    make("button", { className: "plain", ariaLabel: "Dismiss", onclick }, "×"),
  );
  notices.set(topic, notice);
  find("notices").append(notice);
}

/**
 * @param {"model" | "panorama"} topic
 * @param {string[]} warnings of its asset
 */
export function showWarnings(topic, warnings = []) {
  const advice = warnings.some((warning) => warning.includes(MISSING)) ? [ADVICE] : [];
  showNotice(topic, "warning", [...advice, ...warnings]);
}

/** @param {unknown} error */
export const isUnreachable = (error) =>
  error instanceof Unreachable ||
  (error instanceof Problem && error.code === "http_error" && error.status >= BAD_GATEWAY);

/**
 * An error in words for a person.
 * @param {unknown} error
 */
export function describe(error) {
  if (isUnreachable(error)) {
    return "the daemon cannot be reached. Check the network and that it is running, then try again.";
  }
  return error instanceof Error ? error.message : String(error);
}
