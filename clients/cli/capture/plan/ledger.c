#include "clients/cli/capture/plan/ledger.h"

#include <sys/stat.h>

#include "clients/cli/local/terminal.h"

// In place of a frame's number.
static const size_t failure = SIZE_MAX;

const char *ff_hidden_file(ff_arena *arena, const ff_model *model, size_t frame,
                           const char *extension) {
    return frame == failure ? ff_arena_printf(arena, FF_HIDDEN_FOLDER "/frames/%sfailure.%s",
                                              model->folder, extension)
                            : ff_arena_printf(arena, FF_HIDDEN_FOLDER "/frames/%s%zu.%s",
                                              model->folder, frame, extension);
}

static const char *record_path(const ff_plan *plan, ff_arena *arena, const ff_model *model,
                               size_t frame) {
    return ff_path_join(arena, plan->folder, ff_hidden_file(arena, model, frame, "json"));
}

char *ff_recorded_file(const ff_plan *plan, ff_arena *arena, const char *name) {
    return name && ff_stays_inside(name) ? ff_path_join(arena, plan->folder, name) : NULL;
}

bool ff_remove_recorded_files(const ff_plan *plan, const cJSON *record, ff_error *error) {
    ff_arena arena = {0};
    bool ok = true;
    FF_JSON_EACH(size, ff_json_member(record, "files")) {
        const char *path = ff_recorded_file(plan, &arena, size->string);
        ok = ok && (!path || !ff_path_is_file(path) || ff_remove_file(path, error));
    }
    ff_arena_free(&arena);
    return ok;
}

static bool write_tree(const ff_plan *plan, ff_trees *trees, const char *path, const cJSON *tree,
                       ff_error *error) {
    const char *text = ff_tree_format(trees, tree);
    return path && !trees->failed ? ff_write_file(path, plan->drafts, ff_text_bytes(text), error)
                                  : ff_fail_memory(error);
}

// The stamp and the model say whose files they are. Only the version that made them resumes them.
static bool write_record(ff_ledger_entry *entry, const char *path, cJSON *facts, ff_error *error) {
    ff_trees *trees = &entry->trees;
    ff_tree_add(trees, facts, "stamp", ff_tree_text(trees, entry->plan->stamp));
    ff_tree_add(trees, facts, "model",
                entry->model ? ff_tree_text(trees, entry->model->key) : NULL);
    ff_tree_add(trees, facts, "version", ff_tree_text(trees, FF_VERSION));
    ff_tree_add(trees, facts, "files", entry->sizes);
    return write_tree(entry->plan, trees, path, facts, error);
}

static void list_file(ff_ledger_entry *entry, const char *name, size_t size) {
    entry->sizes = entry->sizes ? entry->sizes : ff_tree_container(&entry->trees, false);
    ff_tree_add_number(&entry->trees, entry->sizes, name, (double)size);
}

bool ff_ledger_write(ff_ledger_entry *entry, const char *name, ff_bytes content, ff_error *error) {
    const char *path = ff_path_join(&entry->trees.arena, entry->plan->folder, name);
    list_file(entry, name, content.size);
    return path ? ff_drafts_add(&entry->drafts, path, entry->plan->drafts, content, error)
                : ff_fail_memory(error);
}

// The earlier files go first: one of the same size would else pass for the new one.
bool ff_ledger_commit(ff_ledger_entry *entry, cJSON *facts, ff_error *error) {
    const char *path = record_path(entry->plan, &entry->trees.arena, entry->model, entry->frame);
    const cJSON *earlier =
        path ? ff_tree_adopt(&entry->trees, ff_file_read_object(path, &(ff_error){0})) : NULL;
    return ff_remove_recorded_files(entry->plan, earlier, error) &&
           write_record(entry, path, facts, error) && ff_drafts_commit(&entry->drafts, error);
}

void ff_ledger_entry_free(ff_ledger_entry *entry) {
    ff_drafts_free(&entry->drafts);
    ff_trees_free(&entry->trees);
}

static const char *product_path(const ff_plan *plan, ff_arena *arena, const char *name) {
    ff_asset_id digest;
    ff_sha256_hex(ff_text_bytes(name), digest);
    return ff_path_join(arena, plan->folder,
                        ff_arena_printf(arena, FF_HIDDEN_FOLDER "/products/%s.json", digest));
}

