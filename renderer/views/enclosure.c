// Walks start in the space that the camera sees. Each step casts a ray in any direction and goes
// half of the way to what that hits, so it never passes a wall. The rays that hit nothing give the
// share of the sky that the space sees.
#include "renderer/views/enclosure.h"

#include "renderer/rays/cast.h"

enum { WALKS = 8192, STEPS = 8, ENOUGH_ESCAPES = 1024, MOST_PANES = 16 };
// With this share of the sky, a space is lit as if it were in the open.
static const double OPEN_SHARE = 0.07;
static const float FIRST_STEP = 0.9F; // of the way to what the camera sees
static const float PAST_A_PANE = 1.0001F;

// Of the six ways along the axes, some may lead through a door or a window.
static bool is_surrounded(const ff_stage *stage, ff_vec3 eye) {
    const int least_sides = 4;
    uint32_t sides = 0;
    for (size_t at = 0; at < stage->items.count && __builtin_popcount(sides) < least_sides; at++) {
        const ff_box *box = &stage->items.items[at].bounds;
        bool within[3];
        for (int axis = 0; axis < 3; axis++) {
            within[axis] = box->min.at[axis] <= eye.at[axis] && eye.at[axis] <= box->max.at[axis];
        }
        for (int axis = 0; axis < 3; axis++) {
            if (within[(axis + 1) % 3] && within[(axis + 2) % 3]) {
                sides |= box->min.at[axis] < eye.at[axis] ? FF_BIT(2 * axis) : 0;
                sides |= box->max.at[axis] > eye.at[axis] ? FF_BIT(2 * axis + 1) : 0;
            }
        }
    }
    return __builtin_popcount(sides) >= least_sides;
}

// From 0 to 1, by Knuth's linear congruence for MMIX.
static double draw(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return ldexp((double)(*state >> 32), -32);
}

// Light passes through glass. False if nothing else is in the way.
static bool meet_wall(const ff_ray_scene *rays, const ff_ray_rule *rule, ff_ray_span ray,
                      float *distance) {
    for (int pane = 0; pane < MOST_PANES; pane++) {
        ff_ray_hit hit;
        ff_rays_cast(rays, rule, &ray, 1, &hit);
        if (hit.item == FF_NO_INDEX) {
            break;
        }
        if (!(rays->items[hit.item].material->surface.transmission > 0)) {
            *distance = hit.t;
            return true;
        }
        ray.near = hit.t * PAST_A_PANE;
    }
    return false;
}

static void advance(ff_ray_span *ray, float distance) {
    for (int axis = 0; axis < 3; axis++) {
        ray->origin[axis] += ray->direction[axis] * distance;
    }
    ray->near = 0;
}

// Whether it escapes, which ends it: one that has left by a door would go on counting the open sky.
// Adds its rays to `steps`.
static bool walk(const ff_ray_scene *rays, ff_ray_span ray, uint64_t *state, uint32_t *steps) {
    static const ff_ray_rule seen = {.least_alpha = 1};
    static const ff_ray_rule shading = {.least_alpha = 1, .back_faces = true, .casters_only = true};
    for (int step = 0; step < STEPS; step++) {
        float distance;
        ++*steps;
        if (!meet_wall(rays, step ? &shading : &seen, ray, &distance)) {
            return true;
        }
        advance(&ray, distance * (step ? 0.5F : FIRST_STEP));
        double z = 2 * draw(state) - 1;
        double turn = 2 * M_PI * draw(state);
        double level = sqrt(1 - z * z);
        ff_vec3_store(FF_VEC3(level * cos(turn), level * sin(turn), z), ray.direction);
    }
    return false;
}

static double share_of_sky(const ff_ray_scene *rays, const ff_sight *sight) {
    ff_region picture = sight->picture;
    uint64_t state = 0;
    uint32_t escapes = 0;
    uint32_t steps = 0;
    for (int tried = 0; tried < WALKS && escapes < ENOUGH_ESCAPES; tried++) {
        double x = picture.x - 0.5 + draw(&state) * picture.width;
        double y = picture.y - 0.5 + draw(&state) * picture.height;
        ff_ray own;
        if (ff_lens_ray(&sight->lens, x, y, &own)) {
            ff_ray_span ray = {.near = (float)sight->near, .far = INFINITY};
            ff_vec3_store(ff_subtract(ff_affine_point(&sight->to_world, own.origin), rays->origin),
                          ray.origin);
            ff_vec3_store(ff_affine_direction(&sight->to_world, own.direction), ray.direction);
            escapes += walk(rays, ray, &state, &steps);
        }
    }
    return steps ? (double)escapes / steps : 1;
}

bool ff_find_enclosure(ff_workspace *workspace, const ff_sight *sight, ff_stage *stage,
                       ff_error *error) {
    ff_vec3 eye = ff_affine_column(&sight->to_world, 3);
    if (!stage->environment.atlas || !is_surrounded(stage, eye)) {
        return true;
    }
    if (!ff_ray_scene_update(&workspace->rays, stage, eye, error)) {
        return false;
    }
    double share = share_of_sky(&workspace->rays, sight);
    stage->environment.enclosure = (float)fmax(1 - share / OPEN_SHARE, 0);
    stage->environment.intensity = share > 0 ? stage->environment.intensity : 0;
    return true;
}
