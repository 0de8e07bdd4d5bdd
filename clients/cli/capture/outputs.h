// What each of a capture's cameras draws, and the files that it goes into.
#pragma once

#include "clients/cli/capture/plan/plan.h"

// Fills the plan's `files`.
bool ff_choose_outputs(ff_plan *plan, ff_error *error);
