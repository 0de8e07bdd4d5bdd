// What is made of a capture's frames beside their own files: datasets, animations and the report.
#pragma once

#include "clients/cli/capture/plan/ledger.h"
#include "clients/cli/remote/frames.h"

// A frame that is being written.
typedef struct {
    ff_ledger_entry entry;
    const ff_received_frame *frame;
    const char *files[FF_FILE_KINDS]; // from the output folder; NULL for those that it lacks
} ff_shot;

typedef struct {
    const char *outputs; // as JSON; a script may add to them and change their formats
    bool needs_annotations;
    uint32_t raw; // FF_BIT of each output whose samples `note` reads
    const char *color_name, *other_names;
    bool has_folder_per_model;

    // Any of these may be NULL.
    bool (*check)(const ff_plan *plan, const ff_camera *camera, ff_error *error);
    // Fills the part of the frame's record that the two below read as "note".
    bool (*note)(ff_shot *shot, cJSON *note, ff_error *error);
    bool (*finish_model)(const ff_plan *plan, const ff_model *model, ff_error *error);
    // `complete` has a flag for each model.
    bool (*finish)(const ff_plan *plan, const bool *complete, ff_error *error);
} ff_dataset;

// For FF_DATASET_NONE, the plain layout.
const ff_dataset *ff_dataset_of(const ff_plan *plan);

// Writes a frame's files and then its record. `source` describes the model for the report.
bool ff_write_frame(const ff_plan *plan, const ff_model *model, size_t index,
                    const ff_received_frame *frame, const cJSON *source, ff_error *error);
// Makes the model's animation and its part of the dataset, if all its frames are there.
bool ff_finish_model(const ff_plan *plan, const ff_model *model, ff_error *error);
// Makes the rest of the dataset and report.json, unless some frames are still to come.
bool ff_finish_capture(const ff_plan *plan, bool *finished, ff_error *error);
