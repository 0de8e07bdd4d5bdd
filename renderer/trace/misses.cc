// What paths find apart from surfaces: lamps with a size, the sky, the background and the ground.
#include "renderer/trace/lights.h"

namespace ff_shading {
namespace {

struct Misses : Lights {
    using Lights::Lights;

    // `density` is that of aiming at the lamp from where the path's direction was chosen.
    void add_lamp(const Path &path, const ff_lamp_record &lamp, mask met, const vec3 &radiance,
                  real density) {
        mask sharp = path.density >= FF_SHARP;
        met = met && path.present && path.setup == lamp.setup && !path.is(FF_PATH_SHADOW) &&
              !(sharp && path.is(FF_PATH_THROUGH)) && (sharp || everywhere(is_shared(lamp)));
        if (some(met)) {
            add_light(wave, path, radiance * share_of(path.density, density), met);
        }
    }

    void cross_rectangle(const Path &path, real end, const ff_lamp_record &lamp) {
        const Ray &ray = path.ray;
        const vec3 width = lamp.half_width;
        const vec3 height = lamp.half_height;
        vec3 offset = vec3(lamp.position) - ray.origin;
        real cosine = dot(ray.direction, vec3(lamp.to_light));
        real distance = dot(offset, vec3(lamp.to_light)) / cosine;
        vec3 point = ray.direction * distance - offset;
        mask met = cosine > 0 && distance > ray.near && distance < end &&
                   abs(dot(point, width)) < dot(width, width) &&
                   abs(dot(point, height)) < dot(height, height);
        if (some(met)) {
            vec3 dimmed = exp(-path.absorption * (distance - ray.near));
            distance += path.travelled;
            add_lamp(path, lamp, met,
                     dimmed * vec3(lamp.color) * lamp_fade(lamp, dot(offset, offset)),
                     distance * distance / (4 * length(cross(width, height)) * cosine));
        }
    }

    void cross_disc(const Path &path, real end, const ff_lamp_record &lamp) {
        const float depth = disc_depth(lamp);
        vec3 aside = path.ray.direction - vec3(lamp.to_light);
        add_lamp(path, lamp, end == ENDLESS && dot(aside, aside) < 2 * depth,
                 vec3(lamp.color) / (depth * (2 - depth)), 1 / (2 * PI * depth));
    }

    FF_FLATTEN void cross_lamps(const ff_keyed *chosen, uint32_t count) {
        const lane_array places = places_of(chosen, count);
        const Path path = read_paths(wave.paths, places, count);
        real end;
        for (int lane = 0; lane < FF_LANES; lane++) {
            const ff_ray_hit &hit = wave.hits.items[places.at[lane]];
            end.lanes[lane] = hit.item == FF_NO_INDEX ? ENDLESS : hit.t;
        }
        for (size_t at = 0; at < tracing.suns.count; at++) {
            const ff_lamp_record &sun = tracing.suns.items[at];
            if (sun.shape == FF_LAMP_DISC && !sun.on_object) {
                cross_disc(path, end, sun);
            }
        }
        for (size_t at = 0; at < tracing.lamps.count; at++) {
            const ff_lamp_record &lamp = tracing.lamps.items[at];
            if (lamp.shape == FF_LAMP_RECTANGLE && !lamp.on_object) {
                cross_rectangle(path, end, lamp);
            }
        }
    }

    void light_ground(const Path &path, const Receiver &ground, const Arrival &arrival,
                      real share) {
        vec3 light = arrival.light *
                     (max(dot(arrival.direction, ground.normal), 0) * share * total(path.weight));
        add_to_sums(wave, slots_of(path, FF_SUM_GROUND), vec4(light, 0), path.present);
        add_shadow_rays(
            wave,
            {ground.position, 0, arrival.direction, select(arrival.casts, arrival.distance, 0)},
            light, slots_of(path, FF_SUM_ARRIVED), path.present);
    }

