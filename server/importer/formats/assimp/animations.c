// Animations of the nodes' positions, rotations and scales.
#include "server/importer/formats/assimp/scene.h"

enum { PATHS = FF_PATH_SCALE + 1, USUAL_TICKS_A_SECOND = 25 };

// Returns the key's time in ticks.
static double read_key(const struct aiNodeAnim *from, ff_path path, size_t index, float *values) {
    if (path == FF_PATH_ROTATION) {
        struct aiQuaternion turn = from->mRotationKeys[index].mValue;
        memcpy(values, (float[]){turn.x, turn.y, turn.z, turn.w}, 4 * sizeof(float));
        return from->mRotationKeys[index].mTime;
    }
    const struct aiVectorKey *keys =
        path == FF_PATH_POSITION ? from->mPositionKeys : from->mScalingKeys;
    memcpy(values, &keys[index].mValue, 3 * sizeof(float));
    return keys[index].mTime;
}

// Keys that are not finite, or that go back in time, are left out.
static bool read_channel(ff_import *import, const struct aiNodeAnim *from, double ticks_a_second,
                         ff_channel *channel) {
    const size_t counts[PATHS] = {[FF_PATH_POSITION] = from->mNumPositionKeys,
                                  [FF_PATH_ROTATION] = from->mNumRotationKeys,
                                  [FF_PATH_SCALE] = from->mNumScalingKeys};
    size_t count = counts[channel->path];
    size_t width = ff_channel_key_size(channel, &import->nodes.items[channel->node]);
    float *times = FF_IMPORT_NEW(import, float, count *(1 + width));
    if (!times) {
        return false;
    }
    float *values = times + count;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        float *key = values + width * kept;
        times[kept] = (float)(read_key(from, channel->path, i, key) / ticks_a_second);
        kept += isfinite(times[kept]) && ff_floats_are_finite(key, width) &&
                (kept == 0 || times[kept] >= times[kept - 1]);
    }
    channel->times = (ff_floats){times, kept};
    channel->values = (ff_floats){values, width * kept};
    return true;
}

static bool read_animation(ff_conversion *work, const struct aiAnimation *from,
                           ff_animation *animation) {
    ff_channel *channels =
        FF_IMPORT_NEW(work->import, ff_channel, PATHS * (size_t)from->mNumChannels);
    if (!channels) {
        return false;
    }
    double ticks_a_second =
        from->mTicksPerSecond > 0 ? from->mTicksPerSecond : USUAL_TICKS_A_SECOND;
    size_t count = 0;
    for (size_t i = 0; i < from->mNumChannels; i++) {
        uint32_t node = ff_assimp_find_node(work, &from->mChannels[i]->mNodeName);
        for (int path = 0; node != FF_NO_INDEX && path < PATHS; path++) {
            channels[count] = (ff_channel){node, (ff_path)path, FF_KEYS_LINEAR};
            if (!read_channel(work->import, from->mChannels[i], ticks_a_second, &channels[count])) {
                return false;
            }
            count += channels[count].times.count > 0;
        }
    }
    *animation = (ff_animation){ff_import_name(work->import, from->mName.data), {channels, count}};
    return true;
}

bool ff_assimp_add_animations(ff_conversion *work) {
    size_t count = work->scene->mNumAnimations;
    ff_animation *animations = FF_IMPORT_NEW(work->import, ff_animation, count);
    for (size_t i = 0; animations && i < count; i++) {
        if (!read_animation(work, work->scene->mAnimations[i], &animations[i])) {
            return false;
        }
    }
    work->import->pack.animations.items = animations;
    work->import->pack.animations.count = count;
    return animations != NULL;
}
