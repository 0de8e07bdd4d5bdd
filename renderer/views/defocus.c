// Pixels are sorted into slices by depth. A pixel takes the mean over its own disc of its slice and
// those behind, which stand in for what it hides. Over that lie the discs of nearer slices. Discs
// are read and written as spans of running sums, so one costs its height and not its area.
#include "renderer/views/defocus.h"

#include <stdlib.h>

#include "renderer/paint/color.h"
#include "renderer/views/tiles.h"

enum {
    LARGEST_RADIUS = 128,
    RADIUS_STEPS = 8, // to a pixel
    TILE_SIDE = 512,
    SLICES_A_SIDE = 16, // of the plane in focus
    BACKDROP = 2 * SLICES_A_SIDE + 1,
    WEIGHT = 4, // after the channels
    TERMS
};

// A disc's radius in steps, negative before the plane in focus. It grows with depth.
typedef int16_t blur;
static const blur FLAT = INT16_MAX; // a background that has no depth, and stays sharp

typedef struct {
    double terms[TERMS];
} sum;

typedef struct {
    blur size;
    int32_t rows; // above the centre, and as many below
    double area, half_widths[LARGEST_RADIUS + 1];
} disc;

// One tile of one layer, with the pixels around it whose discs reach into it.
typedef struct {
    ff_layer layer;
    ff_framebuffer source, target; // of the viewport
    const blur *blurs;             // as `source` is laid out
    double stretch;                // a disc's width over its height
    ff_rect tile, area;
    uint8_t *slices;   // of the area
    sum *spans, *near; // `spans` has two more columns than the area; `near` is of the tile
    disc disc;
    const ff_backend *backend;
} defocuser;

static bool is_wanted(const defocuser *self) {
    return !ff_backend_is_abandoned(self->backend);
}

static blur blur_at(const ff_sight *sight, bool sky, float depth) {
    const ff_lens *lens = &sight->lens;
    bool parallel = lens->type == FF_LENS_ORTHOGRAPHIC;
    if (depth == 0 && (!sky || parallel)) {
        return FLAT;
    }
    double focal = lens->intrinsics.fy / (lens->type == FF_LENS_FISHEYE ? 1 + lens->xi : 1);
    double miss = parallel ? depth / sight->focus - 1 : 1 / sight->focus - (depth ? 1 / depth : 0);
    double radius = fmax(fmin(focal * sight->aperture / 2 * miss, LARGEST_RADIUS), -LARGEST_RADIUS);
    return (blur)lround(radius * RADIUS_STEPS);
}

// A smoothed edge colours the pixels beside it, so they go with the nearer side.
static void widen_near_sides(blur *blurs, size_t count, size_t step) {
    blur before = FLAT;
    for (size_t at = 0; at < count; at++) {
        blur here = blurs[at * step];
        blur after = blurs[FF_MIN(at + 1, count - 1) * step];
        blurs[at * step] = (blur)FF_MIN(here, FF_MIN(before, after));
        before = here;
    }
}

// Returns the largest radius, in whole pixels.
static int32_t find_blurs(const ff_sight *sight, const ff_effects *effects,
                          const ff_framebuffer *viewport, blur *blurs) {
    size_t width = (size_t)sight->viewport.width;
    size_t height = (size_t)sight->viewport.height;
    bool sky = effects->background.kind == FF_BACKGROUND_ENVIRONMENT;
    int32_t largest = 0;
    for (size_t y = 0; y < height; y++) {
        const float *depths =
            ff_framebuffer_pixel(viewport, FF_LAYER_DEPTH, y * viewport->row_pixels);
        for (size_t x = 0; x < width; x++) {
            blur size = blurs[y * width + x] = blur_at(sight, sky, depths[x]);
            largest = size == FLAT ? largest : FF_MAX(largest, abs(size));
        }
    }
    if (effects->antialias != FF_ANTIALIAS_NONE) {
        for (size_t y = 0; y < height; y++) {
            widen_near_sides(blurs + y * width, width, 1);
        }
        for (size_t x = 0; x < width; x++) {
            widen_near_sides(blurs + x, height, width);
        }
    }
    return largest > RADIUS_STEPS / 2 ? largest / RADIUS_STEPS + 1 : 0;
}

// From the front. Slices thicken with the blur.
static uint8_t slice_of(blur size) {
    if (size == FLAT) {
        return BACKDROP;
    }
    int away = (int)(2 * log2f(1 + (float)abs(size) / (2 * RADIUS_STEPS)));
    return (uint8_t)(SLICES_A_SIDE + (size < 0 ? -away : away));
}

