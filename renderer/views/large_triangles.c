#include "renderer/views/large_triangles.h"

#include <stdlib.h>

#include "renderer/scene/id_set.h"

// Floats give depth to about 1e-7 of a triangle's size, so this keeps it within 1e-5.
static const double MOST_SIZE_IN_DISTANCES = 64;

// In the camera's space.
typedef struct {
    ff_vec3 corner, normal;
    double size;
} triangle;

static triangle place_triangle(const ff_mesh *mesh, const ff_affine *to_world, uint32_t element,
                               const ff_sight *sight) {
    ff_affine to_camera = ff_affine_multiply(&sight->from_world, to_world);
    ff_vec3 corners[3];
    for (int at = 0; at < 3; at++) {
        size_t vertex = ff_mesh_element(mesh, element)[at];
        corners[at] = ff_affine_point(&to_camera, ff_vec3_of(&mesh->positions[3 * vertex]));
    }
    ff_vec3 first = ff_subtract(corners[1], corners[0]);
    ff_vec3 second = ff_subtract(corners[2], corners[0]);
    return (triangle){corners[0], ff_normalize(ff_cross(first, second)),
                      fmax(ff_length(first), ff_length(second))};
}

static bool has_large_triangle(const ff_item *item, const ff_sight *sight) {
    if (item->mesh->topology != FF_TRIANGLES) {
        return false;
    }
    for (uint32_t element = 0; element < ff_mesh_element_count(item->mesh); element++) {
        triangle shape = place_triangle(item->mesh, &item->to_world, element, sight);
        if (shape.size > MOST_SIZE_IN_DISTANCES * fabs(ff_dot(shape.corner, shape.normal))) {
            return true;
        }
    }
    return false;
}

bool ff_sees_large_triangle(const ff_layout *layout, const ff_sight *sight) {
    // A curved lens casts every pixel's ray in doubles anyway.
    for (size_t at = 0; !ff_lens_is_curved(&sight->lens) && at < layout->broad.count; at++) {
        const ff_graph_node *node = layout->broad.items[at];
        const ff_item *items = &layout->items.items[node->slot.first_item];
        for (size_t index = 0; index < ff_node_copies(node) * node->figure->pieces.count; index++) {
            if (has_large_triangle(&items[index], sight)) {
                return true;
            }
        }
    }
    return false;
}

bool ff_keep_broad_items(const ff_layout *layout, ff_arena *arena, ff_broad_items *kept) {
    size_t most = 0;
    for (size_t at = 0; at < layout->broad.count; at++) {
        const ff_graph_node *node = layout->broad.items[at];
        most += ff_node_copies(node) * node->figure->pieces.count;
    }
    ff_broad_item *items = FF_NEW(arena, ff_broad_item, most);
    *kept = (ff_broad_items){items};
    for (size_t at = 0; items && at < layout->broad.count; at++) {
        const ff_graph_node *node = layout->broad.items[at];
        size_t end = node->slot.first_item + ff_node_copies(node) * node->figure->pieces.count;
        for (uint32_t index = node->slot.first_item; index < end; index++) {
            const ff_item *item = &layout->items.items[index];
            if (item->mesh->topology == FF_TRIANGLES) {
                items[kept->count++] = (ff_broad_item){index + 1, item->mesh, item->to_world};
            }
        }
    }
    return items != NULL;
}

static int compare_number(const void *number, const void *item) {
    uint32_t a = *(const uint32_t *)number;
    uint32_t b = ((const ff_broad_item *)item)->number;
    return (a > b) - (a < b);
}

void ff_refine_depths(ff_broad_items broad, const ff_sight *sight,
                      const ff_framebuffer *framebuffer) {
    float *depths = framebuffer->layers[FF_LAYER_DEPTH];
    const uint32_t *numbers = framebuffer->layers[FF_LAYER_ITEM];
    const uint32_t *elements = framebuffer->layers[FF_LAYER_ELEMENT];
    ff_rect area = sight->viewport;
    uint32_t number = 0;
    uint32_t element = 0;
    const ff_broad_item *item = NULL;
    triangle shape = {0};
    for (int32_t y = area.y; y < area.y + area.height; y++) {
        for (int32_t x = area.x; x < area.x + area.width; x++) {
            size_t index = ff_framebuffer_index(framebuffer, x, y);
            bool is_other_item = numbers[index] != number;
            if (is_other_item) {
                number = numbers[index];
                item = bsearch(&number, broad.items, broad.count, sizeof *item, compare_number);
            }
            if (item && (is_other_item || elements[index] != element)) {
                element = ff_number_at(framebuffer, FF_LAYER_ELEMENT, index,
                                       ff_mesh_element_count(item->mesh));
                shape = place_triangle(item->mesh, &item->to_world, element, sight);
            }
            ff_ray ray;
            if (!item || !ff_lens_ray(&sight->lens, x, y, &ray)) {
                continue;
            }
            double depth = ff_dot(ff_subtract(shape.corner, ray.origin), shape.normal) /
                           ff_dot(ray.direction, shape.normal);
            if (depth > sight->near && depth < sight->far && isfinite((float)depth)) {
                depths[index] = (float)depth;
            }
        }
    }
}
