// What a change to a scene costs, and what it tells the passes.
#include "protocol/record/record.h"
#include "renderer/scene/scene.h"
#include "tests/unit/json_text.h"

static ff_library *library;
static ff_live_scene *scene;
static ff_scene *document;
static size_t forgotten;
static ff_error error;

static void count_forgotten(void *context, const void *mesh_or_texture) {
    (void)context;
    (void)mesh_or_texture;
    forgotten++;
}

static void set_up(void) {
    library = ff_library_create(&(ff_library_desc){"/nonexistent", 1 << 30, count_forgotten});
    scene = ff_live_scene_create(library);
    forgotten = 0;
}

static void tear_down(void) {
    ff_scene_release(&document);
    ff_live_scene_destroy(&scene);
    ff_library_destroy(&library);
}

static bool apply(void *context, ff_entry_kind kind, const char *name, ff_bytes record) {
    (void)context;
    if (record.size == 0) {
        ff_live_scene_remove(scene, kind, name);
        return true;
    }
    return ff_live_scene_put(scene, ff_record_read_entry(record, &error), &error);
}

// Frees the patch.
static bool try_change(cJSON *patch) {
    ff_scene *next = document ? ff_scene_patch(document, patch, NULL, &error)
                              : ff_scene_parse(patch, NULL, &error);
    cJSON_Delete(patch);
    ff_assert_ok(next && ff_scene_diff(document, next, apply, NULL), error);
    ff_scene_release(&document);
    document = next;
    return ff_live_scene_update(scene, &(ff_view){0}, &error);
}

static ff_stage change(cJSON *patch) {
    ff_assert_ok(try_change(patch), error);
    const ff_stage *stage = ff_live_scene_stage(scene, &(ff_viewer){FF_IDENTITY}, &error);
    ff_assert_ok(stage, error);
    return *stage;
}

static ff_stage add_boxes(int count) {
    ff_stage stage = change(json_of("{'nodes':{'arm':{}}}"));
    for (int at = 0; at < count; at++) {
        stage = change(json_of("{'nodes':{'n%d':{'shape':'box','position':[%d,0,0]}}}", at, at));
    }
    return stage;
}

START_TEST(a_move_touches_only_its_subtree) {
    add_boxes(50);
    ff_stage before = change(json_of("{'nodes':{'n7':{'parent':'arm'},'n9':{'parent':'n7'}}}"));
    ff_stage after = change(json_of("{'nodes':{'arm':{'position':[0,100,0]}}}"));
    ck_assert_uint_eq(ff_live_scene_graph(scene)->updated.count, 3);
    ck_assert_uint_ne(after.revision, before.revision);
    ck_assert_uint_eq(after.makeup, before.makeup);
    ck_assert_double_eq(after.bounds.max.y, 100.5);
    ck_assert_double_eq(change(json_of("{'nodes':{'arm':{'position':null}}}")).bounds.max.y, 0.5);
}
END_TEST

START_TEST(an_unchanged_scene_keeps_its_revision) {
    ff_stage before = add_boxes(3);
    ck_assert_uint_eq(change(json_of("{}")).revision, before.revision);
    ck_assert_uint_eq(ff_live_scene_graph(scene)->updated.count, 0);
}
END_TEST

static const char *const RESHAPINGS[] = {
    "'shape':'cone'", "'material':{'roughness':0}",     "'scale':[1,-1,1]",
    "'point_size':3", "'visualize':{'fill':'#ff0000'}", "'instances':[{'color':[1,1,1,0.5]}]",
    "'visible':false"};

START_TEST(whatever_decides_a_batch_changes_the_makeup) {
    ff_stage before = add_boxes(3);
    ff_stage after = change(json_of("{'nodes':{'n1':{%s}}}", RESHAPINGS[_i]));
    ck_assert_uint_ne(after.makeup, before.makeup);
}
END_TEST

