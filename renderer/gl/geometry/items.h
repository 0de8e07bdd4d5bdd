// A stage's items on the device, in the order of drawing. The buffer holds them as they were before
// the waiting shots, and what those have moved since is a list beside it.
#pragma once

#include "renderer/gl/resources/context.h"
#include "renderer/prepare/prepared.h"

// Starts as {0}.
typedef struct {
    ff_stage_version version; // with the moves
    bool objects;             // each record has its object's transform too
    GLuint buffer;
    ff_buffer moved;     // records
    ff_keyed_list order; // of those, keyed by rank * FF_MAX_BATCHED_SHOTS + shot
    GLuint moved_buffer, order_buffer;
} ff_gl_items;

size_t ff_gl_item_size(const ff_gl_items *items);

// Whether ff_gl_items_update would leave the items of the waiting shots as they are.
bool ff_gl_items_can_follow(const ff_gl_items *items, const ff_stage *stage, bool objects);
// Makes them those of the prepared stage, from this shot on.
void ff_gl_items_update(ff_gl_items *items, ff_gl *gl, const ff_prepared *prepared, bool objects,
                        uint32_t shot);

// The first comes before the waiting shots are culled. The second comes afterwards, and empties the
// list of moves into the buffer.
void ff_gl_items_send_moves(ff_gl_items *items, ff_gl *gl);
void ff_gl_items_settle(ff_gl_items *items, ff_gl *gl);

void ff_gl_items_free(ff_gl_items *items, ff_gl *gl);
