#include "renderer/gl/resources/readback.h"

#include <limits.h>

enum { LANES = 8 };

// In blocks of a fixed size, which compilers turn into vector code.
static bool convert_depths(const float *stored, float *metres, size_t count, ff_depth_scale scale) {
    int32_t hits[LANES] = {0};
    size_t at = 0;
    for (; !scale.linear && at + LANES <= count; at += LANES) {
        float block[LANES];
        uint32_t bits[LANES];
        memcpy(block, stored + at, sizeof block);
        for (int lane = 0; lane < LANES; lane++) {
            int32_t hit = -(block[lane] != scale.nothing);
            float value = scale.scale / block[lane];
            memcpy(&bits[lane], &value, sizeof value);
            bits[lane] &= (uint32_t)hit;
            hits[lane] |= hit;
        }
        memcpy(metres + at, bits, sizeof bits);
    }
    for (; at < count; at++) {
        bool hit = stored[at] != scale.nothing;
        float value =
            scale.linear ? stored[at] * scale.scale + scale.offset : scale.scale / stored[at];
        metres[at] = hit ? value : 0;
        hits[0] |= hit;
    }
    for (int lane = 1; lane < LANES; lane++) {
        hits[0] |= hits[lane];
    }
    return hits[0] != 0;
}

static bool has_item(const uint32_t *items, size_t count) {
    uint32_t any = 0;
    for (size_t at = 0; at < count; at++) {
        any |= items[at];
    }
    return any != 0;
}

// Copies rows to their destination, converting depths.
static void deliver(const uint8_t *source, uint32_t width, uint32_t height,
                    const ff_transfer *transfer, const ff_destination *to) {
    bool hit = false;
    for (size_t row = 0; row < height; row++) {
        const void *from = source + row * width * transfer->pixel_size;
        void *into = (uint8_t *)to->pixels + row * to->row_pixels * transfer->pixel_size;
        if (transfer->format == GL_DEPTH_COMPONENT) {
            hit |= convert_depths(from, into, width, to->depth);
        } else {
            memcpy(into, from, (size_t)width * transfer->pixel_size);
            hit = hit || (to->empty && has_item(from, width));
        }
    }
    if (to->empty) {
        *to->empty = !hit;
    }
}

static void complete(struct ff_readback_slot *slot, ff_gl *gl) {
    if (!slot->fence) {
        return;
    }
    // A hung device is the daemon's business: it kills the worker at the view's deadline.
    GLenum outcome;
    do {
        outcome = glClientWaitSync(slot->fence, GL_SYNC_FLUSH_COMMANDS_BIT, INT_MAX);
    } while (outcome == GL_TIMEOUT_EXPIRED);
    glDeleteSync(slot->fence);
    slot->fence = NULL;
    gl->objects--;
    const ff_transfer *transfer = &slot->transfer;
    size_t layer_size = (size_t)slot->width * slot->height * transfer->pixel_size;
    for (uint32_t layer = 0; outcome != GL_WAIT_FAILED && layer < transfer->count; layer++) {
        deliver(slot->mapped + layer * layer_size, slot->width, slot->height, transfer,
                &transfer->destinations[layer]);
    }
}

static bool reserve(struct ff_readback_slot *slot, ff_gl *gl, size_t size) {
    enum { MOST_SLACK = 32 << 20 };
    if (slot->capacity >= size && slot->capacity - size <= MOST_SLACK) {
        return true;
    }
    const GLbitfield access = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    ff_gl_delete_buffer(gl, &slot->buffer);
    glCreateBuffers(1, &slot->buffer);
    gl->objects++;
    glNamedBufferStorage(slot->buffer, (GLsizeiptr)size, NULL, access | GL_CLIENT_STORAGE_BIT);
    slot->mapped = glMapNamedBufferRange(slot->buffer, 0, (GLsizeiptr)size, access);
    slot->capacity = slot->mapped ? size : 0;
    return ff_gl_require(gl, slot->mapped);
}

void ff_readback_start(ff_readback *readback, ff_gl *gl, const ff_image *image,
                       const ff_transfer *transfer) {
    struct ff_readback_slot *slot = &readback->slots[readback->next];
    readback->next = (readback->next + 1) % FF_READBACK_SLOTS;
    complete(slot, gl);
    size_t size = (size_t)image->width * image->height * transfer->pixel_size * transfer->count;
    if (!reserve(slot, gl, size)) {
        return;
    }
    glBindBuffer(GL_PIXEL_PACK_BUFFER, slot->buffer);
    glGetTextureSubImage(image->texture, 0, 0, 0, 0, (GLsizei)image->width, (GLsizei)image->height,
                         (GLsizei)transfer->count, transfer->format, transfer->type, INT_MAX, NULL);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    slot->fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl->objects += slot->fence != NULL;
    slot->width = image->width;
    slot->height = image->height;
    slot->transfer = *transfer;
    glFlush();
}

void ff_readback_finish(ff_readback *readback, ff_gl *gl) {
    for (size_t at = 0; at < FF_READBACK_SLOTS; at++) {
        complete(&readback->slots[(readback->next + at) % FF_READBACK_SLOTS], gl);
    }
}

void ff_readback_free(ff_readback *readback, ff_gl *gl) {
    for (size_t at = 0; at < FF_READBACK_SLOTS; at++) {
        if (readback->slots[at].fence) {
            glDeleteSync(readback->slots[at].fence);
            gl->objects--;
        }
        ff_gl_delete_buffer(gl, &readback->slots[at].buffer);
    }
}
