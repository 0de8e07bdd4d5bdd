// The Embree scene against a search of every triangle.
#include "renderer/rays/cast.h"
#include "renderer/rays/nearest.h"
#include "renderer/rays/scene.h"
#include "tests/unit/stages.h"

enum { MESHES = 4, CORNERS = 60, ITEMS = 24, CROWD = 3600, RAYS = 400 };

typedef struct {
    uint64_t seed;
    ff_vec3 centre;
    ff_arena arena;
    float positions[MESHES][3 * CORNERS];
    ff_mesh meshes[MESHES];
    ff_material materials[2];
    ff_object objects[CROWD];
    ff_item items[CROWD];
    ff_stage stage;
    ff_ray_scene scene;
} heap;

static void scatter_mesh(heap *self, size_t mesh) {
    for (size_t at = 0; at < CORNERS; at++) {
        ff_vec3_store(random_point(&self->seed, 1), &self->positions[mesh][3 * at]);
    }
    self->meshes[mesh] = mesh_of(FF_TRIANGLES, self->positions[mesh], CORNERS, &self->arena);
}

static double reach_of(size_t count) {
    return count > ITEMS ? 16 : 3;
}

// Stretched and mirrored items, of which some pairs share an object and its place.
static void arrange(heap *self, size_t count) {
    static const ff_vec3 scales[] = {{{1, 1, 1}}, {{2, 0.5, 1}}, {{-1, 1, 1}}, {{1, 1, 1}}};
    self->stage.bounds = FF_EMPTY_BOX;
    for (size_t at = 0; at < count; at++) {
        bool paired = at > 0 && ff_random(&self->seed) % 3 == 0;
        ff_affine pose = random_pose(&self->seed, reach_of(count), scales[at % FF_COUNT(scales)]);
        for (int axis = 0; axis < 3; axis++) {
            pose.rows[axis][3] += self->centre.at[axis];
        }
        self->items[at] = item_of(&self->meshes[at % MESHES], &self->materials[at % 2],
                                  paired ? self->items[at - 1].object : &self->objects[at],
                                  paired ? self->items[at - 1].to_world : pose);
        ff_box_add_box(&self->stage.bounds, &self->items[at].bounds);
    }
    self->stage = ff_stage_with(&self->stage, self->items, count);
    ff_error error;
    ff_assert_ok(ff_ray_scene_update(&self->scene, &self->stage, self->centre, &error), error);
}

static void start(heap *self, uint64_t seed) {
    *self = (heap){seed, FF_VEC3(seed % 2 ? 6e6 : 0, 0, seed % 2 ? -4e6 : 0)};
    for (size_t mesh = 0; mesh < MESHES; mesh++) {
        scatter_mesh(self, mesh);
    }
    self->materials[0].surface = self->materials[1].surface = FF_DEFAULT_SURFACE;
    self->materials[1].surface.double_sided = true;
    arrange(self, ITEMS);
}

static void finish(heap *self) {
    ff_ray_scene_free(&self->scene);
    ff_arena_free(&self->arena);
}

static double first_hit(const heap *self, ff_vec3 from, ff_vec3 along, bool back_faces) {
    double first = INFINITY;
    for (size_t at = 0; at < self->stage.items.count * CORNERS / 3; at++) {
        const ff_item *item = &self->items[at / (CORNERS / 3)];
        ff_vec3 corners[3];
        ff_triangle_corners(item, at % (CORNERS / 3), corners);
        double sides[3];
        for (int edge = 0; edge < 3; edge++) {
            sides[edge] = ff_dot(along, ff_cross(ff_subtract(corners[edge], from),
                                                 ff_subtract(corners[(edge + 1) % 3], from)));
        }
        ff_vec3 normal =
            ff_cross(ff_subtract(corners[1], corners[0]), ff_subtract(corners[2], corners[0]));
        double t = ff_dot(ff_subtract(corners[0], from), normal) / ff_dot(along, normal);
        bool front = ff_dot(along, normal) * ff_affine_determinant(&item->to_world) < 0;
        if (sides[0] * sides[1] > 0 && sides[0] * sides[2] > 0 && t > 0 &&
            (front || back_faces || item->material->surface.double_sided)) {
            first = fmin(first, t);
        }
    }
    return first;
}

