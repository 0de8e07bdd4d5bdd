// A stream's patches as one patch, to apply to another revision of its scene.
#pragma once

#include "protocol/document/scene_parts.h"

// `patched` came from `base` by patches that left the draft `settings`. The result sets what the
// draft holds and removes what `base` has and `patched` lacks, so its size is bounded by those
// scenes, however many patches there were. It is for cJSON_Delete; NULL if there is no memory.
cJSON *ff_replay_patch(const ff_scene *base, const ff_scene *patched, const ff_scene *settings);
