// Where what casts shadows has changed, so that depth maps are drawn again only there.
#pragma once

#include "protocol/base/map.h"
#include "renderer/prepare/batches.h"

// Starts as {0}.
typedef struct {
    FF_ARRAY(struct ff_caster) casters; // the stage's items as they were last seen
    FF_ARRAY(uint64_t) batch_hashes;
    ff_map serials; // by a mesh's or a texture's address, a number that no other has had
    uint64_t last_serial;
    FF_ARRAY(ff_box) boxes; // the latest changes
    uint64_t forgotten;     // changes before those
    float widest;           // of any point or line that it has seen
} ff_change_log;

// Compares a stage of any makeup with the last one. False if there is no memory.
bool ff_change_log_compare(ff_change_log *log, const ff_stage *stage, const ff_batches *batches);
// The same within one makeup, for the items that moved.
void ff_change_log_move(ff_change_log *log, const ff_stage *stage, const ff_batches *batches,
                        const ff_move *moves, size_t count);
void ff_change_log_forget(ff_change_log *log, const void *mesh_or_texture);
void ff_change_log_free(ff_change_log *log);

typedef struct {
    bool everywhere;
    FF_LIST(ff_box) boxes; // around casters as they were, and as they are
    float widest;          // texels, of the points and lines among them
} ff_changes;

// What has changed since the last call with this `seen`, which starts as 0.
ff_changes ff_changes_since(const ff_change_log *log, uint64_t *seen);

// Around the texels of a map that the changes' boxes may cover. False if there are none.
bool ff_changed_texels(const ff_changes *changes, const ff_frustum *map, ff_rect *texels);

static inline bool ff_changes_any(const ff_changes *changes) {
    return changes->everywhere || changes->boxes.count > 0;
}
