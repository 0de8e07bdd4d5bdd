// A robot's tree: each link is a node, and each joint that moves is one of the pack's.
#include "server/importer/urdf/urdf.h"

#include "server/importer/formats/scan.h"
#include "server/importer/urdf/robot.h"

// A link, with the joint that holds it.
typedef struct branch {
    const ff_outlined_link *link;
    const ff_outlined_joint *joint; // NULL for the root
    struct branch *parent, *first_child, *next_sibling;
    const struct branch *climbed_from;
    ff_urdf_joint facts;
    uint32_t node;
    ff_model_joint *moving; // NULL unless the joint moves
} branch;

typedef struct {
    ff_robot robot;
    branch *branches; // one a link
    ff_map by_link, by_joint;
    ff_model_joint *joints;
    size_t joint_count;
} tree;

bool ff_urdf_recognises(ff_bytes content) {
    static const char start[] = "<robot";
    ff_bytes text = ff_skip_xml_prolog(content);
    return text.size > strlen(start) && memcmp(text.data, start, strlen(start)) == 0 &&
           strchr(" \t\r\n/>", text.data[strlen(start)]);
}

#define refuse_joint(t, joint, format, ...)                                                        \
    ff_import_refuse((t)->robot.import,                                                            \
                     "the joint \"%.120s\" on line %zu of the URDF file " format, (joint)->name,   \
                     (joint)->line, __VA_ARGS__)

static bool attach(tree *t, const ff_outlined_joint *joint) {
    branch *parent = ff_map_get(&t->by_link, FF_KEY(joint->parent));
    branch *child = ff_map_get(&t->by_link, FF_KEY(joint->child));
    if (!parent || !child) {
        return refuse_joint(t, joint, "has the %s link \"%.120s\", which does not exist",
                            parent ? "child" : "parent", parent ? joint->child : joint->parent);
    }
    if (child->joint) {
        return refuse_joint(t, joint,
                            "closes a cycle: \"%.120s\" is the child of \"%.120s\" as well",
                            joint->child, child->joint->name);
    }
    child->joint = joint;
    child->parent = parent;
    child->next_sibling = parent->first_child;
    parent->first_child = child;
    return ff_map_put(&t->by_joint, FF_KEY(joint->name), child) ||
           ff_fail_memory(t->robot.import->error);
}

// Climbs from each link and marks the way, so that no step is taken twice.
static bool check_cycles(tree *t) {
    for (size_t at = 0; at < t->robot.outline.links.count; at++) {
        branch *start = &t->branches[at];
        branch *each = start;
        for (; each && !each->climbed_from; each = each->parent) {
            each->climbed_from = start;
        }
        if (each && each->climbed_from == start) {
            return refuse_joint(t, each->joint, "closes a cycle: \"%.120s\" is its own ancestor",
                                each->link->name);
        }
    }
    return true;
}

static bool connect_links(tree *t) {
    const ff_urdf_outline *outline = &t->robot.outline;
    t->branches = FF_IMPORT_NEW(t->robot.import, branch, outline->links.count);
    t->joints = FF_IMPORT_NEW(t->robot.import, ff_model_joint, outline->joints.count);
    if (!t->branches || !t->joints) {
        return false;
    }
    for (size_t at = 0; at < outline->links.count; at++) {
        t->branches[at].link = &outline->links.items[at];
        if (!ff_map_put(&t->by_link, FF_KEY(outline->links.items[at].name), &t->branches[at])) {
            return ff_fail_memory(t->robot.import->error);
        }
    }
    // From the last, so that children come in the file's order.
    for (size_t at = outline->joints.count; at-- > 0;) {
        if (!attach(t, &outline->joints.items[at])) {
            return false;
        }
    }
    return check_cycles(t);
}

static bool parse(tree *t) {
    ff_robot *robot = &t->robot;
    char reason[FF_DETAIL_SIZE];
    robot->parsed =
        ff_urdfdom_create((const char *)robot->outline.text.data, reason, sizeof reason);
    if (!robot->parsed) {
        return ff_import_refuse(robot->import, "cannot read the URDF file: %s", reason);
    }
    for (size_t at = 0; at < robot->outline.links.count; at++) {
        branch *each = &t->branches[at];
        if (each->joint && !ff_urdfdom_joint(robot->parsed, each->joint->name, &each->facts)) {
            return refuse_joint(t, each->joint, "%s", "has no usable name");
        }
    }
    return true;
}

static bool moves(const branch *each) {
    return each->facts.motion != FF_URDF_FIXED && each->facts.motion != FF_URDF_FREE;
}

