// Each object's masks: what shows of it, and its whole silhouette, as the view's own camera would
// see it with nothing in the way.
#pragma once

#include "renderer/views/legend.h"

// Enters the objects in the legend, with what the view's `annotations` ask for. It reads the
// framebuffer's items, so it comes before ff_write_labels.
bool ff_annotate(const ff_take *take, ff_legend *legend, ff_error *error);
