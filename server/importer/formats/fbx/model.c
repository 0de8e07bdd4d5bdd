#include "server/importer/formats/fbx/model.h"

const char *const ff_fbx_vector_names[] = {"Lcl Translation", "Lcl Rotation", "Lcl Scaling"};

static ff_affine euler(ff_vec3 degrees, const char *order) {
    ff_affine matrix = FF_IDENTITY;
    for (int at = 2; at >= 0; at--) {
        ff_vec3 axis = {0};
        axis.at[order[at] - 'x'] = 1;
        ff_affine_append(&matrix, ff_affine_turn(axis, ff_dot(degrees, axis)));
    }
    return matrix;
}

static ff_affine inverse(ff_affine matrix) {
    ff_affine inverted;
    return ff_affine_invert(&matrix, &inverted) ? inverted : FF_IDENTITY;
}

// The chain is T Roff Rp Rpre R Rpost⁻¹ Rp⁻¹ Soff Sp S Sp⁻¹. Without RotationActive it has no Rpre
// or Rpost, and R's order is XYZ.
void ff_fbx_model_read(ff_fbx_model *model) {
    static const char *const orders[] = {"xyz", "xzy", "yzx", "yxz", "zxy", "zyx"};
    const ff_fbx_object *object = model->object;
    const ff_fbx_object *active = ff_fbx_scalar(object, "RotationActive", 1) != 0 ? object : NULL;
    for (int at = 0; at < FF_FBX_VECTORS; at++) {
        model->rest[at] = ff_fbx_vector(object, ff_fbx_vector_names[at], at == FF_FBX_SCALING);
    }
    double order = ff_fbx_scalar(active, "RotationOrder", 0);
    model->order = orders[order > 0 && order < (int)FF_COUNT(orders) ? (int)order : 0];
    double inheritance = ff_fbx_scalar(object, "InheritType", FF_FBX_SCALE_AS_MATRIX);
    model->inheritance = inheritance == FF_FBX_SCALE_ALONG_OWN_AXES   ? FF_FBX_SCALE_ALONG_OWN_AXES
                         : inheritance == FF_FBX_SCALE_OF_GRANDPARENT ? FF_FBX_SCALE_OF_GRANDPARENT
                                                                      : FF_FBX_SCALE_AS_MATRIX;
    ff_vec3 pivot = ff_fbx_vector(object, "RotationPivot", 0);
    ff_vec3 scaling_pivot = ff_fbx_vector(object, "ScalingPivot", 0);
    ff_vec3 scaling_place = ff_add(ff_fbx_vector(object, "ScalingOffset", 0), scaling_pivot);
    model->before_rotation =
        ff_affine_move(ff_add(ff_fbx_vector(object, "RotationOffset", 0), pivot));
    ff_affine_append(&model->before_rotation,
                     euler(ff_fbx_vector(active, "PreRotation", 0), "xyz"));
    model->before_scaling = inverse(euler(ff_fbx_vector(active, "PostRotation", 0), "xyz"));
    ff_affine_append(&model->before_scaling, ff_affine_move(ff_subtract(scaling_place, pivot)));
    model->after_scaling = ff_affine_move(ff_scale(scaling_pivot, -1));
    // A camera looks along +X, and a light shines along -Y.
    model->facing = ff_fbx_source(object, "NodeAttribute", "Camera")
                        ? (ff_affine){{{0, 0, -1}, {0, 1, 0}, {1, 0, 0}}}
                    : ff_fbx_source(object, "NodeAttribute", "Light")
                        ? (ff_affine){{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}}
                        : FF_IDENTITY;
}

static ff_vec3 vector_at(const ff_fbx_model *model, int which, double time) {
    ff_vec3 vector = model->rest[which];
    for (int axis = 0; axis < 3; axis++) {
        vector.at[axis] = ff_curve_at(model->curves[3 * which + axis], time, vector.at[axis]);
    }
    return vector;
}

static ff_vec3 times(ff_vec3 a, ff_vec3 b) {
    return FF_VEC3(a.x * b.x, a.y * b.y, a.z * b.z);
}

