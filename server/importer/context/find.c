// Finds the files that a model names among the entries of its zip.
#include "server/importer/context/archive.h"
#include "server/importer/context/paths.h"

// Paths are alike by their ends first, and then by how near they are to the model.
static uint64_t likeness(const ff_zip_entry *entry, const char *wanted, const char *model) {
    const char *path = entry->folded;
    size_t left = strlen(path);
    size_t wanted_left = strlen(wanted);
    uint64_t folders = 0;
    while (left && wanted_left && path[left - 1] == wanted[wanted_left - 1]) {
        left--;
        wanted_left--;
        folders += !left || path[left - 1] == '/';
    }
    uint64_t shared = 0;
    for (size_t at = 0; model[at] && model[at] == entry->file.path[at]; at++) {
        shared += model[at] == '/';
    }
    return folders << 32 | shared;
}

static ff_zip_entry *find_namesake(const ff_import *import, const char *folded) {
    ff_zip_entry *best = NULL;
    uint64_t best_likeness = 0;
    ff_zip_entry *entry = ff_map_get(&import->archive->by_base_name, FF_KEY(ff_path_base(folded)));
    for (; entry; entry = entry->namesake) {
        uint64_t value = likeness(entry, folded, import->file.path);
        if (value >= best_likeness) {
            best = entry;
            best_likeness = value;
        }
    }
    return best;
}

static bool find(ff_import *import, const char *reference, bool anywhere, ff_file *file) {
    *file = (ff_file){0};
    if (!import->archive) {
        return true;
    }
    ff_arena scratch = {0};
    const char *model = import->file.path;
    const char *spellings[] = {ff_path_unescape(&scratch, reference, NULL), reference,
                               ff_path_recode(&scratch, reference)};
    const char *paths[FF_COUNT(spellings)];
    const char *folded[FF_COUNT(spellings)];
    for (size_t at = 0; at < FF_COUNT(spellings); at++) {
        int folder = (int)(ff_path_base(model) - model);
        const char *joined = spellings[at]
                                 ? ff_arena_printf(&scratch, "%.*s%s", folder, model, spellings[at])
                                 : NULL;
        paths[at] = ff_path_clean(&scratch, joined);
        folded[at] = ff_path_fold(&scratch, paths[at]);
        if (!folded[at]) {
            ff_arena_free(&scratch);
            return ff_fail_memory(import->error);
        }
    }
    ff_zip_entry *entry = NULL;
    for (size_t at = 0; at < FF_COUNT(spellings) && !entry; at++) {
        entry = ff_map_get(&import->archive->by_path, FF_KEY(paths[at]));
    }
    for (size_t at = 0; at < FF_COUNT(spellings) && !entry; at++) {
        entry = ff_map_get(&import->archive->by_folded_path, FF_KEY(folded[at]));
    }
    for (size_t at = 0; at < FF_COUNT(spellings) && !entry && anywhere; at++) {
        entry = find_namesake(import, folded[at]);
    }
    ff_arena_free(&scratch);
    return !entry || ff_archive_read(import, entry, file);
}

bool ff_import_find(ff_import *import, const char *reference, ff_file *file) {
    return find(import, reference, true, file);
}

bool ff_import_find_exactly(ff_import *import, const char *reference, ff_file *file) {
    return find(import, reference, false, file);
}
