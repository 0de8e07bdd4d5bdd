#include "protocol/pack.h"

ff_affine ff_joint_motion(const ff_model_joint *joint, double travel) {
    bool slides = joint->type == FF_JOINT_PRISMATIC;
    double half_turn = slides ? 0 : travel / 2;
    ff_vec3 pivot = ff_scale(joint->axis, sin(half_turn));
    const double rotation[] = {pivot.x, pivot.y, pivot.z, cos(half_turn)};
    return ff_affine_compose(ff_scale(joint->axis, slides ? travel : 0), rotation,
                             FF_VEC3(1, 1, 1));
}
