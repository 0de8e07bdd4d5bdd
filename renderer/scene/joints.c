#include "renderer/scene/joints.h"

#include <stdlib.h>
#include <string.h>

static int compare_joint(const void *name, const void *joint) {
    return strcmp(name, ((const ff_joint_value *)joint)->name);
}

static const ff_joint_value *find_value(const ff_node *node, const ff_model_joint *joint) {
    return node->joints.count ? bsearch(joint->name, node->joints.items, node->joints.count,
                                        sizeof *node->joints.items, compare_joint)
                              : NULL;
}

const double *ff_joint_travels(const ff_pack *model, const ff_node *node, ff_arena *arena,
                               ff_error *error) {
    double *travels = FF_NEW(arena, double, model->joints.count);
    bool *found = FF_NEW(arena, bool, node->joints.count);
    if (!travels || !found) {
        (void)ff_fail_memory(error);
        return NULL;
    }
    for (size_t at = 0; at < model->joints.count; at++) {
        const ff_model_joint *joint = &model->joints.items[at];
        const ff_joint_value *given = find_value(node, joint);
        if (given) {
            found[given - node->joints.items] = true;
            travels[at] = given->value - joint->offset;
        } else if (joint->leader != FF_NO_INDEX) {
            const ff_joint_value *leading = find_value(node, &model->joints.items[joint->leader]);
            travels[at] = leading ? joint->multiplier * leading->value : 0;
        }
    }
    for (size_t at = 0; at < node->joints.count; at++) {
        if (!found[at]) {
            const char *name = node->joints.items[at].name;
            ff_error_set(error, FF_ERR_UNKNOWN_REFERENCE, "the model has no joint \"%s\"", name);
            ff_error_prefix(error, "%s", name);
            ff_error_prefix(error, "joints");
            return NULL;
        }
    }
    return travels;
}
