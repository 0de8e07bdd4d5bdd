#include "clients/cli/capture/plan/plan.h"

#include <stdlib.h>

void ff_plan_free(ff_plan *plan) {
    ff_poses_free(&plan->poses);
    free(plan->models.items);
    free(plan->unreadable.items);
    free(plan->other_files.items);
    free(plan->categories.items);
    ff_map_free(&plan->node_ids);
    ff_trees_free(&plan->warnings.trees);
    ff_trees_free(&plan->trees);
    *plan = (ff_plan){0};
}
