#include "renderer/paint/canvas.h"

#include <stdlib.h>

enum { SAMPLES = 16, ALL_SAMPLES = (1 << SAMPLES) - 1, BAND_PIXELS = 1 << 18 };
// Sample n lies in column n and row n * SAMPLE_STRIDE of a grid, so no two share either.
enum { SAMPLE_STRIDE = 7 };

struct ff_canvas_cell {
    ff_rgba light; // premultiplied, and weighted by the samples that it covers
    double nearness;
    uint32_t covered;
};

// The columns of a row that hold something.
struct ff_canvas_span {
    int32_t first, end;
};

// a x + b y + c is positive inside.
typedef struct {
    double a, b, c;
    double reach; // how much that can differ between a pixel's centre and its samples
    bool owns;    // the points on the edge itself
} edge;

typedef struct {
    const ff_corner *corners;
    const ff_brush *brush;
    edge edges[3]; // opposite the corners
    double area;   // twice over
    ff_sampler sampler;
    ff_sampler finest; // a cut-out is tested on it, and so keeps its coverage however small
} triangle;

bool ff_canvas_open(ff_canvas *canvas, uint8_t *pixels, uint32_t width, bool smooth) {
    *canvas = (ff_canvas){pixels, width, smooth, (int32_t)FF_MAX(BAND_PIXELS / width, 1)};
    canvas->cells = calloc((size_t)canvas->band_rows * width, sizeof *canvas->cells);
    canvas->spans = calloc((size_t)canvas->band_rows, sizeof *canvas->spans);
    return canvas->cells && canvas->spans;
}

void ff_canvas_close(ff_canvas *canvas) {
    free(canvas->cells);
    free(canvas->spans);
}

static void prepare_sampler(triangle *shape) {
    double footprint[2];
    for (int axis = 0; axis < 2; axis++) {
        double across = 0;
        double down = 0;
        for (int at = 0; at < 3; at++) {
            across += shape->edges[at].a * shape->corners[at].uv[axis];
            down += shape->edges[at].b * shape->corners[at].uv[axis];
        }
        footprint[axis] = hypot(across, down) / shape->area;
    }
    const ff_texture_use *map = shape->brush->map;
    shape->sampler = ff_sampler_of(map->texture, &map->sampling, footprint,
                                   shape->brush->alpha_mode == FF_ALPHA_OPAQUE);
    shape->finest = ff_sampler_of(map->texture, &map->sampling, (double[]){0, 0}, false);
}

// Two triangles get exactly opposite values for an edge that they share.
static bool prepare(triangle *shape, bool smooth) {
    const ff_corner *c = shape->corners;
    double area = (c[1].x - c[0].x) * (c[2].y - c[0].y) - (c[2].x - c[0].x) * (c[1].y - c[0].y);
    if (!isnormal(area)) {
        return false;
    }
    shape->area = fabs(area);
    for (int at = 0; at < 3; at++) {
        const ff_corner *from = &c[(at + (area > 0 ? 1 : 2)) % 3];
        const ff_corner *to = &c[(at + (area > 0 ? 2 : 1)) % 3];
        double a = from->y - to->y;
        double b = to->x - from->x;
        shape->edges[at] = (edge){a, b, from->x * to->y - to->x * from->y,
                                  smooth ? (fabs(a) + fabs(b)) / 2 : 0, a > 0 || (a == 0 && b > 0)};
    }
    if (shape->brush->map->texture) {
        prepare_sampler(shape);
    }
    return true;
}

static uint32_t cover(const edge *side, double centre) {
    if (fabs(centre) > side->reach || side->reach == 0) {
        return centre > 0 || (centre == 0 && side->owns) ? ALL_SAMPLES : 0;
    }
    uint32_t covered = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
        double x = (sample + 0.5) / SAMPLES - 0.5;
        double y = (sample * SAMPLE_STRIDE % SAMPLES + 0.5) / SAMPLES - 0.5;
        double value = centre + (side->a * x + side->b * y);
        covered |= (uint32_t)(value > 0 || (value == 0 && side->owns)) << sample;
    }
    return covered;
}

static ff_rgba shade(const triangle *shape, const double weights[3]) {
    const ff_brush *brush = shape->brush;
    ff_rgba color = shape->corners[0].color;
    double uv[2] = {0};
    for (int at = 0; at < 3; at++) {
        color += (shape->corners[at].color - shape->corners[0].color) * (float)weights[at];
        uv[0] += shape->corners[at].uv[0] * weights[at];
        uv[1] += shape->corners[at].uv[1] * weights[at];
    }
    color[FF_ALPHA] = brush->alpha_mode == FF_ALPHA_OPAQUE ? 1 : FF_CLAMP(color[FF_ALPHA], 0, 1);
    ff_rgba light = ff_premultiply(color);
    if (brush->map->texture) {
        light *= ff_sample(&shape->sampler, uv[0], uv[1]);
    }
    if (brush->alpha_mode == FF_ALPHA_MASK) {
        float alpha = color[FF_ALPHA];
        if (brush->map->texture) {
            alpha *= ff_sample(&shape->finest, uv[0], uv[1])[FF_ALPHA];
        }
        light *= alpha >= brush->alpha_cutoff && light[FF_ALPHA] > 0 ? 1 / light[FF_ALPHA] : 0;
    }
    return light * brush->opacity;
}

