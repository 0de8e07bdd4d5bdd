#include "renderer/gl/backend.h"

#include <stdlib.h>

#include "renderer/gl/resources/readback.h"
#include "renderer/gl/resources/residents.h"
#include "renderer/gl/sequence.h"

enum { SOFTWARE_SKY_TRIANGLES = 40 << 20 }; // see ff_sky_prepare

typedef struct {
    ff_backend backend;
    ff_device *device;
    ff_gl gl;
    bool layered; // the device can choose a layer in the vertex shader
    ff_prepared prepared;
    ff_shot_setup setup;
    ff_gl_materials materials;
    ff_gl_inputs inputs;
    ff_gl_shots waiting;
    ff_transfer transfers[FF_LAYER_COUNT]; // of the waiting shots
    ff_readback readback;
    bool spoiled; // unfinished shots were dropped, for this reason
    ff_error failure;
    bool lost;
} gl_backend;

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

// Draws the waiting shots and starts to read them back.
static void flush(gl_backend *self) {
    ff_gl_shots *waiting = &self->waiting;
    if (waiting->count == 0) {
        return;
    }
    ff_image results[FF_LAYER_COUNT];
    ff_gl_run_passes(&self->gl, waiting, &self->inputs, results);
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT && !self->gl.failed; layer++) {
        if (ff_gl_route_wants(&waiting->route, layer)) {
            self->transfers[layer].count = waiting->count;
            ff_readback_start(&self->readback, &self->gl, &results[layer], &self->transfers[layer]);
        }
    }
    ff_gl_return_images(&self->gl);
    waiting->count = 0;
}

static bool can_join(const ff_gl_shots *waiting, const ff_gl_route *route, const ff_shot *shot,
                     const ff_projection *projection) {
    const ff_stage_environment *environment = &shot->stage->environment;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bytes are what is meant
    return memcmp(route, &waiting->route, sizeof *route) == 0 &&
           projection->nothing == waiting->projection.nothing &&
           environment->atlas == waiting->environment.atlas &&
           environment->rgbp == waiting->environment.rgbp;
}

static void add_destinations(gl_backend *self, const ff_shot *shot, bool *empty) {
    const ff_projection *projection = &self->waiting.projection;
    const ff_frustum *frustum = &projection->frustum;
    ff_depth_scale depth = {
        .linear = frustum->orthographic,
        .scale = (float)(frustum->orthographic ? frustum->far - frustum->near : frustum->near),
        .offset = (float)frustum->near,
        .nothing = projection->nothing};
    ff_layer telling = shot->layers[FF_LAYER_DEPTH] ? FF_LAYER_DEPTH : FF_LAYER_ITEM;
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        self->transfers[layer].destinations[self->waiting.count - 1] =
            (ff_destination){.pixels = shot->layers[layer],
                             .row_pixels = shot->row_pixels ? shot->row_pixels : frustum->width,
                             .depth = depth,
                             .empty = layer == telling ? empty : NULL};
    }
}

static void add_shot(gl_backend *self, const ff_shot *shot) {
    ff_gl_shots *waiting = &self->waiting;
    ff_gl_route route = ff_gl_route_of(shot, &self->setup, &self->prepared.batches, self->layered);
    ff_projection projection = ff_projection_of(&shot->frustum, &shot->stage->bounds);
    if (!can_join(waiting, &route, shot, &projection)) {
        flush(self);
    }
    size_t instances = waiting->count ? self->inputs.visible.instances.count : 0;
    *waiting = (ff_gl_shots){
        .route = route,
        .count = waiting->count + 1,
        .effects = *shot->effects,
        .effects_record = self->setup.effects,
        .background = route.background == FF_BACKGROUND_IMAGE ? shot->stage->background : NULL,
        .environment = shot->stage->environment,
        .projection = projection};
    uint64_t triangles = ff_gl_gather(&self->gl, waiting, &self->setup, &self->inputs);

    // Culling tells of most empty shots; the depths or the items, if they are read and hold all, of
    // the rest.
    bool pixels_tell = shot->stats && !(self->prepared.batches.buckets & FF_BIT(FF_BUCKET_BLENDED));
    if (shot->stats) {
        shot->stats->triangles += triangles;
        shot->stats->empty = self->inputs.visible.instances.count == instances;
    }
    add_destinations(self, shot, pixels_tell ? &shot->stats->empty : NULL);
    if (!route.batched || waiting->count == FF_MAX_BATCHED_SHOTS) {
        flush(self);
    }
}