START_TEST(nodes_that_look_alike_share_a_mesh_and_a_material) {
    ff_stage stage = change(json_of("{'materials':{'red':{'color':[1,0,0]}},'nodes':{"
                                    "'a':{'shape':'box','material':'red'},"
                                    "'b':{'shape':'box','material':{'color':[1,0,0]}}}}"));
    ck_assert_ptr_eq(stage.items.items[0].mesh, stage.items.items[1].mesh);
    ck_assert_ptr_eq(stage.items.items[0].material, stage.items.items[1].material);
}
END_TEST

START_TEST(the_bounds_follow_any_moves) {
    enum { BOXES = 21 };
    double places[BOXES];
    for (int at = 0; at < BOXES; at++) {
        places[at] = at;
    }
    add_boxes(BOXES);
    uint64_t seed = 1;
    for (int step = 0; step < 300; step++) {
        uint32_t moved = ff_random(&seed) % BOXES;
        places[moved] = ff_random(&seed) % 1000;
        ff_stage stage =
            change(json_of("{'nodes':{'n%u':{'position':[%f,0,0]}}}", moved, places[moved]));
        ff_box expected = FF_EMPTY_BOX;
        for (int at = 0; at < BOXES; at++) {
            ff_box_add_point(&expected, FF_VEC3(places[at], 0, 0));
        }
        ck_assert_double_eq(stage.bounds.min.x, expected.min.x - 0.5);
        ck_assert_double_eq(stage.bounds.max.x, expected.max.x + 0.5);
    }
}
END_TEST

START_TEST(the_framed_sphere_hugs_the_vertices) {
    change(json_of("{'nodes':{'ball':{'shape':'sphere','scale':4,'position':[9,9,9]}}}"));
    ck_assert_double_eq_tol(ff_live_scene_radius(scene), 2, 1e-6);
}
END_TEST

START_TEST(all_missing_packs_are_named_at_once_and_the_scene_recovers) {
    ck_assert(!try_change(json_of("{'environment':{'asset':'%064d'},'nodes':{"
                                  "'a':{'asset':'%064d','material':{'texture':'%064d'}},"
                                  "'b':{'image':'%064d'},'c':{'shape':'box'}}}",
                                  1, 2, 3, 3)));
    ff_arena arena = {0};
    size_t count;
    ck_assert_ptr_nonnull(ff_library_take_missing(library, &arena, &count));
    ck_assert_uint_eq(count, 3);
    ff_arena_free(&arena);
    ck_assert_uint_eq(
        change(json_of("{'environment':null,'nodes':{'a':null,'b':null}}")).items.count, 1);
}
END_TEST

START_TEST(meshes_that_will_not_come_again_are_not_hoarded) {
    enum { MESHES = 200 };
    for (int at = 0; at < MESHES; at++) {
        change(json_of("{'nodes':{'m':{'mesh':{'positions':[0,0,0,1,0,0,0,1,%d]}}}}", at));
        ck_assert(ff_library_trim(library));
    }
    ck_assert_uint_gt(forgotten, MESHES * 3 / 4);
}
END_TEST

START_TEST(an_unloaded_scene_comes_back) {
    ff_stage before = add_boxes(5);
    ff_live_scene_unload(scene);
    ff_stage after = change(json_of("{}"));
    ck_assert_uint_eq(after.items.count, 5);
    ck_assert_uint_ne(after.makeup, before.makeup);
    ck_assert_ptr_nonnull(after.environment.atlas);
}
END_TEST

void ff_test_changes(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_move_touches_only_its_subtree);
    tcase_add_test(tests, an_unchanged_scene_keeps_its_revision);
    tcase_add_loop_test(tests, whatever_decides_a_batch_changes_the_makeup, 0,
                        FF_COUNT(RESHAPINGS));
    tcase_add_test(tests, nodes_that_look_alike_share_a_mesh_and_a_material);
    tcase_add_test(tests, the_bounds_follow_any_moves);
    tcase_add_test(tests, the_framed_sphere_hugs_the_vertices);
    tcase_add_test(tests, all_missing_packs_are_named_at_once_and_the_scene_recovers);
    tcase_add_test(tests, meshes_that_will_not_come_again_are_not_hoarded);
    tcase_add_test(tests, an_unloaded_scene_comes_back);
}
