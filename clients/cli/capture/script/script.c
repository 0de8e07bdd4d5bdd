// The field tables of capture scripts.
#include "clients/cli/capture/script/script.h"

#include "clients/cli/capture/script/chance.h"
#include "clients/cli/local/formats.h"
#include "protocol/codec/format.h"
#include "protocol/document/tables.h"

enum { MOST_LIGHTS = 64, SHEET_FRAMES = 12, MOST_SHEET_FRAMES = 400 };
enum { SUBJECT, MOTION, LAYOUT, RANGE }; // the choices among fields

static const ff_type frames_type = {FF_TYPE_UINT32, FF_RANGE(1, FF_MOST_FRAMES)};
static const ff_type length_type = {FF_TYPE_DOUBLE, FF_RANGE(0, 1e15), .above = true};
static const ff_type amount_type = {FF_TYPE_DOUBLE, FF_RANGE(0, 1e15)};
static const ff_type fraction_type = {FF_TYPE_DOUBLE, FF_RANGE(0, 1)};
static const ff_type elevation_type = {FF_TYPE_DOUBLE, FF_RANGE(-90, 90)};

static bool finish_span(ff_reader *reader, const cJSON *json, void *value) {
    ff_span *span = value;
    span->high = cJSON_IsNumber(json) ? span->low : span->high;
    return span->low <= span->high ||
           ff_fail(reader->error, FF_ERR_INVALID_VALUE, "\"%s\" is [low, high], but %g exceeds %g",
                   reader->key, span->low, span->high);
}

