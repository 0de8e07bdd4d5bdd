// What is uploaded for a local file: the file itself, or a zip of it and its side files. The same
// files give the same bytes, and so the same asset id, wherever they lie and whenever they changed.
#pragma once

#include "clients/cli/bundle/side_files.h"
#include "clients/cli/local/files.h"
#include "protocol/scene.h"

#define FF_MODEL_EXTENSIONS "glb gltf vrm obj ply splat spz stl fbx dae zae 3mf zip"

typedef char ff_asset_id[FF_ASSET_ID_LENGTH + 1];

typedef struct {
    ff_file body;
    const char *name;  // the daemon's hint
    const char *entry; // the model to take from a zip, or NULL
    ff_arena arena;
} ff_bundle;

// Each may be NULL.
typedef struct {
    const char *entry;    // borrowed
    const char *root;     // files under it may be sent, beside those under the model's folder
    const char *found_in; // the folder whose listing gave the path, which a link may not leave
} ff_bundle_desc;

// `path` may be a folder that holds one model, or a Replica scene. Close the bundle even on
// failure.
bool ff_bundle_open(const char *path, const ff_bundle_desc *desc, ff_bundle *bundle,
                    ff_error *error);
void ff_bundle_close(ff_bundle *bundle);
// The id that a daemon gives it.
void ff_bundle_id(const ff_bundle *bundle, ff_asset_id id);

bool ff_is_asset_id(const char *text);
void ff_sha256_hex(ff_bytes bytes, ff_asset_id hex);
// Writes 2 * size digits and a NUL.
void ff_hex(const uint8_t *bytes, size_t size, char *hex);

// Adds the models at or below `folder` in name order, as paths that begin with it. A Replica
// scene is one model. Hidden files and macOS's extras are passed over. All else that is not
// searched goes into `others`, unless that is NULL.
typedef FF_ARRAY(const char *) ff_paths;
bool ff_list_models(const char *folder, ff_arena *arena, ff_paths *models, ff_paths *others,
                    ff_error *error);
