// Views in which nodes have other poses are drawn together, by as many calls as one of them takes.
#include <epoxy/egl.h>
#include <epoxy/gl.h>

#include "tests/unit/gl/fixture.h"

enum { WIDTH = 23, HEIGHT = 18, ROWS = 6, MOVED = 2 };

static const ff_output OUTPUTS[] = {FF_OUTPUT_COLOR, FF_OUTPUT_DEPTH, FF_OUTPUT_ID};

// The lights, more nodes, the effects, and more of the camera.
static const char *const LOOKS[][4] = {
    {"'sun':{'type':'directional','direction':[1,-2,-1],'shadows':{'resolution':128}},"
     "'spot':{'type':'spot','position':[0,3,0],'direction':[0,-1,0],'range':9,'intensity':9,"
     "'shadows':{'resolution':64}}",
     "", "'antialias':'high','tone_map':'aces'", ""},
    {"'own':{'type':'point','position':[0,2,2],'intensity':9,'relative_to':'object'}",
     ",'wire':{'parent':'a','line_width':3,'mesh':{'mode':'lines','positions':[0,0,0,2,1,0]}}",
     "'antialias':'none','background':'#204060'", ",'type':'orthographic','view_height':5"},
    {"", ",'pane':{'parent':'b','shape':'box','scale':1.3,'material':{'transmission':1}}",
     "'antialias':'fast','bloom':{'threshold':0.1},'outline':true,'ambient_occlusion':true", ""},
};

typedef struct {
    uint32_t planes[ROWS][FF_COUNT(OUTPUTS)][WIDTH * HEIGHT];
    size_t calls;
} results;

static ff_error error;
static size_t calls;
static PFNGLMULTIDRAWELEMENTSINDIRECTPROC real_draw;

static void count_draw(GLenum mode, GLenum type, const void *first, GLsizei count, GLsizei stride) {
    calls++;
    real_draw(mode, type, first, count, stride);
}

static ff_renderer *open_counting_renderer(void) {
    ff_renderer *renderer = open_renderer();
    real_draw =
        (PFNGLMULTIDRAWELEMENTSINDIRECTPROC)eglGetProcAddress("glMultiDrawElementsIndirect");
    epoxy_glMultiDrawElementsIndirect = count_draw;
    return renderer;
}

// Node a moves in every row, and b in every third. The camera moves in every other one.
static void draw_rows(ff_renderer *renderer, const ff_request *request, bool together,
                      results *out) {
    static const char *const names[MOVED] = {"a", "b"};
    double numbers[ROWS][MOVED][FF_POSE_NUMBERS] = {0};
    for (int row = 0; row < ROWS; row++) {
        int steps = row / 3;
        memcpy(numbers[row][0], (double[]){0.2 * row - 1, 0, 0, 0, 0.1 * row, 0, 1},
               sizeof numbers[row][0]);
        memcpy(numbers[row][1], (double[]){1, 0.3 * steps, 0, 0, 0, 0, 1}, sizeof numbers[row][1]);
    }
    ff_pose_table table = {.nodes = {names, MOVED},
                           .rows = ROWS,
                           .numbers = {**numbers, sizeof numbers / sizeof(double)}};
    ff_world *world = world_of(renderer, request);
    ff_assert_ok(ff_world_bind(world, &table, &error), error);
    ff_view *views[2] = {ff_request_view(request, 0, &error), ff_request_view(request, 1, &error)};
    ff_frame frames[ROWS] = {0};
    calls = 0;
    for (uint32_t at = 0; at < ROWS; at++) {
        uint32_t row = together ? at : ROWS - 1 - at;
        for (size_t output = 0; output < FF_COUNT(OUTPUTS); output++) {
            frames[row].planes[OUTPUTS[output]] = out->planes[row][output];
        }
        ff_world_take_row(world, row);
        ff_assert_ok(ff_renderer_draw(renderer, world, views[row / 2 % 2], &frames[row], &error) &&
                         (together || ff_renderer_finish(renderer, &error)),
                     error);
    }
    ff_assert_ok(ff_renderer_finish(renderer, &error), error);
    out->calls = calls;
    for (size_t row = 0; row < ROWS; row++) {
        ck_assert_uint_eq(frames[row].report.warnings.count, 0);
        ff_arena_free(&frames[row].arena);
    }
    free(views[0]);
    free(views[1]);
    ff_world_put_back(world);
    ff_world_destroy(&world);
}

static void draw_look(ff_renderer *renderer, const char *const look[4], bool together,
                      results *out) {
    cJSON *json = json_of(
        "{'scene':{'lights':{%s},'ambient':[0.3,0.3,0.3],'nodes':{'a':{'shape':'box'},"
        "'b':{'shape':'cone'},'floor':{'shape':'box','scale':[6,0.1,6],'position':[0,-1,0]}%s}},"
        "'outputs':{'color':'raw','depth':'raw','id':'raw'},'effects':{%s},"
        "'camera':{'width':%d,'height':%d,'eye':[1,2,4],'target':[0,0,0]%s},"
        "'views':[{},{'camera':{'eye':[-2,1,3]},'effects':{'exposure':2}}]}",
        look[0], look[1], look[2], WIDTH, HEIGHT, look[3]);
    ff_request *request = ff_request_parse(json, &(ff_sources){0}, &error);
    ff_assert_ok(request, error);
    draw_rows(renderer, request, together, out);
    ff_request_release(&request);
    cJSON_Delete(json);
}

START_TEST(rows_share_their_calls_and_equal_their_views_alone) {
    ff_renderer *renderer = open_counting_renderer();
    static results alone;
    static results together;
    draw_look(renderer, LOOKS[_i], false, &alone);
    // The atlas of shadows grows until it holds a batch.
    for (int round = 0; round < 3; round++) {
        draw_look(renderer, LOOKS[_i], true, &together);
        ck_assert_mem_eq(alone.planes, together.planes, sizeof alone.planes);
    }
    ck_assert_uint_le(together.calls, alone.calls / (ROWS - 1));
    for (size_t row = 1; row < ROWS; row++) {
        ck_assert_mem_ne(alone.planes[row][0], alone.planes[row - 1][0], sizeof **alone.planes);
    }
    ff_renderer_destroy(&renderer);
}
END_TEST

START_TEST(more_meshes_and_materials_take_no_more_calls) {
    ff_renderer *renderer = open_counting_renderer();
    static results drawn[2];
    for (int many = 0; many < 2; many++) {
        ff_buffer nodes = {0};
        for (int at = 0; at < (many ? 300 : 2); at++) {
            ff_buffer_printf(&nodes,
                             ",'n%d':{'mesh':{'positions':[0,0,1,1,0,1,%g,1,1]},"
                             "'material':{'roughness':%g,'double_sided':%s}}",
                             at, at * 0.01, at * 0.003, at % 2 ? "true" : "false");
        }
        const char *look[] = {"", (const char *)nodes.data, "'antialias':'none'", ""};
        draw_look(renderer, look, true, &drawn[many]);
        ff_buffer_free(&nodes);
    }
    ck_assert_uint_eq(drawn[1].calls, drawn[0].calls);
    ck_assert_mem_ne(drawn[1].planes, drawn[0].planes, sizeof drawn->planes);
    ff_renderer_destroy(&renderer);
}
END_TEST

void ff_test_poses(TCase *tests) {
    tcase_add_loop_test(tests, rows_share_their_calls_and_equal_their_views_alone, 0,
                        FF_COUNT(LOOKS));
    tcase_add_test(tests, more_meshes_and_materials_take_no_more_calls);
}
