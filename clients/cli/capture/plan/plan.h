// A capture, worked out from its script: which models, how many frames, and where each file goes.
#pragma once

#include "clients/cli/bundle/bundle.h"
#include "clients/cli/capture/plan/warnings.h"
#include "clients/cli/capture/script/views.h"
#include "protocol/base/map.h"

// Inside the output folder: the ledger, the drafts and the frames of animations.
#define FF_HIDDEN_FOLDER ".farframe"
#define FF_REPORT_FILE "report.json"

// Why a model's file, whose path it takes, is among a plan's `unreadable`.
#define FF_UNREADABLE_MODEL "%s: this format cannot be read; export the model as glTF"

// A model in one of its variants. A script with no model, or with clutter, has one with no path.
typedef struct {
    const char *name; // may hold slashes; only its variants share it
    const char *path;
    size_t index;
    const char *found_in;  // the folder of models that it came from, or NULL
    const cJSON *own_node; // of its entry in the script, or NULL
    size_t number;         // its index if there were no variants

    size_t clip_steps; // if its animation decides the number of its steps; else 0

    const char *variant; // NULL: as it is without one
    const char *label;   // the variant in a file's name
    const char *key;     // unique
    const char *folder;  // for its files where it has one of its own, with a slash; else empty
} ff_model;

typedef FF_ARRAY(ff_model) ff_models;

// One of the models that clutter is made of.
typedef struct {
    ff_model model;
    const cJSON *node;   // at the origin, not turned
    const cJSON *source; // its asset, and how it was fitted
    ff_vec3 size;        // of its box, in metres
    ff_warnings warnings;
} ff_clutter_model;

// What is made of one camera's frames.
typedef struct {
    const cJSON *outputs;             // to ask the daemon for
    const char *names[FF_FILE_KINDS]; // templates; NULL for what is not written
    ff_encoding encodings[FF_OUTPUT_COUNT];
    uint32_t raw;   // FF_BIT of each output that arrives raw, to be encoded here
    bool has_color; // unless it is a rig's lidar
    bool is_animated;
} ff_camera_files;

// Starts as {0}. All that it points to lies in `trees`.
typedef struct {
    ff_trees trees;
    ff_script script;
    ff_poses poses;

    const cJSON *scene;   // the document, without the model's node
    const cJSON *request; // all but the views and the model's node
    ff_models models;
    FF_ARRAY(ff_clutter_model) clutter;
    ff_models unreadable;             // in their folders, but of other formats; numbered after them
    ff_paths other_files;             // the rest of those folders, by the paths below them
    ff_warnings warnings;             // about the script and its files, but for the models
    size_t step_count;                // of each model, or of the one with the most
    uint32_t first_class;             // of the first model; 0 if the models get none
    bool has_classes;                 // else every object is a category of its own
    FF_ARRAY(ff_category) categories; // COCO's and YOLO's, by ascending number
    ff_map node_ids;                  // without classes, each node's categories

    const char *folder;
    const char *drafts;
    ff_camera_files *files; // for each camera
    const char *text;       // the script with its scene, as JSON
    ff_asset_id stamp; // a digest of all that decides the files, but for the models and the version
} ff_plan;

void ff_plan_free(ff_plan *plan);

static inline size_t ff_steps_of(const ff_plan *plan, const ff_model *model) {
    return model->clip_steps ? model->clip_steps : plan->step_count;
}

static inline size_t ff_frames_of(const ff_plan *plan, const ff_model *model) {
    return ff_steps_of(plan, model) * ff_camera_count(&plan->script);
}

static inline const ff_camera_files *ff_files_of(const ff_plan *plan, size_t frame) {
    return &plan->files[ff_camera_of(&plan->script, frame)];
}

// Whether any camera has files of that kind.
bool ff_plan_writes(const ff_plan *plan, size_t kind);

// Lists the models that the script names, by paths from `base`. `stem` names a lone scene.
bool ff_plan_find_models(ff_plan *plan, const char *base, const char *stem, ff_error *error);

// Puts each model there once for each of its variants. `find` gives the names of a model's, which
// must last as long as the plan.
typedef bool ff_variant_finder(void *context, const ff_model *model, ff_names *names,
                               ff_error *error);
bool ff_plan_add_variants(ff_plan *plan, ff_variant_finder *find, void *context, ff_error *error);
// The script's `node` with the model's own over it; may be NULL.
const cJSON *ff_model_node_fields(ff_trees *trees, const ff_plan *plan, const ff_model *model);
// A scene with nothing but that model, as the node FF_MODEL_NODE.
const cJSON *ff_scene_of_one(ff_trees *trees, const ff_plan *plan, const ff_clutter_model *model);
// The class of its node; 0 if the models get none.
uint32_t ff_model_class(const ff_plan *plan, const ff_model *model);

// Whether a frame is set aside from training. All of a pile's frames are, or none.
bool ff_is_validation(const ff_plan *plan, const ff_model *model, size_t frame);
static inline const char *ff_split_name(bool is_validation) {
    return is_validation ? "val" : "train";
}

// Sets `first_class` and `has_classes`.
void ff_plan_number_classes(ff_plan *plan);
// Follows that, for a scene that has been checked.
bool ff_plan_list_categories(ff_plan *plan, ff_error *error);
// The one of them that an object in a frame's header belongs to; 0 for background.
double ff_plan_category_of(const ff_plan *plan, const cJSON *object);

// The name of one of a frame's files, from the output folder.
const char *ff_frame_file(const ff_plan *plan, ff_arena *arena, const ff_model *model, size_t frame,
                          size_t kind, ff_error *error);
// A layout's own template says what only a rig adds in square brackets: "rgb[_{camera}]/". This is
// the template for the plan; NULL for NULL, or if there is no memory.
char *ff_layout_pattern(const ff_plan *plan, ff_arena *arena, const char *layout);
// The name of a frame's file that is no output's, by such a template.
const char *ff_frame_side_file(const ff_plan *plan, ff_arena *arena, const ff_model *model,
                               size_t frame, const char *layout, ff_error *error);
const char *ff_animation_name(const ff_plan *plan, ff_arena *arena, const ff_model *model,
                              size_t camera, ff_error *error);
// Whether a name from the output folder leads to something within it.
bool ff_stays_inside(const char *name);
// Fails unless every file gets a name of its own, inside the output folder, that suits its format.
bool ff_plan_check_names(const ff_plan *plan, ff_error *error);
