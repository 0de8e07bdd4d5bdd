#include "renderer/views/lidar.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "renderer/rays/splats.h"
#include "renderer/views/ray_layers.h"

// Rays go in tiles of this many columns and rows, whose columns follow each other.
enum { TILE_WIDTH = 128, TILE_HEIGHT = 2, TILE_RAYS = TILE_WIDTH * TILE_HEIGHT };

// Floats give a distance to about 1e-7 of an item's size, so this keeps it within 1e-5.
static const double MOST_SIZE_IN_DISTANCES = 64;

typedef struct {
    const ff_exposure *exposure;
    const ff_ray_scene *scene;
    const ff_vec3 *level; // each column's direction in the world, at no elevation
    size_t tiles_across;
    atomic_bool seen;
} scanner;

typedef struct {
    size_t count;
    ff_ray_span rays[TILE_RAYS];
    ff_vec3 directions[TILE_RAYS];
    size_t pixels[TILE_RAYS];
} ray_tile;

static void aim(const scanner *self, size_t index, ray_tile *tile) {
    const ff_sight *sight = self->exposure->sight;
    int32_t left = (int32_t)(index % self->tiles_across) * TILE_WIDTH;
    int32_t top = (int32_t)(index / self->tiles_across) * TILE_HEIGHT;
    int32_t right = FF_MIN(left + TILE_WIDTH, sight->viewport.width);
    int32_t rows = FF_MIN(TILE_HEIGHT, sight->viewport.height - top);
    ff_ray_span span = {.near = (float)sight->near, .far = (float)sight->far};
    ff_vec3_store(ff_subtract(ff_affine_column(&sight->to_world, 3), self->scene->origin),
                  span.origin);
    tile->count = (size_t)(right - left) * (size_t)rows;
    for (int32_t row = 0; row < rows; row++) {
        ff_lens_angle dip = ff_lens_dip(&sight->lens, top + row);
        ff_vec3 rise = ff_scale(ff_affine_column(&sight->to_world, 1), dip.sine);
        for (int32_t x = left, at = row; x < right; x++, at += rows) {
            tile->directions[at] = ff_add(ff_scale(self->level[x], dip.cosine), rise);
            tile->pixels[at] = ff_framebuffer_index(&self->exposure->framebuffer, x, top + row);
            tile->rays[at] = span;
            ff_vec3_store(tile->directions[at], tile->rays[at].direction);
        }
    }
}

static float distance_of(const scanner *self, const ff_ray_hit *hit, ff_vec3 direction) {
    const ff_item *item = &self->scene->items[hit->item];
    const ff_sight *sight = self->exposure->sight;
    ff_vec3 size = ff_subtract(item->bounds.max, item->bounds.min);
    if (FF_MAX(size.x, FF_MAX(size.y, size.z)) < MOST_SIZE_IN_DISTANCES * hit->t) {
        return hit->t;
    }
    double exact = ff_refine_hit(item, hit->point.element, ff_affine_column(&sight->to_world, 3),
                                 direction, hit->t);
    return (float)FF_CLAMP(exact, sight->near, sight->far);
}

static void scan_tile(void *context, size_t index, uint32_t thread) {
    (void)thread;
    scanner *self = context;
    const ff_framebuffer *framebuffer = &self->exposure->framebuffer;
    ray_tile tile = {0};
    ff_ray_hit hits[TILE_RAYS];
    aim(self, index, &tile);
    ff_ray_rule rule = {.least_alpha = self->exposure->effects->solid_alpha, .coherent = true};
    ff_rays_cast(self->scene, &rule, tile.rays, tile.count, hits);
    ff_cast_at_splats(self->scene, rule.least_alpha, tile.rays, tile.count, hits);
    float *depths = framebuffer->layers[FF_LAYER_DEPTH];
    float *normals = framebuffer->layers[FF_LAYER_NORMAL];
    for (ff_fetch_step step = 0; normals && step < FF_FETCH_STEPS; step++) {
        for (size_t at = 0; at < tile.count; at++) {
            if (hits[at].item != FF_NO_INDEX) {
                ff_prefetch_normal(&self->scene->items[hits[at].item], hits[at].point, step);
            }
        }
    }
    const bool has_surfaces = ff_has_surface_layers(framebuffer);
    bool seen = false;
    for (size_t at = 0; at < tile.count; at++) {
        const ff_ray_hit *hit = &hits[at];
        bool met = hit->item != FF_NO_INDEX;
        size_t pixel = tile.pixels[at];
        seen |= met;
        if (has_surfaces) {
            ff_write_surface(framebuffer, pixel, self->scene, hit->item, hit->point);
        }
        if (depths) {
            depths[pixel] = met ? distance_of(self, hit, tile.directions[at]) : 0;
        }
        if (normals) {
            ff_vec3_store(
                met ? ff_normal_at(&self->scene->items[hit->item], hit->point, tile.directions[at])
                    : FF_VEC3(0, 0, 0),
                &normals[3 * pixel]);
        }
    }
    if (seen) {
        self->seen = true;
    }
}

bool ff_scan(ff_workspace *workspace, const ff_exposure *exposure, ff_error *error) {
    const ff_sight *sight = exposure->sight;
    if (!ff_ray_scene_update(&workspace->rays, exposure->stage,
                             ff_affine_column(&sight->to_world, 3), error)) {
        return false;
    }
    size_t width = (size_t)sight->viewport.width;
    ff_vec3 *level = malloc(width * sizeof *level);
    if (!level) {
        return ff_fail_memory(error);
    }
    for (size_t x = 0; x < width; x++) {
        ff_lens_angle heading = ff_lens_heading(&sight->lens, (double)x);
        level[x] = ff_affine_direction(&sight->to_world, FF_VEC3(heading.sine, 0, heading.cosine));
    }
    scanner self = {exposure, &workspace->rays, level, (width + TILE_WIDTH - 1) / TILE_WIDTH};
    size_t tiles_down = ((size_t)sight->viewport.height + TILE_HEIGHT - 1) / TILE_HEIGHT;
    ff_workspace_run(workspace, self.tiles_across * tiles_down, scan_tile, &self);
    free(level);
    exposure->stats->empty = !self.seen;
    return true;
}
