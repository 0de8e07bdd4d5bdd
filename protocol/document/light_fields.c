// A light.
#include "protocol/document/tables.h"

#define BOX_CORNER_LEVEL 0.4F

static bool check_direction(ff_reader *reader, const cJSON *json, void *value) {
    (void)json;
    const ff_vec3 *direction = value;
    return isnormal(ff_dot(*direction, *direction)) ||
           ff_fail(reader->error, FF_ERR_INVALID_VALUE, "\"%s\" cannot be zero", reader->key);
}

const ff_type ff_direction_type = {FF_TYPE_ARRAY, .count = 3, .item = &ff_coordinate_type,
                                   .finish = check_direction};

static const ff_field shadow_fields[] = {
    {"box", FF_MAYBE(ff_shadows, box), &ff_box_type,
     "[min, max] of what the shadow map covers; by default it is fitted"},
    {"resolution", FF_AT(ff_shadows, resolution), FF_INTEGER(FF_RANGE(16, 16384)),
     "Texels along the shadow map's side"},
    {"bias", FF_MAYBE(ff_shadows, bias), FF_DOUBLE(FF_RANGE(0, 1e6)),
     "How far a surface is lifted off its own shadow"},
};
static const ff_type shadow_settings = {FF_STRUCT(ff_shadows, shadow_fields)};
static const ff_field shadow_options[] = {
    {NULL, FF_AT(ff_shadows, enabled), &ff_bool_type},
    {NULL, 0, offsetof(ff_shadows, enabled) + 1, &shadow_settings},
};
static const ff_type shadows_type = {FF_EITHER(ff_shadows, shadow_options)};

static const char *const types[] = {"directional", "point", "spot", "box_corners", "area"};
static const char *const frames[] = {"world", "camera", "object"};
static const char *const cones[] = {"gltf", "linear"};

static const ff_field fields[] = {
    {"type", FF_AT(ff_light, type), FF_ENUM(types), "The kind of light", .required = true},
    {"color", FF_AT(ff_light, color), &ff_rgba_type, "For box_corners the default is 0.4"},
    {"intensity", FF_AT(ff_light, intensity), FF_FLOAT(FF_AT_LEAST(0)),
     "Pi, square on to a white matte surface, gives 1. For box_corners the default is pi. "
     "Of an area light it is the radiance"},
    {"shadows", FF_AT(ff_light, shadows), &shadows_type,
     "Off by default, unless the view is traced"},
    {"setup", FF_AT(ff_light, setup), &ff_text_type, "It reaches nodes with this light_setup"},
    {"relative_to", FF_AT(ff_light, relative_to), FF_ENUM(frames),
     "The space of its position and direction"},
    {"position", FF_AT(ff_light, position), &ff_vec3_type, "Of a point, spot or area light"},
    {"direction", FF_AT(ff_light, direction), &ff_direction_type,
     "In which the light travels; relative to the camera, the default is forward"},
    {"range", FF_AT(ff_light, range), FF_FLOAT(FF_POSITIVE), "Metres at which it has faded out"},
    {"attenuation", FF_MAYBE(ff_light, attenuation),
     FF_ARRAY_OF(3, FF_DOUBLE(FF_RANGE(0, 1e15)), .finish = check_direction),
     "Constant, linear and quadratic terms, in place of the inverse square"},
    {"inner_angle", FF_AT(ff_light, inner_angle), FF_FLOAT(FF_RANGE(0, 90)),
     "Degrees from a spot's axis at which it starts to fade"},
    {"outer_angle", FF_AT(ff_light, outer_angle), FF_FLOAT(FF_RANGE(0, 90), .above = true),
     "Degrees from a spot's axis at which it ends"},
    {"cone", FF_AT(ff_light, cone), FF_ENUM(cones), "How a spot fades between the two"},
    {"angle", FF_AT(ff_light, angle), FF_FLOAT(FF_RANGE(0, 180)),
     "Degrees across a directional light's disc, which softens its shadows and highlights"},
    {"size", FF_AT(ff_light, size), FF_ARRAY_OF(2, FF_DOUBLE(FF_RANGE(1e-6, 1e6))),
     "An area light's width and height in metres"},
    {"up", FF_MAYBE(ff_light, up), &ff_direction_type,
     "Along an area light's height; by default its width is level"},
    {"box", FF_MAYBE(ff_light, box), &ff_box_type,
     "[min, max] for box_corners; by default the scene's bounds"},
};

static bool finish_light(ff_reader *reader, const cJSON *json, void *value) {
    ff_light *light = value;
    if (light->type == FF_LIGHT_BOX_CORNERS && !ff_json_member(json, "color")) {
        ff_vec3_store(FF_VEC3(BOX_CORNER_LEVEL, BOX_CORNER_LEVEL, BOX_CORNER_LEVEL), light->color);
    }
    if (light->type == FF_LIGHT_BOX_CORNERS && !ff_json_member(json, "intensity")) {
        light->intensity = (float)M_PI;
    }
    if (light->relative_to == FF_RELATIVE_CAMERA && !ff_json_member(json, "direction")) {
        light->direction = FF_VEC3(0, 0, -1);
    }
    light->shadows.refused = cJSON_IsFalse(ff_json_member(json, "shadows"));
    if (light->inner_angle > light->outer_angle) {
        return ff_fail_at(reader, "inner_angle", FF_ERR_INVALID_VALUE,
                          "\"inner_angle\", %g, is more than \"outer_angle\", %g",
                          light->inner_angle, light->outer_angle);
    }
    return !light->shadows.enabled || light->relative_to != FF_RELATIVE_OBJECT ||
           ff_fail_at(reader, "shadows", FF_ERR_INVALID_VALUE,
                      "a light with \"relative_to\": \"object\" cannot cast shadows");
}

static const ff_light default_light = {.color = {1, 1, 1, 1},
                                       .intensity = 1,
                                       .setup = "default",
                                       .direction = {{0, -1, 0}},
                                       .outer_angle = 45,
                                       .size = {1, 1}};

const ff_type ff_light_type_table = {FF_STRUCT(ff_light, fields), .name = "Light",
                                     .help = "A light. Fields of other types are ignored",
                                     .defaults = &default_light, .finish = finish_light};
