// What dropping objects needs of Bullet. Lengths are scaled so that a usual object measures 1.
// Shapes never change once they are made, so worlds on several threads may share them.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include <stddef.h>

#include "protocol/base/maths.h"

typedef struct {
    const ff_vec3 *items;
    size_t count;
} ff_point_list;

// Gets the plane of each face of a hull: dot(normal, point) <= offset within it.
typedef void ff_face_visitor(void *context, ff_vec3 normal, double offset);
void ff_visit_hull(ff_point_list points, ff_face_visitor *visit, void *context);

// About its centre of mass.
typedef struct {
    ff_point_list whole;         // the corners of one hull around all of it
    const ff_point_list *pieces; // those of the hulls that it collides with
    size_t piece_count;
    double margin; // by which every hull is grown
    double mass;
    ff_vec3 inertia;
} ff_rigid_desc;

typedef struct ff_rigid_shape ff_rigid_shape;
typedef struct ff_fixed_shape ff_fixed_shape;
typedef struct ff_physics ff_physics;

// These copy their points. Destroying accepts NULL.
ff_rigid_shape *ff_rigid_shape_create(const ff_rigid_desc *desc);
void ff_rigid_shape_destroy(ff_rigid_shape **shape);
// Three corners a triangle, and at least one triangle. It comes before any world, on one thread.
ff_fixed_shape *ff_fixed_shape_create(ff_point_list corners);
void ff_fixed_shape_destroy(ff_fixed_shape **shape);

typedef struct {
    ff_vec3 position;
    double rotation[4];
} ff_body_pose;

// Its bodies are numbered below `capacity`.
ff_physics *ff_physics_create(const ff_fixed_shape *ground, ff_vec3 gravity, size_t capacity);
void ff_physics_destroy(ff_physics **world);

// The share of `way` that a shape, or a point if that is NULL, goes before it touches; else 1.
double ff_physics_sweep(const ff_physics *world, const ff_rigid_shape *shape, ff_body_pose from,
                        ff_vec3 way);
void ff_physics_add(ff_physics *world, size_t body, const ff_rigid_shape *shape, ff_body_pose pose);
// Wakes the others.
void ff_physics_remove(ff_physics *world, size_t body);
// `damping` is the share of their speed that bodies lose in a second. False if all are asleep.
bool ff_physics_step(ff_physics *world, double seconds, double damping);

ff_body_pose ff_physics_pose(const ff_physics *world, size_t body);
// Of its fastest point.
double ff_physics_speed(const ff_physics *world, size_t body);
// How deep its grown hulls reach into another's, or into the ground.
double ff_physics_overlap(const ff_physics *world, size_t body);

#ifdef __cplusplus
}
#endif
