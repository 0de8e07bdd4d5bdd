#include "renderer/cull/cull.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum {
    PLANES = 6,
    GPU_SPLIT_CLUSTERS = 512, // a GPU draws a smaller mesh faster than we can cull it
    SIEVE_LEAST_TRIANGLES = 512,
    SHARED_DRAW_TRIANGLES = 64, // copies of a mesh this small are cheaper whole, in one command
    SHARED_DRAW_COPIES = 8
};
static const double CONE_SLACK = 1e-3;
// Covers the device's rounding of a position, as a share of the largest coordinate involved.
static const double POSITION_SLACK = 4 * FLT_EPSILON;

// An item inside the frustum, with its pieces. With none, it is drawn whole.
struct ff_candidate {
    ff_seen_mesh seen;
    uint32_t item, batch;
    uint32_t first_piece, piece_count;
    uint32_t first_instance; // in the list
};

// A cluster inside the frustum.
struct ff_piece {
    uint64_t triangles; // a bit for each that may show
    uint32_t candidate, cluster;
    uint32_t first_number; // after a ranked query
    uint16_t rank;         // near occluders first
};

// A point is outside if its product with a plane is negative.
typedef struct {
    double at[PLANES][4];
} planes;

static planes frustum_planes(const ff_frustum *frustum, double margin) {
    double left = frustum->cx + margin;
    double right = frustum->width - 1 + margin - frustum->cx;
    double top = frustum->cy + margin;
    double bottom = frustum->height - 1 + margin - frustum->cy;
    double z = frustum->orthographic ? 0 : 1;
    bool bounded = isfinite(frustum->far);
    return (planes){{{frustum->fx, 0, left * z, left * (1 - z)},
                     {-frustum->fx, 0, right * z, right * (1 - z)},
                     {0, frustum->fy, top * z, top * (1 - z)},
                     {0, -frustum->fy, bottom * z, bottom * (1 - z)},
                     {0, 0, 1, -frustum->near},
                     {0, 0, bounded ? -1 : 0, bounded ? frustum->far : 1}}};
}

// The same planes in the space that `m` maps from, pushed out by `slack` metres.
static planes pull_back(const planes *from, const ff_affine *m, double slack) {
    planes result;
    for (int plane = 0; plane < PLANES; plane++) {
        const double *p = from->at[plane];
        for (int column = 0; column < 4; column++) {
            result.at[plane][column] =
                p[0] * m->rows[0][column] + p[1] * m->rows[1][column] + p[2] * m->rows[2][column];
        }
        result.at[plane][3] += p[3] + slack * (fabs(p[0]) + fabs(p[1]) + fabs(p[2]));
    }
    return result;
}

static inline double farthest_along(const double plane[4], ff_vec3 min, ff_vec3 max) {
    return FF_MAX(plane[0] * min.x, plane[0] * max.x) + FF_MAX(plane[1] * min.y, plane[1] * max.y) +
           FF_MAX(plane[2] * min.z, plane[2] * max.z) + plane[3];
}

static inline bool is_outside(const planes *volume, ff_vec3 min, ff_vec3 max) {
    for (int plane = 0; plane < PLANES; plane++) {
        if (farthest_along(volume->at[plane], min, max) < 0) {
            return true;
        }
    }
    return false;
}

static bool faces_away(const ff_cluster *cluster, const ff_affine *to_mesh, bool orthographic) {
    ff_vec3 ray = orthographic
                      ? ff_affine_column(to_mesh, 2)
                      : ff_subtract(ff_vec3_of(cluster->cone_apex), ff_affine_column(to_mesh, 3));
    return ff_dot(ray, ff_vec3_of(cluster->cone_axis)) >
           (cluster->cone_cutoff + CONE_SLACK) * ff_length(ray);
}

// Sixteen bits that grow with the distance.
static uint16_t rank_of(const ff_cluster *cluster, const ff_affine *to_camera) {
    const double *z = to_camera->rows[2];
    const double behind[4] = {-z[0], -z[1], -z[2], -z[3]};
    float nearest =
        (float)-farthest_along(behind, ff_vec3_of(cluster->min), ff_vec3_of(cluster->max));
    uint32_t bits;
    memcpy(&bits, &nearest, sizeof bits);
    return nearest > 0 ? (uint16_t)(bits >> 15) : 0;
}

