#include "clients/cli/bundle/side_files.h"

#include <dirent.h>
#include <stdlib.h>
#include <strings.h>

#include "clients/cli/bundle/references.h"
#include "clients/cli/bundle/ros_packages.h"
#include "clients/cli/local/files.h"
#include "clients/cli/local/terminal.h"
#include "protocol/base/map.h"
#include "protocol/paths/search.h"

#define SHAREABLE_EXTENSIONS "bin mtl png jpg jpeg webp tga bmp gif tif tiff ktx2 dds hdr exr"
#define MESH_EXTENSIONS "dae fbx glb gltf obj ply stl"

typedef struct {
    const char *folder; // the model's
    const char *model_name;
    ff_arena *arena;
    ff_side_files *files;
    const char *model;
    ff_sendable sendable;
    ff_map taken;
    const char *base; // the folder of the file whose reference is being followed
    bool is_robot;
    bool failed; // for want of memory
} search;

static char *keep(search *s, char *text) {
    s->failed |= !text;
    return text;
}

static char *join(search *s, const char *folder, const char *name) {
    return keep(s, *folder ? ff_path_join(s->arena, folder, name) : ff_arena_text(s->arena, name));
}

static bool folds_to(search *s, const char *name, const char *folded) {
    ff_arena scratch = {0};
    const char *own = keep(s, ff_path_fold(&scratch, name));
    const bool same = own && strcmp(own, folded) == 0;
    ff_arena_free(&scratch);
    return same;
}

// The entry of `within` that is called `name`, or nearly so, joined to `within`.
static char *find_entry(search *s, const char *within, const char *name) {
    char *folder = keep(s, ff_path_join(s->arena, s->folder, within));
    char *exact = keep(s, ff_path_join(s->arena, folder, name));
    if (exact && (ff_path_is_file(exact) || ff_path_is_folder(exact))) {
        return join(s, within, name);
    }
    const char *folded = keep(s, ff_path_fold(s->arena, name));
    DIR *listing = exact && folded ? opendir(folder) : NULL;
    char *best = NULL;
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        if (folds_to(s, entry->d_name, folded) &&
            (!best || strcmp(entry->d_name, ff_path_name(best)) < 0)) {
            best = join(s, within, entry->d_name);
        }
    }
    if (listing) {
        closedir(listing);
    }
    return best;
}

static char *go_up(search *s, char *path) {
    const char *last = ff_path_name(path);
    if (!*path || strcmp(last, "..") == 0) {
        return join(s, path, "..");
    }
    path[last > path ? last - path - 1 : 0] = '\0';
    return path;
}

// Follows `reference` from `base` to a file. Both `base` and the result start at the model.
static char *find_file(search *s, const char *base, const char *reference) {
    char *steps = join(s, base, reference);
    char *path = keep(s, ff_arena_text(s->arena, ""));
    for (char *step; path && (step = strsep(&steps, "/"));) {
        if (strcmp(step, "..") == 0) {
            path = go_up(s, path);
        } else if (*step && strcmp(step, ".") != 0) {
            path = find_entry(s, path, step);
        }
    }
    char *whole = path ? keep(s, ff_path_join(s->arena, s->folder, path)) : NULL;
    if (!whole || !ff_path_is_file(whole)) {
        return NULL;
    }
    bool is_outside = strncmp(path, "../", 3) == 0;
    bool is_shareable = ff_path_has_extension(path, SHAREABLE_EXTENSIONS) ||
                        (s->is_robot && ff_path_has_extension(path, MESH_EXTENSIONS));
    return !is_outside || is_shareable ? path : NULL;
}

bool ff_is_sendable(ff_sendable sendable, const char *path) {
    return ff_path_lies_in(path, sendable.home) ||
           (sendable.root && ff_path_lies_in(path, sendable.root));
}

// As find_file, for a file that may be sent.
static char *follow(search *s, const char *base, const char *reference) {
    char *path = find_file(s, base, reference);
    char *whole = path ? keep(s, ff_path_join(s->arena, s->folder, path)) : NULL;
    if (!whole || ff_is_sendable(s->sendable, whole)) {
        return whole ? path : NULL;
    }
    char *target = realpath(whole, NULL);
    char *warning = keep(
        s, ff_arena_printf(s->arena, "%s is not sent, since it lies outside the model's folder; %s",
                           target ? target : whole, FF_ROOT_ADVICE));
    if (warning) {
        ff_warn(s->model, warning);
    }
    free(target);
    return NULL;
}

