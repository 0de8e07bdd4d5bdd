// Sets up one triangle in 64 bits, after clipping it in the camera's space if need be.
#include "renderer/cpu/raster/scan.h"
#include "renderer/prepare/polygon.h"

// Clipping leaves alone every corner that an unclipped triangle may share.
enum { CLIP_PIXELS = FF_GUARD_PIXELS + 64 };

typedef struct {
    int count;
    int64_t x[FF_POLYGON_CORNERS], y[FF_POLYGON_CORNERS]; // snapped
    ff_triangle shared;                                   // the members from `origin` on
} outline;

// False if the edge leaves nothing of the triangle's box.
static bool set_up_edge(const outline *shape, int from, int to, int64_t sign, ff_triangle *triangle,
                        int32_t edge[3]) {
    int64_t across = (shape->y[from] - shape->y[to]) * sign;
    int64_t down = (shape->x[to] - shape->x[from]) * sign;
    bool owned = across > 0 || (across == 0 && down > 0); // a left or a top edge
    int64_t start = (across * (triangle->left * (int64_t)FF_SUBPIXELS - shape->x[from]) +
                     down * (triangle->top * (int64_t)FF_SUBPIXELS - shape->y[from]) - !owned) >>
                    FF_SUBPIXEL_BITS;
    // The scan goes on to the ends of its vectors.
    int64_t sides[2] = {across * ((triangle->left & -FF_LANES) - triangle->left),
                        across * ((triangle->right | (FF_LANES - 1)) - triangle->left)};
    int64_t below = down * (triangle->bottom - triangle->top);
    bool matters = start + FF_MIN(sides[0], sides[1]) + FF_MIN(below, 0) < 0;
    edge[0] = matters ? (int32_t)start : 1;
    edge[1] = matters ? (int32_t)across : 0;
    edge[2] = matters ? (int32_t)down : 0;
    return start + FF_MAX(sides[0], sides[1]) + FF_MAX(below, 0) >= 0;
}

// The triangle of the outline's corners 0, `second` and the next.
static void draw_part(ff_raster *raster, const outline *shape, int second, const ff_seen *seen) {
    const int64_t *x = shape->x;
    const int64_t *y = shape->y;
    int third = second + 1;
    int64_t area = (x[second] - x[0]) * (y[third] - y[0]) - (x[third] - x[0]) * (y[second] - y[0]);
    const ff_area *tile = &raster->tile;
    ff_triangle triangle = shape->shared;
    triangle.left = (int32_t)FF_MAX(
        (FF_MIN(x[0], FF_MIN(x[second], x[third])) + FF_SUBPIXELS - 1) >> FF_SUBPIXEL_BITS,
        tile->left);
    triangle.top = (int32_t)FF_MAX((FF_MIN(y[0], FF_MIN(y[second], y[third])) + FF_SUBPIXELS - 1) >>
                                       FF_SUBPIXEL_BITS,
                                   tile->top);
    triangle.right = (int32_t)FF_MIN(FF_MAX(x[0], FF_MAX(x[second], x[third])) >> FF_SUBPIXEL_BITS,
                                     tile->right - 1);
    triangle.bottom = (int32_t)FF_MIN(FF_MAX(y[0], FF_MAX(y[second], y[third])) >> FF_SUBPIXEL_BITS,
                                      tile->bottom - 1);
    int64_t sign = area > 0 ? 1 : -1;
    if (ff_side_is_drawn(seen, (double)area) && triangle.left <= triangle.right &&
        triangle.top <= triangle.bottom &&
        set_up_edge(shape, 0, second, sign, &triangle, triangle.edges[0]) &&
        set_up_edge(shape, second, third, sign, &triangle, triangle.edges[1]) &&
        set_up_edge(shape, third, 0, sign, &triangle, triangle.edges[2])) {
        ff_scan_triangle(raster, &triangle);
    }
}

