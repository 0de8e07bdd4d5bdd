// Zips: what one holds, and an uncompressed one to send a model and its side files as one upload.
// Its bytes are those that the command line writes for the same files, so the asset has the same id.

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
  return value;
});
const [FILE_HEADER, DIRECTORY_ENTRY, DIRECTORY_END] = [0x04034b50, 0x02014b50, 0x06054b50];
const [VERSION_NEEDED, MADE_BY] = [10, 0x33f]; // 1.0; 6.3 on Unix
const FILE_MODE = 0o100644 << 16;
const UTF8_NAMES = 0x800;
const FIRST_DAY = 0x21; // of 1980: with a fixed date, the same files give the same asset
const [MOST_FILES, MOST_BYTES] = [0xffff, 0xffffffff];
const [ENTRY_BYTES, END_BYTES, MOST_COMMENT_BYTES] = [46, 22, 0xffff];

/** @typedef {{paths: string[], contents: Blob, directory: Blob}} Zip */

/** @param {Uint8Array} bytes */
function checksum(bytes) {
  let crc = ~0;
  for (let at = 0; at < bytes.length; at++) crc = CRC_TABLE[(crc ^ bytes[at]) & 0xff] ^ (crc >>> 8);
  return ~crc;
}

/** @param {...number} values */
const shorts = (...values) => Uint16Array.from(values);
/** @param {...number} values */
const longs = (...values) => Uint32Array.from(values);

/** @param {Blob} blob */
const viewOf = async (blob) => new DataView(await blob.arrayBuffer());

/**
 * Reads its directory alone. A damaged zip, or one in the 64-bit form, gives null.
 * @param {Blob} file
 * @returns {Promise<Zip | null>}
 */
export async function readZip(file) {
  const tail = await viewOf(file.slice(-END_BYTES - MOST_COMMENT_BYTES));
  let end = tail.byteLength - END_BYTES;
  while (end >= 0 && tail.getUint32(end, true) !== DIRECTORY_END) end--;
  if (end < 0) return null;
  const [size, start] = [12, 16].map((field) => tail.getUint32(end + field, true));
  const directory = file.slice(start, start + size);
  const entries = await viewOf(directory);
  const paths = [];
  for (let at = 0; at < size;) {
    if (at + ENTRY_BYTES > entries.byteLength) return null;
    if (entries.getUint32(at, true) !== DIRECTORY_ENTRY) return null;
    const [name, extra, comment] = [28, 30, 32].map((field) => entries.getUint16(at + field, true));
    at += ENTRY_BYTES;
    paths.push(decodeName(entries.buffer.slice(at, at + name)));
    at += name + extra + comment;
  }
  return { paths, contents: file.slice(0, start), directory };
}

/**
 * As the daemon reads it.
 * @param {ArrayBuffer} bytes
 */
function decodeName(bytes) {
  const text = new TextDecoder().decode(bytes);
  return text.includes("\ufffd") ? new TextDecoder("windows-1252").decode(bytes) : text;
}

/**
 * @param {{path: string, file: Blob}[]} members in the zip's order
 * @param {Zip} [first] a zip whose files come before them
 */
export async function makeZip(members, first) {
  const count = (first?.paths.length ?? 0) + members.length;
  if (count > MOST_FILES) throw new Error("there are too many files");
  const [contents, entries] = first ? [[first.contents], [first.directory]] : [[], []];
  let offset = first?.contents.size ?? 0;
  for (const { path, file } of members) {
    const name = new TextEncoder().encode(path);
    const crc = checksum(new Uint8Array(await file.arrayBuffer()));
    const facts = [
      shorts(VERSION_NEEDED, name.length > path.length ? UTF8_NAMES : 0, 0, 0, FIRST_DAY),
      longs(crc, file.size, file.size),
      shorts(name.length, 0),
    ];
    const content = new Blob([longs(FILE_HEADER), ...facts, name, file]);
    contents.push(content);
    entries.push(
      new Blob([
        longs(DIRECTORY_ENTRY),
        shorts(MADE_BY),
        ...facts,
        shorts(0, 0, 0),
        longs(FILE_MODE, offset),
        name,
      ]),
    );
    offset += content.size;
    if (offset > MOST_BYTES) throw new Error("the files are too large");
  }
  const directory = new Blob(entries);
  const end = [
    longs(DIRECTORY_END),
    shorts(0, 0, count, count),
    longs(directory.size, offset),
    shorts(0),
  ];
  return new Blob([...contents, directory, ...end]);
}
