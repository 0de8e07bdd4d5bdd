#include "clients/cli/capture/clearance.h"

#include <stdlib.h>

#include "clients/cli/remote/frames.h"

enum { ATTEMPTS_A_ROUND = 16, MOST_ATTEMPTS = 1024 };

// A round has a query for each frame that is still waiting, in that frame's own scene.
typedef struct {
    ff_frame_setup **waiting;
    size_t left; // of those that the round has answered
    double clearance;
} search;

static const cJSON *make_query(ff_trees *trees, const ff_sequence *sequence, ff_frame_setup setup) {
    const cJSON *patch = ff_make_step_patch(trees, sequence, &setup);
    cJSON *points = ff_tree_container(trees, true);
    for (int tried = 0; tried < ATTEMPTS_A_ROUND; tried++, setup.attempt++) {
        ff_tree_add(trees, points, NULL,
                    ff_json_member(ff_move_camera(trees, sequence, &setup), "eye"));
    }
    cJSON *query = ff_tree_container(trees, false);
    ff_tree_add(trees, query, "points", points);
    ff_tree_add_number(trees, query, "far", sequence->script->random->clearance);
    return ff_tree_replace(trees, ff_tree_wrap(trees, "/query", query), "patch", patch);
}

static bool read_distances(void *context, const ff_received_frame *frame, ff_error *error) {
    search *self = context;
    const float *distances = ff_raw_samples(frame, FF_OUTPUT_DISTANCE, error);
    ff_frame_setup *setup = self->waiting[frame->view];
    uint32_t tried = 0;
    while (distances && tried < frame->width && distances[tried] < self->clearance) {
        tried++;
    }
    setup->attempt += tried;
    if (tried == frame->width) {
        self->waiting[self->left++] = setup;
    }
    return distances != NULL;
}

static bool try_round(ff_remote *remote, const ff_model_stage *stage, search *self,
                      ff_error *error) {
    ff_trees trees = {0};
    cJSON *views = ff_tree_container(&trees, true);
    for (size_t i = 0; i < self->left; i++) {
        ff_tree_add(&trees, views, NULL, make_query(&trees, &stage->sequence, *self->waiting[i]));
    }
    cJSON *request = ff_tree_container(&trees, false);
    ff_tree_add(&trees, request, "scene", ff_json_member(stage->request, "scene"));
    ff_tree_add(&trees, request, "patch", ff_json_member(stage->request, "patch"));
    ff_tree_add(&trees, request, "outputs", ff_tree_literal(&trees, "{\"distance\":\"raw\"}"));
    ff_tree_add(&trees, request, "views", views);
    self->left = 0;
    bool ok = ff_trees_check(&trees, error) &&
              ff_render_frames(remote, request, read_distances, self, error);
    ff_trees_free(&trees);
    return ok;
}

bool ff_keep_clear(ff_remote *remote, const ff_model_stage *stage, ff_frame_setup *setups,
                   size_t count, ff_error *error) {
    const ff_random_poses *random = stage->sequence.script->random;
    if (!random || !random->clearance) {
        return true;
    }
    search self = {calloc(count, sizeof(ff_frame_setup *)), count, random->clearance};
    bool ok = self.waiting || ff_fail_memory(error);
    for (size_t i = 0; ok && i < count; i++) {
        self.waiting[i] = &setups[i];
    }
    for (int tried = 0; ok && self.left && tried < MOST_ATTEMPTS; tried += ATTEMPTS_A_ROUND) {
        ok = try_round(remote, stage, &self, error);
    }
    ok = ok && (!self.left ||
                ff_fail(error, FF_ERR_INVALID_VALUE,
                        "frame %zu: none of %d poses is %g m clear of every surface",
                        ff_step_of(stage->sequence.script, self.waiting[0]->frame), MOST_ATTEMPTS,
                        random->clearance) ||
                ff_fail_within(error, "clearance") || ff_fail_within(error, "random"));
    free(self.waiting);
    return ok;
}
