// Chooses what the shadow maps of a light cover. No GL.
#pragma once

#include "renderer/prepare/casters.h"

enum { FF_MOST_SHADOW_MAPS = 6, FF_SHADOW_MARGIN = 4 };

// Mirrored in shaders/lib/shadows.glsl.
typedef enum {
    FF_SHADOW_PARALLEL, // nested cascades, the finest first
    FF_SHADOW_CONE,
    FF_SHADOW_CUBE // face 2a looks along +a and face 2a + 1 along -a, with x on the next axis
} ff_shadow_kind;

// A square on the light's x and y: in metres if it is parallel, else at a distance of 1.
typedef struct {
    double centre[2], half;
} ff_shadow_window;

typedef struct {
    ff_shadow_kind kind;
    ff_affine to_world; // the light shines along z
    double near, far;
    uint32_t count; // 0: nothing casts a shadow
    ff_shadow_window windows[FF_MOST_SHADOW_MAPS];
} ff_shadow_fit;

typedef struct {
    const ff_frustum *view;
    ff_caster_bounds casters;
    ff_box receivers;
} ff_shadow_scene;

// The fit moves in steps, so that it stays the same while the view changes little or holds all.
ff_shadow_fit ff_fit_shadow(const ff_light *light, const ff_shadow_scene *scene);
// One map along `direction` that holds all of `box` and is as deep as the casters.
ff_shadow_fit ff_fit_parallel(ff_vec3 direction, const ff_box *box, const ff_box *casters);

// A map of `side` texels, with FF_SHADOW_MARGIN of them around the window for filtering.
ff_frustum ff_shadow_frustum(const ff_shadow_fit *fit, uint32_t map, uint32_t side);
