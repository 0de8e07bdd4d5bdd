// The shadow maps of a shot's lights, in one atlas. While a map keeps its frustum and its place, it
// is drawn again only where casters have changed.
#pragma once

#include "renderer/gl/passes/caster_maps.h"
#include "renderer/prepare/shadows.h"

// Starts as {0}.
typedef struct {
    ff_image atlas;
    FF_ARRAY(ff_gl_map) maps; // that it holds, FF_MOST_SHADOW_MAPS a light; the unused are zero
    uint64_t changes_seen;
    float solid_alpha;
    FF_ARRAY(ff_shadow_record) records;
    FF_ARRAY(struct ff_gl_placement) placements;
    GLuint record_buffer, placement_buffer;
} ff_gl_shadows;

// Also binds them.
void ff_gl_shadows_update(ff_gl_shadows *shadows, ff_gl_casters *casters, const ff_shadow_set *set,
                          float solid_alpha);
void ff_gl_shadows_free(ff_gl_shadows *shadows, ff_gl *gl);
