// A frustum as the rasteriser takes it. Pixels' centres are at whole numbers.
//
// A stored depth is greater the nearer it is, and changes evenly across the picture: near / z in
// perspective, and -z in an orthographic view. Floats so keep their relative precision at any
// distance.
#pragma once

#include <float.h>

#include "renderer/cpu/lanes/vectors.h"
#include "renderer/scene/stage.h"

// With these, edge functions within a tile fit 32 bits.
enum {
    FF_RASTER_LARGEST_SIDE = 8192,
    FF_LARGEST_TILE = 256,
    FF_GUARD_PIXELS = 2048, // around the picture; triangles that reach beyond are clipped
    FF_SUBPIXEL_BITS = 8,
    FF_SUBPIXELS = 1 << FF_SUBPIXEL_BITS
};

typedef struct {
    bool orthographic;
    int32_t width, height;
    float fx, fy, cx, cy;
    float near, far;
    float nothing; // the depth of a pixel where nothing is drawn
} ff_raster_camera;

// It sees at each pixel what the frustum sees so far from the pixel's centre.
static inline ff_raster_camera ff_raster_camera_of(const ff_frustum *frustum, float right,
                                                   float down) {
    float far = (float)fmin(frustum->far, FLT_MAX);
    return (ff_raster_camera){frustum->orthographic,
                              (int32_t)frustum->width,
                              (int32_t)frustum->height,
                              (float)frustum->fx,
                              (float)frustum->fy,
                              (float)(frustum->cx - right),
                              (float)(frustum->cy - down),
                              (float)frustum->near,
                              far,
                              frustum->orthographic ? -far : (float)(frustum->near / frustum->far)};
}

// From the camera's space to x, y and the stored depth; it rounds alike wherever this is used.
FF_INLINE vectors ff_to_picture(const ff_raster_camera *camera, vectors point) {
    if (camera->orthographic) {
        point.at[2] = -point.at[2];
    } else {
        point.at[2] = 1 / point.at[2];
        point = (vectors){
            {point.at[0] * point.at[2], point.at[1] * point.at[2], point.at[2] * camera->near}};
    }
    return (vectors){{multiply_add(point.at[0], all(camera->fx), all(camera->cx)),
                      multiply_add(point.at[1], all(camera->fy), all(camera->cy)), point.at[2]}};
}

FF_INLINE floats ff_z_of_depth(const ff_raster_camera *camera, floats depth) {
    return camera->orthographic ? -depth : camera->near / depth;
}
