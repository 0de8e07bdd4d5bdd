// A shot's passes in their order: cull, the data outputs, the maps of the lights, occlusion,
// colour.
#include "renderer/cpu/draw/backend.h"

#include <stdlib.h>

#include "renderer/cpu/draw/color.h"
#include "renderer/cpu/draw/contact.h"
#include "renderer/cpu/draw/relief_effects.h"
#include "renderer/cpu/draw/shadow_pages.h"
#include "renderer/cpu/draw/sky_maps.h"
#include "renderer/trace/tracer.h"

// In all the sky's maps, which take a few seconds then. A heavier scene gets fewer of them.
static const uint64_t SKY_TRIANGLES = 160 << 20;

typedef struct {
    ff_backend base;
    const char *instructions;
    ff_workshop workshop;
    ff_geometry geometry;
    ff_shadow_pages *shadow_pages;
    ff_sky_maps sky_maps;
    ff_contact_map contact_map;
    ff_tracer tracer;

    // Of the current shot.
    ff_shot_setup setup;
    ff_visible visible;
    ff_bins bins;
    ff_round_bins round_bins;
    ff_splat_picture splats;
    uint64_t triangles;
    ff_film film; // without memory unless it is traced
} cpu_backend;

static ff_lighting lighting_of(const ff_shot_setup *setup,
                               const ff_stage_environment *environment) {
    static const ff_sampling AROUND = {.wrap = {FF_WRAP_REPEAT, FF_WRAP_CLAMP}};
    static const ff_sampling SHARP = {.wrap = {FF_WRAP_CLAMP, FF_WRAP_CLAMP}, .mips = FF_MIPS_NONE};
    ff_lighting lighting = {setup->features, setup->view, setup->effects,
                            setup->lamps.records.items,
                            setup->features & FF_LAMPS ? (uint32_t)setup->lamps.records.count : 0};
    if (environment->atlas) {
        ff_sampler_start(&lighting.atlas, environment->atlas, &SHARP);
    }
    if (environment->panorama) {
        ff_sampler_start(&lighting.panorama, environment->panorama, &AROUND);
    }
    return lighting;
}

// All translucent surfaces of a pixel take the sky's shadows of the nearest, however faint it is.
static bool find_translucent_openness(const ff_seen_surfaces *centres, const ff_sky_depths *sky,
                                      ff_openness *openness) {
    ff_workshop *workshop = centres->workshop;
    ff_surfaces nearest;
    bool fine = ff_borrow_surfaces(&workshop->pool, &centres->visible->frustum, true, &nearest) &&
                ff_find_surfaces(workshop, centres->bins,
                                 &(ff_surface_query){centres->visible, FF_BUCKETS_TRANSLUCENT},
                                 NULL, &nearest) &&
                ff_find_relief(workshop, centres->visible, centres->lighting, &nearest,
                               centres->offset, &openness->relief) &&
                ff_find_openness(workshop, centres->lighting, FF_SKY_OCCLUSION, sky, openness);
    ff_give_surfaces_back(&workshop->pool, &nearest);
    return fine;
}

static bool find_occlusion(cpu_backend *self, ff_seen_surfaces *centres, ff_lighting *lighting,
                           ff_openness *translucent) {
    bool from_sky = lighting->features & FF_SKY_OCCLUSION;
    ff_sky_depths sky = {0};
    const ff_planes *relief = ff_solid_relief(centres);
    if (!relief ||
        (from_sky && !ff_sky_maps_update(&self->sky_maps, &self->workshop, &self->geometry,
                                         &self->setup.sky, &self->triangles, &sky))) {
        return false;
    }
    lighting->openness.relief = *relief;
    return ff_find_openness(&self->workshop, lighting, lighting->features, &sky,
                            &lighting->openness) &&
           (!from_sky || !(self->visible.buckets & FF_BUCKETS_TRANSLUCENT) ||
            find_translucent_openness(centres, &sky, translucent));
}

