#include "renderer/paint/sampler.h"

// A coarser level is used while the footprint still spans this many of its texels each way, or
// spans too many one way.
enum { LEAST_SPAN = 2, MOST_SPAN = 16 };

typedef struct {
    int count;
    int32_t places[MOST_SPAN + 2];
    float weights[MOST_SPAN + 2];
} taps;

ff_sampler ff_sampler_of(const ff_texture *texture, const ff_sampling *sampling,
                         const double footprint[2], bool opaque) {
    texture = opaque ? texture : ff_texture_for_coverage(texture);
    double across = footprint[0] * texture->width;
    double down = footprint[1] * texture->height;
    double shrink = fmax(fmin(across, down) / (2 * LEAST_SPAN), fmax(across, down) / MOST_SPAN);
    uint32_t level = 0;
    while (level + 1 < texture->level_count && shrink >= 1U << level) {
        level++;
    }
    ff_sampler sampler = {texture, level,
                          .size = {(int32_t)FF_MAX(texture->width >> level, 1),
                                   (int32_t)FF_MAX(texture->height >> level, 1)},
                          .wrap = {sampling->wrap[0], sampling->wrap[1]}, .opaque = opaque};
    for (int axis = 0; axis < 2; axis++) {
        double span = footprint[axis] * sampler.size[axis];
        bool nearest = span <= 1 && sampling->magnify == FF_FILTER_NEAREST;
        sampler.span[axis] = nearest ? 0 : fmin(fmax(span, 1), MOST_SPAN);
    }
    return sampler;
}

static int32_t wrap(int32_t place, int32_t size, ff_wrap mode) {
    if (mode == FF_WRAP_CLAMP || (place >= 0 && place < size)) {
        return FF_CLAMP(place, 0, size - 1);
    }
    int32_t period = mode == FF_WRAP_MIRROR ? 2 * size : size;
    place = (place % period + period) % period;
    return place < size ? place : period - 1 - place;
}

static void find_taps(const ff_sampler *sampler, int axis, double coordinate, taps *found) {
    const double farthest = 1 << 30;
    double span = sampler->span[axis];
    double start = coordinate * sampler->size[axis] - span / 2;
    start = FF_CLAMP(start, -farthest, farthest);
    double end = start + span;
    int32_t place = (int32_t)start - (start < (int32_t)start);
    found->count = 0;
    do {
        double overlap = FF_MIN(end, place + 1) - FF_MAX(start, place);
        found->places[found->count] = wrap(place, sampler->size[axis], sampler->wrap[axis]);
        found->weights[found->count++] = span > 0 ? (float)(overlap / span) : 1;
    } while (++place < end);
}

ff_rgba ff_sample(const ff_sampler *sampler, double u, double v) {
    taps columns;
    taps rows;
    find_taps(sampler, 0, u, &columns);
    find_taps(sampler, 1, v, &rows);
    ff_rgba sum = {0};
    for (int row = 0; row < rows.count; row++) {
        for (int column = 0; column < columns.count; column++) {
            const uint8_t *texel =
                ff_texel_at(sampler->texture, sampler->level, (size_t)columns.places[column],
                            (size_t)rows.places[row]);
            ff_rgba light =
                sampler->opaque ? ff_color_decode_opaque(texel) : ff_color_decode(texel);
            sum += light * (rows.weights[row] * columns.weights[column]);
        }
    }
    return sum;
}
