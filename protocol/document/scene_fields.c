// A scene's top level and its environment.
#include "protocol/document/scene_parts.h"
#include "protocol/document/tables.h"

#define SECTION(kind, type)                                                                        \
    FF_AT(ff_scene_outline, maps[FF_ENTRY_##kind]), FF_JSON_OF(FF_TYPE(FF_TYPE_MAP, .item = (type)))

typedef struct {
    ff_environment_desc desc;
    uint32_t preset;
} written_environment;

static const char *const presets[] = {"studio"};
static const char *const up_axes[] = {"y", "z"};

static const ff_field environment_fields[] = {
    {"asset", FF_AT(written_environment, desc.asset), &ff_panorama_id_type,
     "An equirectangular panorama", .forms = FF_FORM(0, 0)},
    {"atlas", FF_AT(written_environment, desc.atlas), &ff_image_id_type, "A baked RGBP atlas",
     .forms = FF_FORM(0, 1)},
    {"preset", FF_AT(written_environment, preset), FF_ENUM(presets), "A built-in environment",
     .forms = FF_FORM(0, 2)},
    {"intensity", FF_AT(written_environment, desc.intensity), FF_FLOAT(FF_AT_LEAST(0)),
     "Multiplies its light"},
    {"rotation", FF_AT(written_environment, desc.rotation), &ff_coordinate_type,
     "Degrees about the up axis"},
};
static const ff_type environment_type = {
    FF_STRUCT(written_environment, environment_fields), .name = "Environment",
    .help = "Light from all around", .defaults = &(const written_environment){.desc.intensity = 1}};

static const ff_field scene_fields[] = {
    {"nodes", SECTION(NODE, &ff_node_type), "What is drawn, by name"},
    {"materials", SECTION(MATERIAL, &ff_material_type), "Materials that nodes refer to by name"},
    {"lights", SECTION(LIGHT, &ff_light_type_table),
     "By name. With no lights, ambient or environment, a scene gets the studio"},
    {"groups", SECTION(GROUP, &ff_group_type), "Parameters of groups, by name"},
    {"ambient", FF_MAYBE(ff_scene_outline, settings.ambient), &ff_rgba_type,
     "Even light from all directions"},
    {"environment", FF_AT(ff_scene_outline, settings.environment),
     FF_POINTER_TO(&environment_type)},
    {"up", FF_AT(ff_scene_outline, up), FF_ENUM(up_axes),
     "Steers default cameras, skies and the ground; it never turns a model"},
    {"$schema", FF_AT(ff_scene_outline, schema), &ff_text_type, "For editors; it has no effect"},
};

static bool finish_scene(ff_reader *reader, const cJSON *json, void *value) {
    (void)reader;
    (void)json;
    ff_scene_outline *outline = value;
    outline->settings.z_up = outline->up != 0;
    outline->settings.has_lights = outline->maps[FF_ENTRY_LIGHT] != NULL;
    return true;
}

const ff_type ff_scene_type = {FF_STRUCT(ff_scene_outline, scene_fields), .name = "Scene",
                               .help = "What there is to see. Metres, degrees, right-handed",
                               .defaults = &(const ff_scene_outline){.up = 0},
                               .finish = finish_scene};

const ff_type ff_scene_patch_type = {FF_TYPE_PATCH, .name = "ScenePatch", .item = &ff_scene_type};

const ff_section ff_sections[FF_ENTRY_KIND_COUNT] = {
    [FF_ENTRY_SETTINGS] = {NULL, "scene", &ff_scene_type},
    [FF_ENTRY_NODE] = {"nodes", "node", &ff_node_type},
    [FF_ENTRY_MATERIAL] = {"materials", "material", &ff_material_type},
    [FF_ENTRY_LIGHT] = {"lights", "light", &ff_light_type_table},
    [FF_ENTRY_GROUP] = {"groups", "group", &ff_group_type},
};
