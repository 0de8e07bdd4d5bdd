// Exporters give a surface two sides by writing its faces twice, wound both ways. Drawn from both
// sides, the two would fight. They may be cut into triangles differently, so a face counts as
// backed if faces of the opposite normal meet all its corners and run back along one of its edges.
#include <stdlib.h>

#include "server/importer/formats/polygons/stages.h"

typedef struct {
    const ff_polygons *polygons;
    const float *positions;
    uint64_t *bits; // a Bloom filter of all corners, which rules out most faces cheaply
    uint64_t bit_mask;
    ff_map marks; // the corners and edges of the faces that are left
} search;

// A rounded normal, and its opposite.
typedef struct {
    uint64_t front, back;
} facing;

static uint64_t mix(uint64_t state, uint64_t value) {
    state = (state ^ value) * 0x9e3779b97f4a7c15ULL;
    return state ^ state >> 29;
}

static bool find_facing(const search *work, const ff_face *face, facing *found) {
    const double steps = 61; // odd, so that round components do not fall between two steps
    ff_vec3 normal = ff_face_normal(work->polygons, work->positions, face);
    *found = (facing){0};
    for (int axis = 0; axis < 3; axis++) {
        long step = lrint(normal.at[axis] * steps);
        found->front = found->front << 8 | (uint8_t)step;
        found->back = found->back << 8 | (uint8_t)-step;
    }
    return found->front != 0;
}

static uint64_t with_corner(const search *work, uint64_t state, const ff_face *face, size_t place) {
    size_t corner = face->first + (place == face->count ? 0 : place);
    uint32_t words[3];
    memcpy(words,
           work->positions +
               3 * (size_t)work->polygons->corners.items[corner].of[FF_CORNER_POSITION],
           sizeof words);
    return mix(mix(mix(state, 1), (uint64_t)words[0] << 32 | words[1]), words[2]);
}

static uint64_t edge_key(const search *work, uint64_t side, const ff_face *face, size_t from,
                         size_t to) {
    return with_corner(work, with_corner(work, side, face, from), face, to);
}

static void add_to_filter(search *work, const ff_face *face, facing sides) {
    for (size_t at = 0; at < face->count; at++) {
        uint64_t bit = with_corner(work, sides.front, face, at) & work->bit_mask;
        work->bits[bit / 64] |= 1ULL << bit % 64;
    }
}

static bool passes_filter(const search *work, const ff_face *face, facing sides) {
    for (size_t at = 0; at < face->count; at++) {
        uint64_t bit = with_corner(work, sides.back, face, at) & work->bit_mask;
        if (!(work->bits[bit / 64] >> bit % 64 & 1)) {
            return false;
        }
    }
    return true;
}

static bool mark(search *work, const ff_face *face, facing sides) {
    bool done = true;
    for (size_t at = 0; done && at < face->count; at++) {
        uint64_t corner = with_corner(work, sides.front, face, at);
        uint64_t edge = edge_key(work, sides.front, face, at, at + 1);
        done = ff_map_put(&work->marks, &corner, sizeof corner, work) &&
               ff_map_put(&work->marks, &edge, sizeof edge, work);
    }
    return done;
}

static bool is_backed(const search *work, const ff_face *face, facing sides) {
    bool shares_edge = false;
    for (size_t at = 0; at < face->count; at++) {
        uint64_t corner = with_corner(work, sides.back, face, at);
        uint64_t edge = edge_key(work, sides.back, face, at + 1, at);
        if (!ff_map_get(&work->marks, &corner, sizeof corner)) {
            return false;
        }
        shares_edge = shares_edge || ff_map_get(&work->marks, &edge, sizeof edge);
    }
    return shares_edge;
}

bool ff_find_backed_faces(const ff_polygons *polygons, const float *positions, bool *backed) {
    enum { BITS_A_CORNER = 8 };
    uint64_t bit_count = 64;
    while (bit_count < BITS_A_CORNER * (uint64_t)polygons->corners.count) {
        bit_count *= 2;
    }
    search work = {polygons, positions, calloc(bit_count / 64, sizeof(uint64_t)), bit_count - 1};
    const ff_face *faces = polygons->faces.items;
    bool done = work.bits != NULL;
    facing sides;
    for (size_t at = 0; done && at < polygons->faces.count; at++) {
        if (find_facing(&work, &faces[at], &sides)) {
            add_to_filter(&work, &faces[at], sides);
        }
    }
    for (size_t at = 0; done && at < polygons->faces.count; at++) {
        backed[at] =
            find_facing(&work, &faces[at], &sides) && passes_filter(&work, &faces[at], sides);
        done = !backed[at] || mark(&work, &faces[at], sides);
    }
    for (size_t at = 0; done && at < polygons->faces.count; at++) {
        backed[at] = backed[at] && find_facing(&work, &faces[at], &sides) &&
                     is_backed(&work, &faces[at], sides);
    }
    free(work.bits);
    ff_map_free(&work.marks);
    return done;
}
