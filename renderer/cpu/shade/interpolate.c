#include "renderer/cpu/shade/interpolate.h"

#include "renderer/cpu/lanes/compact.h"
#include "renderer/cpu/lanes/runs.h"
#include "renderer/cpu/raster/fragments.h"

// Where each lane's fragment lies on its triangle, line or point.
typedef struct {
    floats shares[2];          // of the second and the third corner
    floats across[2], down[2]; // their changes over a pixel
} location;

// A vector of fragments.
typedef struct {
    const ff_corners *corners;
    lane_runs runs; // their elements' places in those
    vectors ray;
    location where;
    uint32_t at; // in the group
} fragments_in_lanes;

FF_INLINE vectors read_vectors(const ff_group_values *from, const fragments_in_lanes *own) {
    return (vectors){
        {of_runs(from[0], &own->runs), of_runs(from[1], &own->runs), of_runs(from[2], &own->runs)}};
}

FF_INLINE void read_three(const ff_group_values from[3][3], const fragments_in_lanes *own,
                          vectors out[3]) {
    FF_UNROLL for (int at = 0; at < 3; at++) {
        out[at] = read_vectors(from[at], own);
    }
}

FF_INLINE vectors blended(const vectors corners[3], const location *where) {
    return sum(sum(corners[0], scaled(corners[1], where->shares[0])),
               scaled(corners[2], where->shares[1]));
}

// Snapping can give a sliver a pixel outside it, which then takes a point of its edge.
FF_INLINE void meet_triangle(const float step[2], fragments_in_lanes *own) {
    location *where = &own->where;
    const vectors plane = read_vectors(own->corners->plane, own);
    const floats inverse = 1 / dot(plane, own->ray);
    FF_UNROLL for (int at = 0; at < 2; at++) {
        const vectors shares = read_vectors(own->corners->shares[at], own);
        const floats share = dot(shares, own->ray) * inverse;
        where->across[at] = (shares.at[0] - share * plane.at[0]) * (inverse * step[0]);
        where->down[at] = (shares.at[1] - share * plane.at[1]) * (inverse * step[1]);
        where->shares[at] = between(share, 0, 1);
    }
    const floats excess = 0.5F * most(where->shares[0] + where->shares[1] - 1, all(0));
    where->shares[0] -= excess;
    where->shares[1] -= excess;
}

// The point of a line that is nearest to the ray in the picture, as the share of its end. Returns
// the square of how far off it is.
FF_INLINE floats meet_line(vectors first, vectors edge, vectors ray, const float step[2],
                           location *where) {
    floats direction[2];
    floats gap = all(0);
    floats rate = all(0);
    FF_UNROLL for (int axis = 0; axis < 2; axis++) {
        direction[axis] = edge.at[axis] * first.at[2] - first.at[axis] * edge.at[2];
        gap += direction[axis] * (ray.at[axis] * first.at[2] - first.at[axis]);
        rate += direction[axis] * (edge.at[axis] - ray.at[axis] * edge.at[2]);
    }
    where->shares[0] = between(gap / rate, 0, 1);
    const vectors point = sum(first, scaled(edge, where->shares[0]));
    const floats scale = only(rate != 0, point.at[2] / rate);
    where->across[0] = direction[0] * scale * step[0];
    where->down[0] = direction[1] * scale * step[1];
    where->shares[1] = where->across[1] = where->down[1] = all(0);
    const vectors off = difference(scaled(point, 1 / point.at[2]), ray);
    return dot(off, off);
}

// The same for the nearest of a triangle's edges.
static void meet_wires(vectors first, const vectors edges[2], vectors ray, const float step[2],
                       location *where) {
    // Each runs from the shares [0] to those plus [1].
    static const float WIRES[3][2][2] = {{{0, 0}, {1, 0}}, {{0, 0}, {0, 1}}, {{1, 0}, {-1, 1}}};
    floats nearest = all(INFINITY);
    for (int wire = 0; wire < 3; wire++) {
        const float *start = WIRES[wire][0];
        const float *way = WIRES[wire][1];
        location own;
        const floats off =
            meet_line(sum(first, scaled(edges[0], all(start[0]))),
                      combined(edges[0], all(way[0]), edges[1], all(way[1])), ray, step, &own);
        const ints nearer = wire ? off < nearest : all_ints(-1);
        nearest = least(off, nearest);
        for (int at = 0; at < 2; at++) {
            where->shares[at] =
                choose(nearer, start[at] + way[at] * own.shares[0], where->shares[at]);
            where->across[at] = choose(nearer, way[at] * own.across[0], where->across[at]);
            where->down[at] = choose(nearer, way[at] * own.down[0], where->down[at]);
        }
    }
}

