#include "renderer/views/probe.h"

#include "renderer/scene/id_set.h"

enum { LARGE_PIXELS = 4, NEIGHBOURS = 4 };

void ff_probe_start(ff_probe *probe) {
    ff_affine_invert(&probe->frustum->camera_to_world, &probe->to_camera);
}

static void measure_facet(ff_probe *probe, ff_facet *facet) {
    const ff_item *item = &probe->stage->items.items[facet->item - 1];
    if (item->mesh->topology != FF_TRIANGLES) {
        return;
    }
    if (probe->item != facet->item) {
        probe->item = facet->item;
        probe->item_to_camera = ff_affine_multiply(&probe->to_camera, &item->to_world);
    }
    ff_vec3 corners[3];
    for (int at = 0; at < 3; at++) {
        size_t vertex = ff_mesh_element(item->mesh, facet->element)[at];
        corners[at] =
            ff_affine_point(&probe->item_to_camera, ff_vec3_of(&item->mesh->positions[3 * vertex]));
    }
    double volume = ff_dot(corners[0], ff_cross(ff_subtract(corners[1], corners[0]),
                                                ff_subtract(corners[2], corners[0])));
    if (!isnormal(volume)) {
        return;
    }
    double depths = 1;
    for (int at = 0; at < 3; at++) {
        ff_vec3 from = corners[(at + 1) % 3];
        facet->sides[at] =
            ff_scale(ff_cross(from, ff_subtract(corners[(at + 2) % 3], from)), 1 / volume);
        depths *= fmax(corners[at].z, 0);
    }
    facet->solid = probe->filled && item->material->surface.alpha_mode == FF_ALPHA_OPAQUE &&
                   item->tint[3] >= 1;
    facet->large =
        fabs(volume) * probe->frustum->fx * probe->frustum->fy / 2 >= LARGE_PIXELS * depths;
}

static uint32_t number_at(const ff_probe *probe, ff_layer layer, size_t index) {
    return ((const uint32_t *)probe->framebuffer->layers[layer])[index];
}

// Valid until the next call.
static const ff_facet *facet_at(ff_probe *probe, size_t index) {
    uint32_t item = number_at(probe, FF_LAYER_ITEM, index);
    uint32_t element = number_at(probe, FF_LAYER_ELEMENT, index);
    ff_facet *facet = &probe->facets[(element + 13 * item) % FF_KEPT_FACETS];
    if (facet->item != item || facet->element != element) {
        *facet = (ff_facet){item, element};
        measure_facet(probe, facet);
    }
    return facet;
}

// Gives the depth of the triangle's plane, and whether the triangle itself is met there.
static bool meets(const ff_probe *probe, const ff_facet *facet, ff_vec3 ray, double *depth) {
    double a = ff_dot(ray, facet->sides[0]);
    double b = ff_dot(ray, facet->sides[1]);
    double c = ff_dot(ray, facet->sides[2]);
    *depth = 1 / (a + b + c);
    return a >= 0 && b >= 0 && c >= 0 && isfinite(*depth) && *depth >= probe->frustum->near &&
           *depth <= probe->frustum->far;
}

// Beside a triangle, its plane is followed for a pixel's length at most, so that one seen edge-on
// throws no point far off. Lines and points keep the depth that was drawn.
static double near_miss(const ff_probe *probe, size_t index, double plane_depth) {
    const ff_frustum *frustum = probe->frustum;
    double drawn = ((const float *)probe->framebuffer->layers[FF_LAYER_DEPTH])[index];
    double reach = drawn / fmax(fmin(frustum->fx, frustum->fy), 2);
    double depth =
        isnormal(plane_depth) ? FF_CLAMP(plane_depth, drawn - reach, drawn + reach) : drawn;
    return FF_CLAMP(depth, frustum->near, frustum->far);
}

ff_sighting ff_probe_cast(ff_probe *probe, ff_vec3 ray, double x, double y) {
    size_t first = ff_framebuffer_index(probe->framebuffer, (int32_t)x, (int32_t)y);
    size_t below = first + probe->framebuffer->row_pixels;
    size_t neighbours[NEIGHBOURS] = {first, first + 1, below, below + 1};
    ff_sighting best = {
        ff_framebuffer_index(probe->framebuffer, (int32_t)(x + 0.5), (int32_t)(y + 0.5))};
    uint32_t own_item = number_at(probe, FF_LAYER_ITEM, best.index);
    bool met = false;
    bool doubtful = true; // any triangle that is met wins, however far
    if (own_item) {
        const ff_facet *own = facet_at(probe, best.index);
        met = meets(probe, own, ray, &best.depth);
        best.depth = met ? best.depth : near_miss(probe, best.index, best.depth);
        doubtful = !met && own->large;
    }
    size_t empty = SIZE_MAX;
    for (int at = 0; at < NEIGHBOURS; at++) {
        uint32_t item = number_at(probe, FF_LAYER_ITEM, neighbours[at]);
        if (!item) {
            empty = neighbours[at];
        } else if (item != own_item || !met) {
            const ff_facet *facet = facet_at(probe, neighbours[at]);
            double depth;
            if (meets(probe, facet, ray, &depth) && (item == own_item || facet->solid) &&
                (doubtful || depth < best.depth)) {
                best = (ff_sighting){neighbours[at], depth};
                doubtful = false;
            }
        }
    }
    return doubtful && empty != SIZE_MAX ? (ff_sighting){empty} : best;
}
