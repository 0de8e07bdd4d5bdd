extern "C" {
#include "renderer/cpu/post/finish.h"

#include "renderer/cpu/lanes/compact.h"
}

#include "renderer/cpu/shade/host.h"

namespace ff_shading {
namespace {

FF_INLINE ints to_byte(real value) {
    return rounded(clamp(value, 0, 1).lanes * 255);
}

FF_INLINE ints to_bytes(const vec4 &color) {
    return to_byte(color.x) | shifted_left(to_byte(color.y), 8) |
           shifted_left(to_byte(color.z), 16) | shifted_left(to_byte(color.w), 24);
}

FF_INLINE vec4 from_bytes(ints bytes) {
    const floats channels[4] = {to_floats(byte_of(bytes, 0)), to_floats(byte_of(bytes, 1)),
                                to_floats(byte_of(bytes, 2)), to_floats(byte_of(bytes, 3))};
    return vec4(channels) * (1.0F / 255);
}

// Of a value that is not negative; those too small for a normal half float become 0.
FF_INLINE ints to_half(real value) {
    const ints bits = (ints)clamp(value, 0, 65504).lanes;
    return highest((bits + (0x1000 - (112 << 23))) >> 13, all_ints(0)) & (bits >= 113 << 23);
}

FF_INLINE void write_halves(void *to, const vec4 &color, int32_t count) {
    const ints low = to_half(color.x) | shifted_left(to_half(color.y), 16);
    const ints high = to_half(color.z) | shifted_left(to_half(color.w), 16);
    for (int32_t lane = 0; lane < count && lane < FF_LANES; lane++) {
        const int32_t texel[2] = {low[lane], high[lane]};
        memcpy((char *)to + sizeof texel * (size_t)lane, texel, sizeof texel);
    }
}

FF_INLINE void *pixel_in(const ff_destination &to, int32_t x, int32_t y, size_t size) {
    return (char *)to.pixels + size * ((size_t)y * to.row_pixels + (size_t)x);
}

struct Smoother {
    const ff_planes *rough;
    const ff_planes *values;

#include "shaders/lib/antialias.glsl"

    ints index_of(const vec2 &pixel) {
        return index_in(
            *values, min(max(pixel, 0), vec2((float)values->width - 1, (float)values->height - 1)));
    }

    vec4 picture_at(const vec2 &pixel) {
        return from_bytes(gather_ints(rough->channels[0], index_of(pixel)));
    }

    real value_at(const vec2 &pixel) {
        return read_at(*values, 0, index_of(pixel));
    }

