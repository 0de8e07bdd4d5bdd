#include "clients/cli/capture/plan/plan.h"

#include <stdlib.h>

void ff_plan_free(ff_plan *plan) {
    ff_poses_free(&plan->poses);
    free(plan->models.items);
    ff_trees_free(&plan->trees);
    *plan = (ff_plan){0};
}