static location meet_edges(const ff_item_facts *facts, const float step[2],
                           fragments_in_lanes own) {
    vectors points[3];
    read_three(own.corners->points, &own, points);
    flatten_for_rays(facts, points);
    location where = {0};
    if (facts->mesh->topology == FF_TRIANGLES) {
        meet_wires(points[0], points + 1, own.ray, step, &where);
    } else {
        meet_line(points[0], points[1], own.ray, step, &where);
    }
    return where;
}

// The lengths of a vector's changes over a pixel's width and height, added.
FF_INLINE floats change_of(const vectors edges[2], const location *where) {
    return length(combined(edges[0], where->across[0], edges[1], where->across[1])) +
           length(combined(edges[0], where->down[0], edges[1], where->down[1]));
}

FF_INLINE void write_normals(const ff_item_facts *facts, const fragments_in_lanes *own,
                             ff_pixel_group *group) {
    const uint32_t at = own->at;
    if (facts->shadows || !facts->mesh->normals) {
        const vectors to_eye =
            facts->orthographic ? (vectors){{all(0), all(0), all(-1)}} : scaled(own->ray, all(-1));
        const vectors face = facts->on_faces ? read_vectors(own->corners->face, own) : unit(to_eye);
        store_vectors(group->face, at, face);
        if (!facts->mesh->normals) {
            store_vectors(group->normal, at, face);
            store(group->turn + at, all(0));
            store(group->size + at, all(0));
            return;
        }
    }
    vectors normals[3];
    read_three(own->corners->normals, own, normals);
    const vectors normal = blended(normals, &own->where);
    const floats inverse = 1 / square_root(most(dot(normal, normal), all(1e-37F)));
    store_vectors(group->normal, at, scaled(normal, inverse));
    if (facts->shadows) {
        vectors points[3];
        read_three(own->corners->points, own, points);
        store(group->turn + at, change_of(normals + 1, &own->where) * inverse);
        store(group->size + at, change_of(points + 1, &own->where) * (1 / facts->to_units));
    }
}

FF_INLINE void write_coordinates(const ff_group_values from[3][2], const fragments_in_lanes *own,
                                 floats width, ff_coordinates *to) {
    const location *where = &own->where;
    FF_UNROLL for (int axis = 0; axis < 2; axis++) {
        const floats second = of_runs(from[1][axis], &own->runs);
        const floats third = of_runs(from[2][axis], &own->runs);
        store(to->at[axis] + own->at, of_runs(from[0][axis], &own->runs) +
                                          (second * where->shares[0] + third * where->shares[1]));
        store(to->across[axis] + own->at,
              (second * where->across[0] + third * where->across[1]) * width);
        store(to->down[axis] + own->at, (second * where->down[0] + third * where->down[1]) * width);
    }
}

FF_INLINE void write_tangents(const ff_item_facts *facts, const fragments_in_lanes *own,
                              ff_pixel_group *group) {
    for (uint32_t left = facts->tangents; left; left &= left - 1) {
        int tangent = __builtin_ctz(left);
        vectors along[3];
        read_three(own->corners->tangents[tangent], own, along);
        store_vectors(group->tangents[tangent], own->at,
                      facts->followed[tangent] ? along[0] : blended(along, &own->where));
        store(group->tangents[tangent][3] + own->at,
              of_runs(own->corners->handedness[tangent], &own->runs));
    }
}

FF_INLINE void write_color(const ff_item_facts *facts, const fragments_in_lanes *own,
                           ff_pixel_group *group) {
    const ff_group_values(*from)[4] = own->corners->colors;
    FF_UNROLL for (int channel = 0; channel < 4; channel++) {
        floats color = all(facts->color[channel]);
        if (facts->mesh->colors) {
            color *= of_runs(from[0][channel], &own->runs) +
                     of_runs(from[1][channel], &own->runs) * own->where.shares[0] +
                     of_runs(from[2][channel], &own->runs) * own->where.shares[1];
        }
        store(group->plain[channel] + own->at, color);
    }
}

