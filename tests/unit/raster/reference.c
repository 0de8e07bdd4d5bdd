#include "tests/unit/raster/reference.h"

#include <stdlib.h>

#include "tests/unit/raster/drawing.h"

static const double SLACK_PIXELS = 0.01;
static const double DEPTH_SLACK = 2e-5; // as a share of the depth

// Each vector is a function of a pixel, by its product with (x, y, 1).
typedef struct {
    int side_count;
    ff_vec3 sides[4]; // pixels inside
    ff_vec3 depth;    // as it is stored
    bool faces_away;
    double depth_range[2]; // of a line, whose pixels may lie beyond its ends; else zeros
} outline;

typedef enum { ABSENT, EITHER, PRESENT } verdict;

// x and y in the picture times w, and w.
static ff_vec3 homogeneous(const ff_frustum *frustum, ff_vec3 point) {
    double w = frustum->orthographic ? 1 : point.z;
    return FF_VEC3(frustum->fx * point.x + frustum->cx * w, frustum->fy * point.y + frustum->cy * w,
                   w);
}

// x, y and the stored depth.
static ff_vec3 projected(const ff_frustum *frustum, ff_vec3 point) {
    ff_vec3 place = homogeneous(frustum, point);
    return FF_VEC3(place.x / place.z, place.y / place.z,
                   frustum->orthographic ? -point.z : frustum->near / point.z);
}

// It needs no clipping: Olano and Greer, "Triangle scan conversion using 2D homogeneous
// coordinates".
static outline triangle_outline(const ff_item *item, const ff_frustum *frustum,
                                const ff_vec3 corners[3]) {
    const ff_vec3 places[3] = {homogeneous(frustum, corners[0]), homogeneous(frustum, corners[1]),
                               homogeneous(frustum, corners[2])};
    double volume = ff_dot(places[0], ff_cross(places[1], places[2]));
    bool mirrored = ff_affine_determinant(&item->to_world) < 0;
    outline shape = {3, .faces_away =
                            !item->material->surface.double_sided && (volume > 0) != mirrored};
    for (int at = 0; at < 3; at++) {
        ff_vec3 weight = ff_scale(ff_cross(places[(at + 1) % 3], places[(at + 2) % 3]), 1 / volume);
        shape.sides[at] = ff_scale(weight, 1 / hypot(weight.x, weight.y));
        shape.depth = ff_add(
            shape.depth, ff_scale(weight, frustum->orthographic ? -corners[at].z : frustum->near));
    }
    return shape;
}

static outline point_outline(const ff_frustum *frustum, ff_vec3 point, double size) {
    ff_vec3 place = projected(frustum, point);
    double half = fmax(size, 1) / 2;
    return (outline){point.z >= frustum->near ? 4 : 0,
                     {{{1, 0, half - place.x}},
                      {{-1, 0, half + place.x}},
                      {{0, 1, half - place.y}},
                      {{0, -1, half + place.y}}},
                     {{0, 0, place.z}}};
}

// A line has a pixel if it leaves the diamond within it, so an end inside a diamond counts as
// before that pixel. One on a diamond's border is put at the centre, which leaves the pixel open.
static double end_along(ff_vec3 end, int along, double direction) {
    double outside = fabs(end.x - rint(end.x)) + fabs(end.y - rint(end.y)) - 0.5;
    if (outside > SLACK_PIXELS) {
        return end.at[along];
    }
    return rint(end.at[along]) - (outside < -SLACK_PIXELS ? direction / 2 : 0);
}

static outline line_outline(const ff_frustum *frustum, const ff_vec3 ends[2], double width) {
    if (fmax(ends[0].z, ends[1].z) < frustum->near) {
        return (outline){0};
    }
    ff_vec3 places[2];
    for (int at = 0; at < 2; at++) {
        ff_vec3 step = ff_subtract(ends[!at], ends[at]);
        double cut = ends[at].z < frustum->near ? (frustum->near - ends[at].z) / step.z : 0;
        places[at] = projected(frustum, ff_add(ends[at], ff_scale(step, cut)));
    }
    ff_vec3 step = ff_subtract(places[1], places[0]);
    int along = fabs(step.y) > fabs(step.x);
    ff_vec3 share = FF_VEC3(0, 0, -places[0].at[along] / step.at[along]); // of the way
    share.at[along] = 1 / step.at[along];
    ff_vec3 beside = ff_scale(share, -step.at[!along]);
    beside.at[!along] = 1;
    beside.z -= places[0].at[!along];
    ff_vec3 half = FF_VEC3(0, 0, fmax(rint(width), 1) / 2);
    outline shape = {
        4,
        {ff_add(half, beside), ff_subtract(half, beside)},
        ff_add(ff_scale(share, step.z), FF_VEC3(0, 0, places[0].z)),
        .depth_range = {fmin(places[0].z, places[1].z), fmax(places[0].z, places[1].z)}};
    const double direction = copysign(1, step.at[along]);
    for (int at = 0; at < 2; at++) {
        const double inwards = at ? -direction : direction;
        shape.sides[2 + at].at[along] = inwards;
        shape.sides[2 + at].z = -inwards * end_along(places[at], along, direction);
    }
    return shape;
}

