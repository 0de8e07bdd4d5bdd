// A frame's files.
#include "clients/cli/capture/products/parts.h"
#include "clients/cli/local/terminal.h"
#include "protocol/codec/encode/encode.h"

bool ff_write_encoded(ff_shot *shot, const char *name, bool encoded, ff_buffer *content,
                      ff_error *error) {
    bool ok = encoded && ((name && !content->failed) || ff_fail_memory(error)) &&
              ff_ledger_write(&shot->entry, name, ff_buffer_bytes(content), error);
    ff_buffer_free(content);
    return ok;
}

static bool write_file(ff_shot *shot, size_t kind, ff_error *error) {
    const ff_plan *plan = shot->entry.plan;
    const ff_received_frame *frame = shot->frame;
    ff_buffer content = {0};
    if (kind == FF_FILE_METADATA) {
        // The rest would differ from batch to batch and from run to run.
        ff_trees *trees = &shot->entry.trees;
        const cJSON *header = ff_tree_merge(
            trees, NULL, frame->header,
            ff_tree_literal(trees, "{\"stats\":null,\"revision\":null,\"planes\":null}"));
        ff_tree_print(
            ff_tree_set(trees, header, "/view", ff_tree_number(trees, (double)shot->entry.frame)),
            &content);
        return ff_write_encoded(shot, shot->files[kind], ff_trees_check(trees, error), &content,
                                error);
    }
    if (!(plan->raw & FF_BIT(kind))) {
        return ff_ledger_write(&shot->entry, shot->files[kind], frame->planes[kind], error);
    }
    ff_encode_job job = {kind, frame->width, frame->height, ff_raw_samples(frame, kind, error),
                         .encoding = plan->encodings[kind]};
    char warning[FF_ENCODE_WARNING_SIZE] = "";
    bool encoded = job.samples && ff_encode_output(&job, &content, warning, error);
    if (*warning) {
        ff_warn(shot->entry.model->name, warning);
    }
    return ff_write_encoded(shot, shot->files[kind], encoded, &content, error);
}

bool ff_write_frame(const ff_plan *plan, const ff_model *model, size_t index,
                    const ff_received_frame *frame, const cJSON *source, ff_error *error) {
    ff_shot shot = {.frame = frame};
    ff_trees *trees = &shot.entry.trees;
    bool ok = ff_ledger_open(plan, model, index, &shot.entry, error);
    for (size_t kind = 0; ok && kind < FF_FILE_KINDS; kind++) {
        if (plan->names[kind]) {
            shot.files[kind] = ff_frame_file(plan, &trees->arena, model, index, kind, error);
            ok = shot.files[kind] && write_file(&shot, kind, error);
        }
    }
    const ff_dataset *dataset = ff_dataset_of(plan);
    cJSON *note = ff_tree_container(trees, false);
    ok = ok && (!plan->script.animation.enabled || ff_keep_animation_frame(&shot, error)) &&
         (!dataset->note || dataset->note(&shot, note, error));
    cJSON *facts = ff_tree_container(trees, false);
    ff_tree_add(trees, facts, "source", source);
    ff_tree_add(trees, facts, "note", dataset->note ? note : NULL);
    ok = ok && ff_ledger_close(&shot.entry, facts, error);
    ff_trees_free(trees);
    return ok;
}
