// What the address says after its "#": all that decides the picture, and at first perhaps a token.
import { mergePatch } from "./farframe.js";
import { CHOICES, MOST_LIGHTS, RANGES, defaultLight, settingsFor } from "./settings.js";

/** @typedef {import("./settings.js").Settings} Settings */

const COLOR = /^#[0-9a-f]{6}$/i;
const POSE_NUMBERS = 6;

/** The parameters after the address's "#". A "+" there is itself, as in Base64. */
export const readFragment = () =>
  new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));

/** @param {Record<string, string | undefined>} parameters */
function writeFragment(parameters) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) =>
    value ? `${name}=${encodeURIComponent(value).replace(/%2C|%3A/g, decodeURIComponent)}` : [],
  );
  history.replaceState(null, "", pairs.length > 0 ? `#${pairs.join("&")}` : location.pathname);
}

/** Takes a token out of the address, so that it is neither bookmarked nor shared. */
export function takeToken() {
  const { token, ...others } = Object.fromEntries(readFragment());
  if (token !== undefined) writeFragment(others);
  return token;
}

/**
 * Of the settings, it writes those that differ from what the assets start with.
 * @param {Settings} settings
 * @param {number[]} pose
 */
export function writeAddress(settings, pose) {
  const { model, panorama } = settings;
  writeFragment({
    asset: model?.id,
    name: model?.name,
    environment: panorama?.id,
    camera: pose.join(),
    settings: JSON.stringify(mergePatch(settingsFor(model, panorama), settings)),
  });
}

/**
 * Whether a number, a text or a switch is one that its control could give.
 * @param {any} given
 * @param {unknown} usual
 * @param {string} name
 */
function isPossible(given, usual, name) {
  if (typeof given !== typeof usual) return false;
  if (name in CHOICES) return Object.hasOwn(CHOICES[name], given);
  if (name in RANGES) return given >= RANGES[name].min && given <= RANGES[name].max;
  return typeof given === "number" ? isFinite(given) : COLOR.test(given) === COLOR.test(`${usual}`);
}

/**
 * The usual value with the given changes. Anyone may have written those, so each is checked.
 * @param {any} usual
 * @param {any} given
 * @param {string} name
 * @returns {any}
 */
function changed(usual, given, name) {
  if (name === "lights" && Array.isArray(given) && given.length <= MOST_LIGHTS) {
    return given.map((light) => changed(defaultLight(), light, "light"));
  }
  if (Array.isArray(usual)) {
    if (Array.isArray(given) && given.length === usual.length) {
      return given.map((value, at) => changed(usual[at], value, name));
    }
  } else if (typeof usual === "object" && given instanceof Object) {
    const changes = Object.entries(given).map(([key, value]) => {
      if (!Object.hasOwn(usual, key)) throw new Error(`there is no setting "${key}"`);
      return [key, changed(usual[key], value, key)];
    });
    return { ...usual, ...Object.fromEntries(changes) };
  } else if (typeof usual !== "object" && isPossible(given, usual, name)) {
    return given;
  }
  throw new Error(`"${name}" cannot be ${JSON.stringify(given)}`);
}

/**
 * @param {URLSearchParams} fragment
 * @param {Settings} usual what its assets start with
 * @returns {Settings}
 */
export function readSettings(fragment, { model, panorama, ...usual }) {
  let given;
  try {
    given = JSON.parse(fragment.get("settings") ?? "{}");
  } catch {
    throw new Error("its settings are cut short or damaged");
  }
  /** @type {Settings} */
  const settings = { ...changed(usual, given, "settings"), model, panorama };
  const { variant, animation, environment } = settings;
  if (variant && !model?.variants.includes(variant)) throw new Error("the variant is unknown");
  if (animation && !model?.animations[Number(animation)]) {
    throw new Error("the animation is unknown");
  }
  if (environment.source === "panorama" && !panorama) throw new Error("it has no panorama");
  return settings;
}

/** @param {URLSearchParams} fragment */
export function readPose(fragment) {
  const pose = fragment.get("camera")?.split(",").map(parseFloat);
  if (pose && !(pose.length === POSE_NUMBERS && pose.every(isFinite))) {
    throw new Error(`its camera is not ${POSE_NUMBERS} numbers`);
  }
  return pose;
}
