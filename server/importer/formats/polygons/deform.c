#include "server/importer/formats/polygons/deform.h"

#include <stdlib.h>

enum { MOST_INFLUENCES = 256 };

// By position, and then from the strongest to the weakest.
static int compare_pulls(const void *left, const void *right) {
    const ff_pull *a = left;
    const ff_pull *b = right;
    return a->position != b->position ? (a->position > b->position ? 1 : -1)
           : a->weight != b->weight   ? (a->weight < b->weight ? 1 : -1)
                                      : (a->joint > b->joint) - (a->joint < b->joint);
}

// Position p has the pulls from `starts[p]` to `starts[p + 1]`.
static bool bind_piece(ff_import *import, ff_piece_draft *piece, const ff_pull *pulls,
                       const size_t *starts, uint16_t rest_joint) {
    ff_mesh *mesh = &piece->mesh;
    size_t most = 1;
    for (size_t at = 0; at < mesh->vertex_count; at++) {
        most = FF_MAX(most, starts[piece->sources[at] + 1] - starts[piece->sources[at]]);
    }
    if (most > MOST_INFLUENCES) {
        ff_import_warn(import, "a vertex follows over %d joints; the weaker ones are left out",
                       MOST_INFLUENCES);
    }
    size_t width = (FF_MIN(most, MOST_INFLUENCES) + 3) / 4 * 4;
    uint16_t *joints = FF_IMPORT_NEW(import, uint16_t, width * mesh->vertex_count);
    float *weights = joints ? FF_IMPORT_NEW(import, float, width * mesh->vertex_count) : NULL;
    for (size_t at = 0; weights && at < mesh->vertex_count; at++) {
        size_t first = starts[piece->sources[at]];
        size_t count = FF_MIN(starts[piece->sources[at] + 1] - first, width);
        double sum = 0;
        for (size_t place = 0; place < count; place++) {
            sum += pulls[first + place].weight;
        }
        joints[width * at] = rest_joint;
        weights[width * at] = 1;
        for (size_t place = 0; place < count; place++) {
            joints[width * at + place] = (uint16_t)pulls[first + place].joint;
            weights[width * at + place] = (float)(pulls[first + place].weight / sum);
        }
    }
    mesh->influences = (uint32_t)width;
    mesh->joints = joints;
    mesh->weights = weights;
    return weights != NULL;
}

bool ff_pieces_add_skin(ff_import *import, ff_pieces *pieces, ff_pull *pulls, size_t count,
                        size_t rest_joint) {
    if (rest_joint > UINT16_MAX) {
        return ff_fail(import->error, FF_ERR_OVER_LIMIT, "a skin has over %d joints", UINT16_MAX);
    }
    size_t *starts = calloc(pieces->position_count + 1, sizeof *starts);
    if (!starts) {
        return ff_fail_memory(import->error);
    }
    size_t kept = 0;
    for (size_t at = 0; at < count; at++) {
        if (pulls[at].position < pieces->position_count && pulls[at].joint <= rest_joint &&
            pulls[at].weight > 0 && isfinite(pulls[at].weight)) {
            starts[pulls[at].position + 1]++;
            pulls[kept++] = pulls[at];
        }
    }
    if (kept) {
        qsort(pulls, kept, sizeof *pulls, compare_pulls);
    }
    for (size_t at = 0; at < pieces->position_count; at++) {
        starts[at + 1] += starts[at];
    }
    bool done = true;
    for (size_t at = 0; done && at < pieces->count; at++) {
        done = bind_piece(import, &pieces->items[at], pulls, starts, (uint16_t)rest_joint);
    }
    free(starts);
    return done;
}

bool ff_pieces_add_targets(ff_import *import, ff_pieces *pieces, size_t count) {
    for (size_t at = 0; at < pieces->count; at++) {
        ff_mesh *mesh = &pieces->items[at].mesh;
        mesh->targets.items = FF_IMPORT_NEW(import, ff_morph_target, count);
        mesh->targets.count = count;
        if (!mesh->targets.items) {
            return false;
        }
    }
    return true;
}

// `*gathered` stays NULL if the piece does not move.
static bool gather_offsets(ff_import *import, const ff_piece_draft *piece, const float *offsets,
                           const float **gathered) {
    float *copy = NULL;
    for (size_t at = 0; offsets && at < 3 * (size_t)piece->mesh.vertex_count; at++) {
        float offset = offsets[3 * (size_t)piece->sources[at / 3] + at % 3];
        if (offset != 0 && !copy) {
            *gathered = copy = FF_IMPORT_NEW(import, float, 3 * (size_t)piece->mesh.vertex_count);
            if (!copy) {
                return false;
            }
        }
        if (copy) {
            copy[at] = offset;
        }
    }
    return true;
}

bool ff_pieces_set_target(ff_import *import, ff_pieces *pieces, size_t index,
                          const float *positions, const float *normals) {
    bool done = true;
    for (size_t at = 0; done && at < pieces->count; at++) {
        const ff_piece_draft *piece = &pieces->items[at];
        ff_morph_target *target = (ff_morph_target *)&piece->mesh.targets.items[index];
        done =
            gather_offsets(import, piece, positions, &target->positions) &&
            gather_offsets(import, piece, piece->mesh.normals ? normals : NULL, &target->normals);
    }
    return done;
}