// An absolute path on this machine, as a path from the model's folder.
static char *follow_absolute(search *s, const char *reference) {
    char *target = realpath(reference, NULL);
    char *folder = target ? realpath(s->folder, NULL) : NULL;
    char *path = NULL;
    if (folder) {
        ff_buffer route = {0};
        size_t shared = strlen(folder);
        while (shared && (strncmp(folder, target, shared) != 0 || target[shared] != '/')) {
            shared = (size_t)((char *)memrchr(folder, '/', shared) - folder);
            ff_buffer_append_text(&route, "../");
        }
        ff_buffer_append_text(&route, target + shared + 1);
        path = route.failed ? keep(s, NULL) : follow(s, "", (char *)route.data);
        ff_buffer_free(&route);
    }
    free(folder);
    free(target);
    return path;
}

static void *follow_as_written(void *context, const char *reference) {
    search *s = context;
    return *reference == '/' ? follow_absolute(s, reference) : follow(s, s->base, reference);
}

// By ever shorter tails, as for a path on the machine that made the model.
static void *follow_tails(void *context, const char *reference) {
    static const char *const usual_folders[] = {"textures", "images", "../textures"};
    search *s = context;
    const char *base = s->base;
    char *path = NULL;
    for (const char *tail = reference; !path && tail; tail = strchr(tail, '/')) {
        tail += strspn(tail, "/");
        path = follow(s, base, tail);
        if (!path && *base) {
            path = follow(s, "", tail);
        }
    }
    for (size_t i = 0; !path && i < FF_COUNT(usual_folders); i++) {
        path = follow(s, usual_folders[i], ff_path_name(reference));
    }
    return path;
}

// Returns the file's path if it is new to the list.
static char *take(search *s, char *path) {
    if (!path || strcmp(path, s->model_name) == 0 || ff_map_get(&s->taken, FF_KEY(path))) {
        return NULL;
    }
    char **slot = ff_map_put(&s->taken, FF_KEY(path), path) ? ff_array_push(s->files) : NULL;
    return slot ? *slot = path : keep(s, NULL);
}

static char *take_reference(search *s, const char *base, const char *reference) {
    s->base = base;
    void *path;
    const bool searched =
        ff_search_for_file(&(ff_file_source){follow_as_written, follow_tails, s}, reference, &path);
    s->failed |= !searched;
    return take(s, path);
}

static void take_references(search *s, ff_scan_kind kind, const char *base, ff_bytes content) {
    ff_references found = {0};
    ff_scan_references(kind, content, &found);
    for (size_t i = 0; i < found.names.count; i++) {
        take_reference(s, base, found.names.items[i]);
    }
    s->failed |= found.failed;
    free(found.names.items);
    ff_arena_free(&found.arena);
}

static bool take_named_in(search *s, const char *path, ff_scan_kind kind, ff_error *error);

// The files from `first` on are an OBJ's material libraries.
static bool take_textures(search *s, const char *model, size_t first, ff_error *error) {
    if (s->files->count == first) {
        int stem = (int)(ff_path_extension(model) - model);
        char *namesake = keep(s, ff_arena_printf(s->arena, "%.*smtl", stem, model));
        take(s, namesake ? follow(s, "", namesake) : NULL);
    }
    bool ok = true;
    for (size_t i = first, count = s->files->count; ok && i < count; i++) {
        ok = take_named_in(s, s->files->items[i], FF_SCAN_MTL, error);
    }
    return ok;
}

