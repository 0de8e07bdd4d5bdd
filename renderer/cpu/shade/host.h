// The part of shaders/lib that knows no material, as a class, with what it asks of its host.
#pragma once

extern "C" {
#include "renderer/cpu/shade/lighting.h"
}

#include "renderer/cpu/shade/dialect.h"

namespace ff_shading {

FF_INLINE vec2 centres_from(int32_t x, int32_t y) {
    return vec2(real(to_floats(lane_numbers() + x)) + 0.5F, (float)y + 0.5F);
}

// A pixel's place in each of the planes. It is within them.
FF_INLINE ints index_in(const ff_planes &planes, const vec2 &pixel) {
    return truncated(pixel.y.lanes) * planes.stride + truncated(pixel.x.lanes);
}

FF_INLINE real read_at(const ff_planes &planes, int channel, ints index) {
    return real(gather(planes.channels[channel], index));
}

FF_INLINE vec4 read_at(const ff_planes &planes, const vec2 &pixel) {
    ints index = index_in(planes, pixel);
    return vec4(read_at(planes, 0, index), read_at(planes, 1, index), read_at(planes, 2, index),
                read_at(planes, 3, index));
}

FF_INLINE vec4 read_row(const ff_planes &planes, int32_t x, int32_t y) {
    return vec4(
        real(load(ff_plane_at(&planes, 0, x, y))), real(load(ff_plane_at(&planes, 1, x, y))),
        real(load(ff_plane_at(&planes, 2, x, y))), real(load(ff_plane_at(&planes, 3, x, y))));
}

FF_INLINE void write_row(const ff_planes &planes, int32_t x, int32_t y, const vec4 &value) {
    store(ff_plane_at(&planes, 0, x, y), value.x.lanes);
    store(ff_plane_at(&planes, 1, x, y), value.y.lanes);
    store(ff_plane_at(&planes, 2, x, y), value.z.lanes);
    store(ff_plane_at(&planes, 3, x, y), value.w.lanes);
}

FF_INLINE vec4 sampled(const ff_sampler &sampler, const vec2 &uv, real level) {
    const floats place[3] = {uv.x.lanes, uv.y.lanes, level.lanes};
    floats values[4];
    ff_sample(&sampler, place, values);
    return vec4(values);
}

#define VIEW lighting.view
#define EFFECTS lighting.effects

// The view's features beyond POSSIBLE are known to be off, and their code is left out.
template <uint32_t POSSIBLE> struct ViewHost {
    const ff_lighting &lighting;
    const uint32_t view_features;

    ViewHost(const ff_lighting &given) : lighting(given), view_features(given.features & POSSIBLE) {
    }

    bool in_view(uint32_t feature) {
        return (view_features & feature & POSSIBLE) != 0;
    }

    vec4 atlas_texel(const vec2 &uv) {
        if (in_view(FF_RGBP_ATLAS)) {
            return sampled(lighting.atlas, uv, 0);
        }
        floats values[4];
        ff_sample_halves(&lighting.atlas, uv.x.lanes, uv.y.lanes, values);
        return vec4(values);
    }

    vec3 panorama_texel(const vec2 &uv, real level) {
        return vec3(sampled(lighting.panorama, uv, level));
    }

    // Premultiplied: the `image`, or if that is NULL the view's colour.
    vec4 background_at(const ff_sampler *image, const vec2 &pixel) {
        if (!image) {
            return VIEW.background;
        }
        const ff_float4 window = VIEW.window;
        real level = log2(
            max((float)image->layout.width * window.x, (float)image->layout.height * window.y));
        vec4 texel =
            sampled(*image, pixel * vec2(window.x, window.y) + vec2(window.z, window.w), level);
        return vec4(vec3(texel) * texel.w, texel.w);
    }
};

// A class that derives from a ViewHost starts with this.
#define USING_VIEW_HOST(base)                                                                      \
    using base::atlas_texel;                                                                       \
    using base::in_view;                                                                           \
    using base::lighting;                                                                          \
    using base::panorama_texel

} // namespace ff_shading
