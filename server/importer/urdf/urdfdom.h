// urdfdom's C++ parser, for C. Texts last as long as the robot.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ff_urdfdom ff_urdfdom;

typedef struct {
    double position[3];
    double rotation[4]; // x, y, z, w
} ff_urdf_origin;

typedef enum {
    FF_URDF_FIXED,
    FF_URDF_REVOLUTE,
    FF_URDF_CONTINUOUS,
    FF_URDF_PRISMATIC,
    FF_URDF_FREE // planar or floating
} ff_urdf_motion;

typedef struct {
    ff_urdf_motion motion;
    ff_urdf_origin origin;
    double axis[3];
    double limits[2];
    const char *mimicked; // or NULL
    double multiplier, offset;
} ff_urdf_joint;

typedef enum { FF_URDF_BOX, FF_URDF_SPHERE, FF_URDF_CYLINDER, FF_URDF_MESH } ff_urdf_geometry;

typedef struct {
    ff_urdf_geometry geometry;
    ff_urdf_origin origin;
    double size[3];       // along x, y and z; a mesh's scale
    const char *filename; // of a mesh
} ff_urdf_visual;

// NULL if urdfdom finds any fault, with what it said in `reason`.
ff_urdfdom *ff_urdfdom_create(const char *text, char *reason, size_t reason_size);
void ff_urdfdom_destroy(ff_urdfdom **robot);

// False if there is no such thing.
bool ff_urdfdom_joint(const ff_urdfdom *robot, const char *name, ff_urdf_joint *joint);
bool ff_urdfdom_visual(const ff_urdfdom *robot, const char *link, size_t index,
                       ff_urdf_visual *visual);

#ifdef __cplusplus
}
#endif
