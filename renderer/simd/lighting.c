// Each step is a loop over the group, so that the processor overlaps the vectors' long chains of
// square roots and divisions.
#include "renderer/simd/lighting.h"

#include "renderer/simd/atlas.h"
#include "renderer/simd/display.h"
#include "renderer/simd/pbr.h"

#ifdef FF_LANES

typedef struct {
    pbr surface;
    vectors position; // if there are lamps
    vectors radiance;
} site;

KERNEL vectors reflect_far_light(const ff_lighting *lighting, const pbr *surface) {
    vectors irradiance = all_of(lighting->ambient);
    vectors mirrored = irradiance;
    if (lighting->atlas) {
        floats intensity = all(lighting->ambient[3]);
        irradiance =
            sum(irradiance, scaled(atlas_irradiance(lighting, surface->normal), intensity));
        mirrored =
            sum(mirrored, scaled(atlas_radiance(lighting, lobe_peak(surface), surface->roughness),
                                 intensity));
    }
    return sum(product(surface->diffuse, irradiance), product(surface->reflectance, mirrored));
}

// `strength` where the light belongs to the pixel's setup.
KERNEL void add_light(site *lit, const ff_samples *samples, vectors to_light, floats strength,
                      const float color[3], float setup) {
    strength = both(strength, at_least(all(0.5F), magnitude(samples->setup - setup)));
    floats facing = least(strength, dot(lit->surface.normal, to_light));
    if (bits_of(at_least(all(0), facing)) != 0xFF) {
        vectors reflected = reflect_light(&lit->surface, to_light, strength);
        lit->radiance = sum(lit->radiance, product(all_of(color), reflected));
    }
}

KERNEL void add_lamp(site *lit, const ff_samples *samples, const ff_lamp_record *lamp) {
    vectors offset = lamp->directional > 0
                         ? all_of(lamp->to_light)
                         : sum(all_of(lamp->position), scaled(lit->position, all(-1)));
    floats squared = most(dot(offset, offset), all(1e-12F));
    floats fade = squared * lamp->inverse_range_squared;
    if (bits_of(at_least(fade, all(1))) == 0xFF) {
        return;
    }
    floats distance = _mm256_sqrt_ps(squared);
    vectors to_light = scaled(offset, 1 / distance);
    floats inside =
        between(dot(to_light, all_of(lamp->to_light)) * lamp->cone_scale + lamp->cone_offset, 0, 1);
    floats falloff = lamp->falloff[0] + distance * lamp->falloff[1] + squared * lamp->falloff[2];
    floats strength = most(1 - fade * fade, all(0)) * inside *
                      (lamp->cone_squared > 0 ? inside : all(1)) / most(falloff, all(1e-12F));
    add_light(lit, samples, to_light, strength, lamp->color, lamp->setup);
}

// Lamps whose range ends short of the box around the group are passed over.
static AVX2 void add_lamps(const ff_lighting *lighting, const ff_sample_group *group, site *sites) {
    vectors low = grey(all(INFINITY));
    vectors high = grey(all(-INFINITY));
    for (int at = 0; at < group->count; at++) {
        const ff_samples *samples = &group->samples[at];
        sites[at].position =
            scaled((vectors){{samples->ray[0], samples->ray[1], all(1)}}, samples->z);
        for (int axis = 0; axis < 3; axis++) {
            low.at[axis] = least(sites[at].position.at[axis], low.at[axis]);
            high.at[axis] = most(sites[at].position.at[axis], high.at[axis]);
        }
    }
    __m128 min = {-largest_lane(-low.at[0]), -largest_lane(-low.at[1]), -largest_lane(-low.at[2]),
                  -INFINITY};
    __m128 max = {largest_lane(high.at[0]), largest_lane(high.at[1]), largest_lane(high.at[2]),
                  INFINITY};
    for (const ff_lamp_record *lamp = lighting->lamps;
         lamp < lighting->lamps + lighting->lamp_count; lamp++) {
        __m128 place = _mm_loadu_ps((const float *)lamp);
        __m128 gap = place - _mm_min_ps(_mm_max_ps(place, min), max);
        gap *= gap;
        if ((gap[0] + gap[1] + gap[2]) * lamp->inverse_range_squared > 1) {
            continue;
        }
        for (int at = 0; at < group->count; at++) {
            add_lamp(&sites[at], &group->samples[at], lamp);
        }
    }
}

AVX2 void ff_light_samples(const ff_lighting *lighting, const ff_sample_group *group) {
    site sites[FF_GROUP_VECTORS];
    for (int at = 0; at < group->count; at++) {
        sites[at].surface = pbr_surface(&group->samples[at], group->specular);
    }
    for (int at = 0; at < group->count; at++) {
        const ff_samples *samples = &group->samples[at];
        vectors far = scaled(reflect_far_light(lighting, &sites[at].surface),
                             between(samples->occlusion, 0, 1));
        sites[at].radiance = group->emits ? sum(far, samples->emission) : far;
    }
    for (uint32_t sun = 0; sun < lighting->sun_count; sun++) {
        const float *direction = lighting->sun_directions[sun];
        for (int at = 0; at < group->count; at++) {
            add_light(&sites[at], &group->samples[at], all_of(direction), all(1),
                      lighting->sun_colors[sun], direction[3]);
        }
    }
    if (lighting->lamp_count) {
        add_lamps(lighting, group, sites);
    }
    for (int at = 0; at < group->count; at++) {
        write_lit(lighting, sites[at].radiance, &group->destinations[at * FF_LANES]);
    }
}

#endif
