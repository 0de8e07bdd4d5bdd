// What the user has chosen, and what there is to choose from.
import { clamp, radians } from "./orbit.js";
import { SCULPTURE } from "./sculpture.js";

/** @typedef {import("./farframe.js").Asset} Asset */
/** @typedef {ReturnType<typeof defaultSettings>} Settings */
/** @typedef {ReturnType<typeof defaultLight>} Light */
/** @typedef {{min: number, max: number, step: number, unit?: string}} Range */

export const MOST_LIGHTS = 8;
const TURN = { min: -180, max: 180, step: 1, unit: "°" };
const LEAST_JOINT_STEPS = 100;
// `size` is in the API's units. `usual` is for a joint without limits, and `most` for absurd ones.
const TURNING = { unit: "°", size: radians(1), usual: 180, most: 720 };
const SLIDING = { unit: " mm", size: 1e-3, usual: 1e3, most: 1e6 };

/** @type {Record<string, Record<string, string>>} each value's label, by the setting's name */
export const CHOICES = {
  output: { color: "Colour", depth: "Depth", normal: "Normals", id: "Ids" },
  up: { y: "Y", z: "Z" },
  source: { studio: "Studio", panorama: "Panorama" },
  type: { directional: "Sun", point: "Point", spot: "Spot" },
  toneMap: { neutral: "Neutral", aces: "ACES", exponential: "Exponential", none: "None" },
  quality: { default: "Default", best: "Best", traced: "Path traced" },
};

/** @type {Record<string, Range>} */
export const RANGES = {
  intensity: { min: 0, max: 3, step: 0.05 },
  rotation: TURN,
  strength: { min: 0, max: 10, step: 0.1 },
  azimuth: TURN,
  elevation: { ...TURN, min: -90, max: 90 },
  exposureStops: { min: -4, max: 4, step: 0.1, unit: " EV" },
};

export function defaultLight() {
  return {
    type: "directional",
    color: "#fff4e6",
    strength: 2,
    azimuth: -35,
    elevation: 50,
    shadows: true,
  };
}

function defaultSettings() {
  return {
    /** @type {Asset | null} */
    model: null,
    /** @type {import("./orbit.js").Up} */
    up: "y",
    flipped: false, // by half a turn about x
    animation: "", // its index, or empty for the rest pose
    time: 0,
    playing: false,
    variant: "",
    /** @type {number[]} for each of jointsOf(model), in its slider's unit */
    joints: [],
    output: "color",
    /** @type {Asset | null} */
    panorama: null,
    environment: { source: "studio", intensity: 0.7, rotation: 0, shown: false },
    lights: [defaultLight()],
    background: "#e4e6eb",
    quality: "default", // at rest
    toneMap: "neutral",
    exposureStops: 0,
    switches: {
      ground_shadow: true,
      ambient_occlusion: false,
      bloom: false,
      outline: false,
      wireframe: false,
    },
  };
}

/**
 * The joints that follow no other, each with a range of round numbers within its limits.
 * @param {Asset} model
 */
export function jointsOf({ joints = [] }) {
  return joints
    .filter(({ mimic }) => !mimic)
    .map(({ name, type, limits }) => {
      const { unit, size, usual, most } = type === "prismatic" ? SLIDING : TURNING;
      const [lower = 0, upper = 0] = (limits ?? []).map((end) => clamp(end / size, -most, most));
      const [from, to] = lower < upper ? [lower, upper] : [-usual, usual];
      const step = 10 ** Math.floor(Math.log10((to - from) / LEAST_JOINT_STEPS));
      const [min, max] = [Math.ceil(from / step), Math.floor(to / step)].map((steps) =>
        Number((steps * step).toPrecision(12)),
      );
      return { name, size, range: { min, max, step, unit } };
    });
}

/** @param {Asset} model */
export const restingJoints = (model) =>
  jointsOf(model).map(({ range }) => clamp(0, range.min, range.max));

/**
 * Puts back all that belonged to the last model.
 * @param {Settings} settings
 * @param {Asset} model
 */
export function useModel(settings, model) {
  const { animation, time, playing, variant } = defaultSettings();
  Object.assign(settings, { model, animation, time, playing, variant });
  settings.up = model.up ?? "y";
  // Training leaves y pointing down, and only SPZ sets that right.
  settings.flipped = Boolean(model.splats) && !/\.spz$/i.test(model.name);
  settings.joints = restingJoints(model);
}

/**
 * @param {Settings} settings
 * @param {Asset} panorama
 */
export function usePanorama(settings, panorama) {
  settings.panorama = panorama;
  Object.assign(settings.environment, { source: "panorama", intensity: 1, shown: true });
}

/**
 * What a fresh page has once these are opened.
 * @param {Asset | null} model
 * @param {Asset | null} panorama
 */
export function settingsFor(model, panorama) {
  const settings = defaultSettings();
  if (model) useModel(settings, model);
  if (panorama) usePanorama(settings, panorama);
  return settings;
}

/** @param {Settings} settings */
export function boundsOf({ model, flipped }) {
  if (!model) return SCULPTURE.bounds;
  if (!model.bounds || !flipped) return model.bounds;
  const [least, most] = model.bounds;
  return [
    [least[0], -most[1], -most[2]],
    [most[0], -least[1], -least[2]],
  ];
}

/**
 * The chosen animation's seconds, or 0.
 * @param {Settings} settings
 */
export const durationOf = ({ model, animation }) =>
  model && animation ? model.animations[Number(animation)].duration : 0;
