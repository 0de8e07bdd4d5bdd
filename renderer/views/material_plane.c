#include "renderer/views/material_plane.h"

#include <stdlib.h>

typedef struct {
    ff_material_report report;
    bool shows;
} numbered_material;

// Equal for the uses of one material. It has no padding.
typedef struct {
    const void *owner; // a model, or the node or part that it is written into; NULL for the scene
    ff_digest name;
} material_key;

typedef struct {
    FF_ARRAY(numbered_material) materials; // by value, from 1
    ff_map values;                         // by key
} numbering;

static material_key key_of(const void *owner, const char *name) {
    material_key key = {owner};
    ff_digest_text(&key.name, name);
    return key;
}

static uint32_t value_of(const numbering *numbers, material_key key) {
    return (uint32_t)(uintptr_t)ff_map_get(&numbers->values, &key, sizeof key);
}

static bool add(numbering *numbers, const void *owner, const char *name, const char *node) {
    material_key key = key_of(owner, name);
    if (value_of(numbers, key)) {
        return true;
    }
    numbered_material *added = ff_array_push(&numbers->materials);
    if (!added) {
        return false;
    }
    uintptr_t value = numbers->materials.count;
    *added = (numbered_material){{(uint32_t)value, name, node}};
    return ff_map_put(&numbers->values, &key, sizeof key, (void *)value);
}

static int compare_texts(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static bool number_named(numbering *numbers, const ff_map *materials, ff_arena *arena) {
    const char **names = FF_NEW(arena, const char *, materials->count);
    if (!names) {
        return false;
    }
    size_t cursor = 0;
    for (size_t at = 0; at < materials->count; at++) {
        names[at] = ((const ff_entry *)ff_map_next(materials, &cursor))->name;
    }
    qsort(names, materials->count, sizeof *names, compare_texts);
    bool numbered = true;
    for (size_t at = 0; numbered && at < materials->count; at++) {
        numbered = add(numbers, NULL, names[at], NULL);
    }
    return numbered;
}

static bool keeps_own_materials(const ff_node *desc) {
    return desc->asset && !desc->material.name && !desc->material.desc;
}

static bool number_node(numbering *numbers, const ff_graph_node *node) {
    const ff_node *desc = node->entry->node;
    const ff_pack *model = node->figure->model;
    bool numbered = true;
    if (!keeps_own_materials(desc)) {
        numbered = desc->material.name || add(numbers, desc, NULL, node->name);
    } else if (model->materials.count &&
               !value_of(numbers, key_of(model, model->materials.items[0].name))) {
        for (size_t at = 0; numbered && at < model->materials.count; at++) {
            numbered = add(numbers, model, model->materials.items[at].name, node->name);
        }
    }
    for (size_t at = 0; numbered && at < desc->parts.count; at++) {
        const ff_part *part = &desc->parts.items[at];
        numbered = !part->material.desc || add(numbers, part, NULL, node->name);
    }
    return numbered;
}

static bool number_scene(numbering *numbers, const ff_take *take) {
    const ff_graph_nodes *nodes = &ff_live_scene_graph(take->scene)->by_name;
    bool numbered =
        number_named(numbers, ff_live_scene_materials(take->scene), &take->frame->arena);
    for (size_t at = 0; numbered && at < nodes->count; at++) {
        numbered = !nodes->items[at]->figure || number_node(numbers, nodes->items[at]);
    }
    return numbered;
}

static material_key key_of_item(const ff_layout *layout, const ff_item *item) {
    const ff_graph_node *node = ff_object_node(item->object);
    const ff_node *desc = node->entry->node;
    const ff_piece *piece = ff_item_piece(layout, item);
    if (piece->material_part != FF_NO_INDEX) {
        const ff_part *part = &desc->parts.items[piece->material_part];
        return key_of(part->material.name ? NULL : part, part->material.name);
    }
    const ff_pack *model = node->figure->model;
    return keeps_own_materials(desc)
               ? key_of(model, model->materials.items[piece->own_material].name)
               : key_of(desc->material.name ? NULL : desc, desc->material.name);
}

static bool write_plane(numbering *numbers, const ff_take *take) {
    const ff_layout *layout = ff_live_scene_layout(take->scene);
    uint32_t *values = calloc(layout->items.count + 1, sizeof *values); // as the layer counts items
    if (!values) {
        return false;
    }
    uint32_t *plane = take->frame->planes[FF_OUTPUT_MATERIAL];
    size_t pixels = (size_t)take->view->camera.width * take->view->camera.height;
    for (size_t at = 0; at < pixels; at++) {
        uint32_t item =
            ff_number_at(&take->framebuffer, FF_LAYER_ITEM, at, layout->items.count + 1);
        if (item && !values[item]) {
            values[item] = value_of(numbers, key_of_item(layout, &layout->items.items[item - 1]));
            numbers->materials.items[values[item] - 1].shows = true;
        }
        plane[at] = values[item];
    }
    free(values);
    return true;
}

static bool report_materials(const numbering *numbers, ff_take *take, ff_error *error) {
    ff_report *report = &take->frame->report;
    ff_material_report *shown =
        FF_NEW(&take->frame->arena, ff_material_report, numbers->materials.count);
    if (!shown) {
        return ff_fail_memory(error);
    }
    report->largest_material = (uint32_t)numbers->materials.count;
    report->materials.items = shown;
    report->materials.count = 0;
    for (size_t at = 0; at < numbers->materials.count; at++) {
        if (numbers->materials.items[at].shows) {
            ff_material_report *material = &shown[report->materials.count++];
            *material = numbers->materials.items[at].report;
            if (!ff_take_keep_name(take, &material->name, error) ||
                !ff_take_keep_name(take, &material->node, error)) {
                return false;
            }
        }
    }
    return true;
}

bool ff_write_material_plane(ff_take *take, ff_error *error) {
    numbering numbers = {0};
    bool written = number_scene(&numbers, take) && write_plane(&numbers, take)
                       ? report_materials(&numbers, take, error)
                       : ff_fail_memory(error);
    free(numbers.materials.items);
    ff_map_free(&numbers.values);
    return written;
}
