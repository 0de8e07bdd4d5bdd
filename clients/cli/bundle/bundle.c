#include "clients/cli/bundle/bundle.h"

#include <dirent.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <zip.h>

#include "protocol/base/maths.h"

enum { DOS_FIRST_DAY = 1 << 5 | 1, FILE_MODE = S_IFREG | 0644, MOST_FOLDER_LEVELS = 32 };

void ff_hex(const uint8_t *bytes, size_t size, char *hex) {
    for (size_t i = 0; i < size; i++) {
        snprintf(hex + 2 * i, 3, "%02x", bytes[i]);
    }
}

void ff_sha256_hex(ff_bytes bytes, ff_asset_id hex) {
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256(bytes.data, bytes.size, digest);
    ff_hex(digest, sizeof digest, hex);
}

bool ff_is_asset_id(const char *text) {
    return strspn(text, "0123456789abcdef") == FF_ASSET_ID_LENGTH && !text[FF_ASSET_ID_LENGTH];
}

void ff_bundle_id(const ff_bundle *bundle, ff_asset_id id) {
    ff_sha256_hex(bundle->body.bytes, id);
    if (bundle->entry) {
        char message[sizeof(ff_asset_id) + PATH_MAX];
        snprintf(message, sizeof message, "%s\n%s", id, bundle->entry);
        ff_sha256_hex((ff_bytes){(uint8_t *)message, strlen(message)}, id);
    }
}

static int compare_entries(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool add_path(const char *path, ff_paths *paths, ff_error *error) {
    const char **slot = ff_array_push(paths);
    if (!slot) {
        return ff_fail_memory(error);
    }
    *slot = path;
    return true;
}

static bool list_below(const char *folder, int level, ff_arena *arena, ff_paths *models,
                       ff_paths *others, ff_error *error) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, compare_entries);
    if (count < 0) {
        return ff_fail_file(error, "list", folder);
    }
    bool ok = true;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (ok && name[0] != '.' && strcmp(name, "__MACOSX") != 0) {
            char *path = ff_path_join(arena, folder, name);
            if (!path) {
                ok = ff_fail_memory(error);
            } else if (ff_path_is_folder(path) ? ff_is_replica_folder(path)
                                               : ff_path_has_extension(name, FF_MODEL_EXTENSIONS)) {
                ok = add_path(path, models, error);
            } else if (ff_path_is_folder(path) && level < MOST_FOLDER_LEVELS) {
                ok = list_below(path, level + 1, arena, models, others, error);
            } else if (others) {
                ok = add_path(path, others, error);
            }
        }
        free(entries[i]);
    }
    free(entries);
    return ok;
}

bool ff_list_models(const char *folder, ff_arena *arena, ff_paths *models, ff_paths *others,
                    ff_error *error) {
    return list_below(folder, 0, arena, models, others, error);
}

// A folder's other models are its robots' meshes.
static void prefer_robots(ff_paths *models, ff_paths *others) {
    size_t count = 0;
    for (size_t i = 0; i < others->count; i++) {
        if (ff_path_has_extension(others->items[i], "urdf")) {
            others->items[count++] = others->items[i];
        }
    }
    others->count = count;
    if (count) {
        ff_paths meshes = *models;
        *models = *others;
        *others = meshes;
    }
}

static bool choose_model(const char **path, ff_arena *arena, ff_error *error) {
    const char *folder = *path;
    ff_paths models = {0};
    ff_paths others = {0};
    bool ok = ff_list_models(folder, arena, &models, &others, error);
    prefer_robots(&models, &others);
    free(others.items);
    bool is_replica = ff_is_replica_folder(folder);
    *path = !is_replica && models.count == 1 ? models.items[0] : NULL;
    for (size_t i = 0; is_replica && i < models.count; i++) {
        const char *name = models.items[i] + strlen(folder);
        if (strcasecmp(name + strspn(name, "/"), "mesh.ply") == 0) {
            *path = models.items[i];
        }
    }
    if (ok && !*path) {
        ok = models.count
                 ? ff_fail(error, FF_ERR_BAD_ASSET,
                           "the folder %s holds %zu models: name one, such as %s", folder,
                           models.count, models.items[0])
                 : ff_fail(error, FF_ERR_BAD_ASSET, "the folder %s holds no model", folder);
    }
    free(models.items);
    return ok;
}

static size_t count_steps_up(const char *path) {
    size_t steps = 0;
    while (strncmp(path + 3 * steps, "../", 3) == 0) {
        steps++;
    }
    return steps;
}