static uint64_t all_triangles(const ff_cluster *cluster) {
    return cluster->triangle_count < 64 ? (1ULL << cluster->triangle_count) - 1 : UINT64_MAX;
}

static bool add_pieces(ff_culler *culler, const ff_cull_query *query, const planes *volume,
                       const ff_affine *to_camera, struct ff_candidate *candidate) {
    const ff_mesh *mesh = candidate->seen.mesh;
    if (!ff_array_reserve(&culler->pieces, culler->pieces.count + mesh->clusters.count)) {
        return false;
    }
    planes local = pull_back(volume, to_camera, candidate->seen.slack);
    ff_affine to_mesh;
    bool cones = !candidate->seen.two_sided && ff_affine_invert(to_camera, &to_mesh);
    bool orthographic = query->projection->frustum.orthographic;
    for (uint32_t at = 0; at < mesh->clusters.count; at++) {
        const ff_cluster *cluster = &mesh->clusters.items[at];
        if (is_outside(&local, ff_vec3_of(cluster->min), ff_vec3_of(cluster->max)) ||
            (cones && faces_away(cluster, &to_mesh, orthographic))) {
            continue;
        }
        culler->pieces.items[culler->pieces.count++] =
            (struct ff_piece){.triangles = all_triangles(cluster),
                              .candidate = (uint32_t)culler->candidates.count,
                              .cluster = at,
                              .rank = candidate->seen.occludes || query->level == FF_CULL_RANKED
                                          ? rank_of(cluster, to_camera)
                                          : UINT16_MAX};
        candidate->piece_count++;
    }
    return true;
}

static float position_slack(const ff_box *bounds, const ff_affine *to_camera) {
    double largest = 0;
    for (int row = 0; row < 3; row++) {
        double sum = fabs(to_camera->rows[row][3]);
        for (int axis = 0; axis < 3; axis++) {
            sum += fabs(to_camera->rows[row][axis]) *
                   FF_MAX(-bounds->min.at[axis], bounds->max.at[axis]);
        }
        largest = FF_MAX(largest, sum);
    }
    return (float)(largest * POSITION_SLACK);
}

static bool gather_batch(ff_culler *culler, const ff_cull_query *query, uint32_t index) {
    const ff_batch *batch = &query->plan->batches.items[index];
    const ff_mesh *mesh = batch->key.mesh;
    const ff_surface *surface = &query->plan->materials.items[batch->key.material].surface;
    const ff_projection *projection = query->projection;
    planes volume = frustum_planes(&projection->frustum, 1 + query->margin + batch->key.size / 2);
    planes world = pull_back(&volume, &projection->to_camera, 0);
    bool split = mesh->clusters.count > (query->level == FF_CULL_ITEMS ? GPU_SPLIT_CLUSTERS : 0);
    for (uint32_t at = batch->first; at < batch->first + batch->count; at++) {
        const ff_item *item = &query->stage->items.items[query->plan->order.items[at]];
        if ((query->casters && !item->object->cast_shadows) ||
            is_outside(&world, item->bounds.min, item->bounds.max)) {
            continue;
        }
        ff_affine to_camera = ff_affine_multiply(&projection->to_camera, &item->to_world);
        struct ff_candidate candidate = {
            .seen = {.mesh = mesh,
                     .slack = position_slack(&mesh->bounds, &to_camera),
                     .mirrored = batch->key.mirrored,
                     .two_sided = surface->double_sided || query->casters,
                     .occludes = batch->key.bucket == FF_BUCKET_SOLID},
            .item = query->plan->order.items[at],
            .batch = index,
            .first_piece = (uint32_t)culler->pieces.count};
        ff_affine_store(&to_camera, candidate.seen.to_camera);
        if ((split && !add_pieces(culler, query, &volume, &to_camera, &candidate)) ||
            !ff_array_reserve(&culler->candidates, culler->candidates.count + 1)) {
            return false;
        }
        if (!split || candidate.piece_count) {
            culler->candidates.items[culler->candidates.count++] = candidate;
        }
    }
    return true;
}

