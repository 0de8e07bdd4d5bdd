// Turns what a reader added into a pack: fills in the defaults and applies the limits.
#include "server/importer/context/stages.h"

static bool fill_defaults(ff_import *import) {
    uint32_t plain = FF_NO_INDEX;
    for (size_t at = 0; at < import->meshes.count; at++) {
        ff_mesh *mesh = &import->meshes.items[at];
        if (mesh->material == FF_NO_INDEX && plain == FF_NO_INDEX) {
            plain = (uint32_t)import->materials.count;
            if (!ff_import_add_material(import, "")) {
                return false;
            }
        }
        mesh->material = mesh->material == FF_NO_INDEX ? plain : mesh->material;
        mesh->index_count = mesh->indices ? mesh->index_count : mesh->vertex_count;
        mesh->index_count -= mesh->index_count % ff_topology_corners(mesh->topology);
    }
    if (import->meshes.count && !import->nodes.count) {
        ff_model_node *node = ff_import_add_node(import, "", FF_NO_INDEX);
        if (!node) {
            return false;
        }
        node->mesh_count = (uint32_t)import->meshes.count;
    }
    return true;
}

// An unnamed material becomes material_INDEX, with underscores after it if another has that name.
static bool name_materials(ff_import *import) {
    ff_map taken = {0};
    bool named = true;
    for (size_t at = 0; named && at < import->materials.count; at++) {
        named = ff_map_put(&taken, FF_KEY(import->materials.items[at].name), import);
    }
    for (size_t at = 0; named && at < import->materials.count; at++) {
        ff_material *material = &import->materials.items[at];
        if (*material->name) {
            continue;
        }
        const char *name = ff_arena_printf(&import->arena, "material_%zu", at);
        while (name && ff_map_get(&taken, FF_KEY(name))) {
            name = ff_arena_printf(&import->arena, "%s_", name);
        }
        named = name != NULL;
        material->name = named ? name : "";
    }
    ff_map_free(&taken);
    return named || ff_fail_memory(import->error);
}

// A mesh counts each time that it is placed, so that a small file cannot ask for endless work.
static bool check_counts(ff_import *import) {
    uint64_t placed[FF_POINTS + 1] = {0};
    uint64_t instances = 0;
    uint64_t lights = 0;
    for (size_t at = 0; at < import->nodes.count; at++) {
        const ff_model_node *node = &import->nodes.items[at];
        instances += node->instances.count;
        lights += node->light != FF_NO_INDEX;
        if (!ff_import_limit(import, instances, instances) ||
            !ff_import_limit(import, lights, lights)) {
            return false;
        }
        for (size_t index = 0; index < node->mesh_count; index++) {
            const ff_mesh *mesh = &import->meshes.items[node->first_mesh + index];
            uint64_t elements = mesh->index_count / ff_topology_corners(mesh->topology);
            placed[mesh->topology] += FF_MAX(1, elements) * FF_MAX(1, node->instances.count);
            if (!ff_import_limit(import, triangles, placed[mesh->topology])) {
                return false;
            }
        }
    }
    if (import->kind == FF_ASSET_MODEL && !placed[FF_TRIANGLES] && !placed[FF_LINES] &&
        !placed[FF_POINTS]) {
        ff_import_warn(import, "the model holds nothing to draw");
    }
    return true;
}

bool ff_import_finish(ff_import *import) {
    if (!fill_defaults(import) || !name_materials(import) || !ff_import_keep_names(import) ||
        !check_counts(import) || !ff_import_finish_meshes(import) ||
        !ff_import_finish_textures(import)) {
        return false;
    }
    ff_pack *pack = &import->pack;
    pack->kind = import->kind;
    pack->materials.items = import->materials.items;
    pack->materials.count = import->materials.count;
    pack->meshes.items = import->meshes.items;
    pack->meshes.count = import->meshes.count;
    pack->nodes.items = import->nodes.items;
    pack->nodes.count = import->nodes.count;
    pack->warnings = (ff_names){import->warnings.items, import->warnings.count};
    return true;
}
