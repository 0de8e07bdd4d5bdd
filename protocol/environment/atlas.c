// The prefiltered atlas: a chain of sharp levels, six GGX levels and a Lambert section.
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/base/parallel.h"
#include "protocol/environment/environment.h"
#include "protocol/environment/light_tree.h"

enum { SHARP_LEVELS = 6, BLUR_LEVELS = 6, TILE_SIDE = 8, TILE_TEXELS = TILE_SIDE * TILE_SIDE };

// Inside each section, as a share of the atlas's side; there the image goes on round the sphere.
#define BORDER (1.0 / 512)

// In shares of the atlas's side. It is half as high as it is wide.
typedef struct {
    double x, y, width;
    ff_lobe lobe; // with an alpha of 0 if it is sharp
} section;

typedef struct {
    const ff_panorama *panorama;
    const ff_light_tree *tree;
    uint32_t size;
    float *rgb;
    section part;
    uint32_t left, top, right, bottom; // the section's texels
    uint32_t tiles_across;
    atomic_bool out_of_memory;
} baking;

static ff_patch patch_at(const baking *bake, uint32_t x, uint32_t y) {
    double width = bake->part.width - 2 * BORDER;
    double height = bake->part.width / 2 - 2 * BORDER;
    return (ff_patch){.u = ((x + 0.5) / bake->size - bake->part.x - BORDER) / width,
                      .v = ((y + 0.5) / bake->size - bake->part.y - BORDER) / height,
                      .width = 1 / (width * bake->size),
                      .height = 1 / (height * bake->size)};
}

static void bake_tile(void *context, size_t tile) {
    baking *bake = context;
    uint32_t left = bake->left + (uint32_t)(tile % bake->tiles_across) * TILE_SIDE;
    uint32_t top = bake->top + (uint32_t)(tile / bake->tiles_across) * TILE_SIDE;
    uint32_t width = FF_MIN(bake->right - left, (uint32_t)TILE_SIDE);
    uint32_t height = FF_MIN(bake->bottom - top, (uint32_t)TILE_SIDE);
    bool sharp = bake->part.lobe.alpha == 0;
    ff_vec3 directions[TILE_TEXELS];
    float rgb[TILE_TEXELS][3];
    for (uint32_t i = 0; i < width * height; i++) {
        ff_patch patch = patch_at(bake, left + i % width, top + i / width);
        if (sharp) {
            ff_panorama_sample(bake->panorama, patch, rgb[i]);
        } else {
            directions[i] = ff_panorama_direction(patch.u, patch.v);
        }
    }
    if (!sharp &&
        !ff_light_tree_blur(bake->tree, bake->part.lobe, directions, width * height, rgb)) {
        bake->out_of_memory = true;
        return;
    }
    for (size_t y = 0; y < height; y++) {
        memcpy(bake->rgb + 3 * ((top + y) * bake->size + left), rgb[y * width],
               width * sizeof *rgb);
    }
}

static void bake_section(baking *bake, section part) {
    bake->part = part;
    bake->left = (uint32_t)lround(part.x * bake->size);
    bake->top = (uint32_t)lround(part.y * bake->size);
    bake->right = (uint32_t)lround((part.x + part.width) * bake->size);
    bake->bottom = (uint32_t)lround((part.y + part.width / 2) * bake->size);
    bake->tiles_across = (bake->right - bake->left + TILE_SIDE - 1) / TILE_SIDE;
    size_t tiles_down = (bake->bottom - bake->top + TILE_SIDE - 1) / TILE_SIDE;
    ff_parallel_for(bake->tiles_across * tiles_down, bake_tile, bake);
}

// The level stands for a specular power of 2048 / 4^level, and the last for 1.
static float blur_alpha(int level) {
    float roughness = fminf(2.0F * (float)level / 11, 1);
    return roughness * roughness;
}

static void bake_sections(baking *bake, ff_atlas_desc desc) {
    for (int level = 0; level < SHARP_LEVELS; level++) {
        double width = ldexp(1, -level);
        bake_section(bake, (section){1 - width, 1 - width, width});
    }
    for (int level = 1; level <= BLUR_LEVELS; level++) {
        double width = ldexp(1, -level);
        bake_section(bake,
                     (section){0, 1 - width, width, {blur_alpha(level), desc.reflection_samples}});
    }
    bake_section(bake, (section){1.0 / 4, 3.0 / 4, 1.0 / 8, {1, desc.ambient_samples}});
}

bool ff_atlas_bake(const ff_panorama *panorama, ff_atlas_desc desc, float *rgb, ff_error *error) {
    // Every section reads all of its source, so a large one is first reduced, once.
    uint32_t enough = 2 * FF_MAX(desc.size, (uint32_t)FF_ATLAS_SIZE);
    ff_panorama reduced = {0};
    if (panorama->width > enough) {
        if (!ff_panorama_resize(panorama, enough, enough / 2, &reduced, error)) {
            return false;
        }
        panorama = &reduced;
    }
    ff_light_tree *tree = ff_light_tree_create(panorama);
    baking bake = {
        .panorama = panorama, .tree = tree, .size = desc.size, .rgb = rgb, .out_of_memory = !tree};
    if (tree) {
        memset(rgb, 0, (size_t)desc.size * desc.size * 3 * sizeof *rgb);
        bake_sections(&bake, desc);
    }
    ff_light_tree_destroy(&tree);
    free(reduced.texels);
    return !bake.out_of_memory || ff_fail_memory(error);
}
