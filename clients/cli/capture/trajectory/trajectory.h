// A script's `trajectory`: a robot's joints from frame to frame.
#pragma once

#include "clients/cli/capture/trajectory/joint_table.h"
#include "clients/cli/local/trees.h"

typedef struct {
    const char *file; // NULL if the script has none
    const char *node;
    ff_joint_table_desc desc;
    uint32_t every; // 0 counts as 1

    // Once it is loaded.
    ff_joint_table table;
    double fps; // at which the table's times are sampled; 0 for a step each row
} ff_trajectory;

extern const ff_type ff_trajectory_type;

// As a double, since a table may ask for absurdly many.
double ff_trajectory_steps(const ff_trajectory *trajectory);

// The patch on the scene for one of `frames` frames, which span the trajectory from end to end.
// NULL if the script has none.
const cJSON *ff_trajectory_patch(ff_trees *trees, const ff_trajectory *trajectory, size_t frame,
                                 double frames);
