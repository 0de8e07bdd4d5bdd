// Follows a change of materials without sorting a stage's items again.
#pragma once

#include "renderer/prepare/batches.h"

// `moves` holds every item whose material has changed, in a stage of the batches' form. It leaves
// the batches as ff_batches_build would. False if items would change batches, or if there is no
// memory: build them then. `translucent` is set if a material that is not solid has changed.
bool ff_batches_repaint(ff_batches *batches, const ff_stage *stage, const ff_move *moves,
                        size_t count, bool *translucent);
