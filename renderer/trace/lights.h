// Chooses directions to the sky, to lamps and to emitters, and tells how likely each would be.
#pragma once

#include "renderer/trace/paths.h"

namespace ff_shading {

// A point that is to be lit.
struct Receiver {
    vec3 position;
    vec3 face, normal; // of the side that is seen
    mask two_sided;    // light from behind counts too
    real setup;
};

// Light from one direction.
struct Arrival {
    vec3 direction;
    real distance;
    vec3 light;   // for reflect_light, over the chance that it is chosen
    real density; // of the direction; FF_SHARP if no scattered ray counts this light
    mask casts;   // shadows
    mask point;   // it has no size, so no mirror's ray can find it
};

struct Lights : WaveShading {
    using WaveShading::WaveShading;
    const ff_float4 *objects[FF_LANES] = {}; // with FF_OBJECT_LIGHTS, the rows of each lane's node

    // The last place in `shares`, of `count` from `first`, that is not above `random`; which is
    // then made a new random number. `chance` is that of the place.
    static ints find_share(const float *shares, ints first, int32_t count, real &random,
                           real &chance) {
        ints place = first;
        for (; count > 1; count -= count / 2) {
            place += (gather(shares, place + count / 2) <= random.lanes) & count / 2;
        }
        real start(gather(shares, place));
        chance = real(gather(shares, place + 1)) - start;
        random = clamp((random - start) / chance, 0, 0.99999F);
        return place - first;
    }

    bool aims_at_sky() {
        return tracing.sky->row_shares != nullptr;
    }

    // The width of the sky's cells, to which it is blurred where it lights surfaces.
    float sky_angle() {
        return PI / (float)FF_MAX(tracing.sky->rows, 1);
    }

    real cell_density(real chance, real v) {
        return chance / (sky_angle() * sky_angle() * max(sin(v * PI), 1e-4F));
    }

    real sky_density(const vec3 &direction) {
        const ff_sky_table &sky = *tracing.sky;
        if (!aims_at_sky()) {
            return 0;
        }
        const float rows = (float)sky.rows;
        vec2 uv = panorama_uv(direction);
        ints row = truncated(clamp(uv.y * rows, 0, rows - 1).lanes);
        ints cell =
            row * (2 * sky.rows + 1) + truncated(clamp(uv.x * 2 * rows, 0, 2 * rows - 1).lanes);
        return cell_density(
            real((gather(sky.row_shares, row + 1) - gather(sky.row_shares, row)) *
                 (gather(sky.cell_shares, cell + 1) - gather(sky.cell_shares, cell))),
            uv.y);
    }

    Arrival choose_sky(vec2 random) {
        const ff_sky_table &sky = *tracing.sky;
        vec2 chances;
        ints row = find_share(sky.row_shares, all_ints(0), sky.rows, random.y, chances.y);
        ints column = find_share(sky.cell_shares, row * (2 * sky.rows + 1), 2 * sky.rows, random.x,
                                 chances.x);
        vec2 uv = (vec2(real(to_floats(column)), real(to_floats(row))) + random) /
                  vec2((float)(2 * sky.rows), (float)sky.rows);
        vec3 direction = unit(panorama_direction(uv));
        real density = cell_density(chances.x * chances.y, uv.y);
        return {direction, ENDLESS,          sky_radiance(direction, sky_angle()) / (PI * density),
                density,   everywhere(true), everywhere(false)};
    }

    // Whether rays that rough surfaces scatter count a lamp with a size, as well as aimed ones.
    static bool is_shared(const ff_lamp_record &lamp) {
        return lamp.shape != FF_LAMP_POINT && lamp.shadow == 0 && !lamp.on_object;
    }

    // 1 - cos(radius).
    static float disc_depth(const ff_lamp_record &lamp) {
        float sine = __builtin_sinf(lamp.radius / 2);
        return FF_MAX(2 * sine * sine, 1e-12F);
    }

    vec3 lamp_vector(const ff_lamp_record &lamp, const vec3 &vector, bool is_point) {
        if (!lamp.on_object) {
            return vector;
        }
        addresses from;
        memcpy(from.at, objects, sizeof from.at);
        const vec4 rows[3] = {gather_vec4(from, 0), gather_vec4(from, sizeof(ff_float4)),
                              gather_vec4(from, 2 * sizeof(ff_float4))};
        return is_point ? moved(ROWS(rows), vector) : turned(ROWS(rows), vector);
    }

    void arrive_from_sun(const ff_lamp_record &lamp, const vec2 &random, Arrival &arrival) {
        arrival.distance = ENDLESS;
        if (lamp.shape == FF_LAMP_DISC) {
            const float depth = disc_depth(lamp);
            real drop = random.x * depth;
            arrival.direction =
                out_of_frame(any_frame(arrival.direction),
                             vec3(on_circle(random.y) * sqrt(drop * (2 - drop)), 1 - drop));
            arrival.light *= 2 / (2 - depth);
            arrival.density = 1 / (2 * PI * depth);
        }
    }

