#include "clients/cli/bench/batches.h"

#include "clients/cli/bench/subjects.h"
#include "clients/cli/local/files.h"
#include "clients/cli/local/terminal.h"
#include "clients/cli/remote/batch.h"
#include "protocol/pose_table.h"

#define UNDRAWN_RENDERER "Drawing switched off"

enum { MOVERS_A_LINE = 5 };

typedef struct {
    const cJSON *request;
    ff_bytes table;
    ff_view_cost *cost;
} trial;

// Each wanders about its place in a grid, and turns. All rows so show much the same.
static void write_pose(size_t row, size_t mover, float pose[FF_POSE_NUMBERS]) {
    double phase = (double)(row + 3 * mover);
    size_t line = mover / MOVERS_A_LINE;
    double numbers[] = {(double)(mover % MOVERS_A_LINE) - 2 + 0.2 * sin(phase),
                        0.4 + 0.1 * sin(2 * phase),
                        (double)line - 1.5 + 0.2 * cos(phase),
                        sin(phase),
                        cos(3 * phase),
                        sin(5 * phase),
                        1};
    for (size_t at = 0; at < FF_POSE_NUMBERS; at++) {
        pose[at] = (float)numbers[at];
    }
}

// A floor, and the movers as the first row has them. Their names are added to `names`.
static const cJSON *make_scene(ff_trees *trees, cJSON *names) {
    static const char *const shapes[] = {"box", "cylinder", "cone", "capsule"};
    cJSON *nodes = ff_tree_container(trees, false);
    ff_tree_add(trees, nodes, "floor",
                ff_tree_literal(trees, "{\"shape\":\"box\",\"scale\":[8,0.1,8]}"));
    for (size_t mover = 0; mover < FF_BENCH_MOVERS; mover++) {
        float pose[FF_POSE_NUMBERS];
        write_pose(0, mover, pose);
        const char *name = ff_tree_printf(trees, "mover-%zu", mover);
        const char *node = ff_tree_printf(
            trees,
            "{\"shape\":\"%s\",\"scale\":0.5,\"position\":[%g,%g,%g],\"rotation\":[%g,%g,%g,%g]}",
            shapes[mover % FF_COUNT(shapes)], pose[0], pose[1], pose[2], pose[3], pose[4], pose[5],
            pose[6]);
        ff_tree_add(trees, nodes, name, node ? ff_tree_literal(trees, node) : NULL);
        ff_tree_add(trees, names, NULL, ff_tree_text(trees, name));
    }
    return ff_sunlit_scene(trees, &(ff_bench_subject){.nodes = nodes});
}

static const cJSON *make_request(ff_trees *trees, const double size[2], cJSON *names) {
    const cJSON *request =
        ff_tree_literal(trees, "{\"camera\":{\"eye\":[0,4,5],\"target\":[0,0,0]},"
                               "\"outputs\":{\"color\":\"raw\",\"depth\":\"raw\"}}");
    request = ff_tree_set(trees, request, "/camera/width", ff_tree_number(trees, size[0]));
    request = ff_tree_set(trees, request, "/camera/height", ff_tree_number(trees, size[1]));
    request = ff_tree_replace(trees, request, "rows", ff_tree_number(trees, FF_BENCH_ROWS));
    return ff_tree_replace(trees, request, "scene", make_scene(trees, names));
}

static bool drop_stack(void *context, const ff_received_stack *stack, ff_error *error) {
    (void)context;
    (void)stack;
    (void)error;
    return true;
}

static bool read_worker_seconds(ff_remote *remote, double *seconds, ff_error *error) {
    cJSON *info = ff_remote_call_json(remote, &(ff_call){"GET", "/v1/info"}, error);
    *seconds = 0;
    FF_JSON_EACH(worker, ff_json_member(info, "workers")) {
        *seconds += ff_tree_get_number(worker, "/cpu_seconds", 0);
    }
    bool answered = info != NULL;
    cJSON_Delete(info);
    return answered;
}

