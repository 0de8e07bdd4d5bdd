// The hollowest piece is cut in two until all are nearly convex. As in Mamou and Ghorbel's HACD,
// a piece is as hollow as its surface lies deep within its hull, measured along the normals.
#include "clients/cli/capture/physics/solid.h"

#include <stdlib.h>

enum { MOST_PIECES = 12, SAMPLED_TRIANGLES = 512 };

// As shares of the model's diagonal.
static const double margin_share = 0.003;
static const double convex_depth_share = 0.015;
// A cut other than the one across the middle must do so much better.
static const double better_cut = 0.9;
// Keeps a needle from spinning without bound about its length.
static const double least_inertia_share = 0.05;

typedef struct {
    ff_points corners; // three a triangle
    double hollow;     // its area times its mean depth
    double area;
} piece;

typedef struct {
    int axis;
    double place;
} cut;

// Twice its area, along its normal.
static ff_vec3 span_of(const ff_vec3 *triangle) {
    return ff_cross(ff_subtract(triangle[1], triangle[0]), ff_subtract(triangle[2], triangle[0]));
}

static ff_vec3 centre_of(const ff_vec3 *triangle) {
    return ff_scale(ff_add(ff_add(triangle[0], triangle[1]), triangle[2]), 1.0 / 3);
}

static ff_box box_of(ff_point_list points) {
    ff_box box = FF_EMPTY_BOX;
    for (size_t at = 0; at < points.count; at++) {
        ff_box_add_point(&box, points.items[at]);
    }
    return box;
}

static size_t sampling_stride(const piece *part) {
    return 3 * (part->corners.count / 3 / SAMPLED_TRIANGLES + 1);
}

static bool measure(piece *part) {
    ff_hull hull = {0};
    bool ok =
        !part->corners.count || ff_hull_build(&hull, ff_points_list(&part->corners), INFINITY);
    size_t stride = sampling_stride(part);
    for (size_t at = 0; ok && at < part->corners.count; at += stride) {
        const ff_vec3 *triangle = part->corners.items + at;
        ff_vec3 span = span_of(triangle);
        double area = ff_length(span) * (double)stride;
        part->hollow += area * ff_hull_exit(&hull, centre_of(triangle), ff_normalize(span));
        part->area += area;
    }
    ff_hull_free(&hull);
    return ok;
}

// Adds the part of a triangle on one side. One that lies in the plane goes with what is behind it.
static bool clip(const ff_vec3 *triangle, cut plane, double side, ff_points *kept) {
    ff_vec3 polygon[4];
    int count = 0;
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (int corner = 0; corner < 3; corner++) {
        ff_vec3 from = triangle[corner];
        ff_vec3 to = triangle[(corner + 1) % 3];
        double here = side * (from.at[plane.axis] - plane.place);
        double there = side * (to.at[plane.axis] - plane.place);
        lowest = fmin(lowest, here);
        highest = fmax(highest, here);
        if (here >= 0) {
            polygon[count++] = from;
        }
        if (here * there < 0) {
            polygon[count++] = ff_add(from, ff_scale(ff_subtract(to, from), here / (here - there)));
        }
    }
    if (lowest == 0 && highest == 0 && side * span_of(triangle).at[plane.axis] > 0) {
        return true;
    }
    bool ok = true;
    for (int last = 2; ok && last < count; last++) {
        ok = ff_points_add(kept, polygon[0]) && ff_points_add(kept, polygon[last - 1]) &&
             ff_points_add(kept, polygon[last]);
    }
    return ok;
}

// Takes the triangle at every `stride` corners.
static bool divide(const piece *part, cut plane, size_t stride, piece halves[2]) {
    bool ok = true;
    for (size_t at = 0; ok && at < part->corners.count; at += stride) {
        ok = clip(part->corners.items + at, plane, 1, &halves[0].corners) &&
             clip(part->corners.items + at, plane, -1, &halves[1].corners);
    }
    return ok && measure(&halves[0]) && measure(&halves[1]);
}

