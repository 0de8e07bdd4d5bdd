// Splits from the top down, as a bounding volume hierarchy is built: the best of a few planes, by
// the expected number of triangles that survive culling. Small runs may also be split by the way
// their triangles face. It needs no shared vertices, so soups cluster as well as welded meshes.
#include "protocol/pack/partition.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum {
    BINS = 16,
    SPATIAL_AXES = 3,
    FACING_RUN = 16 * FF_CLUSTER_TRIANGLES,
    GROUP_OVERHEAD = 8,  // what a group costs by itself, in triangles
    DEEPEST_SEARCH = 24, // below it runs are halved, which bounds the time on any input
};

typedef float lanes __attribute__((vector_size(16)));

typedef struct {
    lanes low, high, normal;
} triangle;

// Around some triangles, and around their normals.
typedef struct {
    lanes low, high, normal_low, normal_high;
    size_t count;
} extent;

typedef struct {
    float cost;
    int axis;           // x, y and z of the centre, then of the normal
    float start, scale; // from a key to its bin
    int last_bin;       // of the first side
    extent sides[2];
} cut;

typedef struct {
    const ff_mesh *mesh;
    const uint32_t *sources;
    triangle *triangles;
    uint16_t *order, *spare;
    ff_triangle_groups *groups;
    lanes last_centre; // of the latest group
} partition;

#define HUGE_LANES ((lanes){FLT_MAX, FLT_MAX, FLT_MAX, 0})
#define EMPTY_EXTENT ((extent){HUGE_LANES, -HUGE_LANES, HUGE_LANES, -HUGE_LANES})

static inline lanes least(lanes a, lanes b) {
#ifdef __SSE__
    return __builtin_ia32_minps(a, b);
#else
    return (lanes){FF_MIN(a[0], b[0]), FF_MIN(a[1], b[1]), FF_MIN(a[2], b[2])};
#endif
}

static inline lanes most(lanes a, lanes b) {
#ifdef __SSE__
    return __builtin_ia32_maxps(a, b);
#else
    return (lanes){FF_MAX(a[0], b[0]), FF_MAX(a[1], b[1]), FF_MAX(a[2], b[2])};
#endif
}