    // The ground shows only how much of its light is lost.
    void meet_ground(Path path, mask open) {
        const vec3 up(tracing.ground);
        real height = dot(path.ray.origin, up) + tracing.ground.w;
        real descent = -dot(path.ray.direction, up);
        path.present = open && descent > 1e-6F && height > 0;
        if (!some(path.present)) {
            return;
        }
        Receiver ground = {path.ray.origin + path.ray.direction * (height / descent), up, up,
                           everywhere(false), 0};
        if (in_view(FF_ENVIRONMENT) || some(total(VIEW.ambient) > 0)) {
            Arrival even;
            even.direction =
                out_of_frame(any_frame(up), cosine_direction(draw(path, DRAW_DIRECTION)));
            even.distance = ENDLESS;
            even.casts = everywhere(true);
            real cosine = max(dot(even.direction, up), 1e-6F);
            even.light = sky_radiance(even.direction, sky_angle()) / cosine;
            light_ground(path, ground, even, share_of(cosine / PI, sky_density(even.direction)));
        }
        if (aims_at_sky()) {
            Arrival sky = choose_sky(draw(path, DRAW_SKY));
            light_ground(path, ground, sky, share_of(sky.density, dot(sky.direction, up) / PI));
        }
        const ff_lamp_set sets[] = {tracing.suns, tracing.lamps};
        for (const ff_lamp_set &lamps : sets) {
            if (lamps.count > 0) {
                light_ground(
                    path, ground,
                    choose_lamp(lamps, ground, draw(path, DRAW_LAMP), draw(path, DRAW_CHOICES).x),
                    1);
            }
        }
    }

    void meet_sky(const Path &path, mask chosen) {
        mask direct = path.is(FF_PATH_DIRECT);
        mask aimed = path.density < FF_SHARP;
        vec3 light =
            sky_radiance(path.ray.direction,
                         select(aimed, sky_angle(), min(path.spread, sky_angle() + path.blur)));
        if (some(chosen && direct)) {
            add_to_sums(wave, slots_of(path, FF_SUM_OPEN), vec4(light, 0), chosen && direct);
            chosen = chosen && !direct;
        }
        if (some(chosen && aimed)) {
            light *= share_of(path.density, sky_density(path.ray.direction));
        }
        add_light(wave, path, light, chosen);
    }

    FF_FLATTEN void end_paths(const ff_keyed *chosen, uint32_t count) {
        Path path = read_paths(wave.paths, places_of(chosen, count), count);
        mask shadow = path.present && path.is(FF_PATH_SHADOW);
        if (some(shadow)) {
            add_to_sums(wave, path.slot, vec4(path.weight, 0), shadow && !path.is(FF_PATH_PROBE));
        }
        mask direct = path.present && path.is(FF_PATH_DIRECT);
        // To the denoiser all that lies beyond glass or a mirror is white. Were it the sky's
        // colour, the albedo would have the noise of which way each path took.
        add_guides(wave, path, vec3(1), vec3(0), path.present && !shadow && !direct);
        mask open = tracing.shows_sky ? direct : path.present && path.is(FF_PATH_THROUGH);
        if (some(open)) {
            add_to_sums(wave, slots_of(path, FF_SUM_OPEN), vec4(0, 0, 0, 1), direct);
            add_to_sums(wave, slots_of(path, FF_SUM_THROUGH), vec4(path.weight, 0),
                        open && !direct);
            if (in_view(FF_GROUND)) {
                meet_ground(path, open);
            }
        }
        mask lit = path.present && !shadow && (!open || everywhere(tracing.shows_sky));
        if (some(lit)) {
            meet_sky(path, lit);
        }
    }
};

} // namespace
} // namespace ff_shading

using namespace ff_shading;

void ff_cross_lamps(ff_wave *wave, const ff_keyed *chosen, uint32_t count) {
    const ff_local_lighting local = {&wave->tracing->lighting};
    Misses misses(local, *wave);
    for (uint32_t at = 0; at < count; at += FF_LANES) {
        misses.cross_lamps(chosen + at, count - at);
    }
}

void ff_end_paths(ff_wave *wave, const ff_keyed *chosen, uint32_t count) {
    static const ff_float4 NOWHERE[3] = {}; // lights on objects do not reach the ground
    const ff_local_lighting local = {&wave->tracing->lighting};
    Misses misses(local, *wave);
    for (const ff_float4 *&rows : misses.objects) {
        rows = NOWHERE;
    }
    for (uint32_t at = 0; at < count; at += FF_LANES) {
        misses.end_paths(chosen + at, count - at);
    }
}
