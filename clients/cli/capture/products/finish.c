// What is made once frames are complete. Any shard may be the last, and two may both do it.
#include <stdlib.h>

#include "clients/cli/capture/products/parts.h"
#include "clients/cli/local/terminal.h"

bool ff_finish_model(const ff_plan *plan, const ff_retaker *retaker, const ff_model *model,
                     ff_error *error) {
    const ff_dataset *dataset = ff_dataset_of(plan);
    bool animates = plan->script.animation.enabled;
    if ((!animates && !dataset->finish_model) || !ff_ledger_is_complete(plan, model)) {
        return true;
    }
    for (size_t camera = 0; camera < ff_camera_count(&plan->script); camera++) {
        if (plan->files[camera].is_animated && !ff_write_animation(plan, model, camera, error)) {
            return false;
        }
    }
    return !dataset->finish_model || dataset->finish_model(plan, retaker, model, error);
}

bool ff_finish_capture(const ff_plan *plan, const ff_retaker *retaker, bool *finished,
                       ff_error *error) {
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
              (!*finished ||
               ((!dataset->finish || dataset->finish(plan, retaker, complete, error)) &&
                (!plan->script.sheet.value || ff_write_sheet(plan, retaker, complete, error)) &&
                ff_write_report(plan, complete, error)));
    free(complete);
    return ok;
}
