#include "renderer/trace/tile.h"

#include <stdlib.h>

enum { WAVE_PATHS = 2048 }; // enough to fill vectors with each look, and few enough for the cache

static const float BRIGHTEST = 65000; // as in the shading source

ff_wave *ff_wave_create(const ff_tracing *tracing) {
    ff_wave *wave = aligned_alloc(_Alignof(ff_wave), sizeof *wave);
    if (wave) {
        memset(wave, 0, sizeof *wave);
        wave->tracing = tracing;
    }
    return wave;
}

void ff_wave_destroy(ff_wave **wave) {
    ff_wave *self = *wave;
    if (self) {
        free(self->paths.rays.items);
        free(self->paths.states.items);
        free(self->next.rays.items);
        free(self->next.states.items);
        free(self->hits.items);
        free(self->order.items);
        free(self);
        *wave = NULL;
    }
}

static bool make_room(ff_paths *paths, size_t more) {
    return ff_array_reserve(&paths->rays, paths->rays.count + more) &&
           ff_array_reserve(&paths->states, paths->states.count + more);
}

// Neighbours that follow the same rule are cast together.
static void cast_rays(ff_wave *wave, size_t first_new) {
    const ff_path_state *states = wave->paths.states.items;
    const size_t count = wave->paths.rays.count;
    for (size_t first = 0, end; first < count; first = end) {
        const int32_t culls = states[first].flags & FF_PATH_CULLS;
        const size_t limit = first < first_new ? first_new : count;
        for (end = first + 1; end < limit && (states[end].flags & FF_PATH_CULLS) == culls;) {
            end++;
        }
        const ff_ray_rule rule = {
            .back_faces = !culls, .coherent = first >= first_new, .resumes = true};
        ff_rays_cast(wave->tracing->rays, &rule, &wave->paths.rays.items[first], end - first,
                     &wave->hits.items[first]);
    }
}

// A ray that only crosses glass or blended surfaces goes on as a path, which reads them.
static void cast_shadow_rays(ff_wave *wave) {
    const ff_ray_rule rule = {
        .back_faces = true, .casters_only = true, .converging = !wave->tracing->sky->row_shares};
    ff_ray_outcome outcomes[FF_COUNT(wave->shadow_rays)];
    ff_rays_test(wave->tracing->rays, &rule, wave->shadow_rays, wave->shadow_count, outcomes);
    for (size_t at = 0; at < wave->shadow_count; at++) {
        const float *light = wave->stakes[at].light;
        const int32_t slot = wave->stakes[at].slot;
        if (outcomes[at] == FF_RAY_CLEAR) {
            wave->sums[slot] += (quad){light[0], light[1], light[2]};
        } else if (outcomes[at] == FF_RAY_DIMMED) {
            wave->next.rays.items[wave->next.rays.count++] = wave->shadow_rays[at];
            wave->next.states.items[wave->next.states.count++] = (ff_path_state){
                {light[0], light[1], light[2]}, .flags = FF_PATH_SHADOW, .slot = slot};
        }
    }
    wave->shadow_count = 0;
}

// The key is 0 for a miss, and else twice the look and 2, or 3 for a shadow path.
static bool sort_hits(ff_wave *wave) {
    const ff_traced_item *items = wave->tracing->items->items.items;
    wave->order.count = wave->paths.rays.count;
    for (uint32_t at = 0; at < wave->order.count; at++) {
        const uint32_t item = wave->hits.items[at].item;
        const bool shadow = wave->paths.states.items[at].flags & FF_PATH_SHADOW;
        wave->order.items[at] =
            (ff_keyed){item == FF_NO_INDEX ? 0 : 2 * items[item].look + 2 + shadow, at};
    }
    return ff_sort_keyed(&wave->order);
}

static bool shade_hits(ff_wave *wave) {
    const ff_tracing *tracing = wave->tracing;
    const ff_keyed *end = wave->order.items + wave->order.count;
    for (const ff_keyed *first = wave->order.items; first < end;) {
        uint32_t count = 1;
        while (count < FF_GROUP_PIXELS && first + count < end && first[count].key == first->key) {
            count++;
        }
        if (!make_room(&wave->next, (size_t)count * (2 + FF_MOST_SHADOW_RAYS))) {
            return false;
        }
        if (tracing->lighting.features & FF_WIDE_LIGHTS) {
            ff_cross_lamps(wave, first, count);
        }
        if (first->key == 0) {
            ff_end_paths(wave, first, count);
        } else {
            const ff_look *look = &tracing->items->looks.items[first->key / 2 - 1];
            (first->key % 2 ? ff_dim_shadow_paths : ff_scatter_paths)(wave, look, first, count);
        }
        cast_shadow_rays(wave);
        first += count;
    }
    return true;
}

static float grey(quad color) {
    return color[0] + color[1] + color[2];
}

// A pixel's sums over each half of its samples, and what turns them into means.
typedef struct {
    const ff_film *film;
    int32_t x, y;
    const quad *sums;
    float shares[2], share;
} pixel;

static quad half_of(const pixel *self, int sum, int half) {
    return self->sums[sum * FF_SLOTS + half];
}

static quad mean_of(const pixel *self, int sum) {
    return (half_of(self, sum, 0) + half_of(self, sum, 1)) * self->share;
}

