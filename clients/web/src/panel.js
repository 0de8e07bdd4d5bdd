// The side panel: controls that write straight into the settings.
import { find, make } from "./page.js";
import { defaultLight } from "./settings.js";

/** @typedef {import("./settings.js").Settings} Settings */
/** @typedef {Record<string, any>} Owner an object with settings in it */
/** @typedef {[value: string, label: string][]} Options */

const MOST_LIGHTS = 8;
const NEXT_LIGHT_DEGREES = 110;
const TURN = { min: -180, max: 180, step: 1, unit: "°" };
/** @type {Options} */
const LIGHT_TYPES = [
  ["directional", "Sun"],
  ["point", "Point"],
  ["spot", "Spot"],
];
/** @type {Options} */
const TONE_MAPS = [
  ["neutral", "Neutral"],
  ["aces", "ACES"],
  ["exponential", "Exponential"],
  ["none", "None"],
];
const SWITCHES = {
  ground_shadow: "Ground shadow",
  ambient_occlusion: "Ambient occlusion",
  bloom: "Bloom",
  outline: "Outline",
  wireframe: "Wireframe",
};

/**
 * @param {string} label
 * @param {...Node} controls
 */
const row = (label, ...controls) =>
  make("label", { className: "row" }, make("span", {}, label), ...controls);

/**
 * @param {string} title
 * @param {...Node} rows
 */
const section = (title, ...rows) =>
  make("details", { open: true }, make("summary", {}, title), ...rows);

/**
 * @param {string} label
 * @param {Owner} owner
 * @param {string} name
 * @param {{min: number, max: number, step: number, unit?: string}} range
 */
function slider(label, owner, name, { min, max, step, unit = "" }) {
  const shown = () => `${Number(owner[name].toFixed(2))}${unit}`;
  const output = make("output", {}, shown());
  const input = make("input", {
    type: "range",
    name,
    min: `${min}`,
    max: `${max}`,
    step: `${step}`,
  });
  input.value = owner[name];
  input.oninput = () => {
    owner[name] = input.valueAsNumber;
    output.value = shown();
  };
  return row(label, input, output);
}

/**
 * @param {string} label
 * @param {Owner} owner
 * @param {string} name
 */
function toggle(label, owner, name) {
  const input = make("input", { type: "checkbox", name, checked: owner[name] });
  input.oninput = () => (owner[name] = input.checked);
  return row(label, input);
}

/**
 * @param {string} label
 * @param {Owner} owner
 * @param {string} name
 */
function swatch(label, owner, name) {
  const input = make("input", { type: "color", name, value: owner[name] });
  input.oninput = () => (owner[name] = input.value);
  return row(label, input);
}

/**
 * @param {string} label
 * @param {Owner} owner
 * @param {string} name
 * @param {Options} options
 * @param {() => void} [then]
 */
function choice(label, owner, name, options, then) {
  const select = make(
    "select",
    { name },
    ...options.map(([value, text]) => make("option", { value }, text)),
  );
  select.value = owner[name];
  select.oninput = () => {
    owner[name] = select.value;
    then?.();
  };
  return row(label, select);
}

export class Panel {
  #settings;
  #handlers;

  /**
   * @param {Settings} settings
   * @param {{changed: () => void, turned: () => void}} handlers `turned` is for a new up axis
   */
  constructor(settings, handlers) {
    this.#settings = settings;
    this.#handlers = handlers;
    find("panel").addEventListener("input", handlers.changed);
    this.refresh();
  }

  /** Builds the controls anew, for settings that have changed from elsewhere. */
  refresh() {
    const model = this.#settings.model ? [this.#model(this.#settings.model)] : [];
    find("panel").replaceChildren(...model, this.#environment(), this.#lights(), this.#effects());
  }

  /** @param {import("./settings.js").NamedAsset} model */
  #model({ name, triangles, animations, variants }) {
    const settings = this.#settings;
    const rows = [
      make("p", { id: "model-name", title: name }, name),
      row("Triangles", make("output", {}, triangles.toLocaleString("en"))),
      choice(
        "Up axis",
        settings,
        "up",
        [
          ["y", "Y"],
          ["z", "Z"],
        ],
        this.#handlers.turned,
      ),
    ];
    if (variants.length > 0) {
      /** @type {Options} */
      const options = variants.map((variant) => [variant, variant]);
      rows.push(choice("Variant", settings, "variant", [["", "Default"], ...options]));
    }
    return section("Model", ...rows, ...(animations.length > 0 ? this.#animation(animations) : []));
  }

  /** @param {{name: string, duration: number}[]} animations */
  #animation(animations) {
    const settings = this.#settings;
    /** @type {Options} */
    const options = animations.map(({ name }, index) => [
      `${index}`,
      name || `Animation ${index + 1}`,
    ]);
    const timeline = make("div", {});
    const showTimeline = () => {
      const max = settings.animation ? animations[Number(settings.animation)].duration : 0;
      settings.time = Math.min(settings.time, max);
      const range = { min: 0, max, step: 0.01, unit: " s" };
      timeline.replaceChildren(max ? slider("Time", settings, "time", range) : "");
    };
    showTimeline();
    return [
      choice("Animation", settings, "animation", [["", "Rest pose"], ...options], showTimeline),
      timeline,
    ];
  }

  #environment() {
    const { environment, panorama } = this.#settings;
    /** @type {Options} */
    const sources = [["studio", "Studio"]];
    if (panorama) sources.push(["panorama", panorama.name]);
    return section(
      "Environment",
      choice("Source", environment, "source", sources),
      slider("Intensity", environment, "intensity", { min: 0, max: 3, step: 0.05 }),
      slider("Rotation", environment, "rotation", TURN),
      toggle("Show as background", environment, "shown"),
      swatch("Background", this.#settings, "background"),
    );
  }

  #lights() {
    const { lights } = this.#settings;
    const add = () => {
      const azimuth = (((lights.at(-1)?.azimuth ?? 0) + NEXT_LIGHT_DEGREES + 180) % 360) - 180;
      lights.push({ ...defaultLight(), azimuth, elevation: 20, shadows: false });
    };
    const adder = this.#button("Add a light", add);
    adder.disabled = lights.length === MOST_LIGHTS;
    return section("Lights", ...lights.map((light) => this.#light(light)), adder);
  }

  /** @param {import("./settings.js").Light} light */
  #light(light) {
    const { lights } = this.#settings;
    return make(
      "fieldset",
      {},
      choice("Type", light, "type", LIGHT_TYPES),
      slider("Strength", light, "strength", { min: 0, max: 10, step: 0.1 }),
      slider("Azimuth", light, "azimuth", TURN),
      slider("Elevation", light, "elevation", { ...TURN, min: -90, max: 90 }),
      swatch("Colour", light, "color"),
      toggle("Shadows", light, "shadows"),
      this.#button("Remove", () => lights.splice(lights.indexOf(light), 1)),
    );
  }

  #effects() {
    const settings = this.#settings;
    return section(
      "Effects",
      choice("Tone map", settings, "toneMap", TONE_MAPS),
      slider("Exposure", settings, "exposureStops", { min: -4, max: 4, step: 0.1, unit: " EV" }),
      ...Object.entries(SWITCHES).map(([name, label]) => toggle(label, settings.switches, name)),
      toggle("Best quality at rest", settings, "best"),
    );
  }

  /**
   * @param {string} label
   * @param {() => void} change
   */
  #button(label, change) {
    const onclick = () => {
      change();
      this.refresh();
      this.#handlers.changed();
    };
    return make("button", { className: "plain", onclick }, label);
  }
}
