// Animations. A channel whose keys make no sense is left out, since the model is still of use.
#include "server/importer/gltf/accessors.h"
#include "server/importer/gltf/pointers.h"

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

typedef struct {
    ff_gltf *gltf;
    ff_gltf_table samplers;
    ff_channel *channels;
    ff_property_channel *properties;
    size_t channel_count, property_count;
    ff_map turned_maps; // from a material and a slot to the channels of its scale and rotation
} animation_reader;

// False if the keys are of no use.
static bool read_sampler(ff_gltf *gltf, const cJSON *json, const cJSON *sampler, size_t key_size,
                         ff_channel *channel) {
    channel->times = read_keys(gltf, sampler, "input", 1);
    channel->values = read_keys(gltf, sampler, "output", 4);
    const char *fault = fault_of(channel, key_size);
    if (fault) {
        ff_gltf_warn(gltf, json, fault);
    }
    return !fault && !gltf->failed;
}

// A cubic key's tangents are not shifted.
static bool convert_keys(ff_gltf *gltf, const ff_gltf_property *property, ff_channel *keys) {
    float *values = FF_GLTF_ARRAY(gltf, float, keys->values.count);
    for (size_t at = 0; values && at < keys->values.count; at++) {
        bool is_tangent = keys->interpolation == FF_KEYS_CUBIC && at / property->width % 3 != 1;
        values[at] = ff_gltf_float(property->factor * keys->values.items[at] +
                                   (is_tangent ? 0 : property->shift));
    }
    keys->values.items = values;
    return values != NULL;
}

// A map's matrix needs both its scale and its rotation, so they start as a pair that holds still.
static ff_property_channel *turned_map(animation_reader *reader, const ff_gltf_pointer *pointer) {
    ff_gltf *gltf = reader->gltf;
    const uint32_t key[] = {pointer->owner, pointer->property.place};
    ff_property_channel *pair = ff_map_get(&reader->turned_maps, key, sizeof key);
    float *numbers = pair ? NULL : FF_GLTF_RECORDS(gltf, float, 4); // a time, a scale and an angle
    if (numbers) {
        double scale[2] = {1, 1};
        ff_gltf_numbers(gltf, pointer->holder, "scale", scale, 2);
        numbers[1] = ff_gltf_float(scale[0]);
        numbers[2] = ff_gltf_float(scale[1]);
        numbers[3] = ff_gltf_float(ff_gltf_number(gltf, pointer->holder, "rotation", 0));
        pair = &reader->properties[reader->property_count];
        reader->property_count += 2;
        pair[0] = pair[1] =
            (ff_property_channel){FF_PROPERTY_MAP_SCALE,
                                  key[0],
                                  key[1],
                                  pointer->property.least,
                                  pointer->property.most,
                                  {.times = {numbers, 1}, .values = {numbers + 1, 2}}};
        pair[1].property = FF_PROPERTY_MAP_ROTATION;
        pair[1].keys.values = (ff_floats){numbers + 3, 1};
        ff_gltf_check(gltf, ff_map_put(&reader->turned_maps, key, sizeof key, pair) ||
                                ff_fail_memory(gltf->import->error));
    }
    return pair ? &pair[pointer->property.property == FF_PROPERTY_MAP_ROTATION] : NULL;
}

static void add_property(animation_reader *reader, const ff_gltf_pointer *pointer,
                         ff_channel keys) {
    const ff_gltf_property *property = &pointer->property;
    if (!convert_keys(reader->gltf, property, &keys)) {
        return;
    }
    bool turns = property->property == FF_PROPERTY_MAP_SCALE ||
                 property->property == FF_PROPERTY_MAP_ROTATION;
    ff_property_channel *channel =
        turns ? turned_map(reader, pointer) : &reader->properties[reader->property_count++];
    if (channel) {
        *channel = (ff_property_channel){property->property, pointer->owner, property->place,
                                         property->least,    property->most, keys};
    }
}

