// Works out any one frame of a script as a view of a render request, without the frames before it.
#pragma once

#include "clients/cli/capture/script/script.h"

// What a turntable or random poses go around.
typedef struct {
    ff_vec3 centre;
    double distance;    // at which it fills the picture
    double view_height; // for an orthographic lens that has none; else 0
} ff_framing;

// All that the views of one model depend on.
typedef struct {
    const ff_script *script;
    const ff_poses *poses; // of the script's pose file

    const cJSON *scene; // the document, with the model's node
    ff_framing framing;
    ff_chance chance;
    const cJSON *node; // what the script and its entry say of the model's node; or NULL
} ff_sequence;

// A frame, with what only the daemon and the physics can tell of it.
typedef struct {
    size_t frame;
    const cJSON *pile; // the nodes of the clutter, or NULL
    uint32_t attempt;  // at a random pose that is clear of surfaces
} ff_frame_setup;

// As a double, since a script may ask for absurdly many.
double ff_count_steps(const ff_script *script, const ff_poses *poses);
// What the pose file or its view calls the step, or NULL.
const char *ff_step_name(const ff_script *script, const ff_poses *poses, size_t step);
// Whether the views depend on `framing`. `target` is the centre that the script asks for, if any.
bool ff_needs_framing(const ff_script *script, ff_maybe_vec3 *target);
// Whether a camera's JSON says anything of its lens.
bool ff_names_lens(const cJSON *camera);

// The script's camera with the rig's over it. `own` and the result may be NULL.
const cJSON *ff_camera_fields(ff_trees *trees, const ff_script *script, const ff_rig_camera *own);
// Says in the error's detail which frame it is about. Returns false.
bool ff_fail_in_frame(const ff_script *script, size_t frame, ff_error *error);

// Without a rig's `outputs`. NULL on failure.
const cJSON *ff_make_view(ff_trees *trees, const ff_sequence *sequence, const ff_frame_setup *setup,
                          ff_error *error);
// The patch that all the cameras of that frame's step share; may be NULL.
const cJSON *ff_make_step_patch(ff_trees *trees, const ff_sequence *sequence,
                                const ff_frame_setup *setup);
// The camera of that view, before `randomize` and the rig; NULL if the script has no motion.
const cJSON *ff_move_camera(ff_trees *trees, const ff_sequence *sequence,
                            const ff_frame_setup *setup);

static inline bool ff_is_z_up(const cJSON *scene) {
    return *ff_tree_get_text(scene, "/up", "y") == 'z';
}
