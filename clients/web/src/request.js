// The render requests that the settings mean.
import { bearing, moved, sphereAround } from "./orbit.js";
import { SCULPTURE } from "./sculpture.js";
import { boundsOf, durationOf, jointsOf } from "./settings.js";

/** @typedef {import("./farframe.js").Json} Json */
/** @typedef {import("./settings.js").Settings} Settings */
/** @typedef {"draft" | "sharp" | "final"} Finish */

export const FPS = 30;
const LAMP_DISTANCE = 2.5; // from the model's centre, in radii
const MOST_LABELLED_PARTS = 2000;
const JPEG_QUALITY = { draft: 75, sharp: 90, final: 94 };
const [TURNTABLE_SECONDS, LONGEST_TURNTABLE_SECONDS] = [4, 30];

/**
 * Each part gets an id of its own, so that the ids' picture tells them apart.
 * @param {import("./farframe.js").Asset} model
 * @param {Settings} settings
 */
function modelNode(model, { flipped, animation, time, variant, joints }) {
  const labelled = model.parts.slice(0, MOST_LABELLED_PARTS);
  const values = jointsOf(model).map(({ name, size }, at) => [name, joints[at] * size]);
  return {
    asset: model.id,
    ...(flipped && { rotation: [1, 0, 0, 0] }),
    ...(labelled.length > 1 && {
      parts: Object.fromEntries(labelled.map((name, index) => [name, { id: index + 1 }])),
    }),
    ...(animation && { animation: { index: Number(animation), time } }),
    ...(variant && { variant }),
    ...(values.length > 0 && { joints: Object.fromEntries(values) }),
  };
}

/**
 * A strength lights the model's centre alike, whatever the type and the model's size.
 * @param {import("./settings.js").Light} light
 * @param {Settings} settings
 */
function sceneLight({ type, color, strength, azimuth, elevation, shadows }, settings) {
  const outwards = bearing(azimuth, elevation, settings.up);
  const { centre, radius } = sphereAround(boundsOf(settings));
  const distance = LAMP_DISTANCE * radius;
  return {
    type,
    color,
    shadows,
    intensity: type === "directional" ? strength : strength * distance ** 2,
    ...(type !== "point" && { direction: outwards.map((value) => -value) }),
    ...(type !== "directional" && { position: moved(centre, outwards, distance) }),
    ...(type === "spot" && { inner_angle: 8, outer_angle: 20 }),
  };
}

/** @param {Settings} settings */
function scene(settings) {
  const { model, panorama, up, lights } = settings;
  const { source, intensity, rotation } = settings.environment;
  const sky = source === "panorama" ? { asset: panorama?.id } : { preset: "studio" };
  return {
    up,
    nodes: model ? { model: modelNode(model, settings) } : SCULPTURE.nodes,
    lights: Object.fromEntries(
      lights.map((light, index) => [`light${index + 1}`, sceneLight(light, settings)]),
    ),
    environment: { ...sky, intensity, rotation },
  };
}

/**
 * @param {Settings} settings
 * @param {Json} camera
 * @param {Finish} finish
 * @returns {Json}
 */
export function makeRequest(settings, camera, finish) {
  const request = { scene: scene(settings), camera };
  if (settings.output !== "color") return { ...request, outputs: { [settings.output]: "preview" } };
  const quality = finish === "final" ? settings.quality : "default";
  const switches = Object.entries(settings.switches).filter(([, on]) => on);
  return {
    ...request,
    outputs: { color: { format: "jpeg", quality: JPEG_QUALITY[finish] } },
    effects: {
      background: settings.environment.shown ? "environment" : settings.background,
      tone_map: settings.toneMap,
      exposure: 2 ** settings.exposureStops,
      ...(quality === "default" && { antialias: finish === "final" ? "high" : "fast" }),
      ...Object.fromEntries(switches),
    },
    ...(quality !== "default" && { quality }),
  };
}

/**
 * The picture at rest, as a PNG.
 * @param {Settings} settings
 * @param {Json} camera
 */
export function makeExport(settings, camera) {
  const request = makeRequest(settings, camera, "final");
  return settings.output === "color" ? { ...request, outputs: { color: "png" } } : request;
}

/**
 * One turn from where the camera is, as an MP4. A playing animation runs a whole number of times,
 * so that the film loops.
 * @param {Settings} settings
 * @param {Json} camera
 */
export function makeTurntable(settings, camera) {
  const clip = settings.playing ? durationOf(settings) : 0;
  const seconds = clip ? Math.ceil(TURNTABLE_SECONDS / clip) * clip : TURNTABLE_SECONDS;
  const length = Math.round(Math.min(seconds, LONGEST_TURNTABLE_SECONDS) * FPS);
  const views = Array.from({ length }, (_, index) => ({
    camera: { orbit: { azimuth: camera.orbit.azimuth + (360 * index) / length } },
    ...(clip > 0 && { patch: { nodes: { model: { animation: { time: (index / FPS) % clip } } } } }),
  }));
  const request = makeRequest({ ...settings, output: "color" }, camera, "final");
  return { ...request, views, outputs: { color: { format: "mp4", fps: FPS } } };
}
