extern "C" {
#include "renderer/cpu/post/filters.h"
}

#include "renderer/cpu/shade/host.h"

namespace ff_shading {
namespace {

#define PATCH(index) sky->patches[index]

// The pixels that lie so far from a vector of them, or the nearest that exist.
FF_INLINE real read_beside(const ff_planes &planes, int channel, int32_t x, int32_t y) {
    y = y < 0 ? 0 : y < planes.height ? y : planes.height - 1;
    const float *row = ff_plane_at(&planes, channel, 0, y);
    if (__builtin_expect(x >= 0 && x + FF_LANES <= planes.width, 1)) {
        return real(load(row + x));
    }
    return real(
        gather(row, lowest(highest(lane_numbers() + x, all_ints(0)), all_ints(planes.width - 1))));
}

template <int CHANNELS> FF_INLINE vec4 read_beside(const ff_planes &planes, int32_t x, int32_t y) {
    if (CHANNELS == 1) {
        return vec4(read_beside(planes, 0, x, y));
    }
    if (y >= 0 && y < planes.height && x >= 0 && x + FF_LANES <= planes.width) {
        return read_row(planes, x, y);
    }
    return vec4(read_beside(planes, 0, x, y), read_beside(planes, 1, x, y),
                read_beside(planes, 2, x, y), read_beside(planes, 3, x, y));
}

// Its source has so many channels.
template <int CHANNELS> struct Neighbours {
    ff_planes source = {};
    int32_t x = 0, y = 0; // of the vector that it works on

#include "shaders/lib/blur.glsl"

    vec4 source_beside(int right, int down) {
        return read_beside<CHANNELS>(source, x + right, y + down);
    }

    template <typename Function> void for_each(ff_area area, Function function) {
        for (y = area.top; y < area.bottom; y++) {
            for (x = area.left; x < area.right; x += FF_LANES) {
                function();
            }
        }
    }

    void write(const ff_planes &planes, int channel, real value) {
        store(ff_plane_at(&planes, channel, x, y), value.lanes);
    }

    real read(const ff_planes &planes, int channel) {
        return real(load(ff_plane_at(&planes, channel, x, y)));
    }
};

template <int CHANNELS> struct Filter : ViewHost<UINT32_MAX>, Neighbours<CHANNELS> {
    using Neighbours<CHANNELS>::source_beside;
    using Neighbours<CHANNELS>::source;
    using Neighbours<CHANNELS>::x;
    using Neighbours<CHANNELS>::y;
    ff_planes relief = {};
    const ff_sky_depths *sky = nullptr;

#include "shaders/lib/view.glsl"

#include "shaders/lib/environment.glsl"
#include "shaders/lib/shadow_filter.glsl"

#include "shaders/lib/contact.glsl"
#include "shaders/lib/creases.glsl"
#include "shaders/lib/denoise.glsl"
#include "shaders/lib/outline.glsl"
#include "shaders/lib/sky_occlusion.glsl"

    Filter(const ff_lighting *given, const ff_planes *shape) : ViewHost{*given}, relief(*shape) {
    }

    vec4 relief_beside(int right, int down) {
        return read_beside<4>(relief, x + right, y + down);
    }

    real depth_at(const vec2 &pixel) {
        return read_at(relief, 3, index_in(relief, pixel));
    }

    vec2 heights_at(const vec2 &texel) {
        ints index = index_in(source, texel);
        real high = read_at(source, 1, index);
        return vec2(some(high > 0) ? read_at(source, 0, index) : high, high);
    }

    real sky_nearness_at(int patch, ints index) {
        const ints pair =
            gather_ints(sky->depths + (int64_t)patch * sky->side * sky->side, index >> 1);
        const ints depth = choose_ints((index & 1) == 1, shifted_right(pair, 16), pair & 0xFFFF);
        return real(choose(depth == (int32_t)FF_SKY_NOTHING, all(-1e30F),
                           to_floats(depth) * (-1.0F / (FF_SKY_NOTHING - 1))));
    }

    ints sky_index(const vec2 &texel) {
        return truncated(texel.y.lanes) * sky->side + truncated(texel.x.lanes);
    }

    real sky_nearness(int patch, const vec2 &texel) {
        return sky_nearness_at(patch, sky_index(texel));
    }

    Texels sky_texels(int patch, const vec2 &first) {
        Texels texels;
        ints index = sky_index(first);
        for (int row = 0; row < 4; row++, index += sky->side) {
            texels.rows[row] =
                vec4(sky_nearness_at(patch, index), sky_nearness_at(patch, index + 1),
                     sky_nearness_at(patch, index + 2), sky_nearness_at(patch, index + 3));
        }
        return texels;
    }

    bool shows_something() {
        return some(this->read(relief, 3) != 0);
    }
};

} // namespace
} // namespace ff_shading