static bool run_trial(ff_remote *remote, const trial *one, ff_error *error) {
    double before;
    double after;
    if (!read_worker_seconds(remote, &before, error)) {
        return false;
    }
    double start = ff_now();
    if (!ff_render_batch(remote, one->request, one->table, drop_stack, NULL, error)) {
        return false;
    }
    one->cost->seconds = fmin(one->cost->seconds, (ff_now() - start) / FF_BENCH_ROWS);
    if (!read_worker_seconds(remote, &after, error)) {
        return false;
    }
    one->cost->worker_seconds = fmin(one->cost->worker_seconds, (after - before) / FF_BENCH_ROWS);
    return true;
}

bool ff_measure_batches(ff_remote *remote, const double size[2], double seconds,
                        ff_batch_costs *costs, ff_error *error) {
    enum { LEAST_ROUNDS = 2 }; // the first compiles shaders
    ff_trees trees = {0};
    typedef float row_of_poses[FF_BENCH_MOVERS][FF_POSE_NUMBERS];
    row_of_poses *table = FF_NEW(&trees.arena, row_of_poses, FF_BENCH_ROWS);
    trees.failed |= !table;
    for (size_t row = 0; table && row < FF_BENCH_ROWS; row++) {
        for (size_t mover = 0; mover < FF_BENCH_MOVERS; mover++) {
            write_pose(row, mover, table[row][mover]);
        }
    }
    cJSON *names = ff_tree_container(&trees, true);
    const cJSON *request = make_request(&trees, size, names);
    const trial still = {request, {0}, &costs->still};
    const trial moving = {ff_tree_replace(&trees, request, "nodes", names),
                          {(const uint8_t *)table, FF_BENCH_ROWS * sizeof *table},
                          &costs->moving};
    costs->still = costs->moving = (ff_view_cost){INFINITY, INFINITY};
    bool ok = ff_trees_check(&trees, error);
    double end = ff_now() + 2 * seconds;
    for (size_t round = 0; ok && (round < LEAST_ROUNDS || ff_now() < end); round++) {
        ok = run_trial(remote, &still, error) && run_trial(remote, &moving, error);
    }
    ff_trees_free(&trees);
    return ok;
}

// False too if there is no device 0.
static bool draws_nothing(ff_remote *remote) {
    ff_error ignored;
    ff_answer answer;
    ff_call call = {"POST", "/v1/render",
                    ff_text_bytes("{\"scene\":{},\"camera\":{\"width\":1,\"height\":1}}")};
    bool started = ff_remote_attempt(remote, &call, &answer, &ignored);
    ff_buffer_free(&answer.body);
    cJSON *info =
        started ? ff_remote_call_json(remote, &(ff_call){"GET", "/v1/info"}, &ignored) : NULL;
    const cJSON *worker = cJSON_GetArrayItem(ff_json_member(info, "workers"), 0);
    bool obeys = strstr(ff_tree_get_text(worker, "/renderer", ""), UNDRAWN_RENDERER) != NULL;
    cJSON_Delete(info);
    return obeys;
}

bool ff_measure_batches_undrawn(const ff_arguments *arguments, const double size[2], double seconds,
                                ff_batch_costs *costs, bool *measured, ff_error *error) {
    // Under another name, llvmpipe is taken for a GPU.
    ff_private_daemon_desc daemon = {
        .flags = (const char *const[]){"--device=0", "--workers=1", NULL},
        .variables =
            (const char *const[]){"GALLIUM_NOOP=1", "force_gl_renderer=" UNDRAWN_RENDERER, NULL}};
    ff_remote *remote = ff_remote_open_with(arguments, 1, daemon, error);
    *measured = remote && draws_nothing(remote);
    bool ok = remote && (!*measured || ff_measure_batches(remote, size, seconds, costs, error));
    ff_remote_close(&remote);
    return ok;
}