    vec4 around(int32_t x, int32_t y) {
        const float *row = ff_plane_at(values, 0, x, y);
        const ints columns = lane_numbers() + x;
        return vec4(real(choose(columns == 0, load(row), load(row - 1))),
                    real(choose(columns == values->width - 1, load(row), load(row + 1))),
                    real(load(y > 0 ? row - values->stride : row)),
                    real(load(y + 1 < values->height ? row + values->stride : row)));
    }
};

struct Colors {
    vec4 lit, unlit, mapped;
};

template <uint32_t POSSIBLE = UINT32_MAX> struct Finisher : ViewHost<POSSIBLE> {
    USING_VIEW_HOST(ViewHost<POSSIBLE>);
    const ff_finish finish;
    const ff_area area;
    int32_t x = 0, y = 0; // of the vector that it works on

#include "shaders/lib/view.glsl"

#include "shaders/lib/display.glsl"
#include "shaders/lib/splat_cover.glsl"

    Finisher(const ff_finish *given, ff_area where)
        : ViewHost<POSSIBLE>{*given->lighting}, finish(*given), area(where) {
    }

    template <typename Function> void for_each(Function function) {
        for (y = area.top; y < area.bottom; y++) {
            for (x = area.left; x < area.right; x += FF_LANES) {
                function();
            }
        }
    }

    float *place_in(const ff_canvas &canvas, int channel, uint32_t sample) {
        return canvas.values + canvas.stride * (size_t)channel + (size_t)sample * FF_TILE_PIXELS +
               ((y - area.top) * FF_TILE_WIDTH + x - area.left);
    }

    vec4 read_canvas(const ff_canvas &canvas, int channel, uint32_t sample) {
        const float *from = place_in(canvas, channel, sample);
        return vec4(real(load(from)), real(load(from + canvas.stride)),
                    real(load(from + 2 * canvas.stride)), real(load(from + 3 * canvas.stride)));
    }

    void write_canvas(const ff_canvas &canvas, int channel, uint32_t sample, const vec4 &color) {
        float *to = place_in(canvas, channel, sample);
        store(to, color.x.lanes);
        store(to + canvas.stride, color.y.lanes);
        store(to + 2 * canvas.stride, color.z.lanes);
        store(to + 3 * canvas.stride, color.w.lanes);
    }

    // Each quarter of a pixel is tone-mapped apart, or the brightest would take the whole pixel and
    // leave edges jagged; but not with a glow, which has to be added before the tone map.
    Colors mean_of(const ff_canvas &canvas, bool maps) {
        Colors sum = {vec4(0), vec4(0), vec4(0)};
        bool quarters = maps && finish.rounds == 1 && canvas.samples > 1;
        for (uint32_t sample = 0; !canvas.blank && sample < canvas.samples; sample++) {
            vec4 lit = read_canvas(canvas, 0, sample);
            vec4 unlit = canvas.unlit ? read_canvas(canvas, 4, sample) : vec4(0);
            sum.lit += lit;
            sum.unlit += unlit;
            if (quarters && some(lit.w > 0)) {
                sum.mapped += mapped(lit, unlit, vec3(0));
            }
        }
        if (canvas.samples > 1) {
            float share = 1 / (float)canvas.samples;
            sum = {sum.lit * share, sum.unlit * share, sum.mapped * share};
        }
        if (maps && !quarters && some(sum.lit.w > 0)) {
            sum.mapped = mapped(sum.lit, sum.unlit, vec3(0));
        }
        return sum;
    }

    void add_to(const ff_planes &planes, vec4 &color) {
        if (planes.channels[0]) {
            color *= 1 / (float)finish.rounds;
            color += finish.round > 0 ? read_row(planes, x, y) : vec4(0);
            write_row(planes, x, y, color);
        }
    }

    vec4 background() {
        return this->background_at(finish.background, centres_from(x, y));
    }

    void write_bytes(ints bytes) {
        store_first(pixel_in(finish.color, x, y, 4), bytes, area.right - x);
        if (finish.values.channels[0]) {
            store(ff_plane_at(&finish.values, 0, x, y),
                  Smoother().value_of(from_bytes(bytes)).lanes);
        }
    }

    void write(const Colors &colors, const vec3 &glow) {
        vec4 behind = background();
        if (finish.hdr.pixels) {
            vec4 light = radiance_of(colors.lit, colors.unlit, glow, behind);
            for (int32_t lane = 0; lane < FF_LANES && x + lane < area.right; lane++) {
                const float pixel[3] = {light.x.lanes[lane], light.y.lanes[lane],
                                        light.z.lanes[lane]};
                memcpy(pixel_in(finish.hdr, x + lane, y, sizeof pixel), pixel, sizeof pixel);
            }
        }
        if (finish.color.pixels) {
            real ink = in_view(FF_INK) ? real(load(ff_plane_at(&finish.ink, 0, x, y))) : real(0);
            write_bytes(to_bytes(
                finished(colors.mapped, lit_share(colors.lit, colors.unlit), glow, ink, behind)));
        }
    }

    // Whether `write` would give the plain background alone.
    bool is_bare(const Colors &colors, const vec3 &glow) {
        return !finish.background && !finish.hdr.pixels && !some(colors.lit.w + total(glow) != 0) &&
               !(in_view(FF_INK) && some(real(load(ff_plane_at(&finish.ink, 0, x, y))) != 0));
    }

    ints bare_bytes() {
        return to_bytes(finished(vec4(0), 0, vec3(0), 0, VIEW.background));
    }
};

// The usual case, in short loops of which the processor overlaps several turns: one sample of lit
// colour, over a plain background.
FF_FLATTEN __attribute__((noinline)) void finish_plainly(const ff_finish *finish, ff_canvas canvas,
                                                         ff_area area) {
    Finisher<~(FF_GLOW | FF_INK)> self(finish, area);
    const ints bare = self.bare_bytes();
    const int32_t count = (area.right - area.left + FF_LANES - 1) / FF_LANES;
    for (self.y = area.top; self.y < area.bottom; self.y++) {
        vec4 colors[FF_TILE_WIDTH / FF_LANES];
        unsigned covered = 0;
        for (int32_t at = 0; at < count && !canvas.blank; at++) {
            self.x = area.left + at * FF_LANES;
            vec4 lit = self.read_canvas(canvas, 0, 0);
            if (some(lit.w > 0)) {
                colors[at] = self.mapped(lit, vec4(0), vec3(0));
                covered |= 1U << at;
            }
        }
        for (int32_t at = 0; at < count; at++) {
            self.x = area.left + at * FF_LANES;
            self.write_bytes(covered >> at & 1 ? to_bytes(self.finished(colors[at], 0, vec3(0), 0,
                                                                        self.VIEW.background))
                                               : bare);
        }
    }
}

} // namespace
} // namespace ff_shading

