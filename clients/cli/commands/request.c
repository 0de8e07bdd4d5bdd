#include "clients/cli/commands/request.h"

#include <stdlib.h>

#include "clients/cli/commands/commands.h"
#include "clients/cli/remote/assets.h"
#include "protocol/document/types.h"
#include "protocol/fields/color_words.h"

#define MODEL_NODE "/scene/nodes/model"

const ff_flag ff_subject_flags[] = {
    {"scene", FF_FLAG_TEXT, "NAME", "A scene stored on the server, in place of a file"},
    FF_ENTRY_FLAG,
    FF_ROOT_FLAG,
    {"animation", FF_FLAG_TEXT, "NAME", "The model's animation to pose it by (the first)",
     MODEL_NODE "/animation/name"},
    {"time", FF_FLAG_NUMBER, "SECONDS", "The moment in that animation",
     MODEL_NODE "/animation/time"},
    {"joints", FF_FLAG_TEXT, "NAME=VALUE,...", "A robot's joints, in radians or metres"},
    {"variant", FF_FLAG_TEXT, "NAME", "The model's material variant", MODEL_NODE "/variant"},
    {"unit", FF_FLAG_NUMBER, "METRES", "The length of the model's unit, such as 0.001",
     MODEL_NODE "/unit"},
    {"up", FF_FLAG_CHOICE, "y|z", "The axis that points up (y; z for a robot)", "/patch/up"},
    {"merge", FF_FLAG_TEXT, "JSON", "A merge patch on the request, for all that has no flag"},
    {0}};

const ff_flag ff_camera_flags[] = {
    {"size", FF_FLAG_SIZE, "WxH", "The picture's size in pixels (640x480)"},
    {"azimuth", FF_FLAG_NUMBER, "DEGREES", "Around the scene: 0 is on +Z, 90 on +X (45)",
     "/camera/orbit/azimuth"},
    {"elevation", FF_FLAG_NUMBER, "DEGREES", "Above the horizon (25)", "/camera/orbit/elevation"},
    {"radius", FF_FLAG_NUMBER, "METRES", "From the target (far enough to frame the scene)",
     "/camera/orbit/distance"},
    {"fit", FF_FLAG_CHOICE, "sphere|tight|turntable",
     "Frame a sphere around the scene, its silhouette, or those of all azimuths (sphere)",
     "/camera/orbit/fit"},
    {"margin", FF_FLAG_NUMBER, "SHARE", "Of the picture, to leave free on each side (0.05)",
     "/camera/orbit/margin"},
    {"target", FF_FLAG_NUMBERS, "X,Y,Z", "The point to look at (the scene's centre)"},
    {"eye", FF_FLAG_NUMBERS, "X,Y,Z", "Stand here, not on an orbit; needs --target", "/camera/eye"},
    {"camera", FF_FLAG_TEXT, "NAME",
     "Look through one of the model's own cameras, or a link with OpenCV's axes", "/camera/part"},
    {"lens", FF_FLAG_CHOICE,
     "perspective|orthographic|fisheye|opencv_fisheye|equirectangular|lidar",
     "The projection (perspective); a fisheye needs --intrinsics", "/camera/type"},
    {"fov", FF_FLAG_NUMBER, "DEGREES", "The vertical field of view (45)", "/camera/fov_y"},
    {"intrinsics", FF_FLAG_NUMBERS, "FX,FY,CX,CY", "In pixels, as in OpenCV"},
    {"aperture", FF_FLAG_NUMBER, "METRES", "The lens's diameter, for depth of field (0)",
     "/camera/aperture"},
    {"focus", FF_FLAG_NUMBER, "METRES", "The depth that is sharp (the target's)", "/camera/focus"},
    {"distortion", FF_FLAG_NUMBERS, "K1,K2,...", "OpenCV's 4, 5, 8, 12 or 14 coefficients",
     "/camera/distortion"},
    {"camera-info", FF_FLAG_PATH, "FILE", "The size and the lens from a ROS calibration in YAML",
     "/camera/camera_info"},
    {"elevations", FF_FLAG_NUMBERS, "DEGREES,...", "A lidar's beams; its columns are the width",
     "/camera/elevations"},
    {"near", FF_FLAG_NUMBER, "METRES", "Leave out what is nearer", "/camera/near"},
    {"far", FF_FLAG_NUMBER, "METRES", "Leave out what is farther", "/camera/far"},
    {0}};