static const disc *disc_of(defocuser *self, size_t index) {
    disc *shape = &self->disc;
    blur size = (blur)(self->blurs[index] == FLAT ? 0 : abs(self->blurs[index]));
    if (size != shape->size) {
        double radius = (double)size / RADIUS_STEPS;
        shape->size = size;
        shape->rows = FF_MAX((int32_t)ceil(radius) - 1, 0);
        shape->area = 0;
        for (int32_t row = 0; row <= shape->rows; row++) {
            double half = self->stretch * sqrt(radius * radius - row * row);
            shape->half_widths[row] = row ? half : fmax(half, 0.5);
            shape->area += (row ? 4 : 2) * shape->half_widths[row];
        }
    }
    return shape;
}

static void add(sum *to, const sum *term, double share) {
    for (int at = 0; at < TERMS; at++) {
        to->terms[at] += share * term->terms[at];
    }
}

static sum read_pixel(const defocuser *self, size_t index) {
    const void *pixel = ff_framebuffer_pixel(&self->source, self->layer, index);
    const float *light = pixel;
    ff_rgba color = self->layer == FF_LAYER_COLOR ? ff_color_decode(pixel)
                                                  : (ff_rgba){light[0], light[1], light[2], 1};
    return (sum){{color[0], color[1], color[2], color[FF_ALPHA], 1}};
}

