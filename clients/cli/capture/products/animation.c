// An animated WebP of each model and camera. Its frames wait as hidden files, so that it can be
// resumed.
#include <webp/mux.h>

#include "clients/cli/capture/products/parts.h"
#include "protocol/codec/encode/encode.h"

enum { MILLISECONDS = 1000 };

bool ff_keep_animation_frame(ff_shot *shot, ff_error *error) {
    ff_ledger_entry *entry = &shot->entry;
    const ff_animation_file *settings = &entry->plan->script.animation;
    if (settings->format != FF_FORMAT_WEBP) {
        return ff_keep_video_frame(shot, error);
    }
    ff_plane plane = ff_plane_of(FF_OUTPUT_COLOR, shot->frame->width, shot->frame->height,
                                 ff_raw_samples(shot->frame, FF_OUTPUT_COLOR, error));
    ff_encoding encoding = {FF_FORMAT_WEBP, settings->quality, settings->lossless};
    ff_buffer content = {0};
    bool encoded = plane.samples && ff_encode_webp(&plane, &encoding, &content, error);
    const char *name = ff_hidden_file(&entry->trees.arena, entry->model, entry->frame, "webp");
    return ff_write_encoded(shot, name, encoded, &content, error);
}

static bool check(WebPMuxError result, ff_error *error) {
    return result == WEBP_MUX_OK ||
           ff_fail(error, FF_ERR_INTERNAL, "libwebp cannot join the frames: error %d", result);
}

static bool push_frame(WebPMux *mux, const ff_plan *plan, const ff_model *model, size_t frame,
                       ff_error *error) {
    ff_arena arena = {0};
    const char *path =
        ff_path_join(&arena, plan->folder, ff_hidden_file(&arena, model, frame, "webp"));
    ff_file file = {0};
    bool ok = path ? ff_file_open(path, &file, error) : ff_fail_memory(error);
    // Whole milliseconds that add up to the right length.
    double period = MILLISECONDS / plan->script.fps;
    size_t step = ff_step_of(&plan->script, frame);
    WebPMuxFrameInfo info = {
        .bitstream = {file.bytes.data, file.bytes.size},
        .duration = (int)(round(period * (double)(step + 1)) - round(period * (double)step)),
        .id = WEBP_CHUNK_ANMF,
        .dispose_method = WEBP_MUX_DISPOSE_NONE,
        .blend_method = WEBP_MUX_NO_BLEND};
    ok = ok && check(WebPMuxPushFrame(mux, &info, true), error);
    ff_file_close(&file);
    ff_arena_free(&arena);
    return ok;
}

bool ff_write_animation(const ff_plan *plan, const ff_model *model, size_t camera,
                        ff_error *error) {
    const ff_animation_file *settings = &plan->script.animation;
    if (settings->format != FF_FORMAT_WEBP) {
        return ff_write_video(plan, model, camera, error);
    }
    WebPMux *mux = WebPMuxNew();
    bool ok = mux || ff_fail_memory(error);
    for (size_t step = 0; ok && step < ff_steps_of(plan, model); step++) {
        ok = push_frame(mux, plan, model, ff_frame_at(&plan->script, step, camera), error);
    }
    ff_arena arena = {0};
    const char *name = ok ? ff_animation_name(plan, &arena, model, camera, error) : NULL;
    const char *path = ff_path_join(&arena, plan->folder, name);
    WebPData whole = {0};
    ok = name && (path || ff_fail_memory(error)) &&
         check(WebPMuxSetAnimationParams(mux,
                                         &(WebPMuxAnimParams){.loop_count = (int)settings->loops}),
               error) &&
         check(WebPMuxAssemble(mux, &whole), error) &&
         ff_ledger_note_product(plan, model, name, error) &&
         ff_write_file(path, plan->drafts, (ff_bytes){whole.bytes, whole.size}, error);
    WebPDataClear(&whole);
    WebPMuxDelete(mux);
    ff_arena_free(&arena);
    return ok;
}
