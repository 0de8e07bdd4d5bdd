#include "server/importer/formats/polygons/polygons.h"

#include <stdlib.h>

uint32_t ff_polygons_count(const ff_polygons *polygons, ff_corner_kind kind) {
    return (uint32_t)(kind == FF_CORNER_POSITION
                          ? polygons->positions.count
                          : polygons->values[kind].count / ff_corner_width(kind));
}

static bool has_room(const ff_polygons *polygons, size_t count) {
    return count < INT32_MAX || ff_fail(polygons->import->error, FF_ERR_OVER_LIMIT,
                                        "a mesh has over %d vertices or corners", INT32_MAX - 1);
}

bool ff_polygons_add_value(ff_polygons *polygons, ff_corner_kind kind, const double *numbers) {
    if (!has_room(polygons, ff_polygons_count(polygons, kind))) {
        return false;
    }
    if (kind == FF_CORNER_POSITION) {
        ff_vec3 *position = ff_array_push(&polygons->positions);
        if (position) {
            *position = FF_VEC3(numbers[0], numbers[1], numbers[2]);
        }
        return position || ff_fail_memory(polygons->import->error);
    }
    size_t width = ff_corner_width(kind);
    if (!ff_array_reserve(&polygons->values[kind], polygons->values[kind].count + width)) {
        return ff_fail_memory(polygons->import->error);
    }
    ff_vec3 value = FF_VEC3(numbers[0], numbers[1], width > 2 ? numbers[2] : 0);
    if (kind == FF_CORNER_NORMAL) {
        value = isfinite(ff_length(value)) ? ff_normalize(value) : FF_VEC3(0, 0, 0);
    } else if (width == 2) {
        value.y = 1 - value.y;
    }
    for (size_t at = 0; at < width; at++) {
        polygons->values[kind].items[polygons->values[kind].count++] =
            at < 3 ? (float)value.at[at] : 1;
    }
    return true;
}

bool ff_polygons_add_corner(ff_polygons *polygons, ff_corner corner) {
    if (!has_room(polygons, polygons->corners.count)) {
        return false;
    }
    ff_corner *added = ff_array_push(&polygons->corners);
    if (added) {
        *added = corner;
    }
    return added || ff_fail_memory(polygons->import->error);
}

static bool add_face(ff_polygons *polygons, size_t first, size_t count) {
    uint64_t *total = &polygons->element_counts[ff_face_topology(count)];
    *total += ff_face_elements(count);
    if (!ff_import_limit(polygons->import, triangles, *total)) {
        return false;
    }
    ff_face *face = ff_array_push(&polygons->faces);
    if (face) {
        *face = (ff_face){(uint32_t)first, (uint32_t)count, polygons->tags};
    }
    return face || ff_fail_memory(polygons->import->error);
}

static bool add_triangle(ff_polygons *polygons, size_t a, size_t b, size_t c) {
    return ff_polygons_add_corner(polygons, polygons->corners.items[a]) &&
           ff_polygons_add_corner(polygons, polygons->corners.items[b]) &&
           ff_polygons_add_corner(polygons, polygons->corners.items[c]) &&
           add_face(polygons, polygons->corners.count - 3, 3);
}

bool ff_polygons_end(ff_polygons *polygons, ff_run run) {
    size_t first = polygons->ended;
    size_t end = polygons->corners.count;
    bool done = true;
    if (run == FF_RUN_POINTS || end - first == 1) {
        for (size_t at = first; done && at < end; at++) {
            done = add_face(polygons, at, 1);
        }
    } else if (run == FF_RUN_LINE) {
        for (size_t at = first; done && at + 1 < end; at++) {
            done = add_face(polygons, at, 2);
        }
    } else if (run == FF_RUN_POLYGON) {
        done = end == first || add_face(polygons, first, end - first);
    } else {
        for (size_t at = first; done && at + 2 < end; at++) {
            size_t odd = (at - first) % 2;
            done = run == FF_RUN_FAN ? add_triangle(polygons, first, at + 1, at + 2)
                                     : add_triangle(polygons, at + odd, at + !odd, at + 2);
        }
    }
    polygons->ended = polygons->corners.count;
    return done;
}

void ff_polygons_release(ff_polygons *polygons) {
    free(polygons->positions.items);
    for (int kind = 0; kind < FF_CORNER_KINDS; kind++) {
        free(polygons->values[kind].items);
    }
    free(polygons->corners.items);
    free(polygons->faces.items);
}
