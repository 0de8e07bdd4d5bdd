// A request's top level, its views, and the requests of streams.
#include "protocol/record/record.h"
#include "tests/unit/document/documents.h"

START_TEST(a_bare_request_is_one_png) {
    ff_request *request = request_of("{'scene':{}}");
    ck_assert(request->view_count == 1 &&
              ff_request_delivery(request, 0)->outputs == FF_BIT(FF_OUTPUT_COLOR));
    ck_assert_int_eq(ff_request_delivery(request, 0)->encodings[FF_OUTPUT_COLOR].format,
                     FF_FORMAT_PNG);
    ck_assert(!request->scene_name && !request->tag && request->timeout == 0);
    ff_request_release(&request);
}
END_TEST

START_TEST(the_top_level_arrives) {
    ff_request *request = request_of(
        "{'scene':'hall','timeout':2.5,'tag':{'ns':1712345678901234567,'x':[null]},'groups':['g'],"
        "'pick':[[639,479]],'annotations':true,'outputs':{'depth':'png','id':'npy',"
        "'distance':{'format':'png','scale':256},'position':{'format':'ply','frame':'camera'}}}");
    ck_assert_str_eq(request->scene_name, "hall");
    ck_assert_str_eq(request->tag, "{\"ns\":1712345678901234567,\"x\":[null]}");
    ck_assert(request->timeout == 2.5 &&
              !(ff_request_delivery(request, 0)->outputs & FF_BIT(FF_OUTPUT_COLOR)));
    ck_assert_double_eq(ff_request_delivery(request, 0)->encodings[FF_OUTPUT_DEPTH].scale, 1000);
    ck_assert_double_eq(ff_request_delivery(request, 0)->encodings[FF_OUTPUT_DISTANCE].scale, 256);
    ff_error error;
    ff_view *view = ff_request_view(request, 0, &error);
    ck_assert_uint_eq(view->outputs,
                      ff_request_delivery(request, 0)->outputs | FF_BIT(FF_OUTPUT_COLOR));
    ck_assert(view->camera_frame == FF_BIT(FF_OUTPUT_POSITION) && view->annotations.enabled);
    ck_assert(view->picks.count == 1 && view->picks.items[0].y == 479);
    ck_assert_str_eq(view->groups.items[0], "g");
    free(view);
    ff_request_release(&request);
}
END_TEST

START_TEST(best_quality_raises_only_defaults) {
    ff_request *request =
        request_of("{'scene':{},'quality':'best','views':[{},{'effects':{'antialias':'none'}}],"
                   "'outputs':{'color':'webp','outline':{'format':'webp','quality':50}}}");
    const ff_encoding *encodings = ff_request_delivery(request, 0)->encodings;
    ck_assert(encodings[FF_OUTPUT_COLOR].lossless && !encodings[FF_OUTPUT_OUTLINE].lossless);
    ck_assert_uint_eq(encodings[FF_OUTPUT_OUTLINE].quality, 50);
    for (size_t index = 0; index < 2; index++) {
        ff_error error;
        ff_view *view = ff_request_view(request, index, &error);
        ck_assert(view->effects.best);
        ck_assert_int_eq(view->effects.antialias, index ? FF_ANTIALIAS_NONE : FF_ANTIALIAS_BEST);
        free(view);
    }
    ff_request_release(&request);
}
END_TEST

START_TEST(a_views_patch_is_its_own) {
    ff_request *request =
        request_of("{'scene':'hall','patch':{'nodes':{'robot':null}},'views':[{'patch':{'nodes':"
                   "{'box':null,'rig':{}}},'camera':{'node':'rig','axes':'opencv'}},{}]}");
    static const char *const expected[] = {"{'nodes':{'rig':{}}}",
                                           "{'nodes':{'box':{'shape':'box'}}}"};
    for (size_t index = 0; index < FF_COUNT(expected); index++) {
        ff_error error;
        ff_scene *scene = ff_request_scene(request, index, &error);
        assert_scene_is(scene, expected[index]);
        ff_scene_release(&scene);
    }
    ff_request_release(&request);
}
END_TEST

