// Files that are dropped or chosen.
import { find } from "./page.js";

/** @typedef {{path: string, file: File}} Member */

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
