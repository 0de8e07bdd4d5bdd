// A view's effects.
#include "protocol/document/tables.h"

static const ff_effects default_effects = {
    .exposure = 1,
    .antialias = FF_ANTIALIAS_FAST,
    .solid_alpha = 0.5F,
    .ambient_occlusion = {.intensity = 1},
    .bloom = {.threshold = 1, .amount = 8, .intensity = 1},
    .outline = {.color = {0.05F, 0.04F, 0.07F, 1},
                .width = 1,
                .depth_threshold = 0.3F,
                .normal_threshold = 0.35F,
                .softness = 0.15F},
    .wireframe = {.width = 1},
    .ground_shadow = {.opacity = 0.8F},
};

static const ff_type amount = {FF_TYPE_FLOAT, FF_AT_LEAST(0)};
static const ff_type fraction = {FF_TYPE_FLOAT, FF_RANGE(0, 1)};

static const ff_field ambient_occlusion_fields[] = {
    {"radius", FF_MAYBE(ff_ambient_occlusion, radius), FF_DOUBLE(FF_RANGE(0, 1e15), .above = true),
     "Metres; by default it follows the scene's size"},
    {"intensity", FF_AT(ff_ambient_occlusion, intensity), &amount, "How dark creases get"},
};
FF_SWITCHABLE(ambient_occlusion, ff_ambient_occlusion, &default_effects.ambient_occlusion);

static const ff_field bloom_fields[] = {
    {"threshold", FF_AT(ff_bloom, threshold), &amount, "The luminance above which pixels glow"},
    {"amount", FF_AT(ff_bloom, amount), FF_INTEGER(FF_RANGE(0, 256)),
     "How many one-dimensional blurs spread the glow"},
    {"intensity", FF_AT(ff_bloom, intensity), &amount, "Multiplies the glow"},
};
FF_SWITCHABLE(bloom, ff_bloom, &default_effects.bloom);

static const ff_field noise_fields[] = {
    {"depth", FF_AT(ff_noise, depth), &fraction,
     "k: a depth z has the standard deviation k z squared, in metres", .no_default = true},
    {"grazing", FF_AT(ff_noise, grazing), FF_FLOAT(FF_RANGE(0, 90)),
     "Degrees from a surface within which depths drop out, more often the flatter",
     .no_default = true},
    {"color", FF_AT(ff_noise, color), &fraction, "The standard deviation, as a share of white",
     .no_default = true},
    {"seed", FF_AT(ff_noise, seed), &ff_uint32_type, "With the camera's pose it decides the noise"},
};
FF_SWITCHABLE(noise, ff_noise, NULL);

// Where no kind is named, all are those of a small depth camera.
static bool read_noise(ff_reader *reader, const cJSON *json, void *value) {
    ff_noise *noise = value;
    if (!ff_read(reader, &noise_type, json, noise)) {
        return false;
    }
    if (noise->enabled && !ff_json_member(json, "depth") && !ff_json_member(json, "grazing") &&
        !ff_json_member(json, "color")) {
        *noise = (ff_noise){true, 0.0015F, 10, 0.01F, noise->seed};
    }
    return true;
}

static const ff_field outline_fields[] = {
    {"color", FF_AT(ff_outline, color), &ff_rgba_type, "Of the ink"},
    {"width", FF_AT(ff_outline, width), FF_FLOAT(FF_RANGE(0.5, 256)), "Pixels"},
    {"depth_threshold", FF_AT(ff_outline, depth_threshold), &amount,
     "The step in depth, in metres, that is inked"},
    {"depth_sensitivity", FF_AT(ff_outline, depth_sensitivity), &amount,
     "What that step grows by with each metre of depth"},
    {"normal_threshold", FF_AT(ff_outline, normal_threshold), FF_FLOAT(FF_RANGE(0, 2)),
     "The crease, as 1 - cos(angle), that is inked"},
    {"softness", FF_AT(ff_outline, softness), &fraction, "How gradually the ink sets in"},
};
FF_SWITCHABLE(outline, ff_outline, &default_effects.outline);

static const ff_field wireframe_fields[] = {
    {"color", FF_MAYBE(ff_wireframe, color), &ff_rgba_type,
     "By default edges are shaded as their surface"},
    {"width", FF_AT(ff_wireframe, width), FF_FLOAT(FF_RANGE(0, 256), .above = true), "Pixels"},
};
FF_SWITCHABLE(wireframe, ff_wireframe, &default_effects.wireframe);

