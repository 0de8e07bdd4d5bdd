// Each object's whole silhouette, as the view's own camera would see it with nothing in the way.
#pragma once

#include "renderer/views/legend.h"

// Enters every id of the stage in the legend, with its `full_` members.
bool ff_annotate(const ff_take *take, ff_legend *legend, ff_error *error);
