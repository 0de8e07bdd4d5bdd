// Pixels are sorted into slices by depth. A pixel takes the mean over its own disc of its slice and
// those behind, which stand in for what it hides. Over that lie the discs of nearer slices. Discs
// are read and written as spans of running sums, so one costs its height and not its area. A large
// one also serves a run of pixels in proportion to its size, so that a pixel's cost is bounded.
#include "renderer/views/disc_blur.h"

#include <stdlib.h>
#include <string.h>

#include "renderer/paint/color.h"

enum {
    RUNS_A_RADIUS = 6,
    SLICES_A_SIDE = 16, // of the plane in focus
    BACKDROP = 2 * SLICES_A_SIDE + 1,
    WEIGHT = 4, // after the channels
    TERMS
};

typedef struct {
    double terms[TERMS];
} sum;

// One tile of one layer, with the pixels around it whose discs reach into it.
typedef struct {
    const ff_blur_job *job;
    ff_layer layer;
    const ff_framebuffer *target;
    ff_rect tile, area;
    sum *spans, *near; // `spans` has two more columns than the area; `near` is of the tile
    uint8_t *slices;   // of the area
    uint64_t present;  // a bit for each slice in the area
} defocuser;

ff_disc ff_disc_of(ff_blur size, double stretch) {
    const double radius = (double)size / FF_BLUR_STEPS;
    ff_disc shape = {FF_MAX((int32_t)ceil(radius) - 1, 0),
                     FF_MAX((int32_t)(radius * stretch / RUNS_A_RADIUS), 1)};
    for (int32_t row = 0; row <= shape.rows; row++) {
        double half = stretch * sqrt(radius * radius - row * row);
        shape.half_widths[row] = row ? half : fmax(half, 0.5);
        shape.area += (row ? 4 : 2) * shape.half_widths[row];
    }
    return shape;
}

// From the front. Slices thicken with the blur.
static uint8_t slice_of(ff_blur size) {
    if (size == FF_FLAT) {
        return BACKDROP;
    }
    int away = (int)(2 * log2f(1 + (float)abs(size) / (2 * FF_BLUR_STEPS)));
    return (uint8_t)(SLICES_A_SIDE + (size < 0 ? -away : away));
}

static const ff_blur *blur_row(const defocuser *self, int32_t y) {
    return self->job->blurs + (size_t)y * (size_t)self->job->width;
}

static const ff_disc *disc_at(const defocuser *self, int32_t x, int32_t y) {
    const ff_blur size = blur_row(self, y)[x];
    return &self->job->discs[size == FF_FLAT ? 0 : abs(size)];
}

// Past the pixels from `x` that share its disc. Rows break at different columns, or runs would
// show.
static int32_t run_end(const defocuser *self, int32_t x, int32_t y, int32_t limit) {
    enum { STAGGER = 37 };
    const ff_blur *blurs = blur_row(self, y);
    const int32_t run = disc_at(self, x, y)->run;
    limit = run == 1 ? x + 1 : FF_MIN(limit, x + run - (x + y * STAGGER) % run);
    int32_t end = x + 1;
    while (end < limit && blurs[end] == blurs[x]) {
        end++;
    }
    return end;
}

static inline void add(sum *restrict to, const sum *restrict term, double share) {
#pragma GCC unroll 5
    for (int at = 0; at < TERMS; at++) {
        to->terms[at] += share * term->terms[at];
    }
}

static inline sum read_pixel(const defocuser *self, int32_t x, int32_t y) {
    const ff_framebuffer *source = &self->job->source;
    const void *pixel =
        ff_framebuffer_pixel(source, self->layer, ff_framebuffer_index(source, x, y));
    const float *light = pixel;
    ff_rgba color = self->layer == FF_LAYER_COLOR ? ff_color_decode(pixel)
                                                  : (ff_rgba){light[0], light[1], light[2], 1};
    return (sum){{color[0], color[1], color[2], color[FF_ALPHA], 1}};
}

static void write_pixel(const defocuser *self, int32_t x, int32_t y, const sum *value) {
    void *pixel = ff_framebuffer_pixel(
        self->target, self->layer,
        ff_framebuffer_index(self->target, x - self->tile.x, y - self->tile.y));
    ff_rgba color;
    for (int channel = 0; channel < WEIGHT; channel++) {
        color[channel] = (float)FF_MAX(value->terms[channel], 0);
    }
    if (self->layer == FF_LAYER_COLOR) {
        ff_color_encode(color[FF_ALPHA] * UINT8_MAX < 0.5F ? (ff_rgba){0} : color, pixel);
    } else {
        memcpy(pixel, &color, ff_layer_pixel_size(self->layer));
    }
}

