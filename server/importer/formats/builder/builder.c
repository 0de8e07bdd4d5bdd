#include "server/importer/formats/builder/builder.h"

#include <stdlib.h>

#define HAND_OVER(builder, list)                                                                   \
    ((builder)->import->pack.list.items = (builder)->list.items,                                   \
     (builder)->import->pack.list.count = (builder)->list.count,                                   \
     ff_import_adopt((builder)->import, (builder)->list.items))

bool ff_builder_finish(ff_builder *builder, bool done) {
    done &= HAND_OVER(builder, skins);
    done &= HAND_OVER(builder, lights);
    done &= HAND_OVER(builder, cameras);
    done &= HAND_OVER(builder, animations);
    free(builder->channels.items);
    free(builder->worlds.items);
    ff_map_free(&builder->placed);
    ff_phong_cache_release(&builder->phongs);
    return done;
}

ff_affine ff_affine_turn(ff_vec3 axis, double degrees) {
    double half = ff_radians(degrees) / 2;
    ff_vec3 part = ff_scale(ff_normalize(axis), sin(half));
    return ff_length(part) == 0
               ? FF_IDENTITY
               : ff_affine_compose(FF_VEC3(0, 0, 0), (double[]){part.x, part.y, part.z, cos(half)},
                                   FF_VEC3(1, 1, 1));
}

ff_affine ff_affine_look(ff_vec3 eye, ff_vec3 target, ff_vec3 up) {
    ff_vec3 back = ff_normalize(ff_subtract(eye, target));
    if (ff_length(back) == 0) {
        return ff_affine_move(eye);
    }
    ff_vec3 right = ff_cross(up, back);
    right = ff_normalize(ff_length(right) > 0 ? right
                                              : ff_cross(FF_VEC3(back.z, back.x, -back.y), back));
    return ff_affine_from_columns(right, ff_cross(back, right), back, eye);
}

bool ff_affine_is_finite(const ff_affine *matrix) {
    bool finite = true;
    for (int at = 0; at < 12; at++) {
        finite &= isfinite((float)matrix->rows[at / 4][at % 4]) != 0;
    }
    return finite;
}

bool ff_builder_set_matrix(ff_builder *builder, uint32_t node, const ff_affine *matrix) {
    ff_model_node *own = &builder->import->nodes.items[node];
    if (!ff_affine_is_finite(matrix)) {
        return ff_import_refuse(builder->import, "the transform of \"%s\" is not finite",
                                own->name);
    }
    ff_import_set_matrix(own, matrix);
    builder->worlds.items[node] =
        own->parent == FF_NO_INDEX
            ? *matrix
            : ff_affine_multiply(&builder->worlds.items[own->parent], matrix);
    return true;
}

uint32_t ff_builder_add_node(ff_builder *builder, const char *name, uint32_t parent,
                             const ff_affine *matrix) {
    ff_import *import = builder->import;
    uint32_t node = (uint32_t)import->nodes.count;
    bool done = ff_import_add_node(import, name, parent) &&
                (ff_array_reserve(&builder->worlds, import->nodes.count) ||
                 ff_fail_memory(import->error)) &&
                ff_builder_set_matrix(builder, node, matrix);
    return done ? node : FF_NO_INDEX;
}

// Under a colour map, modelling programs keep masks in the vertices' colours.
static bool is_tinted(const ff_piece_draft *piece, ff_phong_use use) {
    return piece->mesh.colors && !(use.phong && use.phong->maps[FF_PHONG_COLOR].path);
}

static ff_phong_use use_of(const ff_piece_draft *piece, const ff_phong_use *slots, size_t count) {
    return piece->slot < count ? slots[piece->slot] : (ff_phong_use){0};
}

