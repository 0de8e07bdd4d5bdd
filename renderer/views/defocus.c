#include "renderer/views/defocus.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/working_memory.h"
#include "renderer/views/disc_blur.h"

enum {
    BAND_ROWS = 2 * FF_BLUR_TILE_SIDE, // more than any margin
    STRIP_COLUMNS = 256
};

typedef struct {
    const ff_sight *sight;
    ff_framebuffer viewport;
    bool sky, smoothed;
    ff_blur *blurs;
    atomic_int largest;
} survey;

// The picture is blurred in place, so a band's result waits until the next has read its rows.
typedef struct {
    const ff_blur_job *job;
    const ff_backend *backend;
    ff_rect rows;
    ff_framebuffer result;
    atomic_int next_tile;
    atomic_bool failed;
    void **scratches;
} band;

// Large discs come in fewer sizes, under 2% apart, so that neighbours share them.
static ff_blur blur_at(const ff_sight *sight, bool sky, float depth) {
    enum { EXACT_STEPS = 128 };
    const ff_lens *lens = &sight->lens;
    bool parallel = lens->type == FF_LENS_ORTHOGRAPHIC;
    if (depth == 0 && (!sky || parallel)) {
        return FF_FLAT;
    }
    double focal = lens->intrinsics.fy / (lens->type == FF_LENS_FISHEYE ? 1 + lens->xi : 1);
    double miss = parallel ? depth / sight->focus - 1 : 1 / sight->focus - (depth ? 1 / depth : 0);
    double radius = fabs(focal * sight->aperture / 2 * miss);
    double steps =
        (radius < FF_LARGEST_BLUR_RADIUS ? radius : FF_LARGEST_BLUR_RADIUS) * FF_BLUR_STEPS;
    int unit = 1;
    while (steps > unit * EXACT_STEPS) {
        unit *= 2;
    }
    int size = unit * (int)(steps / unit + 0.5);
    return (ff_blur)(miss < 0 ? -size : size);
}

// A smoothed edge colours the pixels beside it, so they go with the nearer side. This does it for
// `lines` neighbouring lines of `count` pixels, which are `step` apart.
static void widen_near_sides(ff_blur *blurs, size_t lines, size_t count, size_t step) {
    ff_blur before[STRIP_COLUMNS];
    memcpy(before, blurs, lines * sizeof *blurs);
    for (size_t at = 0; at < count; at++, blurs += step) {
        const ff_blur *after = at + 1 < count ? blurs + step : blurs;
        for (size_t line = 0; line < lines; line++) {
            const ff_blur here = blurs[line];
            blurs[line] = (ff_blur)FF_MIN(here, FF_MIN(before[line], after[line]));
            before[line] = here;
        }
    }
}

static void survey_row(void *context, size_t y, uint32_t thread) {
    (void)thread;
    survey *self = context;
    const size_t width = (size_t)self->sight->viewport.width;
    const float *depths =
        ff_framebuffer_pixel(&self->viewport, FF_LAYER_DEPTH, y * self->viewport.row_pixels);
    ff_blur *blurs = self->blurs + y * width;
    int largest = 0;
    for (size_t x = 0; x < width; x++) {
        blurs[x] = blur_at(self->sight, self->sky, depths[x]);
        largest = blurs[x] == FF_FLAT ? largest : FF_MAX(largest, abs(blurs[x]));
    }
    if (self->smoothed) {
        widen_near_sides(blurs, 1, width, 1);
    }
    int known = self->largest;
    while (known < largest && !atomic_compare_exchange_weak(&self->largest, &known, largest)) {
    }
}

static void widen_strip(void *context, size_t strip, uint32_t thread) {
    (void)thread;
    const survey *self = context;
    const size_t width = (size_t)self->sight->viewport.width;
    const size_t left = strip * STRIP_COLUMNS;
    widen_near_sides(self->blurs + left, FF_MIN(width - left, STRIP_COLUMNS),
                     (size_t)self->sight->viewport.height, width);
}

static int32_t parts_of(int32_t length, int32_t part) {
    return (length + part - 1) / part;
}

static int32_t tile_count(ff_rect area) {
    return parts_of(area.width, FF_BLUR_TILE_SIDE) * parts_of(area.height, FF_BLUR_TILE_SIDE);
}

