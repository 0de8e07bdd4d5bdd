#include "renderer/scene/scene.h"

#include <stdlib.h>

#include "renderer/scene/lights.h"
#include "renderer/scene/reach.h"
#include "renderer/scene/surroundings.h"
#include "renderer/scene/text_detail.h"

struct ff_live_scene {
    ff_library *library;
    ff_entry *settings;
    ff_graph_context context;
    ff_map lights;
    ff_graph graph;

    bool groups_changed, light_names_changed;
    bool surroundings_current, lights_current;
    ff_entry_list lights_by_name;
    ff_layout layout;
    ff_stage_lights stage_lights;
    ff_resource *environment, *background;
    double radius;
    uint64_t radius_revision;
    ff_stage stage;
};

ff_live_scene *ff_live_scene_create(ff_library *library) {
    ff_live_scene *scene = calloc(1, sizeof *scene);
    if (scene) {
        scene->library = library;
    }
    return scene;
}

static void free_entries(ff_map *entries) {
    size_t cursor = 0;
    for (ff_entry *entry; (entry = ff_map_next(entries, &cursor));) {
        free(entry);
    }
    ff_map_free(entries);
}

void ff_live_scene_destroy(ff_live_scene **scene) {
    ff_live_scene *self = *scene;
    if (!self) {
        return;
    }
    ff_resource_release(&self->environment);
    ff_resource_release(&self->background);
    ff_layout_free(&self->layout);
    ff_graph_free(&self->graph);
    free_entries(&self->context.materials);
    free_entries(&self->context.groups);
    free_entries(&self->lights);
    free(self->lights_by_name.items);
    free(self->stage_lights.items);
    free(self->settings);
    free(self);
    *scene = NULL;
}

// Notes a change to a material, a group or a light, and returns the map that holds its kind.
static ff_map *change_entries(ff_live_scene *scene, ff_entry_kind kind) {
    if (kind == FF_ENTRY_MATERIAL) {
        return &scene->context.materials;
    }
    if (kind == FF_ENTRY_GROUP) {
        scene->groups_changed = true;
        return &scene->context.groups;
    }
    scene->light_names_changed = true;
    return &scene->lights;
}

static void replace_settings(ff_live_scene *scene, ff_entry *entry) {
    free(scene->settings);
    scene->settings = entry;
    scene->surroundings_current = false;
}

static void change_light_setups(ff_live_scene *scene) {
    scene->layout.current = false;
    scene->surroundings_current = false;
}

bool ff_live_scene_put(ff_live_scene *scene, ff_entry *entry, ff_error *error) {
    if (entry->kind == FF_ENTRY_NODE) {
        return ff_graph_put(&scene->graph, entry, error);
    }
    if (entry->kind == FF_ENTRY_SETTINGS) {
        replace_settings(scene, entry);
        return true;
    }
    ff_map *entries = change_entries(scene, entry->kind);
    ff_entry *old = ff_map_get(entries, FF_KEY(entry->name));
    if ((entry->kind == FF_ENTRY_MATERIAL &&
         !ff_graph_touch_material_users(&scene->graph, entry->name)) ||
        !ff_map_put(entries, FF_KEY(entry->name), entry)) {
        free(entry);
        return ff_fail_memory(error);
    }
    if (entry->kind == FF_ENTRY_LIGHT &&
        (!old || strcmp(old->light->setup, entry->light->setup) != 0)) {
        change_light_setups(scene);
    }
    free(old);
    return true;
}

void ff_live_scene_remove(ff_live_scene *scene, ff_entry_kind kind, const char *name) {
    if (kind == FF_ENTRY_NODE) {
        ff_graph_remove(&scene->graph, name);
    } else if (kind == FF_ENTRY_SETTINGS) {
        replace_settings(scene, NULL);
    } else {
        free(ff_map_remove(change_entries(scene, kind), FF_KEY(name)));
    }
    if (kind == FF_ENTRY_MATERIAL && !ff_graph_touch_material_users(&scene->graph, name)) {
        ff_live_scene_unload(scene);
    }
    if (kind == FF_ENTRY_LIGHT) {
        change_light_setups(scene);
    }
}

ff_graph *ff_live_scene_edit(ff_live_scene *scene) {
    return &scene->graph;
}

void ff_live_scene_unload(ff_live_scene *scene) {
    ff_resource_release(&scene->environment);
    ff_resource_release(&scene->background);
    scene->surroundings_current = false;
    ff_layout_free(&scene->layout);
    ff_graph_unload(&scene->graph);
}

static int compare_entries(const void *left, const void *right) {
    return strcmp((*(const ff_entry *const *)left)->name, (*(const ff_entry *const *)right)->name);
}

