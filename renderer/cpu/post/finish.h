// From the colour's samples to the finished picture, one area at a time. For C and C++.
#pragma once

#include "renderer/cpu/shade/lighting.h"

// A tile's colour: channel c of sample s of the pixel (x, y) from its corner is
// `values`[c * `stride` + s * FF_TILE_PIXELS + y * FF_TILE_WIDTH + x].
enum { FF_TILE_WIDTH_BITS = 6, FF_TILE_HEIGHT_BITS = 5 };
enum {
    FF_TILE_WIDTH = 1 << FF_TILE_WIDTH_BITS,
    FF_TILE_PIXELS = FF_TILE_WIDTH << FF_TILE_HEIGHT_BITS
};
typedef struct {
    float *values;
    size_t stride;
    uint32_t samples;
    bool unlit; // it has eight channels, not four
    bool blank; // all are zero, whatever `values` holds
} ff_canvas;

// Rows of a caller's memory.
typedef struct {
    void *pixels; // NULL: not wanted
    size_t row_pixels;
} ff_destination;

typedef struct {
    const ff_lighting *lighting;
    const ff_sampler *background; // or NULL
    uint32_t round, rounds;       // canvases, one after another, whose mean is the picture
    // The sums over them, if there are several or if there is a glow. Some may be absent.
    ff_planes lit, unlit, mapped;
    ff_planes glow, ink;
    ff_destination color, hdr;
    ff_planes values; // if it is there, for each pixel of `color` its value_of
} ff_finish;

// Adds a canvas to the sums. After the last it finishes the area, or with a glow sets that instead
// and returns whether any of it is not zero.
bool ff_add_canvas(const ff_finish *finish, const ff_canvas *canvas, ff_area area);
// Finishes an area from the sums, once the glow has been blurred.
void ff_finish_glowing(const ff_finish *finish, ff_area area);

// Lays premultiplied sRGB values over one sample of a canvas that has unlit colour and is not
// blank. They are four channels, each laid out as a sample's. With `under`, they fill what it
// leaves clear.
void ff_lay_splats(const ff_finish *finish, const float *splats, bool under, ff_area area,
                   uint32_t sample, const ff_canvas *canvas);

// Writes the mean of a canvas's samples over the background, as rows of four half floats a pixel.
void ff_write_backdrop(const ff_finish *finish, const ff_canvas *canvas, ff_area area,
                       const ff_destination *to);
// Writes an area of a level of those, `width` by `height`, from the level before.
void ff_halve_backdrop(const ff_sampler *finer, int32_t width, int32_t height, ff_area area,
                       void *texels);

// The `fast` anti-aliasing. `rough` is a plane of colours as bytes.
void ff_smooth_edges(const ff_planes *rough, const ff_planes *values, ff_area area,
                     const ff_destination *to);
