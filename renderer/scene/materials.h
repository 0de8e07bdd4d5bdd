// Turns a scene's material descriptions into materials. Equal ones are one, so that they instance.
#pragma once

#include "renderer/scene/library.h"

void ff_material_digest(ff_digest *digest, const ff_material_desc *desc);

// A scene material with every default.
ff_material ff_material_default(void);

// Replaces all of a material. `owner` becomes a user of the textures.
bool ff_material_describe(ff_material *material, const ff_material_desc *desc, ff_resource *owner,
                          ff_error *error);
// Replaces what the description was given, and keeps the rest.
bool ff_material_apply_patch(ff_material *material, const ff_material_desc *patch,
                             ff_resource *owner, ff_error *error);

// The library's one copy of this material, which lives at least as long as `owner`.
const ff_material *ff_material_share(const ff_material *material, ff_resource *owner,
                                     ff_error *error);