// Returns the width of what each fragment stands for.
FF_INLINE floats find_pixels(const ff_sample_pattern *pattern, ints places, floats pixel[2]) {
    pixel[0] = to_floats(places & (int32_t)FF_PLACE_MASK);
    pixel[1] = to_floats(places >> FF_PLACE_BITS & (int32_t)FF_PLACE_MASK);
    const ints samples = shifted_right(places, FF_SAMPLES_SHIFT);
    FF_UNROLL for (int axis = 0; axis < 2; axis++) {
        pixel[axis] += pattern->several ? (floats)look_up(pattern->offsets[axis], samples)
                                        : all(pattern->offsets[axis][0]);
    }
    return pattern->several ? (floats)look_up(pattern->widths, samples) : all(pattern->widths[0]);
}

FF_INLINE unsigned ends_of_runs(const int32_t *elements) {
    return bits_of(load_ints(elements) != load_ints(elements + 1));
}

// Neighbouring fragments mostly show the same element, whose corners are then read once.
static void read_runs(const ff_item_facts *facts, const int32_t *elements, uint32_t count,
                      ff_corners *corners) {
    int32_t distinct[FF_GROUP_ROOM + FF_LANES];
    uint32_t runs = 0;
    for (uint32_t at = 0; at < count; at += FF_LANES) {
        const unsigned ends = ends_of_runs(elements + at);
        store_compact(distinct + runs, ends, load_ints(elements + at));
        runs += count_of(ends);
    }
    store_ints(distinct + runs, all_ints(elements[count - 1]));
    ff_read_corners(facts, distinct, runs + 1, corners);
}

void ff_interpolate(const ff_interpolation_source *restrict source,
                    ff_group_fragments *restrict fragments, uint32_t first,
                    ff_pixel_group *restrict group,
                    ff_coordinates coordinates[restrict FF_UV_SETS]) {
    const ff_item_facts *facts = &source->facts;
    const ff_raster_camera *camera = &source->camera;
    const uint32_t end = group->count;
    // The last vector is filled up with copies of the last fragment.
    store_ints(fragments->elements + end, all_ints(fragments->elements[end - 1]));
    store_ints(fragments->places + end, all_ints(fragments->places[end - 1]));
    store(fragments->depths + end, all(fragments->depths[end - 1]));
    read_runs(facts, fragments->elements + first, end - first, &fragments->corners);
    const float scale = camera->orthographic ? facts->to_units : 1;
    const float step[2] = {scale / camera->fx, scale / camera->fy};
    uint32_t run = 0;
    for (uint32_t at = first; at < end; at += FF_LANES) {
        floats pixel[2];
        const floats width = find_pixels(source->pattern, load_ints(fragments->places + at), pixel);
        store(group->pixel[0] + at, pixel[0] + 0.5F);
        store(group->pixel[1] + at, pixel[1] + 0.5F);
        store(group->z + at, ff_z_of_depth(camera, load(fragments->depths + at)));
        store(group->setup + at, all(facts->setup));
        store(group->scale + at, all(facts->scale));
        const unsigned ends = ends_of_runs(fragments->elements + at);
        fragments_in_lanes own = {
            &fragments->corners,
            runs_from(run, ends),
            {{(pixel[0] - camera->cx) * step[0], (pixel[1] - camera->cy) * step[1], all(1)}},
            .at = at};
        run += count_of(ends);
        if (__builtin_expect(facts->on_faces, 1)) {
            meet_triangle(step, &own);
        } else {
            own.where = meet_edges(facts, step, own);
        }
        for (uint32_t left = facts->uv_sets; left; left &= left - 1) {
            int set = __builtin_ctz(left);
            write_coordinates(own.corners->uvs[set], &own, width, &coordinates[set]);
        }
        if (facts->normals) {
            write_normals(facts, &own, group);
        }
        write_tangents(facts, &own, group);
        write_color(facts, &own, group);
    }
}