static outline outline_of(const ff_item *item, const ff_frustum *frustum, uint32_t element) {
    const ff_mesh *mesh = item->mesh;
    ff_affine to_camera;
    ck_assert(ff_affine_invert(&frustum->camera_to_world, &to_camera));
    ff_vec3 corners[3] = {0};
    size_t count = ff_topology_corners(mesh->topology);
    for (size_t at = 0; at < count; at++) {
        ff_vec3 local =
            ff_vec3_of(mesh->positions + 3 * (size_t)mesh->indices[count * element + at]);
        corners[at] = ff_affine_point(&to_camera, ff_affine_point(&item->to_world, local));
    }
    return count == 3   ? triangle_outline(item, frustum, corners)
           : count == 2 ? line_outline(frustum, corners, item->object->line_width)
                        : point_outline(frustum, corners[0], item->object->point_size);
}

static double depth_at(const outline *shape, ff_vec3 pixel) {
    const double *range = shape->depth_range;
    const double depth = ff_dot(shape->depth, pixel);
    return range[1] != 0 ? FF_CLAMP(depth, range[0], range[1]) : depth;
}

static double depth_slack(const outline *shape, const ff_frustum *frustum, double depth) {
    return SLACK_PIXELS * (fabs(shape->depth.x) + fabs(shape->depth.y)) +
           DEPTH_SLACK * (fabs(depth) + frustum->orthographic);
}

static verdict verdict_at(const outline *shape, const ff_frustum *frustum, ff_vec3 pixel) {
    double inside = shape->side_count ? INFINITY : -INFINITY;
    for (int at = 0; at < shape->side_count; at++) {
        inside = FF_MIN(inside, ff_dot(shape->sides[at], pixel));
    }
    // Snapping may turn a sliver over.
    if (!(inside > -SLACK_PIXELS) || (shape->faces_away && inside > SLACK_PIXELS)) {
        return ABSENT;
    }
    double depth = depth_at(shape, pixel);
    double slack = depth_slack(shape, frustum, depth);
    double within = fmin(projected(frustum, FF_VEC3(0, 0, frustum->near)).z - depth,
                         depth - projected(frustum, FF_VEC3(0, 0, frustum->far)).z);
    return within < -slack ? ABSENT : inside > SLACK_PIXELS && within > slack ? PRESENT : EITHER;
}

// `depths` has NaN where the element left no fragment.
static size_t compare_element(const ff_item *item, const ff_frustum *frustum, uint32_t element,
                              const float *depths) {
    const outline shape = outline_of(item, frustum, element);
    size_t required = 0;
    for (uint32_t y = 0; y < frustum->height; y++) {
        for (uint32_t x = 0; x < frustum->width; x++) {
            const ff_vec3 pixel = FF_VEC3(x, y, 1);
            verdict wanted = verdict_at(&shape, frustum, pixel);
            float found = *depths++;
            required += wanted == PRESENT;
            ff_assert_often(wanted != (isnan(found) ? PRESENT : ABSENT), "element %u %s (%u, %u)",
                            element, isnan(found) ? "misses" : "must not cover", x, y);
            double depth = depth_at(&shape, pixel);
            ff_assert_often(
                isnan(found) || fabs(found - depth) <= depth_slack(&shape, frustum, depth),
                "element %u has the depth %.9g at (%u, %u), not %.9g", element, found, x, y, depth);
        }
    }
    return required;
}

size_t assert_matches_reference(const ff_item *item, const ff_frustum *frustum) {
    const ff_stage stage = stage_of(item, 1);
    drawing drawn;
    draw(&drawn, &stage, frustum, EVERY_FRAGMENT, (int[2]){7, 6});
    const size_t pixels = (size_t)frustum->width * frustum->height;
    const uint32_t elements = item->mesh->index_count / ff_topology_corners(item->mesh->topology);
    float *depths = calloc(elements * pixels, sizeof *depths);
    for (size_t at = 0; at < elements * pixels; at++) {
        depths[at] = NAN;
    }
    for (size_t at = 0; at < drawn.list.count; at++) {
        uint32_t element = element_of(&drawn, drawn.list.numbers[at]);
        uint32_t x = (uint32_t)column_of(drawn.list.places[at]);
        uint32_t y = (uint32_t)row_of(drawn.list.places[at]);
        size_t index = element * pixels + (size_t)y * frustum->width + x;
        ff_assert_often(element < elements && x < frustum->width && y < frustum->height &&
                            isnan(depths[index]) && isfinite(drawn.list.depths[at]),
                        "element %u has a stray or second fragment at (%u, %u)", element, x, y);
        depths[index] = drawn.list.depths[at];
    }
    size_t required = 0;
    for (uint32_t element = 0; element < elements; element++) {
        required += compare_element(item, frustum, element, depths + element * pixels);
    }
    free(depths);
    drawing_free(&drawn);
    return required;
}
