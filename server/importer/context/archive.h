// The files of an upload that is a zip. They are unpacked into memory when they are first read.
#pragma once

#include "server/importer/context/import.h"

typedef struct ff_zip_entry {
    ff_file file;       // `bytes.data` is NULL until it is read
    const char *folded; // its path, from ff_path_fold
    uint64_t index;
    struct ff_zip_entry *namesake; // another with the same folded base name
} ff_zip_entry;

typedef struct ff_archive {
    struct zip *zip;
    ff_zip_entry *entries; // in the zip's order, without folders and without what macOS adds
    size_t count;
    uint64_t packed_size, unpacked_size; // of the zip, and of the entries read so far
    ff_map by_path, by_folded_path, by_base_name;
} ff_archive;

bool ff_archive_recognises(ff_bytes content);
// Opens `import->file` as `import->archive`, which the import releases.
bool ff_archive_open(ff_import *import);
void ff_archive_close(ff_archive *archive);
bool ff_archive_read(ff_import *import, ff_zip_entry *entry, ff_file *file);
