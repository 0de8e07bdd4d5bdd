// An MP4 or a WebM of each model. Its frames wait as hidden files, so that it can be resumed and
// sharded: each is the width and the height, and then the pixels in zstd.
#include <stdlib.h>
#include <zstd.h>

#include "clients/cli/capture/products/parts.h"
#include "clients/cli/local/terminal.h"
#include "protocol/codec/video/file.h"

typedef struct {
    uint32_t width, height;
} frame_head;

bool ff_keep_video_frame(ff_shot *shot, ff_error *error) {
    ff_ledger_entry *entry = &shot->entry;
    frame_head head = {shot->frame->width, shot->frame->height};
    if (!ff_video_has_room(head.width, head.height)) {
        return ff_fail(
            error, FF_ERR_INVALID_VALUE,
            "a video cannot be %ux%u: a side is at most %d, and the largest is 4096x2304",
            head.width, head.height, FF_LONGEST_VIDEO_SIDE);
    }
    ff_encode_job job = {FF_OUTPUT_COLOR, head.width, head.height,
                         ff_raw_samples(shot->frame, FF_OUTPUT_COLOR, error),
                         .encoding = FF_DEFAULT_ENCODING(FF_FORMAT_ZSTD)};
    ff_buffer content = {0};
    char warning[FF_ENCODE_WARNING_SIZE];
    ff_buffer_append(&content, &head, sizeof head);
    bool encoded = job.samples && ff_encode_output(&job, &content, warning, error);
    const char *name = ff_hidden_file(&entry->trees.arena, entry->model, entry->frame, "pixels");
    return ff_write_encoded(shot, name, encoded, &content, error);
}

typedef struct {
    ff_video_file_desc desc;
    ff_video_file *file; // from the first frame on
    void *pixels;
} joining;

static bool begin(joining *self, frame_head head, ff_error *error) {
    self->desc.width = head.width;
    self->desc.height = head.height;
    self->pixels = malloc((size_t)head.width * head.height * ff_output_pixel_size(FF_OUTPUT_COLOR));
    self->file =
        self->pixels || ff_fail_memory(error) ? ff_video_file_create(&self->desc, error) : NULL;
    return self->file != NULL;
}

static bool fail_damaged(size_t step, ff_error *error) {
    return ff_fail(error, FF_ERR_INTERNAL,
                   "the kept pixels of frame %zu are damaged; run again without --resume", step);
}

static bool add_pixels(joining *self, size_t step, ff_bytes kept, ff_error *error) {
    frame_head head = {0};
    if (kept.size > sizeof head) {
        memcpy(&head, kept.data, sizeof head);
    }
    if (!head.width || !head.height || !ff_video_has_room(head.width, head.height)) {
        return fail_damaged(step, error);
    }
    if (!self->file && !begin(self, head, error)) {
        return false;
    }
    if (head.width != self->desc.width || head.height != self->desc.height) {
        return ff_fail(error, FF_ERR_INVALID_VALUE,
                       "frame %zu is %ux%u, but the video began at %ux%u", step, head.width,
                       head.height, self->desc.width, self->desc.height);
    }
    ff_plane plane = ff_plane_of(FF_OUTPUT_COLOR, head.width, head.height, self->pixels);
    size_t size = ff_plane_size(&plane);
    return ZSTD_decompress(self->pixels, size, kept.data + sizeof head, kept.size - sizeof head) ==
                   size
               ? ff_video_file_add(self->file, &plane, error)
               : fail_damaged(step, error);
}

static bool add_frame(joining *self, const ff_plan *plan, const ff_model *model, size_t frame,
                      ff_error *error) {
    ff_arena arena = {0};
    const char *path =
        ff_path_join(&arena, plan->folder, ff_hidden_file(&arena, model, frame, "pixels"));
    ff_file file = {0};
    bool ok = (path ? ff_file_open(path, &file, error) : ff_fail_memory(error)) &&
              add_pixels(self, ff_step_of(&plan->script, frame), file.bytes, error) &&
              ff_check_interrupt(error);
    ff_file_close(&file);
    ff_arena_free(&arena);
    return ok;
}

bool ff_write_video(const ff_plan *plan, const ff_model *model, size_t camera, ff_error *error) {
    const ff_animation_file *settings = &plan->script.animation;
    joining self = {{{settings->format, settings->quality, .bitrate = settings->bitrate,
                      .fps = plan->script.fps},
                     .frames = (uint32_t)ff_steps_of(plan, model)}};
    ff_arena arena = {0};
    ff_draft draft = {0};
    const char *name = ff_animation_name(plan, &arena, model, camera, error);
    const char *path = ff_path_join(&arena, plan->folder, name);
    bool ok =
        name && (path || ff_fail_memory(error)) && ff_draft_open(&draft, path, plan->drafts, error);
    self.desc.descriptor = ok ? fileno(draft.stream) : -1;
    for (size_t step = 0; ok && step < self.desc.frames; step++) {
        ok = add_frame(&self, plan, model, ff_frame_at(&plan->script, step, camera), error);
    }
    ok = ok && ff_ledger_note_product(plan, model, name, error) && ff_draft_commit(&draft, error);
    ff_draft_discard(&draft);
    ff_video_file_destroy(&self.file);
    free(self.pixels);
    ff_arena_free(&arena);
    return ok;
}