static inline float length_of(lanes v) {
    return sqrtf(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

static inline void add_extent(extent *sum, const extent *other) {
    sum->low = least(sum->low, other->low);
    sum->high = most(sum->high, other->high);
    sum->normal_low = least(sum->normal_low, other->normal_low);
    sum->normal_high = most(sum->normal_high, other->normal_high);
    sum->count += other->count;
}

static inline void add_triangle(extent *sum, const triangle *item) {
    add_extent(sum, &(extent){item->low, item->high, item->normal, item->normal, 1});
}

static lanes centre_of(const extent *box) {
    return (box->low + box->high) * 0.5F;
}

// A group is seen about as often as it is wide, and from half the directions if it is flat.
static float cost_of(const extent *box, bool by_facing) {
    float spread = by_facing ? length_of(box->normal_high - box->normal_low) : 0;
    return (float)(box->count + GROUP_OVERHEAD) * length_of(box->high - box->low) *
           (1 + 0.5F * spread);
}

static inline int bin_of(const cut *plane, const triangle *item) {
    int lane = plane->axis % SPATIAL_AXES;
    lanes keys = plane->axis < SPATIAL_AXES ? (item->low + item->high) * 0.5F : item->normal;
    float place = (keys[lane] - plane->start) * plane->scale;
    return place > 0 ? (int)FF_MIN(place, BINS - 1) : 0;
}

static void try_axis(const partition *state, const uint16_t *run, const extent *box, int axis,
                     cut *best) {
    int lane = axis % SPATIAL_AXES;
    float low = axis < SPATIAL_AXES ? box->low[lane] : box->normal_low[lane];
    float high = axis < SPATIAL_AXES ? box->high[lane] : box->normal_high[lane];
    const cut plane = {.axis = axis, .start = low, .scale = BINS / (high - low)};
    extent bins[BINS];
    for (int bin = 0; bin < BINS; bin++) {
        bins[bin] = EMPTY_EXTENT;
    }
    for (size_t at = 0; at < box->count; at++) {
        const triangle *item = &state->triangles[run[at]];
        add_triangle(&bins[bin_of(&plane, item)], item);
    }
    extent after[BINS];
    after[BINS - 1] = EMPTY_EXTENT;
    for (int bin = BINS - 1; bin > 0; bin--) {
        after[bin - 1] = after[bin];
        add_extent(&after[bin - 1], &bins[bin]);
    }
    bool by_facing = box->count <= FACING_RUN;
    extent before = EMPTY_EXTENT;
    for (int bin = 0; after[bin].count; bin++) {
        if (!bins[bin].count) {
            continue;
        }
        add_extent(&before, &bins[bin]);
        float cost = cost_of(&before, by_facing) + cost_of(&after[bin], by_facing);
        if (cost < best->cost) {
            *best = (cut){cost, axis, plane.start, plane.scale, bin, {before, after[bin]}};
        }
    }
}

// Skips the axes along which the run is too thin for a cut to pay.
static bool find_cut(const partition *state, const uint16_t *run, const extent *box, cut *best) {
    lanes size = box->high - box->low;
    lanes spread = box->normal_high - box->normal_low;
    float longest = FF_MAX(size[0], FF_MAX(size[1], size[2]));
    best->cost = INFINITY;
    for (int lane = 0; lane < SPATIAL_AXES; lane++) {
        if (size[lane] > 0.5F * longest) {
            try_axis(state, run, box, lane, best);
        }
        if (box->count <= FACING_RUN && spread[lane] > 0.5F) {
            try_axis(state, run, box, SPATIAL_AXES + lane, best);
        }
    }
    return best->cost < INFINITY;
}

static extent measure(const partition *state, const uint16_t *run, size_t count) {
    extent box = EMPTY_EXTENT;
    for (size_t at = 0; at < count; at++) {
        add_triangle(&box, &state->triangles[run[at]]);
    }
    return box;
}

// Moves side `first` to the front, keeping the order within each side.
static void apply_cut(partition *state, uint16_t *run, size_t count, const cut *plane, int first) {
    size_t kept = 0;
    size_t moved = 0;
    for (size_t at = 0; at < count; at++) {
        uint16_t item = run[at];
        bool stays = (bin_of(plane, &state->triangles[item]) > plane->last_bin) == first;
        run[kept] = item;
        state->spare[moved] = item;
        kept += stays;
        moved += !stays;
    }
    memcpy(run + kept, state->spare, moved * sizeof *run);
}

static uint32_t count_vertices(const partition *state, const uint16_t *run, size_t count) {
    ff_vertex_set set = {0};
    for (size_t at = 0; at < count; at++) {
        const uint32_t *corners = state->mesh->indices + 3 * (size_t)state->sources[run[at]];
        for (int corner = 0; corner < 3; corner++) {
            ff_vertex_set_place(&set, corners[corner]);
        }
    }
    return set.count;
}

// `next` is where the groups after this run will lie, so that the order can head there.
static bool divide(partition *state, uint16_t *run, const extent *box, lanes next, int depth) {
    uint32_t vertex_count =
        box->count <= FF_CLUSTER_TRIANGLES ? count_vertices(state, run, box->count) : UINT32_MAX;
    if (vertex_count <= FF_CLUSTER_VERTICES) {
        ff_triangle_group *group = ff_array_push(state->groups);
        if (group) {
            *group = (ff_triangle_group){(uint16_t)box->count, (uint16_t)vertex_count};
        }
        state->last_centre = centre_of(box);
        return group != NULL;
    }
    cut plane = {0};
    int first = 0;
    if (depth < DEEPEST_SEARCH && find_cut(state, run, box, &plane)) {
        lanes a = centre_of(&plane.sides[0]);
        lanes b = centre_of(&plane.sides[1]);
        first = length_of(b - state->last_centre) + length_of(a - next) <
                length_of(a - state->last_centre) + length_of(b - next);
        apply_cut(state, run, box->count, &plane, first);
    } else {
        size_t half = box->count / 2;
        plane.sides[0] = measure(state, run, half);
        plane.sides[1] = measure(state, run + half, box->count - half);
    }
    const extent *head = &plane.sides[first];
    const extent *tail = &plane.sides[!first];
    return divide(state, run, head, centre_of(tail), depth + 1) &&
           divide(state, run + head->count, tail, next, depth + 1);
}

static triangle describe(const ff_mesh *mesh, size_t index) {
    lanes corners[3];
    for (int corner = 0; corner < 3; corner++) {
        const float *point = mesh->positions + 3 * (size_t)mesh->indices[3 * index + corner];
        corners[corner] = (lanes){point[0], point[1], point[2]};
    }
    lanes u = corners[1] - corners[0];
    lanes v = corners[2] - corners[0];
    lanes normal = {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2],
                    u[0] * v[1] - u[1] * v[0]};
    float length = length_of(normal);
    return (triangle){least(corners[0], least(corners[1], corners[2])),
                      most(corners[0], most(corners[1], corners[2])),
                      isnormal(length) ? normal / length : (lanes){0}};
}

bool ff_partition_triangles(const ff_mesh *mesh, uint32_t *triangles, size_t count,
                            ff_triangle_groups *groups) {
    triangle *described =
        malloc(count * (sizeof *described + sizeof *triangles + 2 * sizeof(uint16_t)));
    if (!described) {
        return false;
    }
    uint32_t *sources = memcpy(described + count, triangles, count * sizeof *triangles);
    uint16_t *order = (uint16_t *)(sources + count);
    partition state = {mesh, sources, described, order, order + count, groups};
    for (size_t at = 0; at < count; at++) {
        described[at] = describe(mesh, sources[at]);
        order[at] = (uint16_t)at;
    }
    extent box = measure(&state, order, count);
    state.last_centre = box.low;
    bool divided = divide(&state, order, &box, box.high, 0);
    for (size_t at = 0; at < count; at++) {
        triangles[at] = sources[order[at]];
    }
    free(described);
    return divided;
}
