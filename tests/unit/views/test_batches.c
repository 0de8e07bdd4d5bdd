// A worker on a GPU starts many views before it finishes them. That must change no byte.
#include "protocol/document/request.h"
#include "protocol/record/record.h"
#include "renderer/gl/backend.h"
#include "renderer/renderer.h"
#include "tests/unit/json_text.h"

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

static bool put(void *world, ff_entry_kind kind, const char *name, ff_bytes record) {
    (void)kind;
    (void)name;
    return ff_world_put(world, ff_record_read_entry(record, &error), &error);
}

static void draw_all(ff_renderer *renderer, const ff_request *request, bool batched, results *out) {
    ff_world *world = ff_renderer_create_world(renderer);
    ff_assert_ok(ff_scene_diff(NULL, request->scene, put, world), error);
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

// It stays open: once Mesa is unloaded, what it keeps for good looks leaked.
static ff_backend *backend;

static bool open_any_device(void) {
    for (uint32_t index = 0; index < FF_MAX_DEVICES; index++) {
        if (ff_gl_create(index, &backend, &error)) {
            return true;
        }
    }
    return false;
}

START_TEST(views_come_out_the_same_in_a_batch_and_alone) {
    cJSON *json = json_of(REQUEST);
    ff_request *request = ff_request_parse(json, &(ff_sources){0}, &error);
    ff_renderer *renderer;
    ff_assert_ok(request && open_any_device() &&
                     ff_renderer_create(&(ff_renderer_desc){backend, "/nonexistent", 1 << 30},
                                        &renderer, &error),
                 error);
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

void ff_test_batches(TCase *tests) {
    tcase_add_test(tests, views_come_out_the_same_in_a_batch_and_alone);
}
