// One thread's paths through one tile of a picture. They advance together, a ray at a time, so that
// hits can be sorted by look and shaded in vectors. For C and C++.
#pragma once

#include "renderer/cpu/shade/maps.h"
#include "renderer/prepare/sort.h"
#include "renderer/trace/tracing.h"

enum { FF_WAVE_SIDE_BITS = 4, FF_WAVE_SIDE = 1 << FF_WAVE_SIDE_BITS };

// A pixel has two slots, each for half of its samples. How they differ tells the noise.
enum { FF_SLOTS = 2 * FF_WAVE_SIDE * FF_WAVE_SIDE };

typedef struct {
    int32_t left, top;
    uint32_t samples; // of each pixel
    uint32_t count;
    uint8_t pixels[FF_WAVE_SIDE * FF_WAVE_SIDE]; // those to trace, numbered by rows
} ff_tile;

// What is summed in each slot, as four numbers.
enum {
    FF_SUM_LIGHT,
    FF_SUM_UNLIT,   // the colour of unlit surfaces that the camera sees, and their share
    FF_SUM_OPEN,    // the sky where the camera sees nothing else, and that share
    FF_SUM_THROUGH, // the background's share that comes through glass, and the glass's share
    FF_SUM_GROUND,  // the light that would reach the ground
    FF_SUM_ARRIVED, // and that which does
    FF_SUM_ALBEDO,  // of the first surface that is no mirror or clear glass; and the camera's depth
    FF_SUM_NORMAL,  // of that surface; and the weight of the paths in these two sums
    FF_SUMS
};

enum {
    FF_PATH_DIRECT = 1 << 0,    // it has met nothing since the camera
    FF_PATH_CULLS = 1 << 1,     // the backs of one-sided surfaces, as the camera does
    FF_PATH_THROUGH = 1 << 2,   // it has only been through glass, and so can see the background
    FF_PATH_UNGUIDED = 1 << 3,  // it has yet to add to the albedo and the normal
    FF_PATH_MATTE = 1 << 4,     // a matte surface sent it, so it passes what casts no shadow
    FF_PATH_DISPERSED = 1 << 5, // it has one wavelength
    FF_PATH_SHADOW = 1 << 6,    // it leads straight to a light, which its weight includes
    FF_PATH_PROBE = 1 << 7      // a shadow path to an emitter, whose light is read on arrival
};

typedef struct {
    float weight[3];
    float density;       // of its direction, a steradian; FF_SHARP if no light was aimed at
    float absorption[3]; // a metre, of the volume that it is in
    float travelled;     // from where that direction was chosen to its ray's origin
    float width, spread; // of its cone: metres at the origin, and radians
    float blur;          // how far rough surfaces have spread it
    float setup;         // of the surface that it left
    int32_t flags;
    int32_t slot;   // of a shadow path: counted over all sums
    int32_t number; // in the picture's sequence of samples
    int32_t counts; // its hits, and from bit 16 its bounces
    float worth;    // its weight after its first rough bounce, which its pixel's brightness follows
    float unused[3];
} ff_path_state;

#define FF_SHARP 1e18F

// Starts as {0}. The arrays have the same count.
typedef struct {
    FF_ARRAY(ff_ray_span) rays;
    FF_ARRAY(ff_path_state) states;
} ff_paths;

// What a light adds if nothing is in the way.
typedef struct {
    float light[3];
    int32_t slot; // counted over all sums
} ff_shadow_stake;

enum { FF_MOST_SHADOW_RAYS = 4 }; // from one point

typedef struct {
    ff_pixel_group group;
    ff_coordinates coordinates[FF_UV_SETS];
    ff_map_reader reader;
    quad sums[FF_SUMS * FF_SLOTS];

    const ff_tracing *tracing;
    const ff_tile *tile;
    ff_paths paths, next;
    FF_ARRAY(ff_ray_hit) hits; // beside `paths`
    ff_keyed_list order;

    size_t shadow_count;
    ff_ray_span shadow_rays[FF_MOST_SHADOW_RAYS * FF_GROUP_PIXELS];
    ff_shadow_stake stakes[FF_MOST_SHADOW_RAYS * FF_GROUP_PIXELS];
} ff_wave;

// Adds `count` paths from the camera to `paths`, from the tile's sample `first` on.
void ff_start_paths(ff_wave *wave, uint32_t first, uint32_t count);

// Each of these takes up to FF_GROUP_PIXELS of `paths`, by their places in it. They add to the
// sums, to the shadow rays, and for each path up to two to `next`. The lights with a size that the
// paths cross before their hits.
void ff_cross_lamps(ff_wave *wave, const ff_keyed *chosen, uint32_t count);
// Paths that hit nothing.
void ff_end_paths(ff_wave *wave, const ff_keyed *chosen, uint32_t count);
// Paths that hit this look, and shadow paths that do.
void ff_scatter_paths(ff_wave *wave, const ff_look *look, const ff_keyed *chosen, uint32_t count);
void ff_dim_shadow_paths(ff_wave *wave, const ff_look *look, const ff_keyed *chosen,
                         uint32_t count);
