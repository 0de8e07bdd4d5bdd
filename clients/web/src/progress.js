// A card for work that takes a while, with a bar, the time so far, and a button that cancels it.
import { find, make } from "./page.js";

/**
 * @typedef {object} Progress
 * @property {(text: string, share?: number) => void} show the share is left out if it is unknown
 * @property {AbortSignal} signal
 */

const SECOND_MS = 1000;

/**
 * Resolves to null if the work is cancelled.
 * @template Result
 * @param {(progress: Progress) => Promise<Result>} work
 */
export async function withProgress(work) {
  const controller = new AbortController();
  const [text, clock, bar] = [make("p", {}), make("time", {}), make("progress", {})];
  const cancel = make("button", { onclick: () => controller.abort() }, "Cancel");
  const card = make("div", { className: "card" }, text, clock, bar, cancel);
  let seconds = 0;
  const timer = setInterval(() => (clock.textContent = `${++seconds} s`), SECOND_MS);
  clock.ariaHidden = "true";
  find("progress").append(card);
  try {
    return await work({
      signal: controller.signal,
      show(words, share) {
        if (text.textContent !== words) text.textContent = bar.ariaLabel = words;
        if (share === undefined) bar.removeAttribute("value");
        else bar.value = share;
      },
    });
  } catch (error) {
    if (controller.signal.aborted) return null;
    throw error;
  } finally {
    clearInterval(timer);
    card.remove();
  }
}
