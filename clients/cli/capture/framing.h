// Asks the daemon how it would frame a model, so that all its frames can share that.
#pragma once

#include "clients/cli/capture/stage.h"
#include "clients/cli/remote/remote.h"

// With `play`, gives the stage's camera a subject that holds the whole clip. Then fills the
// sequence's framing, if the views depend on it. `description` is the asset's, or NULL.
bool ff_find_framing(ff_remote *remote, const cJSON *description, ff_model_stage *stage,
                     ff_error *error);
