// What is made once frames are complete. Any shard may be the last, and two may both do it.
#include <stdlib.h>

#include "clients/cli/capture/products/parts.h"
#include "clients/cli/local/terminal.h"

bool ff_finish_model(const ff_plan *plan, const ff_model *model, ff_error *error) {
    const ff_dataset *dataset = ff_dataset_of(plan);
    bool animates = plan->script.animation.enabled;
    if ((!animates && !dataset->finish_model) || !ff_ledger_is_complete(plan, model)) {
        return true;
    }
    return (!animates || ff_write_animation(plan, model, error)) &&
           (!dataset->finish_model || dataset->finish_model(plan, model, error));
}

static const cJSON *describe_model(ff_trees *trees, const ff_plan *plan, const ff_model *model,
                                   bool complete) {
    cJSON *line = ff_tree_container(trees, false);
    ff_tree_add_number(trees, line, "index", (double)model->index);
    ff_tree_add(trees, line, "name", ff_tree_text(trees, model->name));
    const cJSON *record = ff_tree_adopt(trees, complete ? ff_ledger_read(plan, model, 0)
                                                        : ff_ledger_read_failure(plan, model));
    ff_tree_add(trees, line, "error", ff_json_member(record, "error"));
    return ff_tree_merge(trees, NULL, line, ff_json_member(record, "source"));
}

static bool write_report(const ff_plan *plan, const bool *complete, ff_error *error) {
    ff_listing file;
    bool ok = ff_listing_open(&file, plan, "report.json", error);
    ff_listing_mark(&file, "{");
    ff_listing_add(&file, "frames",
                   &(cJSON){.type = cJSON_Number, .valuedouble = (double)plan->frame_count});
    ff_listing_mark(&file, ",\n\"models\":[");
    for (size_t i = 0; i < plan->models.count; i++) {
        ff_trees trees = {0};
        ff_listing_add(&file, NULL,
                       describe_model(&trees, plan, &plan->models.items[i], complete[i]));
        file.failed |= trees.failed;
        ff_trees_free(&trees);
    }
    ff_listing_mark(&file, "\n]}\n");
    return ff_listing_close(&file, ok, error);
}

bool ff_finish_capture(const ff_plan *plan, bool *finished, ff_error *error) {
    bool *complete = calloc(plan->models.count, sizeof *complete);
    if (!complete) {
        return ff_fail_memory(error);
    }
    *finished = true;
    for (size_t i = 0; *finished && i < plan->models.count; i++) {
        complete[i] = ff_ledger_is_complete(plan, &plan->models.items[i]);
        cJSON *failure = complete[i] ? NULL : ff_ledger_read_failure(plan, &plan->models.items[i]);
        *finished = complete[i] || failure;
        cJSON_Delete(failure);
    }
    const ff_dataset *dataset = ff_dataset_of(plan);
    bool ok = ff_check_interrupt(error) &&
              (!*finished || ((!dataset->finish || dataset->finish(plan, complete, error)) &&
                              write_report(plan, complete, error)));
    free(complete);
    return ok;
}