static void write_planes(const pixel *self, int first, int count, quad values) {
    for (int at = 0; at < count && self->film->planes[first]; at++) {
        *ff_film_at(self->film, first + at, self->x, self->y) =
            FF_CLAMP(values[at], -BRIGHTEST, BRIGHTEST);
    }
}

static void write_noise(const pixel *self, int plane, bool present, float gap) {
    if (self->film->planes[plane]) {
        const float deviation = FF_MIN(fabsf(gap) / 2, BRIGHTEST);
        *ff_film_at(self->film, plane, self->x, self->y) = present ? deviation * deviation : -1;
    }
}

static void write_noisy(const pixel *self, int plane, int sum, bool present) {
    write_planes(self, plane, 3, mean_of(self, sum));
    const quad gaps =
        half_of(self, sum, 0) * self->shares[0] - half_of(self, sum, 1) * self->shares[1];
    write_noise(self, plane + 3, present, (fabsf(gaps[0]) + fabsf(gaps[1]) + fabsf(gaps[2])) / 3);
}

static float lost_share(quad open, quad arrived) {
    return grey(open) > 0 ? FF_MAX(1 - grey(arrived) / grey(open), 0) : 0;
}

static void write_pixel(const pixel *self) {
    const quad open = mean_of(self, FF_SUM_OPEN);
    const quad unlit = mean_of(self, FF_SUM_UNLIT);
    const quad through = mean_of(self, FF_SUM_THROUGH);
    const quad albedo = mean_of(self, FF_SUM_ALBEDO);
    const quad ground = mean_of(self, FF_SUM_GROUND);
    const float least = self->share / 2;
    write_noisy(self, FF_FILM_LIGHT, FF_SUM_LIGHT, open[3] + unlit[3] < 1 - least);
    write_planes(self, FF_FILM_OPEN, 1, (quad){open[3] > 1 - least ? 1 : open[3]});
    write_planes(self, FF_FILM_SKY, 3, open);
    write_planes(self, FF_FILM_UNLIT, 4, unlit);
    write_noisy(self, FF_FILM_THROUGH, FF_SUM_THROUGH, through[3] > 0);
    write_planes(self, FF_FILM_GLASS, 1, (quad){through[3]});
    write_planes(self, FF_FILM_LOST, 1, (quad){lost_share(ground, mean_of(self, FF_SUM_ARRIVED))});
    write_noise(self, FF_FILM_LOST_NOISE, grey(ground) > 0,
                lost_share(half_of(self, FF_SUM_GROUND, 0), half_of(self, FF_SUM_ARRIVED, 0)) -
                    lost_share(half_of(self, FF_SUM_GROUND, 1), half_of(self, FF_SUM_ARRIVED, 1)));
    // Past glass the paths' weights are partly chance, which this takes out of the albedo.
    const quad normal = mean_of(self, FF_SUM_NORMAL);
    const float covered = FF_MAX(1 - open[3] - unlit[3], 0);
    write_planes(self, FF_FILM_ALBEDO, 3, albedo * (covered / FF_MAX(normal[3], 1e-9F)));
    write_planes(self, FF_FILM_NORMAL, 3, normal / FF_MAX(sqrtf(grey(normal * normal)), 1e-9F));
    write_planes(self, FF_FILM_DISTANCE, 1, (quad){albedo[3] / FF_MAX(1 - open[3], least)});
}

static void write_film(const ff_wave *wave, const ff_film *film) {
    const ff_tile *tile = wave->tile;
    const uint32_t samples = tile->samples;
    const uint32_t halves[2] = {(samples + 1) / 2, FF_MAX(samples / 2, 1)};
    pixel self = {film, .shares = {1 / (float)halves[0], 1 / (float)halves[1]},
                  .share = 1 / (float)samples};
    for (const uint8_t *place = tile->pixels; place < tile->pixels + tile->count; place++) {
        self.x = tile->left + *place % FF_WAVE_SIDE;
        self.y = tile->top + *place / FF_WAVE_SIDE;
        self.sums = &wave->sums[2 * *place];
        write_pixel(&self);
    }
}

// New paths take the places of those that have ended.
bool ff_trace_tile(ff_wave *wave, const ff_tile *tile, const ff_crew *crew, const ff_film *film) {
    const uint32_t all_paths = tile->count * tile->samples;
    wave->tile = tile;
    memset(wave->sums, 0, sizeof wave->sums);
    wave->paths.rays.count = wave->paths.states.count = 0;
    for (uint32_t started = 0;
         (started < all_paths || wave->paths.rays.count > 0) && !ff_crew_is_dismissed(crew);) {
        const size_t old = wave->paths.rays.count;
        const uint32_t room =
            (uint32_t)(WAVE_PATHS - FF_MIN(old, WAVE_PATHS)) / FF_LANES * FF_LANES;
        const uint32_t added = FF_MIN(room, all_paths - started);
        if (!make_room(&wave->paths, added) || !ff_array_reserve(&wave->hits, old + added) ||
            !ff_array_reserve(&wave->order, old + added)) {
            return false;
        }
        ff_start_paths(wave, started, added);
        started += added;
        cast_rays(wave, old);
        wave->next.rays.count = wave->next.states.count = 0;
        if (!sort_hits(wave) || !shade_hits(wave)) {
            return false;
        }
        const ff_paths ended = wave->paths;
        wave->paths = wave->next;
        wave->next = ended;
    }
    write_film(wave, film);
    return true;
}
