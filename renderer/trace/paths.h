// A vector of paths, and how it is read from a wave and added to one.
#pragma once

#include "renderer/trace/sequence.h"
#include "renderer/trace/shading.h"

extern "C" {
#include "renderer/trace/wave.h"
}

namespace ff_shading {

constexpr float ENDLESS = __builtin_inff();
constexpr int32_t ONE_BOUNCE = 1 << 16;

struct Ray {
    vec3 origin;
    real near;
    vec3 direction;
    real far;
};

// As ff_path_state has them.
struct Path {
    mask present; // the other lanes repeat one of those
    Ray ray;
    vec3 weight;
    real density;
    vec3 absorption;
    real travelled, width, spread, blur, setup;
    ints flags, slot, number, counts;
    real worth;

    mask is(int32_t flag) const {
        return has(flags, flag);
    }

    ints hits() const {
        return counts & (ONE_BOUNCE - 1);
    }

    void set(int32_t flag, mask where) {
        flags |= where.lanes & flag;
    }

    void clear(int32_t flag, mask where) {
        flags &= ~(where.lanes & flag);
    }
};

FF_INLINE vec4 gather_vec4(const addresses &from, int64_t offset) {
    floats values[4];
    gather_quads(&from, offset, values);
    return vec4(values);
}

// Each lane's four numbers side by side.
struct Quads {
    quad rows[4][FF_LANES / 4];

    explicit Quads(const vec4 &value) {
        floats lanes[4] = {value.x.lanes, value.y.lanes, value.z.lanes, value.w.lanes};
        transpose_quads(lanes);
        memcpy(rows, lanes, sizeof rows);
    }

