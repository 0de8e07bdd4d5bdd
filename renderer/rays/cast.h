// Casts rays into an up-to-date scene. Any number of threads at once.
#pragma once

#include "renderer/rays/surface.h"

typedef struct ff_ray_scene ff_ray_scene;

// The points origin + t * direction with near <= t <= far, relative to the scene's origin. All is
// finite but `far`, and near >= 0. A ray with far < near meets nothing.
typedef struct {
    float origin[3], near;
    float direction[3], far;
} ff_ray_span;

typedef struct {
    uint32_t item; // in the stage; FF_NO_INDEX if nothing is hit
    ff_triangle_point point;
    float t;
} ff_ray_hit;

// Which surfaces stop a ray. A cut-out's holes never do. With `solid_alpha` as `least_alpha`, and
// no more, they are those of a picture's data outputs.
typedef struct {
    float least_alpha; // of a blended surface
    bool back_faces;   // those of one-sided materials too
    bool casters_only; // of shadows
    bool coherent;     // each eight rays start and point much alike
    bool converging;   // they lead to few places, so that they are best tested eight at a time
    // Rays go on from surfaces that they have passed: blended ones, glass and what casts no shadow
    // do not count within FF_SHEER_MARGIN of `near`. Others in the same plane are still found.
    bool resumes;
} ff_ray_rule;

#define FF_SHEER_MARGIN 2e-5F // as a share of the distance

// A ray is dimmed if it meets only blended surfaces and glass.
typedef enum { FF_RAY_CLEAR, FF_RAY_DIMMED, FF_RAY_BLOCKED } ff_ray_outcome;

// The first hit along each ray.
void ff_rays_cast(const ff_ray_scene *scene, const ff_ray_rule *rule, const ff_ray_span *rays,
                  size_t count, ff_ray_hit *hits);
// Whether each ray hits anything, which takes less time.
void ff_rays_test(const ff_ray_scene *scene, const ff_ray_rule *rule, const ff_ray_span *rays,
                  size_t count, ff_ray_outcome *outcomes);
