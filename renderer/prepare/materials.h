// A material as the shading source takes it.
#pragma once

#include "renderer/prepare/records.h"
#include "renderer/scene/stage.h"

typedef struct {
    ff_material source; // without its colour, which each item carries
    ff_material_record record;
    uint32_t features;
    uint32_t maps;  // FF_BIT of each slot that has a texture which shading reads
    uint32_t items; // that batches draw with it
} ff_prepared_material;

// The cheapest mode in which an item looks the same.
ff_alpha_mode ff_item_alpha_mode(const ff_item *item);
// The material's colour times the item's tint.
void ff_item_color(const ff_item *item, float color[4]);
// A volume has an inside, which is not drawn.
bool ff_surface_is_two_sided(const ff_surface *surface);

// Leaves out the name and the colour, so that materials which differ in no more have equal bytes.
void ff_material_simplify(const ff_material *material, ff_alpha_mode mode, ff_material *simple);
// Takes a simplified one.
ff_prepared_material ff_material_prepare(const ff_material *simple);

// The material's features with those that a mesh adds. Points and lines without normals are unlit.
uint32_t ff_features_on_mesh(const ff_prepared_material *material, const ff_mesh *mesh);
