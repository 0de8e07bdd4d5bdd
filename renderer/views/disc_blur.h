// Spreads each pixel of a picture over a disc of its own, one tile at a time.
#pragma once

#include "renderer/views/framebuffer.h"

enum {
    FF_LARGEST_BLUR_RADIUS = 128,
    FF_BLUR_STEPS = 8, // to a pixel
    FF_BLUR_TILE_SIDE = 256
};

// A disc's radius in steps, negative before the plane in focus. It grows with depth. FF_FLAT is a
// background that has no depth, and stays sharp.
typedef int16_t ff_blur;
enum { FF_FLAT = INT16_MAX };

typedef struct {
    int32_t rows; // above the centre, and as many below
    int32_t run;  // so many neighbours in a row may be taken as one
    double area, half_widths[FF_LARGEST_BLUR_RADIUS + 1];
} ff_disc;

// `stretch` is its width over its height.
ff_disc ff_disc_of(ff_blur size, double stretch);

typedef struct {
    ff_framebuffer source;
    int32_t width, height;
    const ff_blur *blurs; // by packed rows
    const ff_disc *discs; // for each size up to the largest
    int32_t margin;       // no pixel reaches farther
} ff_blur_job;

// The working memory of one tile.
size_t ff_blur_scratch_size(const ff_blur_job *job);

// Blurs the layers that `target` has, which starts at the tile's corner as a copy of the source.
// Any thread.
void ff_blur_tile(const ff_blur_job *job, ff_rect tile, const ff_framebuffer *target,
                  void *scratch);