// `corners` are x, y and depth, and the depth at (x, y) is x * `plane`.x + y * .y + .z. It is
// counted from the corner where it is least in size, so that it keeps its precision there.
static void draw_polygon(ff_raster *raster, const float (*corners)[3], int count, ff_vec3 plane,
                         const ff_seen *seen, int32_t number) {
    outline shape;
    shape.count = count;
    ff_triangle *shared = &shape.shared;
    *shared = (ff_triangle){.nearest = -FLT_MAX, .farthest = FLT_MAX, .number = number};
    int smallest = 0;
    for (int at = 0; at < count; at++) {
        shape.x[at] = llrintf(corners[at][0] * FF_SUBPIXELS);
        shape.y[at] = llrintf(corners[at][1] * FF_SUBPIXELS);
        shared->nearest = FF_MAX(shared->nearest, corners[at][2]);
        shared->farthest = FF_MIN(shared->farthest, corners[at][2]);
        smallest = fabsf(corners[at][2]) < fabsf(corners[smallest][2]) ? at : smallest;
    }
    shared->origin[0] =
        (int32_t)FF_CLAMP(shape.x[smallest] >> FF_SUBPIXEL_BITS, 0, raster->camera.width);
    shared->origin[1] =
        (int32_t)FF_CLAMP(shape.y[smallest] >> FF_SUBPIXEL_BITS, 0, raster->camera.height);
    shared->depth[0] = (float)(plane.x * shared->origin[0] + plane.y * shared->origin[1] + plane.z);
    shared->depth[1] = (float)plane.x;
    shared->depth[2] = (float)plane.y;
    for (int second = 1; second + 1 < count; second++) {
        draw_part(raster, &shape, second, seen);
    }
}

static ff_vec3 normal_of(const ff_vec3 corners[3]) {
    return ff_cross(ff_subtract(corners[1], corners[0]), ff_subtract(corners[2], corners[0]));
}

// z as a function of x and y.
static ff_vec3 plane_through(const ff_vec3 corners[3]) {
    ff_vec3 normal = normal_of(corners);
    ff_vec3 plane = ff_scale(normal, -1 / normal.z);
    plane.z = corners[0].z - plane.x * corners[0].x - plane.y * corners[0].y;
    return plane;
}

void ff_draw_large_triangle(ff_raster *raster, const float corners[3][3], const ff_seen *seen,
                            int32_t number) {
    const ff_vec3 points[3] = {ff_vec3_of(corners[0]), ff_vec3_of(corners[1]),
                               ff_vec3_of(corners[2])};
    draw_polygon(raster, corners, 3, plane_through(points), seen, number);
}

// From corners in the camera's space.
static ff_vec3 depth_plane(const ff_raster_camera *camera, const ff_vec3 corners[3]) {
    ff_vec3 normal = normal_of(corners);
    ff_vec3 plane = camera->orthographic
                        ? ff_scale(plane_through(corners), -1)
                        : ff_scale(normal, camera->near / ff_dot(normal, corners[0]));
    plane.x /= camera->fx;
    plane.y /= camera->fy;
    plane.z -= plane.x * camera->cx + plane.y * camera->cy;
    return plane;
}

static void clip(const ff_raster_camera *camera, ff_polygon *polygon) {
    const double focal[2] = {camera->fx, camera->fy};
    const double centre[2] = {camera->cx, camera->cy};
    const double sides[2] = {camera->width, camera->height};
    ff_polygon_clip(polygon, FF_VEC3(0, 0, 1), -(double)camera->near);
    for (int plane = 0; plane < 4; plane++) {
        int axis = plane / 2;
        double room = CLIP_PIXELS + (plane % 2 ? sides[axis] - centre[axis] : centre[axis]);
        ff_vec3 normal = FF_VEC3(0, 0, camera->orthographic ? 0 : room);
        normal.at[axis] = plane % 2 ? -focal[axis] : focal[axis];
        ff_polygon_clip(polygon, normal, camera->orthographic ? room : 0);
    }
}

// False if rounding has put a corner far outside what it was clipped to.
static bool project(const ff_raster_camera *camera, const ff_polygon *polygon,
                    float (*corners)[3]) {
    const float reach = CLIP_PIXELS + 256;
    bool within = true;
    for (int at = 0; at < polygon->count; at++) {
        const ff_vec3 *corner = &polygon->corners[at];
        vectors point =
            ff_to_picture(camera, (vectors){{all((float)corner->x), all((float)corner->y),
                                             all(FF_MAX((float)corner->z, camera->near))}});
        for (int axis = 0; axis < 3; axis++) {
            corners[at][axis] = point.at[axis][0];
        }
        within &= corners[at][0] > -reach && corners[at][0] < (float)camera->width + reach &&
                  corners[at][1] > -reach && corners[at][1] < (float)camera->height + reach;
    }
    return within;
}

void ff_draw_clipped_triangle(ff_raster *raster, const ff_seen *seen, size_t triangle,
                              int32_t number) {
    ff_polygon polygon;
    polygon.count = 3;
    ff_corners_of(seen, seen->batch->key.mesh->indices + 3 * triangle, 3, polygon.corners);
    ff_vec3 plane = depth_plane(&raster->camera, polygon.corners);
    clip(&raster->camera, &polygon);
    float corners[FF_POLYGON_CORNERS][3];
    if (polygon.count >= 3 && project(&raster->camera, &polygon, corners)) {
        draw_polygon(raster, (const float(*)[3])corners, polygon.count, plane, seen, number);
    }
}
