#include "renderer/gl/backend.h"

#include <stdlib.h>

#include "renderer/gl/residents.h"
#include "renderer/passes/sequence.h"
#include "renderer/passes/shape.h"

typedef struct {
    ff_backend backend;
    ff_device *device;
    ff_context context;
    ff_readback readback;
    ff_job job; // with the shots that wait to be drawn
    uint64_t chosen;
    ff_transfer transfers[FF_LAYER_COUNT];
    bool spoiled; // unfinished shots were dropped, for this reason
    ff_error failure;
    bool lost;
} ff_pipeline;

static const ff_transfer LAYER_FORMATS[FF_LAYER_COUNT] = {
    [FF_LAYER_COLOR] = {GL_RGBA, GL_UNSIGNED_BYTE, 4},
    [FF_LAYER_HDR] = {GL_RGB, GL_FLOAT, 12},
    [FF_LAYER_DEPTH] = {GL_DEPTH_COMPONENT, GL_FLOAT, 4},
    [FF_LAYER_ITEM] = {GL_RED_INTEGER, GL_UNSIGNED_INT, 4},
    [FF_LAYER_ELEMENT] = {GL_RED_INTEGER, GL_UNSIGNED_INT, 4},
    [FF_LAYER_NORMAL] = {GL_RGB, GL_FLOAT, 12},
    [FF_LAYER_ALBEDO] = {GL_RGB, GL_FLOAT, 12},
    [FF_LAYER_OUTLINE] = {GL_RED, GL_UNSIGNED_BYTE, 1},
};

static void destroy(ff_backend *backend) {
    ff_pipeline *pipeline = (ff_pipeline *)backend;
    ff_context *context = &pipeline->context;
    ff_gl *gl = &context->gl;
    ff_readback_free(&pipeline->readback, gl);
    ff_plan_free(&context->plan);
    ff_materials_free(&context->materials, gl);
    ff_culler_free(&context->culler);
    ff_geometry_free(&context->geometry, gl);
    ff_drawable_free(&context->visible, gl);
    ff_raster_free(&context->raster);
    ff_gbuffer_strip_free(&context->strip);
    ff_lights_free(&context->lights, gl);
    ff_caster_maps_free(&context->caster_maps, gl);
    ff_shadow_maps_free(&context->shadows, gl);
    ff_sky_maps_free(&context->sky_maps, gl);
    ff_gl_delete_image(gl, &context->ground.contact);
    ff_gl_delete_buffer(gl, &context->view_buffer);
    ff_gl_free(gl);
    ff_device_close(&pipeline->device);
    free(pipeline);
}

// Draws the waiting shots and starts to read them back.
static void flush(ff_pipeline *pipeline) {
    ff_job *job = &pipeline->job;
    if (job->shots == 0) {
        return;
    }
    for (job->layers = job->shape.batched; job->layers && job->layers < job->shots;) {
        job->layers *= 2;
    }
    ff_job_upload_views(job);
    ff_sequence_run(job, pipeline->chosen, FF_PHASE_BEFORE);
    for (job->sample = 0; job->sample < job->shape.samples; job->sample++) {
        ff_sequence_run(job, pipeline->chosen, FF_PHASE_SAMPLE);
    }
    ff_sequence_run(job, pipeline->chosen, FF_PHASE_AFTER);
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT && !job->gl->failed; layer++) {
        if (job->shape.wanted & ~job->delivered & FF_BIT(ff_use_of_layer(layer))) {
            ff_image image = ff_job_image(job, ff_use_of_layer(layer));
            pipeline->transfers[layer].count = job->shots;
            ff_readback_start(&pipeline->readback, job->gl, &image, &pipeline->transfers[layer]);
        }
    }
    ff_gl_return_images(job->gl);
    job->shots = 0;
}

static bool can_join(const ff_job *job, const ff_job_shape *shape, const ff_shot *shot,
                     const ff_projection *projection) {
    const ff_stage_environment *environment = &shot->stage->environment;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bytes are what is meant
    return memcmp(shape, &job->shape, sizeof *shape) == 0 &&
           projection->nothing == job->projection.nothing &&
           environment->atlas == job->environment.atlas &&
           environment->rgbp == job->environment.rgbp;
}