// With FF_SCAN_NOTHING, the file is a robot's mesh of any kind.
static bool take_named_in(search *s, const char *path, ff_scan_kind kind, ff_error *error) {
    char *base = keep(s, ff_path_folder(s->arena, path));
    char *whole = keep(s, ff_path_join(s->arena, s->folder, path));
    ff_file file = {0};
    if (!base || !whole) {
        return true;
    }
    if (!ff_file_open(whole, &file, error)) {
        return false;
    }
    size_t first = s->files->count;
    kind = kind == FF_SCAN_NOTHING ? ff_scan_kind_of(path, file.bytes) : kind;
    take_references(s, kind, base, file.bytes);
    ff_file_close(&file);
    return kind != FF_SCAN_OBJ || take_textures(s, path, first, error);
}

// A file from ROS's search paths may be sent with those that it names in its package.
static bool take_robot_file(search *s, char *reference, ff_error *error) {
    const char *home = s->sendable.home;
    ff_ros_file found = ff_find_ros_file(s->arena, s->folder, s->sendable.root, reference);
    if (found.trusted_package && ff_path_lies_in(found.path, found.trusted_package)) {
        s->sendable.home = found.trusted_package;
    }
    char *path = found.path ? take(s, follow_absolute(s, found.path))
                            : take_reference(s, "", found.within_package);
    bool ok = !path || take_named_in(s, path, FF_SCAN_NOTHING, error);
    s->sendable.home = home;
    return ok;
}

static bool take_robot(search *s, ff_bytes content, ff_error *error) {
    const char *package = ff_package_around(s->arena, s->folder);
    s->is_robot = true;
    if (package && !ff_path_lies_in(package, s->sendable.home)) {
        s->sendable.home = package;
    }
    ff_references found = {0};
    ff_scan_references(FF_SCAN_URDF, content, &found);
    bool ok = true;
    for (size_t i = 0; ok && i < found.names.count; i++) {
        ok = take_robot_file(s, found.names.items[i], error);
    }
    s->failed |= found.failed;
    free(found.names.items);
    ff_arena_free(&found.arena);
    return ok;
}

static bool take_model(search *s, ff_bytes content, ff_error *error) {
    ff_scan_kind kind = ff_scan_kind_of(s->model, content);
    if (kind == FF_SCAN_URDF) {
        return take_robot(s, content, error);
    }
    take_references(s, kind, "", content);
    return kind != FF_SCAN_OBJ || take_textures(s, s->model_name, 0, error);
}

// Of a sub-mesh's atlases only the one that the importer prefers is taken.
static void take_replica(search *s) {
    static const char *const formats[] = {"dxt1", "rgb", "hdr"};
    if (!take(s, follow(s, "", "textures/parameters.json"))) {
        return;
    }
    take(s, follow(s, "", "habitat/sorted_faces.bin"));
    char *folder = keep(s, ff_path_join(s->arena, s->folder, find_entry(s, "", "textures")));
    DIR *listing = folder ? opendir(folder) : NULL;
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        int stem = (int)(ff_path_extension(entry->d_name) - entry->d_name);
        char *path = NULL;
        for (size_t i = 0;
             strcasestr(entry->d_name, "-color-ptex.") && !path && i < FF_COUNT(formats); i++) {
            char *name =
                keep(s, ff_arena_printf(s->arena, "%.*s%s", stem, entry->d_name, formats[i]));
            path = name ? follow(s, "textures", name) : NULL;
        }
        take(s, path);
    }
    if (listing) {
        closedir(listing);
    }
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool ff_find_side_files(const char *model, ff_bytes content, ff_sendable sendable, ff_arena *arena,
                        ff_side_files *files, ff_error *error) {
    search s = {ff_path_folder(arena, model), ff_path_name(model), arena, files, model, sendable};
    if (!s.folder) {
        return ff_fail_memory(error);
    }
    bool ok = take_model(&s, content, error);
    if (strcasecmp(s.model_name, "mesh.ply") == 0) {
        take_replica(&s);
    }
    ff_map_free(&s.taken);
    if (files->count) {
        qsort(files->items, files->count, sizeof *files->items, compare_paths);
    }
    return ok && (!s.failed || ff_fail_memory(error));
}

bool ff_is_replica_folder(const char *folder) {
    ff_arena arena = {0};
    search s = {.folder = folder, .arena = &arena};
    bool is_replica =
        find_file(&s, "", "mesh.ply") && find_file(&s, "", "textures/parameters.json");
    ff_arena_free(&arena);
    return is_replica;
}
