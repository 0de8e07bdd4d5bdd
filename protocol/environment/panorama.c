#include "protocol/environment/panorama.h"

#include <stdlib.h>

#include "protocol/base/parallel.h"

// How far, in texels, a peak may spread; and how many texels all peaks together may visit, which
// bounds the time for an image that is too bright everywhere.
enum { SPREAD_RADIUS = 96, SPREAD_BUDGET = 1 << 27 };

ff_vec3 ff_panorama_direction(double u, double v) {
    double azimuth = 2 * M_PI * (u - 0.5);
    double elevation = M_PI * (0.5 - v);
    return FF_VEC3(cos(elevation) * cos(azimuth), sin(elevation), cos(elevation) * sin(azimuth));
}

ff_patch ff_panorama_place(ff_vec3 unit_direction) {
    return (ff_patch){.u = 0.5 + atan2(unit_direction.z, unit_direction.x) / (2 * M_PI),
                      .v = 0.5 - asin(FF_CLAMP(unit_direction.y, -1, 1)) / M_PI};
}

double ff_panorama_texel_angle(const ff_panorama *panorama, uint32_t y) {
    double step = M_PI / panorama->height;
    return 2 * M_PI / panorama->width * (cos(step * y) - cos(step * (y + 1)));
}

static int64_t wrap(int64_t x, int64_t width) {
    while (x < 0 || x >= width) {
        x += x < 0 ? width : -width;
    }
    return x;
}

// A stretch along one axis, in texels.
typedef struct {
    double start, end;
} span;

static span span_around(double centre, double size, uint32_t texels) {
    double half = fmax(size * texels, 1) / 2;
    return (span){centre * texels - half, centre * texels + half};
}

static double overlap(span stretch, int64_t texel) {
    return FF_MIN(stretch.end, (double)texel + 1) - FF_MAX(stretch.start, (double)texel);
}

static void add_row(const ff_panorama *panorama, int64_t y, span across, double weight,
                    double sum[3]) {
    const float *row = panorama->texels + 3 * y * panorama->width;
    for (int64_t x = (int64_t)floor(across.start); (double)x < across.end; x++) {
        const float *texel = row + 3 * wrap(x, panorama->width);
        double share = weight * overlap(across, x);
        sum[0] += share * texel[0];
        sum[1] += share * texel[1];
        sum[2] += share * texel[2];
    }
}

// The sine of π·v for v from 0 to 1, within 2%, by Bhaskara's formula. Only its ratio between
// neighbouring rows matters.
static double row_weight(double v) {
    double arch = v * (1 - v);
    return 16 * arch / (5 - 4 * arch);
}

void ff_panorama_sample(const ff_panorama *panorama, ff_patch patch, float rgb[3]) {
    double v = patch.v - 2 * floor(patch.v / 2);
    bool over_pole = v > 1;
    span across = span_around(patch.u + (over_pole ? 0.5 : 0), patch.width, panorama->width);
    span down = span_around(over_pole ? 2 - v : v, patch.height, panorama->height);
    bool by_area = patch.height * panorama->height > 1;
    down.start = FF_MAX(down.start, 0);
    down.end = FF_MIN(down.end, panorama->height);

    double sum[3] = {0};
    double total = 0;
    for (int64_t y = (int64_t)down.start; (double)y < down.end; y++) {
        double weight = overlap(down, y);
        weight *= by_area ? row_weight(((double)y + 0.5) / panorama->height) : 1;
        add_row(panorama, y, across, weight, sum);
        total += weight;
    }
    double scale = 1 / (total * (across.end - across.start));
    for (int channel = 0; channel < 3; channel++) {
        rgb[channel] = (float)(sum[channel] * scale);
    }
}

typedef struct {
    const ff_panorama *source, *target;
} resizing;

static void resize_row(void *context, size_t y) {
    const resizing *job = context;
    const ff_panorama *target = job->target;
    ff_patch patch = {.width = 1.0 / target->width, .height = 1.0 / target->height};
    patch.v = ((double)y + 0.5) * patch.height;
    for (size_t x = 0; x < target->width; x++) {
        patch.u = ((double)x + 0.5) * patch.width;
        ff_panorama_sample(job->source, patch, target->texels + 3 * (y * target->width + x));
    }
}

bool ff_panorama_resize(const ff_panorama *source, uint32_t width, uint32_t height,
                        ff_panorama *resized, ff_error *error) {
    *resized = (ff_panorama){width, height, malloc((size_t)width * height * 3 * sizeof(float))};
    if (!resized->texels) {
        return ff_fail_memory(error);
    }
    ff_parallel_for(height, resize_row, &(resizing){source, resized});
    return true;
}

// One channel of one texel that is too bright.
typedef struct {
    ff_panorama *panorama;
    int64_t x, y;
    int channel;
    float ceiling;
} peak;

// Fills `share` of the room in the square ring at `radius`. Returns all the room, as power.
static double fill_ring(const peak *at, int64_t radius, double share) {
    const ff_panorama *panorama = at->panorama;
    int64_t last = FF_MIN(at->y + radius, (int64_t)panorama->height - 1);
    double room = 0;
    for (int64_t y = FF_MAX(at->y - radius, 0); y <= last; y++) {
        int64_t step = llabs(y - at->y) == radius ? 1 : 2 * radius;
        double angle = row_weight(((double)y + 0.5) / panorama->height);
        for (int64_t x = at->x - radius; x <= at->x + radius; x += step) {
            size_t texel = (size_t)(y * panorama->width + wrap(x, panorama->width));
            float *value = panorama->texels + 3 * texel + at->channel;
            if (*value < at->ceiling) {
                room += (at->ceiling - *value) * angle;
                *value = fminf(at->ceiling, *value + (float)((at->ceiling - *value) * share));
            }
        }
    }
    return room;
}

static void spread_peak(const peak *at, float value, int64_t *budget) {
    double angle = row_weight(((double)at->y + 0.5) / at->panorama->height);
    double excess = (value - at->ceiling) * angle;
    int64_t reach = FF_MIN(SPREAD_RADIUS, ((int64_t)at->panorama->width - 1) / 2);
    for (int64_t radius = 1; radius <= reach && excess > 0 && *budget > 0; radius++) {
        double room = fill_ring(at, radius, 0);
        if (room > 0) {
            fill_ring(at, radius, fmin(excess / room, 1));
        }
        excess -= room;
        *budget -= 8 * radius;
    }
}

void ff_panorama_spread_peaks(ff_panorama *panorama, float ceiling) {
    int64_t budget = SPREAD_BUDGET;
    int64_t count = (int64_t)panorama->width * panorama->height * 3;
    for (int64_t i = 0; i < count; i++) {
        float value = panorama->texels[i];
        if (value > ceiling) {
            int64_t texel = i / 3;
            panorama->texels[i] = ceiling;
            spread_peak(&(peak){panorama, texel % panorama->width, texel / panorama->width,
                                (int)(i % 3), ceiling},
                        value, &budget);
        }
    }
}
