// Finds the material variants that a script asks for.
#pragma once

#include "clients/cli/capture/plan/plan.h"
#include "clients/cli/remote/remote.h"

// Gives the plan a model for each. For "all", it uploads the models that may have any.
bool ff_find_variants(ff_remote *remote, ff_plan *plan, ff_error *error);
