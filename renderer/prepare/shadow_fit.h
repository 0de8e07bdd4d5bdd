// Chooses what the shadow maps of a light cover.
#pragma once

#include "renderer/prepare/casters.h"

enum { FF_SHADOW_KINDS = FF_SHADOW_CUBE + 1, FF_SHADOW_MARGIN = 4 };

// A point on the light's x and y, in metres if it is parallel and else at a distance of 1, is on
// the texel `focal` times that plus `centre`.
typedef struct {
    double focal, centre[2];
    double reach; // the view's z up to which it serves
    double
        span; // of a cascade: the view needs only this many rows and columns from the first; else 0
} ff_shadow_window;

typedef struct {
    int kind;           // FF_SHADOW_PARALLEL, FF_SHADOW_CONE or FF_SHADOW_CUBE
    ff_affine to_world; // the light shines along z
    double near, far;
    uint32_t side;  // of each map; FF_SHADOW_MARGIN texels all round are for filtering
    uint32_t count; // 0: nothing casts a shadow
    ff_shadow_window windows[FF_MOST_SHADOW_MAPS];
} ff_shadow_fit;

typedef struct {
    const ff_frustum *view;
    double samples_across; // a pixel
    ff_caster_bounds casters;
    ff_box receivers;
} ff_shadow_scene;

// The fit moves in steps, so that it stays the same while the view and the scene change little.
// `sides` are powers of two, for each kind that it may turn out to be.
ff_shadow_fit ff_fit_shadow(const ff_light *light, const ff_shadow_scene *scene,
                            const uint32_t sides[FF_SHADOW_KINDS]);
// One map along `direction` that holds all of `box` and is as deep as the casters.
ff_shadow_fit ff_fit_parallel(ff_vec3 direction, const ff_box *box, const ff_box *casters,
                              uint32_t side);

ff_frustum ff_shadow_frustum(const ff_shadow_fit *fit, uint32_t map);