using namespace ff_shading;

#define ENTRY FF_FLATTEN void

ENTRY ff_find_creases(const ff_lighting *lighting, ff_area area, const ff_planes *relief,
                      const ff_planes *open) {
    Filter<1> filter(lighting, relief);
    filter.for_each(area, [&] {
        filter.write(*open, 0,
                     filter.shows_something()
                         ? filter.open_between_creases(centres_from(filter.x, filter.y),
                                                       read_row(*relief, filter.x, filter.y))
                         : real(1));
    });
}

ENTRY ff_find_sky_occlusion(const ff_lighting *lighting, const ff_sky_depths *sky, ff_area area,
                            const ff_openness *noisy) {
    Filter<4> filter(lighting, &noisy->relief);
    filter.sky = sky;
    filter.for_each(area, [&] {
        auto found = filter.sky_occlusion(centres_from(filter.x, filter.y),
                                          read_row(noisy->relief, filter.x, filter.y), sky->suns,
                                          filter.shows_something() ? sky->count : 0);
        write_row(noisy->occlusion, filter.x, filter.y, found.open);
        write_row(noisy->hidden, filter.x, filter.y, found.hidden);
    });
}

ENTRY ff_denoise(const ff_lighting *lighting, ff_area area, const ff_planes *relief,
                 const ff_planes *noisy, const ff_planes *mean) {
    auto denoised = [&](auto &filter) {
        return filter.shows_something() ? filter.denoised(centres_from(filter.x, filter.y))
                                        : filter.source_beside(0, 0);
    };
    if (noisy->channels[1]) {
        Filter<4> filter(lighting, relief);
        filter.source = *noisy;
        filter.for_each(area, [&] { write_row(*mean, filter.x, filter.y, denoised(filter)); });
        return;
    }
    Filter<1> filter(lighting, relief);
    filter.source = *noisy;
    filter.for_each(area, [&] {
        real value = denoised(filter).x;
        if (mean->channels[1]) {
            write_row(*mean, filter.x, filter.y, read_row(*mean, filter.x, filter.y) * value);
        } else {
            filter.write(*mean, 0, value);
        }
    });
}

ENTRY ff_find_ink(const ff_lighting *lighting, ff_area area, const ff_planes *relief, float share,
                  bool goes_on, const ff_planes *ink) {
    Filter<1> filter(lighting, relief);
    filter.for_each(area, [&] {
        filter.write(*ink, 0,
                     filter.ink_here() * share + (goes_on ? filter.read(*ink, 0) : real(0)));
    });
}

ENTRY ff_blur(ff_area area, bool down, const ff_planes *sharp, const ff_planes *blurred) {
    Neighbours<1> filter;
    filter.source = *sharp;
    if (down) {
        filter.for_each(area, [&] { filter.write(*blurred, 0, filter.blurred(0, 1).x); });
    } else {
        filter.for_each(area, [&] { filter.write(*blurred, 0, filter.blurred(1, 0).x); });
    }
}

ENTRY ff_find_contact(const ff_lighting *lighting, ff_area area, const ff_planes *heights,
                      const ff_planes *contact) {
    Filter<1> filter(lighting, heights);
    filter.source = *heights;
    filter.for_each(area, [&] {
        filter.write(*contact, 0,
                     filter.contact_at(centres_from(filter.x, filter.y), (float)heights->width));
    });
}
