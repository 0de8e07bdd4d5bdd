// report.json: what became of each model and of every other file beside them, with the warnings.
#include "clients/cli/capture/products/parts.h"

static bool gather_warnings(void *warnings, size_t frame, const cJSON *record, ff_error *error) {
    (void)frame;
    (void)error;
    FF_JSON_EACH(warning, ff_json_member(record, "warnings")) {
        ff_warnings_add(warnings, cJSON_GetStringValue(warning));
    }
    return true;
}

static const cJSON *list_of(ff_trees *trees, const ff_warnings *warnings) {
    trees->failed |= warnings->trees.failed;
    return warnings->list ? warnings->list : ff_tree_container(trees, true);
}

// `record` is that of the model's first frame, or of its failure.
static void add_model(ff_listing *file, const ff_model *model, const cJSON *record,
                      const ff_warnings *warnings) {
    ff_trees trees = {0};
    cJSON *line = ff_tree_container(&trees, false);
    ff_tree_add_number(&trees, line, "index", (double)model->index);
    ff_tree_add(&trees, line, "name", ff_tree_text(&trees, model->name));
    ff_tree_add(&trees, line, "variant",
                model->variant ? ff_tree_text(&trees, model->variant) : NULL);
    if (model->clip_steps) {
        ff_tree_add_number(&trees, line, "frames", (double)model->clip_steps);
    }
    ff_tree_add(&trees, line, "error", ff_json_member(record, "error"));
    FF_JSON_EACH(member, ff_json_member(record, "source")) {
        ff_tree_add(&trees, line, member->string, member);
    }
    ff_tree_add(&trees, line, "warnings", list_of(&trees, warnings));
    ff_listing_add(file, NULL, line);
    file->failed |= trees.failed;
    ff_trees_free(&trees);
}

static bool list_model(ff_listing *file, const ff_plan *plan, const ff_model *model, bool complete,
                       ff_error *error) {
    cJSON *record = complete ? ff_ledger_read(plan, model, 0) : ff_ledger_read_failure(plan, model);
    ff_warnings warnings = {0};
    bool ok = complete ? ff_ledger_visit(plan, model, gather_warnings, &warnings, error)
                       : gather_warnings(&warnings, 0, record, error);
    add_model(file, model, record, &warnings);
    ff_trees_free(&warnings.trees);
    cJSON_Delete(record);
    return ok;
}

static void list_unreadable(ff_listing *file, const ff_model *model) {
    ff_trees trees = {0};
    const char *reason = ff_tree_printf(&trees, FF_UNREADABLE_MODEL, model->path);
    add_model(file, model, ff_tree_wrap(&trees, "/error", ff_tree_text(&trees, reason)),
              &(ff_warnings){0});
    file->failed |= trees.failed;
    ff_trees_free(&trees);
}

bool ff_write_report(const ff_plan *plan, const bool *complete, ff_error *error) {
    ff_trees trees = {0};
    ff_listing file;
    bool ok = ff_listing_open(&file, plan, NULL, FF_REPORT_FILE, error);
    ff_listing_mark(&file, "{");
    ff_listing_add(&file, "frames", ff_tree_number(&trees, (double)plan->step_count));
    ff_listing_add(&file, "stamp", ff_tree_text(&trees, plan->stamp));
    ff_listing_add(&file, "warnings", list_of(&trees, &plan->warnings));
    ff_listing_mark(&file, ",\n\"models\":[");
    for (size_t i = 0; ok && i < plan->models.count; i++) {
        ok = list_model(&file, plan, &plan->models.items[i], complete[i], error);
    }
    if (plan->clutter.count) {
        ff_listing_mark(&file, "\n],\"clutter\":[");
    }
    for (size_t i = 0; i < plan->clutter.count; i++) {
        const ff_clutter_model *part = &plan->clutter.items[i];
        add_model(&file, &part->model, ff_tree_wrap(&trees, "/source", part->source),
                  &part->warnings);
    }
    for (size_t i = 0; i < plan->unreadable.count; i++) {
        list_unreadable(&file, &plan->unreadable.items[i]);
    }
    ff_listing_mark(&file, "\n],\"other_files\":[");
    for (size_t i = 0; i < plan->other_files.count; i++) {
        ff_listing_add(&file, NULL, ff_tree_text(&trees, plan->other_files.items[i]));
    }
    ff_listing_mark(&file, "\n]}\n");
    ok = ff_listing_close(&file, ok && ff_trees_check(&trees, error), error);
    ff_trees_free(&trees);
    return ok;
}
