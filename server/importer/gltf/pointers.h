// What the pointers of KHR_animation_pointer lead to.
#pragma once

#include "server/importer/gltf/readers.h"

typedef struct {
    enum {
        FF_POINTS_NOWHERE,   // to what cannot be animated
        FF_POINTS_TO_UNUSED, // to what has no effect on a picture
        FF_POINTS_TO_NODE,
        FF_POINTS_TO_PROPERTY
    } kind;
    const ff_gltf_item *node;
    ff_path path;
    uint32_t owner;
    ff_gltf_property property;
    const cJSON *holder; // the object that has the property, if the file spells it out
} ff_gltf_pointer;

ff_gltf_pointer ff_gltf_resolve_pointer(ff_gltf *gltf, const char *pointer);
