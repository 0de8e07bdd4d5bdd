// Bakes panoramas for lighting, on all cores and with no GL. The results do not depend on the
// number of cores. docs/environments.md has the layouts.
#pragma once

#include "protocol/environment/panorama.h"
#include "protocol/pack.h"

enum {
    FF_ATLAS_SIZE = 512,
    FF_REFLECTION_SAMPLES = 1024,
    FF_AMBIENT_SAMPLES = 2048,
    FF_SKYBOX_FACES = 6
};

typedef struct {
    uint32_t size;
    uint32_t reflection_samples, ambient_samples;
} ff_atlas_desc;

#define FF_DEFAULT_ATLAS ((ff_atlas_desc){FF_ATLAS_SIZE, FF_REFLECTION_SAMPLES, FF_AMBIENT_SAMPLES})

// Writes `size` rows of `size` texels, three floats each; what no section covers is black.
// `panorama` is within FF_HALF_MAX, as ff_panorama_spread_peaks leaves it.
bool ff_atlas_bake(const ff_panorama *panorama, ff_atlas_desc desc, float *rgb, ff_error *error);

// A quarter of the panorama's width, within what a cube map can hold.
uint32_t ff_skybox_default_size(const ff_panorama *panorama);
// Writes one face of an OpenGL cube map (px, nx, py, ny, pz, nz) as RGBP.
void ff_skybox_bake(const ff_panorama *panorama, uint32_t face, uint32_t size, uint8_t *rgbp);

// Four bytes a texel, for light from 0 to 64: linear = (rgb · (8 − 7a))².
void ff_rgbp_encode(const float *rgb, size_t count, uint8_t *rgbp);

// The textures of an environment pack, in `arena`. Spreads the panorama's peaks in place.
bool ff_environment_bake(ff_panorama *panorama, ff_arena *arena,
                         ff_texture textures[FF_ENVIRONMENT_TEXTURES], ff_error *error);
