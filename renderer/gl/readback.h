// Brings a batch's images to the callers' memory. A compute pass writes them in their final form
// into one of a ring of mapped buffers behind fences, so that a GPU goes on drawing meanwhile.
#pragma once

#include "renderer/gl/inputs.h"

enum { FF_READBACK_SLOTS = 3 };

// Where one shot goes; as in ff_shot.
typedef struct {
    void *layers[FF_LAYER_COUNT];
    uint32_t row_pixels;
    ff_shot_stats *stats;
} ff_destination;

// Starts as {0}.
typedef struct {
    size_t next;
    struct ff_readback_slot {
        GLuint buffer;
        size_t capacity;
        const uint8_t *mapped;
        GLsync fence; // NULL when the slot is free
        ff_gl_route route;
        uint32_t count;
        ff_destination destinations[FF_MAX_BATCHED_SHOTS];
    } slots[FF_READBACK_SLOTS];
} ff_readback;

// The shots' views must still be bound. `tallies` is as for ff_gl_cull.
void ff_readback_start(ff_readback *readback, ff_gl *gl, const ff_gl_shots *shots,
                       const ff_image images[FF_LAYER_COUNT], GLuint tallies,
                       const ff_destination *destinations);
// Completes all that was started.
void ff_readback_finish(ff_readback *readback, ff_gl *gl);
void ff_readback_free(ff_readback *readback, ff_gl *gl);
