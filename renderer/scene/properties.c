#include "renderer/scene/properties.h"

#include <string.h>

#include "renderer/scene/animation.h"

typedef struct {
    ff_pack pack;
    ff_material *materials;
    ff_model_light *lights;
    ff_model_camera *cameras;
} model_copy;

static void move_map(ff_property property, const double values[2], float matrix[2][3]) {
    for (int axis = 0; axis < 2; axis++) {
        if (property == FF_PROPERTY_MAP_OFFSET) {
            matrix[axis][2] = (float)values[axis];
        } else if (property == FF_PROPERTY_MAP_SCALE) {
            matrix[axis][axis] = (float)values[axis];
            matrix[axis][!axis] = 0;
        } else {
            double u = matrix[0][axis];
            double v = matrix[1][axis];
            matrix[0][axis] = (float)(cos(values[0]) * u + sin(values[0]) * v);
            matrix[1][axis] = (float)(cos(values[0]) * v - sin(values[0]) * u);
        }
    }
}

static void apply(model_copy *copy, const ff_property_channel *channel, double time) {
    double values[4] = {0};
    float floats[4];
    size_t width = ff_channel_width(&channel->keys);
    ff_channel_sample(&channel->keys, time, values);
    for (size_t at = 0; at < FF_COUNT(values); at++) {
        values[at] = FF_CLAMP(values[at], channel->least, channel->most);
        floats[at] = (float)values[at];
    }
    if (channel->property == FF_PROPERTY_SURFACE) {
        memcpy((char *)&copy->materials[channel->owner].surface + channel->place, floats,
               width * sizeof *floats);
    } else if (channel->property == FF_PROPERTY_LIGHT) {
        memcpy((char *)&copy->lights[channel->owner] + channel->place, floats,
               width * sizeof *floats);
    } else if (channel->property == FF_PROPERTY_CAMERA) {
        memcpy((char *)&copy->cameras[channel->owner] + channel->place, values,
               width * sizeof *values);
    } else {
        move_map(channel->property, values,
                 copy->materials[channel->owner].maps[channel->place].sampling.matrix);
    }
}

#define COPY(arena, list) ff_arena_copy(arena, (list).items, (list).count * sizeof *(list).items)

const ff_pack *ff_animate_properties(const ff_pack *model, const ff_animation_desc *desc,
                                     ff_arena *arena, ff_error *error) {
    const ff_animation *animation = desc ? ff_find_animation(model, desc, error) : NULL;
    if (!animation || !animation->properties.count) {
        return animation || !desc ? model : NULL;
    }
    model_copy *copy = FF_NEW(arena, model_copy, 1);
    if (copy) {
        copy->pack = *model;
        copy->pack.materials.items = copy->materials = COPY(arena, model->materials);
        copy->pack.lights.items = copy->lights = COPY(arena, model->lights);
        copy->pack.cameras.items = copy->cameras = COPY(arena, model->cameras);
    }
    if (!copy || !copy->materials || !copy->lights || !copy->cameras) {
        (void)ff_fail_memory(error);
        return NULL;
    }
    for (size_t at = 0; at < animation->properties.count; at++) {
        apply(copy, &animation->properties.items[at], desc->time);
    }
    return &copy->pack;
}
