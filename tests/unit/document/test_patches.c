// Patches on scenes: alternatives, references, limits, and what a patch costs.
#include "protocol/document/scene_parts.h"
#include "tests/unit/document/documents.h"

#define FAMILY                                                                                     \
    "{'nodes':{'a':{},'b':{'parent':'a','material':'red'},'c':{'parent':'b'}},"                    \
    "'materials':{'red':{'texture':'" IMAGE_ID "'}}}"

START_TEST(a_scene_is_written_as_it_came) {
    static const char text[] =
        "{'up':'y','nodes':{'zebra':{'scale':0.1,'shape':'box'},'é \\' \\n':{'id':null},'':{}},"
        "'lights':{},'groups':null,'ambient':'#FFffff','materials':{'zebra':{}}}";
    ff_scene *scene = scene_of(text);
    assert_scene_is(scene, text);
    patch_scene(&scene, "{}");
    assert_scene_is(scene, text);
    ff_scene_release(&scene);
}
END_TEST

START_TEST(setting_an_alternative_removes_the_others) {
    static const char *const rows[][3] = {
        {"{'shape':'box','id':1}", "{'text':'x'}", "{'id':1,'text':'x'}"},
        {"{'asset':'" MODEL_ID "','unit':2,'parts':{'arm':{}}}", "{'shape':'cone'}",
         "{'shape':'cone'}"},
        {"{'angles':[1,2,3],'scale':2}", "{'rotation':[0,0,0,1]}",
         "{'scale':2,'rotation':[0,0,0,1]}"},
        {"{'position':[1,2,3],'angles':[1,2,3],'scale':2}", "{'matrix':" IDENTITY "}",
         "{'matrix':" IDENTITY "}"},
        {"{'matrix':" IDENTITY "}", "{'scale':2}", "{'scale':2}"},
        {"{'angles':[1,2,3]}", "{'rotation':null}", "{'angles':[1,2,3]}"},
        {"{'material':{'metallic':1}}", "{'material':{'roughness':0}}",
         "{'material':{'metallic':1,'roughness':0}}"},
        {"{'asset':'" MODEL_ID "','animation':{'name':'walk','time':1},"
         "'parts':{'arm':{'angles':[0,0,1]}}}",
         "{'animation':{'index':1},'parts':{'arm':{'rotation':[0,0,0,1]}}}",
         "{'asset':'" MODEL_ID "','animation':{'time':1,'index':1},"
         "'parts':{'arm':{'rotation':[0,0,0,1]}}}"},
    };
    ff_arena arena = {0};
    for (size_t at = 0; at < FF_COUNT(rows); at++) {
        static const char frame[] = "{'nodes':{'a':%s}}";
        ff_scene *scene = scene_of(ff_arena_printf(&arena, frame, rows[at][0]));
        patch_scene(&scene, ff_arena_printf(&arena, frame, rows[at][1]));
        assert_scene_is(scene, ff_arena_printf(&arena, frame, rows[at][2]));
        ff_scene_release(&scene);
    }
    ff_arena_free(&arena);
    ff_scene *scene = scene_of("{'environment':{'asset':'" IMAGE_ID "','rotation':9}}");
    patch_scene(&scene, "{'environment':{'preset':'studio'}}");
    assert_scene_is(scene, "{'environment':{'rotation':9,'preset':'studio'}}");
    ff_scene_release(&scene);
}
END_TEST

START_TEST(a_refused_patch_changes_nothing) {
    static const refusal rows[] = {
        {"null", FF_ERR_INVALID_VALUE, "", "a patch must be an object"},
        {"{'nodez':null}", FF_ERR_UNKNOWN_FIELD, "/nodez", "'nodes'"},
        {"{'nodes':{'c':null,'a':{'scal':null}}}", FF_ERR_UNKNOWN_FIELD, "/nodes/a/scal",
         "'scale'"},
        {"{'nodes':{'a':{'shape':'box','text':''}}}", FF_ERR_INVALID_VALUE, "/nodes/a/text",
         "alternatives"},
        {"{'nodes':{'a':{'parent':'c'}}}", FF_ERR_INVALID_VALUE, "/nodes/a/parent", "cycle"},
        {"{'nodes':{'c':{'parent':'bb'}}}", FF_ERR_UNKNOWN_REFERENCE, "/nodes/c/parent", "is 'b'"},
        {"{'nodes':{'a':null}}", FF_ERR_UNKNOWN_REFERENCE, "/nodes/a", "parent of the node 'b'"},
        {"{'materials':null}", FF_ERR_UNKNOWN_REFERENCE, "/materials/red",
         "material of the node 'b'"},
    };
    ff_scene *scene = scene_of(FAMILY);
    for (size_t at = 0; at < FF_COUNT(rows); at++) {
        ff_error error;
        ck_assert_ptr_null(try_scene(scene, rows[at].text, &error));
        assert_error(&error, rows[at].code, rows[at].pointer, rows[at].words);
        assert_scene_is(scene, FAMILY);
    }
    ff_scene_release(&scene);
}
END_TEST

