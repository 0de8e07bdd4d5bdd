// The normals of faces, and of the corners in smoothing groups.
#include <meshoptimizer.h>
#include <stdlib.h>

#include "server/importer/formats/polygons/stages.h"

// Corners with the same of both share a normal.
typedef struct {
    uint32_t position, smoothing;
} meeting;

static bool needs_smoothing(const ff_polygons *polygons, const ff_face *face) {
    return face->count >= 3 && face->tags.smoothing &&
           polygons->corners.items[face->first].of[FF_CORNER_NORMAL] == FF_NO_INDEX;
}

// Weighting by angles makes the normal the same however the faces are cut.
static void add_face_normal(const ff_polygons *polygons, const float *positions,
                            const ff_face *face, const uint32_t *numbers, ff_vec3 *sums) {
    const ff_corner_list corners = ff_list_corners(polygons, positions);
    ff_vec3 normal = ff_face_normal(&corners, face);
    for (size_t at = 0; at < face->count; at++) {
        ff_vec3 here = ff_corner_position(polygons, positions, face->first + at);
        size_t before = face->first + (at + face->count - 1) % face->count;
        size_t after = face->first + (at + 1) % face->count;
        ff_vec3 back = ff_subtract(ff_corner_position(polygons, positions, before), here);
        ff_vec3 ahead = ff_subtract(ff_corner_position(polygons, positions, after), here);
        double angle = atan2(ff_length(ff_cross(ahead, back)), ff_dot(ahead, back));
        sums[numbers[at]] = ff_add(sums[numbers[at]], ff_scale(normal, angle > 0 ? angle : 0));
    }
}

static bool share_normals(ff_polygons *polygons, const float *positions, const uint32_t *numbers,
                          size_t count) {
    const double least_sum = 1e-3; // below this the faces cancel, and each keeps its own normal
    ff_vec3 *sums = calloc(count, sizeof *sums);
    if (!sums) {
        return ff_fail_memory(polygons->import->error);
    }
    uint32_t first = ff_polygons_count(polygons, FF_CORNER_NORMAL);
    for (size_t at = 0; at < polygons->faces.count; at++) {
        const ff_face *face = &polygons->faces.items[at];
        if (needs_smoothing(polygons, face)) {
            add_face_normal(polygons, positions, face, numbers, sums);
            for (size_t place = 0; place < face->count; place++) {
                polygons->corners.items[face->first + place].of[FF_CORNER_NORMAL] =
                    first + *numbers++;
            }
        }
    }
    bool done = true;
    for (size_t at = 0; done && at < count; at++) {
        ff_vec3 sum = ff_length(sums[at]) > least_sum ? sums[at] : FF_VEC3(0, 0, 0);
        done = ff_polygons_add_value(polygons, FF_CORNER_NORMAL, sum.at);
    }
    free(sums);
    return done;
}

bool ff_smooth_normals(ff_polygons *polygons, const float *positions) {
    const ff_face *faces = polygons->faces.items;
    size_t count = 0;
    for (size_t at = 0; at < polygons->faces.count; at++) {
        count += needs_smoothing(polygons, &faces[at]) ? faces[at].count : 0;
    }
    if (count == 0) {
        return true;
    }
    count = (count + 2) / 3 * 3; // meshoptimizer expects triangles
    meeting *meetings = calloc(count, sizeof *meetings);
    uint32_t *numbers = calloc(count, sizeof *numbers);
    bool done = meetings && numbers;
    for (size_t at = 0, next = 0; done && at < polygons->faces.count; at++) {
        for (size_t place = 0; needs_smoothing(polygons, &faces[at]) && place < faces[at].count;
             place++) {
            const ff_corner *corner = &polygons->corners.items[faces[at].first + place];
            meetings[next++] = (meeting){corner->of[FF_CORNER_POSITION], faces[at].tags.smoothing};
        }
    }
    done = done ? share_normals(polygons, positions, numbers,
                                meshopt_generateVertexRemap(numbers, NULL, count, meetings, count,
                                                            sizeof *meetings))
                : ff_fail_memory(polygons->import->error);
    free(meetings);
    free(numbers);
    return done;
}
