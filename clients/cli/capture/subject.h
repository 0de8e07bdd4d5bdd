// One of a plan's models on its way to the daemon, and the requests for its frames.
#pragma once

#include "clients/cli/capture/piles.h"
#include "clients/cli/capture/stage.h"

// Starts with its first three members.
typedef struct {
    ff_remote *remote;
    const ff_plan *plan;
    const ff_model *model;

    ff_bundle bundle;
    ff_asset_id id; // empty until it is known
    cJSON *description;
    ff_warnings warnings; // from reading and uploading it
    bool is_staged;
    ff_model_stage stage;
    ff_piles *piles; // with clutter
} ff_subject;

// Reads the model's files, but sends nothing.
bool ff_subject_open(ff_subject *subject, bool needs_id, ff_error *error);
// Follows that, and sets `description`.
bool ff_subject_upload(ff_subject *subject, ff_error *error);
// Uploads and stages an open subject, unless that has been done.
bool ff_subject_stage(ff_subject *subject, ff_error *error);
// The request for the frames that `setups` name, which it completes. It stages the subject.
const cJSON *ff_subject_frames(ff_subject *subject, ff_trees *trees, ff_frame_setup *setups,
                               size_t count, ff_error *error);
// Removes the model from a private daemon, whose store would else come to hold them all.
void ff_subject_forget(const ff_subject *subject);
void ff_subject_close(ff_subject *subject);

// As against a fault of the server, the network or our own disk, which would stop the next too.
bool ff_is_models_fault(ff_code code);
