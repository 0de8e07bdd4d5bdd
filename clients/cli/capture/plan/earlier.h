// What other captures have left in the output folder: those of another script, and the models of
// this script that are no longer among its own.
#pragma once

#include "clients/cli/capture/plan/plan.h"

// Changes nothing. Fails if their files are there, unless `overwrite` is set and records tell which
// files those are. `found` says whether ff_remove_earlier_captures has anything to do.
bool ff_check_earlier_captures(const ff_plan *plan, bool overwrite, bool *found, ff_error *error);
// Removes their records and the files that those list. Shards may do so at the same time.
bool ff_remove_earlier_captures(const ff_plan *plan, ff_error *error);
