// What is made of a capture's frames beside their own files: datasets, animations and the report.
#pragma once

#include "clients/cli/capture/plan/ledger.h"
#include "clients/cli/remote/frames.h"

#define FF_MIXED_LENSES "this dataset cannot mix perspective lenses and fisheyes"

// The model that a frame shows.
typedef struct {
    const ff_model *model;
    const cJSON *source; // its asset, and how it was fitted
    const ff_warnings *warnings;
    const cJSON *nodes; // that the capture has put in the frame, by their names; or NULL
} ff_origin;

typedef bool ff_retake_sink(void *context, const ff_origin *origin, const ff_received_frame *frame,
                            ff_error *error);

// Some of a model's frames once more, with other outputs.
typedef struct {
    const ff_model *model;
    const size_t *frames; // ascending
    size_t count;
    const cJSON *changes; // its members replace the request's
    ff_retake_sink *sink;
    void *context;
} ff_retake;

// For the products that need more of a few frames than their files and records hold.
typedef struct {
    ff_remote *remote;
    bool (*render)(void *context, const ff_retake *retake, ff_error *error);
    void *context;
} ff_retaker;

// A frame that is being written.
typedef struct {
    ff_ledger_entry entry;
    const ff_origin *origin;
    const ff_received_frame *frame;
    const char *files[FF_FILE_KINDS]; // from the output folder; NULL for those that it lacks
    ff_warnings warnings;
} ff_shot;

static inline const ff_camera_files *ff_files_of_shot(const ff_shot *shot) {
    return ff_files_of(shot->entry.plan, shot->entry.frame);
}

// Templates of files' names, for ff_layout_pattern.
typedef struct {
    const char *color, *others;
} ff_file_layout;

typedef struct {
    const char *outputs;     // as JSON; a script may add to them and change their formats
    const char *annotations; // as JSON, or NULL
    ff_file_layout names;
    ff_file_layout split_names; // with `validation`, if they differ
    bool has_folder_per_model;
    bool has_categories;

    // Any of these may be NULL.
    bool (*check)(const ff_camera_files *files, const ff_camera *camera, ff_error *error);
    // Writes the depth's file from its samples, in metres, in place of the daemon's encoder.
    bool (*write_depth)(ff_shot *shot, const float *metres, ff_error *error);
    // Fills the part of the frame's record that the two below read as "note".
    bool (*note)(ff_shot *shot, cJSON *note, ff_error *error);
    bool (*finish_model)(const ff_plan *plan, const ff_retaker *retaker, const ff_model *model,
                         ff_error *error);
    // `complete` has a flag for each model.
    bool (*finish)(const ff_plan *plan, const ff_retaker *retaker, const bool *complete,
                   ff_error *error);
} ff_dataset;

// For FF_DATASET_NONE, the plain layout.
const ff_dataset *ff_dataset_of(const ff_plan *plan);
// The request's `annotations` that labels are made from.
const cJSON *ff_label_annotations(ff_trees *trees, const ff_plan *plan);

// Writes all of a frame's files and its record, or none.
bool ff_write_frame(const ff_plan *plan, const ff_origin *origin, size_t index,
                    const ff_received_frame *frame, ff_error *error);
// Makes the model's animations and its part of the dataset, if all its frames are there.
bool ff_finish_model(const ff_plan *plan, const ff_retaker *retaker, const ff_model *model,
                     ff_error *error);
// Makes the rest of the dataset, the sheet and report.json, unless some frames are still to come.
bool ff_finish_capture(const ff_plan *plan, const ff_retaker *retaker, bool *finished,
                       ff_error *error);
