// Depth, ids, normals and albedo at the pixels' centres, with blended surfaces where they are solid
// enough. Without colour this is the only pass.
#pragma once

#include "renderer/gl/geometry/draw.h"

// Images that are not wanted have texture 0.
typedef struct {
    ff_image item, element;
} ff_gl_ids;

// Adds the images to a target, and tells the shaders of them.
void ff_gl_attach_ids(const ff_gl_ids *ids, ff_target *target, ff_defines *defines);

// Fills the given images, and returns the depths. They stay bound as the target.
ff_image ff_gl_draw_data(const ff_gl_viewport *viewport, ff_gl_draw_list *visible,
                         const ff_gl_ids *ids, ff_image normal, ff_image albedo);
