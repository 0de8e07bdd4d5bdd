// A camera that circles a target. Its vectors are in the scene's own axes, whichever is up.

/** @typedef {"y" | "z"} Up */

const FIELD_OF_VIEW = 32; // degrees across the picture's shorter side
const MARGIN = 1.05;
const TURN_DEGREES = 240; // for a drag across the shorter side
const STEEPEST = 89;
const [NEAREST, FARTHEST] = [0.001, 200]; // in radii

/** @param {number} degrees */
export const radians = (degrees) => (degrees * Math.PI) / 180;

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/**
 * The unit vector towards a place in the sky, as in the API's orbits.
 * @param {number} azimuth
 * @param {number} elevation
 * @param {Up} up
 */
export function bearing(azimuth, elevation, up) {
  const level = Math.cos(radians(elevation));
  const x = level * Math.sin(radians(azimuth));
  const y = Math.sin(radians(elevation));
  const z = level * Math.cos(radians(azimuth));
  return up === "z" ? [x, -z, y] : [x, y, z];
}

/**
 * @param {number[]} point
 * @param {number[]} direction
 * @param {number} length
 */
export const moved = (point, direction, length) =>
  point.map((value, axis) => value + direction[axis] * length);

/** @param {number[][] | null} bounds */
export function sphereAround(bounds) {
  const [least, most] = bounds ?? [
    [0, 0, 0],
    [0, 0, 0],
  ];
  const size = moved(most, least, -1);
  return { centre: moved(least, size, 0.5), radius: Math.hypot(...size) / 2 || 1 };
}

export class Orbit {
  azimuth = 30;
  elevation = 16;

  /**
   * Frames a box.
   * @param {number[][] | null} bounds
   * @param {Up} up
   */
  constructor(bounds, up) {
    const { centre, radius } = sphereAround(bounds);
    this.up = up;
    this.radius = radius;
    this.target = centre;
    this.distance = (MARGIN * radius) / Math.sin(radians(FIELD_OF_VIEW / 2));
  }

  /** The azimuth, the elevation, the distance and the target's coordinates. */
  get pose() {
    return [this.azimuth, this.elevation, this.distance, ...this.target];
  }

  set pose([azimuth, elevation, distance, ...target]) {
    Object.assign(this, { azimuth, elevation, distance, target });
    this.turn(0, 0); // these two keep it within its limits
    this.zoom(1);
  }

  /**
   * Steps are shares of the picture's shorter side, rightwards and downwards.
   * @param {number} x
   * @param {number} y
   */
  turn(x, y) {
    this.azimuth = (this.azimuth - x * TURN_DEGREES) % 360;
    this.elevation = clamp(this.elevation + y * TURN_DEGREES, -STEEPEST, STEEPEST);
  }

  /**
   * What is as far away as the target follows the pointer exactly.
   * @param {number} x
   * @param {number} y
   */
  pan(x, y) {
    const side = 2 * this.distance * Math.tan(radians(FIELD_OF_VIEW / 2));
    const rightwards = bearing(this.azimuth + 90, 0, this.up);
    const upwards = bearing(this.azimuth, this.elevation + 90, this.up);
    this.target = moved(moved(this.target, rightwards, -x * side), upwards, y * side);
  }

  /** @param {number} factor above 1 to come closer */
  zoom(factor) {
    this.distance = clamp(this.distance / factor, NEAREST * this.radius, FARTHEST * this.radius);
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  camera(width, height) {
    const { azimuth, elevation, distance, target } = this;
    return {
      width,
      height,
      [width < height ? "fov_x" : "fov_y"]: FIELD_OF_VIEW,
      near: distance / 1000,
      orbit: { azimuth, elevation, distance, target },
    };
  }
}