START_TEST(references_are_checked_on_the_result) {
    ff_scene *scene = scene_of(FAMILY);
    patch_scene(&scene, "{'nodes':{'a':{'parent':'c'},'c':{'parent':'d'},'d':{}}}");
    ck_assert(ff_scene_uses_asset(scene, IMAGE_ID));
    patch_scene(&scene, "{'materials':null,'nodes':{'a':null,'b':null}}");
    assert_scene_is(scene, "{'nodes':{'c':{'parent':'d'},'d':{}}}");
    ck_assert(!ff_scene_uses_asset(scene, IMAGE_ID));
    ff_scene_release(&scene);
}
END_TEST

START_TEST(each_limit_allows_its_own_value_and_no_more) {
    limits.nodes = 2;
    limits.lights = 1;
    limits.instances = 3;
    limits.triangles = 1;
    ff_scene *scene = scene_of("{'nodes':{'a':{'instances':[{},{}]},'b':{'instances':[{}],"
                               "'mesh':{'positions':[0,0,0],'indices':[0,0,0]}}},"
                               "'lights':{'l':{'type':'point'}}}");
    static const refusal rows[] = {
        {"{'nodes':{'c':{}}}", FF_ERR_OVER_LIMIT, "/nodes", "more than 2 nodes"},
        {"{'lights':{'m':{'type':'point'}}}", FF_ERR_OVER_LIMIT, "/lights", "more than 1 lights"},
        {"{'nodes':{'b':{'instances':[{},{}]}}}", FF_ERR_OVER_LIMIT, "/nodes", "3 instances"},
        {"{'nodes':{'b':{'mesh':{'indices':[0,0,0,0,0,0]}}}}", FF_ERR_OVER_LIMIT,
         "/nodes/b/mesh/indices", "1 triangles"},
        // The count is refused before any item is read.
        {"{'nodes':{'x':0,'y':0,'z':0}}", FF_ERR_OVER_LIMIT, "/nodes", "2 nodes"},
        {"{'nodes':{'a':{'instances':[0,0,0,0]}}}", FF_ERR_OVER_LIMIT, "/nodes/a/instances", "3"},
    };
    for (size_t at = 0; at < FF_COUNT(rows); at++) {
        ff_error error;
        ck_assert_ptr_null(try_scene(scene, rows[at].text, &error));
        assert_error(&error, rows[at].code, rows[at].pointer, rows[at].words);
    }
    patch_scene(&scene, "{'nodes':{'c':{'instances':[{},{}]},'a':null}}");
    ff_scene_release(&scene);
}
END_TEST

START_TEST(patches_grow_a_scene_only_up_to_its_limit) {
    ff_scene *scene = scene_of("{'nodes':{'a':{'text':'1'}}}");
    limits.scene_bytes = ff_scene_size(scene) + 2;
    patch_scene(&scene, "{'nodes':{'a':{'text':'123'}}}");
    ff_error error;
    ck_assert_ptr_null(try_scene(scene, "{'nodes':{'a':{'text':'1234'}}}", &error));
    assert_error(&error, FF_ERR_OVER_LIMIT, "", "bytes of JSON");
    limits.scene_bytes = 1;
    patch_scene(&scene, "{'nodes':{'a':{'text':'12'}}}");
    ff_scene_release(&scene);
}
END_TEST

static bool count_change(void *count, ff_entry_kind kind, const char *name, ff_bytes record) {
    (void)kind;
    (void)name;
    (void)record;
    ++*(size_t *)count;
    return true;
}

static size_t count_changes(const ff_scene *before, const ff_scene *after) {
    size_t count = 0;
    ff_scene_diff(before, after, count_change, &count);
    return count;
}

static bool count_leaf(void *count, const ff_leaf *before, const ff_leaf *after) {
    (void)before;
    (void)after;
    ++*(size_t *)count;
    return true;
}