static void check_rays(heap *self, ff_ray_rule rule) {
    const size_t items = self->stage.items.count;
    const size_t count = items > ITEMS ? RAYS / 10 : RAYS;
    ff_ray_span rays[RAYS];
    for (size_t at = 0; at < count; at++) {
        rays[at] = (ff_ray_span){.far = INFINITY};
        ff_vec3 from = ff_add(self->centre, random_point(&self->seed, reach_of(items)));
        ff_vec3_store(ff_subtract(from, self->scene.origin), rays[at].origin);
        ff_vec3_store(ff_normalize(random_point(&self->seed, 1)), rays[at].direction);
    }
    ff_ray_hit hits[RAYS];
    ff_ray_outcome outcomes[RAYS];
    ff_rays_cast(&self->scene, &rule, rays, count, hits);
    ff_rays_test(&self->scene, &rule, rays, count, outcomes);
    for (size_t at = 0; at < count; at++) {
        ff_vec3 from = ff_add(self->scene.origin, ff_vec3_of(rays[at].origin));
        ff_vec3 along = ff_vec3_of(rays[at].direction);
        double wanted = first_hit(self, from, along, rule.back_faces);
        const ff_ray_hit *hit = &hits[at];
        const bool blocked = outcomes[at] == FF_RAY_BLOCKED;
        ff_assert_often(blocked == isfinite(wanted) && blocked == (hit->item != FF_NO_INDEX),
                        "ray %zu should end at %g", at, wanted);
        if (blocked) {
            ff_vec3 corners[3];
            ff_triangle_corners(&self->items[hit->item], hit->point.element, corners);
            ff_vec3 miss = ff_subtract(corners[0], ff_add(from, ff_scale(along, wanted)));
            miss = ff_add(miss, ff_scale(ff_subtract(corners[1], corners[0]), hit->point.u));
            miss = ff_add(miss, ff_scale(ff_subtract(corners[2], corners[0]), hit->point.v));
            ff_assert_often(fabs(hit->t - wanted) < 2e-4 && ff_length(miss) < 2e-4,
                            "ray %zu ends at %g, not %g", at, hit->t, wanted);
        }
    }
}

START_TEST(rays_meet_the_first_face_that_they_may) {
    heap self;
    start(&self, _i);
    check_rays(&self, (ff_ray_rule){.back_faces = _i & 2, .coherent = _i & 4});
    finish(&self);
}
END_TEST

START_TEST(the_scene_follows_moves_and_changed_meshes) {
    heap self;
    start(&self, _i);
    static const size_t counts[] = {ITEMS, 5, 0, ITEMS};
    for (size_t round = 0; round < FF_COUNT(counts); round++) {
        if (round % 2) {
            ff_ray_scene_forget(&self.scene, &self.meshes[round]);
            scatter_mesh(&self, round);
        }
        arrange(&self, counts[round]);
        check_rays(&self, (ff_ray_rule){0});
    }
    finish(&self);
}
END_TEST

static void move_some(heap *self, size_t stride) {
    for (size_t at = 0; at < CROWD; at += stride) {
        ff_affine pose = self->items[at].to_world;
        pose.rows[at % 3][3] = 2 * self->centre.at[at % 3] - pose.rows[at % 3][3];
        place_item(&self->items[at], pose);
        ff_box_add_box(&self->stage.bounds, &self->items[at].bounds);
    }
    self->stage = ff_stage_with(&self->stage, self->items, CROWD);
    ff_error error;
    ff_assert_ok(ff_ray_scene_update(&self->scene, &self->stage, self->centre, &error), error);
}

