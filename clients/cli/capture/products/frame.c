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

bool ff_write_plane(ff_shot *shot, const char *name, ff_output output, const void *samples,
                    ff_encoding encoding, ff_error *error) {
    ff_encode_job job = {output, shot->frame->width, shot->frame->height, samples,
                         .encoding = encoding};
    ff_buffer content = {0};
    char warning[FF_ENCODE_WARNING_SIZE] = "";
    bool encoded = ff_encode_output(&job, &content, warning, error);
    if (*warning) {
        ff_warn(shot->entry.model->name, warning);
        ff_warnings_add(&shot->warnings, warning);
    }
    return ff_write_encoded(shot, name, encoded, &content, error);
}

static bool write_file(ff_shot *shot, size_t kind, ff_error *error) {
    const ff_plan *plan = shot->entry.plan;
    const ff_received_frame *frame = shot->frame;
    if (kind == FF_FILE_METADATA) {
        ff_buffer content = {0};
        // The rest would differ from batch to batch and from run to run.
        ff_trees *trees = &shot->entry.trees;
        const cJSON *header = ff_tree_merge(
            trees, NULL, frame->header,
            ff_tree_literal(trees, "{\"stats\":null,\"revision\":null,\"planes\":null}"));
        size_t step = ff_step_of(&plan->script, shot->entry.frame);
        ff_tree_print(ff_tree_set(trees, header, "/view", ff_tree_number(trees, (double)step)),
                      &content);
        return ff_write_encoded(shot, shot->files[kind], ff_trees_check(trees, error), &content,
                                error);
    }
    if (!(ff_files_of_shot(shot)->raw & FF_BIT(kind))) {
        return ff_ledger_write(&shot->entry, shot->files[kind], frame->planes[kind], error);
    }
    const void *samples = ff_raw_samples(frame, kind, error);
    return samples && (kind == FF_OUTPUT_DEPTH
                           ? ff_dataset_of(plan)->write_depth(shot, samples, error)
                           : ff_write_plane(shot, shot->files[kind], kind, samples,
                                            ff_files_of_shot(shot)->encodings[kind], error));
}

// The model's own are kept once, with its first frame. The daemon repeats them in every frame.
static void note_warnings(ff_shot *shot) {
    static const char about_model[] = "node \"" FF_MODEL_NODE "\": ";
    const ff_warnings *own = shot->origin->warnings;
    FF_JSON_EACH(warning, shot->entry.frame == 0 ? own->list : NULL) {
        ff_warnings_add(&shot->warnings, warning->valuestring);
    }
    FF_JSON_EACH(warning, ff_json_member(shot->frame->header, "warnings")) {
        const char *text = ff_tree_get_text(warning, "", "");
        if (strncmp(text, about_model, strlen(about_model)) != 0 ||
            !ff_warnings_have(own, text + strlen(about_model))) {
            ff_warnings_add(&shot->warnings, text);
        }
    }
}

bool ff_write_frame(const ff_plan *plan, const ff_origin *origin, size_t index,
                    const ff_received_frame *frame, ff_error *error) {
    ff_shot shot = {{plan, origin->model, index}, origin, frame};
    ff_trees *trees = &shot.entry.trees;
    const ff_camera_files *files = ff_files_of(plan, index);
    note_warnings(&shot);
    bool ok = true;
    for (size_t kind = 0; ok && kind < FF_FILE_KINDS; kind++) {
        if (files->names[kind] && (kind == FF_FILE_METADATA || frame->planes[kind].data)) {
            shot.files[kind] =
                ff_frame_file(plan, &trees->arena, origin->model, index, kind, error);
            ok = shot.files[kind] && write_file(&shot, kind, error);
        }
    }
    const ff_dataset *dataset = ff_dataset_of(plan);
    cJSON *note = ff_tree_container(trees, false);
    ok = ok && (!files->is_animated || ff_keep_animation_frame(&shot, error)) &&
         (!dataset->note || dataset->note(&shot, note, error));
    if (!ok && error->code == FF_ERR_INVALID_VALUE) {
        *error->pointer = '\0';
        ff_fail_in_frame(&plan->script, index, error);
    }
    cJSON *facts = ff_tree_container(trees, false);
    ff_tree_add(trees, facts, "source", origin->source);
    ff_tree_add(trees, facts, "note", dataset->note ? note : NULL);
    ff_tree_add(trees, facts, "warnings", shot.warnings.list);
    ok = ok && ff_trees_check(&shot.warnings.trees, error) &&
         ff_ledger_commit(&shot.entry, facts, error);
    ff_ledger_entry_free(&shot.entry);
    ff_trees_free(&shot.warnings.trees);
    return ok;
}