using namespace ff_shading;

FF_FLATTEN bool ff_add_canvas(const ff_finish *finish, const ff_canvas *canvas, ff_area area) {
    if (canvas->samples == 1 && !canvas->unlit && finish->color.pixels && !finish->hdr.pixels &&
        !finish->background && !(finish->lighting->features & (FF_GLOW | FF_INK))) {
        finish_plainly(finish, *canvas, area);
        return false;
    }
    Finisher<> self(finish, area);
    const ff_canvas own = *canvas;
    const bool glows = self.in_view(FF_GLOW);
    const bool last = finish->round + 1 == finish->rounds;
    const ints bare = self.bare_bytes();
    bool bright = false;
    self.for_each([&] {
        Colors colors = self.mean_of(own, !glows && self.finish.color.pixels);
        self.add_to(self.finish.lit, colors.lit);
        self.add_to(self.finish.unlit, colors.unlit);
        self.add_to(self.finish.mapped, colors.mapped);
        if (last && glows) {
            vec3 glow = self.glow_of(colors.lit, colors.unlit);
            bright |= some(self.total(glow) > 0);
            store(ff_plane_at(&self.finish.glow, 0, self.x, self.y), glow.x.lanes);
            store(ff_plane_at(&self.finish.glow, 1, self.x, self.y), glow.y.lanes);
            store(ff_plane_at(&self.finish.glow, 2, self.x, self.y), glow.z.lanes);
        } else if (last && self.finish.rounds == 1 && self.is_bare(colors, vec3(0))) {
            self.write_bytes(bare);
        } else if (last) {
            self.write(colors, vec3(0));
        }
    });
    return bright;
}

FF_FLATTEN void ff_finish_glowing(const ff_finish *finish, ff_area area) {
    Finisher<> self(finish, area);
    const ints bare = self.bare_bytes();
    self.for_each([&] {
        const ff_planes &planes = self.finish.glow;
        vec3 glow(real(load(ff_plane_at(&planes, 0, self.x, self.y))),
                  real(load(ff_plane_at(&planes, 1, self.x, self.y))),
                  real(load(ff_plane_at(&planes, 2, self.x, self.y))));
        Colors colors = {read_row(self.finish.lit, self.x, self.y),
                         self.finish.unlit.channels[0] ? read_row(self.finish.unlit, self.x, self.y)
                                                       : vec4(0)};
        if (self.is_bare(colors, glow)) {
            self.write_bytes(bare);
        } else {
            colors.mapped = self.mapped(colors.lit, colors.unlit, glow);
            self.write(colors, glow);
        }
    });
}