static void describe_view(ff_job *job) {
    const ff_stage *stage = job->stage;
    ff_view_block *view = ff_job_view(job);
    const float *background = job->shape.background_color;
    *view =
        (ff_view_block){.ambient = {stage->ambient[0], stage->ambient[1], stage->ambient[2],
                                    stage->environment.intensity},
                        .background = {background[0] * background[3], background[1] * background[3],
                                       background[2] * background[3], background[3]},
                        .settings = {job->effects.exposure, job->effects.solid_alpha, 0,
                                     (float)job->shape.samples}};
    ff_view_block_project(view, &job->projection, job->gl->largest_side);
    ff_affine to_environment =
        ff_affine_multiply(&stage->environment.from_world, &job->frustum.camera_to_world);
    ff_store_mat3(&to_environment, view->to_environment);

    const ff_frustum *whole = &job->whole;
    double scale[2] = {whole->fx / job->frustum.fx, whole->fy / job->frustum.fy};
    view->window[0] = (float)(scale[0] / whole->width);
    view->window[1] = (float)(scale[1] / whole->height);
    view->window[2] =
        (float)((whole->cx + 0.5 - (job->frustum.cx + 0.5) * scale[0]) / whole->width);
    view->window[3] =
        (float)((whole->cy + 0.5 - (job->frustum.cy + 0.5) * scale[1]) / whole->height);
}

static void add_destinations(ff_pipeline *pipeline, const ff_shot *shot, bool *empty) {
    const ff_projection *projection = &pipeline->job.projection;
    const ff_frustum *frustum = &projection->frustum;
    ff_depth_scale depth = {
        .linear = frustum->orthographic,
        .scale = (float)(frustum->orthographic ? frustum->far - frustum->near : frustum->near),
        .offset = (float)frustum->near,
        .nothing = projection->nothing};
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        pipeline->job.destinations[layer] =
            (ff_destination){.pixels = shot->layers[layer],
                             .row_pixels = shot->row_pixels ? shot->row_pixels : frustum->width,
                             .depth = depth,
                             .empty = layer == FF_LAYER_DEPTH ? empty : NULL};
        pipeline->transfers[layer].destinations[pipeline->job.shots - 1] =
            pipeline->job.destinations[layer];
    }
}

static void add_shot(ff_pipeline *pipeline, const ff_shot *shot) {
    ff_job *job = &pipeline->job;
    ff_context *context = &pipeline->context;
    ff_job_shape shape = ff_shape_of(context, shot);
    ff_projection projection = ff_projection_of(&shot->frustum, &shot->stage->bounds);
    if (job->shots && !can_join(job, &shape, shot, &projection)) {
        flush(pipeline);
    }
    job->stage = shot->stage;
    job->effects = *shot->effects;
    job->environment = shot->stage->environment;
    job->frustum = shot->frustum;
    job->whole = shot->whole.width ? shot->whole : shot->frustum;
    job->projection = projection;
    job->sample = 0;
    job->triangles = 0;
    job->rastered = false;
    job->covered = false;
    job->delivered = 0;
    if (job->shots++ == 0) {
        job->context = context;
        job->gl = &context->gl;
        job->shape = shape;
        memset(job->images, 0, sizeof job->images);
        ff_drawable_clear(&context->visible);
        context->seeded = false;
        pipeline->chosen = ff_sequence_choose(job);
    }
    describe_view(job);
    size_t instances = context->visible.list.instances.count;
    ff_sequence_run(job, pipeline->chosen, FF_PHASE_SHOT);

    // Culling tells of most empty shots; the depths, if they are read and hold all, of the rest.
    bool depths_tell = shot->stats && !(context->plan.buckets & FF_BIT(FF_BUCKET_BLENDED));
    if (shot->stats) {
        shot->stats->empty = context->visible.list.instances.count == instances;
    }
    add_destinations(pipeline, shot, depths_tell ? &shot->stats->empty : NULL);
    if (!shape.batched || job->shots == FF_MAX_BATCHED_SHOTS) {
        flush(pipeline);
    }
    if (shot->stats) {
        shot->stats->triangles += job->triangles;
        if (job->rastered && !shot->layers[FF_LAYER_DEPTH]) {
            shot->stats->empty = !job->covered;
        }
    }
    job->stage = NULL;
}

