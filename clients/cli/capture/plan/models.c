// Finds a capture's models and names them.
#include <stdlib.h>
#include <sys/stat.h>

#include "clients/cli/capture/plan/plan.h"
#include "protocol/base/map.h"

#define UNREADABLE_EXTENSIONS                                                                      \
    "3dm 3ds 3mf abc ac amf b3d blend brep c4d dgn drc dwg dxf e57 f3d iam ifc iges igs ipt jt "   \
    "ksplat las laz lwo lws lxo ma max mb md2 md3 md5mesh mdl mesh mjcf ms3d off ogex pcd pmx "    \
    "prt pts ptx rvt scad sdf skp sldasm sldprt smd splat spz step stp u3d urdf usd usda usdc "    \
    "usdz vox vrml vtk vtp wrl x x3d x3db x3dv x_b x_t xacro xyz ztl"

// `name` is the model's name for the time being, with its extension.
static bool add_model(ff_plan *plan, const char *name, const char *path, ff_error *error) {
    ff_model *model = name ? ff_array_push(&plan->models) : NULL;
    if (model) {
        *model = (ff_model){name, path};
    }
    return model || ff_fail_memory(error);
}

static bool add_other_file(ff_plan *plan, const char *name, const char *path, ff_error *error) {
    if (ff_path_has_extension(name, UNREADABLE_EXTENSIONS)) {
        ff_model *model = ff_array_push(&plan->unreadable);
        if (model) {
            *model = (ff_model){name, path};
        }
        return model || ff_fail_memory(error);
    }
    const char **slot = ff_array_push(&plan->other_files);
    if (slot) {
        *slot = name;
    }
    return slot || ff_fail_memory(error);
}

typedef bool file_adder(ff_plan *plan, const char *name, const char *path, ff_error *error);

static bool add_files(ff_plan *plan, const char *folder, const ff_paths *paths, file_adder *add,
                      ff_error *error) {
    // What an earlier run wrote, such as point clouds, is not to be captured in turn.
    bool holds_output = ff_path_lies_in(plan->folder, folder);
    size_t prefix = strcmp(folder, ".") == 0 ? 0 : strlen(folder);
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++) {
        const char *name = paths->items[i] + prefix;
        ok = (holds_output && ff_path_lies_in(paths->items[i], plan->folder)) ||
             add(plan, name + strspn(name, "/"), paths->items[i], error);
    }
    return ok;
}

static bool add_folder(ff_plan *plan, const char *folder, ff_error *error) {
    ff_paths models = {0};
    ff_paths others = {0};
    size_t first = plan->models.count;
    size_t before = first + plan->unreadable.count;
    bool ok = ff_list_models(folder, &plan->trees.arena, &models, &others, error) &&
              add_files(plan, folder, &models, add_model, error) &&
              add_files(plan, folder, &others, add_other_file, error);
    for (size_t i = first; i < plan->models.count; i++) {
        plan->models.items[i].found_in = folder;
    }
    free(models.items);
    free(others.items);
    return ok && (plan->models.count + plan->unreadable.count > before ||
                  ff_fail(error, FF_ERR_NOT_FOUND, "the folder %s holds no model", folder));
}

static bool add_source(ff_plan *plan, const char *base, const char *written, bool may_hold_many,
                       ff_error *error) {
    char *path = ff_is_asset_id(written) ? ff_arena_text(&plan->trees.arena, written)
                                         : ff_path_resolve(&plan->trees.arena, base, written);
    if (!path) {
        return ff_fail_memory(error);
    }
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';) {
        path[--length] = '\0';
    }
    if (may_hold_many && ff_path_is_folder(path) && !ff_is_replica_folder(path)) {
        return add_folder(plan, path, error);
    }
    return add_model(plan, ff_path_name(path), path, error);
}

static const char *without_extension(ff_arena *arena, const char *name) {
    const char *stem = ff_path_stem(arena, name);
    const char *whole =
        stem ? ff_arena_printf(arena, "%.*s%s", (int)(ff_path_name(name) - name), name, stem)
             : NULL;
    return whole && whole[strspn(whole, ".")] == '\0' ? FF_MODEL_NODE : whole;
}

// A name that several models would have stays with none of them.
static bool rename_models(ff_plan *plan, const char **names, ff_map *counts) {
    ff_arena *arena = &plan->trees.arena;
    for (size_t i = 0; i < plan->models.count; i++) {
        if (!names[i]) {
            return false;
        }
        size_t *count = ff_map_get(counts, FF_KEY(names[i]));
        count = count ? count : FF_NEW(arena, size_t, 1);
        if (!count || !ff_map_put(counts, FF_KEY(names[i]), count)) {
            return false;
        }
        ++*count;
    }
    for (size_t i = 0; i < plan->models.count; i++) {
        ff_model *model = &plan->models.items[i];
        if (*(size_t *)ff_map_get(counts, FF_KEY(names[i])) == 1) {
            model->name = names[i];
        }
        names[i] = model->name;
    }
    return true;
}