START_TEST(a_patch_reads_and_copies_only_the_entries_that_it_names) {
    enum { CHAIN = 20000 };
    ff_buffer text = {0};
    ff_buffer_append_text(&text, "{'nodes':{'n0':{}");
    for (int at = 1; at < CHAIN; at++) {
        ff_buffer_printf(&text, ",'n%d':{'parent':'n%d'}", at, at - 1);
    }
    ff_buffer_append_text(&text, "}}");
    ff_scene *scene = scene_of((char *)text.data);
    ck_assert_double_eq_tol((double)ff_scene_size(scene), (double)text.size, 10);
    ck_assert_uint_gt(ff_scene_memory(scene), CHAIN * sizeof(ff_leaf));

    cJSON *patch = json_of("{'nodes':{'n19000':{'scale':2},'n19999':null,'m':{'parent':'n19998'},"
                           "'n5':{'parent':'n4'}}}");
    ff_check check = ff_check_start(&sources);
    ff_error error;
    ff_scene *patched = ff_scene_apply(scene, patch, &check, &error);
    ff_assert_ok(patched, error);
    ck_assert_uint_lt(check.work, 500);
    size_t unshared = 0;
    ff_trie_diff(scene->entries, patched->entries, count_leaf, &unshared);
    ck_assert_uint_eq(unshared, 3);
    ck_assert_uint_eq(ff_scene_lineage(scene), ff_scene_lineage(patched));

    ck_assert_ptr_null(try_scene(scene, "{'nodes':{'n0':{'parent':'n19999'}}}", &error));
    assert_error(&error, FF_ERR_INVALID_VALUE, "/nodes/n0/parent", "cycle");
    ff_check_free(&check);
    cJSON_Delete(patch);
    ff_scene_release(&patched);
    ff_scene_release(&scene);
    ff_buffer_free(&text);
}
END_TEST

// The long way: merge the whole documents, then read the result.
static ff_scene *patch_whole(const ff_scene *scene, const cJSON *patch) {
    ff_buffer text = {0};
    ff_arena arena = {0};
    ff_error error;
    ff_scene_write(scene, &(ff_json_writer){&text}, NULL);
    cJSON *whole = json_of("%s", (char *)text.data);
    ff_scene *read =
        ff_scene_parse(ff_merge(&arena, &ff_scene_type, whole, patch), &sources, &error);
    cJSON_Delete(whole);
    ff_arena_free(&arena);
    ff_buffer_free(&text);
    return read;
}

START_TEST(random_patches_give_what_merging_whole_documents_gives) {
    uint64_t seed = 7;
    ff_scene *scene = scene_of("{}");
    int accepted = 0;
    for (int step = 0; step < 1500; step++) {
        cJSON *patch = random_patch(&seed);
        ff_error error;
        ff_scene *patched = ff_scene_patch(scene, patch, &sources, &error);
        ff_scene *expected = patch_whole(scene, patch);
        cJSON_Delete(patch);
        ck_assert_msg(!patched == !expected, "step %d", step);
        if (!patched) {
            continue;
        }
        accepted++;
        ff_buffer text = {0};
        ff_scene_write(expected, &(ff_json_writer){&text}, NULL);
        assert_scene_is(patched, (char *)text.data);
        ck_assert(ff_keep_ids(&expected, patched));
        ck_assert_uint_eq(count_changes(expected, patched), 0);
        ck_assert_uint_eq(count_changes(scene, expected), count_changes(scene, patched));
        ck_assert_uint_eq(ff_scene_memory(patched), ff_scene_memory(expected));
        ck_assert(ff_scene_uses_asset(patched, MODEL_ID) == !!strstr((char *)text.data, MODEL_ID));
        ff_buffer_free(&text);
        ff_scene_release(&expected);
        ff_scene_release(&scene);
        scene = patched;
    }
    ck_assert(accepted > 500 && accepted < 1400);
    ff_scene_release(&scene);
}
END_TEST

void ff_test_patches(TCase *tests) {
    tcase_add_checked_fixture(tests, reset_limits, NULL);
    tcase_add_test(tests, a_scene_is_written_as_it_came);
    tcase_add_test(tests, setting_an_alternative_removes_the_others);
    tcase_add_test(tests, a_refused_patch_changes_nothing);
    tcase_add_test(tests, references_are_checked_on_the_result);
    tcase_add_test(tests, each_limit_allows_its_own_value_and_no_more);
    tcase_add_test(tests, patches_grow_a_scene_only_up_to_its_limit);
    tcase_add_test(tests, a_patch_reads_and_copies_only_the_entries_that_it_names);
    tcase_add_test(tests, random_patches_give_what_merging_whole_documents_gives);
}