static bool draw_color(cpu_backend *self, ff_lighting *lighting, ff_color_pass pass,
                       bool *covered) {
    uint32_t features = lighting->features;
    if (pass.film) {
        return ff_draw_color(&pass, covered);
    }
    ff_openness translucent = {0};
    pass.translucent_openness = &translucent;
    if (((features & FF_OCCLUSION) &&
         !find_occlusion(self, pass.centres, lighting, &translucent)) ||
        ((features & (FF_GROUND | FF_SKY_OCCLUSION)) == FF_GROUND &&
         !ff_contact_map_update(&self->contact_map, &self->workshop, &self->geometry,
                                &self->setup.ground, &self->triangles, lighting))) {
        return false;
    }
    if (!(features & FF_SHADOWS)) {
        return ff_draw_color(&pass, covered);
    }
    bool drawn = ff_shadow_pages_start(self->shadow_pages, &self->geometry, &self->setup.shadows,
                                       lighting) &&
                 ff_draw_color(&pass, covered);
    return ff_shadow_pages_finish(self->shadow_pages, &self->triangles) && drawn;
}

static bool draw_ink(ff_seen_surfaces *centres, const ff_shot *shot, ff_planes *ink) {
    const ff_planes *relief = ff_whole_relief(centres);
    if (!relief ||
        !ff_borrow_planes(&centres->workshop->pool, relief->width, relief->height, 1, ink) ||
        !ff_add_ink(centres->workshop, centres->lighting, relief, 1, false, ink)) {
        return false;
    }
    const ff_destination to = ff_destination_of(shot, FF_LAYER_OUTLINE);
    if (to.pixels) {
        ff_write_bytes(ink, &to);
    }
    return true;
}

static uint32_t layers_of(const ff_shot *shot) {
    uint32_t layers = 0;
    for (ff_layer layer = 0; layer < FF_LAYER_COUNT; layer++) {
        layers |= shot->layers[layer] ? FF_BIT(layer) : 0;
    }
    return layers;
}

static bool draw_layers(cpu_backend *self, const ff_shot *shot, bool *empty) {
    const uint32_t layers = layers_of(shot);
    const uint32_t samples = self->setup.samples;
    ff_lighting lighting = lighting_of(&self->setup, &shot->stage->environment);
    ff_seen_surfaces centres = {&self->workshop, &self->bins, &self->visible, &lighting,
                                .numbered = layers != FF_BIT(FF_LAYER_DEPTH)};
    ff_color_pass color = {shot, samples, &centres, .bins = &self->round_bins,
                           .film = self->film.memory ? &self->film : NULL};
    bool covered = false;
    uint32_t untold =
        self->visible.buckets & FF_BUCKETS_TRANSLUCENT; // may show without being found
    const ff_surfaces *surfaces = NULL;
    if (layers & ~(FF_BIT(FF_LAYER_COLOR) | FF_BIT(FF_LAYER_HDR))) {
        surfaces = ff_all_surfaces(&centres);
        if (!surfaces ||
            !ff_write_data(&self->workshop, &self->visible, &lighting, surfaces, shot)) {
            return false;
        }
        covered = !ff_surfaces_are_empty(surfaces, &shot->frustum);
        untold &= FF_BIT(FF_BUCKET_BLENDED);
    }
    if (self->setup.splats.clusters.count > 0) {
        if (!ff_draw_splats(&self->splats, &self->workshop, shot, &self->setup.splats, &lighting,
                            surfaces)) {
            return false;
        }
        covered |= self->splats.shown;
        centres.splats = self->splats.shown ? &self->splats : NULL;
    }
    bool inked =
        (layers & FF_BIT(FF_LAYER_OUTLINE)) || (samples == 1 && (lighting.features & FF_INK));
    if ((inked && !draw_ink(&centres, shot, &color.ink)) ||
        (samples && !draw_color(self, &lighting, color, &covered))) {
        return false;
    }
    *empty = !covered && !untold;
    return true;
}

