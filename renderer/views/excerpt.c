#include "renderer/views/excerpt.h"

#include <stdlib.h>

enum { ID_SHIFT = 32 };

static int compare_keys(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static int compare_excerpts(const void *left, const void *right) {
    const ff_excerpt *a = left;
    const ff_excerpt *b = right;
    int order = ff_compare_object_keys(&a->key, &b->key);
    return order ? order : (a->item > b->item) - (a->item < b->item);
}

static bool add(ff_excerpts *excerpts, ff_excerpt excerpt) {
    ff_excerpt *slot = ff_array_push(excerpts);
    if (slot) {
        *slot = excerpt;
    }
    return slot != NULL;
}

static bool split(const ff_item *item, bool splits_ids, ff_arena *arena, ff_excerpts *excerpts) {
    uint32_t count = ff_mesh_element_count(item->mesh);
    uint64_t *keys = malloc(count * sizeof *keys);
    uint32_t *elements = FF_NEW(arena, uint32_t, count);
    bool added = keys && elements;
    for (uint32_t at = 0; added && at < count; at++) {
        keys[at] = (uint64_t)ff_hit_id((ff_hit){item, at}) << ID_SHIFT | at;
    }
    if (added) {
        qsort(keys, count, sizeof *keys, compare_keys);
    }
    for (uint32_t first = 0, end = 0; added && first < count; first = end) {
        uint32_t id = (uint32_t)(keys[first] >> ID_SHIFT);
        for (; end < count && keys[end] >> ID_SHIFT == id; end++) {
            elements[end] = (uint32_t)keys[end];
        }
        added = add(excerpts, (ff_excerpt){ff_object_key_of(item, id, splits_ids),
                                           item,
                                           {&elements[first], end - first}});
    }
    free(keys);
    return added;
}

bool ff_excerpts_of(const ff_stage *stage, bool splits_ids, ff_arena *arena,
                    ff_excerpts *excerpts) {
    for (size_t at = 0; at < stage->items.count; at++) {
        const ff_item *item = &stage->items.items[at];
        ff_excerpt whole = {ff_object_key_of(item, item->id, splits_ids), item};
        if (!(ff_mesh_has_ids(item->mesh) ? split(item, splits_ids, arena, excerpts)
                                          : add(excerpts, whole))) {
            return false;
        }
    }
    if (excerpts->count > 1) {
        qsort(excerpts->items, excerpts->count, sizeof *excerpts->items, compare_excerpts);
    }
    return true;
}

// Gives each corner of the excerpt its own copy of a vertex's values.
static bool copy_corners(const ff_excerpt *excerpt, const float *values, size_t width,
                         ff_arena *arena, const float **copy) {
    const ff_mesh *mesh = excerpt->item->mesh;
    uint32_t corners = ff_topology_corners(mesh->topology);
    float *out = values ? FF_NEW(arena, float, excerpt->elements.count *corners *width) : NULL;
    *copy = out;
    for (size_t at = 0; out && at < excerpt->elements.count; at++) {
        const uint32_t *vertices = ff_mesh_element(mesh, excerpt->elements.items[at]);
        for (uint32_t corner = 0; corner < corners; corner++, out += width) {
            memcpy(out, &values[vertices[corner] * width], width * sizeof *out);
        }
    }
    return !values || *copy;
}

// Their colours decide nothing, but are read.
static bool copy_splats(const ff_excerpt *excerpt, ff_arena *arena, ff_mesh *mesh) {
    const ff_splats *whole = excerpt->item->mesh->splats;
    const size_t count = excerpt->elements.count;
    ff_splats *splats = FF_NEW(arena, ff_splats, 1);
    ff_splat *shapes = FF_NEW(arena, ff_splat, count);
    const uint16_t *black = ff_arena_array(arena, count, FF_HALVES_A_GROUP * sizeof *black);
    if (!splats || !shapes || !black) {
        return false;
    }
    for (size_t at = 0; at < count; at++) {
        shapes[at] = whole->shapes[excerpt->elements.items[at]];
    }
    *splats = (ff_splats){shapes, black, 1, whole->antialiased};
    mesh->splats = splats;
    return true;
}

bool ff_excerpt_item(const ff_excerpt *excerpt, ff_arena *arena, ff_item *item, ff_error *error) {
    *item = *excerpt->item;
    const ff_mesh *whole = item->mesh;
    if (!excerpt->elements.items || excerpt->elements.count == ff_mesh_element_count(whole)) {
        return true;
    }
    uint32_t count = (uint32_t)excerpt->elements.count * ff_topology_corners(whole->topology);
    ff_mesh *mesh = FF_NEW(arena, ff_mesh, 1);
    uint32_t *indices = FF_NEW(arena, uint32_t, count);
    if (!mesh || !indices) {
        return ff_fail_memory(error);
    }
    for (uint32_t at = 0; at < count; at++) {
        indices[at] = at;
    }
    *mesh = (ff_mesh){.topology = whole->topology,
                      .vertex_count = count,
                      .index_count = count,
                      .indices = indices};
    // Only what can decide whether a pixel is covered.
    if (!copy_corners(excerpt, whole->positions, 3, arena, &mesh->positions) ||
        !copy_corners(excerpt, whole->uvs[0], 2, arena, &mesh->uvs[0]) ||
        !copy_corners(excerpt, whole->uvs[1], 2, arena, &mesh->uvs[1]) ||
        !copy_corners(excerpt, whole->colors, 4, arena, &mesh->colors) ||
        (whole->splats && !copy_splats(excerpt, arena, mesh))) {
        return ff_fail_memory(error);
    }
    if (!ff_mesh_prepare(mesh, arena, error)) {
        return false;
    }
    item->mesh = mesh;
    item->bounds = ff_box_transform(&mesh->bounds, &item->to_world);
    return true;
}
