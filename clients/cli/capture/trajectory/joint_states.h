// The columns of a table of ROS's JointState messages, as `rostopic echo -p` or PlotJuggler write.
#pragma once

#include "clients/cli/capture/poses/cells.h"
#include "protocol/base/arena.h"

typedef struct {
    const char *name;  // the joint's, or a time's; empty for a column of anything else
    const char *value; // if not NULL, every row has this text there: the column names a joint
} ff_joint_state_column;

bool ff_is_joint_state_header(const ff_cells *header);

// One for each of the header's cells; NULL if there is no memory. `row` is the first under it.
ff_joint_state_column *ff_read_joint_state_header(const ff_cells *header, const ff_cells *row,
                                                  ff_arena *arena);
