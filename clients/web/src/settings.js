// What the user has chosen, and the render request that it means.
import { bearing, moved, sphereAround } from "./orbit.js";
import { SCULPTURE } from "./sculpture.js";

/** @typedef {import("./farframe.js").Json} Json */
/** @typedef {import("./farframe.js").Asset & {name: string}} NamedAsset */
/** @typedef {ReturnType<typeof defaultSettings>} Settings */
/** @typedef {ReturnType<typeof defaultLight>} Light */
/** @typedef {"draft" | "sharp" | "final"} Finish */

const LAMP_DISTANCE = 2.5; // from the model's centre, in radii
const MOST_LABELLED_PARTS = 2000;
const JPEG_QUALITY = { draft: 75, sharp: 90, final: 94 };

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

export function defaultSettings() {
  return {
    /** @type {NamedAsset | null} */
    model: null,
    /** @type {import("./orbit.js").Up} */
    up: "y",
    animation: "", // its index, or empty for the rest pose
    time: 0,
    variant: "",
    output: "color",
    /** @type {NamedAsset | null} */
    panorama: null,
    environment: { source: "studio", intensity: 0.7, rotation: 0, shown: false },
    lights: [defaultLight()],
    background: "#e4e6eb",
    toneMap: "neutral",
    exposureStops: 0,
    switches: {
      ground_shadow: true,
      ambient_occlusion: false,
      bloom: false,
      outline: false,
      wireframe: false,
    },
    best: false,
  };
}

/** @param {Settings} settings */
export const boundsOf = ({ model }) => (model ? model.bounds : SCULPTURE.bounds);

/**
 * Each part gets an id of its own, so that the ids' picture tells them apart.
 * @param {NamedAsset} model
 * @param {Settings} settings
 */
function modelNode({ id, parts }, { animation, time, variant }) {
  const labelled = parts.slice(0, MOST_LABELLED_PARTS);
  return {
    asset: id,
    ...(labelled.length > 1 && {
      parts: Object.fromEntries(labelled.map((name, index) => [name, { id: index + 1 }])),
    }),
    ...(animation && { animation: { index: Number(animation), time } }),
    ...(variant && { variant }),
  };
}

/**
 * A strength lights the model's centre alike, whatever the type and the model's size.
 * @param {Light} light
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
  const best = finish === "final" && settings.best;
  const switches = Object.entries(settings.switches).filter(([, on]) => on);
  return {
    ...request,
    outputs: { color: { format: "jpeg", quality: JPEG_QUALITY[finish] } },
    effects: {
      background: settings.environment.shown ? "environment" : settings.background,
      tone_map: settings.toneMap,
      exposure: 2 ** settings.exposureStops,
      ...(!best && { antialias: finish === "final" ? "high" : "fast" }),
      ...Object.fromEntries(switches),
    },
    ...(best && { quality: "best" }),
  };
}

/**
 * The request of the picture at rest, as a PNG.
 * @param {Settings} settings
 * @param {Json} camera
 */
export function makeExport(settings, camera) {
  const request = makeRequest(settings, camera, "final");
  return settings.output === "color" ? { ...request, outputs: { color: "png" } } : request;
}
