// A node, with its placement, instances and parts; and a group.
#include "protocol/document/tables.h"

enum { CONTENT, PLACEMENT, PARENT, ANIMATION = 0, MOST_OVERRIDES = 200000, MOST_PIXELS = 1024 };

#define HOLDS(content) FF_FORM(CONTENT, FF_CONTENT_##content)
#define BY_MATRIX FF_FORM(PLACEMENT, 0)
#define BY_ROTATION FF_FORM(PLACEMENT, 1)
#define BY_ANGLES FF_FORM(PLACEMENT, 2)

static bool check_rotation(ff_reader *reader, const cJSON *json, void *value) {
    (void)json;
    const double *q = value;
    return isnormal(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]) ||
           ff_fail(reader->error, FF_ERR_INVALID_VALUE,
                   "\"rotation\" is a quaternion [x,y,z,w] and cannot be zero");
}

// About the fixed X axis, then Y, then Z.
static bool read_angles(ff_reader *reader, const cJSON *json, void *value) {
    ff_vec3 degrees;
    if (!ff_read(reader, &ff_vec3_type, json, &degrees)) {
        return false;
    }
    ff_vec3 s;
    ff_vec3 c;
    for (int axis = 0; axis < 3; axis++) {
        sincos(ff_radians(degrees.at[axis]) / 2, &s.at[axis], &c.at[axis]);
    }
    double *q = value;
    q[0] = s.x * c.y * c.z - c.x * s.y * s.z;
    q[1] = c.x * s.y * c.z + s.x * c.y * s.z;
    q[2] = c.x * c.y * s.z - s.x * s.y * c.z;
    q[3] = c.x * c.y * c.z + s.x * s.y * s.z;
    return true;
}

static bool spread_scale(ff_reader *reader, const cJSON *json, void *value) {
    (void)reader;
    ff_vec3 *scale = value;
    if (cJSON_IsNumber(json)) {
        *scale = FF_VEC3(scale->x, scale->x, scale->x);
    }
    return true;
}

static bool read_choice(ff_reader *reader, const cJSON *json, void *value) {
    (void)reader;
    *(ff_choice *)value = cJSON_IsTrue(json) ? FF_YES : FF_NO;
    return true;
}

// 0 is what the id output holds where nothing is hit.
static const ff_type id_type = {FF_TYPE_UINT32, FF_RANGE(1, UINT32_MAX)};

static const ff_type rotation_type = {FF_TYPE_ARRAY, .count = 4, .item = &ff_coordinate_type,
                                      .finish = check_rotation};
static const ff_type angles_type = {FF_TYPE_CUSTOM, .size = sizeof(double[4]),
                                    .item = &ff_vec3_type, .finish = read_angles};
static const ff_field scale_options[] = {
    {NULL, FF_WHOLE, &ff_coordinate_type},
    {NULL, FF_WHOLE, &ff_vec3_type},
};
static const ff_type scale_type = {FF_EITHER(ff_vec3, scale_options), .finish = spread_scale};
const ff_type ff_choice_type = {FF_TYPE_CUSTOM, .size = sizeof(ff_choice), .item = &ff_bool_type,
                                .finish = read_choice};
static const ff_type pixels_type = {FF_TYPE_FLOAT, FF_RANGE(0, MOST_PIXELS), .above = true};

// clang-format off
#define PLACEMENT_FIELDS(type)                                                                     \
    {"position", FF_FLAGGED(type, placement.position, placement.has_position), &ff_vec3_type,      \
     "Metres from the parent's origin", .forms = BY_ROTATION | BY_ANGLES},                         \
    {"rotation", FF_FLAGGED(type, placement.rotation, placement.has_rotation), &rotation_type,     \
     "A quaternion [x,y,z,w]", .forms = BY_ROTATION},                                              \
    {"angles", FF_FLAGGED(type, placement.rotation, placement.has_rotation), &angles_type,         \
     "Degrees about the fixed X axis, then Y, then Z", .forms = BY_ANGLES},                        \
    {"scale", FF_FLAGGED(type, placement.scale, placement.has_scale), &scale_type,                 \
     "One factor, or one an axis", .forms = BY_ROTATION | BY_ANGLES},                              \
    {"matrix", FF_AT(type, placement.matrix), FF_POINTER_TO(&ff_matrix_type),                      \
     "The whole transform, in place of its parts", .forms = BY_MATRIX}
