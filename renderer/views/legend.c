#include "renderer/views/legend.h"

#include <stdlib.h>

#include "protocol/camera/pose.h"

// Whether the id is the node's own, or comes from within it.
static bool is_given_within(const ff_item *item, uint32_t id) {
    const ff_graph_node *node = ff_object_node(item->object);
    return !node->state.id_owner || node->state.id_owner == node || id != node->slot.id;
}

ff_object_key ff_object_key_of(const ff_item *item, uint32_t id, bool split) {
    bool stands_alone = split && item->object->instance.given && is_given_within(item, id);
    return (ff_object_key){id, split ? item->class_id : 0, stands_alone ? item->object : NULL};
}

int ff_compare_object_keys(const ff_object_key *a, const ff_object_key *b) {
    if (a->id != b->id) {
        return a->id > b->id ? 1 : -1;
    }
    if (a->instance != b->instance) {
        return (uintptr_t)a->instance > (uintptr_t)b->instance ? 1 : -1;
    }
    return (a->class_id > b->class_id) - (a->class_id < b->class_id);
}

void ff_legend_free(ff_legend *legend) {
    size_t cursor = 0;
    for (ff_legend_entry *entry; (entry = ff_map_next(&legend->by_key, &cursor));) {
        free(entry->runs.lengths.items);
    }
    ff_map_free(&legend->by_key);
    ff_arena_free(&legend->arena);
}

ff_legend_entry *ff_legend_enter(ff_legend *legend, uint32_t id, const ff_item *item) {
    ff_object_key key = ff_object_key_of(item, id, legend->split);
    ff_legend_entry *entry = ff_map_get(&legend->by_key, &key, sizeof key);
    if (entry) {
        entry->item = FF_MIN(entry->item, item);
        return entry;
    }
    entry = FF_NEW(&legend->arena, ff_legend_entry, 1);
    if (!entry || !ff_map_put(&legend->by_key, &key, sizeof key, entry)) {
        return NULL;
    }
    *entry = (ff_legend_entry){.key = key, .report.id = id, .item = item};
    return entry;
}

// Runs come from the top down.
static void count_run(ff_legend_entry *entry, int32_t x, int32_t y, int32_t length) {
    ff_rect *box = &entry->report.box;
    if (entry->report.pixels == 0) {
        *box = (ff_rect){x, y};
    }
    entry->report.pixels += (uint32_t)length;
    entry->right = FF_MAX(entry->right, x + length);
    box->x = FF_MIN(box->x, x);
    box->width = entry->right - box->x;
    box->height = y + 1 - box->y;
}

static void fill(uint32_t *plane, size_t first, size_t count, uint32_t value) {
    for (size_t at = first; plane && at < first + count; at++) {
        plane[at] = value;
    }
}

static uint32_t primitive_of(ff_hit hit) {
    const uint32_t *source = hit.item->mesh->source_elements;
    return source ? source[hit.element] : hit.element;
}

static size_t run_length(const ff_framebuffer *framebuffer, size_t first, size_t most) {
    const uint32_t *items = (const uint32_t *)framebuffer->layers[FF_LAYER_ITEM] + first;
    const uint32_t *elements = framebuffer->layers[FF_LAYER_ELEMENT];
    size_t length = 1;
    while (length < most && items[length] == items[0] &&
           (!elements || elements[first + length] == elements[first])) {
        length++;
    }
    return length;
}

bool ff_write_labels(const ff_take *take, ff_legend *legend) {
    const ff_layout *layout = ff_live_scene_layout(take->scene);
    const ff_camera *camera = &take->view->camera;
    void *const *planes = take->frame->planes;
    for (int32_t y = 0; y < (int32_t)camera->height; y++) {
        for (uint32_t x = 0, length = 0; x < camera->width; x += length) {
            size_t first = ff_framebuffer_index(&take->framebuffer, (int32_t)x, y);
            length = (uint32_t)run_length(&take->framebuffer, first, camera->width - x);
            ff_hit hit = ff_hit_at(&take->framebuffer, layout, first);
            uint32_t id = hit.item ? ff_hit_id(hit) : 0;
            fill(planes[FF_OUTPUT_ID], first, length, id);
            fill(planes[FF_OUTPUT_CLASS], first, length, hit.item ? hit.item->class_id : 0);
            fill(planes[FF_OUTPUT_PRIMITIVE], first, length,
                 hit.item ? primitive_of(hit) : FF_NO_INDEX);
            if (legend && hit.item) {
                ff_legend_entry *entry = ff_legend_enter(legend, id, hit.item);
                if (!entry) {
                    return false;
                }
                count_run(entry, (int32_t)x, y, (int32_t)length);
            }
        }
    }
    return true;
}

