// Exporters give a surface two sides by writing its faces twice, wound both ways. Drawn from both
// sides, the two would fight. They may be cut into triangles differently, so a face counts as
// backed if faces of the opposite normal meet all its corners and run back along one of its edges.
#include "server/importer/formats/polygons/backs.h"

#include <stdlib.h>

typedef struct {
    const ff_corner_list *corners; // of the faces in hand
    uint64_t *bits; // a Bloom filter of all corners, which rules out most faces cheaply
    uint64_t bit_mask;
    ff_map marks; // the corners and edges of the faces that are left
} search;

// A rounded normal, and its opposite.
typedef struct {
    uint64_t front, back;
} facing;

ff_vec3 ff_face_normal(const ff_corner_list *corners, const ff_face *face) {
    ff_vec3 first = ff_vec3_of(ff_listed_position(corners, face->first));
    ff_vec3 previous = {0};
    ff_vec3 sum = {0};
    for (size_t at = 1; at < face->count; at++) {
        ff_vec3 next =
            ff_subtract(ff_vec3_of(ff_listed_position(corners, face->first + at)), first);
        sum = ff_add(sum, ff_cross(previous, next));
        previous = next;
    }
    return isfinite(ff_dot(sum, sum)) ? ff_normalize(sum) : FF_VEC3(0, 0, 0);
}

static uint64_t mix(uint64_t state, uint64_t value) {
    state = (state ^ value) * 0x9e3779b97f4a7c15ULL;
    return state ^ state >> 29;
}

static bool find_facing(const search *work, const ff_face *face, facing *found) {
    const double steps = 61; // odd, so that round components do not fall between two steps
    ff_vec3 normal = ff_face_normal(work->corners, face);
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
    const float *position = ff_listed_position(work->corners, corner);
    uint32_t words[3];
    // Adding zero turns -0 into 0.
    memcpy(words, (float[]){position[0] + 0.0F, position[1] + 0.0F, position[2] + 0.0F},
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

typedef enum { FILL_FILTER, MARK_CANDIDATES, CONFIRM, PASSES } pass;

static bool run_pass(search *work, pass which, const ff_face_list *list) {
    work->corners = &list->corners;
    bool done = true;
    for (uint32_t at = 0; done && at < list->face_count; at++) {
        const ff_face face = list->faces ? list->faces[at] : (ff_face){3 * at, 3};
        facing sides;
        if ((which == CONFIRM && !list->backed[at]) || !find_facing(work, &face, &sides)) {
            list->backed[at] = false;
        } else if (which == FILL_FILTER) {
            add_to_filter(work, &face, sides);
        } else if (which == MARK_CANDIDATES) {
            list->backed[at] = passes_filter(work, &face, sides);
            done = !list->backed[at] || mark(work, &face, sides);
        } else {
            list->backed[at] = is_backed(work, &face, sides);
        }
    }
    return done;
}

bool ff_find_backed_faces(const ff_face_list *lists, size_t count) {
    enum { BITS_A_CORNER = 8 };
    uint64_t corner_count = 0;
    for (size_t at = 0; at < count; at++) {
        corner_count += lists[at].corner_count;
    }
    uint64_t bit_count = 64;
    while (bit_count < BITS_A_CORNER * corner_count) {
        bit_count *= 2;
    }
    search work = {.bits = calloc(bit_count / 64, sizeof(uint64_t)), .bit_mask = bit_count - 1};
    bool done = work.bits != NULL;
    for (size_t step = 0; done && step < PASSES * count; step++) {
        done = run_pass(&work, (pass)(step / count), &lists[step % count]);
    }
    free(work.bits);
    ff_map_free(&work.marks);
    return done;
}