START_TEST(a_wrong_request_is_refused) {
    static const refusal scenes[] = {
        {"[]", FF_ERR_INVALID_VALUE, "", "an object"},
        {"{}", FF_ERR_MISSING_FIELD, "/scene", "required"},
        {"{'scene':1}", FF_ERR_INVALID_VALUE, "/scene", "a string or an object"},
        {"{'scene':'attic'}", FF_ERR_NOT_FOUND, "/scene", "attic"},
        {"{'scene':{'nodes':{'a':{'id':-1}}}}", FF_ERR_INVALID_VALUE, "/scene/nodes/a/id", "id"},
    };
    static const refusal rows[] = {
        {"'output':{}", FF_ERR_UNKNOWN_FIELD, "/output", "'outputs'"},
        {"'window':2", FF_ERR_UNKNOWN_FIELD, "/window", "window"},
        {"'outputs':{}", FF_ERR_INVALID_VALUE, "/outputs", "empty"},
        {"'outputs':{'normals':'npy'}", FF_ERR_UNKNOWN_FIELD, "/outputs/normals", "'normal'"},
        {"'outputs':{'color':'jpg'}", FF_ERR_INVALID_VALUE, "/outputs/color", "'jpeg'"},
        {"'outputs':{'depth':'jpeg'}", FF_ERR_INVALID_VALUE, "/outputs/depth", "these can: raw"},
        {"'outputs':{'color':{'quality':5}}", FF_ERR_MISSING_FIELD, "/outputs/color/format", ""},
        {"'outputs':{'id':{'format':'raw','frame':'camera'}}", FF_ERR_INVALID_VALUE,
         "/outputs/id/frame", "'normal'"},
        {"'outputs':{'window_depth':'raw'}", FF_ERR_MISSING_FIELD, "/camera/far", "window_depth"},
        {"'outputs':{'color':'webp'},'camera':{'width':16384}", FF_ERR_INVALID_VALUE,
         "/camera/width", "16383"},
        {"'timeout':0", FF_ERR_INVALID_VALUE, "/timeout", "above 0"},
        {"'pick':[[0,0],[0,480]]", FF_ERR_INVALID_VALUE, "/pick/1", "640x480"},
        {"'patch':{'up':1}", FF_ERR_INVALID_VALUE, "/patch/up", "'z'"},
        {"'views':[]", FF_ERR_INVALID_VALUE, "/views", "empty"},
        {"'views':[{},null]", FF_ERR_INVALID_VALUE, "/views/1", "an object"},
        {"'views':[{'eye':[0,0,1]}]", FF_ERR_UNKNOWN_FIELD, "/views/0/eye", "eye"},
        {"'views':[{},{'patch':{'up':1}}]", FF_ERR_INVALID_VALUE, "/views/1/patch/up", "'z'"},
        {"'camera':{'viewport':[0,0,9,9]},'views':[{},{'camera':{'width':8}}]",
         FF_ERR_INVALID_VALUE, "/camera/viewport", "(in view 1)"},
        {"'views':[{'insets':[{}]}]", FF_ERR_MISSING_FIELD, "/views/0/insets/0/viewport", "inset"},
        {"'insets':[{'viewport':[640,0,1,1]}]", FF_ERR_INVALID_VALUE, "/insets/0/viewport", "640"},
        {"'views':[{},{},{}]", FF_ERR_OVER_LIMIT, "/views", "more than 2 views"},
    };
    limits.views = 2;
    for (size_t at = 0; at < FF_COUNT(scenes); at++) {
        assert_request_refused("%s", "", &scenes[at]);
    }
    for (size_t at = 0; at < FF_COUNT(rows); at++) {
        assert_request_refused("{'scene':'hall',%s}", "", &rows[at]);
    }
}
END_TEST

START_TEST(a_record_that_is_cut_or_longer_is_refused) {
    ff_view *view = view_of("'camera':{'node':'robot','part':'arm'},'insets':[{'viewport':"
                            "[0,0,1,1],'node':'box','axes':'opencv'}]");
    view->groups = (ff_names){(const char *[]){"one", ""}, 2};
    ff_buffer record = {0};
    ff_record_write_view(&record, view);
    for (size_t size = 1; size <= record.size + 1; size++) {
        uint8_t *copy = memcpy(malloc(size), record.data, size);
        ff_error error;
        ff_view *read = ff_record_read_view((ff_bytes){copy, size}, &error);
        ck_assert((read != NULL) == (size == record.size));
        ck_assert(!read || (strcmp(read->insets.items[0].node, "box") == 0 &&
                            strcmp(read->groups.items[0], "one") == 0));
        free(read);
        free(copy);
    }
    ff_buffer_free(&record);
    free(view);
}
END_TEST

static ff_request *stream_of(const char *text) {
    cJSON *json = json_of("%s", text);
    ff_error error;
    ff_request *stream = ff_request_parse_stream(json, &sources, &error);
    ff_assert_ok(stream, error);
    cJSON_Delete(json);
    return stream;
}

// Takes `update` over.
static bool try_update(ff_request **stream, cJSON *update, ff_error *error) {
    ff_request *next = ff_request_update(*stream, update, &sources, error);
    cJSON_Delete(update);
    if (next) {
        ff_request_release(stream);
        *stream = next;
    }
    return next != NULL;
}

static void update(ff_request **stream, const char *text) {
    ff_error error;
    ff_assert_ok(try_update(stream, json_of("%s", text), &error), error);
}

static ff_request *rebased(const ff_request *stream, const char *text, ff_error *error) {
    ff_scene *revision = scene_of(text);
    ff_request *moved = ff_request_rebase(stream, revision, &sources, error);
    ff_scene_release(&revision);
    return moved;
}