#define DEFAULT_PLACEMENT .placement = {.rotation = {0, 0, 0, 1}, .scale = {{1, 1, 1}}}
// clang-format on

static const ff_field move_fields[] = {PLACEMENT_FIELDS(ff_node_move)};
const ff_type ff_node_move_type = {FF_STRUCT(ff_node_move, move_fields),
                                   .defaults = &(const ff_node_move){DEFAULT_PLACEMENT}};

static const ff_field material_options[] = {
    {NULL, FF_AT(ff_material_ref, name), &ff_material_name_type},
    {NULL, FF_AT(ff_material_ref, desc), FF_POINTER_TO(&ff_material_type)},
};
static const ff_type material_ref_type = {FF_EITHER(ff_material_ref, material_options)};

typedef struct {
    ff_placement placement;
    ff_maybe_uint32 id;
    float color[4];
} written_instance;

static const ff_field instance_fields[] = {
    PLACEMENT_FIELDS(written_instance),
    {"id", FF_MAYBE(written_instance, id), &id_type, "By default its node's"},
    {"color", FF_AT(written_instance, color), &ff_rgba_type, "Multiplies the material's colour"},
};
static const ff_type written_instance_type = {
    FF_STRUCT(written_instance, instance_fields), .name = "Instance",
    .help = "One copy of a node's content, placed within the node",
    .defaults = &(const written_instance){DEFAULT_PLACEMENT, .color = {1, 1, 1, 1}}};

static bool read_instance(ff_reader *reader, const cJSON *json, void *value) {
    written_instance written;
    if (!ff_read(reader, &written_instance_type, json, &written)) {
        return false;
    }
    const ff_placement *placed = &written.placement;
    ff_instance *instance = value;
    instance->transform =
        placed->matrix ? *placed->matrix
                       : ff_affine_compose(placed->position, placed->rotation, placed->scale);
    instance->id.given = written.id.given;
    instance->id.value = written.id.value;
    memcpy(instance->color, written.color, sizeof written.color);
    return true;
}

static const ff_type instance_type = {FF_TYPE_CUSTOM, .size = sizeof(ff_instance),
                                      .item = &written_instance_type, .finish = read_instance};

static bool name_part(ff_reader *reader, const cJSON *json, void *value) {
    (void)reader;
    ((ff_part *)value)->name = json->string;
    return true;
}

static const ff_field part_fields[] = {
    PLACEMENT_FIELDS(ff_part),
    {"visible", FF_AT(ff_part, visible), &ff_choice_type, "False hides it and all below it"},
    {"id", FF_MAYBE(ff_part, id), &id_type, "Its value in the id output"},
    {"class", FF_MAYBE(ff_part, class_id), &ff_uint32_type, "Its value in the class output"},
    {"material", FF_AT(ff_part, material), &material_ref_type, "Replaces its own materials"},
    {"weights", FF_AT(ff_part, weights), FF_LIST_OF(&ff_float_type), "Of its morph targets"},
};
static const ff_type part_type = {FF_STRUCT(ff_part, part_fields), .name = "Part",
                                  .help = "What to change in one of a model's own nodes",
                                  .defaults = &(const ff_part){DEFAULT_PLACEMENT},
                                  .finish = name_part};

static const ff_field material_label_fields[] = {
    {"id", FF_MAYBE(ff_material_label, id), &id_type, "Their value in the id output"},
    {"class", FF_MAYBE(ff_material_label, class_id), &ff_uint32_type,
     "Their value in the class output"},
};
static const ff_type material_label_type = {
    FF_STRUCT(ff_material_label, material_label_fields), .name = "MaterialLabel",
    .help = "Labels for the surfaces that have one of a model's materials"};

static const ff_field animation_fields[] = {
    {"name", FF_AT(ff_animation_desc, name), &ff_text_type, "The animation's name",
     .forms = FF_FORM(ANIMATION, 0)},
    {"index", FF_AT(ff_animation_desc, index), &ff_uint32_type, "Or its place in the model",
     .forms = FF_FORM(ANIMATION, 1)},
    {"time", FF_AT(ff_animation_desc, time), &ff_coordinate_type, "Seconds"},
};
static const ff_type animation_type = {FF_STRUCT(ff_animation_desc, animation_fields),
                                       .defaults = &(const ff_animation_desc){0}};