// A radix sort of the pieces by rank, into the first half of `order`.
static bool sort_pieces(ff_culler *culler) {
    enum { BINS = 256 };
    size_t count = culler->pieces.count;
    if (!ff_array_reserve(&culler->order, 2 * count)) {
        return false;
    }
    uint32_t *sorted = culler->order.items;
    uint32_t *halfway = sorted + count;
    uint32_t low[BINS + 1] = {0};
    uint32_t high[BINS + 1] = {0};
    const struct ff_piece *pieces = culler->pieces.items;
    for (size_t at = 0; at < count; at++) {
        low[pieces[at].rank % BINS + 1]++;
        high[pieces[at].rank / BINS + 1]++;
    }
    for (int bin = 1; bin < BINS; bin++) {
        low[bin] += low[bin - 1];
        high[bin] += high[bin - 1];
    }
    for (size_t at = 0; at < count; at++) {
        halfway[low[pieces[at].rank % BINS]++] = (uint32_t)at;
    }
    for (size_t at = 0; at < count; at++) {
        sorted[high[pieces[halfway[at]].rank / BINS]++] = halfway[at];
    }
    return true;
}

static bool sift(ff_culler *culler, const ff_cull_query *query) {
    if (!sort_pieces(culler) || !ff_depth_map_start(&culler->sieve, query->projection)) {
        return false;
    }
    for (size_t at = 0; at < culler->pieces.count; at++) {
        struct ff_piece *piece = &culler->pieces.items[culler->order.items[at]];
        const ff_seen_mesh *seen = &culler->candidates.items[piece->candidate].seen;
        piece->triangles =
            ff_sieve_cluster(&culler->sieve, seen, &seen->mesh->clusters.items[piece->cluster]);
    }
    return true;
}

// Numbers the pieces' triangles as emit_runs will.
static bool rank_pieces(ff_culler *culler, uint32_t number) {
    for (size_t at = 0; at < culler->pieces.count; at++) {
        culler->pieces.items[at].first_number = number;
        number += (uint32_t)__builtin_popcountll(culler->pieces.items[at].triangles);
    }
    return culler->pieces.count == 0 || sort_pieces(culler);
}

ff_ranked_cluster ff_culler_ranked(const ff_culler *culler, size_t rank) {
    const struct ff_piece *piece = &culler->pieces.items[culler->order.items[rank]];
    const struct ff_candidate *candidate = &culler->candidates.items[piece->candidate];
    return (ff_ranked_cluster){&candidate->seen,
                               &candidate->seen.mesh->clusters.items[piece->cluster],
                               candidate->batch, candidate->first_instance, piece->first_number};
}

// Writes one candidate's records and commands.
typedef struct {
    const ff_cull_query *query;
    ff_draw_list *list;
    const struct ff_candidate *candidate;
    ff_command command;
    bool recorded;
} emitter;

static bool add_instance(emitter *out, uint32_t first_element) {
    const ff_item *item = &out->query->stage->items.items[out->candidate->item];
    ff_instance_record *record = ff_array_push(&out->list->instances);
    ff_object_record *object = out->query->objects ? ff_array_push(&out->list->objects) : NULL;
    if (!record || (out->query->objects && !object)) {
        return false;
    }
    memcpy(record->to_camera, out->candidate->seen.to_camera, sizeof record->to_camera);
    ff_item_color(item, record->color);
    record->item = out->candidate->item + 1;
    record->first_element = first_element;
    record->light_setup = item->object->light_setup;
    record->layer = out->query->layer;
    if (object) {
        ff_affine m =
            ff_affine_multiply(&out->query->projection->to_camera, &item->object->to_world);
        ff_affine_store(&m, object->to_camera);
    }
    out->recorded = true;
    return true;
}

static bool add_command(emitter *out, uint32_t first_index, uint32_t index_count) {
    ff_draw_list *list = out->list;
    if ((!out->recorded || out->query->elements || out->query->numbered) &&
        !add_instance(out, first_index / 3)) {
        return false;
    }
    if (out->query->numbered) {
        list->instances.items[list->instances.count - 1].first_number = list->numbered;
        list->numbered += index_count / 3;
    }
    ff_command command = out->command;
    command.first_index = first_index;
    command.index_count = index_count;
    command.first_instance = (uint32_t)list->instances.count - 1;
    // Copies that follow each other with the same indices are instances of one command.
    ff_command *last =
        list->commands.count ? &list->commands.items[list->commands.count - 1] : NULL;
    if (last && last->batch == command.batch && last->sifted == command.sifted &&
        last->first_index == first_index && last->index_count == index_count &&
        last->first_instance + last->instance_count == command.first_instance &&
        last->distance == command.distance) {
        last->instance_count++;
        return true;
    }
    last = ff_array_push(&list->commands);
    if (last) {
        *last = command;
    }
    return last;
}

