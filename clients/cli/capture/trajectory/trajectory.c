#include "clients/cli/capture/trajectory/trajectory.h"

// Of a frame: a last time that is rounded down still gets its own.
static const double TIME_SLACK = 0.02;

static const ff_type names_type = {FF_TYPE_LIST, FF_RANGE(1, FF_MOST_JOINT_COLUMNS),
                                   .item = &ff_text_type};

static const ff_field fields[] = {
    {"file", FF_AT(ff_trajectory, file), &ff_text_type, "A table with a column for each joint",
     .required = true},
    {"node", FF_AT(ff_trajectory, node), &ff_text_type, "The robot's; by default the model's"},
    {"columns", FF_AT(ff_trajectory, desc.columns), &names_type,
     "Names in place of the table's header"},
    {"joints", FF_AT(ff_trajectory, desc.joints), &names_type,
     "The columns to play; by default all"},
    {"every", FF_AT(ff_trajectory, every), FF_INTEGER(FF_AT_LEAST(1)), "Take every so many steps"},
};
static const ff_type settings_type = {FF_STRUCT(ff_trajectory, fields), .name = "Trajectory",
                                      .defaults = &(const ff_trajectory){.every = 1}};
static const ff_field options[] = {
    {NULL, FF_AT(ff_trajectory, file), &ff_text_type},
    {NULL, FF_WHOLE, &settings_type},
};
const ff_type ff_trajectory_type = {FF_EITHER(ff_trajectory, options)};

double ff_trajectory_steps(const ff_trajectory *trajectory) {
    const ff_joint_table *table = &trajectory->table;
    double last = trajectory->fps
                      ? floor(table->times[table->row_count - 1] * trajectory->fps + TIME_SLACK)
                      : (double)table->row_count - 1;
    return floor(last / FF_MAX(trajectory->every, 1)) + 1;
}

// The last row that is not after `time`, and the share of the way from it to the next.
static size_t find_row(const ff_joint_table *table, double time, double *share) {
    size_t row = 0;
    for (size_t end = table->row_count; end - row > 1;) {
        size_t middle = row + (end - row) / 2;
        *(table->times[middle] <= time ? &row : &end) = middle;
    }
    const double *times = &table->times[row];
    *share = row + 1 < table->row_count ? (time - times[0]) / (times[1] - times[0]) : 0;
    return row;
}

const cJSON *ff_trajectory_patch(ff_trees *trees, const ff_trajectory *trajectory, size_t frame,
                                 double frames) {
    if (!trajectory->file) {
        return NULL;
    }
    const ff_joint_table *table = &trajectory->table;
    double step =
        round((double)frame * (ff_trajectory_steps(trajectory) - 1) / fmax(frames - 1, 1)) *
        FF_MAX(trajectory->every, 1);
    double share = 0;
    size_t row = trajectory->fps ? find_row(table, step / trajectory->fps, &share) : (size_t)step;
    const double *from = &table->values[row * table->joints.count];
    const double *to = share > 0 ? from + table->joints.count : from;
    cJSON *joints = ff_tree_container(trees, false);
    for (size_t i = 0; i < table->joints.count; i++) {
        ff_tree_add_number(trees, joints, table->joints.items[i],
                           from[i] + share * (to[i] - from[i]));
    }
    cJSON *nodes = ff_tree_container(trees, false);
    ff_tree_add(trees, nodes, trajectory->node, ff_tree_wrap(trees, "/joints", joints));
    return ff_tree_wrap(trees, "/nodes", nodes);
}