// The model lies `depth` folders down in the zip, so that paths that go up stay inside it.
static bool add_entry(zip_t *zip, const char *folder, const char *path, size_t depth,
                      ff_arena *arena, ff_error *error) {
    size_t steps = count_steps_up(path);
    const char *name = path + 3 * steps;
    for (size_t level = steps; name && level < depth; level++) {
        name = ff_arena_printf(arena, "_/%s", name);
    }
    char *file = ff_path_join(arena, folder, path);
    if (!name || !file) {
        return ff_fail_memory(error);
    }
    zip_source_t *source = zip_source_file(zip, file, 0, -1);
    zip_int64_t index = source ? zip_file_add(zip, name, source, ZIP_FL_ENC_GUESS) : -1;
    if (index < 0) {
        zip_source_free(source);
        return ff_fail(error, FF_ERR_BAD_ASSET, "cannot read %s: %s", file, zip_strerror(zip));
    }
    // Stored as it is: textures are compressed already, and deflaters differ between versions.
    zip_set_file_compression(zip, index, ZIP_CM_STORE, 0);
    zip_file_set_dostime(zip, index, 0, DOS_FIRST_DAY, 0);
    zip_file_set_external_attributes(zip, index, 0, ZIP_OPSYS_UNIX, (uint32_t)FILE_MODE << 16);
    return true;
}

static bool write_zip(const char *target, const char *model, const ff_side_files *files,
                      ff_arena *arena, ff_error *error) {
    zip_t *zip = zip_open(target, ZIP_CREATE | ZIP_EXCL, NULL);
    if (!zip) {
        return ff_fail_file(error, "write", target);
    }
    size_t depth = 0;
    for (size_t i = 0; i < files->count; i++) {
        depth = FF_MAX(depth, count_steps_up(files->items[i]));
    }
    const char *folder = ff_path_folder(arena, model);
    bool ok = add_entry(zip, folder, ff_path_name(model), depth, arena, error);
    for (size_t i = 0; ok && i < files->count; i++) {
        ok = add_entry(zip, folder, files->items[i], depth, arena, error);
    }
    if (ok && zip_close(zip) != 0) {
        ok = ff_fail(error, FF_ERR_BAD_ASSET, "cannot zip %s: %s", model, zip_strerror(zip));
    }
    if (!ok) {
        zip_discard(zip);
    }
    return ok;
}

static bool replace_with_zip(ff_bundle *bundle, const char *model, const ff_side_files *files,
                             ff_error *error) {
    char *scratch = ff_make_scratch_folder(&bundle->arena, error);
    if (!scratch) {
        return false;
    }
    ff_file_close(&bundle->body);
    char *target = ff_path_join(&bundle->arena, scratch, "model.zip");
    bundle->name = ff_arena_printf(&bundle->arena, "%s.zip", bundle->name);
    bool ok = ((target && bundle->name) || ff_fail_memory(error)) &&
              write_zip(target, model, files, &bundle->arena, error) &&
              ff_file_open(target, &bundle->body, error);
    ff_remove_tree(scratch);
    return ok;
}

static bool check_found(const char *path, ff_sendable sendable, ff_error *error) {
    return !sendable.home || !ff_path_is_file(path) || ff_is_sendable(sendable, path) ||
           ff_fail(error, FF_ERR_BAD_ASSET, "%s is not sent, since a link takes it out of %s; %s",
                   path, sendable.home, FF_ROOT_ADVICE);
}

bool ff_bundle_open(const char *path, const ff_bundle_desc *desc, ff_bundle *bundle,
                    ff_error *error) {
    *bundle = (ff_bundle){.entry = desc->entry};
    bool is_folder = ff_path_is_folder(path);
    ff_sendable sendable = {is_folder ? path : ff_path_folder(&bundle->arena, path), desc->root};
    if (!sendable.home) {
        return ff_fail_memory(error);
    }
    if ((is_folder &&
         !(choose_model(&path, &bundle->arena, error) && check_found(path, sendable, error))) ||
        !check_found(path, (ff_sendable){desc->found_in, desc->root}, error) ||
        !ff_file_open(path, &bundle->body, error)) {
        return false;
    }
    bundle->name = ff_path_name(path);
    ff_side_files files = {0};
    bool ok =
        !ff_path_is_file(path) ||
        (ff_find_side_files(path, bundle->body.bytes, sendable, &bundle->arena, &files, error) &&
         (!files.count || replace_with_zip(bundle, path, &files, error)));
    free(files.items);
    return ok;
}

void ff_bundle_close(ff_bundle *bundle) {
    ff_file_close(&bundle->body);
    ff_arena_free(&bundle->arena);
    *bundle = (ff_bundle){0};
}
