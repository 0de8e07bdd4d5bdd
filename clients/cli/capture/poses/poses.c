#include <stdlib.h>
#include <string.h>

#include "clients/cli/capture/poses/readers.h"
#include "clients/cli/local/files.h"

// Room for numbers rounded to two decimals, but not for columns in the wrong order.
static const double rotation_tolerance = 0.03;

static bool is_rotation(const ff_affine *matrix) {
    double volume = ff_affine_determinant(matrix);
    bool sound = volume > 0;
    for (int axis = 0; sound && axis < 3; axis++) {
        sound =
            fabs(ff_length(ff_affine_column(matrix, axis)) / cbrt(volume) - 1) < rotation_tolerance;
    }
    return sound;
}

bool ff_turn_by_quaternion(ff_vec3 position, const double quaternion[4], ff_affine *matrix,
                           ff_error *error) {
    double length = hypot(hypot(quaternion[0], quaternion[1]), hypot(quaternion[2], quaternion[3]));
    if (!(fabs(length - 1) <= rotation_tolerance)) {
        return ff_fail(error, FF_ERR_INVALID_VALUE, "the quaternion's length is %g, not 1", length);
    }
    *matrix = ff_affine_compose(position, quaternion, FF_VEC3(1, 1, 1));
    return true;
}

static bool check_pose(const ff_pose *pose, ff_error *error) {
    switch (pose->form) {
    case FF_POSE_LOOK_AT:
        return ff_length(ff_subtract(pose->eye, pose->target)) > 0 ||
               ff_fail(error, FF_ERR_INVALID_VALUE,
                       "the position and the target are the same point");
    case FF_POSE_ORBIT:
        return !pose->orbit.distance.given || pose->orbit.distance.value > 0 ||
               ff_fail(error, FF_ERR_INVALID_VALUE, "the distance must be above 0");
    default:
        if (!isfinite(ff_length(ff_affine_column(&pose->matrix, 3)))) {
            return ff_fail(error, FF_ERR_INVALID_VALUE, "the position is not finite");
        }
        return is_rotation(&pose->matrix) ||
               ff_fail(error, FF_ERR_INVALID_VALUE,
                       "the matrix holds no rotation: its axes are skewed or left-handed");
    }
}

// Most files have one lens throughout, and keep one copy of it.
static bool keep_lens(ff_poses *poses, const ff_pose_lens **lens) {
    const ff_pose_lens *last =
        poses->list.count ? poses->list.items[poses->list.count - 1].lens : NULL;
    bool is_same = last && memcmp((const void *)last, (const void *)*lens, sizeof *last) == 0;
    *lens = is_same ? last : ff_arena_copy(&poses->arena, *lens, sizeof **lens);
    return *lens != NULL;
}

// A name becomes part of a file's name, so it loses its folders and a picture's extension.
static const char *keep_name(ff_arena *arena, const char *written) {
    char *name = ff_arena_text(arena, written);
    if (!name) {
        return NULL;
    }
    ff_straighten_slashes(name);
    for (char *at = name; *at; at++) {
        *at = (uint8_t)*at < ' ' ? '_' : *at;
    }
    if (ff_path_has_extension(name, "png jpg jpeg webp tif tiff exr")) {
        *strrchr(name, '.') = '\0';
    }
    const char *last = ff_path_name(name);
    return last + strspn(last, ".");
}

bool ff_poses_add(ff_poses *poses, ff_pose pose, ff_error *error) {
    if (!check_pose(&pose, error)) {
        return false;
    }
    if (pose.name) {
        pose.name = keep_name(&poses->arena, pose.name);
        if (!pose.name) {
            return ff_fail_memory(error);
        }
        pose.name = *pose.name ? pose.name : NULL;
    }
    ff_pose *added =
        !pose.lens || keep_lens(poses, &pose.lens) ? ff_array_push(&poses->list) : NULL;
    if (added) {
        *added = pose;
    }
    return added || ff_fail_memory(error);
}

bool ff_poses_read(const ff_pose_source *source, ff_bytes text, ff_poses *poses, ff_error *error) {
    if (source->format == FF_POSES_NERF) {
        return ff_read_nerf_poses(source, text, poses, error);
    }
    if (text.size && memchr(text.data, '\0', text.size)) {
        return ff_fail(error, FF_ERR_UNSUPPORTED,
                       "this is UTF-16 or a binary file; save it as CSV in UTF-8");
    }
    return !source->columns.items && ff_looks_like_matrices(text)
               ? ff_read_matrices(source, text, poses, error)
               : ff_read_pose_table(source, text, poses, error);
}

void ff_poses_free(ff_poses *poses) {
    free(poses->list.items);
    ff_arena_free(&poses->arena);
    *poses = (ff_poses){0};
}