static bool check(ff_pipeline *pipeline, ff_error *error) {
    if (ff_gl_check(&pipeline->context.gl, error)) {
        return true;
    }
    pipeline->context.plan.built = false;
    pipeline->context.shadows.key.valid = false;
    pipeline->context.sky_maps.key.valid = false;
    pipeline->context.ground.key.valid = false;
    pipeline->lost |= glGetGraphicsResetStatus() != GL_NO_ERROR;
    return false;
}

static bool draw(ff_backend *backend, const ff_shot *shot, ff_error *error) {
    ff_pipeline *pipeline = (ff_pipeline *)backend;
    ff_context *context = &pipeline->context;
    if (!ff_plan_fits(&context->plan, shot->stage)) {
        flush(pipeline);
        if (ff_gl_require(&context->gl, ff_plan_build(&context->plan, shot->stage))) {
            ff_materials_prepare(&context->materials, &context->gl, &context->plan);
        }
    }
    if (!context->gl.failed) {
        add_shot(pipeline, shot);
    }
    if (check(pipeline, error)) {
        return true;
    }
    // The caller is about to release this shot's memory. Earlier shots of its batch are lost with
    // it, so the failure is raised again by `finish`.
    ff_readback_finish(&pipeline->readback, &context->gl);
    pipeline->job.shots = 0;
    pipeline->spoiled = context->gpu_path;
    pipeline->failure = *error;
    return false;
}

static bool finish(ff_backend *backend, ff_error *error) {
    ff_pipeline *pipeline = (ff_pipeline *)backend;
    flush(pipeline);
    ff_readback_finish(&pipeline->readback, &pipeline->context.gl);
    if (pipeline->spoiled) {
        pipeline->spoiled = false;
        *error = pipeline->failure;
        return false;
    }
    return check(pipeline, error);
}

static void forget(ff_backend *backend, const void *mesh_or_texture) {
    ff_pipeline *pipeline = (ff_pipeline *)backend;
    flush(pipeline);
    pipeline->context.plan.built = false;
    ff_gl_forget(&pipeline->context.gl, mesh_or_texture);
}

static ff_backend_status describe(const ff_backend *backend) {
    const ff_pipeline *pipeline = (const ff_pipeline *)backend;
    const ff_device_info *device = ff_gl_device(backend);
    return (ff_backend_status){.name = "gl",
                               .renderer = device->renderer,
                               .largest_side = pipeline->context.gl.largest_side,
                               .draws_later = !device->software,
                               .context_lost = pipeline->lost,
                               .gl_objects = pipeline->context.gl.objects,
                               .resident_bytes = pipeline->context.gl.resident_bytes};
}

const ff_device_info *ff_gl_device(const ff_backend *backend) {
    return ff_device_describe(((const ff_pipeline *)backend)->device);
}

bool ff_gl_create(uint32_t device, ff_backend **backend, ff_error *error) {
    *backend = NULL;
    ff_pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (!pipeline) {
        return ff_fail_memory(error);
    }
    if (!ff_device_open(device, &pipeline->device, error)) {
        free(pipeline);
        return false;
    }
    pipeline->backend = (ff_backend){draw, finish, forget, describe, destroy};
    *backend = &pipeline->backend;
    ff_context *context = &pipeline->context;
    bool software = ff_device_describe(pipeline->device)->software;
    const char *path = getenv("FARFRAME_DRAW_PATH");
    context->gpu_path = path ? strcmp(path, "gpu") == 0 : !software;
    context->fills = path ? strcmp(path, "software") == 0 : software;
    context->layered =
        context->gpu_path && epoxy_has_gl_extension("GL_ARB_shader_viewport_layer_array");
    pipeline->readback.deferred = context->gpu_path;
    memcpy(pipeline->transfers, LAYER_FORMATS, sizeof LAYER_FORMATS);
    ff_gl_init(&context->gl, software);
    ff_geometry_init(&context->geometry, &context->gl);
    return true;
}
