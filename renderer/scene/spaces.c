#include "renderer/scene/spaces.h"

#include "protocol/camera/pose.h"

static ff_affine scale_axes(const ff_affine *frame, ff_vec3 factors) {
    ff_affine scaled = *frame;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            scaled.rows[row][column] *= factors.at[column];
        }
    }
    return scaled;
}

static ff_vec3 line_of_sight(const ff_viewer *viewer, ff_vec3 point) {
    return ff_subtract(point, ff_affine_column(&viewer->to_world, 3));
}

static ff_affine one_sided(const ff_affine *transform, const ff_viewer *viewer) {
    ff_vec3 sight = viewer->orthographic ? ff_affine_column(&viewer->to_world, 2)
                                         : line_of_sight(viewer, ff_affine_column(transform, 3));
    ff_vec3 front = ff_cross(ff_affine_column(transform, 0), ff_affine_column(transform, 1));
    bool mirrored = ff_affine_determinant(transform) < 0;
    bool from_behind = (ff_dot(sight, front) > 0) != mirrored;
    return from_behind ? scale_axes(transform, FF_VEC3(-1, 1, -1)) : *transform;
}

// The camera's orientation. A wide lens would see that edge-on, so there it is turned to the eye.
static ff_affine facing(const ff_viewer *viewer, ff_vec3 position) {
    ff_affine camera = ff_swap_camera_axes(&viewer->to_world);
    ff_vec3 right = ff_affine_column(&camera, 0);
    ff_vec3 up = ff_affine_column(&camera, 1);
    ff_vec3 back = ff_affine_column(&camera, 2);
    if (viewer->wide) {
        back = ff_normalize(ff_scale(line_of_sight(viewer, position), -1));
        ff_vec3 level = ff_cross(up, back);
        right = ff_length(level) > 0 ? ff_normalize(level) : right;
        up = ff_cross(back, right);
    }
    return ff_affine_from_columns(right, up, back, position);
}

// Metres a pixel at a point, along x, y and z.
static ff_vec3 pixel_size(const ff_viewer *viewer, ff_vec3 position) {
    ff_vec3 sight = line_of_sight(viewer, position);
    double depth = viewer->orthographic ? 1
                   : viewer->wide       ? ff_length(sight)
                                  : fabs(ff_dot(sight, ff_affine_column(&viewer->to_world, 2)));
    return FF_VEC3(depth / viewer->fx, depth / viewer->fy, depth / viewer->fy);
}

static ff_affine billboard(const ff_affine *transform, const ff_viewer *viewer, ff_vec3 unit) {
    ff_affine frame = facing(viewer, ff_affine_column(transform, 3));
    for (int axis = 0; axis < 3; axis++) {
        unit.at[axis] *= ff_length(ff_affine_column(transform, axis));
    }
    return scale_axes(&frame, unit);
}

ff_affine ff_space_to_world(ff_space space, const ff_affine *transform, double pixels_per_unit,
                            const ff_viewer *viewer) {
    switch (space) {
    case FF_SPACE_VIEW: {
        ff_affine camera = ff_swap_camera_axes(&viewer->to_world);
        return ff_affine_multiply(&camera, transform);
    }
    case FF_SPACE_ONE_SIDED:
        return one_sided(transform, viewer);
    case FF_SPACE_BILLBOARD:
        return billboard(transform, viewer, FF_VEC3(1, 1, 1));
    case FF_SPACE_BILLBOARD_FIXED: {
        ff_vec3 pixel = pixel_size(viewer, ff_affine_column(transform, 3));
        return billboard(transform, viewer, ff_scale(pixel, pixels_per_unit));
    }
    default:
        return *transform;
    }
}
