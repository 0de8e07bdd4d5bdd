// A capture script as plain structs. Texts and trees point into its JSON.
#pragma once

#include "clients/cli/capture/poses/poses.h"
#include "clients/cli/capture/script/chance.h"
#include "clients/cli/capture/script/rig.h"
#include "clients/cli/capture/trajectory/trajectory.h"
#include "protocol/document/types.h"

// The name of the node that holds each model in turn.
#define FF_MODEL_NODE "model"
// What the nodes of a pile's objects are called, before their numbers, and all of them together.
#define FF_CLUTTER_NAME "clutter"

enum { FF_MOST_FRAMES = 100000000, FF_MOST_DROPPED = 1000 };

// A file, a folder or an asset's id.
typedef struct {
    const char *path;
    const cJSON *node; // or NULL
} ff_model_entry;

typedef FF_LIST(ff_model_entry) ff_model_entries;

typedef struct {
    ff_model_entries models;
    ff_span count;
    double area[2][2]; // the least and the greatest corner, along the two level axes
    ff_maybe_double height;
    uint32_t views; // 0: all frames
    double fit;
} ff_clutter;

typedef struct {
    ff_maybe_uint32 all;
    ff_names names;
} ff_variant_choice;

typedef struct {
    uint32_t frames;
    ff_doubles elevations; // a ring of `frames` for each
    double start, sweep;
    ff_maybe_double distance;
    ff_maybe_vec3 target;
    double zoom;
} ff_turntable;

typedef struct {
    ff_maybe_double time;
    ff_vec3 eye, target;
    ff_maybe_vec3 up;
    ff_maybe_double fov_y;
} ff_keyframe;

typedef struct {
    FF_LIST(ff_keyframe) keyframes;
    uint32_t frames; // 0: as many as the script's fps gives
    uint32_t is_linear;
} ff_camera_path;

typedef struct {
    const char *file;
    ff_maybe_uint32 format; // ff_pose_format
    ff_maybe_uint32 axes;   // ff_axes
    ff_maybe_uint32 is_inverse;
    ff_names columns;
    double unit;
    uint32_t every;
} ff_pose_file;

extern const char *const ff_axes_names[FF_AXES_ROS + 1];

typedef struct {
    uint32_t frames;
    ff_span azimuth, elevation, roll, zoom;
    ff_span distance; // zero if it is absent
    ff_maybe_vec3 target;
    double jitter;
    ff_maybe_box box;
    bool has_elevation;
    double clearance;
} ff_random_poses;

typedef struct {
    bool enabled;
    ff_span count, intensity, elevation, fill;
    double tint;
    bool shadows;
} ff_random_lights;

typedef struct {
    bool enabled;
    ff_names nodes;
    FF_LIST(ff_maybe_color) colors;
    ff_span metallic, roughness;
} ff_random_materials;

typedef struct {
    ff_random_lights lights;
    ff_random_materials materials;
    const cJSON *scene, *camera, *effects; // patches with distributions in them
} ff_randomize;

typedef struct {
    bool enabled;
    const char *file;
    ff_format format; // by that name
    uint32_t quality, loops, bitrate;
    bool lossless;
} ff_animation_file;

typedef enum {
    FF_DATASET_NONE,
    FF_DATASET_BOP,
    FF_DATASET_COCO,
    FF_DATASET_NERF,
    FF_DATASET_YOLO,
    FF_DATASET_COUNT
} ff_dataset_kind;

typedef struct {
    const char *key;
    uint32_t number;
} ff_category;

// A frame's header is written like one more output.
enum { FF_FILE_METADATA = FF_OUTPUT_COUNT, FF_FILE_KINDS };

typedef struct {
    const char *all;
    const char *each[FF_FILE_KINDS];
} ff_file_names;

typedef struct {
    const char *model;
    ff_model_entries models;
    const ff_clutter *clutter;
    ff_variant_choice variants;
    const cJSON *node, *scene;
    double fit;
    uint32_t stands;
    bool play;
    ff_trajectory trajectory;

    // At most one of these.
    const ff_turntable *turntable;
    const ff_camera_path *path;
    ff_pose_file poses;
    const ff_random_poses *random;
    struct {
        const cJSON *const *items;
        size_t count;
    } views;

    ff_rig rig;
    ff_randomize randomize;
    uint32_t seed;
    double fps;

    const cJSON *camera, *effects, *outputs;
    const cJSON *passed_on; // the place of fields that only the request reads
    bool metadata;
    const char *folder;
    ff_file_names files;
    ff_animation_file animation;
    ff_dataset_kind dataset;
    FF_LIST(ff_category) categories;
    double validation, min_visible;
    ff_maybe_uint32 sheet; // its frames
} ff_script;

extern const ff_type ff_script_type;

// Whether its frames have the node FF_MODEL_NODE.
static inline bool ff_script_has_models(const ff_script *script) {
    return script->model || script->models.count;
}

static inline bool ff_script_has_variants(const ff_script *script) {
    return script->variants.all.given || script->variants.names.count;
}

static inline ff_model_entries ff_script_entries(const ff_script *script) {
    return script->clutter ? script->clutter->models : script->models;
}

// A script's motion has steps, at each of which every camera takes a frame. Frames are numbered by
// their steps and then by their cameras, but the user sees only the step and the camera's name.
static inline size_t ff_camera_count(const ff_script *script) {
    return FF_MAX(script->rig.count, 1);
}

static inline size_t ff_frame_at(const ff_script *script, size_t step, size_t camera) {
    return step * ff_camera_count(script) + camera;
}

static inline size_t ff_step_of(const ff_script *script, size_t frame) {
    return frame / ff_camera_count(script);
}

static inline size_t ff_camera_of(const ff_script *script, size_t frame) {
    return frame % ff_camera_count(script);
}

// NULL without a rig.
static inline const ff_rig_camera *ff_rig_camera_of(const ff_script *script, size_t frame) {
    return script->rig.count ? &script->rig.items[ff_camera_of(script, frame)] : NULL;
}

// The number of the frame's pile; without clutter, that of its step.
static inline size_t ff_arrangement_of(const ff_script *script, size_t frame) {
    size_t step = ff_step_of(script, frame);
    return !script->clutter ? step : script->clutter->views ? step / script->clutter->views : 0;
}
