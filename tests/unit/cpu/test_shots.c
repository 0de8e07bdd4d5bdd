// Whole pictures from the back end, at each width that the processor has.
#include "protocol/document/request.h"
#include "protocol/record/record.h"
#include "renderer/cpu/cpu.h"
#include "renderer/renderer.h"
#include "tests/unit/json_text.h"

enum { WIDTH = 270, HEIGHT = 150, PIXELS = WIDTH * HEIGHT };

#define REQUEST                                                                                    \
    "{'scene':{%s'nodes':{"                                                                        \
    "'floor':{'shape':'box','position':[0,-1.05,0],'scale':[60,0.1,60]},"                          \
    "'box':{'shape':'box','position':[-1,-0.5,0.5],'angles':[0,35,0]},"                            \
    "'ball':{'shape':'sphere','position':[0.6,-0.2,0.6],'scale':1.5,'material':{%s}}}},"           \
    "'camera':{'width':%d,'height':%d,'eye':[2,1.7,4],'target':[0,-0.2,0]},"                       \
    "'outputs':{'color':'raw','depth':'raw','id':'raw'},'effects':{%s}}"

typedef struct {
    const char *scene, *ball, *effects;
} look;

static const look LOOKS[] = {
    {"", "'color':'#c06030','metallic':1", "'background':'environment'"},
    {"'lights':{'sun':{'type':'directional','direction':[-1,-2,-1],'shadows':true},"
     "'lamp':{'type':'point','position':[1,2.5,1],'intensity':15,'shadows':true}},",
     "'color':[0.1,0.9,0.3,0.6],'double_sided':true", "'antialias':'high','outline':true"},
    {"", "'transmission':1,'roughness':0.2,'thickness':0.5",
     "'ambient_occlusion':true,'bloom':{'threshold':0.4}"}};

typedef struct {
    uint8_t color[PIXELS][4];
    float depth[PIXELS];
    uint32_t id[PIXELS];
} picture;

static ff_error error;

static bool put(void *world, ff_entry_kind kind, const char *name, ff_bytes record) {
    (void)kind;
    (void)name;
    return ff_world_put(world, ff_record_read_entry(record, &error), &error);
}

static uint32_t given_threads(void *count) {
    return *(uint32_t *)count;
}

// False if the processor or the build lacks the lanes.
static bool draw(const look *what, uint32_t lanes, uint32_t threads, picture *out) {
    ff_backend *backend;
    if (!ff_cpu_create(&(ff_cpu_desc){lanes, given_threads, &threads}, &backend, &error)) {
        ck_assert_int_eq(error.code, FF_ERR_UNSUPPORTED);
        return false;
    }
    cJSON *json = json_of(REQUEST, what->scene, what->ball, WIDTH, HEIGHT, what->effects);
    ff_request *request = ff_request_parse(json, &(ff_sources){0}, &error);
    ff_renderer *renderer;
    ff_assert_ok(request &&
                     ff_renderer_create(&(ff_renderer_desc){backend, "/nonexistent", 1 << 30},
                                        &renderer, &error),
                 error);
    ff_world *world = ff_renderer_create_world(renderer);
    ff_view *view = ff_request_view(request, 0, &error);
    ff_frame frame = {
        {[FF_OUTPUT_COLOR] = out->color, [FF_OUTPUT_DEPTH] = out->depth, [FF_OUTPUT_ID] = out->id}};
    ff_assert_ok(view && ff_scene_diff(NULL, request->scene, put, world) &&
                     ff_renderer_draw(renderer, world, view, &frame, &error) &&
                     ff_renderer_finish(renderer, &error),
                 error);
    ck_assert_uint_eq(frame.report.objects.count, 3);
    ff_arena_free(&frame.arena);
    free(view);
    ff_world_destroy(&world);
    ff_renderer_destroy(&renderer);
    backend->destroy(backend);
    ff_request_release(&request);
    cJSON_Delete(json);
    return true;
}

// Pixels that differ by more than rounding does.
static size_t count_unlike(const picture *a, const picture *b) {
    size_t count = 0;
    for (size_t at = 0; at < PIXELS; at++) {
        bool unlike = a->id[at] != b->id[at] || fabsf(a->depth[at] - b->depth[at]) > 1e-3F;
        for (int channel = 0; channel < 4; channel++) {
            unlike |= abs(a->color[at][channel] - b->color[at][channel]) > 2;
        }
        count += unlike;
    }
    return count;
}

START_TEST(threads_change_no_byte_and_lanes_change_little) {
    static picture narrowest;
    static picture alone;
    static picture shared;
    uint32_t least = 4;
    for (; !draw(&LOOKS[_i], least, 1, &narrowest); least *= 2) {
        ff_assert_ok(least < 16, error);
    }
    alone = narrowest;
    for (uint32_t lanes = least; lanes <= 16 && draw(&LOOKS[_i], lanes, 5, &shared); lanes *= 2) {
        ck_assert(lanes == least || draw(&LOOKS[_i], lanes, 1, &alone));
        ck_assert_mem_eq(&alone, &shared, sizeof alone);
        ck_assert_uint_lt(count_unlike(&alone, &narrowest), PIXELS / 1000);
    }
}
END_TEST

void ff_test_shots(TCase *tests) {
    tcase_add_loop_test(tests, threads_change_no_byte_and_lanes_change_little, 0, FF_COUNT(LOOKS));
}
