// Shadow maps, drawn a page at a time when shading first looks there. A page is known by its own
// frustum, so any view and any map that has the same texels uses it again, until a caster changes
// within it. It holds the same whenever it is drawn.
#pragma once

#include "renderer/cpu/draw/surfaces.h"
#include "renderer/prepare/shadows.h"

typedef struct ff_shadow_pages ff_shadow_pages;

// NULL if there is no memory.
ff_shadow_pages *ff_shadow_pages_create(void);
void ff_shadow_pages_destroy(ff_shadow_pages **pages);

// Readies the lighting for a shot's shadows. False if there is no memory.
bool ff_shadow_pages_start(ff_shadow_pages *pages, const ff_geometry *geometry,
                           const ff_shadow_set *set, ff_lighting *lighting);
// Ends that shot, and adds the triangles that were drawn. False if memory ran out for a page.
bool ff_shadow_pages_finish(ff_shadow_pages *pages, uint64_t *triangles);
