// Makes a render request out of a model, a scene file, a request file or a stored scene, and flags.
#pragma once

#include "clients/cli/local/trees.h"
#include "clients/cli/remote/remote.h"

extern const ff_flag ff_subject_flags[], ff_camera_flags[], ff_look_flags[];

// What the first operand or --scene names.
typedef struct {
    const char *model;   // a path or an asset id, or NULL
    const char *path;    // of the JSON file, or NULL
    cJSON *document;     // that file's scene or request
    const char *scene;   // a stored scene's name, or NULL
    const cJSON *joints; // of the model, or NULL
} ff_subject;

// Needs no daemon. The document belongs to `trees`.
bool ff_subject_read(const ff_arguments *arguments, ff_trees *trees, ff_subject *subject,
                     ff_error *error);
// Uploads the files that the subject and the flags name.
const cJSON *ff_subject_request(ff_remote *remote, const ff_arguments *arguments, ff_trees *trees,
                                const ff_subject *subject, ff_error *error);
