// The side panel: the settings' controls, in sections.
import { button, choice, row, slider, swatch, toggle, track } from "./controls.js";
import { showWarnings } from "./notices.js";
import { find, make } from "./page.js";
import { MOST_LIGHTS, defaultLight, durationOf, jointsOf, restingJoints } from "./settings.js";

/** @typedef {import("./farframe.js").Asset} Asset */
/** @typedef {import("./settings.js").Settings} Settings */

const NEXT_LIGHT_DEGREES = 110;
const TURNING_SETTINGS = ["up", "flipped"];
const SWITCHES = {
  ground_shadow: "Ground shadow",
  ambient_occlusion: "Ambient occlusion",
  bloom: "Bloom",
  outline: "Outline",
  wireframe: "Wireframe",
};

/**
 * @param {string} label
 * @param {number} [count]
 */
const countRow = (label, count) =>
  count ? [row(label, make("output", {}, count.toLocaleString("en")))] : [];

export class Panel {
  #element = find("panel");
  #settings;
  #handlers;
  /** @type {Map<string, HTMLDetailsElement>} they outlast their controls, and so stay folded */
  #sections = new Map();
  /** Shows the animation's time, and whether it is playing. */
  followTime = () => {};

  /**
   * @param {Settings} settings
   * @param {{changed: () => void, turned: () => void}} handlers `turned` is for a new way up
   */
  constructor(settings, handlers) {
    this.#settings = settings;
    this.#handlers = handlers;
    this.#element.addEventListener("input", ({ target }) => {
      const { name } = /** @type {HTMLInputElement} */ (target);
      handlers[TURNING_SETTINGS.includes(name) ? "turned" : "changed"]();
    });
    this.refresh();
  }

  /** Builds the controls anew. The folds, the scrolling and the focus stay. */
  refresh() {
    const { model, joints } = this.#settings;
    const { scrollTop } = this.#element;
    const focused = this.#element.querySelector(":focus")?.getAttribute("name");
    this.#fill("Model", model ? this.#model(model) : []);
    this.#fill("Joints", model && joints.length > 0 ? this.#joints(model) : []);
    this.#fill("Environment", this.#environment());
    this.#fill("Lights", this.#lights());
    this.#fill("Effects", this.#effects());
    this.#element.scrollTop = scrollTop;
    if (focused) this.#focus(focused);
  }

  /**
   * Focuses the last control of this name. A button for lights may be gone, and the other stands in.
   * @param {string} name
   */
  #focus(name) {
    for (const each of [name, ...(name.endsWith("-light") ? ["add-light", "remove-light"] : [])]) {
      const control = [...this.#element.querySelectorAll(`[name="${each}"]:enabled`)].at(-1);
      if (control instanceof HTMLElement) return control.focus({ preventScroll: true });
    }
  }

  /**
   * @param {string} title
   * @param {Node[]} rows with none, the section is hidden
   */
  #fill(title, rows) {
    let section = this.#sections.get(title);
    if (!section) {
      const parts = [make("summary", {}, title), make("div", {})];
      section = make("details", { id: title.toLowerCase(), open: true }, ...parts);
      this.#sections.set(title, section);
      this.#element.append(section);
    }
    section.lastElementChild?.replaceChildren(...rows);
    section.hidden = rows.length === 0;
  }

  /** @param {Asset} model */
  #model({ name, triangles, splats, animations, variants, warnings }) {
    const settings = this.#settings;
    /** @type {Node[]} */
    const rows = [
      make("p", { id: "model-name", title: name }, name),
      ...countRow("Triangles", triangles),
      ...countRow("Splats", splats),
      choice("Up axis", settings, "up"),
      toggle("Turn over", settings, "flipped"),
    ];
    if (variants.length > 0) {
      const options = variants.map((variant) => [variant, variant]);
      rows.push(choice("Variant", settings, "variant", [["", "Default"], ...options]));
    }
    if (animations.length > 0) rows.push(...this.#animation(animations));
    if (warnings.length > 0) {
      const label = warnings.length > 1 ? `Show ${warnings.length} warnings` : "Show the warning";
      rows.push(button(label, "warnings", () => showWarnings("model", warnings)));
    }
    return rows;
  }

  /** @param {Asset["animations"]} animations */
  #animation(animations) {
    const settings = this.#settings;
    const options = animations.map(({ name }, at) => [`${at}`, name || `Animation ${at + 1}`]);
    const chooser = choice("Animation", settings, "animation", [["", "Rest pose"], ...options]);
    const timeline = make("div", { className: "row" });
    const showTimeline = () => {
      timeline.replaceChildren(...this.#timeline());
      timeline.hidden = durationOf(settings) === 0;
    };
    chooser.addEventListener("input", () => {
      Object.assign(settings, { time: 0, playing: durationOf(settings) > 0 });
      showTimeline();
    });
    showTimeline();
    return [chooser, timeline];
  }

  #timeline() {
    const settings = this.#settings;
    const range = { min: 0, max: durationOf(settings), step: 0.01, unit: " s" };
    const { input, output, follow } = track(settings, "time", range);
    /** @param {boolean} playing */
    const setPlaying = (playing) => {
      settings.playing = playing;
      this.followTime();
    };
    const onclick = () => {
      setPlaying(!settings.playing);
      this.#handlers.changed();
    };
    const play = make("button", { name: "play", onclick });
    this.followTime = () => {
      const label = settings.playing ? "Pause" : "Play";
      if (play.textContent !== label) play.textContent = label;
      follow();
    };
    this.followTime();
    input.ariaLabel = "Time";
    input.addEventListener("input", () => setPlaying(false));
    return [play, input, output];
  }

  /** @param {Asset} model */
  #joints(model) {
    const settings = this.#settings;
    const reset = () => (settings.joints = restingJoints(model));
    return [
      ...jointsOf(model).map(({ name, range }, at) =>
        slider(name, settings.joints, `${at}`, range),
      ),
      this.#button("Reset the joints", "reset-joints", reset),
    ];
  }

  #environment() {
    const { environment, panorama } = this.#settings;
    const sources = [["studio", "Studio"], ...(panorama ? [["panorama", panorama.name]] : [])];
    return [
      choice("Source", environment, "source", sources),
      slider("Intensity", environment, "intensity"),
      slider("Rotation", environment, "rotation"),
      toggle("Show as background", environment, "shown"),
      swatch("Background", this.#settings, "background"),
    ];
  }

  #lights() {
    const { lights } = this.#settings;
    const add = () => {
      const azimuth = (((lights.at(-1)?.azimuth ?? 0) + NEXT_LIGHT_DEGREES + 180) % 360) - 180;
      lights.push({ ...defaultLight(), azimuth, elevation: 20, shadows: false });
    };
    const adder = this.#button("Add a light", "add-light", add);
    adder.disabled = lights.length === MOST_LIGHTS;
    return [...lights.map((light) => this.#light(light)), adder];
  }

  /** @param {import("./settings.js").Light} light */
  #light(light) {
    const { lights } = this.#settings;
    return make(
      "fieldset",
      {},
      choice("Type", light, "type"),
      slider("Strength", light, "strength"),
      slider("Azimuth", light, "azimuth"),
      slider("Elevation", light, "elevation"),
      swatch("Colour", light, "color"),
      toggle("Shadows", light, "shadows"),
      this.#button("Remove", "remove-light", () => lights.splice(lights.indexOf(light), 1)),
    );
  }

  #effects() {
    const settings = this.#settings;
    return [
      choice("Quality", settings, "quality"),
      choice("Tone map", settings, "toneMap"),
      slider("Exposure", settings, "exposureStops"),
      ...Object.entries(SWITCHES).map(([name, label]) => toggle(label, settings.switches, name)),
    ];
  }

  /**
   * A button whose change affects other controls.
   * @param {string} label
   * @param {string} name
   * @param {() => void} change
   */
  #button(label, name, change) {
    return button(label, name, () => {
      change();
      this.refresh();
      this.#handlers.changed();
    });
  }
}
