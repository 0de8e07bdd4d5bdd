#include "server/importer/urdf/urdfdom.h"

#include <console_bridge/console.h>
#include <cstdio>
#include <urdf_parser/urdf_parser.h>

struct ff_urdfdom {
    urdf::ModelInterfaceSharedPtr model;
};

namespace {

// urdfdom logs its errors, and after some of them returns what it has read so far.
class error_log : public console_bridge::OutputHandler {
  public:
    error_log() {
        console_bridge::useOutputHandler(this);
    }
    ~error_log() override {
        console_bridge::noOutputHandler();
    }
    error_log(const error_log &) = delete;
    error_log &operator=(const error_log &) = delete;

    // The first says what is wrong, and the second where.
    void log(const std::string &line, console_bridge::LogLevel level, const char * /*file*/,
             int /*number*/) override {
        if (level == console_bridge::CONSOLE_BRIDGE_LOG_ERROR && count++ < 2) {
            text += (text.empty() ? "" : "; ") + line;
        }
    }

    std::string text;
    size_t count = 0;
};

void store(double to[3], double x, double y, double z) {
    to[0] = x;
    to[1] = y;
    to[2] = z;
}

ff_urdf_origin origin_of(const urdf::Pose &pose) {
    return {{pose.position.x, pose.position.y, pose.position.z},
            {pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w}};
}

ff_urdf_motion motion_of(const urdf::Joint &joint) {
    switch (joint.type) {
    case urdf::Joint::FIXED:
        return FF_URDF_FIXED;
    case urdf::Joint::REVOLUTE:
        return FF_URDF_REVOLUTE;
    case urdf::Joint::CONTINUOUS:
        return FF_URDF_CONTINUOUS;
    case urdf::Joint::PRISMATIC:
        return FF_URDF_PRISMATIC;
    default:
        return FF_URDF_FREE;
    }
}

void describe(const urdf::Geometry &geometry, ff_urdf_visual *visual) {
    if (geometry.type == urdf::Geometry::BOX) {
        const urdf::Vector3 &sides = static_cast<const urdf::Box &>(geometry).dim;
        visual->geometry = FF_URDF_BOX;
        store(visual->size, sides.x, sides.y, sides.z);
    } else if (geometry.type == urdf::Geometry::SPHERE) {
        const double width = 2 * static_cast<const urdf::Sphere &>(geometry).radius;
        visual->geometry = FF_URDF_SPHERE;
        store(visual->size, width, width, width);
    } else if (geometry.type == urdf::Geometry::CYLINDER) {
        const auto &cylinder = static_cast<const urdf::Cylinder &>(geometry);
        visual->geometry = FF_URDF_CYLINDER;
        store(visual->size, 2 * cylinder.radius, 2 * cylinder.radius, cylinder.length);
    } else {
        const auto &mesh = static_cast<const urdf::Mesh &>(geometry);
        visual->geometry = FF_URDF_MESH;
        visual->filename = mesh.filename.c_str();
        store(visual->size, mesh.scale.x, mesh.scale.y, mesh.scale.z);
    }
}

} // namespace

ff_urdfdom *ff_urdfdom_create(const char *text, char *reason, size_t reason_size) {
    try {
        error_log errors;
        urdf::ModelInterfaceSharedPtr model = urdf::parseURDF(text);
        if (model && errors.count == 0) {
            return new ff_urdfdom{model};
        }
        snprintf(reason, reason_size, "%s", errors.text.c_str());
    } catch (const std::exception &failure) {
        snprintf(reason, reason_size, "%s", failure.what());
    }
    return nullptr;
}

void ff_urdfdom_destroy(ff_urdfdom **robot) {
    delete *robot;
    *robot = nullptr;
}

bool ff_urdfdom_joint(const ff_urdfdom *robot, const char *name, ff_urdf_joint *joint) {
    const urdf::JointConstSharedPtr found = robot->model->getJoint(name);
    if (!found) {
        return false;
    }
    *joint = {};
    joint->motion = motion_of(*found);
    joint->origin = origin_of(found->parent_to_joint_origin_transform);
    store(joint->axis, found->axis.x, found->axis.y, found->axis.z);
    if (found->limits && joint->motion != FF_URDF_CONTINUOUS) {
        joint->limits[0] = found->limits->lower;
        joint->limits[1] = found->limits->upper;
    }
    if (found->mimic) {
        joint->mimicked = found->mimic->joint_name.c_str();
        joint->multiplier = found->mimic->multiplier;
        joint->offset = found->mimic->offset;
    }
    return true;
}

bool ff_urdfdom_visual(const ff_urdfdom *robot, const char *link, size_t index,
                       ff_urdf_visual *visual) {
    const urdf::LinkConstSharedPtr found = robot->model->getLink(link);
    if (!found || index >= found->visual_array.size() || !found->visual_array[index]->geometry) {
        return false;
    }
    *visual = {};
    visual->origin = origin_of(found->visual_array[index]->origin);
    describe(*found->visual_array[index]->geometry, visual);
    return true;
}
