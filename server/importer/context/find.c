// Finds the files that a model names among the entries of its zip.
#include "protocol/paths/paths.h"
#include "protocol/paths/search.h"
#include "server/importer/context/archive.h"

typedef struct {
    const ff_import *import;
    ff_arena scratch;
    bool failed; // for want of memory
} search;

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

// Sets its whole path in the zip, and returns that folded.
static const char *locate(search *self, const char *reference, const char **path) {
    const char *model = self->import->file.path;
    const int folder = (int)(ff_path_name(model) - model);
    *path = ff_path_clean(&self->scratch,
                          ff_arena_printf(&self->scratch, "%.*s%s", folder, model, reference));
    const char *folded = ff_path_fold(&self->scratch, *path);
    self->failed |= !folded;
    return folded;
}

static void *find_at(void *context, const char *reference) {
    search *self = context;
    const ff_archive *archive = self->import->archive;
    const char *path;
    const char *folded = locate(self, reference, &path);
    ff_zip_entry *exact = folded ? ff_map_get(&archive->by_path, FF_KEY(path)) : NULL;
    return exact || !folded ? exact : ff_map_get(&archive->by_folded_path, FF_KEY(folded));
}

static void *find_namesake(void *context, const char *reference) {
    search *self = context;
    const ff_import *import = self->import;
    const char *folded = locate(self, reference, &(const char *){NULL});
    ff_zip_entry *best = NULL;
    uint64_t best_likeness = 0;
    ff_zip_entry *entry =
        folded ? ff_map_get(&import->archive->by_base_name, FF_KEY(ff_path_name(folded))) : NULL;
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
    search self = {import};
    const ff_file_source zip = {find_at, anywhere ? find_namesake : NULL, &self};
    void *entry = NULL;
    const bool searched = !import->archive || ff_search_for_file(&zip, reference, &entry);
    ff_arena_free(&self.scratch);
    if (!searched || self.failed) {
        return ff_fail_memory(import->error);
    }
    return !entry || ff_archive_read(import, entry, file);
}

bool ff_import_find(ff_import *import, const char *reference, ff_file *file) {
    return find(import, reference, true, file);
}

bool ff_import_find_exactly(ff_import *import, const char *reference, ff_file *file) {
    return find(import, reference, false, file);
}
