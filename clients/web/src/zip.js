// An uncompressed zip, to send a model and its side files as one upload. Its bytes are those
// that the command line writes for the same files, so the asset has the same id.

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

/** @param {{path: string, file: Blob}[]} members in the zip's order */
export async function makeZip(members) {
  if (members.length > MOST_FILES) throw new Error("there are too many files");
  const [contents, entries] = /** @type {Blob[][]} */ ([[], []]);
  let offset = 0;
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
    shorts(0, 0, entries.length, entries.length),
    longs(directory.size, offset),
    shorts(0),
  ];
  return new Blob([...contents, directory, ...end]);
}
