#include "renderer/views/object_meshes.h"

#include <stdlib.h>

#include "renderer/paint/sampler.h"
#include "renderer/views/excerpt.h"

enum { MOST_MEBIBYTES = 128 };

// The lists are those of the object in hand.
typedef struct {
    const ff_mesh_choice *choice;
    ff_buffer positions, colors, indices;
    FF_ARRAY(uint32_t) places; // one more than each of a mesh's vertices' places in the lists
    size_t kept_bytes;         // of the objects before
} gatherer;

static bool boxes_meet(const ff_box *a, const ff_box *b) {
    bool meet = true;
    for (int axis = 0; axis < 3; axis++) {
        meet &= a->min.at[axis] <= b->max.at[axis] && b->min.at[axis] <= a->max.at[axis];
    }
    return meet;
}

static ff_vec3 place_vertex(const ff_item *item, size_t vertex) {
    return ff_affine_point(&item->to_world, ff_vec3_of(item->mesh->positions + 3 * vertex));
}

static bool triangle_meets(const ff_item *item, const uint32_t *corners, const ff_box *box) {
    ff_box around = FF_EMPTY_BOX;
    for (int corner = 0; corner < 3; corner++) {
        ff_box_add_point(&around, place_vertex(item, corners[corner]));
    }
    return boxes_meet(&around, box);
}

static ff_rgba find_base_color(const ff_item *item, size_t vertex) {
    const ff_mesh *mesh = item->mesh;
    const ff_texture_use *map = &item->material->maps[FF_MAP_COLOR];
    ff_rgba color = ff_rgba_of(item->material->surface.color) * ff_rgba_of(item->tint);
    if (mesh->colors) {
        color *= ff_rgba_of(mesh->colors + 4 * vertex);
    }
    const float *uvs = mesh->uvs[map->sampling.uv_set];
    if (map->texture && map->texture->format == FF_TEXELS_SRGBA8 && uvs) {
        double at[2];
        for (int axis = 0; axis < 2; axis++) {
            const float *row = map->sampling.matrix[axis];
            at[axis] = (double)row[0] * uvs[2 * vertex] + (double)row[1] * uvs[2 * vertex + 1];
            at[axis] += row[2];
        }
        ff_sampler sampler = ff_sampler_of(map->texture, &map->sampling, (double[]){0, 0}, true);
        color *= ff_sample(&sampler, at[0], at[1]);
    }
    color[FF_ALPHA] = 1;
    return color;
}

static void add_corner(gatherer *self, const ff_item *item, uint32_t vertex) {
    uint32_t *place = &self->places.items[vertex];
    if (!*place) {
        ff_vec3 position = place_vertex(item, vertex);
        uint8_t color[4];
        ff_color_encode(find_base_color(item, vertex), color);
        ff_buffer_append(&self->positions, &position, sizeof position);
        ff_buffer_append(&self->colors, color, 3);
        *place = (uint32_t)(self->positions.size / sizeof position);
    }
    ff_buffer_append(&self->indices, &(uint32_t){*place - 1}, sizeof(uint32_t));
}

static size_t count_bytes(const gatherer *self) {
    return self->kept_bytes + self->positions.size + self->colors.size + self->indices.size;
}

static bool add_excerpt(gatherer *self, const ff_excerpt *excerpt, ff_error *error) {
    const ff_item *item = excerpt->item;
    const ff_mesh *mesh = item->mesh;
    const ff_maybe_box *box = &self->choice->box;
    if (mesh->topology != FF_TRIANGLES || !mesh->vertex_count ||
        (box->given && !boxes_meet(&item->bounds, &box->value))) {
        return true;
    }
    if (!ff_array_reserve(&self->places, mesh->vertex_count) || !self->places.items) {
        return ff_fail_memory(error);
    }
    memset(self->places.items, 0, mesh->vertex_count * sizeof *self->places.items);
    bool is_mirrored = ff_affine_determinant(&item->to_world) < 0;
    const uint32_t *chosen = excerpt->elements.items;
    for (size_t at = 0; at < (chosen ? excerpt->elements.count : mesh->index_count / 3); at++) {
        const uint32_t *corners = mesh->indices + 3 * (chosen ? chosen[at] : at);
        if (box->given && !triangle_meets(item, corners, &box->value)) {
            continue;
        }
        for (int corner = 0; corner < 3; corner++) {
            add_corner(self, item, corners[is_mirrored ? 2 - corner : corner]);
        }
        if (count_bytes(self) > (size_t)MOST_MEBIBYTES << 20) {
            return ff_fail(error, FF_ERR_OVER_LIMIT,
                           "the objects' meshes take over %d MiB; ask for one \"id\", or a \"box\"",
                           MOST_MEBIBYTES);
        }
    }
    return true;
}

static bool keep_list(ff_buffer *list, ff_arena *arena, ff_packed_numbers *kept) {
    *kept = (ff_packed_numbers){list->failed ? NULL : ff_arena_copy(arena, list->data, list->size),
                                list->size};
    ff_buffer_truncate(list, 0);
    return kept->items != NULL;
}

static bool keep_object(gatherer *self, const ff_excerpt *first, ff_legend *legend,
                        ff_arena *arena) {
    if (!self->indices.size) {
        return !self->indices.failed;
    }
    self->kept_bytes = count_bytes(self);
    ff_legend_entry *entry = ff_legend_enter(legend, first->key.id, first->item);
    return entry && keep_list(&self->positions, arena, &entry->report.positions) &&
           keep_list(&self->colors, arena, &entry->report.colors) &&
           keep_list(&self->indices, arena, &entry->report.indices);
}

bool ff_gather_meshes(const ff_take *take, ff_legend *legend, ff_error *error) {
    ff_viewer viewer = ff_sight_viewer(take->sights);
    const ff_stage *stage = ff_live_scene_stage(take->scene, &viewer, error);
    gatherer self = {&take->view->annotations.meshes};
    ff_arena arena = {0};
    ff_excerpts excerpts = {0};
    bool done =
        stage && (ff_excerpts_of(stage, legend->split, &arena, &excerpts) || ff_fail_memory(error));
    for (size_t at = 0, first = 0; done && at < excerpts.count; at++) {
        const ff_excerpt *excerpt = &excerpts.items[at];
        bool is_wanted = !self.choice->id || self.choice->id == excerpt->key.id;
        done = !is_wanted || add_excerpt(&self, excerpt, error);
        if (done && (at + 1 == excerpts.count ||
                     ff_compare_object_keys(&excerpt->key, &excerpt[1].key) != 0)) {
            done = keep_object(&self, &excerpts.items[first], legend, &take->frame->arena) ||
                   ff_fail_memory(error);
            first = at + 1;
        }
    }
    ff_buffer_free(&self.positions);
    ff_buffer_free(&self.colors);
    ff_buffer_free(&self.indices);
    free(self.places.items);
    free(excerpts.items);
    ff_arena_free(&arena);
    return done;
}