static sum *span_row(const defocuser *self, int32_t y) {
    return self->spans + (size_t)(y - self->area.y) * (size_t)(self->area.width + 2);
}

static uint8_t *slice_at(const defocuser *self, int32_t x, int32_t y) {
    return &self->slices[(size_t)(y - self->area.y) * (size_t)self->area.width +
                         (size_t)(x - self->area.x)];
}

static sum *near_at(const defocuser *self, int32_t x, int32_t y) {
    return &self->near[(size_t)(y - self->tile.y) * FF_BLUR_TILE_SIDE + (size_t)(x - self->tile.x)];
}

// A span's end lies between two columns of its row; `share` is that of the second.
static inline sum *span_end(const defocuser *self, double x, int32_t y, double *share) {
    double place = FF_CLAMP(x - self->area.x, 0, self->area.width);
    *share = place - (int32_t)place;
    return span_row(self, y) + (int32_t)place;
}

// The spans hold steps, whose running sum along a row is what covers each pixel.
static void spread(const defocuser *self, int32_t x, int32_t past, int32_t y) {
    const ff_disc *shape = disc_at(self, x, y);
    const int32_t first = FF_MAX(y - shape->rows, self->tile.y);
    const int32_t last = FF_MIN(y + shape->rows, self->tile.y + self->tile.height - 1);
    sum light = {{0}};
    for (int32_t at = x; first <= last && at < past; at++) {
        sum pixel = read_pixel(self, at, y);
        add(&light, &pixel, 1 / shape->area);
    }
    const double middle = (x + past) / 2.0;
    for (int32_t row = first; row <= last; row++) {
        for (int side = -1; side < 2; side += 2) {
            double share;
            sum *end =
                span_end(self, middle + side * shape->half_widths[abs(row - y)], row, &share);
            add(end, &light, side * (share - 1));
            add(end + 1, &light, -side * share);
        }
    }
}

// The spans hold the running sums of the pixels before each column.
static sum gather(const defocuser *self, const ff_disc *shape, int32_t x, int32_t y) {
    sum total = {{0}};
    int32_t last = FF_MIN(y + shape->rows, self->area.y + self->area.height - 1);
    for (int32_t row = FF_MAX(y - shape->rows, self->area.y); row <= last; row++) {
        for (int side = -1; side < 2; side += 2) {
            double share;
            const sum *end =
                span_end(self, x + 0.5 + side * shape->half_widths[abs(row - y)], row, &share);
            add(&total, end, side * (1 - share));
            add(&total, end + 1, side * share);
        }
    }
    return total;
}

// Notes at each of the slice's pixels what has been spread over it so far.
static void note_nearer(const defocuser *self, uint8_t slice) {
    for (int32_t y = self->tile.y; y < self->tile.y + self->tile.height; y++) {
        if (!memchr(slice_at(self, self->tile.x, y), slice, (size_t)self->tile.width)) {
            continue;
        }
        sum cover = {{0}};
        for (int32_t x = self->area.x; x < self->tile.x + self->tile.width; x++) {
            add(&cover, &span_row(self, y)[x - self->area.x], 1);
            if (x >= self->tile.x && *slice_at(self, x, y) == slice) {
                *near_at(self, x, y) = cover;
            }
        }
    }
}

static void spread_slice(const defocuser *self, uint8_t slice) {
    const int32_t right = self->area.x + self->area.width;
    for (int32_t y = self->area.y; y < self->area.y + self->area.height; y++) {
        if (!memchr(slice_at(self, self->area.x, y), slice, (size_t)self->area.width)) {
            continue;
        }
        for (int32_t x = self->area.x, past = 0; x < right; x = past) {
            past = x + 1;
            if (*slice_at(self, x, y) == slice) {
                past = run_end(self, x, y, right);
                spread(self, x, past, y);
            }
        }
    }
}

static void add_slice_to_sums(const defocuser *self, uint8_t slice) {
    for (int32_t y = self->area.y; y < self->area.y + self->area.height; y++) {
        if (!memchr(slice_at(self, self->area.x, y), slice, (size_t)self->area.width)) {
            continue;
        }
        sum before = {{0}};
        for (int32_t x = self->area.x; x < self->area.x + self->area.width; x++) {
            if (*slice_at(self, x, y) == slice) {
                sum pixel = read_pixel(self, x, y);
                add(&before, &pixel, 1);
            }
            add(&span_row(self, y)[x - self->area.x + 1], &before, 1);
        }
    }
}