// Of a model and its ancestors, without those that their children ignore.
static ff_vec3 total_scale(const ff_fbx_model *model, bool counts, double time) {
    ff_vec3 total = FF_VEC3(1, 1, 1);
    for (; model && (model->scale_moves || !counts); model = model->parent) {
        total = counts ? times(total, vector_at(model, FF_FBX_SCALING, time)) : total;
        counts = model->inheritance != FF_FBX_SCALE_OF_GRANDPARENT;
    }
    return model ? times(total, model->total_scale) : total;
}

static ff_vec3 inherited_scale(const ff_fbx_model *model, double time) {
    return total_scale(model->parent, model->inheritance != FF_FBX_SCALE_OF_GRANDPARENT, time);
}

void ff_fbx_model_settle(ff_fbx_model *model) {
    model->scale_moves = model->parent && model->parent->scale_moves;
    for (int axis = 0; axis < 3; axis++) {
        model->scale_moves |= !ff_curve_is_level(model->curves[3 * FF_FBX_SCALING + axis]);
    }
    model->total_scale = times(inherited_scale(model, 0), vector_at(model, FF_FBX_SCALING, 0));
}

// Our nodes inherit as matrices do, so the parent's scale is taken off before the rotation, and
// what the model inherits is put back after it. Its place does not change.
static void inherit(const ff_fbx_model *model, double time, ff_affine *matrix) {
    ff_vec3 whole = total_scale(model->parent, true, time);
    ff_vec3 wanted = inherited_scale(model, time);
    for (int at = 0; at < 9 && whole.x * whole.y * whole.z != 0; at++) {
        matrix->rows[at / 3][at % 3] *= wanted.at[at % 3] / whole.at[at / 3];
    }
}

static ff_affine local_transform(const ff_fbx_model *model, double time) {
    ff_affine matrix = ff_affine_move(vector_at(model, FF_FBX_TRANSLATION, time));
    ff_affine_append(&matrix, model->before_rotation);
    ff_affine_append(&matrix, euler(vector_at(model, FF_FBX_ROTATION, time), model->order));
    ff_affine_append(&matrix, model->before_scaling);
    ff_affine_append(&matrix, ff_affine_stretch(vector_at(model, FF_FBX_SCALING, time)));
    ff_affine_append(&matrix, model->after_scaling);
    if (model->inheritance != FF_FBX_SCALE_AS_MATRIX) {
        inherit(model, time, &matrix);
    }
    return matrix;
}

static ff_affine world_transform(const ff_fbx_model *model, double time) {
    ff_affine world = FF_IDENTITY;
    for (; model; model = model->parent) {
        ff_affine local = local_transform(model, time);
        world = ff_affine_multiply(&local, &world);
    }
    return world;
}

ff_affine ff_fbx_model_transform(const ff_fbx_model *model, ff_vec3 up, double time) {
    ff_affine matrix = model->parent ? inverse(model->parent->facing) : FF_IDENTITY;
    if (model->target) {
        ff_affine own = world_transform(model, time);
        ff_affine target = world_transform(model->target, time);
        ff_affine_append(&matrix, inverse(world_transform(model->parent, time)));
        ff_affine_append(
            &matrix, ff_affine_look(ff_affine_column(&own, 3), ff_affine_column(&target, 3), up));
    } else {
        ff_affine_append(&matrix, local_transform(model, time));
        ff_affine_append(&matrix, model->facing);
    }
    return matrix;
}

ff_affine ff_fbx_model_geometric(const ff_fbx_model *model) {
    ff_affine matrix = inverse(model->facing);
    ff_affine_append(&matrix,
                     ff_affine_move(ff_fbx_vector(model->object, "GeometricTranslation", 0)));
    ff_affine_append(&matrix, euler(ff_fbx_vector(model->object, "GeometricRotation", 0), "xyz"));
    ff_affine_append(&matrix,
                     ff_affine_stretch(ff_fbx_vector(model->object, "GeometricScaling", 1)));
    return matrix;
}
