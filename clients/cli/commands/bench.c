// farframe bench.
#include "clients/cli/bench/batches.h"
#include "clients/cli/bench/measure.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/local/draft.h"
#include "clients/cli/local/terminal.h"
#include "clients/cli/remote/assets.h"

enum { MANY_LIGHTS = 256, FIELD_OF_VIEW = 60 };

typedef struct {
    const char *name;
    uint32_t width, height;
    const char *outputs;
} workload;

// The lights are measured with the first.
static const workload workloads[] = {
    {"rgbd", 640, 480, "{\"color\":\"raw\",\"depth\":\"raw\"}"},
    {"sensor", 128, 128, "{\"color\":\"raw\",\"depth\":\"raw\"}"},
    {"depth", 640, 480, "{\"depth\":\"raw\"}"},
    {"jpeg", 512, 512, "{\"color\":\"jpeg\"}"},
};

static const ff_flag flags[] = {
    {"built-in", FF_FLAG_CHOICE, FF_BUILT_IN_SUBJECTS, "Only this scene; not with a model"},
    {"only", FF_FLAG_CHOICE, "frames|lights|requests|batch", "Only this part"},
    {"inside", FF_FLAG_SWITCH, NULL, "Walk through the model, such as a building, not around it"},
    {"size", FF_FLAG_SIZE, "WxH", "In place of each workload's own size"},
    {"seconds", FF_FLAG_NUMBER, "SECONDS", "How long each figure is measured (1)"},
    {"json", FF_FLAG_SWITCH, NULL, "Print JSON in place of the table"},
    FF_ENTRY_FLAG,
    FF_ROOT_FLAG,
    {0}};

typedef struct {
    ff_remote *remote;
    const ff_arguments *arguments;
    double seconds;
    bool prints_table;
    ff_trees trees;
    cJSON *report;
    ff_error *error;
} bench;

static workload choose_workload(const bench *b, size_t index) {
    workload work = workloads[index];
    double size[2];
    if (ff_tree_read_numbers(ff_flag_value(b->arguments, "size"), size, FF_COUNT(size))) {
        work.width = (uint32_t)size[0];
        work.height = (uint32_t)size[1];
    }
    return work;
}

static bool wants(const bench *b, const char *part) {
    const char *only = ff_flag_text(b->arguments, "only");
    return !only || strcmp(only, part) == 0;
}

static bool measure(bench *b, const ff_bench_subject *subject, const cJSON *scene, workload work,
                    double *rate) {
    ff_trees *trees = &b->trees;
    cJSON *camera = ff_tree_container(trees, false);
    ff_tree_add_number(trees, camera, "width", work.width);
    ff_tree_add_number(trees, camera, "height", work.height);
    ff_tree_add_number(trees, camera, "fov_y", FIELD_OF_VIEW);
    cJSON *request = ff_tree_container(trees, false);
    ff_tree_add(trees, request, "scene", scene);
    ff_tree_add(trees, request, "camera", camera);
    ff_tree_add(trees, request, "outputs", ff_tree_literal(trees, work.outputs));
    return ff_trees_check(trees, b->error) &&
           ff_measure_frames(b->remote, subject, request, b->seconds, rate, b->error);
}

static bool measure_frames(bench *b, const ff_bench_subject *subjects, size_t count) {
    ff_trees *trees = &b->trees;
    cJSON *rows = ff_tree_container(trees, true);
    if (b->prints_table) {
        ff_print("%-24s %-8s %9s %10s", "scene", "workload", "size", "frames/s");
    }
    for (const ff_bench_subject *subject = subjects; subject < subjects + count; subject++) {
        for (size_t i = 0; i < FF_COUNT(workloads); i++) {
            workload work = choose_workload(b, i);
            double rate;
            if (!measure(b, subject, ff_sunlit_scene(trees, subject), work, &rate)) {
                return false;
            }
            cJSON *row = ff_tree_container(trees, false);
            ff_tree_add(trees, row, "scene", ff_tree_text(trees, subject->name));
            ff_tree_add(trees, row, "workload", ff_tree_text(trees, work.name));
            ff_tree_add_number(trees, row, "width", work.width);
            ff_tree_add_number(trees, row, "height", work.height);
            ff_tree_add_number(trees, row, "frames_per_second", rate);
            ff_tree_add(trees, rows, NULL, row);
            if (b->prints_table) {
                ff_print("%-24s %-8s %5ux%-3u %10.1f", subject->name, work.name, work.width,
                         work.height, rate);
            }
        }
    }
    ff_tree_add(trees, b->report, "frames", rows);
    return true;
}