// The same pieces in the same materials are the same meshes.
static bool dress(ff_builder *builder, ff_pieces pieces, const ff_phong_use *slots,
                  size_t slot_count, uint32_t *first_mesh) {
    ff_import *import = builder->import;
    uintptr_t *key = FF_IMPORT_NEW(import, uintptr_t, pieces.count + 1);
    for (size_t at = 0; key && at < pieces.count; at++) {
        const ff_piece_draft *piece = &pieces.items[at];
        ff_phong_use use = use_of(piece, slots, slot_count);
        uint32_t material;
        if (!ff_phong_material(&builder->phongs, use, is_tinted(piece, use), !piece->backed,
                               &material)) {
            return false;
        }
        key[at] = material;
    }
    if (!key) {
        return false;
    }
    key[pieces.count] = (uintptr_t)pieces.items;
    size_t key_size = (pieces.count + 1) * sizeof *key;
    const uint32_t *known = ff_map_get(&builder->placed, key, key_size);
    *first_mesh = known ? *known : (uint32_t)import->meshes.count;
    if (known || !ff_import_spend(import, pieces.count, sizeof(ff_mesh))) {
        return known != NULL;
    }
    for (size_t at = 0; at < pieces.count; at++) {
        const ff_piece_draft *piece = &pieces.items[at];
        ff_mesh *mesh = ff_import_add_mesh(import);
        if (!mesh) {
            return false;
        }
        *mesh = piece->mesh;
        mesh->material = (uint32_t)key[at];
        mesh->colors = is_tinted(piece, use_of(piece, slots, slot_count)) ? mesh->colors : NULL;
    }
    void *kept = ff_arena_copy(&import->arena, first_mesh, sizeof *first_mesh);
    return (kept && ff_map_put(&builder->placed, key, key_size, kept)) ||
           ff_fail_memory(import->error);
}

uint32_t ff_builder_place(ff_builder *builder, uint32_t node, ff_pieces pieces,
                          const ff_phong_use *slots, size_t slot_count) {
    ff_import *import = builder->import;
    if (pieces.count == 0) {
        return node;
    }
    if (import->nodes.items[node].mesh_count) {
        node = ff_builder_add_node(builder, "", node, &FF_IDENTITY);
    }
    uint32_t first_mesh;
    if (node == FF_NO_INDEX || !dress(builder, pieces, slots, slot_count, &first_mesh)) {
        return FF_NO_INDEX;
    }
    ff_model_node *holder = &import->nodes.items[node];
    size_t target_count = pieces.items->mesh.targets.count;
    holder->first_mesh = first_mesh;
    holder->mesh_count = (uint32_t)pieces.count;
    holder->weights = (ff_floats){FF_IMPORT_NEW(import, float, target_count), target_count};
    return holder->weights.items ? node : FF_NO_INDEX;
}

bool ff_builder_place_parts(ff_builder *builder, ff_pieces pieces, ff_names names,
                            const ff_phong_use *slots, size_t slot_count) {
    size_t next = 0;
    for (uint32_t part = 0; part < names.count; part++) {
        ff_pieces own = {pieces.count ? pieces.items + next : NULL};
        for (; next < pieces.count && pieces.items[next].part == part; next++) {
            own.count++;
        }
        uint32_t node = ff_builder_add_node(builder, names.items[part], FF_NO_INDEX, &FF_IDENTITY);
        if (node == FF_NO_INDEX ||
            ff_builder_place(builder, node, own, slots, slot_count) == FF_NO_INDEX) {
            return false;
        }
    }
    return true;
}

bool ff_builder_add_skin(ff_builder *builder, uint32_t node, ff_skin skin) {
    ff_model_node *holder = &builder->import->nodes.items[node];
    for (size_t at = 0; at < skin.inverse_bind.count; at++) {
        if (!ff_affine_is_finite(&skin.inverse_bind.items[at])) {
            return ff_import_refuse(builder->import, "the bind pose of \"%s\" is not finite",
                                    holder->name);
        }
    }
    ff_skin *added = ff_array_push(&builder->skins);
    if (added) {
        *added = skin;
        holder->skin = (uint32_t)builder->skins.count - 1;
    }
    return added || ff_fail_memory(builder->import->error);
}