const ff_flag ff_look_flags[] = {
    {"environment", FF_FLAG_PATH, "FILE", "A panorama that lights the scene (a studio)",
     "/patch/environment/asset"},
    {"background", FF_FLAG_TEXT, "COLOUR", "rrggbb, a CSS name, environment or transparent"},
    {"exposure", FF_FLAG_NUMBER, "FACTOR|auto", "Multiplies the light, or is measured (1)",
     "/effects/exposure"},
    {"tone-map", FF_FLAG_CHOICE, "neutral|aces|exponential|none", "The tone map (neutral)",
     "/effects/tone_map"},
    {"antialias", FF_FLAG_CHOICE, "none|fast|high|best", "The smoothing of edges (fast)",
     "/effects/antialias"},
    {"quality", FF_FLAG_CHOICE, "default|best|traced",
     "best makes every default the most faithful one; traced follows the paths of light",
     "/quality"},
    {"samples", FF_FLAG_NUMBER, "COUNT", "Traced: paths a pixel (64)", "/trace/samples"},
    {"bounces", FF_FLAG_NUMBER, "COUNT", "Traced: how often light may bounce (12)",
     "/trace/bounces"},
    {"trace-seed", FF_FLAG_NUMBER, "N", "Traced: decides the noise (0)", "/trace/seed"},
    {"denoise", FF_FLAG_SWITCH, NULL, "Traced: filter the noise out (on)", "/trace/denoise"},
    {"ambient-occlusion", FF_FLAG_SWITCH, NULL, "Darken creases", "/effects/ambient_occlusion"},
    {"ground-shadow", FF_FLAG_SWITCH, NULL, "Cast a shadow on an invisible floor",
     "/effects/ground_shadow"},
    {"bloom", FF_FLAG_SWITCH, NULL, "Make bright pixels glow", "/effects/bloom"},
    {"noise", FF_FLAG_SWITCH, NULL, "Add a small depth camera's noise", "/effects/noise"},
    {"outline", FF_FLAG_SWITCH, NULL, "Ink silhouettes and creases", "/effects/outline"},
    {"wireframe", FF_FLAG_SWITCH, NULL, "Draw edges in place of faces", "/effects/wireframe"},
    {0}};

static bool check_flags(const ff_arguments *arguments, const ff_subject *subject, ff_error *error) {
    static const char *const of_models[] = {"entry", "animation", "time",  "variant",
                                            "unit",  "camera",    "joints"};
    static const char *const of_orbits[] = {"azimuth", "elevation", "radius", "fit", "margin"};
    for (size_t i = 0; !subject->model && i < FF_COUNT(of_models); i++) {
        if (ff_flag_value(arguments, of_models[i])) {
            return ff_fail(error, FF_ERR_BAD_REQUEST, "--%s is for a model, not a scene",
                           of_models[i]);
        }
    }
    bool has_eye = ff_flag_value(arguments, "eye") != NULL;
    for (size_t i = 0; has_eye && i < FF_COUNT(of_orbits); i++) {
        if (ff_flag_value(arguments, of_orbits[i])) {
            return ff_fail(error, FF_ERR_BAD_REQUEST, "give --eye or --%s, not both", of_orbits[i]);
        }
    }
    return !has_eye || ff_flag_value(arguments, "target") ||
           ff_fail(error, FF_ERR_BAD_REQUEST, "--eye needs --target");
}

static bool read_joints(const ff_arguments *arguments, ff_trees *trees, ff_subject *subject,
                        ff_error *error) {
    const char *given = ff_flag_text(arguments, "joints");
    char *rest = given ? ff_tree_printf(trees, "%s", given) : NULL;
    cJSON *joints = given ? ff_tree_container(trees, false) : NULL;
    for (char *pair; (pair = strsep(&rest, ","));) {
        char *equals = strrchr(pair, '=');
        char *end = NULL;
        double value = equals ? strtod(equals + 1, &end) : NAN;
        if (!isfinite(value) || end == equals + 1 || *end) {
            return ff_fail(error, FF_ERR_BAD_REQUEST, "--joints takes NAME=NUMBER,..., not '%s'",
                           pair);
        }
        *equals = '\0';
        ff_tree_add_number(trees, joints, pair + strspn(pair, " "), value);
    }
    subject->joints = joints;
    return ff_trees_check(trees, error);
}

bool ff_subject_read(const ff_arguments *arguments, ff_trees *trees, ff_subject *subject,
                     ff_error *error) {
    const char *source = ff_operand(arguments, 0);
    *subject = (ff_subject){.scene = ff_flag_text(arguments, "scene")};
    if (!source == !subject->scene) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "name either a file or, with --scene, a scene");
    }
    if (source && (strcmp(source, "-") == 0 || ff_path_has_extension(source, "json"))) {
        subject->path = source;
        subject->document = ff_tree_adopt(trees, ff_file_read_object(source, error));
        if (!subject->document) {
            return false;
        }
    } else {
        subject->model = source;
    }
    return check_flags(arguments, subject, error) && read_joints(arguments, trees, subject, error);
}

static const cJSON *read_background(ff_trees *trees, const char *text) {
    char hex[FF_HEX_COLOR_SIZE];
    return ff_tree_text(trees, ff_arena_text(&trees->arena, ff_spell_color(text, hex)));
}

