#include "renderer/scene/animation.h"

#include <string.h>

// A cubic key holds three values.
enum { IN_TANGENT, VALUE, OUT_TANGENT, CUBIC_VALUES };
enum { QUATERNION = 4 };

const ff_animation *ff_find_animation(const ff_pack *model, const ff_animation_desc *desc,
                                      ff_error *error) {
    for (size_t at = 0; at < model->animations.count; at++) {
        const ff_animation *animation = &model->animations.items[at];
        if (desc->name ? strcmp(animation->name, desc->name) == 0 : at == desc->index) {
            return animation;
        }
    }
    if (desc->name) {
        ff_error_set(error, FF_ERR_UNKNOWN_REFERENCE, "the model has no animation \"%s\"",
                     desc->name);
    } else {
        ff_error_set(error, FF_ERR_UNKNOWN_REFERENCE, "the model has no animation %u; it has %zu",
                     desc->index, model->animations.count);
    }
    ff_error_prefix(error, "animation");
    return NULL;
}

static size_t values_per_key(const ff_channel *channel) {
    return channel->interpolation == FF_KEYS_CUBIC ? CUBIC_VALUES : 1;
}

size_t ff_channel_width(const ff_channel *channel) {
    return channel->values.count / (channel->times.count * values_per_key(channel));
}

// The last key at or before the time, else the first. Keys are floats, so the time is rounded as
// they were: a step at 0.1 has happened at 0.1.
static size_t find_key(ff_floats times, double time) {
    size_t low = 0;
    size_t high = times.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(times.items[middle] <= (float)time ? &low : &high) = middle;
    }
    return low;
}

// Weights that mix two rotations at constant speed, the short way round.
static void slerp_weights(const float *from, const float *to, double t, double weights[2]) {
    const double nearly_parallel = 0.999999;
    double cosine = 0;
    for (int at = 0; at < QUATERNION; at++) {
        cosine += (double)from[at] * to[at];
    }
    if (fabs(cosine) < nearly_parallel) {
        double angle = acos(fabs(cosine));
        weights[0] = sin((1 - t) * angle) / sin(angle);
        weights[1] = sin(t * angle) / sin(angle);
    }
    weights[1] = copysign(weights[1], cosine);
}

static void hermite(const float *from, const float *to, size_t width, double t, double duration,
                    double *value) {
    double rest = 1 - t;
    for (size_t at = 0; at < width; at++) {
        value[at] = (1 + 2 * t) * rest * rest * from[VALUE * width + at] +
                    t * rest * rest * duration * from[OUT_TANGENT * width + at] +
                    (1 + 2 * rest) * t * t * to[VALUE * width + at] -
                    rest * t * t * duration * to[IN_TANGENT * width + at];
    }
}

void ff_channel_sample(const ff_channel *channel, double time, double *value) {
    size_t width = ff_channel_width(channel);
    size_t key = find_key(channel->times, time);
    size_t next = FF_MIN(key + 1, channel->times.count - 1);
    double duration = (double)channel->times.items[next] - channel->times.items[key];
    bool moving = duration > 0 && channel->interpolation != FF_KEYS_STEP;
    double t = moving ? FF_CLAMP((time - channel->times.items[key]) / duration, 0, 1) : 0;
    const float *from = &channel->values.items[key * width * values_per_key(channel)];
    const float *to = &channel->values.items[next * width * values_per_key(channel)];
    if (channel->interpolation == FF_KEYS_CUBIC) {
        hermite(from, to, width, t, duration, value);
        return;
    }
    double weights[2] = {1 - t, t};
    if (channel->path == FF_PATH_ROTATION) {
        slerp_weights(from, to, t, weights);
    }
    for (size_t at = 0; at < width; at++) {
        value[at] = weights[0] * from[at] + weights[1] * to[at];
    }
}
