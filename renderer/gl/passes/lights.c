#include "renderer/gl/passes/lights.h"

#include <stdlib.h>

#include "renderer/gl/passes/shadows.h"

static const double LEAST_CONE_FADE = 0.001; // in cosines, as KHR_lights_punctual has it

static bool is_sun(const ff_light *light, uint32_t suns_so_far) {
    return light->type == FF_LIGHT_DIRECTIONAL && light->relative_to != FF_RELATIVE_OBJECT &&
           suns_so_far < FF_MAX_SUNS;
}

static bool is_bounded(const ff_light *light) {
    return light->relative_to != FF_RELATIVE_OBJECT && light->type != FF_LIGHT_DIRECTIONAL &&
           (light->range > 0 || light->type == FF_LIGHT_SPOT);
}

ff_light_summary ff_lights_summarise(const ff_stage *stage) {
    ff_light_summary summary = {.setups = stage->setup_count > 1};
    for (size_t at = 0; at < stage->lights.count; at++) {
        const ff_light *light = &stage->lights.items[at].light;
        summary.shadows += ff_light_casts(light);
        if (is_sun(light, summary.suns)) {
            summary.suns++;
            continue;
        }
        summary.lamps++;
        summary.bounded |= is_bounded(light);
        summary.on_objects |= light->relative_to == FF_RELATIVE_OBJECT;
        summary.shapes |=
            light->type != FF_LIGHT_POINT || light->attenuation.given || ff_light_casts(light);
    }
    summary.shapes |= summary.on_objects;
    return summary;
}

static ff_lamp_record record_of(const ff_stage_light *source, const ff_affine *to_camera) {
    const ff_light *light = &source->light;
    bool directional = light->type == FF_LIGHT_DIRECTIONAL;
    ff_lamp_record record = {.setup = (float)source->setup,
                             .falloff = {directional, 0, !directional},
                             .directional = directional,
                             .cone_offset = 1,
                             .on_object = light->relative_to == FF_RELATIVE_OBJECT};
    const ff_affine *frame = light->relative_to == FF_RELATIVE_OBJECT ? &FF_IDENTITY : to_camera;
    ff_vec3_store(ff_affine_point(frame, light->position), record.position);
    ff_vec3_store(ff_affine_direction(frame, ff_scale(light->direction, -1)), record.to_light);
    ff_vec3_store(ff_scale(ff_vec3_of(light->color), light->intensity / M_PI), record.color);
    if (!directional && light->range > 0) {
        record.inverse_range_squared = 1 / (light->range * light->range);
    }
    if (!directional && light->attenuation.given) {
        ff_vec3_store(light->attenuation.value, record.falloff);
    }
    if (light->type == FF_LIGHT_SPOT) {
        double outer = cos(ff_radians(light->outer_angle));
        double scale = 1 / fmax(cos(ff_radians(light->inner_angle)) - outer, LEAST_CONE_FADE);
        record.cone_scale = (float)scale;
        record.cone_offset = (float)(-outer * scale);
        record.cone_squared = light->cone == FF_CONE_GLTF;
    }
    return record;
}

static ff_light_volume volume_of(const ff_light *light, const ff_lamp_record *record) {
    return (ff_light_volume){.position = ff_vec3_of(record->position),
                             .axis = ff_scale(ff_vec3_of(record->to_light), -1),
                             .range = light->range > 0 ? light->range : INFINITY,
                             .angle = light->type == FF_LIGHT_SPOT ? ff_radians(light->outer_angle)
                                                                   : M_PI};
}

static void set_sun(ff_view_block *view, uint32_t sun, const ff_lamp_record *record) {
    memcpy(view->sun_direction[sun], record->to_light, sizeof record->to_light);
    memcpy(view->sun_color[sun], record->color, sizeof record->color);
    view->sun_direction[sun][3] = record->setup;
    view->sun_color[sun][3] = record->shadow;
}

static void list_by_cell(ff_gl_lights *lights, ff_gl *gl, const ff_projection *projection,
                         const ff_box *receivers, uint32_t first_bounded, ff_view_block *view) {
    ff_light_grid *grid = &lights->grid;
    ff_box seen = ff_box_transform(receivers, &projection->to_camera);
    if (!ff_gl_require(gl,
                       ff_light_grid_build(grid, &projection->frustum, &seen, lights->volumes.items,
                                           lights->volumes.count, first_bounded))) {
        return;
    }
    view->cells[0] = 1.0F / (float)grid->cell_pixels;
    view->cells[1] = (float)grid->slice_scale;
    view->cells[2] = (float)grid->slice_offset;
    memcpy(view->grid, grid->cells, sizeof grid->cells);
    ff_gl_fill_table(gl, &lights->cell_table, GL_R32UI, grid->table.items,
                     grid->table.count * sizeof *grid->table.items);
}

void ff_gl_lights_update(ff_gl_lights *lights, ff_gl *gl, const ff_stage *stage,
                         const ff_projection *projection, const ff_box *receivers,
                         ff_view_block *view) {
    ff_light_summary summary = ff_lights_summarise(stage);
    size_t count = summary.lamps;
    if (!ff_gl_require(gl, ff_array_reserve(&lights->lamps, count) &&
                               ff_array_reserve(&lights->volumes, count))) {
        return;
    }
    // Unbounded lamps fill the table from the front, bounded ones follow.
    uint32_t suns = 0;
    uint32_t shadows = 0;
    uint32_t unbounded = 0;
    for (size_t at = 0; at < stage->lights.count; at++) {
        unbounded += !is_bounded(&stage->lights.items[at].light);
    }
    unbounded -= summary.suns;
    lights->lamps.count = 0;
    lights->volumes.count = 0;
    for (size_t at = 0; at < stage->lights.count; at++) {
        const ff_light *light = &stage->lights.items[at].light;
        ff_lamp_record record = record_of(&stage->lights.items[at], &projection->to_camera);
        record.shadow = ff_light_casts(light) ? (float)shadows++ : -1;
        if (is_sun(light, suns)) {
            set_sun(view, suns++, &record);
        } else if (is_bounded(light)) {
            lights->lamps.items[unbounded + lights->volumes.count] = record;
            lights->volumes.items[lights->volumes.count++] = volume_of(light, &record);
        } else {
            lights->lamps.items[lights->lamps.count++] = record;
        }
    }
    view->grid[3] = (int32_t)unbounded;
    if (count) {
        ff_gl_fill_table(gl, &lights->lamp_table, GL_RGBA32F, lights->lamps.items,
                         count * sizeof *lights->lamps.items);
    }
    if (lights->volumes.count) {
        list_by_cell(lights, gl, projection, receivers, unbounded, view);
    }
}

void ff_gl_lights_free(ff_gl_lights *lights, ff_gl *gl) {
    free(lights->lamps.items);
    free(lights->volumes.items);
    ff_light_grid_free(&lights->grid);
    ff_gl_delete_table(gl, &lights->lamp_table);
    ff_gl_delete_table(gl, &lights->cell_table);
}
