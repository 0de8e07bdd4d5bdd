// Animations. A channel whose keys make no sense is left out, since the model is still of use.
#include "server/importer/gltf/accessors.h"
#include "server/importer/gltf/readers.h"

static ff_floats read_keys(ff_gltf *gltf, const cJSON *sampler, const char *key, uint32_t most) {
    const ff_gltf_array *array =
        ff_gltf_accessor(gltf, ff_gltf_require(gltf, sampler, key), 1, most);
    const float *values = array ? ff_gltf_floats(gltf, array, array->components) : NULL;
    return (ff_floats){values, values ? (size_t)array->count * array->components : 0};
}

static const char *fault_of(const ff_channel *channel, size_t key_size) {
    const ff_floats *times = &channel->times;
    if (!times->count || channel->values.count != times->count * key_size) {
        return "has the wrong number of values for its times, so it is left out";
    }
    if (!ff_floats_are_finite(times->items, times->count) ||
        !ff_floats_are_finite(channel->values.items, channel->values.count)) {
        return "has a value that is infinite or not a number, so it is left out";
    }
    for (size_t at = 1; at < times->count; at++) {
        if (times->items[at] < times->items[at - 1]) {
            return "has times that run backwards, so it is left out";
        }
    }
    return NULL;
}

// False if the channel moves nothing that is drawn, or on failure.
static bool read_channel(ff_gltf *gltf, const cJSON *json, const ff_gltf_table *samplers,
                         ff_channel *channel) {
    static const char *const paths[] = {"translation", "rotation", "scale", "weights", NULL};
    static const char *const interpolations[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};
    const cJSON *target = ff_gltf_object(gltf, json, "target");
    const ff_gltf_item *node = ff_gltf_member(gltf, target, "node", &gltf->nodes);
    const ff_gltf_item *sampler =
        ff_gltf_follow(gltf, ff_gltf_require(gltf, json, "sampler"), samplers);
    if (!node || !sampler) {
        return false;
    }
    ff_gltf_require(gltf, target, "path");
    channel->node = gltf->node_places[node - gltf->nodes.items];
    channel->path = (ff_path)ff_gltf_choice(gltf, target, "path", paths);
    channel->interpolation =
        (ff_interpolation)ff_gltf_choice(gltf, sampler->json, "interpolation", interpolations);
    size_t key_size = ff_channel_key_size(channel, &gltf->import->nodes.items[channel->node]);
    if (!key_size) {
        return false;
    }
    channel->times = read_keys(gltf, sampler->json, "input", 1);
    channel->values = read_keys(gltf, sampler->json, "output", 4);
    const char *fault = fault_of(channel, key_size);
    if (fault) {
        ff_gltf_warn(gltf, json, fault);
    }
    return !fault && !gltf->failed;
}

void ff_gltf_read_animations(ff_gltf *gltf) {
    ff_animation *animations = FF_GLTF_RECORDS(gltf, ff_animation, gltf->animations.count);
    for (size_t at = 0; at < gltf->animations.count && !gltf->failed; at++) {
        const cJSON *json = gltf->animations.items[at].json;
        ff_gltf_table samplers;
        ff_gltf_index(gltf, json, "samplers", &samplers);
        const cJSON *list = ff_gltf_list(gltf, json, "channels");
        ff_channel *channels = FF_GLTF_RECORDS(gltf, ff_channel, (size_t)cJSON_GetArraySize(list));
        size_t count = 0;
        FF_JSON_EACH(channel, list) {
            count += !gltf->failed && read_channel(gltf, channel, &samplers, &channels[count]);
        }
        animations[at] =
            (ff_animation){ff_import_name(gltf->import, ff_gltf_name(json)), {channels, count}};
    }
    gltf->import->pack.animations.items = animations;
    gltf->import->pack.animations.count = gltf->animations.count;
}
