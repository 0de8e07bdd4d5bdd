// Any bytes as a table of joints. Every frame of one that is read must have finite values.
#include <stdlib.h>

#include "clients/cli/capture/trajectory/trajectory.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { FRAMES = 7 };
    ff_trees trees = {0};
    ff_trajectory trajectory = {"joints.csv", "arm"};
    ff_error error;
    bool was_read = ff_joint_table_read(&trajectory.desc, (ff_bytes){data, size}, &trees.arena,
                                        &trajectory.table, &error);
    trajectory.fps = trajectory.table.times ? 30 : 0;
    for (size_t frame = 0; was_read && frame < FRAMES; frame++) {
        const cJSON *patch = ff_trajectory_patch(&trees, &trajectory, frame, FRAMES);
        FF_JSON_EACH(joint, ff_tree_get(patch, "/nodes/arm/joints")) {
            if (!isfinite(joint->valuedouble)) {
                abort();
            }
        }
    }
    ff_trees_free(&trees);
    return 0;
}
