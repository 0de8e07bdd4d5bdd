#include "clients/cli/capture/plan/ledger.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clients/cli/local/draft.h"
#include "clients/cli/local/terminal.h"

// In place of a frame's number.
static const size_t failure = SIZE_MAX;

const char *ff_hidden_file(const ff_plan *plan, ff_arena *arena, const ff_model *model,
                           size_t frame, const char *extension) {
    // A lone model's files have the same names whatever it is called, and so must its records.
    const char *name = plan->script.models.count ? model->name : ".";
    return frame == failure
               ? ff_arena_printf(arena, FF_HIDDEN_FOLDER "/frames/%s/failure.%s", name, extension)
               : ff_arena_printf(arena, FF_HIDDEN_FOLDER "/frames/%s/%zu.%s", name, frame,
                                 extension);
}

static const char *record_path(const ff_plan *plan, ff_arena *arena, const ff_model *model,
                               size_t frame) {
    return ff_path_join(arena, plan->folder, ff_hidden_file(plan, arena, model, frame, "json"));
}

bool ff_ledger_open(const ff_plan *plan, const ff_model *model, size_t frame,
                    ff_ledger_entry *entry, ff_error *error) {
    *entry = (ff_ledger_entry){plan, model, frame};
    entry->sizes = ff_tree_container(&entry->trees, false);
    const char *path = record_path(plan, &entry->trees.arena, model, frame);
    if (!path || !entry->sizes) {
        return ff_fail_memory(error);
    }
    return unlink(path) == 0 || errno == ENOENT || ff_fail_file(error, "remove", path);
}

bool ff_ledger_write(ff_ledger_entry *entry, const char *name, ff_bytes content, ff_error *error) {
    const char *path = ff_path_join(&entry->trees.arena, entry->plan->folder, name);
    ff_tree_add_number(&entry->trees, entry->sizes, name, (double)content.size);
    return path ? ff_write_file(path, entry->plan->drafts, content, error) : ff_fail_memory(error);
}

bool ff_ledger_close(ff_ledger_entry *entry, cJSON *facts, ff_error *error) {
    ff_trees *trees = &entry->trees;
    ff_tree_add(trees, facts, "stamp", ff_tree_text(trees, entry->plan->stamp));
    ff_tree_add(trees, facts, "files", entry->sizes);
    const char *text = ff_tree_format(trees, facts);
    const char *path = record_path(entry->plan, &trees->arena, entry->model, entry->frame);
    return path && !trees->failed
               ? ff_write_file(path, entry->plan->drafts, ff_text_bytes(text), error)
               : ff_fail_memory(error);
}

cJSON *ff_ledger_read(const ff_plan *plan, const ff_model *model, size_t frame) {
    ff_arena arena = {0};
    const char *path = record_path(plan, &arena, model, frame);
    cJSON *record = path ? ff_file_read_object(path, &(ff_error){0}) : NULL;
    bool holds = strcmp(ff_tree_get_text(record, "/stamp", ""), plan->stamp) == 0;
    FF_JSON_EACH(size, ff_json_member(record, "files")) {
        struct stat facts;
        path = ff_path_join(&arena, plan->folder, size->string);
        holds =
            holds && path && stat(path, &facts) == 0 && (double)facts.st_size == size->valuedouble;
    }
    ff_arena_free(&arena);
    if (!holds) {
        cJSON_Delete(record);
        return NULL;
    }
    return record;
}

bool ff_ledger_visit(const ff_plan *plan, const ff_model *model, ff_record_visitor *visit,
                     void *context, ff_error *error) {
    bool ok = true;
    for (size_t frame = 0; ok && frame < plan->frame_count; frame++) {
        cJSON *record = ff_ledger_read(plan, model, frame);
        ok = (record ||
              ff_fail(error, FF_ERR_INTERNAL, "frame %zu of %s has gone; run again with --resume",
                      frame, model->name)) &&
             ff_check_interrupt(error) && (!visit || visit(context, frame, record, error));
        cJSON_Delete(record);
    }
    return ok;
}

bool ff_ledger_is_complete(const ff_plan *plan, const ff_model *model) {
    return ff_ledger_visit(plan, model, NULL, NULL, &(ff_error){0});
}

bool ff_ledger_note_failure(const ff_plan *plan, const ff_model *model, size_t frame,
                            const char *reason, ff_error *error) {
    ff_ledger_entry entry;
    bool ok = ff_ledger_open(plan, model, frame, &entry, error);
    entry.frame = failure;
    cJSON *facts = ff_tree_container(&entry.trees, false);
    ff_tree_add(&entry.trees, facts, "error", ff_tree_text(&entry.trees, reason));
    ok = ok && ff_ledger_close(&entry, facts, error);
    ff_trees_free(&entry.trees);
    return ok;
}

cJSON *ff_ledger_read_failure(const ff_plan *plan, const ff_model *model) {
    return ff_ledger_read(plan, model, failure);
}