static void finish_pixel(const defocuser *self, int32_t x, int32_t y, const sum *own) {
    const sum *near = near_at(self, x, y);
    sum both = {{0}};
    add(&both, near, 1 / FF_MAX(near->terms[WEIGHT], 1));
    add(&both, own, FF_MAX(1 - near->terms[WEIGHT], 0) / own->terms[WEIGHT]);
    write_pixel(self, x, y, &both);
}

// A run's pixels lie between the sums at its two ends.
static void finish_row(const defocuser *self, uint8_t slice, int32_t y) {
    const int32_t right = self->tile.x + self->tile.width;
    const ff_disc *carried = NULL; // the disc of `next`, if that is the sum at x
    sum next = {{0}};
    for (int32_t x = self->tile.x, past = 0; x < right; x = past) {
        past = x + 1;
        if (*slice_at(self, x, y) != slice) {
            carried = NULL;
            continue;
        }
        const ff_disc *shape = disc_at(self, x, y);
        const sum first = carried == shape ? next : gather(self, shape, x, y);
        finish_pixel(self, x, y, &first);
        past = run_end(self, x, y, right);
        carried = past > x + 1 ? shape : NULL;
        if (carried) {
            next = gather(self, shape, past, y);
        }
        for (int32_t at = x + 1; at < past; at++) {
            const double share = (double)(at - x) / (past - x);
            sum own = {{0}};
            add(&own, &first, 1 - share);
            add(&own, &next, share);
            finish_pixel(self, at, y, &own);
        }
    }
}

// Returns whether any pixel of the area leaves its place.
static bool sort_into_slices(defocuser *self) {
    bool blurred = false;
    ff_blur size = FF_FLAT;
    uint8_t slice = BACKDROP;
    for (int32_t y = self->area.y; y < self->area.y + self->area.height; y++) {
        const ff_blur *blurs = blur_row(self, y);
        for (int32_t x = self->area.x; x < self->area.x + self->area.width; x++) {
            if (blurs[x] != size) {
                size = blurs[x];
                slice = slice_of(size);
                blurred |= disc_at(self, x, y)->area > 1;
            }
            *slice_at(self, x, y) = slice;
            self->present |= (uint64_t)1 << slice;
        }
    }
    return blurred;
}

static void blur_layer(const defocuser *self) {
    const size_t row_size = sizeof(sum) * (size_t)(self->area.width + 2);
    memset(span_row(self, self->tile.y), 0, row_size * (size_t)self->tile.height);
    for (uint8_t slice = 0; self->present >> slice; slice++) {
        if (self->present >> slice & 1) {
            note_nearer(self, slice);
        }
        if ((self->present >> slice & 1) && self->present >> slice > 1) {
            spread_slice(self, slice);
        }
    }
    memset(self->spans, 0, row_size * (size_t)self->area.height);
    for (int slice = BACKDROP; slice >= 0; slice--) {
        if (self->present >> slice & 1) {
            add_slice_to_sums(self, (uint8_t)slice);
            for (int32_t y = self->tile.y; y < self->tile.y + self->tile.height; y++) {
                finish_row(self, (uint8_t)slice, y);
            }
        }
    }
}

static size_t span_count(const ff_blur_job *job) {
    const int32_t side = FF_BLUR_TILE_SIDE + 2 * job->margin;
    return (size_t)(FF_MIN(side, job->width) + 2) * (size_t)FF_MIN(side, job->height);
}

static size_t near_count(const ff_blur_job *job) {
    return FF_BLUR_TILE_SIDE * (size_t)FF_MIN(FF_BLUR_TILE_SIDE, job->height);
}

size_t ff_blur_scratch_size(const ff_blur_job *job) {
    return sizeof(sum) * (span_count(job) + near_count(job)) + span_count(job);
}

void ff_blur_tile(const ff_blur_job *job, ff_rect tile, const ff_framebuffer *target,
                  void *scratch) {
    const int32_t left = FF_MAX(tile.x - job->margin, 0);
    const int32_t top = FF_MAX(tile.y - job->margin, 0);
    defocuser self = {.job = job,
                      .target = target,
                      .tile = tile,
                      .area = {left, top,
                               FF_MIN(tile.x + tile.width + job->margin, job->width) - left,
                               FF_MIN(tile.y + tile.height + job->margin, job->height) - top},
                      .spans = scratch};
    self.near = self.spans + span_count(job);
    self.slices = (uint8_t *)(self.near + near_count(job));
    if (!sort_into_slices(&self)) {
        return;
    }
    for (self.layer = 0; self.layer < FF_LAYER_COUNT; self.layer++) {
        if (target->layers[self.layer]) {
            blur_layer(&self);
        }
    }
}
