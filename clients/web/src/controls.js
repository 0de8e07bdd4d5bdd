// The panel's kinds of control. Each writes straight into a setting.
import { make } from "./page.js";
import { CHOICES, RANGES } from "./settings.js";

/** @typedef {Record<string, any>} Owner an object or a list with settings in it */

/**
 * @param {string} label
 * @param {...Node} controls
 */
export const row = (label, ...controls) =>
  make("label", { className: "row" }, make("span", { title: label }, label), ...controls);

/**
 * A slider and its figure. `follow` shows a value that was set from elsewhere.
 * @param {Owner} owner
 * @param {string} name
 * @param {import("./settings.js").Range} range
 */
export function track(owner, name, { min, max, step, unit = "" }) {
  const output = make("output", { ariaLive: "off" });
  const limits = { min: `${min}`, max: `${max}`, step: `${step}` };
  const input = make("input", { type: "range", name, ...limits });
  const follow = () => {
    input.value = owner[name];
    output.value = `${Number(owner[name].toFixed(2))}${unit}`;
  };
  input.oninput = () => {
    owner[name] = input.valueAsNumber;
    follow();
  };
  follow();
  return { input, output, follow };
}

/**
 * @param {string} label
 * @param {Owner} owner
 * @param {string} name
 */
export function slider(label, owner, name, range = RANGES[name]) {
  const { input, output } = track(owner, name, range);
  return row(label, input, output);
}

/**
 * @param {string} label
 * @param {Owner} owner
 * @param {string} name
 */
export function toggle(label, owner, name) {
  const input = make("input", { type: "checkbox", name, checked: owner[name] });
  input.oninput = () => (owner[name] = input.checked);
  return row(label, input);
}

/**
 * @param {string} label
 * @param {Owner} owner
 * @param {string} name
 */
export function swatch(label, owner, name) {
  const input = make("input", { type: "color", name, value: owner[name] });
  input.oninput = () => (owner[name] = input.value);
  return row(label, input);
}

/**
 * @param {string} label
 * @param {Owner} owner
 * @param {string} name
 * @param {string[][]} options each a value and its label
 */
export function choice(label, owner, name, options = Object.entries(CHOICES[name])) {
  const select = make(
    "select",
    { name },
    ...options.map(([value, text]) => make("option", { value }, text)),
  );
  select.value = owner[name];
  select.oninput = () => (owner[name] = select.value);
  return row(label, select);
}

/**
 * @param {string} label
 * @param {string} name
 * @param {() => void} onclick
 */
export const button = (label, name, onclick) =>
  make("button", { className: "plain", name, onclick }, label);