// Whatever gave an item its id: a part or a material of its model, its instance, its node or an
// ancestor.
typedef struct {
    const char *node, *part;
    ff_affine to_world;
} id_giver;

static id_giver find_giver(const ff_layout *layout, const ff_sight *sight,
                           const ff_legend_entry *entry) {
    const ff_item *item = entry->item;
    uint32_t id = entry->key.id;
    const ff_graph_node *node = ff_object_node(item->object);
    const ff_piece *piece = ff_item_piece(layout, item);
    const ff_instance *instance = ff_node_instance(node, item->object->instance.value);
    ff_affine transform = ff_node_copy_transform(node, item->object->instance.value);
    bool by_part = id == item->id && piece->id.given;
    if (id == item->id && !by_part && !entry->key.instance && !(instance && instance->id.given)) {
        node = node->state.id_owner ? node->state.id_owner : node;
        transform = node->state.transform;
    }
    ff_viewer viewer = ff_sight_viewer(sight);
    id_giver giver = {.node = node->name,
                      .to_world = ff_space_to_world(node->state.space, &transform,
                                                    node->state.pixels_per_unit, &viewer)};
    if (by_part && piece->id_part != FF_NO_INDEX) {
        giver.part = node->figure->model->nodes.items[piece->id_part].name;
        giver.to_world = ff_affine_multiply(&giver.to_world, &node->figure->parts[piece->id_part]);
    }
    return giver;
}

// A frame that is flat along one axis still has an orientation.
static ff_affine without_scale(ff_affine frame) {
    ff_vec3 axes[3];
    for (int axis = 0; axis < 3; axis++) {
        axes[axis] = ff_affine_column(&frame, axis);
    }
    for (int axis = 0; axis < 3; axis++) {
        if (ff_length(axes[axis]) == 0) {
            axes[axis] = ff_cross(axes[(axis + 1) % 3], axes[(axis + 2) % 3]);
        }
    }
    ff_vec3 origin = ff_affine_column(&frame, 3);
    frame = ff_affine_from_columns(axes[0], axes[1], axes[2], origin);
    ff_affine rigid =
        ff_affine_from_columns(FF_VEC3(1, 0, 0), FF_VEC3(0, 1, 0), FF_VEC3(0, 0, 1), origin);
    ff_make_rigid(&frame, &rigid);
    return rigid;
}

static bool describe(const ff_legend_entry *entry, ff_take *take, ff_object_report *object,
                     ff_error *error) {
    id_giver giver = find_giver(ff_live_scene_layout(take->scene), take->sights, entry);
    *object = entry->report;
    object->class_id = entry->item->class_id;
    object->node = giver.node;
    object->part = giver.part;
    if (entry->key.instance) {
        object->instance = entry->key.instance->instance;
    }
    if (take->view->annotations.enabled) {
        object->scaled_to_camera = ff_affine_multiply(&take->sights->from_world, &giver.to_world);
        ff_affine to_world = without_scale(giver.to_world);
        object->object_to_camera = ff_affine_multiply(&take->sights->from_world, &to_world);
    }
    return ff_take_keep_name(take, &object->node, error) &&
           ff_take_keep_name(take, &object->part, error);
}

static int compare_entries(const void *left, const void *right) {
    return ff_compare_object_keys(&(*(const ff_legend_entry *const *)left)->key,
                                  &(*(const ff_legend_entry *const *)right)->key);
}

bool ff_legend_report(ff_legend *legend, ff_take *take, ff_error *error) {
    size_t count = legend->by_key.count;
    ff_object_report *objects = FF_NEW(&take->frame->arena, ff_object_report, count);
    const ff_legend_entry **entries = FF_NEW(&legend->arena, const ff_legend_entry *, count);
    if (!objects || !entries) {
        return ff_fail_memory(error);
    }
    size_t cursor = 0;
    for (size_t at = 0; at < count; at++) {
        entries[at] = ff_map_next(&legend->by_key, &cursor);
    }
    qsort(entries, count, sizeof(const ff_legend_entry *), compare_entries);
    for (size_t at = 0; at < count; at++) {
        if (!describe(entries[at], take, &objects[at], error)) {
            return false;
        }
    }
    take->frame->report.objects.items = objects;
    take->frame->report.objects.count = count;
    return true;
}