// The ratio is the cost of the second over that of the first.
static void report_pair(bench *b, const char *part, const char *const names[2],
                        const double rates[2]) {
    cJSON *pair = ff_tree_container(&b->trees, false);
    ff_tree_add_number(&b->trees, pair, names[0], rates[0]);
    ff_tree_add_number(&b->trees, pair, names[1], rates[1]);
    ff_tree_add_number(&b->trees, pair, "cost_ratio", rates[0] / rates[1]);
    ff_tree_add(&b->trees, b->report, part, pair);
}

static bool measure_lights(bench *b, const ff_bench_subject *subject) {
    workload work = choose_workload(b, 0);
    double rates[2];
    if (!measure(b, subject, ff_lamplit_scene(&b->trees, subject, 1), work, &rates[0]) ||
        !measure(b, subject, ff_lamplit_scene(&b->trees, subject, MANY_LIGHTS), work, &rates[1])) {
        return false;
    }
    report_pair(b, "lights", (const char *[]){"one_per_second", "many_per_second"}, rates);
    if (b->prints_table) {
        ff_print("%d lights in %s cost %.2f times one light (%.1f and %.1f frames/s)", MANY_LIGHTS,
                 subject->name, rates[0] / rates[1], rates[1], rates[0]);
    }
    return true;
}

static bool measure_requests(bench *b) {
    const ff_call calls[] = {
        {"GET", "/healthz"},
        {"POST", "/v1/render",
         ff_text_bytes("{\"scene\":{},\"camera\":{\"width\":1,\"height\":1}}")}};
    double rates[FF_COUNT(calls)];
    for (size_t i = 0; i < FF_COUNT(calls); i++) {
        if (!ff_measure_calls(b->remote, &calls[i], b->seconds, &rates[i], b->error)) {
            return false;
        }
    }
    report_pair(b, "requests", (const char *[]){"healthz_per_second", "render_per_second"}, rates);
    if (b->prints_table) {
        ff_print("a 1x1 render costs %.1f times /healthz (%.0f and %.0f requests/s)",
                 rates[0] / rates[1], rates[1], rates[0]);
    }
    return true;
}

// Only a private daemon's machine is ours, so only then is the cost without drawing measured.
static bool measure_batches(bench *b) {
    enum { MICROSECONDS = 1000000 };
    double size[2] = {FF_BENCH_BATCH_SIDE, FF_BENCH_BATCH_SIDE};
    ff_tree_read_numbers(ff_flag_value(b->arguments, "size"), size, FF_COUNT(size));
    ff_batch_costs drawn;
    ff_batch_costs undrawn;
    bool has_undrawn = false;
    if (!ff_measure_batches(b->remote, size, b->seconds, &drawn, b->error) ||
        (ff_remote_is_private(b->remote) &&
         !ff_measure_batches_undrawn(b->arguments, size, b->seconds, &undrawn, &has_undrawn,
                                     b->error))) {
        return false;
    }
    double rates[] = {1 / drawn.still.seconds, 1 / drawn.moving.seconds};
    report_pair(b, "batch", (const char *[]){"still_per_second", "moving_per_second"}, rates);
    if (b->prints_table) {
        ff_print("a batch of %d environments with %d moving nodes at %.0fx%.0f costs %.2f times a "
                 "still scene (%.0f and %.0f views/s)",
                 FF_BENCH_ROWS, FF_BENCH_MOVERS, size[0], size[1], rates[0] / rates[1], rates[1],
                 rates[0]);
    }
    if (!has_undrawn) {
        return true;
    }
    double still = undrawn.still.worker_seconds * MICROSECONDS;
    double moving = undrawn.moving.worker_seconds * MICROSECONDS;
    cJSON *costs = ff_tree_container(&b->trees, false);
    ff_tree_add_number(&b->trees, costs, "still_worker_microseconds", still);
    ff_tree_add_number(&b->trees, costs, "moving_worker_microseconds", moving);
    ff_tree_add(&b->trees, b->report, "batch_without_drawing", costs);
    if (b->prints_table) {
        ff_print(
            "with drawing switched off it takes %.1f us of a gl worker's CPU a view (still: %.1f)",
            moving, still);
    }
    return true;
}