static ff_gltf_pointer read_target(ff_gltf *gltf, const cJSON *json) {
    static const char *const paths[] = {"translation", "rotation", "scale", "weights", NULL};
    const cJSON *target = ff_gltf_object(gltf, json, "target");
    const cJSON *extension = ff_gltf_extension(gltf, target, "KHR_animation_pointer");
    if (extension) {
        const char *pointer = ff_gltf_text(gltf, extension, "pointer", "");
        ff_gltf_pointer found = ff_gltf_resolve_pointer(gltf, pointer);
        if (found.kind == FF_POINTS_NOWHERE) {
            ff_import_warn(gltf->import, "the animation of %s is left out", pointer);
        }
        return found;
    }
    const ff_gltf_item *node = ff_gltf_member(gltf, target, "node", &gltf->nodes);
    if (!node) {
        return (ff_gltf_pointer){FF_POINTS_TO_UNUSED};
    }
    ff_gltf_require(gltf, target, "path");
    return (ff_gltf_pointer){FF_POINTS_TO_NODE, node,
                             (ff_path)ff_gltf_choice(gltf, target, "path", paths)};
}

static void read_channel(animation_reader *reader, const cJSON *json) {
    static const char *const interpolations[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};
    ff_gltf *gltf = reader->gltf;
    ff_gltf_pointer target = read_target(gltf, json);
    const ff_gltf_item *sampler =
        ff_gltf_follow(gltf, ff_gltf_require(gltf, json, "sampler"), &reader->samplers);
    if (!sampler) {
        return;
    }
    ff_channel channel = {.interpolation = (ff_interpolation)ff_gltf_choice(
                              gltf, sampler->json, "interpolation", interpolations)};
    if (target.kind == FF_POINTS_TO_NODE) {
        channel.node = gltf->node_places[target.node - gltf->nodes.items];
        channel.path = target.path;
        size_t key_size = ff_channel_key_size(&channel, &gltf->import->nodes.items[channel.node]);
        if (key_size && read_sampler(gltf, json, sampler->json, key_size, &channel)) {
            reader->channels[reader->channel_count++] = channel;
        }
    } else if (target.kind == FF_POINTS_TO_PROPERTY) {
        size_t key_size =
            (size_t)target.property.width * (channel.interpolation == FF_KEYS_CUBIC ? 3 : 1);
        if (read_sampler(gltf, json, sampler->json, key_size, &channel)) {
            add_property(reader, &target, channel);
        }
    }
}

static ff_animation read_animation(ff_gltf *gltf, const cJSON *json) {
    const cJSON *list = ff_gltf_list(gltf, json, "channels");
    size_t count = (size_t)cJSON_GetArraySize(list);
    animation_reader reader = {gltf, .channels = FF_GLTF_RECORDS(gltf, ff_channel, count),
                               .properties = FF_GLTF_RECORDS(gltf, ff_property_channel, 2 * count)};
    ff_gltf_index(gltf, json, "samplers", &reader.samplers);
    FF_JSON_EACH(channel, list) {
        if (reader.channels && reader.properties && !gltf->failed) {
            read_channel(&reader, channel);
        }
    }
    ff_map_free(&reader.turned_maps);
    return (ff_animation){ff_import_name(gltf->import, ff_gltf_name(json)),
                          {reader.channels, reader.channel_count},
                          {reader.properties, reader.property_count}};
}

void ff_gltf_read_animations(ff_gltf *gltf) {
    ff_animation *animations = FF_GLTF_RECORDS(gltf, ff_animation, gltf->animations.count);
    for (size_t at = 0; at < gltf->animations.count && !gltf->failed; at++) {
        animations[at] = read_animation(gltf, gltf->animations.items[at].json);
    }
    gltf->import->pack.animations.items = animations;
    gltf->import->pack.animations.count = gltf->animations.count;
}