    void arrive_from_lamp(const ff_lamp_record &lamp, const vec3 &position, const vec2 &random,
                          Arrival &arrival) {
        const vec3 axis = arrival.direction;
        vec3 offset = lamp_vector(lamp, lamp.position, true) - position;
        arrival.light *= lamp_fade(lamp, dot(offset, offset));
        real area = 0;
        if (lamp.shape == FF_LAMP_RECTANGLE) {
            vec3 width = lamp_vector(lamp, lamp.half_width, false);
            vec3 height = lamp_vector(lamp, lamp.half_height, false);
            offset += width * (2 * random.x - 1) + height * (2 * random.y - 1);
            area = 4 * length(cross(width, height));
        }
        real squared = max(dot(offset, offset), 1e-12F);
        arrival.distance = sqrt(squared);
        arrival.direction = offset / arrival.distance;
        if (lamp.shape == FF_LAMP_RECTANGLE) {
            real solid_angle = area * max(dot(arrival.direction, axis), 0) / squared;
            arrival.light *= solid_angle / PI;
            arrival.density = 1 / max(solid_angle, 1 / FF_SHARP);
        } else {
            arrival.light *= lamp_falloff(lamp, dot(arrival.direction, axis), arrival.distance);
        }
    }

    Arrival arrive_from(const ff_lamp_record &lamp, const Receiver &receiver, const vec2 &random) {
        Arrival arrival;
        arrival.direction =
            lamp.on_object ? unit(lamp_vector(lamp, lamp.to_light, false)) : vec3(lamp.to_light);
        arrival.light = select(receiver.setup == lamp.setup, vec3(lamp.color), vec3(0));
        if (lamp.directional) {
            arrive_from_sun(lamp, random, arrival);
        } else {
            arrive_from_lamp(lamp, receiver.position, random, arrival);
        }
        arrival.density = is_shared(lamp) ? arrival.density : FF_SHARP;
        arrival.casts = everywhere(lamp.shadow == 0);
        arrival.point = everywhere(lamp.shape == FF_LAMP_POINT);
        return arrival;
    }

    real worth_of(const Arrival &arrival, const Receiver &receiver) {
        const float least = 0.05F; // a highlight may be bright where little falls on the surface
        real cosine = abs(dot(arrival.direction, receiver.normal)) + least;
        return select(receiver.two_sided || dot(arrival.direction, receiver.face) > 0,
                      clamp(total(arrival.light) * cosine, 0, 1e30F), 0);
    }

    // One of the lamps, each as often as it would be bright if nothing were in the way.
    Arrival choose_lamp(ff_lamp_set lamps, const Receiver &receiver, const vec2 &random,
                        real choice) {
        Arrival chosen = arrive_from(lamps.items[0], receiver, random);
        if (lamps.count == 1) {
            return chosen;
        }
        real worth = worth_of(chosen, receiver);
        real all_worth = worth;
        for (size_t at = 1; at < lamps.count; at++) {
            all_worth += worth_of(arrive_from(lamps.items[at], receiver, random), receiver);
        }
        real rest = choice * all_worth - worth;
        for (size_t at = 1; at < lamps.count && some(rest >= 0 && all_worth > 0); at++) {
            Arrival own = arrive_from(lamps.items[at], receiver, random);
            real own_worth = worth_of(own, receiver);
            mask taken = rest >= 0 && own_worth > 0;
            chosen = {select(taken, own.direction, chosen.direction),
                      select(taken, own.distance, chosen.distance),
                      select(taken, own.light, chosen.light),
                      select(taken, own.density, chosen.density),
                      (taken && own.casts) || (!taken && chosen.casts),
                      (taken && own.point) || (!taken && chosen.point)};
            worth = select(taken, own_worth, worth);
            rest -= own_worth;
        }
        chosen.light *= select(worth > 0, all_worth / worth, 0);
        return chosen;
    }

    bool aims_at_emitters() {
        return tracing.emitters->shares.count > 0;
    }

    // As if the emitter's radiance were 1.
    Arrival choose_emitter(const vec3 &position, vec2 random) {
        const ff_emitters &emitters = *tracing.emitters;
        real chance;
        lane_array places;
        spill(&places, find_share(emitters.shares.items, all_ints(0),
                                  (int32_t)emitters.triangles.count, random.x, chance));
        const addresses from =
            addresses_of(emitters.triangles.items, places.at, sizeof(ff_emitter));
        const vec4 corner = gather_vec4(from, offsetof(ff_emitter, corner));
        const vec4 first = gather_vec4(from, offsetof(ff_emitter, first));
        const vec3 second(gather_vec4(from, offsetof(ff_emitter, second)));
        vec3 offset = vec3(corner) - position + mix(vec3(first), second, random.y) * sqrt(random.x);
        real distance = length(offset);
        vec3 direction = offset / distance;
        real facing = -dot(direction, unit(cross(vec3(first), second)));
        real density = corner.w * distance * distance / abs(facing);
        return {direction,
                distance,
                vec3(select(facing > 0 || first.w > 0, 1 / (PI * density), 0)),
                density,
                everywhere(true),
                everywhere(false)};
    }
};

} // namespace ff_shading
