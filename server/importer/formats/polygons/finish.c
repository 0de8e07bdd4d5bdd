// Sorts faces into those that can share a mesh, and makes a piece of each sort.
#include <stdlib.h>

#include "server/importer/formats/geometry.h"
#include "server/importer/formats/polygons/stages.h"

typedef struct {
    uint32_t part, slot, topology, colored, backed;
} face_sort;

typedef struct {
    face_sort sort;
    size_t number; // in the order of first use
    uint32_t *faces;
    size_t count;
} face_group;

typedef struct {
    ff_polygons *polygons;
    ff_arena scratch;
    ff_vec3 origin;
    float *positions;
    ff_map groups_by_sort;
    FF_ARRAY(face_group *) groups;
    // For each face.
    bool *backed;
    uint32_t *group_numbers;
    uint32_t *first_elements; // counted through its part
} finishing;

static void move_to_origin(finishing *work) {
    const ff_vec3 *positions = work->polygons->positions.items;
    size_t count = work->polygons->positions.count;
    ff_vec3 samples[FF_ORIGIN_SAMPLES];
    size_t sample_count = FF_MIN(count, FF_ORIGIN_SAMPLES);
    for (size_t at = 0; at < sample_count; at++) {
        samples[at] = positions[at * count / sample_count];
    }
    work->origin = ff_choose_origin(samples, sample_count);
    for (size_t at = 0; at < 3 * count; at++) {
        // Adding zero turns -0 into 0, so that equal positions have equal bytes.
        work->positions[at] =
            (float)(positions[at / 3].at[at % 3] - work->origin.at[at % 3]) + 0.0F;
    }
    free(work->polygons->positions.items); // they are the largest list, and are not read again
    work->polygons->positions.items = NULL;
}

static void settle_colors(ff_polygons *polygons) {
    float *colors = polygons->values[FF_CORNER_COLOR].items;
    size_t count = ff_polygons_count(polygons, FF_CORNER_COLOR);
    bool blank = polygons->skips_blank_colors && count && (colors[0] == 0 || colors[0] == 1);
    for (size_t at = 0; blank && at < 4 * count; at++) {
        blank = at % 4 == 3 || colors[at] == colors[0];
    }
    ff_decode_colors(colors, count, FF_COLORS_SRGB);
    for (size_t at = 0; count && at < polygons->faces.count; at++) {
        ff_corner *corners = polygons->corners.items + polygons->faces.items[at].first;
        bool colored = !blank;
        for (size_t place = 0; place < polygons->faces.items[at].count; place++) {
            colored &= corners[place].of[FF_CORNER_COLOR] != FF_NO_INDEX;
        }
        for (size_t place = 0; !colored && place < polygons->faces.items[at].count; place++) {
            corners[place].of[FF_CORNER_COLOR] = FF_NO_INDEX;
        }
    }
}

static face_group *group_of(finishing *work, face_sort sort) {
    face_group *group = ff_map_get(&work->groups_by_sort, &sort, sizeof sort);
    if (group) {
        return group;
    }
    group = FF_NEW(&work->scratch, face_group, 1);
    face_group **place = group ? ff_array_push(&work->groups) : NULL;
    if (!place) {
        return NULL;
    }
    *place = group;
    *group = (face_group){sort, work->groups.count - 1};
    return ff_map_put(&work->groups_by_sort, &sort, sizeof sort, group) ? group : NULL;
}

