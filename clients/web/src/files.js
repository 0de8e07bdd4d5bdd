// Files that are dropped or chosen, and their way to the daemon.
import { find } from "./page.js";
import { makeZip } from "./zip.js";

/** @typedef {{path: string, file: File}} Member */

const MODEL = /\.(glb|gltf|obj|ply|stl|splat|spz|fbx|dae)$/i;
const ROBOT = /\.urdf$/i; // its meshes are models too
const ALONE = /^[^/]*\.(hdr|exr|zip|3mf)$/i; // outside a folder, these are no model's side files

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Member[]>}
 */
async function gather(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    const file = await new Promise((...settle) =>
      /** @type {FileSystemFileEntry} */ (entry).file(...settle),
    );
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const members = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((...settle) => reader.readEntries(...settle));
    if (batch.length === 0) return members;
    members.push(...(await Promise.all(batch.map(gather))).flat());
  }
}

/** @param {FileList} files */
const loose = (files) => [...files].map((file) => ({ path: file.name, file }));

/** @param {DataTransfer} transfer */
async function gatherDropped(transfer) {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((entry) => entry.isDirectory)) return loose(transfer.files);
  return (await Promise.all(entries.map(gather))).flat();
}

/** @param {(members: Promise<Member[]>) => void} take */
export function acceptFiles(take) {
  const chooser = find("chooser", HTMLInputElement);
  find("open").onclick = () => chooser.click();
  chooser.onchange = () => {
    if (chooser.files) take(Promise.resolve(loose(chooser.files)));
    chooser.value = "";
  };
  const veil = find("veil");
  /** @param {DragEvent} event */
  const invite = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    veil.hidden = false;
  };
  document.addEventListener("dragenter", invite);
  document.addEventListener("dragover", invite);
  veil.addEventListener("dragleave", () => (veil.hidden = true));
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    veil.hidden = true;
    take(gatherDropped(event.dataTransfer));
  });
}

/**
 * One upload for a model with its side files, and one for each file that stands alone.
 * @param {Member[]} members
 */
export function sortIntoUploads(members) {
  const alone = members.filter(({ path }) => ALONE.test(path));
  const together = members.filter(({ path }) => !ALONE.test(path));
  return [together, ...alone.map((member) => [member])].filter((group) => group.length > 0);
}

/** @param {Member[]} members */
const mainMember = (members) =>
  members.find(({ path }) => ROBOT.test(path)) ??
  members.find(({ path }) => MODEL.test(path)) ??
  members[0];

/** @param {Member[]} members */
export const mainFile = (members) => mainMember(members).file;

/**
 * As the command line does: the model first, and paths from its folder if that holds them all.
 * @param {Member[]} members
 */
function arrange(members) {
  const sorted = [...members].sort((a, b) => (a.path < b.path ? -1 : 1));
  const main = mainMember(sorted);
  const folder = main.path.slice(0, main.path.lastIndexOf("/") + 1);
  const start = sorted.every(({ path }) => path.startsWith(folder)) ? folder.length : 0;
  return [main, ...sorted.filter((member) => member !== main)].map(({ path, file }) => ({
    path: path.slice(start),
    file,
  }));
}

/**
 * Shows its progress while it runs.
 * @param {import("./farframe.js").Client} client
 * @param {Member[]} members
 */
export async function upload(client, members) {
  const { name } = mainFile(members);
  const bar = find("progress-bar", HTMLProgressElement);
  /** @param {number} share */
  const onprogress = (share) => {
    find("progress-text").textContent = `${share < 1 ? "Uploading" : "Importing"} ${name}`;
    if (share < 1) bar.value = share;
    else bar.removeAttribute("value");
  };
  onprogress(0);
  find("progress").hidden = false;
  try {
    const body = members.length > 1 ? await makeZip(arrange(members)) : members[0].file;
    return { ...(await client.upload(body, { name, onprogress })), name };
  } finally {
    find("progress").hidden = true;
  }
}
