#include "renderer/trace/tracer.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "renderer/cpu/raster/bins.h"
#include "renderer/prepare/narrow.h"
#include "renderer/prepare/setup.h"
#include "renderer/trace/filter.h"
#include "renderer/trace/oidn.h"
#include "renderer/trace/tile.h"

// No filter can tell how much of a pixel a silhouette covers. Where there are few samples, the
// denoiser therefore has those pixels traced again with more.
enum { SILHOUETTE_SAMPLES = 64, SILHOUETTE_FACTOR = 8 };

typedef struct {
    const ff_tracing *tracing;
    const ff_crew *crew;
    const ff_film *film;
    ff_tiling tiling;
    uint32_t samples;
    bool silhouettes; // alone; the first spare plane has a copy of the open shares
    ff_wave *waves[FF_MOST_THREADS];
    atomic_bool failed;
} tile_pass;

static bool update_items(ff_tracer *tracer, const ff_prepared *prepared, ff_vec3 origin) {
    if (tracer->revision == prepared->stage->revision &&
        ff_length(ff_subtract(origin, tracer->origin)) == 0) {
        return true;
    }
    bool listed =
        ff_traced_items_list(&tracer->items, prepared->stage, &prepared->batches, origin) &&
        ff_emitters_list(&tracer->emitters, &tracer->items);
    tracer->revision = listed ? prepared->stage->revision : 0;
    tracer->origin = origin;
    return listed;
}

static bool update_sky(ff_tracer *tracer, const ff_trace_job *job) {
    const ff_stage_environment *environment = &job->shot->stage->environment;
    const ff_texture *source = environment->panorama ? environment->panorama : environment->atlas;
    if (!source || source == tracer->sky_source) {
        return true;
    }
    bool built = ff_sky_table_build(&tracer->sky, job->lighting);
    tracer->sky_source = built ? source : NULL;
    return built;
}

// `records` has room for all the stage's lights.
static void list_lamps(const ff_stage *stage, const ff_affine *to_rays, ff_lamp_record *records,
                       ff_tracing *tracing) {
    for (int directional = 0; directional < 2; directional++) {
        ff_lamp_set *set = directional ? &tracing->suns : &tracing->lamps;
        *set = (ff_lamp_set){records, 0};
        for (size_t at = 0; at < stage->lights.count; at++) {
            const ff_stage_light *light = &stage->lights.items[at];
            if ((light->light.type == FF_LIGHT_DIRECTIONAL) == directional) {
                *records = ff_lamp_record_of(light, to_rays);
                records->shadow = light->light.shadows.refused || records->on_object ? -1 : 0;
                records++;
                set->count++;
            }
        }
    }
}

static ff_traced_camera camera_of(const ff_shot *shot, const ff_affine *to_rays) {
    const ff_frustum *frustum = &shot->frustum;
    const ff_frustum *whole = shot->whole.width ? &shot->whole : frustum;
    const double farthest = 1 << 30;
    ff_traced_camera camera = {
        .near = (float)frustum->near,
        .far = (float)frustum->far,
        .aperture = (float)(shot->lens.aperture / 2),
        .focus = (float)shot->lens.focus,
        .radial = shot->lens.radial,
        .first_pixel = {(int32_t)lround(FF_CLAMP(whole->cx - frustum->cx, -farthest, farthest)),
                        (int32_t)lround(FF_CLAMP(whole->cy - frustum->cy, -farthest, farthest))}};
    const ff_affine placed = ff_affine_multiply(to_rays, &frustum->camera_to_world);
    ff_store_rows(&placed, camera.to_rays);
    return camera;
}

static ff_tracing tracing_of(const ff_tracer *tracer, const ff_trace_job *job,
                             ff_lamp_record *records) {
    static const ff_sky_table NO_SKY = {0};
    const ff_shot *shot = job->shot;
    const ff_stage *stage = shot->stage;
    ff_affine to_rays = FF_IDENTITY;
    for (int axis = 0; axis < 3; axis++) {
        to_rays.rows[axis][3] = -tracer->origin.at[axis];
    }
    ff_tracing tracing = {shot->effects->trace,
                          *job->lighting,
                          camera_of(shot, &to_rays),
                          &tracer->rays,
                          &tracer->items,
                          &tracer->emitters,
                          stage->environment.atlas ? &tracer->sky : &NO_SKY,
                          .stage = stage,
                          .origin = tracer->origin,
                          .shows_sky = shot->effects->background.kind == FF_BACKGROUND_ENVIRONMENT};
    tracing.lighting.features |= FF_LOBE_RAYS; // for Fresnel's own reflectance
    ff_store_rows(&stage->environment.from_world, tracing.lighting.view.to_environment);
    list_lamps(stage, &to_rays, records, &tracing);
    const int up = ff_stage_up_axis(stage);
    const double height = ff_ground_height(shot);
    tracing.ground = (ff_float4){0, up == 1, up == 2, (float)(tracer->origin.at[up] - height)};
    return tracing;
}

static uint32_t planes_from(int first, int count, bool wanted) {
    return wanted ? ((1U << count) - 1) << first : 0;
}

static uint32_t film_planes(const ff_tracing *tracing) {
    const uint32_t features = tracing->items->features;
    return planes_from(FF_FILM_LIGHT, FF_FILM_SKY - FF_FILM_LIGHT, true) |
           planes_from(FF_FILM_SKY, 3, tracing->shows_sky) |
           planes_from(FF_FILM_UNLIT, 4, features & FF_UNLIT) |
           planes_from(FF_FILM_THROUGH, FF_FILM_LOST - FF_FILM_THROUGH,
                       (features & FF_TRANSMISSION) && !tracing->shows_sky) |
           planes_from(FF_FILM_LOST, 2, tracing->lighting.features & FF_GROUND) |
           planes_from(FF_FILM_ALBEDO, FF_FILM_PLANES - FF_FILM_ALBEDO, tracing->settings.denoise);
}

