#include "server/importer/gltf/pointers.h"

#include <ctype.h>
#include <float.h>
#include <stdlib.h>

#define DEGREES (180 / M_PI)
#define LIGHT(member, width, most, factor)                                                         \
    { FF_PROPERTY_LIGHT, offsetof(ff_model_light, member), width, 0, most, factor }
#define CAMERA(member, least, most, factor)                                                        \
    { FF_PROPERTY_CAMERA, offsetof(ff_model_camera, member), 1, least, most, factor }

// With a width of 0, it has no effect: a view's own size sets its aspect.
static const struct {
    const char *path;
    ff_gltf_property property;
} fixture_properties[] = {
    {"color", LIGHT(color, 3, FLT_MAX, 1)},
    {"intensity", LIGHT(intensity, 1, FLT_MAX, 1)},
    {"range", LIGHT(range, 1, FLT_MAX, 1)},
    {"spot/innerConeAngle", LIGHT(inner_angle, 1, 90, DEGREES)},
    {"spot/outerConeAngle", LIGHT(outer_angle, 1, 90, DEGREES)},
    {"perspective/yfov", CAMERA(fov_y, 0.01F, 179.99F, DEGREES)},
    {"perspective/znear", CAMERA(near, 0, FLT_MAX, 1)},
    {"perspective/zfar", CAMERA(far, 0, FLT_MAX, 1)},
    {"perspective/aspectRatio", {FF_PROPERTY_CAMERA}},
    {"orthographic/ymag", CAMERA(view_height, 1e-9F, FLT_MAX, 2)},
    {"orthographic/znear", CAMERA(near, 0, FLT_MAX, 1)},
    {"orthographic/zfar", CAMERA(far, 0, FLT_MAX, 1)},
    {"orthographic/xmag", {FF_PROPERTY_CAMERA}},
};

// The item that a pointer like "PREFIX3/rest" names, or NULL. Moves `pointer` to the rest.
static const ff_gltf_item *enter(const char **pointer, const char *prefix,
                                 const ff_gltf_table *table) {
    size_t length = strlen(prefix);
    if (strncmp(*pointer, prefix, length) != 0 || !isdigit((uint8_t)(*pointer)[length])) {
        return NULL;
    }
    char *end = NULL;
    unsigned long index = strtoul(*pointer + length, &end, 10);
    if (*end != '/' || index >= table->count) {
        return NULL;
    }
    *pointer = end + 1;
    return &table->items[index];
}

static ff_gltf_pointer into_node(const ff_gltf_item *node, const char *path) {
    static const char *const paths[] = {"translation", "rotation", "scale", "weights",
                                        "extensions/KHR_node_visibility/visible"};
    for (size_t at = 0; at < FF_COUNT(paths); at++) {
        if (strcmp(path, paths[at]) == 0) {
            return (ff_gltf_pointer){FF_POINTS_TO_NODE, node, (ff_path)at};
        }
    }
    return (ff_gltf_pointer){FF_POINTS_NOWHERE};
}

static const cJSON *holder_of(const cJSON *object, const char *path) {
    for (size_t length; object && path[length = strcspn(path, "/")]; path += length + 1) {
        object = object->child;
        while (object && !(object->string && strncmp(object->string, path, length) == 0 &&
                           !object->string[length])) {
            object = object->next;
        }
    }
    return cJSON_IsObject(object) ? object : NULL;
}

static ff_gltf_pointer into_material(const ff_gltf_item *item, const char *path) {
    const ff_gltf_material *material = item->made;
    ff_gltf_pointer found = {material ? FF_POINTS_TO_PROPERTY : FF_POINTS_TO_UNUSED,
                             .owner = material ? material->index : 0,
                             .holder = holder_of(item->json, path)};
    return ff_gltf_find_material_property(path, &found.property)
               ? found
               : (ff_gltf_pointer){FF_POINTS_NOWHERE};
}

// `owner` is FF_NO_INDEX for a light or a camera that the scene does not use.
static ff_gltf_pointer into_fixture(ff_property kind, uint32_t owner, const char *path) {
    for (size_t at = 0; at < FF_COUNT(fixture_properties); at++) {
        ff_gltf_property property = fixture_properties[at].property;
        if (property.property == kind && strcmp(path, fixture_properties[at].path) == 0) {
            return (ff_gltf_pointer){owner != FF_NO_INDEX && property.width ? FF_POINTS_TO_PROPERTY
                                                                            : FF_POINTS_TO_UNUSED,
                                     .owner = owner, .property = property};
        }
    }
    return (ff_gltf_pointer){FF_POINTS_NOWHERE};
}

ff_gltf_pointer ff_gltf_resolve_pointer(ff_gltf *gltf, const char *pointer) {
    const ff_pack *pack = &gltf->import->pack;
    const ff_gltf_item *item = enter(&pointer, "/nodes/", &gltf->nodes);
    if (item) {
        return into_node(item, pointer);
    }
    item = enter(&pointer, "/materials/", &gltf->materials);
    if (item) {
        return into_material(item, pointer);
    }
    item = enter(&pointer, "/cameras/", &gltf->cameras);
    if (item) {
        const ff_model_camera *camera = item->made;
        return into_fixture(FF_PROPERTY_CAMERA,
                            camera ? (uint32_t)(camera - pack->cameras.items) : FF_NO_INDEX,
                            pointer);
    }
    item = enter(&pointer, "/extensions/KHR_lights_punctual/lights/", &gltf->lights);
    if (item) {
        const ff_model_light *light = item->made;
        return into_fixture(FF_PROPERTY_LIGHT,
                            light ? (uint32_t)(light - pack->lights.items) : FF_NO_INDEX, pointer);
    }
    return (ff_gltf_pointer){FF_POINTS_NOWHERE};
}