// Follows mimic joints to the one that they all depend on, and sets the factors for that one.
// `leader` is NULL if the joint mimics none, or one that cannot move.
static bool find_leader(tree *t, const branch *follower, ff_model_joint *joint,
                        const branch **leader) {
    const branch *each = follower;
    joint->multiplier = 1;
    joint->offset = 0;
    for (size_t steps = 0; moves(each) && each->facts.mimicked; steps++) {
        const branch *next = ff_map_get(&t->by_joint, FF_KEY(each->facts.mimicked));
        if (!next) {
            ff_import_warn(t->robot.import,
                           "the joint \"%.120s\" mimics \"%.120s\", which does not exist, so it "
                           "moves on its own",
                           each->joint->name, each->facts.mimicked);
            break;
        }
        if (steps == t->robot.outline.joints.count) {
            return refuse_joint(t, each->joint, "%s", "mimics itself, by way of a cycle");
        }
        joint->offset += joint->multiplier * each->facts.offset;
        joint->multiplier *= each->facts.multiplier;
        each = next;
    }
    *leader = each != follower && moves(each) ? each : NULL;
    return true;
}

static bool add_joint(tree *t, branch *each, ff_affine *matrix) {
    static const ff_joint_type types[] = {[FF_URDF_REVOLUTE] = FF_JOINT_REVOLUTE,
                                          [FF_URDF_CONTINUOUS] = FF_JOINT_CONTINUOUS,
                                          [FF_URDF_PRISMATIC] = FF_JOINT_PRISMATIC};
    const ff_urdf_joint *facts = &each->facts;
    ff_vec3 axis = FF_VEC3(facts->axis[0], facts->axis[1], facts->axis[2]);
    if (!isnormal(ff_dot(axis, axis))) {
        return refuse_joint(t, each->joint, "%s", "has an axis with no direction");
    }
    ff_model_joint *joint = each->moving = &t->joints[t->joint_count++];
    *joint = (ff_model_joint){.name = each->joint->name,
                              .type = types[facts->motion],
                              .node = each->node,
                              .axis = ff_normalize(axis),
                              .lower = facts->limits[0],
                              .upper = facts->limits[1],
                              .leader = FF_NO_INDEX};
    if (!find_leader(t, each, joint, &(const branch *){NULL})) {
        return false;
    }
    ff_affine rest = ff_joint_motion(joint, joint->offset);
    *matrix = ff_affine_multiply(matrix, &rest);
    return ff_urdf_in_range((const double[]){joint->multiplier, joint->offset}, 2) ||
           refuse_joint(t, each->joint, "%s", "mimics by too large a number");
}

static bool place_link(tree *t, branch *each, ff_model_node *node) {
    ff_affine matrix = ff_urdf_origin_matrix(&each->facts.origin, FF_VEC3(1, 1, 1));
    if (each->facts.motion == FF_URDF_FREE) {
        ff_import_warn(t->robot.import,
                       "the joint \"%.120s\" is planar or floating, and stays at its origin; move "
                       "the link \"%.120s\" with \"parts\"",
                       each->joint->name, each->link->name);
    }
    if (moves(each) && !add_joint(t, each, &matrix)) {
        return false;
    }
    ff_import_set_matrix(node, &matrix);
    return ff_urdf_matrix_in_range(&matrix) ||
           refuse_joint(t, each->joint, "%s", "lies too far away");
}

// Depth first.
static branch *next_branch(branch *each) {
    if (each->first_child) {
        return each->first_child;
    }
    while (each && !each->next_sibling) {
        each = each->parent;
    }
    return each ? each->next_sibling : NULL;
}

static bool add_links(tree *t) {
    ff_import *import = t->robot.import;
    branch *each = t->branches;
    while (each->parent) {
        each = each->parent;
    }
    for (; each; each = next_branch(each)) {
        each->node = (uint32_t)import->nodes.count;
        ff_model_node *node = ff_import_add_node(import, each->link->name,
                                                 each->parent ? each->parent->node : FF_NO_INDEX);
        if (!node || (each->joint && !place_link(t, each, node)) ||
            !ff_robot_add_visuals(&t->robot, each->link, each->node)) {
            return false;
        }
    }
    return true;
}

// A leader may come after its follower, so this follows all the links.
static void list_joints(tree *t) {
    for (size_t at = 0; at < t->robot.outline.links.count; at++) {
        const branch *each = &t->branches[at];
        const branch *leader;
        if (each->moving && find_leader(t, each, each->moving, &leader) && leader) {
            each->moving->leader = (uint32_t)(leader->moving - t->joints);
        }
    }
    t->robot.import->pack.joints.items = t->joints;
    t->robot.import->pack.joints.count = t->joint_count;
}

bool ff_urdf_read(ff_import *import, ff_file_reader *read_mesh) {
    tree t = {{import, read_mesh}};
    import->drops_lights = true;
    bool read = ff_urdf_outline_read(import, &t.robot.outline) && connect_links(&t) && parse(&t) &&
                add_links(&t);
    if (read) {
        list_joints(&t);
        import->is_z_up = true;
    }
    ff_map_free(&t.by_link);
    ff_map_free(&t.by_joint);
    ff_map_free(&t.robot.contents);
    ff_map_free(&t.robot.materials);
    ff_urdfdom_destroy(&t.robot.parsed);
    ff_urdf_outline_free(&t.robot.outline);
    return read;
}
