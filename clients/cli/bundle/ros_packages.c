#include "clients/cli/bundle/ros_packages.h"

#include <stdlib.h>
#include <strings.h>

#include "clients/cli/local/files.h"

static char *absolute(ff_arena *arena, const char *path) {
    char *resolved = realpath(path, NULL);
    char *copy = resolved ? ff_arena_text(arena, resolved) : NULL;
    free(resolved);
    return copy;
}

// NULL for a folder at the top.
static char *above(ff_arena *arena, const char *folder) {
    int length = (int)(ff_path_name(folder) - folder) - 1;
    return length > 0 ? ff_arena_printf(arena, "%.*s", length, folder) : NULL;
}

// The path of that file, if it exists. `folder` may be NULL.
static const char *file_in(ff_arena *arena, const char *folder, const char *path) {
    const char *joined = folder ? ff_arena_printf(arena, "%s/%s", folder, path) : NULL;
    return joined && ff_path_is_file(joined) ? joined : NULL;
}

const char *ff_package_around(ff_arena *arena, const char *folder) {
    const char *own = absolute(arena, folder);
    for (const char *each = own; each; each = above(arena, each)) {
        if (file_in(arena, each, "package.xml")) {
            return each;
        }
    }
    const char *name = own ? ff_path_name(own) : "";
    bool is_usual = !strcmp(name, "urdf") || !strcmp(name, "urdfs") || !strcmp(name, "robots");
    const char *parent = is_usual ? above(arena, own) : NULL;
    const char *meshes = ff_path_join(arena, parent, "meshes");
    return meshes && ff_path_is_folder(meshes) ? parent : NULL;
}

// An entry of the list is a package of that name, or holds it at `prefix`.
static void search_list(ff_arena *arena, const char *variable, const char *prefix, const char *name,
                        ff_ros_file *found) {
    const char *value = getenv(variable);
    char *rest = value ? ff_arena_text(arena, value) : NULL;
    for (char *entry; !found->trusted_package && (entry = strsep(&rest, ":"));) {
        const char *package = strcmp(ff_path_name(entry), name) == 0 && !*prefix
                                  ? entry
                                  : ff_arena_printf(arena, "%s/%s%s", entry, prefix, name);
        const char *path = *entry ? file_in(arena, package, found->within_package) : NULL;
        found->trusted_package = path ? package : NULL;
        found->path = found->path ? found->path : path;
    }
}

ff_ros_file ff_find_ros_file(ff_arena *arena, const char *folder, const char *root,
                             const char *reference) {
    bool is_packaged = strncasecmp(reference, "package://", strlen("package://")) == 0 ||
                       strncasecmp(reference, "model://", strlen("model://")) == 0;
    const char *named = is_packaged ? strstr(reference, "://") + strlen("://") : "";
    named += strspn(named, "/");
    const char *slash = strchr(named, '/');
    ff_ros_file found = {.within_package = slash ? slash + 1 : reference};
    const char *name = slash ? ff_arena_printf(arena, "%.*s", (int)(slash - named), named) : NULL;
    // A name of dots would make a package of any folder.
    if (!name || !name[strspn(name, ".")]) {
        return found;
    }
    for (const char *each = absolute(arena, folder); each && !found.path;
         each = above(arena, each)) {
        found.path = file_in(arena, each, named);
    }
    if (!found.path) {
        found.path = file_in(arena, ff_package_around(arena, folder), found.within_package);
    }
    found.path = found.path ? found.path : file_in(arena, root, named);
    search_list(arena, "ROS_PACKAGE_PATH", "", name, &found);
    search_list(arena, "AMENT_PREFIX_PATH", "share/", name, &found);
    return found;
}