// Last, since a private daemon's workers are still starting at first.
static bool describe_server(bench *b) {
    const cJSON *info = ff_tree_adopt(
        &b->trees, ff_remote_call_json(b->remote, &(ff_call){"GET", "/v1/info"}, b->error));
    const cJSON *workers = ff_json_member(info, "workers");
    ff_tree_add(&b->trees, b->report, "version", ff_json_member(info, "version"));
    ff_tree_add(&b->trees, b->report, "workers", workers);
    if (info && b->prints_table) {
        ff_print("farframe %s; workers: %d, %s back end on %s",
                 ff_tree_get_text(info, "/version", ""), cJSON_GetArraySize(workers),
                 ff_tree_get_text(cJSON_GetArrayItem(workers, 0), "/backend", "gl"),
                 ff_tree_get_text(cJSON_GetArrayItem(workers, 0), "/renderer", "nothing"));
    }
    return info != NULL;
}

static bool upload_subject(bench *b, const char *path, ff_bench_subject *subject) {
    const cJSON *description = ff_tree_adopt(
        &b->trees, ff_upload(b->remote, path, ff_flag_text(b->arguments, "entry"), b->error));
    *subject = (ff_bench_subject){
        ff_path_stem(&b->trees.arena, path),
        ff_tree_wrap(&b->trees, "/model/asset", ff_json_member(description, "id")),
        .is_interior = ff_flag_is_on(b->arguments, "inside")};
    return description && (subject->name || ff_fail_memory(b->error)) &&
           (ff_asset_bounds(description, &subject->bounds) ||
            ff_fail(b->error, FF_ERR_BAD_ASSET, "%s is not a model with anything in it", path));
}

static bool measure_all(ff_remote *remote, const ff_arguments *arguments, ff_error *error) {
    static const char *const built_in[] = {"shapes", "crowd", "hall"};
    bench b = {remote, arguments, ff_flag_number(arguments, "seconds", 1),
               !ff_flag_is_on(arguments, "json"), .error = error};
    b.report = ff_tree_container(&b.trees, false);
    const char *model = ff_operand(arguments, 0);
    const char *chosen = ff_flag_text(arguments, "built-in");
    ff_bench_subject subjects[FF_COUNT(built_in)];
    size_t count = model || chosen ? 1 : FF_COUNT(built_in);
    for (size_t i = 0; !model && i < count; i++) {
        subjects[i] = ff_built_in_subject(&b.trees, chosen ? chosen : built_in[i]);
    }
    bool ok = (!model || upload_subject(&b, model, subjects)) &&
              (!wants(&b, "frames") || measure_frames(&b, subjects, count)) &&
              (!wants(&b, "lights") || measure_lights(&b, &subjects[count - 1])) &&
              (!wants(&b, "requests") || measure_requests(&b)) &&
              (!wants(&b, "batch") || measure_batches(&b)) && describe_server(&b) &&
              ff_trees_check(&b.trees, error) &&
              (b.prints_table || ff_write_json("-", NULL, b.report, error));
    ff_trees_free(&b.trees);
    return ok;
}

static bool run(const ff_arguments *arguments, ff_error *error) {
    if (ff_flag_number(arguments, "seconds", 1) <= 0) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "--seconds must be above 0");
    }
    if (ff_operand(arguments, 0) && ff_flag_text(arguments, "built-in")) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "give a model or --built-in, not both");
    }
    return ff_with_remote(arguments, 0, measure_all, error);
}

const ff_command ff_bench_command = {"bench",
                                     "Measure frames a second, on built-in scenes or a model",
                                     "[MODEL]",
                                     "Measures through HTTP, as a client sees it: frames a second "
                                     "for RGB-D, a small sensor, depth alone "
                                     "and JPEG; what 256 short-range lights cost beside one; "
                                     "what the smallest render costs beside "
                                     "/healthz on a kept-alive connection; and what moving nodes "
                                     "costs in a batch.",
                                     .most_operands = 1,
                                     .groups = {{"Benchmark", flags}, FF_REMOTE_GROUPS},
                                     .examples = {"bench", "bench Sponza.gltf --inside --seconds 5",
                                                  "bench --json --server https://render.example"},
                                     .run = run};