static const ff_field ptex_fields[] = {
    {"exposure", FF_MAYBE(ff_ptex_desc, exposure), FF_DOUBLE(FF_RANGE(0, 1e6)),
     "Multiplies the texels"},
    {"gamma", FF_MAYBE(ff_ptex_desc, gamma), FF_DOUBLE(FF_RANGE(0.01, 100)),
     "The result is raised to 1 / gamma"},
    {"saturation", FF_MAYBE(ff_ptex_desc, saturation), FF_DOUBLE(FF_RANGE(0, 100)),
     "0 is grey, 1 unchanged"},
};
static const ff_type ptex_type = {FF_STRUCT(ff_ptex_desc, ptex_fields)};

static const ff_field visualize_fields[] = {
    {"wireframe", FF_MAYBE(ff_visualize, wireframe), &ff_rgba_type, "Draw edges in this colour"},
    {"width", FF_AT(ff_visualize, width), &pixels_type, "Of the edges, in pixels"},
    {"fill", FF_MAYBE(ff_visualize, fill), &ff_rgba_type, "Lay this colour over the surface"},
    {"normals", FF_AT(ff_visualize, normals), FF_FLOAT(FF_AT_LEAST(0)),
     "Draw normals of this length in metres"},
};
static const ff_type visualize_type = {FF_STRUCT(ff_visualize, visualize_fields),
                                       .name = "Visualize", .help = "Marks drawn over a surface",
                                       .defaults = &(const ff_visualize){.width = 1}};

static const char *const shapes[] = {"quad", "box", "sphere", "cylinder", "cone", "capsule"};
static const char *const spaces[] = {
    [FF_SPACE_WORLD] = "world",
    [FF_SPACE_VIEW] = "view",
    [FF_SPACE_ONE_SIDED] = "one_sided",
    [FF_SPACE_BILLBOARD] = "billboard",
    [FF_SPACE_BILLBOARD_FIXED] = "billboard_fixed",
    [FF_SPACE_PROJECTION] = "projection",
    [FF_SPACE_NORMALIZED_PROJECTION] = "normalized_projection",
    [FF_SPACE_VIEWPORT] = "viewport",
    [FF_SPACE_RENDER_TARGET] = "render_target",
    [FF_SPACE_PIXEL] = "pixel",
    [FF_SPACE_WINDOW_PIXEL] = "window_pixel",
    [FF_SPACE_DESKTOP_PIXEL] = "desktop_pixel",
};