static void write_pixel(const defocuser *self, int32_t x, int32_t y, const sum *value) {
    void *pixel =
        ff_framebuffer_pixel(&self->target, self->layer, ff_framebuffer_index(&self->target, x, y));
    ff_rgba color;
    for (int channel = 0; channel < WEIGHT; channel++) {
        color[channel] = (float)fmax(value->terms[channel], 0);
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
    return &self->near[(size_t)(y - self->tile.y) * TILE_SIDE + (size_t)(x - self->tile.x)];
}

// A span's end lies between two columns of its row; `share` is that of the second.
static sum *span_end(const defocuser *self, int32_t x, int32_t y, double reach, double *share) {
    double place = FF_CLAMP(x - self->area.x + 0.5 + reach, 0, self->area.width);
    *share = place - (int32_t)place;
    return span_row(self, y) + (int32_t)place;
}

// The spans hold steps, whose running sum along a row is what covers each pixel.
static void spread(defocuser *self, int32_t x, int32_t y) {
    size_t index = ff_framebuffer_index(&self->source, x, y);
    const disc *shape = disc_of(self, index);
    sum light = {{0}};
    sum pixel = read_pixel(self, index);
    add(&light, &pixel, 1 / shape->area);
    int32_t last = FF_MIN(y + shape->rows, self->tile.y + self->tile.height - 1);
    for (int32_t row = FF_MAX(y - shape->rows, self->tile.y); row <= last; row++) {
        for (int side = -1; side < 2; side += 2) {
            double share;
            sum *end = span_end(self, x, row, side * shape->half_widths[abs(row - y)], &share);
            add(end, &light, side * (share - 1));
            add(end + 1, &light, -side * share);
        }
    }
}

// The spans hold the running sums of the pixels before each column.
static sum gather(defocuser *self, int32_t x, int32_t y) {
    const disc *shape = disc_of(self, ff_framebuffer_index(&self->source, x, y));
    sum total = {{0}};
    int32_t last = FF_MIN(y + shape->rows, self->area.y + self->area.height - 1);
    for (int32_t row = FF_MAX(y - shape->rows, self->area.y); row <= last; row++) {
        for (int side = -1; side < 2; side += 2) {
            double share;
            const sum *end =
                span_end(self, x, row, side * shape->half_widths[abs(row - y)], &share);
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

static void spread_slice(defocuser *self, uint8_t slice) {
    for (int32_t y = self->area.y; y < self->area.y + self->area.height && is_wanted(self); y++) {
        for (int32_t x = self->area.x; x < self->area.x + self->area.width; x++) {
            if (*slice_at(self, x, y) == slice) {
                spread(self, x, y);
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
                sum pixel = read_pixel(self, ff_framebuffer_index(&self->source, x, y));
                add(&before, &pixel, 1);
            }
            add(&span_row(self, y)[x - self->area.x + 1], &before, 1);
        }
    }
}

static void finish_slice(defocuser *self, uint8_t slice) {
    for (int32_t y = self->tile.y; y < self->tile.y + self->tile.height && is_wanted(self); y++) {
        for (int32_t x = self->tile.x; x < self->tile.x + self->tile.width; x++) {
            if (*slice_at(self, x, y) != slice) {
                continue;
            }
            const sum *near = near_at(self, x, y);
            sum own = gather(self, x, y);
            sum both = {{0}};
            add(&both, near, 1 / fmax(near->terms[WEIGHT], 1));
            add(&both, &own, fmax(1 - near->terms[WEIGHT], 0) / own.terms[WEIGHT]);
            write_pixel(self, x, y, &both);
        }
    }
}

static void defocus_tile(defocuser *self) {
    bool present[BACKDROP + 1] = {false};
    uint8_t farthest = 0;
    for (int32_t y = self->area.y; y < self->area.y + self->area.height; y++) {
        for (int32_t x = self->area.x; x < self->area.x + self->area.width; x++) {
            uint8_t slice = slice_of(self->blurs[ff_framebuffer_index(&self->source, x, y)]);
            *slice_at(self, x, y) = slice;
            present[slice] = true;
            farthest = FF_MAX(farthest, slice);
        }
    }
    size_t size = sizeof(sum) * (size_t)(self->area.width + 2) * (size_t)self->area.height;
    memset(self->spans, 0, size);
    for (uint8_t slice = 0; slice <= farthest; slice++) {
        if (present[slice]) {
            note_nearer(self, slice);
        }
        if (present[slice] && slice < farthest) {
            spread_slice(self, slice);
        }
    }
    memset(self->spans, 0, size);
    for (int slice = farthest; slice >= 0; slice--) {
        if (present[slice]) {
            add_slice_to_sums(self, (uint8_t)slice);
            finish_slice(self, (uint8_t)slice);
        }
    }
}

static bool defocus_layers(defocuser *self, ff_rect whole, int32_t margin, ff_buffer *memory) {
    uint32_t layers = ff_framebuffer_layers(&self->target) & FF_COLOR_LAYERS;
    if (!ff_framebuffer_allocate(&self->source, layers, (uint32_t)whole.width,
                                 (uint32_t)whole.height, memory)) {
        return false;
    }
    ff_framebuffer_copy(&self->source, &self->target, (uint32_t)whole.width,
                        (uint32_t)whole.height);
    while (is_wanted(self) && ff_next_tile(whole, TILE_SIDE, &self->tile)) {
        ff_rect tile = self->tile;
        int32_t left = FF_MAX(tile.x - margin, 0);
        int32_t top = FF_MAX(tile.y - margin, 0);
        self->area = (ff_rect){left, top, FF_MIN(tile.x + tile.width + margin, whole.width) - left,
                               FF_MIN(tile.y + tile.height + margin, whole.height) - top};
        for (self->layer = 0; self->layer < FF_LAYER_COUNT; self->layer++) {
            if (layers & FF_BIT(self->layer)) {
                defocus_tile(self);
            }
        }
    }
    return true;
}

bool ff_defocus(const ff_sight *sight, const ff_effects *effects, const ff_framebuffer *framebuffer,
                const ff_backend *backend) {
    const double most_stretch = 2;
    ff_rect whole = {0, 0, sight->viewport.width, sight->viewport.height};
    blur *blurs = calloc((size_t)whole.width * (size_t)whole.height, sizeof *blurs);
    if (!blurs) {
        return false;
    }
    const ff_intrinsics *k = &sight->lens.intrinsics;
    defocuser self = {.target =
                          ff_framebuffer_from(framebuffer, sight->viewport.x, sight->viewport.y),
                      .blurs = blurs,
                      .stretch = fmin(k->fx / k->fy, most_stretch),
                      .disc = {.size = -1},
                      .backend = backend};
    int32_t margin =
        (int32_t)ceil(find_blurs(sight, effects, &self.target, blurs) * fmax(self.stretch, 1));
    size_t columns = (size_t)FF_MIN(TILE_SIDE + 2 * margin, whole.width) + 2;
    size_t rows = (size_t)FF_MIN(TILE_SIDE + 2 * margin, whole.height);
    self.slices = malloc(columns * rows);
    self.spans = malloc(sizeof(sum) * columns * rows);
    self.near = malloc(sizeof(sum) * TILE_SIDE * FF_MIN(rows, TILE_SIDE));
    ff_buffer memory = {0};
    bool done = margin == 0 || (self.slices && self.spans && self.near &&
                                defocus_layers(&self, whole, margin, &memory));
    ff_buffer_free(&memory);
    free(self.near);
    free(self.spans);
    free(self.slices);
    free(blurs);
    return done;
}