static bool is_on_silhouette(const ff_film *film, int32_t x, int32_t y) {
    const float own = *ff_film_at(film, FF_FILM_SPARE, x, y);
    bool differs = false;
    for (int32_t row = FF_MAX(y - 1, 0); row <= FF_MIN(y + 1, film->height - 1); row++) {
        for (int32_t column = FF_MAX(x - 1, 0); column <= FF_MIN(x + 1, film->width - 1);
             column++) {
            differs |= *ff_film_at(film, FF_FILM_SPARE, column, row) != own;
        }
    }
    return differs;
}

static void trace_tile(void *context, size_t index, uint32_t thread) {
    tile_pass *pass = context;
    const ff_area area = ff_tile_area(&pass->tiling, index);
    ff_tile tile = {area.left, area.top, pass->samples};
    for (int32_t y = area.top; y < area.bottom; y++) {
        for (int32_t x = area.left; x < area.right; x++) {
            if (!pass->silhouettes || is_on_silhouette(pass->film, x, y)) {
                tile.pixels[tile.count++] =
                    (uint8_t)((y - area.top) * FF_WAVE_SIDE + x - area.left);
            }
        }
    }
    ff_wave **wave = &pass->waves[thread];
    *wave = *wave ? *wave : ff_wave_create(pass->tracing);
    if (!pass->failed && tile.count > 0 &&
        !(*wave && ff_trace_tile(*wave, &tile, pass->crew, pass->film))) {
        pass->failed = true;
    }
}

// False if there is no memory.
static bool fill_film(const ff_tracing *tracing, const ff_crew *crew, ff_film *film) {
    film->samples = tracing->settings.samples;
    tile_pass pass = {tracing, crew, film,
                      ff_tiling_of(film->width, film->height, FF_WAVE_SIDE_BITS, FF_WAVE_SIDE_BITS),
                      tracing->settings.samples};
    ff_crew_run(crew, (size_t)pass.tiling.count, trace_tile, &pass);
    if (tracing->settings.denoise && 2 * pass.samples <= SILHOUETTE_SAMPLES) {
        memcpy(film->planes[FF_FILM_SPARE], film->planes[FF_FILM_OPEN],
               sizeof(float) * (size_t)film->stride * (size_t)film->height);
        pass.samples = FF_MIN(pass.samples * SILHOUETTE_FACTOR, SILHOUETTE_SAMPLES);
        pass.silhouettes = true;
        ff_crew_run(crew, (size_t)pass.tiling.count, trace_tile, &pass);
    }
    for (size_t at = 0; at < FF_MOST_THREADS; at++) {
        ff_wave_destroy(&pass.waves[at]);
    }
    return !pass.failed;
}

static bool denoise(const ff_trace_job *job, ff_film *film, ff_error *error) {
    const ff_frustum *frustum = &job->shot->frustum;
    float pixel_size[2] = {0, 0};
    pixel_size[!frustum->orthographic] = (float)(1 / frustum->fy);
    ff_filter_background(&job->crew, film);
    bool done;
    if (!ff_oidn_denoise(&job->crew, film, &done, error)) {
        return false;
    }
    if (!done) {
        ff_filter_light(&job->crew, film, pixel_size, job->shot->effects->exposure);
    }
    return true;
}

bool ff_trace_shot(ff_tracer *tracer, const ff_trace_job *job, ff_film *film, ff_error *error) {
    const ff_shot *shot = job->shot;
    const ff_frustum *frustum = &shot->frustum;
    tracer->rays.for_many_rays = true;
    if (!ff_ray_scene_update(&tracer->rays, shot->stage,
                             ff_affine_column(&frustum->camera_to_world, 3), error)) {
        return false;
    }
    ff_lamp_record *records = calloc(shot->stage->lights.count + 1, sizeof *records);
    bool fine = records && update_items(tracer, job->prepared, tracer->rays.origin) &&
                update_sky(tracer, job);
    if (fine) {
        const ff_tracing tracing = tracing_of(tracer, job, records);
        fine = ff_film_allocate(film, (int32_t)frustum->width, (int32_t)frustum->height,
                                film_planes(&tracing)) &&
               fill_film(&tracing, &job->crew, film);
    }
    free(records);
    if (!fine) {
        return ff_fail_memory(error);
    }
    fine = !shot->effects->trace.denoise || ff_crew_is_dismissed(&job->crew) ||
           denoise(job, film, error);
    return ff_crew_is_dismissed(&job->crew)
               ? ff_fail(error, FF_ERR_DEADLINE, "the view is no longer wanted")
               : fine;
}

void ff_tracer_forget(ff_tracer *tracer, const void *mesh_or_texture) {
    ff_ray_scene_forget(&tracer->rays, mesh_or_texture);
    tracer->revision = 0;
    if (tracer->sky_source == mesh_or_texture) {
        tracer->sky_source = NULL;
    }
}

void ff_tracer_free(ff_tracer *tracer) {
    ff_ray_scene_free(&tracer->rays);
    ff_traced_items_free(&tracer->items);
    ff_emitters_free(&tracer->emitters);
    ff_sky_table_free(&tracer->sky);
}
