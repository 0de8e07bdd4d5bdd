#include "clients/cli/capture/pose_files.h"

#include <dirent.h>
#include <stdlib.h>
#include <strings.h>

#include "clients/cli/capture/poses/colmap.h"
#include "clients/cli/local/terminal.h"

typedef struct {
    ff_plan *plan;
    ff_arena *arena;
    ff_pose_source source;
    ff_buffer digests; // with the files' names where they count
    ff_error *error;
} loader;

static bool open_file(loader *l, const char *path, ff_file *file) {
    if (!(path || ff_fail_memory(l->error)) || !ff_file_open(path, file, l->error)) {
        return false;
    }
    ff_asset_id digest;
    ff_sha256_hex(file->bytes, digest);
    ff_buffer_printf(&l->digests, "%s%s\n", digest, l->source.name ? l->source.name : "");
    return true;
}

// The binary file if both are there, as COLMAP chooses, unless the text is preferred. Else NULL.
static const char *find_colmap_file(ff_arena *arena, const char *folder, const char *stem,
                                    bool prefers_text) {
    static const char *const extensions[] = {"bin", "txt"};
    for (size_t i = 0; i < FF_COUNT(extensions); i++) {
        const char *path = ff_path_join(
            arena, folder, ff_arena_printf(arena, "%s.%s", stem, extensions[i ^ prefers_text]));
        if (path && ff_path_is_file(path)) {
            return path;
        }
    }
    return NULL;
}

static const char *find_colmap_model(ff_arena *arena, const char *folder) {
    static const char *const stems[] = {"images", "0/images", "sparse/images", "sparse/0/images"};
    const char *found = NULL;
    for (size_t i = 0; !found && i < FF_COUNT(stems); i++) {
        found = find_colmap_file(arena, folder, stems[i], false);
    }
    return found;
}

static bool load_colmap(loader *l, const char *path, ff_bytes images) {
    bool is_binary = ff_path_has_extension(path, "bin");
    const char *cameras_path =
        find_colmap_file(l->arena, ff_path_folder(l->arena, path), "cameras", !is_binary);
    ff_colmap_cameras cameras = {0};
    ff_file file = {0};
    bool ok = true;
    if (l->source.keeps_lens && cameras_path) {
        ok = open_file(l, cameras_path, &file) &&
             (ff_read_colmap_cameras(cameras_path, file.bytes,
                                     ff_path_has_extension(cameras_path, "bin"), &cameras,
                                     &l->plan->poses, l->error) ||
              ff_fail_about(l->error, cameras_path));
    } else if (l->source.keeps_lens) {
        ff_warn(path, "no cameras.txt or cameras.bin is beside it, so the lens is the default one");
    }
    ok = ok && (ff_read_colmap_images(images, is_binary, &cameras, &l->plan->poses, l->error) ||
                ff_fail_about(l->error, path));
    ff_file_close(&file);
    ff_map_free(&cameras.by_id);
    return ok;
}

static ff_pose_format choose_format(const loader *l, const char *path, ff_bytes content) {
    const ff_pose_file *settings = &l->plan->script.poses;
    if (settings->format.given) {
        return settings->format.value;
    }
    return ff_path_has_extension(path, "json") ? FF_POSES_NERF
           : strcasecmp(ff_path_name(path), "images.bin") == 0 ||
                   (!settings->columns.items && ff_looks_like_colmap(content))
               ? FF_POSES_COLMAP
           : ff_path_has_extension(path, "csv tsv") ? FF_POSES_CSV
                                                    : FF_POSES_TUM;
}

static bool load_file(loader *l, const char *path) {
    ff_file file;
    if (!open_file(l, path, &file)) {
        return false;
    }
    l->source.subject = path;
    l->source.format = choose_format(l, path, file.bytes);
    bool ok = l->source.format == FF_POSES_COLMAP
                  ? load_colmap(l, path, file.bytes)
                  : ff_poses_read(&l->source, file.bytes, &l->plan->poses, l->error) ||
                        ff_fail_about(l->error, path);
    ff_file_close(&file);
    return ok;
}

static int is_matrix_file(const struct dirent *entry) {
    return *entry->d_name != '.' && ff_path_has_extension(entry->d_name, "txt csv pose");
}

static bool load_matrix(loader *l, const char *folder, const char *file_name) {
    char *name = ff_path_stem(l->arena, file_name);
    if (name && ff_path_has_extension(name, "pose")) {
        *strrchr(name, '.') = '\0';
    }
    l->source.name = name;
    const char *path = name ? ff_path_join(l->arena, folder, file_name) : NULL;
    size_t before = l->plan->poses.list.count;
    return load_file(l, path) && ff_check_interrupt(l->error) &&
           (l->plan->poses.list.count <= before + 1 ||
            ff_fail(l->error, FF_ERR_INVALID_VALUE,
                    "%s holds several poses, but in a folder each file holds one; name that file",
                    path));
}

// Where some files are called poses, the others are something else, such as intrinsics.
static bool load_folder(loader *l, const char *folder) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_matrix_file, versionsort);
    bool ok = count >= 0 || ff_fail_file(l->error, "list", folder);
    bool some_are_named = false;
    for (int i = 0; i < count; i++) {
        some_are_named |= strcasestr(entries[i]->d_name, "pose") != NULL;
    }
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        ok = ok && ((some_are_named && !strcasestr(name, "pose")) || load_matrix(l, folder, name));
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool load_path(loader *l, const char *path) {
    bool is_folder = ff_path_is_folder(path);
    const char *stem = ff_path_stem(l->arena, path);
    bool is_beside_images = !is_folder && stem && ff_path_has_extension(path, "bin txt") &&
                            (strcmp(stem, "cameras") == 0 || strcmp(stem, "points3D") == 0);
    const char *images = is_folder ? find_colmap_model(l->arena, path)
                         : is_beside_images
                             ? find_colmap_file(l->arena, ff_path_folder(l->arena, path), "images",
                                                ff_path_has_extension(path, "txt"))
                             : NULL;
    return images ? load_file(l, images) : is_folder ? load_folder(l, path) : load_file(l, path);
}

bool ff_load_poses(ff_plan *plan, const char *base, ff_asset_id digest, ff_error *error) {
    ff_pose_file *settings = &plan->script.poses;
    loader l = {plan,
                &plan->trees.arena,
                {.columns = settings->columns,
                 .keeps_lens = !ff_names_lens(plan->script.camera),
                 .has_direction = settings->is_inverse.given},
                .error = error};
    const char *path = ff_path_resolve(l.arena, base, settings->file);
    bool ok = (path || ff_fail_memory(error)) && load_path(&l, path) &&
              (plan->poses.list.count ||
               ff_fail(error, FF_ERR_INVALID_VALUE, "%s: there are no poses", path)) &&
              (!l.digests.failed || ff_fail_memory(error));
    if (ok) {
        ff_sha256_hex(ff_buffer_bytes(&l.digests), digest);
    }
    if (!settings->axes.given && l.source.format == FF_POSES_NERF) {
        settings->axes.value = FF_AXES_OPENGL;
    }
    if (!settings->is_inverse.given) {
        settings->is_inverse.value = l.source.format == FF_POSES_COLMAP;
    }
    ff_buffer_free(&l.digests);
    return ok;
}
