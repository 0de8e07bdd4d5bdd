#include "renderer/passes/lights.h"

#include <stdlib.h>

#include "renderer/gl/residents.h"
#include "renderer/passes/sequence.h"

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

static void list_by_cell(ff_job *job, uint32_t first_bounded) {
    ff_lights *lights = &job->context->lights;
    ff_light_grid *grid = &lights->grid;
    ff_box receivers = ff_job_receivers(job);
    ff_box seen = ff_box_transform(&receivers, &job->projection.to_camera);
    if (!ff_gl_require(job->gl, ff_light_grid_build(grid, &job->projection.frustum, &seen,
                                                    lights->volumes.items, lights->volumes.count,
                                                    first_bounded))) {
        return;
    }
    ff_view_block *view = ff_job_view(job);
    view->cells[0] = 1.0F / (float)grid->cell_pixels;
    view->cells[1] = (float)grid->slice_scale;
    view->cells[2] = (float)grid->slice_offset;
    memcpy(view->grid, grid->cells, sizeof grid->cells);
    ff_gl_fill_table(job->gl, &lights->cell_table, GL_R32UI, grid->table.items,
                     grid->table.count * sizeof *grid->table.items);
}

static void run_lights(ff_job *job) {
    ff_lights *lights = &job->context->lights;
    const ff_stage *stage = job->stage;
    ff_view_block *view = ff_job_view(job);
    size_t count = job->shape.lights.lamps;
    if (!ff_gl_require(job->gl, ff_array_reserve(&lights->lamps, count) &&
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
    unbounded -= job->shape.lights.suns;
    lights->lamps.count = 0;
    lights->volumes.count = 0;
    for (size_t at = 0; at < stage->lights.count; at++) {
        const ff_light *light = &stage->lights.items[at].light;
        ff_lamp_record record = record_of(&stage->lights.items[at], &job->projection.to_camera);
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
        ff_gl_fill_table(job->gl, &lights->lamp_table, GL_RGBA32F, lights->lamps.items,
                         count * sizeof *lights->lamps.items);
    }
    if (lights->volumes.count) {
        list_by_cell(job, unbounded);
    }
}

const ff_pass ff_pass_lights = {
    .phase = FF_PHASE_SHOT, .writes = FF_BIT(FF_USE_LIGHTS), .run = run_lights};

void ff_environment_use(ff_job *job, ff_defines *defines) {
    static const ff_sampling clamped = {.wrap = {FF_WRAP_CLAMP, FF_WRAP_CLAMP},
                                        .mips = FF_MIPS_NONE};
    if (job->environment.atlas) {
        ff_gl_bind_texture(job->gl, FF_UNIT_ATLAS, job->environment.atlas, &clamped, 0);
        ff_define_if(defines, true, "ENVIRONMENT");
        ff_define_if(defines, job->environment.rgbp, "RGBP_ATLAS");
    }
}

void ff_panorama_use(ff_job *job) {
    static const ff_sampling around = {.wrap = {FF_WRAP_REPEAT, FF_WRAP_CLAMP}};
    ff_gl_bind_texture(job->gl, FF_UNIT_PANORAMA, job->environment.panorama, &around, 0);
}

void ff_lights_use(ff_job *job, ff_defines *defines) {
    const ff_light_summary *summary = &job->shape.lights;
    ff_environment_use(job, defines);
    if (job->shape.lobe_rays) {
        ff_panorama_use(job);
        ff_define(defines, "LOBE_RAYS %u", job->shape.lobe_rays);
    }
    if (summary->suns) {
        ff_define(defines, "SUNS %u", summary->suns);
    }
    ff_define_if(defines, summary->lamps, "LAMPS");
    ff_define_if(defines, summary->bounded, "LAMP_CELLS");
    ff_define_if(defines, summary->shapes, "LAMP_SHAPES");
    ff_define_if(defines, summary->setups, "LIGHT_SETUPS");
    ff_define_if(defines, summary->on_objects, "OBJECT_LIGHTS");
    if (summary->lamps) {
        glBindTextureUnit(FF_UNIT_LAMPS, job->context->lights.lamp_table.texture);
        glBindTextureUnit(FF_UNIT_CELLS, job->context->lights.cell_table.texture);
    }
    if (summary->shadows) {
        ff_define_if(defines, true, "SHADOWS");
        ff_gl_bind_image(FF_UNIT_SHADOW_ATLAS, &job->context->shadows.atlas);
        glBindTextureUnit(FF_UNIT_SHADOWS, job->context->shadows.table.texture);
    }
}

void ff_lights_free(ff_lights *lights, ff_gl *gl) {
    free(lights->lamps.items);
    free(lights->volumes.items);
    ff_light_grid_free(&lights->grid);
    ff_gl_delete_table(gl, &lights->lamp_table);
    ff_gl_delete_table(gl, &lights->cell_table);
}
