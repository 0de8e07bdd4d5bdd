// A view's warnings: that its picture is empty, and what its models, texts and environment lack.
#pragma once

#include "renderer/views/take.h"

// Sets `seen` right. Follows the last measure, and comes before the overlay is painted.
bool ff_check_emptiness(ff_take *take, ff_error *error);

// Fills the report's warnings. False if there is no memory.
bool ff_report_warnings(const ff_take *take);
