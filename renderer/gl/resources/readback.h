// Copies images to the caller's memory through a ring of mapped buffers behind
// fences, so that a GPU goes on drawing meanwhile.
#pragma once

#include "renderer/gl/resources/context.h"

enum { FF_READBACK_SLOTS = 8 };

// Turns stored depths into metres; see ff_projection.
typedef struct {
    bool linear; // metres = stored * scale + offset; else scale / stored
    float scale, offset;
    float nothing; // the stored value where nothing was drawn, which becomes 0
} ff_depth_scale;

// Where one layer of an image goes.
typedef struct {
    void *pixels;
    uint32_t row_pixels;
    ff_depth_scale depth; // for a depth image
    bool *empty;          // for depths or items: set if nothing was drawn; may be NULL
} ff_destination;

typedef struct {
    GLenum format, type;
    uint32_t pixel_size;
    uint32_t count; // of the image's layers to copy
    ff_destination destinations[FF_MAX_BATCHED_SHOTS];
} ff_transfer;

// Starts as {0}.
typedef struct {
    size_t next;
    struct ff_readback_slot {
        GLuint buffer;
        size_t capacity;
        const uint8_t *mapped;
        GLsync fence; // NULL when the slot is free
        uint32_t width, height;
        ff_transfer transfer;
    } slots[FF_READBACK_SLOTS];
} ff_readback;

void ff_readback_start(ff_readback *readback, ff_gl *gl, const ff_image *image,
                       const ff_transfer *transfer);
// Completes all that was started.
void ff_readback_finish(ff_readback *readback, ff_gl *gl);
void ff_readback_free(ff_readback *readback, ff_gl *gl);
