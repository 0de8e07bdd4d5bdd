// Which of a zip's files is the asset.
#include "protocol/paths/paths.h"
#include "server/importer/context/archive.h"
#include "server/importer/dispatch.h"

typedef bool (*entry_test)(const ff_archive *archive, const ff_zip_entry *entry,
                           const char *wanted);

typedef struct {
    ff_zip_entry *first;
    size_t count;
    ff_buffer names;
} selection;

static selection select_entries(const ff_archive *archive, entry_test test, const char *wanted) {
    enum { LISTED_BYTES = 320 };
    selection found = {0};
    for (size_t at = 0; at < archive->count; at++) {
        ff_zip_entry *entry = &archive->entries[at];
        if (test(archive, entry, wanted)) {
            found.first = found.first ? found.first : entry;
            if (found.names.size < LISTED_BYTES) {
                ff_buffer_printf(
                    &found.names, "%s%s%s", found.count ? ", " : "", entry->file.path,
                    found.names.size + strlen(entry->file.path) < LISTED_BYTES ? "" : " ...");
            }
            found.count++;
        }
    }
    return found;
}

static bool ends_with(const ff_archive *archive, const ff_zip_entry *entry, const char *wanted) {
    (void)archive;
    size_t length = strlen(entry->folded);
    size_t tail = strlen(wanted);
    return length >= tail && strcmp(entry->folded + length - tail, wanted) == 0 &&
           (length == tail || entry->folded[length - tail - 1] == '/');
}

// A Replica folder has other meshes beside the one that its textures belong to.
static bool is_replica_mesh(const ff_archive *archive, const ff_zip_entry *entry,
                            const char *wanted) {
    (void)wanted;
    const char *base = ff_path_name(entry->folded);
    if (strcmp(base, "mesh.ply") != 0) {
        return false;
    }
    ff_buffer path = {0};
    ff_buffer_printf(&path, "%.*stextures/parameters.json", (int)(base - entry->folded),
                     entry->folded);
    bool found = !path.failed && ff_map_get(&archive->by_folded_path, path.data, path.size);
    ff_buffer_free(&path);
    return found;
}

// A 3MF file is a zip, whose list of relationships names its model.
static bool starts_3mf(const ff_archive *archive, const ff_zip_entry *entry, const char *wanted) {
    (void)wanted;
    bool found = false;
    for (size_t at = 0; strcmp(entry->folded, "_rels/.rels") == 0 && at < archive->count; at++) {
        found |= ff_path_has_extension(archive->entries[at].folded, "model");
    }
    return found;
}

// A robot's meshes are models too, and the macros that it was made from may lie beside it.
static bool is_robot(const ff_archive *archive, const ff_zip_entry *entry, const char *wanted) {
    (void)archive;
    (void)wanted;
    return ff_path_has_extension(entry->folded, "urdf");
}

static bool is_robot_macro(const ff_archive *archive, const ff_zip_entry *entry,
                           const char *wanted) {
    (void)archive;
    (void)wanted;
    return ff_path_has_extension(entry->folded, "xacro");
}

static bool is_model(const ff_archive *archive, const ff_zip_entry *entry, const char *wanted) {
    (void)archive;
    (void)wanted;
    return ff_names_a_model(entry->folded);
}

static bool is_model_of_release_1(const ff_archive *archive, const ff_zip_entry *entry,
                                  const char *wanted) {
    (void)archive;
    (void)wanted;
    return ff_path_has_extension(entry->folded, "glb gltf vrm obj stl ply fbx dae");
}

static bool is_anything(const ff_archive *archive, const ff_zip_entry *entry, const char *wanted) {
    (void)archive;
    (void)entry;
    (void)wanted;
    return true;
}

static bool choose_named(ff_import *import) {
    const char *path = ff_path_clean(&import->arena, ff_import_name(import, import->job->entry));
    const char *folded = ff_path_fold(&import->arena, path);
    if (!folded) {
        return ff_fail_memory(import->error);
    }
    ff_zip_entry *entry = ff_map_get(&import->archive->by_path, FF_KEY(path));
    entry = entry ? entry : ff_map_get(&import->archive->by_folded_path, FF_KEY(folded));
    if (entry) {
        return ff_archive_read(import, entry, &import->file);
    }
    selection found = select_entries(import->archive, ends_with, folded);
    entry = found.count == 1 ? found.first : NULL;
    if (found.count > 1) {
        ff_error_set(import->error, FF_ERR_BAD_ASSET, "the entry %s could be any of: %s", path,
                     found.names.data ? (const char *)found.names.data : "");
    } else if (!entry) {
        found = select_entries(import->archive, is_model, NULL);
        ff_error_set(import->error, FF_ERR_BAD_ASSET, "the zip has no entry %s; its models are: %s",
                     path, found.names.data ? (const char *)found.names.data : "none");
    }
    ff_buffer_free(&found.names);
    return entry && ff_archive_read(import, entry, &import->file);
}

static bool choose_only(ff_import *import) {
    static const entry_test tests[] = {starts_3mf,     is_replica_mesh, is_robot,
                                       is_robot_macro, is_model,        is_anything};
    for (size_t at = 0; at < FF_COUNT(tests); at++) {
        selection found = select_entries(import->archive, tests[at], NULL);
        const char *names = found.names.data ? (const char *)found.names.data : "";
        if (found.count > 1 && tests[at] == is_anything) {
            ff_error_set(import->error, FF_ERR_BAD_ASSET, "the zip holds no model, only: %s",
                         names);
        } else if (found.count > 1) {
            ff_error_set(import->error, FF_ERR_BAD_ASSET,
                         "the zip holds %zu models, so name one with `entry`: %s", found.count,
                         names);
        }
        ff_buffer_free(&found.names);
        if (found.count) {
            return found.count == 1 && ff_archive_read(import, found.first, &import->file);
        }
    }
    return ff_import_refuse(import, "the zip is empty");
}

// A zip that was stored as its one mesh stays that, whatever else in it can be read today. Robots
// and 3MF files, which win over a mesh, are those whose description says that Z is up.
static ff_zip_entry *earlier_choice(const ff_import *import) {
    if (!import->earlier.is_stored || import->earlier.is_z_up) {
        return NULL;
    }
    selection found = select_entries(import->archive, is_replica_mesh, NULL);
    ff_buffer_free(&found.names);
    found = found.count ? found : select_entries(import->archive, is_model_of_release_1, NULL);
    ff_buffer_free(&found.names);
    return found.count == 1 ? found.first : NULL;
}

bool ff_choose_file(ff_import *import) {
    if (!ff_archive_recognises(import->file.bytes)) {
        return true;
    }
    if (!ff_archive_open(import)) {
        return false;
    }
    if (*import->job->entry) {
        return choose_named(import);
    }
    ff_zip_entry *entry = earlier_choice(import);
    return entry ? ff_archive_read(import, entry, &import->file) : choose_only(import);
}