    const quad &of(int lane) const {
        return rows[lane % 4][lane / 4];
    }
};

#define FOR_EACH_LANE(lane, where)                                                                 \
    for (unsigned left_ = bits_of((where).lanes), lane = 0;                                        \
         left_ && (lane = __builtin_ctz(left_), true); left_ &= left_ - 1)

// Writes the chosen lanes as records of `size` bytes, one after another, or a part of each.
FF_INLINE void write_quads(void *to, size_t size, const vec4 &value, mask chosen) {
    const Quads quads(value);
    FOR_EACH_LANE(lane, chosen) {
        memcpy(to, &quads.of(lane), sizeof(quad));
        to = (char *)to + size;
    }
}

FF_INLINE real as_real(ints bits) {
    return real((floats)bits);
}

// Embree takes only finite rays.
FF_INLINE mask is_sound(const Ray &ray) {
    real length = dot(ray.direction, ray.direction);
    return length > 0.5F && length < 2 && dot(ray.origin, ray.origin) < 1e35F &&
           ray.near <= ray.far;
}

FF_INLINE void write_rays(ff_ray_span *to, const Ray &ray, mask chosen) {
    write_quads(to->origin, sizeof *to, vec4(ray.origin, ray.near), chosen);
    write_quads(to->direction, sizeof *to, vec4(ray.direction, ray.far), chosen);
}

FF_INLINE void add_paths(ff_paths &paths, const Path &path, mask chosen) {
    ff_path_state *to = &paths.states.items[paths.states.count];
    write_rays(&paths.rays.items[paths.rays.count], path.ray, chosen);
    write_quads(to->weight, sizeof *to, vec4(path.weight, path.density), chosen);
    write_quads(to->absorption, sizeof *to, vec4(path.absorption, path.travelled), chosen);
    write_quads(&to->width, sizeof *to, vec4(path.width, path.spread, path.blur, path.setup),
                chosen);
    write_quads(
        &to->flags, sizeof *to,
        vec4(as_real(path.flags), as_real(path.slot), as_real(path.number), as_real(path.counts)),
        chosen);
    write_quads(&to->worth, sizeof *to, vec4(path.worth), chosen);
    paths.rays.count = paths.states.count += (size_t)__builtin_popcount(bits_of(chosen.lanes));
}

// The places in a wave of the first of `count` chosen paths.
FF_INLINE lane_array places_of(const ff_keyed *chosen, uint32_t count) {
    lane_array places;
    for (uint32_t lane = 0; lane < FF_LANES; lane++) {
        places.at[lane] = (int32_t)chosen[FF_MIN(lane, count - 1)].index;
    }
    return places;
}

FF_INLINE Path read_paths(const ff_paths &paths, const lane_array &places, uint32_t count) {
    const addresses rays = addresses_of(paths.rays.items, places.at, sizeof(ff_ray_span));
    const addresses states = addresses_of(paths.states.items, places.at, sizeof(ff_path_state));
    const vec4 start = gather_vec4(rays, offsetof(ff_ray_span, origin));
    const vec4 way = gather_vec4(rays, offsetof(ff_ray_span, direction));
    const vec4 weight = gather_vec4(states, offsetof(ff_path_state, weight));
    const vec4 volume = gather_vec4(states, offsetof(ff_path_state, absorption));
    const vec4 cone = gather_vec4(states, offsetof(ff_path_state, width));
    const vec4 numbers = gather_vec4(states, offsetof(ff_path_state, flags));
    return {{lane_numbers() < (int32_t)count},
            {vec3(start), start.w, vec3(way), way.w},
            vec3(weight),
            weight.w,
            vec3(volume),
            volume.w,
            cone.x,
            cone.y,
            cone.z,
            cone.w,
            (ints)numbers.x.lanes,
            (ints)numbers.y.lanes,
            (ints)numbers.z.lanes,
            (ints)numbers.w.lanes,
            gather_vec4(states, offsetof(ff_path_state, worth)).x};
}

FF_INLINE ints slots_of(const Path &path, int sum) {
    return path.slot + sum * (int32_t)FF_SLOTS;
}

// `slots` are counted over all sums. What is not a number adds nothing.
FF_INLINE void add_to_sums(ff_wave &wave, ints slots, const vec4 &value, mask chosen) {
    const float most = 1e20F;
    const Quads quads(value);
    lane_array places;
    spill(&places, slots);
    FOR_EACH_LANE(lane, chosen && abs(value.x) + abs(value.y) + abs(value.z) < most) {
        wave.sums[places.at[lane]] += quads.of(lane);
    }
}

FF_INLINE void add_light(ff_wave &wave, const Path &path, const vec3 &light, mask chosen) {
    add_to_sums(wave, slots_of(path, FF_SUM_LIGHT), vec4(path.weight * light, 0), chosen);
}

// Of the paths that have yet to add to the albedo and the normal.
FF_INLINE void add_guides(ff_wave &wave, Path &path, const vec3 &albedo, const vec3 &normal,
                          mask chosen) {
    chosen = chosen && path.is(FF_PATH_UNGUIDED);
    if (some(chosen)) {
        const real grey = (path.weight.x + path.weight.y + path.weight.z) / 3;
        // The albedo must not have the noise of wavelengths.
        const vec3 weight = select(path.is(FF_PATH_DISPERSED), vec3(grey), path.weight);
        add_to_sums(wave, slots_of(path, FF_SUM_ALBEDO), vec4(weight * albedo, 0), chosen);
        add_to_sums(wave, slots_of(path, FF_SUM_NORMAL), vec4(normal * grey, grey), chosen);
        path.clear(FF_PATH_UNGUIDED, chosen);
    }
}

// Adds `light` to the slots if the ray is clear.
FF_INLINE void add_shadow_rays(ff_wave &wave, const Ray &ray, const vec3 &light, ints slots,
                               mask chosen) {
    real sum = light.x + light.y + light.z;
    chosen = chosen && sum > 0 && sum < 1e20F && is_sound(ray);
    write_rays(&wave.shadow_rays[wave.shadow_count], ray, chosen);
    write_quads(&wave.stakes[wave.shadow_count], sizeof(ff_shadow_stake),
                vec4(light, as_real(slots)), chosen);
    wave.shadow_count += (size_t)__builtin_popcount(bits_of(chosen.lanes));
}

// The shading source at work on a wave.
struct WaveShading : Shading {
    ff_wave &wave;
    const ff_tracing &tracing;

    WaveShading(const ff_local_lighting &given, ff_wave &own, const ff_look *look = nullptr)
        : Shading(given, look), wave(own), tracing(*own.tracing) {
    }

    vec2 draw(const Path &path, Draw what) {
        return draw_pair(path.number, what < DRAW_DIRECTION ? all_ints(0) : path.hits(), what,
                         tracing.settings.seed);
    }
};

} // namespace ff_shading
