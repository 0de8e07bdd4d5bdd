// The point cloud that Gaussian splatting starts from: surfaces that the training frames see.
#include <stdlib.h>

#include "clients/cli/capture/products/parts.h"
#include "protocol/codec/encode/encode.h"

enum { MOST_FRAMES = 64, MOST_POINTS = 100000 };
_Static_assert((int)FF_MOST_RIG_CAMERAS <= (int)MOST_FRAMES, "one step's frames must fit");

typedef struct {
    size_t quota; // of each frame
    ff_chance chance;
    ff_buffer positions, colors;
} cloud;

// Selection sampling, which takes exactly the quota.
static bool add_points(void *context, const ff_origin *origin, const ff_received_frame *frame,
                       ff_error *error) {
    (void)origin;
    cloud *self = context;
    const float *positions = ff_raw_samples(frame, FF_OUTPUT_POSITION, error);
    const float *albedos = ff_raw_samples(frame, FF_OUTPUT_ALBEDO, error);
    size_t pixels = positions && albedos ? (size_t)frame->width * frame->height : 0;
    size_t hits = 0;
    for (size_t at = 0; at < pixels; at++) {
        hits += ff_position_is_hit(positions + 3 * at);
    }
    for (size_t at = 0, wanted = self->quota; at < pixels; at++) {
        if (!ff_position_is_hit(positions + 3 * at) ||
            ff_draw(&self->chance, (ff_span){0, (double)hits--}) >= (double)wanted) {
            continue;
        }
        uint8_t color[4] = {[3] = UINT8_MAX};
        for (int channel = 0; channel < 3; channel++) {
            float level = fminf(fmaxf(albedos[3 * at + channel], 0), 1);
            color[channel] = (uint8_t)lroundf(ff_linear_to_srgb(level) * UINT8_MAX);
        }
        ff_buffer_append(&self->positions, positions + 3 * at, 3 * sizeof *positions);
        ff_buffer_append(&self->colors, color, sizeof color);
        wanted--;
    }
    return pixels > 0;
}

// Those of all cameras, at steps that are spread evenly. Returns their number.
static size_t choose_frames(const ff_plan *plan, const ff_model *model, size_t *frames) {
    size_t cameras = ff_camera_count(&plan->script);
    size_t training = 0;
    for (size_t frame = 0; frame < ff_frames_of(plan, model); frame += cameras) {
        training += !ff_is_validation(plan, model, frame);
    }
    size_t wanted = FF_MIN(training, MOST_FRAMES / cameras);
    size_t count = 0;
    for (size_t frame = 0, passed = 0, steps = 0; steps < wanted; frame += cameras) {
        if (!ff_is_validation(plan, model, frame) && passed++ == steps * training / wanted) {
            steps++;
            for (size_t camera = 0; camera < cameras; camera++) {
                frames[count++] = frame + camera;
            }
        }
    }
    return count;
}

static bool make_cloud(const ff_plan *plan, const ff_retaker *retaker, const ff_product *product,
                       ff_trees *trees, ff_error *error) {
    size_t frames[MOST_FRAMES];
    size_t count = choose_frames(plan, product->model, frames);
    cloud points = {MOST_POINTS / FF_MAX(count, 1), {plan->script.seed}};
    const cJSON *changes = ff_tree_literal(
        trees, "{\"outputs\":{\"position\":\"raw\",\"albedo\":\"raw\"},\"annotations\":false}");
    ff_retake retake = {product->model, frames, count, changes, add_points, &points};
    ff_buffer_append_text(&points.positions, "");
    bool ok = ff_trees_check(trees, error) &&
              (!count || retaker->render(retaker->context, &retake, error)) &&
              ((!points.positions.failed && !points.colors.failed) || ff_fail_memory(error));
    ff_encode_job job = {FF_OUTPUT_POSITION,
                         (uint32_t)(points.colors.size / 4),
                         1,
                         points.positions.data,
                         points.colors.data,
                         {FF_FORMAT_PLY}};
    ff_buffer file = {0};
    char warning[FF_ENCODE_WARNING_SIZE];
    ok = ok && ff_encode_output(&job, &file, warning, error) &&
         ff_ledger_keep_product(plan, product, ff_buffer_bytes(&file), NULL, error);
    ff_buffer_free(&file);
    ff_buffer_free(&points.positions);
    ff_buffer_free(&points.colors);
    return ok;
}

bool ff_write_seed_points(const ff_plan *plan, const ff_retaker *retaker, const ff_model *model,
                          const char *name, ff_error *error) {
    ff_trees trees = {0};
    const cJSON *record = ff_tree_adopt(&trees, ff_ledger_read(plan, model, 0));
    cJSON *origin = ff_tree_container(&trees, false);
    ff_tree_add(&trees, origin, "source", ff_json_member(record, "source"));
    ff_product product = {model, name, origin};
    bool ok = ff_ledger_read_product(plan, &trees, &product) ||
              make_cloud(plan, retaker, &product, &trees, error);
    ff_trees_free(&trees);
    return ok;
}