START_TEST(an_update_merges_into_a_streams_request) {
    ff_request *stream = stream_of("{'scene':{'nodes':{'a':{}}},'outputs':{'color':'jpeg'},"
                                   "'camera':{'width':9,'orbit':{}}}");
    ck_assert_uint_eq(stream->window, 2);
    update(&stream, "{'stream':1,'window':5,'tag':7,'camera':{'eye':[0,0,1],'target':[0,0,0]},"
                    "'outputs':{'color':null,'id':'raw'},'scene':{'nodes':{'b':{}}}}");
    ff_error error;
    ck_assert(!try_update(&stream, json_of("{'camera':{'hieght':null}}"), &error));
    assert_error(&error, FF_ERR_UNKNOWN_FIELD, "/camera/hieght", "'height'");
    ff_view *view = ff_request_view(stream, 0, &error);
    ck_assert(view->camera.width == 9 && view->camera.pose == FF_POSE_LOOK_AT);
    ck_assert(stream->window == 5 &&
              ff_request_delivery(stream, 0)->outputs == FF_BIT(FF_OUTPUT_ID));
    ck_assert_str_eq(stream->tag, "7");
    assert_scene_is(stream->scene, "{'nodes':{'a':{},'b':{}}}");
    free(view);
    ff_request_release(&stream);
}
END_TEST

START_TEST(a_streams_patches_add_up_and_follow_the_stored_scene) {
    ff_request *stream = stream_of("{'scene':'hall','patch':{'nodes':{'box':{'scale':2}}}}");
    update(&stream, "{'patch':{'nodes':{'robot':null,'lid':{'parent':'box'}}}}");
    update(&stream, "{'tag':1}");
    assert_scene_is(stream->scene,
                    "{'nodes':{'box':{'shape':'box','scale':2},'lid':{'parent':'box'}}}");
    ff_error error;
    ff_request *moved = rebased(stream, "{'nodes':{'robot':{},'box':{'id':3},'c':{}}}", &error);
    assert_scene_is(moved->scene,
                    "{'nodes':{'box':{'id':3,'scale':2},'c':{},'lid':{'parent':'box'}}}");
    ff_request_release(&moved);
    ck_assert_ptr_null(rebased(stream, "{'nodes':{'robot':{},'c':{'parent':'robot'}}}", &error));
    assert_error(&error, FF_ERR_UNKNOWN_REFERENCE, "/patch/nodes/robot", "parent");
    update(&stream, "{'patch':null}");
    assert_scene_is(stream->scene, HALL);
    ff_request_release(&stream);
}
END_TEST

static bool complain_of_change(void *context, ff_entry_kind kind, const char *name,
                               ff_bytes record) {
    (void)record;
    ck_abort_msg("step %d: entry \"%s\" of kind %d differs", *(int *)context, name, kind);
    return false;
}

START_TEST(random_patches_replay_to_the_same_scene) {
    static const char stored[] =
        "{'up':'z','materials':{'m':{'metallic':0,'ior':2}},'lights':{'l':{'type':'spot','range':1}"
        "},"
        "'nodes':{'n0':{'shape':'cone','angles':[1,1,1],'scale':9,'material':{'ior':2}},"
        "'n4':{'parent':'n0','id':4},'n8':{'matrix':" IDENTITY ",'material':'m'}}}";
    uint64_t seed = 3;
    ff_request *stream = NULL;
    for (int step = 0; step < 1000; step++) {
        ff_error error;
        if (step % 20 == 0) {
            ff_request_release(&stream);
            ff_request *first = stream_of("{'scene':'hall'}");
            stream = rebased(first, stored, &error);
            ff_request_release(&first);
        }
        cJSON *change = cJSON_CreateObject();
        cJSON_AddItemToObject(change, "patch", random_patch(&seed));
        try_update(&stream, change, &error);
        ff_request *moved = rebased(stream, stored, &error);
        ff_assert_ok(moved, error);
        ff_scene_diff(stream->scene, moved->scene, complain_of_change, &step);
        ff_request_release(step % 3 ? &moved : &stream);
        stream = stream ? stream : moved;
    }
    ff_request_release(&stream);
}
END_TEST

void ff_test_requests(TCase *tests) {
    tcase_add_checked_fixture(tests, reset_limits, NULL);
    tcase_add_test(tests, a_bare_request_is_one_png);
    tcase_add_test(tests, the_top_level_arrives);
    tcase_add_test(tests, best_quality_raises_only_defaults);
    tcase_add_test(tests, a_views_patch_is_its_own);
    tcase_add_test(tests, a_wrong_request_is_refused);
    tcase_add_test(tests, a_record_that_is_cut_or_longer_is_refused);
    tcase_add_test(tests, an_update_merges_into_a_streams_request);
    tcase_add_test(tests, a_streams_patches_add_up_and_follow_the_stored_scene);
    tcase_add_test(tests, random_patches_replay_to_the_same_scene);
}