static float share(uint32_t samples) {
    return samples == ALL_SAMPLES ? 1 : (float)__builtin_popcount(samples) / SAMPLES;
}

static void deposit(struct ff_canvas_cell *cell, ff_rgba light, double nearness, uint32_t covered) {
    if (!cell->covered || nearness >= cell->nearness) {
        if (cell->covered & covered) {
            cell->light *= share(cell->covered & ~covered) / share(cell->covered);
        }
        cell->nearness = nearness;
    } else {
        covered &= ~cell->covered;
    }
    cell->light += light * share(covered);
    cell->covered |= covered;
}

static void paint_pixel(const triangle *shape, double x, double y, struct ff_canvas_cell *cell) {
    uint32_t covered = ALL_SAMPLES;
    double weights[3];
    double nearness = shape->corners[0].nearness;
    for (int at = 0; at < 3; at++) {
        const edge *side = &shape->edges[at];
        double value = side->a * x + side->b * y + side->c;
        covered &= cover(side, value);
        weights[at] = value / shape->area;
        nearness += weights[at] * (shape->corners[at].nearness - shape->corners[0].nearness);
    }
    ff_rgba light = covered ? shade(shape, weights) : (ff_rgba){0};
    if (light[FF_ALPHA] > 0) {
        deposit(cell, light, nearness, covered);
    }
}

static void paint_row(ff_canvas *canvas, const triangle *shape, int32_t y, double left,
                      double right) {
    for (int at = 0; at < 3; at++) {
        const edge *side = &shape->edges[at];
        double crossing = -(side->b * (y + 0.5) + side->c + side->reach) / side->a;
        left = side->a > 0 ? fmax(left, crossing - 1) : left;
        right = side->a < 0 ? fmin(right, crossing + 1) : right;
    }
    if (!(left < right)) {
        return;
    }
    struct ff_canvas_span painted = {(int32_t)left, (int32_t)ceil(right)};
    struct ff_canvas_cell *cells = &canvas->cells[(size_t)(y - canvas->band.y) * canvas->width];
    for (int32_t x = painted.first; x < painted.end; x++) {
        paint_pixel(shape, x + 0.5, y + 0.5, &cells[x]);
    }
    struct ff_canvas_span *span = &canvas->spans[y - canvas->band.y];
    span->first = span->end ? FF_MIN(span->first, painted.first) : painted.first;
    span->end = FF_MAX(span->end, painted.end);
}

void ff_canvas_add(ff_canvas *canvas, const ff_corner corners[3], const ff_brush *brush) {
    const ff_corner *c = corners;
    ff_rect band = canvas->band;
    double left = fmax(fmin(fmin(c[0].x, c[1].x), c[2].x), band.x);
    double right = fmin(fmax(fmax(c[0].x, c[1].x), c[2].x), band.x + band.width);
    double top = fmax(fmin(fmin(c[0].y, c[1].y), c[2].y), band.y);
    double bottom = fmin(fmax(fmax(c[0].y, c[1].y), c[2].y), band.y + band.height);
    triangle shape = {corners, brush};
    if (left < right && top < bottom && prepare(&shape, canvas->smooth)) {
        for (int32_t y = (int32_t)top; y < bottom; y++) {
            paint_row(canvas, &shape, y, left, right);
        }
    }
}

static bool in_any(const ff_rect *holes, size_t count, int32_t x, int32_t y) {
    for (size_t at = 0; at < count; at++) {
        if (ff_rect_contains(holes[at], x, y)) {
            return true;
        }
    }
    return false;
}

void ff_canvas_blend(ff_canvas *canvas, const ff_rect *holes, size_t hole_count) {
    for (int32_t row = 0; row < canvas->band.height; row++) {
        int32_t y = canvas->band.y + row;
        struct ff_canvas_cell *cells = &canvas->cells[(size_t)row * canvas->width];
        for (int32_t x = canvas->spans[row].first; x < canvas->spans[row].end; x++) {
            if (cells[x].covered && !in_any(holes, hole_count, x, y)) {
                uint8_t *pixel = &canvas->pixels[((size_t)y * canvas->width + (size_t)x) * 4];
                ff_color_encode(ff_color_over(cells[x].light, ff_color_decode(pixel)), pixel);
                canvas->painted = true;
            }
            cells[x] = (struct ff_canvas_cell){0};
        }
        canvas->spans[row] = (struct ff_canvas_span){0};
    }
}
