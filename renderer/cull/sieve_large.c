// Edge functions in homogeneous coordinates, after Olano and Greer's "Triangle Scan Conversion
// using 2D Homogeneous Coordinates". Clipping only finds the box to scan.
#include "renderer/prepare/polygon.h"
#include "renderer/cull/sieve_triangle.h"

static const double NEAR_SHARE = 0.99; // of the near distance: clip a little less than the device
static const double MARGIN_PIXELS = 2;

// Corners are (x z, y z, z) for the pixel (x, y) and the distance z.
static ff_vec3 project(const ff_frustum *frustum, const ff_seen_mesh *seen, uint32_t vertex) {
    ff_vec3 local = ff_vec3_of(seen->mesh->positions + (size_t)3 * vertex);
    ff_vec3 point;
    for (int row = 0; row < 3; row++) {
        point.at[row] = ff_dot(ff_vec3_of(seen->to_camera[row]), local) + seen->to_camera[row][3];
    }
    return FF_VEC3(frustum->fx * point.x + frustum->cx * point.z,
                   frustum->fy * point.y + frustum->cy * point.z, point.z);
}

// The box of (x, y, stored depth) over the part in the picture, and whether that part is so thin
// that rounding could turn it over.
static ff_box measure(const ff_frustum *frustum, ff_polygon shape, double slack_pixels,
                      bool *thin) {
    ff_polygon_clip(&shape, FF_VEC3(0, 0, 1), -frustum->near * NEAR_SHARE);
    ff_polygon_clip(&shape, FF_VEC3(1, 0, MARGIN_PIXELS), 0);
    ff_polygon_clip(&shape, FF_VEC3(0, 1, MARGIN_PIXELS), 0);
    ff_polygon_clip(&shape, FF_VEC3(-1, 0, frustum->width - 1 + MARGIN_PIXELS), 0);
    ff_polygon_clip(&shape, FF_VEC3(0, -1, frustum->height - 1 + MARGIN_PIXELS), 0);
    ff_box box = FF_EMPTY_BOX;
    for (int at = 0; at < shape.count; at++) {
        ff_vec3 *corner = &shape.corners[at];
        *corner = ff_scale(FF_VEC3(corner->x, corner->y, frustum->near), 1 / corner->z);
        ff_box_add_point(&box, *corner);
    }
    double area = 0;
    double perimeter = 0;
    for (int at = 0; at < shape.count; at++) {
        ff_vec3 from = shape.corners[at];
        ff_vec3 to = shape.corners[at + 1 < shape.count ? at + 1 : 0];
        area += from.x * to.y - to.x * from.y;
        perimeter += fabs(to.x - from.x) + fabs(to.y - from.y);
    }
    *thin = fabs(area) <= 2 * (FF_SNAP_PIXELS + slack_pixels * box.max.z) * perimeter;
    return box;
}

static void store_function(ff_vec3 function, const ff_sieve_triangle *triangle, float out[3]) {
    function.z += function.x * triangle->left + function.y * triangle->top;
    ff_vec3_store(function, out);
}

bool ff_sieve_set_up_large(const ff_depth_map *map, const ff_seen_mesh *seen, size_t triangle,
                           ff_sieve_triangle *result) {
    const ff_frustum *frustum = &map->projection.frustum;
    ff_polygon shape = {.count = 3};
    for (size_t corner = 0; corner < 3; corner++) {
        shape.corners[corner] = project(frustum, seen, seen->mesh->indices[3 * triangle + corner]);
    }
    double volume = ff_dot(shape.corners[0], ff_cross(shape.corners[1], shape.corners[2]));
    bool faces = seen->two_sided || (volume > 0) == seen->mirrored;
    double slack_pixels = ff_slack_pixels(frustum, seen->slack);
    bool thin;
    ff_box box = measure(frustum, shape, slack_pixels, &thin);
    if (ff_box_is_empty(&box) || (!faces && !thin)) {
        return false;
    }
    double reach = FF_SNAP_PIXELS + slack_pixels * box.max.z +
                   FF_PRODUCT_SLACK * (frustum->width + frustum->height);
    result->left = (int32_t)fmax(ceil(box.min.x - reach), 0);
    result->top = (int32_t)fmax(ceil(box.min.y - reach), 0);
    result->right = (int32_t)fmin(floor(box.max.x + reach), frustum->width - 1);
    result->bottom = (int32_t)fmin(floor(box.max.y + reach), frustum->height - 1);

    ff_vec3 depth = {{0, 0, 0}};
    for (int edge = 0; edge < 3; edge++) {
        ff_vec3 function = ff_cross(shape.corners[edge], shape.corners[(edge + 1) % 3]);
        double length = fabs(function.x) + fabs(function.y) + 1e-30;
        depth = ff_add(depth, ff_scale(function, frustum->near / volume));
        store_function(ff_scale(function, copysign(1 / length, volume)), result,
                       result->edges[edge]);
    }
    store_function(depth, result, result->depth);
    double rounding = box.max.z * (FF_DEPTH_SLACK + box.max.z * seen->slack / frustum->near);
    result->outer = (float)-reach;
    result->inner = seen->occludes && faces && !thin ? (float)reach : INFINITY;
    result->depth_slack = (float)(rounding + reach * (fabs(depth.x) + fabs(depth.y)));
    result->depth_limit = (float)(box.max.z + rounding);
    return result->left <= result->right && result->top <= result->bottom;
}