// The flags whose values do not go into the request as they are.
static const cJSON *add_special_flags(const ff_arguments *arguments, ff_trees *trees,
                                      const cJSON *patch) {
    static const char *const intrinsics[] = {"/camera/intrinsics/fx", "/camera/intrinsics/fy",
                                             "/camera/intrinsics/cx", "/camera/intrinsics/cy"};
    const cJSON *size = ff_flag_value(arguments, "size");
    patch = ff_tree_set(trees, patch, "/camera/width", cJSON_GetArrayItem(size, 0));
    patch = ff_tree_set(trees, patch, "/camera/height", cJSON_GetArrayItem(size, 1));
    for (int i = 0; i < (int)FF_COUNT(intrinsics); i++) {
        patch = ff_tree_set(trees, patch, intrinsics[i],
                            cJSON_GetArrayItem(ff_flag_value(arguments, "intrinsics"), i));
    }
    patch = ff_tree_set(trees, patch,
                        ff_flag_value(arguments, "eye") ? "/camera/target" : "/camera/orbit/target",
                        ff_flag_value(arguments, "target"));
    if (ff_flag_value(arguments, "camera")) {
        patch = ff_tree_set(trees, patch, "/camera/node", ff_tree_text(trees, "model"));
        patch = ff_tree_set(trees, patch, "/camera/axes", ff_tree_text(trees, "opencv"));
    }
    if (ff_flag_value(arguments, "time") && !ff_flag_value(arguments, "animation")) {
        patch = ff_tree_set(trees, patch, MODEL_NODE "/animation/index", ff_tree_number(trees, 0));
    }
    const char *background = ff_flag_text(arguments, "background");
    return background ? ff_tree_set(trees, patch, "/effects/background",
                                    read_background(trees, background))
                      : patch;
}

static const cJSON *apply(ff_remote *remote, ff_trees *trees, const cJSON *request, cJSON *patch,
                          ff_error *error) {
    return ff_upload_named_files(remote, patch, ".", error)
               ? ff_tree_merge(trees, &ff_request_type, request, patch)
               : NULL;
}

static const cJSON *apply_flags(ff_remote *remote, const ff_arguments *arguments, ff_trees *trees,
                                const cJSON *request, ff_error *error) {
    const cJSON *patch = ff_tree_container(trees, false);
    ff_flag_cursor cursor = {0};
    for (const ff_flag *flag; (flag = ff_flag_next(arguments->command, &cursor));) {
        if (flag->pointer) {
            patch = ff_tree_set(trees, patch, flag->pointer, ff_flag_value(arguments, flag->name));
        }
    }
    cJSON *copy = ff_tree_copy(trees, add_special_flags(arguments, trees, patch));
    request = copy ? apply(remote, trees, request, copy, error) : NULL;
    const char *merge = ff_flag_text(arguments, "merge");
    if (!request || !merge) {
        return request;
    }
    cJSON *extra = ff_json_parse(ff_text_bytes(merge), NULL, error);
    if (!extra || !cJSON_IsObject(ff_tree_adopt(trees, extra))) {
        ff_error_set(error, FF_ERR_BAD_REQUEST, "--merge takes a JSON object%s%s",
                     extra ? "" : ": ", extra ? "" : error->detail);
        return NULL;
    }
    return apply(remote, trees, request, extra, error);
}

static const cJSON *start_request(ff_remote *remote, const ff_arguments *arguments, ff_trees *trees,
                                  const ff_subject *subject, ff_error *error) {
    if (subject->scene) {
        return ff_tree_wrap(trees, "/scene", ff_tree_text(trees, subject->scene));
    }
    if (subject->model) {
        const cJSON *asset = ff_tree_adopt(
            trees, ff_upload(remote, subject->model, ff_flag_text(arguments, "entry"), error));
        const cJSON *request =
            ff_tree_wrap(trees, MODEL_NODE "/asset", ff_json_member(asset, "id"));
        request = ff_tree_set(trees, request, MODEL_NODE "/joints", subject->joints);
        return asset ? ff_tree_set(trees, request, "/scene/up", ff_json_member(asset, "up")) : NULL;
    }
    if (!ff_upload_named_files(remote, subject->document,
                               ff_path_folder(&trees->arena, subject->path), error)) {
        return NULL;
    }
    return ff_json_member(subject->document, "scene")
               ? subject->document
               : ff_tree_wrap(trees, "/scene", subject->document);
}

const cJSON *ff_subject_request(ff_remote *remote, const ff_arguments *arguments, ff_trees *trees,
                                const ff_subject *subject, ff_error *error) {
    const cJSON *request = start_request(remote, arguments, trees, subject, error);
    request = request ? apply_flags(remote, arguments, trees, request, error) : NULL;
    return ff_trees_check(trees, error) ? request : NULL;
}