static const ff_field ground_shadow_fields[] = {
    {"opacity", FF_AT(ff_ground_shadow, opacity), &fraction, "Of the darkest part"},
    {"height", FF_MAYBE(ff_ground_shadow, height), &ff_coordinate_type,
     "Of the ground along the up axis; by default the scene's lowest point"},
    {"fade", FF_AT(ff_ground_shadow, fade), &ff_choice_type,
     "Whether it ends inside the picture; by default if the camera frames the scene itself"},
};
FF_SWITCHABLE(ground_shadow, ff_ground_shadow, &default_effects.ground_shadow);

static const char *const background_words[] = {
    [FF_BACKGROUND_TRANSPARENT] = "transparent", [FF_BACKGROUND_ENVIRONMENT] = "environment"};
static const ff_field picture_fields[] = {
    {"image", FF_AT(ff_background, image), &ff_image_id_type, "An image asset", .required = true},
};
static const ff_type picture_type = {FF_STRUCT(ff_background, picture_fields)};
static const ff_field background_options[] = {
    {NULL, FF_AT(ff_background, kind), FF_ENUM(background_words)},
    {NULL, FF_AT(ff_background, color), &ff_rgba_type},
    {NULL, FF_WHOLE, &picture_type},
};

static bool finish_background(ff_reader *reader, const cJSON *json, void *value) {
    (void)reader;
    ff_background *background = value;
    if (background->image) {
        background->kind = FF_BACKGROUND_IMAGE;
    } else if (cJSON_IsArray(json) || *json->valuestring == '#') {
        background->kind = FF_BACKGROUND_COLOR;
    }
    return true;
}

static const ff_type background_type = {FF_EITHER(ff_background, background_options),
                                        .finish = finish_background};

static const char *const exposure_words[] = {"auto"};
static const ff_type exposure_word = {FF_TYPE_ENUM, .names = exposure_words, .count = 1};

static bool read_automatic(ff_reader *reader, const cJSON *json, void *value) {
    int word = 0;
    *(bool *)value = true;
    return ff_read(reader, &exposure_word, json, &word);
}

static const ff_field exposure_options[] = {
    {NULL, FF_AT(ff_effects, exposure), &amount},
    {NULL, FF_AT(ff_effects, auto_exposure),
     FF_TYPE(FF_TYPE_CUSTOM, .size = sizeof(bool), .item = &exposure_word,
             .finish = read_automatic)},
};
static const ff_type exposure_type = {FF_EITHER(ff_effects, exposure_options)};

static const char *const tone_maps[] = {"neutral", "aces", "exponential", "none"};
static const char *const antialias_modes[] = {"none", "fast", "high", "best"};

static const ff_field fields[] = {
    {"background", FF_AT(ff_effects, background), &background_type,
     "Transparent by default; a colour is not tone-mapped"},
    {"exposure", FF_WHOLE, &exposure_type,
     "Multiplies light before the tone map: 1 by default, or measured from the picture"},
    {"tone_map", FF_AT(ff_effects, tone_map), FF_ENUM(tone_maps),
     "How radiance becomes display colour"},
    {"antialias", FF_AT(ff_effects, antialias), FF_ENUM(antialias_modes),
     "Of color and hdr: one pass, at least 4 samples, or at least 16"},
    {"solid_alpha", FF_AT(ff_effects, solid_alpha), &fraction,
     "The alpha from which a blended surface is in the data outputs and casts shadows"},
    {"ambient_occlusion", FF_AT(ff_effects, ambient_occlusion), &ambient_occlusion_type,
     "Darkens creases"},
    {"bloom", FF_AT(ff_effects, bloom), &bloom_type, "Makes bright pixels glow"},
    {"noise", FF_AT(ff_effects, noise),
     FF_TYPE(FF_TYPE_CUSTOM, .size = sizeof(ff_noise), .item = &noise_type, .finish = read_noise),
     "A sensor's noise; if it names no kind, depth is 0.0015, grazing 10 and color 0.01"},
    {"outline", FF_AT(ff_effects, outline), &outline_type, "Inks steps in depth, and creases"},
    {"wireframe", FF_AT(ff_effects, wireframe), &wireframe_type, "Draws edges in place of faces"},
    {"ground_shadow", FF_AT(ff_effects, ground_shadow), &ground_shadow_type,
     "The scene's shadow on an invisible floor"},
};

const ff_type ff_effects_type = {FF_STRUCT(ff_effects, fields), .name = "Effects",
                                 .help = "How a picture is finished. true or {} turns an effect on",
                                 .defaults = &default_effects};
