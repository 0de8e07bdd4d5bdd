#include "renderer/gl/backend.h"

#include <stdlib.h>

#include "renderer/gl/readback.h"
#include "renderer/gl/resources/textures.h"
#include "renderer/gl/sequence.h"

enum { SOFTWARE_SKY_TRIANGLES = 40 << 20 }; // see ff_sky_prepare

typedef struct {
    ff_backend backend;
    ff_device *device;
    ff_gl gl;
    ff_prepared prepared;
    ff_shot_setup setup;
    ff_gl_inputs inputs;
    ff_gl_shots waiting;
    ff_destination destinations[FF_MAX_BATCHED_SHOTS]; // of the waiting shots
    ff_readback readback;
    bool spoiled; // unfinished shots were dropped, for this reason
    ff_error failure;
    bool lost;
} gl_backend;

// Draws the waiting shots and starts to read them back.
static void flush(gl_backend *self) {
    ff_gl_shots *waiting = &self->waiting;
    if (waiting->count == 0) {
        return;
    }
    ff_image results[FF_LAYER_COUNT];
    ff_gl_send(&self->gl, waiting, &self->inputs);
    ff_gl_run_passes(&self->gl, waiting, &self->inputs, results);
    if (!self->gl.failed) {
        ff_readback_start(&self->readback, &self->gl, waiting, results, self->inputs.tallies,
                          self->destinations);
    }
    ff_gl_return_images(&self->gl);
    waiting->count = 0;
}

static const ff_texture *background_of(const ff_shot *shot, const ff_gl_route *route) {
    return route->background == FF_BACKGROUND_IMAGE ? shot->stage->background : NULL;
}

static bool can_join(const ff_gl_shots *waiting, const ff_gl_route *route, const ff_shot *shot,
                     const ff_projection *projection) {
    const ff_stage_environment *environment = &shot->stage->environment;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bytes are what is meant
    return waiting->count > 0 && memcmp(route, &waiting->route, sizeof *route) == 0 &&
           projection->nothing == waiting->projections->nothing &&
           background_of(shot, route) == waiting->background &&
           environment->atlas == waiting->environment.atlas &&
           environment->panorama == waiting->environment.panorama;
}

static void add_shot(gl_backend *self, const ff_shot *shot) {
    ff_gl *gl = &self->gl;
    ff_gl_shots *waiting = &self->waiting;
    ff_gl_route route = ff_gl_route_of(shot, &self->setup, &self->prepared.batches);
    ff_box bounds = shot->stage->bounds;
    ff_box_add_box(&bounds, &self->setup.splats.bounds);
    ff_projection projection = ff_projection_of(&shot->frustum, &bounds);
    if (!can_join(waiting, &route, shot, &projection) ||
        !ff_gl_gather(gl, waiting, &self->setup, &projection, &self->inputs)) {
        flush(self);
        waiting->route = route;
        waiting->background = background_of(shot, &route);
        waiting->environment = shot->stage->environment;
        waiting->most =
            FF_MIN(ff_gl_route_most_shots(&route), ff_gl_scene_most_shots(&self->inputs.scene, gl));
        ff_gl_gather(gl, waiting, &self->setup, &projection, &self->inputs);
    }
    ff_destination *destination = &self->destinations[waiting->count - 1];
    memcpy(destination->layers, shot->layers, sizeof shot->layers);
    destination->row_pixels = shot->row_pixels ? shot->row_pixels : route.width;
    destination->stats = shot->stats;
    if (waiting->count == waiting->most) {
        flush(self);
    }
}

static bool check(gl_backend *self, ff_error *error) {
    if (ff_gl_check(&self->gl, error)) {
        return true;
    }
    self->prepared.makeup = 0;
    ff_gl_inputs_forget(&self->inputs);
    self->lost |= glGetGraphicsResetStatus() != GL_NO_ERROR;
    return false;
}

static bool set_up(gl_backend *self, const ff_shot *shot) {
    bool same_batches = ff_prepared_fits(&self->prepared, shot->stage);
    if (!same_batches) {
        flush(self);
    }
    uint64_t sortings = self->prepared.sortings;
    if (!ff_prepare_batches(&self->prepared, shot->stage)) {
        return false;
    }
    if (self->prepared.sortings != sortings) {
        ff_gl_scene_build(&self->inputs.scene, &self->gl, &self->prepared.batches);
    } else if (!same_batches && self->prepared.batches.batches.count > 0) {
        ff_gl_materials_prepare(&self->inputs.scene.materials, &self->gl, &self->prepared.batches);
    }
    uint64_t sky_triangles = self->gl.software ? SOFTWARE_SKY_TRIANGLES : UINT64_MAX;
    return ff_shot_set_up(&self->setup, &self->prepared, shot, sky_triangles);
}

static bool draw(ff_backend *backend, const ff_shot *shot, ff_error *error) {
    gl_backend *self = (gl_backend *)backend;
    if (!set_up(self, shot) && !self->gl.failed) {
        self->gl.failed = !ff_fail_shot(&self->setup, &self->gl.error);
    }
    if (!self->gl.failed) {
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
    ff_gl_forget_mesh(&self->gl, mesh_or_texture);
    ff_gl_forget_splats(&self->inputs.splats.flat, &self->gl, mesh_or_texture);
    ff_gl_forget_texture(&self->gl, mesh_or_texture);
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
    ff_shot_setup_free(&self->setup);
    ff_prepared_free(&self->prepared);
    ff_gl_free_programs(gl);
    ff_gl_free_images(gl);
    ff_gl_free_meshes(gl);
    ff_gl_free_textures(gl);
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
    ff_gl_init(&self->gl, ff_device_describe(self->device)->software, sizeof(ff_view_block));
    self->prepared.tree.unsearched = true;
    self->gl.backend = &self->backend;
    ff_gl_inputs_init(&self->inputs, &self->gl, &self->prepared);
    *backend = &self->backend;
    return true;
}

const ff_device_info *ff_gl_device(const ff_backend *backend) {
    return ff_device_describe(((const gl_backend *)backend)->device);
}
