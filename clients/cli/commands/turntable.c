#include "clients/cli/commands/turntable.h"

#include "clients/cli/remote/frames.h"
#include "protocol/codec/format.h"

enum { DEFAULT_FRAMES = 120, MOST_FRAMES = 100000, DEFAULT_AZIMUTH = 45, WHOLE_TURN = 360 };

const ff_flag ff_video_flags[] = {
    {"frames", FF_FLAG_INTEGER, "COUNT", "In a turntable's one turn (120)", .least = 1,
     .most = MOST_FRAMES},
    {"fps", FF_FLAG_NUMBER, "COUNT", "Frames a second (30)"},
    {"bitrate", FF_FLAG_INTEGER, "BITS", "Bits a second (as many as keep the quality)",
     .least = FF_LEAST_BITRATE, .most = FF_MOST_BITRATE},
    {0}};

// For a request or a view.
static const cJSON *set_options(const ff_arguments *arguments, ff_trees *trees,
                                const cJSON *owner) {
    const cJSON *outputs = ff_json_member(owner, "outputs");
    if (!ff_asks_for_video(owner, NULL)) {
        return owner;
    }
    const cJSON *color = ff_json_member(outputs, "color");
    color = cJSON_IsString(color) ? ff_tree_wrap(trees, "/format", color) : color;
    color = ff_tree_set(trees, color, "/fps", ff_flag_value(arguments, "fps"));
    color = ff_tree_set(trees, color, "/bitrate", ff_flag_value(arguments, "bitrate"));
    return ff_tree_replace(trees, owner, "outputs",
                           ff_tree_replace(trees, outputs, "color", color));
}

static bool check_orbit(const cJSON *request, ff_error *error) {
    static const char *const other_poses[] = {"eye", "node", "camera_to_world", "world_to_camera"};
    for (size_t i = 0; i < FF_COUNT(other_poses); i++) {
        if (ff_json_member(ff_json_member(request, "camera"), other_poses[i])) {
            return ff_fail(error, FF_ERR_BAD_REQUEST,
                           "a video with no \"views\" is a turntable, so its camera must be on an "
                           "orbit, and cannot have \"%s\"",
                           other_poses[i]);
        }
    }
    return true;
}

static const cJSON *add_turntable(ff_trees *trees, const cJSON *request, double frames) {
    double start = ff_tree_get_number(request, "/camera/orbit/azimuth", DEFAULT_AZIMUTH);
    cJSON *views = ff_tree_container(trees, true);
    for (int frame = 0; frame < frames; frame++) {
        ff_tree_add(trees, views, NULL,
                    ff_tree_wrap(trees, "/camera/orbit/azimuth",
                                 ff_tree_number(trees, start + frame * (WHOLE_TURN / frames))));
    }
    // A fit of each frame's own silhouette would make the camera sway.
    if (strcmp(ff_tree_get_text(request, "/camera/orbit/fit", ""), "tight") == 0) {
        request =
            ff_tree_set(trees, request, "/camera/orbit/fit", ff_tree_text(trees, "turntable"));
    }
    return ff_tree_replace(trees, request, "views", views);
}

const cJSON *ff_apply_video_flags(const ff_arguments *arguments, ff_trees *trees,
                                  const cJSON *request, ff_error *error) {
    const cJSON *listed = ff_json_member(request, "views");
    bool turns = !listed && ff_asks_for_video(request, NULL);
    bool has_video = turns;
    cJSON *views = ff_tree_container(trees, true);
    FF_JSON_EACH(view, listed) {
        has_video |= ff_asks_for_video(request, view);
        ff_tree_add(trees, views, NULL, set_options(arguments, trees, view));
    }
    for (const ff_flag *flag = ff_video_flags; !has_video && flag->name; flag++) {
        if (ff_flag_value(arguments, flag->name)) {
            ff_error_set(error, FF_ERR_BAD_REQUEST, "--%s is for a video, such as -o spin.mp4",
                         flag->name);
            return NULL;
        }
    }
    if (listed && ff_flag_value(arguments, "frames")) {
        ff_error_set(error, FF_ERR_BAD_REQUEST,
                     "--frames is for a turntable, but the request has \"views\" of its own");
        return NULL;
    }
    if (turns && !check_orbit(request, error)) {
        return NULL;
    }
    if (turns) {
        request =
            add_turntable(trees, request, ff_flag_number(arguments, "frames", DEFAULT_FRAMES));
    } else if (has_video && cJSON_IsArray(listed)) {
        request = ff_tree_replace(trees, request, "views", views);
    }
    request = set_options(arguments, trees, request);
    return ff_trees_check(trees, error) ? request : NULL;
}