static bool choose_cut(const piece *part, cut *best) {
    static const double shares[] = {0.5, 0.3, 0.7, 0.15, 0.85};
    ff_box box = box_of(ff_points_list(&part->corners));
    ff_vec3 size = ff_subtract(box.max, box.min);
    int longest = size.x >= fmax(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    double least = INFINITY;
    bool ok = true;
    for (size_t tried = 0; ok && tried < 3 * FF_COUNT(shares); tried++) {
        int axis = (longest + (int)tried) % 3;
        cut plane = {axis, box.min.at[axis] + size.at[axis] * shares[tried / 3]};
        piece halves[2] = {0};
        ok = divide(part, plane, sampling_stride(part), halves);
        double hollow = (halves[0].hollow + halves[1].hollow) * (tried ? 1 : better_cut);
        if (!tried || (hollow < least && size.at[axis] > 0)) {
            least = hollow;
            *best = plane;
        }
        free(halves[0].corners.items);
        free(halves[1].corners.items);
    }
    return ok;
}

// The first piece starts as all of the model.
static bool decompose(piece pieces[MOST_PIECES], size_t *count, double convex_depth) {
    bool ok = measure(pieces);
    while (ok && *count < MOST_PIECES) {
        piece *hollowest = NULL;
        for (piece *part = pieces; part < pieces + *count; part++) {
            if (part->hollow > convex_depth * part->area &&
                (!hollowest || part->hollow > hollowest->hollow)) {
                hollowest = part;
            }
        }
        if (!hollowest) {
            break;
        }
        cut plane = {0};
        piece halves[2] = {0};
        ok = choose_cut(hollowest, &plane) && divide(hollowest, plane, 3, halves);
        free(hollowest->corners.items);
        *hollowest = halves[0];
        pieces[(*count)++] = halves[1];
    }
    return ok;
}

// The mass lies in the surface, since a model need not be closed. Returns twice its area.
static double find_centre(ff_point_list corners, ff_vec3 *centre) {
    double area = 0;
    for (size_t at = 0; at < corners.count; at += 3) {
        double weight = ff_length(span_of(corners.items + at));
        *centre = ff_add(*centre, ff_scale(centre_of(corners.items + at), weight));
        area += weight;
    }
    *centre = ff_scale(*centre, 1 / area);
    return area;
}

// That of its box.
static ff_vec3 find_inertia(ff_vec3 size, double mass) {
    ff_vec3 inertia;
    double whole = ff_dot(size, size);
    for (int axis = 0; axis < 3; axis++) {
        double across = fmax(whole - size.at[axis] * size.at[axis], least_inertia_share * whole);
        inertia.at[axis] = mass * across / 12;
    }
    return inertia;
}

// The mass grows only as the diagonal does, since the solver is poor at very unequal ones.
static bool make_shape(ff_solid *solid, const piece *pieces, size_t count, ff_vec3 size) {
    ff_hull hulls[MOST_PIECES] = {0};
    ff_point_list lists[MOST_PIECES];
    ff_rigid_desc desc = {ff_points_list(&solid->whole.corners), lists, .margin = solid->margin,
                          .mass = ff_length(size), .inertia = find_inertia(size, ff_length(size))};
    bool ok = true;
    for (size_t at = 0; ok && count > 1 && at < count; at++) {
        if (pieces[at].corners.count) {
            ok = ff_hull_build(&hulls[at], ff_points_list(&pieces[at].corners), solid->margin);
            lists[desc.piece_count++] = ff_points_list(&hulls[at].corners);
        }
    }
    solid->shape = ok ? ff_rigid_shape_create(&desc) : NULL;
    for (size_t at = 0; at < count; at++) {
        ff_hull_free(&hulls[at]);
    }
    return ok;
}

bool ff_solid_build(ff_solid *solid, ff_point_list corners, ff_error *error) {
    if (!(find_centre(corners, &solid->centre) > 0)) {
        return ff_fail(error, FF_ERR_BAD_ASSET, "it has no surface, so it cannot be dropped");
    }
    ff_box box = box_of(corners);
    ff_vec3 size = ff_subtract(box.max, box.min);
    solid->margin = margin_share * ff_length(size);
    piece pieces[MOST_PIECES] = {0};
    size_t count = 1;
    bool ok = true;
    for (size_t at = 0; ok && at < corners.count; at++) {
        ff_vec3 corner = ff_subtract(corners.items[at], solid->centre);
        solid->radius = fmax(solid->radius, ff_length(corner));
        ok = ff_points_add(&pieces->corners, corner);
    }
    ok = ok && ff_hull_build(&solid->whole, ff_points_list(&pieces->corners), solid->margin) &&
         decompose(pieces, &count, convex_depth_share * ff_length(size)) &&
         make_shape(solid, pieces, count, size);
    for (size_t at = 0; at < count; at++) {
        free(pieces[at].corners.items);
    }
    return ok || ff_fail_memory(error);
}

void ff_solid_free(ff_solid *solid) {
    ff_rigid_shape_destroy(&solid->shape);
    ff_hull_free(&solid->whole);
    *solid = (ff_solid){0};
}