static bool emit_runs(emitter *out, const struct ff_piece *pieces) {
    const ff_cluster *clusters = out->candidate->seen.mesh->clusters.items;
    uint32_t first = 0;
    uint32_t end = 0;
    for (uint32_t at = 0; at < out->candidate->piece_count; at++) {
        const ff_cluster *cluster = &clusters[pieces[at].cluster];
        if (!pieces[at].triangles) {
            continue;
        }
        if (cluster->first_triangle != end) {
            if (end > first && !add_command(out, 3 * first, 3 * (end - first))) {
                return false;
            }
            first = cluster->first_triangle;
        }
        end = cluster->first_triangle + cluster->triangle_count;
    }
    return end == first || add_command(out, 3 * first, 3 * (end - first));
}

static bool emit_sifted(emitter *out, const struct ff_piece *pieces) {
    const ff_mesh *mesh = out->candidate->seen.mesh;
    ff_draw_list *list = out->list;
    size_t first = list->indices.count;
    for (uint32_t at = 0; at < out->candidate->piece_count; at++) {
        if (!ff_array_reserve(&list->indices,
                              list->indices.count + (size_t)3 * FF_CLUSTER_TRIANGLES)) {
            return false;
        }
        size_t base = mesh->clusters.items[pieces[at].cluster].first_triangle;
        for (uint64_t left = pieces[at].triangles; left; left &= left - 1) {
            memcpy(list->indices.items + list->indices.count,
                   mesh->indices + 3 * (base + (size_t)__builtin_ctzll(left)),
                   3 * sizeof(uint32_t));
            list->indices.count += 3;
        }
    }
    out->command.sifted = true;
    return list->indices.count == first ||
           add_command(out, (uint32_t)first, (uint32_t)(list->indices.count - first));
}

static bool emit(const ff_culler *culler, const ff_cull_query *query,
                 const struct ff_candidate *candidate, ff_draw_list *list) {
    const ff_batch *batch = &query->plan->batches.items[candidate->batch];
    const ff_mesh *mesh = batch->key.mesh;
    emitter out = {query, list, candidate};
    out.command =
        (ff_command){.instance_count = 1, .batch = candidate->batch, .distance = INFINITY};
    if (batch->key.bucket >= FF_BUCKET_TRANSMISSIVE) {
        ff_vec3 centre = ff_box_centre(&query->stage->items.items[candidate->item].bounds);
        double distance = ff_affine_point(&query->projection->to_camera, centre).z;
        out.command.distance = (float)fmin(distance, FLT_MAX);
    }
    if (candidate->piece_count == 0) {
        return add_command(&out, 0, mesh->index_count);
    }
    const struct ff_piece *pieces = &culler->pieces.items[candidate->first_piece];
    bool shared =
        batch->count >= SHARED_DRAW_COPIES && mesh->index_count <= 3 * SHARED_DRAW_TRIANGLES;
    return culler->sieved && !query->elements && !shared ? emit_sifted(&out, pieces)
                                                         : emit_runs(&out, pieces);
}

bool ff_cull(ff_culler *culler, const ff_cull_query *query, ff_draw_list *list) {
    culler->candidates.count = 0;
    culler->pieces.count = 0;
    for (uint32_t batch = 0; batch < query->plan->batches.count; batch++) {
        if (!gather_batch(culler, query, batch)) {
            return false;
        }
    }
    culler->sieved = query->level == FF_CULL_TRIANGLES && query->margin == 0 &&
                     query->plan->triangles >= SIEVE_LEAST_TRIANGLES && culler->pieces.count &&
                     ff_depth_map_suits(&query->projection->frustum);
    if ((culler->sieved && !sift(culler, query)) ||
        (query->level == FF_CULL_RANKED && !rank_pieces(culler, list->numbered))) {
        return false;
    }
    for (size_t at = 0; at < culler->candidates.count; at++) {
        culler->candidates.items[at].first_instance = (uint32_t)list->instances.count;
        if (!emit(culler, query, &culler->candidates.items[at], list)) {
            return false;
        }
    }
    return true;
}

void ff_culler_free(ff_culler *culler) {
    free(culler->candidates.items);
    free(culler->pieces.items);
    free(culler->order.items);
    ff_depth_map_free(&culler->sieve);
    *culler = (ff_culler){0};
}
