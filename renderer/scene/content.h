// Gives every kind of node content as a model: an asset, a shape, an inline mesh, text, an image.
#pragma once

#include "renderer/scene/library.h"

// Equal for nodes whose content is the same model.
ff_digest ff_content_digest(const ff_node *node);

// The model, whose user the caller becomes. An image is the quad that carries it.
ff_resource *ff_content_open(ff_library *library, const ff_node *node, ff_digest digest,
                             ff_error *error);
