#include "clients/cli/capture/products/mesh_file.h"

#include <stdlib.h>

// By so much the diameter may fall short. A ball's would else take a look at every pair.
static const double diameter_tolerance = 1e-6;

// Each vertex's triangles count by their areas.
static ff_vec3 *sum_normals(const ff_object_mesh *mesh) {
    ff_vec3 *normals = calloc(mesh->vertex_count + 1, sizeof *normals);
    for (size_t at = 0; normals && at < mesh->triangle_count; at++) {
        const uint32_t *corners = mesh->indices + 3 * at;
        ff_vec3 first = mesh->positions[corners[0]];
        ff_vec3 span = ff_cross(ff_subtract(mesh->positions[corners[1]], first),
                                ff_subtract(mesh->positions[corners[2]], first));
        for (int corner = 0; corner < 3; corner++) {
            normals[corners[corner]] = ff_add(normals[corners[corner]], span);
        }
    }
    return normals;
}

bool ff_encode_mesh(const ff_object_mesh *mesh, ff_buffer *file, ff_error *error) {
    ff_vec3 *normals = sum_normals(mesh);
    ff_buffer_printf(file,
                     "ply\nformat binary_little_endian 1.0\nelement vertex %zu\n"
                     "property float x\nproperty float y\nproperty float z\n"
                     "property float nx\nproperty float ny\nproperty float nz\n"
                     "property uchar red\nproperty uchar green\nproperty uchar blue\n"
                     "element face %zu\nproperty list uchar int vertex_indices\nend_header\n",
                     mesh->vertex_count, mesh->triangle_count);
    for (size_t at = 0; normals && at < mesh->vertex_count; at++) {
        float numbers[2][3];
        ff_vec3_store(mesh->positions[at], numbers[0]);
        ff_vec3_store(ff_normalize(normals[at]), numbers[1]);
        ff_buffer_append(file, numbers, sizeof numbers);
        ff_buffer_append(file, mesh->colors + 3 * at, 3);
    }
    for (size_t at = 0; at < mesh->triangle_count; at++) {
        ff_buffer_append(file, &(uint8_t){3}, 1);
        ff_buffer_append(file, mesh->indices + 3 * at, 3 * sizeof *mesh->indices);
    }
    bool ok = (normals && !file->failed) || ff_fail_memory(error);
    free(normals);
    return ok;
}

typedef struct {
    ff_vec3 point;
    double radius; // from the box's centre
} spoke;

static int compare_spokes(const void *left, const void *right) {
    double a = ((const spoke *)left)->radius;
    double b = ((const spoke *)right)->radius;
    return (a < b) - (a > b);
}

// Two points are no farther apart than the sum of their radii, so the longest come first.
static double find_diameter(spoke *spokes, size_t count) {
    qsort(spokes, count, sizeof *spokes, compare_spokes);
    double diameter = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1;
             j < count && spokes[i].radius + spokes[j].radius > diameter * (1 + diameter_tolerance);
             j++) {
            ff_vec3 way = ff_subtract(spokes[i].point, spokes[j].point);
            diameter = ff_dot(way, way) > diameter * diameter ? ff_length(way) : diameter;
        }
    }
    return diameter;
}

const cJSON *ff_measure_mesh(ff_trees *trees, const ff_object_mesh *mesh) {
    static const char *const keys[2][3] = {{"min_x", "min_y", "min_z"},
                                           {"size_x", "size_y", "size_z"}};
    ff_box box = FF_EMPTY_BOX;
    for (size_t at = 0; at < mesh->vertex_count; at++) {
        ff_box_add_point(&box, mesh->positions[at]);
    }
    spoke *spokes = calloc(mesh->vertex_count + 1, sizeof *spokes);
    if (!spokes) {
        trees->failed = true;
        return NULL;
    }
    for (size_t at = 0; at < mesh->vertex_count; at++) {
        ff_vec3 point = mesh->positions[at];
        spokes[at] = (spoke){point, ff_length(ff_subtract(point, ff_box_centre(&box)))};
    }
    cJSON *info = ff_tree_container(trees, false);
    ff_tree_add_number(trees, info, "diameter", find_diameter(spokes, mesh->vertex_count));
    free(spokes);
    const ff_vec3 values[] = {box.min, ff_subtract(box.max, box.min)};
    for (size_t kind = 0; kind < FF_COUNT(values); kind++) {
        for (int axis = 0; axis < 3; axis++) {
            ff_tree_add_number(trees, info, keys[kind][axis], values[kind].at[axis]);
        }
    }
    return info;
}