static const ff_field node_fields[] = {
    // The contents come first, in the order of ff_content.
    {"asset", FF_AT(ff_node, asset), &ff_model_id_type, "A model", .forms = HOLDS(ASSET)},
    {"shape", FF_AT(ff_node, shape), FF_ENUM(shapes), "A centred shape, one metre across",
     .no_default = true, .forms = HOLDS(SHAPE)},
    {"mesh", FF_AT(ff_node, mesh), FF_POINTER_TO(&ff_mesh_type), "Triangles, lines or points",
     .forms = HOLDS(MESH)},
    {"text", FF_AT(ff_node, text), &ff_text_type, "Unlit text with an em height of 1",
     .forms = HOLDS(TEXT)},
    {"image", FF_AT(ff_node, image), &ff_image_id_type, "An unlit picture with a height of 1",
     .forms = HOLDS(IMAGE)},

    PLACEMENT_FIELDS(ff_node),
    {"parent", FF_AT(ff_node, parent), &ff_parent_name_type, "The node that it moves with",
     .forms = FF_FORM(PARENT, 0)},
    {"node", FF_AT(ff_node, parent), &ff_parent_name_type, "The same, as a camera says it",
     .forms = FF_FORM(PARENT, 1)},
    {"part", FF_AT(ff_node, part), &ff_text_type,
     "The part of the parent's model that it moves with, such as a robot's link"},
    {"material", FF_AT(ff_node, material), &material_ref_type,
     "A material or its name; replaces a model's own"},
    {"id", FF_MAYBE(ff_node, id), &id_type,
     "Its value in the id output; inherited, or else an unused one that it keeps"},
    {"automatic_id", FF_AT(ff_node, automatic_id), &id_type,
     "The automatic id that it takes, if that is free, when a whole document is numbered",
     .no_default = true},
    {"class", FF_MAYBE(ff_node, class_id), &ff_uint32_type,
     "Its value in the class output; inherited"},
    {"visible", FF_AT(ff_node, visible), &ff_bool_type, "False hides it and all below it"},
    {"cast_shadows", FF_AT(ff_node, cast_shadows), &ff_choice_type, "On unless switched off"},
    {"light_setup", FF_AT(ff_node, light_setup), &ff_text_type,
     "The setup of the lights that reach it; inherited"},
    {"group", FF_AT(ff_node, group), &ff_text_type, "The group that it is drawn with; inherited"},
    {"visualize", FF_AT(ff_node, visualize), FF_POINTER_TO(&visualize_type)},
    {"instances", FF_AT(ff_node, instances), FF_LIST_OF(&instance_type),
     "Draw the content once for each"},
    {"space", FF_AT(ff_node, space), FF_ENUM(spaces), "What its coordinates mean; inherited"},
    {"pixels_per_unit", FF_MAYBE(ff_node, pixels_per_unit),
     FF_DOUBLE(FF_RANGE(0, 1e9), .above = true), "In the pixel spaces and billboard_fixed; 1"},
    {"order", FF_AT(ff_node, order), &ff_double_type, "2D nodes are drawn from low to high"},
    {"point_size", FF_AT(ff_node, point_size), &pixels_type, "Pixels"},
    {"line_width", FF_AT(ff_node, line_width), &pixels_type, "Pixels"},

    {"font", FF_AT(ff_node, font), &ff_font_id_type, "For text; by default the built-in one",
     .forms = HOLDS(TEXT)},
    {"parts", FF_AT(ff_node, parts),
     FF_TYPE(FF_TYPE_MAP, .size = sizeof(ff_part), .item = &part_type, FF_RANGE(0, MOST_OVERRIDES)),
     "Changes to the model's nodes, by name", .forms = HOLDS(ASSET)},
    {"material_patch", FF_AT(ff_node, material_patch),
     FF_MAP_OF(ff_material_patch, patch, &ff_material_patch_type, FF_RANGE(0, MOST_OVERRIDES)),
     "Changes to the model's materials, by name or \"*\"", .forms = HOLDS(ASSET)},
    {"material_labels", FF_AT(ff_node, material_labels),
     FF_TYPE(FF_TYPE_MAP, .size = sizeof(ff_material_label), .item = &material_label_type,
             FF_RANGE(0, MOST_OVERRIDES)),
     "Ids and classes, by the name of one of the model's materials", .forms = HOLDS(ASSET)},
    {"joints", FF_AT(ff_node, joints),
     FF_MAP_OF(ff_joint_value, value, &ff_coordinate_type, FF_RANGE(0, MOST_OVERRIDES)),
     "Radians or metres, by the name of one of the robot's joints", .forms = HOLDS(ASSET)},
    {"animation", FF_AT(ff_node, animation), FF_POINTER_TO(&animation_type),
     "The moment of an animation at which to pose the model", .forms = HOLDS(ASSET)},
    {"variant", FF_AT(ff_node, variant), &ff_text_type, "One of the model's material variants",
     .forms = HOLDS(ASSET)},
    {"asset_lights", FF_AT(ff_node, asset_lights), &ff_bool_type,
     "Whether the model's own lights shine", .forms = HOLDS(ASSET)},
    {"unit", FF_AT(ff_node, unit), FF_DOUBLE(FF_RANGE(0, 1e15), .above = true),
     "Metres a unit of the file; it does not scale the node's children", .forms = HOLDS(ASSET)},
    {"ptex", FF_AT(ff_node, ptex), FF_POINTER_TO(&ptex_type), "How a PTex model is shown",
     .forms = HOLDS(ASSET)},
};

