// Tries a plan's first frame without a daemon, so that a mistake in the script is reported once and
// in the script's own terms, not as the failure of every model.
#pragma once

#include "clients/cli/capture/plan/plan.h"

bool ff_rehearse(const ff_plan *plan, ff_error *error);