static bool cull(cpu_backend *self, const ff_shot *shot) {
    uint32_t samples = self->setup.samples;
    float wires = samples ? ff_wire_width(shot->effects) : 0;
    ff_cull_query query = {&self->geometry, &shot->frustum,
                           (samples > 1 ? 0.5F : 0) + (wires > 0 ? 1 + wires / 2 : 0)};
    bool found = ff_find_visible(&self->visible, &query);
    self->triangles = self->visible.triangles;
    return found;
}

static bool trace(cpu_backend *self, const ff_shot *shot, ff_error *error) {
    const ff_lighting lighting = lighting_of(&self->setup, &shot->stage->environment);
    const ff_trace_job job = {
        shot, &self->geometry.prepared, &lighting, {self->workshop.threads, &self->workshop.desc}};
    return !shot->effects->trace.enabled || !self->setup.samples ||
           ff_trace_shot(&self->tracer, &job, &self->film, error);
}

static bool draw(ff_backend *backend, const ff_shot *shot, ff_error *error) {
    cpu_backend *self = (cpu_backend *)backend;
    bool empty = false;
    bool ready = ff_geometry_update(&self->geometry, shot->stage) &&
                 ff_shot_set_up(&self->setup, &self->geometry.prepared, shot, SKY_TRIANGLES) &&
                 cull(self, shot);
    bool drawn = (ready || ff_fail_shot(&self->setup, error)) && trace(self, shot, error) &&
                 (draw_layers(self, shot, &empty) || ff_fail_shot(&self->setup, error));
    ff_film_free(&self->film);
    ff_pool_end_shot(&self->workshop.pool);
    if (drawn && shot->stats) {
        shot->stats->triangles += self->triangles;
        shot->stats->empty = empty;
    }
    return drawn;
}

// Each shot is whole when `draw` returns.
static bool finish(ff_backend *backend, ff_error *error) {
    (void)backend;
    (void)error;
    return true;
}

static void forget(ff_backend *backend, const void *mesh_or_texture) {
    ff_geometry_forget(&((cpu_backend *)backend)->geometry, mesh_or_texture);
    ff_splat_picture_forget(&((cpu_backend *)backend)->splats, mesh_or_texture);
    ff_tracer_forget(&((cpu_backend *)backend)->tracer, mesh_or_texture);
}

static ff_backend_status describe(const ff_backend *backend) {
    return (ff_backend_status){"cpu", ((const cpu_backend *)backend)->instructions,
                               FF_RASTER_LARGEST_SIDE};
}

static void destroy(ff_backend *backend) {
    cpu_backend *self = (cpu_backend *)backend;
    ff_workshop_free(&self->workshop);
    ff_geometry_free(&self->geometry);
    ff_shadow_pages_destroy(&self->shadow_pages);
    free(self->sky_maps.depths);
    free(self->contact_map.values);
    ff_tracer_free(&self->tracer);
    ff_shot_setup_free(&self->setup);
    ff_visible_free(&self->visible);
    ff_buffer_free(&self->splats.memory);
    ff_bins_free(&self->bins);
    ff_bins_free(&self->round_bins.translucent);
    ff_bins_free(&self->round_bins.marked);
    free(self);
}

bool ff_cpu_start(const ff_cpu_desc *desc, const char *instructions, ff_backend **backend,
                  ff_error *error) {
    cpu_backend *self = calloc(1, sizeof *self);
    if (!self) {
        return ff_fail_memory(error);
    }
    self->base =
        (ff_backend){draw, finish, forget, describe, destroy, desc->abandoned, desc->context};
    self->instructions = instructions;
    self->workshop.desc = *desc;
    self->workshop.threads = ff_threads_create();
    self->shadow_pages = ff_shadow_pages_create();
    if (!self->workshop.threads || !self->shadow_pages) {
        destroy(&self->base);
        return ff_fail_memory(error);
    }
    *backend = &self->base;
    return true;
}