bool ff_ledger_note_product(const ff_plan *plan, const ff_model *model, const char *name,
                            ff_error *error) {
    ff_ledger_entry entry = {plan, model};
    ff_trees *trees = &entry.trees;
    list_file(&entry, name, 0);
    bool ok = write_record(&entry, product_path(plan, &trees->arena, name),
                           ff_tree_container(trees, false), error);
    ff_ledger_entry_free(&entry);
    return ok;
}

// Until the last step its record has no origin, so an earlier file cannot pass for it.
bool ff_ledger_keep_product(const ff_plan *plan, const ff_product *product, ff_bytes content,
                            const cJSON *note, ff_error *error) {
    ff_ledger_entry entry = {plan, product->model};
    ff_trees *trees = &entry.trees;
    cJSON *facts = ff_tree_container(trees, false);
    ff_tree_add(trees, facts, "origin", product->origin);
    ff_tree_add(trees, facts, "note", note);
    bool ok = ff_ledger_note_product(plan, product->model, product->name, error) &&
              ff_ledger_write(&entry, product->name, content, error) &&
              ff_drafts_commit(&entry.drafts, error) &&
              write_record(&entry, product_path(plan, &trees->arena, product->name), facts, error);
    ff_ledger_entry_free(&entry);
    return ok;
}

static cJSON *read_record(const ff_plan *plan, const char *path) {
    ff_arena arena = {0};
    cJSON *record = path ? ff_file_read_object(path, &(ff_error){0}) : NULL;
    bool holds = strcmp(ff_tree_get_text(record, "/stamp", ""), plan->stamp) == 0 &&
                 strcmp(ff_tree_get_text(record, "/version", ""), FF_VERSION) == 0;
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

cJSON *ff_ledger_read(const ff_plan *plan, const ff_model *model, size_t frame) {
    ff_arena arena = {0};
    cJSON *record = read_record(plan, record_path(plan, &arena, model, frame));
    ff_arena_free(&arena);
    return record;
}

const cJSON *ff_ledger_read_product(const ff_plan *plan, ff_trees *trees,
                                    const ff_product *product) {
    const cJSON *record =
        ff_tree_adopt(trees, read_record(plan, product_path(plan, &trees->arena, product->name)));
    return cJSON_Compare(ff_json_member(record, "origin"), product->origin, true) ? record : NULL;
}

bool ff_ledger_visit(const ff_plan *plan, const ff_model *model, ff_record_visitor *visit,
                     void *context, ff_error *error) {
    bool ok = true;
    for (size_t frame = 0; ok && frame < ff_frames_of(plan, model); frame++) {
        cJSON *record = ff_ledger_read(plan, model, frame);
        ok = (record ||
              ff_fail(error, FF_ERR_INTERNAL, "frame %zu of %s has gone; run again with --resume",
                      ff_step_of(&plan->script, frame), model->key)) &&
             ff_check_interrupt(error) && (!visit || visit(context, frame, record, error));
        cJSON_Delete(record);
    }
    return ok;
}

bool ff_ledger_is_complete(const ff_plan *plan, const ff_model *model) {
    return ff_ledger_visit(plan, model, NULL, NULL, &(ff_error){0});
}

// With no version, a record no longer counts as finished, but still says whose its files are.
static bool withdraw(const ff_plan *plan, const ff_model *model, size_t frame, ff_error *error) {
    ff_trees trees = {0};
    const cJSON *record = ff_tree_adopt(&trees, ff_ledger_read(plan, model, frame));
    bool ok = !record || write_tree(plan, &trees, record_path(plan, &trees.arena, model, frame),
                                    ff_tree_replace(&trees, record, "version", NULL), error);
    ff_trees_free(&trees);
    return ok;
}

bool ff_ledger_note_failure(const ff_plan *plan, const ff_model *model, size_t frame,
                            const char *reason, const cJSON *warnings, ff_error *error) {
    ff_ledger_entry entry = {plan, model, failure};
    cJSON *facts = ff_tree_container(&entry.trees, false);
    ff_tree_add(&entry.trees, facts, "error", ff_tree_text(&entry.trees, reason));
    ff_tree_add(&entry.trees, facts, "warnings", warnings);
    bool ok = withdraw(plan, model, frame, error) && ff_ledger_commit(&entry, facts, error);
    ff_ledger_entry_free(&entry);
    return ok;
}

cJSON *ff_ledger_read_failure(const ff_plan *plan, const ff_model *model) {
    return ff_ledger_read(plan, model, failure);
}
