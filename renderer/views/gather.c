#include "renderer/views/gather.h"

#include <string.h>

#include "renderer/paint/color.h"
#include "renderer/scene/id_set.h"

// A triangle in the face's space: its plane, and the depths that it spans.
typedef struct {
    uint32_t item, element;
    ff_vec3 normal;
    double offset;
    double least, most;
} facet;

typedef struct {
    const ff_gathering *from;
    ff_affine to_face;
    ff_affine item_to_face;
    facet latest;
} gatherer;

static void find_facet(gatherer *self, uint32_t item_number, uint32_t element) {
    const ff_item *item = &self->from->stage->items.items[item_number - 1];
    facet *found = &self->latest;
    if (item_number != found->item) {
        self->item_to_face = ff_affine_multiply(&self->to_face, &item->to_world);
    }
    *found = (facet){item_number, element};
    if (item->mesh->topology != FF_TRIANGLES) {
        return;
    }
    ff_vec3 corners[3];
    for (int at = 0; at < 3; at++) {
        size_t vertex = ff_mesh_element(item->mesh, element)[at];
        corners[at] =
            ff_affine_point(&self->item_to_face, ff_vec3_of(&item->mesh->positions[3 * vertex]));
    }
    found->normal =
        ff_cross(ff_subtract(corners[1], corners[0]), ff_subtract(corners[2], corners[0]));
    found->offset = ff_dot(found->normal, corners[0]);
    const ff_frustum *frustum = &self->from->frustum;
    found->least = fmax(fmin(fmin(corners[0].z, corners[1].z), corners[2].z), frustum->near);
    found->most = fmin(fmax(fmax(corners[0].z, corners[1].z), corners[2].z), frustum->far);
}

// A ray may pass just outside the triangle. It then stays within the triangle's depths, so that a
// plane seen edge-on throws no point far off. Lines and points keep the depth that was drawn.
static double depth_along(gatherer *self, const ff_tap *tap, size_t index) {
    const ff_plate *source = &self->from->source;
    uint32_t item = ((const uint32_t *)source->layers[FF_LAYER_ITEM])[index];
    uint32_t element = ((const uint32_t *)source->layers[FF_LAYER_ELEMENT])[index];
    if (!item) {
        return 0;
    }
    const facet *seen = &self->latest;
    if (item != seen->item || element != seen->element) {
        find_facet(self, item, element);
    }
    ff_vec3 ray = FF_VEC3(tap->u, tap->v, 1);
    double drawn = ((const float *)source->layers[FF_LAYER_DEPTH])[index];
    double depth = seen->offset / ff_dot(seen->normal, ray);
    depth =
        depth > drawn / 2 && depth < drawn * 2 ? FF_CLAMP(depth, seen->least, seen->most) : drawn;
    return self->from->radial ? depth * ff_length(ray) : depth;
}

static void filter_color(const ff_gathering *from, double x, double y, size_t target) {
    const ff_plate *source = &from->source;
    size_t first = ff_plate_index(source, (int32_t)x, (int32_t)y);
    size_t sources[] = {first, first + 1, first + source->row_pixels,
                        first + source->row_pixels + 1};
    float right = (float)(x - (int32_t)x);
    float down = (float)(y - (int32_t)y);
    float weights[] = {(1 - right) * (1 - down), right * (1 - down), (1 - right) * down,
                       right * down};
    if (source->layers[FF_LAYER_COLOR]) {
        ff_rgba light = {0};
        for (size_t at = 0; at < FF_COUNT(sources); at++) {
            light +=
                ff_color_decode(ff_plate_pixel(source, FF_LAYER_COLOR, sources[at])) * weights[at];
        }
        ff_color_encode(light, ff_plate_pixel(&from->target, FF_LAYER_COLOR, target));
    }
    if (source->layers[FF_LAYER_HDR]) {
        ff_vec3 light = {0};
        for (size_t at = 0; at < FF_COUNT(sources); at++) {
            ff_vec3 one = ff_vec3_of(ff_plate_pixel(source, FF_LAYER_HDR, sources[at]));
            light = ff_add(light, ff_scale(one, weights[at]));
        }
        ff_vec3_store(light, ff_plate_pixel(&from->target, FF_LAYER_HDR, target));
    }
}

static void copy_pixel(const ff_gathering *from, uint32_t layers, size_t source, size_t target) {
    for (; layers; layers &= layers - 1) {
        ff_layer layer = (ff_layer)__builtin_ctz(layers);
        void *out = ff_plate_pixel(&from->target, layer, target);
        const void *in = ff_plate_pixel(&from->source, layer, source);
        if (ff_layer_pixel_size(layer) == sizeof(uint32_t)) {
            memcpy(out, in, sizeof(uint32_t)); // a constant size saves a call
        } else {
            memcpy(out, in, ff_layer_pixel_size(layer));
        }
    }
}

void ff_gather(const ff_gathering *gathering) {
    const ff_frustum *frustum = &gathering->frustum;
    gatherer self = {.from = gathering};
    ff_affine_invert(&frustum->camera_to_world, &self.to_face);
    uint32_t layers = ff_plate_layers(&gathering->target);
    uint32_t filtered = gathering->smooth ? layers & FF_COLOR_LAYERS : 0;
    float *depths = gathering->target.layers[FF_LAYER_DEPTH];
    for (size_t at = 0; at < gathering->face->taps.count; at++) {
        const ff_tap *tap = &gathering->face->taps.items[at];
        double x = frustum->fx * tap->u + frustum->cx;
        double y = frustum->fy * tap->v + frustum->cy;
        x = FF_CLAMP(x, 0, frustum->width - 2);
        y = FF_CLAMP(y, 0, frustum->height - 2);
        size_t source = ff_plate_index(&gathering->source, (int32_t)(x + 0.5), (int32_t)(y + 0.5));
        size_t target = ff_plate_index(&gathering->target, tap->x, tap->y);
        double depth =
            gathering->source.layers[FF_LAYER_DEPTH] ? depth_along(&self, tap, source) : 0;
        if (gathering->radial && depth > frustum->far) {
            continue;
        }
        copy_pixel(gathering, layers & ~filtered & ~FF_BIT(FF_LAYER_DEPTH), source, target);
        if (depths) {
            depths[target] = (float)depth;
        }
        if (filtered) {
            filter_color(gathering, x, y, target);
        }
    }
}
