#include "server/importer/context/archive.h"

#include <stdlib.h>
#include <zip.h>

#include "protocol/paths/paths.h"

// Past its first FREE_BYTES, no real model shrinks by GREATEST_RATIO; deflate stops near 1,000.
enum { FREE_BYTES = 128 << 20, GREATEST_RATIO = 250 };

bool ff_archive_recognises(ff_bytes content) {
    return content.size >= 4 &&
           (memcmp(content.data, "PK\3\4", 4) == 0 || memcmp(content.data, "PK\5\6", 4) == 0);
}

static bool is_clutter(const char *folded) {
    const char *base = ff_path_name(folded);
    return strncmp(folded, "__macosx/", strlen("__macosx/")) == 0 || strstr(folded, "/__macosx/") ||
           strncmp(base, "._", 2) == 0 || strcmp(base, ".ds_store") == 0 || *base == '\0';
}

static bool add_entry(ff_import *import, const zip_stat_t *facts) {
    ff_archive *archive = import->archive;
    const char *path = ff_path_clean(&import->arena, ff_import_name(import, facts->name));
    const char *folded = ff_path_fold(&import->arena, path);
    if (!folded) {
        return ff_fail_memory(import->error);
    }
    if (is_clutter(folded) || strchr("/\\", facts->name[strlen(facts->name) - 1])) {
        return true;
    }
    // A file that was added twice is the later one, as it is once the zip is unpacked.
    ff_zip_entry *entry = ff_map_get(&archive->by_path, FF_KEY(path));
    if (entry) {
        entry->index = facts->index;
        entry->file.bytes.size = facts->size;
        return true;
    }
    const char *base = ff_path_name(folded);
    entry = &archive->entries[archive->count++];
    *entry = (ff_zip_entry){{path, {NULL, facts->size}},
                            folded,
                            facts->index,
                            ff_map_get(&archive->by_base_name, FF_KEY(base))};
    return (ff_map_put(&archive->by_path, FF_KEY(path), entry) &&
            ff_map_put(&archive->by_folded_path, FF_KEY(folded), entry) &&
            ff_map_put(&archive->by_base_name, FF_KEY(base), entry)) ||
           ff_fail_memory(import->error);
}

static bool list_entries(ff_import *import) {
    ff_archive *archive = import->archive;
    size_t count = (size_t)zip_get_num_entries(archive->zip, 0);
    archive->entries = FF_NEW(&import->arena, ff_zip_entry, count);
    if (!archive->entries) {
        return ff_fail_memory(import->error);
    }
    uint64_t total = 0;
    for (size_t index = 0; index < count; index++) {
        zip_stat_t facts;
        if (zip_stat_index(archive->zip, index, 0, &facts) != 0) {
            return ff_import_refuse(import, "the zip is damaged: %s", zip_strerror(archive->zip));
        }
        total = facts.size > UINT64_MAX - total ? UINT64_MAX : total + facts.size;
        if (!ff_import_limit(import, unpacked_bytes, total) || !add_entry(import, &facts)) {
            return false;
        }
    }
    return true;
}

bool ff_archive_open(ff_import *import) {
    import->archive = FF_NEW(&import->arena, ff_archive, 1);
    if (!import->archive) {
        return ff_fail_memory(import->error);
    }
    zip_error_t failure;
    zip_error_init(&failure);
    ff_bytes bytes = import->file.bytes;
    import->archive->packed_size = bytes.size;
    zip_source_t *source = zip_source_buffer_create(bytes.data, bytes.size, 0, &failure);
    import->archive->zip = source ? zip_open_from_source(source, ZIP_RDONLY, &failure) : NULL;
    if (!import->archive->zip) {
        zip_source_free(source);
        ff_error_set(import->error, FF_ERR_BAD_ASSET, "the zip is damaged or cut short: %s",
                     zip_error_strerror(&failure));
    }
    zip_error_fini(&failure);
    return import->archive->zip && list_entries(import);
}

void ff_archive_close(ff_archive *archive) {
    if (archive) {
        zip_discard(archive->zip);
        ff_map_free(&archive->by_path);
        ff_map_free(&archive->by_folded_path);
        ff_map_free(&archive->by_base_name);
    }
}

static bool unpack(ff_import *import, ff_zip_entry *entry) {
    ff_archive *archive = import->archive;
    size_t size = entry->file.bytes.size;
    archive->unpacked_size += size;
    if (archive->unpacked_size > FREE_BYTES + GREATEST_RATIO * archive->packed_size) {
        return ff_fail(import->error, FF_ERR_OVER_LIMIT,
                       "the zip looks like a zip bomb: %s unpacks to %zu bytes, over %d times the "
                       "upload; if it is sound, zip it without compression",
                       entry->file.path, size, GREATEST_RATIO);
    }
    uint8_t *content = ff_arena_array(&import->arena, size, 1);
    if (!content) {
        return ff_fail_memory(import->error);
    }
    zip_file_t *file = zip_fopen_index(archive->zip, entry->index, 0);
    if (!file) {
        return ff_import_refuse(import, "%s in the zip cannot be unpacked: %s", entry->file.path,
                                zip_strerror(archive->zip));
    }
    // Reading past the end checks the CRC, and that the declared size was no lie.
    uint8_t excess;
    if (zip_fread(file, content, size) == (zip_int64_t)size && zip_fread(file, &excess, 1) == 0) {
        entry->file.bytes.data = content;
    } else {
        bool reported = zip_error_code_zip(zip_file_get_error(file)) != ZIP_ER_OK;
        ff_error_set(import->error, FF_ERR_BAD_ASSET, "%s in the zip is damaged: %s",
                     entry->file.path,
                     reported ? zip_file_strerror(file) : "its size is not the declared one");
    }
    zip_fclose(file);
    return entry->file.bytes.data != NULL;
}

bool ff_archive_read(ff_import *import, ff_zip_entry *entry, ff_file *file) {
    if (!entry->file.bytes.data && !unpack(import, entry)) {
        return false;
    }
    *file = entry->file;
    return true;
}
