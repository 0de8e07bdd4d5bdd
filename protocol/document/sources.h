// What a scene or a request is checked against. The callbacks run on the parsing thread.
#pragma once

#include "protocol/limits.h"
#include "protocol/pack.h"

typedef struct ff_scene ff_scene;

// A model's names, in the order of its pack. References are not checked against a list whose
// `items` is NULL.
typedef struct {
    ff_asset_kind kind;
    ff_names parts;
    ff_names animations;
    ff_names variants;
    ff_names materials;
    ff_names joints;
    ff_names cameras; // those of the parts that are
    ff_uint32s ids;   // that its meshes give, as far as its description lists them
    bool is_z_up;
} ff_asset_facts;

typedef struct {
    const ff_limits *limits; // NULL: none

    // Fills the zeroed `facts` with lists that last as long as `arena`, or fails; an unknown id is
    // FF_ERR_NOT_FOUND. Called once for each well-formed id in a document. NULL: all ids are good.
    bool (*find_asset)(void *context, const char *id, ff_arena *arena, ff_asset_facts *facts,
                       ff_error *error);
    void *asset_context;

    // Requests only. A new reference to a stored scene, or NULL; an unknown name is
    // FF_ERR_NOT_FOUND. Called at most once in a call, so it may note the revision in its context.
    ff_scene *(*find_scene)(void *context, const char *name, ff_error *error);
    void *scene_context;
} ff_sources;
