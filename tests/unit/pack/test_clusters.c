#include <float.h>
#include <string.h>

#include "protocol/pack.h"
#include "protocol/pack/partition.h"
#include "tests/unit/unit.h"

// A ball of twice `side` squared triangles, listed in random order.
static ff_mesh make_ball(ff_arena *arena, uint32_t side, float radius) {
    uint32_t vertex_count = (side + 1) * (side + 1);
    uint32_t count = 2 * side * side;
    float *positions = FF_NEW(arena, float, 3 * vertex_count);
    uint32_t *indices = FF_NEW(arena, uint32_t, 3 * count);
    for (uint32_t at = 0; at < vertex_count; at++) {
        uint32_t row = at / (side + 1);
        double down = M_PI * row / side;
        double around = 2 * M_PI * (at % (side + 1)) / side;
        positions[3 * at] = (float)(radius * sin(down) * cos(around));
        positions[3 * at + 1] = (float)(radius * cos(down));
        positions[3 * at + 2] = (float)(radius * sin(down) * sin(around));
    }
    uint64_t seed = side;
    for (uint32_t at = 0; at < count; at++) {
        uint32_t corner = at / 2 / side * (side + 1) + at / 2 % side;
        uint32_t triangle[3] = {corner + 1, corner + side + 1, at % 2 ? corner : corner + side + 2};
        if (at % 2 == 0) {
            triangle[0] = corner + side + 1;
            triangle[1] = corner + 1;
        }
        uint32_t place = ff_random(&seed) % (at + 1);
        memmove(indices + 3 * at, indices + 3 * place, sizeof triangle);
        memcpy(indices + 3 * place, triangle, sizeof triangle);
    }
    return (ff_mesh){FF_TRIANGLES, vertex_count, 3 * count, .indices = indices,
                     .positions = positions};
}

// Triangles that share no vertex, within `reach` of the origin.
static ff_mesh make_soup(ff_arena *arena, uint32_t count, double reach) {
    float *positions = FF_NEW(arena, float, 9 * count);
    uint32_t *indices = FF_NEW(arena, uint32_t, 3 * count);
    uint64_t seed = count;
    for (uint32_t at = 0; at < 9 * count; at++) {
        positions[at] = (float)ff_random_between(&seed, -reach, reach);
        indices[at / 3] = at / 3;
    }
    return (ff_mesh){FF_TRIANGLES, 3 * count, 3 * count, .indices = indices,
                     .positions = positions};
}

static ff_vec3 corner_of(const ff_mesh *mesh, size_t place) {
    return ff_vec3_of(mesh->positions + 3 * (size_t)mesh->indices[place]);
}

static bool holds_its_triangles(const ff_mesh *mesh, const ff_cluster *cluster) {
    bool holds = cluster->triangle_count <= FF_CLUSTER_TRIANGLES &&
                 cluster->vertex_count <= FF_CLUSTER_VERTICES;
    for (size_t at = 0; at < 3U * cluster->triangle_count; at++) {
        size_t place = 3 * (size_t)cluster->first_triangle + at;
        size_t listed = cluster->first_vertex + mesh->cluster_corners[place];
        holds &= mesh->cluster_vertices.items[listed] == mesh->indices[place];
        ff_vec3 point = corner_of(mesh, place);
        for (int axis = 0; axis < 3; axis++) {
            holds &= point.at[axis] >= cluster->min[axis] && point.at[axis] <= cluster->max[axis];
        }
    }
    return holds;
}

static ff_mesh prepare_and_check(ff_mesh source, ff_arena *arena) {
    size_t count = source.index_count / 3;
    uint32_t *ids = FF_NEW(arena, uint32_t, count);
    bool *seen = FF_NEW(arena, bool, count);
    for (uint32_t at = 0; at < count; at++) {
        ids[at] = 7 * at;
    }
    ff_mesh mesh = source;
    mesh.element_ids = ids;
    ff_error error;
    ff_assert_ok(ff_mesh_prepare(&mesh, arena, &error), error);
    bool sound = true;
    for (size_t at = 0; at < count; at++) {
        size_t from = mesh.source_elements ? mesh.source_elements[at] : at;
        sound &= !seen[from] && mesh.element_ids[at] == ids[from] &&
                 memcmp(mesh.indices + 3 * at, source.indices + 3 * from, 3 * sizeof *ids) == 0;
        seen[from] = true;
    }
    ck_assert_msg(sound, "a triangle was lost or changed");
    size_t covered = 0;
    for (size_t at = 0; at < mesh.clusters.count; at++) {
        const ff_cluster *cluster = &mesh.clusters.items[at];
        sound &= cluster->first_triangle == covered && holds_its_triangles(&mesh, cluster) &&
                 ff_floats_are_finite(cluster->cone_apex, 3);
        covered += cluster->triangle_count;
    }
    ck_assert(sound && covered == count);
    return mesh;
}