// By preference chair, then chair.obj, then chair.obj-3.
static bool name_models(ff_plan *plan, ff_error *error) {
    ff_arena *arena = &plan->trees.arena;
    const char **names = FF_NEW(arena, const char *, plan->models.count);
    for (size_t i = 0; names && i < plan->models.count; i++) {
        names[i] = without_extension(arena, plan->models.items[i].name);
    }
    ff_map counts[2] = {0};
    bool ok = names && rename_models(plan, names, &counts[0]);
    for (size_t i = 0; ok && i < plan->models.count; i++) {
        plan->models.items[i].name = ff_arena_printf(arena, "%s-%zu", names[i], i);
        ok = plan->models.items[i].name != NULL;
    }
    ok = ok && rename_models(plan, names, &counts[1]);
    ff_map_free(&counts[0]);
    ff_map_free(&counts[1]);
    return ok || ff_fail_memory(error);
}

static bool is_same_file(const char *path, const char *other) {
    struct stat facts[2];
    return strcmp(ff_path_name(path), ff_path_name(other)) == 0 && stat(path, &facts[0]) == 0 &&
           stat(other, &facts[1]) == 0 && facts[0].st_dev == facts[1].st_dev &&
           facts[0].st_ino == facts[1].st_ino;
}

// An entry that gives a node to a file of a listed folder adds no second model.
static void fold_entries(ff_models *models) {
    size_t kept = 0;
    for (ff_model *entry = models->items; entry < models->items + models->count; entry++) {
        for (size_t i = 0; entry->own_node && !entry->found_in && i < models->count; i++) {
            ff_model *found = &models->items[i];
            if (found->found_in && is_same_file(entry->path, found->path)) {
                found->own_node = entry->own_node;
                *entry = (ff_model){0};
            }
        }
    }
    for (size_t i = 0; i < models->count; i++) {
        if (models->items[i].path) {
            models->items[kept++] = models->items[i];
        }
    }
    models->count = kept;
}

static bool add_entries(ff_plan *plan, const char *base, ff_error *error) {
    ff_model_entries entries = ff_script_entries(&plan->script);
    for (size_t i = 0; i < entries.count; i++) {
        size_t first = plan->models.count;
        if (!add_source(plan, base, entries.items[i].path, true, error)) {
            return false;
        }
        for (size_t added = first; added < plan->models.count; added++) {
            plan->models.items[added].own_node = entries.items[i].node;
        }
    }
    fold_entries(&plan->models);
    return plan->models.count ||
           ff_fail(error, FF_ERR_UNSUPPORTED, FF_UNREADABLE_MODEL, plan->unreadable.items->path);
}

static bool number_models(ff_plan *plan, ff_error *error) {
    for (size_t i = 0; i < plan->models.count; i++) {
        ff_model *model = &plan->models.items[i];
        model->index = model->number = i;
        model->key = model->name;
        model->label = "default";
        model->folder =
            plan->script.models.count ? ff_tree_printf(&plan->trees, "%s/", model->name) : "";
    }
    return ff_trees_check(&plan->trees, error);
}

static bool move_to_clutter(ff_plan *plan, ff_error *error) {
    if (!ff_array_reserve(&plan->clutter, plan->models.count)) {
        return ff_fail_memory(error);
    }
    for (size_t i = 0; i < plan->models.count; i++) {
        plan->clutter.items[plan->clutter.count++] = (ff_clutter_model){plan->models.items[i]};
    }
    plan->models.count = 0;
    return true;
}

bool ff_plan_find_models(ff_plan *plan, const char *base, const char *stem, ff_error *error) {
    const ff_script *script = &plan->script;
    bool ok = true;
    if (ff_script_has_models(script) || script->clutter) {
        ok = (script->model ? add_source(plan, base, script->model, false, error)
                            : add_entries(plan, base, error)) &&
             name_models(plan, error) && number_models(plan, error);
    }
    for (size_t i = 0; i < plan->unreadable.count; i++) {
        plan->unreadable.items[i].index = plan->models.count + i;
    }
    return ok && (!script->clutter || move_to_clutter(plan, error)) &&
           (plan->models.count ||
            (add_model(plan, stem, NULL, error) && number_models(plan, error)));
}