// A number, or [low, high].
#define SPAN(name, number)                                                                         \
    static const ff_field name##_options[] = {{NULL, FF_WHOLE, number},                            \
                                              {NULL, FF_WHOLE, FF_ARRAY_OF(2, number)}};           \
    static const ff_type name = {FF_EITHER(ff_span, name##_options), .finish = finish_span}

SPAN(angle_span, &ff_coordinate_type);
SPAN(elevation_span, &elevation_type);
SPAN(length_span, &length_type);
SPAN(amount_span, &amount_type);
SPAN(fraction_span, &fraction_type);
SPAN(light_count_span, FF_DOUBLE(FF_RANGE(0, MOST_LIGHTS)));

static bool finish_elevations(ff_reader *reader, const cJSON *json, void *value) {
    (void)reader;
    if (cJSON_IsNumber(json)) {
        ((ff_doubles *)value)->count = 1;
    }
    return true;
}

static const ff_field elevations_options[] = {
    {NULL, FF_AT(ff_doubles, items), FF_POINTER_TO(&elevation_type)},
    {NULL, FF_WHOLE, FF_LIST_OF(&elevation_type, FF_RANGE(1, 1000))},
};
static const ff_type elevations_type = {FF_EITHER(ff_doubles, elevations_options),
                                        .finish = finish_elevations};

static const ff_field turntable_fields[] = {
    {"frames", FF_AT(ff_turntable, frames), &frames_type, "In each ring"},
    {"elevation", FF_AT(ff_turntable, elevations), &elevations_type,
     "Degrees above the horizon, 25 by default; a list makes a ring for each"},
    {"start", FF_AT(ff_turntable, start), &ff_coordinate_type, "The first azimuth; 0 is on +Z"},
    {"sweep", FF_AT(ff_turntable, sweep), &ff_coordinate_type,
     "Degrees to go round; whole turns leave out the repeated last frame"},
    {"target", FF_MAYBE(ff_turntable, target), &ff_vec3_type, "By default the subject's centre"},
    {"distance", FF_MAYBE(ff_turntable, distance), &length_type,
     "Metres; by default it frames the subject", .forms = FF_FORM(RANGE, 0)},
    {"zoom", FF_AT(ff_turntable, zoom), &length_type, "How many times nearer than that to stand",
     .forms = FF_FORM(RANGE, 1)},
};
static const ff_type turntable_type = {
    FF_STRUCT(ff_turntable, turntable_fields), .name = "Turntable",
    .help = "The camera circles the subject",
    .defaults = &(const ff_turntable){36, {(const double[]){25}, 1}, .sweep = 360, .zoom = 1}};

static const ff_field keyframe_fields[] = {
    {"time", FF_MAYBE(ff_keyframe, time), &ff_coordinate_type,
     "Seconds; by default one after the last"},
    {"eye", FF_AT(ff_keyframe, eye), &ff_vec3_type, "Where the camera stands", .required = true},
    {"target", FF_AT(ff_keyframe, target), &ff_vec3_type, "What it looks at", .required = true},
    {"up", FF_MAYBE(ff_keyframe, up), &ff_vec3_type, "In every keyframe or in none"},
    {"fov_y", FF_MAYBE(ff_keyframe, fov_y),
     FF_DOUBLE(FF_RANGE(0, 180), .above = true, .below = true),
     "Degrees; in every keyframe or in none"},
};
static const ff_type keyframe_type = {FF_STRUCT(ff_keyframe, keyframe_fields), .name = "Keyframe"};

static bool check_keyframe(ff_reader *reader, ff_keyframe *key, const ff_keyframe *before) {
    if (!key->time.given) {
        key->time.value = before ? before->time.value + 1 : 0;
    }
    if (before && key->time.value <= before->time.value) {
        return ff_fail_at(reader, "time", FF_ERR_INVALID_VALUE,
                          "a keyframe's \"time\" must be later than the one before");
    }
    if (before && (key->up.given != before->up.given || key->fov_y.given != before->fov_y.given)) {
        return ff_fail(reader->error, FF_ERR_INVALID_VALUE,
                       "give \"up\" and \"fov_y\" each in every keyframe or in none");
    }
    return ff_length(ff_subtract(key->eye, key->target)) > 0 ||
           ff_fail_at(reader, "target", FF_ERR_INVALID_VALUE,
                      "\"eye\" and \"target\" are the same point");
}

static bool finish_path(ff_reader *reader, const cJSON *json, void *value) {
    (void)json;
    const ff_camera_path *path = value;
    ff_keyframe *keys = (ff_keyframe *)path->keyframes.items;
    for (size_t i = 0; i < path->keyframes.count; i++) {
        if (!check_keyframe(reader, &keys[i], i ? &keys[i - 1] : NULL)) {
            return ff_fail_within(reader->error, "%zu", i) ||
                   ff_fail_within(reader->error, "keyframes");
        }
    }
    return true;
}

static const char *const interpolations[] = {"smooth", "linear"};
static const ff_field path_fields[] = {
    {"keyframes", FF_AT(ff_camera_path, keyframes), FF_LIST_OF(&keyframe_type, FF_AT_LEAST(2)),
     "A path that ends as it began is a loop", .required = true},
    {"frames", FF_AT(ff_camera_path, frames), &frames_type, "By default as many as fps gives"},
    {"interpolation", FF_AT(ff_camera_path, is_linear), FF_ENUM(interpolations),
     "Between keyframes"},
};
static const ff_type path_type = {FF_STRUCT(ff_camera_path, path_fields), .name = "Path",
                                  .help = "The camera passes through keyframes",
                                  .defaults = &(const ff_camera_path){.frames = 0},
                                  .finish = finish_path};

static const char *const pose_formats[] = {"csv", "tum", "nerf", "colmap"};
const char *const ff_axes_names[] = {"opencv", "opengl", "ros"};
static const char *const directions[] = {"camera_to_world", "world_to_camera"};
static const ff_field pose_file_fields[] = {
    {"file", FF_AT(ff_pose_file, file), &ff_text_type,
     "A file, a COLMAP model, or a folder of matrices", .required = true},
    {"format", FF_MAYBE(ff_pose_file, format), FF_ENUM(pose_formats),
     "By default nerf for .json, colmap for its files, csv for .csv and .tsv, and else tum"},
    {"axes", FF_MAYBE(ff_pose_file, axes), FF_ENUM(ff_axes_names),
     "Of quaternions and matrices; by default opengl for nerf and else opencv"},
    {"transform", FF_MAYBE(ff_pose_file, is_inverse), FF_ENUM(directions),
     "What they describe; by default world_to_camera for colmap and else camera_to_world"},
    {"columns", FF_AT(ff_pose_file, columns), FF_LIST_OF(&ff_text_type, FF_AT_LEAST(1)),
     "Names in place of a table's header"},
    {"unit", FF_AT(ff_pose_file, unit), &length_type, "Metres in the file's unit of length"},
    {"every", FF_AT(ff_pose_file, every), &frames_type, "Take every so many poses"},
};
#define DEFAULT_POSE_FILE                                                                          \
    { .unit = 1, .every = 1 }
static const ff_type pose_file_type = {FF_STRUCT(ff_pose_file, pose_file_fields),
                                       .name = "PoseFile",
                                       .defaults = &(const ff_pose_file)DEFAULT_POSE_FILE};
static const ff_field poses_options[] = {
    {NULL, FF_AT(ff_pose_file, file), &ff_text_type},
    {NULL, FF_WHOLE, &pose_file_type},
};
static const ff_type poses_type = {FF_EITHER(ff_pose_file, poses_options)};

static const ff_field random_fields[] = {
    {"frames", FF_AT(ff_random_poses, frames), &frames_type, "How many", .required = true},
    {"azimuth", FF_AT(ff_random_poses, azimuth), &angle_span, "Degrees; by default all round"},
    {"elevation", FF_FLAGGED(ff_random_poses, elevation, has_elevation), &elevation_span,
     "Degrees, evenly by area; by default [0, 90], or [-15, 15] in a box"},
    {"roll", FF_AT(ff_random_poses, roll), &angle_span,
     "Degrees about the optical axis; 0 by default"},
    {"target", FF_MAYBE(ff_random_poses, target), &ff_vec3_type,
     "What to look at; by default the subject's centre, or anywhere from a box"},
    {"jitter", FF_AT(ff_random_poses, jitter), FF_DOUBLE(FF_RANGE(0, 90)),
     "Degrees by which the camera may look past the target"},
    {"distance", FF_AT(ff_random_poses, distance), &length_span,
     "Metres; by default it frames the subject", .forms = FF_FORM(RANGE, 0)},
    {"zoom", FF_AT(ff_random_poses, zoom), &length_span,
     "How many times nearer than that to stand; 1 by default", .forms = FF_FORM(RANGE, 1)},
    {"box", FF_MAYBE(ff_random_poses, box), &ff_box_type,
     "[min, max] to stand in, rather than around the subject", .forms = FF_FORM(RANGE, 2)},
    {"clearance", FF_AT(ff_random_poses, clearance), &amount_type,
     "Metres that the camera keeps from every surface; a nearer pose is drawn again"},
};

static bool finish_random(ff_reader *reader, const cJSON *json, void *value) {
    (void)reader;
    (void)json;
    ff_random_poses *random = value;
    if (random->box.given && !random->has_elevation) {
        random->elevation = (ff_span){-15, 15};
    }
    return true;
}

static const ff_type random_type = {
    FF_STRUCT(ff_random_poses, random_fields), .name = "RandomPoses",
    .help = "Seeded poses. A range is a number or [low, high]", .finish = finish_random,
    .defaults =
        &(const ff_random_poses){.azimuth = {0, 360}, .elevation = {0, 90}, .zoom = {1, 1}}};

static const ff_script default_script = {
    .poses = DEFAULT_POSE_FILE,
    .fps = 24,
    .randomize.lights = {.count = {1, 3},
                         .intensity = {2, 5},
                         .elevation = {15, 80},
                         .fill = {0.1, 0.6},
                         .tint = 0.3,
                         .shadows = true},
    .randomize.materials = {.metallic = {0, 1}, .roughness = {0.2, 1}},
    .animation = {.file = "{model}.webp", .quality = 90},
};

static const ff_field lights_fields[] = {
    {"count", FF_AT(ff_random_lights, count), &light_count_span,
     "Directional lights; [1, 3] by default"},
    {"intensity", FF_AT(ff_random_lights, intensity), &amount_span,
     "Of them all; [2, 5] by default"},
    {"elevation", FF_AT(ff_random_lights, elevation), &elevation_span,
     "Degrees; [15, 80] by default"},
    {"tint", FF_AT(ff_random_lights, tint), &fraction_type,
     "How far a colour may stray from white"},
    {"shadows", FF_AT(ff_random_lights, shadows), &ff_bool_type, "Whether they cast any"},
    {"fill", FF_AT(ff_random_lights, fill), &amount_span,
     "The studio's intensity, in a scene with no lighting of its own; [0.1, 0.6] by default"},
};

static const ff_field color_fields[] = {{NULL, FF_AT(ff_maybe_color, value), &ff_rgba_type}};
static const ff_type color_type = {FF_EITHER(ff_maybe_color, color_fields)};
static const ff_field materials_fields[] = {
    {"nodes", FF_AT(ff_random_materials, nodes), FF_LIST_OF(&ff_text_type),
     "Whose materials change; by default the model's, or with no model every node's"},
    {"colors", FF_AT(ff_random_materials, colors), FF_LIST_OF(&color_type, FF_AT_LEAST(1)),
     "To choose from; by default any. A colour multiplies a texture"},
    {"metallic", FF_AT(ff_random_materials, metallic), &fraction_span, "[0, 1] by default"},
    {"roughness", FF_AT(ff_random_materials, roughness), &fraction_span, "[0.2, 1] by default"},
};

static const ff_field animation_fields[] = {
    {"file", FF_AT(ff_animation_file, file), &ff_text_type,
     "Its name, with {model}, {variant}, {index} or {camera}; it ends in .webp, .mp4 or .webm"},
    {"quality", FF_AT(ff_animation_file, quality), FF_INTEGER(FF_RANGE(1, 100)), "Of each frame"},
    {"lossless", FF_AT(ff_animation_file, lossless), &ff_bool_type, "Of a WebP: keep every pixel"},
    {"bitrate", FF_AT(ff_animation_file, bitrate),
     FF_INTEGER(FF_RANGE(FF_LEAST_BITRATE, FF_MOST_BITRATE)),
     "Of a video: bits a second, in place of a quality", .no_default = true},
    {"loops", FF_AT(ff_animation_file, loops), FF_INTEGER(FF_RANGE(0, UINT16_MAX)),
     "How often a WebP plays; 0 is for ever"},
};

FF_SWITCHABLE(lights, ff_random_lights, &default_script.randomize.lights);
FF_SWITCHABLE(materials, ff_random_materials, &default_script.randomize.materials);
FF_SWITCHABLE(animation, ff_animation_file, &default_script.animation);

static const ff_type drawn_patch_type = {FF_TYPE_JSON, .finish = ff_check_distributions,
                                         .item = FF_TYPE(FF_TYPE_MAP, .item = &ff_any_type)};

static const ff_field randomize_fields[] = {
    {"lights", FF_AT(ff_randomize, lights), &lights_type, "Adds random lights"},
    {"materials", FF_AT(ff_randomize, materials), &materials_type, "Gives nodes random materials"},
    {"scene", FF_AT(ff_randomize, scene), &drawn_patch_type,
     "A patch on the scene in which any value may be {\"uniform\": [low, high]}, "
     "{\"integer\": [low, high]}, {\"normal\": [mean, deviation]} or {\"choice\": [...]}"},
    {"camera", FF_AT(ff_randomize, camera), &drawn_patch_type, "The same, on the camera"},
    {"effects", FF_AT(ff_randomize, effects), &drawn_patch_type, "The same, on the effects"},
};
static const ff_type randomize_type = {FF_STRUCT(ff_randomize, randomize_fields),
                                       .name = "Randomize",
                                       .help = "What is drawn anew for each frame"};

#define FILE_ROW(name, wire, type, channels)                                                       \
    {wire, FF_AT(ff_file_names, each[FF_OUTPUT_##name]), &ff_text_type},
static const ff_field file_fields[] = {
    FF_OUTPUTS(FILE_ROW){"metadata", FF_AT(ff_file_names, each[FF_FILE_METADATA]), &ff_text_type}};
static const ff_type each_file_type = {FF_STRUCT(ff_file_names, file_fields)};
static const ff_field files_options[] = {
    {NULL, FF_AT(ff_file_names, all), &ff_text_type},
    {NULL, FF_WHOLE, &each_file_type},
};
static const ff_type files_type = {FF_EITHER(ff_file_names, files_options)};

static bool finish_models(ff_reader *reader, const cJSON *json, void *value) {
    (void)reader;
    if (!cJSON_IsArray(json)) {
        ((ff_model_entries *)value)->count = 1;
    }
    return true;
}

static const ff_field entry_fields[] = {
    {"model", FF_AT(ff_model_entry, path), &ff_text_type, "A file or a folder", .required = true},
    {"node", FF_AT(ff_model_entry, node), FF_PATCH_ON(&ff_node_type),
     "Fields for its node, over the script's"},
};
static const ff_type entry_settings = {FF_STRUCT(ff_model_entry, entry_fields),
                                       .name = "ModelEntry"};
static const ff_field entry_options[] = {
    {NULL, FF_AT(ff_model_entry, path), &ff_text_type},
    {NULL, FF_WHOLE, &entry_settings},
};
static const ff_type entry_type = {FF_EITHER(ff_model_entry, entry_options)};
static const ff_field models_options[] = {
    {NULL, FF_AT(ff_model_entries, items), FF_POINTER_TO(&entry_type)},
    {NULL, FF_WHOLE, FF_LIST_OF(&entry_type, FF_AT_LEAST(1))},
};
static const ff_type models_type = {FF_EITHER(ff_model_entries, models_options),
                                    .finish = finish_models};

SPAN(dropped_count_span, FF_DOUBLE(FF_RANGE(0, FF_MOST_DROPPED)));

static const ff_field clutter_fields[] = {
    {"models", FF_AT(ff_clutter, models), &models_type,
     "A folder, or a list of files and folders, to draw the objects from", .required = true},
    {"count", FF_AT(ff_clutter, count), &dropped_count_span, "Objects in a pile", .required = true},
    {"area", FF_AT(ff_clutter, area), FF_ARRAY_OF(2, FF_ARRAY_OF(2, &ff_coordinate_type)),
     "Where they are dropped: [min, max] in x and z, or in x and y if z is up", .required = true},
    {"height", FF_MAYBE(ff_clutter, height), &ff_coordinate_type,
     "From which they are let down, as under a ceiling; by default from above everything"},
    {"views", FF_AT(ff_clutter, views), &frames_type,
     "Frames of each pile; by default 1 with random poses, and else all", .no_default = true},
    {"fit", FF_AT(ff_clutter, fit), &length_type, "As the script's"},
};

static bool finish_clutter(ff_reader *reader, const cJSON *json, void *value) {
    (void)json;
    const ff_clutter *clutter = value;
    if (ceil(clutter->count.low) > floor(clutter->count.high) || clutter->count.high < 1) {
        return ff_fail_at(reader, "count", FF_ERR_INVALID_VALUE,
                          "\"count\" must allow a whole number of objects above 0");
    }
    const double(*area)[2] = clutter->area;
    return (area[0][0] < area[1][0] && area[0][1] < area[1][1]) ||
           ff_fail_at(reader, "area", FF_ERR_INVALID_VALUE,
                      "\"area\" is two corners, [min, max], and each number of the first must be "
                      "less than the second's");
}

static const ff_type clutter_type = {FF_STRUCT(ff_clutter, clutter_fields), .name = "Clutter",
                                     .help = "Piles of models that have fallen on the scene",
                                     .finish = finish_clutter};

static const char *const all_variants[] = {"all"};
static const ff_field variants_options[] = {
    {NULL, FF_MAYBE(ff_variant_choice, all), FF_ENUM(all_variants)},
    {NULL, FF_AT(ff_variant_choice, names), FF_LIST_OF(&ff_text_type, FF_AT_LEAST(1))},
};
static const ff_type variants_type = {FF_EITHER(ff_variant_choice, variants_options)};

static bool finish_sheet(ff_reader *reader, const cJSON *json, void *value) {
    (void)reader;
    uint32_t frames = cJSON_IsNumber(json) ? (uint32_t)json->valuedouble
                      : cJSON_IsTrue(json) ? SHEET_FRAMES
                                           : 0;
    *(ff_maybe_uint32 *)value = (ff_maybe_uint32){true, frames};
    return true;
}

static const ff_field sheet_options[] = {
    {NULL, FF_AT(ff_maybe_uint32, given), &ff_bool_type},
    {NULL, FF_AT(ff_maybe_uint32, value), FF_INTEGER(FF_RANGE(1, MOST_SHEET_FRAMES))},
};
static const ff_type sheet_type = {FF_EITHER(ff_maybe_uint32, sheet_options),
                                   .finish = finish_sheet};

static const ff_field scene_options[] = {{NULL, FF_WHOLE, &ff_text_type},
                                         {NULL, FF_WHOLE, &ff_scene_type}};
static const ff_type scene_type = {FF_EITHER(const cJSON *, scene_options)};

static const char *const anchors[] = {"center", "base"};
static const char *const datasets[FF_DATASET_COUNT] = {NULL, "bop", "coco", "nerf", "yolo"};

#define PASSED_ON(type) FF_AT(ff_script, passed_on), FF_JSON_OF(type)

static const ff_field fields[] = {
    {"model", FF_AT(ff_script, model), &ff_text_type,
     "A model's path or id. It becomes the scene's node \"model\"", .forms = FF_FORM(SUBJECT, 0)},
    {"models", FF_AT(ff_script, models), &models_type,
     "A folder, or a list of files and folders. Each model is captured in turn",
     .forms = FF_FORM(SUBJECT, 1)},
    {"clutter", FF_AT(ff_script, clutter), FF_POINTER_TO(&clutter_type),
     .forms = FF_FORM(SUBJECT, 2)},
    {"variants", FF_AT(ff_script, variants), &variants_type,
     "\"all\" or a list: each model is captured in each of these material variants"},
    {"scene", FF_AT(ff_script, scene), FF_JSON_OF(&scene_type),
     "A scene, the path of a .json file that holds one, or a stored scene's name"},
    {"node", FF_AT(ff_script, node), FF_PATCH_ON(&ff_node_type),
     "More fields for the model's node"},
    {"fit", FF_AT(ff_script, fit), &length_type,
     "Scales each model's longest side to so many metres, and moves it to its node's origin"},
    {"anchor", FF_AT(ff_script, stands), FF_ENUM(anchors),
     "The point of a fitted model that goes there"},
    {"play", FF_AT(ff_script, play), &ff_bool_type,
     "Runs the model's animation from frame to frame; with no other motion, to its end"},
    {"trajectory", FF_AT(ff_script, trajectory), &ff_trajectory_type,
     "A table of a robot's joints, played from frame to frame"},

    {"turntable", FF_AT(ff_script, turntable), FF_POINTER_TO(&turntable_type),
     .forms = FF_FORM(MOTION, 0)},
    {"path", FF_AT(ff_script, path), FF_POINTER_TO(&path_type), .forms = FF_FORM(MOTION, 1)},
    {"poses", FF_AT(ff_script, poses), &poses_type, "A file of poses", .forms = FF_FORM(MOTION, 2)},
    {"random", FF_AT(ff_script, random), FF_POINTER_TO(&random_type), .forms = FF_FORM(MOTION, 3)},
    {"views", FF_AT(ff_script, views), FF_LIST_OF(FF_JSON_OF(&ff_view_type), FF_AT_LEAST(1)),
     "As in a render request", .forms = FF_FORM(MOTION, 4)},
    {"rig", FF_AT(ff_script, rig), &ff_rig_type,
     "Named cameras and lidars, each of which is drawn at every frame"},
    {"randomize", FF_AT(ff_script, randomize), &randomize_type},
    {"seed", FF_AT(ff_script, seed), &ff_uint32_type, "Decides all that is random"},
    {"fps", FF_AT(ff_script, fps), FF_DOUBLE(FF_RANGE(0.001, 1000)),
     "Frames a second, for path, play, trajectory and animation"},

    {"camera", FF_AT(ff_script, camera), FF_JSON_OF(&ff_camera_type)},
    {"effects", FF_AT(ff_script, effects), FF_JSON_OF(&ff_effects_type)},
    {"outputs", FF_AT(ff_script, outputs), FF_JSON_OF(&ff_outputs_type),
     "By default color as PNG, or what the dataset or the animation needs"},
    {"quality", PASSED_ON(&ff_quality_type)},
    {"trace", PASSED_ON(&ff_trace_type)},
    {"annotations", PASSED_ON(&ff_annotations_type),
     "Lists every object's pose and mask in the metadata"},
    {"timeout", PASSED_ON(&length_type), "Seconds a view"},

    {"output", FF_AT(ff_script, folder), &ff_text_type,
     "The folder to write; by default SCRIPT-frames"},
    {"files", FF_AT(ff_script, files), &files_type,
     "A name, or one for each output, with {model}, {variant}, {index}, {frame}, {name}, "
     "{camera}, {split}, {output} and {ext}",
     .forms = FF_FORM(LAYOUT, 0)},
    {"dataset", FF_AT(ff_script, dataset), FF_ENUM(datasets), "Lays the files out as that dataset",
     .forms = FF_FORM(LAYOUT, 1)},
    {"categories", FF_AT(ff_script, categories),
     FF_MAP_OF(ff_category, number, FF_INTEGER(FF_AT_LEAST(1))),
     "The class that each category's name stands for"},
    {"validation", FF_AT(ff_script, validation), FF_DOUBLE(FF_RANGE(0, 1), .below = true),
     "The share of the frames, or of the piles, that is set aside from training"},
    {"min_visible", FF_AT(ff_script, min_visible), &fraction_type,
     "An object gets no label if less than this share of it shows"},
    {"sheet", FF_AT(ff_script, sheet), &sheet_type,
     "Whether to write sheet.jpg, or its number of frames; by default 12 for bop, coco and yolo"},
    {"metadata", FF_AT(ff_script, metadata), &ff_bool_type, "Writes each frame's header as JSON"},
    {"animation", FF_AT(ff_script, animation), &animation_type,
     "Joins each model's frames into a WebP, an MP4 or a WebM"},
};

static bool check_subject(ff_reader *reader, const cJSON *json, const ff_script *script) {
    static const struct {
        const char *key;
        bool suits_clutter;
    } of_models[] = {{"node", true}, {"fit", true}, {"play"}, {"variants"}};
    for (size_t i = 0; !ff_script_has_models(script) && i < FF_COUNT(of_models); i++) {
        const char *key = of_models[i].key;
        if (ff_json_member(json, key) && !(script->clutter && of_models[i].suits_clutter)) {
            return ff_fail_at(reader, key, FF_ERR_INVALID_VALUE,
                              "\"%s\" needs \"model\" or \"models\"", key);
        }
    }
    if (!ff_script_has_models(script) && !script->clutter && !script->scene) {
        return ff_fail(reader->error, FF_ERR_MISSING_FIELD,
                       "a script needs \"model\", \"models\", \"clutter\" or \"scene\"");
    }
    return script->fit || !ff_json_member(json, "anchor") ||
           ff_fail_at(reader, "anchor", FF_ERR_INVALID_VALUE, "\"anchor\" needs \"fit\"");
}

static bool finish_animation(ff_reader *reader, ff_script *script) {
    ff_animation_file *file = &script->animation;
    file->format = ff_format_of_path(file->file);
    if (file->format == FF_FORMAT_WEBP) {
        return !file->bitrate || ff_fail_at(reader, "bitrate", FF_ERR_INVALID_VALUE,
                                            "\"bitrate\" is for an .mp4 or a .webm");
    }
    if (file->format != FF_FORMAT_MP4 && file->format != FF_FORMAT_WEBM) {
        return ff_fail_at(reader, "file", FF_ERR_INVALID_VALUE,
                          "an animation's name must end in .webp, .mp4 or .webm");
    }
    if (file->lossless || file->loops) {
        const char *key = file->lossless ? "lossless" : "loops";
        return ff_fail_at(reader, key, FF_ERR_INVALID_VALUE, "\"%s\" is for a .webp", key);
    }
    return script->fps >= FF_LEAST_FPS ||
           ff_fail(reader->error, FF_ERR_INVALID_VALUE, "a video needs an \"fps\" of at least %g",
                   FF_LEAST_FPS);
}

static const char *default_animation_name(const ff_script *script) {
    if (script->rig.count) {
        return ff_script_has_variants(script) ? "{model}-{variant}-{camera}.webp"
                                              : "{model}-{camera}.webp";
    }
    return ff_script_has_variants(script) ? "{model}-{variant}.webp" : script->animation.file;
}

static bool check_rig_views(ff_reader *reader, const ff_script *script) {
    for (size_t i = 0; script->rig.count && i < script->views.count; i++) {
        const char *key = ff_json_member(script->views.items[i], "query") ? "query" : "outputs";
        if (ff_json_member(script->views.items[i], key)) {
            return ff_fail_at(
                       reader, key, FF_ERR_INVALID_VALUE,
                       "every camera of the \"rig\" draws each view, so a view has no \"%s\"",
                       key) ||
                   ff_fail_within(reader->error, "%zu", i) ||
                   ff_fail_within(reader->error, "views");
        }
    }
    return true;
}

static bool finish_script(ff_reader *reader, const cJSON *json, void *value) {
    ff_script *script = value;
    ff_clutter *clutter = (ff_clutter *)script->clutter;
    if (clutter) {
        clutter->views = !clutter->views && script->random ? 1 : clutter->views;
        script->fit = clutter->fit ? clutter->fit : script->fit;
    }
    if (!ff_tree_get(json, "/animation/file")) {
        script->animation.file = default_animation_name(script);
    }
    bool has_labels = script->dataset != FF_DATASET_NONE && script->dataset != FF_DATASET_NERF;
    if (has_labels && !script->sheet.given) {
        script->sheet.value = SHEET_FRAMES;
    }
    return check_subject(reader, json, script) && check_rig_views(reader, script) &&
           (!script->animation.enabled || finish_animation(reader, script) ||
            ff_fail_within(reader->error, "animation")) &&
           (has_labels || !script->min_visible ||
            ff_fail_at(reader, "min_visible", FF_ERR_INVALID_VALUE,
                       "\"min_visible\" needs the dataset bop, coco or yolo"));
}

const ff_type ff_script_type = {FF_STRUCT(ff_script, fields), .name = "CaptureScript",
                                .help =
                                    "Many views of a scene or of models. Paths start at the script",
                                .defaults = &default_script, .finish = finish_script};
