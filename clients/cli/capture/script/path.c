// The camera on a keyframed path: a cubic Hermite spline through the keyframes.
#include "clients/cli/capture/script/parts.h"

// A keyframe as one vector.
enum { EYE = 0, TARGET = 3, UP = 6, FIELD_OF_VIEW = 9, CHANNELS };

static double channel_of(const ff_keyframe *key, int channel) {
    return channel < TARGET          ? key->eye.at[channel]
           : channel < UP            ? key->target.at[channel - TARGET]
           : channel < FIELD_OF_VIEW ? key->up.value.at[channel - UP]
                                     : key->fov_y.value;
}

static bool is_loop(const ff_camera_path *path) {
    const ff_keyframe *keys = path->keyframes.items;
    bool same = path->keyframes.count > 2;
    for (int channel = 0; channel < CHANNELS; channel++) {
        same &= channel_of(keys, channel) == channel_of(keys + path->keyframes.count - 1, channel);
    }
    return same;
}

static double duration_of(const ff_keyframe *first, const ff_keyframe *last) {
    return last->time.value - first->time.value;
}

double ff_count_path_frames(const ff_camera_path *path, double fps) {
    const ff_keyframe *keys = path->keyframes.items;
    double steps = round(duration_of(keys, keys + path->keyframes.count - 1) * fps);
    return path->frames ? path->frames : fmax(steps, 1) + !is_loop(path);
}

static double slope_after(const ff_keyframe *key, int channel) {
    return (channel_of(key + 1, channel) - channel_of(key, channel)) / duration_of(key, key + 1);
}

// That of a parabola through the keyframe and its neighbours.
static double velocity_at(const ff_camera_path *path, size_t index, int channel) {
    const ff_keyframe *keys = path->keyframes.items;
    size_t last = path->keyframes.count - 1;
    bool wraps = is_loop(path);
    const ff_keyframe *before = keys + (index ? index - 1 : wraps ? last - 1 : 0);
    const ff_keyframe *after = keys + (index < last ? index : wraps ? 0 : last - 1);
    double in = slope_after(before, channel);
    double out = slope_after(after, channel);
    // A value that is held must not drift, and a zoom must not overshoot.
    if (in == 0 || out == 0 || channel == FIELD_OF_VIEW) {
        return in * out > 0 ? 2 * in * out / (in + out) : 0;
    }
    double early = duration_of(before, before + 1);
    double late = duration_of(after, after + 1);
    return (in * late + out * early) / (early + late);
}

static double interpolate(const ff_camera_path *path, size_t index, double share, int channel) {
    const ff_keyframe *key = path->keyframes.items + index;
    double span = duration_of(key, key + 1);
    double slope = slope_after(key, channel);
    double straight = channel_of(key, channel) + slope * span * share;
    if (path->is_linear) {
        return straight;
    }
    return straight + span * share * (1 - share) *
                          ((1 - share) * (velocity_at(path, index, channel) - slope) -
                           share * (velocity_at(path, index + 1, channel) - slope));
}

const cJSON *ff_path_camera(ff_trees *trees, const ff_script *script, size_t step) {
    const ff_camera_path *path = script->path;
    const ff_keyframe *keys = path->keyframes.items;
    size_t last = path->keyframes.count - 1;
    double steps = fmax(ff_count_path_frames(path, script->fps) - !is_loop(path), 1);
    double time = keys->time.value + duration_of(keys, keys + last) * (double)step / steps;
    size_t index = 0;
    while (index + 1 < last && keys[index + 1].time.value <= time) {
        index++;
    }
    double share = (time - keys[index].time.value) / duration_of(keys + index, keys + index + 1);
    ff_vec3 vectors[FIELD_OF_VIEW / 3];
    for (int channel = 0; channel < FIELD_OF_VIEW; channel++) {
        vectors[channel / 3].at[channel % 3] = interpolate(path, index, share, channel);
    }
    cJSON *camera = ff_look_at(trees, vectors[EYE / 3], vectors[TARGET / 3],
                               keys->up.given ? &vectors[UP / 3] : NULL);
    if (keys->fov_y.given) {
        ff_tree_add_number(trees, camera, "fov_y", interpolate(path, index, share, FIELD_OF_VIEW));
    }
    return camera;
}