static bool sort_faces(finishing *work) {
    const ff_polygons *polygons = work->polygons;
    face_group *group = NULL;
    size_t part_count = 0;
    for (size_t at = 0; at < polygons->faces.count; at++) {
        const ff_face *face = &polygons->faces.items[at];
        face_sort sort = {face->tags.part, face->tags.slot, ff_face_topology(face->count),
                          polygons->corners.items[face->first].of[FF_CORNER_COLOR] != FF_NO_INDEX,
                          work->backed[at]};
        if (!group || memcmp(&group->sort, &sort, sizeof sort) != 0) {
            group = group_of(work, sort);
        }
        if (!group) {
            return false;
        }
        group->count++;
        work->group_numbers[at] = (uint32_t)group->number;
        part_count = FF_MAX(part_count, (size_t)sort.part + 1);
    }
    uint32_t *faces = FF_NEW(&work->scratch, uint32_t, polygons->faces.count);
    uint32_t(*counts)[FF_POINTS + 1] = ff_arena_array(&work->scratch, part_count, sizeof *counts);
    if (!faces || !counts) {
        return false;
    }
    for (size_t at = 0; at < work->groups.count; at++) {
        group = work->groups.items[at];
        group->faces = faces;
        faces += group->count;
        group->count = 0;
    }
    for (uint32_t at = 0; at < polygons->faces.count; at++) {
        group = work->groups.items[work->group_numbers[at]];
        group->faces[group->count++] = at;
        uint32_t *count = &counts[group->sort.part][group->sort.topology];
        work->first_elements[at] = *count;
        *count += (uint32_t)ff_face_elements(polygons->faces.items[at].count);
    }
    return true;
}

static int by_part(const void *left, const void *right) {
    const face_group *a = *(face_group *const *)left;
    const face_group *b = *(face_group *const *)right;
    return a->sort.part != b->sort.part ? (a->sort.part > b->sort.part ? 1 : -1)
                                        : (a->number > b->number) - (a->number < b->number);
}

// Elements are numbered through their part, so that a part and a number name just one.
static bool number_elements(const finishing *work, const face_group *group, ff_mesh *mesh) {
    const ff_face *faces = work->polygons->faces.items;
    size_t count = mesh->index_count / ff_topology_corners(mesh->topology);
    uint32_t last = group->faces[group->count - 1];
    if (work->first_elements[last] + ff_face_elements(faces[last].count) == count) {
        return true;
    }
    uint32_t *numbers = FF_IMPORT_NEW(work->polygons->import, uint32_t, count);
    mesh->source_elements = numbers;
    for (size_t at = 0; numbers && at < group->count; at++) {
        for (uint32_t next = 0; next < ff_face_elements(faces[group->faces[at]].count); next++) {
            *numbers++ = work->first_elements[group->faces[at]] + next;
        }
    }
    return numbers != NULL;
}

static bool finish(finishing *work, ff_pieces *pieces) {
    ff_polygons *polygons = work->polygons;
    work->positions = FF_NEW(&work->scratch, float, 3 * polygons->positions.count);
    work->backed = FF_NEW(&work->scratch, bool, polygons->faces.count);
    work->group_numbers = FF_NEW(&work->scratch, uint32_t, polygons->faces.count);
    work->first_elements = FF_NEW(&work->scratch, uint32_t, polygons->faces.count);
    if (!work->positions || !work->backed || !work->group_numbers || !work->first_elements) {
        return ff_fail_memory(polygons->import->error);
    }
    move_to_origin(work);
    settle_colors(polygons);
    const ff_face_list faces = {ff_list_corners(polygons, work->positions), polygons->corners.count,
                                polygons->faces.items, polygons->faces.count, work->backed};
    if (!ff_find_backed_faces(&faces, 1) || !sort_faces(work)) {
        return ff_fail_memory(polygons->import->error);
    }
    qsort(work->groups.items, work->groups.count, sizeof(face_group *), by_part);
    pieces->items = FF_IMPORT_NEW(polygons->import, ff_piece_draft, work->groups.count);
    bool done = pieces->items && ff_smooth_normals(polygons, work->positions);
    for (; done && pieces->count < work->groups.count; pieces->count++) {
        const face_group *group = work->groups.items[pieces->count];
        ff_piece_draft *piece = &pieces->items[pieces->count];
        *piece = (ff_piece_draft){group->sort.part, group->sort.slot, group->sort.backed,
                                  .mesh.origin = work->origin};
        done = ff_weld_faces(polygons, work->positions, group->faces, group->count, piece) &&
               number_elements(work, group, &piece->mesh);
    }
    return done;
}

bool ff_polygons_finish(ff_polygons *polygons, ff_pieces *pieces) {
    *pieces = (ff_pieces){.position_count = polygons->positions.count};
    finishing work = {polygons};
    bool done = polygons->faces.count == 0 || finish(&work, pieces);
    ff_arena_free(&work.scratch);
    ff_map_free(&work.groups_by_sort);
    free(work.groups.items);
    return done;
}
