#include "renderer/prepare/lights.h"

#include <stdlib.h>

#include "renderer/prepare/narrow.h"

static const double LEAST_CONE_FADE = 0.001; // in cosines, as KHR_lights_punctual has it

static bool is_wide(const ff_light *light) {
    return light->type == FF_LIGHT_AREA || ff_light_spread(light) > 0;
}

static bool is_bounded(const ff_light *light) {
    return light->relative_to != FF_RELATIVE_OBJECT && light->type != FF_LIGHT_DIRECTIONAL &&
           (light->range > 0 || light->type == FF_LIGHT_SPOT);
}

static void give_size(ff_lamp_record *record, const ff_stage_light *source,
                      const ff_affine *frame) {
    const ff_light *light = &source->light;
    ff_vec3 sides[2] = {source->half_sides[0], source->half_sides[1]};
    if (light->type == FF_LIGHT_AREA) {
        record->shape = FF_LAMP_RECTANGLE;
        record->color = ff_float3_of(ff_scale(ff_vec3_of(light->color), light->intensity));
    } else {
        ff_vec3 other = fabs(light->direction.y) < 0.9 ? FF_VEC3(0, 1, 0) : FF_VEC3(0, 0, 1);
        sides[0] =
            ff_scale(ff_normalize(ff_cross(other, light->direction)), ff_light_spread(light));
        sides[1] = ff_cross(light->direction, sides[0]);
        record->shape = FF_LAMP_DISC;
        record->radius = (float)ff_radians(light->angle / 2);
    }
    record->half_width = ff_float3_of(ff_affine_direction(frame, sides[0]));
    record->half_height = ff_float3_of(ff_affine_direction(frame, sides[1]));
}

ff_lamp_record ff_lamp_record_of(const ff_stage_light *source, const ff_affine *to_camera) {
    const ff_light *light = &source->light;
    bool directional = light->type == FF_LIGHT_DIRECTIONAL;
    const ff_affine *frame = light->relative_to == FF_RELATIVE_OBJECT ? &FF_IDENTITY : to_camera;
    ff_lamp_record record = {
        .position = ff_float3_of(ff_affine_point(frame, light->position)),
        .color = ff_float3_of(ff_scale(ff_vec3_of(light->color), light->intensity / M_PI)),
        .setup = (float)source->setup,
        .to_light = ff_float3_of(ff_affine_direction(frame, ff_scale(light->direction, -1))),
        .falloff = {directional, 0, !directional},
        .directional = directional,
        .cone_offset = 1,
        .on_object = light->relative_to == FF_RELATIVE_OBJECT};
    if (!directional && light->range > 0) {
        record.inverse_range_squared = 1 / (light->range * light->range);
    }
    if (!directional && light->attenuation.given) {
        record.falloff = ff_float3_of(light->attenuation.value);
    }
    if (light->type == FF_LIGHT_SPOT) {
        double outer = cos(ff_radians(light->outer_angle));
        double scale = 1 / fmax(cos(ff_radians(light->inner_angle)) - outer, LEAST_CONE_FADE);
        record.cone_scale = (float)scale;
        record.cone_offset = (float)(-outer * scale);
        record.cone_squared = light->cone == FF_CONE_GLTF;
    }
    if (is_wide(light)) {
        give_size(&record, source, frame);
    }
    return record;
}

static ff_light_volume volume_of(const ff_light *light, const ff_affine *to_camera) {
    return (ff_light_volume){.position = ff_affine_point(to_camera, light->position),
                             .axis = ff_affine_direction(to_camera, light->direction),
                             .range = light->range > 0 ? light->range : INFINITY,
                             .angle = light->type == FF_LIGHT_SPOT ? ff_radians(light->outer_angle)
                                                                   : M_PI};
}

static void add_sun(ff_view_record *view, const ff_lamp_record *sun) {
    view->sun_direction[view->sun_count] =
        (ff_float4){sun->to_light.x, sun->to_light.y, sun->to_light.z, sun->setup};
    view->sun_color[view->sun_count++] =
        (ff_float4){sun->color.x, sun->color.y, sun->color.z, (float)sun->shadow};
}

static uint32_t lamp_features(const ff_light *light) {
    if (light->relative_to == FF_RELATIVE_OBJECT) {
        return FF_LAMPS | FF_LAMP_SHAPES | FF_OBJECT_LIGHTS;
    }
    return FF_LAMPS |
           (light->type != FF_LIGHT_POINT || light->attenuation.given ? FF_LAMP_SHAPES : 0);
}

bool ff_lights_prepare(const ff_stage *stage, const ff_affine *to_camera, ff_view_record *view,
                       ff_lamps *lamps, uint32_t *features) {
    lamps->records.count = 0;
    lamps->volumes.count = 0;
    if (!ff_array_reserve(&lamps->records, stage->lights.count) ||
        !ff_array_reserve(&lamps->volumes, stage->lights.count)) {
        return false;
    }
    *features |= stage->setup_count > 1 ? FF_LIGHT_SETUPS : 0;
    for (int bounded = 0; bounded < 2; bounded++) {
        int shadows = 0;
        for (size_t at = 0; at < stage->lights.count; at++) {
            const ff_light *light = &stage->lights.items[at].light;
            int shadow = ff_light_casts(light) ? shadows++ : -1;
            if (is_bounded(light) != bounded) {
                continue;
            }
            ff_lamp_record record = ff_lamp_record_of(&stage->lights.items[at], to_camera);
            record.shadow = shadow;
            if (record.directional && !record.on_object && !is_wide(light) &&
                view->sun_count < FF_MOST_SUNS) {
                add_sun(view, &record);
                continue;
            }
            *features |= lamp_features(light) | (is_wide(light) ? FF_WIDE_LIGHTS : 0);
            lamps->records.items[lamps->records.count++] = record;
            if (bounded) {
                lamps->volumes.items[lamps->volumes.count++] = volume_of(light, to_camera);
            }
        }
        *features |= shadows ? FF_SHADOWS : 0;
    }
    return true;
}

void ff_lamps_free(ff_lamps *lamps) {
    free(lamps->records.items);
    free(lamps->volumes.items);
}
