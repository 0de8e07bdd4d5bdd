// Mouse, touch and keyboard on the picture.

/**
 * Steps are shares of the element's shorter side; places are shares of its width and height.
 * @typedef {object} Gestures
 * @property {(x: number, y: number) => void} turn
 * @property {(x: number, y: number) => void} pan
 * @property {(factor: number) => void} zoom
 * @property {(place: Point) => void} tap
 * @property {(place: Point | null) => void} hover null when no pointer rests on the element
 */
/** @typedef {{x: number, y: number}} Point */

const TAP_PIXELS = 5; // a pointer that travels less has not dragged
const WHEEL_PIXELS = [1, 30, 600]; // in a unit of each of the wheel's modes
const ZOOM_PER_PIXEL = 0.0012;
const PINCH_GAIN = 8; // a touchpad's pinch arrives as a short scroll with Ctrl
const KEY_STEP = 0.03;
const KEY_ZOOM = 1.15;
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, number>} */
const ZOOM_KEYS = { "+": KEY_ZOOM, "=": KEY_ZOOM, "-": 1 / KEY_ZOOM };

/**
 * @param {Point} a
 * @param {Point} b
 */
const gap = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/**
 * @param {HTMLElement} element
 * @param {Point} point in the window
 */
function placeIn(element, { x, y }) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: (x - left) / width, y: (y - top) / height };
}

/**
 * @param {HTMLElement} element
 * @param {Gestures} gestures
 */
function followPointers(element, gestures) {
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  /** @type {Point | null} */
  let tap = null;

  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    const point = { x: event.clientX, y: event.clientY };
    tap = pointers.size === 0 && event.button === 0 ? point : null;
    pointers.set(event.pointerId, point);
  });
  element.addEventListener("pointermove", (event) => {
    const from = pointers.get(event.pointerId);
    const to = { x: event.clientX, y: event.clientY };
    if (!from || (tap && gap(tap, to) < TAP_PIXELS)) return;
    tap = null;
    pointers.set(event.pointerId, to);
    const side = Math.min(element.clientWidth, element.clientHeight);
    const [x, y] = [(to.x - from.x) / side, (to.y - from.y) / side];
    const other = [...pointers.values()].find((point) => point !== to);
    if (other) {
      // What lies between the fingers stays between them: it goes to the centre for the zoom.
      const { left, top, width, height } = element.getBoundingClientRect();
      const offsetX = ((from.x + other.x) / 2 - left - width / 2) / side;
      const offsetY = ((from.y + other.y) / 2 - top - height / 2) / side;
      gestures.pan(-offsetX, -offsetY);
      gestures.zoom(Math.max(gap(to, other), 1) / Math.max(gap(from, other), 1));
      gestures.pan(offsetX + x / 2, offsetY + y / 2);
    } else if (event.buttons > 1 || event.shiftKey) {
      gestures.pan(x, y);
    } else {
      gestures.turn(x, y);
    }
  });
  element.addEventListener("pointerup", (event) => {
    if (tap && pointers.has(event.pointerId)) gestures.tap(placeIn(element, tap));
    pointers.delete(event.pointerId);
  });
  element.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  element.addEventListener("contextmenu", (event) => event.preventDefault());
}

/**
 * @param {HTMLElement} element
 * @param {Gestures} gestures
 */
export function followGestures(element, gestures) {
  followPointers(element, gestures);
  element.addEventListener("pointermove", ({ buttons, clientX: x, clientY: y }) =>
    gestures.hover(buttons ? null : placeIn(element, { x, y })),
  );
  for (const type of ["pointerdown", "pointerleave"]) {
    element.addEventListener(type, () => gestures.hover(null));
  }
  element.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * WHEEL_PIXELS[event.deltaMode];
    gestures.zoom(Math.exp(-pixels * ZOOM_PER_PIXEL * (event.ctrlKey ? PINCH_GAIN : 1)));
  });
  element.addEventListener("keydown", (event) => {
    const [arrow, factor] = [ARROWS[event.key], ZOOM_KEYS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || factor)) return;
    event.preventDefault();
    if (factor) gestures.zoom(factor);
    else gestures[event.shiftKey ? "pan" : "turn"](arrow[0] * KEY_STEP, arrow[1] * KEY_STEP);
  });
}
