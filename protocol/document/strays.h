// A stray is a node that a patch has added with no content, and that nothing refers to. It is what
// a mistyped name makes, so it gets a warning that names the nearest node.
#pragma once

#include "protocol/base/map.h"
#include "protocol/document/scene_parts.h"

typedef struct {
    const char *name;
    const char *warning; // NULL until it is described
    bool referred;       // it has turned out to be no stray
} ff_stray;

// Starts as {arena}. Failure is sticky.
typedef struct {
    ff_arena *arena; // holds the strays and their texts
    FF_ARRAY(ff_stray *) listed;
    ff_map by_name;
    bool failed;
} ff_strays;

typedef FF_LIST(ff_stray) ff_stray_list;

void ff_strays_free(ff_strays *strays);

// Adds those that `after` has and `before` lacks, in the document's order.
void ff_strays_find(ff_strays *strays, const ff_scene *before, const ff_scene *after);
// Adds one that was described before.
void ff_strays_recall(ff_strays *strays, const ff_stray *stray);

// Something refers to this node. `name` may be NULL, or of no stray.
void ff_strays_clear_name(ff_strays *strays, const char *name);
// Clears those to which `after` gives content or a child. It looks only at what differs.
void ff_strays_clear_changed(ff_strays *strays, const ff_scene *before, const ff_scene *after);

// Remembers warnings by name, so that many views with one mistake cost one search. Starts as
// {arena}; release it with ff_map_free on `warnings`.
typedef struct {
    ff_arena *arena; // holds the descriptions
    ff_map warnings;
} ff_stray_describer;

// Copies of the first FF_MOST_PATCH_WARNINGS that are still strays in `scene`, with their warnings.
// False if memory ran out at any step.
bool ff_strays_describe(const ff_strays *strays, const ff_scene *scene,
                        ff_stray_describer *describer, ff_stray_list *described);
