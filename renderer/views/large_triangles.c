#include "renderer/views/large_triangles.h"

#include "renderer/scene/id_set.h"
#include "renderer/views/legend.h"

// Floats give depth to about 1e-7 of a triangle's size, so this keeps it within 1e-5.
static const double MOST_SIZE_IN_DISTANCES = 64;

// In the camera's space.
typedef struct {
    ff_vec3 corner, normal;
    double size;
} triangle;

static triangle place_triangle(ff_hit hit, const ff_sight *sight) {
    const ff_mesh *mesh = hit.item->mesh;
    ff_affine to_camera = ff_affine_multiply(&sight->from_world, &hit.item->to_world);
    ff_vec3 corners[3];
    for (int at = 0; at < 3; at++) {
        size_t vertex = ff_mesh_element(mesh, hit.element)[at];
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
        triangle shape = place_triangle((ff_hit){item, element}, sight);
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

void ff_refine_depths(const ff_layout *layout, const ff_sight *sight,
                      const ff_framebuffer *framebuffer) {
    float *depths = framebuffer->layers[FF_LAYER_DEPTH];
    ff_rect area = sight->viewport;
    ff_hit latest = {0};
    triangle shape = {0};
    for (int32_t y = area.y; y < area.y + area.height; y++) {
        for (int32_t x = area.x; x < area.x + area.width; x++) {
            size_t index = ff_framebuffer_index(framebuffer, x, y);
            ff_hit hit = ff_hit_at(framebuffer, layout, index);
            ff_ray ray;
            if (!hit.item || !ff_object_node(hit.item->object)->slot.broad ||
                hit.item->mesh->topology != FF_TRIANGLES ||
                !ff_lens_ray(&sight->lens, x, y, &ray)) {
                continue;
            }
            if (hit.item != latest.item || hit.element != latest.element) {
                latest = hit;
                shape = place_triangle(hit, sight);
            }
            double depth = ff_dot(ff_subtract(shape.corner, ray.origin), shape.normal) /
                           ff_dot(ray.direction, shape.normal);
            if (depth > sight->near && depth < sight->far && isfinite((float)depth)) {
                depths[index] = (float)depth;
            }
        }
    }
}
