// An uncompressed zip, to send a model and its side files as one upload.

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
  return value;
});
const [FILE_HEADER, DIRECTORY_ENTRY, DIRECTORY_END] = [0x04034b50, 0x02014b50, 0x06054b50];
const VERSION = 10;
const UTF8_NAMES = 0x800;
const FIRST_DAY = 0x21; // of 1980: with a fixed date, the same files give the same asset
const [MOST_FILES, MOST_BYTES] = [0xffff, 0xffffffff];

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

/** @param {{path: string, file: Blob}[]} members */
export async function makeZip(members) {
  if (members.length > MOST_FILES) throw new Error("there are too many files");
  const [contents, entries] = /** @type {Blob[][]} */ ([[], []]);
  let offset = 0;
  for (const { path, file } of [...members].sort((a, b) => (a.path < b.path ? -1 : 1))) {
    const name = new TextEncoder().encode(path);
    const crc = checksum(new Uint8Array(await file.arrayBuffer()));
    const facts = [
      shorts(VERSION, UTF8_NAMES, 0, 0, FIRST_DAY),
      longs(crc, file.size, file.size),
      shorts(name.length, 0),
    ];
    const content = new Blob([longs(FILE_HEADER), ...facts, name, file]);
    contents.push(content);
    entries.push(
      new Blob([
        longs(DIRECTORY_ENTRY),
        shorts(VERSION),
        ...facts,
        shorts(0, 0, 0),
        longs(0, offset),
        name,
      ]),
    );
    offset += content.size;
    if (offset > MOST_BYTES) throw new Error("the files are too large");
  }
  const directory = new Blob(entries);
  const end = [
    longs(DIRECTORY_END),
    shorts(0, 0, entries.length, entries.length),
    longs(directory.size, offset),
    shorts(0),
  ];
  return new Blob([...contents, directory, ...end]);
}