START_TEST(clusters_hold_every_triangle_once) {
    static const struct {
        uint32_t count;
        double reach;
    } soups[] = {{1, 1},       {22, 1},        {500, 0},
                 {500, 1e-40}, {500, FLT_MAX}, {FF_BLOCK_TRIANGLES + 1, 1}};
    ff_arena arena = {0};
    prepare_and_check(make_soup(&arena, soups[_i].count, soups[_i].reach), &arena);
    ff_arena_free(&arena);
}
END_TEST

// How many triangles the cones cull; none of them may face the eye.
static size_t cull_by_cones(const ff_mesh *mesh, ff_vec3 eye) {
    size_t culled = 0;
    bool facing = false;
    for (size_t at = 0; at < mesh->clusters.count; at++) {
        const ff_cluster *cluster = &mesh->clusters.items[at];
        ff_vec3 towards = ff_normalize(ff_subtract(ff_vec3_of(cluster->cone_apex), eye));
        if (ff_dot(towards, ff_vec3_of(cluster->cone_axis)) < cluster->cone_cutoff) {
            continue;
        }
        culled += cluster->triangle_count;
        for (size_t triangle = 0; triangle < cluster->triangle_count; triangle++) {
            size_t first = 3 * (cluster->first_triangle + triangle);
            ff_vec3 a = corner_of(mesh, first);
            ff_vec3 normal = ff_cross(ff_subtract(corner_of(mesh, first + 1), a),
                                      ff_subtract(corner_of(mesh, first + 2), a));
            facing |= ff_dot(normal, ff_subtract(eye, a)) > 1e-12;
        }
    }
    ck_assert(!facing);
    return culled;
}

START_TEST(a_shuffled_ball_gets_compact_clusters_that_cull_its_back) {
    ff_arena arena = {0};
    ff_mesh mesh = prepare_and_check(make_ball(&arena, 140, 2), &arena);
    size_t count = mesh.index_count / 3;
    ck_assert_uint_gt(count, FF_BLOCK_TRIANGLES);
    ck_assert_double_eq(mesh.bounds.min.y, -2);
    ck_assert_double_eq(mesh.bounds.max.y, 2);
    ck_assert_uint_gt(count / mesh.clusters.count, FF_CLUSTER_TRIANGLES / 2);
    ck_assert_uint_lt(mesh.cluster_vertices.count, count);
    uint64_t seed = 1;
    for (int trial = 0; trial < 20; trial++) {
        ff_vec3 eye;
        for (int axis = 0; axis < 3; axis++) {
            eye.at[axis] = ff_random_between(&seed, -1, 1);
        }
        ck_assert_uint_gt(cull_by_cones(&mesh, ff_scale(ff_normalize(eye), 3 + trial)), count / 3);
    }
    ff_arena_free(&arena);
}
END_TEST

START_TEST(lines_get_the_bounds_of_the_vertices_that_they_use) {
    ff_mesh mesh = {FF_LINES, 3, 2, .indices = (const uint32_t[]){2, 0},
                    .positions = (const float[]){1, 2, 3, 99, 99, 99, -1, 5, 0}};
    ff_arena arena = {0};
    ff_error error;
    ff_assert_ok(ff_mesh_prepare(&mesh, &arena, &error), error);
    ck_assert_mem_eq(&mesh.bounds, &((ff_box){FF_VEC3(-1, 2, 0), FF_VEC3(1, 5, 3)}),
                     sizeof(ff_box));
    ck_assert_uint_eq(mesh.clusters.count, 0);
    ff_arena_free(&arena);
}
END_TEST

void ff_test_clusters(TCase *tests) {
    tcase_add_loop_test(tests, clusters_hold_every_triangle_once, 0, 6);
    tcase_add_test(tests, a_shuffled_ball_gets_compact_clusters_that_cull_its_back);
    tcase_add_test(tests, lines_get_the_bounds_of_the_vertices_that_they_use);
}
