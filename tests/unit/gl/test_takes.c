// A worker on a GPU starts many views before it finishes them. That must change no byte.
#include <epoxy/gl.h>

#include "tests/unit/gl/fixture.h"

enum { SIDE = 24, VIEWS = 7, GROUPED_VIEW = 3, FAULTY_VIEW = 4 };

#define REQUEST                                                                                    \
    "{'scene':{'lights':{},'ambient':[1,1,1],'nodes':{'hud':{'space':'view'},"                     \
    "'a':{'shape':'box','group':'g'},'b':{'shape':'quad','space':'billboard','position':[1,0,0]}," \
    "'c':{'shape':'quad','space':'pixel','scale':3}}},"                                            \
    "'outputs':{'color':'raw','distance':'raw','id':'raw'},'effects':{'antialias':'none'},"        \
    "'camera':{'width':24,'height':24},'views':[{},{'camera':{'orbit':{'azimuth':99}}},"           \
    "{'camera':{'type':'equirectangular'}},{},{'camera':{'node':'hud','axes':'opencv'}},"          \
    "{'insets':[{'viewport':[0,0,9,9]}]},{'camera':{'fov_y':99}}]}"

typedef struct {
    uint32_t planes[VIEWS][3][SIDE * SIDE];
    size_t objects[VIEWS];
} results;

static ff_error error;

static void draw_all(ff_renderer *renderer, const ff_request *request, bool batched, results *out) {
    ff_world *world = world_of(renderer, request);
    static const char *const groups[] = {"g"};
    ff_view *views[VIEWS];
    ff_frame frames[VIEWS];
    for (size_t at = 0; at < VIEWS; at++) {
        views[at] = ff_request_view(request, at, &error);
        views[at]->groups = at == GROUPED_VIEW ? (ff_names){groups, 1} : (ff_names){0};
        frames[at] = (ff_frame){{[FF_OUTPUT_COLOR] = out->planes[at][0],
                                 [FF_OUTPUT_DISTANCE] = out->planes[at][1],
                                 [FF_OUTPUT_ID] = out->planes[at][2]}};
        bool drawn = ff_renderer_draw(renderer, world, views[at], &frames[at], &error);
        ff_assert_ok(drawn == (at != FAULTY_VIEW), error);
        ff_assert_ok(batched || ff_renderer_finish(renderer, &error), error);
    }
    ff_assert_ok(ff_renderer_finish(renderer, &error), error);
    for (size_t at = 0; at < VIEWS; at++) {
        out->objects[at] = frames[at].report.objects.count;
        ff_arena_free(&frames[at].arena);
        free(views[at]);
    }
    ff_world_destroy(&world);
}

START_TEST(views_come_out_the_same_in_a_batch_and_alone) {
    cJSON *json = json_of(REQUEST);
    ff_request *request = ff_request_parse(json, &(ff_sources){0}, &error);
    ff_assert_ok(request, error);
    ff_renderer *renderer = open_renderer();
    static results alone;
    static results batched;
    draw_all(renderer, request, false, &alone);
    draw_all(renderer, request, true, &batched);
    ck_assert_mem_eq(&alone, &batched, sizeof alone);
    ck_assert_uint_eq(batched.objects[0], 2);
    ck_assert_uint_eq(batched.objects[GROUPED_VIEW], 1);
    ff_renderer_destroy(&renderer);
    ff_request_release(&request);
    cJSON_Delete(json);
}
END_TEST

START_TEST(a_complaint_of_the_driver_fails_the_view) {
    ff_renderer *renderer = open_renderer();
    glDebugMessageInsert(GL_DEBUG_SOURCE_THIRD_PARTY, GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR, 1,
                         GL_DEBUG_SEVERITY_LOW, -1, "a hazard");
    cJSON *json = json_of("{'scene':{},'camera':{'width':1,'height':1},'outputs':{'depth':'raw'}}");
    ff_request *request = ff_request_parse(json, &(ff_sources){0}, &error);
    ff_world *world = world_of(renderer, request);
    ff_view *view = ff_request_view(request, 0, &error);
    float depth;
    ff_frame frame = {{[FF_OUTPUT_DEPTH] = &depth}};
    ck_assert(!ff_renderer_draw(renderer, world, view, &frame, &error));
    assert_error(&error, FF_ERR_INTERNAL, "", "a hazard");
    ff_renderer_finish(renderer, &error);
    ff_assert_ok(ff_renderer_draw(renderer, world, view, &frame, &error) &&
                     ff_renderer_finish(renderer, &error),
                 error);
    ff_arena_free(&frame.arena);
    free(view);
    ff_world_destroy(&world);
    ff_renderer_destroy(&renderer);
    ff_request_release(&request);
    cJSON_Delete(json);
}
END_TEST

void ff_test_takes(TCase *tests) {
    tcase_add_test(tests, a_complaint_of_the_driver_fails_the_view);
    tcase_add_test(tests, views_come_out_the_same_in_a_batch_and_alone);
}
