// Gets local files onto the daemon. The importer's warnings are shown, and errors name the file.
#pragma once

#include "clients/cli/bundle/bundle.h"
#include "clients/cli/remote/remote.h"
#include "protocol/base/maths.h"

// These return the asset's description, which has a well-formed "id"; the caller deletes it.
// What the daemon already has is not sent again.
cJSON *ff_upload_bundle(ff_remote *remote, const ff_bundle *bundle, const char *subject,
                        ff_error *error);
// `source` is a path, or the id of an asset that is there already. `entry` may be NULL.
cJSON *ff_upload(ff_remote *remote, const char *source, const char *entry, ff_error *error);
// The same, for the id alone.
bool ff_upload_for_id(ff_remote *remote, const char *source, const char *entry, ff_asset_id id,
                      ff_error *error);

// In a scene, a request or a patch, uploads each file that an asset field names, by a path from
// `folder`, and puts its id there. In a capture script that includes the paths in a "choice".
// A camera's "camera_info" is read too.
bool ff_upload_named_files(ff_remote *remote, cJSON *document, const char *folder, ff_error *error);

// False if the description has no bounds.
bool ff_asset_bounds(const cJSON *description, ff_box *bounds);