static bool check(gl_backend *self, ff_error *error) {
    if (ff_gl_check(&self->gl, error)) {
        return true;
    }
    self->prepared.version = (ff_stage_version){0};
    ff_gl_inputs_forget_maps(&self->inputs);
    self->lost |= glGetGraphicsResetStatus() != GL_NO_ERROR;
    return false;
}

static bool set_up(gl_backend *self, const ff_shot *shot) {
    bool same_batches = ff_prepared_fits(&self->prepared, shot->stage);
    if (!same_batches) {
        flush(self);
    }
    if (!ff_prepare(&self->prepared, shot->stage)) {
        return false;
    }
    if (!same_batches) {
        ff_gl_materials_prepare(&self->materials, &self->gl, &self->prepared.batches);
    }
    uint64_t sky_triangles = self->gl.software ? SOFTWARE_SKY_TRIANGLES : UINT64_MAX;
    return ff_shot_set_up(&self->setup, &self->prepared, shot, sky_triangles);
}

static bool draw(ff_backend *backend, const ff_shot *shot, ff_error *error) {
    gl_backend *self = (gl_backend *)backend;
    if (ff_gl_require(&self->gl, set_up(self, shot)) && !self->gl.failed) {
        add_shot(self, shot);
    }
    if (check(self, error)) {
        return true;
    }
    // The caller is about to release this shot's memory. Earlier shots of its batch are lost with
    // it, so `finish` raises the failure again.
    ff_readback_finish(&self->readback, &self->gl);
    self->waiting.count = 0;
    self->spoiled = true;
    self->failure = *error;
    return false;
}

static bool finish(ff_backend *backend, ff_error *error) {
    gl_backend *self = (gl_backend *)backend;
    flush(self);
    ff_readback_finish(&self->readback, &self->gl);
    if (self->spoiled) {
        self->spoiled = false;
        *error = self->failure;
        return false;
    }
    return check(self, error);
}

static void forget(ff_backend *backend, const void *mesh_or_texture) {
    gl_backend *self = (gl_backend *)backend;
    flush(self);
    ff_prepared_forget(&self->prepared, mesh_or_texture);
    ff_gl_forget(&self->gl, mesh_or_texture);
}

static ff_backend_status describe(const ff_backend *backend) {
    const gl_backend *self = (const gl_backend *)backend;
    const ff_device_info *device = ff_device_describe(self->device);
    return (ff_backend_status){.name = "gl",
                               .renderer = device->renderer,
                               .largest_side = self->gl.largest_side,
                               .draws_later = !device->software,
                               .context_lost = self->lost,
                               .gl_objects = self->gl.objects,
                               .resident_bytes = self->gl.resident_bytes};
}

static void destroy(ff_backend *backend) {
    gl_backend *self = (gl_backend *)backend;
    ff_gl *gl = &self->gl;
    ff_readback_free(&self->readback, gl);
    ff_gl_inputs_free(&self->inputs, gl);
    ff_gl_materials_free(&self->materials, gl);
    ff_shot_setup_free(&self->setup);
    ff_prepared_free(&self->prepared);
    ff_gl_free_programs(gl);
    ff_gl_free_images(gl);
    ff_gl_free_residents(gl);
    ff_gl_free(gl);
    ff_device_close(&self->device);
    free(self);
}

bool ff_gl_create(uint32_t device, ff_backend **backend, ff_error *error) {
    *backend = NULL;
    gl_backend *self = calloc(1, sizeof *self);
    if (!self) {
        return ff_fail_memory(error);
    }
    if (!ff_device_open(device, &self->device, error)) {
        free(self);
        return false;
    }
    self->backend = (ff_backend){draw, finish, forget, describe, destroy};
    ff_gl_init(&self->gl, ff_device_describe(self->device)->software);
    ff_gl_inputs_init(&self->inputs, &self->gl, &self->prepared, &self->materials);
    self->layered = epoxy_has_gl_extension("GL_ARB_shader_viewport_layer_array");
    memcpy(self->transfers, LAYER_FORMATS, sizeof LAYER_FORMATS);
    *backend = &self->backend;
    return true;
}

const ff_device_info *ff_gl_device(const ff_backend *backend) {
    return ff_device_describe(((const gl_backend *)backend)->device);
}