static bool sort_lights(ff_live_scene *scene, ff_error *error) {
    ff_entry_list *sorted = &scene->lights_by_name;
    if (!ff_array_reserve(sorted, scene->lights.count + 1)) {
        return ff_fail_memory(error);
    }
    size_t cursor = 0;
    for (sorted->count = 0; sorted->count < scene->lights.count; sorted->count++) {
        sorted->items[sorted->count] = ff_map_next(&scene->lights, &cursor);
    }
    qsort(sorted->items, sorted->count, sizeof *sorted->items, compare_entries);
    scene->light_names_changed = false;
    scene->lights_current = false;
    return true;
}

static bool update_surroundings(ff_live_scene *scene, ff_error *error) {
    if (!scene->surroundings_current) {
        ff_settings settings = scene->settings ? *scene->settings->settings : (ff_settings){0};
        settings.has_lights |= scene->lights.count > 0;
        scene->lights_current = false;
        scene->surroundings_current = ff_surroundings_apply(
            &scene->stage, &settings, scene->library, &scene->environment, error);
    }
    return scene->surroundings_current;
}

static bool update_background(ff_live_scene *scene, const ff_background *background,
                              ff_error *error) {
    ff_resource *image = NULL;
    if (background->kind == FF_BACKGROUND_IMAGE) {
        image = ff_library_open_asset(scene->library, background->image, FF_ASSET_IMAGE, error);
        if (!image) {
            ff_error_prefix(error, "background");
            return ff_fail_within(error, "effects");
        }
    }
    ff_resource_release(&scene->background);
    scene->background = image;
    scene->stage.background =
        image ? ff_texture_for_coverage(&image->pack.textures.items[FF_IMAGE_SRGB]) : NULL;
    return true;
}

static bool update_nodes(ff_live_scene *scene, ff_names groups, ff_error *error) {
    if (scene->groups_changed) {
        ff_graph_touch_group_members(&scene->graph);
        scene->groups_changed = false;
    }
    uint64_t revision = scene->layout.revision;
    if ((scene->light_names_changed && !sort_lights(scene, error)) ||
        !ff_graph_update(&scene->graph, scene->library, &scene->context, error)) {
        return false;
    }
    scene->lights_current &= scene->graph.updated.count == 0;
    bool updated =
        ff_layout_update(&scene->layout, &scene->graph, &scene->lights_by_name, groups, error);
    scene->lights_current &= scene->layout.revision == revision;
    return updated;
}

bool ff_live_scene_update(ff_live_scene *scene, const ff_view *view, ff_error *error) {
    // All three are tried, so that every missing pack is noted.
    bool updated = update_background(scene, &view->effects.background, error);
    updated &= update_surroundings(scene, error);
    updated &= update_nodes(scene, view->groups, error);
    return updated;
}

const ff_graph *ff_live_scene_graph(const ff_live_scene *scene) {
    return &scene->graph;
}

const ff_map *ff_live_scene_materials(const ff_live_scene *scene) {
    return &scene->context.materials;
}

const ff_layout *ff_live_scene_layout(const ff_live_scene *scene) {
    return &scene->layout;
}

bool ff_live_scene_is_z_up(const ff_live_scene *scene) {
    return scene->stage.z_up;
}

ff_names ff_live_scene_environment_warnings(const ff_live_scene *scene) {
    return scene->environment ? scene->environment->pack.warnings : (ff_names){0};
}

ff_box ff_live_scene_bounds(const ff_live_scene *scene) {
    return ff_box_tree_root(&scene->layout.bounds);
}

double ff_live_scene_radius(ff_live_scene *scene) {
    if (scene->radius_revision != scene->layout.revision) {
        ff_box bounds = ff_live_scene_bounds(scene);
        ff_gauge distance = {ff_box_centre(&bounds), .around = FF_VEC3(1, 1, 1)};
        scene->radius = fmax(ff_layout_reach(&scene->layout, &distance), 0);
        scene->radius_revision = scene->layout.revision;
    }
    return scene->radius;
}

const ff_stage *ff_live_scene_stage(ff_live_scene *scene, const ff_viewer *viewer,
                                    ff_error *error) {
    ff_layout *layout = &scene->layout;
    if (!scene->lights_current) {
        if (!ff_lights_gather(&scene->stage_lights, &scene->lights_by_name, layout,
                              scene->stage.z_up, viewer, error)) {
            return NULL;
        }
        scene->lights_current = !ff_lights_follow_camera(&scene->lights_by_name, layout);
    }
    ff_stage *stage = &scene->stage;
    stage->bounds = ff_layout_face(layout, viewer);
    if (!ff_layout_detail_texts(layout, viewer, error)) {
        return NULL;
    }
    stage->items.items = layout->items.items;
    stage->items.count = layout->items.count;
    stage->lights.items = scene->stage_lights.items;
    stage->lights.count = scene->stage_lights.count;
    stage->setup_count = layout->setup_count;
    stage->makeup = layout->makeup;
    stage->form = layout->form;
    stage->moves.items = layout->moves.items;
    stage->moves.count = layout->moves.count;
    stage->moves_since = layout->moves_since;
    stage->revision = layout->moves.count ? layout->moves.items[layout->moves.count - 1].revision
                                          : layout->moves_since;
    return stage;
}