static bool find_content(ff_reader *reader, const cJSON *json, ff_node *node) {
    FF_JSON_EACH(member, json) {
        uint32_t forms = ff_type_field(&ff_node_type, member->string)->forms & UINT8_MAX;
        if (forms && !cJSON_IsNull(member)) {
            node->content = (ff_content)__builtin_ctz(forms);
            const char *key = node_fields[node->content - FF_CONTENT_ASSET].key;
            return ff_json_member(json, key) ||
                   ff_fail_at(reader, member->string, FF_ERR_INVALID_VALUE,
                              "\"%s\" is only for a node with \"%s\"", member->string, key);
        }
    }
    return true;
}

static bool check_override(ff_reader *reader, const ff_node *node, const char *key,
                           ff_model_list list, const char *name) {
    if (ff_check_model_name(reader, node->asset, list, name)) {
        return true;
    }
    ff_error_prefix(reader->error, "%s", name);
    return ff_fail_within(reader->error, "%s", key);
}

static bool check_animation(ff_reader *reader, const ff_node *node) {
    const ff_animation_desc *animation = node->animation;
    if (animation->name) {
        return ff_check_model_name(reader, node->asset, FF_MODEL_ANIMATION, animation->name) ||
               ff_fail_within(reader->error, "name");
    }
    return ff_check_animation_index(reader, node->asset, animation->index) ||
           ff_fail_within(reader->error, "index");
}

static bool check_part_of_parent(ff_reader *reader, const ff_node *node) {
    if (!node->parent) {
        return ff_fail_at(
            reader, "parent", FF_ERR_MISSING_FIELD,
            "\"part\" needs \"parent\" or \"node\", which names the node with the model");
    }
    ff_note_carrier(reader, node->parent);
    return true;
}

static bool finish_node(ff_reader *reader, const cJSON *json, void *value) {
    ff_node *node = value;
    if (!find_content(reader, json, node) || (node->part && !check_part_of_parent(reader, node))) {
        return false;
    }
    for (size_t index = 0; index < node->joints.count; index++) {
        if (!check_override(reader, node, "joints", FF_MODEL_JOINT,
                            node->joints.items[index].name)) {
            return false;
        }
    }
    for (size_t index = 0; index < node->material_labels.count; index++) {
        const char *name = node->material_labels.items[index].name;
        if (!check_override(reader, node, "material_labels", FF_MODEL_MATERIAL, name)) {
            return false;
        }
    }
    for (size_t index = 0; index < node->parts.count; index++) {
        if (!check_override(reader, node, "parts", FF_MODEL_PART, node->parts.items[index].name)) {
            return false;
        }
    }
    for (size_t index = 0; index < node->material_patch.count; index++) {
        const char *name = node->material_patch.items[index].name;
        if (strcmp(name, "*") != 0 &&
            !check_override(reader, node, "material_patch", FF_MODEL_MATERIAL, name)) {
            return false;
        }
    }
    if (node->animation && !check_animation(reader, node)) {
        return ff_fail_within(reader->error, "animation");
    }
    return !node->variant ||
           ff_check_model_name(reader, node->asset, FF_MODEL_VARIANT, node->variant) ||
           ff_fail_within(reader->error, "variant");
}

static const ff_node default_node = {DEFAULT_PLACEMENT, .asset_lights = true, .unit = 1,
                                     .visible = true,   .point_size = 1,      .line_width = 1};

const ff_type ff_node_type = {FF_STRUCT(ff_node, node_fields), .name = "Node",
                              .help = "A place in the scene, with at most one content",
                              .defaults = &default_node, .finish = finish_node};

static const ff_field group_fields[] = {
    {"visible", FF_AT(ff_group, visible), &ff_bool_type, "False hides the group's nodes"},
    {"cast_shadows", FF_AT(ff_group, cast_shadows), &ff_choice_type, "For nodes that do not say"},
    {"light_setup", FF_AT(ff_group, light_setup), &ff_text_type, "For nodes that name none"},
    {"visualize", FF_AT(ff_group, visualize), FF_POINTER_TO(&visualize_type)},
};

const ff_type ff_group_type = {FF_STRUCT(ff_group, group_fields), .name = "Group",
                               .help = "Parameters that a group's nodes share",
                               .defaults = &(const ff_group){.visible = true}};