// Takes the band's tiles until none is left.
static void blur_tiles(void *context, size_t index, uint32_t thread) {
    (void)thread;
    band *self = context;
    const int32_t across = parts_of(self->rows.width, FF_BLUR_TILE_SIDE);
    void **scratch = &self->scratches[index];
    for (int32_t at = self->next_tile++;
         at < tile_count(self->rows) && !ff_backend_is_abandoned(self->backend);
         at = self->next_tile++) {
        *scratch = *scratch ? *scratch : malloc(ff_blur_scratch_size(self->job));
        if (!*scratch) {
            self->failed = true;
            return;
        }
        const int32_t x = at % across * FF_BLUR_TILE_SIDE;
        const int32_t y = at / across * FF_BLUR_TILE_SIDE;
        const ff_rect tile = {x, self->rows.y + y, FF_MIN(FF_BLUR_TILE_SIDE, self->rows.width - x),
                              FF_MIN(FF_BLUR_TILE_SIDE, self->rows.height - y)};
        const ff_framebuffer target = ff_framebuffer_from(&self->result, x, y);
        ff_blur_tile(self->job, tile, &target, *scratch);
    }
}

static void put_back(const ff_blur_job *job, const ff_framebuffer *result, ff_rect rows) {
    const ff_framebuffer place = ff_framebuffer_from(&job->source, 0, rows.y);
    ff_framebuffer_copy(&place, result, (uint32_t)rows.width, (uint32_t)rows.height);
}

static bool blur_bands(const ff_workspace *workspace, const ff_blur_job *job) {
    void *scratches[FF_MOST_THREADS] = {NULL};
    const size_t crew =
        FF_CLAMP(FF_DEFOCUS_SCRATCH_BYTES / ff_blur_scratch_size(job), 1, FF_MOST_THREADS);
    ff_buffer memory[2] = {0};
    band self = {job, workspace->tiler.backend, .scratches = scratches};
    for (int32_t top = 0; top < job->height && !self.failed; top += BAND_ROWS) {
        const ff_rect waiting_rows = self.rows;
        const ff_framebuffer waiting = self.result;
        self.rows = (ff_rect){0, top, job->width, FF_MIN(BAND_ROWS, job->height - top)};
        self.next_tile = 0;
        if (!ff_framebuffer_allocate(&self.result, ff_framebuffer_layers(&job->source),
                                     (uint32_t)job->width, (uint32_t)self.rows.height,
                                     &memory[top / BAND_ROWS % 2])) {
            self.failed = true;
            break;
        }
        const ff_framebuffer sharp = ff_framebuffer_from(&job->source, 0, top);
        ff_framebuffer_copy(&self.result, &sharp, (uint32_t)job->width, (uint32_t)self.rows.height);
        ff_workspace_run(workspace, FF_MIN(crew, (size_t)tile_count(self.rows)), blur_tiles, &self);
        if (top > 0) {
            put_back(job, &waiting, waiting_rows);
        }
    }
    if (!self.failed) {
        put_back(job, &self.result, self.rows);
    }
    for (size_t at = 0; at < crew; at++) {
        free(scratches[at]);
    }
    ff_buffer_free(&memory[0]);
    ff_buffer_free(&memory[1]);
    return !self.failed;
}

static bool blur(const ff_workspace *workspace, const survey *found) {
    const double most_stretch = 2;
    const ff_intrinsics *k = &found->sight->lens.intrinsics;
    const double stretch = fmin(k->fx / k->fy, most_stretch);
    const int largest = found->largest;
    ff_disc *discs = malloc((size_t)(largest + 1) * sizeof *discs);
    if (!discs) {
        return false;
    }
    for (int size = 0; size <= largest; size++) {
        discs[size] = ff_disc_of((ff_blur)size, stretch);
    }
    const ff_disc widest = ff_disc_of((ff_blur)largest, stretch);
    ff_blur_job job = {{.row_pixels = found->viewport.row_pixels},
                       found->sight->viewport.width,
                       found->sight->viewport.height,
                       found->blurs,
                       discs,
                       FF_MAX(widest.rows, (int32_t)ceil(widest.half_widths[0]) + widest.run)};
    job.source.layers[FF_LAYER_COLOR] = found->viewport.layers[FF_LAYER_COLOR];
    job.source.layers[FF_LAYER_HDR] = found->viewport.layers[FF_LAYER_HDR];
    const bool done = blur_bands(workspace, &job);
    free(discs);
    return done;
}

bool ff_defocus(const ff_workspace *workspace, const ff_sight *sight, const ff_effects *effects,
                const ff_framebuffer *framebuffer) {
    const ff_rect area = sight->viewport;
    survey found = {sight, ff_framebuffer_from(framebuffer, area.x, area.y),
                    effects->background.kind == FF_BACKGROUND_ENVIRONMENT,
                    effects->antialias != FF_ANTIALIAS_NONE,
                    calloc((size_t)area.width * (size_t)area.height, sizeof(ff_blur))};
    if (!found.blurs) {
        return false;
    }
    ff_workspace_run(workspace, (size_t)area.height, survey_row, &found);
    if (found.smoothed) {
        ff_workspace_run(workspace, (size_t)parts_of(area.width, STRIP_COLUMNS), widen_strip,
                         &found);
    }
    const bool done = found.largest <= FF_BLUR_STEPS / 2 || blur(workspace, &found);
    free(found.blurs);
    return done;
}
