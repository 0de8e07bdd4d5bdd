// Sorts files into bundles, each of which is one upload: a main file and its side files.
import { makeZip, readZip } from "./zip.js";

/** @typedef {import("./files.js").Member} Member */
/** @typedef {{main: Member, sides: Member[], entry?: string}} Bundle `entry` is in a main zip */

const MODEL = /\.(glb|gltf|vrm|obj|ply|stl|splat|spz|fbx|dae)$/i;
const ROBOTS = [/\.urdf$/i, /\.xacro$/i]; // their meshes are models too
const ZIP = /\.zip$/i;
const REPLICA = /(?<=^|\/)textures\/parameters\.json$/i; // the folder has several meshes
const LITTER = /(^|\/)(__MACOSX\/|\._)/;
// Outside a folder, these are no model's side files.
const PACKAGE = /^[^/]*\.(zip|3mf|zae)$/i;
const PANORAMA = /^[^/]*\.(hdr|exr)$/i;

/** @param {string} path */
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** @param {Bundle} bundle */
export const pathOf = ({ main, entry }) => entry ?? main.path;

/**
 * The paths that the daemon would take for a zip's models.
 * @param {string[]} all
 */
function modelsAmong(all) {
  const paths = all.filter((path) => !LITTER.test(path));
  const scans = paths.flatMap((path) =>
    REPLICA.test(path) ? path.replace(REPLICA, "mesh.ply") : [],
  );
  const kinds = [
    paths.filter((path) => scans.includes(path)),
    ...[...ROBOTS, MODEL].map((kind) => paths.filter((path) => kind.test(path))),
  ];
  return kinds.find((found) => found.length > 0) ?? [];
}

/**
 * @param {Member} main
 * @returns {Promise<Bundle[]>}
 */
async function unpack(main) {
  const zip = ZIP.test(main.path) ? await readZip(main.file) : null;
  const entries = modelsAmong(zip?.paths ?? []);
  if (entries.length < 2) return [{ main, sides: [] }];
  return entries.map((entry) => ({ main, sides: [], entry }));
}

/**
 * Each model that the files hold; and what else they hold, which may be panoramas.
 * @param {Member[]} members
 */
export async function sortIntoBundles(members) {
  const sorted = [...members].sort((a, b) => (a.path < b.path ? -1 : 1));
  /** @param {RegExp} kind */
  const ofKind = (kind) => sorted.filter(({ path }) => kind.test(path));
  const together = sorted.filter(({ path }) => !PACKAGE.test(path) && !PANORAMA.test(path));
  const mains = new Set(modelsAmong(together.map(({ path }) => path)));
  const sides = together.filter(({ path }) => !mains.has(path));
  const loose = together.filter(({ path }) => mains.has(path)).map((main) => ({ main, sides }));
  /** @type {Bundle[]} */
  const models = [...loose, ...(await Promise.all(ofKind(PACKAGE).map(unpack))).flat()];
  const others = [...(mains.size === 0 ? sides : []), ...ofKind(PANORAMA)];
  return { models, others: others.map((main) => ({ main, sides: [] })) };
}

/**
 * @param {Bundle} bundle
 * @param {Member[]} members which replace side files of the same paths
 */
export function withSides(bundle, members) {
  const kept = bundle.sides.filter(({ path }) => !members.some((each) => each.path === path));
  return { ...bundle, sides: [...kept, ...members].sort((a, b) => (a.path < b.path ? -1 : 1)) };
}

/**
 * As the command line packs it: the model first, and paths from its folder if that holds them all.
 * @param {Bundle} bundle
 */
export async function pack({ main, sides }) {
  if (sides.length === 0) return main.file;
  const zip = ZIP.test(main.path) ? await readZip(main.file) : null;
  if (zip)
    return makeZip(
      sides.filter(({ path }) => !zip.paths.includes(path)),
      zip,
    );
  const folder = main.path.slice(0, main.path.lastIndexOf("/") + 1);
  const start = sides.every(({ path }) => path.startsWith(folder)) ? folder.length : 0;
  return makeZip([main, ...sides].map(({ path, file }) => ({ path: path.slice(start), file })));
}
