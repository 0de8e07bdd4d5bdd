#include "protocol/codec/encode/preview.h"

#include <float.h>
#include <string.h>

#include "protocol/base/buffer.h"

// NaN becomes 0.
static float saturate(float value) {
    return value > 0 ? FF_MIN(value, 1.0F) : 0;
}

static uint8_t to_byte(float value) {
    return (uint8_t)(saturate(value) * 255 + 0.5F); // NOLINT(bugprone-incorrect-roundings)
}

// From pale yellow through red to deep blue, getting darker all the way.
static void paint_ramp(float place, uint8_t *rgb) {
    static const float stops[][3] = {{1.00F, 0.96F, 0.70F}, {0.99F, 0.70F, 0.25F},
                                     {0.92F, 0.38F, 0.28F}, {0.66F, 0.20F, 0.48F},
                                     {0.35F, 0.14F, 0.56F}, {0.10F, 0.12F, 0.38F}};
    enum { SPANS = FF_COUNT(stops) - 1 };
    float scaled = saturate(place) * SPANS;
    int span = FF_MIN((int)scaled, SPANS - 1);
    for (int channel = 0; channel < 3; channel++) {
        float from = stops[span][channel];
        rgb[channel] = to_byte(from + (stops[span + 1][channel] - from) * (scaled - (float)span));
    }
}

// Something that grows with distance, and is 0 where nothing was hit.
static float remoteness(float sample, bool window) {
    float value = !window ? sample : sample < 1 ? 1 / (1 - sample) : 0;
    return value > 0 && value <= FLT_MAX ? value : 0;
}

static ff_depth_range range_of(const float *samples, size_t count, bool window) {
    ff_depth_range range = {FLT_MAX, 0};
    for (size_t i = 0; i < count; i++) {
        float value = remoteness(samples[i], window);
        range.nearest = value > 0 ? FF_MIN(range.nearest, value) : range.nearest;
        range.farthest = FF_MAX(range.farthest, value);
    }
    return range;
}

ff_depth_range ff_preview_range(ff_output output, const void *samples, size_t pixel_count) {
    bool is_metric = output == FF_OUTPUT_DEPTH || output == FF_OUTPUT_DISTANCE;
    return range_of(samples, is_metric ? pixel_count : 0, false);
}

// The scale is logarithmic, so that a distant horizon leaves contrast for what is near.
static void paint_depths(const float *samples, size_t count, bool window, uint8_t *rgb) {
    const ff_depth_range range = range_of(samples, count, window);
    const float least_span = 1e-3F; // keeps rounding on a flat wall from filling the ramp
    float scale = 1 / FF_MAX(logf(range.farthest / range.nearest), least_span);
    for (size_t i = 0; i < count; i++) {
        float value = remoteness(samples[i], window);
        if (value > 0) {
            paint_ramp(logf(value / range.nearest) * scale, rgb + 3 * i);
        }
    }
}

static void paint_normals(const float *samples, size_t count, uint8_t *rgb) {
    for (size_t i = 0; i < 3 * count; i += 3) {
        bool is_hit = samples[i] != 0 || samples[i + 1] != 0 || samples[i + 2] != 0;
        for (int axis = 0; axis < 3 && is_hit; axis++) {
            rgb[i + axis] = to_byte(0.5F + 0.5F * samples[i + axis]);
        }
    }
}

// Red, green and blue are x, y and z within the cube around all that is seen.
static void paint_positions(const float *samples, size_t count, uint8_t *rgb) {
    ff_box box = FF_EMPTY_BOX;
    for (size_t i = 0; i < 3 * count; i += 3) {
        if (ff_position_is_hit(samples + i)) {
            ff_box_add_point(&box, ff_vec3_of(samples + i));
        }
    }
    ff_vec3 centre = ff_box_centre(&box);
    ff_vec3 size = ff_subtract(box.max, box.min);
    double side = fmax(fmax(size.x, size.y), fmax(size.z, FLT_MIN));
    for (size_t i = 0; i < 3 * count; i += 3) {
        for (int axis = 0; axis < 3 && ff_position_is_hit(samples + i); axis++) {
            rgb[i + axis] = to_byte((float)(0.5 + (samples[i + axis] - centre.at[axis]) / side));
        }
    }
}

// `hue` is in turns.
static void paint_hue(float hue, float saturation, float value, uint8_t *rgb) {
    for (int channel = 0; channel < 3; channel++) {
        float turn = hue - (float)channel / 3;
        float pure = saturate(2 - 6 * fabsf(turn - rintf(turn)));
        rgb[channel] = to_byte(value * (1 - saturation * (1 - pure)));
    }
}

// Steps of the golden ratio put consecutive labels far apart in hue.
static void paint_labels(const uint32_t *labels, size_t count, uint32_t nothing, uint8_t *rgb) {
    const float unit = 0x1p-32F;
    for (size_t i = 0; i < count; i++) {
        uint32_t label = labels[i];
        if (i > 0 && label == labels[i - 1]) {
            memcpy(rgb + 3 * i, rgb + 3 * (i - 1), 3);
        } else if (label != nothing) {
            paint_hue((float)(label * 0x9e3779b9U) * unit,
                      0.5F + 0.4F * (float)(label * 0xc13fa9a9U) * unit,
                      1 - 0.35F * (float)(label * 0x91e10da5U) * unit, rgb + 3 * i);
        }
    }
}

// Hue is direction; saturation is length, relative to the longest. What is unknown stays black.
static void paint_flow(const float *samples, size_t count, uint8_t *rgb) {
    float longest = 1;
    for (size_t i = 0; i < count; i++) {
        longest = fmaxf(longest, hypotf(samples[2 * i], samples[2 * i + 1]));
    }
    for (size_t i = 0; i < count; i++) {
        float x = samples[2 * i];
        float y = samples[2 * i + 1];
        if (!isnan(x)) {
            paint_hue(atan2f(y, x) / (float)(2 * M_PI), hypotf(x, y) / longest, 1, rgb + 3 * i);
        }
    }
}

void ff_preview_paint(ff_output output, const void *samples, size_t pixel_count, uint8_t *rgb) {
    memset(rgb, 0, 3 * pixel_count);
    switch (output) {
    case FF_OUTPUT_DEPTH:
    case FF_OUTPUT_DISTANCE:
    case FF_OUTPUT_WINDOW_DEPTH:
        paint_depths(samples, pixel_count, output == FF_OUTPUT_WINDOW_DEPTH, rgb);
        break;
    case FF_OUTPUT_NORMAL:
        paint_normals(samples, pixel_count, rgb);
        break;
    case FF_OUTPUT_POSITION:
        paint_positions(samples, pixel_count, rgb);
        break;
    case FF_OUTPUT_ID:
    case FF_OUTPUT_CLASS:
    case FF_OUTPUT_MATERIAL:
    case FF_OUTPUT_PRIMITIVE:
        paint_labels(samples, pixel_count, output == FF_OUTPUT_PRIMITIVE ? UINT32_MAX : 0, rgb);
        break;
    case FF_OUTPUT_FLOW:
        paint_flow(samples, pixel_count, rgb);
        break;
    default:
        for (size_t i = 0; i < 3 * pixel_count; i++) {
            rgb[i] = to_byte(ff_linear_to_srgb(((const float *)samples)[i]));
        }
    }
}
