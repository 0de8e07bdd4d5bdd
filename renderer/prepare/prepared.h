// What any back end needs to know of a stage, whatever the camera. It is kept from shot to shot and
// follows the stage's changes.
#pragma once

#include "renderer/prepare/casters.h"
#include "renderer/prepare/changes.h"

// The stage that something was worked out for. A form of 0 is no stage's.
typedef struct {
    uint64_t form, revision;
} ff_stage_version;

typedef FF_LIST(ff_move) ff_moves;

// False if the stage does not tell what has moved since that version.
bool ff_moves_since(const ff_stage *stage, ff_stage_version version, ff_moves *moves);

// Starts as {0}.
typedef struct {
    const ff_stage *stage; // of the latest update
    uint64_t makeup;       // of the batches
    ff_stage_version batches_version;
    uint64_t sortings; // counts the times that items may have changed batches
    ff_batches batches;
    ff_stage_version version; // of the tree
    ff_item_tree tree;
    // These are of the latest ff_prepare_casters.
    ff_stage_version casters_version;
    ff_caster_bounds casters;
    ff_slab_finding slab;
    ff_change_log changes;
} ff_prepared;

// Whether ff_prepare would leave the batches as they are.
static inline bool ff_prepared_fits(const ff_prepared *prepared, const ff_stage *stage) {
    return prepared->makeup == stage->makeup;
}

// Each does what the one before it does, and is false if there is no memory. The second adds the
// tree, and only shots with shadows need the third.
bool ff_prepare_batches(ff_prepared *prepared, const ff_stage *stage);
bool ff_prepare(ff_prepared *prepared, const ff_stage *stage);
bool ff_prepare_casters(ff_prepared *prepared);

void ff_prepared_forget(ff_prepared *prepared, const void *mesh_or_texture);
void ff_prepared_free(ff_prepared *prepared);

// Finds the items that a frustum may see, as ff_item_tree_find does. `margin` is in pixels, beyond
// what points, lines and markings need. False if there is no memory.
bool ff_prepared_find(const ff_prepared *prepared, const ff_frustum *frustum, double margin,
                      bool casters, ff_keyed_list *found);