FF_FLATTEN void ff_lay_splats(const ff_finish *finish, const float *splats, bool under,
                              ff_area area, uint32_t sample, const ff_canvas *canvas) {
    Finisher<> self(finish, area);
    const ff_canvas source = {(float *)splats, FF_TILE_PIXELS};
    self.for_each([&] {
        const vec4 color = self.read_canvas(source, 0, 0);
        if (!some(color.w > 0)) {
            return;
        }
        vec4 lit = self.read_canvas(*canvas, 0, sample);
        vec4 unlit = self.read_canvas(*canvas, 4, sample);
        if (under) {
            const real share = color.w * max(1 - lit.w, 0);
            unlit += vec4(self.decoded(min(vec3(color) / max(color.w, 1e-6F), 1)), 1) * share;
            lit.w += share;
        } else {
            self.cover_with_splats(lit, unlit, self.background(), color);
        }
        self.write_canvas(*canvas, 0, sample, lit);
        self.write_canvas(*canvas, 4, sample, unlit);
    });
}

FF_FLATTEN void ff_write_backdrop(const ff_finish *finish, const ff_canvas *canvas, ff_area area,
                                  const ff_destination *to) {
    Finisher<> self(finish, area);
    self.for_each([&] {
        Colors colors = self.mean_of(*canvas, false);
        write_halves(pixel_in(*to, self.x, self.y, 8),
                     self.radiance_of(colors.lit, colors.unlit, vec3(0), self.background()),
                     area.right - self.x);
    });
}

FF_FLATTEN void ff_halve_backdrop(const ff_sampler *finer, int32_t width, int32_t height,
                                  ff_area area, void *texels) {
    const ff_destination to = {texels, (size_t)width};
    for (int32_t y = area.top; y < area.bottom; y++) {
        for (int32_t x = area.left; x < area.right; x += FF_LANES) {
            vec2 uv = centres_from(x, y) / vec2((float)width, (float)height);
            write_halves(pixel_in(to, x, y, 8), sampled(*finer, uv, 0), area.right - x);
        }
    }
}

// The pixels on edges are gathered into whole vectors first.
FF_FLATTEN void ff_smooth_edges(const ff_planes *rough, const ff_planes *values, ff_area area,
                                const ff_destination *to) {
    enum { COLUMN, ROW, HERE, AROUND, FACTS = AROUND + 4 };
    Smoother self = {rough, values};
    float edges[FACTS][2 * FF_LANES] = {};
    uint32_t count = 0;
    auto smooth = [&](uint32_t taken) {
        count -= taken;
        const floats around[4] = {load(edges[AROUND] + count), load(edges[AROUND + 1] + count),
                                  load(edges[AROUND + 2] + count), load(edges[AROUND + 3] + count)};
        vec2 pixel(real(load(edges[COLUMN] + count)), real(load(edges[ROW] + count)));
        const ints bytes =
            to_bytes(self.smooth_edge(pixel, real(load(edges[HERE] + count)), vec4(around)));
        for (uint32_t lane = 0; lane < taken; lane++) {
            *(int32_t *)pixel_in(*to, (int32_t)edges[COLUMN][count + lane],
                                 (int32_t)edges[ROW][count + lane], 4) = bytes[lane];
        }
    };
    for (int32_t y = area.top; y < area.bottom; y++) {
        for (int32_t x = area.left; x < area.right; x += FF_LANES) {
            store_first(pixel_in(*to, x, y, 4), load_ints(ff_plane_at(rough, 0, x, y)),
                        area.right - x);
            const real here(load(ff_plane_at(values, 0, x, y)));
            const vec4 around = self.around(x, y);
            unsigned found =
                bits_of(self.is_edge(here, around).lanes & (lane_numbers() < area.right - x));
            if (!found) {
                continue;
            }
            const vec2 pixel = centres_from(x, y);
            const real facts[FACTS] = {pixel.x,  pixel.y,  here,    around.x,
                                       around.y, around.z, around.w};
            FF_UNROLL for (int at = 0; at < FACTS; at++) {
                store_compact_floats(edges[at] + count, found, facts[at].lanes);
            }
            count += count_of(found);
            if (count >= FF_LANES) {
                smooth(FF_LANES);
            }
        }
    }
    if (count) {
        smooth(count);
    }
}
