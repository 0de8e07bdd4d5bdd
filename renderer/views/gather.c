#include "renderer/views/gather.h"

#include <string.h>

#include "renderer/paint/color.h"
#include "renderer/views/probe.h"

// Smoothing spreads a surface's colour onto the empty pixels around it, which go with it.
static bool is_cut_off(const ff_gathering *from, ff_vec3 ray, double x, double y, double depth) {
    if (depth > 0) {
        return depth > from->frustum.far;
    }
    const float *depths = from->source.layers[FF_LAYER_DEPTH];
    double farthest = from->frustum.far / ff_length(ray);
    int32_t right = FF_MIN((int32_t)x + 2, (int32_t)from->frustum.width - 1);
    int32_t bottom = FF_MIN((int32_t)y + 2, (int32_t)from->frustum.height - 1);
    bool beyond = false;
    for (int32_t row = FF_MAX((int32_t)y - 1, 0); row <= bottom; row++) {
        for (int32_t column = FF_MAX((int32_t)x - 1, 0); column <= right; column++) {
            beyond |= depths[ff_framebuffer_index(&from->source, column, row)] > farthest;
        }
    }
    return beyond;
}

static void filter_color(const ff_gathering *from, double x, double y, size_t target) {
    const ff_framebuffer *source = &from->source;
    size_t first = ff_framebuffer_index(source, (int32_t)x, (int32_t)y);
    size_t sources[] = {first, first + 1, first + source->row_pixels,
                        first + source->row_pixels + 1};
    float right = (float)(x - (int32_t)x);
    float down = (float)(y - (int32_t)y);
    float weights[] = {(1 - right) * (1 - down), right * (1 - down), (1 - right) * down,
                       right * down};
    if (source->layers[FF_LAYER_COLOR]) {
        ff_rgba light = {0};
        for (size_t at = 0; at < FF_COUNT(sources); at++) {
            light += ff_color_decode(ff_framebuffer_pixel(source, FF_LAYER_COLOR, sources[at])) *
                     weights[at];
        }
        ff_color_encode(light, ff_framebuffer_pixel(&from->target, FF_LAYER_COLOR, target));
    }
    if (source->layers[FF_LAYER_HDR]) {
        ff_vec3 light = {0};
        for (size_t at = 0; at < FF_COUNT(sources); at++) {
            ff_vec3 one = ff_vec3_of(ff_framebuffer_pixel(source, FF_LAYER_HDR, sources[at]));
            light = ff_add(light, ff_scale(one, weights[at]));
        }
        ff_vec3_store(light, ff_framebuffer_pixel(&from->target, FF_LAYER_HDR, target));
    }
}

static void copy_pixel(const ff_gathering *from, uint32_t layers, size_t source, size_t target) {
    for (; layers; layers &= layers - 1) {
        ff_layer layer = (ff_layer)__builtin_ctz(layers);
        void *out = ff_framebuffer_pixel(&from->target, layer, target);
        const void *in = ff_framebuffer_pixel(&from->source, layer, source);
        if (ff_layer_pixel_size(layer) == sizeof(uint32_t)) {
            memcpy(out, in, sizeof(uint32_t)); // a constant size saves a call
        } else {
            memcpy(out, in, ff_layer_pixel_size(layer));
        }
    }
}

void ff_gather(const ff_gathering *gathering) {
    const ff_frustum *frustum = &gathering->frustum;
    const ff_framebuffer *source = &gathering->source;
    ff_probe probe = {gathering->stage, frustum, source, !gathering->effects->wireframe.enabled};
    ff_probe_start(&probe);
    uint32_t layers = ff_framebuffer_layers(&gathering->target);
    uint32_t filtered = layers & ff_filtered_layers(gathering->effects);
    float *depths = gathering->target.layers[FF_LAYER_DEPTH];
    for (size_t at = 0; at < gathering->face->taps.count; at++) {
        const ff_tap *tap = &gathering->face->taps.items[at];
        ff_vec3 ray = FF_VEC3(tap->u, tap->v, 1);
        double x = FF_CLAMP(frustum->fx * ray.x + frustum->cx, 0, frustum->width - 2);
        double y = FF_CLAMP(frustum->fy * ray.y + frustum->cy, 0, frustum->height - 2);
        ff_sighting seen =
            source->layers[FF_LAYER_DEPTH] ? ff_probe_cast(&probe, ray, x, y) : (ff_sighting){0};
        seen.depth *= gathering->radial ? ff_length(ray) : 1;
        if (gathering->cut && source->layers[FF_LAYER_DEPTH] &&
            is_cut_off(gathering, ray, x, y, seen.depth)) {
            continue;
        }
        size_t target = ff_framebuffer_index(&gathering->target, tap->x, tap->y);
        copy_pixel(gathering, layers & ~filtered & ~FF_BIT(FF_LAYER_DEPTH), seen.index, target);
        if (depths) {
            depths[target] = (float)seen.depth;
        }
        if (filtered) {
            filter_color(gathering, x, y, target);
        }
    }
}