START_TEST(a_crowd_is_divided_and_follows_moves) {
    heap self;
    start(&self, _i);
    arrange(&self, CROWD);
    move_some(&self, _i % 2 ? 7 : 500);
    ck_assert(self.scene.instances.is_divided && self.scene.instances.occupied.count > 1);
    check_rays(&self, (ff_ray_rule){.coherent = _i & 2});
    for (int round = 0; round < RAYS; round++) {
        uint32_t item = (uint32_t)(ff_random(&self.seed) % CROWD);
        ff_vec3 corners[3];
        ff_triangle_corners(&self.items[item], 0, corners);
        ff_nearest_surface found = ff_find_nearest(&self.scene, corners[0], INFINITY);
        ff_assert_often(found.distance < 1e-6 && ff_affine_equals(&self.items[found.item].to_world,
                                                                  &self.items[item].to_world),
                        "item %u is missed", item);
    }
    arrange(&self, ITEMS);
    check_rays(&self, (ff_ray_rule){0});
    finish(&self);
}
END_TEST

START_TEST(no_point_of_a_triangle_is_nearer_than_the_nearest) {
    enum { PLACES = 40, STEPS = 6 };
    heap self;
    start(&self, _i);
    for (int round = 0; round < PLACES; round++) {
        ff_vec3 place = ff_add(self.centre, random_point(&self.seed, 6));
        ff_nearest_surface found = ff_find_nearest(&self.scene, place, INFINITY);
        for (size_t at = 0; at <= ITEMS * CORNERS / 3; at++) {
            bool own = at == ITEMS * CORNERS / 3;
            ff_vec3 corners[3];
            ff_triangle_corners(&self.items[own ? found.item : at / (CORNERS / 3)],
                                own ? found.point.element : at % (CORNERS / 3), corners);
            for (int step = 0; step < STEPS * STEPS; step++) {
                double u = own ? found.point.u : (double)(step % STEPS) / (STEPS - 1);
                double v =
                    own ? found.point.v : (1 - u) * floor((double)step / STEPS) / (STEPS - 1);
                ff_vec3 point = ff_add(ff_scale(ff_subtract(corners[1], corners[0]), u),
                                       ff_scale(ff_subtract(corners[2], corners[0]), v));
                double excess =
                    ff_length(ff_add(ff_subtract(corners[0], place), point)) - found.distance;
                ff_assert_often(excess > -1e-6 && (!own || excess < 1e-6), "off by %g", excess);
            }
        }
        ck_assert_uint_eq(ff_find_nearest(&self.scene, place, 0.999 * found.distance).item,
                          FF_NO_INDEX);
    }
    finish(&self);
}
END_TEST

START_TEST(a_flattened_item_is_hit) {
    static const float corners[] = {-1, -1, 5, 1, -1, -3, 0, 1, 2};
    ff_arena arena = {0};
    ff_mesh mesh = mesh_of(FF_TRIANGLES, corners, 3, &arena);
    ff_material material = {.surface = FF_DEFAULT_SURFACE};
    ff_item item = item_of(&mesh, &material, &(ff_object){0},
                           (ff_affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 0, -2}}});
    ff_stage stage = stage_of(&item, 1);
    ff_ray_scene scene = {0};
    ff_error error;
    ff_assert_ok(ff_ray_scene_update(&scene, &stage, FF_VEC3(0, 0, 0), &error), error);
    ff_ray_hit hit;
    ff_rays_cast(&scene, &(ff_ray_rule){0}, &(ff_ray_span){.direction = {0, 0, -1}, .far = 9}, 1,
                 &hit);
    ck_assert_uint_eq(hit.item, 0);
    ck_assert_float_eq_tol(hit.t, 2, 1e-5);
    ff_ray_scene_free(&scene);
    ff_arena_free(&arena);
}
END_TEST

void ff_test_scene(TCase *tests) {
    tcase_add_loop_test(tests, rays_meet_the_first_face_that_they_may, 0, 8);
    tcase_add_loop_test(tests, the_scene_follows_moves_and_changed_meshes, 0, 2);
    tcase_add_loop_test(tests, no_point_of_a_triangle_is_nearer_than_the_nearest, 0, 2);
    tcase_add_loop_test(tests, a_crowd_is_divided_and_follows_moves, 0, 4);
    tcase_add_test(tests, a_flattened_item_is_hit);
}
